//! A trace's requests, the shapes of the JSON that answered them, and its style sheets.

use super::{MAX_ADDRESS, string};
use crate::base::secrets;
use crate::base::text::clip;
use crate::web::page::style::Library;
use crate::web::recording::{MAX_BODY_BYTES, Recording, Request, RequestKind};
use serde_json::Value;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::Read;
use std::rc::Rc;

const MAX_BODIES: usize = 500;
const MAX_STYLE_BYTES: u64 = 32 << 20;

/// The bodies that are still to be read.
#[derive(Default)]
pub struct Bodies {
    /// The index of each request for data, and the name of its file.
    answers: Vec<(usize, String)>,
    /// The same for what requests sent.
    payloads: Vec<(usize, String)>,
    /// The names of files, by address.
    sheets: BTreeMap<String, String>,
    documents: BTreeMap<String, String>,
    failed_sheets: Vec<String>,
    /// Pages are built after the whole trace is read, and take their style sheets from here.
    pub library: Rc<RefCell<Library>>,
}

impl Bodies {
    pub fn add_request(&mut self, entry: &Value, recording: &mut Recording) {
        let headers = entry.pointer("/request/headers").and_then(Value::as_array).into_iter().flatten();
        let mut destinations = headers.filter(|header| string(header, "/name").eq_ignore_ascii_case("sec-fetch-dest"));
        recording.secrets.extend(["request", "response"].into_iter().flat_map(|side| secrets::values_in(&entry[side])));
        // Older formats lack the resource type; the browser's own header tells the same.
        let kind = match entry["_resourceType"].as_str().or_else(|| Some(string(destinations.next()?, "/value"))) {
            Some("document" | "iframe") => RequestKind::Document,
            Some("xhr" | "fetch" | "empty") | None => RequestKind::Data,
            Some("script") => RequestKind::Script,
            Some(_) => RequestKind::Asset,
        };
        let filled = |pointer| Some(clip(string(entry, pointer), MAX_ADDRESS)).filter(|text| !text.is_empty());
        let (started, status) =
            (entry["_monotonicTime"].as_f64().unwrap_or_default(), entry["response"]["status"].as_i64());
        let (status, failure) = (status.unwrap_or(-1), filled("/response/_failureText"));
        let index = recording.requests.len();
        let named = |file: &str| (index, file.rsplit(['/', '\\']).next().unwrap_or_default().to_owned());
        let file = filled("/response/content/_file").or_else(|| filled("/response/content/_sha1"));
        let file = file.map(|file| file.rsplit(['/', '\\']).next().unwrap_or_default().to_owned());
        let (address, is_css) =
            (string(entry, "/request/url"), string(entry, "/response/content/mimeType").contains("css"));
        match file {
            // The browser had no such sheet either.
            _ if entry["_resourceType"] == "stylesheet" && (status >= 400 || failure.is_some()) => {
                self.failed_sheets.push(address.to_owned());
            }
            Some(file) if is_css => drop(self.sheets.insert(address.to_owned(), file)),
            Some(file) if kind == RequestKind::Document => drop(self.documents.insert(address.to_owned(), file)),
            Some(file) if kind == RequestKind::Data && self.answers.len() < MAX_BODIES => {
                self.answers.push((recording.requests.len(), file));
            }
            _ => {}
        }
        let file = filled("/request/postData/_file").or_else(|| filled("/request/postData/_sha1"));
        self.payloads.extend(file.filter(|_| self.payloads.len() < MAX_BODIES).as_deref().map(named));
        // A request that the test's end cut off has a time too.
        let is_over = status > 0 || failure.as_ref().is_some_and(|it| !it.contains("ABORTED"));
        recording.requests.push(Request {
            method: string(entry, "/request/method").to_owned(),
            redirect: filled("/response/redirectURL"),
            ended: if is_over { started + entry["time"].as_f64().unwrap_or_default().max(0.0) } else { f64::INFINITY },
            failure,
            is_mocked: entry["_wasFulfilled"] == true || entry["_wasAborted"] == true,
            ..Request::new(filled("/request/url").unwrap_or_default(), status, kind, started)
        });
        recording.requests[index].take_payload(string(entry, "/request/postData/text").as_bytes());
    }

    /// `open` is given a file's name, and `read` its content.
    pub fn read(self, recording: &mut Recording, mut open: impl FnMut(&str, &mut dyn FnMut(&mut dyn Read))) {
        let (mut library, mut room) = (self.library.borrow_mut(), MAX_STYLE_BYTES);
        let mut text_of = |name: &str| {
            let mut bytes = Vec::new();
            open(name, &mut |file| _ = file.take(room).read_to_end(&mut bytes));
            room -= bytes.len() as u64;
            (room > 0 && !bytes.is_empty()).then(|| crate::base::text::decode(&bytes).0.into_owned())
        };
        for (address, name) in &self.sheets {
            if let Some(css) = text_of(name) {
                library.add_file(address, &css);
            }
        }
        for address in self.failed_sheets.iter().filter(|address| !self.sheets.contains_key(*address)) {
            library.add_file(address, "");
        }
        for html in self.documents.values().filter_map(|name| text_of(name)) {
            library.add_document(&html);
        }
        recording.weight += MAX_STYLE_BYTES - room;
        let answers = self.answers.into_iter().map(|it| (it, Request::take_body as fn(&mut Request, &[u8])));
        for ((index, name), take) in answers.chain(self.payloads.into_iter().map(|it| (it, Request::take_payload as _)))
        {
            open(&name, &mut |file| {
                let mut bytes = Vec::new();
                if file.take(MAX_BODY_BYTES).read_to_end(&mut bytes).is_ok() {
                    take(&mut recording.requests[index], &bytes);
                }
            });
        }
    }
}
