//! What an element says to people, in a form that compares in any language.

use crate::base::text::{regex, words};
use crate::web::page::Node;
use crate::web::relocate::is_field;

/// A text without its case, spacing and punctuation. Signs, currencies and decimal marks stay, as they change a number.
pub fn plain(text: &str) -> String {
    let kept = regex!(r"(?:\B[-−])?\p{Sc}?\d+(?:[.,:/]\d+)*|[\p{L}\p{M}\p{N}]+(?:\+\+|#)?|[\p{Sc}%]");
    // Capitals fold the dotless i and the sharp s, which small letters keep apart.
    let folded = kept.find_iter(text).flat_map(|piece| piece.as_str().chars()).flat_map(char::to_uppercase);
    folded.filter(|c| *c != '\u{fe0f}').map(|c| if c == 'İ' { 'I' } else { c }).collect()
}

/// Its arrows, ticks and emoji.
pub fn decorations(text: &str) -> String {
    regex!(r"[\p{So}\p{Sm}]").find_iter(text).map(|symbol| symbol.as_str()).collect()
}

/// The keys in "Save (Ctrl+S)" are another way to do the same.
fn without_shortcut(text: &str) -> &str {
    let keys = regex!(r"\s[(\[](?i:(?:ctrl|strg|cmd|alt|shift|meta)\s?[+-]|[⌘⌥⇧⌃])[^()]{1,20}[)\]]\s*$");
    keys.find(text).map_or(text, |keys| &text[..keys.start()])
}

/// A decoration may come or go, but a tick may not turn into a cross.
pub fn are_same_words(old: &str, new: &str) -> bool {
    let (old, new) = (without_shortcut(old), without_shortcut(new));
    let (words, before, now) = (plain(old), decorations(old), decorations(new));
    if words.is_empty() {
        return old.trim() == new.trim();
    }
    words == plain(new) && (before.is_empty() || now.is_empty() || before == now)
}

/// A plain text in which every number is alike, for what shows data.
pub fn without_numbers(plain: &str) -> String {
    regex!(r"[-−]?\d+(?:[.,:/]\d+)*").replace_all(plain, "0").into_owned()
}

/// An icon font draws this element's text as a picture.
pub fn is_ligature(element: Node) -> bool {
    element.tag() == "mat-icon" || element.classes().any(|class| regex!("^material-(?:icons|symbols)").is_match(class))
}

/// The three ways in which an element has words. Each is empty where it has none.
#[derive(Debug, Clone, Default)]
pub struct Wording {
    pub text: String,
    label: String,
    /// A placeholder or a tooltip.
    hint: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rewording {
    Same,
    Changed,
    /// One of the two has no words, or neither has.
    Wordless,
}

impl Wording {
    pub fn of(element: Node) -> Self {
        let worded = |text: String| if plain(&text).is_empty() { String::new() } else { text };
        let attribute = |node: Node, names: [&str; 2]| names.iter().find_map(|it| node.attribute(it)).map(String::from);
        let text = if is_field(element) { String::new() } else { worded(shown_text(element)) };
        // An icon's label names the control around it.
        let parts = || std::iter::once(element).chain(element.descendants().take_while(|_| text.is_empty()));
        let label = Some(element.labels().join(" ")).filter(|label| !label.is_empty());
        let drawn = || parts().find(|part| part.tag() == "title").map(|title| title.text().to_owned());
        let label = label.or_else(|| parts().find_map(|part| attribute(part, ["aria-label", "alt"]))).or_else(drawn);
        let hint = attribute(element, ["placeholder", "title"]);
        Self { label: worded(label.unwrap_or_default()), hint: worded(hint.unwrap_or_default()), text }
    }

    /// What a person would call it.
    pub fn main(&self) -> &str {
        self.all().next().unwrap_or_default()
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        [&self.text, &self.label, &self.hint].into_iter().map(String::as_str).filter(|words| !words.is_empty())
    }

    pub fn is_empty(&self) -> bool {
        self.main().is_empty()
    }

    pub fn says(&self, words: &str) -> bool {
        self.all().any(|own| are_same_words(own, words))
    }

    /// Whether all the words of one's text are in the other's.
    pub fn overlaps(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| words(&it.text));
        let is_within = |few: &[String], many: &[String]| !few.is_empty() && few.iter().all(|it| many.contains(it));
        is_within(&own, &others) || is_within(&others, &own)
    }

    pub fn has_same_label(&self, other: &Self) -> bool {
        !self.label.is_empty() && are_same_words(&self.label, &other.label)
    }

    /// Words may move between text, label and hint, so long as neither the text nor the label says something else.
    pub fn compare(&self, new: &Self) -> Rewording {
        if self.is_empty() || new.is_empty() {
            return Rewording::Wordless;
        }
        let differ = |old: &str, new: &str| !old.is_empty() && !new.is_empty() && !are_same_words(old, new);
        let agrees = new.says(self.main()) || self.says(new.main());
        let contradicts = differ(&self.text, &new.text) || differ(&self.label, &new.label);
        if agrees && !contradicts { Rewording::Same } else { Rewording::Changed }
    }
}

/// The text without that of icons, and without what is hidden while the element shows.
fn shown_text(element: Node) -> String {
    let is_picture = |part: Node| is_ligature(part) || matches!(part.tag(), "title" | "desc");
    let is_silent = |part: Node| is_picture(part) || (part.is_hidden() && !element.is_hidden());
    if is_ligature(element) {
        return String::new();
    }
    if !element.descendants().any(is_silent) {
        return element.text().to_owned();
    }
    let (mut text, mut open) = (String::new(), vec![element.child_nodes()]);
    while let Some(children) = open.last_mut() {
        match children.next() {
            None => _ = open.pop(),
            Some(child) if child.is_element() && is_silent(child) => {}
            Some(child) => {
                text.push_str(child.characters().unwrap_or_default());
                open.push(child.child_nodes());
            }
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::are_same_words;

    #[test]
    fn only_case_spacing_punctuation_and_decoration_may_differ() {
        for (old, new) in [
            ("Yes, I'm sure", "Yes I’m sure!"),
            ("Log out", "LOGOUT"),
            ("Kayıt", "KAYIT"),
            ("Weiter", "Weiter →"),
            ("Save", "Save (Ctrl+S)"),
            ("保存する", "保存する。"),
        ] {
            assert!(are_same_words(old, new), "{old}");
        }
        for (old, new) in [
            ("Total: $10.50", "Total: $1050"),
            ("Total: $10", "Total: -$10"),
            ("10 €", "10 $"),
            ("✓ Paid", "✗ Paid"),
            ("कम", "काम"),
            ("C++", "C#"),
            ("Shirt", "Shirt (S)"),
            ("+", "−"),
        ] {
            assert!(!are_same_words(old, new), "{old}");
        }
    }
}
