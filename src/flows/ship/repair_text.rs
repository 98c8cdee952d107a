//! What people read of a repair that is not a locator's.

use super::text::{append, listed, reviews_within};
use crate::base::markdown::{block, block_of, code, prose};
use crate::base::text::{clip, count, slug};
use crate::flows::heal::outcome::{Outcome, VerifiedFix};
use crate::rules::diagnosis::FailureKind;
use std::collections::BTreeSet;

pub fn subject(kind: FailureKind) -> &'static str {
    match kind {
        FailureKind::ContractDrift => "follow a change in the API",
        FailureKind::StaleMock => "give a mock the real shape",
        FailureKind::Timing => "wait on a condition",
        _ => "update a stale locator",
    }
}

pub fn title(outcome: &Outcome, build_tag: &str) -> String {
    let kinds: BTreeSet<FailureKind> = outcome.new_fixes().map(|fix| fix.kind).collect();
    format!("test: {} (build {})", kinds.into_iter().map(subject).collect::<Vec<_>>().join(", "), slug(build_tag))
}

pub fn body_within(outcome: &Outcome, build_tag: &str, limit: usize) -> String {
    let mut body = format!(
        "Repaired {} of {} in build {}. No assertion or expected value is changed. Check that the application's change is meant before you merge.\n\n",
        outcome.healed,
        count(outcome.queued, "failing test"),
        code(build_tag)
    );
    append(&mut body, outcome.new_fixes().map(entry).collect(), limit * 2 / 3);
    super::question_text::questions_within(&mut body, &outcome.questions, limit * 5 / 6);
    reviews_within(&mut body, outcome, limit);
    body
}

fn entry(fix: &VerifiedFix) -> String {
    let (finding, details) = fix.evidence.split_once('\n').unwrap_or((&fix.evidence, ""));
    let mut entry =
        format!("- {}, **{}**. {}\n", code(&format!("{}:{}", fix.file, fix.line)), fix.kind, prose(finding));
    entry.extend((!details.is_empty()).then(|| block(details)));
    let [old, new] =
        fix.exhibit.sources.clone().unwrap_or_else(|| [&fix.old, &fix.new].map(|code| format!("{code}\n")));
    let diff = similar::TextDiff::from_lines(&old, &new).unified_diff().context_radius(1).to_string();
    entry += &block_of("diff", &clip(diff.trim_end(), 3000));
    for (label, tests) in [
        ("Failed before and pass now", &fix.tests),
        ("Related tests that pass", &fix.related_tests),
        ("Not re-run", &fix.not_rerun),
    ] {
        entry.extend((!tests.is_empty()).then(|| format!("  - {label}: {}\n", listed(tests, code, ", "))));
    }
    entry
}
