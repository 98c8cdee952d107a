//! A failing hook is no test that can be run again, so the tests that it skipped bear its error.

use super::{Status, TestResult, merge};
use crate::base::test_id::TestId;
use crate::base::text::regex;
use std::collections::{HashMap, HashSet};

/// The method under which a class's failure stands when its report names none of its tests. The word is JUnit's.
pub const OF_CLASS: &str = "initializationError";

impl TestResult {
    /// Takes on the failure of `hook`.
    pub(super) fn bear(&mut self, hook: &Self) {
        self.status = Status::Failed;
        self.error.clone_from(&hook.error);
        self.clues.hooks.push(hook.id.clone());
    }

    /// For Mocha and what builds on it, where a hook's title may name the test that it ran for.
    pub(super) fn or_hooks_test(mut self) -> Self {
        let hook = self.id.clone();
        let TestId::Titled { titles, .. } = &mut self.id else { return self };
        if self.status != Status::Failed {
            return self;
        }
        let Some(title) = titles.last_mut() else { return self };
        if let Some(found) = regex!(r#"(?s)^(.*?)"(?:before|after) (?:each|all)" hook.*? for "(.*)"$"#).captures(title)
        {
            *title = format!("{}{}", &found[1], &found[2]);
            self.clues.hooks.push(hook);
        } else {
            self.clues.is_hook = regex!(r#"^"?(?:before|after) (?:each|all)"? hook"#).is_match(title);
        }
        self
    }
}

pub fn is_testng_hook(stack: &str) -> bool {
    stack.contains("Invoker.invokeConfigurationMethod")
}

/// Drops the hooks that some report has blamed on tests. The others are blamed on the tests of their class or group
/// that were skipped with no reason given, and stay as failures of their own if there are none.
pub fn blame(mut results: Vec<TestResult>) -> Vec<TestResult> {
    let blamed: HashSet<String> = results.iter().flat_map(|result| &result.clues.hooks).map(name_of).collect();
    if !blamed.is_empty() {
        results.retain(|result| result.status == Status::Passed || !blamed.contains(&name_of(&result.id)));
    }
    let is_set_up =
        |hook: &&TestResult| hook.clues.is_hook && !hook.id.short_name().trim_matches('"').starts_with("after");
    let hooks: HashMap<TestId, TestResult> =
        results.iter().filter(is_set_up).map(|hook| (group_of(&hook.id), hook.clone())).collect();
    if hooks.is_empty() {
        return results;
    }
    let explained = results.iter().filter(|result| result.status != Status::Skipped || !result.error.is_empty());
    let explained: HashSet<TestId> = explained.map(|result| result.id.clone()).collect();
    let mut blamed = HashSet::new();
    for result in results.iter_mut().filter(|result| !explained.contains(&result.id)) {
        if let Some(hook) = hooks.get(&group_of(&result.id)) {
            result.bear(hook);
            blamed.insert(&hook.id);
        }
    }
    results.retain(|result| !blamed.contains(&result.id));
    results
}

fn name_of(hook: &TestId) -> String {
    match hook {
        TestId::Method { .. } => hook.to_string(),
        TestId::Titled { file, titles, .. } => {
            format!("{} {}", merge::file_name(file), merge::letters(&titles.concat()))
        }
    }
}

fn group_of(id: &TestId) -> TestId {
    let mut group = id.clone();
    match &mut group {
        TestId::Method { method, .. } => method.clear(),
        TestId::Titled { titles, .. } => drop(titles.pop()),
    }
    group
}
