//! HTTP with time limits and retries, for the model, the forge and the chat.

use crate::base::process::check_interrupt;
use anyhow::{Result, anyhow};
use reqwest::header::HeaderMap;
use reqwest::{Client, RequestBuilder, StatusCode};
use serde_json::Value;
use std::time::Duration;

const RETRIES: u32 = 3;
const LONGEST_WAIT: Duration = Duration::from_secs(90);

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

pub fn client(limit: Duration) -> Result<Client> {
    let builder = Client::builder().user_agent(concat!("locmend/", env!("CARGO_PKG_VERSION")));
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
    let mut attempt = 0;
    loop {
        let outcome =
            send_once(request.try_clone().ok_or_else(|| anyhow!("the address or a header is not valid"))?).await;
        let backoff = Duration::from_millis(500 << attempt);
        let wait = match &outcome {
            Ok(answer) if is_passing(answer) => Some(answer.asked_wait().unwrap_or(backoff)),
            Err(error) if error.is_connect() => Some(backoff),
            _ => None,
        };
        match wait.filter(|wait| attempt < RETRIES && *wait <= LONGEST_WAIT) {
            Some(wait) => tokio::time::sleep(wait).await,
            // A webhook's address is its secret.
            None => return outcome.map_err(|error| error.without_url().into()),
        }
        attempt += 1;
    }
}

async fn send_once(request: RequestBuilder) -> reqwest::Result<Answer> {
    let response = request.send().await?;
    Ok(Answer { status: response.status(), headers: response.headers().clone(), text: response.text().await? })
}

/// Whether a server is up at this address.
pub fn answers(url: &str) -> bool {
    let answer = client(Duration::from_secs(5)).and_then(|client| Ok(block_on(send_once(client.get(url)))??));
    answer.is_ok_and(|answer| answer.status.as_u16() < 404)
}
