//! WebdriverIO's selectors by text, such as `=Help`, `button.primary*=Pay` and `aria/Close`.

use crate::base::text::regex;
use std::ops::Range;

pub struct ByText<'a> {
    /// The CSS before the text. With none, a link is meant, or for `aria/` anything.
    pub css: &'a str,
    pub text: Range<usize>,
    pub is_partial: bool,
    pub ignores_case: bool,
    pub is_accessible_name: bool,
}

pub fn by_text(selector: &str) -> Option<ByText<'_>> {
    let found = regex!(r"(?s)^(?:(aria/)|((?:[a-z][a-z0-9-]*)?(?:[.#][\w-]+|\[[^\]]+\])?)(\.)?(\*)?=)(.+)$")
        .captures(selector)?;
    Some(ByText {
        css: found.get(2).map_or("", |css| css.as_str()),
        text: found.get(5)?.range(),
        is_partial: found.get(4).is_some(),
        ignores_case: found.get(3).is_some(),
        is_accessible_name: found.get(1).is_some(),
    })
}
