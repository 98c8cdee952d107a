//! `locmend serve`: its door, its jobs and its worker.

use std::collections::BTreeSet;
use std::sync::Mutex;

use hmac::{Hmac, Mac};
use serde_json::{Value, json};

use crate::support::builds::{WRONG_TOTAL, json_of, report};
use crate::support::claude::{Claude, Reply};
use crate::support::github::GitHub;
use crate::support::healing::{rewriting, text};
use crate::support::http::{Request, Response, Server};
use crate::support::process::wait_until;
use crate::support::project::Project;
use crate::support::scripted::{PAGE_OBJECT, healed_line};
use crate::support::service::{DESCRIPTION, SECRET, Service, described};
use crate::support::slack::Slack;

const TOKEN: &str = "stand-in-service-token";

fn upload(service: &Service, build: &str, body: &str) -> Request {
    let request =
        service.request("POST", &format!("/api/reports?build={build}")).with_header("x-webhook-secret", SECRET);
    Request { body: body.to_owned(), ..request }
}

#[test]
fn it_is_closed_by_default() {
    let project = Project::scripted();
    let refused = project.locmend(&["serve", "--listen", "0.0.0.0:0"]).output().unwrap();
    assert!(refused.status.code() == Some(2) && String::from_utf8_lossy(&refused.stderr).contains("LOCMEND_TOKEN"));

    let service = Service::start(project.serving().env_remove("WEBHOOK_SECRET"));
    let (read, write) = (|| service.request("GET", "/status"), || service.request("DELETE", "/api/thresholds"));
    let requests = [
        read(),
        read().with_header("host", "rebound.example"),
        read().with_header("x-forwarded-for", "192.0.2.1"),
        write().with_header("origin", &service.url),
        write().with_header("origin", "http://127.0.0.1:1"),
        write().with_header("sec-fetch-site", "same-site"),
        service.webhook(&json!({"trigger": "manual"})).with_header("x-webhook-secret", ""),
    ];
    assert_eq!(requests.map(|request| described(request).status), [200, 403, 403, 200, 403, 403, 401]);
    assert!(
        project.serving().status().unwrap().code() == Some(1)
            && project.read(project.beside("serve.log")).contains("another locmend")
    );
}

#[test]
fn a_token_guards_reading_too_and_bodies_and_rates_are_limited() {
    let project = Project::scripted();
    let service = Service::start(project.serving().env("LOCMEND_TOKEN", TOKEN).env("LOCMEND_SERVE_MAX_UPLOAD_MB", "1"));
    let with =
        |token: &str, path| service.request("GET", path).with_header("authorization", &format!("Bearer {token}"));
    for path in ["/", "/status", "/metrics", "/api/failures", "/openapi.json"] {
        assert_eq!(
            [service.request("GET", path), with(SECRET, path), with(TOKEN, path)].map(|it| it.send().status),
            [401, 401, 200]
        );
    }
    assert_eq!(described(service.request("GET", "/api/jobs/1").with_header("x-webhook-secret", SECRET)).status, 404);
    let forged = service.request("GET", "/status").with_header("cookie", "locmend_session=9999999999.00");
    let requests = [
        forged,
        service.webhook(&json!({"trigger": "manual"})).with_header("x-webhook-secret", "wrong"),
        service.webhook(&json!({"trigger": "deploy"})),
        Request { body: "{".into(), ..service.webhook(&Value::Null) },
        service.webhook(&json!({"trigger": "manual", "padding": "x".repeat(4 << 20)})),
        upload(&service, "1", &"x".repeat((1 << 20) + 1)),
        upload(&service, "1&branch=--force", "x"),
    ];
    assert_eq!(requests.map(|request| described(request).status), [401, 401, 400, 400, 413, 413, 400]);
    assert_eq!(std::fs::read_dir(project.root().join(".locmend/uploads")).unwrap().count(), 0);
    wait_until(|| with("guess", "/status").send().status == 429);
    assert_eq!(described(with(TOKEN, "/status")).status, 429);
}

