//! Playwright's DOM snapshots, in which a node may refer back to an earlier snapshot of its frame.

use crate::page::recording::Sight;
use crate::page::{Content, MAX_DEPTH, NodeId, Page};
use serde_json::Value;
use std::collections::HashMap;
use std::rc::Rc;

/// Back-references let a small trace describe an enormous page.
const MAX_NODES: usize = 2_000_000;

pub enum Tree {
    Text(String),
    Element { tag: String, attributes: Vec<(String, String)>, children: Vec<Rc<Tree>> },
}

/// For each frame, the nodes that each of its snapshots spelt out, children before parents.
#[derive(Default)]
pub struct History(HashMap<String, Vec<Vec<Rc<Tree>>>>);

impl History {
    pub fn add(&mut self, frame: &str, html: Value) -> Option<Rc<Tree>> {
        let earlier = self.0.entry(frame.to_owned()).or_default();
        let mut spelt = Vec::new();
        let root = resolve(html, earlier, &mut spelt);
        earlier.push(spelt);
        root
    }
}

fn resolve(node: Value, earlier: &[Vec<Rc<Tree>>], spelt: &mut Vec<Rc<Tree>>) -> Option<Rc<Tree>> {
    let tree = match node {
        Value::String(text) => Tree::Text(text),
        Value::Array(parts) => {
            let mut parts = parts.into_iter();
            let tag = match parts.next()? {
                Value::String(tag) => tag.to_lowercase(),
                reference => {
                    let number = |index: usize| usize::try_from(reference.get(index)?.as_u64()?).ok();
                    return earlier.get(earlier.len().checked_sub(number(0)?)?)?.get(number(1)?).cloned();
                }
            };
            let attributes = match parts.next() {
                Some(Value::Object(attributes)) => attributes,
                _ => serde_json::Map::new(),
            };
            let attributes = attributes
                .into_iter()
                .filter_map(|(name, value)| Some((name.to_lowercase(), value.as_str()?.to_owned())));
            let children = parts.filter_map(|child| resolve(child, earlier, spelt)).collect();
            Tree::Element { tag, attributes: attributes.collect(), children }
        }
        _ => return None,
    };
    spelt.push(Rc::new(tree));
    spelt.last().cloned()
}

/// Every frame at one moment of one call.
#[derive(Default, Clone)]
pub struct Moment {
    pub url: String,
    pub main: Option<Rc<Tree>>,
    pub frames: HashMap<String, Rc<Tree>>,
}

impl Moment {
    pub fn sight(&self, call_id: &str, test_id_attribute: &str) -> Option<Sight> {
        let mut builder = Builder { moment: self, call_id, page: Page::empty(&self.url), targets: Vec::new() };
        test_id_attribute.clone_into(&mut builder.page.test_id_attribute);
        builder.add(self.main.as_ref()?, 0, 0);
        builder.page.close(0);
        (builder.page.entries.len() < MAX_NODES)
            .then(|| Sight { page: Rc::new(builder.page), targets: builder.targets })
    }
}

struct Builder<'a> {
    moment: &'a Moment,
    call_id: &'a str,
    page: Page,
    targets: Vec<NodeId>,
}

impl Builder<'_> {
    fn add(&mut self, tree: &Tree, parent: NodeId, depth: usize) {
        if depth > MAX_DEPTH || self.page.entries.len() >= MAX_NODES {
            return;
        }
        let (tag, attributes, children) = match tree {
            Tree::Text(text) => {
                self.page.open(Content::Text(text.clone()), Some(parent));
                return;
            }
            Tree::Element { tag, attributes, children } => (tag, attributes, children),
        };
        let attribute = |name: &str| attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str());
        let content = match attribute("__playwright_shadow_root_") {
            Some(_) => Content::ShadowRoot,
            None => Content::Element(tag.clone(), live_attributes(tag, attributes)),
        };
        let id = self.page.open(content, Some(parent));
        // Up to format 8 a marker holds its call's id and stays on the element; later ones are empty and reset.
        if attribute("__playwright_target__").is_some_and(|marker| marker.is_empty() || marker == self.call_id) {
            self.targets.push(id);
        }
        if let Some(frame) = attribute("src").and_then(|src| self.moment.frames.get(src.strip_prefix("/snapshot/")?)) {
            let document = self.page.open(Content::Document, Some(id));
            self.add(frame, document, depth + 1);
            self.page.close(document);
        } else if tag != "template" || attribute("__playwright_shadow_root_").is_some() {
            for child in children {
                self.add(child, id, depth + 1);
            }
        }
        self.page.close(id);
    }
}

/// The page's own attributes, with the recorder's notes on state put back as markup.
fn live_attributes(tag: &str, recorded: &[(String, String)]) -> Vec<(String, String)> {
    let unchecked = recorded.iter().any(|(name, value)| name == "__playwright_checked_" && value == "false");
    let live = recorded.iter().filter_map(|(name, value)| match name.as_str() {
        "__playwright_checked_" if value == "true" => Some(("checked".to_owned(), String::new())),
        "__playwright_dialog_open_" => Some(("open".to_owned(), String::new())),
        "checked" if unchecked => None,
        "src" if matches!(tag, "iframe" | "frame") => None,
        _ if name.starts_with("__playwright") => None,
        _ => Some((name.clone(), value.clone())),
    });
    live.collect()
}
