//! Which of the failures that pass the heal gate are queued.

use super::standing::Class;
use crate::base::settings::{Thresholds, matches_any};
use crate::base::test_id::TestId;

pub struct Gatekeeper {
    pub thresholds: Thresholds,
    pub switched_off: Vec<TestId>,
    /// The run's.
    pub failed: u32,
    pub tests: u32,
    /// Other builds of this workflow that were queued in the last hour.
    pub recent_batches: usize,
}

impl Gatekeeper {
    /// Why this failure stays out of the queue. Exclusion beats `critical`, and that beats the rate and the classes.
    pub fn objection(&self, test: &str, class: Option<Class>) -> Option<&'static str> {
        let it = &self.thresholds;
        let is_ordinary = !matches_any(&it.critical, test);
        let is_rare = f64::from(self.failed) < it.min_failure_rate * f64::from(self.tests);
        // A failure notice names its tests less fully than a report does.
        let is_switched_off = self.switched_off.iter().any(|off| off.may_be(&TestId::parse(test)));
        let is_limited = it.batches_per_hour > 0 && self.recent_batches >= it.batches_per_hour as usize;
        let rules = [
            (!it.enabled, "`thresholds.enabled` is off."),
            (matches_any(&it.excluded, test), "`thresholds.excluded` names it."),
            (is_switched_off, "Healing is switched off for this test."),
            (self.failed < it.min_failed_tests, "Fewer tests failed than `thresholds.min_failed_tests`."),
            (is_ordinary && is_rare, "The failure rate is under `thresholds.min_failure_rate`."),
            (
                is_ordinary && !it.include_flaky && class == Some(Class::Flaky),
                "It is flaky, and `thresholds.include_flaky` is off.",
            ),
            (
                is_ordinary && it.only_new && class.is_some_and(|class| class != Class::New),
                "It has failed before, and `thresholds.only_new` is on.",
            ),
            (is_limited, "The workflow has had its `thresholds.batches_per_hour`; a later build will take it."),
        ];
        rules.into_iter().find_map(|(holds, objection)| holds.then_some(objection))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::settings::Settings;

    fn objection(thresholds: &str, test: &str, class: Class) -> &'static str {
        let thresholds = Settings::of_text(&format!("[thresholds]\n{thresholds}")).thresholds;
        let switched_off = vec![TestId::parse("Cart.off")];
        let keeper = Gatekeeper { thresholds, switched_off, failed: 1, tests: 1000, recent_batches: 2 };
        keeper.objection(test, Some(class)).unwrap_or("queued")
    }

    #[test]
    fn by_default_one_stale_locator_is_enough_whatever_its_past() {
        for class in [Class::New, Class::Persistent, Class::Flaky, Class::Recurring] {
            assert_eq!(objection("", "shop.Cart.pays", class), "queued");
        }
        for name in ["shop.Cart.off", "off"] {
            assert!(objection("", name, Class::New).contains("switched off"));
        }
    }

    #[test]
    fn each_threshold_holds_back_and_a_critical_test_passes_some() {
        let cases = [
            ("enabled = false", false),
            ("excluded = ['shop.*']", false),
            ("min_failed_tests = 2", false),
            ("batches_per_hour = 2", false),
            ("min_failure_rate = 0.01", true),
            ("include_flaky = false", true),
            ("only_new = true", true),
        ];
        for (setting, lets_critical_pass) in cases {
            assert!(objection(setting, "shop.Cart.pays", Class::Flaky).contains(setting.split(' ').next().unwrap()));
            let critical = objection(&format!("{setting}\ncritical = ['Cart']"), "shop.Cart.pays", Class::Flaky);
            assert_eq!(critical == "queued", lets_critical_pass, "{setting}");
        }
        assert_eq!(objection("only_new = true\nbatches_per_hour = 3", "Cart.pays", Class::New), "queued");
    }
}
