//! Asks a model for the open fixes of each file, and puts each answer before the judge.

use super::adviser::Adviser;
use super::board::Board;
use super::context::Context;
use super::outcome::{Reason, Try};
use super::propose::{adopt, use_evidence};
use super::question::leave_to_person;
use super::state::{Candidate, Fix, FixId};
use crate::adapters::model::prompt::{Broken, Prompt, SYSTEM, default_conventions};
use crate::adapters::model::{Question, Reply};
use crate::base::settings::Grade;
use crate::base::text::{self, clip};
use crate::rules::edit::reply::Excerpt;
use crate::rules::finding::allowed_for;
use crate::rules::judge::Proposer;
use crate::web::page::Node;
use crate::web::recording::route;
use anyhow::Result;

/// About 4,000 tokens. A larger file is rewritten by the locator's declaration alone.
const MAX_WHOLE_FILE_BYTES: usize = 16_000;

/// The fixes of one file that one request asks for, in the file's order.
struct Request {
    fixes: Vec<FixId>,
    is_whole_file: bool,
}

/// The elements that a model may choose, each with a locator that the judge would allow. `None` without a page.
fn choices(fix: &Fix) -> Option<Vec<String>> {
    let plan = &fix.plans[0];
    let judge = plan.judge();
    let described = judge.seen()?.shortlist().into_iter().filter_map(|element| {
        let links = allowed_for(&judge, element, &|links| plan.spell(links).is_some())?;
        let locator = plan.miss.locator.splice(judge.replaced(), &links);
        Some(format!("{}\n   matched by: {locator}", in_context(element)))
    });
    Some(described.zip(1..).map(|(entry, number)| format!("{number}. {entry}")).collect())
}

/// The element with its role, and its nearest named ancestors.
fn in_context(element: Node) -> String {
    let role =
        element.role().map(|role| format!(" (role {role}, name {:?})", clip(element.name(), 70))).unwrap_or_default();
    let is_named =
        |above: &Node| above.tag() != "html" && (!above.attributes().is_empty() || above.tag().contains('-'));
    let named = element.ancestors().filter(is_named).take(2);
    let around: Vec<String> = named.map(|above| format!("\n   in {}", clip(&above.summary(), 160))).collect();
    format!("{}{role}{}", element.summary(), around.concat())
}

/// No request is paid for whose every answer would be refused.
pub fn is_worth_asking(context: &Context, board: &Board, id: FixId) -> bool {
    let (fix, lowest) = (&board.fixes[id], context.job.settings.min_grade);
    if fix.proposal_from_evidence(&context.redactor.borrow()).is_some() {
        // Once the model has had a try, the built-in proposal stands.
        return fix.tries.is_empty();
    }
    match choices(fix) {
        Some(choices) => !choices.is_empty() && lowest <= Grade::Judged,
        None => lowest <= Grade::Unseen,
    }
}

pub fn ask_model(context: &Context, board: &mut Board, adviser: &mut Adviser, open: &[FixId]) -> Result<()> {
    let requests = group_requests(board, open);
    let questions: Vec<_> =
        requests.iter().map(|it| Question::for_rewrite("heal", SYSTEM, prompt_for(context, board, it))).collect();
    let Some(model) = adviser.model else { return Ok(()) };
    let answers = model.ask(&questions, &context.redactor.borrow())?;
    for (request, answer) in requests.iter().zip(answers) {
        if let Some(reply) = adviser.paid_for(context, answer) {
            take_reply(context, board, adviser, request, reply);
        }
    }
    Ok(())
}

fn group_requests(board: &Board, open: &[FixId]) -> Vec<Request> {
    let mut open = open.to_vec();
    open.sort_by_key(|id| (&board.fixes[*id].definition().file.path, board.fixes[*id].definition().range.start));
    let file = |id: &FixId| &board.fixes[*id].definition().file;
    let of_file = open.chunk_by(|a, b| file(a).path == file(b).path).flat_map(|fixes| {
        let is_whole_file = file(&fixes[0]).text.len() <= MAX_WHOLE_FILE_BYTES
            && !fixes.iter().any(|id| board.fixes[*id].wants_excerpt);
        fixes
            .chunks(if is_whole_file { fixes.len() } else { 1 })
            .map(move |fixes| Request { fixes: fixes.to_vec(), is_whole_file })
    });
    of_file.collect()
}

fn excerpt_for<'b>(context: &Context, board: &'b Board, request: &Request) -> Excerpt<'b> {
    let definitions: Vec<_> = request.fixes.iter().map(|id| board.fixes[*id].definition()).collect();
    Excerpt::new(&definitions, request.is_whole_file, &context.redactor.borrow())
}