#[test]
fn a_session_outlasts_a_restart_until_it_is_signed_out_or_the_token_changes() {
    let project = Project::scripted();
    let start = |token| Service::start(project.serving().env("LOCMEND_TOKEN", token));
    let sign_in = |service: &Service| {
        let form = service.request("POST", "/login").with_header("content-type", "application/x-www-form-urlencoded");
        let answer = Request { body: format!("token={TOKEN}"), ..form }.send();
        answer.headers["set-cookie"].split(';').next().unwrap().to_owned()
    };
    let statuses = |service: &Service, cookies: &[String; 2]| {
        cookies.each_ref().map(|cookie| service.request("GET", "/status").with_header("cookie", cookie).send().status)
    };
    let service = start(TOKEN);
    let cookies = [sign_in(&service), sign_in(&service)];
    assert_eq!(statuses(&service, &cookies), [200, 200]);
    service.request("POST", "/logout").with_header("cookie", &cookies[0]).send();
    assert_eq!(statuses(&service, &cookies), [401, 200]);
    drop(service);
    assert_eq!(statuses(&start(TOKEN), &cookies), [401, 200]);
    assert_eq!(statuses(&start("another-stand-in-token"), &cookies), [401, 401]);
}

#[test]
fn only_a_whole_build_is_all_green() {
    let project = Project::scripted();
    let service = Service::start(project.serving().args(["--reports", "../reports"]));
    let page = || service.request("GET", "/").send().body;
    let passed = json!({"title": "pay", "file": "a.spec.ts", "tests": [{"status": "expected", "results": [{"status": "passed"}]}]});
    let crashed = json!({
        "config": {"rootDir": "/suite"}, "errors": [{"message": "Error: the teardown threw"}],
        "suites": [{"title": "a.spec.ts", "file": "a.spec.ts", "specs": [passed]}],
    });
    let skipped = "<testsuite><testcase classname='a.spec.ts' name='pay'><skipped/></testcase></testsuite>";
    let broken = [
        ("no report", "has a report that cannot be read"),
        (&crashed.to_string(), "the teardown threw"),
        (skipped, "every one was skipped"),
    ];
    for (number, (body, told)) in (0..).step_by(2).zip(broken) {
        service.job_of(upload(&service, &number.to_string(), &report(&[])));
        assert!(page().contains("All green"), "{}", page());
        service.job_of(upload(&service, &(number + 1).to_string(), body));
        assert!(page().contains(told) && !page().contains("All green"), "{}", page());
    }
    std::fs::write(project.beside("reports/9.xml"), &report(&[])[..40]).unwrap();
    wait_until(|| service.get("/api/failures")["mishaps"][0]["source"] == "9.xml");
    std::fs::write(project.beside("reports/9.xml"), report(&[])).unwrap();
    wait_until(|| page().contains("All green"));
    assert!(!service.request("GET", "/?branch=unbuilt").send().body.contains("All green"));
}

#[test]
fn each_build_shows_its_own_error_for_a_cause_that_builds_share() {
    let project = Project::scripted();
    let service = Service::start(&mut project.serving());
    let error = |total| format!("AssertionError: the total is {total}");
    for (build, total) in [("1", 11), ("2", 22), ("3&branch=other", 33)] {
        service.job_of(upload(&service, build, &report(&[("total", &error(total))])));
    }
    let shown = |branch| service.get(&format!("/api/failures?branch={branch}"))["runs"][0]["causes"][0].take();
    let causes = [service.get("/api/runs/1")["clusters"][0].take(), shown("main"), shown("other")];
    assert_eq!(causes.each_ref().map(|it| text(&it["error"]).to_owned()), [11, 22, 33].map(error));
    assert_eq!(causes[0]["id"], causes[2]["id"]);
}

