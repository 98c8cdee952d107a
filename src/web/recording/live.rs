//! A Playwright test that is still running, as its scout tells of it.

use super::{Action, LazySight, Recording, Step, StepStatus, trace, webdriver};
use crate::web::locator::selector;
use serde_json::Value;
use std::rc::Rc;

impl Recording {
    /// `call` is the one that misses, `earlier` has the selectors before it, and `look` describes the page.
    pub fn at_call(call: &Value, earlier: &[String], look: Option<&str>, caller: Vec<String>) -> Self {
        let (mut recording, mut sight) = look.map(webdriver::read_look).unwrap_or_default();
        let sent = call["params"]["selector"].as_str().unwrap_or_default();
        let named = earlier.iter().map(String::as_str).chain([sent]).rev().find_map(trace::test_id_attribute_in);
        if let Some((sight, attribute)) = sight.as_mut().zip(named) {
            Rc::make_mut(&mut sight.page).test_id_attribute = attribute;
        }
        let worked = |sent: &String| Step::new(selector::parse(sent), Action::default(), StepStatus::Passed);
        recording.steps = earlier.iter().map(worked).collect();
        let (action, expects_absence) = trace::action_of(call);
        let miss = Step::new(selector::parse(sent), action, StepStatus::Failed);
        recording.steps.push(Step { expects_absence, caller, started: f64::MAX, sight: LazySight::of(sight), ..miss });
        Self { is_playwright: true, ..recording }
    }
}
