//! Turning healing off for one test, and on again.

use super::layout::Section;
use super::parts::{Field, table};
use super::thresholds;
use super::visit::{View, Visit};
use crate::adapters::store::Store;
use crate::flows::history::find_test;
use anyhow::Result;
use axum::Form;
use axum::http::StatusCode;
use axum::response::Response;
use maud::{Markup, html};
use serde::Deserialize;

#[derive(Deserialize)]
pub struct Fields {
    test_id: String,
    heal: bool,
    /// The test whose page the form is on.
    from: Option<String>,
}

/// A name that was typed, and what is wrong with it.
pub struct Mistake {
    typed: String,
    why: String,
}

pub async fn switch(visit: Visit, Form(Fields { test_id, heal, from }): Form<Fields>) -> Response {
    let switched = visit.service.write(StatusCode::INTERNAL_SERVER_ERROR, move |_, store| {
        let found = full_name(store, &test_id)?.map_err(|why| Mistake { typed: test_id, why });
        found.iter().try_for_each(|test| store.switch(test, heal)).map(|()| found)
    });
    match (switched.await, from) {
        (Ok(Ok(_)), Some(test)) => visit.go_to("/test", &[("id", &test), ("switched", "1")]),
        (Ok(Ok(test)), None) => visit.go_to("/thresholds", &[("switched", &test)]),
        (Ok(Err(mistake)), _) => thresholds::with_mistake(&visit, mistake).await,
        (Err(problem), _) => visit.refuse(Section::Thresholds, &problem),
    }
}

/// The inner error is for whoever typed the name.
fn full_name(store: &Store, name: &str) -> Result<Result<String, String>> {
    let mut known = store.switched_off()?;
    known.extend(store.test_names()?.into_iter().map(|(_, name)| name));
    known.sort();
    known.dedup();
    let name = if known.iter().any(|it| it == name) { name } else { name.trim() };
    Ok(match find_test(name, &known, |name| name) {
        _ if name.is_empty() => Err("Type the name of a test.".to_owned()),
        Ok(Some(test)) => Ok(test.clone()),
        Ok(None) => Err("No recorded run has a test of this name. Copy the name from the Tests page.".to_owned()),
        Err(several) => Err(several.to_string()),
    })
}

pub fn button(view: &View, test: &str, heal: bool, from: Option<&str>) -> Markup {
    html! {
        form method="post" action=(view.to("/thresholds/switch", &[])) {
            input type="hidden" name="test_id" value=(test);
            @if let Some(from) = from { input type="hidden" name="from" value=(from); }
            button name="heal" value=(heal) { "Turn healing " @if heal { "on" } @else { "off" } }
        }
    }
}

/// Says how the test stands now, with the button that undoes it.
pub fn receipt(view: &View, test: &str) -> Result<Markup> {
    let is_off = view.labels.switch_of(test).is_some();
    Ok(html! {
        @if full_name(view.store, test)?.is_ok_and(|name| name == test) {
            .notice.good.line role="status" {
                span { "Healing is now " @if is_off { "off" } @else { "on" } " for " (test) "." }
                (button(view, test, is_off, None))
            }
        }
    })
}

pub fn section(view: &View, switched_off: &[String], mistake: Option<&Mistake>) -> Markup {
    let name = Field {
        name: "test_id",
        label: "A test's name",
        hint: "The full name, or its last part if no other test has that.",
        value: mistake.map_or("", |it| &it.typed),
        error: mistake.map(|it| it.why.as_str()),
    };
    html! {
        h2 { "Tests with healing off" }
        p.lead { "These tests still run and still fail the build, but locmend leaves their locators alone." }
        article {
            @if !switched_off.is_empty() {
                (table(["Test", "Switch"], switched_off.iter().map(|test| [view.test(test), button(view, test, true, None)])))
            }
            form.inside #switch data-draft method="post" action=(view.to("/thresholds/switch", &[])) {
                .fields { (name.input("text")) }
                button name="heal" value="false" { "Turn healing off" }
            }
        }
    }
}