#[test]
fn reports_arrive_by_folder_and_by_upload_and_every_route_answers_as_described() {
    let project = Project::scripted();
    project.live_through("flips", ".F..F..F..");
    let service = Service::start(project.serving().args(["--reports", "../reports"]));
    let whole = report(&[("total", WRONG_TOTAL), ("flips", "")]);
    std::fs::write(project.beside("reports/11.xml"), &whole[..40]).unwrap();
    wait_until(|| project.read(project.beside("serve.log")).contains("11.xml is left until it changes"));
    std::fs::write(project.beside("reports/11.xml"), &whole).unwrap();
    wait_until(|| service.get("/api/failures")["runs"][0]["run_id"] == "11");

    let off = service.request("PUT", "/api/switches").with_json(&json!({"test_id": "flips", "heal": false}));
    assert_eq!(described(off).json()["switched_off"], json!(["shop.spec.ts › flips"]));
    let mut thresholds = service.get("/api/thresholds")["thresholds"].take();
    thresholds["excluded"] = json!(["pay"]);
    assert_eq!(
        described(service.request("PUT", "/api/thresholds").with_json(&thresholds)).json()["source"],
        "dashboard"
    );
    let stale = report(&[("pay", "Element not found: #pay"), ("flips", "Element not found: #flip")]);
    assert_eq!(service.job_of(upload(&service, "12", &stale))["result"], "Build 12: 22 tests, 2 failures, 0 queued.");
    assert_eq!(service.job_of(upload(&service, "13", "no report"))["state"], "failed");
    let triggers = [
        json!({"trigger": "post_run", "runId": 11}),
        json!({"trigger": "threshold", "testId": "flips"}),
        json!({"trigger": "post_run", "runId": "../x"}),
    ];
    assert_eq!(triggers.map(|it| service.job_of(service.webhook(&it))["state"].take()), ["done", "done", "failed"]);

    let rejection = || {
        described(
            service
                .request("POST", "/api/quarantine/decisions")
                .with_json(&json!({"test_id": "flips", "approve": false})),
        )
    };
    assert_eq!(
        (service.get("/api/quarantine")["proposals"].as_array().unwrap().len(), rejection().status, rejection().status),
        (1, 200, 409)
    );
    for (path, operations) in DESCRIPTION.parse::<Value>().unwrap()["paths"].as_object().unwrap() {
        let path = path.replace("jobs/{id}", "jobs/1").replace("{id}", "11");
        for method in ["GET", "POST", "PUT", "DELETE"] {
            let request =
                service.request(method, &format!("{path}?id=flips&scope=all")).with_header("x-webhook-secret", SECRET);
            match operations.get(method.to_lowercase()) {
                Some(_) => assert!(described(request).status == 200 || method != "GET", "{path}"),
                None => assert_eq!(request.send().status, 405, "{method} {path}"),
            }
        }
    }
    let metrics = service.request("GET", "/metrics").send().body;
    for line in [
        "locmend_runs_total 12",
        "locmend_actions_total{kind=\"proposal\"} 1",
        "locmend_duration_seconds_count{step=\"triage\"} 2",
        "locmend_model_cost_usd_total 0",
        "locmend_quarantined_tests 0",
    ] {
        assert!(metrics.lines().any(|own| own == line), "{line} is not in {metrics}");
    }
}

#[test]
fn more_files_in_a_folder_are_more_of_its_build_and_a_rewritten_one_is_another() {
    let project = Project::scripted();
    let service = Service::start(project.serving().args(["--reports", "../reports"]));
    std::fs::create_dir_all(project.beside("reports/latest")).unwrap();
    let runs = || {
        service.get("/api/runs")["runs"].as_array().unwrap().iter().map(|it| it["failed"].clone()).collect::<Value>()
    };
    for (file, test, expected) in
        [("a", ("a", WRONG_TOTAL), json!([1])), ("b", ("b", WRONG_TOTAL), json!([2])), ("a", ("a", ""), json!([1, 2]))]
    {
        std::fs::write(project.beside(&format!("reports/latest/{file}.xml")), report(&[test])).unwrap();
        wait_until(|| runs() == expected);
    }
}

#[test]
fn the_parts_of_a_build_share_a_handoff_and_a_heal_that_cannot_start_says_why() {
    let project = Project::scripted();
    project.write(".locmend/uploads/cut-off/report", "<testsuite");
    let service = Service::start(project.serving().env("LOCMEND_SERVE_INSTALL_COMMAND", "echo no registry; false"));
    for (build, test) in [("5&commit=", "pay"), ("5", "cart"), ("5&branch=other", "help")] {
        let request = upload(&service, build, &report(&[(test, "Element not found: #gone")]));
        assert_eq!(service.job_of(request.with_header("idempotency-key", "5"))["state"], "done");
    }
    let queue = || service.get("/api/failures")["queue"].as_array().unwrap().clone();
    wait_until(|| queue().iter().any(|it| it["note"].as_str().is_some_and(|note| note.contains("no registry"))));
    let sizes = queue().iter().map(|it| it["tests"].as_array().unwrap().len()).collect::<BTreeSet<_>>();
    assert_eq!((sizes, project.has(".locmend/uploads/cut-off")), (BTreeSet::from([1, 2]), false));
}

