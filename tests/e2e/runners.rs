//! Real Maven, Gradle and Playwright on builds that need no browser. Their tests note in `ran.log` that they ran.

use std::collections::BTreeMap;

use crate::support::healing::Healed;
use crate::support::project::Project;

const METHODS: [(&str, &str); 8] = [
    ("shop.jupiter.CartTest.addsEach", "#add-to-cart"),
    ("[shop.jupiter.CartTest] › can be bought", "#add-to-cart"),
    ("SizesTest.adds", "#add-to-cart"),
    ("shop.jupiter.CartTest.isOff", "#gone"),
    ("shop.jupiter.PayIT.getsReceipt", "#pay-now"),
    ("shop.testng.CouponTest.applies", "#apply-coupon"),
    ("shop.testng.CouponTest.refunds", "#refund"),
    // A hook, as some reports name the failure.
    ("shop.testng.AccountTest.signIn", "#sign-in"),
];
const PARCEL: (&str, &str) = ("features/parcels.feature › Parcels › Tracks parcel one", "#track-order");
const LETTER: (&str, &str) = ("Letters › Tracks a letter", "#track-order");
const CRATES: (&str, &str) = ("src/test/resources/features/crates.feature › Crates › Tracks crates", "#track-order");

/// How often each test ran.
fn ran(project: &Project) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    project.read("ran.log").lines().for_each(|line| *counts.entry(line.to_owned()).or_default() += 1);
    counts
}

#[track_caller]
fn assert_ran(project: &Project, expected: &[(&str, usize)]) {
    assert_eq!(ran(project), expected.iter().map(|(test, times)| ((*test).to_owned(), *times)).collect());
}

/// A dry run that verifies with the queued tests alone.
fn heal(project: &Project, failures: &[(&str, &str)], settings: &str) -> Healed {
    project.write("locmend.toml", format!("max_related_tests = 0\n{settings}"));
    project.queue(failures);
    let before = project.snapshot();
    let healed = project.heal(&["--dry-run"]);
    assert_eq!(project.snapshot(), before);
    healed
}

/// A fix's first test runs three times: to reproduce, to verify and to confirm. Its others run twice.
fn heals_methods(project: &Project, runner_args: &str) {
    let healed = heal(project, &METHODS, &format!("never_rerun = ['chargesCard']\nrunner_args = [{runner_args}]"));
    assert_eq!(healed.refusals(), ["isOff: not-run", "refunds: not-run"]);
    let fixes = healed.fixes().join(" ");
    for id in ["add-to-cart-button", "apply-coupon-button", "pay-now-button", "sign-in-button"] {
        assert!(fixes.contains(id), "{fixes}");
    }
    assert_ran(
        project,
        &[
            ("addsEach a", 3),
            ("addsEach b", 3),
            ("guest buys", 2),
            ("adds S", 2),
            ("adds L", 2),
            ("getsReceipt on staging", 2),
            ("suite listener", 3),
            ("stocks", 3),
            ("opens in eu", 3),
            ("applies in firefox", 3),
            ("showsName", 2),
        ],
    );
}

#[track_caller]
fn assert_fails_on_the_original(project: &Project, program: &str, arguments: &[&str]) {
    let output = project.command(program).args(arguments).output().unwrap();
    let output = String::from_utf8_lossy(&output.stdout);
    for original in ["\"#add-to-cart\"", "\"#pay-now\""] {
        assert!(output.contains(original), "{output}");
    }
}

#[test]
fn maven_heals_across_modules_plugins_and_frameworks_and_then_runs_the_original() {
    let project = Project::of_build("java");
    heals_methods(&project, "'-Pstaging'");
    let verify = ["--batch-mode", "verify", "-Pstaging", "-pl=jupiter", "-am", "-Dmaven.test.failure.ignore"];
    assert_fails_on_the_original(&project, "mvn", &verify);
}

