//! From a failed test to its miss: the locator, the page, the baseline, and any reason to stop here.

use super::baselines::Baseline;
use super::board::Board;
use super::context::Context;
use super::outcome::{Reason, Refusal};
use super::state::CaseId;
use crate::base::files::real_path;
use crate::base::text::{self, excerpt};
use crate::rules::diagnosis::veto;
use crate::rules::finding::hidden;
use crate::rules::lookups::{Lookups, found_nothing, meets_hidden_twin};
use crate::rules::observation::{is_vague, observe};
use crate::suite::report::{TestResult, artifacts};
use crate::web::locator::Locator;
use crate::web::locator::symptom::{Sign, Symptom};
use crate::web::page::{Node, Page};
use crate::web::recording::Action;
use crate::web::recording::green_run::GreenRun;
use crate::web::recording::screenshot::Screenshot;
use crate::web::recording::test_data::made_up;
use crate::web::recording::trace;
use crate::web::recording::{Recording, Step, StepStatus, route};
use std::path::Path;
use std::rc::Rc;

pub type Typed = Rc<std::cell::RefCell<std::collections::HashSet<String>>>;

#[derive(Clone)]
pub struct Miss {
    pub case: CaseId,
    pub test_name: String,
    pub locator: Locator,
    pub error: String,
    /// Empty when neither the recording nor the baseline tells it.
    pub action: Action,
    pub is_playwright: bool,
    /// It matched several elements rather than none.
    pub is_ambiguous: bool,
    /// How often it had worked in this test.
    pub earlier_uses: usize,
    pub page: Option<Rc<Page>>,
    /// The same page as the build saw it.
    pub page_in_build: Option<Rc<Page>>,
    pub screenshot: Option<Rc<Screenshot>>,
    pub baseline: Option<Baseline>,
    /// The test's own last green run, or else the baseline's.
    pub green: Option<Rc<GreenRun>>,
    /// The values that the test made up in this run.
    pub data: Vec<String>,
    /// What may stand in their place in a later run.
    pub typed: Typed,
    /// The locators that worked in this test.
    pub working: Vec<Locator>,
    /// An error of the application, which explains the miss unless the element is found.
    pub fault: Option<Refusal>,
    /// The likelier cause, should nothing on the page fit.
    pub otherwise: Option<Refusal>,
}

/// A failure as the error and the trace tell it together.
pub struct Failure<'a> {
    pub result: &'a TestResult,
    pub recording: Option<&'a Recording>,
    pub kind: Sign,
    pub locator: Option<Locator>,
    pub step: Option<&'a Step>,
}

impl<'a> Failure<'a> {
    /// `expected` is the locator that the build failed on, for a wrapped message that no rule knows.
    pub fn new(result: &'a TestResult, recording: Option<&'a Recording>, expected: Option<Locator>) -> Self {
        let (symptom, step) = observe(&result.error, recording);
        let quoted = expected.filter(|expected| is_vague(&symptom) && result.error.contains(&expected.to_string()));
        let (kind, locator) = match quoted {
            Some(quoted) => (Sign::MissingOrHidden, Some(quoted)),
            None => (symptom.kind, symptom.locator),
        };
        Self { result, recording, kind, locator, step }
    }

    /// The first lookup that differs from the green run, where that is not the one that the error names.
    pub fn earlier(&self, context: &Context, board: &Board) -> Option<Self> {
        let (green, _) = context.baselines.green_for(board, &self.result.id, self.recording)?;
        let redactor = context.redactor.borrow();
        let test_name = self.result.id.short_name();
        let lookups = Lookups { recording: self.recording?, green: Some(&green), test_name, redactor: &redactor };
        let told = Symptom { kind: self.kind, locator: self.locator.clone() };
        let (Symptom { kind, locator }, step) = lookups.first_difference(&told, self.step)?;
        Some(Self { kind, locator, step: Some(step), ..*self })
    }

    /// The locator, if it matched nothing or too much.
    pub fn broken_locator(&self) -> Option<&Locator> {
        if matches!(self.kind, Sign::NotFound | Sign::MissingOrHidden | Sign::EmptyList | Sign::Ambiguous) {
            self.locator.as_ref()
        } else {
            None
        }
    }

