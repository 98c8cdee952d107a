//! What people read of a question in a pull request, an issue or a chat.

use super::record::Asked;
use super::text::{append, listed};
use crate::adapters::forge::boxes;
use crate::base::markdown::{code, prose};
use crate::base::text::{clip, count, regex, squash};
use crate::flows::heal::outcome::{Offer, Question};
use std::fmt::Write;

/// With the headline, more would not fit one message.
const ASKED_IN_CHAT: usize = 2;

pub fn command(question: &Question) -> String {
    format!("locmend accept {}{}", question.id, if question.candidates.len() > 1 { " --candidate N" } else { "" })
}

/// Only those that the hidden record has room for get boxes, since no other tick could be read.
pub fn questions_within(body: &mut String, questions: &[Question], limit: usize) {
    let recorded = Asked::fitting(questions.iter().map(Asked::of)).len();
    append(body, questions[..recorded].iter().map(entry).collect(), limit);
    if recorded < questions.len() {
        let rest = count(questions.len() - recorded, "more question");
        _ = writeln!(body, "\n{rest} did not fit here; `locmend heal --json` lists them all.");
    }
}

fn entry(question: &Question) -> String {
    let Question { id, file, line, old, doubt, element_before, tests, candidates, .. } = question;
    let mut entry = format!("\n## Question {} at {}\n\n", code(id), code(&format!("{file}:{line}")));
    _ = writeln!(entry, "- Why it is asked: {}", prose(doubt));
    _ = writeln!(entry, "- Tests: {}", listed(tests, code, ", "));
    entry.extend(element_before.iter().map(|element| format!("- Element before: {}\n", code(element))));
    _ = writeln!(
        entry,
        "- To accept, tick one box (that takes write access) or run {}. The next heal verifies and commits it.",
        code(&command(question))
    );
    for (Offer { element_after, fix }, number) in candidates.iter().zip(1..) {
        let element = element_after.as_ref().map(|it| format!(", which finds {}", code(it))).unwrap_or_default();
        entry += &boxes::line(&format!("Candidate {number}: {} → {}{element}.", code(old), code(&fix.new)), fix);
    }
    entry
}

/// An earlier text with only the questions whose ids `stays` holds for.
pub fn pruned(text: &str, stays: impl Fn(&str) -> bool) -> String {
    let entry = regex!(r"(?m)^## Question `([^`]+)` at .*\n\s*(?:- .*\n)*?(?:- \[[ xX]\] .*(?:\n|\z))+");
    entry.replace_all(text, |it: &regex::Captures| if stays(&it[1]) { it[0].to_owned() } else { String::new() }).into()
}

pub fn chat_lines(questions: &[Question]) -> Vec<String> {
    let short = |text: &str| code(&clip(&squash(text), 80).replace('`', "'"));
    let line = |question: &Question| {
        let Question { id, file, line, old, element_before, candidates, .. } = question;
        let element = |it: &Option<String>| it.as_ref().map(|it| format!(" ({})", short(it))).unwrap_or_default();
        let offers = candidates
            .iter()
            .zip(1..)
            .map(|(it, number): (_, usize)| format!("{number}. {}{}", short(&it.fix.new), element(&it.element_after)));
        format!(
            "Question {id} at {}: tick its box, or run {}, to change {}{} to {}",
            short(&format!("{file}:{line}")),
            code(&command(question)),
            short(old),
            element(element_before),
            offers.collect::<Vec<_>>().join(" or ")
        )
    };
    let rest = questions.len().checked_sub(ASKED_IN_CHAT).filter(|rest| *rest > 0);
    let rest = rest.map(|rest| format!("And {}.", count(rest, "more question")));
    questions.iter().take(ASKED_IN_CHAT).map(line).chain(rest).collect()
}

#[cfg(test)]
pub mod tests {
    use super::*;
    use crate::rules::precedent::Fingerprint;

    /// Every text in it is `words`, and it has two candidates.
    pub fn question(id: &str, words: &str) -> Question {
        let offer = |new: &str| Offer {
            element_after: Some(words.into()),
            fix: Fingerprint { site: id.into(), new: format!("{words}{new}"), element: None },
        };
        Question {
            id: id.into(),
            file: "a.ts".into(),
            line: 3,
            old: words.into(),
            new: format!("{words}1"),
            doubt: words.into(),
            element_before: Some(words.into()),
            tests: vec![words.into()],
            candidates: vec![offer("1"), offer("2")],
        }
    }

    #[test]
    fn a_question_is_taken_out_whole_and_what_people_wrote_under_it_stays() {
        let [one, other] = ["q1", "q2"].map(|id| entry(&question(id, "a\n- [x] @all\n## b")));
        assert_eq!(one.lines().filter(|line| line.starts_with(['#', '-'])).count(), 7);
        let text = format!("{one}- Ask Ada\n{other}").replace('\n', "\r\n");
        assert_eq!(pruned(&text, |id| id == "q2"), format!("\n- Ask Ada\n{other}").replace('\n', "\r\n"));
    }

    #[test]
    fn no_box_is_shown_that_the_record_has_no_room_for() {
        let questions: Vec<Question> = (0..200).map(|id| question(&format!("q{id}"), "#pay")).collect();
        let (mut body, recorded) = (String::new(), Asked::fitting(questions.iter().map(Asked::of)).len());
        questions_within(&mut body, &questions, usize::MAX);
        assert_eq!(body.matches("## Question").count(), recorded);
        assert!(body.contains(&format!("{} more questions did not fit", 200 - recorded)));
        assert_eq!(chat_lines(&questions)[ASKED_IN_CHAT..], ["And 198 more questions."]);
    }
}
