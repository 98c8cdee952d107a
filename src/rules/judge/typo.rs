//! Tells a slip of the hand from another word.

use crate::base::text::words;

/// Any slip in a shorter word, or in a shorter name as a whole, makes another word too often.
const SHORTEST_WORD: usize = 3;
const SHORTEST_WHOLE: usize = 4;
/// In a shorter name, a letter more or less makes another word too often.
const SHORTEST_NAME: usize = 6;
/// People read more words than developers use, so a text needs a longer one.
const SHORTEST_TEXT: usize = 8;
/// A word's first letters are where languages deny it or turn it round.
const PREFIX: usize = 2;

/// Whether one word of `old` is a mistyped word of `new`, and the rest is the same.
/// `known` are the words of the test's own code, which would not share the slip.
pub fn is_typo(old: &str, new: &str, is_text: bool, known: &[String]) -> bool {
    let (old, new) = (words(old), words(new));
    let mut differing = old.iter().zip(&new).filter(|(was, is)| was != is);
    let (Some((was, is)), None, true) = (differing.next(), differing.next(), old.len() == new.len()) else {
        return false;
    };
    // In other scripts one character is a word, or a whole syllable.
    let is_spelt = |word: &str| word.chars().all(char::is_lowercase);
    if !is_spelt(was) || !is_spelt(is) || strsim::osa_distance(was, is) != 1 || known.contains(was) {
        return false;
    }
    let (typed, meant): (Vec<char>, Vec<char>) = (was.chars().collect(), is.chars().collect());
    let at = typed.iter().zip(&meant).take_while(|(a, b)| a == b).count();
    let longer = if typed.len() > meant.len() { &typed } else { &meant };
    let is_plural = at + 1 == longer.len() && longer[at] == 's';
    let is_long =
        if is_text { longer.len() >= SHORTEST_TEXT && at + 1 < longer.len() } else { longer.len() >= SHORTEST_NAME };
    match typed.len() == meant.len() {
        _ if longer.len() < SHORTEST_WORD || new.concat().chars().count() < SHORTEST_WHOLE => false,
        _ if known.contains(is) => true,
        true => strsim::levenshtein(was, is) == 2 || (at > PREFIX && longer.len() >= SHORTEST_TEXT && !is_text),
        false => (at > 0 && longer[at] == longer[at - 1]) || (at >= PREFIX && is_long && !is_plural),
    }
}

#[cfg(test)]
mod tests {
    use super::is_typo;

    #[test]
    fn a_slip_is_told_from_another_word() {
        for (old, new, is_text) in [
            ("usernmae", "username", false),
            ("Pasword", "Password", true),
            ("usrname", "username", false),
            ("Chekout", "Checkout", true),
        ] {
            assert!(is_typo(old, new, is_text, &[]), "{old}");
        }
        for (old, new) in [
            ("Senden", "Spenden"),
            ("Export", "Expert"),
            ("Включить", "Выключить"),
            ("plan-a", "plan-b"),
            ("row-12", "row-21"),
            ("保存する", "保留する"),
            ("account", "accounts"),
        ] {
            assert!(!is_typo(old, new, true, &[]), "{old}");
        }
        assert!(!is_typo("add-to-cert", "add-to-cart", false, &[]));
        assert!(is_typo("add-to-cert", "add-to-cart", false, &["cart".to_owned()]));
    }
}
