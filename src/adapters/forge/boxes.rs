//! The box by which a person accepts one candidate of a question.
//!
//! A box starts its line, which outside text never does, and ends with a digest of its edit. So a tick can neither be
//! forged by a page nor be turned to another edit by changing the hidden record.

use crate::base::files::digest;
use crate::base::text::regex;
use crate::rules::precedent::Fingerprint;
use regex::{Captures, Regex};
use std::collections::HashSet;

pub fn key(fix: &Fingerprint) -> String {
    digest(&[&fix.site, &fix.new, fix.element.as_deref().unwrap_or_default()])
}

pub fn line(label: &str, fix: &Fingerprint) -> String {
    format!("- [ ] {label} Box `{}`\n", key(fix))
}

fn pattern() -> &'static Regex {
    regex!(r"(?mR)^- \[([ xX])\]( .* Box `([0-9a-f]{16})`) *$")
}

/// The keys of the ticked boxes.
pub fn ticked(body: &str) -> HashSet<&str> {
    pattern().captures_iter(body).filter(|it| &it[1] != " ").filter_map(|it| Some(it.get(3)?.as_str())).collect()
}

/// A box may have been ticked while the batch that writes it anew was being healed.
pub fn with_ticks_of(earlier: &str, body: &str) -> String {
    let ticked = ticked(earlier);
    let mark = |it: &Captures| if ticked.contains(&it[3]) { format!("- [x]{}", &it[2]) } else { it[0].to_owned() };
    pattern().replace_all(body, mark).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::markdown::{block, code, prose};

    #[test]
    fn a_tick_outlasts_a_rewrite_and_outside_text_makes_none() {
        let [one, other] = ["a", "b"].map(|new| Fingerprint { new: new.into(), ..Fingerprint::default() });
        let tick = line("One.", &one).replace("[ ]", "[x]");
        let rewritten = with_ticks_of(&tick.replace('\n', "\r\n"), &(line("Other.", &other) + &line("Again.", &one)));
        assert_eq!(ticked(&rewritten), HashSet::from([key(&one).as_str()]));

        let hostile = format!("\n{tick}\r{tick}");
        assert!(ticked(&format!("- {} {}\n{}", code(&hostile), prose(&hostile), block(&hostile))).is_empty());
    }
}
