//! Carries a formatter's line breaks over to the edits that called for them. No other token can come with them.

use super::tokens::{Parsed, Token, are_alike};
use super::{Edit, SourceFile};
use std::ops::Range;

/// A span of the edited text, and what the formatter put there.
type Difference<'a> = (Range<usize>, &'a str);

/// For each edit, a wider one that also lays out the code around it as in `formatted`.
/// `None` if that differs from the edited file in more than spaces, quotes and trailing commas.
pub fn laid_out(file: &SourceFile, edits: &[&Edit], formatted: &str) -> Option<Vec<Edit>> {
    let edited = file.text_with(edits.iter().copied());
    let places: Vec<Range<usize>> = edits.iter().map(|edit| place_among(edit, edits)).collect();
    let mut changes: Vec<Vec<Difference>> = vec![Vec::new(); edits.len()];
    for (range, code) in differences(file, &edited, formatted)? {
        let distance =
            |at: &usize| places[*at].start.saturating_sub(range.end) + range.start.saturating_sub(places[*at].end);
        changes[(0..edits.len()).min_by_key(distance)?].push((range, code));
    }
    let widened = |((edit, place), changes): ((&&Edit, Range<usize>), Vec<Difference>)| {
        let start = changes.first().map_or(place.start, |(first, _)| first.start.min(place.start));
        let end = changes.last().map_or(place.end, |(last, _)| last.end.max(place.end));
        let mut code = edited[start..end].to_owned();
        for (range, new) in changes.into_iter().rev() {
            code.replace_range(range.start - start..range.end - start, new);
        }
        Some(Edit { range: edit.range.start.checked_sub(place.start - start)?..edit.range.end + end - place.end, code })
    };
    let wide: Vec<Edit> = edits.iter().zip(places).zip(changes).map(widened).collect::<Option<_>>()?;
    let is_inside = wide.iter().all(|edit| file.text.get(edit.range()).is_some());
    is_inside.then(|| file.checked(wide).ok())?.filter(|wide| file.text_with(wide) == formatted)
}

/// Where an edit's code stands once all of them are made.
fn place_among(edit: &Edit, all: &[&Edit]) -> Range<usize> {
    let earlier = all.iter().filter(|other| other.range.start < edit.range.start);
    let start = earlier.fold(edit.range.start, |at, other| at + other.code.len() - other.range.len());
    start..start + edit.code.len()
}

/// The tokens, and the gaps between them, that the formatter spells otherwise.
fn differences<'a>(file: &SourceFile, edited: &str, formatted: &'a str) -> Option<Vec<Difference<'a>>> {
    let tokens = |text: &str| Parsed::new(file, text).filter(|it| it.shift == 0).map(|it| significant(it.tokens));
    let (ours, theirs) = (tokens(edited)?, tokens(formatted)?);
    let pieces = |tokens: &[Token], text: &str| -> Vec<Range<usize>> {
        let inner = tokens.iter().flat_map(|token| [token.span.start, token.span.end]);
        let bounds: Vec<usize> = std::iter::once(0).chain(inner).chain([text.len()]).collect();
        bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
    };
    let pairs = pieces(&ours, edited).into_iter().zip(pieces(&theirs, formatted));
    let differing =
        pairs.map(|(own, other)| (own, &formatted[other])).filter(|(own, new)| edited[own.clone()] != **new);
    are_alike(&ours, &theirs).then(|| differing.collect())
}

/// Without the comma that a formatter puts at the end of a list that it breaks into lines.
fn significant(tokens: Vec<Token>) -> Vec<Token> {
    let mut kept: Vec<Token> = Vec::new();
    for token in tokens {
        if matches!(token.meaning.as_str(), ")" | "]" | "}") {
            kept.pop_if(|last| last.meaning == ",");
        }
        kept.push(token);
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_edit_takes_the_line_breaks_around_it_and_no_other_token() {
        let file = SourceFile::new("a.ts", b"one = find('a');\ntwo = find('b');\n".to_vec());
        let edits = [(11..14, r"'it\'s long'"), (28..31, "'c'")].map(|(range, code)| Edit { range, code: code.into() });
        let formatted = "one = find(\n  \"it's long\",\n);\ntwo = find('c');\n";

        let wide = laid_out(&file, &edits.each_ref(), formatted).unwrap();

        assert_eq!(file.text_with(&wide), formatted);
        assert_eq!(file.text_with(&wide[1..]), "one = find('a');\ntwo = find('c');\n");
        assert!(laid_out(&file, &edits.each_ref(), &formatted.replace("two", "three")).is_none());
    }
}
