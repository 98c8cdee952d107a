//! Tells the ids and classes that a build or a framework made up from those that a person chose.

use crate::base::text::{regex, words};
use crate::web::page::{Node, Page};

/// Fewer characters than this are an abbreviation rather than a hash.
const SHORTEST_HASH: usize = 5;
/// No word is this long and spelt with a to f and digits alone.
const SHORTEST_HEX_HASH: usize = 8;
/// Random characters seldom give a longer run of letters in one case.
const LONGEST_RUN_IN_A_HASH: usize = 3;
/// People put a number at the end of a name, and not all through it.
const TURNS_IN_A_HASH: usize = 3;
const UUID_DIGITS: usize = 32;

/// Whether the next build or the next page load will make the value up anew.
pub fn is_generated(value: &str) -> bool {
    // Shapes first; then the libraries whose counters and hashes have no telling shape.
    let shape = regex!(r"^\d+$|[:«_][rR]\w{1,3}[:»_]|=$");
    let library = regex!(
        r"^(?:css|sc|jss|jsx|emotion|svelte|styled|makeStyles)-\w*[\dA-Z]|^(?:ember|jss|yui|gwt-uid-|ext-|mui-|radix-|headlessui-|rc[_-]|react-|cdk-|mat-\w+-|ng-|_ng|j_id|pn_id|el-id|ui-id|downshift-)\S*\d"
    );
    shape.is_match(value)
        || library.is_match(value)
        || stable_part(value).is_some()
        || value.split(|c: char| !c.is_ascii_alphanumeric()).any(is_random)
        || regex!(r"\d{4,}").find_iter(value).any(|number| !is_year(number.as_str()))
}

/// The numbers that stand apart in a value, as in `input-23`. They may count renders, rows or records.
pub fn counters(value: &str) -> impl Iterator<Item = &str> {
    let is_number = |piece: &&str| !piece.is_empty() && piece.bytes().all(|byte| byte.is_ascii_digit());
    value.split(|c: char| !c.is_alphanumeric()).filter(is_number).filter(|number| !is_year(number))
}

fn is_year(number: &str) -> bool {
    regex!(r"^(?:19|20)\d\d$").is_match(number)
}

/// Whether letters and digits, or the two cases, alternate as they do in a hash and not in a name.
fn is_random(piece: &str) -> bool {
    let turns = |differ: fn(u8, u8) -> bool| piece.as_bytes().windows(2).filter(|it| differ(it[0], it[1])).count();
    let digit_turns = turns(|a, b| a.is_ascii_digit() != b.is_ascii_digit());
    let has_no_word = || words(piece).iter().all(|word| word.len() <= LONGEST_RUN_IN_A_HASH);
    let is_hex = || piece.bytes().all(|byte| byte.is_ascii_hexdigit()) && digit_turns > 0;
    piece.is_ascii()
        && piece.len() >= SHORTEST_HASH
        && (digit_turns >= TURNS_IN_A_HASH
            || (digit_turns == 2 && has_no_word())
            || (turns(|a, b| a.is_ascii_lowercase() && b.is_ascii_uppercase()) >= 2 && has_no_word())
            || (piece.len() >= SHORTEST_HEX_HASH && is_hex()))
}

/// The name that a person gave a class to which a bundler added a hash.
pub fn stable_part(class: &str) -> Option<&str> {
    // Vite writes `_total_k3d9a_41`.
    if let Some(found) = regex!(r"^_([A-Za-z][\w-]*?)_[a-z\d]{5,6}_\d+$").captures(class) {
        return Some(found.get(1)?.as_str());
    }
    // Webpack writes `Cart_total__x9Qz1`, where BEM has a plain word.
    let found = regex!(r"^([A-Za-z][\w-]*?)(?:_{2,3}|--)([\w-]{5,6})$").captures(class)?;
    let (name, end) = (found.get(1)?.as_str(), found.get(2)?.as_str());
    let is_word = regex!(r"^[A-Z]?[a-z]+(?:[A-Z-][a-z]{2,})?(?:-?\d{1,2})?$|^[a-z-]+$").is_match(end);
    (!is_word).then_some(name)
}

/// What outlasts a build of a class: all of it, its name without the hash, or nothing.
pub fn without_hash(class: &str) -> &str {
    stable_part(class).unwrap_or(if is_generated(class) { "" } else { class })
}

/// The pieces of a value that are not random.
pub fn steady_pieces(value: &str) -> impl Iterator<Item = &str> {
    let is_uuid =
        |piece: &str| piece.len() >= UUID_DIGITS && piece.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit());
    let pieces = value.split(['/', '=', '&']).filter(move |piece| !is_uuid(piece));
    pieces.flat_map(|piece| piece.split(|c: char| !c.is_alphanumeric())).filter(|it| !it.is_empty() && !is_random(it))
}

/// Whether a value of one run's page is nowhere on another run's of the same page, whatever its shape.
pub fn differs_between_runs(value: &str, other_run: &Page) -> bool {
    !other_run.elements().flat_map(Node::attributes).any(|(_, own)| own.contains(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn made_up_values_are_told_from_chosen_ones() {
        for value in [
            "css-1q2w3e",
            "sc-bdVaJa",
            ":r1:",
            "ember123",
            "Button_root__3xK9a",
            "mui-12",
            "row-48213",
            "Zm9vYmFy=",
            "_shortageLabel_capz4_113",
            "pn_id_12",
        ] {
            assert!(is_generated(value), "{value}");
        }
        for value in [
            "id_password1",
            "col-md-6",
            "addToCart",
            "oauth2-login",
            "h1",
            "address2",
            "step2Button",
            "pay-2026",
            "card__title",
            "mdc-button__label",
            "btn--large",
        ] {
            assert!(!is_generated(value), "{value}");
        }
    }

    #[test]
    fn a_hashed_class_keeps_the_name_that_its_author_wrote() {
        assert_eq!(stable_part("_shortageLabel_capz4_113"), Some("shortageLabel"));
        assert_eq!(stable_part("Cart_total__x9Qz1"), Some("Cart_total"));
        assert_eq!(stable_part("cart__total"), None);
        assert_eq!(counters("input-23 oauth2 fees-2026").collect::<Vec<_>>(), ["23"]);
    }
}
