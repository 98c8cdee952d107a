//! One request for a page: the branch that it is about, which every link hands on, and how it is answered.

use super::labels::Labels;
use super::layout::{Content, Section, frame};
use super::problems;
use crate::adapters::store::Store;
use crate::base::text::{clip, regex};
use crate::front::service::Service;
use crate::front::service::http::access::header_text;
use anyhow::Result;
use axum::extract::FromRequestParts;
use axum::http::Uri;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, html};
use std::collections::HashSet;
use std::convert::Infallible;
use std::sync::Arc;

#[derive(Clone)]
pub struct Visit {
    pub service: Arc<Service>,
    /// `None` for the branch that the service was started on.
    pub branch: Option<String>,
    /// The service's address as the browser has it. It is safe to put in a shell command.
    pub origin: String,
}

/// What a page is drawn from.
pub struct View<'a> {
    pub visit: &'a Visit,
    pub service: &'a Service,
    pub store: &'a Store,
    pub branch: &'a str,
    /// All that are known: the service's own, and then the most recently built.
    pub branches: Vec<String>,
    pub labels: Labels,
}

pub fn branch_in(uri: &Uri) -> Option<String> {
    let mut pairs = url::form_urlencoded::parse(uri.query()?.as_bytes());
    Some(pairs.find(|(key, _)| key == "branch")?.1.trim().to_owned()).filter(|it| !it.is_empty())
}

/// Empty values are left out.
pub fn address(path: &str, branch: Option<&str>, pairs: &[(&str, &str)]) -> String {
    let pairs = pairs.iter().copied().chain(branch.map(|it| ("branch", it))).filter(|(_, value)| !value.is_empty());
    let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
    if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") }
}

impl FromRequestParts<Arc<Service>> for Visit {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, service: &Arc<Service>) -> Result<Self, Infallible> {
        let header = |name| header_text(&parts.headers, name);
        let scheme = if header("x-forwarded-proto") == Some("https") { "https" } else { "http" };
        let host = header("x-forwarded-host").or_else(|| header("host"));
        let host = host.filter(|it| regex!(r"^[A-Za-z0-9_.:\[\]-]+$").is_match(it));
        let host = host.map_or_else(|| service.address.to_string(), str::to_owned);
        Ok(Self { service: service.clone(), branch: branch_in(&parts.uri), origin: format!("{scheme}://{host}") })
    }
}

impl Visit {
    pub fn to(&self, path: &str, pairs: &[(&str, &str)]) -> String {
        address(path, self.branch.as_deref(), pairs)
    }

    /// After a form, the browser goes on to a page, so that a reload does not send the form again.
    pub fn go_to(&self, path: &str, pairs: &[(&str, &str)]) -> Response {
        Redirect::to(&self.to(path, pairs)).into_response()
    }

    pub fn answer(&self, section: Section, content: &Content) -> Response {
        frame(&self.service, Some(section), self.branch.as_deref(), content)
    }

    pub async fn show(
        &self,
        section: Section,
        draw: impl FnOnce(&View) -> Result<Content> + Send + 'static,
    ) -> Response {
        let visit = self.clone();
        let drawn = self.service.read(move |service, store| {
            let branch = visit.branch.as_deref().unwrap_or(service.branches.base());
            let (branches, labels) = (known_branches(service, store)?, Labels::read(service, store)?);
            if !branches.iter().any(|known| known == branch) {
                return Ok(frame(service, Some(section), None, &problems::unknown_branch(section, branch, &branches)));
            }
            Ok(visit.answer(section, &draw(&View { visit: &visit, service, store, branch, branches, labels })?))
        });
        drawn.await.unwrap_or_else(|problem| self.refuse(section, &problem))
    }
}

fn known_branches(service: &Service, store: &Store) -> Result<Vec<String>> {
    let mut branches = vec![service.branches.base().to_owned()];
    branches.extend(store.last_runs()?.into_iter().map(|run| run.build.branch));
    branches.extend(store.branches_with_mishaps()?.into_iter().map(|(branch, _)| branch));
    let mut seen = HashSet::new();
    branches.retain(|branch| seen.insert(branch.clone()));
    Ok(branches)
}

impl View<'_> {
    pub fn to(&self, path: &str, pairs: &[(&str, &str)]) -> String {
        self.visit.to(path, pairs)
    }

    /// The one way to name a test, so that its labels go wherever it does.
    pub fn test(&self, test: &str) -> Markup {
        html! { a.name href=(self.to("/test", &[("id", test)])) { (clip(test, 300)) } (self.labels.of(test)) }
    }

    /// A heading, and a menu that leads to the same page for another branch.
    pub fn headline(&self, title: &Markup, path: &str, pairs: &[(&str, &str)]) -> Markup {
        html! {
            .headline {
                h1 { (title) }
                @if self.branches.len() > 1 {
                    details.menu #branches {
                        summary { "Branch: " (clip(self.branch, 40)) }
                        nav aria-label="Branches" {
                            @for it in &self.branches {
                                a href=(address(path, Some(it), pairs)) aria-current=[(it == self.branch).then_some("true")] { (it) }
                            }
                        }
                    }
                }
            }
        }
    }
}
