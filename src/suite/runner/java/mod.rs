//! Java tests and Cucumber-JVM scenarios, under Maven or Gradle.

mod cucumber;
mod gradle;
mod maven;
mod methods;
mod platform;
mod sources;
pub mod stale;

use super::Entry;
use super::{About, Context, Purpose, Runner, Test, explained, fresh_reports};
use crate::base::process::Program;
use crate::base::test_id::TestId;
use crate::base::text::regex;
use crate::suite::report::{Status, TestRun, artifacts};
use anyhow::Result;
use sources::Sources;
use std::path::{Path, PathBuf};

trait Build {
    /// The top of the build, so that sibling modules are compiled with the edit in them.
    fn folder(&self) -> &Path;
    fn name(&self) -> &'static str;
    /// What a person types in that folder to run every test.
    fn usual_command(&self) -> Vec<String>;
    /// `None` when no plug-in or task is left that could hold these tests.
    fn program(&self, context: &Context, start: &Start) -> Result<Option<Program>>;
    /// Has Spotless print what it makes of standard input, as a version of `file`. `None` if the build does not use it.
    fn spotless(&self, file: &Path) -> Option<Program>;
}

/// The way in which editors call Spotless.
fn editor_hook(flag: &str, file: &Path) -> [String; 3] {
    [format!("={}", file.display()), "UseStdIn=true".to_owned(), "UseStdOut=true".to_owned()]
        .map(|option| format!("{flag}spotlessIdeHook{option}"))
}

/// A method to run, or a whole class.
#[derive(Clone, PartialEq, Eq, serde::Serialize)]
struct Pick {
    class: String,
    method: Option<String>,
    file: Option<PathBuf>,
}

#[derive(Default)]
struct Selection {
    picks: Vec<Pick>,
    /// System properties for the test JVM.
    properties: Vec<(&'static str, String)>,
    /// Left on, that engine would run the chosen scenarios a second time beside their suite.
    skips_cucumber_engine: bool,
}

struct Start<'a> {
    selection: Selection,
    /// How many plug-ins or tasks were asked for these tests before.
    attempt: usize,
    /// Empty at first, and for this start alone.
    folder: &'a Path,
    previous_folder: Option<&'a Path>,
    listeners: PathBuf,
}

/// Tests that can share a start.
trait Job {
    /// Of those that `so_far` does not answer yet.
    fn select(&self, so_far: &TestRun, folder: &Path) -> Selection;
    /// The start's results, under the ids that were asked for.
    fn read(&self, reported: TestRun, folder: &Path) -> Result<TestRun>;
}

struct Java {
    build: Box<dyn Build>,
}

pub(super) const ENTRY: Entry = Entry {
    detect,
    manifests: &["pom.xml", "build.gradle", "build.gradle.kts", "gradle/libs.versions.toml"],
    // Selenide brings Selenium, so it comes first.
    frameworks: &[
        ("Serenity", "net.serenity"),
        ("Selenide", "com.codeborne"),
        ("Selenium", "org.seleniumhq.selenium"),
        ("Selenium", "org.openqa.selenium"),
        ("Playwright for Java", "com.microsoft.playwright"),
    ],
};

pub fn detect(context: &Context, test: &Test) -> Option<Box<dyn Runner>> {
    let file = match &test.id {
        TestId::Method { .. } if test.file.as_ref().is_none_or(|file| sources::is_jvm_source(Path::new(file))) => {
            let home = methods::home(&Sources::under(context.root), &test.id);
            // Two builds may each have a class of this name, and the test's own file tells which is meant.
            home.filter(|home| test.file.as_ref().is_none_or(|file| Path::new(file).file_name() != home.file_name()))
        }
        TestId::Titled { .. } => {
            let feature = cucumber::feature_of(context.root, test)?;
            Some(cucumber::runners(&Sources::under(context.root), &feature).into_iter().next()?.file)
        }
        TestId::Method { .. } => return None,
    };
    let file = file.map(|file| file.strip_prefix(context.root).unwrap_or(&file).to_string_lossy().into_owned());
    let folders = context.folders_above(&Test { id: test.id.clone(), file: file.or_else(|| test.file.clone()) });
    Some(Box::new(Java { build: build_in(&folders)? }))
}

/// `folders` lead outwards from the file's own.
pub fn spotless(folders: &[PathBuf], file: &Path) -> Option<Program> {
    build_in(folders)?.spotless(file)
}

