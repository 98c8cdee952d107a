//! The `report.json` of the Jarvis framework's TestNG listener.

use super::reading::Reading;
use super::retries::{self, Entry};
use super::{Format, Reader, Status, TestResult, TestRun};
use crate::base::test_id::TestId;
use crate::base::text::{regex, strip_ansi};
use crate::web::locator::symptom::Symptom;
use anyhow::{Result, bail};
use serde::Deserialize;
use std::collections::HashMap;

pub const FORMAT: Format =
    Format { name: "Jarvis", recognises: |file| file.is_list && file.mentions("testName"), read: Reader::Whole(read) };

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line {
    test_name: String,
    class_name: Option<String>,
    status: String,
    failure_message: Option<String>,
    failure_location: Option<String>,
}

fn read(content: &str, _: &mut Reading) -> Result<TestRun> {
    // The listener leaves control characters unescaped, which JSON forbids.
    let without_colours = strip_ansi(content);
    let entries: Vec<Line> =
        serde_json::from_str(&regex!(r"[\x00-\x08\x0b\x0c\x0e-\x1f]").replace_all(&without_colours, ""))?;
    let last_lines: HashMap<_, _> =
        entries.iter().enumerate().map(|(index, entry)| ((&entry.test_name, &entry.class_name), index)).collect();
    let mut results = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let message = entry.failure_message.as_deref().unwrap_or_default();
        let is_retried = last_lines[&(&entry.test_name, &entry.class_name)] > index;
        let status = match entry.status.trim().to_uppercase().as_str() {
            "PASSED" => Status::Passed,
            "FAILED" => Status::Failed,
            // A set-up method that misses its element skips the test.
            "SKIPPED" if Symptom::read(message).missed().is_some() && !is_retried => Status::Failed,
            "SKIPPED" => Status::Skipped,
            other => bail!("{} has the status {other:?}; expected PASSED, FAILED or SKIPPED", entry.test_name),
        };
        let place = entry.failure_location.as_deref().filter(|place| !place.is_empty() && !message.is_empty());
        let error = place.map_or_else(|| message.to_owned(), |place| format!("{message}\n\tat {place}"));
        let id = TestId::method(entry.class_name.as_deref().unwrap_or_default(), &entry.test_name);
        results.push(Entry { result: TestResult::new(id, status, &error), row: String::new(), is_unique: false });
    }
    Ok(TestRun::of(retries::fold(results)))
}