fn prompt_for(context: &Context, board: &Board, request: &Request) -> String {
    let first = &board.fixes[request.fixes[0]].plans[0];
    let own = super::conventions::read(context.tree.root(), &context.job.settings.conventions_file);
    let prompt = Prompt {
        conventions: &context.redactor.borrow().redact_source(
            &own.unwrap_or_else(|| default_conventions(first.miss.is_playwright, &first.definition.file.path)),
        ),
        file: &first.definition.file.path,
        source: &excerpt_for(context, board, request).text,
        is_whole_file: request.is_whole_file,
        locators: request.fixes.iter().map(|id| describe(context, board, &board.fixes[*id])).collect(),
    };
    prompt.render()
}

fn describe(context: &Context, board: &Board, fix: &Fix) -> Broken {
    let (plan, redactor) = (&fix.plans[0], context.redactor.borrow());
    let case = &board.cases[plan.miss.case];
    Broken {
        line: plan.definition.site.line,
        code: redactor.redact(plan.definition.code()),
        may_change_call: plan.definition.may_change_call(),
        full_locator: redactor.redact(&plan.miss.locator.to_string()),
        test_name: redactor.redact(&case.issue.test_name),
        test_source: redactor.redact_source(&case.source),
        error: redactor.redact_log(&plan.miss.error),
        page: plan
            .miss
            .page
            .as_ref()
            .map(|page| redactor.redact(&format!("{} {:?}", route(&page.url), page.headline()))),
        element_before: plan
            .miss
            .baseline
            .as_ref()
            .map(|baseline| redactor.redact(&in_context(baseline.elements()[0]))),
        application_change: plan
            .rename
            .as_ref()
            .map(|it| redactor.redact(&format!("{} replaced {:?} with {:?}: {}", it.file, it.old, it.new, it.subject))),
        candidates: choices(fix).map(|entries| entries.iter().map(|entry| redactor.redact(entry)).collect()),
        failed_tries: fix
            .tries
            .iter()
            .map(|it| (redactor.redact(&it.locator), redactor.redact_log(&it.outcome)))
            .collect(),
    }
}

fn take_reply(context: &Context, board: &mut Board, adviser: &Adviser, request: &Request, reply: Reply) {
    let (replacements, explanation) = match reply {
        Reply::Answer(answer) if answer.fixable => {
            (excerpt_for(context, board, request).replacements(&answer.fixed_content), answer.explanation)
        }
        Reply::Answer(answer) => (
            Ok(request.fixes.iter().map(|id| board.fixes[*id].definition().code().to_owned()).collect()),
            answer.explanation,
        ),
        Reply::Unusable(cause) => (Err(cause), String::new()),
        Reply::CutOff => {
            request.fixes.iter().for_each(|id| board.fixes[*id].wants_excerpt = true);
            (Err("the reply was cut off".to_owned()), String::new())
        }
    };
    let redactor = context.redactor.borrow().clone();
    let explanation = format!("The model says: {}", clip(&text::squash(&explanation), 500));
    for (index, id) in request.fixes.iter().copied().enumerate() {
        let (fix, definition) = (&board.fixes[id], board.fixes[id].definition());
        match replacements.as_ref().map(|codes| &codes[index]) {
            Err(cause) => turn_down(context, board, adviser, id, String::new(), cause),
            Ok(code) if definition.read(code).is_ok_and(|links| links == definition.old_links()) => {
                let own = fix.proposal_from_evidence(&redactor);
                let own = own.map(|it| Candidate { code: it.code(), element: it.element });
                leave_to_person(context, board, id, own, Reason::ModelDeclined.because(explanation.clone()));
            }
            Ok(code) => match fix.guard(code, Proposer::Model, &redactor) {
                Ok(mut proposal) => {
                    proposal.evidence = format!("{} {explanation}", proposal.evidence);
                    adopt(context, board, id, proposal);
                }
                Err(rejection) => {
                    board.fixes[id].models_candidates.extend(rejection.candidate);
                    turn_down(context, board, adviser, id, clip(code, 300), &rejection.why);
                }
            },
        }
    }
}

/// After its last try, the fix gets whatever it would have got without a model.
fn turn_down(context: &Context, board: &mut Board, adviser: &Adviser, id: FixId, locator: String, why: &str) {
    context.note(&format!("{}: rejected, since {why}", board.fixes[id].site()));
    let fix = &mut board.fixes[id];
    fix.tries.push(Try { locator, outcome: format!("Not run, since {why}.") });
    fix.turned_down += 1;
    if fix.tries.len() >= context.job.settings.max_attempts {
        use_evidence(context, board, adviser, id);
    }
}
