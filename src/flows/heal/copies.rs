//! The other places that spell a fix's old locator. One is edited where a run shows that it meant the same element.

use super::aim::Plan;
use super::board::Board;
use super::context::Context;
use super::state::{Copy, FixId, State};
use crate::base::test_id::TestId;
use crate::base::text::count;
use crate::rules::edit::Definition;
use crate::rules::lookups::found_nothing;
use crate::rules::precedent::{Fingerprint, site_of};
use crate::suite::report::Status;
use crate::suite::runner::{Purpose, Test};
use crate::web::locator::Locator;
use crate::web::recording::green_run::{GreenRun, Hit};
use crate::web::recording::{Recording, route};
use crate::web::relocate::is_test_attribute;
use crate::web::relocate::slots::{Source, marks};
use anyhow::Result;

/// What the green runs of a copy's tests hit with the old link.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shown {
    Nothing,
    TheSame,
    /// On another page, where the same id may be another element's.
    Namesake,
    Another,
}

/// Those in the failing tests' own way, so that a literal that is there twice takes no second round.
pub fn add_twins(context: &Context, board: &mut Board) {
    for id in board.standing() {
        let fix = &board.fixes[id];
        let Some(plan) = fix.plans.first().filter(|plan| !fix.has_sought_twins && plan.miss.earlier_uses == 0) else {
            continue;
        };
        let is_blocked = |test: &Test| board.cases_of(id).iter().any(|case| board.cases[*case].is(&test.id));
        let twins = candidates(context, board, id).0.into_iter().filter_map(|copy| {
            let is_near = copy.definition.file.path == plan.definition.file.path;
            match shown(context, plan, &copy.tests) {
                _ if !copy.tests.iter().all(is_blocked) => None,
                Shown::TheSame | Shown::Namesake => Some(copy),
                Shown::Nothing if is_near && plan.miss.baseline.is_none() => Some(Copy { needs_use: true, ..copy }),
                _ => None,
            }
        });
        let twins = twins.collect();
        let fix = &mut board.fixes[id];
        fix.has_sought_twins = true;
        if let Some(proposal) = &mut fix.proposal {
            proposal.copies = twins;
        }
    }
}

/// All the others, once the fixes are settled. It takes a run only if a copy may be a check that cannot fail any more.
pub fn add_copies(context: &Context, board: &mut Board) -> Result<()> {
    let (verified, mut unknown) = (board.file_edits(&board.standing()), Vec::new());
    for id in board.standing() {
        let (copies, unwritable) = candidates(context, board, id);
        board.fixes[id].other_copies = unwritable;
        for copy in copies {
            let plan = &board.fixes[id].plans[0];
            // Where a test passes, in the build or with the other edits, the old link still finds what it found.
            let all_fail = copy.tests.iter().all(|test| context.has_failed(&test.id) && !is_healed(board, test));
            let all_missed_it = copy.tests.iter().all(|test| has_missed(board, test, plan));
            match shown(context, plan, &copy.tests) {
                Shown::TheSame if all_fail => board.fixes[id].take_copy(copy, true),
                Shown::Namesake if all_fail && all_missed_it => board.fixes[id].take_copy(copy, true),
                Shown::Nothing => unknown.push((id, copy)),
                _ => board.fixes[id].take_copy(copy, false),
            }
        }
    }
    let can_pass = |test: &&Test| {
        context.job.settings.may_rerun(&test.id.to_string())
            && (is_healed(board, test) || !context.has_failed(&test.id))
    };
    let mut tests: Vec<Test> = Vec::new();
    for test in unknown.iter().filter_map(|(_, copy)| copy.tests.iter().find(can_pass)) {
        if !tests.contains(test) && tests.len() < context.affordable_tests() {
            tests.push(test.clone());
        }
    }
    let detail = format!("{} with a copy of an old locator", count(tests.len(), "test"));
    let run = || context.job.timings.step("look", &detail, || context.run(&tests, &verified, Purpose::Evidence, None));
    let rerun = if tests.is_empty() { None } else { Some(run()?) };
    for (id, copy) in unknown {
        let results = copy.tests.iter().filter_map(|test| rerun.as_ref()?.run.result_of(&test.id));
        let recording = results.filter(|it| it.status == Status::Passed).find_map(|it| context.recording_of(it));
        let is_idle = recording.is_some_and(|it| looks_in_vain(&board.fixes[id].plans[0], &it));
        board.fixes[id].take_copy(copy, is_idle);
    }
    Ok(())
}

fn is_healed(board: &Board, test: &Test) -> bool {
    board.cases.iter().any(|case| case.is(&test.id) && matches!(case.state, State::Passed))
}

