//! The one way to configure: environment over `locmend.toml` over defaults. Commands put their flags on top.

pub mod patterns;
pub mod sections;

pub use patterns::matches_any;
pub use sections::{Actions, Budget, MAX_QUARANTINE_DAYS, Quarantine, Thresholds};

use crate::base::text;
use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;
use toml::{Table, Value};

pub const FILE_NAME: &str = "locmend.toml";
const FORMAT_VERSION: u32 = 1;

/// The variables of the pipelines that locmend replaces, newest name first. `LOCMEND_<KEY>` beats them.
const OTHER_NAMES: [(&str, &[&str]); 21] = [
    ("queue", &["AUTOFIX_QUEUE_DIR"]),
    ("max_fixes", &["HEALING_MAX_FIXES_PER_RUN", "AUTO_FIX_MAX_FIXES_PER_RUN"]),
    ("max_attempts", &["HEALING_RETRY_COUNT", "MAX_FIX_ATTEMPTS"]),
    ("auto_push", &["AUTO_PUSH"]),
    ("model", &["HEALING_MODEL", "AUTOFIX_MODEL", "CLASSIFIER_MODEL"]),
    ("model_url", &["ANTHROPIC_BASE_URL"]),
    ("branch_prefix", &["HEALING_BRANCH_PREFIX", "AUTOFIX_BRANCH_PREFIX"]),
    ("default_branch", &["GITHUB_DEFAULT_BRANCH"]),
    ("forge_api_url", &["GITHUB_API_URL"]),
    ("reviewers", &["GITHUB_PR_REVIEWERS"]),
    ("conventions_file", &["REPO_CONTEXT_FILE"]),
    ("runner_command", &["TEST_RUNNER_CMD"]),
    ("test_timeout_s", &["HEALING_TEST_TIMEOUT_S", "AUTOFIX_TEST_TIMEOUT_S"]),
    ("slack_channel", &["SLACK_NOTIFY_CHANNEL"]),
    ("slack_alert_channel", &["SLACK_ALERT_CHANNEL"]),
    ("openai_url", &["OPENAI_BASE_URL"]),
    ("ollama_url", &["OLLAMA_HOST"]),
    ("claude_program", &["CLAUDE_CLI_PATH"]),
    ("thresholds.batches_per_hour", &["RATE_LIMIT_PER_WORKFLOW"]),
    ("history.reporter_url", &["TEST_REPORTER_URL"]),
    ("quarantine.auto_approve", &["QUARANTINE_AUTO_APPROVE"]),
];

/// How well a fix is known to hit the element that the test meant, weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    Unseen,
    Judged,
    Inferred,
    Matched,
    /// Last, so that a person's answer ships under any `min_grade`.
    Accepted,
}

impl Grade {
    /// Nothing but a model's word stands behind it.
    pub fn is_a_models(self) -> bool {
        self <= Self::Judged
    }
}

impl std::fmt::Display for Grade {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(out)
    }
}

/// When the model is asked for a fix.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum When {
    Always,
    /// Only where no green run settles the element.
    Unsure,
}

/// US dollars for a million tokens.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub input: f64,
    pub output: f64,
}

/// `docs/settings.md` describes each. An empty text, or a 0 that nobody can write, means "not set".
#[derive(Debug, Clone, Serialize, Deserialize)]
#[expect(clippy::struct_excessive_bools, reason = "each is a switch of its own")]
pub struct Settings {
    version: u32,
    pub queue: String,
    pub lease_s: u64,
    pub max_crashes: usize,
    pub max_fixes: usize,
    pub max_attempts: usize,
    pub min_grade: Grade,
    pub heal_ambiguous: bool,
    pub required_passes: usize,
    max_tests_per_fix: usize,
    pub max_related_tests: usize,
    pub never_rerun: Vec<String>,
    pub local_files: Vec<String>,
    pub baseline_limit_mb: u64,
    pub app_repo: String,

    pub runner_command: String,
    pub runner_args: Vec<String>,
    pub playwright_config: String,
    pub wdio_config: String,
    pub capture: bool,
    pub screenshots: bool,
    pub test_timeout_s: u64,
    pub batch_timeout_s: u64,
    pub action_timeout_s: u64,
    pub setup_command: String,
    pub ready_url: String,
    pub before_run: String,
    pub pass_env: Vec<String>,

    pub provider: String,
    pub model: String,
    pub model_url: String,
    pub anthropic_version: String,
    pub model_when: When,
    pub fallback_provider: String,
    pub fallback_model: String,
    pub classifier_model: String,
    pub openai_url: String,
    pub openai_token_field: String,
    pub ollama_url: String,
    pub claude_program: String,
    pub conventions_file: String,
    /// By model.
    pub prices: BTreeMap<String, Price>,

    pub auto_push: bool,
    pub remote: String,
    pub branch_prefix: String,
    pub default_branch: String,
    pub forge_api_url: String,
    pub repository: String,
    pub draft: bool,
    pub labels: Vec<String>,
    pub reviewers: Vec<String>,
    pub slack_api_url: String,
    pub slack_channel: String,
    pub slack_alert_channel: String,

