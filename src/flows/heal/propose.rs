//! Gives each open fix an edit that the judge has approved, whoever proposed it, or else a question.

use super::adviser::Adviser;
use super::ask_model::{ask_model, is_worth_asking};
use super::board::Board;
use super::changes::places_left;
use super::conclude::{fingerprint_of, spans_of};
use super::context::Context;
use super::outcome::{Reason, Refusal, Try};
use super::question::{leave_to_person, take_answers};
use super::repair::propose::propose_repair;
use super::state::{Candidate, Fix, FixId, Proposal};
use crate::base::secrets::Redactor;
use crate::base::settings::{Grade, When};
use crate::base::text::count;
use crate::rules::edit::Definition;
use crate::rules::judge::{Answer, Approval, Proposer};
use crate::web::locator::Locator;
use anyhow::Result;

pub struct Rejection {
    /// Completes "Not run, since".
    pub why: String,
    /// If a person could still accept it.
    pub candidate: Option<Candidate>,
}

impl From<&str> for Rejection {
    fn from(why: &str) -> Self {
        Self { why: why.to_owned(), candidate: None }
    }
}

impl Fix {
    /// The proposal that `code` makes, written anew from its links, so that no outside byte reaches the file.
    pub(super) fn guard(&self, code: &str, proposer: Proposer, redactor: &Redactor) -> Result<Proposal, Rejection> {
        let plan = &self.plans[0];
        let links = plan.definition.read(code)?;
        let links = plan.replacement_in(&links).ok_or("it changes a link that is not the broken one")?;
        match plan.judge().decide(links, proposer) {
            Answer::Approved(approval) => self.proposal(&approval, redactor).map_err(Into::into),
            Answer::Question(question) => Err(Rejection {
                why: question.why,
                candidate: plan.spell(links).map(|code| Candidate { code, element: question.element }),
            }),
            Answer::Refused(refusal) => Err(refusal.detail.as_str().into()),
        }
    }

    fn proposal(&self, approval: &Approval, redactor: &Redactor) -> Result<Proposal, &'static str> {
        let definition = self.definition();
        let edit = definition.rewrite(approval)?;
        if self.writes_secret(edit.code(), redactor) {
            return Err("it would write a secret into the source");
        }
        if self.plans[0].miss.data.iter().any(|it| edit.code().contains(it) && !definition.code().contains(it)) {
            return Err("it goes by a value that the test makes up anew in each run");
        }
        if self.tries.iter().any(|earlier| earlier.locator == edit.code()) {
            return Err("it was tried already");
        }
        let edits = vec![(definition.file.clone(), edit)];
        let fault =
            self.plans[0].miss.fault.iter().map(|it| format!(" An error does not explain the miss: {}", it.detail));
        let evidence = approval.evidence() + &fault.collect::<String>();
        let proposal = Proposal::new(edits, approval.grade(), evidence);
        let scouted = &self.plans[0];
        let got_further =
            scouted.is_scouted && scouted.finding.approved.iter().any(|it| it.element() == approval.element());
        Ok(Proposal { element: approval.element(), approval: Some(approval.clone()), got_further, ..proposal })
    }

    pub(super) fn writes_secret(&self, code: &str, redactor: &Redactor) -> bool {
        redactor.count(code) > redactor.count(self.definition().code())
    }

    /// The first approved locator that holds on the most of the pages that the old one failed on,
    /// and for the most of the values that its place is given.
    pub(super) fn proposal_from_evidence(&self, redactor: &Redactor) -> Option<Proposal> {
        let others: Vec<_> = self.plans[1..].iter().map(|other| (other, other.judge())).collect();
        let holds_on = |code: &str| {
            let holding = others.iter().filter(|(other, judge)| {
                let links = other.definition.read(code).unwrap_or_default();
                let answer = other.replacement_in(&links).map(|links| judge.decide(links, Proposer::Search));
                matches!(answer, Some(Answer::Approved(_)))
            });
            holding.count()
        };
        let (plan, uses) = (&self.plans[0], self.plans[0].other_uses());
        let matches = |locator: &Locator| Some(plan.miss.page.as_ref()?.find_even_hidden(&locator.links)?.len());
        // For each other value that the place is given: how many elements it matches now, and with the new code.
        let counts = |code: &str| -> Vec<(usize, usize)> {
            let of_use = |(definition, old): &(Definition, Locator)| {
                matches(old).zip(matches(&old.splice(definition.links.clone(), &definition.read(code).ok()?)))
            };
            uses.iter().filter_map(of_use).collect()
        };
        let proposals = plan.finding.approved.iter().filter_map(|it| self.proposal(it, redactor).ok());
        let mut proposals = proposals.filter(|it| !counts(&it.code()).contains(&(1, 0)));
        if others.is_empty() && uses.is_empty() {
            return proposals.next();
        }
        let served = |code: &str| counts(code).iter().filter(|(_, now)| *now == 1).count();
        proposals.min_by_key(|it| std::cmp::Reverse((holds_on(&it.code()), served(&it.code()))))
    }
}

