//! The tables of `locmend.toml`. `docs/settings.md` describes each key.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

/// The longest that a test may stay in quarantine.
pub const MAX_QUARANTINE_DAYS: u32 = 14;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Thresholds {
    pub enabled: bool,
    pub min_failed_tests: u32,
    pub min_failure_rate: f64,
    pub include_flaky: bool,
    pub only_new: bool,
    pub critical: Vec<String>,
    pub excluded: Vec<String>,
    /// Zero for no limit.
    pub batches_per_hour: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct History {
    pub workflow: String,
    pub max_runs: u32,
    pub reporter_url: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Actions {
    pub enabled: bool,
    pub branches: Vec<String>,
    pub cooldown_minutes: u32,
    pub retries_at_a_time: u32,
    pub retries_per_day: u32,
    pub issues_per_day: u32,
    pub message_gap_minutes: u32,
    pub alert_flakiness: f64,
    pub alert_pass_rate: f64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Email {
    pub server: String,
    pub username: String,
    pub from: String,
    pub to: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Quarantine {
    pub file: String,
    pub days: u32,
    pub auto_approve: bool,
    pub proposal_hours: u32,
    pub approvers: Vec<String>,
    /// Where the service keeps the default branch's file, which is read in the place of the checkout's.
    #[serde(skip)]
    pub mirror: Option<std::path::PathBuf>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Budget {
    pub daily_usd: f64,
    pub monthly_usd: f64,
    pub cache_hours: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Serve {
    pub listen: String,
    pub reports: String,
    pub schedule: String,
    pub clone_dir: String,
    pub install_command: String,
    pub max_upload_mb: u32,
    pub requests_per_minute: u32,
}

fn check_share(share: f64) -> Result<()> {
    ensure!((0.0..=1.0).contains(&share), "a rate is a number from 0 to 1, such as 0.1 for 10%");
    Ok(())
}

impl Thresholds {
    pub fn check(&self) -> Result<()> {
        let mut patterns = self.critical.iter().chain(&self.excluded);
        ensure!(patterns.all(|pattern| !pattern.trim().is_empty()), "an empty pattern would name every test");
        check_share(self.min_failure_rate)
    }
}

impl super::Settings {
    pub(super) fn check_sections(&self) -> Result<()> {
        let Self { thresholds, history, actions, quarantine, budget, serve, .. } = self;
        thresholds.check()?;
        check_share(actions.alert_flakiness)?;
        check_share(actions.alert_pass_rate)?;
        ensure!((1..=MAX_QUARANTINE_DAYS).contains(&quarantine.days), "it must be from 1 to {MAX_QUARANTINE_DAYS}");
        let mut parts = std::path::Path::new(&quarantine.file).components();
        let is_inside = !quarantine.file.is_empty() && parts.all(|it| matches!(it, std::path::Component::Normal(_)));
        ensure!(is_inside, "it must be a path from the repository's root, such as tests/quarantine.json");
        let is_amount = |amount: f64| amount.is_finite() && amount >= 0.0;
        ensure!(is_amount(budget.daily_usd) && is_amount(budget.monthly_usd), "a budget cannot be negative");
        let counts = [history.max_runs, quarantine.proposal_hours, serve.max_upload_mb, serve.requests_per_minute];
        ensure!(!counts.contains(&0), "it must be at least 1");
        Ok(())
    }
}
