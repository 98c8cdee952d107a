//! The report: one file that loads nothing and runs no script. `maud` escapes every value.

use super::Batch;
use crate::base::secrets::Redactor;
use crate::base::settings::Grade;
use crate::base::text::{clip, count, regex, spans};
use crate::flows::heal::outcome::{Question, Reason, Review, VerifiedFix};
use crate::rules::difference::Difference;
use crate::web::recording::screenshot::Screenshot;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use similar::{ChangeTag, TextDiff};

const POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";
const CONTEXT_LINES: usize = 2;
const LISTED_TESTS: usize = 5;
const MAX_LINE: usize = 400;

pub fn page(batch: &Batch) -> String {
    let (Batch { outcome, handoff, .. }, redactor) = (batch, Redactor::from_environment());
    let (refusals, tag) = (outcome.reviews_by_cause(), redactor.redact(&handoff.build_tag));
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Build " (tag) " · locmend" }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body {
                (header(batch, &tag, &redactor))
                main {
                    @if !outcome.fixes.is_empty() { h2 { "Fixes" } }
                    @for it in &outcome.fixes { (fix(it, &redactor)) }
                    @if !outcome.questions.is_empty() { h2 { "Questions" } }
                    @for it in &outcome.questions { (question(it, &outcome.needs_review)) }
                    @if !refusals.is_empty() { h2 { "Needs review" } }
                    @for reviews in &refusals { (refusal(reviews, &outcome.next_step(reviews[0]))) }
                }
                footer { (batch.costs) " Written by locmend " (env!("CARGO_PKG_VERSION")) "." }
            }
        }
    };
    page.into_string()
}

fn header(batch: &Batch, tag: &str, redactor: &Redactor) -> Markup {
    let Batch { outcome, handoff, delivery, .. } = batch;
    let link = [("Open the pull request", &delivery.pull_request), ("Open the issue", &delivery.issue)]
        .into_iter()
        .find_map(|(label, url)| Some((label, url.as_ref().filter(|url| regex!("^https?://").is_match(url))?)));
    let figures = [
        ("good", outcome.fixes.len(), "Locators changed"),
        ("good", outcome.healed, "Tests healed"),
        ("doubtful", outcome.needs_review.len(), "Tests to review"),
        ("", outcome.tally.not_run, "Tests not run"),
        ("", outcome.runner_starts, "Runner starts"),
    ];
    html! {
        header {
            p.brand { b { "locmend" } span { "Build " (tag) }
                @if let Some(branch) = &handoff.branch { span { (redactor.redact(branch)) } }
                @if let Some(commit) = &handoff.commit { span { (format!("{commit:.10}")) } }
                span { (jiff::Timestamp::now().strftime("%Y-%m-%d %H:%M UTC")) }
            }
            .headline {
                h1 { "Healed " (outcome.healed) " of " (count(outcome.queued, "locator failure")) }
                @if let Some((label, url)) = link { a.button href=(url) { (label) } }
            }
            @if link.is_none() { p.quiet { (batch.ending) } }
            dl.figures {
                @for (tone, number, label) in figures {
                    div class=[(number > 0).then_some(tone)] { dt { (label) } dd { (number) } }
                }
            }
        }
    }
}

