//! What the frameworks' calls make of the strings that they are given.

use super::text::Text;
use super::value::Handle;
use crate::base::text::regex;
use crate::suite::source::files::Place;
use crate::web::locator::Property;
use std::rc::Rc;

/// A string in a chain of lookups.
#[derive(Clone)]
pub struct Term {
    pub meaning: Meaning,
    pub text: Rc<Text>,
    /// A place in the name of the call that took it.
    pub call: Option<Place>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Meaning {
    /// Any string that an error prints as it was given: CSS, XPath, a tag or a link's text.
    Selector,
    Id,
    Name,
    Class,
    Attribute,
    By(Property),
    Role,
    RoleName,
    /// `first()`, `last()` or `nth(…)`.
    Position,
    /// Typed into the page, or compared with it.
    Data,
    Unknown,
}

impl Meaning {
    /// Whether the string is words that a user sees.
    pub fn is_wording(self) -> bool {
        matches!(self, Self::RoleName | Self::By(_)) && self != Self::By(Property::TestId)
    }
}

/// The meaning of argument `index`, of `count` that are not options.
pub fn of_argument(callee: &Handle, index: usize, count: usize) -> Meaning {
    let is_cypress = callee.root == "cy";
    let lookup = match callee.name {
        "contains" if is_cypress => {
            return if index + 1 < count { Meaning::Selector } else { Meaning::By(Property::Text) };
        }
        "byTagAndText" | "withTagAndText" => {
            return if index == 0 { Meaning::Selector } else { Meaning::By(Property::Text) };
        }
        "by" | "byAttribute" if index == 1 => return Meaning::Attribute,
        "get" if is_cypress => Some(Meaning::Selector),
        "name" if !matches!(callee.owner, "By" | "") => None,
        name if acts_on_selector(name, count) && callee.terms.is_empty() && !is_cypress => Some(Meaning::Selector),
        name => of_lookup(name),
    };
    let takes_data = regex!(
        "^(?:assert|verify|should|expect|to[A-Z]|notTo|has[A-Z]|have|is[A-Z]|equal|eq$|contain|include|match|sendKeys|fill|type|press|select|keys|(?:set|add)Value|val$|value|text|exactText|goto|visit|navigate|open)"
    );
    match lookup {
        Some(meaning) if index == 0 => meaning,
        _ if takes_data.is_match(callee.name) => Meaning::Data,
        _ => Meaning::Unknown,
    }
}

/// The meaning of an option's value, in an object or through a Java setter.
pub fn of_option(call: &str, key: &str) -> Option<Meaning> {
    match key {
        "name" if call.ends_with("ByRole") => Some(Meaning::RoleName),
        "hasText" | "hasNotText" => Some(Meaning::By(Property::Text)),
        "has" | "hasNot" => Some(Meaning::Unknown),
        "css" | "xpath" if call.starts_with("findElement") => Some(Meaning::Selector),
        "id" if call.starts_with("findElement") => Some(Meaning::Id),
        _ => None,
    }
}

fn of_lookup(call: &str) -> Option<Meaning> {
    Some(match call {
        "locator"
        | "frameLocator"
        | "$"
        | "$$"
        | "$x"
        | "$$x"
        | "shadow$"
        | "shadow$$"
        | "element"
        | "elements"
        | "find"
        | "findAll"
        | "findBy"
        | "findElement"
        | "findElements"
        | "querySelector"
        | "querySelectorAll"
        | "css"
        | "cssSelector"
        | "xpath"
        | "tagName"
        | "linkText"
        | "partialLinkText"
        | "byCssSelector"
        | "byXpath"
        | "byTagName"
        | "byLinkText"
        | "byPartialLinkText"
        | "children"
        | "closest"
        | "parent"
        | "parents"
        | "siblings"
        | "next"
        | "prev"
        | "filter"
        | "iframe"
        | "locatedBy"
        | "findElementByXPath"
        | "findElementByXpath"
        | "findElementByCssSelector"
        | "findElementByLinkText" => Meaning::Selector,
        "id" | "byId" | "findElementById" => Meaning::Id,
        "name" | "byName" | "findElementByName" => Meaning::Name,
        "className" | "byClassName" | "findElementByClassName" => Meaning::Class,
        "byTitle" | "byValue" => Meaning::Attribute,
        "byText" | "withText" | "setHasText" | "setHasNotText" => Meaning::By(Property::Text),
        "setName" => Meaning::RoleName,
        // Playwright's `getBy…`, and Testing Library's queries.
        _ => match regex!("^(?:get|find|query)(?:All)?By(.+)").captures(call)?.get(1)?.as_str() {
            "Role" => Meaning::Role,
            "LabelText" => Meaning::By(Property::Label),
            "PlaceholderText" => Meaning::By(Property::Placeholder),
            by => Meaning::By(Property::ALL.into_iter().find(|it| it.method().strip_prefix("getBy") == Some(by))?),
        },
    })
}

/// Playwright's `page.click(selector)` and its like.
fn acts_on_selector(call: &str, count: usize) -> bool {
    match call {
        "click" | "dblclick" | "tap" | "check" | "uncheck" | "hover" | "focus" | "isVisible" | "isHidden"
        | "isEnabled" | "isDisabled" | "isChecked" | "isEditable" | "textContent" | "innerText" | "innerHTML"
        | "inputValue" | "waitForSelector" | "$eval" | "$$eval" | "dragAndDrop" => true,
        "fill" | "type" | "press" | "selectOption" | "getAttribute" | "setInputFiles" | "setChecked" => count > 1,
        _ => false,
    }
}

pub fn is_position(call: &str) -> bool {
    matches!(call, "first" | "last" | "nth")
}

/// Whether a call can fail for want of an element.
pub fn acts(callee: &Handle) -> bool {
    let only_builds = of_lookup(callee.name).is_some()
        || is_position(callee.name)
        || matches!(
            callee.name,
            "contentFrame" | "within" | "or" | "and" | "as" | "describe" | "setExact" | "setHas" | "by"
        );
    callee.root == "cy" || callee.name.starts_with("findElement") || !only_builds
}

/// Whether a call is content with finding nothing, and so cannot be the one that failed.
pub fn allows_absence(callee: &Handle, first_argument: Option<&str>) -> bool {
    callee.owner == "not"
        || callee.name.starts_with("notTo")
        || first_argument == Some("not.exist")
        || callee.name.starts_with("invisibilityOf")
        || matches!(callee.name, "toBeHidden" | "isHidden" | "isVisible" | "isExisting" | "exists" | "count")
}

/// Calls whose strings are for people to read.
pub fn is_prose(call: &str) -> bool {
    matches!(
        call,
        "log" | "info" | "debug" | "warn" | "error" | "trace" | "print" | "println" | "step" | "as" | "describe"
    )
}
