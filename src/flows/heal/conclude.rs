//! Turns the loop's state into its outcome, in which nothing is dropped and no secret is left.

use super::adviser::Adviser;
use super::aim::Plan;
use super::board::Board;
use super::changes::by_change;
use super::context::Context;
use super::outcome::{Diagnosed, Exhibit, FixSource, Outcome, Reason, Review, Tally, Try, VerifiedFix};
use super::question::{likeness_of, open_questions};
use super::related::Related;
use super::state::{Case, Copy, Fix, FixId, Proposal, State};
use crate::adapters::queue::Issue;
use crate::base::files::digest;
use crate::base::secrets::mask_personal;
use crate::base::test_id::TestId;
use crate::base::text::clip;
use crate::rules::diagnosis::FailureKind;
use crate::rules::difference;
use crate::rules::edit::{Edit, SourceFile};
use crate::rules::precedent::{Fingerprint, site_of};
use crate::suite::report::Status;
use crate::web::page::sketch::Sketch;
use crate::web::recording::screenshot::Screenshot;
use std::ops::Range;
use std::rc::Rc;

/// A stretch of an untouched file, and the code that takes its place.
pub struct Span<'a> {
    file: &'a SourceFile,
    range: Range<usize>,
    code: String,
}

pub fn conclude(context: &Context, board: &Board, adviser: &Adviser, others: &[Related]) -> Outcome {
    let mut changes = by_change(board);
    changes.sort_by_key(|ids| (board.fixes[ids[0]].kind(), board.fixes[ids[0]].proposal.as_ref().map(|it| it.grade)));
    let mut fixes = Vec::new();
    for ids in changes {
        let mut places: Vec<_> = ids.into_iter().flat_map(|id| verified_fixes(context, board, others, id)).collect();
        places.iter_mut().skip(1).for_each(|place| place.is_copy = place.kind == FailureKind::SelectorDrift);
        fixes.append(&mut places);
    }
    let mut needs_review: Vec<Review> = board.cases.iter().filter_map(|case| review_of(context, board, case)).collect();
    let healed = board.cases.iter().filter(|case| case.state.is_passed()).count();
    let spared = board.cases.len() - healed - needs_review.len();
    needs_review.extend(others.iter().filter_map(|related| {
        let (test_name, refusal) = (context.redacted(&related.test.id.to_string()), related.news.as_ref()?);
        let refusal = context.redacted_refusal(refusal);
        Some(Review { test_name, refusal, site: None, diagnosis: None, tries: Vec::new(), screenshot: None })
    }));
    for issue in context.job.taken.handoff.other_failures.iter().flatten() {
        if !others.iter().any(|related| related.status == Status::Passed && related.test.id.names(&issue.test())) {
            let refusal = Reason::NotALocator.because(format!(
                "{}\n{}",
                issue.root_cause,
                crate::base::text::excerpt(&issue.error_message)
            ));
            needs_review.push(Review {
                test_name: context.redacted(&issue.test_name),
                refusal: context.redacted_refusal(&refusal),
                site: None,
                diagnosis: diagnosed(context, issue),
                tries: Vec::new(),
                screenshot: None,
            });
        }
    }
    let has_run =
        |name: &&String| others.iter().any(|it| it.status != Status::Skipped && it.test.id.names(&TestId::parse(name)));
    let passes_as_it_is = |case: &&Case| {
        !case.has_failed_here
            && !case.is_recorded
            && matches!(&case.state, State::Stopped(it) if it.refusal.reason == Reason::NotReproduced)
    };
    let unbroken = board.cases.iter().filter(passes_as_it_is).count();
    let tally = Tally {
        pass: healed + unbroken + others.iter().filter(|it| it.was_failing && it.status == Status::Passed).count(),
        fail: needs_review.len() - unbroken,
        not_run: spared + context.job.taken.handoff.not_run.iter().filter(|name| !has_run(name)).count(),
    };
    Outcome {
        tally,
        fixes,
        questions: open_questions(context, board),
        needs_review,
        edits: board.file_edits(&board.standing()),
        queued: board.cases.len(),
        healed,
        runner_starts: context.runner.starts(),
        runner_time: context.runner.waited(),
        model_usage: adviser.usage,
        is_repair: !context.job.repairs.is_empty(),
        redactor: context.redactor.borrow().clone(),
    }
}

