//! What a locator checks besides finding its element: a text that is looked for, or a state. Only a person changes those.

use super::Case;
use super::answer::{Doubt, Ground};
use super::vetoes::{keeps_numbers, turns_meaning};
use super::wording::{Wording, are_same_words, plain};
use crate::base::text::{regex, words};
use crate::web::locator::{Link, Property, Strategy};
use crate::web::page::Node;
use crate::web::relocate::slots::{Slot, SlotKind, Source, marks, slots, texts};
use crate::web::relocate::{Scene, is_state};

/// The proof, if the new links still check all that the old ones did.
pub fn uphold(
    old: &[Link],
    new: &[Link],
    case: Option<&Case>,
    element: Option<Node>,
    proof: Result<Ground, Doubt>,
) -> Result<Ground, Doubt> {
    if matches!(proof, Err(Doubt::Another(_) | Doubt::Hidden | Doubt::Unsound(_))) {
        return proof;
    }
    let spelt = words(&crate::web::locator::Locator::new(new.to_vec()).to_string());
    if checked_states(old, case.map(|case| &case.scene)).iter().any(|state| !spelt.contains(state)) {
        // Any element would do for a check that has lost its state, so it has to be the very one.
        let is_known = proof.is_ok() && element.is_some();
        return Err(if is_known {
            Doubt::Checked("state")
        } else {
            Doubt::unsound("it drops a state that the old locator checks")
        });
    }
    let (before, now) = (texts(old), texts(new));
    let is_kept = |old: &String| {
        let is_within = |new: &String| proof == Ok(Ground::Words) && plain(new).contains(&plain(old));
        now.iter().any(|new| are_same_words(old, new) || is_within(new))
            || (proof == Ok(Ground::Typo) && !now.is_empty())
    };
    let is_turned =
        || turns_meaning(&before.join(" "), &now.join(" ")) || !keeps_numbers(&before.join(" "), &now.join(" "));
    // A looser locator would find "paid" in "unpaid".
    let was = case.and_then(|case| case.green).map(|green| Wording::of(green.run.elements_of(green.hit)[0]));
    let is_diluted = |words: &String| {
        was.as_ref().zip(element).is_some_and(|(was, is)| was.says(words) && !Wording::of(is).says(words))
    };
    match () {
        () if matches!(proof, Ok(Ground::Handle(_)))
            && is_checked(old, case)
            && !now.is_empty()
            && before.iter().any(is_diluted) =>
        {
            Err(Doubt::Checked("text"))
        }
        () if before.iter().all(is_kept) => proof,
        () if is_checked(old, case) && now.is_empty() => Err(Doubt::unsound("it drops a text that the test checks")),
        () if is_checked(old, case) => Err(Doubt::Checked("text")),
        () if case.is_none() && is_turned() => Err(Doubt::Against("its words seem to mean something else".to_owned())),
        () => proof,
    }
}

/// Whether finding the text is all that the test wants of it.
fn is_checked(old: &[Link], case: Option<&Case>) -> bool {
    match case.map(|case| (case.green, case.scene.action)) {
        Some((Some(green), _)) => {
            // A test that compares the element's text checks that, and not the tooltip that it found the element by.
            let shown = plain(green.run.elements_of(green.hit)[0].text());
            let only_finds = green.uses().all(|hit| hit.action.takes_text())
                && texts(old).iter().all(|words| !shown.contains(&plain(words)))
                && old.iter().all(|link| matches!(link, Link::GetBy(Property::Title, _)));
            green.only_looks() && green.uses().any(|hit| hit.action.looks_at_content()) && !only_finds
        }
        Some((None, action)) if action.is_known() => action.looks_at_content(),
        // An action that is not known may be a check, unless the locator asks for a control.
        _ => old.iter().any(is_of_message),
    }
}

fn is_of_message(link: &Link) -> bool {
    match link {
        Link::Role(role) => !matches!(
            role.role.as_str(),
            "button" | "link" | "textbox" | "checkbox" | "combobox" | "tab" | "menuitem" | "img"
        ),
        Link::GetBy(property, _) => *property == Property::Text,
        Link::Selector(Strategy::LinkText | Strategy::PartialLinkText, _) => false,
        Link::Selector(_, selector) => {
            !regex!(r"^\*?=|(?:^|[/ >])(?:a|button|input|label)[\[:.#*=]").is_match(selector)
        }
        _ => true,
    }
}

fn checked_states(links: &[Link], scene: Option<&Scene>) -> Vec<String> {
    let mut states = Vec::new();
    for mark in marks(links) {
        let tells_state = match &mark.source {
            Source::Attribute(name) => name == "class" || name.ends_with("state") || name.ends_with("status"),
            source => *source == Source::Class,
        };
        states.extend(words(&mark.value).pop().filter(|word| tells_state && is_state(word)));
    }
    for link in links {
        match link {
            Link::Role(role) => {
                states.extend(role.options.iter().map(|(key, _)| key.clone()).filter(|key| is_state(key)));
            }
            Link::Selector(strategy, selector) => {
                let flags = regex!(r"[:\[@](?:aria-|data-)?([a-z]+)").captures_iter(selector);
                states.extend(flags.map(|flag| flag[1].to_owned()).filter(|flag| is_state(flag)));
                let lost = slots(*strategy, selector)
                    .into_iter()
                    .filter_map(|it| lost_class(scene?, *strategy, selector, &it));
                states.extend(lost.flat_map(|class| words(&class)));
            }
            _ => {}
        }
    }
    states
}

/// A class that other elements still have was not renamed: this element has lost it, whatever it is called.
fn lost_class(scene: &Scene, strategy: Strategy, selector: &str, slot: &Slot) -> Option<String> {
    let SlotKind::Value { source: Source::Class, value: class, .. } = &slot.kind else { return None };
    if !slot.is_qualified || !slot.is_last || !scene.action.only_looks() {
        return None;
    }
    let removal = slot.removal.as_ref()?;
    let rest = format!("{}{}", &selector[..removal.start], &selector[removal.end..]);
    let adds_nothing = words(class).iter().all(|word| words(&rest).contains(word));
    let has_class = |element: Node| element.classes().any(|own| own == class);
    let [element] = scene.reached_with(&[Link::Selector(strategy, rest)])[..] else { return None };
    let is_in_use = scene.page.elements().any(|other| other.tag() == element.tag() && has_class(other));
    (!adds_nothing && !has_class(element) && is_in_use).then(|| class.clone())
}
