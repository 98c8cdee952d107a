//! `.locmend/questions.json`: the open questions, the handoffs that raised them, and the answers given here.

use crate::base::files::{STATE_FOLDER, state_folder, write_atomically};
use crate::flows::ship::Asked;
use crate::rules::precedent::{Acceptance, Fingerprint};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

const FORMAT_VERSION: u64 = 1;
const FILE_NAME: &str = "questions.json";
const MAX_BATCHES: usize = 100;
const MAX_ANSWERS: usize = 500;

#[derive(Default, Serialize, Deserialize)]
pub struct Questions {
    version: u64,
    /// Newest first, as are the answers.
    pub batches: Vec<AskingBatch>,
    pub answers: Vec<Acceptance>,
}

#[derive(Serialize, Deserialize)]
pub struct AskingBatch {
    /// Where it waited, from the repository's root if it lies there. A repair's handoff is not kept.
    pub handoff: Option<PathBuf>,
    pub digest: String,
    pub base: String,
    pub questions: Vec<Asked>,
    /// The answers that its last heal had, which are no reason to heal it again.
    pub tried: Vec<Fingerprint>,
}

impl AskingBatch {
    pub fn is_due(&self, answers: &[Acceptance]) -> bool {
        let is_offered = |fix| self.questions.iter().any(|question| question.candidates.contains(fix));
        answers.iter().any(|answer| is_offered(&answer.fix) && !self.tried.contains(&answer.fix))
    }
}

impl Questions {
    pub fn read(home: &Path) -> Result<Self> {
        let path = home.join(STATE_FOLDER).join(FILE_NAME);
        let read = || {
            let json: serde_json::Value = match std::fs::read(&path) {
                Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Self::default()),
                bytes => serde_json::from_slice(&bytes?)?,
            };
            ensure!(json["version"].as_u64() <= Some(FORMAT_VERSION), "it is from a later locmend");
            Ok(serde_json::from_value(json)?)
        };
        read().with_context(|| {
            format!("cannot read {}; if you delete it, the next heal asks its questions again", path.display())
        })
    }

    /// Under a lock, since a person may answer while a heal ends. After an error nothing is written.
    pub fn change<T>(home: &Path, change: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let folder = state_folder(home)?;
        let lock = std::fs::File::create(folder.join("questions.lock")).and_then(|file| file.lock().map(|()| file));
        let _lock = lock.with_context(|| format!("cannot write in {}", folder.display()))?;
        let mut questions = Self { version: FORMAT_VERSION, ..Self::read(home)? };
        let output = change(&mut questions)?;
        questions.batches.retain(|batch| !batch.questions.is_empty());
        questions.batches.truncate(MAX_BATCHES);
        questions.answers.truncate(MAX_ANSWERS);
        write_atomically(&folder.join(FILE_NAME), &serde_json::to_vec_pretty(&questions)?)?;
        Ok(output)
    }

    pub fn open(&self) -> impl Iterator<Item = &Asked> {
        self.batches.iter().flat_map(|batch| &batch.questions)
    }

    /// Each build of a broken branch asks the same again, and only the latest is worth healing anew.
    pub fn add(&mut self, batch: AskingBatch, fixed: &[&str]) {
        let is_settled = |site: &str| fixed.contains(&site) || batch.questions.iter().any(|it| it.site() == site);
        for earlier in self.batches.iter_mut().filter(|earlier| earlier.base == batch.base) {
            earlier.questions.retain(|question| !is_settled(question.site()));
        }
        self.batches.insert(0, batch);
    }

    /// It takes the place of any earlier answer for that locator, and is tried even if it has been before.
    pub fn accept(&mut self, answer: Acceptance) {
        self.withdraw(&answer.fix.site);
        self.batches.iter_mut().for_each(|batch| batch.tried.retain(|fix| *fix != answer.fix));
        self.answers.insert(0, answer);
    }

    pub fn withdraw(&mut self, site: &str) {
        self.answers.retain(|answer| answer.fix.site != site);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_file_or_a_later_releases_is_named_and_left_as_it_is() {
        for (text, cause) in [("{\"version\": 1, \"batch", "EOF"), ("{\"version\": 2}", "later locmend")] {
            let home = tempfile::tempdir().unwrap();
            let path = state_folder(home.path()).unwrap().join(FILE_NAME);
            std::fs::write(&path, text).unwrap();
            let error = format!("{:#}", Questions::change(home.path(), |_| Ok(())).unwrap_err());
            assert!(error.contains(FILE_NAME) && error.contains(cause), "{error}");
            assert_eq!(std::fs::read_to_string(&path).unwrap(), text);
        }
    }
}
