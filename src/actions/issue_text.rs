//! The issue that tells of one cause.

use super::Courier;
use crate::history::analysis::{Cluster, RunAnalysis};
use crate::policy::actions::Issue;
use crate::ship::markdown::{block, cell, code, prose};
use crate::text::{clip, count, minute, regex};
use anyhow::Result;
use std::fmt::Write;

const LISTED_TESTS: usize = 20;

pub fn issue(courier: &Courier, analysis: &RunAnalysis, cluster: &Cluster) -> Result<Issue> {
    let (Cluster { cause, tests }, build) = (cluster, &analysis.run.build);
    let whose = if cause.is_models_opinion { " (a model's opinion)" } else { "" };
    let mut body = format!(
        "{} failed for this cause in build {} of {} on {}, at {}.\n\n",
        count(tests.len(), "test"),
        code(&build.tag),
        code(&build.workflow),
        code(&build.branch),
        minute(build.started_at)
    );
    _ = writeln!(
        body,
        "## Likely cause{whose}\n\n**{}**, {}. {}\n",
        cause.diagnosis,
        cause.classification,
        prose(&cause.reason)
    );
    _ = writeln!(body, "{}\n## Suggested fix{whose}\n\n{}\n", block(&cause.error), prose(&cause.suggestion));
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
