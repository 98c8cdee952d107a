//! Turns a handoff's failures into cases, grouped by the definition that they fail on.

use super::board::Board;
use super::context::Context;
use super::outcome::Reason;
use super::state::{Case, CaseId, State};
use crate::adapters::queue::Issue;
use crate::base::test_id::TestId;
use crate::rules::diagnosis::FailureKind;
use crate::suite::runner::Test;
use crate::suite::source::{Located, Query};
use crate::web::locator::Locator;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

const LOCATED_A_PLACE: usize = 40;

/// A locator, and the file and offset of each site that the test reaches for it.
type Cause = (Locator, Vec<(String, usize)>);

/// The largest group comes first.
pub fn take_in(context: &Context, board: &mut Board) -> Vec<Vec<CaseId>> {
    let (mut groups, mut places) = (Vec::<Vec<CaseId>>::new(), HashMap::<Cause, usize>::new());
    let (mut seen, passed_over) = (HashSet::new(), far_beyond_the_cap(context));
    let branch = context.job.taken.handoff.branch.clone().or_else(|| context.tree.branch()).unwrap_or_default();
    for issue in &context.job.taken.handoff.automation_issues {
        if !seen.insert(issue.test()) {
            continue;
        }
        let (id, locator, error) = (issue.test(), issue.locator(), issue.error());
        let located = match &locator.clone().unwrap_or(Locator::new(Vec::new())) {
            locator if passed_over.contains(locator) => Located { test: None, sites: Vec::new() },
            locator => context.suite.locate(&Query { test: &id, test_file: None, error: &error, locator }),
        };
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
        let state = gate(context, issue, &branch);
        if matches!(state, State::Waiting) {
            let place = key.map_or(groups.len(), |key| *places.entry(key).or_insert(groups.len()));
            groups.resize_with(groups.len().max(place + 1), Vec::new);
            groups[place].push(board.cases.len());
        }
        board.cases.push(Case {
            issue: issue.clone(),
            test,
            source,
            state,
            has_failed_here: false,
            is_recorded: false,
            dead_end: None,
            path: Vec::new(),
            site: located.sites.first().filter(|site| !site.tied).map(Into::into),
            screenshot: None.into(),
        });
    }
    groups.sort_by_key(|members| Reverse(members.len()));
    for members in &mut groups {
        members.sort_by_key(|case| !context.may_rerun(&board.cases[*case]));
    }
    groups
}

/// Locating runs a test on paper, which is wasted on the rarest of hundreds of locators when five can be fixed.
fn far_beyond_the_cap(context: &Context) -> HashSet<Locator> {
    let mut counts: HashMap<Locator, (Reverse<usize>, usize)> = HashMap::new();
    for (place, locator) in context.job.taken.handoff.automation_issues.iter().filter_map(Issue::locator).enumerate() {
        counts.entry(locator).or_insert((Reverse(0), place)).0.0 += 1;
    }
    let mut ranked: Vec<_> = counts.into_iter().collect();
    ranked.sort_unstable_by_key(|(_, rank)| *rank);
    ranked.into_iter().skip(context.job.cap.saturating_mul(LOCATED_A_PLACE)).map(|(locator, _)| locator).collect()
}

fn gate(context: &Context, issue: &Issue, branch: &str) -> State {
    let (class, confidence, category) = (&issue.classification, &issue.confidence, &issue.root_cause_category);
    if branch.starts_with(&format!("{}/", context.job.settings.branch_prefix)) {
        State::refused(
            Reason::OwnBranch
                .because(format!("{branch} is one of locmend's own branches, and those are not healed again.")),
        )
    } else if issue.verdict().qualifies(context.job.settings.heal_ambiguous)
        || context.job.repairs.contains(&FailureKind::named(&issue.diagnosis))
    {
        State::Waiting
    } else {
        let detail = format!(
            "Only AUTOMATION_ISSUE, HIGH, ELEMENT_NOT_FOUND is healed, and this is {class:?}, {confidence:?}, {category:?}."
        );
        State::refused(Reason::NotALocator.because(detail))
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
