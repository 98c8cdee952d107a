//! A set of tests as ranges of their keys. A suite's tests get neighbouring keys, so a run of thousands takes a few bytes.

use super::TestKey;
use serde::{Deserialize, Serialize};

/// Sorted, and inclusive at both ends.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestSet(Vec<(TestKey, TestKey)>);

impl TestSet {
    pub fn contains(&self, test: TestKey) -> bool {
        self.0.get(self.0.partition_point(|(_, last)| *last < test)).is_some_and(|(first, _)| *first <= test)
    }

    pub fn iter(&self) -> impl Iterator<Item = TestKey> {
        self.0.iter().flat_map(|(first, last)| *first..=*last)
    }

    pub fn union<'a>(sets: impl IntoIterator<Item = &'a Self>) -> Self {
        Self::of_ranges(sets.into_iter().flat_map(|set| set.0.iter().copied()).collect())
    }

    fn of_ranges(mut ranges: Vec<(TestKey, TestKey)>) -> Self {
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1.saturating_add(1);
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        Self(ranges)
    }
}

impl FromIterator<TestKey> for TestSet {
    fn from_iter<I: IntoIterator<Item = TestKey>>(tests: I) -> Self {
        Self::of_ranges(tests.into_iter().map(|test| (test, test)).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_join_and_gaps_stay() {
        let set = TestSet::union(&[TestSet::from_iter([7, 1, 2, 2]), TestSet::from_iter([3, 9])]);
        assert_eq!(serde_json::to_string(&set).unwrap(), "[[1,3],[7,7],[9,9]]");
        assert!((0..11).filter(|test| set.contains(*test)).eq(set.iter()));
    }
}