fn fix(fix: &VerifiedFix, redactor: &Redactor) -> Markup {
    let (tone, meaning) = match fix.grade {
        Grade::Matched => ("good", "The element that the last green run hit"),
        Grade::Inferred => ("fair", "The one element on the failing page that fits"),
        Grade::Accepted => ("good", "A person accepted it"),
        Grade::Judged => ("doubtful", "A model chose it from the page, so check the element yourself"),
        Grade::Unseen => ("doubtful", "No page was seen, so check the element yourself"),
    };
    let elements = [("Element before", &fix.element_before), ("Element now", &fix.element_after)];
    let (before, after) =
        marked(fix.element_before.as_deref().unwrap_or_default(), fix.element_after.as_deref().unwrap_or_default());
    html! {
        article {
            .title { h3 { code { (fix.file) ":" (fix.line) } } span.quiet { (meaning) } span.badge.(tone) { (fix.grade) } }
            (diff(fix))
            .columns {
                dl.facts {
                    @if !fix.differences.is_empty() {
                        dt { "What changed" }
                        dd { table.differences { @for it in &fix.differences { (difference(it)) } } }
                    }
                    @for ((label, element), shown) in elements.into_iter().zip([before, after]) {
                        dt { (label) }
                        dd { @if element.is_some() { pre { (shown) } } @else { span.quiet { "Not recorded" } } }
                    }
                    @if let Some(name) = &fix.accepted_by { dt { "Accepted by" } dd { (name) } }
                    dt { "Evidence" }
                    dd {
                        p { (fix.evidence) }
                        @if let Some(it) = &fix.source.rename {
                            p {
                                @if it.commit.is_empty() { "An uncommitted change of the application" } @else {
                                    "The application's commit " code { (it.commit) } " (" (redactor.redact(&it.subject)) ")"
                                }
                                " replaced " code { (redactor.redact(&it.old)) } " with "
                                code { (redactor.redact(&it.new)) } " in " code { (it.file) } "."
                            }
                        }
                    }
                    (tests("Failed before, pass now", &fix.tests))
                    (tests("Related, and still pass", &fix.related_tests))
                    (tests("Use it too, not re-run", &fix.not_rerun))
                }
                (picture(fix.exhibit.screenshot.as_deref()))
            }
            (super::sketches::side_by_side(&fix.exhibit.sketches))
        }
    }
}

fn difference(Difference { what, before, now }: &Difference) -> Markup {
    let (old, new) = marked(before, now);
    let side = |value: &str, shown| html! { @if value.is_empty() { span.quiet { "none" } } @else { code { (shown) } } };
    html! { tr { th { (what) } td { (side(before, old)) " → " (side(now, new)) } } }
}

fn sentence(text: &str) -> Markup {
    html! { @for (part, is_code) in spans(text) { @if is_code { code { (part) } } @else { (part) } } }
}

fn question(question: &Question, reviews: &[Review]) -> Markup {
    let Question { id, file, line, old, doubt, element_before, candidates, .. } = question;
    let mut waiting = reviews.iter().filter(|review| question.tests.contains(&review.test_name));
    html! {
        article.question {
            .title { h3 { code { (file) ":" (line) } } span.quiet { "Not made until you accept it" } span.badge.doubtful { (id) } }
            .columns {
                dl.facts {
                    dt { "Why it is asked" }
                    dd { p { (sentence(doubt)) } }
                    dt { "Element before" }
                    dd { @if let Some(it) = element_before { pre { (it) } } @else { span.quiet { "Not recorded" } } }
                    @for (offer, number) in candidates.iter().zip(1..) {
                        @let (removed, added) = marked(old, &offer.fix.new);
                        dt { "Candidate " (number) }
                        dd {
                            @if let Some(it) = &offer.element_after { pre { (marked(element_before.as_deref().unwrap_or_default(), it).1) } }
                            table.diff {
                                tr.removed { td.sign { "−" } td { (removed) } }
                                tr.added { td.sign { "+" } td { (added) } }
                            }
                            p { "To accept: " code { "locmend accept " (id) @if number > 1 { " --candidate " (number) } } }
                        }
                    }
                    (tests("Tests that wait for it", &question.tests))
                }
                (picture(waiting.find_map(|review| review.screenshot.as_deref())))
            }
        }
    }
}

fn diff(fix: &VerifiedFix) -> Markup {
    let (old, new, first_line) =
        fix.exhibit.sources.as_ref().map_or((&fix.old, &fix.new, fix.line), |[old, new]| (old, new, 1));
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let hunks =
        similar::group_diff_ops(similar::capture_diff_slices(similar::Algorithm::Myers, &old, &new), CONTEXT_LINES);
    let row = |class: &str, sign: &str, index: usize, code: Markup| {
        html! { tr class=(class) { th { (first_line + index) } td.sign { (sign) } td { (code) } } }
    };
    let line =
        |lines: &[&str], index: Option<usize>| index.map(|index| clip(lines[index], MAX_LINE)).unwrap_or_default();
    html! {
        table.diff {
            @for operation in hunks.iter().flatten() {
                @let (removed, added) = (operation.old_range(), operation.new_range());
                @if operation.tag() == similar::DiffTag::Equal {
                    @for index in added { (row("same", "", index, html! { (line(&new, Some(index))) })) }
                } @else {
                    @let pair = |nth| marked(&line(&old, removed.clone().nth(nth)), &line(&new, added.clone().nth(nth)));
                    @for (nth, index) in removed.clone().enumerate() { (row("removed", "−", index, pair(nth).0)) }
                    @for (nth, index) in added.clone().enumerate() { (row("added", "+", index, pair(nth).1)) }
                }
            }
        }
    }
}

