mod context;
mod links;
mod proof;
mod traps;
mod unaided;
mod upgrades;
mod whole_change;
mod writing;

use super::*;
use crate::base::settings::Grade;
use crate::rules::judge::*;
use crate::web::recording::green_run::{GreenRun, Hit};

/// A locator that fails on the page `new`. `old` is the page of the green run, if there was one.
#[derive(Default, Clone, Copy)]
struct Broken<'a> {
    locator: &'a str,
    action: &'a str,
    variable: &'a str,
    old: Option<&'a str>,
    new: &'a str,
    is_selenium: bool,
    rename: Option<(&'a str, &'a str)>,
}

impl Broken<'_> {
    fn judged<T>(&self, read: impl Fn(&Judge, &Locator, Finding) -> T) -> T {
        let (locator, page) = (Locator::parse(self.locator), Page::from_html(self.new));
        let action = Action::named(self.action);
        let run = self.old.map(|html| {
            let page = Page::from_html(html);
            let mut targets: Vec<_> =
                page.find_likely(&locator.links).expect(self.locator).iter().map(|it| it.id).collect();
            targets.truncate(if action.wants_list() { usize::MAX } else { 1 });
            let hit = Hit { locator: locator.key(), action: action.clone(), targets, ..Hit::default() };
            GreenRun { hits: vec![hit], pages: vec![page], ..GreenRun::default() }
        });
        let judge = |link| {
            Judge::new(Case {
                scene: Scene {
                    page: &page,
                    locator: &locator,
                    link,
                    action: &action,
                    is_playwright: !self.is_selenium,
                },
                green: run.as_ref().map(|run| Green { run, hit: &run.hits[0], locator: &locator }),
                hints: Hints { variable: self.variable, rename: self.rename, ..Hints::default() },
                is_ambiguous: page.find(&locator.links).is_some_and(|found| found.len() > 1),
                other_run: None,
                sent: None,
            })
        };
        let judges = suspects(&locator, Some(&page), run.is_some()).into_iter().map(judge);
        let findings = judges.map(|judge| (find(&judge, 1, &|_| true), judge));
        let (finding, judge) = findings.min_by_key(|(it, _)| (it.approved.is_empty(), it.offers.is_empty())).unwrap();
        read(&judge, &locator, finding)
    }

    /// The approved locator, a question's after a question mark, or the reason for a refusal after an exclamation mark.
    fn answer(&self) -> String {
        self.judged(|judge, locator, finding| match (finding.approved.first(), finding.offers.first()) {
            (Some(approval), _) => locator.splice(approval.replaced(), approval.links()).to_string(),
            (None, Some(offer)) => format!("? {}", locator.splice(judge.replaced(), &offer.links)),
            (None, None) => format!("! {}", finding.refusal.reason),
        })
    }

    fn grade_of(&self, proposal: &str, proposer: Proposer) -> Option<Grade> {
        self.judged(|judge, _, _| match judge.decide(&Locator::parse(proposal).links, proposer) {
            Answer::Approved(approval) => Some(approval.grade()),
            _ => None,
        })
    }
}

/// The locator that is approved with no baseline, or an empty text.
fn inferred(locator: &str, variable: &str, action: &str, new: &str) -> String {
    let answer = Broken { locator, action, variable, new, ..Broken::default() }.answer();
    if answer.starts_with(['?', '!']) { String::new() } else { answer }
}

fn after<'a>(locator: &'a str, action: &'a str, old: &'a str, new: &'a str) -> Broken<'a> {
    Broken { locator, action, old: Some(old), new, ..Broken::default() }
}
