//! A new user's first commands, and the output that a pipeline reads.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};

use crate::support::claude::{Claude, Reply};
use crate::support::healing::{Healed, text};
use crate::support::process::{isolated, stdout_of};
use crate::support::project::{Example, Project};
use crate::support::shop::Shop;

fn locmend_in(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = isolated(env!("CARGO_BIN_EXE_locmend"));
    command.current_dir(folder).args(arguments);
    command
}

fn log(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// The exit status, and each check as `name:status`.
fn doctor(command: &mut Command) -> (Option<i32>, String, Value) {
    let Healed { status, json, .. } = Healed::from(command);
    let checks = json["checks"].as_array().unwrap();
    assert!(
        checks.iter().all(|it| it["remedy"].is_string() == matches!(text(&it["status"]), "warn" | "fail")),
        "{json}"
    );
    let statuses: Vec<_> = checks.iter().map(|it| format!("{}:{}", text(&it["name"]), text(&it["status"]))).collect();
    (status, statuses.join(" "), json)
}

#[test]
fn init_records_a_baseline_and_doctor_tries_a_real_test() {
    let shop = Shop::start("v1");
    let project = Project::new(Example::Playwright, shop.url());
    let initialised = Healed::from(&mut project.locmend(&["init", "--no-run"])).json;
    assert_eq!(
        (&initialised["command"], &initialised["written"][0]),
        (&json!("npx playwright test"), &json!("locmend.toml"))
    );
    project.write("locmend.toml", "max_fixes = 9");

    let again = stdout_of(&mut project.locmend(&[
        "init",
        "--json",
        "--",
        "npx",
        "playwright",
        "test",
        "payments",
        "-g",
        "pays by",
    ]));
    let again: Value = again.parse().unwrap();
    assert_eq!((&again["first_run"]["baselines_kept"], &again["written"]), (&json!(1), &json!([])));
    assert_eq!(again["first_run"]["reports"], json!(["test-results/report.json"]));
    assert_eq!(project.read("locmend.toml"), "max_fixes = 9");

    let claude = Claude::start(|_| Reply::Json(json!({"fixable": false})));
    let (status, checks, json) = doctor(project.locmend(&["doctor"]).envs(claude.env()));
    let expected =
        "settings:ok suite:ok runner:ok browser:ok application:ok capture:ok baselines:ok git:ok forge:warn model:ok";
    assert_eq!((status, checks.as_str()), (Some(0), expected));
    assert!(text(&json["checks"][2]["detail"]).contains("pays by card") && json.to_string().contains("about $0.011"));

    let mut broken = project.locmend(&["doctor"]);
    let (status, checks, _) =
        doctor(broken.envs(claude.env()).env("ANTHROPIC_API_KEY", "wrong").env("CHROMIUM", "/none"));
    assert!(
        status == Some(1) && checks.contains("runner:ok browser:fail") && checks.ends_with("model:fail"),
        "{checks}"
    );
}

#[test]
fn with_no_suite_or_a_bad_setting_init_writes_nothing_and_doctor_says_what_to_do() {
    let folder = tempfile::tempdir().unwrap();
    let init = locmend_in(folder.path(), &["init"]).output().unwrap();
    assert!(init.status.code() == Some(2) && log(&init).contains("locmend init -- COMMAND"));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    let (status, checks, _) = doctor(&mut locmend_in(folder.path(), &["doctor"]));
    assert!(status == Some(1) && checks.contains("suite:fail runner:skip"), "{checks}");

    std::fs::write(folder.path().join("locmend.toml"), "max_fixs = 1").unwrap();
    let (status, checks, json) = doctor(&mut locmend_in(folder.path(), &["doctor"]));
    assert_eq!((status, checks.as_str()), (Some(1), "settings:fail"));
    assert!(json.to_string().contains("did you mean `max_fixes`?"));
}

#[test]
fn logs_are_plain_off_a_terminal_and_follow_the_format_and_the_level() {
    let folder = tempfile::tempdir().unwrap();
    let logged = |arguments: &[&str], variables: &[(&str, &str)]| {
        log(&locmend_in(folder.path(), arguments).envs(variables.iter().copied()).output().unwrap())
    };
    let failing = ["heal", "no-such-build"];
    assert!(logged(&failing, &[]).starts_with("error: no handoff"));
    assert!(logged(&failing, &[("CLICOLOR_FORCE", "1")]).starts_with("\x1b["));
    assert!(logged(&failing, &[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]).starts_with("error:"));

    assert_eq!(logged(&["heal"], &[("LOG_LEVEL", "WARNING")]), "");
    assert!(logged(&["heal", "--log-level=info"], &[("LOG_LEVEL", "error")]).starts_with("Nothing to heal"));
    assert!(logged(&["heal"], &[("LOG_LEVEL", "debug")]).contains("debug: starting git"));
    let lines = logged(&["heal", "no-such-build", "--log-format", "json"], &[("LOG_LEVEL", "30")]);
    let levels: Vec<Value> = lines.lines().map(|line| line.parse::<Value>().unwrap()["level"].clone()).collect();
    assert_eq!(levels, ["warn", "error"]);
}

#[test]
fn bash_completes_commands_and_flags() {
    let script = stdout_of(&mut locmend_in(Path::new("."), &["completions", "bash"]));
    let complete = |before: &str, word: &str| {
        let ask =
            format!("COMP_WORDS=({before} {word}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _locmend locmend {word} x");
        stdout_of(isolated("bash").args(["-c", &format!("{script}\n{ask}; echo \"${{COMPREPLY[*]}}\"")]))
    };
    assert_eq!([complete("locmend", "doc"), complete("locmend heal", "--dry")], ["doctor", "--dry-run"]);
}

#[test]
fn the_shards_of_a_build_give_one_handoff_once() {
    let folder = tempfile::tempdir().unwrap();
    let json_of = |arguments: &[&str]| Healed::from(&mut locmend_in(folder.path(), arguments));
    let missing = "Element not found: #pay";
    for (shard, failures) in [
        ("1", [("logsIn", missing), ("pays", missing)]),
        ("2", [("logsIn", missing), ("buys", missing)]),
        ("3", [("adds", "expected 1"), ("sums", "expected 2")]),
    ] {
        let row = |(name, error)| json!({"testName": name, "className": "ShopTest", "status": "FAILED", "failureMessage": error});
        std::fs::write(folder.path().join("report.json"), json!(failures.map(row)).to_string()).unwrap();
        json_of(&["triage", "report.json", "--build", "88", "--shard", &format!("shards/{shard}")]);
    }
    std::fs::write(folder.path().join("shards/1/.locmend/locmend.db"), "cut off in transit").unwrap();

    let merged = json_of(&["merge", "shards"]);

    assert_eq!(
        json!(["shards", "baselines_kept", "queued", "handoffs"].map(|key| &merged.json[key])),
        json!([3, 0, 3, ["queue/88.json"]])
    );
    assert!(merged.log.contains("are left out"));
    let handoff: Value = std::fs::read_to_string(folder.path().join("queue/88.json")).unwrap().parse().unwrap();
    assert_eq!(handoff["other_failures"].as_array().unwrap().len(), 2);
    assert_eq!(json_of(&["merge", "shards"]).json["queued"], 0);
    assert_eq!(json_of(&["merge", "nowhere"]).status, Some(2));
}
