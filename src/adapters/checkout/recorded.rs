//! What the last build in this checkout recorded of its failures. On the same code, that is their reproduction.

use super::git::{Git, bytes};
use super::uncommitted::{is_code, is_data};
use crate::base::files::{digest, read_up_to};
use crate::base::secrets::Redactor;
use crate::base::test_id::TestId;
use crate::suite::report::artifacts::modified;
use crate::suite::report::{Status, TestResult};
use crate::web::recording::kept::{self, Kept};
use crate::web::recording::screenshot::{self, Screenshot};
use crate::web::recording::{Recording, StepStatus};
use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::time::SystemTime;

const FOLDER: &str = "locmend-recorded";
const INDEX: &str = "index.json";
/// After this, the application may well be another.
const FRESH_FOR: SignedDuration = SignedDuration::from_hours(1);
const MAX_SOURCE_BYTES: u64 = 1 << 20;

#[derive(Default, Serialize, Deserialize)]
struct Index {
    /// Of the build, the code and the release of locmend, so no other release has to read the format.
    stamp: String,
    made: Timestamp,
    /// By test name: its error, and its folder.
    failures: BTreeMap<String, (String, String)>,
    /// Where the suite's own files spell what the tests typed in secret. The secrets themselves are not stored.
    secrets: BTreeMap<String, Vec<Range<usize>>>,
}

#[derive(Default)]
pub struct Recorded {
    folder: PathBuf,
    index: Index,
}

/// Takes the place of what an earlier build left.
pub struct Recorder<'a> {
    git: &'a Git,
    recorded: Recorded,
    code_changed: Option<SystemTime>,
}

fn files(git: &Git, which: &[&str]) -> Result<Vec<String>> {
    let listed = bytes(git.program(&[&["ls-files", "-z", "--exclude-standard"], which].concat()))?;
    Ok(String::from_utf8_lossy(&listed).split_terminator('\0').map(Into::into).collect())
}

fn text_of(git: &Git, file: &str) -> String {
    crate::base::text::decode(&read_up_to(&git.root.join(file), MAX_SOURCE_BYTES).unwrap_or_default()).0.into_owned()
}

fn stamp(git: &Git, build: &str) -> Result<String> {
    let changes = bytes(git.program(&["diff", "--no-ext-diff", "--no-textconv", "--binary", "HEAD"]))?;
    let added = files(git, &["--others"])?.into_iter().filter(|file| is_code(file));
    let own =
        [env!("CARGO_PKG_VERSION"), build, &git.root.to_string_lossy(), &git.head().unwrap_or_default()].join("\n");
    Ok(digest(&[own, digest(&[changes]), added.map(|file| digest(&[text_of(git, &file), file])).collect()]))
}

impl Recorded {
    /// Empty unless that build ran here a short while ago, on the code that is here now.
    pub fn of(git: &Git, build: &str) -> Self {
        let folder = git.folder.join(FOLDER);
        let index = std::fs::read(folder.join(INDEX)).ok().and_then(|it| serde_json::from_slice::<Index>(&it).ok());
        let holds = |it: &Index| {
            Timestamp::now().duration_since(it.made) < FRESH_FOR && stamp(git, build).is_ok_and(|now| now == it.stamp)
        };
        Self { folder, index: index.filter(holds).unwrap_or_default() }
    }

    pub fn forget(git: &Git) {
        _ = std::fs::remove_dir_all(git.folder.join(FOLDER));
    }

    pub fn failure_of(&self, name: &str, test: &TestId) -> Option<TestResult> {
        let (error, folder) = self.index.failures.get(name)?;
        let mut result = TestResult::new(test.clone(), Status::Failed, error);
        result.trace = Some(self.folder.join(folder));
        Some(result)
    }

    /// As far as they stand in the source, which a prompt or a report may quote before any test has run.
    pub fn secrets(&self, git: &Git) -> Vec<String> {
        let in_file = |(file, places): (&String, &Vec<Range<usize>>)| {
            let text = text_of(git, file);
            places.iter().filter_map(|place| Some(text.get(place.clone())?.to_owned())).collect::<Vec<_>>()
        };
        self.index.secrets.iter().flat_map(in_file).collect()
    }
}

impl<'a> Recorder<'a> {
    pub fn new(git: &'a Git, build: &str) -> Result<Self> {
        let code = files(git, &["--cached", "--others"])?.into_iter().filter(|file| is_code(file));
        let index = Index { stamp: stamp(git, build)?, made: Timestamp::now(), ..Index::default() };
        let code_changed = code.filter_map(|file| modified(&git.root.join(file))).max();
        Ok(Self { git, recorded: Recorded { folder: git.folder.join(FOLDER), index }, code_changed })
    }

    /// Not if the code has changed since the test ran.
    pub fn add(&mut self, result: &TestResult, recording: &Recording, redactor: &Redactor) -> Result<()> {
        let Some(trace) = result.trace.as_ref().filter(|it| modified(it) >= self.code_changed) else { return Ok(()) };
        let name = self.recorded.index.failures.len().to_string();
        let folder = self.recorded.folder.join(&name);
        std::fs::create_dir_all(&folder)?;
        std::fs::write(folder.join(kept::FILE_NAME), serde_json::to_vec(&Kept::of(recording, redactor))?)?;
        let missed = recording.steps.iter().rev().find(|it| it.outcome != StepStatus::Passed);
        let page = missed.and_then(|step| Some(&*step.sight()?.page));
        if let Some(Screenshot::Taken { bytes, .. }) = Screenshot::of(trace, recording, page, redactor) {
            std::fs::write(folder.join(screenshot::FILE_NAME), bytes)?;
        }
        self.recorded.index.failures.insert(result.id.to_string(), (redactor.redact_log(&result.error), name));
        Ok(())
    }

    pub fn finish(mut self, redactor: &Redactor) -> Result<()> {
        let Recorded { folder, index } = &mut self.recorded;
        for file in files(self.git, &["--cached", "--others"])?.into_iter().filter(|it| is_code(it) || is_data(it)) {
            let places = redactor.known_places(&text_of(self.git, &file));
            index.secrets.extend((!places.is_empty()).then_some((file, places)));
        }
        crate::base::files::write_atomically(&folder.join(INDEX), &serde_json::to_vec(index)?)
    }
}
