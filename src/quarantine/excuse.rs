//! Whether a red build may pass: each failure is a quarantined test's own, and nothing else went wrong.

use super::file::File;
use super::unreached::Expected;
use crate::report::{Status, TestResult, TestRun};
use crate::test_id::TestId;
use jiff::Timestamp;

/// The failed tests, if there are some and every one is in quarantine. An entry for a row covers no other row.
pub fn quarantined_failures<'a>(run: &'a TestRun, file: &File, now: Timestamp) -> Option<Vec<&'a TestResult>> {
    let failed: Vec<&TestResult> = run.results.iter().filter(|it| it.status == Status::Failed).collect();
    let is_listed = |result: &&TestResult| {
        let entries = file.quarantined.iter().filter(|it| it.is_active(now) && it.singles_out(&result.id, run));
        let rows: Vec<Option<&str>> = entries.map(|entry| TestId::row_in(&entry.test_id)).collect();
        rows.contains(&None) || result.failed_only_in(|row| rows.contains(&Some(row)))
    };
    (!failed.is_empty() && failed.iter().all(is_listed)).then_some(failed)
}

/// What fails the build even so. `status` is the command's.
pub fn objection(run: &TestRun, failed: &[&TestResult], status: u8, expected: &Expected) -> Option<String> {
    // Mocha and Cypress give the number of failures, and make gives 2 for any.
    let by_make = status == 2 && expected.command.split(' ').next().is_some_and(|it| it.ends_with("make"));
    if status != 1 && usize::from(status) != failed.len() && !by_make {
        return Some(format!("the command ended with status {status}, which is not how a runner tells of a failed test"));
    } else if !run.errors.is_empty() {
        return Some("the run also failed outside any test".to_owned());
    } else if let Some(result) = failed.iter().find(|result| result.is_a_hooks_failure()) {
        return Some(format!("it is a hook that failed for {}, which stops other tests too", result.id));
    }
    expected.unreached(run, failed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::quarantine::file::Entry;

    #[test]
    fn an_entry_excuses_no_namesake() {
        let excuses = |entry: &str, failed: &str, passed: &str| {
            let result = |name, status| TestResult::new(TestId::parse(name), status, "");
            let run = TestRun::of(vec![result(failed, Status::Failed), result(passed, Status::Passed)]);
            let mut file = File::default();
            let expires_at = Timestamp::UNIX_EPOCH + crate::policy::limits::DAY;
            file.quarantined.push(Entry { test_id: entry.into(), expires_at, ..Entry::default() });
            quarantined_failures(&run, &file, Timestamp::UNIX_EPOCH).is_some()
        };
        assert!(excuses("tests/cart.spec.ts:adds it", "[a] › cart.spec.ts › adds it", "[b] › cart.spec.ts › adds it"));
        assert!(excuses("cart.spec.ts › adds", "cart.spec.ts › adds", "e2e/cart.spec.ts › adds"));
        assert!(excuses("pays", "shop.Cart.pays", "shop.Cart.adds"));
        assert!(excuses("Cart > pays()", "shop.Cart.pays", "shop.Cart.adds"));
        assert!(!excuses("cart.spec.ts › adds", "admin/cart.spec.ts › adds", "other"));
        assert!(!excuses("admin/cart.spec.ts › adds", "cart.spec.ts › adds", "other"));
        assert!(!excuses("Cart.pays", "admin.Cart.pays", "shop.Cart.pays"));
    }
}
