//! For runners that write reports where they like: reads only those that this run wrote.

use super::{Context, explained};
use crate::process::{Finished, Program};
use crate::report::TestRun;
use crate::report::artifacts::{self, files_under, has_extension, modified};
use crate::text::regex;
use anyhow::Result;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub struct Fresh {
    pub run: TestRun,
    pub finished: Finished,
    pub started: SystemTime,
}

pub fn run(context: &Context, program: Program, name: &str, tests: usize, scratch: &Path) -> Result<TestRun> {
    let Fresh { mut run, finished, started } = collect(context, program, tests, scratch)?;
    artifacts::attach(&mut run, context.root, started);
    Ok(explained(run, name, &finished))
}

/// Runs the program, then puts the build's own reports back, since a later CI step may publish them.
pub fn collect(context: &Context, program: Program, tests: usize, scratch: &Path) -> Result<Fresh> {
    let saved = tempfile::tempdir_in(scratch)?;
    let mut earlier: HashMap<PathBuf, (Option<SystemTime>, PathBuf)> = HashMap::new();
    for file in likely_reports(context.root) {
        let copy = saved.path().join(earlier.len().to_string());
        std::fs::copy(&file, &copy)?;
        earlier.insert(file.clone(), (modified(&file), copy));
    }
    // File times come from a coarser clock than ours, so the start is read off a file too.
    let started = modified(saved.path()).unwrap_or_else(SystemTime::now);
    let finished = context.start(program, tests);
    let mut run = context.capture().map(|capture| capture.take_reports(context.root)).transpose()?.unwrap_or_default();
    for file in [context.root, scratch].into_iter().flat_map(|folder| written_since(folder, started)) {
        // One that was put back a moment ago is as young as the start.
        if earlier.get(&file).is_some_and(|(time, _)| *time == modified(&file)) {
            continue;
        }
        match TestRun::read(&file, context.root) {
            Ok(None) => continue,
            Ok(Some(report)) => run.absorb(report),
            Err(error) => run.errors.push(format!("{error:#}")),
        }
        std::fs::remove_file(&file)?;
    }
    // Also those that the run deleted, as `clean` does.
    for (file, (_, copy)) in earlier.iter().filter(|(file, _)| !file.exists()) {
        std::fs::create_dir_all(file.parent().unwrap_or(context.root))?;
        std::fs::copy(copy, file)?;
    }
    Ok(Fresh { run: run.merged(), finished: finished?, started })
}

/// The files that may be reports, and that were written at or after `since`. Take that time from a file.
pub fn written_since(root: &Path, since: SystemTime) -> Vec<PathBuf> {
    likely_reports(root).filter(|file| modified(file).is_some_and(|time| time >= since)).collect()
}

fn likely_reports(root: &Path) -> impl Iterator<Item = PathBuf> {
    files_under(root).filter(move |file| {
        let relative = file.strip_prefix(root).unwrap_or(file).to_string_lossy();
        has_extension(file, &["xml", "json"])
            && regex!(r"(?i)report|result|junit|output|cucumber|ctrf|\btest-.*\.xml$").is_match(&relative)
    })
}
