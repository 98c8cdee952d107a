//! Personal data that pages show, told by its shape: e-mail addresses, and card, bank and identity numbers.
//!
//! No check digit is asked for, since every country has its own and a number may have been cut short.

use super::masked;
use crate::base::text::regex;
use std::ops::Range;

/// The shortest account and identity numbers that are written with digits alone.
const FEWEST_DIGITS: usize = 9;
/// With capital letters among them, as in a passport's number.
const FEWEST_DIGITS_WITH_LETTERS: usize = 6;

pub fn mask_personal(text: &str) -> String {
    let addresses = regex!(r"[\p{L}\d][\p{L}\d._%+-]*(?:@|%40)(?:[\p{L}\d.-]*…|(?:[\p{L}\d-]+\.)+\p{L}{2,})");
    let is_image = |found: &str| regex!(r"@\dx\.\w+$").is_match(found);
    let addresses = addresses.find_iter(text).filter(|found| !is_image(found.as_str())).map(|found| found.range());
    masked(text, addresses.chain(personal_numbers(text)).collect())
}

fn personal_numbers(text: &str) -> Vec<Range<usize>> {
    // Dates, IP addresses and UUIDs come first, so that their digits are no part of a number.
    let numbers = regex!(
        r"(?x)
        (?-u:\b) (?: (?:19|20)\d\d[-./][01]\d[-./][0-3]\d | [0-3]\d[-./][0-3]\d[-./](?:19|20)\d\d
                   | \d{1,3}(?:\.\d{1,3}){3} | [0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12} ) (?-u:\b)
        | (?-u:\b) ( [A-Z]{2}\d\d (?:[\x20\xA0][A-Z\d]{4}){2,7} (?:[\x20\xA0][A-Z\d]{1,3})?
                   | [A-Z]{2} (?:\x20\d\d){3} \x20[A-D]
                   | \d+ (?:[\x20\xA0\u{202F}.-]\d{2,})+
                   | [A-Z\d]{8,34} ) (?-u:\b)"
    );
    let labelled = regex!(
        r"(?i)\b(?:acc(?:oun)?t|card|sort code|routing|passport|licen[cs]e|ssn|tax|national|identity|cv[vc])\b[\p{L} .#:]{0,16}?[ #:](\d[\d -]{4,}\d)"
    );
    let shaped = numbers.captures_iter(text).filter_map(|found| found.get(1)).filter(|it| is_personal(it.as_str()));
    shaped.chain(labelled.captures_iter(text).filter_map(|found| found.get(1))).map(|found| found.range()).collect()
}

fn is_personal(number: &str) -> bool {
    let digits = number.chars().filter(char::is_ascii_digit).count();
    let is_time_or_fraction = regex!(r"^(?:1[5-9]\d{11}|\d+\.\d+)$").is_match(number);
    let fewest = if number.contains(char::is_alphabetic) { FEWEST_DIGITS_WITH_LETTERS } else { FEWEST_DIGITS };
    digits >= fewest && !is_time_or_fraction
}
