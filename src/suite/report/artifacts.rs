//! Finds the traces and saved pages that belong to test results.

use super::TestRun;
use crate::base::test_id::TestId;
use crate::base::text::regex;
use std::collections::HashMap;

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use walkdir::WalkDir;

/// Folders that are large and never hold a run's output.
const SKIPPED: [&str; 8] =
    ["node_modules", "site-packages", ".git", ".locmend", "classes", "test-classes", ".gradle", ".m2"];

pub fn files_under(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let walk = WalkDir::new(root).sort_by_file_name().into_iter();
    let entries =
        walk.filter_entry(|entry| entry.depth() == 0 || !SKIPPED.iter().any(|name| entry.file_name() == *name));
    entries.flatten().filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

pub fn has_extension(file: &Path, extensions: &[&str]) -> bool {
    file.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

pub fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}

/// A file that `named_in` gives by a relative path, or by a path of the machine that ran the tests.
pub fn find_moved(path: &Path, named_in: &Path, repository: &Path) -> Option<PathBuf> {
    let written = path.to_string_lossy().replace('\\', "/");
    let folder = named_in.parent().unwrap_or(repository);
    let bases = [folder, folder.parent().unwrap_or(folder), repository];
    // A bare `trace.zip` could be any test's, so a tail keeps at least its folder.
    let tails = written.match_indices('/').map(|(at, _)| &written[at + 1..]).filter(|tail| tail.contains('/'));
    let mut places = std::iter::once(written.as_str()).chain(tails).flat_map(|tail| bases.map(|base| base.join(tail)));
    places.find(|place| place.is_file())
}

/// The page that an error names, as Selenide's `Page source: file:/…` does.
pub fn page_named_in(error: &str, repository: &Path) -> Option<PathBuf> {
    error.contains(".htm").then_some(())?;
    let found = regex!(r"(?mi)(?:page source|dom snapshot|saved page)[^:\n]*: *(?:file:(?://)?)?(\S.*?\.html?)\s*$")
        .captures(error)?;
    find_moved(Path::new(&found[1].replace("%20", " ")), &repository.join("-"), repository)
}

/// Java reports have no attachments, so suites name their files after the method: `traces/pays_031509.zip`.
pub fn attach(run: &mut TestRun, repository: &Path, since: SystemTime) {
    let mut by_word: HashMap<String, Vec<(SystemTime, PathBuf)>> = HashMap::new();
    if run.results.iter().any(|result| result.id.is_method()) {
        for file in files_under(repository).filter(|file| has_extension(file, &["zip", "html"])) {
            let Some(time) = modified(&file).filter(|time| *time >= since) else { continue };
            let label =
                if file.ends_with("trace.zip") { file.parent().and_then(Path::file_name) } else { file.file_stem() };
            let label = label.unwrap_or_default().to_string_lossy();
            for word in regex!(r"(?:_\d{4,})*(?:[.#-]|$)").split(&label) {
                by_word.entry(word.to_owned()).or_default().push((time, file.clone()));
            }
        }
    }
    let mut namesakes: HashMap<String, usize> = HashMap::new();
    for name in run.results.iter().map(|result| result.id.short_name()).filter(|name| by_word.contains_key(*name)) {
        *namesakes.entry(name.to_owned()).or_default() += 1;
    }
    for result in &mut run.results {
        result.saved_page = result.saved_page.take().or_else(|| page_named_in(&result.error, repository));
        let TestId::Method { class, method } = &result.id else { continue };
        let class = class.rsplit('.').next().unwrap_or_default();
        let newest = |extension: &str| {
            let files = by_word.get(method)?.iter().filter(|(_, file)| has_extension(file, &[extension]));
            let own = files.filter(|(_, file)| namesakes[method] == 1 || file.to_string_lossy().contains(class));
            own.max().map(|(_, file)| file.clone())
        };
        result.trace = result.trace.take().or_else(|| newest("zip"));
        result.saved_page = result.saved_page.take().or_else(|| newest("html"));
    }
}
