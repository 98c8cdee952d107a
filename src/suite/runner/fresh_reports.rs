//! For runners that write reports where they like: reads only those that this run wrote.
//!
//! A person may be working in the checkout meanwhile. So a new or changed file counts as this run's only if it reports
//! on a test that was asked for, or lies in Surefire's own folder. No other file is deleted or overwritten.

use super::{Context, Test, explained};
use crate::base::process::{Finished, Program};
use crate::base::test_id::TestId;
use crate::suite::report::TestRun;
use crate::suite::report::artifacts::{self, modified};
use crate::suite::report::stamps::Stamps;
use anyhow::{Context as _, Result};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub struct Fresh {
    pub run: TestRun,
    pub finished: Finished,
    pub started: SystemTime,
}

pub fn run(context: &Context, program: Program, name: &str, tests: &[&Test], scratch: &Path) -> Result<TestRun> {
    let Fresh { mut run, finished, started } = collect(context, program, tests, scratch)?;
    artifacts::attach(&mut run, context.root, started);
    Ok(explained(run, name, &finished))
}

/// Runs the program, then puts the build's own reports back, since a later CI step may publish them.
pub fn collect(context: &Context, program: Program, tests: &[&Test], scratch: &Path) -> Result<Fresh> {
    let root = context.root;
    let (earlier, in_scratch) = (Earlier::save(root, scratch)?, Stamps::take(scratch, &[]));
    // File times come from a coarser clock than ours, so the start is read off a file too.
    let started = modified(earlier.folder.path()).unwrap_or_else(SystemTime::now);
    let finished = context.start(program, tests.len());
    let mut run = context.capture().map(|capture| capture.take_reports(root)).transpose()?.unwrap_or_default();
    let (mut own, mut doubtful) = (Vec::new(), TestRun::default());
    for file in [in_scratch.written_under(scratch), earlier.stamps.written_under(root)].concat() {
        let report = match TestRun::read(&file, root) {
            Ok(None) => continue,
            Ok(Some(report)) => report,
            Err(error) => TestRun::of_error(format!("{error:#}")),
        };
        if file.starts_with(scratch) {
            run.absorb(report);
        } else if is_surefires(&file) || tests.iter().any(|test| reports_on(&report, &test.id)) {
            run.absorb(report);
            own.push(file);
        } else if report.results.is_empty() && report.errors.is_empty() {
            // Allure's hooks, which tell of the results in other files.
            run.absorb(report);
        } else {
            doubtful.absorb(report);
        }
    }
    // They may tell why the tests did not run.
    if run.results.is_empty() {
        run.absorb(doubtful);
    }
    earlier.put_back(&own)?;
    Ok(Fresh { run: run.merged(), finished: finished?, started })
}

fn is_surefires(file: &Path) -> bool {
    file.ancestors().any(|it| it.ends_with("target/surefire-reports") || it.ends_with("target/failsafe-reports"))
}

fn reports_on(report: &TestRun, test: &TestId) -> bool {
    let is_it = |reported: &TestId| match (reported, test) {
        // A passing Java test may be known only by its class and a display name.
        (TestId::Titled { project, .. }, TestId::Method { class, .. }) if !class.is_empty() => project == class,
        _ => reported.without_project().may_be(&test.without_project()),
    };
    report.result_of(test).is_some() || report.results.iter().any(|result| is_it(&result.id))
}

/// The likely reports before a run.
struct Earlier {
    stamps: Stamps,
    folder: tempfile::TempDir,
    /// Each file's copy and time.
    copies: HashMap<PathBuf, (PathBuf, SystemTime)>,
    /// When each folder above them was made.
    births: HashMap<PathBuf, Option<SystemTime>>,
}

fn birth(folder: &Path) -> Option<SystemTime> {
    folder.metadata().ok()?.created().ok()
}

impl Earlier {
    fn save(root: &Path, scratch: &Path) -> Result<Self> {
        let (stamps, folder) = (Stamps::take(root, &[]), tempfile::tempdir_in(scratch)?);
        let (mut copies, mut births) = (HashMap::new(), HashMap::new());
        for file in stamps.files() {
            let copy = folder.path().join(copies.len().to_string());
            if let (Some(time), Ok(_)) = (modified(file), std::fs::copy(file, &copy)) {
                copies.insert(file.clone(), (copy, time));
            }
            for above in file.ancestors().skip(1).take_while(|above| *above != root) {
                births.entry(above.to_owned()).or_insert_with(|| birth(above));
            }
        }
        Ok(Self { stamps, folder, copies, births })
    }

    /// Takes away the run's `own` reports, and gives back what they replaced.
    fn put_back(&self, own: &[PathBuf]) -> Result<()> {
        // `clean` deletes a folder, which the runner then makes anew for its report. A person deletes files.
        let is_wiped = |folder: &Path| {
            self.births.get(folder).is_some_and(|before| *before != birth(folder))
                && own.iter().any(|file| file.starts_with(folder))
        };
        for (file, (copy, time)) in &self.copies {
            if own.contains(file) || (!file.exists() && file.ancestors().any(is_wiped)) {
                let restore = || {
                    std::fs::create_dir_all(file.parent().unwrap_or(file))?;
                    std::fs::copy(copy, file)
                };
                restore().with_context(|| format!("cannot put back the report {}", file.display()))?;
                _ = std::fs::File::options().write(true).open(file).and_then(|it| it.set_modified(*time));
            }
        }
        for file in own.iter().filter(|file| self.stamps.files().all(|known| known != *file)) {
            std::fs::remove_file(file).with_context(|| format!("cannot delete the report {}", file.display()))?;
        }
        Ok(())
    }
}
