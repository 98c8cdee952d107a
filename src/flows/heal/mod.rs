//! The batch loop. It works in rounds over a set of edits, and the checkout is untouched between runs.

mod aim;
mod ask_model;
mod baselines;
mod conclude;
mod confirm;
mod examine;
mod identity;
pub mod outcome;
mod propose;
mod question;
mod repair;
mod reproduce;
mod state;
mod trial;
mod verify;

use crate::adapters::checkout::history::History;
use crate::adapters::checkout::{self, Checkout, FileEdit};
use crate::adapters::model::Model;
use crate::adapters::queue::Taken;
use crate::adapters::store::Store;
use crate::base::secrets::Redactor;
use crate::base::settings::Settings;
use crate::base::text::{count, excerpt};
use crate::base::timings::Timings;
use crate::rules::edit::{Definition, SourceFile};
use crate::rules::precedent::{Precedents, site_of};
use crate::rules::usage::Usage;
use crate::suite::report::Status;
use crate::suite::runner::{self, Application, Purpose, Rerun, Test};
use crate::suite::source::Suite;
use crate::web::locator::symptom::{Sign, Symptom};
use anyhow::{Result, bail};
use baselines::Baselines;
use outcome::{Outcome, Reason, Refusal};
use state::{Case, CaseId, Fix, FixId, State, Target, Waiting};
use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::time::Instant;
use tracing::{info, warn};

pub struct Job<'a> {
    pub taken: &'a Taken,
    pub checkout: &'a Checkout,
    pub settings: &'a Settings,
    pub precedents: &'a Precedents,
    pub model: Option<Model>,
    /// The edits will stay in the working tree, so a file's uncommitted changes do no harm.
    pub may_edit_uncommitted: bool,
    pub repairs: &'a [crate::rules::diagnosis::FailureKind],
    pub timings: &'a Timings,
}

struct Batch<'a> {
    taken: &'a Taken,
    checkout: &'a Checkout,
    settings: &'a Settings,
    precedents: &'a Precedents,
    timings: &'a Timings,
    may_edit_uncommitted: bool,
    repairs: &'a [crate::rules::diagnosis::FailureKind],
    branch: Option<String>,
    suite: Suite,
    files: RefCell<HashMap<String, Rc<SourceFile>>>,
    history: OnceCell<History>,
    baselines: Baselines<'a>,
    redactor: RefCell<Redactor>,
    runner: runner::Context<'a>,
    model: Option<Model>,
    model_failure: Option<String>,
    model_usage: Usage,
    cases: Vec<Case>,
    waiting: Vec<Waiting>,
    fixes: Vec<Fix>,
    related: Vec<confirm::Related>,
    is_confirming: bool,
}

/// An error means that the work could not be done, and that the handoff should wait for the next run.
pub fn heal(job: Job) -> Result<Outcome> {
    let (started, timings) = (Instant::now(), job.timings);
    let queued = count(job.taken.handoff.automation_issues.len(), "failure");
    let mut batch = Batch::new(job)?;
    let groups = timings.step("locate", &queued, || batch.take_in());
    let _application =
        (!groups.is_empty()).then(|| Application::start(&batch.checkout.root, batch.settings)).transpose()?;
    batch.reproduce(groups)?;
    loop {
        batch.settle();
        if started.elapsed().as_secs() >= batch.settings.batch_timeout_s {
            batch.give_up_unfinished(
                &Reason::OutOfTime.because("The batch used up `batch_timeout_s` before this test was healed."),
            );
            break;
        }
        batch.admit();
        batch.propose()?;
        let pending: Vec<CaseId> =
            (0..batch.cases.len()).filter(|case| matches!(batch.cases[*case].state, State::Pending)).collect();
        if !pending.is_empty() {
            batch.verify(&pending)?;
        } else if !batch.make_room() {
            break;
        }
    }
    batch.confirm()?;
    let outcome = batch.conclude();
    let lacked_model = outcome.needs_review.iter().any(|review| review.refusal.reason == Reason::ModelUnreachable);
    if let Some(cause) = batch.model_failure.filter(|_| outcome.fixes.is_empty() && lacked_model) {
        bail!("the model is out of reach, and the evidence alone gives no fix: {cause}");
    }
    Ok(outcome)
}