/// Whether the build failed this test on the plan's broken link.
fn has_missed(board: &Board, test: &Test, plan: &Plan) -> bool {
    let mut missed = board.cases.iter().filter(|case| case.is(&test.id)).filter_map(|case| case.issue.locator());
    missed.any(|locator| locator.position(std::slice::from_ref(plan.old_link())).is_some())
}

/// Those that can take the fix's edit and that no other fix has, and where the others are.
fn candidates(context: &Context, board: &Board, id: FixId) -> (Vec<Copy>, Vec<super::outcome::Line>) {
    let (fix, mut copies, mut unwritable) = (&board.fixes[id], Vec::new(), Vec::new());
    let approval = fix.proposal.as_ref().and_then(|it| it.approval.as_ref());
    let Some((plan, approval)) = fix.plans.first().zip(approval) else { return (copies, unwritable) };
    let own = &board.cases[plan.miss.case].test;
    for (site, tests) in context.suite.copies_of(&plan.definition.site, &plan.miss.locator, plan.link) {
        if board.has_place(&site) {
            continue;
        }
        let file = context.source_file(&site.file).ok().filter(|_| context.may_edit(&site.file));
        let definition = file.and_then(|file| Definition::new(&site, file, &plan.miss.locator));
        let edit = definition.as_ref().filter(|_| !site.is_data).and_then(|it| it.rewrite(approval).ok());
        match definition.zip(edit).filter(|(definition, edit)| {
            let print = Fingerprint { site: site_of(definition), new: context.redacted(edit.code()), element: None };
            context.job.precedents.objection(&print).is_none()
        }) {
            Some((definition, edit)) => {
                let tests = tests.into_iter().flat_map(|test| context.baselines.rows_of(test));
                let tests = tests.map(|test| beside(test, own)).collect();
                copies.push(Copy { definition, edit, tests, needs_use: false });
            }
            None => unwritable.push((&site).into()),
        }
    }
    (copies, unwritable)
}

/// A test from the source, to be run in the same project as `witness`.
pub fn beside(mut id: TestId, witness: &Test) -> Test {
    let mut file = witness.file.clone();
    if let TestId::Titled { project, file: own, .. } = &mut id {
        file = Some(own.clone());
        if let TestId::Titled { project: theirs, .. } = &witness.id {
            project.clone_from(theirs);
        }
    }
    Test { id, file }
}

fn shown(context: &Context, plan: &Plan, tests: &[Test]) -> Shown {
    let link = std::slice::from_ref(&plan.miss.locator.links[plan.link]);
    // What the link itself reached, which for a scope is not what the whole locator hit.
    let reached = |run: &GreenRun, hit: &Hit| {
        let target = run.elements_of(hit)[0];
        let element = run.page_of(hit).find_likely(link)?.into_iter().rfind(|it| it.contains(target))?;
        Some((element.summary(), run.route_of(hit), element.document() == element.page.root()))
    };
    let meant = plan.miss.baseline.as_ref().and_then(|it| reached(&it.run, &it.hit));
    let mut answer = Shown::Nothing;
    for run in tests.iter().filter_map(|test| context.baselines.green_run(&test.id)) {
        for hit in run.hits.iter().filter(|hit| Locator::parse(&hit.locator).position(link).is_some()) {
            answer = match meant.as_ref().zip(reached(&run, hit)) {
                Some((meant, own)) if *meant == own && answer != Shown::Namesake => Shown::TheSame,
                Some(((meant, ..), (own, ..))) if *meant == own && names_one_thing(plan) => Shown::Namesake,
                _ => return Shown::Another,
            };
        }
    }
    answer
}

/// An id or a test id mostly means the same on every page. A class or a text often means something else on another.
fn names_one_thing(plan: &Plan) -> bool {
    let is_id = |source: &Source| matches!(source, Source::Attribute(name) if name == "id" || is_test_attribute(name));
    marks(&plan.miss.locator.links[plan.link..=plan.link]).iter().any(|mark| mark.is_last && is_id(&mark.source))
}

/// Whether a passing test only ever looked for the old link, and never found it.
fn looks_in_vain(plan: &Plan, recording: &Recording) -> bool {
    let link = &plan.miss.locator.links[plan.link..=plan.link];
    let uses: Vec<_> = recording.steps.iter().filter(|step| step.locator.position(link).is_some()).collect();
    let home = plan.miss.page.as_ref().map(|page| route(&page.url));
    !uses.is_empty()
        && uses.iter().all(|step| {
            let page = step.sight().map(|sight| &sight.page);
            found_nothing(step)
                && page.is_none_or(|page| page.find_even_hidden(link).is_some_and(|it| it.is_empty()))
                && (names_one_thing(plan) || (home.is_some() && page.map(|page| route(&page.url)) == home))
        })
}
