//! Notices by e-mail, to a real mail server that asks for TLS and a password.

use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::builds::{ASSERTION, actions, json_of};
use crate::support::healing::text;
use crate::support::process::{Daemon, isolated, stdout_of};
use crate::support::project::Project;

const PASSWORD: &str = "CANARY-smtp-4711";

struct Mailpit {
    _server: Daemon,
    variables: Vec<(&'static str, String)>,
    api: String,
}

impl Mailpit {
    /// `scheme` is `smtp` for STARTTLS, `smtps` for TLS, and anything else for a server that has neither.
    fn start(project: &Project, scheme: &str) -> Self {
        let [key, certificate] = ["key.pem", "certificate.pem"].map(|it| project.beside(it).display().to_string());
        let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost \
                       -addext subjectAltName=DNS:localhost -addext basicConstraints=critical,CA:FALSE";
        stdout_of(isolated("openssl").args(request.split_whitespace()).args(["-keyout", &key, "-out", &certificate]));
        let [smtp, api] =
            [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap()).map(|it| it.local_addr().unwrap());
        let mut command = isolated("mailpit");
        command.args([
            "--smtp",
            &smtp.to_string(),
            "--listen",
            &api.to_string(),
            "--disable-version-check",
            "--smtp-disable-rdns",
        ]);
        let tls = ["--smtp-tls-cert", &certificate, "--smtp-tls-key", &key];
        match scheme {
            "smtp" => command.args(tls).arg("--smtp-require-starttls"),
            "smtps" => command.args(tls).arg("--smtp-require-tls"),
            _ => command.arg("--smtp-auth-allow-insecure"),
        };
        command.arg("--database").arg(project.beside("mail.db")).env("MP_SMTP_AUTH", format!("robot:{PASSWORD}"));
        let mut server = Daemon(command.stdout(Stdio::null()).spawn().expect("mailpit is missing: run scripts/test"));
        while TcpStream::connect(api).and(TcpStream::connect(smtp)).is_err() {
            assert!(server.0.try_wait().unwrap().is_none(), "mailpit ended instead of listening");
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        let scheme = if scheme == "smtps" { scheme } else { "smtp" };
        let variables = vec![
            ("LOCMEND_EMAIL_SERVER", format!("{scheme}://localhost:{}", smtp.port())),
            ("LOCMEND_EMAIL_FROM", "locmend <ci@example.invalid>".to_owned()),
            ("LOCMEND_EMAIL_TO", "qa@example.invalid,dev@example.invalid".to_owned()),
            ("LOCMEND_EMAIL_USERNAME", "robot".to_owned()),
            ("LOCMEND_SMTP_PASSWORD", PASSWORD.to_owned()),
            ("SSL_CERT_FILE", certificate),
        ];
        Self { _server: server, variables, api: format!("http://{api}/api/v1") }
    }

    fn get(&self, path: &str) -> Value {
        let script = "fetch(process.argv[1]).then((it) => it.text()).then(console.log)";
        stdout_of(isolated("node").args(["-e", script, &format!("{}/{path}", self.api)])).parse().unwrap()
    }

    fn with<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        command.envs(self.variables.clone())
    }
}

/// Too few tests pass in it.
fn red_build(project: &Project, tag: u32) -> Command {
    project.build(tag, &["sorts", "filters", "pages"].map(|test| (test, ASSERTION)))
}

#[test]
fn a_builds_notices_are_one_masked_mail_and_the_next_waits_for_the_gap() {
    for scheme in ["smtp", "smtps"] {
        let project = Project::scripted();
        let mail = Mailpit::start(&project, scheme);
        for (tag, error) in (1..).zip([ASSERTION, ""].repeat(5)) {
            let mut build = project.build(tag, &[(&format!("tax {PASSWORD}"), error)]);
            json_of(build.env("LOCMEND_SMTP_PASSWORD", PASSWORD));
        }

        let first = actions(&json_of(mail.with(&mut red_build(&project, 11))));
        let second = actions(&json_of(mail.with(&mut red_build(&project, 12))));

        assert!(
            first.contains(&"message done".to_owned()) && !second.contains(&"message done".to_owned()),
            "{first:?} {second:?}"
        );
        let message = mail.get("message/latest");
        assert_eq!((&mail.get("messages")["total"], message["To"].as_array().unwrap().len()), (&1.into(), 2));
        assert!(text(&message["Subject"]).starts_with("[locmend] "));
        assert!(
            ["Flaky: shop.spec.ts › tax", "86.9%"].iter().all(|it| text(&message["Text"]).contains(it))
                && !message.to_string().contains(PASSWORD),
            "{message}"
        );
    }
}

#[test]
fn a_mail_waits_while_the_server_has_no_tls_is_not_trusted_or_refuses_the_password() {
    for (scheme, variable, value, cause) in [
        ("plain", "UNUSED", "", "STARTTLS"),
        ("smtp", "SSL_CERT_FILE", "/etc/ssl/certs/ca-certificates.crt", "certificate"),
        ("smtp", "LOCMEND_SMTP_PASSWORD", "another-password", "535"),
        ("smtp", "LOCMEND_EMAIL_TO", "nobody", "no address"),
    ] {
        let project = Project::scripted();
        let mail = Mailpit::start(&project, scheme);

        let told = json_of(mail.with(&mut red_build(&project, 1)).env(variable, value));

        assert!(actions(&told).contains(&"message waits".to_owned()) && told.to_string().contains(cause), "{told}");
        assert_eq!(mail.get("messages")["total"], 0);
    }
}
