//! For runners that write reports where they like: reads only those that this run wrote.

use super::{Context, explained};
use crate::process::Program;
use crate::report::TestRun;
use crate::report::artifacts::{self, files_under, has_extension, modified};
use crate::text::regex;
use anyhow::Result;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Runs the program, then puts the build's own reports back, since a later CI step may publish them.
pub fn run(context: &Context, program: Program, name: &str, tests: usize, scratch: &Path) -> Result<TestRun> {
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
    for file in likely_reports(context.root).chain(likely_reports(scratch)) {
        let before = earlier.get(&file);
        if before.is_some_and(|(time, _)| *time == modified(&file)) {
            continue;
        }
        match TestRun::read(&file, context.root) {
            Ok(None) => continue,
            Ok(Some(report)) => run.absorb(report),
            Err(error) => run.errors.push(format!("{error:#}")),
        }
        match before {
            Some((_, copy)) => std::fs::copy(copy, &file).map(drop)?,
            None => std::fs::remove_file(&file)?,
        }
    }
    let mut run = run.merged();
    artifacts::attach(&mut run, context.root, started);
    Ok(explained(run, name, &finished?))
}

pub fn written_since(root: &Path, since: SystemTime) -> Vec<PathBuf> {
    likely_reports(root).filter(|file| modified(file) >= Some(since)).collect()
}

fn likely_reports(root: &Path) -> impl Iterator<Item = PathBuf> {
    files_under(root).filter(move |file| {
        let relative = file.strip_prefix(root).unwrap_or(file).to_string_lossy();
        has_extension(file, &["xml", "json"])
            && regex!(r"(?i)report|result|junit|output|\btest-.*\.xml$").is_match(&relative)
    })
}
