//! Messages by SMTP. The connection is always encrypted, since it carries a password and the names of tests.

use crate::base::settings::sections::Email;
use crate::base::settings::variable;
use crate::base::text::{clip, squash};
use anyhow::{Context, Result, bail};
use lettre::message::header::ContentType;
use lettre::transport::smtp::authentication::Credentials;
use lettre::{Message, SmtpTransport, Transport};
use std::time::Duration;

const PASSWORD: &str = "LOCMEND_SMTP_PASSWORD";
const MAX_SUBJECT: usize = 120;

pub fn send(settings: &Email, text: &str) -> Result<()> {
    let first = squash(text.lines().next().unwrap_or_default());
    let from = settings.from.parse().with_context(|| format!("`email.from` is no address: {:?}", settings.from))?;
    let mut message = Message::builder().from(from).subject(format!("[locmend] {}", clip(&first, MAX_SUBJECT)));
    for to in &settings.to {
        message = message.to(to.parse().with_context(|| format!("`email.to` holds {to:?}, which is no address"))?);
    }
    let message = message.header(ContentType::TEXT_PLAIN).body(text.to_owned())?;
    transport(settings)?
        .send(&message)
        .with_context(|| format!("the mail server {} took no message", settings.server))?;
    Ok(())
}

fn transport(settings: &Email) -> Result<SmtpTransport> {
    let server =
        url::Url::parse(&settings.server).ok().filter(|it| it.username().is_empty() && it.password().is_none());
    let (mut transport, port) = match server.as_ref().and_then(|it| Some((it.scheme(), it.host_str()?, it.port()))) {
        Some(("smtp", host, port)) => (SmtpTransport::starttls_relay(host)?, port.unwrap_or(587)),
        Some(("smtps", host, port)) => (SmtpTransport::relay(host)?, port.unwrap_or(465)),
        _ => bail!(
            "`email.server` has to be smtp://HOST:PORT for STARTTLS, or smtps://HOST:PORT, with no user or password"
        ),
    };
    if !settings.username.is_empty() {
        let password =
            variable(PASSWORD).with_context(|| format!("`email.username` needs its password in {PASSWORD}"))?;
        transport = transport.credentials(Credentials::new(settings.username.clone(), password));
    }
    Ok(transport.port(port).timeout(Some(Duration::from_secs(20))).build())
}
