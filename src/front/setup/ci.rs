//! The step that adds locmend to a CI job.

use super::survey::Survey;
use serde::Serialize;
use std::path::Path;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum System {
    Github,
    Gitlab,
    Jenkins,
}

#[derive(Serialize)]
pub struct Step {
    pub system: System,
    /// Where it goes, in words.
    pub place: &'static str,
    pub text: String,
}

impl System {
    /// By the files at the top of the repository, and else by its host.
    pub fn detect(root: &Path, survey: &Survey) -> Self {
        let signs =
            [(".gitlab-ci.yml", Self::Gitlab), ("Jenkinsfile", Self::Jenkins), (".github/workflows", Self::Github)];
        let is_gitlab = survey.forge.as_ref().is_some_and(|host| host.contains("gitlab"));
        let found = signs.into_iter().find(|(name, _)| top(root).join(name).exists());
        found.map_or(if is_gitlab { Self::Gitlab } else { Self::Github }, |(_, system)| system)
    }

    /// `line` is a shell command, to be run in `root`.
    pub fn step(self, root: &Path, line: &str) -> Step {
        let folder = Some(crate::base::files::shown_from(top(root), root)).filter(|folder| !folder.is_empty());
        let enter = folder.as_ref().map(|folder| format!("cd {} && ", shell_line(&[folder]))).unwrap_or_default();
        let state = folder.as_ref().map_or(".locmend".to_owned(), |folder| format!("{folder}/.locmend"));
        let (place, text) = match self {
            Self::Github => (
                "your workflow, in the place of the test step",
                format!(
                    "# The job needs `permissions:` contents, pull-requests and issues, each `write`.
- uses: YOUR-ORG/locmend@main # your copy of locmend's repository
  with:
    command: {}
    working-directory: {}
    mode: dry-run # pull-request, once you trust it",
                    yaml(line),
                    yaml(folder.as_deref().unwrap_or("."))
                ),
            ),
            Self::Gitlab => (
                "the test job in .gitlab-ci.yml",
                format!(
                    "# Set GITLAB_TOKEN in the project's CI/CD variables. Remove --dry-run once you trust it.
cache:
  key: locmend-$CI_COMMIT_REF_SLUG
  fallback_keys: [locmend-$CI_DEFAULT_BRANCH]
  paths:
    - {}
  unprotect: true
  when: always
script:
  - {}
  - locmend heal --dry-run
  - exit \"${{status:-0}}\"",
                    yaml(&format!("{state}/locmend.db")),
                    yaml(&format!("{enter}locmend run -- {line} || status=$?"))
                ),
            ),
            Self::Jenkins => (
                "the test stage in your Jenkinsfile",
                format!(
                    "// Baselines stay in the workspace. Remove --dry-run once you trust it.
steps {{ sh {} }}
post {{
  failure {{
    withCredentials([string(credentialsId: 'github-token', variable: 'GITHUB_TOKEN')]) {{
      sh {}
    }}
  }}
}}",
                    groovy(&format!("{enter}locmend run -- {line}")),
                    groovy(&format!("{enter}locmend heal --dry-run"))
                ),
            ),
        };
        Step { system: self, place, text }
    }
}

fn top(root: &Path) -> &Path {
    root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(root)
}

/// Quoted only where a shell needs it.
pub fn shell_line(words: &[impl AsRef<str>]) -> String {
    let quoted = words.iter().map(AsRef::as_ref).map(|word| {
        let is_plain = crate::base::text::regex!(r"^[\w@%+=:,./-]+$").is_match(word);
        if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
    });
    quoted.collect::<Vec<_>>().join(" ")
}

/// A JSON string is a YAML one too.
fn yaml(text: &str) -> String {
    let is_plain = crate::base::text::regex!(r"^[\w.][\w ./=|$?&-]*$").is_match(text);
    if is_plain { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}

fn groovy(text: &str) -> String {
    format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_quotes_its_command_and_enters_the_suites_folder() {
        let top = tempfile::tempdir().unwrap();
        std::fs::create_dir(top.path().join(".git")).unwrap();
        let line = shell_line(&["mvn", "-Dtest=A#b: c"]);
        let text = |system: System| system.step(&top.path().join("e2e"), &line).text;
        assert!(text(System::Github).contains("command: \"mvn '-Dtest=A#b: c'\"\n    working-directory: e2e\n"));
        assert!(text(System::Gitlab).contains("- e2e/.locmend/locmend.db"));
        assert!(text(System::Jenkins).contains(r"sh 'cd e2e && locmend run -- mvn \'-Dtest=A#b: c\''"));
    }
}
