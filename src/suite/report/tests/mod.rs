mod formats;
mod merging;

use super::{Status, TestRun};
use crate::base::test_id::TestId;
use crate::web::locator::symptom::{Sign, Symptom};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/reports").join(name)
}

fn read(name: &str) -> TestRun {
    read_in(&[name], &[]).0
}

/// Reads fixtures for a repository that holds `sources`.
fn read_in(names: &[&str], sources: &[(&str, &str)]) -> (TestRun, tempfile::TempDir) {
    let repository = tempfile::tempdir().unwrap();
    for (path, content) in sources {
        crate::base::files::write_atomically(&repository.path().join(path), content.as_bytes()).unwrap();
    }
    let reports: Vec<PathBuf> = names.iter().map(|name| fixture(name)).collect();
    (TestRun::read_all(&reports, repository.path()).unwrap(), repository)
}

/// "name Status" for every test, sorted, without `prefix`.
fn sorted(run: &TestRun, prefix: &str) -> String {
    let mut lines: Vec<String> = run.results.iter().map(|it| format!("{} {:?}", it.id, it.status)).collect();
    lines.sort();
    lines
        .iter()
        .map(|line| line.strip_prefix(prefix).map_or_else(|| format!("?{line}"), str::to_owned))
        .collect::<Vec<_>>()
        .join(", ")
}

fn result<'a>(run: &'a TestRun, name: &str) -> &'a super::TestResult {
    run.results.iter().find(|result| result.id.short_name() == name).unwrap()
}

fn read_bytes(bytes: &[u8]) -> anyhow::Result<TestRun> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("report"), bytes).unwrap();
    TestRun::read_all(&[folder.path().join("report")], folder.path())
}

fn statuses(run: &TestRun) -> String {
    run.results.iter().map(|result| format!("{} {:?}", result.id, result.status)).collect::<Vec<_>>().join(", ")
}

#[test]
fn rows_merge_retries_are_flaky_and_a_failing_hook_blames_its_test() {
    assert_eq!(
        statuses(&read("surefire-2.22.3-TEST-TestSuite.xml")),
        "shop.PayTest.login Passed, shop.PayTest.cards Failed, shop.PayTest.flaky Flaky, shop.PayTest.param Passed, \
         shop.PayTest.after Passed, shop.SetupTest.one Failed"
    );
    assert_eq!(
        statuses(&read("surefire-2.22.3-TEST-shop.CartTest.xml")),
        "shop.CartTest.off Skipped, shop.CartTest.adds Passed, shop.CartTest.each Failed, shop.CartTest.pays Failed, shop.CartTest$Guest.buys Passed"
    );
}

#[test]
fn a_pass_on_retry_is_flaky_in_every_format() {
    for name in ["report-flaky.json", "junit-flaky.xml"] {
        assert_eq!(statuses(&read(name)), "[chromium] › shop.spec.ts › shop › 15 flaky Flaky");
    }
    let surefire = r#"<testsuite><testcase name="a" classname="B"><flakyError message="x"><stackTrace>y</stackTrace></flakyError></testcase></testsuite>"#;
    let jarvis = r#"[{"testName":"a","className":"B","status":"SKIPPED","failureMessage":"Element not found: #x"},{"testName":"a","className":"B","status":"passed"}]"#;
    for report in [surefire, jarvis] {
        assert_eq!(statuses(&read_bytes(report.as_bytes()).unwrap()), "B.a Flaky");
    }
}

#[test]
fn playwrights_json_and_junit_agree() {
    let (json, junit) = (read("report-excerpt.json"), read("junit.xml"));
    assert_eq!(junit.results.iter().filter(|result| result.status == Status::Failed).count(), 31);
    assert!(!json.results.is_empty());
    for result in &json.results {
        let twin = junit.result_of(&result.id).unwrap();
        assert_eq!(
            (result.status, Symptom::read(&result.error)),
            (twin.status, Symptom::read(&twin.error)),
            "{}",
            result.id
        );
    }
}

#[test]
fn after_a_test_time_out_the_locator_is_read_from_the_second_error() {
    assert_eq!(Symptom::read(&read("report-default-timeouts.json").results[0].error).kind, Sign::NotFound);
}

#[test]
fn node_runners_junit_is_read() {
    let error = |name: &str, test: &str| read(name).result_of(&TestId::parse(test)).unwrap().error.clone();
    assert_eq!(
        Symptom::read(&error("wdio-junit.xml", "chain parent")).locator.unwrap().to_string(),
        "section.featured"
    );
    assert!(read("selenium-mocha-xunit.xml").results.iter().any(|result| result.status == Status::Failed));
}