/// The scripted suite, whose page now comes from outside the repository, as a deployed application's does.
fn served_suite() -> (Project, GitHub) {
    let project = Project::scripted();
    project.rename("0", &["pay"]);
    std::fs::rename(project.root().join("test-output/page.html"), project.beside("page.html")).unwrap();
    std::fs::remove_file(project.root().join("queue/0.json")).unwrap();
    let install = format!(
        "mkdir -p test-output; cp {} test-output; git rev-parse HEAD > {}",
        project.beside("page.html").display(),
        project.beside("built").display()
    );
    project.write("locmend.toml", format!("{}\nserve.install_command = '{install}'", project.read("locmend.toml")));
    project.commit_all("Configure the service");
    let github = GitHub::start(&project.add_bare_remote());
    (project, github)
}

fn notice(commit: &str, report_url: &str) -> Value {
    let failure =
        json!({"testName": "pay", "testFile": "shop.spec.ts", "lineNumber": 3, "error": "Element not found: #pay"});
    json!({"workflow": "e2e", "runId": 7, "commit": commit, "reportUrl": report_url, "failures": [failure], "summary": {"total": 7}})
}

#[test]
fn a_notice_is_healed_in_the_services_own_clone_at_the_builds_commit() {
    let (project, github) = served_suite();
    let (ahead, elsewhere) = (project.clone_as("ahead", &[]), Server::start(|_| Response::from_text(200, "")));
    for name in ["built", "later"] {
        ahead.write(name, "");
        ahead.commit_all(name);
    }
    ahead.git(&["push"]);
    let (before, built) = (project.snapshot(), ahead.git(&["rev-parse", "HEAD^"]));
    let claude = Claude::start(|prompt| Reply::Json(rewriting(prompt, "'#pay'", "'#pay-button'")));
    let service = Service::start(project.serving().envs(github.env()).envs(claude.env()));

    assert_eq!(
        service.job_of(service.webhook(&notice(&built, elsewhere.url())))["result"],
        "Build e2e-7: 1 failure, 1 queued."
    );
    wait_until(|| project.has("queue/processed/e2e-7.json"));

    let pull = &github.pulls()[0];
    assert_eq!(project.added_lines("main", text(&pull["head"]["ref"])), [healed_line("pay")]);
    assert_eq!((project.read(project.beside("built")).trim(), elsewhere.exchanges().len()), (built.as_str(), 0));
    assert_eq!((project.snapshot().branch, project.snapshot().tracked_files), (before.branch, before.tracked_files));
    assert_eq!(
        json!([service.get("/status")["llmProvider"], service.get("/api/budget")["calls"][0]["calls"]]),
        json!(["anthropic", 1])
    );
    github.edit(1, &json!({"state": "closed", "merged_at": "2026-01-01T00:00:00Z"}));
    service.job_of(service.webhook(&json!({"trigger": "scheduled"})));
    wait_until(|| service.get("/api/heals")["figures"]["merged"] == 1);
}

#[test]
fn sigterm_rolls_a_heal_back_and_no_commit_outside_a_branch_is_run() {
    let (project, github) = served_suite();
    let (tip, stranger) = (project.git(&["rev-parse", "HEAD"]), project.clone_as("stranger", &[]));
    stranger.git(&["commit", "--allow-empty", "--message", "A fork's"]);
    stranger.git(&["push", "origin", "HEAD:refs/pull/9/head"]);
    let hold = project.beside("hold").display().to_string();
    let runner =
        format!("sh -c 'if grep -q pay-button {PAGE_OBJECT} && mkdir {hold}; then sleep 300; fi; sh suite.sh'");
    let start = || Service::start(project.serving().envs(github.env()).env("TEST_RUNNER_CMD", &runner));
    project.rename("1", &["pay"]);
    project.replace_in(
        "queue/1.json",
        "\"build_tag\"",
        &format!("\"commit\":\"{}\",\"build_tag\"", stranger.git(&["rev-parse", "HEAD"])),
    );
    let mut service = start();
    wait_until(|| project.beside("hold").exists());
    assert_eq!(service.get("/api/failures")["queue"][0]["is_healing"], true);

    project.command("kill").arg(service.daemon.0.id().to_string()).status().unwrap();
    assert!(service.daemon.0.wait().unwrap().success() && project.has("queue/1.json"));
    let place = std::fs::read_dir(project.beside("clones")).unwrap().next().unwrap().unwrap().path();
    assert_eq!(project.read(place.join("clone").join(PAGE_OBJECT)), project.read(PAGE_OBJECT));
    let _service = start();
    wait_until(|| project.has("queue/processed/1.json"));
    assert_eq!((github.pulls().len(), project.read(project.beside("built")).trim()), (1, tip.as_str()));
}

