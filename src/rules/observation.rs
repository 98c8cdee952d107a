//! What an error and the test's recording tell together, where the text alone may not.

use crate::base::text::regex;
use crate::web::locator::Locator;
use crate::web::locator::symptom::{Sign, Symptom};
use crate::web::recording::{Recording, Step, StepStatus};

/// Whether it names no locator, though a miss may lie behind it.
pub fn is_vague(symptom: &Symptom) -> bool {
    symptom.locator.is_none()
        && matches!(
            symptom.kind,
            Sign::Unknown | Sign::Timeout | Sign::NotFound | Sign::MissingOrHidden | Sign::CodeError
        )
}

/// Whether a recording could change the verdict.
pub fn is_unsettled(symptom: &Symptom) -> bool {
    symptom.kind == Sign::MissingOrHidden || is_vague(symptom)
}

/// The failure's symptom, and the step that it failed at.
pub fn observe<'r>(error: &str, recording: Option<&'r Recording>) -> (Symptom, Option<&'r Step>) {
    let told = Symptom::read(error);
    let Some(recording) = recording else { return (told, None) };
    let named = told.locator.as_ref().and_then(|locator| {
        let last_use = recording.steps.iter().rfind(|step| step.is_of(locator));
        if recording.is_playwright { recording.miss_of(locator) } else { last_use }
    });
    let unnamed = || if is_vague(&told) || told.locator.is_some() { fatal_step(error, recording) } else { None };
    let Some(step) = named.or_else(unnamed) else { return (told, None) };
    if step.outcome == StepStatus::Passed {
        let kind = match step.hits().first().filter(|_| is_unsettled(&told)) {
            Some(element) if element.is_disabled() => Sign::Disabled,
            Some(element) if element.is_hidden() => Sign::Hidden,
            _ if named.is_some() && told.kind == Sign::MissingOrHidden => Sign::WrongValue,
            _ => told.kind,
        };
        return (Symptom { kind, ..told }, named);
    }

    // The error spells its link as the source does, and the wire may not.
    let own = told.locator.as_ref().filter(|_| named.is_some()).map_or(&[][..], |locator| &locator.links);
    let length = step.locator.links.len();
    let locator: Locator = step.locator.splice(length - own.len()..length, own);
    let has_no_match = step.outcome == StepStatus::Missed;
    let kind = match told.kind {
        Sign::WrongValue if has_no_match && !step.action.is_known() => Sign::NotFound,
        kind if !is_unsettled(&told) => kind,
        _ if has_no_match && step.action.is_known() => Sign::EmptyList,
        _ if has_no_match => Sign::NotFound,
        _ => match step.sight().and_then(|sight| sight.page.find(&locator.links)) {
            Some(found) if found.is_empty() && !step.expects_absence => Sign::NotFound,
            _ => Sign::MissingOrHidden,
        },
    };
    (Symptom { kind, locator: Some(locator) }, Some(step))
}

/// Tests miss on purpose too, and hooks go on after a failure, so a step counts only on the line that threw.
fn fatal_step<'r>(error: &str, recording: &'r Recording) -> Option<&'r Step> {
    let last = recording.steps.last().filter(|step| step.outcome != StepStatus::Passed);
    let has_stack = regex!(r"\bat [\w.$/]+\(\w+\.\w+:\d+\)|\.py:\d+\)").is_match(error);
    if !has_stack || last.is_some_and(|step| step.caller.is_empty()) {
        return last;
    }
    // For each frame of the step's, innermost first, whether the error has it. A wait's lambda has returned by then.
    let shared = |step: &Step| -> Vec<bool> {
        step.caller.iter().filter(|frame| !frame.contains("lambda$")).map(|frame| error.contains(frame)).collect()
    };
    let on_the_line: Vec<&Step> = recording.steps.iter().filter(|step| shared(step).first() == Some(&true)).collect();
    // Every lookup may go through one helper's line, so a trimmed stack settles only a lone locator.
    let is_alone = |step: &&Step| on_the_line.iter().all(|other| other.locator == step.locator);
    let mut latest_first = on_the_line.iter().rev().copied();
    latest_first.clone().find(|step| !shared(step).contains(&false)).or_else(|| latest_first.find(is_alone))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::web::recording::Action;

    fn miss(locator: &str, line: usize) -> Step {
        Step {
            caller: vec!["a.Page.find(Page.java:20)".to_owned(), format!("a.LoginTest.run(LoginTest.java:{line})")],
            ..Step::new(Locator::parse(locator), Action::default(), StepStatus::Missed)
        }
    }

    #[test]
    fn a_helper_that_every_lookup_goes_through_does_not_blame_the_tear_down() {
        let recording = Recording { steps: vec![miss("#log-in", 5), miss("#log-out", 9)], ..Recording::default() };
        let blamed = |stack: &str| {
            let error = format!("java.lang.RuntimeException: oops\n\tat a.Page.find(Page.java:20){stack}");
            observe(&error, Some(&recording)).0.locator.map(|locator| locator.to_string())
        };
        assert_eq!(blamed("\n\tat a.LoginTest.run(LoginTest.java:5)").as_deref(), Some("#log-in"));
        assert_eq!(blamed(""), None);
    }
}
