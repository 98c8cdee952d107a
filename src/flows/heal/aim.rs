//! From a miss to a plan: which link broke, where it is defined, and which element it should hit.

use super::board::Board;
use super::context::Context;
use super::examine::Miss;
use super::outcome::{Reason, Refusal};
use super::siblings::Siblings;
use crate::adapters::checkout::history::Rename;
use crate::base::text::{regex, ticked};
use crate::rules::diagnosis::veto;
use crate::rules::edit::Definition;
use crate::rules::finding::{self, Finding, Offer};
use crate::rules::judge::{Answer, Approval, Case, Green, Judge, Proposer, Sent};
use crate::suite::source::{Part, Query, Site};
use crate::web::locator::{Link, Locator};
use crate::web::relocate::Scene;
use crate::web::relocate::infer::Hints;
use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

/// Enough spellings for one of them to suit the source, and every page that the locator failed on.
const SPELLINGS: usize = 24;

pub struct Plan {
    pub miss: Miss,
    pub definition: Definition,
    /// The link that broke.
    pub link: usize,
    pub finding: Finding,
    pub rename: Option<Rename>,
    /// What a trial showed.
    pub sent: Option<Sent>,
    /// Its test has gone on with the approved element.
    pub is_scouted: bool,
}

impl Plan {
    pub fn new(miss: Miss, definition: Definition, link: usize, rename: Option<Rename>) -> Self {
        Self { miss, definition, link, finding: Finding::without_page(), rename, sent: None, is_scouted: false }
    }

    /// The candidate that a trial would settle.
    pub fn offer_to_try(&self) -> Option<&Offer> {
        self.finding.offers.first().filter(|offer| offer.question.can_be_tried)
    }

    pub fn judge(&self) -> Judge<'_> {
        let (miss, definition) = (&self.miss, &self.definition);
        let Some(scene) = miss.scene(self.link) else { return Judge::without_page(&miss.locator, self.replaced()) };
        let others = miss.working.iter().chain(definition.file.plain_locators());
        let siblings = Siblings::new(scene.page, others.filter(|other| !miss.locator.links.starts_with(&other.links)));
        let hints = Hints {
            variable: &definition.name,
            test: &miss.test_name,
            green_locators: miss.green.as_ref().map(|run| run.locators()).unwrap_or_default(),
            owned: Some(Rc::new(move |element| siblings.own(element))),
            rename: self.rename.as_ref().map(|it| (it.old.as_str(), it.new.as_str())),
        };
        Judge::new(Case {
            scene,
            green: miss.baseline.as_ref().map(|it| Green { run: &it.run, hit: &it.hit, locator: &it.locator }),
            hints,
            is_ambiguous: miss.is_ambiguous,
            other_run: miss.page_in_build.as_deref(),
            sent: self.sent.as_ref(),
        })
    }

    pub fn old_link(&self) -> &Link {
        &self.miss.locator.links[self.link]
    }

    /// `likely` has been approved for the same locator on another page, and saves the search if it is here too.
    pub fn search(&mut self, likely: Option<&[Link]>) {
        let judge = self.judge();
        let finding = match likely.map(|links| judge.decide(links, Proposer::Search)) {
            Some(Answer::Approved(it)) if self.definition.rewrite(&it).is_ok() => {
                Finding { approved: vec![it], ..Finding::without_page() }
            }
            _ => finding::find(&judge, SPELLINGS, &|links| self.spell(links).is_some()),
        };
        drop(judge);
        self.finding = finding;
    }

    /// Without a page, it cannot be told which of the definition's links broke.
    fn replaced(&self) -> Range<usize> {
        if self.miss.page.is_some() { self.link..self.link + 1 } else { self.definition.links.clone() }
    }

    /// The definition's code with `replacement` in the broken link's place, if it can be written.
    pub fn spell(&self, replacement: &[Link]) -> Option<String> {
        self.definition.spell(&self.definition.links_with(&self.replaced(), replacement)?).ok()
    }

    /// What stands in the broken link's place, if the definition's other links are unchanged.
    pub fn replacement_in<'a>(&self, links: &'a [Link]) -> Option<&'a [Link]> {
        let (old, covered, replaced) = (&self.miss.locator.links, &self.definition.links, self.replaced());
        links.strip_prefix(&old[covered.start..replaced.start])?.strip_suffix(&old[replaced.end..covered.end])
    }

    /// The same place with the other values that the test gives it.
    pub fn other_uses(&self) -> Vec<(Definition, Locator)> {
        let (own, miss) = (&self.definition, &self.miss);
        let green = miss.green.iter().flat_map(|run| run.keys());
        let known = green.map(Locator::parse).chain(miss.working.iter().cloned());
        let others: HashSet<Locator> = known.filter(|it| own.has_parameters() && *it != miss.locator).collect();
        others.into_iter().filter_map(|it| Some((Definition::new(&own.site, own.file.clone(), &it)?, it))).collect()
    }

    fn has_writable_replacement(&self) -> bool {
        self.finding.approved.iter().any(|it| self.definition.rewrite(it).is_ok())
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
}

