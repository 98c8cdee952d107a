//! Which nodes are drawn, given each one's style.

use super::{Computed, Display, Style, Styling, cascade};
use crate::web::page::{Content, Node, Page};

/// What an icon font is taken to draw where its style sheet is not at hand.
pub const SOME_GLYPH: &str = "\u{e000}";

#[derive(Debug, Clone, Copy)]
#[expect(clippy::struct_excessive_bools, reason = "each is inherited in its own way")]
pub struct Rendering {
    display: Display,
    /// False below `display: none`, in a closed `details`, and for what no slot shows.
    is_rendered: bool,
    is_visible: bool,
    is_aria_hidden: bool,
    makes_blocks: bool,
}

const TOP: Rendering = Rendering {
    display: Display::Block,
    is_rendered: true,
    is_visible: true,
    is_aria_hidden: false,
    makes_blocks: false,
};

impl Rendering {
    /// `earlier` has every node before this one.
    fn of(node: Node, earlier: &[Self]) -> Self {
        let Some(parent) = node.parent_node().filter(|_| !node.is_document()) else { return TOP };
        if node.entry().content == Content::ShadowRoot {
            return earlier[parent.id];
        }
        let above = node.slot().and_then(|slot| earlier.get(slot.id)).unwrap_or(&earlier[parent.id]);
        let is_left_out = match parent.tag() {
            _ if parent.shadow_root().is_some() => node.slot().is_none(),
            "details" => !parent.has("open") && node.tag() != "summary",
            _ => parent.is_filled_slot(),
        };
        let (own, is_visible) = if node.is_element() { node.own_style() } else { (Display::Inline, None) };
        let may_be_block = || node.page.styling == Styling::Partial && (node.has("class") || parent.has("class"));
        let is_block = || above.makes_blocks || (may_be_block() && node.page.takes_other_reading());
        let display = if own == Display::Inline && is_block() { Display::Block } else { own };
        Self {
            display,
            is_rendered: above.is_rendered && !is_left_out && own != Display::None && !node.entry().is_hidden_by_style,
            is_visible: is_visible.unwrap_or(above.is_visible),
            is_aria_hidden: earlier[parent.id].is_aria_hidden || node.is_aria_hidden(),
            makes_blocks: if display == Display::Contents { above.makes_blocks } else { display == Display::Container },
        }
    }
}

impl Page {
    /// Whether it is known what the page's style sheets hide.
    pub fn has_all_styles(&self) -> bool {
        self.styling != Styling::Partial
    }
}

impl<'a> Node<'a> {
    pub(in crate::web::page) fn computed(self) -> Option<&'a Computed> {
        self.entry().computed.as_deref()
    }

    fn stored_style(self) -> Option<&'a Style> {
        let computed = self.computed()?;
        computed.other_style.as_ref().filter(|_| self.page.takes_other_reading()).or(computed.style.as_ref())
    }

    fn own_style(self) -> (Display, Option<bool>) {
        let gist = |style: &Style| (style.display, style.is_visible);
        self.stored_style().map_or_else(
            || {
                let (likely, other) = cascade::by_markup(self);
                gist(&other.filter(|_| self.page.takes_other_reading()).unwrap_or(likely))
            },
            gist,
        )
    }

    fn rendering(self) -> Rendering {
        let all = self.page.renderings.get_or_init(|| {
            (0..self.page.entries.len()).fold(Vec::new(), |mut all, id| {
                all.push(Rendering::of(self.page.node(id), &all));
                all
            })
        });
        all[self.id]
    }

    pub(in crate::web::page) fn display(self) -> Display {
        self.rendering().display
    }

    pub(in crate::web::page) fn is_rendered(self) -> bool {
        self.rendering().is_rendered
    }

    /// The texts that styles put before and after its content.
    pub(in crate::web) fn generated(self) -> [&'a str; 2] {
        let may_be_icon =
            self.page.styling == Styling::Partial && self.has("class") && self.child_nodes().next().is_none();
        match self.stored_style().map(|style| [&*style.before, &*style.after]).unwrap_or_default() {
            ["", ""] if may_be_icon && matches!(self.tag(), "i" | "span") && self.page.takes_other_reading() => {
                [SOME_GLYPH, ""]
            }
            texts => texts,
        }
    }

    /// Certainly hidden, by markup or by a style. False does not prove that it shows.
    pub fn is_hidden(self) -> bool {
        let Rendering { is_rendered, is_visible, .. } = self.rendering();
        !is_rendered || !is_visible
    }

    fn is_aria_hidden(self) -> bool {
        self.attribute("aria-hidden").is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// Whether `getByRole` passes over it.
    pub fn is_hidden_from_roles(self) -> bool {
        // A slot has no box that could be invisible.
        let is_hidden = if self.tag() == "slot" { !self.is_rendered() } else { self.is_hidden() };
        is_hidden || self.rendering().is_aria_hidden
    }

    /// It would be hidden from roles even if all around it were shown.
    pub(in crate::web::page) fn hides_itself(self) -> bool {
        let (display, is_visible) = self.own_style();
        display == Display::None
            || is_visible == Some(false)
            || self.is_aria_hidden()
            || self.entry().is_hidden_by_style
    }

    /// What `:visible` asks: it is not hidden, and takes up room.
    pub(in crate::web::page) fn is_visible(self) -> bool {
        if self.is_hidden() {
            return false;
        }
        if self.page.styling == Styling::Measured {
            return !self.computed().is_some_and(|it| it.is_flat);
        }
        let is_drawn = |node: Self| {
            node.characters().is_some_and(|text| !text.trim().is_empty())
                || matches!(node.tag(), "button" | "canvas" | "embed" | "fieldset" | "hr" | "iframe" | "input" | "li")
                || matches!(
                    node.tag(),
                    "meter" | "object" | "progress" | "select" | "svg" | "td" | "textarea" | "video"
                )
        };
        let inside = || {
            let nodes = (self.id..self.entry().end).map(|id| self.page.node(id));
            nodes.take_while(|node| node.page.spend(1)).filter(|node| node.is_rendered())
        };
        // An empty element has the size that a style or an image gives it.
        let may_have_size =
            || self.page.styling != Styling::Plain || inside().any(|it| it.has("style") || it.tag() == "img");
        inside().any(|it| is_drawn(it) || it.is_filled_slot()) || (may_have_size() && !self.page.takes_other_reading())
    }
}
