//! Red builds in which a quarantined test fails, and something else is wrong too.

use crate::support::project::Project;

const ALL: [&str; 7] = ["pay", "cart", "search", "coupon", "gift", "help", "logout"];
const COPY: &str = "mkdir -p test-output; cp ../next.xml test-output/junit.xml";

impl Project {
    fn quarantine(&self, test: &str) {
        self.ask(&["quarantine", "add", test, "--apply"]);
    }

    /// The status and the log of `locmend run`.
    fn run_with(&self, arguments: &[&str]) -> (i32, String) {
        let output = self.locmend(&["run", "--no-deliver"]).args(arguments).output().unwrap();
        let log = String::from_utf8_lossy(&output.stderr).into_owned();
        eprintln!("{log}");
        (output.status.code().unwrap(), log)
    }

    /// The status of a build that reports these cases and then does `ending`.
    fn status_with(&self, cases: &str, ending: &str) -> i32 {
        self.write("../next.xml", format!("<testsuite>{cases}</testsuite>"));
        self.run_with(&["--", "sh", "-c", &format!("{COPY}; {ending}")]).0
    }
}

fn case(name: &str, inside: &str) -> String {
    format!("<testcase classname='shop.spec.ts' name='{name}'>{inside}</testcase>")
}

/// `pay` fails, and the last test has this inside.
fn cases(of_the_last: &str) -> String {
    let inside = |name| match name {
        "pay" => "<failure message='13 is not 12'/>",
        "logout" => of_the_last,
        _ => "",
    };
    ALL.map(|name| case(name, inside(name))).concat()
}

fn quarantined() -> Project {
    let project = Project::scripted();
    project.quarantine("shop.spec.ts › pay");
    project
}

#[test]
fn a_report_that_this_run_did_not_write_is_neither_recorded_nor_an_excuse() {
    let project = quarantined();
    project.write("test-output/junit.xml", format!("<testsuite>{}</testsuite>", cases("")));
    for report in ["test-output/junit.xml", "test-output", "test-output/*.xml"] {
        let (status, log) = project.run_with(&["--report", report, "--", "false"]);
        assert!(status == 1 && log.contains("is from an earlier run"), "{report}");
    }
    assert!(!project.ask(&["scan", "--scope", "all", "--min-runs", "1"]).to_string().contains("cart"));

    // A copy out of a container keeps its old time.
    let copy = "touch -t 202001010000 test-output/junit.xml; cp -p test-output/junit.xml a; mv a test-output/junit.xml";
    let command = format!("{copy}; exit 1");
    assert_eq!(project.run_with(&["--report", "test-output/junit.xml", "--", "sh", "-c", &command]).0, 0);
}

#[test]
fn a_failure_in_a_report_that_is_not_named_counts_too() {
    let project = quarantined();
    project.write("../next.xml", format!("<testsuite>{}</testsuite>", cases("")));
    project.write("../unit.xml", "<testsuite><testcase classname='Sum' name='adds'><failure/></testcase></testsuite>");
    let command = format!("{COPY}; cp ../unit.xml test-output; exit 1");
    assert_eq!(project.run_with(&["--report", "test-output/junit.xml", "--", "sh", "-c", &command]).0, 1);
}

#[test]
fn a_crash_or_another_check_is_not_excused() {
    let project = quarantined();
    let status = |ending| project.status_with(&cases(""), ending);
    assert_eq!(status("exit 1"), 0);
    assert_eq!(status("exit 3"), 3);
    assert_eq!(status(": > test-output/TEST-second.xml; exit 1"), 1);
    assert_eq!(status("false playwright test && ./lint"), 1);
}

#[test]
fn tests_that_did_not_get_their_turn_are_not_excused() {
    let project = quarantined();
    let only_pay = case("pay", "<failure message='13 is not 12'/>");
    assert_eq!(project.status_with(&only_pay, "exit 1"), 1);
    assert_eq!(project.status_with(&cases("<skipped message='depends on pay'/>"), "exit 1"), 1);
    assert_eq!(project.status_with(&cases("<skipped message='Only at night'/>"), "exit 1"), 0);

    // A green build shows which tests this workflow runs.
    let with_tag = |cases: &str, tag| {
        project.write("../next.xml", format!("<testsuite>{cases}</testsuite>"));
        project.run_with(&["--build", tag, "--", "sh", "-c", &format!("{COPY}; exit 1")]).0
    };
    project.write("../next.xml", format!("<testsuite>{}</testsuite>", case("pay", "") + &case("cart", "")));
    project.run_with(&["--build", "green", "--", "sh", "-c", COPY]);
    assert_eq!([with_tag(&only_pay, "a"), with_tag(&(only_pay.clone() + &case("cart", "")), "b")], [1, 0]);
}

#[test]
fn a_quarantined_row_excuses_no_other() {
    let project = Project::scripted();
    project.quarantine("shop.CartTest#pays(String)[1]");
    let rows = |failing: usize| {
        let failure = |row| if row == failing { "<failure message='13 is not 12'/>" } else { "" };
        let case =
            |row| format!("<testcase classname='shop.CartTest' name='pays(String)[{row}]'>{}</testcase>", failure(row));
        project.status_with(&[1, 2].map(case).concat(), "exit 1")
    };
    assert_eq!([rows(1), rows(2)], [0, 1]);
}

#[test]
fn playwrights_set_up_serial_groups_and_top_level_errors_are_not_excused() {
    let project = Project::of_playwright_build();
    project.write("page.html", r#"<a id="pay-now"></a><a id="add-to-cart"></a>"#);
    project.replace_in("packages/e2e/tests/cart.spec.js", "test('Adds'", "test.skip('Adds'");
    project.commit_all("Make the suite green");
    let status_when_broken = |file: &str, title: &str, arguments: &[&str]| {
        let start = format!("test('{title}', async ({{ page }}) => {{");
        project.replace_in(&format!("packages/e2e/tests/{file}"), &start, &format!("{start} throw new Error('no');"));
        let command = ["--", "npx", "playwright", "test", "--config=packages/e2e", "--project=desktop"];
        let status = project.run_with(&[&command, arguments].concat()).0;
        project.git(&["checkout", "packages"]);
        status
    };
    for test in ["all.setup.js › signs in", "cart.spec.js › an order › is begun", "cart.spec.js › adds"] {
        project.quarantine(test);
    }
    assert_eq!(status_when_broken("cart.spec.js", "adds", &[]), 0);
    assert_eq!(status_when_broken("all.setup.js", "signs in", &[]), 1);
    assert_eq!(status_when_broken("cart.spec.js", "is begun", &[]), 1);
    project.write("packages/e2e/teardown.js", "module.exports = () => { throw new Error('no'); };");
    project.replace_in("packages/e2e/playwright.config.js", "workers:", "globalTeardown: './teardown.js', workers:");
    assert_eq!(status_when_broken("cart.spec.js", "adds", &[]), 1);
}

#[test]
fn a_maven_module_that_stops_the_later_ones_is_not_excused() {
    let project = Project::of_build("java");
    project.write("page.html", project.read("page.html").replace("-button", "") + r#"<a id="refund"></a>"#);
    let test = "junit4/src/test/java/shop/junit4/SizesTest.java";
    project.replace_in(test, r#"Browser.note("addsNothing");"#, "throw new AssertionError();");
    project.quarantine("SizesTest#addsNothing");
    let status = |option| project.run_with(&["--", "mvn", "--batch-mode", "test", "-Pstaging", option]).0;
    assert_eq!([status("--fail-at-end"), status("--fail-fast")], [0, 1]);
}