/// A reply that the guard rejects spends a try, so this asks again until each fix has an edit or has ended.
pub fn propose(context: &Context, board: &mut Board, adviser: &mut Adviser) -> Result<()> {
    take_answers(context, board);
    reuse_proposed(context, board);
    if context.job.settings.model_when == When::Unsure {
        use_decisive_evidence(context, board);
    }
    loop {
        let open: Vec<FixId> = (0..board.fixes.len()).filter(|id| board.fixes[*id].needs_proposal()).collect();
        if let Some(id) = open.iter().copied().find(|id| board.fixes[*id].repair.is_some()) {
            let (timings, fix) = (context.job.timings, &board.fixes[id]);
            timings.step("propose", &format!("{} at {}", fix.subject(), fix.site()), || {
                propose_repair(context, board, adviser, id)
            })?;
            continue;
        } else if open.is_empty() {
            return Ok(());
        }
        let (mut asked, own): (Vec<FixId>, Vec<FixId>) =
            open.into_iter().partition(|id| adviser.is_at_hand() && is_worth_asking(context, board, *id));
        let timings = context.job.timings;
        if !own.is_empty() {
            let detail = format!("{} from the evidence", count(own.len(), "locator"));
            timings.step("propose", &detail, || own.iter().for_each(|id| use_evidence(context, board, adviser, *id)));
        }
        asked.retain(|id| !follow_sibling(context, board, *id));
        // No request is paid for that the cap has no place for.
        let places = places_left(context, board);
        if places == 0 {
            asked.drain(..).for_each(|id| do_without_model(context, board, id));
        }
        asked.truncate(places);
        if !asked.is_empty() {
            let detail = format!("{} with the model", count(asked.len(), "locator"));
            timings.step("propose", &detail, || ask_model(context, board, adviser, &asked))?;
        }
    }
}

fn do_without_model(context: &Context, board: &mut Board, id: FixId) {
    let proposal = board.fixes[id].proposal_from_evidence(&context.redactor.borrow());
    match proposal {
        Some(proposal) => adopt(context, board, id, proposal),
        None => board.end(id, context.over_cap()),
    }
}

/// Gives a fix the links that another has for the same broken one, if the judge approves. So one change has one style.
fn follow_sibling(context: &Context, board: &mut Board, id: FixId) -> bool {
    let fix = &board.fixes[id];
    let Some(plan) = fix.plans.first().filter(|_| fix.tries.is_empty()) else { return false };
    let sibling = board.fixes.iter().find_map(|other| {
        other.plans.first().filter(|it| it.old_link() == plan.old_link())?;
        other.proposal.as_ref()?.approval.as_ref()
    });
    let code = sibling.and_then(|approval| plan.spell(approval.links()));
    let proposal = code.and_then(|code| fix.guard(&code, Proposer::Search, &context.redactor.borrow()).ok());
    proposal.map(|proposal| adopt(context, board, id, proposal)).is_some()
}

/// An open pull request's locator goes first, so that a repeated build costs no request and gives no rival.
fn reuse_proposed(context: &Context, board: &mut Board) {
    for id in 0..board.fixes.len() {
        let fix = &board.fixes[id];
        let code = if fix.needs_proposal() {
            fix.plans.first().and_then(|it| context.proposed_at(&it.definition))
        } else {
            None
        };
        let proposal = code.and_then(|code| fix.guard(code, Proposer::Model, &context.redactor.borrow()).ok());
        if let Some(proposal) = proposal {
            adopt(context, board, id, Proposal { evidence: "An open pull request has it.".to_owned(), ..proposal });
        }
    }
}