fn build_in(folders: &[PathBuf]) -> Option<Box<dyn Build>> {
    Some(match (maven::find(folders), gradle::find(folders)) {
        (Some(maven), Some(gradle)) => {
            // A repository that keeps both uses the nearer one, or the one that has a wrapper.
            let claim = |build: &dyn Build, names| (build.folder().iter().count(), wrapper(build, names).is_some());
            if claim(&gradle, gradle::WRAPPER) > claim(&maven, maven::WRAPPER) {
                Box::new(gradle)
            } else {
                Box::new(maven)
            }
        }
        (Some(maven), None) => Box::new(maven),
        (None, gradle) => Box::new(gradle?),
    })
}

/// `names` are those for Unix and for Windows.
fn wrapper(build: &dyn Build, names: [&str; 2]) -> Option<PathBuf> {
    let name = names[usize::from(cfg!(windows))];
    let (mut folders, mut is_inside) = (build.folder().ancestors(), true);
    std::iter::from_fn(|| {
        let folder = folders.next().filter(|_| is_inside)?;
        is_inside = !folder.join(".git").exists();
        Some(folder.join(name))
    })
    .find(|script| script.is_file())
}

fn launcher(build: &dyn Build, wrappers: [&str; 2], installed: [&str; 2]) -> Program {
    match wrapper(build, wrappers) {
        // A wrapper that was committed on Windows has lost its permission to run.
        #[cfg(unix)]
        Some(script) if script.metadata().is_ok_and(|it| std::os::unix::fs::MetadataExt::mode(&it) & 0o111 == 0) => {
            Program::new("sh", build.folder()).args([script])
        }
        Some(script) => Program::new(script, build.folder()),
        None => Program::new(installed[usize::from(cfg!(windows))], build.folder()),
    }
}

/// The wrapper if it lies in the build's own folder, or else the installed program.
fn typed_name(build: &dyn Build, wrappers: [&str; 2], installed: &str) -> String {
    let own = wrapper(build, wrappers).filter(|script| script.parent() == Some(build.folder()));
    own.map_or_else(|| installed.to_owned(), |script| format!("./{}", script.file_name().unwrap_or_default().display()))
}

impl Runner for Java {
    fn about(&self, context: &Context) -> About {
        let command = self.build.usual_command();
        let command: Vec<&str> = command.iter().map(String::as_str).collect();
        About::new(self.build.name(), self.build.folder(), &command, context)
    }

    fn key(&self) -> PathBuf {
        self.build.folder().join(self.build.name())
    }

    fn run(&self, context: &Context, tests: &[&Test], _: Purpose, scratch: &Path) -> Result<TestRun> {
        let sources = Sources::under(self.build.folder());
        let mut jobs: Vec<Box<dyn Job>> = vec![Box::new(methods::Methods::new(context, &sources, tests))];
        jobs.extend(cucumber::jobs(context, &sources, tests).into_iter().map(|job| Box::new(job) as _));
        let (mut run, mut unreported, mut starts) = (TestRun::default(), Vec::new(), 0);
        for job in jobs {
            let mut previous: Option<PathBuf> = None;
            for attempt in 0.. {
                starts += 1;
                let folder = scratch.join(starts.to_string());
                std::fs::create_dir(&folder)?;
                let start = Start {
                    selection: job.select(&run, &folder),
                    attempt,
                    folder: &folder,
                    previous_folder: previous.as_deref(),
                    listeners: platform::install(&folder)?,
                };
                if start.selection.picks.is_empty() {
                    break;
                }
                let Some(program) = self.build.program(context, &start)? else { break };
                let fresh = fresh_reports::collect(context, program, tests, &folder)?;
                let mut part = job.read(fresh.run, &folder)?.merged();
                artifacts::attach(&mut part, context.root, fresh.started);
                let output = format!("{}{}", fresh.finished.stdout, fresh.finished.stderr);
                if !fresh.finished.succeeded && regex!("COMPILATION ERROR|Compilation failed").is_match(&output) {
                    part.errors.push(format!("the code does not compile:\n{}", compiler_errors(&output)));
                }
                let is_cut_short = fresh.finished.timed_out || !part.errors.is_empty();
                let mut part = explained(part, self.build.name(), &fresh.finished);
                if is_cut_short {
                    return Ok(part);
                }
                unreported.append(&mut part.errors);
                run.absorb(part);
                previous = Some(folder);
            }
        }
        // One test that no longer exists does not stop the others.
        if run.results.is_empty() {
            run.errors = unreported;
        }
        Ok(run)
    }
}

fn compiler_errors(output: &str) -> String {
    let plain = crate::base::text::strip_ansi(output);
    plain.lines().filter(|line| regex!(r"^\[ERROR\]|error:|^> ").is_match(line)).take(15).collect::<Vec<_>>().join("\n")
}

fn has_run(run: &TestRun, id: &TestId) -> bool {
    run.result_of(id).is_some_and(|result| result.status != Status::Skipped)
}
