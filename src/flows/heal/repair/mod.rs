//! The other kinds of repair, which go through the same loop: from a failure to what is to be mended, and where.

pub mod propose;

use super::examine::Failure;
use super::outcome::{Line, Reason, Refusal};
use super::state::{CaseId, FixId};
use crate::base::test_id::TestId;
use crate::flows::heal::board::Board;
use crate::flows::heal::context::Context;
use crate::rules::diagnosis::{Diagnosis, FailureKind, Scene};
use crate::rules::edit::SourceFile;
use crate::rules::edit::field::Following;
use crate::web::locator::symptom::{Sign, Symptom};
use crate::web::recording::Step;
use std::collections::HashMap;
use std::rc::Rc;

/// A flaky test is run this often to see it fail, and a wait has to hold for as many runs.
pub const TIMING_RUNS: usize = 10;
const FILES_FOR_TIMING: usize = 4;

#[derive(Clone)]
pub struct Repair {
    pub diagnosis: Diagnosis,
    /// Failures with the same key share one repair.
    pub key: String,
    pub site: Line,
    /// Those that may be edited, likeliest first.
    pub files: Vec<Rc<SourceFile>>,
    /// The code of each test that fails for it.
    pub tests: Vec<String>,
    /// Of the first of them, for the model.
    test_name: String,
    pub error: String,
    /// The element that the test looked at last, now and when it passed.
    elements: Vec<String>,
    /// Where each of its tests failed. A failure elsewhere is another one.
    pub stops: Vec<(CaseId, String)>,
}

impl Repair {
    pub fn join(&mut self, other: Self) {
        let new: Vec<_> =
            other.files.into_iter().filter(|file| self.files.iter().all(|it| it.path != file.path)).collect();
        self.files.extend(new);
        self.tests.extend(other.tests);
        self.stops.extend(other.stops);
    }

    fn following(&self) -> Following<'_> {
        let files: Vec<&SourceFile> = self.files.iter().map(Rc::as_ref).collect();
        Following::new(&self.diagnosis.changes, self.diagnosis.kind == FailureKind::StaleMock, &self.tests, &files)
    }
}

impl Failure<'_> {
    /// The same for a failure at the same step, though an edit has moved its line.
    pub fn stop(&self) -> String {
        let step = self
            .step
            .or_else(|| self.recording?.steps.last())
            .map(|step| format!("{} {}", step.action.name(), step.locator));
        let error = self.excerpt();
        let expected = error.lines().filter(|line| line.trim_start().starts_with("Expected")).collect::<String>();
        format!("{} {expected}", step.unwrap_or_else(|| error.lines().next().unwrap_or_default().to_owned()))
    }
}

/// `None` leaves the failure to be healed as a locator's.
pub fn plan_repair(
    context: &Context,
    board: &Board,
    case: CaseId,
    failure: &Failure,
) -> Result<Option<Repair>, Refusal> {
    if context.job.repairs.is_empty() {
        return Ok(None);
    }
    let diagnosis = diagnose_here(context, board, case, failure);
    let told = format!("{}\n{}", diagnosis.evidence.join("\n"), failure.excerpt());
    match diagnosis.kind {
        FailureKind::Timing if failure.kind == Sign::StillPresent => Err(Reason::AbsenceCheck
            .because("It checks that an element is absent, which a wait would make easier to pass.")),
        kind if context.job.repairs.contains(&kind) => repair_of(context, board, case, failure, diagnosis).map(Some),
        FailureKind::SelectorDrift | FailureKind::Unknown if failure.broken_locator().is_some() => Ok(None),
        FailureKind::Regression => Err(Reason::Regression.because(told)),
        kind => Err(Reason::OtherKind.because(format!("Here it fails as {kind}, which was not asked for. {told}"))),
    }
}

