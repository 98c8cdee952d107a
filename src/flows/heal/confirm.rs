//! The last word: exactly the edits that will be committed, with the other tests that reach them.

use super::Batch;
use super::outcome::Reason;
use super::repair::TIMING_RUNS;
use super::state::{CaseId, FixId, State};
use crate::adapters::queue::Issue;
use crate::base::test_id::TestId;
use crate::base::text::count;
use crate::rules::diagnosis::FailureKind;
use crate::suite::report::{Status, TestRun};
use crate::suite::runner::{Purpose, Test};
use anyhow::Result;

/// A test that was not being healed, and the fixes whose locators it reaches.
pub struct Related {
    pub test: Test,
    pub fixes: Vec<FixId>,
    /// It failed in the build too, so a failure now says nothing against a fix.
    pub was_failing: bool,
    /// In the confirming run; skipped if that did not hold it.
    pub status: Status,
}

impl Batch<'_> {
    pub(super) fn confirm(&mut self) -> Result<()> {
        self.is_confirming = true;
        self.related = self.find_related();
        let mut passes = 1;
        while passes < self.required_passes() {
            self.require_witnesses()?;
            self.settle();
            let edited = self.standing();
            if edited.is_empty() {
                break;
            }
            self.related.retain(|related| related.fixes.iter().any(|id| edited.contains(id)));
            let passed: Vec<CaseId> =
                (0..self.cases.len()).filter(|case| self.cases[*case].state.is_passed()).collect();
            let tests: Vec<Test> = passed
                .iter()
                .map(|case| &self.cases[*case].test)
                .chain(self.related.iter().map(|it| &it.test))
                .cloned()
                .collect();
            let detail = format!(
                "{} with {}, {} of them related",
                count(edited.len(), "fix"),
                count(tests.len(), "test"),
                self.related.len()
            );
            let rerun = self.timings.step("confirm", &detail, || self.run(&tests, &edited, Purpose::Confirmation))?;
            for case in passed
                .into_iter()
                .filter(|case| !has_status(&rerun.run, &self.cases[*case].test, Status::Passed))
                .collect::<Vec<_>>()
            {
                let refusal = Reason::Unstable.because("It passed with the edit once, but not in the confirming run.");
                self.cases[case].state = State::Stopped(super::state::Setback { refusal, is_at_locator: true });
            }
            self.judge_related(&rerun.run)?;
            self.require_witnesses()?;
            self.settle();
            passes = if self.standing() == edited { passes + 1 } else { 1 };
        }
        Ok(())
    }

    fn required_passes(&self) -> usize {
        let has_wait = self.standing().iter().any(|id| self.fixes[*id].kind() == FailureKind::Timing);
        self.settings.required_passes.max(if has_wait { TIMING_RUNS } else { 2 })
    }

    pub(super) fn standing(&self) -> Vec<FixId> {
        (0..self.fixes.len()).filter(|id| self.fixes[*id].proposal.is_some()).collect()
    }

    /// One test stood for its group in reproduction. If only others pass, one of those must be seen to fail too.
    fn require_witnesses(&mut self) -> Result<()> {
        let unwitnessed = self.standing().into_iter().filter_map(|id| {
            let passing: Vec<CaseId> =
                self.cases_of(id).into_iter().filter(|case| self.cases[*case].state.is_passed()).collect();
            let has_witness = passing.iter().any(|case| self.cases[*case].has_failed_here);
            Some((id, *passing.first().filter(|_| !has_witness)?))
        });
        let unwitnessed: Vec<(FixId, CaseId)> = unwitnessed.collect();
        let run = self
            .run_untouched(&unwitnessed.iter().map(|(_, case)| self.cases[*case].test.clone()).collect::<Vec<_>>())?;
        for (id, case) in unwitnessed {
            self.cases[case].has_failed_here = has_status(&run, &self.cases[case].test, Status::Failed);
            if !self.cases[case].has_failed_here {
                let detail =
                    format!("{} also passes without the edit, so it does not prove it.", self.cases[case].test.id);
                self.discredit(id, &Reason::NotReproduced.because(detail));
            }
        }
        Ok(())
    }

    fn run_untouched(&self, tests: &[Test]) -> Result<TestRun> {
        if tests.is_empty() {
            return Ok(TestRun::default());
        }
        let detail = format!("{} on untouched code", count(tests.len(), "test"));
        Ok(self.timings.step("reproduce", &detail, || self.run(tests, &[], Purpose::Evidence))?.run)
    }

    fn find_related(&self) -> Vec<Related> {
        let failing: Vec<TestId> = self
            .taken
            .handoff
            .other_failures
            .iter()
            .flatten()
            .filter(|issue| !issue.verdict().is_passing_trouble())
            .map(Issue::test)
            .collect();
        let accounted_for: Vec<&TestId> = self
            .cases
            .iter()
            .filter(|case| case.has_failed_here || !case.path.is_empty())
            .map(|case| &case.test.id)
            .collect();
        let mut related: Vec<Related> = Vec::new();
        for id in self.standing() {
            let (reaching, witness) = match (&self.fixes[id].repair, self.fixes[id].plans.first()) {
                (Some(repair), _) => (self.tests_touched_by(id), repair.stops[0].0),
                (_, Some(plan)) => (self.suite.tests_reaching(&plan.definition.site), plan.miss.case),
                _ => continue,
            };
            let reaching = reaching.into_iter().map(|test| beside(test, &self.cases[witness].test));
            let is_queued = |test: &Test| accounted_for.iter().any(|id| test.id.names(id) || id.names(&test.id));
            let mut tests: Vec<Test> =
                reaching.filter(|test| !is_queued(test) && self.settings.may_rerun(&test.id.to_string())).collect();
            let was_failing = |test: &Test| failing.iter().any(|other| test.id.names(other));
            tests.sort_by_key(was_failing);
            for test in tests.into_iter().take(self.settings.max_related_tests) {
                match related.iter_mut().find(|known| known.test == test) {
                    Some(known) => known.fixes.push(id),
                    None => related.push(Related {
                        was_failing: was_failing(&test),
                        test,
                        fixes: vec![id],
                        status: Status::Skipped,
                    }),
                }
            }
        }
        related
    }

    /// A related test that fails counts against a fix only if it passes without the edits.
    fn judge_related(&mut self, run: &TestRun) -> Result<()> {
        let (mut suspects, mut blamed) = (Vec::new(), Vec::new());
        for index in 0..self.related.len() {
            let Some(result) = run.result_of(&self.related[index].test.id) else { continue };
            self.related[index].status = result.status;
            let (related, recording) = (&self.related[index], self.recording_of(result));
            for id in related.fixes.iter().copied() {
                let fault = recording.as_ref().and_then(|recording| self.identity_fault(id, &result.id, recording));
                blamed.extend(fault.map(|fault| {
                    (id, Reason::WrongElement.because(format!("In the related test {}, {fault}.", result.id)))
                }));
            }
            if result.status == Status::Failed && !related.was_failing {
                let ran = |id: &FixId| {
                    recording.iter().flat_map(|it| &it.steps).any(|step| self.fixes[*id].is_used_by(&step.locator))
                };
                let used: Vec<FixId> = related.fixes.iter().copied().filter(ran).collect();
                suspects.push((index, if used.is_empty() { related.fixes.clone() } else { used }));
            }
        }
        let untouched = self
            .run_untouched(&suspects.iter().map(|(index, _)| self.related[*index].test.clone()).collect::<Vec<_>>())?;
        for (index, fixes) in suspects {
            let related = &mut self.related[index];
            related.was_failing = !has_status(&untouched, &related.test, Status::Passed);
            let refusal = Reason::BreaksOtherTest
                .because(format!("{} passes without the edit and fails with it.", related.test.id));
            blamed.extend(fixes.into_iter().filter(|_| !related.was_failing).map(|id| (id, refusal.clone())));
        }
        for (id, refusal) in blamed {
            self.discredit(id, &refusal);
        }
        Ok(())
    }
}

fn has_status(run: &TestRun, test: &Test, status: Status) -> bool {
    run.result_of(&test.id).is_some_and(|result| result.status == status)
}

/// A test from the source, to be run in the same project as `witness`.
fn beside(mut id: TestId, witness: &Test) -> Test {
    let mut file = witness.file.clone();
    if let TestId::Titled { project, file: own, .. } = &mut id {
        file = Some(own.clone());
        if let TestId::Titled { project: theirs, .. } = &witness.id {
            project.clone_from(theirs);
        }
    }
    Test { id, file }
}
