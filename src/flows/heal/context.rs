//! What every step of a batch may consult, and none changes.

use super::baselines::Baselines;
use super::examine::{Failure, Typed};
use super::outcome::{Reason, Refusal};
use super::ports::{Runner, Tree};
use super::state::Case;
use crate::adapters::checkout::FileEdit;
use crate::adapters::queue::{Issue, Taken};
use crate::base::secrets::{Redactor, mask_personal};
use crate::base::settings::Settings;
use crate::base::test_id::TestId;
use crate::base::text::{clip, count, excerpt, squash};
use crate::base::timings::Timings;
use crate::rules::diagnosis::FailureKind;
use crate::rules::edit::{Definition, SourceFile};
use crate::rules::precedent::{Precedents, site_of};
use crate::suite::capture::scouting::Scout;
use crate::suite::recorded::Recordings;
use crate::suite::report::{Status, TestResult, TestRun};
use crate::suite::runner::{Purpose, Rerun, Test};
use crate::suite::source::{Query, Suite};
use crate::web::locator::Locator;
use crate::web::locator::symptom::{Sign, Symptom};
use crate::web::page::Node;
use crate::web::recording::Recording;
use crate::web::recording::screenshot::Screenshot;
use anyhow::{Result, bail};
use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::time::{Duration, Instant};
use tracing::info;

/// What a batch is asked to do.
pub struct Job<'a> {
    pub taken: &'a Taken,
    pub settings: &'a Settings,
    pub precedents: &'a Precedents,
    /// What `locmend repair` was asked for.
    pub repairs: &'a [FailureKind],
    pub timings: &'a Timings,
    /// How many changes may be kept.
    pub cap: usize,
}

pub struct Context<'a> {
    pub job: Job<'a>,
    pub runner: &'a dyn Runner,
    pub tree: &'a dyn Tree,
    pub suite: Suite,
    pub baselines: Baselines<'a>,
    /// It learns from each recording that is read.
    pub redactor: RefCell<Redactor>,
    /// Of the latest run.
    recordings: RefCell<Recordings>,
    files: RefCell<HashMap<String, Rc<SourceFile>>>,
    editable: RefCell<HashMap<String, bool>>,
    started: Instant,
    tests_run: Cell<u32>,
    /// For a test that reaches another page when it runs alone: those before it in its file.
    pub predecessors: RefCell<Vec<(Test, Vec<Test>)>>,
    /// Locators whose elements turned out to be only late.
    pub unscouted: RefCell<HashSet<Locator>>,
    /// What the tests have typed in any run of this batch.
    pub typed: Typed,
}

/// However slow the tests are, so many are run for a fix.
const FEWEST_TESTS: usize = 5;
/// A test is verified, perhaps followed to another break, and confirmed.
const RUNS_A_TEST: u32 = 3;

impl<'a> Context<'a> {
    pub fn new(job: Job<'a>, runner: &'a dyn Runner, tree: &'a dyn Tree, baselines: Baselines<'a>) -> Result<Self> {
        let (suite, redactor) = (Suite::open(tree.root())?, RefCell::new(Redactor::from_environment()));
        redactor.borrow_mut().learn(tree.recorded_secrets());
        let (recordings, files, editable, tests_run, predecessors, unscouted, typed) = Default::default();
        Ok(Self {
            job,
            runner,
            tree,
            suite,
            baselines,
            redactor,
            recordings,
            files,
            editable,
            started: Instant::now(),
            tests_run,
            predecessors,
            unscouted,
            typed,
        })
    }

    /// Runs tests with these edits in place. "Could not run" is an error, and never a verdict on a fix.
    pub fn run(&self, tests: &[Test], edits: &[FileEdit], purpose: Purpose, scout: Option<Scout>) -> Result<Rerun> {
        let all = self.with_predecessors(tests);
        self.tests_run.set(self.tests_run.get().saturating_add(all.len().try_into()?));
        let rerun = self.tree.with_edits(edits, &|| self.runner.run(&all, purpose, scout))?;
        self.recordings.replace(Recordings::learn(&rerun.run, &mut self.redactor.borrow_mut())?);
        check_start(&rerun.run, tests, &self.redactor.borrow()).map(|()| rerun)
    }

    pub fn run_untouched(&self, tests: &[Test]) -> Result<Rerun> {
        if tests.is_empty() {
            return Ok(TestRun::default().into());
        }
        let detail = format!("{} on untouched code", count(tests.len(), "test"));
        self.job.timings.step("reproduce", &detail, || self.run(tests, &[], Purpose::Evidence, None))
    }

    fn with_predecessors(&self, tests: &[Test]) -> Vec<Test> {
        let (known, mut all) = (self.predecessors.borrow(), Vec::<Test>::new());
        let before = known.iter().filter(|(test, _)| tests.contains(test)).flat_map(|(_, before)| before);
        for test in before.filter(|it| !tests.iter().any(|test| it.id.names(&test.id))) {
            if !all.contains(test) {
                all.push(test.clone());
            }
        }
        all.extend_from_slice(tests);
        all
    }

    pub fn time_left(&self) -> Duration {
        Duration::from_secs(self.job.settings.batch_timeout_s).saturating_sub(self.started.elapsed())
    }

    /// How many more tests fit into the time, at the pace so far.
    pub fn affordable_tests(&self) -> usize {
        let each = self.runner.waited() * RUNS_A_TEST / self.tests_run.get().max(1);
        let fitting = self.time_left().as_millis() / each.as_millis().max(1);
        usize::try_from(fitting).unwrap_or(usize::MAX).max(FEWEST_TESTS)
    }

