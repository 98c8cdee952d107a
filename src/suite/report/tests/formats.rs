//! Each tool's reports of one small run must tell the same story, alone and together.

use super::{fixture, read, read_bytes, read_in, result, sorted, statuses};
use crate::base::test_id::TestId;
use crate::suite::report::{Status, TestRun};

const PLAYWRIGHT: &str = "adds Passed, is flaky Flaky, is known ExpectedToFail, is off Skipped, pays Failed";
const SPEC: [(&str, &str); 1] = [("test/cart.spec.js", "")];
const FEATURES: [(&str, &str); 2] = [
    ("src/test/resources/shop/cart.feature", include_str!("../../../../tests/fixtures/reports/cucumber/cart.feature")),
    (
        "src/test/resources/shop/login.feature",
        include_str!("../../../../tests/fixtures/reports/cucumber/login.feature"),
    ),
];
const SCENARIOS: &str = "Add an item Passed, Buy gone Failed, Buy tea Passed, Hooked Failed, Not written yet Failed, \
                         Pay - by card Failed, Pending Failed, Remove Failed, ?shop/login.feature › Login › Sign in Failed";
const IN_CART: &str = "shop/cart.feature › Shopping cart › ";

fn page_of(run: &TestRun, name: &str) -> String {
    std::fs::read_to_string(result(run, name).saved_page.as_ref().unwrap()).unwrap()
}

#[test]
fn every_report_of_playwright_agrees() {
    for name in
        ["report.json", "junit.xml", "ctrf.json", "html", "blob.zip", "allure", "html-1.40", "blob-1.40.zip", ""]
    {
        let (run, _repository) = read_in(&[&format!("playwright/{name}")], &[]);
        assert_eq!(sorted(&run, "[chromium] › cart.spec.js › cart › "), PLAYWRIGHT, "{name}");
        assert!(result(&run, "pays").error.contains("not found: #pay\n"), "{name}");
        if matches!(name, "html" | "blob.zip" | "allure" | "blob-1.40.zip" | "") {
            let trace = std::fs::File::open(result(&run, "pays").trace.as_ref().unwrap()).unwrap();
            assert!(zip::ZipArchive::new(trace).unwrap().index_for_name("test.trace").is_some(), "{name}");
        }
    }
}

#[test]
fn a_blobs_trace_lasts_as_long_as_its_result() {
    let (run, _repository) = read_in(&["playwright/blob.zip"], &[]);
    let kept = result(&run, "pays").clone();
    let trace = kept.trace.clone().unwrap();
    drop(run);
    assert!(trace.is_file());
    drop(kept);
    assert!(!trace.parent().unwrap().exists());
}

#[test]
fn testngs_four_reports_count_each_test_once() {
    let ran = "PayTest.cards Failed, PayTest.flaky Flaky, PayTest.login Passed, PayTest.pays Failed, \
               PayTest.receipt Skipped, PayTest.skips Skipped, PayTest.some Passed, SetupTest.one Failed, SetupTest.two Failed";
    let all = ran.replace("PayTest.pays", "PayTest.off Skipped, PayTest.pays");
    // TestNG's own JUnit XML does not say why an attempt was skipped.
    let blind = all.replace("Flaky", "Passed");
    let cases = [
        ("testng-results.xml", ran),
        ("TEST-TestSuite.xml", ran),
        ("junitreports", &blind),
        ("suite", &blind),
        ("", &all),
    ];
    for (name, expected) in cases {
        let run = read(&format!("testng/{name}"));
        assert_eq!(sorted(&run, "shop."), expected, "{name}");
        assert!(result(&run, "two").error.contains("#user\n\tat shop.SetupTest.open"), "{name}");
    }
}

