//! The routes, and what they share. A handler reads the store or writes one row; the work is the threads'.

pub mod access;
pub mod api;
mod intake;
mod metrics;
pub mod sessions;
mod slack;

use super::{Service, locked, pages};
use crate::adapters::store::Store;
use crate::base::secrets::Redactor;
use anyhow::Result;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post, put};
use axum::{Json, Router};
use serde_json::json;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tracing::warn;

const MAX_BODY_BYTES: usize = 4 << 20;
const LAST_REQUESTS: Duration = Duration::from_secs(5);

pub type Shared = axum::extract::State<Arc<Service>>;
pub type Answer<T = Response> = Result<T, Problem>;

/// It is answered as `{"error": …}`.
pub struct Problem(pub StatusCode, pub String);

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.0, Json(json!({"error": self.1}))).into_response()
    }
}

impl Problem {
    /// The status is for an error that is the sender's. One of the database's is ours.
    pub fn of(status: StatusCode, error: &anyhow::Error) -> Self {
        let text = Redactor::from_environment().redact(&format!("{error:#}"));
        if error.is::<rusqlite::Error>() || status.is_server_error() {
            warn!("a request failed: {text}");
            return Self(StatusCode::INTERNAL_SERVER_ERROR, text);
        }
        Self(status, text)
    }
}

impl Service {
    pub async fn read<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self, &Store) -> Result<T> + Send + 'static,
    ) -> Answer<T> {
        self.look_up(StatusCode::INTERNAL_SERVER_ERROR, work).await
    }

    /// `refusal` is the status for an error.
    pub async fn look_up<T: Send + 'static>(
        self: &Arc<Self>,
        refusal: StatusCode,
        work: impl FnOnce(&Self, &Store) -> Result<T> + Send + 'static,
    ) -> Answer<T> {
        self.with(|service| &service.reader, refusal, work).await
    }

    pub async fn write<T: Send + 'static>(
        self: &Arc<Self>,
        refusal: StatusCode,
        work: impl FnOnce(&Self, &Store) -> Result<T> + Send + 'static,
    ) -> Answer<T> {
        self.with(|service| &service.writer, refusal, work).await
    }

    async fn with<T: Send + 'static>(
        self: &Arc<Self>,
        store: fn(&Self) -> &Mutex<Store>,
        refusal: StatusCode,
        work: impl FnOnce(&Self, &Store) -> Result<T> + Send + 'static,
    ) -> Answer<T> {
        let service = self.clone();
        let done = tokio::task::spawn_blocking(move || work(&service, &locked(store(&service)))).await;
        done.map_err(|error| Problem::of(StatusCode::INTERNAL_SERVER_ERROR, &error.into()))?
            .map_err(|error| Problem::of(refusal, &error))
    }
}

/// Those that `openapi.json` describes.
fn described_routes() -> Vec<(&'static str, MethodRouter<Arc<Service>>)> {
    vec![
        ("/webhook", post(intake::webhook)),
        ("/status", get(api::status)),
        ("/metrics", get(metrics::metrics)),
        ("/slack/actions", post(slack::actions)),
        ("/openapi.json", get(api::description)),
        ("/api/reports", post(intake::upload)),
        ("/api/jobs/{id}", get(api::job)),
        ("/api/failures", get(api::failures)),
        ("/api/runs", get(api::runs)),
        ("/api/runs/{id}", get(api::run)),
        ("/api/tests", get(api::tests)),
        ("/api/test", get(api::test)),
        ("/api/heals", get(api::heals)),
        ("/api/quarantine", get(api::quarantine)),
        ("/api/quarantine/decisions", post(api::decide)),
        ("/api/thresholds", get(api::thresholds).put(api::set_thresholds).delete(api::reset_thresholds)),
        ("/api/switches", put(api::switch)),
        ("/api/budget", get(api::budget)),
    ]
}

/// These answer in JSON whoever asks.
fn is_api(path: &str) -> bool {
    path.starts_with("/api/")
        || matches!(path, "/webhook" | "/status" | "/metrics" | "/slack/actions" | "/openapi.json")
}

pub fn serve(listener: std::net::TcpListener, service: Arc<Service>) -> Result<()> {
    let routes = described_routes().into_iter().chain(pages::routes());
    let router = routes
        .fold(Router::new(), |router, (path, route)| router.route(path, route))
        .fallback(async || {
            Problem(StatusCode::NOT_FOUND, "there is no such route; /openapi.json lists them".to_owned())
        })
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(axum::middleware::from_fn_with_state(service.clone(), access::guard))
        .with_state(service);
    let signalled = || async {
        while crate::base::process::check_interrupt().is_ok() {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    };
    listener.set_nonblocking(true)?;
    tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(4).build()?.block_on(async {
        let app = router.into_make_service_with_connect_info::<SocketAddr>();
        let serving =
            axum::serve(tokio::net::TcpListener::from_std(listener)?, app).with_graceful_shutdown(signalled());
        tokio::select! {
            served = serving => Ok(served?),
            () = async { signalled().await; tokio::time::sleep(LAST_REQUESTS).await } => Ok(()),
        }
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    #[test]
    fn the_description_has_exactly_the_routes() {
        let description: serde_json::Value = serde_json::from_str(super::api::DESCRIPTION).unwrap();
        let described: BTreeSet<&str> = description["paths"].as_object().unwrap().keys().map(String::as_str).collect();
        assert!(described.iter().all(|path| super::is_api(path)));
        assert_eq!(described, super::described_routes().into_iter().map(|(path, _)| path).collect());
    }
}
