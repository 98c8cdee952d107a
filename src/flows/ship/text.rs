//! What people read: the pull request, the commit messages and the chat line.

use super::{question_text, repair_text};
use crate::base::markdown::{block, cell, code, defused, prose};
use crate::base::text::{clip, count, regex, slug, squash, words};
use crate::flows::heal::outcome::{Outcome, Review, VerifiedFix};
use crate::rules::diagnosis::FailureKind;
use std::collections::BTreeSet;
use std::fmt::Write;

/// GitHub takes 65,536 characters.
const MAX_BODY_BYTES: usize = 64_000;
/// One batch takes no more than this, and half of what is left, so that later ones still fit.
const MAX_BATCH_BYTES: usize = 40_000;
const LISTED_TESTS: usize = 5;
const MODEL_WARNING: &str = "\n> **Warning:** only a model's word stands behind the fixes graded `judged` or `unseen`. Their tests pass, but nothing shows that they hit the right element, so check those first.";

/// `PaymentsPage` is in `payments`.
fn area(fix: &VerifiedFix) -> String {
    let telling: Vec<String> =
        words(&fix.source.owner).into_iter().filter(|word| !matches!(word.as_str(), "page" | "object")).collect();
    if telling.is_empty() { "automation".to_owned() } else { slug(&telling.join("-")) }
}

