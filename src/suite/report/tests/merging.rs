//! Merging, on reports that are composed here.

use super::{result, sorted};
use crate::base::test_id::TestId;
use crate::suite::report::{Status, TestRun};
use std::fmt::Write;

fn read_files(files: &[(&str, &str)]) -> (TestRun, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        std::fs::write(folder.path().join(name), content).unwrap();
    }
    (TestRun::read_all(&[folder.path().to_owned()], folder.path()).unwrap(), folder)
}

fn failed_then_passed(suite: &str, name: &str) -> String {
    let case = format!("<testcase name='{name}' classname='shop.A'");
    format!("{suite}{case}><failure>Oops\n\tat shop.A.pays(A.java:1)</failure></testcase>{case}/></testsuite>")
}

fn allure(uuid: &str, history: &str, status: &str) -> String {
    format!(
        r#"{{"uuid":"{uuid}","historyId":"{history}","fullName":"shop.A.pays","status":"{status}","start":{uuid}}}"#
    )
}

#[test]
fn a_repeated_name_is_a_retry_only_where_rows_have_names_of_their_own() {
    let gradle = "<testsuite name='shop.A' hostname='ci'><properties/>";
    for (suite, name, expected) in [
        (gradle, "pays()", "shop.A.pays Flaky"),
        (gradle, "Pays by card", "shop.A.pays Flaky"),
        (gradle, "[1] a", "[shop.A] › [1] a Passed, shop.A.pays Failed"),
        ("<testsuite name='TestSuite'>", "pays", "shop.A.pays Failed"),
    ] {
        assert_eq!(sorted(&read_files(&[("a.xml", &failed_then_passed(suite, name))]).0, ""), expected);
    }
}

#[test]
fn a_report_that_shows_the_retry_settles_one_that_cannot() {
    let xml = failed_then_passed("<testsuite name='TestSuite'>", "pays");
    for (history, expected) in [("same", Status::Flaky), ("other", Status::Failed)] {
        let (first, second) = (allure("1", "same", "broken"), allure("2", history, "passed"));
        let (run, _folder) = read_files(&[("a.xml", &xml), ("c.json", &first), ("b.json", &second)]);
        assert_eq!((run.results.len(), run.results[0].status), (1, expected));
        assert!(run.results[0].error.starts_with("Oops"));
    }
}

#[test]
fn allures_hooks_give_their_failure_and_their_page() {
    let container = r#"{"uuid":"9","children":["1"],"befores":[{"name":"open","status":"broken","statusDetails":{"message":"Oops"}}],
        "afters":[{"status":"passed","steps":[{"attachments":[{"name":"Page source","source":"p.html","type":"text/html"}]}]}]}"#;
    let (run, folder) = read_files(&[("a.json", container), ("b.json", &allure("1", "h", "skipped")), ("p.html", "")]);
    let pays = result(&run, "pays");
    assert_eq!(
        (pays.status, &*pays.error, &pays.saved_page),
        (Status::Failed, "Oops", &Some(folder.path().join("p.html")))
    );
}

#[test]
fn namesakes_in_other_files_and_projects_stay_apart() {
    let playwright = |project: &str, verdict: &str| {
        format!(
            "<testsuite hostname='{project}'><testcase name='pays' classname='a.spec.ts'>{verdict}</testcase></testsuite>"
        )
    };
    let ctrf = r#"{"reportFormat":"CTRF","results":{"tests":[{"name":"pays","status":"failed","filePath":"e2e/a.spec.ts"},
        {"name":"pays","status":"failed","filePath":"e2e/b.spec.ts"}]}}"#;
    let (run, _folder) =
        read_files(&[("1.xml", &playwright("x", "")), ("2.xml", &playwright("y", "<failure/>")), ("3.json", ctrf)]);
    assert_eq!(
        sorted(&run, ""),
        "[x] › a.spec.ts › pays Passed, [y] › a.spec.ts › pays Failed, e2e/b.spec.ts › pays Failed"
    );
}

#[test]
fn a_nested_class_under_a_display_name_is_found_when_it_passes() {
    let (run, _folder) = read_files(&[(
        "a.xml",
        "<testsuite name='shop.A'><testcase name='buys' classname='As a guest'/><testcase name='adds' classname='shop.A'/></testsuite>",
    )]);
    assert_eq!(run.result_of(&TestId::parse("shop.A$Guest.buys")).unwrap().status, Status::Passed);
    assert!(run.result_of(&TestId::parse("shop.A$Guest.adds")).is_none());
}

#[test]
fn an_empty_shard_is_told() {
    let (run, _folder) = read_files(&[("report-1.json", &allure("1", "h", "passed")), ("report-2.json", "")]);
    assert!(run.errors[0].contains("report-2.json is empty"));
}

#[test]
fn fifty_thousand_namesakes_in_two_reports_merge_in_linear_time() {
    let (mut xml, mut tests) = (String::new(), Vec::new());
    for number in 0..50_000 {
        write!(xml, "<testcase name='group › works' classname='{number}.spec.ts'><skipped message='m'/></testcase>")
            .unwrap();
        tests.push(format!(r#"{{"name":"works","status":"skipped","filePath":"{number}.spec.ts"}}"#));
    }
    let ctrf = format!(r#"{{"reportFormat":"CTRF","results":{{"tests":[{}]}}}}"#, tests.join(","));
    let started = std::time::Instant::now();
    let (run, _folder) = read_files(&[("a.xml", &format!("<testsuite>{xml}</testsuite>")), ("b.json", &ctrf)]);
    assert_eq!(run.results.len(), 50_000);
    // Comparing every pair would take an unoptimised build far longer, even on an idle machine.
    assert!(started.elapsed().as_secs() < 180);
}

#[test]
fn a_title_in_two_suites_with_no_class_is_two_tests() {
    let suite = |name: &str| format!("<testsuite name='{name}'><testcase classname='' name='opens'/></testsuite>");
    let (run, _) = read_files(&[("a.xml", &format!("<testsuites>{}{}</testsuites>", suite("Loans"), suite("Fines")))]);
    assert_eq!(run.results.len(), 2);
}

#[test]
fn what_testngs_other_reports_call_a_test_is_not_another_test() {
    let own = "<testng-results><class name='a.Pay'><test-method name='pays' status='PASS'/></class></testng-results>";
    let other = "<testsuite name='a.Pay'><testcase classname='a.Pay' name='Pays by card'/><testcase classname='a.Pay' name='TC_1'/></testsuite>";
    assert_eq!(read_files(&[("testng-results.xml", own), ("TEST-a.xml", other)]).0.results.len(), 1);
}