#[test]
fn a_kill_in_a_burst_loses_no_accepted_job_and_runs_none_twice() {
    let (project, accepted) = (Project::scripted(), Mutex::new(BTreeSet::new()));
    let send = |service: &str, key: usize| {
        let request = Request::new("POST", &format!("{service}/webhook")).with_json(&json!({"trigger": "threshold"}));
        let sent =
            request.with_header("x-webhook-secret", SECRET).with_header("idempotency-key", &key.to_string()).try_send();
        sent.map(|answer| accepted.lock().unwrap().insert((key, text(&answer.json()["jobId"]).to_owned())))
    };
    let Service { mut daemon, url } = Service::start(&mut project.serving());
    std::thread::scope(|scope| {
        for first in [0, 30, 60] {
            let (send, url) = (&send, &url);
            scope.spawn(move || (first..first + 30).try_for_each(|key| send(url, key).map(drop)));
        }
        wait_until(|| accepted.lock().unwrap().len() >= 30);
        daemon.stop();
    });

    let service = Service::start(&mut project.serving());
    assert!((0..90).all(|key| send(&service.url, key).is_ok()));
    wait_until(|| service.get("/status")["pendingJobs"] == 0);
    assert_eq!(accepted.lock().unwrap().len(), 90);
    assert!(service.request("GET", "/metrics").send().body.contains("locmend_jobs_total{result=\"done\"} 90\n"));
}

#[test]
fn the_schedule_scans_and_slacks_buttons_need_a_signature_and_an_approver() {
    let (project, slack) = (Project::scripted(), Slack::start());
    let github = GitHub::start(&project.add_bare_remote());
    for (number, letter) in (1..).zip(".F..F..F..".chars()) {
        let test = ("flips", if letter == 'F' { "AssertionError: no" } else { "" });
        json_of(project.build(number, &[test]).env("LOCMEND_ACTIONS_ENABLED", "false"));
    }
    let settings = [
        ("LOCMEND_SERVE_SCHEDULE", "* * * * * *"),
        ("LOCMEND_QUARANTINE_APPROVERS", "U1"),
        ("SLACK_SIGNING_SECRET", "stand-in-signing"),
    ];
    let service = Service::start(
        project.serving().envs(settings).envs(github.env()).env("SLACK_WEBHOOK_URL", slack.webhook_url()),
    );
    wait_until(|| !slack.messages().is_empty());
    let button = slack.messages()[0]["blocks"][2]["elements"][0].take();

    let press = |user: &str, secret: &str, age: i64| {
        let payload = json!({"type": "block_actions", "user": {"id": user}, "actions": [button], "response_url": slack.webhook_url()});
        let body = serde_urlencoded::to_string([("payload", payload.to_string())]).unwrap();
        let time = (jiff::Timestamp::now().as_second() - age).to_string();
        let mac =
            Hmac::<sha2::Sha256>::new_from_slice(secret.as_bytes()).unwrap().chain_update(format!("v0:{time}:{body}"));
        let request = service.request("POST", "/slack/actions").with_header("x-slack-request-timestamp", &time);
        described(Request {
            body,
            ..request.with_header("x-slack-signature", &format!("v0={:x}", mac.finalize().into_bytes()))
        })
        .status
    };
    let secret = settings[2].1;
    let statuses = [
        press("U1", "other", 0),
        press("U1", secret, 600),
        press("U2", secret, 0),
        press("U1", secret, 0),
        press("U1", secret, 0),
    ];
    assert_eq!(statuses, [401, 401, 403, 200, 409]);

    wait_until(|| !github.pulls().is_empty());
    project.on_remote(&["update-ref", "refs/heads/main", text(&github.pulls()[0]["head"]["ref"])]);
    wait_until(|| service.get("/api/quarantine")["quarantined"][0]["approvedBy"] == "U1");
    assert_eq!(slack.messages().len(), 1);
}
