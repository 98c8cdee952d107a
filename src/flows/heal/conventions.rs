//! The team's own rules for writing tests, as a model is shown them.

use crate::base::files::{read_up_to, real_path};
use crate::base::text::{decode, regex};
use std::path::{Path, PathBuf};

const USUAL_FILES: [&str; 5] = ["CONVENTIONS.md", "CLAUDE.md", "docs/TESTING.md", "TESTING.md", "AGENTS.md"];
const MAX_FILES: usize = 20;
const MAX_BYTES: u64 = 1 << 20;

/// `named` comes before the usual files.
pub fn read(root: &Path, named: &str) -> Option<String> {
    let mut files = std::iter::once(named).chain(USUAL_FILES).map(|name| root.join(name));
    files.find_map(|file| with_includes(&real_path(root).ok()?, &file, &mut Vec::new()))
}

/// Each `@path` outside code gives way to that file's text.
fn with_includes(root: &Path, file: &Path, seen: &mut Vec<PathBuf>) -> Option<String> {
    let bytes = read_up_to(file, MAX_BYTES).ok()?;
    seen.push(real_path(file).ok()?);
    let mention = regex!(r"(?s)```.*?```|`[^`\n]*`|(^|\s)@([\w./-]+\.(?:mdc?|txt))\b");
    let text = decode(&bytes).0;
    let expanded = mention.replace_all(&text, |found: &regex::Captures| {
        let path = found.get(2).and_then(|name| real_path(file.parent()?.join(name.as_str())).ok());
        // What is included leaves the machine, so it has to be prose, and the repository's own.
        let is_prose = |path: &PathBuf| regex!(r"\.(?:mdc?|txt)$").is_match(&path.to_string_lossy());
        let path =
            path.filter(|it| it.starts_with(root) && is_prose(it) && !seen.contains(it) && seen.len() < MAX_FILES);
        let included = path.and_then(|path| with_includes(root, &path, seen));
        included.map_or_else(|| found[0].to_owned(), |text| format!("{}{}", &found[1], text.trim_end()))
    });
    Some(expanded.into_owned())
}

#[cfg(test)]
mod tests {
    #[test]
    fn includes_are_followed_inside_the_repository_and_outside_code() {
        let top = tempfile::tempdir().unwrap();
        let root = top.path().join("suite");
        std::fs::create_dir_all(root.join("docs")).unwrap();
        let write = |name: &str, text: &str| std::fs::write(root.join(name), text).unwrap();
        write("AGENTS.md", "Use roles. @docs/ids.md\n");
        write("docs/ids.md", "No ids. @../AGENTS.md");
        assert_eq!(super::read(&root, "").unwrap(), "Use roles. No ids. @../AGENTS.md\n");

        write("../private.md", "private");
        write(".env", "private");
        write("CLAUDE.md", "@AGENTS.md\n`@docs/ids.md` @../private.md @.env");
        assert_eq!(
            super::read(&root, "").unwrap(),
            "Use roles. No ids. @../AGENTS.md\n`@docs/ids.md` @../private.md @.env"
        );
    }
}
