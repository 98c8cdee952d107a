//! Takes back the edits that no test supports.

use super::adviser::Adviser;
use super::board::Board;
use super::context::Context;
use super::outcome::{Reason, Try};
use super::state::{Asked, Candidate, Case, State};
use crate::base::settings::Grade;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Retry {
    Allowed,
    /// In the confirming runs, the set of edits can only shrink.
    TooLate,
}

/// Rolls back each edit that no test passes with or still waits on, for another try or for good.
pub fn roll_back(context: &Context, board: &mut Board, adviser: &Adviser, retry: Retry) {
    while let Some(id) =
        (0..board.fixes.len()).rev().find(|id| board.fixes[*id].proposal.is_some() && !board.is_alive(*id))
    {
        let cases = board.cases_of(id);
        let setbacks = cases.iter().filter_map(|case| match &board.cases[*case] {
            Case { state: State::Stopped(setback), path, .. } => {
                Some((setback.refusal.clone(), setback.is_at_locator && path.last() == Some(&id)))
            }
            _ => None,
        });
        let (refusal, is_at_locator) =
            setbacks.min_by_key(|(_, is_at_locator)| *is_at_locator).unwrap_or((context.over_cap(), false));
        let fix = &mut board.fixes[id];
        let Some(proposal) = fix.proposal.take() else { continue };
        let (site, new) = (fix.site(), proposal.code());
        // A later failure may come from a wrong element, which only a model could choose anew.
        let may_be_wrong = adviser.is_at_hand()
            && proposal.grade < Grade::Matched
            && !matches!(refusal.reason, Reason::OverCap | Reason::OutOfTime | Reason::Regression | Reason::OtherKind);
        let told = refusal.detail.lines().next().unwrap_or_default().to_owned();
        let is_held_back = !is_at_locator && proposal.accepted_by.is_some();
        if !is_at_locator && proposal.got_further && fix.repair.is_none() && proposal.accepted_by.is_none() {
            let doubt = format!("The edit got the test further, but no test passed with it. Further on: {told}");
            let candidates = vec![Candidate { code: new.clone(), element: proposal.element }];
            fix.asked = Some(Asked { doubt, candidates });
        }
        fix.tries.push(Try { locator: new, outcome: refusal.detail.clone() });
        let has_try = fix.tries.len() < context.job.settings.max_attempts && retry == Retry::Allowed;
        context.note(&format!("{site}: rolled back. {told}"));
        for case in cases.iter().filter(|_| is_held_back) {
            if let State::Stopped(setback) = &mut board.cases[*case].state {
                let news = format!(" The accepted edit at {site} waits until a test passes with it.");
                let end = setback.refusal.detail.find('\n').unwrap_or(setback.refusal.detail.len());
                setback.refusal.detail.insert_str(end, &news);
            }
        }
        if has_try
            && refusal.reason != Reason::NotReproduced
            && (may_be_wrong || (is_at_locator && (adviser.is_at_hand() || refusal.reason == Reason::TriesFailed)))
        {
            for case in cases {
                if !matches!(board.cases[case].state, State::Spared) {
                    board.cut_path(case, id);
                    board.cases[case].state = State::Pending;
                }
            }
        } else {
            let is_exhausted =
                board.fixes[id].tries.len() > 1 && matches!(refusal.reason, Reason::TriesFailed | Reason::FailsLater);
            let refusal = if is_exhausted { board.out_of_tries(id) } else { refusal };
            if is_exhausted {
                board.refuse(&cases, &refusal);
            }
            board.end(id, refusal);
        }
    }
}
