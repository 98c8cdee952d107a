//! The request that a plain form's button sends, which the markup tells without a trial.

use crate::web::page::Node;
use crate::web::recording::route;
use std::collections::BTreeSet;

/// Where the button posts, what it adds itself, and the names of the fields that go with it.
pub fn request_of(button: Node) -> Option<String> {
    let kind = button.attribute("type").unwrap_or(if button.tag() == "button" { "submit" } else { "" });
    if !matches!(button.tag(), "button" | "input") || !kind.eq_ignore_ascii_case("submit") {
        return None;
    }
    let form = match button.attribute("form") {
        Some(id) => button.page.elements().find(|it| it.attribute("id") == Some(id))?,
        None => button.ancestors().find(|it| it.tag() == "form")?,
    };
    // A form that does not say `post` is sent by a script, which may do anything.
    let method = button.attribute("formmethod").or_else(|| form.attribute("method"))?;
    let fields: BTreeSet<&str> = form.descendants().filter(|it| is_filled_in(*it)).filter_map(name_of).collect();
    // The values of hidden fields are never saved, and in a form with no others they are the whole request.
    if !method.eq_ignore_ascii_case("post") || fields.is_empty() {
        return None;
    }
    let action = button.attribute("formaction").or_else(|| form.attribute("action")).filter(|it| !it.is_empty());
    let target = action.map_or_else(|| route(&button.page.url), str::to_owned);
    let own = name_of(button).map(|name| (name, button.attribute("value")));
    let scripts = [button.attribute("onclick"), form.attribute("onsubmit")];
    Some(format!("{target} {own:?} {fields:?} {scripts:?}"))
}

fn name_of(element: Node<'_>) -> Option<&str> {
    element.attribute("name").filter(|name| !name.is_empty())
}

fn is_filled_in(element: Node) -> bool {
    matches!(element.tag(), "input" | "select" | "textarea")
        && !matches!(element.attribute("type"), Some("hidden" | "submit" | "button" | "reset" | "image"))
}
