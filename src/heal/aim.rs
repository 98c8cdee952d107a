//! From a miss to a plan: which link broke, where it is defined, and which element it should hit.

use super::Batch;
use super::examine::Miss;
use super::finding::{Finding, Search};
use super::outcome::{Reason, Refusal};
use crate::checkout::history::{History, Rename};
use crate::locator::Link;
use crate::relocate::Scene;
use crate::source::edit::{Definition, SourceFile};
use crate::source::{Part, Query, Site};
use crate::text::regex;
use std::rc::Rc;

pub struct Plan {
    pub miss: Miss,
    pub definition: Definition,
    /// The link that broke.
    pub link: usize,
    pub finding: Finding,
    pub rename: Option<Rename>,
}

impl Plan {
    pub fn search(&self) -> Option<Search<'_>> {
        Search::new(&self.miss, self.link, &self.definition, self.rename.as_ref())
    }

    /// The definition's links with `replacement` in the broken one's place.
    pub fn links_with(&self, replacement: &[Link]) -> Vec<Link> {
        let (links, covered) = (&self.miss.locator.links, &self.definition.links);
        [&links[covered.start..self.link], replacement, &links[self.link + 1..covered.end]].concat()
    }

    /// What stands in the broken link's place, if the definition's other links are unchanged.
    pub fn replacement_in<'a>(&self, links: &'a [Link]) -> Option<&'a [Link]> {
        let (old, covered) = (&self.miss.locator.links, &self.definition.links);
        links.strip_prefix(&old[covered.start..self.link])?.strip_suffix(&old[self.link + 1..covered.end])
    }

    fn has_writable_replacement(&self) -> bool {
        self.finding.replacements.iter().any(|it| self.definition.rewrite(&self.links_with(&it.links)).is_ok())
    }
}

impl Miss {
    pub fn scene(&self, link: usize) -> Option<Scene<'_>> {
        Some(Scene {
            page: self.page.as_ref()?,
            locator: &self.locator,
            link,
            action: &self.action,
            is_playwright: self.is_playwright,
        })
    }

    /// The links that may have broken, likeliest first.
    fn suspects(&self) -> Vec<usize> {
        let named: Vec<usize> = (0..self.locator.links.len())
            .rev()
            .filter(|link| !matches!(self.locator.links[*link], Link::Nth(_) | Link::EnterFrame))
            .collect();
        let Some(page) = &self.page else { return named };
        let first_empty = page.broken_link(&self.locator.links).unwrap_or(usize::MAX);
        let up_to = named.into_iter().filter(|link| *link <= first_empty);
        // An earlier link may still match something, though no longer the right thing; only a baseline can tell.
        up_to.take(if self.baseline.is_some() { usize::MAX } else { 1 }).collect()
    }
}

