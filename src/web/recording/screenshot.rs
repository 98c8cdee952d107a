//! The picture of a failing page, from a Playwright trace or a probe's folder.

use crate::base::secrets::Redactor;
use crate::web::page::{Node, Page};
use crate::web::recording::{Recording, Step};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use zip::ZipArchive;

/// In a recording's folder.
pub const FILE_NAME: &str = "screenshot.png";
const MAX_BYTES: u64 = 3 << 20;
const MAX_NODES_A_SECRET: usize = 100;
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
        let bytes = if trace.is_dir() { read(File::open(trace.join(FILE_NAME)).ok()?) } else { in_trace(trace) }?;
        let media_type = match bytes[..] {
            [0x89, b'P', b'N', b'G', ..] => "image/png",
            [0xFF, 0xD8, 0xFF, ..] => "image/jpeg",
            _ => return None,
        };
        // The picture may be of a later moment than the miss, and one with no page behind it cannot be checked.
        let last = recording.steps.iter().rev().find_map(|step| Some(&*step.sight()?.page));
        let may_show_secret = page.or(last).is_none()
            || page.into_iter().chain(last).any(|page| shows_secret(page, redactor))
            || recording.steps.iter().any(|step| types_secret_openly(step, redactor));
        Some(if may_show_secret { Self::Withheld } else { Self::Taken { media_type, bytes } })
    }

    pub fn data_url(&self) -> Option<String> {
        let Self::Taken { media_type, bytes } = self else { return None };
        Some(format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes)))
    }
}

fn is_open(field: Node) -> bool {
    !matches!(&*field.input_type(), "password" | "hidden")
}

fn types_secret_openly(step: &Step, redactor: &Redactor) -> bool {
    let typed = ["value", "text"].into_iter().filter_map(|key| step.parameters[key].as_str());
    let is_secret = || typed.into_iter().any(|text| redactor.count(text) > 0) || step.takes_secret();
    let is_text_field =
        |field: &Node| matches!(field.role(), Some("textbox" | "searchbox" | "spinbutton" | "combobox"));
    !step.action.only_looks() && is_secret() && step.hits().iter().any(|field| is_text_field(field) && is_open(*field))
}

fn shows_secret(page: &Page, redactor: &Redactor) -> bool {
    let is_secret = |text: &str| redactor.redact(text) != text;
    let values = || {
        let filled = page.field_values.iter().filter(|(_, value)| !value.is_empty());
        filled.map(|(id, value)| (page.node(*id), value.as_str())).filter(|(field, _)| is_open(*field))
    };
    let shows = |element: Node| {
        let attributes = ["value", "placeholder", "alt"].into_iter().filter_map(|name| element.attribute(name));
        // A secret may be spread over several elements, as a code is over its boxes.
        let is_short = element.entry().end - element.id <= MAX_NODES_A_SECRET;
        attributes.chain(element.generated()).any(is_secret)
            || is_secret(&element.own_text())
            || (is_short && is_secret(element.text()))
    };
    values().any(|(field, value)| field.holds_secret() || is_secret(value))
        || is_secret(&values().map(|(_, value)| value).filter(|value| value.len() == 1).collect::<String>())
        || page.elements().filter(|element| is_open(*element)).any(shows)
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
            let time = if event["type"] == "screencast-frame" { event["timestamp"].as_f64() } else { None };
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
        assert!(matches!(of_sample("fail-01", &["Mug"]), Screenshot::Withheld));
    }

    #[test]
    fn a_secret_is_seen_wherever_a_page_draws_it() {
        let mut redactor = Redactor::default();
        redactor.learn(["7391"]);
        for (html, is_shown) in [
            ("<p>PIN <b>7</b><b>3</b><b>9</b><b>1</b></p>", true),
            ("<input placeholder=7391>", true),
            ("<input name=api_key value=unknown readonly>", true),
            ("<style>p::after{content:'7391'}</style><p>", true),
            ("<input type=password value=7391><p>Order 173915</p>", false),
        ] {
            assert_eq!(shows_secret(&Page::from_html(html), &redactor), is_shown, "{html}");
        }
        let mut boxes = Page::from_html("<input><input><input><input>");
        let fields: Vec<_> = boxes.elements().filter(|it| it.tag() == "input").map(|it| it.id).collect();
        for (field, digit) in fields.into_iter().zip(["7", "3", "9", "1"]) {
            boxes.edit(field, digit);
        }
        assert!(shows_secret(&boxes, &redactor) && !serde_json::to_string(&boxes).unwrap().contains("\"7\""));
    }
}