    pub fn page(&self) -> Option<&Page> {
        Some(&self.step?.sight()?.page)
    }

    /// The error with the stack of the miss, which a report may have trimmed.
    pub fn with_stack(&self) -> String {
        let frames = self.step.iter().flat_map(|step| &step.caller).filter(|frame| !self.result.error.contains(*frame));
        frames.fold(self.result.error.clone(), |error, frame| format!("{error}\n\tat {frame}"))
    }

    pub fn excerpt(&self) -> String {
        excerpt(&self.result.error)
    }

    pub fn not_a_locator(&self) -> Refusal {
        let hidden = self.step.and_then(|step| step.hits().first().copied()).filter(|it| it.is_hidden());
        if let Some(told) = hidden.filter(|_| self.kind == Sign::Hidden).and_then(hidden::behind) {
            return Reason::ElementHidden.because(told);
        }
        let reason = match self.kind {
            Sign::Hidden => Reason::ElementHidden,
            Sign::StillPresent => Reason::AbsenceCheck,
            Sign::Ambiguous => Reason::Ambiguous,
            _ => Reason::NotALocator,
        };
        let verdict = crate::rules::verdict::verdict_on(&Symptom { kind: self.kind, locator: self.locator.clone() });
        reason.because(format!("{}\n{}", verdict.reason, self.excerpt()))
    }
}

/// `locator` is the failure's own, or what it was before a fix that has just failed.
pub fn examine(
    context: &Context,
    board: &Board,
    case: CaseId,
    failure: &Failure,
    locator: &Locator,
) -> Result<Miss, Refusal> {
    let is_ambiguous = failure.kind == Sign::Ambiguous;
    let expects_absence = failure.step.is_some_and(|step| step.expects_absence);
    // A check that now meets several elements can be narrowed to the hidden one that it met before.
    let hidden = (expects_absence && is_ambiguous)
        .then(|| context.baselines.behind_absence(&failure.result.id, &board.as_written(locator)))
        .flatten();
    if expects_absence && hidden.is_none() {
        return Err(
            Reason::AbsenceCheck.because("The step checks that the element is absent, which no fix could verify.")
        );
    }
    let seen = failure.step.and_then(Step::sight).map(|sight| sight.page.clone());
    let page = seen.or_else(|| saved_page(context, board, case, failure.result, locator).map(Rc::new));
    let steps = failure.recording.iter().flat_map(|recording| &recording.steps);
    // A WebDriver lookup that finds a hidden twin passes.
    let steps = steps.filter(|step| failure.step.is_none_or(|miss| !std::ptr::eq(miss, *step)));
    let worked: Vec<&Step> = steps.filter(|step| step.outcome == StepStatus::Passed && !step.expects_absence).collect();
    let earlier_uses =
        worked.iter().filter(|step| Some(&step.locator) == failure.locator.as_ref() && !found_nothing(step)).count();
    let here = route(page.as_ref().map_or("", |page| &page.url));
    let before = worked.iter().filter(|step| failure.step.is_some_and(|miss| step.started < miss.started));
    let before: Vec<String> = before.map(|step| board.as_written(&step.locator).key()).collect();
    let (test, written) = (&failure.result.id, board.as_written(locator));
    let (green, data) = context.baselines.green_for(board, test, failure.recording).unzip();
    let turn = green.as_ref().map_or(earlier_uses, |it| it.use_after(&written, &before, earlier_uses));
    let baseline = hidden.or_else(|| context.baselines.find(green.clone(), &written, turn, &here));
    let masked =
        |page: &Page| baseline.as_ref().and_then(|it| it.run.masked_like(&it.hit, page, &context.redactor.borrow()));
    let page = page.map(|page| masked(&page).map_or(page, Rc::new));
    let is_own_miss = failure.locator.as_ref() == Some(locator);
    if is_own_miss
        && ((is_ambiguous && !context.job.settings.heal_ambiguous)
            || (baseline.is_none() && failure.kind == Sign::EmptyList))
    {
        return Err(failure.not_a_locator());
    }
    let green = green.or_else(|| Some(baseline.as_ref()?.run.clone()));
    let names = format!("{} {}", failure.result.id, failure.result.error);
    let recorded = failure.recording.zip(failure.step);
    let fault = failure.recording.and_then(|it| veto::fault(it, failure.step, page.as_deref(), green.as_deref()));
    let element_before = baseline.as_ref().and_then(|it| it.elements().first().copied());
    let is_twin = page.as_ref().is_some_and(|page| meets_hidden_twin(page, locator, element_before));
    let veto = (page.as_ref())
        .and_then(|page| veto::wrong_page(failure.recording, page, baseline.as_ref().map(Baseline::page), &names))
        .or_else(|| veto::still_there(page.as_ref().filter(|_| is_own_miss && !is_ambiguous && !is_twin)?, locator))
        .or_else(|| recorded.and_then(|(recording, step)| veto::came_later(recording, step)));
    if let Some(refusal) = veto {
        return Err(fault.unwrap_or(refusal));
    }
    let action = failure.step.map(|step| step.action.clone()).filter(|action| action.is_known() && !is_twin);
    let action = action.or_else(|| Some(baseline.as_ref()?.hit.action.clone())).unwrap_or_default();
    Ok(Miss {
        case,
        test_name: failure.result.id.short_name().to_owned(),
        locator: locator.clone(),
        error: failure.excerpt(),
        action,
        is_playwright: failure.recording.map_or_else(
            || text::regex!("Call log:|Locator@|playwright").is_match(&failure.result.error),
            |recording| recording.is_playwright,
        ),
        is_ambiguous: is_ambiguous && is_own_miss,
        earlier_uses,
        page_in_build: if is_own_miss {
            page.as_ref().and_then(|page| page_in_build(context, board, case, locator, page))
        } else {
            None
        },
        page,
        screenshot: board.cases[case].screenshot.borrow().clone(),
        baseline,
        working: worked
            .iter()
            .map(|step| step.locator.clone())
            .filter(|other| Some(other) != failure.locator.as_ref())
            .collect(),
        fault,
        otherwise: recorded.and_then(|(recording, step)| veto::still_loading(recording, step, green.as_deref())),
        data: data.into_iter().flatten().chain(made_up(&locator.key()).map(String::from)).collect(),
        typed: context.typed.clone(),
        green,
    })
}

