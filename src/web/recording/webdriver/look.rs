//! What `probes/browser/look.js` says of a document.

use crate::web::page::style::{Display, Style, Styling, generated_text};
use crate::web::page::text::normalized;
use crate::web::page::{Content, MAX_DEPTH, NodeId, Page};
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
    Element(NodeId, String, Vec<(String, String)>, Drawn),
}

/// What the browser computed for an element. It is asked nothing below one that is not displayed.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Drawn {
    display: Option<String>,
    /// Where it differs from the parent's.
    visible: Option<bool>,
    /// It has no width or no height.
    flat: bool,
    /// The `content` and the `display` of each.
    before: Option<(String, String)>,
    after: Option<(String, String)>,
    /// A field's, where it differs from the markup's.
    value: Option<String>,
    /// A link's, where it differs from the markup's.
    text: Option<String>,
}

impl Drawn {
    /// Only what the markup does not tell is kept.
    fn add_to(self, page: &mut Page, id: NodeId) {
        let (Some(display), node) = (self.display.filter(|it| !it.is_empty()), page.node(id)) else { return };
        let [before, after] = [self.before, self.after].map(|generated| {
            let (content, display) = generated?;
            let text = generated_text(&content, node)?;
            Some(if display == "inline" { text } else { format!(" {text} ") })
        });
        let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
        let style = Style { display: Display::named(&display), is_visible: self.visible, before, after };
        let is_flat = self.flat;
        let style = style.adds_to(node).then_some(style);
        if style.is_some() || is_flat || self.text.is_some() {
            let computed = page.computed_mut(id);
            (computed.style, computed.is_flat) = (style, is_flat);
            computed.drawn_text = self.text.as_deref().map(normalized);
        }
        if let Some(value) = self.value {
            page.edit(id, &value);
        }
    }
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
            let (parent, content, drawn) = match item {
                Item::Text(parent, text) => (parent, Content::Text(text), Drawn::default()),
                Item::Element(parent, tag, _, drawn) if tag == "#document" => (parent, Content::Document, drawn),
                Item::Element(parent, tag, _, drawn) if tag == "#shadow-root" => (parent, Content::ShadowRoot, drawn),
                Item::Element(parent, tag, attributes, drawn) => {
                    let attributes = attributes.into_iter().map(|(name, value)| (name.to_lowercase(), value));
                    (parent, Content::Element(tag.to_lowercase(), attributes.collect()), drawn)
                }
            };
            let depth = open.iter().rposition(|id| *id == parent).filter(|depth| *depth < MAX_DEPTH)?;
            open.drain(depth + 1..).for_each(|id| page.close(id));
            let id = page.open(content, Some(parent));
            drawn.add_to(&mut page, id);
            open.push(id);
        }
        for id in open {
            page.close(id);
        }
        page.styling = Styling::Measured;
        Some(page)
    }
}
