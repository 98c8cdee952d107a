//! What the loop keeps between rounds: each failing test, and each locator definition under repair.

use super::aim::Plan;
use super::outcome::{Line, Refusal, Suggestion, Try};
use crate::locator::{Link, Locator};
use crate::page::screenshot::Screenshot;
use crate::queue::Issue;
use crate::runner::Test;
use crate::settings::Grade;
use crate::source::edit::{Definition, LocatorEdit};
use std::cell::RefCell;
use std::rc::Rc;

pub type CaseId = usize;
pub type FixId = usize;

/// One failing test.
pub struct Case {
    pub issue: Issue,
    pub test: Test,
    /// The test's own code, for the model.
    pub source: String,
    pub state: State,
    /// It was seen to fail on untouched code.
    pub has_failed_here: bool,
    /// The fixes that it depends on, in the order that it met them.
    pub path: Vec<FixId>,
    /// Where the locator that the build failed on is likeliest to be defined.
    pub site: Option<Line>,
    /// Of its last failure.
    pub screenshot: RefCell<Option<Rc<Screenshot>>>,
}

#[derive(Debug, Clone)]
pub enum State {
    /// Not yet reproduced, or waiting for room under the cap.
    Waiting,
    /// To be run with the edit of its last fix.
    Pending,
    /// Another test stands for it.
    Spared,
    Passed,
    Stopped(Setback),
}

#[derive(Debug, Clone)]
pub struct Setback {
    pub refusal: Refusal,
    /// The last fix's own locator failed, as against something after it.
    pub is_at_locator: bool,
}

impl State {
    pub fn refused(refusal: Refusal) -> Self {
        Self::Stopped(Setback { refusal, is_at_locator: false })
    }

    pub fn is_passed(&self) -> bool {
        matches!(self, Self::Passed)
    }
}

/// Tests that miss the same locator, of which the first was seen to miss it here.
pub struct Waiting {
    pub plan: Plan,
    pub cases: Vec<CaseId>,
}

/// One locator definition, however many tests it blocks.
pub struct Fix {
    /// One for each page, or each set of arguments, that it failed with.
    pub plans: Vec<Plan>,
    pub proposal: Option<Proposal>,
    pub tries: Vec<Try>,
    pub ended: Option<Refusal>,
    pub suggestion: Option<Suggestion>,
    /// A reply was cut off, so the next request asks for less.
    pub wants_excerpt: bool,
}

pub struct Proposal {
    pub edit: LocatorEdit,
    pub grade: Grade,
    pub evidence: String,
    /// What it hits on the first plan's page.
    pub element: Option<usize>,
    /// A test has been seen to get past the locator with it.
    pub got_further: bool,
}

impl Fix {
    pub fn new(plan: Plan) -> Self {
        Self {
            plans: vec![plan],
            proposal: None,
            tries: Vec::new(),
            ended: None,
            suggestion: None,
            wants_excerpt: false,
        }
    }

    pub fn definition(&self) -> &Definition {
        &self.plans[0].definition
    }

    pub fn needs_proposal(&self) -> bool {
        self.proposal.is_none() && self.ended.is_none()
    }

    /// The old links and the new ones, as they come out at run time for each plan.
    pub fn substitutions(&self) -> Vec<(&[Link], Vec<Link>)> {
        let Some(proposal) = &self.proposal else { return Vec::new() };
        let definitions = self.plans.iter().map(|plan| &plan.definition);
        definitions
            .filter_map(|definition| Some((definition.old_links(), definition.read(proposal.edit.code()).ok()?)))
            .collect()
    }

    pub fn is_used_by(&self, locator: &Locator) -> bool {
        self.substitutions().iter().any(|(_, new)| locator.position(new).is_some())
    }

    /// The locator as it was before this fix.
    pub fn undo(&self, locator: &Locator) -> Locator {
        self.substitutions().iter().fold(locator.clone(), |locator, (old, new)| locator.replace(new, old))
    }
}
