//! What styles do to visibility and names: as a probe saw it, or as worked out from the page's style sheets.
//!
//! Where a saved page cannot tell, as with `:hover`, an element has two styles. The likely one shows what may be
//! shown, and a locator whose matches differ between the two has no known result.

mod cascade;
mod declaration;
mod library;
mod media;
mod rendering;
mod sheet;

pub(in crate::web) use declaration::generated_text;
pub(in crate::web) use library::Library;
pub(in crate::web) use media::Viewport;
pub(in crate::web) use rendering::Rendering;

use super::Node;
use serde::{Deserialize, Serialize};

/// How much of a page's styles is known.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::web) enum Styling {
    /// A style sheet was not at hand, or the page was stored before any were applied.
    #[default]
    Partial,
    Whole,
    /// It has no style sheet.
    Plain,
    /// A probe asked the browser.
    Measured,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::web) enum Display {
    #[default]
    Inline,
    /// Any other box, which sets its text apart in a name.
    Block,
    /// A flex or grid container, whose children are all blocks.
    Container,
    Contents,
    None,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::web) struct Style {
    pub display: Display,
    /// `None` inherits it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub is_visible: Option<bool>,
    /// The text of `::before`, with spaces around it if it is a block.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub before: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub after: String,
}

/// What is known of an element beyond its markup.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::web) struct Computed {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub style: Option<Style>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_style: Option<Style>,
    /// A probe found it to have no width or no height.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_flat: bool,
    /// Whether a popover is open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub is_open: Option<bool>,
    /// A field holds something other than its markup says.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_edited: bool,
    /// A link's text as it is drawn, where that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drawn_text: Option<String>,
}

impl Computed {
    pub fn map_strings(&self, change: impl Fn(&str) -> String) -> Self {
        let mut mapped = self.clone();
        let styles = mapped.style.iter_mut().chain(&mut mapped.other_style);
        for text in styles.flat_map(|it| [&mut it.before, &mut it.after]).chain(&mut mapped.drawn_text) {
            *text = change(text);
        }
        mapped
    }
}

impl Display {
    pub fn named(value: &str) -> Self {
        match value {
            "none" => Self::None,
            "contents" => Self::Contents,
            "inline" | "inline flow" | "initial" | "unset" => Self::Inline,
            _ if value.contains("flex") || value.contains("grid") => Self::Container,
            _ => Self::Block,
        }
    }

    /// By the browser's own style sheet.
    fn by_default(node: Node) -> Self {
        match node.tag() {
            _ if node.has("hidden") => Self::None,
            "dialog" if !node.has("open") && !node.has("popover") => Self::None,
            "base" | "datalist" | "head" | "link" | "meta" | "noscript" | "script" | "style" | "template" | "title" => {
                Self::None
            }
            "slot" => Self::Contents,
            "address" | "article" | "aside" | "blockquote" | "body" | "button" | "caption" | "center" | "dd"
            | "details" | "dialog" | "div" | "dl" | "dt" | "fieldset" | "figcaption" | "figure" | "footer" | "form"
            | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "header" | "hgroup" | "hr" | "html" | "input" | "legend"
            | "li" | "main" | "menu" | "meter" | "nav" | "ol" | "optgroup" | "option" | "p" | "pre" | "progress"
            | "search" | "section" | "select" | "summary" | "table" | "tbody" | "td" | "text" | "textarea"
            | "tfoot" | "th" | "thead" | "tr" | "ul" => Self::Block,
            _ if node.has("popover") => Self::Block,
            _ => Self::Inline,
        }
    }
}

impl Style {
    /// Whether an element needs it stored, since its markup alone would give another.
    pub fn adds_to(&self, node: Node) -> bool {
        let (likely, other) = cascade::by_markup(node);
        other.is_some() || likely != *self
    }
}