pub fn aim(
    context: &Context,
    board: &Board,
    miss: &Miss,
    full_error: &str,
    likely: Option<&[Link]>,
) -> Result<Plan, Refusal> {
    let plan = likeliest_plan(context, board, miss, full_error, likely);
    let found = plan.as_ref().ok().and_then(|plan| plan.finding.approved.first()).map(Approval::grade);
    let Some(fault) = miss.fault.as_ref().filter(|fault| !veto::gives_way(fault.reason, found)) else { return plan };
    // The error may be why it is hidden, and may be harmless, so both are told.
    let hidden = plan.iter().map(|it| &it.finding.refusal).find(|it| it.reason == Reason::ElementHidden);
    Err(hidden.map_or_else(|| fault.clone(), |it| fault.reason.because(format!("{} {}", fault.detail, it.detail))))
}

fn likeliest_plan(
    context: &Context,
    board: &Board,
    miss: &Miss,
    full_error: &str,
    likely: Option<&[Link]>,
) -> Result<Plan, Refusal> {
    if let Some(call) = miss.locator.unknown_call() {
        let detail =
            format!("locmend does not understand `{call}`, so it cannot tell what this locator hits. Mend it by hand.");
        return Err(Reason::NoSoundLocator.because(detail));
    }
    let test = &board.cases[miss.case].test;
    let query = Query { test: &test.id, test_file: test.file.as_deref(), error: full_error, locator: &miss.locator };
    let mut sites = context.suite.locate(&query).sites;
    if miss.earlier_uses == 0 {
        take_twins_in_turn(board, miss, &mut sites);
    }
    let miss = &as_in_source(context, miss, &sites);
    let suspects = finding::suspects(&miss.locator, miss.page.as_deref(), miss.baseline.is_some());
    let defined: Vec<&Site> = suspects.iter().filter_map(|link| sites.iter().find(|site| site.link == *link)).collect();
    if miss.page.is_none() && defined.len() > 1 {
        return Err(Reason::SiteUnclear.because(format!(
            "With no page, it cannot be told which link of {} broke: {}.",
            ticked(&miss.locator),
            places(&defined)
        )));
    }
    let mut plans = Vec::new();
    for link in &suspects {
        match definitions_of(context, miss, &sites, *link) {
            Ok(definitions) => plans.extend(definitions.into_iter().map(|definition| (*link, definition))),
            Err(refusal)
                if plans.is_empty() && (miss.page.is_some() || defined.iter().all(|site| site.link == *link)) =>
            {
                return Err(refusal);
            }
            Err(_) => {}
        }
    }
    let mut unproven = Vec::new();
    for (link, definition) in plans {
        let rename = rename_of(context, &miss.locator.links[link]);
        let mut plan = Plan::new(miss.clone(), definition, link, rename);
        plan.search(likely);
        if plan.has_writable_replacement() {
            return Ok(plan);
        }
        unproven.push(plan);
    }
    unproven.into_iter().min_by_key(|plan| plan.finding.offers.is_empty()).ok_or_else(|| not_found(miss))
}

/// The wire has `#pay` for `By.id("pay")`, and only the source's own spelling lets its call be changed.
fn as_in_source(context: &Context, miss: &Miss, sites: &[Site]) -> Miss {
    let mut miss = miss.clone();
    for site in sites.iter().filter(|site| site.reached) {
        let Some(link) = miss.locator.links.get(site.link).and_then(Link::by_name) else { continue };
        let locator = miss.locator.splice(site.link..site.link + 1, &[link]);
        let definition = context.source_file(&site.file).ok().and_then(|file| Definition::new(site, file, &locator));
        if definition.is_some_and(|it| it.may_change_call()) {
            miss.locator = locator;
        }
    }
    miss
}

