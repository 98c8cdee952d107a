//! The Action's own script, step by step as `action.yml` calls it, against a real Gitea.

use std::collections::HashMap;
use std::path::Path;

use crate::support::gitea::Gitea;
use crate::support::healing::text;
use crate::support::project::{Example, Project};
use crate::support::shop::Shop;

const ACTION: &str = env!("CARGO_MANIFEST_DIR");

struct Step {
    status: Option<i32>,
    stdout: String,
    outputs: HashMap<String, String>,
    summary: String,
}

fn step(project: &Project, name: &str, variables: &[(&str, &str)]) -> Step {
    let temporary = tempfile::tempdir().unwrap();
    let (outputs, summary) = (temporary.path().join("outputs"), temporary.path().join("summary"));
    let binaries = Path::new(env!("CARGO_BIN_EXE_locmend")).parent().unwrap().display();
    let defaults =
        [("INPUT_MODE", "pull-request"), ("INPUT_COMMAND", ""), ("INPUT_SHARD", ""), ("INPUT_MERGE_SHARDS", "false")];
    let output = project
        .command("bash")
        .args([&format!("{ACTION}/scripts/action"), name])
        .env("PATH", format!("{binaries}:{}", std::env::var("PATH").unwrap()))
        .envs([("CI", "true"), ("GITHUB_ACTIONS", "true"), ("GITHUB_ACTION_PATH", ACTION), ("GITHUB_REF_NAME", "main")])
        .envs([("GITHUB_OUTPUT", &outputs), ("GITHUB_STEP_SUMMARY", &summary)])
        .envs(defaults.iter().chain(variables).copied())
        .output()
        .unwrap();
    eprintln!("{}", String::from_utf8_lossy(&output.stderr));
    let [outputs, summary] = [outputs, summary].map(|file| std::fs::read_to_string(file).unwrap_or_default());
    let outputs =
        outputs.lines().map(|line| line.split_once('=').unwrap()).map(|(name, value)| (name.into(), value.into()));
    Step {
        status: output.status.code(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        outputs: outputs.collect(),
        summary,
    }
}

#[test]
fn the_store_is_saved_after_heal_whatever_came_of_that() {
    let steps: Vec<&str> = include_str!("../../action.yml").split("\n    - ").collect();
    let heal = steps.iter().position(|it| it.contains("scripts/action\" heal")).unwrap();
    let is_save = |it: &&str| it.contains("actions/cache/save") && it.contains("locmend.db");
    assert!(!steps[..heal].iter().any(is_save));
    assert!(steps[heal..].iter().any(|it| is_save(it) && it.contains("always() && steps.store.outputs.has-store")));

    let project = Project::scripted();
    assert!(step(&project, "store", &[]).outputs.is_empty());
    project.rename("7", &["pay"]);
    project.heal(&["--no-push"]);
    assert_eq!(step(&project, "store", &[]).outputs["has-store"], "true");
}

#[test]
fn only_enterprise_server_gets_the_artifact_actions_that_it_takes() {
    let project = Project::scripted();
    let prepared = |server: &str| {
        let variables = [("GITHUB_SERVER_URL", server), ("GITHUB_WORKSPACE", project.root().to_str().unwrap())];
        step(&project, "prepare", &variables).outputs.contains_key("is-enterprise-server")
    };
    assert!(
        !prepared("https://github.com") && !prepared("https://example.ghe.com") && !project.has(".locmend/actions")
    );
    assert!(prepared("https://git.example.test"));
    assert!(project.read(".locmend/actions/upload/action.yml").contains("actions/upload-artifact@v3"));
    assert!(project.read(".locmend/actions/download/action.yml").contains(r#"path: "${{ inputs.path }}"}"#));
    assert_eq!(project.git(&["status", "--porcelain"]).trim(), "");
    let mut newer = include_str!("../../action.yml").split("\n    - ").filter(|it| it.contains("-artifact@"));
    assert!(newer.all(|it| it.contains("is-enterprise-server != 'true'") && !it.contains("@v3")));
}

#[test]
fn a_shards_baseline_outlives_its_build_and_the_next_build_gets_a_pull_request() {
    let mut shop = Shop::start("v1");
    let project = Project::new(Example::Playwright, shop.url());
    let gitea = Gitea::start();
    project.git(&["push", &gitea.push_url(), "main"]);
    project.git(&["remote", "add", "origin", &gitea.clone_url()]);
    project.git(&["checkout", "--detach"]);
    let build = |number: &str| {
        let artifacts = tempfile::tempdir().unwrap();
        let run = [("GITHUB_RUN_NUMBER", number), ("SHARDS", artifacts.path().to_str().unwrap())];
        let shard = [("INPUT_SHARD", "1"), ("INPUT_COMMAND", "npx playwright test --grep 'pays by card'")];
        let tested = step(&project, "record", &[run, shard].concat());
        let merged = step(&project, "record", &[&run[..], &[("INPUT_MERGE_SHARDS", "true")]].concat());
        assert_eq!((tested.status, merged.status), (Some(0), Some(0)));
        assert_eq!(step(&project, "store", &[]).outputs["has-store"], "true");
        step(&project, "finish", &[("TEST_STATUS", &tested.outputs["test-status"])]).status
    };
    assert_eq!(step(&project, "prepare", &[]).status, Some(0));
    assert!(step(&project, "prepare", &[("INPUT_SHARD", "1/4")]).stdout.starts_with("::error"));
    assert_eq!(build("1"), Some(0));
    shop.switch_to("v2");
    assert_eq!(build("2"), Some(1));

    let healed = step(&project, "heal", &[("GITHUB_TOKEN", gitea.token()), ("GITHUB_API_URL", &gitea.api_url())]);

    assert_eq!((healed.status, healed.outputs["fixes"].as_str()), (Some(0), "1"));
    assert_eq!(healed.outputs["pull-request"], text(&gitea.get("/pulls/1")["html_url"]));
    assert!(healed.summary.contains("| matched |"), "{}", healed.summary);
    let source = project.read("pages/payments.page.ts");
    let line = source.lines().position(|line| line.contains("'submit-payment'")).unwrap() + 1;
    let annotation = format!("::notice file=pages/payments.page.ts,line={line},title=Locator healed (matched)::");
    assert!(healed.stdout.lines().any(|line| line.starts_with(&annotation)), "{}", healed.stdout);
    let report = project.read(&healed.outputs["report"]);
    assert!(report.contains("data:image/png;base64,") && report.contains(&healed.outputs["pull-request"]));
}
