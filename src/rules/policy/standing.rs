//! What a test's latest results say of it.

use serde::Serialize;

/// The results that classes are judged from.
pub const WINDOW: usize = 50;
const SCORE_WINDOW: usize = 20;
const PERSISTENT_AFTER: u32 = 3;
/// In a smaller run, everything failing is no surprise.
const SMALLEST_OUTAGE: u32 = 5;
/// A test that fails more often than this is taken to be breaking, and not flaking.
const HIGHEST_FLAKE_RATE: f64 = 0.6;
/// A streak that chance gives less often than this is a break.
const UNLIKELY: f64 = 0.01;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mark {
    Passed,
    PassedOnRetry,
    Failed,
}

#[derive(Debug, Clone, Copy)]
pub struct Sample {
    pub mark: Mark,
    pub is_outage: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Class {
    New,
    Persistent,
    Flaky,
    Recurring,
}

#[derive(Debug, Clone, Serialize)]
pub struct Standing {
    /// `None` for a test that passed last and is not flaky.
    pub class: Option<Class>,
    /// It stays so through a streak of failures that its own rate explains.
    pub is_flaky: bool,
    pub flakiness_score: f64,
    /// These two leave outages out. A pass on retry counts as a failure.
    pub runs: u32,
    pub failures: u32,
    pub failures_in_a_row: u32,
    /// Oldest first: `.` passed, `r` passed on a retry, `F` failed, `o` failed in an outage.
    pub recent: String,
}

impl std::fmt::Display for Class {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(out)
    }
}

/// More than four in five failed.
pub fn is_outage(failed: u32, tests: u32) -> bool {
    tests >= SMALLEST_OUTAGE && u64::from(failed) * 5 > u64::from(tests) * 4
}

fn number_of<T>(items: impl Iterator<Item = T>) -> u32 {
    u32::try_from(items.count()).unwrap_or(u32::MAX)
}

impl Standing {
    pub fn of(newest_first: impl Iterator<Item = Sample>) -> Self {
        let samples: Vec<Sample> = newest_first.take(WINDOW).collect();
        let marks: Vec<Mark> = samples.iter().filter(|it| !it.is_outage).map(|it| it.mark).collect();
        let (runs, failures) = (number_of(marks.iter()), number_of(marks.iter().filter(|it| **it != Mark::Passed)));
        let failures_in_a_row = number_of(samples.iter().take_while(|it| it.mark == Mark::Failed));
        let is_flaky = keeps_recovering(&marks) && !has_broken(&marks);
        let class = match samples.first().map(|it| it.mark) {
            Some(Mark::PassedOnRetry) => Some(Class::Flaky),
            _ if failures_in_a_row >= PERSISTENT_AFTER => Some(Class::Persistent),
            _ if is_flaky => Some(Class::Flaky),
            Some(Mark::Failed) => {
                let failed_before = samples[1..].iter().any(|it| it.mark != Mark::Passed && !it.is_outage);
                Some(if failed_before || failures_in_a_row > 1 { Class::Recurring } else { Class::New })
            }
            _ => None,
        };
        let letter = |sample: &Sample| match sample.mark {
            Mark::Passed => '.',
            _ if sample.is_outage => 'o',
            Mark::PassedOnRetry => 'r',
            Mark::Failed => 'F',
        };
        let recent = samples.iter().rev().map(letter).collect();
        Self { class, is_flaky, flakiness_score: score(&marks), runs, failures, failures_in_a_row, recent }
    }
}

/// The share of neighbouring results that differ. A pass on retry is a change in itself.
fn score(marks: &[Mark]) -> f64 {
    let pairs = || marks[..marks.len().min(SCORE_WINDOW)].array_windows();
    let differs = |[later, earlier]: &&[Mark; 2]| {
        *later == Mark::PassedOnRetry || (*later == Mark::Failed) != (*earlier == Mark::Failed)
    };
    let share = f64::from(number_of(pairs().filter(differs))) / f64::from(number_of(pairs()).max(1));
    (share * 1000.0).round() / 1000.0
}

/// A break lasts until someone mends it, so only brief failures tell: two lone ones, or three of up to two runs.
fn keeps_recovering(marks: &[Mark]) -> bool {
    let spells = marks.split(|mark| *mark != Mark::Failed).skip(1).map(<[Mark]>::len);
    let lone = spells.clone().filter(|length| *length == 1).count();
    let brief = spells.filter(|length| (1..=2).contains(length)).count();
    lone >= 2 || brief >= 3 || marks.contains(&Mark::PassedOnRetry)
}

/// Whether it is failing now for longer than its earlier rate would give once in a hundred times.
fn has_broken(marks: &[Mark]) -> bool {
    let streak = marks.iter().take_while(|mark| **mark == Mark::Failed).count();
    let earlier = &marks[streak..];
    let failed = number_of(earlier.iter().filter(|mark| **mark != Mark::Passed));
    let rate = f64::from(failed) / f64::from(number_of(earlier.iter()).max(1));
    let streak = f64::from(number_of(0..streak));
    streak >= f64::from(PERSISTENT_AFTER) && rate.min(HIGHEST_FLAKE_RATE).powf(streak) < UNLIKELY
}

#[cfg(test)]
pub fn of_strip(strip: &str) -> Standing {
    let mark = |letter| match letter {
        '.' => Mark::Passed,
        'r' => Mark::PassedOnRetry,
        _ => Mark::Failed,
    };
    Standing::of(strip.chars().rev().map(|letter| Sample { mark: mark(letter), is_outage: letter == 'o' }))
}

#[cfg(test)]
mod tests {
    use super::Class::{Flaky, New, Persistent, Recurring};
    use super::*;

    #[test]
    fn each_past_has_its_class() {
        let cases = [
            ("F", Some(New)),
            ("..o..F", Some(New)),
            ("..FF", Some(Recurring)),
            (".F..F", Some(Recurring)),
            (".FFFF..FFFFF..FFF..F", Some(Recurring)),
            ("..FFF", Some(Persistent)),
            ("..ooo", Some(Persistent)),
            (".F.F.FFF", Some(Persistent)),
            ("r", Some(Flaky)),
            (".F..F.F", Some(Flaky)),
            ("FF.FF.F..", Some(Flaky)),
            (".o.o.o.o.", None),
            ("..FFF..", None),
            ("", None),
        ];
        for (strip, class) in cases {
            assert_eq!((of_strip(strip).class, of_strip(strip).recent.as_str()), (class, strip));
        }
    }

    #[test]
    fn the_score_counts_changes_in_the_last_twenty_runs_but_not_outages() {
        let scores = ["...F.", "..o.F.", "FFFFF", "F", "..r", &format!("F.F.{}", ".".repeat(20))];
        assert_eq!(Vec::from(scores.map(|strip| of_strip(strip).flakiness_score)), [0.5, 0.5, 0.0, 0.0, 0.5, 0.0]);
    }

    #[test]
    fn a_flaky_test_that_breaks_is_no_longer_called_flaky() {
        assert!(of_strip("F.FF.F..F.FFF").is_flaky);
        assert!(!of_strip("F.FF.F..F.FFFFFFFFFF").is_flaky);
        assert!(!of_strip("...r............FFF").is_flaky);
    }
}