/// One for each run of the proposal's edits in a file that no other fix's edit interrupts.
pub fn spans_of<'p>(board: &Board, id: FixId, proposal: &'p Proposal) -> Vec<Span<'p>> {
    let mut edits: Vec<_> = proposal.edits.iter().collect();
    edits.sort_by_key(|(file, edit)| (&file.path, edit.range().start));
    let others = || board.fixes.iter().enumerate().filter(|(other, _)| *other != id).flat_map(|(_, fix)| fix.edits());
    let runs = edits.chunk_by(|(file, first), (next_file, second)| {
        let is_between = |(its, edit): &(Rc<SourceFile>, Edit)| {
            its.path == file.path && (first.range().start..second.range().end).contains(&edit.range().start)
        };
        file.path == next_file.path && !others().any(is_between)
    });
    let span = |run: &[&'p (Rc<SourceFile>, Edit)]| {
        let (file, text) = (&*run[0].0, run[0].0.text_with(run.iter().map(|(_, edit)| edit)));
        let range = run[0].1.range().start..run.iter().map(|(_, edit)| edit.range().end).max().unwrap_or_default();
        Span { file, code: text[range.start..text.len() - (file.text.len() - range.end)].to_owned(), range }
    };
    runs.map(span).collect()
}

pub fn fingerprint_of(context: &Context, board: &Board, id: FixId, proposal: &Proposal, span: &Span) -> Fingerprint {
    let Some(plan) = board.fixes[id].plans.first() else {
        let line = span.file.text[span.range.start..].trim_start().lines().next().unwrap_or_default();
        let site = digest(&[
            &span.file.path,
            &board.fixes[id].subject(),
            line,
            &board.fixes[id].repair.iter().map(|it| &*it.tests[0]).collect::<String>(),
        ]);
        return Fingerprint { site, new: digest(&[&span.code]), element: None };
    };
    let mut print = fingerprint_at(context, plan, &span.code, proposal.element);
    if proposal.accepted_by.is_some() {
        // As the question had it, since the pull request hands the answer on to later builds.
        print.element = likeness_of(context, &board.fixes[id], proposal.element);
    }
    print
}

pub fn fingerprint_at(context: &Context, plan: &Plan, code: &str, element: Option<usize>) -> Fingerprint {
    let element = plan.miss.page.as_ref().zip(element);
    let element = element.map(|(page, element)| digest(&[context.redacted(&page.node(element).summary())]));
    Fingerprint { site: site_of(&plan.definition), new: context.redacted(code), element }
}

fn verified_fixes(context: &Context, board: &Board, others: &[Related], id: FixId) -> Vec<VerifiedFix> {
    let Some(proposal) = &board.fixes[id].proposal else { return Vec::new() };
    let verified = |span: &Span| verified_span(context, board, others, id, proposal, span);
    let of_copy = |Copy { definition, edit, tests, .. }: &Copy| {
        let mut fix = verified(&Span { file: &definition.file, range: edit.range(), code: edit.code().to_owned() });
        let reaches_it = |name: &String| tests.iter().any(|test| test.id.names(&TestId::parse(name)));
        for names in [&mut fix.tests, &mut fix.related_tests, &mut fix.not_rerun] {
            names.retain(reaches_it);
        }
        fix.source.fingerprint.site = site_of(definition);
        fix.source.owner.clone_from(&definition.owner);
        VerifiedFix { line: definition.site.line, other_copies: Vec::new(), ..fix }
    };
    spans_of(board, id, proposal).iter().map(verified).chain(board.copies_of(id).map(of_copy)).collect()
}

