//! Whether a red build may pass: each failure is a quarantined test's own, and nothing else went wrong.

use super::unreached::Expected;
use crate::adapters::quarantine_file::File;
use crate::base::test_id::TestId;
use crate::base::text::regex;
use crate::suite::report::{Status, TestResult, TestRun};
use jiff::Timestamp;
use serde_json::Value;
use std::path::Path;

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
        return Some(format!(
            "the command ended with status {status}, which is not how a runner tells of a failed test"
        ));
    } else if !run.errors.is_empty() {
        return Some("the run also failed outside any test".to_owned());
    } else if let Some(result) = failed.iter().find(|result| result.is_a_hooks_failure()) {
        return Some(format!("it is a hook that failed for {}, which stops other tests too", result.id));
    } else if let Some(step) = step_after_the_tests(&expected.command, Path::new(".")) {
        return Some(format!(
            "`{step}` follows the tests in the command, and no report tells whether it ran and passed"
        ));
    }
    expected.unreached(run, failed)
}

/// As `lint` in `playwright test && lint`, also where that is the package script that the command names.
fn step_after_the_tests(command: &str, folder: &Path) -> Option<String> {
    let script = || {
        let name = regex!(r"^\S*\b(?:p?npm|yarn|bun)\s+(?:run(?:-script)?\s+)?(\S+)").captures(command)?;
        let package: Value = serde_json::from_slice(&std::fs::read(folder.join("package.json")).ok()?).ok()?;
        package["scripts"][&name[1]].as_str().map(str::to_owned)
    };
    let line = script().unwrap_or_else(|| command.to_owned());
    let runs_tests = regex!(
        r"\b(?:playwright test|wdio|cypress run|mocha|(?:mvnw?|gradlew?)\b.*(?:[tT]est|verify|check)|(?:p?npm|yarn) (?:run )?(?:test|e2e))\b"
    );
    let steps: Vec<&str> = regex!(r"&&|;|\n").split(&line).map(str::trim).collect();
    // A second suite that ran has its report, and one that did not is missed among the tests.
    let later = &steps[steps.iter().rposition(|step| runs_tests.is_match(step))? + 1..];
    let is_check = |step: &&&str| {
        !regex!(r"(?i)^(?:$|(?:exit|echo|cp|mv|rm|kill|fi|done)\b|\w+=\S*$)|report|allure").is_match(step)
    };
    later.iter().find(is_check).map(|step| (*step).to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::policy::quarantine_entry::Entry;

    #[test]
    fn a_check_after_the_tests_is_found_also_in_a_package_script() {
        let folder = tempfile::tempdir().unwrap();
        let scripts = r#"{"scripts": {"ci": "playwright test && tsc", "test": "tsc && playwright test"}}"#;
        std::fs::write(folder.path().join("package.json"), scripts).unwrap();
        let step = |command| step_after_the_tests(command, folder.path());
        assert_eq!(step("npm run ci").unwrap(), "tsc");
        assert_eq!(step("sh -c ./mvnw -B test; ./lint").unwrap(), "./lint");
        for alone in ["npm test", "sh -c cd e2e && npx wdio run a.ts; code=$?; allure generate; exit $code"] {
            assert_eq!(step(alone), None);
        }
    }

    #[test]
    fn an_entry_excuses_no_namesake() {
        let excuses = |entry: &str, failed: &str, passed: &str| {
            let result = |name, status| TestResult::new(TestId::parse(name), status, "");
            let run = TestRun::of(vec![result(failed, Status::Failed), result(passed, Status::Passed)]);
            let mut file = File::default();
            let expires_at = Timestamp::UNIX_EPOCH + crate::rules::policy::limits::DAY;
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
