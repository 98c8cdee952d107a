//! pytest suites that know nothing of locmend, with Playwright and with Selenium.

use serde_json::{Value, json};

use crate::capture::{run, screenshots};
use crate::support::builds::json_of;
use crate::support::healing::text;
use crate::support::project::Project;
use crate::support::shop::Shop;

const PYTEST: &[&str] = &[".venv/bin/python", "-m", "pytest"];

#[test]
fn pytest_playwright_is_captured_under_xdist_and_healed_in_pythons_spelling() {
    let mut shop = Shop::start("v1");
    let project = Project::of_suite("examples/python", shop.url());
    assert_eq!(run(&project, &[PYTEST, &["-n", "2"]].concat(), 0)["baselines_kept"], 8);
    shop.switch_to("v2");
    run(&project, PYTEST, 1);
    let before = project.snapshot();

    let healed = project.heal(&["--dry-run"]);

    assert_eq!(project.snapshot(), before);
    assert_eq!(
        healed.fixes(),
        [
            r#"get_by_role("button", name="Checkout") matched"#,
            r#"get_by_test_id("submit-payment-button") matched"#,
            r##"locator("#contact-email") matched"##
        ]
    );
    assert_eq!(healed.refusals().iter().map(|it| it.rsplit(' ').next().unwrap()).collect::<Vec<_>>(), ["server-error"]);
    assert_eq!(screenshots(&project, &healed), 4);
}

const WALK: &str = r#"<button id="one" onclick="this.nextSibling.hidden = false">Start</button><p hidden><button id="two"
 onclick="document.querySelector('output').hidden = false">Pay</button></p><output id="three" hidden>Thanks</output>"#;

/// The runner's starts, after a release has renamed every id of `WALK`.
fn walked(suite: &str, fixes: &[&str]) -> Value {
    let project = Project::of_build("pytest");
    project.git(&["rm", "-r", "tests"]);
    project.write("pytest.ini", "[pytest]\naddopts = -p no:playwright -p no:asyncio\n");
    project.write("page.html", WALK);
    project.write("tests/test_walk.py", suite);
    project.commit_all("Walk");
    assert_eq!(run(&project, PYTEST, 0)["failures"], json!([]));
    project.write("page.html", WALK.replace("id=\"", "id=\"step-"));
    project.commit_all("Rename");
    run(&project, PYTEST, 1);

    let healed = project.heal(&["--apply"]);

    assert_eq!(healed.fixes(), fixes);
    run(&project, PYTEST, 0);
    healed.json["runner_starts"].clone()
}

#[test]
fn selenium_is_scouted_past_a_wait_that_names_no_locator_and_past_a_miss_that_is_caught() {
    let fixes = ["one", "three", "two"].map(|id| format!("By.ID, \"step-{id}\" matched"));
    let starts = walked(include_str!("../fixtures/capture/selenium_walk.py"), &fixes.each_ref().map(String::as_str));
    assert_eq!(starts, 3);
}

#[test]
fn a_page_that_the_suite_opens_once_is_traced_for_each_test_and_its_fixture_is_healed() {
    let fixes = ["one", "three", "two"].map(|id| format!("locator(\"#step-{id}\") matched"));
    let starts = walked(include_str!("../fixtures/capture/playwright_walk.py"), &fixes.each_ref().map(String::as_str));
    assert_eq!(starts, 3);
}

#[test]
fn the_probe_junit_and_allure_name_the_same_tests_and_outcomes() {
    let project = Project::of_build("pytest");
    project.write("results/ran", "");
    let outcomes = |triaged: &Value| {
        let name = |it: &Value| text(&it["test_name"]).replace("tests/sub.dir/test_outcomes.py::", "");
        let mut failed: Vec<String> = triaged["failures"].as_array().unwrap().iter().map(name).collect();
        failed.sort();
        json!([triaged["tests"], failed])
    };
    let failed = ["TestOuter::TestInner::test_row[x::y/z.py]", "test_closes", "test_flaky", "test_signed_in"];

    let all = run(&project, &[PYTEST, &["--alluredir=results/allure"]].concat(), 1);

    assert_eq!(outcomes(&all), json!([7, failed]));
    for report in ["results/junit.xml", "results/allure"] {
        assert_eq!(outcomes(&project.triage(&project.root().join(report), "3")), outcomes(&all), "{report}");
    }
}

#[test]
fn a_rerun_takes_one_row_once_and_leaves_the_builds_report() {
    let project = Project::of_build("pytest");
    project.write("results/ran", "");
    project.write("results/junit.xml", "the build's");
    project.queue(&[
        ("tests/sub.dir/test_outcomes.py::TestOuter::TestInner::test_row[x::y/z.py]", "#pay"),
        ("tests/sub.dir/test_outcomes.py::test_gone", "#gone"),
    ]);

    let healed = project.heal(&["--dry-run"]);

    assert_eq!(healed.refusals().len(), 2);
    assert_eq!([project.read("results/ran"), project.read("results/junit.xml")], ["x::y/z.py\n", "the build's"]);
}

#[test]
fn an_edit_of_the_same_size_and_second_is_run_and_an_expected_failure_is_no_pass() {
    let project = Project::of_build("pytest");
    project.git(&["rm", "-r", "tests"]);
    project.write("words.py", "WORD = 'old'\n");
    let tests = "import pytest, words\ndef test_word(page=None):\n    assert words.WORD == 'new'\n";
    project.write("test_word.py", tests);
    run(&project, PYTEST, 1);
    let source = project.root().join("words.py");
    let written = source.metadata().unwrap().modified().unwrap();
    project.write("words.py", "WORD = 'new'\n");
    // The cache is then as old as the source, and names its second.
    for entry in
        std::fs::read_dir(project.root().join("__pycache__")).unwrap().map(|it| it.unwrap().path()).chain([source])
    {
        std::fs::File::options().write(true).open(entry).unwrap().set_modified(written).unwrap();
    }
    run(&project, PYTEST, 1);

    let output = project.locmend(&["doctor", "--json", "--test", "test_word.py::test_word"]).output().unwrap();

    assert!(String::from_utf8_lossy(&output.stdout).contains("ran test_word.py::test_word, which passed"));
    project.write("test_word.py", tests.replace("def ", "@pytest.mark.xfail\ndef "));
    assert_eq!(run(&project, PYTEST, 0)["baselines_kept"], 0);
    assert_eq!(json_of(&mut project.locmend(&["init"]))["suites"][0]["runner"], "pytest");
}

#[test]
fn a_command_that_replaces_the_python_path_still_runs() {
    let project = Project::of_build("pytest");
    let command = ["env", "PYTHONPATH=.", ".venv/bin/python", "-m", "pytest", "-k", "known"];
    assert_eq!(run(&project, &command, 0)["tests"], 1);
}

#[test]
fn a_test_that_passes_here_does_not_speak_for_another_with_the_same_miss() {
    let project = Project::of_build("pytest");
    project.write("results/ran", "");
    let rows = ["\\xe9", "x::y/z.py"]
        .map(|row| format!("tests/sub.dir/test_outcomes.py::TestOuter::TestInner::test_row[{row}]"));
    project.queue(&[(&rows[0], "#pay"), (&rows[1], "#pay")]);

    let healed = project.heal(&["--dry-run"]);

    assert_eq!(project.read("results/ran"), "é\nx::y/z.py\n");
    assert_eq!(healed.json["tests"], json!({"pass": 1, "fail": 1, "not_run": 0}));
}