fn verified_span(
    context: &Context,
    board: &Board,
    others: &[Related],
    id: FixId,
    proposal: &Proposal,
    span: &Span,
) -> VerifiedFix {
    let (fix, Span { file, range, code }) = (&board.fixes[id], span);
    let plan = fix.plans.first();
    let names = |wanted: fn(&State) -> bool| {
        let cases =
            board.cases_of(id).into_iter().map(|case| &board.cases[case]).filter(move |case| wanted(&case.state));
        cases.map(|case| context.redacted(&case.issue.test_name))
    };
    let related = |status: Status| {
        let tests = others.iter().filter(move |related| related.status == status && related.fixes.contains(&id));
        tests.map(|related| context.redacted(&related.test.id.to_string()))
    };
    let stem = || file.path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default().to_owned();
    let (place, written) =
        board.layout_of(file, range.clone()).map_or((range.clone(), code.as_str()), |it| (it.range(), it.code()));
    let edited = format!("{}{written}{}", &file.text[..place.start], &file.text[place.end..]);
    let shown = |code: &str| {
        if plan.is_some() { context.redacted(code) } else { context.redactor.borrow().redact_source(code) }
    };
    let before = plan.and_then(|plan| plan.miss.baseline.as_ref()?.elements().first().copied());
    let now = plan.and_then(|plan| Some(plan.miss.page.as_ref()?.node(proposal.element?)));
    let masked = |text: &str| mask_personal(&context.redacted(text));
    let screenshot = plan.and_then(|plan| plan.miss.screenshot.clone());
    let may_show_page =
        context.job.settings.screenshots && !matches!(screenshot.as_deref(), Some(Screenshot::Withheld));
    // Masked first, since a secret that is cut short would no longer be known.
    let differences =
        before.zip(now).map(|(old, new)| difference::between(old, new, [&file.text[range.clone()], code], &masked));
    VerifiedFix {
        differences: differences.unwrap_or_default(),
        kind: fix.kind(),
        file: file.path.clone(),
        line: plan.map_or_else(|| file.text[..range.start].matches('\n').count() + 1, |plan| plan.definition.site.line),
        old: shown(&file.text[range.clone()]),
        new: shown(code),
        grade: proposal.grade,
        tries: u32::try_from(fix.tries.len() + 1).unwrap_or(u32::MAX),
        tests: names(State::is_passed).collect(),
        related_tests: related(Status::Passed).collect(),
        not_rerun: names(|state| matches!(state, State::Spared)).chain(related(Status::Skipped)).collect(),
        element_before: before.map(|element| context.shown(element)),
        element_after: now.map(|element| context.shown(element)),
        exhibit: Exhibit {
            sources: Some([&file.text, &edited].map(|text| context.redactor.borrow().redact_source(text))),
            screenshot,
            sketches: [before, now].map(|it| Some(Sketch::around(it.filter(|_| may_show_page)?, &masked))),
        },
        evidence: context.redacted(&proposal.evidence),
        accepted_by: proposal.accepted_by.clone(),
        is_copy: false,
        other_copies: fix.other_copies.clone(),
        commit: None,
        already_in: None,
        source: FixSource {
            fingerprint: fingerprint_of(context, board, id, proposal, span),
            owner: plan.map_or_else(stem, |plan| plan.definition.owner.clone()),
            rename: plan.and_then(|plan| plan.rename.clone()).filter(|it| {
                code.contains(&it.new)
                    && context.redactor.borrow().count(&format!("{} {} {}", it.subject, it.old, it.new)) == 0
            }),
            range: place,
            code: written.to_owned(),
        },
    }
}

fn diagnosed(context: &Context, issue: &Issue) -> Option<Diagnosed> {
    let told = |text: &str| clip(&mask_personal(&context.redactor.borrow().redact_log(text)), 1500);
    (!issue.diagnosis.is_empty()).then(|| Diagnosed {
        kind: FailureKind::named(&issue.diagnosis),
        cause: told(&issue.cause_group_key),
        evidence: told(&issue.diagnosis_evidence),
        suggestion: told(&issue.recommended_action),
    })
}

fn review_of(context: &Context, board: &Board, case: &Case) -> Option<Review> {
    let fixes = || case.path.iter().map(|id| &board.fixes[*id]);
    let refusal = match &case.state {
        State::Stopped(setback) => &setback.refusal,
        _ => fixes().find_map(|fix| fix.ended.as_ref())?,
    };
    // Those of one locator, so that their count is the one that the refusal gives.
    let tries = fixes().find(|fix| fix.ended.is_some()).into_iter().flat_map(|fix| &fix.tries);
    Some(Review {
        test_name: context.redacted(&case.issue.test_name),
        refusal: context.redacted_refusal(refusal),
        site: fixes().next_back().map(Fix::site).or_else(|| case.site.clone()),
        // That heal should be run is no news here.
        diagnosis: diagnosed(context, &case.issue).filter(|it| {
            !matches!(it.kind, FailureKind::SelectorDrift | FailureKind::Unknown)
                && !context.job.repairs.contains(&it.kind)
        }),
        screenshot: case.screenshot.borrow().clone(),
        tries: tries
            .map(|it| Try {
                locator: context.redacted(&it.locator),
                outcome: mask_personal(&context.redactor.borrow().redact_log(&it.outcome)),
            })
            .collect(),
    })
}