/// Where the last green run shows which element it is, a model has nothing to add to a first try.
fn use_decisive_evidence(context: &Context, board: &mut Board) {
    for id in 0..board.fixes.len() {
        let fix =
            Some(&board.fixes[id]).filter(|fix| fix.needs_proposal() && fix.tries.is_empty() && fix.repair.is_none());
        let proposal = fix.and_then(|fix| fix.proposal_from_evidence(&context.redactor.borrow()));
        if let Some(proposal) = proposal.filter(|proposal| proposal.grade == Grade::Matched)
            && !follow_sibling(context, board, id)
        {
            adopt(context, board, id, proposal);
        }
    }
}

pub fn use_evidence(context: &Context, board: &mut Board, adviser: &Adviser, id: FixId) {
    if follow_sibling(context, board, id) {
        return;
    }
    let fix = &board.fixes[id];
    let (proposal, doubt) =
        (fix.proposal_from_evidence(&context.redactor.borrow()), why_no_edit(context, board, adviser, id));
    match proposal {
        Some(proposal) => adopt(context, board, id, proposal),
        None => leave_to_person(context, board, id, None, doubt),
    }
}

/// Why the evidence gives no edit.
fn why_no_edit(context: &Context, board: &Board, adviser: &Adviser, id: FixId) -> Refusal {
    let (fix, plan) = (&board.fixes[id], &board.fixes[id].plans[0]);
    let (finding, is_open) = (&plan.finding, !plan.finding.offers.is_empty());
    let likelier = if finding.refusal.reason == Reason::ElementGone { plan.miss.otherwise.as_ref() } else { None };
    let (refusal, lowest) = (likelier.unwrap_or(&finding.refusal), context.job.settings.min_grade);
    match &adviser.failure {
        _ if fix.tries.len() > fix.turned_down || (!is_open && !fix.tries.is_empty()) => board.out_of_tries(id),
        Some(cause) if is_worth_asking(context, board, id) => {
            Reason::ModelUnreachable.because(format!("The model was out of reach ({cause}). {}", refusal.detail))
        }
        _ if adviser.is_at_hand() && plan.miss.page.is_none() && lowest > Grade::Unseen => Reason::BelowMinGrade.because(format!(
            "No page shows the failure, so a model's fix would be graded unseen, and `min_grade` is {lowest}. None was asked for."
        )),
        _ if finding.approved.is_empty() => refusal.clone(),
        _ => Reason::NoSoundLocator.because(format!(
            "An element fits, but no sound locator for it can be written at {}.",
            fix.definition().place()
        )),
    }
}

pub fn adopt(context: &Context, board: &mut Board, id: FixId, proposal: Proposal) {
    let (fix, lowest, code) = (&board.fixes[id], context.job.settings.min_grade, proposal.code());
    if proposal.grade < lowest && fix.repair.is_none() {
        let detail = format!("{code} would be graded {}, and `min_grade` is {lowest}.", proposal.grade);
        return leave_to_person(
            context,
            board,
            id,
            Some(Candidate { code, element: proposal.element }),
            Reason::BelowMinGrade.because(detail),
        );
    }
    let spans = spans_of(board, id, &proposal);
    if let Some(refusal) = spans
        .iter()
        .find_map(|span| context.job.precedents.objection(&fingerprint_of(context, board, id, &proposal, span)))
    {
        return board.end(id, refusal);
    }
    context.note(&format!("{}: {} → {} ({})", fix.site(), fix.subject(), code.trim(), proposal.grade));
    board.fixes[id].proposal = Some(proposal);
}

pub fn reject(context: &Context, board: &mut Board, id: FixId, locator: String, outcome: &str) {
    context.note(&format!("{}: rejected, since {outcome}", board.fixes[id].site()));
    board.fixes[id].tries.push(Try { locator, outcome: format!("Not run, since {outcome}.") });
    if board.fixes[id].tries.len() >= context.job.settings.max_attempts {
        board.end(id, board.out_of_tries(id));
    }
}
