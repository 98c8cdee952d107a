//! A place that may define a link, and the order among such places.

use super::files::{Files, Place};
use super::ir::Setting;
use super::run::text::{HOLE, Text};
use super::wanted::{Fit, Need};
use super::{Part, Site, Step};
use crate::base::text::regex;
use std::cmp::Reverse;
use std::collections::HashSet;

/// How many less likely places are listed for a link, after the likeliest.
const MAX_RUNNERS_UP: usize = 6;
const MAX_SITES: usize = 40;

/// How a string was tied to the link, worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// A piece of the selector that the test does not reach, or a template that would fit many selectors.
    Faint,
    /// Plain words or a template somewhere in the suite.
    Similar,
    /// The test builds it or a piece of it, but it was not seen in a lookup.
    Mentioned,
    /// The very selector, which the test was not seen to reach.
    Elsewhere,
    /// The test looks up a template that fits.
    Template,
    /// The very selector, in a member that the test names or on a line of the stack.
    Named,
    /// The test looks it up.
    LookedUp,
}

/// Compared field by field; the greater is the likelier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    pub evidence: Evidence,
    /// How many of the locator's strings are found together with it.
    pub chain: usize,
    pub frames: usize,
    pub fit: Fit,
    /// Points for smaller signs, such as being used and not only built.
    pub signs: usize,
}

pub struct Candidate {
    pub need: usize,
    pub place: Place,
    pub part: Part,
    pub rank: Rank,
    pub reached: bool,
    pub is_data: bool,
    pub via: Vec<Step>,
    /// The lookup that takes it as its whole value.
    pub call: Option<Place>,
}

/// The places that make up a string, the likeliest to have gone stale first.
pub fn places(text: &Text, is_data: &dyn Fn(&Text) -> bool) -> Vec<(Place, Part)> {
    let parts = text.parts();
    let is_template = |part: &Text| part.frame.contains(HOLE);
    let says_enough = |part: &&Text| part.frame.contains(char::is_alphanumeric) || parts.len() == 1;
    let (templates, arguments): (Vec<&Text>, Vec<&Text>) =
        parts.iter().copied().filter(says_enough).partition(|part| is_template(part));
    let (data, labels): (Vec<&Text>, Vec<&Text>) = arguments.into_iter().partition(|argument| is_data(argument));
    let (generic, specific): (Vec<&Text>, Vec<&Text>) = templates.into_iter().partition(|it| is_generic(it));
    let (enums, labels): (Vec<&Text>, Vec<&Text>) = labels.into_iter().partition(|it| it.setting == Setting::Enum);
    let ordered = [enums, specific, labels.into_iter().rev().collect(), generic, data].concat();
    let part = |part: &Text| match parts.len() {
        _ if is_template(part) => Part::Template,
        1 if !part.is_altered => Part::Whole,
        _ => Part::Argument,
    };
    ordered.into_iter().filter_map(|it| Some((it.place?, part(it)))).collect()
}

/// A template with no name or text of its own, such as `//a[.='%s']`, serves many elements.
fn is_generic(template: &Text) -> bool {
    let frame = &template.frame;
    let repeats_a_label = template.fills.iter().filter(|fill| fill.is_same(&template.fills[0])).count() > 2;
    let is_own = |value: regex::Match| value.as_str().contains(char::is_alphabetic);
    let is_xpath = frame.contains('/');
    let names_something = regex!(r#""[^"]*"|'[^']*'"#).find_iter(frame).any(is_own)
        || regex!(r"[A-Za-z0-9][-_]?\x{f8ff}|\x{f8ff}[-_]").is_match(frame)
        || (!is_xpath && regex!(r"[#.][A-Za-z]").is_match(frame));
    repeats_a_label || !names_something
}

/// Keeps the likeliest places for each string of the locator. `candidates` are in the order that the test meets them.
pub fn choose(files: &Files, needs: &[Need], mut candidates: Vec<Candidate>) -> Vec<Site> {
    candidates.sort_by_key(|candidate| Reverse(candidate.rank));
    let mut chosen = Vec::new();
    let mut taken = HashSet::new();
    for (index, need) in needs.iter().enumerate() {
        let mut own: Vec<&Candidate> = candidates.iter().filter(|it| it.need == index).collect();
        let Some(best) = own.first().map(|best| best.rank) else { continue };
        if best.evidence == Evidence::LookedUp && best.fit.is_exact {
            own.retain(|it| it.rank.evidence == best.evidence && it.rank.chain == best.chain);
        }
        if best.evidence >= Evidence::Elsewhere {
            own.retain(|it| it.reached || it.rank.evidence >= Evidence::Mentioned);
        }
        own.retain(|it| taken.insert(it.place));
        own.truncate(own.partition_point(|it| it.rank == best).min(MAX_SITES) + MAX_RUNNERS_UP);
        for (position, candidate) in own.iter().enumerate() {
            let tied = own.iter().any(|other| is_rival(files, candidate, other));
            let is_test_data = candidate.part == Part::Argument && !need.value().contains(['[', '#', '.']);
            let order =
                (position, best.evidence < Evidence::Template, need.is_generic() || is_test_data, Reverse(index));
            chosen.push((order, site(files, need, candidate, tied)));
        }
    }
    chosen.sort_by_key(|(order, _)| *order);
    chosen.into_iter().map(|(_, site)| site).collect()
}

/// Twins on neighbouring lines mean one element, and the first to run fails.
fn is_rival(files: &Files, candidate: &Candidate, other: &Candidate) -> bool {
    let line = |it: &Candidate| files.line(it.place.file, it.place.span.start);
    let is_repeat = || {
        candidate.reached
            && candidate.place.file == other.place.file
            && line(candidate).abs_diff(line(other)) <= 1
            && files.source(candidate.place) == files.source(other.place)
    };
    other.place != candidate.place && other.part == candidate.part && other.rank == candidate.rank && !is_repeat()
}

fn site(files: &Files, need: &Need, candidate: &Candidate, tied: bool) -> Site {
    let at = |Place { file, span }: Place| Site {
        file: files.path(file).to_owned(),
        line: files.line(file, span.start),
        column: files.column(file, span.start),
        span: span.start..span.end,
        link: need.link,
        part: candidate.part,
        reached: candidate.reached,
        is_data: candidate.is_data,
        via: candidate.via.clone(),
        tied,
        call: None,
    };
    let call = |place| Site { part: Part::Template, is_data: false, tied: false, ..at(place) }.into();
    Site { call: candidate.call.map(call), ..at(candidate.place) }
}