#[test]
fn allure_names_what_surefire_and_gradle_do_not() {
    let expected = "CartTest$Guest.buys Failed, CartTest$Guest.looks Passed, CartTest.adds Passed, CartTest.assumes Skipped, \
                    CartTest.each Failed, CartTest.flaky Flaky, CartTest.off Skipped, CartTest.other Passed, \
                    CartTest.pays Failed, CartTest.total Passed, SetupTest.initializationError Failed";
    for name in ["junit5/surefire", "junit5/allure", "junit5"] {
        assert_eq!(sorted(&read(name), "shop."), expected, "{name}");
    }
    let run = read("junit5");
    assert!(page_of(&run, "pays").contains("pay-now") && page_of(&run, "buys").contains("buy-now"));
    assert_eq!(run.result_of(&TestId::parse("shop.SetupTest.one")).unwrap().status, Status::Failed);
    // Gradle's run had no retry.
    assert_eq!(sorted(&read_in(&["gradle", "junit5/allure"], &[]).0, "shop."), expected.replace("Flaky", "Failed"));
}

#[test]
fn gradles_display_names_and_rows_are_named_by_their_frames() {
    assert_eq!(
        sorted(&read("gradle/TEST-shop.CartTest.xml"), "shop.CartTest."),
        "?[shop.CartTest] › Shows the total Passed, ?[shop.CartTest] › [1] a Passed, ?[shop.CartTest] › [2] b Passed, \
         adds Passed, assumes Skipped, each Failed, flaky Failed, off Skipped, pays Failed"
    );
}

#[test]
fn every_report_of_cucumber_agrees_given_the_feature_files() {
    for name in
        ["cucumber.json", "plug-in.xml", "junit4.xml", "testng.xml", "testng-results.xml", "platform-long.xml", ""]
    {
        let (run, _repository) = read_in(&[&format!("cucumber/{name}")], &FEATURES);
        // A row's own name is in no feature file, so only a report or a stack can give its file.
        let found = sorted(&run, IN_CART);
        let stray = "?Shopping cart › Buy tea Passed, ";
        let expected = if found.starts_with(stray) {
            format!("{stray}{}", SCENARIOS.replace("Buy tea Passed, ", ""))
        } else {
            SCENARIOS.to_owned()
        };
        assert_eq!(found, expected, "{name}");
    }
}

#[test]
fn cucumbers_json_completes_any_xml_beside_it() {
    for name in ["plug-in.xml", "junit4.xml", "testng.xml", "platform-short.xml", "platform-long.xml", "gradle"] {
        for sources in [&FEATURES[..], &[]] {
            let (run, repository) = read_in(&[&format!("cucumber/{name}"), "cucumber/cucumber.json"], sources);
            assert_eq!(sorted(&run, IN_CART), SCENARIOS, "{name} with {} features", sources.len());
            assert_eq!(page_of(&run, "Hooked"), "<html><p id=here></html>");
            assert!(result(&run, "Hooked").saved_page.as_ref().unwrap().starts_with(repository.path()));
        }
    }
}

#[test]
fn every_report_of_mocha_and_webdriverio_agrees() {
    let expected = "account › shows orders Failed, cart › adds Passed, cart › as a guest › buys Failed, cart › is flaky Flaky, \
                    cart › is not written Skipped, cart › is off Skipped, cart › pays Failed";
    let joined = |text: &str| {
        text.replace("cart › as a guest › buys Failed, ", "")
            .replace("cart › adds", "cart as a guest › buys Failed, cart › adds")
    };
    let blind = expected.replace("Flaky", "Passed");
    let cases = [
        ("wdio/wdio.json", expected.to_owned()),
        ("wdio/wdio-0-0-junit-reporter.log", expected.to_owned()),
        ("wdio", expected.to_owned()),
        ("mocha/mocha.json", joined(expected)),
        ("mocha/xunit.xml", joined(&blind)),
        ("mocha/mocha-junit.xml", blind.replace("cart › is not written Skipped, cart › is off Skipped, ", "")),
        ("mocha/mochawesome.json", format!("account › logs out Failed, {blind}")),
        ("mocha", format!("account › logs out Failed, {expected}")),
    ];
    for (name, expected) in cases {
        let (run, _repository) = read_in(&[name], &SPEC);
        assert_eq!(sorted(&run, "test/cart.spec.js › "), expected, "{name}");
        assert!(result(&run, "shows orders").error.contains("#user\n    at gone"), "{name}");
    }
}

