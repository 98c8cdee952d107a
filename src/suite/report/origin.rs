//! What reports tell of their build, from a glance at both ends of each file.

use super::artifacts::{files_under, modified};
use crate::base::text::regex;
use jiff::{Timestamp, tz::TimeZone};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

const END_BYTES: u64 = 16 << 10;

fn files_of(reports: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    reports.iter().filter(|it| it.is_file() || it.is_dir()).flat_map(|it| files_under(it).take(20))
}

fn ends_of(report: &Path) -> Option<String> {
    let (mut file, mut ends) = (std::fs::File::open(report).ok()?, Vec::new());
    file.by_ref().take(END_BYTES).read_to_end(&mut ends).ok()?;
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(END_BYTES))).ok()?;
    file.take(END_BYTES).read_to_end(&mut ends).ok()?;
    Some(String::from_utf8_lossy(&ends).into_owned())
}

/// Without an offset it is UTC from some runners and local from others, so the earlier is taken.
fn time_of(text: &str, local: &TimeZone) -> Option<Timestamp> {
    let of_mail = || Some(jiff::fmt::rfc2822::parse(text).ok()?.timestamp());
    text.parse().ok().or_else(of_mail).or_else(|| {
        let (clock, zone) = text.split_once(' ').unwrap_or((text, ""));
        let clock: jiff::civil::DateTime = clock.parse().ok()?;
        let zones = [&TimeZone::UTC, if matches!(zone, "UTC" | "GMT") { &TimeZone::UTC } else { local }];
        zones.into_iter().filter_map(|zone| zone.to_timestamp(clock).ok()).min()
    })
}

/// When the run began, as far as its reports tell: a copied file's own time may be far later.
pub fn started(reports: &[PathBuf]) -> Option<Timestamp> {
    let pattern =
        regex!(r#"(?:"(?:startTime|timestamp|start)"\s*:\s*|(?:timestamp|started-at)=)"([[:alnum:]:.,+ -]+)""#);
    let local = TimeZone::system();
    let told_in = |file: &Path| pattern.captures_iter(&ends_of(file)?).filter_map(|it| time_of(&it[1], &local)).min();
    files_of(reports)
        .flat_map(|file| [told_in(&file), modified(&file).and_then(|time| time.try_into().ok())])
        .flatten()
        .min()
}

/// Playwright's JSON report has it when the tests ran in CI.
pub fn commit(reports: &[PathBuf]) -> Option<String> {
    let pattern = regex!(r#"(?:"commitHash"|"gitCommit"\s*:\s*\{[^{}]*"hash")\s*:\s*"([0-9a-f]{40,64})""#);
    files_of(reports).find_map(|file| Some(pattern.captures(&ends_of(&file)?)?[1].to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runners_way_to_write_a_time_is_read() {
        let (east, folder) = (TimeZone::fixed(jiff::tz::offset(2)), tempfile::tempdir().unwrap());
        let reports = [folder.path().join("report.xml")];
        for text in [
            "2020-01-02T03:04:05Z",
            "2020-01-02T05:04:05.000+02:00",
            "2020-01-02T03:04:05 UTC",
            "Thu, 02 Jan 2020 03:04:05 GMT",
        ] {
            std::fs::write(&reports[0], format!("<testsuite timestamp=\"{text}\"/>")).unwrap();
            assert_eq!(started(&reports).unwrap().to_string(), "2020-01-02T03:04:05Z", "{text}");
        }
        for text in ["2020-01-02T05:04:05", "2020-01-02T05:04:05 CEST"] {
            assert_eq!(time_of(text, &east).unwrap().to_string(), "2020-01-02T03:04:05Z", "{text}");
        }
    }

    #[test]
    fn playwrights_metadata_tells_the_commit() {
        let (file, hash) = (tempfile::NamedTempFile::new().unwrap(), "ab".repeat(20));
        let report = serde_json::json!({"config": {"metadata": {"gitCommit": {"branch": "main", "hash": hash}}}});
        std::fs::write(&file, format!("{report:#}")).unwrap();
        assert_eq!(commit(&[file.path().to_owned()]), Some(hash));
    }
}
