//! HTTP with time limits and retries, for the model, the forge and the chat.

use crate::base::process::check_interrupt;
use anyhow::{Result, anyhow};
use reqwest::header::HeaderMap;
use reqwest::{Client, RequestBuilder, StatusCode};
use serde_json::Value;
use std::error::Error;
use std::io::ErrorKind;
use std::time::Duration;
use url::Host;

const RETRIES: u32 = 3;
const LONGEST_WAIT: Duration = Duration::from_secs(90);
const TLS_FAILED: &str = "TLS failed; if the certificate is your own authority's, add that to the system's store or name it in SSL_CERT_FILE";

pub struct Answer {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub text: String,
}

impl Answer {
    /// Null for what is not JSON, such as a proxy's error page.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_default()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn asked_wait(&self) -> Option<Duration> {
        let number = |name: &str| self.header(name)?.trim().parse::<f64>().ok();
        let until_reset = || {
            let reset: i64 = self
                .header("x-ratelimit-reset")
                .filter(|_| self.header("x-ratelimit-remaining") == Some("0"))?
                .parse()
                .ok()?;
            Some(Duration::from_secs(reset.saturating_sub(jiff::Timestamp::now().as_second()).max(1).unsigned_abs()))
        };
        let seconds = number("retry-after-ms").map(|ms| ms / 1000.0).or_else(|| number("retry-after"));
        // GitHub's secondary limit need not name a time, and then means a minute.
        let unnamed = || self.text.contains("secondary rate limit").then_some(Duration::from_mins(1));
        seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).or_else(until_reset).or_else(unnamed)
    }
}

/// For requests to `url`. It uses the system's certificates, and the system's proxy unless that is this machine.
pub fn client(url: &str, limit: Duration) -> Result<Client> {
    build_client(is_loopback(url), limit)
}

pub fn is_loopback(url: &str) -> bool {
    match url::Url::parse(url).as_ref().ok().and_then(url::Url::host) {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback() || address.is_unspecified(),
        None => false,
    }
}

fn build_client(is_direct: bool, limit: Duration) -> Result<Client> {
    let builder = Client::builder().user_agent(concat!("locmend/", env!("CARGO_PKG_VERSION")));
    let builder = if is_direct { builder.no_proxy() } else { builder };
    // A redirect would carry a key in a custom header to another host.
    let same_origin = reqwest::redirect::Policy::custom(|attempt| match attempt.previous() {
        [first, rest @ ..] if rest.len() < 5 && first.origin() == attempt.url().origin() => attempt.follow(),
        _ => attempt.stop(),
    });
    Ok(builder
        .timeout(limit)
        .connect_timeout(Duration::from_secs(20))
        .redirect(same_origin)
        .pool_max_idle_per_host(0)
        .build()?)
}

/// Runs a future to its end, unless locmend is interrupted first.
pub fn block_on<T>(future: impl Future<Output = T>) -> Result<T> {
    let interrupted = async {
        while check_interrupt().is_ok() {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    };
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        tokio::select! {
            output = future => Ok(output),
            () = interrupted => Err(anyhow!("interrupted")),
        }
    })
}

/// Sends again after a failed connection, and after an answer for which `is_passing` holds.
pub async fn send(request: RequestBuilder, is_passing: impl Fn(&Answer) -> bool) -> Result<Answer> {
    send_until(request, is_passing, reqwest::Error::is_connect).await
}

/// For a request that changes nothing, which is also sent again if its connection drops halfway.
pub async fn ask(request: RequestBuilder, is_passing: impl Fn(&Answer) -> bool) -> Result<Answer> {
    send_until(request, is_passing, |error| error.is_connect() || !error.is_timeout()).await
}

async fn send_until(
    request: RequestBuilder,
    is_passing: impl Fn(&Answer) -> bool,
    may_repeat: fn(&reqwest::Error) -> bool,
) -> Result<Answer> {
    let mut attempt = 0;
    loop {
        let outcome =
            send_once(request.try_clone().ok_or_else(|| anyhow!("the address or a header is not valid"))?).await;
        let backoff = Duration::from_millis(500 << attempt);
        let wait = match &outcome {
            Ok(answer) if is_passing(answer) => Some(answer.asked_wait().unwrap_or(backoff)),
            Err(error) if may_repeat(error) && !is_about_tls(error) => Some(backoff),
            _ => None,
        };
        match wait.filter(|wait| attempt < RETRIES && *wait <= LONGEST_WAIT) {
            Some(wait) => tokio::time::sleep(wait).await,
            None => return outcome.map_err(explained),
        }
        attempt += 1;
    }
}

async fn send_once(request: RequestBuilder) -> reqwest::Result<Answer> {
    let response = request.send().await?;
    Ok(Answer { status: response.status(), headers: response.headers().clone(), text: response.text().await? })
}

/// The TLS library's errors come wrapped as invalid data.
fn is_about_tls(error: &reqwest::Error) -> bool {
    fn is_invalid(error: &(dyn Error + 'static)) -> bool {
        let io = error.downcast_ref::<std::io::Error>();
        io.is_some_and(|io| io.kind() == ErrorKind::InvalidData || io.get_ref().is_some_and(|inner| is_invalid(inner)))
            || error.source().is_some_and(is_invalid)
    }
    error.is_connect() && is_invalid(error)
}

fn explained(error: reqwest::Error) -> anyhow::Error {
    let is_tls = is_about_tls(&error);
    // A webhook's address is its secret.
    let error = anyhow::Error::from(error.without_url());
    if is_tls { error.context(TLS_FAILED) } else { error }
}

pub enum Health {
    Up,
    /// With what came in the place of an answer.
    Down(String),
}

/// Whether a server is up at this address. An error is one that waiting will not mend.
pub fn health(url: &str) -> Result<Health> {
    let get = |is_direct: bool| block_on(send_once(build_client(is_direct, Duration::from_secs(5))?.get(url)));
    let mut outcome = get(is_loopback(url))?;
    // A proxy refuses with the status that a login page may have, so only the application's own counts.
    if outcome.as_ref().is_ok_and(|answer| matches!(answer.status.as_u16(), 401 | 403)) && !is_loopback(url) {
        let Ok(own) = get(true)? else { return Ok(Health::Down("a refusal, which may be the proxy's".to_owned())) };
        outcome = Ok(own);
    }
    match outcome {
        Ok(answer) if answer.status.as_u16() < 404 => Ok(Health::Up),
        Ok(answer) => Ok(Health::Down(format!("status {}", answer.status.as_u16()))),
        Err(error) if is_about_tls(&error) => Err(explained(error)),
        Err(error) => Ok(Health::Down(explained(error).root_cause().to_string())),
    }
}