/// Both texts, with the words that differ marked. With nothing to compare, nothing is marked.
pub fn marked(old: &str, new: &str) -> (Markup, Markup) {
    if old.is_empty() || new.is_empty() {
        return (html! { (old) }, html! { (new) });
    }
    let [old, new] =
        [old, new].map(|text| regex!(r"(?s)\w+|.").find_iter(text).map(|it| it.as_str()).collect::<Vec<_>>());
    let diff = TextDiff::from_slices(&old, &new);
    let side = |own: ChangeTag| {
        html! {
            @for change in diff.iter_all_changes() {
                @if change.tag() == ChangeTag::Equal { (change.value()) }
                @else if change.tag() == own && own == ChangeTag::Delete { del { (change.value()) } }
                @else if change.tag() == own { ins { (change.value()) } }
            }
        }
    };
    (side(ChangeTag::Delete), side(ChangeTag::Insert))
}

fn tests(label: &str, names: &[impl AsRef<str>]) -> Markup {
    let (listed, rest) = names.split_at(names.len().min(LISTED_TESTS));
    let list = |names: &[_]| html! { ul { @for name in names { li { (AsRef::<str>::as_ref(name)) } } } };
    html! {
        @if !names.is_empty() {
            dt { (label) }
            dd {
                (list(listed))
                @if !rest.is_empty() { details { summary { (rest.len()) " more" } (list(rest)) } }
            }
        }
    }
}

/// The box that is ticked enlarges it.
fn picture(screenshot: Option<&Screenshot>) -> Markup {
    html! {
        @match screenshot.map(Screenshot::data_url) {
            Some(Some(url)) => figure {
                label { input type="checkbox" aria-label="Enlarge"; img src=(url) alt="The page when the test failed"; }
                figcaption { "The page when the test failed" }
            },
            Some(None) => figure { figcaption { "The screenshot is left out, since it may show a secret." } },
            None => {},
        }
    }
}

