//! Builds a page from Playwright's DOM snapshots.

use super::history::{History, SnapshotId, Tree};
use crate::web::page::style::{Library, Viewport};
use crate::web::page::{Content, MAX_DEPTH, MAX_NODES, NodeId, Page};
use crate::web::recording::Sight;
use std::collections::HashMap;
use std::rc::Rc;

/// Back-references let a small trace describe an enormous page.
const MAX_TEXT_BYTES: usize = 64 << 20;

/// Every frame at one moment of one call.
#[derive(Default)]
pub struct Moment {
    pub url: String,
    pub main: Option<SnapshotId>,
    pub frames: Vec<(String, SnapshotId)>,
    pub viewports: HashMap<SnapshotId, Viewport>,
    /// Whether the format tells which popovers are open.
    pub marks_popovers: bool,
}

impl Moment {
    pub fn sight(
        &self,
        history: &mut History,
        library: &mut Library,
        call_id: &str,
        test_id_attribute: &str,
    ) -> Option<Sight> {
        history.start_page();
        let main = history.get(self.main?)?;
        let page = Page::empty(&self.url);
        let mut builder = Builder {
            moment: self,
            history,
            call_id,
            page,
            targets: Vec::new(),
            viewports: HashMap::new(),
            visits: 0,
            bytes: 0,
        };
        builder.viewports.extend(self.viewports.get(&self.main?).map(|size| (0, *size)));
        test_id_attribute.clone_into(&mut builder.page.test_id_attribute);
        builder.add(&main.root, 0, 0)?;
        builder.page.close(0);
        builder.page.apply_styles(library, &builder.viewports, false);
        Some(Sight { page: Rc::new(builder.page), targets: builder.targets })
    }
}

struct Builder<'a> {
    moment: &'a Moment,
    history: &'a mut History,
    call_id: &'a str,
    page: Page,
    targets: Vec<NodeId>,
    /// By document.
    viewports: HashMap<NodeId, Viewport>,
    visits: usize,
    bytes: usize,
}

impl Builder<'_> {
    /// `None` when the page is beyond the limits: half a page would show elements as gone.
    fn add(&mut self, tree: &Tree, parent: NodeId, depth: usize) -> Option<()> {
        self.visits += 1;
        if depth > MAX_DEPTH || self.visits > MAX_NODES || self.bytes > MAX_TEXT_BYTES {
            return None;
        }
        let (tag, attributes, children) = match tree {
            Tree::Text(text) => {
                self.bytes += text.len();
                self.page.open(Content::Text(text.clone()), Some(parent));
                return Some(());
            }
            Tree::Earlier(snapshot, index) => {
                let snapshot = self.history.get(*snapshot)?;
                return snapshot.spelt.get(*index).map_or(Some(()), |tree| self.add(tree, parent, depth));
            }
            Tree::Element { tag, attributes, children } => (tag, attributes, children),
        };
        self.bytes += tag.len() + attributes.iter().map(|(name, value)| name.len() + value.len()).sum::<usize>();
        let attribute = |name: &str| attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str());
        if let Some(adopted) = attribute("__playwright_style_sheet_") {
            self.page.written_sheets.push((parent, adopted.to_owned()));
            return Some(());
        }
        let content = match attribute("__playwright_shadow_root_") {
            Some(_) => Content::ShadowRoot,
            None => Content::Element(tag.clone(), live_attributes(tag, attributes)),
        };
        let id = self.page.open(content, Some(parent));
        let written =
            attribute("value").unwrap_or(if attribute("__playwright_checked_").is_some() { "on" } else { "" });
        if let Some(value) = attribute("__playwright_value_").filter(|value| *value != written) {
            self.page.edit(id, value);
        }
        if attribute("popover").is_some() && self.moment.marks_popovers {
            self.page.computed_mut(id).is_open = Some(attribute("__playwright_popover_open_").is_some());
        }
        // Up to format 8 a marker holds its call's id and stays on the element; later ones are empty and reset.
        if attribute("__playwright_target__").is_some_and(|marker| marker.is_empty() || marker == self.call_id) {
            self.targets.push(id);
        }
        let frame = attribute("src").and_then(|src| src.strip_prefix("/snapshot/"));
        let frame = frame.and_then(|frame| self.moment.frames.iter().rfind(|(name, _)| name == frame));
        if let Some((frame, snapshot)) = frame.and_then(|(_, snapshot)| Some((self.history.get(*snapshot)?, snapshot)))
        {
            let document = self.page.open(Content::Document, Some(id));
            self.viewports.extend(self.moment.viewports.get(snapshot).map(|size| (document, *size)));
            self.add(&frame.root, document, depth + 2)?;
            self.page.close(document);
        } else if tag != "template" || attribute("__playwright_shadow_root_").is_some() {
            children.iter().try_for_each(|child| self.add(child, id, depth + 1))?;
        }
        self.page.close(id);
        Some(())
    }
}

/// The page's own attributes, with the recorder's notes on state put back as markup.
fn live_attributes(tag: &str, recorded: &[(String, String)]) -> Vec<(String, String)> {
    let is_noted = |note: &str| recorded.iter().any(|(name, _)| name == note);
    let live = recorded.iter().filter_map(|(name, value)| match name.as_str() {
        "__playwright_checked_" if value == "true" => Some(("checked".to_owned(), String::new())),
        "__playwright_selected_" if value == "true" => Some(("selected".to_owned(), String::new())),
        "__playwright_dialog_open_" => Some(("open".to_owned(), String::new())),
        "checked" if is_noted("__playwright_checked_") => None,
        "selected" if is_noted("__playwright_selected_") => None,
        "src" if matches!(tag, "iframe" | "frame") => None,
        _ if name.starts_with("__playwright") => None,
        _ => Some((name.clone(), value.clone())),
    });
    live.collect()
}
