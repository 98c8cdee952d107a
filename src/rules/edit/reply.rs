//! Reduces a rewritten file to the code that now stands in each locator's place.

use super::tokens::{Token, tokens_in};
use super::{Definition, SourceFile};
use crate::base::secrets::{Redactor, masked, secret_literals};
use std::ops::Range;

/// The part of a file that a model is shown and asked to return.
pub struct Excerpt<'a> {
    file: &'a SourceFile,
    region: Range<usize>,
    pub text: String,
    /// Where each definition stands in `text`, in the order given.
    places: Vec<Range<usize>>,
}

impl<'a> Excerpt<'a> {
    /// The whole file, or one definition's declaration. The definitions are of one file, in its order.
    pub fn new(definitions: &[&'a Definition], whole_file: bool, redactor: &Redactor) -> Self {
        let file = &*definitions[0].file;
        let region = if whole_file { 0..file.text.len() } else { definitions[0].declaration.clone() };
        // Found in the whole file, since it may be the locator that shows the next literal to be a password.
        let literals = secret_literals(&file.text);
        let redact = |part: Range<usize>| {
            let within = |at: usize| at.clamp(part.start, part.end) - part.start;
            let places = literals.iter().map(|literal| within(literal.start)..within(literal.end));
            redactor.redact(&masked(&file.text[part.clone()], places.collect()))
        };
        let (mut text, mut places, mut done) = (String::new(), Vec::new(), region.start);
        for definition in definitions {
            text += &redact(done..definition.range.start);
            let start = text.len();
            text += &redactor.redact(definition.code());
            places.push(start..text.len());
            done = definition.range.end;
        }
        text += &redact(done..region.end);
        Self { file, region, text, places }
    }

    /// Layout and comments are ignored. Any other change outside the definitions is an error that says where.
    pub fn replacements(&self, reply: &str) -> Result<Vec<String>, String> {
        let reply = crate::base::text::unfenced(reply);
        let (shown, written) = (self.tokens(&self.text), self.tokens(reply));
        let between = |range: Range<usize>| -> Vec<&Token> {
            shown.iter().filter(|token| range.start <= token.span.start && token.span.end <= range.end).collect()
        };
        let shared = |kept: &[&Token], from: usize| {
            kept.iter().zip(&written[from..]).take_while(|(a, b)| a.meaning == b.meaning).count()
        };
        let touched = |kept: &[&Token], from: usize| {
            let at = kept.get(shared(kept, from)).map_or(self.text.len(), |token| token.span.start);
            let line =
                self.file.text[..self.region.start].matches('\n').count() + self.text[..at].matches('\n').count() + 1;
            format!("the reply changed code outside the locator, near line {line}")
        };
        let opening = between(0..self.places[0].start);
        if shared(&opening, 0) < opening.len() {
            return Err(touched(&opening, 0));
        }
        let (mut start, mut replacements) = (opening.len(), Vec::new());
        for (index, place) in self.places.iter().enumerate() {
            let next = self.places.get(index + 1);
            let kept = between(place.end..next.map_or(self.text.len(), |next| next.start));
            let ends: Vec<usize> = self.balanced_ends(&written, start).collect();
            let fits = |end: &usize| {
                shared(&kept, *end) == kept.len() && (next.is_some() || end + kept.len() == written.len())
            };
            let Some(end) = ends.iter().copied().find(fits) else {
                return Err(touched(&kept, ends.into_iter().max_by_key(|end| shared(&kept, *end)).unwrap_or(start)));
            };
            replacements.push(reply[written[start].span.start..written[end - 1].span.end].to_owned());
            start = end + kept.len();
        }
        Ok(replacements)
    }

    /// The places after `start` at which an expression could end.
    fn balanced_ends(&self, tokens: &[Token], start: usize) -> impl Iterator<Item = usize> {
        let has_syntax = self.file.language.is_some();
        let depths = tokens[start..].iter().scan(0_usize, move |depth, token| {
            *depth = match token.meaning.as_str() {
                "(" | "[" | "{" if has_syntax => *depth + 1,
                ")" | "]" | "}" if has_syntax => depth.checked_sub(1)?,
                _ => *depth,
            };
            Some(*depth)
        });
        depths.zip(start + 1..).filter(|(depth, _)| *depth == 0).map(|(_, end)| end)
    }

    /// The tokens of `text` as it parses in the region's place in the file.
    fn tokens(&self, text: &str) -> Vec<Token> {
        let (before, after) = (&self.file.text[..self.region.start], &self.file.text[self.region.end..]);
        let whole = format!("{before}{text}{after}");
        let Some(tree) = self.file.language.and_then(|language| language.parse(&whole)) else {
            let visible = text.char_indices().filter(|(_, c)| !c.is_whitespace());
            return visible.map(|(at, c)| Token { span: at..at + c.len_utf8(), meaning: c.to_string() }).collect();
        };
        tokens_in(&tree, &whole, before.len()..before.len() + text.len())
    }
}