    /// In the build.
    pub fn has_failed(&self, test: &TestId) -> bool {
        let handoff = &self.job.taken.handoff;
        let mut failed =
            handoff.automation_issues.iter().chain(handoff.other_failures.iter().flatten()).map(Issue::test);
        failed.any(|other| test.names(&other) || other.names(test))
    }

    /// With its file, if the source has it.
    pub fn test_named(&self, id: TestId) -> Test {
        let query = Query { test: &id, test_file: None, error: "", locator: &Locator::new(Vec::new()) };
        Test { file: self.suite.locate(&query).test.map(|found| found.file), id }
    }

    /// Under the cap, beside the open pull request's fixes.
    pub fn places(&self) -> usize {
        self.job.cap.saturating_sub(self.job.precedents.places_taken)
    }

    /// What an open pull request has, or a person has asked for, takes no place.
    pub fn is_settled(&self, definition: &Definition) -> bool {
        let site = site_of(definition);
        self.proposed_at(definition).is_some() || self.job.precedents.accepted.iter().any(|it| it.fix.site == site)
    }

    /// With its label, which may be all that has changed of a field.
    pub fn shown(&self, element: Node) -> String {
        let (summary, labels) = (element.summary(), element.labels());
        let label = labels.first().filter(|label| !summary.contains(*label));
        let label = label.map(|label| format!(" labelled \"{}\"", clip(label, 70))).unwrap_or_default();
        mask_personal(&self.redacted(&format!("{summary}{label}")))
    }

    pub fn redacted(&self, text: &str) -> String {
        self.redactor.borrow().redact(text)
    }

    pub fn redacted_refusal(&self, refusal: &Refusal) -> Refusal {
        refusal
            .reason
            .because(clip(mask_personal(&self.redactor.borrow().redact_log(&refusal.detail)).trim_end(), 1500))
    }

    /// The code that an open pull request has for this definition.
    pub fn proposed_at(&self, definition: &Definition) -> Option<&'a str> {
        self.job.precedents.proposed_at(&site_of(definition))
    }

    pub fn over_cap(&self) -> Refusal {
        Reason::OverCap.because(format!(
            "Healing this test would take the {} over its {} (`max_fixes`); a later run will take it.",
            if self.job.precedents.places_taken == 0 { "batch" } else { "open pull request" },
            count(self.job.cap, "fix")
        ))
    }

    pub fn note(&self, text: &str) {
        info!("{:12}{}", "", clip(&squash(&mask_personal(&self.redacted(text))), 300));
    }

    pub fn recording_of(&self, result: &TestResult) -> Option<Recording> {
        let recording = self.recordings.borrow().take(result)?;
        self.learn_from(&recording);
        Some(recording)
    }

    pub fn learn_from(&self, recording: &Recording) {
        self.redactor.borrow_mut().learn(&recording.secrets);
        self.typed.borrow_mut().extend(recording.steps.iter().filter_map(|step| Some(step.typed()?.to_owned())));
    }

    pub fn screenshot_of(&self, failure: &Failure) -> Option<Rc<Screenshot>> {
        if !self.job.settings.screenshots {
            return None;
        }
        let (trace, recording) = failure.result.trace.as_ref().zip(failure.recording)?;
        let page = failure.page().or_else(|| recording.steps.iter().rev().find_map(|step| Some(&*step.sight()?.page)));
        Screenshot::of(trace, recording, page, &self.redactor.borrow()).map(Rc::new)
    }

    pub fn may_rerun(&self, case: &Case) -> bool {
        self.job.settings.may_rerun(&case.test.id.to_string()) && self.job.settings.may_rerun(&case.issue.test_name)
    }

    /// Asked once, like a file's text, since the scout plans while other fixes' edits are in the checkout.
    pub fn may_edit(&self, file: &str) -> bool {
        *self.editable.borrow_mut().entry(file.to_owned()).or_insert_with(|| self.tree.may_edit(file))
    }

    pub fn uncommitted(&self, file: &str) -> Option<Refusal> {
        (!self.may_edit(file)).then(|| {
            Reason::UncommittedChanges
                .because(format!("{file} has uncommitted changes. Commit them, or heal with --apply."))
        })
    }

    pub fn source_file(&self, path: &str) -> anyhow::Result<Rc<SourceFile>> {
        if let Some(file) = self.files.borrow().get(path) {
            return Ok(file.clone());
        }
        let file = Rc::new(SourceFile::new(path, self.tree.read(path)?));
        self.files.borrow_mut().insert(path.to_owned(), file.clone());
        Ok(file)
    }
}

fn check_start(run: &TestRun, tests: &[Test], redactor: &Redactor) -> Result<()> {
    if let Some(error) = run.errors.first() {
        bail!("the tests could not run: {}", redactor.redact_log(error));
    }
    let told = |result: &TestResult| redactor.redact_log(&excerpt(&result.error));
    let failures = || run.results.iter().filter(|result| result.status == Status::Failed);
    let unreachable: Vec<_> = failures().filter(|it| Symptom::read(&it.error).kind == Sign::Unreachable).collect();
    // A few may be those tests' own trouble, such as a mail server.
    if unreachable.len() * 2 > run.results.len() {
        bail!("the application or the browser is out of reach: {}", told(unreachable[0]));
    }
    // Only a set-up that failed leaves every wanted test unrun beside a failure.
    let has_run = |test: &Test| run.result_of(&test.id).is_some_and(|result| result.status != Status::Skipped);
    match failures().next() {
        Some(setup) if !tests.iter().any(has_run) => {
            bail!("the tests could not run, since {} failed first: {}", setup.id, told(setup))
        }
        _ => Ok(()),
    }
}
