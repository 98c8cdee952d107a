//! The states that `getByRole` can ask for.

use crate::web::page::Node;

impl Node<'_> {
    /// In lower case, and empty for what is no `input`.
    pub(in crate::web) fn input_type(self) -> String {
        if self.tag() == "input" { self.attribute("type").unwrap_or("text").to_lowercase() } else { String::new() }
    }

    fn aria(self, name: &str) -> Option<String> {
        self.attribute(name).map(str::to_lowercase)
    }

    /// Whether it is marked as disabled, or lies in something that is.
    pub fn is_disabled(self) -> bool {
        self.has("disabled") || self.is_disabled_control() || self.is_declared_disabled()
    }

    pub(in crate::web::page) fn is_disabled_control(self) -> bool {
        let disables = |above: Self| match above.tag() {
            "optgroup" => above.has("disabled"),
            "fieldset" if above.has("disabled") && above.tree() == self.tree() => {
                !above.children().find(|child| child.tag() == "legend").is_some_and(|legend| legend.contains(self))
            }
            _ => false,
        };
        self.can_be_disabled() && (self.has("disabled") || self.ancestors().any(disables))
    }

    pub(in crate::web::page) fn can_be_disabled(self) -> bool {
        matches!(self.tag(), "button" | "fieldset" | "input" | "optgroup" | "option" | "select" | "textarea")
    }

    fn is_declared_disabled(self) -> bool {
        let mut line = std::iter::once(self).chain(self.ancestors());
        line.find_map(|node| node.aria("aria-disabled")?.parse().ok()).unwrap_or(false)
    }

    pub(super) fn is_list_box(self) -> bool {
        self.has("multiple") || self.attribute("size").and_then(|size| size.parse::<u32>().ok()) > Some(1)
    }

    /// Of a `select`. A drop-down list with no choice made shows its first.
    pub(super) fn selected_options(self) -> Vec<Self> {
        let options = || self.descendants().filter(|it| it.tag() == "option");
        let marked = options().filter(|option| option.has("selected"));
        if self.is_list_box() {
            return marked.collect();
        }
        marked.last().or_else(|| options().find(|option| !option.has("disabled"))).into_iter().collect()
    }

    pub(in crate::web::page) fn is_selected_option(self) -> bool {
        match self.ancestors().find(|above| above.tag() == "select") {
            Some(list) => self.page.spend(list.entry().end - list.id) && list.selected_options().contains(&self),
            None => self.has("selected"),
        }
    }

    /// The state as `getByRole` spells it, and empty if the element has none. `None` for a key that is no state.
    pub(in crate::web::page) fn state(self, key: &str) -> Option<String> {
        let declared = |name| self.aria(name).filter(|it| it == "true" || it == "mixed").unwrap_or("false".to_owned());
        Some(match key {
            "checked" if matches!(&*self.input_type(), "checkbox" | "radio") => self.has("checked").to_string(),
            "checked" => declared("aria-checked"),
            "pressed" => declared("aria-pressed"),
            "selected" if self.tag() == "option" => self.is_selected_option().to_string(),
            "selected" => declared("aria-selected"),
            "expanded" => self.aria("aria-expanded").map(|it| (it == "true").to_string()).unwrap_or_default(),
            "disabled" => {
                let is_control = self.tag() != "fieldset" && self.is_disabled_control();
                (is_control || (self.is_declared_disabled() && self.role().is_some_and(is_operable))).to_string()
            }
            "level" => {
                let native = self.tag().strip_prefix('h').filter(|level| level.parse::<u8>().is_ok());
                native.or(self.attribute("aria-level")).unwrap_or_default().trim().to_owned()
            }
            _ => return None,
        })
    }
}

fn is_operable(role: &str) -> bool {
    "application button checkbox columnheader combobox grid gridcell group link listbox menu menubar menuitem \
     menuitemcheckbox menuitemradio option radio radiogroup row rowheader scrollbar searchbox separator slider \
     spinbutton switch tab tablist textbox toolbar tree treegrid treeitem"
        .split(' ')
        .any(|known| known == role)
}
