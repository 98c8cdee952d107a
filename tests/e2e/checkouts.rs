//! Checkouts as people and CI systems have them.

use crate::support::github::GitHub;
use crate::support::healing::{Healed, text};
use crate::support::process::stdout_of;
use crate::support::project::{Project, Snapshot};
use crate::support::scripted::{PAGE_OBJECT, healed_line};

/// Heals two locators on neighbouring lines in a clone, and gives the branch. Nothing of the clone may change.
#[track_caller]
fn heal_in(clone: &Project, base: &str) -> String {
    let github = GitHub::start(&clone.beside("origin.git"));
    clone.rename("1", &["pay", "cart"]);
    let before = clone.snapshot();
    let healed = Healed::from(clone.locmend(&["heal"]).envs(github.env()).env("GITHUB_HEAD_REF", base));
    assert_eq!(healed.fixes().len(), 2);
    assert_eq!(Snapshot { refs: before.refs.clone(), ..clone.snapshot() }, before);
    let branch = text(&healed.json["branch"]).to_owned();
    assert_eq!(clone.on_remote(&["rev-parse", &format!("{branch}~2")]), clone.on_remote(&["rev-parse", base]));
    assert_eq!(github.pulls()[0]["base"]["ref"], base);
    branch
}

#[track_caller]
fn check(clone: &Project, base: &str) -> String {
    let branch = heal_in(clone, base);
    assert_eq!(clone.added_lines(base, &branch), ["pay", "cart"].map(healed_line));
    branch
}

fn pushed() -> Project {
    let project = Project::scripted();
    project.add_bare_remote();
    project
}

#[test]
fn a_pull_requests_merge_commit_is_not_the_parent() {
    let project = pushed();
    project.git(&["checkout", "-b", "feature"]);
    project.write("feature.txt", "new");
    project.commit_all("Add a feature");
    project.git(&["checkout", "main"]);
    project.replace_in(PAGE_OBJECT, "export class", "// Only on main\nexport class");
    project.commit_all("Move on");
    project.git(&["checkout", "--detach"]);
    project.git(&["merge", "--no-edit", "feature"]);
    project.git(&["push", "origin", "main", "feature", "HEAD:refs/pull/1/merge"]);
    let clone = project.clone_as("ci", &["--depth=1"]);
    clone.git(&["fetch", "--depth=1", "origin", "refs/pull/1/merge"]);
    clone.git(&["checkout", "--detach", "FETCH_HEAD"]);
    check(&clone, "feature");
}

#[test]
fn work_that_no_test_sees_stays_out_of_the_commits_and_stops_nothing() {
    let project = pushed();
    project.write("NOTES.md", "Not pushed");
    project.write("package-lock.json", "{}");
    project.write("config/site.json", "{}");
    project.commit_all("Work in progress");
    project.write("staged.txt", "staged");
    project.git(&["add", "staged.txt"]);
    let left_by_the_job = [
        "package-lock.json",
        "config/site.json",
        ".env",
        "server.log",
        "results.xml",
        "dist/main.js",
        "target/generated/Shop.java",
        "playwright-report/trace/index.js",
        "playwright/.auth/user.json",
        "application/src/cart.ts",
    ];
    for file in left_by_the_job {
        project.write(file, "written by the job");
    }
    project.write("locmend.toml", project.read("locmend.toml") + "\nlocal_files = ['config']");
    check(&project, "main");
}

#[test]
fn nothing_ships_that_was_tested_with_work_which_the_commits_would_not_hold() {
    const SPEC: &str = "tests/shop.spec.ts";
    type Work = fn(&Project);
    let kinds: [(&str, Work); 6] = [
        (SPEC, |it| it.replace_in(SPEC, "'logout'", "'logs out'")),
        (SPEC, |it| _ = it.git(&["rm", SPEC])),
        ("pages/helper.ts", |it| it.write("pages/helper.ts", "export {};")),
        ("playwright.config.ts", |it| it.write("playwright.config.ts", "export default {};")),
        (PAGE_OBJECT, |it| {
            it.git(&["update-index", "--assume-unchanged", PAGE_OBJECT]);
            it.replace_in(PAGE_OBJECT, "export class", "// Mine\nexport class");
        }),
        (SPEC, |it| {
            it.replace_in(SPEC, "'logout'", "'logs out'");
            it.commit_all("Not pushed");
        }),
    ];
    for (file, work) in kinds {
        let project = pushed();
        let github = GitHub::start(&project.beside("origin.git"));
        project.rename("1", &["pay"]);
        work(&project);
        let refused = Healed::from(project.locmend(&["heal"]).envs(github.env()));
        assert!(refused.status == Some(1) && refused.log.contains("nothing can be shipped"), "{file}");
        assert!(refused.log.contains(file) && project.has("queue/1.json") && project.pushed_branches().is_empty());
        if project.has(SPEC) {
            assert_eq!(project.heal(&["--apply"]).fixes().len(), 1);
        }
    }
}

