//! Sees each failure happen here, on untouched code, before anything is edited.

use super::Batch;
use super::examine::Failure;
use super::outcome::{Reason, Refusal};
use super::repair::TIMING_RUNS;
use super::state::{Case, CaseId, State, Target, Waiting};
use crate::adapters::queue::Issue;
use crate::base::test_id::TestId;
use crate::base::text::count;
use crate::rules::diagnosis::FailureKind;
use crate::suite::report::{Status, TestResult};
use crate::suite::runner::{Purpose, Test};
use crate::suite::source::Query;
use crate::web::locator::Locator;
use anyhow::Result;

/// Refusals take no place under the cap, so more locators than that are reproduced.
const LOCATORS_A_PLACE: usize = 4;

/// A locator, and the file and offset of each site that the test reaches for it.
type Cause = (Locator, Vec<(String, usize)>);

impl Batch<'_> {
    /// Groups the tests by the definition that they fail on, the largest group first.
    pub(super) fn take_in(&mut self) -> Vec<Vec<CaseId>> {
        let mut groups: Vec<(Option<Cause>, Vec<CaseId>)> = Vec::new();
        let mut seen = std::collections::HashSet::new();
        for issue in &self.taken.handoff.automation_issues {
            if !seen.insert(issue.test()) {
                continue;
            }
            let (id, locator, error) = (issue.test(), issue.locator(), issue.error());
            let located = self.suite.locate(&Query {
                test: &id,
                test_file: None,
                error: &error,
                locator: &locator.clone().unwrap_or(Locator::new(Vec::new())),
            });
            let key = locator.map(|locator| {
                (
                    locator,
                    located
                        .sites
                        .iter()
                        .filter(|site| site.reached)
                        .map(|site| (site.file.clone(), site.span.start))
                        .collect(),
                )
            });
            let (test, source) = match located.test {
                Some(found) => (Test { id: completed(id, found.id), file: Some(found.file) }, found.text),
                None => (Test { id, file: None }, String::new()),
            };
            let state = self.gate(issue);
            if matches!(state, State::Waiting) {
                match groups.iter_mut().find(|(known, _)| key.is_some() && *known == key) {
                    Some((_, members)) => members.push(self.cases.len()),
                    None => groups.push((key, vec![self.cases.len()])),
                }
            }
            self.cases.push(Case {
                issue: issue.clone(),
                test,
                source,
                state,
                has_failed_here: false,
                path: Vec::new(),
                site: located.sites.first().filter(|site| !site.tied).map(Into::into),
                screenshot: None.into(),
            });
        }
        let mut groups: Vec<Vec<CaseId>> = groups.into_iter().map(|(_, members)| members).collect();
        groups.sort_by_key(|members| std::cmp::Reverse(members.len()));
        for members in &mut groups {
            members.sort_by_key(|case| !self.may_rerun(*case));
        }
        groups
    }

    fn gate(&self, issue: &Issue) -> State {
        let (class, confidence, category) = (&issue.classification, &issue.confidence, &issue.root_cause_category);
        let branch = self.taken.handoff.branch.clone().or_else(|| self.branch.clone()).unwrap_or_default();
        if branch.starts_with(&format!("{}/", self.settings.branch_prefix)) {
            State::refused(
                Reason::OwnBranch
                    .because(format!("{branch} is one of locmend's own branches, and those are not healed again.")),
            )
        } else if issue.verdict().qualifies(self.settings.heal_ambiguous)
            || self.repairs.contains(&FailureKind::named(&issue.diagnosis))
        {
            State::Waiting
        } else {
            let detail = format!(
                "Only AUTOMATION_ISSUE, HIGH, ELEMENT_NOT_FOUND is healed, and this is {class:?}, {confidence:?}, {category:?}."
            );
            State::refused(Reason::NotALocator.because(detail))
        }
    }

    pub(super) fn may_rerun(&self, case: CaseId) -> bool {
        self.settings.may_rerun(&self.cases[case].test.id.to_string())
            && self.settings.may_rerun(&self.cases[case].issue.test_name)
    }

    /// One test a locator, all in one run. If that test gives nothing to go on, one more of its group is tried.
    /// A test whose timing is to be repaired is run until it fails.
    pub(super) fn reproduce(&mut self, mut groups: Vec<Vec<CaseId>>) -> Result<()> {
        for members in groups.extract_if(.., |members| !self.may_rerun(members[0])).collect::<Vec<_>>() {
            self.refuse(
                &members,
                &Reason::NeverRerun.because("`never_rerun` names this test, so no fix for it can be verified."),
            );
        }
        let beyond = groups.split_off(groups.len().min(self.settings.max_fixes.saturating_mul(LOCATORS_A_PLACE)));
        self.refuse(&beyond.concat(), &self.over_cap());
        for number in 1..=TIMING_RUNS {
            if groups.is_empty() {
                break;
            }
            let tests: Vec<Test> = groups.iter().map(|members| self.cases[members[0]].test.clone()).collect();
            let rerun =
                self.timings.step("reproduce", &format!("{} on untouched code", count(tests.len(), "test")), || {
                    self.run(&tests, &[], Purpose::Reproduction)
                })?;
            for (mut members, test) in std::mem::take(&mut groups).into_iter().zip(&tests) {
                let result = rerun.run.result_of(&test.id);
                self.cases[members[0]].has_failed_here = result.is_some_and(|result| result.status == Status::Failed);
                let is_timing = self.repairs.contains(&FailureKind::Timing)
                    && FailureKind::named(&self.cases[members[0]].issue.diagnosis) == FailureKind::Timing;
                if is_timing
                    && number < TIMING_RUNS
                    && result.is_some_and(|it| matches!(it.status, Status::Passed | Status::Flaky))
                {
                    groups.push(members);
                    continue;
                }
                let planned = self.plan_from(members[0], result);
                let is_hopeful = planned.as_ref().is_ok_and(|target| match target {
                    Target::Locator(plan) => self.model.is_some() || !plan.finding.approved.is_empty(),
                    Target::Other(_) => true,
                });
                let has_another =
                    !is_hopeful && number == 1 && members.get(1).is_some_and(|case| self.may_rerun(*case));
                let rest = members.split_off(if has_another { 1 } else { members.len() });
                self.enqueue(members, planned);
                groups.extend(has_another.then_some(rest));
            }
        }
        Ok(())
    }

    fn plan_from(&self, case: CaseId, result: Option<&TestResult>) -> Result<Target, Refusal> {
        let result = result.ok_or_else(|| Reason::NotRun.because("No runner found a test of this name."))?;
        match result.status {
            Status::Failed => {
                let recording = self.recording_of(result);
                self.plan(case, &Failure::new(result, recording.as_ref(), self.cases[case].issue.locator()))
            }
            Status::Passed | Status::Flaky => Err(Reason::NotReproduced.because(
                "It passes here on untouched code, so it is flaky or the application has changed since the build.",
            )),
            Status::Skipped | Status::ExpectedToFail => {
                Err(Reason::NotRun.because("The runner skipped it, or it is marked as a known failure."))
            }
        }
    }

    pub(super) fn plan(&self, case: CaseId, failure: &Failure) -> Result<Target, Refusal> {
        self.cases[case].screenshot.replace(self.screenshot_of(failure));
        if let Some(repair) = self.plan_repair(case, failure)? {
            return Ok(Target::Other(repair.into()));
        }
        let locator = failure.broken_locator().ok_or_else(|| failure.not_a_locator())?;
        let plan = self.aim(&self.examine(case, failure, locator)?, &failure.with_stack())?;
        let is_hidden = plan.finding.refusal.reason == Reason::ElementHidden;
        if is_hidden { Err(plan.finding.refusal) } else { Ok(Target::Locator(plan.into())) }
    }

    /// The first case's plan or refusal stands for them all.
    pub(super) fn enqueue(&mut self, cases: Vec<CaseId>, planned: Result<Target, Refusal>) {
        match planned {
            Ok(target) => {
                for case in &cases {
                    self.cases[*case].state = State::Waiting;
                }
                self.waiting.push(Waiting { target, cases });
            }
            Err(refusal) => self.refuse(&cases, &refusal),
        }
    }
}

/// The handoff's name with what only the source knows, such as a package or the titles of its groups.
fn completed(given: TestId, found: TestId) -> TestId {
    match (&given, &found) {
        (TestId::Titled { file, .. }, _) if !file.is_empty() => given,
        (TestId::Method { class, .. }, _) if class.contains('.') => given,
        (TestId::Method { .. }, TestId::Method { .. }) if given.names(&found) => found,
        // A display name, which no runner can select by.
        (TestId::Titled { .. }, TestId::Method { .. }) => found,
        (_, TestId::Titled { file, titles, .. }) if given.short_name() == found.short_name() => {
            let project = if let TestId::Titled { project, .. } = given { project } else { String::new() };
            TestId::Titled { project, file: file.clone(), titles: titles.clone() }
        }
        _ => given,
    }
}