    pub thresholds: Thresholds,
    pub history: sections::History,
    pub actions: Actions,
    pub email: sections::Email,
    pub quarantine: Quarantine,
    pub budget: Budget,
    pub serve: sections::Serve,
}

/// A variable that is set and not blank.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

impl Settings {
    pub fn load(repository: &Path) -> Result<Self> {
        let path = repository.join(FILE_NAME);
        let bytes = if path.exists() {
            std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?
        } else {
            Vec::new()
        };
        Self::from(&text::decode(&bytes).0, &variable)
    }

    #[cfg(test)]
    pub fn of_text(file: &str) -> Self {
        Self::from(file, &|_| None).unwrap()
    }

    fn from(file: &str, variable: &dyn Fn(&str) -> Option<String>) -> Result<Self> {
        let mut table: Table = include_str!("defaults.toml").parse()?;
        let defaults = flattened(table.clone());
        for (key, value) in flattened(file.parse().with_context(|| format!("{FILE_NAME} is not valid TOML"))?) {
            // `model` is a text, and may also be written as a table.
            let key = if key == "model.name" { "model".to_owned() } else { key.replace("model.", "model_") };
            if !defaults.contains_key(&key) {
                let distance = |known: &&String| {
                    strsim::levenshtein(known, &key).min(strsim::levenshtein(last_part(known), last_part(&key)) + 1)
                };
                let nearest = defaults.keys().min_by_key(distance).cloned().unwrap_or_default();
                bail!("{FILE_NAME} has no setting `{key}`; did you mean `{nearest}`?");
            }
            set(&mut table, &key, value).with_context(|| format!("`{key}` in {FILE_NAME} has a bad value"))?;
        }
        for (key, current) in defaults {
            let own_name = format!("LOCMEND_{}", key.to_uppercase().replace('.', "_"));
            let others =
                OTHER_NAMES.iter().filter(|(known, _)| *known == key).flat_map(|(_, names)| names.iter().copied());
            let mut names = std::iter::once(own_name.as_str()).chain(others).filter(|_| key != "version");
            if let Some((name, text)) = names.find_map(|name| Some((name, variable(name)?))) {
                let value = from_variable(name, &text, &current).and_then(|value| set(&mut table, &key, value));
                value.with_context(|| format!("the variable {name} has a bad value"))?;
            }
        }
        let settings: Self = table.try_into()?;
        ensure!(
            settings.version <= FORMAT_VERSION,
            "{FILE_NAME} has version {}, which needs a later locmend",
            settings.version
        );
        Ok(settings)
    }

    /// How many changes a batch may keep. With `--apply` there is no pull request to keep small.
    pub fn cap(&self, is_applied: bool) -> usize {
        const FIXES_A_PULL_REQUEST: usize = 5;
        match self.max_fixes {
            0 if is_applied => usize::MAX,
            0 => FIXES_A_PULL_REQUEST,
            chosen => chosen,
        }
    }

    pub fn max_tests_per_fix(&self) -> Option<usize> {
        Some(self.max_tests_per_fix).filter(|most| *most > 0)
    }

    pub fn may_rerun(&self, test: &str) -> bool {
        !matches_any(&self.never_rerun, test)
    }

    /// Each pattern that names tests, with its setting.
    pub fn test_patterns(&self) -> Vec<(&'static str, &str)> {
        let lists = [
            ("never_rerun", &self.never_rerun),
            ("thresholds.critical", &self.thresholds.critical),
            ("thresholds.excluded", &self.thresholds.excluded),
        ];
        lists.into_iter().flat_map(|(key, list)| list.iter().map(move |it| (key, it.as_str()))).collect()
    }
}

/// Each setting under its dotted name. `prices` is one setting.
fn flattened(table: Table) -> BTreeMap<String, Value> {
    let of_entry = |(key, value): (String, Value)| match value {
        Value::Table(section) if key != "prices" => {
            section.into_iter().map(|(inner, value)| (format!("{key}.{inner}"), value)).collect()
        }
        value => vec![(key, value)],
    };
    table.into_iter().flat_map(of_entry).collect()
}

fn last_part(key: &str) -> &str {
    key.rsplit('.').next().unwrap_or(key)
}

/// Checked one at a time, so that an error names the setting.
fn set(table: &mut Table, key: &str, value: Value) -> Result<()> {
    let may_be_zero = key == "max_related_tests" || key.contains('.');
    ensure!(value.as_integer() != Some(0) || may_be_zero, "it must be at least 1");
    let value = match value {
        Value::String(word) if matches!(key, "min_grade" | "model_when") => word.to_lowercase().into(),
        value => value,
    };
    match (table.get_mut(key.split('.').next().unwrap_or(key)), value) {
        (Some(Value::Table(section)), value) if key.contains('.') => drop(section.insert(last_part(key).into(), value)),
        (Some(Value::Table(known)), Value::Table(more)) => known.extend(more),
        (_, value) => drop(table.insert(key.to_owned(), value)),
    }
    let settings: Settings = table.clone().try_into().map_err(|error| anyhow::anyhow!("{}", error.message()))?;
    let mut amounts = settings.prices.values().flat_map(|price| [price.input, price.output]);
    ensure!(amounts.all(|amount| amount.is_finite() && amount >= 0.0), "a price must be a number, and not negative");
    settings.check_sections()
}

