//! Seeded histories with known truth, recorded and judged as real ones are. `docs/benchmarks.md` has the figures.

use crate::adapters::store::samples::build;
use crate::adapters::store::{Entry, Store};
use crate::rules::policy::quarantine::deserves_proposal;
use crate::rules::policy::standing::Mark;
use std::collections::HashSet;
use std::ops::Range;

const RUNS: u32 = 40;

enum Truth {
    Stable,
    Flaky(f64),
    /// Each spell ends with a fix, unless it outlasts the history.
    Broken(Vec<Range<u32>>),
}

fn suite(random: &mut fastrand::Rng) -> Vec<Truth> {
    let truth = |index: u32| match index % 10 {
        0 => Truth::Flaky(0.1 + 0.4 * random.f64()),
        1 | 2 => {
            let spells = if random.u32(0..4) == 0 { 2 } else { 1 };
            Truth::Broken(
                (0..spells)
                    .map(|_| random.u32(0..RUNS))
                    .collect::<Vec<_>>()
                    .into_iter()
                    .map(|start| start..start + random.u32(1..=12))
                    .collect(),
            )
        }
        _ => Truth::Stable,
    };
    (0..500).map(truth).collect()
}

#[test]
fn flaky_tests_are_found_and_no_broken_one_is_proposed() {
    let (mut right, mut wrong, mut missed, mut proposed) = (0_u32, 0_u32, 0_u32, HashSet::new());
    for seed in 1..=10 {
        let (mut random, store) = (fastrand::Rng::with_seed(seed), Store::empty().unwrap());
        let suite = suite(&mut random);
        for number in 0..RUNS {
            let is_outage = random.f64() < 0.08;
            let entry = |(index, truth): (usize, &Truth)| {
                let has_failed = (is_outage && random.f64() < 0.92)
                    || match truth {
                        Truth::Stable => false,
                        Truth::Flaky(rate) => random.f64() < *rate,
                        Truth::Broken(spells) => spells.iter().any(|spell| spell.contains(&number)),
                    };
                let mark = if has_failed { Mark::Failed } else { Mark::Passed };
                Entry { test: format!("Suite.test{index}"), mark, cause: String::new() }
            };
            let entries: Vec<Entry> = suite.iter().enumerate().map(entry).collect();
            let run = store.record(&build(&number.to_string(), "main"), &entries, jiff::Timestamp::now()).unwrap();
            let timeline = store.timeline(&run, "main").unwrap();
            for (truth, test) in suite.iter().zip(1..) {
                let (standing, is_flaky) = (timeline.standing(test), matches!(truth, Truth::Flaky(_)));
                if deserves_proposal(&standing) {
                    assert!(is_flaky, "seed {seed} proposes {}", standing.recent);
                    proposed.insert((seed, test));
                }
                if number + 1 == RUNS {
                    right += u32::from(is_flaky && standing.is_flaky);
                    wrong += u32::from(!is_flaky && standing.is_flaky);
                    missed += u32::from(is_flaky && !standing.is_flaky);
                }
            }
        }
    }
    let (precision, recall) =
        (f64::from(right) / f64::from(right + wrong), f64::from(right) / f64::from(right + missed));
    println!(
        "{right} right, {wrong} wrong, {missed} missed: precision {precision:.3}, recall {recall:.3}; {} proposed",
        proposed.len()
    );
    assert!(precision >= 0.95 && recall >= 0.9 && !proposed.is_empty());
}
