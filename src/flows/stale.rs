//! Finds the checks that an element is absent which can no longer fail, since the element has another name now.

use crate::adapters::store::Store;
use crate::base::test_id::TestId;
use crate::rules::judge::Green;
use crate::rules::lookups::search_page;
use crate::suite::source::{Query, Suite};
use crate::web::locator::Locator;
use crate::web::recording::green_run::GreenRun;
use crate::web::recording::route;
use crate::web::relocate::infer::Hints;
use anyhow::Result;
use serde::Serialize;
use std::path::Path;

/// Each costs a search.
const MOST_PAGES: usize = 40;

#[derive(Serialize)]
pub struct StaleCheck {
    pub test_name: String,
    pub file: Option<String>,
    pub line: Option<usize>,
    pub old: String,
    pub new: String,
    /// As it is now.
    pub element: String,
}

pub fn find(root: &Path, store: &Store, branch: &str) -> Result<Vec<StaleCheck>> {
    let (suite, mut found) = (Suite::open(root)?, Vec::new());
    for (test_name, absences) in store.absences(branch)? {
        for absence in absences {
            let Some(witness) = &absence.last_hit else { continue };
            let locator = Locator::parse(&absence.locator);
            let Some((new, element)) = successor(store, branch, &locator, witness)? else { continue };
            let query = Query { test: &TestId::parse(&test_name), test_file: None, error: "", locator: &locator };
            let sites = suite.locate(&query).sites;
            let site = sites.iter().find(|site| new.links.get(site.link) != locator.links.get(site.link));
            let (file, line) = site.map(|site| (site.file.clone(), site.line)).unzip();
            let (test_name, old, new) = (test_name.clone(), locator.to_string(), new.to_string());
            found.push(StaleCheck { test_name, file, line, old, new, element });
        }
    }
    Ok(found)
}

/// The newest page that has the element decides: either the locator still finds it there, or another one does.
fn successor(store: &Store, branch: &str, locator: &Locator, witness: &GreenRun) -> Result<Option<(Locator, String)>> {
    let Some(hit) = witness.hits.first() else { return Ok(None) };
    let (home, green) = (witness.route_of(hit), Green { run: witness, hit, locator });
    let pages = store.green_runs_on(branch, &home)?.flat_map(|run| run.pages).filter(|page| route(&page.url) == home);
    for page in pages.take(MOST_PAGES) {
        if page.find_even_hidden(&locator.links).is_none_or(|found| !found.is_empty()) {
            break;
        }
        // The new locator is only shown, so it is written in a way that every framework has, if the old one was.
        let is_playwright = locator.links.iter().any(|link| !matches!(link, crate::web::locator::Link::Selector(..)));
        let finding = search_page(&page, locator, &hit.action, is_playwright, Some(green), &Hints::default());
        if let Some(approval) = finding.as_ref().and_then(|it| it.approved.first()) {
            let element = approval.element().map(|id| page.node(id).summary()).unwrap_or_default();
            return Ok(Some((locator.splice(approval.replaced(), approval.links()), element)));
        }
    }
    Ok(None)
}
