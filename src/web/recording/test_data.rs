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

/// What `text` has in the places of `values`, if it is otherwise the same as `known`. A value that was not typed has to
/// be as long as the one whose place it takes, and to have a digit too.
pub fn other_values(known: &str, values: &[String], text: &str, was_typed: &dyn Fn(&str) -> bool) -> Option<Vec<Pair>> {
    let any = any_of(values.iter().filter(|value| known.contains(*value)))?;
    let fixed: Vec<String> = any.split(known).map(regex::escape).collect();
    let captures = Regex::new(&format!("^{}$", fixed.join(r#"([^'"\\]+?)"#))).ok()?.captures(text)?;
    let both = any.find_iter(known).zip(captures.iter().skip(1).flatten());
    let mut pairs: Vec<Pair> = both.map(|(was, is)| (was.as_str().to_owned(), is.as_str().to_owned())).collect();
    pairs.retain(|(was, is)| was != is);
    let is_alike = |(was, is): &Pair| {
        was_typed(is) || (is_random(was) && is.contains(char::is_numeric) && was.len().abs_diff(is.len()) <= 1)
    };
    (pairs.iter().all(is_alike) && exchange(&pairs)(known) == text).then_some(pairs)
}

/// A function that puts each pair's second value in the place of its first. An ordinary word has to stand alone.
pub fn exchange(pairs: &[Pair]) -> impl Fn(&str) -> String {
    let any = any_of(pairs.iter().map(|(was, _)| was));
    move |text| {
        let other = |found: &regex::Captures| {
            let (was, place) = (&found[0], found.get_match().range());
            let is_part = text[..place.start].ends_with(|c: char| c.is_alphanumeric() || "#./_-".contains(c))
                || text[place.end..].starts_with(|c: char| c.is_alphanumeric() || "_-".contains(c));
            let pair = pairs.iter().find(|(own, _)| own == was).filter(|_| !is_part || is_random(was));
            pair.map_or(was, |(_, is)| is).to_owned()
        };
        any.as_ref().map_or_else(|| text.to_owned(), |any| any.replace_all(text, other).into_owned())
    }
}

fn is_random(value: &str) -> bool {
    made_up(value).next().is_some()
}

fn any_of<'v>(values: impl Iterator<Item = &'v String>) -> Option<Regex> {
    let mut escaped: Vec<String> = values.map(|it| regex::escape(it)).collect();
    escaped.sort_by_key(|value| std::cmp::Reverse(value.len()));
    escaped.first()?;
    Regex::new(&escaped.join("|")).ok()
}

impl Step {
    /// What it typed, if that may be a test's data and is no secret.
    pub fn data(&self) -> Option<&str> {
        self.typed().filter(|value| (SHORTEST..=LONGEST).contains(&value.len()) && !self.takes_secret())
    }
}

impl GreenRun {
    /// Each made-up value of this run with that of the recording. `as_written` undoes the edits that are on trial.
    pub fn data_in(&self, recording: &Recording, as_written: &dyn Fn(&Locator) -> Locator) -> Vec<Pair> {
        if self.hits.iter().all(|hit| hit.typed.is_none() && !is_random(&hit.locator)) {
            return Vec::new();
        }
        let lookups: Vec<String> = recording.steps.iter().map(|step| as_written(&step.locator).key()).collect();
        let mut pairs = self.typed_beside(recording, &lookups);
        self.add_random_values(&lookups, &mut pairs);
        pairs.retain(|(_, is)| !is.contains(MASK));
        pairs
    }

    /// What both runs typed into the same field, where a locator or the last page has the new value.
    fn typed_beside(&self, recording: &Recording, lookups: &[String]) -> Vec<Pair> {
        let is_shown =
            |value: &str| recording.steps.last().and_then(Step::sight).is_some_and(|it| shows(&it.page, value));
        let mut ours: Vec<(&String, &str)> =
            lookups.iter().zip(&recording.steps).filter_map(|(key, step)| Some((key, step.typed()?))).collect();
        let mut pairs = Vec::new();
        for (field, was) in
            self.hits.iter().filter_map(|hit| Some((&hit.locator, hit.typed.as_ref()?))).take(MOST_VALUES)
        {
            if ours.iter().any(|(_, is)| is == was) {
                continue;
            }
            let Some(turn) = ours.iter().position(|(key, is)| *key == field && !self.has_value(is)) else { continue };
            let (_, is) = ours.remove(turn);
            if is.len() >= SHORTEST && (lookups.iter().any(|key| key.contains(is)) || is_shown(is)) {
                pairs.push((was.clone(), is.to_owned()));
            }
        }
        pairs
    }

    /// From locators that differ only in such values, and that follow the same lookup.
    fn add_random_values(&self, lookups: &[String], pairs: &mut Vec<Pair>) {
        for (turn, hit) in self.hits.iter().enumerate().filter(|(_, hit)| is_random(&hit.locator)) {
            let known: Vec<String> = self.keys().map(exchange(pairs)).collect();
            if lookups.contains(&known[turn]) || pairs.len() >= MOST_VALUES {
                continue;
            }
            let is_paired = |value: &&str| pairs.iter().any(|(was, _)| was.contains(value));
            let values: Vec<String> = made_up(&hit.locator).filter(|it| !is_paired(it)).map(String::from).collect();
            let start =
                turn.checked_sub(1).map_or(Some(0), |before| lookups.iter().position(|it| *it == known[before]));
            let unknown = lookups.iter().skip(start.unwrap_or(lookups.len())).filter(|key| !known.contains(key));
            let mut found = unknown.filter_map(|key| other_values(&known[turn], &values, key, &|_| false));
            pairs.extend(found.find(|all| all.iter().all(|(_, is)| !self.has_value(is))).unwrap_or_default());
        }
    }

    /// A value that this run had already is another record's, which a person has put into the test since.
    fn has_value(&self, value: &str) -> bool {
        self.keys().any(|key| key.contains(value)) || self.pages.iter().any(|page| shows(page, value))
    }

    /// This run as it would have been with the other values.
    pub fn with_data(&self, pairs: &[Pair]) -> Self {
        let exchanged = exchange(pairs);
        let hit = |hit: &Hit| Hit { locator: exchanged(&hit.locator), ..hit.clone() };
        Self {
            hits: self.hits.iter().map(hit).collect(),
            pages: self.pages.iter().map(|page| page.map_strings(&exchanged)).collect(),
            endpoints: self.endpoints.iter().map(|it| exchanged(it)).collect(),
            faults: self.faults.clone(),
            answered: self.answered.iter().map(|it| exchanged(it)).collect(),
            shapes: self.shapes.clone(),
            absences: self.absences.clone(),
        }
    }

    /// Only a value that is stored anyway, in a locator or as a page's text, is worth keeping.
    pub(super) fn forget_unseen_typing(&mut self) {
        for at in 0..self.hits.len() {
            self.hits[at].typed = self.hits[at].typed.take().filter(|it| !it.contains(MASK) && self.has_value(it));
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
            paired_after(&run, "Li Wei", &["#add", "getByText('Li Wei')", "#row-1767179999 a"], ""),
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
        assert_eq!(paired(&run, &["#add", "getByText('Welcome')"]), "");
        let both = GreenRun { pages: vec![Page::from_html("<p>10001<p>10002")], ..green("", &["#order-10001"]) };
        assert_eq!(paired(&both, &["#order-10002"]), "");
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
    fn values_are_exchanged_once_and_a_word_only_where_it_stands_alone() {
        let pairs = [("user", "river"), ("river", "stone")].map(|(was, is)| (was.to_owned(), is.to_owned()));
        assert_eq!(exchange(&pairs)("user, river, #user-menu, /users"), "river, stone, #user-menu, /users");
    }

    #[test]
    fn a_password_is_no_data_even_where_it_is_an_ordinary_word() {
        let typed_into = |field: &str| Step {
            parameters: serde_json::json!({"value": "admin"}),
            ..Step::new(Locator::parse(field), Action::named("fill"), StepStatus::Passed)
        };
        assert_eq!((typed_into("#name").data(), typed_into("#password").data()), (Some("admin"), None));
    }

    #[test]
    fn names_with_a_digit_are_not_made_up() {
        assert_eq!(
            made_up("#address2 .oauth2 col-md-6 2026 user1767171234 k3x9q").collect::<Vec<_>>(),
            ["user1767171234", "k3x9q"]
        );
    }
}