/// Where a test meets the same literal several times in one file, the first that is not yet edited is the one that failed.
fn take_twins_in_turn(board: &Board, miss: &Miss, sites: &mut Vec<Site>) {
    let is_edited = |site: &Site| {
        let plans = board.cases[miss.case].path.iter().map(|id| &board.fixes[*id]).filter(|fix| fix.proposal.is_some());
        plans.filter_map(|fix| fix.plans.first()).any(|it| it.definition.site.is_at(site))
    };
    for link in 0..miss.locator.links.len() {
        let twins: Vec<&Site> = sites.iter().filter(|site| site.link == link && site.tied).collect();
        let are_alike = twins.iter().all(|it| it.reached && it.file == twins[0].file && it.part == twins[0].part);
        if let Some(next) = twins.iter().find(|site| are_alike && !is_edited(site)).map(|site| (*site).clone()) {
            sites.retain(|site| site.link != link || !site.tied || site.is_at(&next));
            sites.iter_mut().filter(|site| site.is_at(&next)).for_each(|site| site.tied = false);
        }
    }
}

/// The editable places that give this link. A template that serves many elements comes after the value that is put into it.
fn definitions_of(context: &Context, miss: &Miss, sites: &[Site], link: usize) -> Result<Vec<Definition>, Refusal> {
    let define = |site: &Site| {
        Definition::new(site, context.source_file(&site.file).ok()?, &miss.locator)
            .filter(|it| it.links.contains(&link))
    };
    let mut editable: Vec<Definition> = sites.iter().filter(|site| site.link <= link).filter_map(define).collect();
    let is_any_reached = editable.iter().any(|definition| definition.site.reached);
    editable.retain(|definition| definition.site.reached || !is_any_reached);
    let best = editable.first().ok_or_else(|| not_found(miss))?;
    // A helper's own call can change its role or its scope, and leave the values that it is given alone.
    let helper = best.site.call.as_deref().filter(|_| !best.may_change_call()).and_then(define);
    let helper = helper.filter(|it| it.has_parameters() && miss.page.is_some());
    if helper.is_none() && editable.iter().all(|definition| definition.site.is_data) {
        let detail = format!(
            "The text at {} is also typed or asserted, so an edit would change what the test checks.",
            best.place()
        );
        return Err(Reason::MeaningChanged.because(detail));
    }
    if best.site.tied {
        let twins: Vec<&Site> = editable.iter().map(|definition| &definition.site).filter(|site| site.tied).collect();
        return Err(Reason::SiteUnclear.because(format!(
            "{} is defined in several places, and the test may use any: {}.",
            ticked(&miss.locator),
            places(&twins)
        )));
    }
    let is_argument = |definition: &Definition| definition.site.part == Part::Argument;
    let other_part = editable.iter().find(|definition| is_argument(definition) != is_argument(best));
    let mut parts: Vec<&Definition> = std::iter::once(best).chain(other_part).collect();
    parts.sort_by_key(|it| it.site.part != Part::Whole);
    let definitions: Vec<Definition> = parts
        .into_iter()
        .cloned()
        .chain(helper)
        .filter(|definition| !definition.site.tied && !definition.site.is_data)
        .collect();
    definitions.iter().find_map(|it| context.uncommitted(&it.site.file)).map_or(Ok(definitions), Err)
}

/// The application's commit that replaced the link's text, or one of its ids, classes or quoted values.
fn rename_of(context: &Context, link: &Link) -> Option<Rename> {
    let value = link.value()?;
    let pieces = regex!(r#"[#.]([\w-]+)|["']([^"']+)["']|=([\w-]+)\]"#)
        .captures_iter(value)
        .filter(|_| matches!(link, Link::Selector(..)));
    let pieces = pieces.filter_map(|piece| Some(piece.iter().skip(1).flatten().next()?.as_str()));
    std::iter::once(value).chain(pieces).find_map(|piece| context.tree.rename_of(piece))
}

fn not_found(miss: &Miss) -> Refusal {
    Reason::SiteNotFound
        .because(format!("No editable definition of {} was found in the test sources.", ticked(&miss.locator)))
}

fn places(sites: &[&Site]) -> String {
    sites.iter().take(8).map(|site| format!("{}:{}", site.file, site.line)).collect::<Vec<_>>().join(", ")
}
