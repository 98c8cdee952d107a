//! The last word: exactly the edits that will be committed, with the other tests that reach them.

use super::Batch;
use super::outcome::Reason;
use super::state::{CaseId, FixId, State};
use crate::report::{Status, TestRun};
use crate::runner::{Purpose, Test};
use crate::test_id::TestId;
use crate::text::count;
use anyhow::Result;

/// A test that was not queued, and the fixes whose locators it reaches.
pub struct Related {
    pub test: Test,
    pub fixes: Vec<FixId>,
    /// It failed in the build too, so a failure now says nothing against a fix.
    pub was_failing: bool,
    pub has_passed: bool,
}

impl Batch<'_> {
    pub(super) fn confirm(&mut self) -> Result<()> {
        self.is_confirming = true;
        self.require_witnesses()?;
        self.related = self.find_related();
        let mut passes = 1;
        while passes < self.settings.required_passes.max(2) {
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
            self.settle();
            passes = if self.standing() == edited { passes + 1 } else { 1 };
        }
        Ok(())
    }

    pub(super) fn standing(&self) -> Vec<FixId> {
        (0..self.fixes.len()).filter(|id| self.fixes[*id].proposal.is_some()).collect()
    }

    /// One test stood for its group in reproduction. If only others pass, one of those must be seen to fail too.
    fn require_witnesses(&mut self) -> Result<()> {
        let unwitnessed = self.standing().into_iter().filter_map(|id| {
            let passing: Vec<CaseId> =
                self.cases_of(id).into_iter().filter(|case| self.cases[*case].state.is_passed()).collect();
            let has_witness = self.fixes[id].plans.iter().any(|plan| passing.contains(&plan.miss.case));
            Some((id, self.cases[*passing.first().filter(|_| !has_witness)?].test.clone()))
        });
        let (fixes, tests): (Vec<FixId>, Vec<Test>) = unwitnessed.unzip();
        let run = self.run_untouched(&tests)?;
        for (id, test) in fixes.into_iter().zip(tests).filter(|(_, test)| !has_status(&run, test, Status::Failed)) {
            self.discredit(
                id,
                &Reason::NotReproduced
                    .because(format!("{} also passes without the edit, so it does not prove it.", test.id)),
            );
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
        let failing: Vec<TestId> =
            self.taken.handoff.other_failures.iter().flatten().map(crate::queue::Issue::test).collect();
        let mut related: Vec<Related> = Vec::new();
        for id in self.standing() {
            let plan = &self.fixes[id].plans[0];
            let witness = &self.cases[plan.miss.case].test;
            let reaching =
                self.suite.tests_reaching(&plan.definition.site).into_iter().map(|test| beside(test, witness));
            let is_queued = |test: &Test| {
                self.cases.iter().any(|case| test.id.names(&case.test.id) || case.test.id.names(&test.id))
            };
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
                        has_passed: false,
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
            self.related[index].has_passed = result.status == Status::Passed;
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
