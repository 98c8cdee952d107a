//! Checks each thing that a heal needs, by using it as a heal would.

use super::survey::Survey;
use crate::adapters::checkout::Branches;
use crate::adapters::checkout::git::Git;
use crate::adapters::forge::Forge;
use crate::adapters::model;
use crate::adapters::store::Store;
use crate::base::secrets::Redactor;
use crate::base::settings::{FILE_NAME, Settings};
use crate::base::text::{clip, count};
use anyhow::Result;
use serde::Serialize;
use std::path::Path;

const MODEL_GREETING: &str =
    "This only checks the connection, and there is nothing to fix. Answer with `fixable` false.";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Ok,
    /// Heal works, with less.
    Warn,
    Fail,
    Skip,
}

#[derive(Serialize)]
pub struct Check {
    pub name: &'static str,
    pub status: Health,
    pub detail: String,
    pub remedy: Option<String>,
}

impl Health {
    pub(super) fn of(self, name: &'static str, detail: impl AsRef<str>) -> Check {
        let detail = clip(Redactor::from_environment().redact_log(detail.as_ref()).trim(), 1500);
        Check { name, status: self, detail, remedy: None }
    }
}

impl Check {
    pub(super) fn mend(self, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into()), ..self }
    }
}

pub struct Options<'a> {
    /// Run no test, and ask no model.
    pub is_quick: bool,
    pub test: Option<&'a str>,
}

/// An error is bad input; whatever else is wrong is a check that fails.
pub fn examine(root: &Path, options: &Options) -> Result<Vec<Check>> {
    let settings = match Settings::load(root) {
        Ok(settings) => settings,
        Err(error) => {
            let check = Health::Fail.of("settings", format!("{error:#}"));
            return Ok(vec![check.mend("Correct it, then run doctor again: the other checks depend on it.")]);
        }
    };
    let source =
        if root.join(FILE_NAME).exists() { format!("{FILE_NAME} is valid") } else { "the defaults".to_owned() };
    let (survey, git) = (Survey::of(root, &settings)?, Git::discover(root));
    let branches = Branches::of(git.as_ref(), &settings, None);
    let tests = survey.suites.iter().flat_map(|suite| &suite.tests).map(|test| test.id.to_string());
    let valid = match &crate::flows::triage::idle_patterns::find(root, &settings, tests)[..] {
        [] => Health::Ok.of("settings", source),
        idle => Health::Warn.of("settings", idle.join("\n")).mend("Correct the pattern, or remove it."),
    };
    let mut checks = vec![valid, suite(root, &survey)];
    checks.extend(super::trial::checks(root, &settings, &survey, &branches, options)?);
    checks.extend([
        baselines(root, &branches),
        repository(git.as_ref(), &branches),
        forge(git.as_ref(), &settings),
        model(root, &settings, options.is_quick),
    ]);
    Ok(checks)
}

fn suite(root: &Path, survey: &Survey) -> Check {
    if survey.suites.is_empty() {
        return Health::Fail.of("suite", survey.lack(root)).mend(
            "Run doctor in the suite's repository or give --repo. For another runner, set `runner_command` (docs/frameworks.md).",
        );
    }
    Health::Ok.of("suite", survey.suites.iter().map(super::survey::FoundSuite::in_words).collect::<Vec<_>>().join("\n"))
}

fn baselines(root: &Path, branches: &Branches) -> Check {
    let kept =
        Store::open_if_present(root).and_then(|store| store.map_or(Ok(0), |it| it.count(&branches.for_baselines())));
    match kept {
        Ok(0) => Health::Warn
            .of("baselines", format!("none for {}, so no fix can be graded `matched`", branches.base()))
            .mend("While the suite is green, run it once through `locmend run -- COMMAND`."),
        Ok(kept) => Health::Ok.of("baselines", format!("{} for {}", count(kept, "test"), branches.base())),
        Err(error) => Health::Warn.of("baselines", format!("{error:#}")).mend("Upgrade locmend, or delete that file."),
    }
}

fn repository(git: Option<&Git>, branches: &Branches) -> Check {
    match git.map(Git::head) {
        None => Health::Warn
            .of("git", "git is not installed, or does not take this folder for a repository")
            .mend("`git status` tells which. Until then, heal works only with --apply or --dry-run."),
        Some(None) => Health::Warn.of("git", "the repository has no commit").mend("Commit the suite."),
        Some(Some(commit)) if branches.built.is_none() => Health::Warn
            .of("git", format!("{commit:.10} is on no branch, so a pull request would target {}", branches.default))
            .mend("Check the branch out, or set BRANCH_NAME."),
        Some(Some(commit)) => Health::Ok.of("git", format!("{} at {commit:.10}", branches.base())),
    }
}

fn forge(git: Option<&Git>, settings: &Settings) -> Check {
    let Some(url) = git.and_then(|git| git.remote_url(&settings.remote)) else {
        let detail = format!("there is no remote `{}`, so fixes stay on a local branch", settings.remote);
        return Health::Warn.of("forge", detail).mend("Add the remote, or name another in `remote`.");
    };
    match Forge::detect(settings, &url).map(|forge| forge.check_access()) {
        Ok(Ok(())) => Health::Ok.of("forge", "the token may write to the repository"),
        Ok(Err(error)) => Health::Fail
            .of("forge", format!("{error:#}"))
            .mend("Give the token write access to contents, pull requests and issues; check `repository` and `forge_api_url`."),
        Err(lack) => Health::Warn
            .of("forge", format!("{lack:#}, so fixes stay on a local branch"))
            .mend("Where heal is to open pull requests, set GITHUB_TOKEN, GITLAB_TOKEN or GITEA_TOKEN."),
    }
}

fn model(root: &Path, settings: &Settings, is_quick: bool) -> Check {
    let ask = || {
        let Some(mut model) = model::Model::connect(root, settings, &settings.model)? else {
            return Ok(
                Health::Ok.of("model", "none, so fixes come from the evidence alone; ANTHROPIC_API_KEY adds one")
            );
        };
        if is_quick {
            return Ok(Health::Skip.of("model", format!("{} is set up, and was not asked", settings.model)));
        }
        let mut usage = crate::rules::usage::Usage::default();
        // A cached answer would prove nothing.
        model.ledger.budget.cache_hours = 0;
        let greeting = model::Question::for_rewrite("doctor", model::prompt::SYSTEM, MODEL_GREETING.to_owned());
        for answer in model.ask_all::<model::Answer>(&[greeting], &Redactor::from_environment())? {
            usage += answer?.1;
        }
        let cost = crate::front::summary::cost::in_words(usage);
        anyhow::Ok(Health::Ok.of("model", format!("{} answers: {cost}", settings.model)))
    };
    ask().unwrap_or_else(|error| {
        let remedy = "Check the key, `model` and `model_url`, or set `provider = \"none\"`.";
        Health::Fail.of("model", format!("{error:#}")).mend(remedy)
    })
}
