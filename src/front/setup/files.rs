//! The files that `init` writes. It never replaces one.

use crate::adapters::checkout::git::Git;
use crate::base::files::write_atomically;
use crate::base::settings::{FILE_NAME, Settings};
use anyhow::{Context, Result};
use std::path::Path;

/// Gives the names of the files that it wrote or added to. `found` describes the suites.
pub fn write(root: &Path, settings: &Settings, found: &[String]) -> Result<Vec<&'static str>> {
    let (git, mut written) = (Git::discover(root), Vec::new());
    let queue = root.join(&settings.queue);
    let is_taken = !Git::tracked(&queue).is_empty();
    if root.join(FILE_NAME).symlink_metadata().is_err() {
        let found = found.iter().map(|suite| format!("# Found: {}.\n", crate::base::text::squash(suite)));
        let elsewhere = "# queue/ holds files of this repository.\nqueue = \".locmend/queue\"\n";
        let text = include_str!("locmend.template.toml")
            .replace("# QUEUE\n", if is_taken { elsewhere } else { "" })
            .replace("# FOUND\n", &found.collect::<Vec<_>>().concat());
        write_atomically(&root.join(FILE_NAME), text.as_bytes())?;
        written.push(FILE_NAME);
    }
    if git.is_some() && !is_taken && settings.queue == "queue" && ignore_queue(&root.join(".gitignore"))? {
        written.push(".gitignore");
    }
    Ok(written)
}

/// Whether it had to.
fn ignore_queue(path: &Path) -> Result<bool> {
    let read = || std::fs::read(path).with_context(|| format!("cannot read {}", path.display()));
    let mut bytes = if path.exists() { read()? } else { Vec::new() };
    let text = String::from_utf8_lossy(&bytes).into_owned();
    if text.lines().any(|line| line.trim().trim_matches('/') == "queue") {
        return Ok(false);
    }
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let gap = if text.is_empty() || text.ends_with('\n') { "" } else { line_end };
    bytes.extend(format!("{gap}/queue/{line_end}").bytes());
    write_atomically(path, &bytes).map(|()| true)
}

#[cfg(test)]
mod tests {
    use crate::base::settings::Settings;
    use crate::base::text::regex;

    #[test]
    fn every_commented_setting_of_the_template_is_valid() {
        let all_on = regex!(r"(?m)^# (\w+ = )").replace_all(include_str!("locmend.template.toml"), "$1");
        assert!(!Settings::of_text(&all_on).ready_url.is_empty());
    }
}
