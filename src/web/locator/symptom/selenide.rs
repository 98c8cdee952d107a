//! Selenide's errors, which describe the whole chain of a lookup in braces.

use super::{Sign, Symptom, selenium};
use crate::base::text::regex;
use crate::web::locator::{Link, Locator, Property, Text};

pub fn read(error: &str) -> Option<Symptom> {
    let headline = regex!(
        r#"(?m)Element(?: ".*?")? (not found|should .*?) \{(.*)\}\s*$|List size mismatch.*?actual: (\d+), collection: (.*?)\s*$"#
    );
    let found = headline.captures(error)?;
    if let Some(actual) = found.get(3) {
        let kind = if actual.as_str() == "0" { Sign::EmptyList } else { Sign::WrongValue };
        return Some(Symptom::of(kind, Chain::of(&found[4]).locator()));
    }
    let chain = Chain::of(&found[2]);
    let kind = match found[1].trim_start_matches("should ").trim_start_matches("be ") {
        "not found" => return Some(not_found(chain, error.split_once("\nCaused by").map_or("", |(_, cause)| cause))),
        "visible" | "appear" | "interactable" => Sign::Hidden,
        "enabled" | "editable" => Sign::Disabled,
        "hidden" | "disappear" | "not exist" | "not be visible" => Sign::StillPresent,
        _ => Sign::WrongValue,
    };
    Some(Symptom::of(kind, chain.locator()))
}

/// The cause names the link that broke, or tells how long a list was.
fn not_found(chain: Chain, cause: &str) -> Symptom {
    let length = regex!(r"IndexOutOfBoundsException: .*(?:length|[Ss]ize:) (\d+)").captures(cause);
    let kind = match selenium::read(cause) {
        Some(cause) if cause.kind == Sign::InvalidSelector => return cause,
        _ if chain.ends_in_option => Sign::MissingOption,
        Some(Symptom { locator: Some(locator), .. }) if !chain.has_text && cause.contains("Unable to locate") => {
            return Symptom::of(Sign::NotFound, locator);
        }
        _ if length.as_ref().is_some_and(|length| &length[1] != "0") => Sign::PastTheEnd,
        _ if chain.has_index && length.is_none() => Sign::EmptyList,
        _ if chain.has_condition => Sign::MissingOrHidden,
        _ => Sign::NotFound,
    };
    Symptom::of(kind, chain.locator())
}

#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "a chain may have any of them")]
struct Chain {
    links: Vec<Link>,
    /// Selenide sends a text as an XPath that the source does not hold.
    has_text: bool,
    /// Other than the first.
    has_index: bool,
    /// One that no link can say, such as `visible`.
    has_condition: bool,
    ends_in_option: bool,
}

impl Chain {
    fn of(description: &str) -> Self {
        let option = regex!(r"/option\[(?:text|value|index)[\w ]*:.*\]$").find(description);
        let description = &description[..option.map_or(description.len(), |it| it.start())];
        let mut chain = Self { ends_in_option: option.is_some(), ..Self::default() };
        // A slash in brackets or quotes is part of a value, and a text or an XPath ends only where a marked link starts.
        let cuts = regex!(r#"\[[^\]]*\]|"[^"]*"|'[^']*'|/| -> "#).find_iter(description);
        let is_marked = regex!(r"^(?:By\.\w+|(?:by|with) (?:text|tag)[\w ]*): ");
        let takes_slashes = regex!(r"^(?:By\.(?:xpath|\w*[Ll]inkText)|(?:by|with) (?:text|tag))");
        let mut start = 0;
        for cut in cuts.filter(|cut| matches!(cut.as_str(), "/" | " -> ")) {
            if !takes_slashes.is_match(&description[start..]) || is_marked.is_match(&description[cut.end()..]) {
                chain.add(&description[std::mem::replace(&mut start, cut.end())..cut.start()]);
            }
        }
        chain.add(&description[start..]);
        chain
    }

    /// One lookup, and what then picks among its elements.
    fn add(&mut self, step: &str) {
        let picks = regex!(r#"\.(?:findBy|filter)\((?:[^()"]|"[^"]*"|\([^()]*\))*\)$|\[\d+\]$|:(?:first|last)$"#);
        let (mut lookup, mut filters) = (step, Vec::new());
        while let Some(pick) = picks.find(lookup) {
            let text =
                regex!(r#"^\.\w+\((exact )?(?:own |partial )?text[\w ]* ["'](.*)["']\)$"#).captures(pick.as_str());
            match (text, pick.as_str()) {
                (Some(text), _) => {
                    filters
                        .insert(0, Link::HasText { text: Text::new(&text[2], text.get(1).is_some()), negated: false });
                }
                (_, "[0]" | ":first" | ":last") => {}
                // It may be the XPath's own.
                (_, index) if index.starts_with('[') && lookup.starts_with("By.xpath") => break,
                (_, index) if index.starts_with('[') => self.has_index = true,
                _ => self.has_condition = true,
            }
            lookup = &lookup[..pick.start()];
        }
        if let Some(found) = regex!(r"^(?:by tag: ([\w-]+); )?(by|with) text[\w ]*: (.*)").captures(lookup) {
            let text = Text::new(&found[3], &found[2] == "by");
            self.has_text = true;
            match found.get(1) {
                Some(tag) => self.links.extend([Link::css(tag.as_str()), Link::HasText { text, negated: false }]),
                None => self.links.push(Link::GetBy(Property::Text, text)),
            }
        } else {
            self.links.extend(selenium::parse_by(lookup).unwrap_or_else(|| Link::css(lookup).into()).links);
        }
        self.links.extend(filters);
    }

    fn locator(self) -> Locator {
        Locator::new(self.links)
    }
}
