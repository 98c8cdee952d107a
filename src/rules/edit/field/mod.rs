//! The guard for contracts and mocks. It lists every edit that would follow an observed change to a field, and a
//! proposal, a model's too, is only ever a choice among those.

mod flow;
mod places;
#[cfg(test)]
mod tests;

use super::tokens::{Parsed, Token, are_alike};
use super::{Edit, SourceFile};
use crate::web::recording::shape::{Difference, FieldChange};
use std::collections::BTreeSet;

const MAX_PERMITS: usize = 300;

/// What is to be followed, and by whom.
pub struct Following<'a> {
    pub changes: &'a [FieldChange],
    /// The mock's data is to change, rather than code that reads a real answer.
    pub is_mock: bool,
    /// The code of the failing tests. Other tests in their files are left alone.
    pub tests: &'a [String],
    /// The variables and functions that hold or give the data, in any of the files.
    carriers: BTreeSet<String>,
}

struct Permit {
    edit: Edit,
    /// The place is seen to be about this data, and not about a namesake.
    is_sure: bool,
}

impl<'a> Following<'a> {
    pub fn new(changes: &'a [FieldChange], is_mock: bool, tests: &'a [String], files: &[&SourceFile]) -> Self {
        let mut following = Self { changes, is_mock, tests, carriers: BTreeSet::new() };
        let parsed: Vec<Parsed> = files.iter().filter_map(|file| Parsed::new(file, &file.text)).collect();
        following.carriers = following.find_carriers(&parsed);
        following
    }

    fn permits(&self, file: &SourceFile) -> Vec<Permit> {
        let is_writable = file.encoding.encode(&file.text).as_ref() == Some(&file.bytes);
        let parsed = if is_writable { Parsed::new(file, &file.text) } else { None };
        parsed.map(|parsed| self.permits_in(&parsed)).unwrap_or_default().into_iter().take(MAX_PERMITS).collect()
    }

    pub fn concerns(&self, file: &SourceFile) -> bool {
        !self.permits(file).is_empty()
    }

    /// The edits that need no judgement.
    pub fn plain_edits(&self, file: &SourceFile) -> Vec<Edit> {
        let sure = self.permits(file).into_iter().filter(|permit| permit.is_sure).map(|permit| permit.edit);
        file.checked(sure.collect()).unwrap_or_default()
    }

    /// The permitted edits that the reply makes. `shown` is the file as the model saw it.
    pub fn chosen_edits(&self, file: &SourceFile, shown: &str, reply: &str) -> Result<Vec<Edit>, String> {
        let [own, seen, written] = Parsed::versions(file, shown, reply)?;
        // The model's own values for new fields are passed over, and placeholders go in.
        let (additions, others): (Vec<_>, Vec<_>) =
            self.permits(file).into_iter().partition(|it| it.edit.range.is_empty());
        let (mut kept, mut next, mut edits) = (0, 0, Vec::new());
        while next < written.tokens.len() {
            let start = own.tokens.get(kept).map(|token| token.span.start);
            let here = others.iter().filter(|permit| Some(permit.edit.range.start + own.shift) == start);
            let made = here.map(|permit| &permit.edit).find_map(|edit| {
                let covered = own.tokens[kept..].partition_point(|token| token.span.end <= edit.range.end + own.shift);
                let edited = Parsed::new(file, &file.text_with([edit]))?;
                let new =
                    edited.tokens.get(kept..(kept + covered + edited.tokens.len()).checked_sub(own.tokens.len())?)?;
                are_alike(new, written.tokens.get(next..next + new.len())?).then_some((edit, covered, new.len()))
            });
            if let Some((edit, covered, length)) = made {
                edits.push(edit.clone());
                (kept, next) = (kept + covered, next + length);
            } else if let Some(length) = self.new_field(&written, next)
                && !additions.is_empty()
                && self.new_field(&seen, kept).is_none()
            {
                next += length;
            } else if seen.tokens.get(kept).is_some_and(|old| old.meaning == written.tokens[next].meaning) {
                (kept, next) = (kept + 1, next + 1);
            } else {
                return Err(format!(
                    "the reply does more than follow the field's change, near line {}",
                    own.line_of(kept)
                ));
            }
        }
        if kept < seen.tokens.len() {
            return Err(format!("the reply drops the code from line {}", own.line_of(kept)));
        }
        edits.extend(additions.into_iter().map(|permit| permit.edit));
        file.checked(edits)
    }

    /// The number of tokens in `name: value,` or in a last `, name: value`, for a field that the real answer has gained.
    fn new_field(&self, code: &Parsed, at: usize) -> Option<usize> {
        let text = |token: &Token| &code.text[token.span.clone()];
        let tokens = code.tokens.get(at..)?;
        let comma = usize::from(text(tokens.first()?) == ",");
        let (name, colon) = (text(tokens.get(comma)?).trim_matches(['"', '\'']), text(tokens.get(comma + 1)?));
        let is_added = |change: &FieldChange| change.name == name && matches!(change.kind, Difference::Added(_));
        if colon != ":" || !self.changes.iter().any(is_added) {
            return None;
        }
        let mut depth = 0_usize;
        let end = tokens.iter().skip(comma + 2).position(|token| {
            let is_end = depth == 0 && matches!(text(token), "," | "}");
            depth = (depth + usize::from(matches!(text(token), "{" | "[" | "(")))
                .saturating_sub(matches!(text(token), "}" | "]" | ")").into());
            is_end
        })? + comma
            + 2;
        Some(if comma == 0 && text(&tokens[end]) == "," { end + 1 } else { end })
    }
}
