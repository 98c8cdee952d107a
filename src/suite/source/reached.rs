//! Picks the failing locator's strings out of what a test was seen to do.

use super::candidate::{self, Candidate, Evidence, Rank};
use super::files::{FileId, Files};
use super::ir::Setting;
use super::run::meaning::{Meaning, Term};
use super::run::text::{HOLE, Text};
use super::run::{Sighting, Trace};
use super::stack::Stack;
use super::wanted::{Fit, Need, looks_like_selector};
use super::{Part, Step};
use crate::base::text::regex;
use std::collections::HashMap;
use std::rc::Rc;

/// What is known about a failure before its test is looked at.
pub struct Failure<'a> {
    pub files: &'a Files,
    pub needs: &'a [Need],
    pub stack: Stack,
    pub error: &'a str,
}

impl Failure<'_> {
    pub fn reached(&self, trace: &Trace, test_file: FileId) -> Vec<Candidate> {
        let prints_whole_chain =
            regex!(r"waiting for (?:locator|frame_?[Ll]ocator|getBy|get_by)|Locator[:@]").is_match(self.error);
        let mut known_fits: HashMap<_, Rc<[Option<Fit>]>> = HashMap::new();
        let mut best = HashMap::new();
        let mut candidates = Vec::new();
        for sighting in &trace.sightings {
            let fits_of = |term: &Term| {
                let compute = || self.needs.iter().map(|need| need.fit(term.meaning, &term.text.value)).collect();
                known_fits.entry((Rc::as_ptr(&term.text), term.meaning)).or_insert_with(compute).clone()
            };
            let fits: Vec<Rc<[Option<Fit>]>> = sighting.terms.iter().map(fits_of).collect();
            let found = |need: usize| fits.iter().filter_map(|fits| fits[need]).max();
            let chain = (0..self.needs.len()).filter(|need| found(*need).is_some()).count();
            let has_no_more = fits.iter().all(|fits| fits.iter().any(Option::is_some));
            for (index, need) in self.needs.iter().enumerate().filter(|(_, need)| need.is_site) {
                for (term, fits) in sighting.terms.iter().zip(&fits).rev() {
                    let is_mention = term.meaning == Meaning::Unknown;
                    let is_fragment = || is_mention && term.text.known().is_some_and(|text| need.has_fragment(text));
                    let fragment = || Fit { is_exact: false, is_telling: true, known: term.text.value.len() };
                    let Some(fit) =
                        fits[index].filter(|_| fits[index] == found(index)).or_else(|| is_fragment().then(fragment))
                    else {
                        continue;
                    };
                    let frames =
                        trace.callers(sighting).filter(|hop| self.stack.has(self.files, hop.file, hop.at)).count();
                    let Some(evidence) = evidence(trace, term, fit, chain > 1 || frames > 0) else { continue };
                    let signs = usize::from(prints_whole_chain && has_no_more) * 8 + self.signs(sighting);
                    let rank = Rank { evidence, chain, frames, fit, signs };
                    for (place, part) in candidate::places(&term.text, &|text| self.is_data(trace, text, test_file)) {
                        let is_data =
                            (term.meaning.is_wording() || part == Part::Argument) && trace.data.contains(&place);
                        let is_piece = fits[index].is_none() || (part == Part::Whole && is_data);
                        let is_news = best.get(&(index, place)).is_none_or(|known| *known < rank);
                        if is_news && !self.files.is_application(place.file) {
                            best.insert((index, place), rank);
                            let part = if is_piece { Part::Argument } else { part };
                            candidates.push(Candidate {
                                need: index,
                                place,
                                part,
                                rank,
                                reached: true,
                                is_data,
                                via: self.via(trace, sighting, place.file),
                                call: term.call.filter(|_| term.text.fills.is_empty() && !is_mention),
                            });
                        }
                    }
                }
            }
        }
        candidates
    }

    fn signs(&self, sighting: &Sighting) -> usize {
        let call = sighting.call;
        // Python's errors start the class with a capital.
        let spellings =
            [format!("ocator.{call}:"), format!("age.{call}:"), format!(").{call}("), format!("call {call} on")];
        let is_the_failed_call = sighting.acts && spellings.iter().any(|spelling| self.error.contains(spelling));
        usize::from(sighting.acts) * 4 + usize::from(!sighting.is_doubtful) * 2 + usize::from(is_the_failed_call)
    }

    /// Test data changes with the test, and seldom with the application.
    fn is_data(&self, trace: &Trace, text: &Text, test_file: FileId) -> bool {
        text.place.is_none_or(|place| {
            let data_file = regex!(r"(?i)data\.\w+$|(?:^|/)(?:test-?)?data/|fixtures/.*json$");
            let is_in_data_file = data_file.is_match(self.files.path(place.file));
            is_in_data_file
                || trace.data.contains(&place)
                || (place.file == test_file && text.setting == Setting::Other)
        })
    }

    /// The path ends in the site's file if it passes through it; helpers below that say nothing more.
    fn via(&self, trace: &Trace, sighting: &Sighting, home: FileId) -> Vec<Step> {
        let below = trace.callers(sighting).position(|hop| hop.file == home).unwrap_or(0);
        let steps = trace.callers(sighting).skip(below).filter(|hop| !hop.name.is_empty()).map(|hop| Step {
            file: self.files.path(hop.file).to_owned(),
            line: self.files.line(hop.file, hop.at),
            name: hop.name.to_owned(),
        });
        let mut steps: Vec<Step> = steps.collect();
        steps.reverse();
        steps
    }
}

/// `is_backed` if the rest of the chain or the stack points here too.
fn evidence(trace: &Trace, term: &Term, fit: Fit, is_backed: bool) -> Option<Evidence> {
    let text = &term.text;
    if text.value.chars().all(|c| c == HOLE) {
        return None;
    }
    if term.meaning != Meaning::Unknown {
        return match fit {
            Fit { is_exact: true, .. } => Some(Evidence::LookedUp),
            _ if is_backed => Some(Evidence::LookedUp),
            Fit { is_telling: true, .. } => Some(Evidence::Template),
            _ => (fit.known > 0).then_some(Evidence::Faint),
        };
    }
    if fit.is_exact && looks_like_selector(&text.value) {
        return Some(Evidence::Named);
    }
    let is_data = text.place.is_some_and(|place| trace.data.contains(&place));
    (fit.is_telling && !is_data).then_some(Evidence::Mentioned)
}
