//! Signs that an element's meaning has changed. They rest on word lists, so they only ever speak against an edit.

use super::handles::Handle;
use super::wording::Wording;
use crate::base::text::{regex, words};
use crate::web::page::Node;
use crate::web::recording::route;
use crate::web::relocate::generated::without_hash;
use crate::web::relocate::{is_presentational, naming_words};

/// Words that deny, words that widen, and words that destroy. One that comes or goes turns the meaning.
const TURNING_WORDS: [&str; 3] = [
    r"(?i)\b(?:not|no|never|without|cannot|nicht|kein\w*|ohne|pas|sans|non|jamais|sin|nunca|não|sem|niet|geen|nie|bez|не|нет|без|değil|لا|عدم|नहीं)\b|n['’]t\b|ない|ません|不|未|않|안 ",
    r"(?i)\b(?:all|every\w*|alles?|tou[st]|toutes|tod[oa]s?|tutt[ieo]|wszystk\w+|вс[её]|tüm\w*|الكل|सभी)\b|すべて|全て|全部|所有|모두|전체",
    r"(?i)\b(?:delete|remove|erase|discard|cancel|reject|decline|löschen|entfernen|verwerfen|abbrechen|stornieren|ablehnen|supprimer|annuler|refuser|eliminar|borrar|cancelar|rechazar|usuń|anuluj|удалить|отмен\w+|sil|iptal|حذف|إلغاء)\b|削除|删除|取消|삭제|취소",
];
/// Each pair is of two words, or of two starts of otherwise equal words.
const OPPOSITES: &str = "in/out on/off up/down in/up show/hide open/close start/stop allow/block allow/deny next/previous \
    next/back yes/no more/less min/max asc/desc in/de im/ex en/dis an/ab ein/aus auf/zu в/вы в/от /un /de /dis /dés /dé /des /ent \
    /не /раз /от";

/// Whether the new words seem to say the opposite of the old ones, or much more.
pub fn turns_meaning(old: &str, new: &str) -> bool {
    static PATTERNS: std::sync::LazyLock<Option<regex::RegexSet>> =
        std::sync::LazyLock::new(|| regex::RegexSet::new(TURNING_WORDS).ok());
    let turning = |text: &str| PATTERNS.iter().flat_map(|set| set.matches(text)).collect::<Vec<_>>();
    let (before, now) = (words(old), words(new));
    let are_opposite = |a: &str, b: &str| {
        let mut pairs = OPPOSITES.split_whitespace().filter_map(|pair| pair.split_once('/'));
        pairs.any(|(one, other)| a.strip_prefix(one).is_some_and(|rest| b.strip_prefix(other) == Some(rest)))
    };
    let mut lost = before.iter().filter(|word| !now.contains(word));
    let gained: Vec<&String> = now.iter().filter(|word| !before.contains(word)).collect();
    turning(&words_apart(old)) != turning(&words_apart(new))
        || lost.any(|was| gained.iter().any(|is| are_opposite(was, is) || are_opposite(is, was)))
}

/// As "Tickets" may become "All tickets" in a menu, where a link only shows a page.
pub fn only_widens_a_view(link: Node, old: &str, new: &str) -> bool {
    let is_in_menu = link.ancestors().any(|it| it.role() == Some("navigation"));
    let without_all = regex::Regex::new(TURNING_WORDS[1]).map(|all| all.replace_all(new, "").into_owned());
    let destroys = regex::Regex::new(TURNING_WORDS[2]).is_ok_and(|it| it.is_match(new));
    is_in_menu && !destroys && without_all.is_ok_and(|rest| words(&rest) == words(old))
}

/// An identifier's words are joined by marks that a word boundary does not see.
fn words_apart(text: &str) -> String {
    regex!(r"(\p{Ll})(\p{Lu})|_").replace_all(text, "$1 $2").into_owned()
}

/// Whether every number is still there, in its order and with its sign and currency.
pub fn keeps_numbers(old: &str, new: &str) -> bool {
    let number = regex!(r"(?:\B[-−])?\p{Sc}? ?\d+(?:[.,:/]\d+)*(?: ?[%\p{Sc}])?");
    let mut remaining = number.find_iter(new);
    number.find_iter(old).all(|wanted| remaining.any(|own| own.as_str().trim() == wanted.as_str().trim()))
}