impl<'a> Batch<'a> {
    fn new(job: Job<'a>) -> Result<Self> {
        let Job { taken, checkout, settings, precedents, model, may_edit_uncommitted, repairs, timings } = job;
        let branches = checkout::Branches::of(checkout.git.as_ref(), settings, taken.handoff.branch.as_deref());
        let store = Store::open_if_present(&checkout.home).unwrap_or_else(|error| {
            warn!("{error:#}");
            None
        });
        Ok(Self {
            taken,
            checkout,
            settings,
            precedents,
            timings,
            may_edit_uncommitted,
            repairs,
            suite: Suite::open(&checkout.root)?,
            files: RefCell::default(),
            history: OnceCell::new(),
            baselines: Baselines::new(store, branches.for_baselines(), &taken.evidence),
            branch: branches.built,
            redactor: RefCell::new(Redactor::from_environment()),
            runner: runner::Context::new(&checkout.root, settings),
            model,
            model_failure: None,
            model_usage: Usage::default(),
            cases: Vec::new(),
            waiting: Vec::new(),
            fixes: Vec::new(),
            related: Vec::new(),
            is_confirming: false,
        })
    }

    /// Opens fixes up to the cap. Tests that are part-way through go first; then it goes by kind, and by how many are blocked.
    fn admit(&mut self) {
        let mut waiting = std::mem::take(&mut self.waiting);
        waiting.sort_by_key(|it| {
            (self.cases[it.cases[0]].path.is_empty(), it.target.kind(), std::cmp::Reverse(it.cases.len()))
        });
        for Waiting { target, cases } in waiting {
            let is_proposed =
                || matches!(&target, Target::Locator(plan) if self.proposed_at(&plan.definition).is_some());
            let id = match (0..self.fixes.len()).find(|id| self.is_taken(*id, &target)) {
                Some(id) if self.cases[cases[0]].path.contains(&id) => {
                    self.refuse(
                        &cases,
                        &Reason::FailsLater.because(format!("With the edit, the test fails:\n{}", target.error())),
                    );
                    continue;
                }
                Some(id) => id,
                None if self.has_room() || is_proposed() => {
                    self.fixes.push(Fix::default());
                    self.fixes.len() - 1
                }
                None => {
                    self.waiting.push(Waiting { target, cases });
                    continue;
                }
            };
            self.fixes[id].join(target);
            let sampled =
                self.cases_of(id).iter().filter(|case| !matches!(self.cases[**case].state, State::Spared)).count();
            for (index, case) in cases.into_iter().enumerate() {
                let is_sampled =
                    index == 0 || (sampled + index < self.settings.max_tests_per_fix && self.may_rerun(case));
                self.cases[case].path.push(id);
                self.cases[case].state = self.fixes[id]
                    .ended
                    .clone()
                    .map_or(if is_sampled { State::Pending } else { State::Spared }, State::refused);
            }
        }
    }

    /// A fix that lost its tests to an earlier rollback has no claim on its definition.
    fn is_taken(&self, id: FixId, target: &Target) -> bool {
        let fix = &self.fixes[id];
        fix.is_for(target) && (fix.ended.is_none() || !self.cases_of(id).is_empty())
    }

    fn has_room(&self) -> bool {
        let is_new = |fix: &&Fix| {
            fix.ended.is_none() && fix.plans.first().is_none_or(|it| self.proposed_at(&it.definition).is_none())
        };
        self.fixes.iter().filter(is_new).count() + self.precedents.places_taken < self.settings.max_fixes
    }

