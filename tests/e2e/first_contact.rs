//! What a team meets on its first day: its own reporter, tracing, projects and ways to write a locator.

use serde_json::json;

use crate::support::builds::{ASSERTION, json_of, report};
use crate::support::healing::{Healed, text};
use crate::support::one_page::{project_with, release};
use crate::support::project::Project;

const PLAYWRIGHT: &[&str] = &["npx", "playwright", "test", "--reporter=dot"];

fn run(project: &Project, build: &str, command: &[&str]) -> Healed {
    let output = project.locmend(&["run", "--json", "--build", build, "--"]).args(command).output().unwrap();
    let (log, json) = (String::from_utf8_lossy(&output.stderr).into_owned(), serde_json::from_slice(&output.stdout));
    eprintln!("{log}");
    Healed { status: output.status.code(), json: json.unwrap_or_default(), log }
}

#[test]
fn no_report_server_is_started_and_ctrl_c_loses_only_an_unfinished_report() {
    let project = Project::scripted();
    project.write("red.txt", report(&[("pay", "Element not found: #pay"), ("sum", ASSERTION)]));
    let (write, interrupt) = ("mkdir -p test-output; cp red.txt test-output/junit.xml", "kill -INT $PPID; sleep 0.3");
    let script =
        |first: &str, second: &str| format!("[ $PLAYWRIGHT_HTML_OPEN = never ] || exit 9; {first}; {second}; exit 130");

    let unfinished = run(&project, "1", &["sh", "-c", &script(interrupt, write)]);
    assert!(unfinished.log.contains("interrupted before their report") && !project.has("queue/1.json"));

    let earlier = format!("{write}; touch -r red.txt test-output/junit.xml");
    let finished = run(&project, "2", &["sh", "-c", &script(&earlier, interrupt)]);
    assert_eq!((finished.status, &finished.json["handoff"]), (Some(130), &json!("queue/2.json")));
}

#[test]
fn a_suite_that_traces_by_itself_keeps_its_traces_and_is_healed() {
    let tests = "
test.beforeEach(({ context }) => context.tracing.start({ snapshots: true }));
test.afterEach(async ({ context }, info) => {
  const path = info.status === 'passed' ? undefined : info.outputPath('own.zip');
  await context.tracing.stop({ path });
  if (path) await info.attach('own', { path });
});
test('pays', ({ page }) => page.locator('#pay').click());";
    let project = project_with("<button id=pay>Pay</button>", tests);
    project.replace_in("playwright.config.ts", "retain-on-failure", "off");
    project.commit_all("Trace by hand");
    assert_eq!(run(&project, "1", PLAYWRIGHT).json["baselines_kept"], 1);
    release(&project, "<button id=settle>Pay</button>", "Rename");
    assert_eq!(run(&project, "2", PLAYWRIGHT).status, Some(1));
    let mut files = walkdir::WalkDir::new(project.root().join("test-results")).into_iter().flatten();
    assert!(files.any(|it| it.file_name() == "own.zip" && it.metadata().unwrap().len() > 1000));

    assert_eq!(project.heal(&["--dry-run"]).fixes(), ["locator('#settle') matched"]);
}

#[test]
fn within_describe_and_any_frame_are_healed_and_doctor_keeps_to_the_baselines_project() {
    let page = |suffix: &str| {
        format!(
            "<p id=tea><button class=buy{suffix}>Buy tea</button></p><p id=jam><button class=buy{suffix}>Buy jam</button></p>
             <iframe srcdoc='<button id=card{suffix}>Add a card</button>'></iframe>"
        )
    };
    let tests = "
test('buys', ({ page }) => page.locator('.buy').describe('the button').within(page.locator('#tea')).click());
test('adds', ({ page }) => page.frameLocator().locator('#card').click());";
    let project = project_with(&page(""), tests);
    let projects =
        "projects: [{ name: 'absent', use: { launchOptions: { executablePath: '/none' } } }, { name: 'here' }],";
    project.replace_in("playwright.config.ts", "retries: 0,", projects);
    project.commit_all("Name a browser that is not installed");
    let command = [PLAYWRIGHT, &["--project=here"]].concat();
    assert_eq!(run(&project, "1", &command).status, Some(0));
    let checks = json_of(&mut project.locmend(&["doctor"]))["checks"].take();
    assert!(text(&checks[2]["detail"]).contains("[here]") && checks[3]["status"] == "ok", "{checks}");

    release(&project, &page("-button"), "Rename");
    run(&project, "2", &command);

    let healed = project.heal(&["--dry-run"]);
    assert_eq!(healed.fixes(), ["locator('#card-button') matched", "locator('.buy-button') matched"]);
}

#[test]
fn a_call_that_is_not_understood_is_refused_by_name() {
    let project = Project::scripted();
    project.rename("1", &["pay"]);
    let error = r"locator.click: Timeout 5ms exceeded.\nCall log:\n  - waiting for locator('#pay').beside('#cart')";
    project.replace_in("queue/1.json", "Element not found: #pay", error);
    project.replace_in(
        "suite.sh",
        "<failure message='Element not found: #$id'/>",
        &format!("<failure>{}</failure>", error.replace(r"\n", "&#10;")),
    );
    project.commit_all("Fail as a later Playwright might");

    let healed = project.heal(&["--dry-run"]);

    assert_eq!(healed.refusals(), ["pay: no-sound-locator"]);
    assert!(text(&healed.json["needs_review"][0]["detail"]).contains("`beside()`"));
}
