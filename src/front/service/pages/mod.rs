//! The dashboard: pages made on the server, and plain forms. `maud` escapes every value, and no script is inline.

mod chart;
mod commands;
mod failures;
mod heals;
mod labels;
mod layout;
pub mod login;
mod one_test;
mod parts;
pub mod problems;
mod quarantine;
mod questions;
mod spend;
mod switches;
mod tests;
mod thresholds;
pub mod visit;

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
        ("/heals/report", get(heals::report)),
        ("/heals/answer", get(questions::confirm).post(questions::answer)),
        ("/tests", get(tests::page)),
        ("/test", get(one_test::page)),
        ("/quarantine", get(quarantine::page).post(quarantine::decide)),
        ("/quarantine/confirm", get(quarantine::confirm)),
        ("/quarantine/undo", post(quarantine::undo)),
        ("/thresholds", get(thresholds::page).post(thresholds::save)),
        ("/thresholds/reset", post(thresholds::reset)),
        // A mistake is shown at the form's address, which may then be opened again.
        ("/thresholds/switch", get(thresholds::page).post(switches::switch)),
        ("/spend", get(spend::page)),
        ("/login", get(login::page).post(login::sign_in)),
        ("/logout", post(login::sign_out)),
        ("/assets/style.css", asset("text/css; charset=utf-8", STYLE)),
        ("/assets/live.js", asset("text/javascript; charset=utf-8", include_str!("live.js"))),
        ("/assets/forms.js", asset("text/javascript; charset=utf-8", include_str!("forms.js"))),
        ("/assets/icon.svg", asset("image/svg+xml", include_str!("icon.svg"))),
    ]
}
