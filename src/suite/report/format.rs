//! Tells a file's format, and hands its text to that format's reader.

use super::outline::Outline;
use super::reading::Reading;
use super::{TestRun, allure, ctrf, cucumber, jarvis, junit, mocha, playwright, pytest, testng, wdio};
use crate::base::text;
use anyhow::{Result, ensure};
use serde::de::IgnoredAny;
use std::io::{BufRead, BufReader, Read};

pub const MAX_STREAMED_BYTES: u64 = 1 << 30;
/// The text, what is parsed from it and the results are then in memory together.
pub const MAX_WHOLE_BYTES: u64 = 256 << 20;
/// A larger report is told by this much, and read as a stream if its format allows.
const HEAD_BYTES: u64 = 4 << 20;
/// Of what a package manager or a runner printed before the report.
const MAX_BANNER_LINES: usize = 500;

pub const NAMES: &str = "Playwright's JSON, HTML and blob reports, JUnit XML, testng-results.xml, Allure results, \
                         and the JSON of Cucumber, CTRF, Mocha, mochawesome, WebdriverIO and Jarvis";

pub struct Format {
    pub name: &'static str,
    pub recognises: fn(&Outline) -> bool,
    pub read: Reader,
}

pub enum Reader {
    Whole(fn(&str, &mut Reading) -> Result<TestRun>),
    Stream(fn(&mut dyn BufRead, &mut Reading) -> Result<TestRun>),
}

const FORMATS: [Format; 13] = [
    pytest::FORMAT,
    playwright::json::FORMAT,
    playwright::html::FORMAT,
    junit::FORMAT,
    testng::FORMAT,
    cucumber::FORMAT,
    allure::RESULT,
    allure::CONTAINER,
    ctrf::FORMAT,
    mocha::JSON,
    mocha::MOCHAWESOME,
    wdio::FORMAT,
    jarvis::FORMAT,
];

pub enum Content {
    Report(&'static str, TestRun),
    /// Too little of a file to tell its format, and why.
    Broken(String),
    /// Something else, and what.
    Foreign(String),
}

pub fn read(reading: &mut Reading) -> Result<Content> {
    let (mut file, mut bytes) = (std::fs::File::open(&reading.file)?, Vec::new());
    file.by_ref().take(4).read_to_end(&mut bytes)?;
    if bytes == b"PK\x03\x04" {
        let foreign = || Content::Foreign("it is a zip, but no whole blob report".to_owned());
        return Ok(
            playwright::blob::read(file, reading)?.map_or_else(foreign, |run| Content::Report("Playwright", run))
        );
    }
    let size = file.metadata()?.len();
    ensure!(size <= MAX_STREAMED_BYTES, "it is larger than 1 GiB; give its shards instead");
    if file.by_ref().take(HEAD_BYTES).read_to_end(&mut bytes)? as u64 == HEAD_BYTES {
        let mut head = Vec::new();
        text::decoding(&bytes, std::io::empty()).read_to_end(&mut head)?;
        if let Some((Format { name, read: Reader::Stream(read), .. }, start)) = find(&String::from_utf8_lossy(&head)) {
            let mut text = BufReader::with_capacity(1 << 16, text::decoding(&bytes, file));
            std::io::copy(&mut text.by_ref().take(start as u64), &mut std::io::sink())?;
            return Ok(Content::Report(name, read(&mut text, reading)?));
        }
        bytes.reserve_exact(usize::try_from(size.min(MAX_WHOLE_BYTES).saturating_sub(HEAD_BYTES))?);
        let fits =
            size <= MAX_WHOLE_BYTES && file.take(MAX_WHOLE_BYTES).read_to_end(&mut bytes)? as u64 != MAX_WHOLE_BYTES;
        ensure!(fits, "it is larger than {} MiB; give its shards, or JUnit XML, instead", MAX_WHOLE_BYTES >> 20);
    }
    let (content, _) = text::decode(&bytes);
    let Some((format, start)) = find(&content) else {
        let outline = Outline::of(content.trim_start());
        return Ok(outline.fault().map_or_else(|| Content::Foreign(outline.describe()), Content::Broken));
    };
    let report = &content[start..];
    let run = match format.read {
        Reader::Whole(read) => read(without_trailer(&text::strip_ansi(report))?, reading),
        Reader::Stream(read) => read(&mut report.as_bytes(), reading),
    };
    Ok(Content::Report(format.name, run?))
}

/// The format, and where the report starts: `npm test > report.json` puts lines of its own above it.
fn find(content: &str) -> Option<(&'static Format, usize)> {
    let first = content.len() - content.trim_start().len();
    let format_at = |start: usize| {
        let outline = Outline::of(&content[start..]);
        Some((FORMATS.iter().find(|format| (format.recognises)(&outline))?, start))
    };
    // What stands inside another document is no report.
    let is_document = text::regex!(r#"^(?:<[?!A-Za-z]|\{\s*["}]|\[\s*[\[{"\]])"#);
    if is_document.is_match(&content[first..]) {
        return format_at(first);
    }
    let lines = content.match_indices('\n').map(|(at, _)| at + 1).take(MAX_BANNER_LINES);
    lines.filter(|start| is_document.is_match(&content[*start..])).find_map(format_at)
}

fn without_trailer(report: &str) -> Result<&str> {
    let mut values = serde_json::Deserializer::from_str(report).into_iter::<IgnoredAny>();
    if !matches!(values.next(), Some(Ok(_))) {
        return Ok(report);
    }
    let (own, trailer) = report.split_at(values.byte_offset());
    check_trailer(trailer.as_bytes()).map(|()| own)
}

/// What follows a JSON report is passed over, so it must not be another.
pub fn check_trailer(trailer: impl Read) -> Result<()> {
    let mut start = Vec::new();
    trailer.take(HEAD_BYTES).read_to_end(&mut start)?;
    let is_alone = find(&String::from_utf8_lossy(&start)).is_none();
    ensure!(is_alone, "it holds a second report after the first; give each a file of its own");
    Ok(())
}