fn from_variable(name: &str, text: &str, like: &Value) -> Result<Value> {
    Ok(match (like, text.to_lowercase().as_str()) {
        // Existing pipelines take anything but "true" as off.
        (Value::Boolean(_), word) if name == "AUTO_PUSH" => (word == "true").into(),
        (Value::Boolean(_), "true" | "1" | "yes" | "on") => true.into(),
        (Value::Boolean(_), "false" | "0" | "no" | "off") => false.into(),
        (Value::Boolean(_), _) => bail!("expected true or false, not {text:?}"),
        (Value::Integer(_), _) => {
            text.parse::<i64>().with_context(|| format!("expected a whole number, not {text:?}"))?.into()
        }
        (Value::Float(_), _) => text.parse::<f64>().with_context(|| format!("expected a number, not {text:?}"))?.into(),
        (Value::Array(_), _) if name == "LOCMEND_RUNNER_ARGS" => {
            shlex::split(text).context("a quote is not closed")?.into()
        }
        (Value::Array(_), _) => {
            text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect::<Vec<_>>().into()
        }
        (Value::Table(_), _) => {
            text.parse().context("expected a TOML table, as in { name = { input = 1, output = 5 } }")?
        }
        _ => text.into(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(file: &str, variables: &[(&str, &str)]) -> Result<Settings> {
        Settings::from(file, &|name| {
            variables.iter().find(|(key, _)| *key == name).map(|(_, value)| (*value).to_owned())
        })
    }

    #[test]
    fn the_environment_beats_the_file_and_our_names_beat_the_old_ones() {
        let variables =
            [("MAX_FIX_ATTEMPTS", "3"), ("AUTOFIX_MODEL", "old"), ("LOCMEND_MODEL", "new"), ("AUTO_PUSH", "1")];
        let settings = load("max_fixes = 9\nmax_attempts = 1\nmin_grade = 'Matched'", &variables).unwrap();
        assert_eq!((settings.max_fixes, settings.max_attempts, settings.model.as_str()), (9, 3, "new"));
        assert_eq!((settings.auto_push, settings.min_grade), (false, Grade::Matched));
    }

    #[test]
    fn tables_take_single_keys_and_the_model_may_be_one() {
        let file = "model.when = 'unsure'\nmodel.name = 'own'\nbudget.daily_usd = 0\n[thresholds]\nonly_new = true";
        let variables = [("LOCMEND_BUDGET_MONTHLY_USD", "2.5"), ("QUARANTINE_AUTO_APPROVE", "true")];
        let Settings { model, model_when, budget, thresholds, quarantine, .. } = load(file, &variables).unwrap();
        assert_eq!((model.as_str(), model_when), ("own", When::Unsure));
        assert_eq!((budget.daily_usd, budget.monthly_usd), (0.0, 2.5));
        assert!(thresholds.only_new && thresholds.enabled && quarantine.auto_approve);
    }

    #[test]
    fn a_bad_setting_is_named_with_what_to_do() {
        let error = |file, variables| format!("{:#}", load(file, variables).unwrap_err());
        assert!(error("max_fixs = 1", &[]).contains("did you mean `max_fixes`?"));
        assert!(error("min_grade = 'best'", &[]).contains("`unseen`, `judged`, `inferred`, `matched`"));
        assert!(error("prices.own = { input = -1, output = 5 }", &[]).contains("not negative"));
        assert!(error("", &[("LOCMEND_PRICES", "{ own = { input = 1 } }")]).contains("missing field `output`"));
        assert!(error("only_new = true", &[]).contains("did you mean `thresholds.only_new`?"));
        assert!(error("thresholds.min_failure_rate = 10", &[]).contains("0.1 for 10%"));
        assert!(error("quarantine.days = 15", &[]).contains("`quarantine.days`"));
        assert!(error("quarantine.file = '../q.json'", &[]).contains("repository's root"));
        assert!(error("max_fixes = 0", &[]).contains("at least 1"));
        assert!(error("", &[("MAX_FIX_ATTEMPTS", "two")]).contains("MAX_FIX_ATTEMPTS"));
    }

    #[test]
    fn the_manual_lists_every_setting_and_variable() {
        let manual = include_str!("../../../docs/settings.md");
        let keys = flattened(include_str!("defaults.toml").parse().unwrap());
        for name in
            keys.keys().map(String::as_str).chain(OTHER_NAMES.iter().flat_map(|(_, names)| names.iter().copied()))
        {
            assert!(manual.contains(&format!("`{name}`")), "{name}");
        }
    }
}
