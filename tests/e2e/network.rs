//! Proxies, TLS, dropped connections, and what CI and the remote tell of the default branch.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::json;

use crate::support::claude::{Claude, Reply};
use crate::support::healing::Healed;
use crate::support::http::{Response, Server};
use crate::support::project::Project;

fn refusing_proxy() -> (Server, [(&'static str, String); 4]) {
    let proxy = Server::start(|_| Response::from_text(403, "The proxy says no"));
    let url = proxy.url().to_owned();
    (
        proxy,
        [("HTTP_PROXY", url.clone()), ("http_proxy", url), ("NO_PROXY", String::new()), ("no_proxy", String::new())],
    )
}

/// What `doctor` says of the model.
fn model_check(project: &Project, variables: &[(&str, String)]) -> serde_json::Value {
    let mut json = Healed::from(project.locmend(&["doctor"]).envs(variables.iter().cloned())).json;
    json["checks"].as_array_mut().unwrap().pop().unwrap()
}

#[test]
fn a_model_on_loopback_is_asked_past_the_proxy_with_custom_headers_and_again_after_a_drop() {
    let (project, (proxy, through_proxy)) = (Project::scripted(), refusing_proxy());
    let claude = Claude::start(|_| Reply::Json(json!({"fixable": false})));
    let (gateway, behind) = (TcpListener::bind("127.0.0.1:0").unwrap(), claude.url().replace("http://", ""));
    let url = format!("http://{}", gateway.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut first, _) = gateway.accept().unwrap();
        assert!(first.read(&mut vec![0; 1 << 16]).unwrap() > 0);
        drop(first);
        let ((mut client, _), mut server) = (gateway.accept().unwrap(), TcpStream::connect(behind).unwrap());
        let (mut from, mut to) = (client.try_clone().unwrap(), server.try_clone().unwrap());
        std::thread::spawn(move || std::io::copy(&mut from, &mut to));
        _ = std::io::copy(&mut server, &mut client);
    });
    let own = claude.env().map(|(name, value)| (name, value.replace(claude.url(), &url)));
    let headers = [("ANTHROPIC_CUSTOM_HEADERS", "X-Team: qa\r\nX-Route:eu:west\n".to_owned())];

    let check = model_check(&project, &[&own[..], &through_proxy, &headers].concat());

    assert_eq!((&check["status"], proxy.exchanges().len()), (&json!("ok"), 0), "{check}");
    let request = &claude.exchanges()[0].request;
    assert_eq!(["x-team", "x-route"].map(|name| request.header(name)), [Some("qa"), Some("eu:west")]);
}

#[test]
fn a_proxys_refusal_is_not_the_application_and_a_tls_error_is_called_one() {
    let (project, (proxy, through_proxy)) = (Project::scripted(), refusing_proxy());
    let log_with = |ready_url: &str| {
        project.rename("1", &["pay"]);
        let settings = [("LOCMEND_READY_URL", ready_url), ("LOCMEND_TEST_TIMEOUT_S", "1")];
        Healed::from(project.locmend(&["heal", "--dry-run"]).envs(through_proxy.clone()).envs(settings)).log
    };
    assert!(log_with("http://shop.invalid/").contains("may be the proxy's"));
    assert!(!proxy.exchanges().is_empty());

    let plain = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", plain.local_addr().unwrap());
    std::thread::spawn(move || {
        let (mut client, _) = plain.accept().unwrap();
        assert!(client.read(&mut vec![0; 1 << 16]).unwrap() > 0);
        client.write_all(b"HTTP/1.1 400 Bad Request\r\n\r\n").unwrap();
    });
    assert!(log_with(&url).contains("TLS failed"));
}

#[test]
fn a_detached_checkout_takes_its_default_branch_from_ci_or_from_the_remote() {
    let project = Project::scripted();
    project.add_bare_remote();
    project.git(&["push", "origin", "HEAD:refs/heads/trunk"]);
    project.on_remote(&["symbolic-ref", "HEAD", "refs/heads/trunk"]);
    project.git(&["checkout", "--detach"]);
    project.git(&["update-ref", "--no-deref", "-d", "refs/remotes/origin/HEAD"]);
    std::fs::write(project.beside("event.json"), r#"{"repository": {"default_branch": "master"}}"#).unwrap();
    let event = project.beside("event.json").display().to_string();
    let cases: [(&[(&str, &str)], &str); 4] = [
        (&[], "trunk"),
        (&[("GITHUB_EVENT_PATH", &event)], "master"),
        (&[("CI_DEFAULT_BRANCH", "develop")], "develop"),
        (&[("BRANCH_IS_PRIMARY", "true"), ("BRANCH_NAME", "stable")], "stable"),
    ];
    for (variables, branch) in cases {
        let told = Healed::from(project.locmend(&["doctor", "--quick"]).envs(variables.iter().copied())).json;
        assert!(told.to_string().contains(branch), "{branch} is not in {told}");
    }
}