fn page_in_build(context: &Context, board: &Board, case: CaseId, locator: &Locator, here: &Page) -> Option<Rc<Page>> {
    let issue =
        Some(&board.cases[case].issue).filter(|issue| issue.locator().is_some_and(|it| locator.ends_with(&it)))?;
    let page = context.job.taken.evidence.tests.get(&issue.test_name)?.failing_page.as_ref()?;
    // A page that was still being built lacks values that are steady.
    (page.elements().map(Node::tag).eq(here.elements().map(Node::tag))).then(|| Rc::new(page.clone()))
}

/// Without a trace: HTML that this run saved, or else what the build left for the test's first miss.
fn saved_page(context: &Context, board: &Board, case: CaseId, result: &TestResult, locator: &Locator) -> Option<Page> {
    // Errors and queue files are outside text, so they name no file beyond the repository and the handoff's folder.
    let allowed = |path: &Path, extensions: &[&str]| {
        let path = real_path(artifacts::find_moved(path, &context.job.taken.path, context.tree.root())?).ok()?;
        let beside = real_path(&context.job.taken.path).ok()?.parent()?.to_owned();
        Some(path).filter(|path| {
            artifacts::has_extension(path, extensions)
                && (path.starts_with(context.tree.root()) || path.starts_with(beside))
        })
    };
    let html = |path: &Path| Page::read(&allowed(path, &["html", "htm"])?).ok();
    let issue = if board.cases[case].path.is_empty() { Some(&board.cases[case].issue) } else { None };
    let traced = |path: &str| {
        let recording = trace::read(&allowed(Path::new(path), &["zip"])?).ok()?;
        context.redactor.borrow_mut().learn(&recording.secrets);
        Some(Page::clone(&recording.miss_of(locator)?.sight()?.page))
    };
    (result.saved_page.as_deref().and_then(html))
        .or_else(|| traced(&issue?.trace_path))
        .or_else(|| html(Path::new(&issue?.dom_snapshot)))
        .or_else(|| html(&artifacts::page_named_in(&issue?.error(), context.tree.root())?))
        .or_else(|| context.job.taken.evidence.tests.get(&issue?.test_name)?.failing_page.clone())
}