/// Tests that were refused for one cause share an entry.
fn refusal(reviews: &[&Review], next_step: &str) -> Markup {
    let Review { test_name, refusal, site, tries, diagnosis, .. } = reviews[0];
    let (summary, output) = refusal.detail.split_once('\n').unwrap_or((&refusal.detail, ""));
    let names: Vec<&str> = reviews.iter().map(|it| it.test_name.as_str()).collect();
    let tone = if matches!(refusal.reason, Reason::ServerError | Reason::PageError) { "bad" } else { "doubtful" };
    html! {
        article {
            .title {
                h3 { (test_name) @if names.len() > 1 { " and " (names.len() - 1) " more" } }
                span.badge.(tone) { (refusal.reason) }
            }
            .columns {
                dl.facts {
                    dt { "Reason" }
                    dd { p { (sentence(summary)) } @if !output.trim().is_empty() { pre { (output) } } }
                    @if let Some(it) = diagnosis {
                        dt { "Diagnosis" }
                        dd { p { strong { (it.kind) } @if reviews[0].advice().is_none() { ". " (sentence(&it.suggestion)) } } pre { (it.evidence) } }
                    }
                    @if let Some(site) = site { dt { "Locator" } dd { code { (site.file) ":" (site.line) } } }
                    @for (attempt, number) in tries.iter().zip(1..) {
                        dt { "Try " (number) }
                        dd { @if !attempt.locator.is_empty() { p { code { (attempt.locator) } } } pre { (attempt.outcome) } }
                    }
                    @if names.len() > 1 { (tests("Tests", &names)) }
                    dt { "Next step" }
                    dd { p { (sentence(next_step)) } }
                }
                (picture(reviews.iter().find_map(|it| it.screenshot.as_deref())))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::adapters::queue::Handoff;
    use crate::flows::heal::outcome::{Exhibit, FixSource, Outcome};
    use crate::flows::ship::Delivery;
    use crate::web::page::Page;
    use crate::web::page::sketch::Sketch;
    use scraper::{Html, Selector};

    const HOSTILE: &str = "\"><script>alert(1)</script><img src=//x>";

    fn fix(sources: Option<[String; 2]>) -> VerifiedFix {
        let page =
            Page::from_html("<h1>&lt;script></h1><p hidden>No</p><input value=typed><a href=//x onclick=go()>Pay</a>");
        let sketches = [None, Some(Sketch::around(page.elements().last().unwrap(), &str::to_owned))];
        VerifiedFix {
            tries: 1,
            kind: crate::rules::diagnosis::FailureKind::SelectorDrift,
            file: "a.ts".into(),
            line: 9,
            old: "#x".into(),
            new: HOSTILE.into(),
            grade: Grade::Matched,
            tests: vec![HOSTILE.into(); 7],
            related_tests: Vec::new(),
            not_rerun: Vec::new(),
            element_before: Some(HOSTILE.into()),
            element_after: Some("<a>".into()),
            differences: vec![Difference { what: HOSTILE.into(), before: HOSTILE.into(), now: String::new() }],
            evidence: HOSTILE.into(),
            already_in: None,
            accepted_by: None,
            is_copy: false,
            other_copies: Vec::new(),
            commit: None,
            source: FixSource::default(),
            exhibit: Exhibit { sources, screenshot: Some(Screenshot::Withheld.into()), sketches },
        }
    }

    #[test]
    fn each_fix_has_its_own_diff_and_outside_text_is_never_markup() {
        let review = || Review {
            diagnosis: None,
            test_name: HOSTILE.into(),
            refusal: Reason::ElementGone.because(format!("{HOSTILE}\n{HOSTILE}")),
            site: None,
            tries: Vec::new(),
            screenshot: None,
        };
        let outcome = Outcome {
            fixes: vec![
                fix(Some(["#pay", "#buy"].map(|it| format!("// {HOSTILE}\r\nconst a = '{it}';\r\n")))),
                fix(None),
            ],
            questions: vec![crate::flows::ship::question_text::tests::question("q1", HOSTILE)],
            needs_review: vec![review(), review()],
            ..Outcome::default()
        };
        let handoff = serde_json::json!({"build_tag": HOSTILE, "branch": HOSTILE, "automation_issues": []});
        let text = page(&Batch {
            root: std::path::Path::new("."),
            handoff: &Handoff::parse(handoff.to_string().as_bytes()).unwrap(),
            outcome: &outcome,
            delivery: &Delivery { pull_request: Some("javascript:alert(1)".into()), ..Delivery::default() },
            ending: HOSTILE,
            costs: HOSTILE,
        });

        let document = Html::parse_document(&text);
        let texts = |selector: &str| -> Vec<String> {
            document.select(&Selector::parse(selector).unwrap()).map(|it| it.text().collect()).collect()
        };
        assert_eq!(texts("script, img, a"), [""; 0]);
        assert_eq!(texts("article:not(.question) .removed"), ["2−const a = '#pay';", "9−#x"]);
        assert_eq!(texts(".question .added"), [1, 2].map(|number| format!("+{HOSTILE}{number}")));
        assert_eq!(texts(".question dd code"), ["locmend accept q1", "locmend accept q1 --candidate 2"]);
        assert_eq!(texts("article:first-of-type .diff ins"), ["buy"]);
        assert_eq!(texts("article:first-of-type .outlined"), ["Pay"]);
        assert_eq!(texts("article:first-of-type .sketch"), ["<script>Pay"]);
        assert!(texts("article:last-of-type dd").pop().unwrap().contains("removed on purpose"));
        assert_eq!(texts("article:last-of-type h3"), [format!("{HOSTILE} and 1 more")]);
    }
}
