//! What is not a locator: its diagnosis, its issue, and its repair on request.

use serde_json::{Value, json};

use crate::support::claude::{Claude, Reply};
use crate::support::github::GitHub;
use crate::support::healing::{Healed, text};
use crate::support::project::Project;
use crate::support::shop::Shop;

fn run(project: &Project, tests: &str, variables: &[(&str, String)]) -> Value {
    let mut command = project.locmend(&["run", "--json", "--", "npx", "playwright", "test", "--grep", tests]);
    let output = command.envs(variables.iter().cloned()).output().unwrap();
    eprintln!("{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn diagnoses(triaged: &Value) -> Vec<&str> {
    triaged["failures"].as_array().unwrap().iter().map(|failure| text(&failure["diagnosis"])).collect()
}

/// A model's answer: one file of the prompt, with one change.
fn changing(prompt: &str, file: &str, old: &str, new: &str) -> Reply {
    let source =
        prompt.split_once(&format!("# File: {file}\n<source>\n")).unwrap().1.split_once("</source>").unwrap().0;
    Reply::Json(
        json!({"explanation": "It waits.", "fixable": true, "file": file, "fixed_content": source.replace(old, new)}),
    )
}

#[test]
fn a_regression_gets_one_issue_with_a_script_that_reproduces_it_and_is_never_repaired() {
    let mut shop = Shop::start("v1");
    let project = Project::of_suite("examples/club", shop.url());
    let github = GitHub::start(&project.add_bare_remote());
    let tests = "shows the points|agrees with|checks the stock";
    run(&project, tests, &[("BUILD_TAG", "1".into())]);
    project.write("app/member.sql", "SELECT tier");
    project.commit_all("Read the tier from the database");

    shop.switch_to("bugs");
    let triaged = run(&project, tests, &github.env());
    assert_eq!((diagnoses(&triaged), github.issues().len()), (vec!["regression"; 3], 2));
    let bodies: Vec<String> = github.issues().iter().map(|issue| text(&issue["body"]).to_owned()).collect();
    for part in [
        "2 tests failed",
        "/api/member → 500 {\"error\":\"no such column: tier\"}",
        "`Read the tier from the database`",
    ] {
        assert!(bodies[0].contains(part), "{part} is not in {}", bodies[0]);
    }
    let repaired = Healed::from(&mut project.locmend(&["repair", "--kind", "timing,contract,mock"]));
    assert!(repaired.fixes().is_empty() && repaired.log.contains("has regression"));

    for (number, body) in bodies.iter().enumerate() {
        project.write(
            format!("tests/repro{number}.spec.ts"),
            body.split_once("```ts").unwrap().1.split_once("```").unwrap().0,
        );
    }
    let mut passes_on = |release| {
        shop.switch_to(release);
        project.command("npx").args(["playwright", "test", "repro"]).output().unwrap();
        let stats = project.read("test-results/report.json").parse::<Value>().unwrap()["stats"].take();
        json!([stats["expected"], stats["unexpected"]])
    };
    assert_eq!([passes_on("bugs"), passes_on("v1")], [json!([0, 2]), json!([2, 0])]);
}

#[test]
fn mocks_and_reads_follow_the_api_with_no_model_in_a_draft_pull_request_of_their_own() {
    let mut shop = Shop::start("v1");
    let project = Project::of_suite("examples/club", shop.url());
    let github = GitHub::start(&project.add_bare_remote());
    let tests = "answers with|open order|slow delivery|shows the delivery";
    run(&project, tests, &[("BUILD_TAG", "1".into())]);
    shop.switch_to("mocks");
    assert_eq!(diagnoses(&run(&project, tests, &[])), ["contract-drift", "contract-drift", "stale-mock", "stale-mock"]);
    let before = project.snapshot();

    let mut repair = project.locmend(&["repair", "--kind", "contract,mock"]);
    let repaired = Healed::from(repair.envs(github.env()).env("LOCMEND_MAX_RELATED_TESTS", "1"));

    assert_eq!(repaired.refusals(), ["answers with the stock: needs-model"]);
    let pull = &github.pulls()[0];
    let added = [
        r#"{ "id": 7, "amount": 30, "status": "open" }"#,
        "const body = (await (await request.get('/api/orders')).json()) as { orders: { id: number; amount: number }[] };",
        "expect(body.orders.map((order) => order.amount)).toEqual([12, 6.5]);",
        r#"const body = '{"slot": {"from":"placeholder"}, "days": 30, "carrier": "Ship"}';"#,
    ];
    assert_eq!(project.added_lines("main", text(&pull["head"]["ref"])), added);
    assert!(pull["draft"] == true && text(&pull["body"]).contains("~ orders[].total → orders[].amount"));
    assert_eq!(project.snapshot().tracked_files, before.tracked_files);
}

#[test]
fn three_causes_are_mended_in_order_and_a_sleep_is_no_wait() {
    let mut shop = Shop::start("v1");
    let project = Project::of_suite("examples/club", shop.url());
    run(&project, "agrees with", &[("BUILD_TAG", "1".into())]);
    shop.switch_to("tangled");
    assert_eq!(diagnoses(&run(&project, "agrees with", &[])), ["contract-drift"]);
    let (read, wait) =
        ("  expect(await club.points", "  await expect(club.points).not.toBeEmpty({ timeout: 20_000 });\n");
    let claude = Claude::start(move |prompt| match () {
        () if !prompt.contains("an earlier try") => changing(prompt, "tests/api.spec.ts", "(1200)", "(4000)"),
        () => changing(prompt, "tests/api.spec.ts", read, &format!("{wait}{read}")),
    });

    let mut repair = project.locmend(&["repair", "--kind", "timing,contract", "--apply"]);
    let settings = [("LOCMEND_MAX_RELATED_TESTS", "0"), ("LOCMEND_MODEL_WHEN", "unsure")];
    let repaired = Healed::from(repair.envs(claude.env()).envs(settings));

    let fixes = repaired.json["fixes"].as_array().unwrap().iter().map(|fix| json!([fix["kind"], fix["tries"]]));
    assert_eq!(fixes.collect::<Value>(), json!([["contract-drift", 1], ["selector-drift", 1], ["timing", 2]]));
    assert!(repaired.log.contains("a sleep is never a fix") && repaired.log.matches(" confirm  ").count() == 9);
    assert!(project.read("tests/api.spec.ts").contains(&format!("(1200);\n{wait}{read}")));
}
