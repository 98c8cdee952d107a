//! Finds the style sheets of each document and shadow root of a page.

use super::Styling;
use super::sheet::Sheet;
use crate::base::text::regex;
use crate::web::page::{Node, NodeId, Page};
use std::collections::HashMap;
use std::rc::Rc;
use url::Url;

/// For one element, which also ends imports that go round in a circle.
const MAX_IMPORTS: usize = 64;
const MAX_PARSED_BYTES: usize = 32 << 20;

/// The style sheets at hand. The pages of one trace share it, so that each sheet is parsed once.
#[derive(Default)]
pub struct Library {
    /// By address; `None` for one that a script has changed.
    files: HashMap<String, Option<Rc<str>>>,
    /// By the text of a `style` element, since a trace's pages leave that attribute out.
    media: HashMap<String, String>,
    parsed: HashMap<String, Rc<Sheet>>,
    parsed_bytes: usize,
}

/// A sheet, and the media queries under which it was brought in.
pub struct Use {
    pub sheet: Rc<Sheet>,
    pub media: Vec<String>,
}

impl Library {
    pub fn add_file(&mut self, address: &str, css: &str) {
        self.files.entry(address.to_owned()).or_insert_with(|| Some(css.into()));
    }

    pub fn distrust(&mut self, address: &str) {
        self.files.insert(address.to_owned(), None);
    }

    /// Notes which `style` elements of a document's source are only for some media.
    pub fn add_document(&mut self, html: &str) {
        let styles =
            regex!(r#"(?i:<style\s(?:[^>]*?\s)?media\s*=\s*)(?:"([^"]*)"|'([^']*)'|([a-z]+))[^>]*>((?s:.*?))</"#);
        for found in styles.captures_iter(html) {
            let media = (1..=3).find_map(|group| found.get(group)).map_or("", |it| it.as_str());
            self.media.insert(crate::base::text::squash(&found[4]), media.to_owned());
        }
    }

    /// By document or shadow root, in the order in which they cascade. `written` has the sheets that the page spells
    /// out, by their `style` element or by the root that adopted them.
    pub(super) fn sheets_of(
        &mut self,
        page: &Page,
        written: &[(NodeId, String)],
    ) -> (HashMap<NodeId, Vec<Use>>, Styling) {
        let links = page.elements().filter(|it| is_sheet_link(*it)).map(|link| (link, None));
        let mut owners: Vec<_> = written.iter().map(|(id, css)| (page.node(*id), Some(css))).chain(links).collect();
        owners.sort_by_key(|(owner, _)| (!matches!(owner.tag(), "style" | "link"), owner.id));
        let (mut by_tree, mut bases, mut is_whole) = (HashMap::<_, Vec<Use>>::new(), HashMap::new(), true);
        for (owner, css) in owners {
            let base = bases.entry(owner.document().id).or_insert_with(|| base_of(owner.document())).as_ref();
            let noted = || self.media.get(&crate::base::text::squash(css.filter(|_| !self.media.is_empty())?)).cloned();
            let media = Vec::from_iter(owner.attribute("media").map(str::to_owned).or_else(noted));
            let (uses, mut imports) = (by_tree.entry(owner.tree().id).or_default(), MAX_IMPORTS);
            is_whole &= match css {
                Some(css) => self.add(css, base, media, uses, &mut imports),
                None => self.import(owner.attribute("href").unwrap_or_default(), base, media, uses, &mut imports),
            };
        }
        let styling = match (is_whole, by_tree.is_empty()) {
            (false, _) => Styling::Partial,
            (true, false) => Styling::Whole,
            (true, true) => Styling::Plain,
        };
        (by_tree, styling)
    }

    /// Whether all of it could be read.
    fn import(
        &mut self,
        address: &str,
        base: Option<&Url>,
        media: Vec<String>,
        uses: &mut Vec<Use>,
        left: &mut usize,
    ) -> bool {
        let Some(mut address) = Url::options().base_url(base).parse(address).ok().filter(|_| *left > 0) else {
            return false;
        };
        *left -= 1;
        address.set_fragment(None);
        let css = self.files.get(address.as_str()).cloned().flatten();
        css.is_some_and(|css| self.add(&css, Some(&address), media, uses, left))
    }

    fn add(
        &mut self,
        css: &str,
        base: Option<&Url>,
        media: Vec<String>,
        uses: &mut Vec<Use>,
        left: &mut usize,
    ) -> bool {
        let sheet = self.parse(css);
        let mut is_whole = !sheet.is_incomplete;
        for (address, condition) in &sheet.imports {
            let is_media = !condition.starts_with("layer") && !condition.starts_with("supports");
            let media = media.iter().chain([condition]).cloned().collect();
            is_whole &= is_media && self.import(address, base, media, uses, left);
        }
        uses.push(Use { sheet, media });
        is_whole
    }

    fn parse(&mut self, css: &str) -> Rc<Sheet> {
        if let Some(known) = self.parsed.get(css) {
            return known.clone();
        }
        // A sheet that scripts add to is a new one on every page.
        if self.parsed_bytes > MAX_PARSED_BYTES {
            (self.parsed, self.parsed_bytes) = (HashMap::new(), 0);
        }
        self.parsed_bytes += css.len();
        self.parsed.entry(css.to_owned()).or_insert(Rc::new(Sheet::parse(css))).clone()
    }
}

fn is_sheet_link(element: Node) -> bool {
    let is =
        |kind: &str| element.attribute("rel").unwrap_or_default().split(' ').any(|it| it.eq_ignore_ascii_case(kind));
    element.tag() == "link" && is("stylesheet") && !is("alternate") && !element.has("disabled")
}

fn base_of(document: Node) -> Option<Url> {
    let base = document.descendants().find(|it| it.tag() == "base").and_then(|base| base.attribute("href"));
    Url::parse(base.unwrap_or(&document.page.url)).ok()
}
