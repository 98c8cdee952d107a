//! The parsers of locators, selectors and error messages.

use crate::web::locator::code::{self, Variables};
use crate::web::locator::symptom::Symptom;
use crate::web::locator::{Locator, css, selector, wdio};

pub fn reads_back(text: &str) {
    for locator in [Locator::parse(text), selector::parse(text)] {
        _ = (locator.key(), selector::write(&locator.links));
    }
    _ = crate::web::locator::python::as_script(text);
    _ = (code::parse_calls(text, &mut Variables::default()), code::parse_text(text, &mut Variables::default()));
    // A repair replaces a part by its place.
    for (_, place) in css::parse(text).iter().flatten().flatten().flat_map(|compound| &compound.parts) {
        assert!(text.get(place.clone()).is_some_and(|part| !part.is_empty()), "{place:?}");
    }
    assert!(wdio::by_text(text).is_none_or(|by| text.get(by.text).is_some()));
    if !text.is_empty() && text.len() < 500 {
        let id = css::as_selenium(&format!("#{}", css::escape(text)));
        assert_eq!(id.as_ref().and_then(|link| link.value()), Some(text));
    }
}

pub fn reads_error(error: &str) {
    _ = Symptom::read(error).locator.map(|locator| locator.to_string());
    _ = crate::base::test_id::TestId::parse(error).to_string();
}
