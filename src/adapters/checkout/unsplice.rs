//! Takes locmend's edit out of a file that a person has changed since, and keeps all that they did.

use crate::base::text::regex;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};
use std::ops::Range;

pub struct Unspliced {
    pub text: String,
    /// Whether any of the edit was found and undone.
    pub is_changed: bool,
    /// Some of the edit's new text is still there, at a place that cannot be told from the person's own.
    pub has_remnant: bool,
}

/// An id such as `pay-button` is one word, so that a person's `pay-button-2` is not taken for it.
fn words(text: &str) -> Vec<&str> {
    regex!(r"(?s)[\w-]+|[ \t]+|.").find_iter(text).map(|word| word.as_str()).collect()
}

/// Where the words in `range` of the old text are in the new, if they are unchanged. An empty range needs both neighbours.
fn moved(range: &Range<usize>, operations: &[DiffOp]) -> Option<Range<usize>> {
    let margin = usize::from(range.is_empty());
    let (_, old, new) = operations.iter().map(DiffOp::as_tag_tuple).find(|(tag, old, _)| {
        *tag == DiffTag::Equal && old.start + margin <= range.start && range.end + margin <= old.end
    })?;
    let start = new.start + range.start - old.start;
    Some(start..start + range.len())
}

/// The edit's changes as ranges of `original` and `edited`. Those on one line are one, since half a locator is none.
fn splices(original: &[&str], edited: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    let mut splices: Vec<(Range<usize>, Range<usize>)> = Vec::new();
    let operations = capture_diff_slices(Algorithm::Myers, original, edited);
    for (_, old, new) in operations.iter().map(DiffOp::as_tag_tuple).filter(|it| it.0 != DiffTag::Equal) {
        match splices.last_mut() {
            Some(last) if !edited[last.1.end..new.start].contains(&"\n") => {
                (last.0.end, last.1.end) = (old.end, new.end);
            }
            _ => splices.push((old, new)),
        }
    }
    splices
}

/// For code that was moved: where the whole line of `range` is now, if only one line reads so.
fn by_line(range: &Range<usize>, edited: &[&str], current: &[&str]) -> Option<Range<usize>> {
    let mut start = edited[..range.start].iter().rposition(|word| *word == "\n").map_or(0, |at| at + 1);
    start += usize::from(start < range.start && edited[start].trim().is_empty());
    let end = range.end + edited[range.end..].iter().take_while(|word| !matches!(**word, "\r" | "\n")).count();
    let line = Some(&edited[start..end]).filter(|line| !line.is_empty())?;
    let places = |words: &[&str]| -> Vec<usize> {
        words.windows(line.len()).enumerate().filter(|(_, it)| *it == line).map(|(at, _)| at).collect()
    };
    let ([_], [at]) = (&places(edited)[..], &places(current)[..]) else { return None };
    Some(at + range.start - start..at + range.end - start)
}

pub fn unsplice(original: &str, edited: &str, current: &str) -> Unspliced {
    let (old, ours, mut theirs) = (words(original), words(edited), words(current));
    let operations = capture_diff_slices(Algorithm::Patience, &ours, &theirs);
    let (mut found, mut lost) = (Vec::new(), Vec::new());
    for (before, after) in splices(&old, &ours) {
        match by_line(&after, &ours, &theirs).or_else(|| moved(&after, &operations)) {
            Some(place) => found.push((place, before)),
            None => lost.push(after),
        }
    }
    found.sort_by_key(|(place, _)| std::cmp::Reverse(place.start));
    found.dedup_by(|earlier, later| earlier.0.end > later.0.start);
    for (place, before) in &found {
        theirs.splice(place.clone(), old[before.clone()].iter().copied());
    }
    let is_new = |word: &&str| word.contains(char::is_alphanumeric) && !old.contains(word);
    let has_remnant = lost.into_iter().flat_map(|after| &ours[after]).any(|word| is_new(word) && theirs.contains(word));
    Unspliced { text: theirs.concat(), is_changed: !found.is_empty(), has_remnant }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ORIGINAL: &str =
        "class Shop {\n  pay = $('#pay');\n  cart = byRole('link', 'Cart');\n  help = $('#help');\n}\n";

    /// The person's change, made to the edited file, has to come out as if it had been made to the original.
    #[track_caller]
    fn check(change: impl Fn(&str) -> String) {
        let edited = ORIGINAL.replace("#pay", "#pay-button").replace("link", "button");
        assert_eq!(unsplice(ORIGINAL, &edited, &change(&edited)).text, change(ORIGINAL));
    }

    #[test]
    fn a_persons_change_stays_wherever_it_is() {
        check(|text| format!("// Mine\n{text}"));
        check(|text| text.replace("#help", "#support"));
        check(|text| text.replace("pay =", "readonly payNow ="));
        check(|text| text.replace("'Cart'", "'Basket'"));
        check(|text| text.replace('\'', "\"").replace("  ", "\t").replace('\n', "\r\n"));
        check(|text| text.lines().rev().collect::<Vec<_>>().join("\n"));
        check(|text| text.lines().filter(|line| !line.contains("pay")).collect());
        check(|_| String::new());
    }

    #[test]
    fn a_locator_that_a_person_has_rewritten_is_theirs() {
        let edited = ORIGINAL.replace("#pay", "#pay-button");
        for theirs in ["#pay-button-2", "#buy", "#pay"].map(|id| ORIGINAL.replace("#pay", id)) {
            let unspliced = unsplice(ORIGINAL, &edited, &theirs);
            assert_eq!((unspliced.text, unspliced.has_remnant), (theirs, false));
        }
    }

    proptest::proptest! {
        #[test]
        fn an_untouched_edit_is_undone_and_nothing_panics(texts in [r"[ab '\n]{0,12}", r"[ab '\n]{0,12}", r"[ab '\n]{0,12}"]) {
            let [original, edited, current] = texts.map(|text| format!("x({text});\n"));
            unsplice(&original, &edited, &current);
            proptest::prop_assert_eq!(unsplice(&original, &edited, &edited).text, original);
        }
    }
}