#[test]
fn two_runners_namesakes_stay_apart() {
    assert_eq!(read_in(&["playwright/report.json", "mocha/mocha.json"], &SPEC).0.results.len(), 5 + 7);
}

#[test]
fn cypress_gives_its_file_on_the_root_suite() {
    let report = br#"<testsuites name="Mocha Tests"><testsuite name="Root Suite" file="cypress/e2e/cart.cy.ts"/>
        <testsuite name="cart"><testcase name="cart pays" classname="pays"><failure message="x"/></testcase></testsuite></testsuites>"#;
    assert_eq!(statuses(&read_bytes(report).unwrap()), "cypress/e2e/cart.cy.ts › cart › pays Failed");
}

#[test]
fn ctrf_is_read_old_and_new_and_only_a_pass_is_a_pass() {
    let old = br#"{"results":{"tool":{"name":"x"},"summary":{},"tests":[{"name":"a","status":"other"},
        {"name":"b","status":"pending","suite":["c","d"]},{"name":"shop.A: e","status":"passed"},{"name":"f"}]}}"#;
    assert_eq!(statuses(&read_bytes(old).unwrap()), "a Skipped, c › d › b Skipped, shop.A.e Passed, f Skipped");
}

#[test]
fn an_unknown_or_missing_status_is_no_pass() {
    for (name, passed) in [
        ("playwright/report.json", "\"passed\""),
        ("playwright/ctrf.json", "\"passed\""),
        ("cucumber/cucumber.json", "\"passed\""),
        ("wdio/wdio.json", "\"passed\""),
        ("mocha/mochawesome.json", "\"passed\""),
        ("testng/testng-results.xml", "\"PASS\""),
    ] {
        let report = std::fs::read_to_string(fixture(name)).unwrap().replace(passed, "\"later\"");
        let run = read_bytes(report.as_bytes()).unwrap();
        assert!(!run.results.is_empty() && run.results.iter().all(|result| result.status != Status::Passed), "{name}");
    }
    assert_eq!(statuses(&read_bytes(br#"{"uuid":"1","fullName":"shop.A.b"}"#).unwrap()), "shop.A.b Skipped");
    let with_error = br#"{"uuid":"1","fullName":"shop.A.b","status":"crashed","statusDetails":{"message":"x"}}"#;
    assert_eq!(statuses(&read_bytes(with_error).unwrap()), "shop.A.b Failed");
}

#[test]
fn every_cut_off_report_is_an_error_that_names_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let reports = crate::suite::report::artifacts::files_under(&fixture(""));
    for file in reports.filter(|file| TestRun::read(file, folder.path()).unwrap().is_some()) {
        let (bytes, copy) = (std::fs::read(&file).unwrap(), folder.path().join("report.zip"));
        for end in [0, 5, bytes.len() / 3, bytes.len() - 60] {
            std::fs::write(&copy, &bytes[..end]).unwrap();
            let error = TestRun::read_all(std::slice::from_ref(&copy), folder.path()).err();
            assert!(error.is_some_and(|it| format!("{it:#}").contains("report.zip")), "{} at {end}", file.display());
        }
    }
}

#[test]
fn other_files_in_a_results_folder_are_no_reports() {
    let folder = tempfile::tempdir().unwrap();
    for content in [
        r#"{"status":"failed","failedTests":[]}"#,
        r#"{"config":{"rootDir":"/"},"results":[],"stats":{}}"#,
        r#"{"uid":"1","historyId":"2","fullName":"a","status":"failed"}"#,
        r#"[{"name":"Product defects","uri":"x"}]"#,
        "<suite name='Failed suite'><test/></suite>",
        "<html><code><testsuite></code>",
        "",
    ] {
        std::fs::write(folder.path().join("report.json"), content).unwrap();
        assert!(TestRun::read(&folder.path().join("report.json"), folder.path()).unwrap().is_none(), "{content}");
    }
    assert!(TestRun::read(&fixture("../traces/trace-fail-01.zip"), folder.path()).unwrap().is_none());
}