#[test]
fn a_run_that_never_started_keeps_its_error() {
    let run = read("report-webserver-error.json");
    assert!(run.results.is_empty() && run.errors[0].contains("is already used"));
}

#[test]
fn encodings_and_raw_colour_codes_change_nothing() {
    let report = "[{\"testName\":\"zahlt\",\"className\":null,\"status\":\"FAILED\",\"failureMessage\":\"\x1b[31mElement not found: #größe\x1b[0m\"}]\r\n";
    let utf16: Vec<u8> = format!("\u{feff}{report}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1: Vec<u8> = report.chars().map(|c| u8::try_from(c).unwrap()).collect();
    for bytes in [report.as_bytes(), format!("\u{feff}{report}").as_bytes(), &utf16, &latin1] {
        assert_eq!(read_bytes(bytes).unwrap().results[0].error, "Element not found: #größe");
    }
}

#[test]
fn a_cut_off_or_foreign_file_is_an_error_that_says_where() {
    let error = |bytes: &[u8]| format!("{:#}", read_bytes(bytes).unwrap_err());
    assert!(error(&std::fs::read(fixture("junit.xml")).unwrap()[..3000]).contains("at line"));
    assert!(error(b"<testsuite>\n<testcase name='a'/>").contains("cut short"));
    assert!(error(&std::fs::read(fixture("report-excerpt.json")).unwrap()[..9000]).contains("at line"));
    assert!(error(b"").contains("is empty"));
    for foreign in [&b"{\"name\":\"package\"}"[..], b"PK\x03\x04"] {
        assert!(error(foreign).contains("holds no test report"));
    }
}

#[test]
fn traces_are_found_by_a_moved_path_or_by_the_methods_name() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    for file in ["test-results/cart-adds/trace.zip", "out/traces/pays_031509.zip", "out/traces/pays_later_031510.zip"] {
        crate::base::files::write_atomically(&root.join(file), b"").unwrap();
    }
    let moved = super::artifacts::find_moved(
        Path::new(r"C:\ci\shop\test-results\cart-adds\trace.zip"),
        &root.join("report.json"),
        root,
    );
    assert_eq!(moved.unwrap(), root.join("test-results/cart-adds/trace.zip"));
    let mut run = read_bytes(br#"[{"testName":"pays","className":"A","status":"FAILED"}]"#).unwrap();
    super::artifacts::attach(&mut run, root, SystemTime::UNIX_EPOCH);
    assert_eq!(run.results[0].trace.as_ref().unwrap(), &root.join("out/traces/pays_031509.zip"));
}

#[test]
fn a_test_that_did_not_run_has_not_passed() {
    assert_eq!(read("testng/suite/test.xml").result_of(&TestId::parse("PayTest.off")).unwrap().status, Status::Skipped);
    let not_run = br#"<testsuite><testcase name="a" classname="B" status="notrun"/></testsuite>"#;
    assert_eq!(statuses(&read_bytes(not_run).unwrap()), "B.a Skipped");
}

#[test]
fn a_package_managers_lines_around_a_report_change_nothing_and_a_second_report_is_told() {
    for name in ["report-excerpt.json", "junit.xml", "mocha/mocha.json"] {
        let report = std::fs::read_to_string(fixture(name)).unwrap();
        let printed =
            format!("\n> shop@1.0.0 test\n[dotenv] 2 <set>\n{{ debug: 1 }}\n{report}\nnpm error <code 1> & so on\n");
        assert_eq!(
            statuses(&read_bytes(printed.as_bytes()).unwrap()),
            statuses(&read_bytes(report.as_bytes()).unwrap())
        );
        assert_eq!(read_bytes(format!("{report}\n{report}").as_bytes()).is_err(), name != "junit.xml", "{name}");
    }
}

#[test]
fn a_suite_too_long_to_hold_is_read_in_slices_whatever_its_encoding() {
    let output = "x".repeat(3000);
    let case = |n: usize| {
        format!("<testcase classname='a.B{}' name='größe{n}'><system-out>{output}</system-out></testcase>", n / 10)
    };
    let cases: String = (0..6000).map(case).collect();
    let report = format!("\u{feff}<testsuite name='all'>{cases}<error message='late'/></testsuite>");
    let latin1: Vec<u8> = report.chars().skip(1).map(|c| u8::try_from(c).unwrap()).collect();
    for bytes in [report.as_bytes(), &latin1] {
        let run = read_bytes(bytes).unwrap();
        assert_eq!((run.results.len(), run.results[5999].id.short_name(), run.errors.len()), (6000, "größe5999", 1));
    }
}
