//! What the loop keeps between rounds: each failing test, and each fix under way.

use super::aim::Plan;
use super::outcome::{Line, Refusal, Try};
use super::repair::Repair;
use crate::adapters::queue::Issue;
use crate::base::settings::Grade;
use crate::base::test_id::TestId;
use crate::rules::diagnosis::FailureKind;
use crate::rules::edit::{Definition, Edit, SourceFile};
use crate::rules::judge::Approval;
use crate::suite::runner::Test;
use crate::web::locator::{Link, Locator};
use crate::web::recording::screenshot::Screenshot;
use crate::web::recording::test_data::{exchange, other_values};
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
    /// It was seen to fail on untouched code, or its old locator was seen to miss where the new one hit.
    pub has_failed_here: bool,
    /// The build's own recording stood for its reproduction.
    pub is_recorded: bool,
    /// What stopped it after the breaks that it was helped past, and would stop it with their edits too.
    pub dead_end: Option<Refusal>,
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

impl Case {
    /// The source and a report may each leave out a part of the name.
    pub fn is(&self, test: &TestId) -> bool {
        self.test.id.names(test) || test.names(&self.test.id)
    }
}

impl State {
    pub fn refused(refusal: Refusal) -> Self {
        Self::Stopped(Setback { refusal, is_at_locator: false })
    }

    pub fn is_passed(&self) -> bool {
        matches!(self, Self::Passed)
    }
}

pub enum Target {
    Locator(Box<Plan>),
    Other(Box<Repair>),
}

/// Tests that fail for one cause, of which the first was seen to fail here.
pub struct Waiting {
    pub target: Target,
    pub cases: Vec<CaseId>,
    /// It may be one of several breaks that one run showed of the first test.
    pub is_scouted: bool,
}

/// One locator definition with its copies, or one other cause, however many tests it blocks.
#[derive(Default)]
pub struct Fix {
    /// For a locator: one for each page, or each set of arguments, that it failed with.
    pub plans: Vec<Plan>,
    /// For anything else.
    pub repair: Option<Repair>,
    pub proposal: Option<Proposal>,
    pub tries: Vec<Try>,
    pub ended: Option<Refusal>,
    /// How many of the tries were a model's replies that were never run.
    pub turned_down: usize,
    /// What a model proposed and the judge left to a person.
    pub models_candidates: Vec<Candidate>,
    pub asked: Option<Asked>,
    /// A reply was cut off, so the next request asks for less.
    pub wants_excerpt: bool,
    /// Only the first try takes twins along.
    pub has_sought_twins: bool,
    /// Where the old locator stays, since nothing shows that it meant this element.
    pub other_copies: Vec<Line>,
}

/// Another place that spells a fix's old locator.
pub struct Copy {
    pub definition: Definition,
    pub edit: Edit,
    /// Those that reach it.
    pub tests: Vec<Test>,
    /// No green run shows its element, so its test has to be seen to use it.
    pub needs_use: bool,
}

/// The question that a fix ended with.
pub struct Asked {
    pub doubt: String,
    pub candidates: Vec<Candidate>,
}

/// Code that a person may accept, and what it hits on the first plan's page.
#[derive(Clone)]
pub struct Candidate {
    pub code: String,
    pub element: Option<usize>,
}

pub struct Proposal {
    /// A locator has exactly one.
    pub edits: Vec<(Rc<SourceFile>, Edit)>,
    /// Of a locator.
    pub approval: Option<Approval>,
    pub copies: Vec<Copy>,
    pub grade: Grade,
    pub evidence: String,
    /// What it hits on the first plan's page.
    pub element: Option<usize>,
    /// A test has been seen to get past the locator with it.
    pub got_further: bool,
    pub accepted_by: Option<String>,
    /// A person accepted it, and the judge would have approved it anyway.
    pub is_proven_too: bool,
}

impl Target {
    pub fn kind(&self) -> FailureKind {
        match self {
            Self::Locator(_) => FailureKind::SelectorDrift,
            Self::Other(repair) => repair.diagnosis.kind,
        }
    }

    pub fn error(&self) -> &str {
        match self {
            Self::Locator(plan) => &plan.miss.error,
            Self::Other(repair) => &repair.error,
        }
    }
}

impl Proposal {
    pub fn new(edits: Vec<(Rc<SourceFile>, Edit)>, grade: Grade, evidence: String) -> Self {
        Self {
            edits,
            approval: None,
            copies: Vec::new(),
            grade,
            evidence,
            element: None,
            got_further: false,
            accepted_by: None,
            is_proven_too: false,
        }
    }

