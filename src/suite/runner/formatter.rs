//! The repository's own formatter. It is handed a text and gives one back, so it writes to no source file.

use super::{Context, Test, java, node, python};
use crate::base::process::Program;
use crate::base::test_id::TestId;
use crate::base::text::strip_ansi;
use crate::suite::source::language::Language;
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Spotless may have to download its formatter first.
const TIME_LIMIT: Duration = Duration::from_mins(3);

impl Context<'_> {
    /// `text` is a version of `file`. It comes back as it is where the repository has no formatter.
    pub fn format(&self, file: &str, text: &str) -> Result<String> {
        let folders = self.folders_above(&Test { id: TestId::parse(file), file: Some(file.to_owned()) });
        let path = self.root.join(file);
        let program = match Language::of(file) {
            Some(Language::Java) => java::spotless(&folders, &path),
            Some(Language::TypeScript | Language::Tsx) => of_scripts(&folders, &path),
            Some(Language::Python) => python::formatter(&folders, &path),
            None => None,
        };
        let Some(program) = program else { return Ok(text.to_owned()) };
        let mut running = program.input(text.as_bytes()).without_credentials(&self.settings.pass_env).start()?;
        let finished = running.wait(TIME_LIMIT)?;
        ensure!(finished.succeeded, "it failed:\n{}", finished.tail(5));
        let formatted = strip_ansi(&String::from_utf8(running.whole_stdout()?)?).into_owned();
        // Spotless prints nothing for a clean text.
        Ok(if formatted.trim().is_empty() { text.to_owned() } else { formatted })
    }
}

/// Each runs in the nearest package, where it finds its list of ignored files.
fn of_scripts(folders: &[PathBuf], file: &Path) -> Option<Program> {
    let holding = |names: &[&str]| folders.iter().find(|it| names.iter().any(|name| it.join(name).is_file()));
    if let Some(folder) = holding(&["biome.json", "biome.jsonc"]) {
        let biome = node::installed(folder, "biome", &["@biomejs/biome"]).ok()?;
        return Some(biome.args(["format", "--stdin-file-path"]).args([file]));
    }
    let prettier = node::installed(holding(&["package.json"])?, "prettier", &["prettier"]).ok()?;
    Some(prettier.args(["--stdin-filepath"]).args([file]))
}