impl Batch<'_> {
    pub(super) fn aim(&self, miss: &Miss, full_error: &str) -> Result<Plan, Refusal> {
        let test = &self.cases[miss.case].test;
        let query =
            Query { test: &test.id, test_file: test.file.as_deref(), error: full_error, locator: &miss.locator };
        let sites = self.suite.locate(&query).sites;
        let suspects = miss.suspects();
        let defined: Vec<&Site> =
            suspects.iter().filter_map(|link| sites.iter().find(|site| site.link == *link)).collect();
        if miss.page.is_none() && defined.len() > 1 {
            return Err(Reason::SiteUnclear.because(format!(
                "With no page, it cannot be told which link of {} broke: {}.",
                miss.locator,
                places(&defined)
            )));
        }
        let mut plans = Vec::new();
        for link in &suspects {
            match self.definitions(miss, &sites, *link) {
                Ok(definitions) => plans.extend(definitions.into_iter().map(|definition| (*link, definition))),
                Err(refusal)
                    if plans.is_empty() && (miss.page.is_some() || defined.iter().all(|site| site.link == *link)) =>
                {
                    return Err(refusal);
                }
                Err(_) => {}
            }
        }
        let mut first = None;
        for (link, definition) in plans {
            let rename = self.rename_of(&miss.locator.links[link]);
            let finding = Search::new(miss, link, &definition, rename.as_ref())
                .map_or_else(Finding::without_page, |search| search.run());
            let plan = Plan { miss: miss.clone(), definition, link, finding, rename };
            if plan.has_writable_replacement() {
                return Ok(plan);
            }
            first.get_or_insert(plan);
        }
        first.ok_or_else(|| not_found(miss))
    }

    /// The editable places that give this link: the selector itself before a value that is put into it.
    fn definitions(&self, miss: &Miss, sites: &[Site], link: usize) -> Result<Vec<Definition>, Refusal> {
        let mut editable = Vec::new();
        for site in sites.iter().filter(|site| site.link <= link) {
            let file = self.source_file(&site.file).map_err(|error| Reason::SiteNotFound.because(format!("{error:#}")));
            let definition = file.ok().and_then(|file| Definition::new(site, file, &miss.locator));
            editable.extend(definition.filter(|definition| definition.links.contains(&link)));
        }
        let is_any_reached = editable.iter().any(|definition| definition.site.reached);
        editable.retain(|definition| definition.site.reached || !is_any_reached);
        let best = editable.first().ok_or_else(|| not_found(miss))?;
        if editable.iter().all(|definition| definition.site.is_data) {
            let detail = format!(
                "The text at {} is also typed or asserted, so an edit would change what the test checks.",
                best.place()
            );
            return Err(Reason::MeaningChanged.because(detail));
        }
        if best.site.tied {
            let twins: Vec<&Site> =
                editable.iter().map(|definition| &definition.site).filter(|site| site.tied).collect();
            return Err(Reason::SiteUnclear.because(format!(
                "{} is defined in several places, and the test may use any: {}.",
                miss.locator,
                places(&twins)
            )));
        }
        let best_of = |is_argument: bool| {
            editable.iter().find(|definition| matches!(definition.site.part, Part::Argument) == is_argument).cloned()
        };
        let definitions: Vec<Definition> = [best_of(false), best_of(true)]
            .into_iter()
            .flatten()
            .filter(|definition| !definition.site.tied && !definition.site.is_data)
            .collect();
        definitions.iter().find_map(|it| self.uncommitted(&it.site.file)).map_or(Ok(definitions), Err)
    }

    pub(super) fn uncommitted(&self, file: &str) -> Option<Refusal> {
        let is_dirty =
            !self.may_edit_uncommitted && self.checkout.git.as_ref().is_some_and(|git| !git.is_committed(file));
        is_dirty.then(|| {
            Reason::UncommittedChanges
                .because(format!("{file} has uncommitted changes. Commit them, or heal with --apply."))
        })
    }

    pub(super) fn source_file(&self, path: &str) -> anyhow::Result<Rc<SourceFile>> {
        if let Some(file) = self.files.borrow().get(path) {
            return Ok(file.clone());
        }
        let file = Rc::new(SourceFile::new(path, self.checkout.read(path)?));
        self.files.borrow_mut().insert(path.to_owned(), file.clone());
        Ok(file)
    }

    /// The application's commit that replaced the link's text, or one of its ids, classes or quoted values.
    fn rename_of(&self, link: &Link) -> Option<Rename> {
        let history = self.history.get_or_init(|| History::read(&self.checkout.application(&self.settings.app_repo)));
        let value = link.value()?;
        let pieces = regex!(r#"[#.]([\w-]+)|["']([^"']+)["']|=([\w-]+)\]"#)
            .captures_iter(value)
            .filter(|_| matches!(link, Link::Selector(..)));
        let pieces = pieces.filter_map(|piece| Some(piece.iter().skip(1).flatten().next()?.as_str()));
        std::iter::once(value).chain(pieces).find_map(|piece| history.rename_of(piece))
    }
}

fn not_found(miss: &Miss) -> Refusal {
    Reason::SiteNotFound.because(format!(
        "No editable definition of {} was found in the test sources; `locmend locate` shows what was.",
        miss.locator
    ))
}

fn places(sites: &[&Site]) -> String {
    sites.iter().take(8).map(|site| format!("{}:{}", site.file, site.line)).collect::<Vec<_>>().join(", ")
}