#[test]
fn a_linked_worktree_and_a_sparse_partial_clone_keep_the_files_that_they_lack() {
    let project = pushed();
    project.write("application/index.html", "not checked out");
    project.commit_all("Add the application");
    project.git(&["push", "origin", "main", "main:topic"]);
    project.git(&["worktree", "add", "../linked", "topic"]);
    check(&project.at(&project.beside("linked")), "topic");

    project.on_remote(&["config", "uploadpack.allowFilter", "true"]);
    let sparse = project.clone_as("sparse", &["--filter=blob:none", "--sparse"]);
    sparse.git(&["sparse-checkout", "set", "--sparse-index", "pages", "tests"]);
    check(&sparse, "main");
}

#[test]
fn line_endings_are_committed_as_the_repository_stores_them() {
    for (stored, autocrlf) in [("\n", "true"), ("\r\n", "true"), ("\r\n", "input")] {
        let project = pushed();
        project.write(".gitattributes", "*.sh -text");
        project.replace_in(PAGE_OBJECT, "\n", stored);
        project.commit_all("Set the line endings");
        project.git(&["push"]);
        let branch = check(&project.clone_as("windows", &["-c", &format!("core.autocrlf={autocrlf}")]), "main");
        assert!(
            project.on_remote(&["show", &format!("{branch}:{PAGE_OBJECT}")]).contains(&(healed_line("pay") + stored))
        );
    }
}

#[test]
fn a_file_under_lfs_is_committed_as_a_pointer_and_uploaded() {
    let project = Project::scripted();
    project.git(&["lfs", "install", "--local"]);
    project.git(&["lfs", "track", "pages/*"]);
    project.git(&["add", "--renormalize", "."]);
    project.commit_all("Keep the pages in LFS");
    let remote = format!("file://{}", project.add_bare_remote().display());
    project.git(&["remote", "set-url", "origin", &remote]);
    let branch = heal_in(&project, "main");
    assert!(project.on_remote(&["show", &format!("{branch}:{PAGE_OBJECT}")]).starts_with("version https://git-lfs"));
    let clone = project.clone_as("reviewer", &["--branch", &branch]);
    clone.git(&["lfs", "install", "--local"]);
    clone.git(&["lfs", "pull"]);
    assert!(clone.read(PAGE_OBJECT).contains(&healed_line("cart")));
}

#[test]
fn commits_are_signed_where_git_would_sign_them() {
    let project = pushed();
    let key = project.beside("key");
    stdout_of(project.command("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(&key));
    project.write("../signers", format!("tests@example.invalid {}", project.read("../key.pub")));
    for setting in [["gpg.format", "ssh"], ["user.signingkey", key.to_str().unwrap()], ["commit.gpgsign", "true"]] {
        project.git(&["config", setting[0], setting[1]]);
    }
    let branch = check(&project, "main");
    let signers = format!("gpg.ssh.allowedSignersFile={}", project.beside("signers").display());
    assert_eq!(project.git(&["-c", &signers, "log", "--format=%G?", &format!("main..{branch}")]), "G\nG");
}

#[test]
fn a_suite_in_a_subfolder_with_spaces_and_accents_gets_its_commit_whatever_the_object_format() {
    for format in ["sha1", "sha256"] {
        let project = Project::scripted();
        let top = project.beside("top");
        std::fs::remove_dir_all(project.root().join(".git")).unwrap();
        std::fs::create_dir(&top).unwrap();
        std::fs::rename(project.root(), top.join("tests d'été")).unwrap();
        let (top, suite) = (project.at(&top), project.at(&top.join("tests d'été")));
        top.git(&["init", &format!("--object-format={format}")]);
        top.commit_all("Add the suite");
        suite.rename("1", &["pay"]);
        let branch = text(&suite.heal(&["--no-push"]).json["branch"]).to_owned();
        assert!(suite.git(&["show", &format!("{branch}:./{PAGE_OBJECT}")]).contains(&healed_line("pay")));
        assert_eq!(top.git(&["status", "--porcelain"]), "");
    }
}
