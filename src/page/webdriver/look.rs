//! What `probes/browser/look.js` says of a document.

use crate::page::{Content, MAX_DEPTH, NodeId, Page};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Look {
    pub time: f64,
    pub url: String,
    pub is_top: bool,
    /// Names the page, whose nodes come only with its first look.
    pub page: String,
    nodes: Option<Vec<Item>>,
    pub targets: Vec<NodeId>,
    /// Since the last look: when each started, what asked for it, its address and its status.
    pub loads: Vec<(f64, String, String, i64)>,
    /// The page's own requests that have ended since the last look, and those that are still open.
    #[serde(default)]
    pub calls: Vec<Call>,
    pub errors: Vec<(f64, String)>,
    pub cookies: String,
}

#[derive(Deserialize)]
pub struct Call {
    pub url: String,
    pub started: f64,
    pub ended: Option<f64>,
    pub status: i64,
    #[serde(default)]
    pub body: String,
}

/// Each starts with its parent's number, counted from 1 below the document.
#[derive(Deserialize)]
#[serde(untagged)]
enum Item {
    Text(NodeId, String),
    Element(NodeId, String, Vec<(String, String)>, bool),
}

impl Look {
    /// From the driver's answer to the script.
    pub fn parse(answer: &str) -> Option<Self> {
        let answer: serde_json::Value = serde_json::from_str(answer).ok()?;
        serde_json::from_str(answer.pointer("/value/description")?.as_str()?).ok()
    }

    /// `None` also for a list that is no tree in document order.
    pub fn take_page(&mut self) -> Option<Page> {
        let (mut page, mut open) = (Page::empty(&self.url), vec![0]);
        for item in self.nodes.take()? {
            let (parent, content, is_hidden) = match item {
                Item::Text(parent, text) => (parent, Content::Text(text), false),
                Item::Element(parent, tag, _, _) if tag == "#document" => (parent, Content::Document, false),
                Item::Element(parent, tag, _, _) if tag == "#shadow-root" => (parent, Content::ShadowRoot, false),
                Item::Element(parent, tag, attributes, is_hidden) => {
                    let attributes = attributes.into_iter().map(|(name, value)| (name.to_lowercase(), value));
                    (parent, Content::Element(tag.to_lowercase(), attributes.collect()), is_hidden)
                }
            };
            let depth = open.iter().rposition(|id| *id == parent).filter(|depth| *depth < MAX_DEPTH)?;
            open.drain(depth + 1..).for_each(|id| page.close(id));
            let id = page.open(content, Some(parent));
            page.entries[id].is_hidden_by_style = is_hidden;
            open.push(id);
        }
        for id in open {
            page.close(id);
        }
        Some(page)
    }
}
