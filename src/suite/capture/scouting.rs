//! The line between a running test and the judge: a probe puts a miss into a folder, and waits for the answer beside it.

use crate::base::files::private_folder;
use crate::base::test_id::TestId;
use crate::web::locator::{Link, Strategy, selector};
use crate::web::recording::{Recording, Step, StepStatus};
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// Answers each miss of a scouting run. `None` leaves the test alone.
pub type Scout<'a> = &'a dyn Fn(&LiveMiss) -> Option<Reply>;

/// A lookup that finds nothing, or too much, while its test waits.
pub struct LiveMiss {
    /// Names this run of the test.
    pub attempt: String,
    /// A Java probe learns its test's name only when the test ends.
    pub test: Option<TestId>,
    /// Up to the miss.
    pub recording: Recording,
    /// The attempt's, where the probe has put a picture of the page.
    pub folder: PathBuf,
    step: usize,
    pub is_ambiguous: bool,
    /// Until the page has come to rest, the question is only whether to wait for that.
    pub has_settled: bool,
    /// The probe can do the step with the network cut.
    pub can_try: bool,
    /// As Playwright was sent it.
    selector: Option<String>,
}

pub struct Reply(Value);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Question {
    attempt: String,
    project: String,
    file: String,
    titles: Vec<String>,
    caller: Vec<String>,
    /// Playwright's. A WebDriver probe has recorded its own already.
    call: Option<Value>,
    earlier: Vec<String>,
    look: Option<String>,
    matches: usize,
    has_settled: bool,
    can_try: bool,
}

impl LiveMiss {
    fn read(file: &Path, captures: &Path) -> Option<Self> {
        let it: Question = serde_json::from_slice(&std::fs::read(file).ok()?).ok()?;
        let folder = captures.join(Path::new(&it.attempt).file_name()?);
        let recording = match &it.call {
            Some(call) => Recording::at_call(call, &it.earlier, it.look.as_deref(), it.caller),
            None => Recording::read(&folder)?,
        };
        let misses = recording.steps.iter().enumerate().filter(|(_, step)| step.outcome != StepStatus::Passed);
        Some(Self {
            step: misses.max_by(|a, b| a.1.started.total_cmp(&b.1.started))?.0,
            attempt: it.attempt,
            test: (!it.titles.is_empty()).then_some(TestId::Titled {
                project: it.project,
                file: it.file,
                titles: it.titles,
            }),
            recording,
            folder,
            is_ambiguous: it.matches > 1,
            has_settled: it.has_settled || it.look.is_some(),
            can_try: it.can_try,
            selector: it.call.and_then(|call| Some(call["params"]["selector"].as_str()?.to_owned())),
        })
    }

    pub fn step(&self) -> &Step {
        &self.recording.steps[self.step]
    }

    /// Has the test go on with `links` in the place of one link, if its framework can be sent that.
    pub fn go_on_with(&self, link: usize, links: &[Link], is_trial: bool) -> Option<Reply> {
        if let Some(sent) = &self.selector {
            let attribute = &self.step().sight()?.page.test_id_attribute;
            let selector = selector::sent_with(sent, link, links, attribute)?;
            return Some(Reply(json!({"selector": selector, "isTrial": is_trial})));
        }
        let [new] = links else { return None };
        let (using, value) = match new {
            _ if is_trial || link + 1 != self.step().locator.links.len() => return None,
            Link::Selector(strategy @ (Strategy::XPath | Strategy::LinkText | Strategy::PartialLinkText), value) => {
                (strategy.on_the_wire(), value.clone())
            }
            _ => (Strategy::Css.on_the_wire(), new.as_css()?),
        };
        Some(Reply(json!({"using": using, "value": value})))
    }
}

impl Reply {
    /// Has the probe ask again when the page is at rest, and no sooner than this.
    pub fn wait(milliseconds: u32) -> Self {
        Self(json!({"waitMs": milliseconds}))
    }
}

/// Pages hold what tests typed, so the folder is private and ends with this value.
pub struct Line {
    folder: TempDir,
}

impl Line {
    pub fn open() -> std::io::Result<Self> {
        private_folder().map(|folder| Self { folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// A probe that gets no answer goes on by itself in the end.
    pub(super) fn answer(&self, captures: &Path, scout: Scout) {
        let entries = std::fs::read_dir(self.path()).into_iter().flatten().flatten().map(|entry| entry.path());
        for question in entries.filter(|path| path.extension().is_some_and(|it| it == "ask")) {
            let reply = LiveMiss::read(&question, captures).and_then(|miss| scout(&miss));
            let answer = reply.map_or_else(|| json!({}), |it| it.0).to_string();
            _ = std::fs::write(&question, answer)
                .and_then(|()| std::fs::rename(&question, question.with_extension("answer")));
        }
    }
}