    pub fn code(&self) -> String {
        match &self.edits[..] {
            [(_, only)] => only.code().to_owned(),
            several => several.iter().map(|(_, edit)| edit.code().trim()).collect::<Vec<_>>().join(" … "),
        }
    }
}

impl Fix {
    pub fn join(&mut self, target: Target) {
        match (target, &mut self.repair) {
            (Target::Locator(plan), _) => self.plans.push(*plan),
            (Target::Other(repair), None) => self.repair = Some(*repair),
            (Target::Other(repair), Some(known)) => {
                // The new test's own code may have to follow the fields too.
                if known.diagnosis.kind != FailureKind::Timing {
                    self.proposal = None;
                }
                known.join(*repair);
            }
        }
    }

    pub fn is_for(&self, target: &Target) -> bool {
        match target {
            Target::Locator(plan) => self.plans.first().is_some_and(|own| own.definition.overlaps(&plan.definition)),
            Target::Other(repair) => self.repair.as_ref().is_some_and(|own| own.key == repair.key),
        }
    }

    pub fn kind(&self) -> FailureKind {
        self.repair.as_ref().map_or(FailureKind::SelectorDrift, |repair| repair.diagnosis.kind)
    }

    /// Only for a locator.
    pub fn definition(&self) -> &Definition {
        &self.plans[0].definition
    }

    pub fn site(&self) -> Line {
        self.repair.as_ref().map_or_else(|| (&self.definition().site).into(), |repair| repair.site.clone())
    }

    /// The old code, or what is wrong.
    pub fn subject(&self) -> String {
        self.repair.as_ref().map_or_else(|| self.definition().code().to_owned(), |it| it.diagnosis.kind.to_string())
    }

    pub fn edits(&self) -> impl Iterator<Item = &(Rc<SourceFile>, Edit)> {
        self.proposal.iter().flat_map(|proposal| &proposal.edits)
    }

    pub fn copies(&self) -> impl Iterator<Item = &Copy> {
        self.proposal.iter().flat_map(|proposal| &proposal.copies)
    }

    /// One that is not edited is listed.
    pub fn take_copy(&mut self, copy: Copy, is_edited: bool) {
        match &mut self.proposal {
            Some(proposal) if is_edited => proposal.copies.push(copy),
            _ => self.other_copies.push((&copy.definition.site).into()),
        }
    }

    /// Whether there was any.
    pub fn drop_copies(&mut self, is_meant: impl Fn(&Copy) -> bool) -> bool {
        let Some(proposal) = &mut self.proposal else { return false };
        let dropped: Vec<Copy> = proposal.copies.extract_if(.., |copy| is_meant(copy)).collect();
        self.other_copies.extend(dropped.iter().map(|copy| Line::from(&copy.definition.site)));
        !dropped.is_empty()
    }

    pub fn needs_proposal(&self) -> bool {
        self.proposal.is_none() && self.ended.is_none()
    }

    /// The old links and the new ones, as they come out at run time for each plan. Where a test makes its data up,
    /// they have the values of `locator`.
    pub fn substitutions_in(&self, locator: &Locator) -> Vec<(Vec<Link>, Vec<Link>)> {
        let Some(proposal) = &self.proposal else { return Vec::new() };
        let of_plan = |Plan { definition, miss, .. }: &Plan| {
            let (old, new) = (definition.old_links(), definition.read(&proposal.code()).ok()?);
            let data: Vec<String> = miss.data.iter().filter(|it| !definition.code().contains(*it)).cloned().collect();
            let key = |links: &[Link]| Locator::new(links.to_vec()).key();
            let values_beside = |links: &[Link]| {
                locator.links.windows(links.len().max(1)).find_map(|window| {
                    other_values(&key(links), &data, &key(window), &|it| miss.typed.borrow().contains(it))
                })
            };
            let pairs = if data.is_empty() { None } else { values_beside(&new).or_else(|| values_beside(old)) };
            let pairs = pairs.unwrap_or_default();
            let exchanged = exchange(&pairs);
            let filled = |links: &[Link]| links.iter().map(|it| it.map_values(&mut |value| exchanged(value))).collect();
            Some((filled(old), filled(&new)))
        };
        self.plans.iter().filter_map(of_plan).collect()
    }

    pub fn is_used_by(&self, locator: &Locator) -> bool {
        self.substitutions_in(locator).iter().any(|(_, new)| locator.position(new).is_some())
    }

    /// The locator as it was before this fix.
    pub fn undo(&self, locator: &Locator) -> Locator {
        self.substitutions_in(locator).iter().fold(locator.clone(), |locator, (old, new)| locator.replace(new, old))
    }
}
