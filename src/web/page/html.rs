//! Pages from saved HTML.

use super::style::Library;
use super::{Content, MAX_DEPTH, MAX_NODES, NodeId, Page};
use anyhow::{Context, Result, ensure};
use html5ever::tendril::TendrilSink;
use scraper::{ElementRef, Html, HtmlTreeSink};
use std::collections::HashMap;
use std::path::Path;

const MAX_BYTES: u64 = 64 << 20;
/// The parser's time grows with the square of the depth, so the limits are checked as it goes.
const STEP_BYTES: usize = 4096;

fn declared_encoding(html: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    let head = String::from_utf8_lossy(&html[..html.len().min(STEP_BYTES)]);
    let label = crate::base::text::regex!(r#"(?i)<(?:meta[^>]*charset|\?xml[^>]*encoding)\s*=\s*["']?([\w-]+)"#)
        .captures(&head)?;
    encoding_rs::Encoding::for_label(label[1].as_bytes())
        .filter(|it| !it.can_encode_everything() || it.name() == "gb18030")
}

impl Page {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || {
            let bytes = crate::base::files::read_up_to(path, MAX_BYTES)?;
            // A driver's page source is UTF-8, whatever the page says of itself.
            let declared = declared_encoding(&bytes).filter(|_| std::str::from_utf8(&bytes).is_err());
            let html = declared.map_or_else(|| crate::base::text::decode(&bytes).0, |it| it.decode(&bytes).0);
            ensure!(!html.trim().is_empty(), "it is empty");
            let has_tag = crate::base::text::regex!("<[A-Za-z][A-Za-z0-9-]*[ \t\r\n/>]").is_match(&html);
            ensure!(has_tag && !html.chars().take(512).any(|c| c == '\0'), "it is not HTML; give the page's source");
            Self::parse(&html)
        };
        read().with_context(|| format!("cannot read the page {}", path.display()))
    }

    #[cfg(test)]
    pub fn from_html(html: &str) -> Self {
        Self::parse(html).unwrap()
    }

    pub fn parse(html: &str) -> Result<Self> {
        let sink = HtmlTreeSink::new(Html::new_document());
        let (mut parser, mut done) = (html5ever::parse_document(sink, html5ever::ParseOpts::default()), 0);
        while done < html.len() {
            let end = html.ceil_char_boundary(done + STEP_BYTES);
            parser.process(html[std::mem::replace(&mut done, end)..end].into());
            let document = parser.tokenizer.sink.sink.0.borrow();
            let (mut nodes, line) = (document.tree.nodes(), || html[..end].lines().count());
            ensure!(nodes.len() <= MAX_NODES, "by line {} it has more than {MAX_NODES} nodes", line());
            let depth = nodes.next_back().map_or(0, |latest| latest.ancestors().count());
            ensure!(depth <= MAX_DEPTH, "by line {} its elements nest more than {MAX_DEPTH} deep", line());
        }
        let mut page = Self::empty("");
        page.add_element(parser.finish().root_element(), 0, 0);
        page.close(0);
        page.compute_styles();
        Ok(page)
    }

    /// Saved HTML has neither the sheets that it links to, nor the size of its window, nor what scripts did to either.
    fn compute_styles(&mut self) {
        let can_act = self.elements().any(|it| it.tag() == "script" || it.has("popovertarget") || it.has("commandfor"));
        let closed: Vec<NodeId> = self.elements().filter(|it| it.has("popover") && !can_act).map(|it| it.id).collect();
        for id in closed {
            self.computed_mut(id).is_open = Some(false);
        }
        // Libraries that write styles from scripts leave an empty element.
        let may_lack_rules = self.elements().any(|it| it.tag() == "style" && it.child_nodes().next().is_none());
        self.apply_styles(&mut Library::default(), &HashMap::new(), may_lack_rules);
    }

    fn add_element(&mut self, element: ElementRef, parent: NodeId, depth: usize) {
        let tag = element.value().name().to_lowercase();
        let is_template = tag == "template";
        let is_shadow_root = is_template && element.attr("shadowrootmode").is_some();
        let attributes = element.value().attrs().map(|(name, value)| (name.to_lowercase(), value.to_owned()));
        let content = if is_shadow_root { Content::ShadowRoot } else { Content::Element(tag, attributes.collect()) };
        let id = self.open(content, Some(parent));
        // The parser keeps a template's content in a fragment below it, which is no part of the page.
        let holder = match (is_template, is_shadow_root) {
            (true, true) => element.first_child(),
            (true, false) => None,
            (false, _) => Some(*element),
        };
        if depth >= MAX_DEPTH {
            return;
        }
        let Some(holder) = holder else { return };
        // A shadow root comes first, as in recordings, so that a slot is before what it shows.
        let is_root = |node: &scraper::Node| node.as_element().is_some_and(|it| it.attr("shadowrootmode").is_some());
        let roots = holder.children().filter(|child| is_root(child.value()));
        for child in roots.chain(holder.children().filter(|child| !is_root(child.value()))) {
            if let Some(child) = ElementRef::wrap(child) {
                self.add_element(child, id, depth + 1);
            } else if let Some(text) = child.value().as_text() {
                self.open(Content::Text(text.to_string()), Some(id));
            }
        }
        self.close(id);
    }
}
