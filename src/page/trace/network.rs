//! A trace's requests, and the shapes of the JSON that answered them.

use super::{MAX_ADDRESS, string};
use crate::page::recording::{MAX_BODY_BYTES, Recording, Request, RequestKind};
use crate::secrets;
use crate::text::clip;
use serde_json::Value;
use std::io::Read;

const MAX_BODIES: usize = 500;

/// The bodies that are still to be read: the index of each request, and the name of its file.
#[derive(Default)]
pub struct Bodies {
    answers: Vec<(usize, String)>,
    payloads: Vec<(usize, String)>,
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
        if let Some(file) = file.filter(|_| kind == RequestKind::Data && self.answers.len() < MAX_BODIES) {
            self.answers.push(named(&file));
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
