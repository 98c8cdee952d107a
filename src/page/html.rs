//! Pages from saved HTML.

use super::{Content, MAX_DEPTH, NodeId, Page};
use anyhow::{Context, Result};
use scraper::{ElementRef, Html};
use std::path::Path;

impl Page {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).with_context(|| format!("cannot read the page {}", path.display()))?;
        Ok(Self::from_html(&crate::text::decode(&bytes).0))
    }

    pub fn from_html(html: &str) -> Self {
        let mut page = Self::empty("");
        page.add_element(Html::parse_document(html).root_element(), 0, 0);
        page.close(0);
        page
    }

    fn add_element(&mut self, element: ElementRef, parent: NodeId, depth: usize) {
        let tag = element.value().name().to_lowercase();
        let is_template = tag == "template";
        let is_shadow_root = is_template && element.attr("shadowrootmode").is_some();
        let attributes = element.value().attrs().map(|(name, value)| (name.to_lowercase(), value.to_owned()));
        let content = if is_shadow_root { Content::ShadowRoot } else { Content::Element(tag, attributes.collect()) };
        let id = self.open(content, Some(parent));
        // The parser keeps a template's content in a fragment below it, which is no part of the page.
        let holder = if is_template { element.first_child().filter(|_| is_shadow_root) } else { Some(*element) };
        let Some(holder) = holder.filter(|_| depth < MAX_DEPTH) else { return };
        for child in holder.children() {
            if let Some(child) = ElementRef::wrap(child) {
                self.add_element(child, id, depth + 1);
            } else if let Some(text) = child.value().as_text() {
                self.open(Content::Text(text.to_string()), Some(id));
            }
        }
        self.close(id);
    }
}