#[test]
fn cucumber_runs_only_the_wanted_rows_under_each_of_its_runners() {
    let project = Project::of_build("java");
    let every_scenario = ("shop.testng.CucumberTest.runScenario", "#other");
    let healed = heal(&project, &[PARCEL, LETTER, CRATES, every_scenario], "");
    assert_eq!(healed.fixes(), ["\"track-order-button\" inferred"]);
    assert_eq!(healed.refusals(), ["runScenario: not-run"]);
    assert_ran(
        &project,
        &[
            ("jupiter tracks one", 3),
            ("junit4 tracks letter", 2),
            ("suite listener", 2),
            ("testng tracks small", 2),
            ("testng tracks large", 2),
        ],
    );
}

#[cfg(feature = "gradle-tests")]
#[test]
fn gradle_heals_across_projects_tasks_and_frameworks_through_its_wrapper() {
    let project = Project::of_build("java");
    // The wrapper settles it between the two builds.
    project.write("gradlew", "exec gradle \"$@\"\n");
    heals_methods(&project, "'-Pstage=staging'");
    assert!(project.has("pages/build") && !project.has("pages/target"));
    let tests =
        ["--no-daemon", "--info", "--continue", ":jupiter:integrationTest", "-x", ":jupiter:test", ":junit4:test"];
    assert_fails_on_the_original(&project, "gradle", &tests);
}

#[test]
fn playwright_runs_the_wanted_tests_with_their_set_up_and_serial_group_and_no_namesake() {
    let project = Project::of_playwright_build();
    let failures = [
        ("[desktop] › cart.spec.js › adds", "#add-to-cart"),
        ("[desktop] › cart.spec.js › an order › is paid (by card)", "#pay-now"),
    ];
    let healed =
        heal(&project, &failures, "never_rerun = ['tests/all.setup.js > Charges']\nrunner_args = ['--workers', '1']");
    assert_eq!((healed.fixes().len(), healed.refusals()), (2, vec![]));
    assert_ran(
        &project,
        &[
            ("setup: all.setup.js > signs in", 3),
            ("desktop: cart.spec.js > adds", 3),
            ("desktop: cart.spec.js > an order > is begun", 3),
            ("desktop: cart.spec.js > an order > is paid (by card)", 3),
        ],
    );
}

#[test]
fn webdriverio_runs_only_the_wanted_test_though_its_config_inverts_the_choice() {
    let project = Project::of_suite("examples/wdio", "http://127.0.0.1:1");
    project.replace_in("wdio.conf.ts", "ui: 'bdd',", "ui: 'bdd', grep: '@slow', invert: true,");
    let spec = r"import { appendFileSync } from 'node:fs';
        describe('own', () => {
          afterEach(function () { appendFileSync('../ran.log', `${this.currentTest?.title}\n`); });
          it('pays', async () => { await $('#pay').isExisting(); });
          it('charges a card', () => {});
        });";
    project.write("test/specs/own.e2e.ts", spec);
    heal(&project, &[("test/specs/own.e2e.ts › own › pays", "#pay")], "never_rerun = ['charges']");
    assert_eq!(project.read("../ran.log"), "pays\n");
}

#[test]
fn never_rerun_takes_what_runners_print_and_tells_of_a_pattern_that_names_no_test() {
    let project = Project::scripted();
    project.rename("1", &["pay"]);
    let heal = |pattern: &str, placeholder: &str| {
        let command = format!("sh suite.sh {placeholder}");
        let settings = [("LOCMEND_NEVER_RERUN", pattern), ("LOCMEND_RUNNER_COMMAND", &command)];
        Healed::from(project.locmend(&["heal", "--dry-run"]).envs(settings))
    };
    for pattern in ["tests/shop.spec.ts", "Pay", "shop.spec.ts > pay", "shop.spec.ts:4:5 › pay"] {
        let healed = heal(pattern, "{method}");
        assert_eq!((healed.refusals(), healed.log.contains("no known test")), (vec!["pay: never-rerun".into()], false));
    }
    let misspelt = heal("lougot", "{method}");
    assert!(misspelt.fixes().len() == 1 && misspelt.log.contains(r#""lougot" in `never_rerun` names no known test"#));

    project.replace_in("tests/shop.spec.ts", "'gift'", "'pays for real'");
    let longer = heal("for real", "{method}");
    assert_eq!((longer.refusals(), &longer.json["runner_starts"]), (vec!["pay: not-run".into()], &0.into()));
}
