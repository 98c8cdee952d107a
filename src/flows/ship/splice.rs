//! Carries a verified edit from the checkout's copy of a file to another commit's.

use similar::{Algorithm, DiffTag};
use std::ops::Range;

/// Where `range` of `from` lies in `to`, and which of `codes` stands there. Line endings may differ.
///
/// The line has to be unchanged, or be the only one that keeps all of its text on one side of the locator.
pub fn find(from: &str, range: &Range<usize>, to: &str, codes: &[&str]) -> Option<(Range<usize>, usize)> {
    let (old, new): (Vec<&str>, Vec<&str>) = (from.lines().collect(), to.lines().collect());
    let line_start = from.get(..range.start)?.rfind('\n').map_or(0, |newline| newline + 1);
    let (index, before) = (from[..line_start].matches('\n').count(), &from[line_start..range.start]);
    let after = from.get(range.end..)?.lines().next().unwrap_or_default();
    let starts: Vec<usize> = std::iter::once(0).chain(to.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let code_at = |start: usize| {
        let rest = to.get(start..)?;
        let spellings = codes.iter().enumerate().map(|(which, code)| (which, with_line_endings_of(to, code)));
        let (which, code) = spellings.filter(|(_, code)| rest.starts_with(code)).max_by_key(|(_, code)| code.len())?;
        Some((start..start + code.len(), which))
    };
    let operations = similar::capture_diff_slices(Algorithm::Patience, &old, &new);
    let (tag, old_lines, new_lines) =
        operations.iter().map(similar::DiffOp::as_tag_tuple).find(|it| it.1.contains(&index))?;
    if tag == DiffTag::Equal {
        return code_at(starts[new_lines.start + index - old_lines.start] + before.len());
    }
    let is_telling = |text: &str| text.chars().any(char::is_alphanumeric);
    let mut places = new_lines.filter_map(|line| {
        let (text, start) = (new[line], starts[line]);
        let by_start = text.starts_with(before) && is_telling(before);
        let by_end = || {
            if !is_telling(after) {
                return None;
            }
            let rest = text.strip_suffix(after)?;
            code_at(start + codes.iter().find_map(|code| rest.strip_suffix(code))?.len())
        };
        by_start.then(|| code_at(start + before.len())).flatten().or_else(by_end)
    });
    places.next().filter(|_| places.next().is_none())
}

pub fn with_line_endings_of(text: &str, code: &str) -> String {
    let code = code.replace("\r\n", "\n");
    if text.contains("\r\n") { code.replace('\n', "\r\n") } else { code }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spliced(to: &str) -> Option<String> {
        let from = "a = $('#a');\r\npay = $('#pay');\r\ntwin = $('#pay');\r\n";
        let start = from.find("'#pay'").unwrap();
        let (range, which) = find(from, &(start..start + 6), to, &["'#pay'", "'#pay-now'"])?;
        Some(format!("{}<{which}>{}", &to[..range.start], &to[range.end..]))
    }

    #[test]
    fn an_edit_follows_its_line_and_no_twin() {
        let moved = spliced("// é\na = $('#b');\npay = $('#pay');\ntwin = $('#pay');\n");
        assert_eq!(moved.unwrap(), "// é\na = $('#b');\npay = $(<0>);\ntwin = $('#pay');\n");
        assert_eq!(spliced("a = $('#b');\npay = $('#pay-now');\n").unwrap(), "a = $('#b');\npay = $(<1>);\n");
        assert_eq!(spliced("a = $('#a');\npay = $('#by-hand');\ntwin = $('#pay');\n"), None);
        assert_eq!(spliced("a = $('#a');\ntwin = $('#pay');\n"), None);
        assert_eq!(spliced(""), None);
    }
}
