//! Reads a style sheet, and keeps the rules that bear on visibility and names.

use super::declaration::Declaration;
use crate::base::text::regex;
use crate::web::locator::css::{self, Compound, Simple};
use crate::web::page::Node;
use cssparser::{Delimiter, ParseError, Parser, Token};
use std::collections::HashMap;
use std::rc::Rc;

/// Nested rules multiply their parents' selectors.
const MAX_SELECTOR_BYTES: usize = 1 << 16;
const MAX_KEPT_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct Sheet {
    pub rules: Vec<Rule>,
    /// Each address, and what follows it.
    pub imports: Vec<(String, String)>,
    /// In the order of their first mention, each after the names of those around it and a dot.
    pub layers: Vec<String>,
    /// A rule that may matter could not be read.
    pub is_incomplete: bool,
    /// The rules by the id, class, tag or attribute that their subject needs, so that few are tried on an element.
    index: HashMap<(char, String), Vec<usize>>,
    kept_bytes: usize,
}

pub struct Rule {
    pub selector: Vec<Compound>,
    pub subject: Subject,
    pub specificity: [usize; 3],
    pub declarations: Rc<[Declaration]>,
    pub conditions: Rc<Conditions>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Element,
    Before,
    After,
    /// What a slot shows, by `::slotted`.
    Slotted,
    /// An element inside a shadow root, by `::part`.
    Part,
}

#[derive(Clone, Default)]
pub struct Conditions {
    pub media: Vec<String>,
    pub layer: String,
    /// It holds under a condition that only a browser can judge.
    pub is_doubtful: bool,
}

impl Sheet {
    pub fn parse(css: &str) -> Self {
        let mut sheet = Self::default();
        sheet.add_block(&mut Parser::new(css), "", &Rc::default());
        sheet
    }

    /// The numbers of the rules that may be for this element.
    pub fn candidates(&self, element: Node) -> Vec<usize> {
        let ids = element.attribute("id").into_iter().map(|id| ('#', id));
        let attributes = element.attributes().iter().map(|(name, _)| ('[', name.as_str()));
        let keys = ids.chain(element.classes().map(|class| ('.', class))).chain(attributes);
        let keys = keys.chain([(' ', element.tag()), (' ', "*")]);
        keys.filter_map(|(kind, name)| self.index.get(&(kind, name.to_owned()))).flatten().copied().collect()
    }

