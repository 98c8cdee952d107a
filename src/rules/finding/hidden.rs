//! Why an element that is on the page cannot be used, and which control would show it.

use crate::base::text::clip;
use crate::rules::judge::{Reason, Refusal, Wording};
use crate::web::page::{Node, Page};

/// The attributes by which a control names what it opens.
const POINTERS: [&str; 6] = ["aria-controls", "aria-owns", "href", "data-target", "data-bs-target", "popovertarget"];
/// Those by which it only says that it opens something.
const TOGGLES: [&str; 4] = ["aria-haspopup", "aria-expanded", "data-toggle", "data-bs-toggle"];

pub fn refusal(element: Node) -> Refusal {
    let told =
        behind(element).unwrap_or_else(|| format!("The element is on the page, but hidden: {}", element.as_code()));
    Reason::ElementHidden.because(told)
}

/// In words, if a menu, a tab or a fold hides the element.
pub fn behind(element: Node) -> Option<String> {
    let hidden =
        std::iter::once(element).chain(element.ancestors()).filter(|it| it.is_hidden() || it.tag() == "details");
    let control = hidden.filter_map(opener).find(|control| !control.is_hidden())?;
    let wording = Wording::of(control);
    let name = if wording.is_empty() { control.as_code() } else { format!("\"{}\"", clip(wording.main(), 60)) };
    Some(format!(
        "The element moved behind a menu or a tab. Add a step that opens {name} first.\n{}",
        element.summary()
    ))
}

/// For an element that is not on the page: the new tab or menu item that has the title of its section.
pub fn section_opener<'a>(before: Node, page: &'a Page) -> Option<Node<'a>> {
    let is_heading = |it: &Node| it.role() == Some("heading") && !it.is_hidden();
    let title = std::iter::once(before).chain(before.ancestors()).find_map(|it| it.descendants().find(is_heading))?;
    let has_title = |it: &Node| !it.is_hidden() && Wording::of(*it).says(title.text());
    let is_opener = |it: &Node| matches!(it.role(), Some("tab" | "menuitem")) && has_title(it);
    let is_new = !before.page.elements().any(|it| is_opener(&it));
    page.elements().find(is_opener).filter(|_| is_new && !page.elements().any(|it| is_heading(&it) && has_title(&it)))
}

pub fn behind_opener(control: Node) -> Refusal {
    let name = clip(Wording::of(control).main(), 60);
    Reason::ElementHidden
        .because(format!("The element's section moved behind a menu or a tab. Add a step that opens \"{name}\" first."))
}

fn opener(panel: Node) -> Option<Node> {
    if panel.tag() == "details" {
        return panel.children().find(|it| it.tag() == "summary" && panel.attribute("open").is_none());
    }
    let points_at_it = |control: &Node| {
        let mut named = POINTERS.iter().filter_map(|name| control.attribute(name)).flat_map(str::split_whitespace);
        !control.is_hidden() && named.any(|id| Some(id.trim_start_matches('#')) == panel.attribute("id"))
    };
    let labels_it = |control: &Node| {
        control.attribute("id").is_some_and(|id| panel.attribute("aria-labelledby") == Some(id))
            && matches!(control.role(), Some("tab" | "button" | "link"))
    };
    let toggles = |control: &Node| TOGGLES.iter().any(|name| control.attribute(name).is_some());
    let beside = || panel.siblings().filter(|it| it.id < panel.id).last().filter(toggles);
    panel.page.elements().find(|it| points_at_it(it) || labels_it(it)).or_else(beside)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn told(html: &str) -> String {
        let page = Page::from_html(html);
        let detail = refusal(page.elements().find(|it| it.tag() == "input").unwrap()).detail;
        detail.lines().next().unwrap().to_owned()
    }

    #[test]
    fn the_control_that_shows_a_hidden_element_is_named() {
        for html in [
            "<a href='#setup'>Setup</a><a href='#code'>Code</a><div id='setup' hidden><p><input></p></div>",
            "<b role='tab' id='t'>Setup</b><p>Text</p><div aria-labelledby='t' hidden><input></div>",
            "<button aria-haspopup='menu'>Setup</button><ul style='display:none'><li><input></li></ul>",
            "<details><summary>Setup</summary><input></details>",
        ] {
            assert!(told(html).ends_with("Add a step that opens \"Setup\" first."), "{html}");
        }
        assert!(told("<button>Save</button><div hidden><input></div>").contains("on the page, but hidden"));
    }
}