fn areas(outcome: &Outcome) -> Vec<String> {
    outcome.fixes.iter().map(area).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Page and test text stays out: nothing in a commit message can be quoted against closing keywords.
pub fn commit_message(places: &[&VerifiedFix], build_tag: &str) -> String {
    let (fix, tests) = (places[0], places.iter().flat_map(|it| &it.tests).collect::<BTreeSet<_>>());
    let others =
        if places.len() > 1 { format!(" and {}", count(places.len() - 1, "other place")) } else { String::new() };
    let subject = match fix.kind {
        FailureKind::SelectorDrift => {
            format!("fix({}): update stale locator in {}", area(fix), slug(&fix.source.owner))
        }
        kind => format!("test({}): {}", area(fix), repair_text::subject(kind)),
    };
    let name = |name: &String| defused(&clip(&squash(&regex!(r"[^\w .'’-]").replace_all(name, " ")), 100));
    let accepted = fix.accepted_by.as_ref().map(|by| format!("\nAccepted by {}.", name(by))).unwrap_or_default();
    format!(
        "{subject}\n\nLine {}{others}, grade {}, verified by {}.{accepted}\n\nBuild tag: {}\n",
        fix.line,
        fix.grade,
        count(tests.len(), "test"),
        slug(build_tag)
    )
}

pub fn rests_on_a_model(outcome: &Outcome) -> bool {
    outcome.new_fixes().any(|fix| fix.grade.is_a_models())
}

pub fn title(outcome: &Outcome, build_tag: &str) -> String {
    if outcome.is_repair {
        return repair_text::title(outcome, build_tag);
    }
    let scope = <[String; 1]>::try_from(areas(outcome)).map_or_else(|_| "automation".to_owned(), |[only]| only);
    format!("fix({scope}): update {} (build {})", count(outcome.new_fixes().count(), "stale locator"), slug(build_tag))
}

/// "Auto-fixed 3/4 locator failures in payments"
pub fn headline(outcome: &Outcome, build_tag: &str) -> String {
    let areas = areas(outcome);
    let place = if (1..=3).contains(&areas.len()) { areas.join(", ") } else { format!("build {}", slug(build_tag)) };
    let (verb, noun) = if outcome.is_repair { ("Repaired", "failures") } else { ("Auto-fixed", "locator failures") };
    format!("{verb} {}/{} {noun} in {place}", outcome.healed, outcome.queued)
}

/// The title of a pull request that has grown. One that a person has written stays.
pub fn recounted_title(title: &str, fixes: usize, build_tag: &str) -> String {
    let counted =
        format!("fix(automation): update {} (up to build {})", count(fixes, "stale locator"), slug(build_tag));
    regex!(r"fix\([\w.-]+\): update \d+ stale locators? \([\w. -]+\)$").replace(title, counted).into_owned()
}

pub fn body(outcome: &Outcome, build_tag: &str) -> String {
    body_within(outcome, build_tag, MAX_BATCH_BYTES)
}

/// This batch above what `earlier` ones said, unless only those rest on a model. The hidden comments come last.
pub fn marked_body(outcome: &Outcome, build_tag: &str, earlier: &str, markers: &str) -> String {
    let room = MAX_BODY_BYTES.saturating_sub(markers.len());
    if earlier.is_empty() {
        return format!("{}\n{markers}\n", body_within(outcome, build_tag, room.min(MAX_BATCH_BYTES)));
    }
    let batch = body_within(outcome, build_tag, (room.saturating_sub(earlier.len()) / 2).max(4000));
    let earlier = clip(earlier, room.saturating_sub(batch.len()));
    let is_surer = earlier.contains(MODEL_WARNING) && !rests_on_a_model(outcome);
    let (upper, lower) = if is_surer { (earlier, batch) } else { (batch, earlier) };
    format!("{}\n\n---\n\n{}\n\n{markers}\n", upper.trim_end(), lower.trim())
}

fn body_within(outcome: &Outcome, build_tag: &str, limit: usize) -> String {
    if outcome.is_repair {
        return repair_text::body_within(outcome, build_tag, limit);
    }
    let (fixes, reviews) = (outcome.new_fixes().collect::<Vec<_>>(), &outcome.needs_review);
    // A row is a change, but it hides no weaker grade and no other spelling.
    let mut changes: Vec<&[&VerifiedFix]> =
        fixes.chunk_by(|one, next| next.is_copy && (next.grade, &next.new) == (one.grade, &one.new)).collect();
    changes.sort_by_key(|places| !places[0].grade.is_a_models());
    let mut body =
        format!("Auto-fixed {}/{} locator failures in build {}", outcome.healed, outcome.queued, code(build_tag));
    _ = writeln!(body, ": {} changed, {} to review.", count(fixes.len(), "locator"), count(reviews.len(), "test"));
    _ = writeln!(body, "{}", outcome.tally);
    if rests_on_a_model(outcome) {
        _ = writeln!(body, "{MODEL_WARNING}");
    }
    if !fixes.is_empty() {
        body += "\n| Where | Old | New | Grade | Tests verified |\n|---|---|---|---|---|\n";
    }
    let rows = changes.iter().map(|places| {
        let (fix, tests) = (places[0], places.iter().flat_map(|it| it.tests.clone()).collect::<BTreeSet<_>>());
        let tests = listed(&Vec::from_iter(tests), cell, "<br>");
        let places: Vec<String> = places.iter().map(|it| format!("{}:{}", it.file, it.line)).collect();
        format!(
            "| {} | {} | {} | {} | {tests} |\n",
            listed(&places, cell, "<br>"),
            cell(&fix.old),
            cell(&fix.new),
            fix.accepted_by
                .as_ref()
                .map_or_else(|| fix.grade.to_string(), |by| format!("{} by {}", fix.grade, cell(by)))
        )
    });
    append(&mut body, rows.collect(), limit / 3);
    let known = outcome.fixes.iter().filter_map(|fix| {
        let (place, url) = (code(&format!("{}:{}", fix.file, fix.line)), fix.already_in.as_ref()?);
        Some(format!(
            "\nThe tests also ran with the fix of {place}, which is already in {}\n",
            if url.starts_with("http") { url.replace(['<', '>', ' '], "") } else { code(url) }
        ))
    });
    append(&mut body, known.collect(), limit / 2);
    question_text::questions_within(&mut body, &outcome.questions, limit * 2 / 3);
    reviews_within(&mut body, outcome, limit * 5 / 6);
    if !fixes.is_empty() {
        body += "\n## Evidence\n\n";
        let telling = |places: &[&VerifiedFix]| {
            let telling = places.iter().enumerate().filter(|(at, fix)| *at == 0 || !fix.other_copies.is_empty());
            telling.map(|(_, fix)| evidence(fix)).collect::<String>()
        };
        append(&mut body, changes.into_iter().map(telling).collect(), limit);
    }
    body
}

pub(super) fn reviews_within(body: &mut String, outcome: &Outcome, limit: usize) {
    if !outcome.needs_review.is_empty() {
        *body += "\n## NEEDS-REVIEW\n\n";
        let full: Vec<String> = outcome.reviews_by_cause().iter().map(|alike| review(outcome, alike)).collect();
        let fits = body.len() + full.iter().map(String::len).sum::<usize>() < limit;
        let brief = |it: &Review| {
            format!("- {}: **{}**. {}\n", code(&it.test_name), it.refusal.reason, prose(&outcome.next_step(it)))
        };
        append(body, if fits { full } else { outcome.needs_review.iter().map(brief).collect() }, limit);
    }
}

pub(super) fn append(body: &mut String, entries: Vec<String>, limit: usize) {
    let total = entries.len();
    for (index, entry) in entries.into_iter().enumerate() {
        if body.len() + entry.len() > limit {
            _ = writeln!(body, "\n{} more did not fit here; `locmend heal --json` lists them all.", total - index);
            return;
        }
        *body += &entry;
    }
}

pub(super) fn listed(tests: &[String], quote: fn(&str) -> String, separator: &str) -> String {
    let more = (tests.len() > LISTED_TESTS).then(|| format!("and {} more", tests.len() - LISTED_TESTS));
    tests.iter().take(LISTED_TESTS).map(|test| quote(test)).chain(more).collect::<Vec<_>>().join(separator)
}

fn review(outcome: &Outcome, alike: &[&Review]) -> String {
    let review = alike[0];
    let (summary, output) = review.refusal.detail.split_once('\n').unwrap_or((&review.refusal.detail, ""));
    let mut entry = format!("- {}: **{}**. {}\n", code(&review.test_name), review.refusal.reason, prose(summary));
    entry.extend((!output.trim().is_empty()).then(|| block(output)));
    if let Some(it) = &review.diagnosis {
        let (finding, details) = it.evidence.split_once('\n').unwrap_or((&it.evidence, ""));
        _ = writeln!(entry, "\n  Diagnosis: **{}**. {}", it.kind, prose(finding));
        entry.extend((!details.is_empty()).then(|| block(details)));
        entry.extend(review.advice().is_none().then(|| format!("\n  Suggested: {}\n", prose(&it.suggestion))));
    }
    if alike.len() > 1 {
        let others: Vec<String> = alike[1..].iter().map(|it| code(&it.test_name)).collect();
        _ = writeln!(entry, "\n  The same for: {}", others.join(", "));
    }
    for (attempt, number) in review.tries.iter().zip(1..) {
        let locator = if attempt.locator.is_empty() { String::new() } else { format!(", {}", code(&attempt.locator)) };
        let is_told = attempt.outcome == review.refusal.detail;
        let outcome = if is_told { " as above.\n".to_owned() } else { format!("\n{}", block(&attempt.outcome)) };
        _ = write!(entry, "\n  Try {number}{locator}:{outcome}");
    }
    _ = writeln!(entry, "\n  **Next:** {}", prose(&outcome.next_step(review)));
    entry
}

fn evidence(fix: &VerifiedFix) -> String {
    let mut lines = vec![format!("- {}: {}", code(&format!("{}:{}", fix.file, fix.line)), prose(&fix.evidence))];
    let changed = fix.change_in_words(&|value| format!("**{}**", code(value)));
    lines.extend(changed.map(|words| format!("  - Changed: {words}")));
    let is_same = fix.element_before == fix.element_after;
    let elements = [("Before", &fix.element_before), (if is_same { "Element" } else { "Now" }, &fix.element_after)];
    for (label, element) in &elements[usize::from(is_same)..] {
        lines.extend(element.iter().map(|element| format!("  - {label}: {}", code(element))));
    }
    lines.extend(fix.source.rename.iter().map(|it| {
        let author = match it.commit.as_str() {
            "" => "An uncommitted change of the application".to_owned(),
            commit => format!("The application's commit {commit} ({})", code(&it.subject)),
        };
        format!("  - {author} replaced {} with {} in {}.", code(&it.old), code(&it.new), code(&it.file))
    }));
    for (label, tests) in
        [("Related tests that pass", &fix.related_tests), ("Use it too, but were not re-run", &fix.not_rerun)]
    {
        lines.extend((!tests.is_empty()).then(|| format!("  - {label}: {}", listed(tests, code, ", "))));
    }
    let left: Vec<String> = fix.other_copies.iter().map(ToString::to_string).collect();
    if !left.is_empty() {
        lines.push(format!("  - Left as they are, since they may mean another element: {}", listed(&left, code, ", ")));
    }
    lines.join("\n") + "\n"
}

/// For people, and for `git apply` when the files are UTF-8.
pub fn diff(outcome: &Outcome) -> String {
    let of_file = outcome.edits.iter().map(|edit| {
        let readable = |bytes: &[u8]| {
            String::from_utf8(bytes.to_vec()).unwrap_or_else(|_| crate::base::text::decode(bytes).0.into_owned())
        };
        let (old, new) = (readable(&edit.original), readable(&edit.edited));
        similar::TextDiff::from_lines(&old, &new)
            .unified_diff()
            .context_radius(1)
            .header(&format!("a/{}", edit.file), &format!("b/{}", edit.file))
            .to_string()
    });
    of_file.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn rows_that_rest_on_a_model_come_first_also_after_a_later_batch() {
        let batch = |grades: &[&str]| {
            let fix = |grade| {
                let fix = json!({
                    "file": "a.ts", "line": 1, "old": "a", "new": "b", "grade": grade, "evidence": "",
                    "tests": [], "related_tests": [], "not_rerun": [],
                });
                serde_json::from_value(fix).unwrap()
            };
            Outcome { fixes: grades.iter().map(fix).collect(), ..Outcome::default() }
        };
        let (first, second) = (batch(&["matched", "judged", "unseen"]), batch(&["inferred"]));
        assert_eq!([&first, &second].map(rests_on_a_model), [true, false]);
        let text = marked_body(&second, "2", &body(&first, "1"), "");
        let grades: Vec<_> = regex!(r"\| ([a-z]+) \|").captures_iter(&text).map(|it| it[1].to_owned()).collect();
        assert_eq!(grades, ["judged", "unseen", "matched", "inferred"]);
    }
}
