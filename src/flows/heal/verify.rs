//! Runs the pending tests with every edit in place, and reads what each result says of its fix.

use super::Batch;
use super::examine::Failure;
use super::outcome::{Reason, Refusal, Try};
use super::state::{Asked, Candidate, Case, CaseId, FixId, Setback, State};
use crate::base::settings::Grade;
use crate::base::text::count;
use crate::suite::report::{Status, TestResult, TestRun};
use crate::suite::runner::{Purpose, Test};
use crate::suite::source::Query;
use crate::web::recording::Recording;
use anyhow::Result;

impl Batch<'_> {
    pub(super) fn verify(&mut self, pending: &[CaseId]) -> Result<()> {
        let tests: Vec<Test> = pending.iter().map(|case| self.cases[*case].test.clone()).collect();
        let edited: Vec<FixId> = (0..self.fixes.len()).filter(|id| self.fixes[*id].proposal.is_some()).collect();
        let detail = format!("{} with {}", count(tests.len(), "test"), count(edited.len(), "edit"));
        let rerun = match self.timings.step("verify", &detail, || self.run(&tests, &edited, Purpose::Evidence)) {
            Ok(rerun) => rerun,
            Err(error) => return self.blame_build_failure(pending, error),
        };
        let mut faults = Vec::new();
        for (case, test) in pending.iter().zip(&tests) {
            match rerun.run.result_of(&test.id) {
                Some(result) => faults.extend(self.judge(*case, result).err()),
                None => self.stop(*case, Reason::NotRun.because("With the edit, the test did not run."), true),
            }
        }
        self.credit_shared_set_up(pending, &rerun.run);
        // Last, so that no later pass revives a fix that one trace has shown to be wrong.
        for (id, refusal) in faults {
            self.discredit(id, &refusal);
        }
        Ok(())
    }

    /// A class's set-up runs once, and is recorded with its first test. That test's use stands for the others.
    fn credit_shared_set_up(&mut self, pending: &[CaseId], run: &TestRun) {
        for case in pending.iter().copied() {
            let Case { test, path, state, .. } = &self.cases[case];
            let has_passed = run.result_of(&test.id).is_some_and(|result| result.status == Status::Passed);
            let is_witness = |other: &Case| {
                other.state.is_passed()
                    && other.test.file.is_some()
                    && other.test.file == test.file
                    && other.path == *path
            };
            if has_passed
                && matches!(state, State::Stopped(_))
                && pending.iter().any(|other| is_witness(&self.cases[*other]))
            {
                self.cases[case].state = State::Passed;
            }
        }
    }

    /// The untouched code was built, so a compiler error in an edited file is the edit's. Anything else spends no try.
    fn blame_build_failure(&mut self, pending: &[CaseId], error: anyhow::Error) -> Result<()> {
        let output = format!("{error:#}");
        let mut is_blamed = false;
        for case in pending {
            let Some(id) = self.cases[*case].path.last() else { continue };
            let is_edited = |line: &&str| {
                self.fixes[*id].edits().any(|(file, _)| line.contains(file.path.rsplit('/').next().unwrap_or_default()))
            };
            let complaint =
                output.lines().filter(is_edited).find(|line| crate::suite::source::language::is_compile_error(line));
            if let Some(complaint) = complaint {
                self.stop(*case, Reason::TriesFailed.because(format!("It does not compile: {complaint}")), true);
                is_blamed = true;
            }
        }
        if is_blamed { Ok(()) } else { Err(error) }
    }

    fn stop(&mut self, case: CaseId, refusal: Refusal, is_at_locator: bool) {
        self.cases[case].state = State::Stopped(Setback { refusal, is_at_locator });
    }

    /// The error names a fix that the trace shows to be wrong.
    fn judge(&mut self, case: CaseId, result: &TestResult) -> Result<(), (FixId, Refusal)> {
        let Some(id) = self.cases[case].path.last().copied() else { return Ok(()) };
        let recording = self.recording_of(result).filter(|recording| !recording.steps.is_empty());
        // Another test's fix may have carried this one past a second locator.
        let has_used = |other: &FixId| match &recording {
            Some(recording) => !self.uses(*other, recording).is_empty() && self.reaches(case, *other),
            None => {
                result.status == Status::Passed
                    && self
                        .suite
                        .tests_reaching(&self.fixes[*other].definition().site)
                        .iter()
                        .any(|test| test.names(&result.id))
            }
        };
        let others: Vec<FixId> = self
            .standing()
            .into_iter()
            .filter(|other| !self.cases[case].path.contains(other) && self.fixes[*other].repair.is_none())
            .filter(has_used)
            .collect();
        self.cases[case].path.splice(0..0, others);
        for used in self.cases[case].path.iter().copied() {
            if let Some(fault) =
                recording.as_ref().and_then(|recording| self.identity_fault(used, &result.id, recording))
            {
                return Err((
                    used,
                    Reason::WrongElement.because(format!("In the re-run of {}, {fault}.", result.id.short_name())),
                ));
            }
        }
        let has_run =
            self.fixes[id].repair.is_some() || recording.as_ref().is_none_or(|it| !self.uses(id, it).is_empty());
        match result.status {
            Status::Passed if has_run => self.cases[case].state = State::Passed,
            Status::Passed => self.stop(
                case,
                Reason::TriesFailed.because("The test passed without using the new locator, which proves nothing."),
                true,
            ),
            Status::Failed => self.judge_failure(case, id, result, recording.as_ref(), has_run),
            Status::Flaky => {
                self.stop(case, Reason::Unstable.because("With the edit, the test passed only on a retry."), true);
            }
            Status::Skipped | Status::ExpectedToFail => {
                self.stop(case, Reason::NotRun.because("With the edit, the test was skipped."), true);
            }
        }
        let got_further = !matches!(self.cases[case].state, State::Stopped(Setback { is_at_locator: true, .. }));
        if let Some(proposal) = &mut self.fixes[id].proposal {
            proposal.got_further |= got_further;
        }
        Ok(())
    }

    /// A recording shows a locator's value, which twins in other tests have too.
    fn reaches(&self, case: CaseId, id: FixId) -> bool {
        let (test, plan) = (&self.cases[case].test, &self.fixes[id].plans[0]);
        let query = Query { test: &test.id, test_file: test.file.as_deref(), error: "", locator: &plan.miss.locator };
        let edited = &plan.definition.site;
        self.suite.locate(&query).sites.iter().any(|it| it.reached && it.file == edited.file && it.span == edited.span)
    }

    fn judge_failure(
        &mut self,
        case: CaseId,
        id: FixId,
        result: &TestResult,
        recording: Option<&Recording>,
        has_run: bool,
    ) {
        let failure = Failure::new(result, recording, None);
        let fix = &self.fixes[id];
        let still_fails =
            |reason: Reason| reason.because(format!("With the edit, the test fails:\n{}", failure.excerpt()));
        let is_same_stop = fix.repair.as_ref().map(|repair| repair.stops.contains(&(case, failure.stop())));
        let is_past_locator = has_run && failure.locator.as_ref().is_none_or(|locator| !fix.is_used_by(locator));
        // What stops a test next may be of any kind.
        if is_same_stop.is_some() || (is_past_locator && !self.repairs.is_empty()) {
            let is_same_stop = is_same_stop == Some(true);
            return match self.plan(case, &failure) {
                Ok(next) if !is_same_stop || next.kind() != fix.kind() => self.enqueue(vec![case], Ok(next)),
                Err(refusal) if !is_same_stop => self.stop(case, refusal, false),
                _ => self.stop(case, still_fails(Reason::TriesFailed), true),
            };
        }
        let Some(locator) = failure.broken_locator() else {
            let is_at_locator = !has_run || failure.locator.as_ref().is_some_and(|locator| fix.is_used_by(locator));
            return self.stop(case, still_fails(Reason::FailsLater), is_at_locator);
        };
        let end_of_fix = fix.substitutions().iter().find_map(|(_, new)| Some(locator.position(new)? + new.len()));
        let broken = failure.page().and_then(|page| page.broken_link(&locator.links));
        let is_unchanged = fix.plans.iter().any(|plan| plan.miss.locator == *locator);
        match end_of_fix {
            Some(end) if broken.is_none_or(|broken| broken < end) => {
                // The next try has to hold on this page too.
                let miss = self.examine(case, &failure, &fix.undo(locator));
                let plan = miss
                    .and_then(|miss| self.aim(&miss, &failure.with_stack()))
                    .ok()
                    .filter(|plan| plan.definition.range == fix.definition().range);
                self.fixes[id].plans.extend(plan);
                self.stop(case, still_fails(Reason::TriesFailed), true);
            }
            None if !has_run || (is_unchanged && recording.is_none()) => {
                self.stop(case, still_fails(Reason::TriesFailed), true);
            }
            _ => self.enqueue(vec![case], self.plan(case, &failure)),
        }
    }

    /// Stops every test that leans on this fix, passing or not.
    pub(super) fn discredit(&mut self, id: FixId, refusal: &Refusal) {
        for case in self.cases_of(id) {
            if !matches!(self.cases[case].state, State::Spared) {
                self.cut_path(case, id);
                self.stop(case, refusal.clone(), true);
            }
        }
    }

    fn cut_path(&mut self, case: CaseId, last: FixId) {
        let path = &mut self.cases[case].path;
        path.truncate(path.iter().position(|id| *id == last).map_or(0, |at| at + 1));
        self.waiting.iter_mut().for_each(|waiting| waiting.cases.retain(|other| *other != case));
        self.waiting.retain(|waiting| !waiting.cases.is_empty());
    }

    /// Rolls back each edit that no test passes with or still waits on, for another try or for good.
    pub(super) fn settle(&mut self) {
        while let Some(id) =
            (0..self.fixes.len()).rev().find(|id| self.fixes[*id].proposal.is_some() && !self.is_alive(*id))
        {
            let cases = self.cases_of(id);
            let setbacks = cases.iter().filter_map(|case| match &self.cases[*case] {
                Case { state: State::Stopped(setback), path, .. } => {
                    Some((setback.refusal.clone(), setback.is_at_locator && path.last() == Some(&id)))
                }
                _ => None,
            });
            let (refusal, is_at_locator) =
                setbacks.min_by_key(|(_, is_at_locator)| *is_at_locator).unwrap_or((self.over_cap(), false));
            let fix = &mut self.fixes[id];
            let Some(proposal) = fix.proposal.take() else { continue };
            let (site, new) = (fix.site(), proposal.code());
            // A later failure may come from a wrong element, which only a model could choose anew.
            let may_be_wrong = self.model.is_some()
                && proposal.grade < Grade::Matched
                && !matches!(
                    refusal.reason,
                    Reason::OverCap | Reason::OutOfTime | Reason::Regression | Reason::OtherKind
                );
            if !is_at_locator && proposal.got_further && fix.repair.is_none() && proposal.accepted_by.is_none() {
                let doubt = format!("The edit got the test further, but no test passed with it. {}", refusal.detail);
                let candidates = vec![Candidate { code: new.clone(), element: proposal.element }];
                fix.asked = Some(Asked { doubt, candidates });
            }
            fix.tries.push(Try { locator: new, outcome: refusal.detail.clone() });
            let has_try = fix.tries.len() < self.settings.max_attempts && !self.is_confirming;
            self.note(&format!(
                "{site}: rolled back. {}",
                refusal.detail.lines().take(2).collect::<Vec<_>>().join(" ")
            ));
            if has_try
                && (may_be_wrong || (is_at_locator && (self.model.is_some() || refusal.reason == Reason::TriesFailed)))
            {
                for case in cases {
                    if !matches!(self.cases[case].state, State::Spared) {
                        self.cut_path(case, id);
                        self.cases[case].state = State::Pending;
                    }
                }
            } else {
                let is_exhausted = self.fixes[id].tries.len() > 1
                    && matches!(refusal.reason, Reason::TriesFailed | Reason::FailsLater);
                let refusal = if is_exhausted { self.out_of_tries(id) } else { refusal };
                cases
                    .iter()
                    .filter(|_| is_exhausted)
                    .for_each(|case| self.cases[*case].state = State::refused(refusal.clone()));
                self.end(id, refusal);
            }
        }
    }

    pub(super) fn is_alive(&self, id: FixId) -> bool {
        // A person may want an edit that the judge approves and that only gets a test further.
        let is_wanted = self.fixes[id].proposal.as_ref().is_some_and(|it| it.is_proven_too && it.got_further);
        self.cases_of(id).iter().any(|case| match &self.cases[*case].state {
            State::Passed | State::Pending | State::Waiting => true,
            State::Stopped(setback) => is_wanted && !setback.is_at_locator,
            State::Spared => false,
        })
    }

    pub(super) fn out_of_tries(&self, id: FixId) -> Refusal {
        let fix = &self.fixes[id];
        Reason::TriesFailed.because(format!(
            "{} at {} was not healed in {}.",
            fix.subject(),
            fix.site(),
            count(fix.tries.len(), "try")
        ))
    }
}