    /// The code that an open pull request has for this definition.
    fn proposed_at(&self, definition: &Definition) -> Option<&'a str> {
        self.precedents.proposed_at(&site_of(definition))
    }

    /// With nothing to run and the cap full, gives up one waiting locator, which may free the fixes that led to it.
    fn make_room(&mut self) -> bool {
        let is_unsettled = self.standing().iter().any(|id| !self.is_alive(*id));
        if is_unsettled || (self.has_room() && !self.waiting.is_empty()) {
            return true;
        }
        let last_follow_up = self.waiting.iter().rposition(|it| !self.cases[it.cases[0]].path.is_empty());
        let Some(index) = last_follow_up.or(self.waiting.len().checked_sub(1)) else { return false };
        let cases = self.waiting.remove(index).cases;
        self.refuse(&cases, &self.over_cap());
        true
    }

    fn over_cap(&self) -> Refusal {
        Reason::OverCap.because(format!(
            "Healing this test would take the {} over its {} (`max_fixes`); a later run will take it.",
            if self.precedents.places_taken == 0 { "batch" } else { "open pull request" },
            count(self.settings.max_fixes, "fix")
        ))
    }

    fn give_up_unfinished(&mut self, refusal: &Refusal) {
        let unfinished: Vec<CaseId> = (0..self.cases.len())
            .filter(|case| matches!(self.cases[*case].state, State::Pending | State::Waiting))
            .collect();
        self.refuse(&unfinished, refusal);
        self.fixes.iter_mut().filter(|fix| fix.needs_proposal()).for_each(|fix| fix.ended = Some(refusal.clone()));
    }

    fn cases_of(&self, id: FixId) -> Vec<CaseId> {
        (0..self.cases.len()).filter(|case| self.cases[*case].path.contains(&id)).collect()
    }

    fn refuse(&mut self, cases: &[CaseId], refusal: &Refusal) {
        for case in cases {
            self.cases[*case].state = State::refused(refusal.clone());
        }
    }

    fn end(&mut self, id: FixId, refusal: Refusal) {
        let pending: Vec<CaseId> =
            self.cases_of(id).into_iter().filter(|case| matches!(self.cases[*case].state, State::Pending)).collect();
        self.refuse(&pending, &refusal);
        self.fixes[id].ended = Some(refusal);
    }

    fn note(&self, text: &str) {
        info!("{:12}{}", "", crate::base::text::clip(&self.redactor.borrow().redact(text), 300));
    }

    fn file_edits(&self, fixes: &[FixId]) -> Vec<FileEdit> {
        let mut by_file = BTreeMap::new();
        for (file, edit) in fixes.iter().flat_map(|id| self.fixes[*id].edits()) {
            by_file.entry(&file.path).or_insert((file, Vec::new())).1.push(edit);
        }
        by_file
            .into_values()
            .map(|(file, edits)| FileEdit {
                file: file.path.clone(),
                original: file.bytes.clone(),
                edited: file.bytes_with(edits),
            })
            .collect()
    }

    /// Runs tests with these fixes in place. "Could not run" is an error, and never a verdict on a fix.
    fn run(&self, tests: &[Test], fixes: &[FixId], purpose: Purpose) -> Result<Rerun> {
        let edits = self.file_edits(fixes);
        let _stale = runner::StaleOutput::of(&self.checkout.root, edits.iter().map(|edit| edit.file.as_str()));
        let rerun = self.checkout.with_edits(&edits, || self.runner.run(tests, purpose))?;
        crate::suite::recorded::learn_secrets(&rerun.run, &mut self.redactor.borrow_mut())?;
        let redact = |text: &str| self.redactor.borrow().redact_log(text);
        if let Some(error) = rerun.run.errors.first() {
            bail!("the tests could not run: {}", redact(error));
        }
        let failures = || rerun.run.results.iter().filter(|result| result.status == Status::Failed);
        let unreachable: Vec<_> =
            failures().filter(|result| Symptom::read(&result.error).kind == Sign::Unreachable).collect();
        // A few may be those tests' own trouble, such as a mail server.
        if let Some(result) = unreachable.first().filter(|_| unreachable.len() * 2 > rerun.run.results.len()) {
            bail!("the application or the browser is out of reach: {}", redact(&excerpt(&result.error)));
        }
        // Only a set-up that failed leaves every wanted test unrun beside a failure.
        let has_run =
            |test: &Test| rerun.run.result_of(&test.id).is_some_and(|result| result.status != Status::Skipped);
        if let Some(setup) = failures().next().filter(|_| !tests.iter().any(has_run)) {
            bail!("the tests could not run, since {} failed first: {}", setup.id, redact(&excerpt(&setup.error)));
        }
        Ok(rerun)
    }
}
