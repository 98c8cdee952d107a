//! A person goes on working in the checkout during a heal.

use crate::support::healing::Healed;
use crate::support::project::Project;
use crate::support::scripted::PAGE_OBJECT;

fn report(name: &str) -> String {
    format!(r#"<testsuite><testcase classname="Unit" name="{name}"/></testsuite>"#)
}

/// Heals `pay`. The shell code stands for the person, and runs once, while the edit is in place.
fn heal_during(project: &Project, work: &str, finish: &str) -> Healed {
    let once = format!("if grep -q pay-button {PAGE_OBJECT} && mkdir ../done; then {work}; fi");
    project.write("../runner.sh", format!("{once}\nsh suite.sh"));
    project.rename("1", &["pay"]);
    Healed::from(project.locmend(&["heal", finish]).env("LOCMEND_RUNNER_COMMAND", "sh ../runner.sh"))
}

#[test]
fn files_that_look_like_reports_stay_as_the_person_left_them_and_the_builds_report_comes_back() {
    let project = Project::scripted();
    for file in ["tests/fixtures/junit-sample.xml", "old-reports/unit.xml", "test-output/junit.xml"] {
        project.write(file, report("before"));
    }
    project.commit_all("Add fixtures");
    project.write("../mine.xml", report("mine"));
    let work = "mkdir my-reports; cp ../mine.xml my-reports/unit.xml; cp ../mine.xml tests/fixtures/junit-sample.xml; \
                rm old-reports/unit.xml";

    assert_eq!(heal_during(&project, work, "--apply").fixes().len(), 1);

    let files = ["my-reports/unit.xml", "tests/fixtures/junit-sample.xml", "test-output/junit.xml"];
    assert_eq!(files.map(|file| project.read(file)), ["mine", "mine", "before"].map(report));
    assert!(!project.has("old-reports/unit.xml"));
}

#[test]
fn an_edit_of_the_page_object_is_kept_without_ours_and_the_handoff_stays() {
    let project = Project::scripted();
    let theirs = project.read(PAGE_OBJECT) + "// Mine\n";

    let stopped = heal_during(&project, &format!("echo '// Mine' >> {PAGE_OBJECT}"), "--no-push");

    assert!(stopped.status == Some(1) && project.has("queue/1.json"));
    assert_eq!(project.read(PAGE_OBJECT), theirs);
    project.commit_all("Add a comment");
    assert_eq!(project.heal(&["--no-push"]).fixes().len(), 1);
}

#[test]
fn an_edit_of_another_file_leaves_the_fix_unproven() {
    let project = Project::scripted();
    let stopped = heal_during(&project, "echo '// Mine' >> tests/shop.spec.ts", "--no-push");
    assert!(stopped.status == Some(1) && stopped.log.contains("tests/shop.spec.ts") && project.has("queue/1.json"));
    assert_eq!(project.git(&["branch", "--list", "chore/*"]), "");
}

#[test]
fn a_command_may_report_to_locmends_own_folder_and_may_itself_be_locmend_run() {
    let project = Project::scripted();
    project.replace_in("suite.sh", "test-output/junit.xml", "\"$LOCMEND_REPORT_DIR/junit.xml\"");
    project.rename("1", &["pay"]);
    let command = format!("'{}' run -- sh suite.sh", env!("CARGO_BIN_EXE_locmend"));
    let healed = Healed::from(project.locmend(&["heal", "--apply"]).env("LOCMEND_RUNNER_COMMAND", command));
    assert_eq!(healed.fixes().len(), 1);
}
