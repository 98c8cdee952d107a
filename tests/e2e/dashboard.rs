//! The dashboard in real Chromium. What the browser does is in `dashboard.cjs`.

use crate::support::builds::{json_of, report};
use crate::support::github::GitHub;
use crate::support::process::stdout_of;
use crate::support::project::{Example, Project};
use crate::support::service::Service;

#[test]
fn it_can_be_used_by_keyboard_and_on_a_phone_and_shows_outside_text_as_text() {
    let (project, browser) = (Project::scripted(), Project::new(Example::Playwright, ""));
    let github = GitHub::start(&project.add_bare_remote());
    project.live_through("flips", ".F..F..F..");
    project.rename("3", &["pay"]);
    json_of(project.locmend(&["heal"]).envs(github.env()));
    let service = Service::start(project.serving().envs(github.env()).env("LOCMEND_TOKEN", "stand-in-service-token"));

    let hostile = "<img src=x onerror=\"document.title='run'\">";
    browser.write(
        "report.xml",
        report(&[(
            &format!("{hostile}{}", "long".repeat(40)),
            &format!("AssertionError: </pre><script>document.title='run'</script>{hostile}"),
        )]),
    );
    browser.write("dashboard.cjs", include_str!("dashboard.cjs"));
    stdout_of(browser.command("node").args(["dashboard.cjs", &service.url]));

    assert_eq!(project.ask(&["thresholds"])["thresholds"]["min_failure_rate"], 0.125);
    assert_eq!(github.pulls()[1]["title"], "test: update the quarantine list");
}
