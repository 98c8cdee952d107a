//! An element's role: the one that it declares, or else the one that HTML gives it.

use crate::web::page::Node;
use std::collections::HashSet;
use std::sync::LazyLock;

static ROLES: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    "alert alertdialog application article banner blockquote button caption cell checkbox code columnheader combobox \
     complementary contentinfo definition deletion dialog directory document emphasis feed figure form generic grid \
     gridcell group heading img insertion link list listbox listitem log main mark marquee math menu menubar menuitem \
     menuitemcheckbox menuitemradio meter navigation none note option paragraph presentation progressbar radio \
     radiogroup region row rowgroup rowheader scrollbar search searchbox separator slider spinbutton status strong \
     subscript superscript switch tab table tablist tabpanel term textbox time timer toolbar tooltip tree treegrid \
     treeitem"
        .split(' ')
        .collect()
});

pub(super) fn is_presentational(role: &str) -> bool {
    matches!(role, "none" | "presentation")
}

impl<'a> Node<'a> {
    pub fn role(self) -> Option<&'a str> {
        match self.declared_role() {
            Some(role) if !is_presentational(role) || !self.insists_on_role(true) => Some(role),
            _ => self.native_role().map(|role| self.inherited_presentation().unwrap_or(role)),
        }
    }

    /// The first word of `role` that is one.
    fn declared_role(self) -> Option<&'static str> {
        self.attribute("role")?.split_whitespace().find_map(|word| ROLES.get(&*word.to_lowercase()).copied())
    }

    /// What can be focused or is described for assistive technology cannot be mere presentation.
    fn insists_on_role(self, counts_label: bool) -> bool {
        let is_global = |name: &str| match name.strip_prefix("aria-") {
            Some("label" | "labelledby") => counts_label,
            Some(
                "atomic" | "busy" | "controls" | "current" | "describedby" | "details" | "dropeffect" | "flowto"
                | "grabbed" | "hidden" | "keyshortcuts" | "live" | "owns" | "relevant" | "roledescription",
            ) => true,
            _ => false,
        };
        let takes_focus = match self.tag() {
            "button" | "details" | "input" | "select" | "textarea" => true,
            "a" | "area" if self.has("href") => true,
            _ => self.attribute("tabindex").is_some_and(|index| index.trim().parse::<i32>().is_ok()),
        };
        (takes_focus && !self.is_disabled_control()) || self.attributes().iter().any(|(name, _)| is_global(name))
    }

    /// The parts of a table or a list that is only there for layout have no role either.
    fn inherited_presentation(self) -> Option<&'static str> {
        let owner = |part: &Self| {
            part.parent().filter(|whole| {
                matches!(
                    (part.tag(), whole.tag()),
                    ("li", "ol" | "ul")
                        | ("dd" | "dt", "dl" | "div")
                        | ("div", "dl")
                        | ("td" | "th", "tr")
                        | ("tr", "thead" | "tbody" | "tfoot")
                        | ("tr" | "thead" | "tbody" | "tfoot", "table")
                )
            })
        };
        std::iter::successors(owner(&self), owner).find_map(|whole| {
            whole.declared_role().filter(|role| is_presentational(role) && !whole.insists_on_role(*role == "none"))
        })
    }

    fn native_role(self) -> Option<&'a str> {
        let is_labelled = || self.has("aria-label") || self.has("aria-labelledby");
        let is_decoration = || self.attribute("title").is_none_or(str::is_empty) && !self.insists_on_role(true);
        Some(match self.tag() {
            "a" | "area" if self.has("href") => "link",
            "input" => return self.input_role(),
            "select" if self.is_list_box() => "listbox",
            "select" => "combobox",
            "datalist" => "listbox",
            "textarea" => "textbox",
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => "heading",
            "img" if self.attribute("alt") == Some("") && is_decoration() => "presentation",
            "img" | "svg" => "img",
            "ul" | "ol" | "menu" => "list",
            "li" => "listitem",
            "dt" | "dfn" => "term",
            "dd" => "definition",
            "html" => "document",
            "nav" => "navigation",
            "aside" => "complementary",
            "header" if !self.is_in_section() => "banner",
            "footer" if !self.is_in_section() => "contentinfo",
            "form" if is_labelled() => "form",
            "section" if is_labelled() => "region",
            "fieldset" | "details" | "optgroup" => "group",
            "tr" => "row",
            "td" if matches!(self.table().and_then(Self::declared_role), Some("grid" | "treegrid")) => "gridcell",
            "td" => "cell",
            "th" => return self.header_role(),
            "thead" | "tbody" | "tfoot" => "rowgroup",
            "p" => "paragraph",
            "hr" => "separator",
            "output" => "status",
            "progress" => "progressbar",
            "em" => "emphasis",
            "del" => "deletion",
            "ins" => "insertion",
            "sub" => "subscript",
            "sup" => "superscript",
            tag @ ("article" | "blockquote" | "button" | "caption" | "code" | "dialog" | "figure" | "main" | "mark"
            | "math" | "meter" | "option" | "search" | "strong" | "table" | "time") => tag,
            _ => return None,
        })
    }

    fn is_in_section(self) -> bool {
        self.ancestors().any(|above| match above.attribute("role") {
            Some(role) => matches!(role, "article" | "complementary" | "main" | "navigation" | "region"),
            None => matches!(above.tag(), "article" | "aside" | "main" | "nav" | "section"),
        })
    }

    fn table(self) -> Option<Self> {
        self.ancestors().find(|above| above.tag() == "table")
    }

    /// With no `scope`, a header beside data heads its row.
    fn header_role(self) -> Option<&'static str> {
        let neighbours = [self.siblings().take_while(|it| *it != self).last(), self.later_siblings().next()];
        let is_data = |cell: &Self| cell.tag() == "td" && (!cell.text().is_empty() || cell.children().next().is_some());
        let has_one_row = |table: Self| table.descendants().filter(|it| it.tag() == "tr").nth(1).is_none();
        match self.attribute("scope") {
            Some("row" | "rowgroup") => Some("rowheader"),
            Some("col" | "colgroup") => Some("columnheader"),
            _ if neighbours.iter().flatten().any(is_data) => Some("rowheader"),
            _ if neighbours == [None, None] && self.table().is_some_and(has_one_row) => None,
            _ => Some("columnheader"),
        }
    }

    fn input_role(self) -> Option<&'static str> {
        let has_suggestions = || self.referred("list").next().is_some_and(|list| list.tag() == "datalist");
        Some(match &*self.input_type() {
            "hidden" => return None,
            "button" | "submit" | "reset" | "image" | "file" => "button",
            "checkbox" => "checkbox",
            "radio" => "radio",
            "range" => "slider",
            "number" => "spinbutton",
            "text" | "email" | "search" | "tel" | "url" if has_suggestions() => "combobox",
            "search" => "searchbox",
            _ => "textbox",
        })
    }
}
