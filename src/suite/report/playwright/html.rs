//! Playwright's HTML report: a zip in base64 inside `index.html`, with the traces in `data/` beside it.

use super::{Attempt, Error, judge, unzip};
use crate::base::test_id::TestId;
use crate::suite::report::format::MAX_WHOLE_BYTES;
use crate::suite::report::reading::Reading;
use crate::suite::report::{Format, Reader, TestRun};
use anyhow::{Context, Result};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;

pub const FORMAT: Format = Format {
    name: "Playwright",
    recognises: |file| file.root == "html" && MARKS.iter().any(|mark| file.content.contains(mark)),
    read: Reader::Whole(read),
};

/// The title can be changed, and the data is at the end, which a cut-off file lacks.
const MARKS: [&str; 2] = ["<title>Playwright Test Report</title>", "playwrightReportBase64"];
const DATA_START: &str = "data:application/zip;base64,";
const CUT_SHORT: &str = "its data is missing or cut short; give the whole folder that Playwright wrote";

#[derive(Deserialize)]
struct Report {
    files: Vec<File>,
    errors: Option<Vec<Error>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    file_id: String,
    file_name: String,
}

#[derive(Deserialize)]
struct Details {
    tests: Vec<Test>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Test {
    title: String,
    path: Vec<String>,
    project_name: Option<String>,
    outcome: String,
    #[serde(default)]
    annotations: Vec<serde_json::Value>,
    results: Vec<Attempt>,
}

fn read(content: &str, _: &mut Reading) -> Result<TestRun> {
    // Each release wraps the data in another tag, and the report's own script may hold the same words.
    let start = content.rfind(&format!("{DATA_START}UEs")).context(CUT_SHORT)? + DATA_START.len();
    let data = content[start..].split(['"', '<']).next().unwrap_or_default().trim_end();
    let zipped = BASE64_STANDARD.decode(data).context(CUT_SHORT)?;
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(zipped)).context(CUT_SHORT)?;
    let mut budget = MAX_WHOLE_BYTES;
    let report: Report = serde_json::from_slice(&unzip(&mut archive, "report.json", &mut budget)?)?;
    let mut run = TestRun { errors: report.errors.iter().flatten().map(Error::text).collect(), ..TestRun::default() };
    for file in report.files {
        let details: Details =
            serde_json::from_slice(&unzip(&mut archive, &format!("{}.json", file.file_id), &mut budget)?)
                .with_context(|| format!("in the tests of {}", file.file_name))?;
        for test in details.tests {
            // The expected status is left out, but shows in an outcome that is at odds with the last attempt.
            let should_fail = test.results.last().is_some_and(|last| match test.outcome.as_str() {
                "expected" => last.is("failed"),
                "unexpected" => last.is("passed"),
                _ => false,
            });
            let is_off = test.annotations.iter().any(|it| it["type"] == "skip" || it["type"] == "fixme");
            let expected_status = match (should_fail, is_off) {
                (true, _) => "failed",
                (false, true) => "skipped",
                (false, false) => "passed",
            };
            let titles = test.path.into_iter().filter(|group| !group.is_empty()).chain([test.title]).collect();
            let (project, file) = (test.project_name.unwrap_or_default(), file.file_name.replace('\\', "/"));
            run.results.push(judge(TestId::Titled { project, file, titles }, &test.results, expected_status));
        }
    }
    Ok(run)
}