    /// Declarations and rules, of the whole sheet or between two braces.
    fn add_block(&mut self, parser: &mut Parser, selectors: &str, conditions: &Rc<Conditions>) {
        let mut declarations = Vec::new();
        while !parser.is_exhausted() {
            let head = read_until(parser, Delimiter::Semicolon | Delimiter::CurlyBracketBlock);
            if parser.next() == Ok(&Token::CurlyBracketBlock) {
                self.add_rules(selectors, std::mem::take(&mut declarations), conditions);
                let Some((selectors, conditions)) = self.enter(&head, selectors, conditions) else { continue };
                let read = parser.parse_nested_block(|inner| {
                    self.add_block(inner, &selectors, &conditions);
                    Ok::<_, ParseError<()>>(())
                });
                self.is_incomplete |= read.is_err();
            } else if let Some(names) = head.strip_prefix("@layer") {
                for name in names.split(',') {
                    self.add_layer(&conditions.layer, name.trim());
                }
            } else if head.starts_with("@import") {
                let parts = regex!(r#"(?s)^@import\s*(?:url\(\s*)?["']?([^"')]+)["']?\s*\)?(.*)"#).captures(&head);
                self.imports.extend(parts.map(|parts| (parts[1].trim().to_owned(), parts[2].trim().to_owned())));
            } else {
                declarations.extend(declared(&head));
            }
        }
        self.add_rules(selectors, declarations, conditions);
    }

    /// The selectors and conditions inside a block with this head. `None` if it styles no element.
    fn enter(&mut self, head: &str, selectors: &str, outer: &Rc<Conditions>) -> Option<(String, Rc<Conditions>)> {
        let Some(rule) = head.strip_prefix('@') else {
            let nested = nested(selectors, head);
            self.is_incomplete |= nested.is_none();
            return Some((nested?, outer.clone()));
        };
        let (name, rest) = rule.split_at(rule.find(|c: char| !c.is_alphabetic() && c != '-').unwrap_or(rule.len()));
        let mut inner = Conditions::clone(outer);
        match &*name.to_lowercase() {
            "media" => inner.media.push(rest.to_owned()),
            "layer" => inner.layer = self.add_layer(&outer.layer, rest.trim()),
            // A current browser supports what a sheet asks for, unless that is to tell browsers apart.
            "supports" => inner.is_doubtful |= regex!(r"\bnot\b|-(?:moz|ms|webkit)-").is_match(rest),
            "container" | "scope" => inner.is_doubtful = true,
            _ => return None,
        }
        Some((selectors.to_owned(), Rc::new(inner)))
    }

    fn add_layer(&mut self, outer: &str, name: &str) -> String {
        let name = if name.is_empty() { format!("({})", self.layers.len()) } else { name.to_owned() };
        let whole = if outer.is_empty() { name } else { format!("{outer}.{name}") };
        self.layers.push(whole.clone());
        whole
    }

    fn add_rules(&mut self, selectors: &str, declarations: Vec<Declaration>, conditions: &Rc<Conditions>) {
        if declarations.is_empty() || selectors.is_empty() {
            return;
        }
        self.kept_bytes += selectors.len();
        if self.kept_bytes > MAX_KEPT_BYTES {
            self.is_incomplete = true;
            return;
        }
        let mut conditions = conditions.clone();
        // A browser drops the whole rule for one selector that is meant for another browser.
        if selectors.contains(":-moz-") || selectors.contains(":-ms-") {
            Rc::make_mut(&mut conditions).is_doubtful = true;
        }
        let declarations: Rc<[Declaration]> = declarations.into();
        for (written, subject) in alternatives(selectors).iter().filter_map(|it| with_subject(it)) {
            let Some(selector) = css::parse(&written).and_then(|mut list| list.pop()) else {
                self.is_incomplete = true;
                continue;
            };
            self.index.entry(key(&selector)).or_default().push(self.rules.len());
            let (declarations, conditions) = (declarations.clone(), conditions.clone());
            self.rules.push(Rule { specificity: specificity(&selector), selector, subject, declarations, conditions });
        }
    }
}

/// Those of a `style` attribute.
pub fn inline_declarations(style: &str) -> Vec<Declaration> {
    let (mut parser, mut declarations) = (Parser::new(style), Vec::new());
    while !parser.is_exhausted() {
        declarations.extend(declared(&read_until(&mut parser, Delimiter::Semicolon)));
        _ = parser.next();
    }
    declarations
}

fn declared(text: &str) -> Vec<Declaration> {
    text.split_once(':').map(|(name, value)| Declaration::parse(name.trim(), value)).unwrap_or_default()
}

/// The text up to one of these signs outside brackets and strings, without comments.
fn read_until(parser: &mut Parser, signs: cssparser::Delimiters) -> String {
    parser.skip_whitespace();
    let start = parser.position();
    _ = parser.parse_until_before(signs, |_| Ok::<_, ParseError<()>>(()));
    let text = parser.slice_from(start).trim();
    if !text.contains("/*") {
        return text.to_owned();
    }
    regex!(r#"(?s)("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|/\*.*?\*/"#).replace_all(text, "$1").trim().to_owned()
}

fn alternatives(selectors: &str) -> Vec<String> {
    let (mut parser, mut all) = (Parser::new(selectors), Vec::new());
    while !parser.is_exhausted() {
        all.push(read_until(&mut parser, Delimiter::Comma));
        _ = parser.next();
    }
    all
}

/// The selectors of a rule that stands inside another. `None` if they grow too long.
fn nested(outer: &str, inner: &str) -> Option<String> {
    if outer.is_empty() {
        return Some(inner.to_owned());
    }
    (outer.len().saturating_mul(inner.matches(['&', ',']).count() + 1) <= MAX_SELECTOR_BYTES).then_some(())?;
    let (group, is_single) = (format!(":is({outer})"), alternatives(outer).len() == 1);
    let joined = alternatives(inner).into_iter().map(|own| {
        let own = if own.contains('&') { own } else { format!("& {own}") };
        match own.strip_prefix('&').filter(|_| is_single) {
            Some(rest) => format!("{outer}{}", rest.replace('&', &group)),
            None => own.replace('&', &group),
        }
    });
    Some(joined.collect::<Vec<_>>().join(","))
}

/// The selector without its pseudo-element. `None` for one that adds nothing to a name, such as a scroll bar.
fn with_subject(selector: &str) -> Option<(String, Subject)> {
    let pseudo = regex!(r"(?s)^(|.*?[^\\:])(?:::?(before|after)|::(slotted|part)\((.*)\)[^:]*)$").captures(selector);
    let Some(parts) = pseudo else {
        return (!selector.contains("::")).then(|| (selector.to_owned(), Subject::Element));
    };
    let rest = &parts[1];
    let needs_any = rest.is_empty() || rest.ends_with([' ', '\n', '>', '+', '~']);
    let whole = if needs_any { format!("{rest}*") } else { rest.to_owned() };
    match parts.get(2).or(parts.get(3))?.as_str() {
        _ if rest.contains("::") => None,
        "before" => Some((whole, Subject::Before)),
        "after" => Some((whole, Subject::After)),
        "slotted" => Some((parts[4].to_owned(), Subject::Slotted)),
        _ => Some((format!("[part~={}]", css::quote(parts[4].split_whitespace().next()?)), Subject::Part)),
    }
}

fn key(selector: &[Compound]) -> (char, String) {
    let parts = selector.last().into_iter().flat_map(|compound| &compound.parts);
    let keys = parts.filter_map(|(part, _)| match part {
        Simple::Id(id) => Some((3, '#', id)),
        Simple::Class(class) => Some((2, '.', class)),
        Simple::Attribute { name, .. } => Some((1, '[', name)),
        Simple::Tag(tag) => Some((0, ' ', tag)),
        _ => None,
    });
    keys.max().map_or((' ', "*".to_owned()), |(_, kind, name)| (kind, name.clone()))
}

fn specificity(selector: &[Compound]) -> [usize; 3] {
    let weights = selector.iter().flat_map(|compound| &compound.parts).map(|(part, _)| match part {
        Simple::Id(_) => [1, 0, 0],
        Simple::Tag(tag) => [0, 0, usize::from(tag != "*")],
        Simple::Group(name, _) if name == "where" => [0; 3],
        Simple::Group(_, list) => list.iter().map(|it| specificity(it)).max().unwrap_or_default(),
        Simple::Pseudo(name, argument) if name == "host" && !argument.is_empty() => [0, 2, 0],
        _ => [0, 1, 0],
    });
    weights.fold([0; 3], |sum, weight| std::array::from_fn(|at| sum[at] + weight[at]))
}
