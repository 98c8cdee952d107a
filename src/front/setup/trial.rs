//! Runs one test as heal would, which shows whether the runner, the browser, the application and capture work.

use super::doctor::{Check, Health, Options};
use super::survey::Survey;
use crate::adapters::checkout::{Branches, Checkout};
use crate::adapters::store::Store;
use crate::base::secrets::Redactor;
use crate::base::settings::Settings;
use crate::base::test_id::TestId;
use crate::base::text::{bare_error, count, regex};
use crate::base::timings::Timings;
use crate::suite::report::{Status, TestResult};
use crate::suite::runner::{Application, Context, Purpose, Test};
use crate::web::locator::symptom::{Sign, Symptom};
use crate::web::recording::Recording;
use anyhow::{Context as _, Result, ensure};
use std::path::Path;

const NAMES: [&str; 4] = ["runner", "browser", "application", "capture"];
const MAX_LOOKED_UP: usize = 50;
const START_IT: &str = "Start it and check the suite's base URL, or set `setup_command` and `ready_url`.";

pub fn checks(
    root: &Path,
    settings: &Settings,
    survey: &Survey,
    branches: &Branches,
    options: &Options,
) -> Result<Vec<Check>> {
    let (mut checks, why_not) = match choose(root, settings, survey, branches, options.test)? {
        _ if options.is_quick => (Vec::new(), "not checked under --quick"),
        None => (Vec::new(), "there is no test that may be run"),
        Some(test) => (run(root, settings, &test), "the test did not get that far"),
    };
    let mut take = |name| Some(checks.remove(checks.iter().position(|check| check.name == name)?));
    Ok(NAMES.map(|name| take(name).unwrap_or_else(|| Health::Skip.of(name, why_not))).into())
}

/// A test with a baseline is known to use a browser and to have passed.
fn choose(
    root: &Path,
    settings: &Settings,
    survey: &Survey,
    branches: &Branches,
    named: Option<&str>,
) -> Result<Option<Test>> {
    let store = Store::open_if_present(root).ok().flatten();
    // In the project of its baseline, since the browsers of the others may not be installed.
    let as_it_passed = |test: &Test| {
        let id = store.as_ref()?.green_name(&branches.for_baselines(), &test.id).ok()??;
        Some(Test { id, ..test.clone() }).filter(|it| settings.may_rerun(&it.id.to_string()))
    };
    let mut tests = survey.suites.iter().flat_map(|suite| &suite.tests);
    if let Some(name) = named {
        let wanted = TestId::parse_loosely(name);
        let test = tests.find(|test| wanted.names(&test.id));
        let test =
            test.with_context(|| format!("no test is named {name:?}; give its title, its node id, or Class#method"))?;
        ensure!(settings.may_rerun(&test.id.to_string()), "`never_rerun` names {}; choose another test", test.id);
        return Ok(as_it_passed(test).or(Some(test.clone())));
    }
    let allowed: Vec<&Test> =
        tests.filter(|test| settings.may_rerun(&test.id.to_string())).take(MAX_LOOKED_UP).collect();
    Ok(allowed.iter().copied().find_map(as_it_passed).or(allowed.first().copied().cloned()))
}

fn run(root: &Path, settings: &Settings, test: &Test) -> Vec<Check> {
    let cannot_run = |cause: String| {
        let remedy = "Install the suite's dependencies, and put any arguments that it needs in `runner_args`.";
        vec![Health::Fail.of("runner", cause).mend(remedy)]
    };
    // Under the lock, since a healer may have edits in the checkout.
    let _checkout = match crate::base::process::catch_interrupts().and_then(|()| Checkout::open(root)) {
        Ok(checkout) => checkout,
        Err(error) => return vec![Health::Fail.of("runner", format!("{error:#}"))],
    };
    let _application = match Application::start(root, settings) {
        Ok(application) => application,
        Err(error) => return vec![Health::Fail.of("application", format!("{error:#}")).mend(START_IT)],
    };
    let rerun = Timings::default().step("trial", &test.id.to_string(), || {
        Context::new(root, settings).run(std::slice::from_ref(test), Purpose::Evidence)
    });
    let rerun = match rerun {
        Ok(rerun) => rerun,
        Err(error) => return cannot_run(format!("{error:#}")),
    };
    // A set-up that fails is reported in the test's place.
    let failure = rerun.run.results.iter().find(|result| result.status == Status::Failed);
    let result = rerun.run.result_of(&test.id).filter(|result| result.status != Status::Skipped).or(failure);
    match (result, rerun.run.errors.first()) {
        (Some(result), _) => judge(result, settings),
        (None, Some(error)) if is_about_the_browser(error) => vec![no_browser(error)],
        (None, Some(error)) => cannot_run(error.clone()),
        (None, None) => {
            let detail = format!("it started, but skipped or did not find {}", test.id);
            vec![Health::Warn.of("runner", detail).mend("Name another test with --test.")]
        }
    }
}

fn judge(result: &TestResult, settings: &Settings) -> Vec<Check> {
    let (recording, mut redactor) = (result.trace.as_deref().and_then(Recording::read), Redactor::from_environment());
    redactor.learn(recording.iter().flat_map(|recording| &recording.secrets));
    let (error, has_failed) = (redactor.redact_log(&result.error), result.status == Status::Failed);
    let ending = if has_failed { format!("failed: {}", first_lines(&error, 1)) } else { "passed".to_owned() };
    let runner = Health::Ok.of("runner", format!("ran {}, which {ending}", result.id));
    if has_failed && is_about_the_browser(&error) {
        return vec![Health::Ok.of("runner", format!("ran {}", result.id)), no_browser(&error)];
    }
    if has_failed && Symptom::read(&error).kind == Sign::Unreachable {
        let application = Health::Fail.of("application", first_lines(&error, 2)).mend(START_IT);
        return vec![Health::Ok.of("runner", format!("ran {}", result.id)), application];
    }
    let seen: Vec<_> = recording.iter().flat_map(|it| &it.steps).filter_map(|step| step.sight()).collect();
    let Some(first) = seen.first() else {
        let capture = if settings.capture {
            Health::Warn.of("capture", "the test left no page, so heal would have no evidence").mend(
                "If it uses no browser, name another test with --test. Otherwise see the limits in docs/frameworks.md.",
            )
        } else {
            Health::Warn.of("capture", "it is turned off").mend("Remove `capture = false`.")
        };
        return vec![runner, capture];
    };
    vec![
        runner,
        Health::Ok.of("browser", "it starts"),
        Health::Ok.of("application", format!("it served {}", redactor.redact(&first.page.url))),
        Health::Ok.of("capture", format!("saw the page at {}", count(seen.len(), "lookup"))),
    ]
}

fn is_about_the_browser(error: &str) -> bool {
    regex!(
        r"(?i)browserType\.launch|Executable doesn't exist|Failed to launch|SessionNotCreated|session not created|NoSuchDriver|Unable to obtain|driver executable|Failed to create (?:a )?(?:session|driver)"
    )
    .is_match(error)
}

fn no_browser(error: &str) -> Check {
    Health::Fail.of("browser", first_lines(error, 2)).mend(
        "Install it: `playwright install --with-deps` (with `npx` in Node.js) for Playwright, or a browser and its own driver for WebDriver.",
    )
}

fn first_lines(error: &str, lines: usize) -> String {
    let error = bare_error(error);
    error.lines().filter(|line| line.contains(char::is_alphanumeric)).take(lines).collect::<Vec<_>>().join("\n")
}