fn diagnose_here(context: &Context, board: &Board, case: CaseId, failure: &Failure) -> Diagnosis {
    let (result, own) = (failure.result, &board.cases[case]);
    let mended: Vec<String> =
        own.path.iter().filter_map(|id| Some(board.fixes[*id].repair.as_ref()?.key.clone())).collect();
    let (green, symptom) =
        (context.baselines.green_run(&result.id), Symptom { kind: failure.kind, locator: failure.locator.clone() });
    let scene = Scene {
        error: &result.error,
        test_name: result.id.short_name(),
        symptom: &symptom,
        passed_on_retry: false,
        recording: failure.recording,
        step: failure.step,
        green: green.as_deref(),
        contracts: &context.baselines.contracts(),
        mended: &mended,
        redactor: &context.redactor.borrow(),
    };
    let diagnosis = scene.diagnose();
    // The build may have seen it pass on a retry, which one failing run cannot show.
    let is_open = !diagnosis.is_proven && matches!(diagnosis.kind, FailureKind::Regression | FailureKind::Unknown);
    let was_timing = own.path.is_empty() && FailureKind::named(&own.issue.diagnosis) == FailureKind::Timing;
    if is_open && was_timing { Scene { passed_on_retry: true, ..scene }.diagnose() } else { diagnosis }
}

fn repair_of(
    context: &Context,
    board: &Board,
    case: CaseId,
    failure: &Failure,
    diagnosis: Diagnosis,
) -> Result<Repair, Refusal> {
    let own = &board.cases[case];
    let test_file =
        own.test.file.as_ref().ok_or_else(|| Reason::SiteNotFound.because("The test's source was not found."))?;
    let mut paths = context.suite.files_used_by(test_file);
    let mut frames = context.suite.frames_in(&failure.with_stack());
    frames.retain(|(file, _)| paths.contains(file));
    paths.sort_by_key(|path| frames.iter().position(|(file, _)| file == path).unwrap_or(usize::MAX));
    let (file, line) = frames.into_iter().next().unwrap_or_else(|| (test_file.clone(), 1));
    let is_timing = diagnosis.kind == FailureKind::Timing;
    let files = paths
        .iter()
        .take(if is_timing { FILES_FOR_TIMING } else { usize::MAX })
        .filter_map(|it| context.source_file(it).ok());
    let key = if is_timing { None } else { diagnosis.key.clone() };
    let repair = Repair {
        key: key.unwrap_or_else(|| format!("{file} {line} {}", failure.stop())),
        site: Line { file, line },
        files: files.collect(),
        tests: vec![own.source.clone()],
        test_name: own.issue.test_name.clone(),
        error: failure.excerpt(),
        elements: last_elements(context, failure),
        stops: vec![(case, failure.stop())],
        diagnosis,
    };
    let following = repair.following();
    if !is_timing && !repair.files.iter().any(|file| following.concerns(file)) {
        let whose = if following.is_mock { "The mock's data is not in" } else { "No changed field can be followed in" };
        let told = repair.diagnosis.evidence.join("\n");
        return Err(Reason::NothingToFollow
            .because(format!("{whose} the test's own code, so the change is for a person.\n{told}")));
    }
    Ok(repair)
}

fn last_elements(context: &Context, failure: &Failure) -> Vec<String> {
    let Some(step) = failure.step.or_else(|| failure.recording?.steps.last()) else { return Vec::new() };
    let listed = |nodes: Vec<crate::web::page::Node>| {
        format!("{} {:?}", nodes.len(), nodes.iter().take(3).map(|it| it.summary()).collect::<Vec<_>>())
    };
    let green = context.baselines.green_run(&failure.result.id);
    let before = green.as_ref().and_then(|run| Some(run.elements_of(run.hit(&step.locator, usize::MAX - 1)?)));
    let now = format!("{} matched {}", step.locator, listed(Step::hits(step)));
    std::iter::once(now)
        .chain(before.map(|nodes| format!("When the test last passed, it matched {}", listed(nodes))))
        .collect()
}

/// The tests whose code draws on a file that the repair edits.
pub fn tests_touched_by(context: &Context, board: &Board, id: FixId) -> Vec<TestId> {
    let edited: Vec<&String> = board.fixes[id].edits().map(|(file, _)| &file.path).collect();
    let mut verdicts = HashMap::new();
    let mut tests = context.suite.tests();
    tests.retain(|(_, file)| {
        *verdicts
            .entry(file.clone())
            .or_insert_with(|| context.suite.files_used_by(file).iter().any(|it| edited.contains(&it)))
    });
    tests.into_iter().map(|(test, _)| test).collect()
}
