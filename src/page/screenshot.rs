//! The picture of a failing page, from a Playwright trace or a probe's folder.

use super::Page;
use super::recording::{Recording, Step, only_looks};
use crate::secrets::Redactor;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use zip::ZipArchive;

const PROBES_FILE: &str = "screenshot.png";
const MAX_BYTES: u64 = 3 << 20;
const MAX_EVENT_BYTES: u64 = 256 << 20;

pub enum Screenshot {
    Taken {
        media_type: &'static str,
        bytes: Vec<u8>,
    },
    /// A picture cannot be redacted, so one that may show a secret is not kept.
    Withheld,
}

impl Screenshot {
    /// `trace` is what `recording` was read from, and `page` what the test last saw.
    pub fn of(trace: &Path, recording: &Recording, page: Option<&Page>, redactor: &Redactor) -> Option<Self> {
        let bytes = if trace.is_dir() { read(File::open(trace.join(PROBES_FILE)).ok()?) } else { in_trace(trace) }?;
        let media_type = match bytes[..] {
            [0x89, b'P', b'N', b'G', ..] => "image/png",
            [0xFF, 0xD8, 0xFF, ..] => "image/jpeg",
            _ => return None,
        };
        let may_show_secret =
            recording.steps.iter().any(types_secret_openly) || page.is_some_and(|page| shows_secret(page, redactor));
        Some(if may_show_secret { Self::Withheld } else { Self::Taken { media_type, bytes } })
    }

    pub fn data_url(&self) -> Option<String> {
        let Self::Taken { media_type, bytes } = self else { return None };
        Some(format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes)))
    }
}

fn types_secret_openly(step: &Step) -> bool {
    let is_open_field =
        |field: &super::Node| field.role() == Some("textbox") && field.attribute("type") != Some("password");
    !only_looks(&step.action) && step.takes_secret() && step.hits().iter().any(is_open_field)
}

fn shows_secret(page: &Page, redactor: &Redactor) -> bool {
    let is_shown = |element: &super::Node| {
        !matches!(element.tag(), "script" | "style")
            && !matches!(element.attribute("type"), Some("password" | "hidden"))
    };
    let mut texts = page
        .elements()
        .filter(is_shown)
        .map(|element| format!("{} {}", element.own_text(), element.attribute("value").unwrap_or_default()));
    texts.any(|text| !text.trim().is_empty() && redactor.redact(&text) != text)
}

fn read(source: impl Read) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let size = source.take(MAX_BYTES + 1).read_to_end(&mut bytes).ok()?;
    (size as u64 <= MAX_BYTES).then_some(bytes)
}

/// The screenshot that the runner attached, or else the film strip's last frame.
fn in_trace(path: &Path) -> Option<Vec<u8>> {
    let mut archive = ZipArchive::new(BufReader::new(File::open(path).ok()?)).ok()?;
    let (mut attached, mut frame) = (None, None::<(f64, String)>);
    for index in 0..archive.len() {
        let entry = archive.by_index(index).ok()?;
        if !entry.name_raw().ends_with(b".trace") {
            continue;
        }
        let lines = BufReader::new(entry.take(MAX_EVENT_BYTES)).split(b'\n').map_while(Result::ok);
        let telling = lines.filter(|line| memchr::memmem::find(line, b"\"screen").is_some());
        for event in telling.filter_map(|line| serde_json::from_slice::<Value>(&line).ok()) {
            // With several pages open, the one that was opened last is attached last.
            let attachments = event["attachments"].as_array().into_iter().flatten();
            attached =
                attachments.filter(|it| it["name"] == "screenshot").filter_map(entry_of).next_back().or(attached);
            let time = event["timestamp"].as_f64().filter(|_| event["type"] == "screencast-frame");
            frame =
                time.filter(|time| frame.as_ref().is_none_or(|(last, _)| time >= last)).zip(entry_of(&event)).or(frame);
        }
    }
    let mut names = attached.into_iter().chain(frame.map(|(_, name)| name));
    names.find_map(|name| read(archive.by_name(&name).ok()?))
}

/// Before format 9, every file lay in one folder under its hash.
fn entry_of(event: &Value) -> Option<String> {
    event["file"].as_str().map(str::to_owned).or_else(|| Some(format!("resources/{}", event["sha1"].as_str()?)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_sample(name: &str, secrets: &[&str]) -> Screenshot {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/traces/trace-{name}.zip"));
        let (recording, mut redactor) = (Recording::read(&path).unwrap(), Redactor::default());
        redactor.learn(secrets);
        let page = &recording.steps.last().unwrap().sight().unwrap().page;
        Screenshot::of(&path, &recording, Some(page), &redactor).unwrap()
    }

    #[test]
    fn every_format_version_gives_a_picture() {
        assert!(of_sample("fail-01", &[]).data_url().unwrap().starts_with("data:image/png;base64,iVBOR"));
        for name in ["fail-pw1.40", "fail-pw1.48", "fail-pw1.55", "fail-pw1.60"] {
            assert!(of_sample(name, &[]).data_url().is_some(), "{name}");
        }
    }

    #[test]
    fn a_page_that_shows_a_secret_is_withheld() {
        assert!(matches!(of_sample("fail-01", &["Add to cart"]), Screenshot::Withheld));
    }
}