/// Any control may report that it was used, so such a request says nothing of which one it was.
pub fn may_be_tracking(request: &str) -> bool {
    regex!(r"(?i)/(?:events?|track(?:ing)?|analytics|telemetry|metrics|logs?|collect|beacon|stats|rum)\b")
        .is_match(request)
}

/// "Finish" and "Discard" may lead to one page. What tells them apart is that they are styled as other buttons.
pub fn is_another_button(old: Node, new: Node) -> bool {
    let is_styled = |it: Node| it.tag() == "a" && it.classes().any(|class| matches!(class, "btn" | "button"));
    let is_named = [Handle::TestId, Handle::Id].iter().any(|handle| handle.on(old).is_some());
    is_styled(old) && is_styled(new) && !is_named && old.classes().any(|class| new.classes().all(|it| it != class))
}

/// A toggle that says something else because it is in its other state.
pub fn is_in_other_state(old: Node, new: Node) -> bool {
    ["aria-pressed", "aria-checked", "aria-expanded", "data-state"]
        .iter()
        .any(|name| old.attribute(name).zip(new.attribute(name)).is_some_and(|(old, new)| old != new))
}

/// Whether what developers call the element says the opposite now, whatever people read on it.
pub fn has_turned_name(old: Node, new: Node) -> bool {
    let differing = [Handle::TestId, Handle::Id].into_iter().filter_map(|handle| handle.on(old).zip(handle.on(new)));
    let shown = Wording::of(old);
    let with_words = |name: &str| format!("{} {name}", shown.main());
    differing.into_iter().any(|(before, now)| turns_meaning(&with_words(&before), &with_words(&now)))
}

/// Whether a link leads to a place that has nothing in common with the old one.
pub fn leads_elsewhere(old: Node, new: Node) -> bool {
    let [before, now] = [old, new].map(|it| Handle::LinkTarget.of(it).map(|target| route(target.trim_start())));
    let is_named_in =
        |path: &str, other: &str| path.rsplit('/').find(|it| *it != ":id").is_none_or(|end| other.contains(end));
    before.zip(now).is_some_and(|(before, now)| !is_named_in(&before, &now) && !is_named_in(&now, &before))
}

/// Whether a word of what developers call the element gave way to another, as from `edit-item` to `delete-item`.
pub fn has_other_name(old: Node, new: Node) -> bool {
    let handles = |element: Node| -> Vec<String> {
        [Handle::TestId, Handle::Id, Handle::FieldName].iter().filter_map(|handle| handle.on(element)).collect()
    };
    let classes = |element: Node| -> Vec<String> {
        element.classes().map(without_hash).filter(|class| !is_presentational(class)).map(str::to_owned).collect()
    };
    let all_words = |names: &[String]| names.iter().flat_map(|name| naming_words(name)).collect::<Vec<_>>();
    let is_replaced = |before: &[String], now: &[String]| {
        let (before, now) = (all_words(before), all_words(now));
        before.iter().any(|word| !now.concat().contains(word)) && now.iter().any(|word| !before.concat().contains(word))
    };
    match (handles(old), handles(new)) {
        (before, now) if before.is_empty() || now.is_empty() => is_replaced(&classes(old), &classes(new)),
        (before, now) => is_replaced(&before, &now),
    }
}

#[cfg(test)]
mod tests {
    use super::turns_meaning;

    #[test]
    fn a_denial_an_opposite_or_a_wider_reach_turns_the_meaning() {
        for (old, new) in [
            ("Delete photos", "Delete all photos"),
            ("Konto löschen", "Konto nicht löschen"),
            ("変更を保存", "変更を保存しない"),
            ("Enable alerts", "Disable alerts"),
            ("Anmelden", "Abmelden"),
            ("Включить", "Выключить"),
            ("Sign in", "Sign up"),
            ("Save changes", "Delete account"),
            ("save", "saveAll"),
        ] {
            assert!(turns_meaning(old, new), "{old}");
        }
        for (old, new) in
            [("Sign in", "Log in"), ("Senden", "Absenden"), ("Remove", "Delete"), ("Save", "Save changes")]
        {
            assert!(!turns_meaning(old, new), "{old}");
        }
    }
}
