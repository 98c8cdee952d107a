use super::guard::{SITES, accepts};
use super::locators;
use crate::base::seeded::seeded;
use crate::web::locator::code::{Variables, parse_plain};
use crate::web::locator::symptom::Symptom;
use crate::web::locator::write::Style;
use crate::web::locator::{Link, Locator, Property, Relation, Strategy as By, Text, css};
use proptest::prelude::*;
use proptest::sample::select;

/// What could end a string, open a hole or a comment, or be taken for an escape.
fn hostile_text() -> impl Strategy<Value = String> {
    let pieces = [
        "'",
        "\"",
        "`",
        "\\",
        "${",
        "$",
        "{",
        "}",
        ")",
        "(",
        "/",
        "*/",
        "//",
        ";",
        "\n",
        "\r",
        "\u{2028}",
        "\\u0022",
        "u0022",
        "+",
        ">>",
        "=",
        "[",
        "]",
        "é",
        "😀",
        " ",
        "pay",
        "7",
        "run()",
        "\u{f0000}",
    ];
    prop::collection::vec(select(pieces.to_vec()), 1..6).prop_map(|pieces| pieces.concat())
}

fn text() -> impl Strategy<Value = Text> {
    prop_oneof![
        4 => (hostile_text(), any::<bool>()).prop_map(|(value, exact)| Text::new(value, exact)),
        1 => (r"[a-z]{1,3}(\\d\+|\\/|\[/'\])?", "i?").prop_map(|(source, flags)| Text::Pattern { source, flags }),
    ]
}

fn lookup() -> impl Strategy<Value = Link> {
    prop_oneof![
        hostile_text().prop_map(|value| Link::css(format!("[title={}]", css::quote(&value)))),
        hostile_text().prop_map(|value| Link::GetBy(Property::TestId, Text::Exact(value))),
        (select(&Property::ALL[1..]), text()).prop_map(|(property, text)| Link::GetBy(property, text)),
        prop::option::of(text()).prop_map(|name| Link::role("button", name)),
    ]
}

fn locator() -> impl Strategy<Value = Locator> {
    let relations = select(vec![Relation::Has, Relation::HasNot, Relation::And, Relation::Or]);
    let later = prop_oneof![
        lookup(),
        (-1..4).prop_map(Link::Nth),
        Just(Link::EnterFrame),
        (hostile_text().prop_map(Text::Contains), any::<bool>())
            .prop_map(|(text, negated)| Link::HasText { text, negated }),
        (relations, lookup()).prop_map(|(relation, link)| Link::Nested(relation, link.into())),
    ];
    (lookup(), prop::collection::vec(later, 0..3))
        .prop_map(|(first, later)| Locator::new([vec![first], later].concat()))
}

fn java() -> Style {
    Style {
        quote: '"',
        variables: Variables::default(),
        dialect: crate::suite::source::language::Language::Java.dialect("", "", &[]),
    }
}

/// Sound code for some site, with something put in at any place.
fn reply() -> impl Strategy<Value = String> {
    let sound = prop_oneof![
        locator().prop_map(|it| Style::script().chain(&it.links)),
        locator().prop_map(|it| java().chain(&it.links)),
        hostile_text().prop_map(|text| java().string(&text)),
        select(vec![
            "locator(`#line-${id}`)",
            "By.id(\"line-\" + id)",
            "id = \"buy\"",
            "By.NAME, f'line-{id}'",
            "getByRole('a', { level: 1 })"
        ])
        .prop_map(str::to_owned),
    ];
    (sound, prop::option::weighted(0.7, hostile_text()), any::<prop::sample::Index>()).prop_map(
        |(mut code, more, at)| {
            code.insert_str(code.floor_char_boundary(at.index(code.len() + 1)), &more.unwrap_or_default());
            code
        },
    )
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn a_written_locator_reads_back_in_both_languages(locator in locator()) {
        for code in [Style::script().chain(&locator.links), java().chain(&locator.links)] {
            prop_assert_eq!(parse_plain(&code), Some(locator.clone()), "{}", code);
        }
    }

    #[test]
    fn a_locator_is_read_from_playwrights_call_log(link in lookup(), index in -1..3) {
        let locator = Locator::new(vec![link, Link::Nth(index)]);
        let error = format!("TimeoutError: locator.click: Timeout 30ms exceeded.\r\nCall log:\r\n  - waiting for {locator}\r\n");
        prop_assert_eq!(Symptom::read(&error).locator, Some(locator));
    }

    #[test]
    fn a_selenium_id_survives_its_way_through_css(id in hostile_text()) {
        let link = Link::Selector(By::Id, id);
        prop_assert_eq!(css::as_selenium(&link.as_css().unwrap()), Some(link));
    }

    #[test]
    fn the_parsers_take_any_text(text in reply()) {
        locators::reads_back(&text);
        locators::reads_error(&format!("Element not found: {text}"));
    }
}

#[test]
fn an_accepted_edit_differs_only_inside_the_locator_and_holds_no_other_code() {
    let (accepted, mut runner) =
        (std::cell::RefCell::new([0; SITES.len()]), proptest::test_runner::TestRunner::new(seeded(250)));
    let outcome = runner.run(&reply(), |code| {
        accepted.borrow_mut().iter_mut().enumerate().for_each(|(site, count)| *count += accepts(site, &code));
        Ok(())
    });
    outcome.unwrap();
    // A guard that refused everything would pass too.
    assert!(accepted.borrow().iter().all(|count| *count > 0), "{accepted:?}");
}
