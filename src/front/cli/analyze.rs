//! `locmend analyze`

use super::{Memory, Repository};
use crate::base::text::{count, minute, percent};
use crate::flows::history::analysis::{RunAnalysis, TestAnalysis};
use crate::rules::cause::Cause;
use crate::rules::policy::standing::Standing;
use anyhow::{Context, Result};

pub const LEGEND: &str = "Oldest first: . passed, r passed on a retry, F failed, o failed when nearly all did.";

/// Show a recorded run's failures by cause, or one test's past
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  locmend analyze --run-id 88\n  locmend analyze --test-id CartTest.pays")]
pub struct Args {
    /// A build's tag [default: the latest run]
    #[arg(long, value_name = "TAG")]
    run_id: Option<String>,
    /// A test's name, or the end of it
    #[arg(long, value_name = "TEST", conflicts_with = "run_id")]
    test_id: Option<String>,
    /// [default: for a run, any; for a test, the checkout's]
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Where workflows share a tag
    #[arg(long, value_name = "NAME", conflicts_with = "test_id")]
    workflow: Option<String>,
    #[command(flatten)]
    repository: Repository,
    /// Print JSON alone on standard output
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let Memory { store, branches, .. } = args.repository.read_memory()?;
    if let Some(test) = &args.test_id {
        let analysis =
            TestAnalysis::of(&store, test, args.branch.as_deref().unwrap_or(branches.base()), &branches.default)?;
        return super::report(args.json, &analysis, || of_test(&analysis));
    }
    let runs = args.run_id.as_ref().map_or_else(|| store.latest_runs(u32::MAX), |tag| store.runs_tagged(tag))?;
    let fits = |wanted: &Option<String>, own: &String| wanted.as_ref().is_none_or(|wanted| wanted == own);
    let run =
        runs.into_iter().find(|run| fits(&args.branch, &run.build.branch) && fits(&args.workflow, &run.build.workflow));
    let latest: Vec<String> = store.latest_runs(5)?.into_iter().map(|run| run.build.tag).collect();
    let run = run.with_context(|| match latest.join(", ").as_str() {
        "" => "no run is recorded yet; `locmend run` and `locmend triage` record them".to_owned(),
        tags => format!("no such run is recorded; the latest are {tags}"),
    })?;
    let analysis = RunAnalysis::of(&store, run, &branches.default)?;
    super::report(args.json, &analysis, || of_run(&analysis))
}

/// "FLAKY       0.42  ..F.F"
pub fn standing_line(standing: &Standing) -> String {
    let class = standing.class.map_or_else(|| "passing".to_owned(), |class| class.to_string());
    let recent = &standing.recent[standing.recent.len().saturating_sub(20)..];
    format!("{class:10}  {:.2}  {recent:>20}", standing.flakiness_score)
}

pub fn cause_lines(cause: &Cause, locator: &str) -> Vec<String> {
    let Cause { classification, confidence, root_cause_category, reason, .. } = cause;
    let whose = if cause.is_models_opinion { "The model says: " } else { "" };
    let mut lines = vec![format!("{classification}, {confidence}, {root_cause_category}. {whose}{reason}{locator}")];
    let mut evidence = cause.evidence.iter();
    let first = evidence.next().filter(|first| *first != reason).map(|first| format!(" {first}")).unwrap_or_default();
    lines.push(format!("Diagnosis: {}.{first}", cause.diagnosis));
    lines.extend(evidence.chain(&cause.failing_request).map(|line| format!("  {line}")));
    lines.push(format!("Suggested: {}", cause.suggestion));
    lines.into_iter().map(|line| format!("        {line}")).collect()
}

fn of_run(analysis: &RunAnalysis) -> String {
    let (run, build) = (&analysis.run, &analysis.run.build);
    let mut lines = vec![format!(
        "Build {} of {} on {}, {}: {} passed, {} passed on a retry, {} failed ({} pass).",
        build.tag,
        build.workflow,
        build.branch,
        minute(build.started_at),
        run.passed,
        run.flaky,
        run.failed,
        percent(analysis.pass_rate)
    )];
    lines.extend(run.is_outage.then(|| "Nearly everything failed, so it does not count towards flakiness.".to_owned()));
    for cluster in &analysis.clusters {
        lines.push(format!("\n{}: {}", count(cluster.tests.len(), "test"), cluster.cause.summary));
        lines.extend(cause_lines(&cluster.cause, ""));
        lines.extend(
            cluster.cause.script.iter().flat_map(|script| script.lines()).map(|line| format!("          {line}")),
        );
        lines.extend(
            cluster.tests.iter().map(|failed| format!("  {}  {}", standing_line(&failed.standing), failed.test)),
        );
    }
    lines.extend((!analysis.clusters.is_empty()).then(|| format!("\n{LEGEND}")));
    lines.join("\n")
}

fn of_test(analysis: &TestAnalysis) -> String {
    let mut lines = vec![analysis.test_id.clone()];
    for past in &analysis.workflows {
        let Standing { runs, failures, .. } = past.standing;
        lines.push(format!(
            "  {}  {failures} of {} failed in {}",
            standing_line(&past.standing),
            count(runs as usize, "run"),
            past.workflow
        ));
        if let Some(cause) = &past.last_cause {
            lines.push(format!("        Last failure: {}", cause.summary));
            lines.extend(cause_lines(cause, ""));
        }
    }
    lines.extend(analysis.heal_attempts.iter().take(10).map(super::outcomes::attempt_line));
    lines.push(
        if analysis.workflows.is_empty() { "It has no recent run on this branch; see --branch." } else { LEGEND }
            .to_owned(),
    );
    lines.join("\n")
}
