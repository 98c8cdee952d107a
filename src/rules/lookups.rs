//! The lookups of a failing run, beside those of the last green one.

use super::finding::{self, Finding};
use super::judge::{Case, Green, Judge, Pages};
use crate::base::secrets::Redactor;
use crate::web::locator::Locator;
use crate::web::locator::symptom::{Sign, Symptom};
use crate::web::page::{Node, Page};
use crate::web::recording::green_run::{GreenRun, Hit};
use crate::web::recording::{Action, Recording, Sight, Step, StepStatus};
use crate::web::relocate::Scene;
use crate::web::relocate::infer::Hints;

/// Each costs a search of its page.
const MOST_DIFFERENCES: usize = 4;

#[derive(Clone, Copy)]
pub struct Lookups<'a, 'g> {
    pub recording: &'a Recording,
    pub green: Option<&'g GreenRun>,
    pub test_name: &'g str,
    pub redactor: &'g Redactor,
}

/// Only where the page shows it.
pub fn found_nothing(step: &Step) -> bool {
    let matches_nothing = |sight: &Sight| {
        sight.targets.is_empty() && sight.page.find_even_hidden(&step.locator.links).is_some_and(|it| it.is_empty())
    };
    step.outcome == StepStatus::Missed
        || ((step.outcome != StepStatus::Passed || step.expects_absence || step.action.takes_no_element())
            && step.sight().is_some_and(matches_nothing))
}

/// Whether the locator now falls on a hidden twin of `before`, the element that it hit in the green run.
pub fn meets_hidden_twin(page: &Page, locator: &Locator, before: Option<Node>) -> bool {
    let Some(before) = before.filter(|it| !it.is_hidden()) else { return false };
    let matches = page.find_even_hidden(&locator.links).unwrap_or_default();
    matches.first().is_some_and(|it| it.is_hidden()) && Pages::new(before.page, page).is_hidden_twin(before, &matches)
}

impl<'a, 'g> Lookups<'a, 'g> {
    /// What the same use of the step's locator hit in the green run.
    pub fn hit_before(self, step: &Step) -> Option<&'g Hit> {
        let uses =
            self.recording.steps.iter().filter(|it| it.outcome == StepStatus::Passed && it.locator == step.locator);
        self.green?.hit(&step.locator, uses.filter(|it| it.started < step.started).count())
    }

    fn met_hidden_twin(self, step: &Step) -> bool {
        let before = self.green.zip(self.hit_before(step)).map(|(run, hit)| run.elements_of(hit)[0]);
        step.sight().is_some_and(|sight| meets_hidden_twin(&sight.page, &step.locator, before))
    }

    /// The miss behind a failure that does not name it: one that a helper caught, a list that came back empty, or a
    /// hidden twin in the element's stead. `thrown` is the step that the error names.
    pub fn first_difference(self, told: &Symptom, thrown: Option<&'a Step>) -> Option<(Symptom, &'a Step)> {
        let is_thrown = |step: &Step| thrown.is_some_and(|it| std::ptr::eq(it, step));
        let steps = &self.recording.steps;
        let end = steps.iter().position(is_thrown).map_or(steps.len(), |at| at + usize::from(told.missed().is_none()));
        let worked_at_times = |step: &Step| {
            let mut uses = steps.iter().filter(|it| it.locator == step.locator && !it.expects_absence);
            uses.any(|it| it.outcome == StepStatus::Passed && !found_nothing(it))
        };
        let is_named = |step: &Step| thrown.is_some_and(|it| it.locator == step.locator) && told.missed().is_some();
        let is_last =
            |step: &Step| is_thrown(step) || (thrown.is_none() && std::ptr::eq(step, &raw const steps[end - 1]));
        let mut seen = std::collections::HashSet::new();
        let differing = steps[..end].iter().filter(|step| {
            !step.expects_absence
                && !is_named(step)
                && self.hit_before(step).is_some()
                && if found_nothing(step) {
                    seen.insert(&step.locator) && !worked_at_times(step)
                } else {
                    is_last(step) && self.met_hidden_twin(step)
                }
        });
        // Tests look for banners that may not be there, so a miss on the way counts only if its element lives on.
        let explains = |step: &&Step| {
            self.search(step).is_some_and(|it| !it.approved.is_empty() || (is_last(step) && !it.offers.is_empty()))
        };
        let step = differing.take(MOST_DIFFERENCES).find(explains)?;
        Some((Symptom { kind: Sign::NotFound, locator: Some(step.locator.clone()) }, step))
    }

    /// What the search and the judge make of a miss, as they would in a heal.
    pub fn search(self, step: &Step) -> Option<Finding> {
        let (page, locator, hit) = (&*step.sight()?.page, &step.locator, self.hit_before(step));
        let green = self.green.zip(hit).map(|(run, hit)| Green { run, hit, locator });
        let action = hit.filter(|_| !step.action.is_known() || self.met_hidden_twin(step));
        let action = action.map_or(&step.action, |hit| &hit.action);
        let masked = green.and_then(|green| green.run.masked_like(green.hit, page, self.redactor));
        let green_locators = self.green.map(GreenRun::locators).unwrap_or_default();
        let hints = Hints { test: self.test_name, green_locators, ..Hints::default() };
        search_page(masked.as_ref().unwrap_or(page), locator, action, self.recording.is_playwright, green, &hints)
    }
}

/// The best finding for any link of the locator.
pub fn search_page<'a>(
    page: &'a Page,
    locator: &'a Locator,
    action: &'a Action,
    is_playwright: bool,
    green: Option<Green<'a>>,
    hints: &Hints<'a>,
) -> Option<Finding> {
    let mut unproven = Vec::new();
    for link in finding::suspects(locator, Some(page), green.is_some()) {
        let (scene, hints) = (Scene { page, locator, link, action, is_playwright }, hints.clone());
        let judge = Judge::new(Case { scene, green, hints, is_ambiguous: false, other_run: None, sent: None });
        let finding = finding::find(&judge, 1, &|_| true);
        if !finding.approved.is_empty() {
            return Some(finding);
        }
        unproven.push(finding);
    }
    unproven.into_iter().min_by_key(|finding| finding.offers.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_twin(new: &str) -> bool {
        let page = |nav: &str| Page::from_html(&format!("<h1>Shop</h1><nav>{nav}</nav><p>Welcome</p>"));
        let (old, locator) = (page("<a href=/account>Account</a>"), Locator::parse("nav a"));
        meets_hidden_twin(&page(new), &locator, old.elements().find(|it| it.tag() == "a"))
    }

    #[test]
    fn a_copy_for_small_screens_is_a_twin_and_a_link_that_moved_into_its_menu_is_not() {
        let hidden = "<ul hidden><li><a href=/account>Account</a></ul>";
        assert!(is_twin(&format!("{hidden}<a href=/account>Account</a>")));
        assert!(!is_twin(&format!("<button>Account</button>{hidden}")));
        assert!(!is_twin(hidden));
        assert!(is_twin("<ul hidden><li><a href=/plans>Account plans</a></ul>"));
    }
}
