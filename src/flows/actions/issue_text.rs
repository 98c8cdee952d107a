//! The issue that tells of one cause.

use super::Courier;
use crate::adapters::checkout::history::commits_between;
use crate::adapters::store::TestKey;
use crate::base::markdown::{block, block_of, cell, code, prose};
use crate::base::secrets::{Redactor, mask_personal};
use crate::base::text::{clip, count, minute, regex};
use crate::flows::history::analysis::{Cluster, RunAnalysis};
use crate::rules::diagnosis::FailureKind;
use crate::rules::policy::actions::Issue;
use crate::rules::policy::standing::Mark;
use anyhow::Result;
use std::fmt::Write;

const LISTED_TESTS: usize = 20;
const LISTED_COMMITS: usize = 30;

pub fn issue(courier: &Courier, analysis: &RunAnalysis, cluster: &Cluster) -> Result<Issue> {
    let (Cluster { cause, tests }, build) = (cluster, &analysis.run.build);
    let whose = if cause.is_models_opinion { " (a model's opinion)" } else { "" };
    // What comes from pages and errors may hold a customer's data. Build tags and commits only look like it.
    let (prose, block) = (|text: &str| prose(&mask_personal(text)), |text: &str| block(&mask_personal(text)));
    let mut body = format!(
        "{} failed for this cause in build {} of {} on {}, at {}.\n\n",
        count(tests.len(), "test"),
        code(&build.tag),
        code(&build.workflow),
        code(&build.branch),
        minute(build.started_at)
    );
    let (first, rest) = cause.evidence.split_first().filter(|_| whose.is_empty()).unwrap_or((&cause.reason, &[]));
    _ = writeln!(body, "## Likely cause{whose}\n\n**{}**. {}\n", cause.diagnosis, prose(first));
    body.extend((!rest.is_empty()).then(|| block(&rest.join("\n"))));
    body.extend(cause.failing_request.iter().map(|request| format!("\nThe failing request:\n\n{}", block(request))));
    _ = writeln!(
        body,
        "\nThe error:\n\n{}\n## Suggested fix{whose}\n\n{}\n",
        block(&cause.error),
        prose(&cause.suggestion)
    );
    if let Some(script) = &cause.script {
        let how = "Save this as `repro.spec.ts` in a Playwright project, and run `npx playwright test repro`.";
        _ = writeln!(body, "## Steps to reproduce\n\n{how}\n\n{}", block_of("ts", &mask_personal(script)));
    }
    if matches!(cause.diagnosis, FailureKind::Regression | FailureKind::ContractDrift) {
        _ = writeln!(
            body,
            "## Application commits since the last green run\n\n{}",
            commits(courier, analysis, tests[0].key)
        );
    }
    if let Some(refusal) =
        courier.store.attempts_on(&tests[0].test)?.first().filter(|it| !it.detail.is_empty() && cause.is_healable)
    {
        _ = writeln!(body, "Heal left it as **{}**:\n\n{}", refusal.status, block(&refusal.detail));
    }

    body += "## History\n\n| Test | Class | Failures in a row | Last runs, oldest first |\n|---|---|---|---|\n";
    for failed in tests.iter().take(LISTED_TESTS) {
        let (standing, class) = (&failed.standing, failed.standing.class.map(|it| it.to_string()).unwrap_or_default());
        _ = writeln!(
            body,
            "| {} | {class} | {} | `{}` |",
            cell(&failed.test),
            standing.failures_in_a_row,
            standing.recent
        );
    }
    if let Some(more) = tests.len().checked_sub(LISTED_TESTS).filter(|more| *more > 0) {
        _ = writeln!(body, "\nAnd {more} more; `locmend analyze` lists them.");
    }
    body += "\n`.` passed, `r` passed on a retry, `F` failed, `o` failed when nearly all did.\n";

    // Nothing in a title can be quoted, and forges act on these signs.
    let name = regex!(r"[@#!<>`\s]+").replace_all(&tests[0].test, " ");
    let others = if tests.len() > 1 { format!(" and {} more", tests.len() - 1) } else { String::new() };
    Ok(Issue {
        cause: cause.id.clone(),
        title: format!("Failing: {}{others}", clip(name.trim(), 150)),
        body,
        tests: tests.iter().take(LISTED_TESTS).map(|failed| failed.test.clone()).collect(),
        build_started_at: build.started_at,
    })
}

fn commits(courier: &Courier, analysis: &RunAnalysis, test: TestKey) -> String {
    let green = analysis.timeline.results(test).find(|(_, mark)| *mark != Mark::Failed).map(|(run, _)| &run.build);
    let Some(green) = green else { return "No green run of this test is recorded.\n".to_owned() };
    let (folder, tag) = (courier.root.join(&courier.settings.app_repo), code(&green.tag));
    let range = green.app_commit.as_ref().zip(analysis.run.build.app_commit.as_ref());
    match range.and_then(|(green, red)| commits_between(&folder, green, red, LISTED_COMMITS + 1)) {
        None => format!(
            "Build {tag} was green, but its commit is not here. Set `app_repo`, and fetch more than one commit.\n"
        ),
        Some(commits) if commits.is_empty() => {
            format!("None since build {tag}. If the application has a repository of its own, set `app_repo`.\n")
        }
        Some(commits) => {
            let redactor = Redactor::from_environment();
            let lines = commits
                .iter()
                .take(LISTED_COMMITS)
                .map(|(id, subject)| format!("- {id:.10} {}\n", code(&redactor.redact(subject))));
            let more = (commits.len() > LISTED_COMMITS).then(|| "- and earlier ones\n".to_owned());
            format!("Build {tag} was green.\n\n{}", lines.chain(more).collect::<String>())
        }
    }
}
