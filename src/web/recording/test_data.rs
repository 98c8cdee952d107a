//! Values that a test makes up anew in each run, such as `user-1767171234` or a random name.

use super::green_run::{GreenRun, Hit};
use super::{Recording, Step};
use crate::base::secrets::MASK;
use crate::web::locator::Locator;
use crate::web::page::Page;
use regex::Regex;

/// A shorter value is part of too many other texts.
const SHORTEST: usize = 4;
const LONGEST: usize = 200;
const MOST_VALUES: usize = 40;

/// A value of one run, and what stands in its place in another.
pub type Pair = (String, String);

/// Its timestamps, UUIDs and random strings.
pub fn made_up(text: &str) -> impl Iterator<Item = &str> {
    let shape = crate::base::text::regex!(r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-z]{5,}");
    let is_random = crate::base::text::regex!(r"(?i)\d{5}|^[\da-f]{8}|\d[a-z]+\d|^[a-z]{1,3}\d+[a-z]{1,3}$");
    shape.find_iter(text).map(|it| it.as_str()).filter(|it| it.contains(char::is_numeric) && is_random.is_match(it))
}

/// What `text` has in the places of `values`, if it is otherwise the same as `known`.
pub fn other_values(known: &str, values: &[String], text: &str) -> Option<Vec<Pair>> {
    let mut present: Vec<&String> = values.iter().filter(|value| known.contains(*value)).collect();
    present.sort_by_key(|value| std::cmp::Reverse(value.len()));
    present.first()?;
    let any = Regex::new(&present.iter().map(|it| regex::escape(it)).collect::<Vec<_>>().join("|")).ok()?;
    let fixed: Vec<String> = any.split(known).map(regex::escape).collect();
    let captures = Regex::new(&format!("^{}$", fixed.join(r#"([^'"\\]+?)"#))).ok()?.captures(text)?;
    let both = any.find_iter(known).zip(captures.iter().skip(1).flatten());
    let mut pairs: Vec<Pair> = both.map(|(was, is)| (was.as_str().to_owned(), is.as_str().to_owned())).collect();
    pairs.retain(|(was, is)| was != is);
    (exchanged(known, &pairs) == text).then_some(pairs)
}

pub fn exchanged(text: &str, pairs: &[Pair]) -> String {
    pairs.iter().fold(text.to_owned(), |text, (was, is)| text.replace(was, is))
}

impl GreenRun {
    /// Each made-up value of this run with that of the recording. `as_written` undoes the edits that are on trial.
    pub fn data_in(&self, recording: &Recording, as_written: &dyn Fn(&Locator) -> Locator) -> Vec<Pair> {
        let lookups: Vec<String> = recording.steps.iter().map(|step| as_written(&step.locator).key()).collect();
        let typed = self.typed();
        let mut pairs = self.data_in_lookups(&lookups, &typed);
        // A value that no locator has may still stand in a heading or a row.
        let shows = |value: &str| recording.steps.last().and_then(Step::sight).is_some_and(|it| shows(&it.page, value));
        let mut ours: Vec<(&String, &str)> =
            lookups.iter().zip(&recording.steps).filter_map(|(key, step)| Some((key, step.typed()?))).collect();
        for (field, was) in typed {
            let Some(turn) = ours.iter().position(|(key, _)| *key == field) else { continue };
            let (_, is) = ours.remove(turn);
            if is.len() >= SHORTEST && was != is && exchanged(&was, &pairs) == was && shows(is) && !shows(&was) {
                pairs.push((was, is.to_owned()));
            }
        }
        pairs.retain(|(_, is)| !is.contains(MASK));
        pairs
    }

    fn data_in_lookups(&self, lookups: &[String], typed: &[(&str, String)]) -> Vec<Pair> {
        let mut pairs = Vec::<Pair>::new();
        let mut unknown: Vec<usize> =
            (0..lookups.len()).filter(|at| self.keys().all(|key| key != lookups[*at])).collect();
        for (turn, hit) in self.hits.iter().enumerate() {
            let key = exchanged(&hit.locator, &pairs);
            unknown.retain(|at| lookups[*at] != key);
            if unknown.is_empty() || lookups.contains(&key) {
                continue;
            }
            let mut values: Vec<String> =
                typed.iter().map(|(_, value)| value.clone()).chain(made_up(&key).map(String::from)).collect();
            values.retain(|value| pairs.iter().all(|(_, is)| !is.contains(value)));
            // A locator that a person has changed since may look alike, but it does not come at the same turn.
            let before = turn.checked_sub(1).map(|at| exchanged(&self.hits[at].locator, &pairs));
            let mut in_turn = unknown.iter().filter(|at| before.iter().all(|key| lookups[..**at].contains(key)));
            if let Some(found) = in_turn.find_map(|at| other_values(&key, &values, &lookups[*at])) {
                pairs.extend(found);
                let key = exchanged(&hit.locator, &pairs);
                unknown.retain(|at| lookups[*at] != key);
            }
        }
        pairs
    }

    /// This run as it would have been with the other values.
    pub fn with_data(&self, pairs: &[Pair]) -> Self {
        let hit = |hit: &Hit| Hit { locator: exchanged(&hit.locator, pairs), ..hit.clone() };
        Self {
            hits: self.hits.iter().map(hit).collect(),
            pages: self.pages.iter().map(|page| page.map_strings(|text| exchanged(text, pairs))).collect(),
            endpoints: self.endpoints.iter().map(|it| exchanged(it, pairs)).collect(),
            faults: self.faults.clone(),
            answered: self.answered.iter().map(|it| exchanged(it, pairs)).collect(),
            shapes: self.shapes.clone(),
            absences: self.absences.clone(),
        }
    }

    /// The key of each field that the test filled, and the value.
    fn typed(&self) -> Vec<(&str, String)> {
        self.hits.iter().filter_map(|hit| Some((hit.locator.as_str(), hit.typed.clone()?))).take(MOST_VALUES).collect()
    }

    /// Only a value that is stored anyway, in a locator or as a page's text, is worth keeping.
    pub(super) fn forget_unseen_typing(&mut self) {
        let keys = self.locators();
        let is_seen = |value: &String| {
            (SHORTEST..=LONGEST).contains(&value.len())
                && !value.contains(MASK)
                && (keys.contains(value) || self.pages.iter().any(|page| shows(page, value)))
        };
        for hit in &mut self.hits {
            hit.typed = hit.typed.take().filter(is_seen);
        }
    }
}

pub(super) fn shows(page: &Page, value: &str) -> bool {
    page.elements().any(|it| it.own_text().contains(value))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::web::recording::{Action, LazySight, Sight, StepStatus};

    /// A run that typed `value`, and then made these lookups.
    fn green(value: &str, lookups: &[&str]) -> GreenRun {
        let fill = Hit {
            locator: "#name".into(),
            typed: Some(value.to_owned()).filter(|it| !it.is_empty()),
            ..Hit::default()
        };
        let others = lookups.iter().map(|key| Hit { locator: (*key).to_owned(), ..Hit::default() });
        GreenRun { hits: std::iter::once(fill).chain(others).collect(), ..GreenRun::default() }
    }

    /// Beside a run that typed `value`, made these lookups, and ended on `page`.
    fn paired_after(green: &GreenRun, value: &str, lookups: &[&str], page: &str) -> String {
        let step = |key: &&str| Step {
            parameters: serde_json::json!({"value": value}),
            sight: LazySight::of(Some(Sight { page: Page::from_html(page).into(), targets: Vec::new() })),
            ..Step::new(
                Locator::parse(key),
                Action::named(if *key == "#name" { "fill" } else { "click" }),
                StepStatus::Passed,
            )
        };
        let recording =
            Recording { steps: ["#name"].iter().chain(lookups).map(step).collect(), ..Recording::default() };
        let pairs = green.data_in(&recording, &Clone::clone);
        pairs.iter().map(|(was, is)| format!("{was}>{is}")).collect::<Vec<_>>().join(" ")
    }

    fn paired(green: &GreenRun, lookups: &[&str]) -> String {
        paired_after(green, "", lookups, "")
    }

    #[test]
    fn a_typed_or_a_random_value_is_paired_with_the_one_in_its_place() {
        let run = green("Ada Marsh", &["#add", "getByText('Ada Marsh')", "#row-1767171234 a"]);
        assert_eq!(
            paired(&run, &["#add", "getByText('Li Wei')", "#row-1767179999 a"]),
            "Ada Marsh>Li Wei 1767171234>1767179999"
        );
    }

    #[test]
    fn two_records_keep_their_order() {
        let run = green("", &["//tr[.='u17671']", "//tr[.='u17672']", "//tr[.='u17671']"]);
        assert_eq!(paired(&run, &["//tr[.='u28881']", "//tr[.='u28882']"]), "u17671>u28881 u17672>u28882");
    }

    #[test]
    fn a_locator_that_a_person_changed_is_no_data() {
        assert_eq!(paired(&green("Ada Marsh", &["#save"]), &["#delete"]), "");
        let run = green("Ada Marsh", &["#add", "getByText('Ada Marsh')"]);
        assert_eq!(paired(&run, &["getByText('Welcome')"]), "");
    }

    #[test]
    fn a_value_that_only_the_page_shows_is_paired_if_this_run_typed_it() {
        let (run, page) = (green("INV-10001", &["#find"]), "<h2>Invoice INV-10002</h2>");
        assert_eq!(paired_after(&run, "INV-10002", &["#find"], page), "INV-10001>INV-10002");
        assert_eq!(paired_after(&run, "INV-10001", &["#find"], page), "");
    }

    #[test]
    fn what_was_typed_is_kept_only_if_the_run_shows_it_anyway() {
        for (lookup, is_kept) in [("getByText('Ada Marsh')", true), ("#add", false)] {
            let mut run = green("Ada Marsh", &[lookup]);
            run.forget_unseen_typing();
            assert_eq!(run.hits[0].typed.is_some(), is_kept);
        }
    }

    #[test]
    fn names_with_a_digit_are_not_made_up() {
        assert_eq!(
            made_up("#address2 .oauth2 col-md-6 2026 user1767171234 k3x9q").collect::<Vec<_>>(),
            ["user1767171234", "k3x9q"]
        );
    }
}
