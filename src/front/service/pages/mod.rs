//! The dashboard: pages made on the server, and plain forms. `maud` escapes every value, and no script is inline.

mod failures;
mod heals;
mod layout;
mod login;
mod parts;
mod quarantine;
mod spend;
mod tests;
mod thresholds;

use super::Service;
use axum::http::header::CONTENT_TYPE;
use axum::routing::{MethodRouter, get, post};
use std::sync::Arc;

const STYLE: &str = concat!(include_str!("../../summary/report.css"), include_str!("dashboard.css"));

pub fn routes() -> Vec<(&'static str, MethodRouter<Arc<Service>>)> {
    let asset = |kind: &'static str, content: &'static str| get(async move || ([(CONTENT_TYPE, kind)], content));
    vec![
        ("/", get(failures::page)),
        ("/heals", get(heals::page)),
        ("/tests", get(tests::list)),
        ("/test", get(tests::one)),
        ("/quarantine", get(quarantine::page).post(quarantine::decide)),
        ("/thresholds", get(thresholds::page).post(thresholds::save)),
        ("/thresholds/reset", post(thresholds::reset)),
        ("/thresholds/switch", post(thresholds::switch)),
        ("/spend", get(spend::page)),
        ("/login", get(login::page).post(login::sign_in)),
        ("/logout", post(login::sign_out)),
        ("/assets/style.css", asset("text/css; charset=utf-8", STYLE)),
        ("/assets/live.js", asset("text/javascript; charset=utf-8", include_str!("live.js"))),
        ("/assets/icon.svg", asset("image/svg+xml", include_str!("icon.svg"))),
    ]
}
