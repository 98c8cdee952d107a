//! Makes Maven compile an edit, and its rollback.
//!
//! Maven goes by file times, and need not recompile the classes that have inlined a changed constant. So what it made
//! from an edited file is deleted. Gradle goes by content and needs no help.

use super::sources::{self, Sources};
use crate::base::text::regex;
use crate::suite::report::artifacts::has_extension;
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use tracing::warn;

const OUTPUTS: [&str; 2] = ["target/classes", "target/test-classes"];

/// Deletes the output of the edited files when it is made, and again when it is dropped.
pub struct StaleOutput {
    files: Vec<PathBuf>,
}

impl StaleOutput {
    pub fn of<'a>(root: &Path, edited: impl IntoIterator<Item = &'a str>) -> Self {
        let edited: Vec<PathBuf> =
            edited.into_iter().map(|file| root.join(file)).filter(|it| project_of(it).is_some()).collect();
        let stale = Self { files: with_dependents(root, edited) };
        stale.delete();
        stale
    }

    fn delete(&self) {
        for output in self.files.iter().flat_map(|file| output_of(file)) {
            if let Err(error) = std::fs::remove_file(&output) {
                warn!("cannot delete {}: {error}; run `mvn clean`", output.display());
            }
        }
    }
}

impl Drop for StaleOutput {
    fn drop(&mut self) {
        self.delete();
    }
}

fn project_of(file: &Path) -> Option<&Path> {
    file.ancestors().find(|folder| folder.join("pom.xml").is_file())
}

/// Adds the Java files that name one of these, however indirectly: a constant can be inherited, or built from another.
fn with_dependents(root: &Path, mut files: Vec<PathBuf>) -> Vec<PathBuf> {
    let is_java = |file: &Path| has_extension(file, &["java"]);
    let may_hold_constants =
        |file: &Path| is_java(file) && regex!(r"\b(?:final|interface)\b").is_match(&sources::read(file));
    let mut names: Vec<PathBuf> = files.iter().filter(|file| may_hold_constants(file)).cloned().collect();
    if names.is_empty() {
        return files;
    }
    let mentions = |file: PathBuf| {
        let words: HashSet<String> =
            regex!(r"\b\p{Lu}\w*").find_iter(&sources::read(&file)).map(|it| it.as_str().into()).collect();
        (file, words)
    };
    let mut others: Vec<_> = Sources::under(root)
        .files
        .into_iter()
        .filter(|file| is_java(file) && !files.contains(file))
        .map(mentions)
        .collect();
    while let Some(file) = names.pop() {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        for (dependent, _) in others.extract_if(.., |(_, words)| words.contains(&*name)) {
            files.push(dependent.clone());
            names.push(dependent);
        }
    }
    files
}

fn output_of(file: &Path) -> Vec<PathBuf> {
    let Some(project) = project_of(file) else { return Vec::new() };
    let outputs = OUTPUTS.map(|output| project.join(output));
    if !has_extension(file, &["java"]) {
        // The POM may put a resource folder anywhere, so the copy's path is the longest end of this one that exists.
        let inside: Vec<_> = file.strip_prefix(project).unwrap_or(file).iter().collect();
        let copies = (0..inside.len()).map(|start| {
            let copies = outputs.iter().map(|output| output.join(PathBuf::from_iter(&inside[start..])));
            copies.filter(|copy| copy.is_file() && copy != file).collect::<Vec<_>>()
        });
        return copies.into_iter().find(|copies| !copies.is_empty()).unwrap_or_default();
    }
    let package = sources::package_of(&sources::read(file)).replace('.', "/");
    let is_its_class = |class: &PathBuf| {
        let outer = class.file_stem().and_then(|stem| stem.to_str()?.split('$').next());
        has_extension(class, &["class"]) && outer == file.file_stem().and_then(|stem| stem.to_str())
    };
    let compiled = outputs.iter().filter_map(|output| output.join(&package).read_dir().ok()).flatten().flatten();
    compiled.map(|entry| entry.path()).filter(is_its_class).collect()
}
