//! The guards. Whatever proposes a locator, it leaves here as a splice inside one definition.

mod context;
pub mod field;
pub mod layout;
pub mod reply;
mod source_file;
mod spelling;
mod template;
mod tokens;
pub mod wait;

pub use source_file::SourceFile;

use crate::base::text::regex;
use crate::rules::judge::Approval;
use crate::suite::source::Site;
use crate::web::locator::code::{self, Variables};
use crate::web::locator::write::{Dialect, Style, escape};
use crate::web::locator::{Link, Locator};
use spelling::{Spelling, Value};
use std::ops::Range;
use std::rc::Rc;
use template::{Bindings, holes_in, values_of};

const MAX_DECLARATION_BYTES: usize = 6000;
/// Each changed value multiplies the places to try.
const MOST_SMALL_CHANGES: usize = 64;

/// The editable part of a site, tied to the failing locator that it gave.
#[derive(Debug, Clone)]
pub struct Definition {
    pub site: Site,
    pub file: Rc<SourceFile>,
    pub range: Range<usize>,
    /// Which links of the failing locator it gives.
    pub links: Range<usize>,
    /// The field, variable or method that holds it; may be empty.
    pub name: String,
    /// Its class, or else its file's name.
    pub owner: String,
    declaration: Range<usize>,
    old_links: Vec<Link>,
    spelling: Spelling,
    style: Style,
    bindings: Bindings,
}

/// A splice. Only a guard makes one.
#[derive(Debug, Clone)]
pub struct Edit {
    range: Range<usize>,
    code: String,
}

impl Edit {
    pub fn code(&self) -> &str {
        &self.code
    }

    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.range == other.range || (self.range.start < other.range.end && other.range.start < self.range.end)
    }
}

impl Definition {
    /// `None` when the site's text cannot be shown to give the locator, and so cannot be edited safely.
    pub fn new(site: &Site, file: Rc<SourceFile>, locator: &Locator) -> Option<Self> {
        let (text, links) = (&file.text, &locator.links);
        let literal_code = text.get(site.span.clone()).filter(|_| file.is_faithful)?;
        let literal =
            file.tree().and_then(|tree| tree.root_node().descendant_for_byte_range(site.span.start, site.span.end));
        let reader = dialect_of(&file, "", "", &[]);
        let as_call = literal.and_then(|literal| context::lookup_call(literal, text)).and_then(|range| {
            let mut variables = Variables::default();
            let written = code::parse_calls(&reader.as_script(&text[range.clone()])?, &mut variables)?.links;
            let mut windows = (site.link.saturating_sub(written.len().checked_sub(1)?)..=site.link)
                .map(|start| start..start + written.len());
            let (covered, bindings) =
                windows.find_map(|window| Some((window.clone(), Bindings::between(&written, links.get(window)?)?)))?;
            Some((Spelling::Call, range, covered, variables, bindings))
        });
        let (spelling, range, covered, variables, bindings) = as_call.or_else(|| {
            if site.span.is_empty() {
                return None;
            }
            let mut variables = Variables::default();
            let (value, count, bindings) = Value::fit(
                &reader.as_script(literal_code)?,
                regex!(r"\.(?:properties|feature)$").is_match(&file.path),
                links,
                site.link,
                &mut variables,
            )?;
            Some((
                Spelling::Value(Box::new(value)),
                site.span.clone(),
                site.link..site.link + count,
                variables,
                bindings,
            ))
        })?;
        let line_end = text[range.end..].find(['\r', '\n']).map_or(text.len(), |offset| range.end + offset);
        let line = text[..range.start].rfind('\n').map_or(0, |newline| newline + 1)..line_end;
        let key = || {
            regex!(r"[\w.-]+")
                .find(&text[line.start..range.start])
                .filter(|_| literal.is_none())
                .map(|key| key.as_str().to_owned())
        };
        let stem = file.path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or_default();
        Some(Self {
            site: site.clone(),
            name: literal.and_then(|literal| context::name(literal, text)).or_else(key).unwrap_or_default(),
            owner: literal.and_then(|literal| context::class(literal, text)).unwrap_or_else(|| stem.to_owned()),
            declaration: literal
                .and_then(|literal| context::declaration(literal, MAX_DECLARATION_BYTES))
                .unwrap_or(line),
            style: style(&file, &text[range.clone()], variables, &links[..covered.start]),
            old_links: links[covered.clone()].to_vec(),
            links: covered,
            range,
            spelling,
            bindings,
            file,
        })
    }

    pub fn code(&self) -> &str {
        &self.file.text[self.range.clone()]
    }

    pub fn old_links(&self) -> &[Link] {
        &self.old_links
    }

    pub fn may_change_call(&self) -> bool {
        matches!(self.spelling, Spelling::Call)
    }

    /// Whether other calls may fill it with other values.
    pub fn has_parameters(&self) -> bool {
        !self.style.variables.0.is_empty()
    }

    pub fn place(&self) -> String {
        format!("{}:{}", self.site.file, self.site.line)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.file.path == other.file.path && self.range.start < other.range.end && other.range.start < self.range.end
    }

    /// The links that `code` would give in this place, with the failing run's values for its variables.
    pub fn read(&self, code: &str) -> Result<Vec<Link>, &'static str> {
        let read = |code: &str| {
            let (code, mut variables) = (&self.style.dialect.as_script(code)?, self.style.variables.clone());
            let (links, mut holes) = match &self.spelling {
                Spelling::Value(value) => value.read(code, &mut variables, &self.bindings)?,
                Spelling::Call => {
                    let links = code::parse_calls(code, &mut variables)?.links;
                    let holes = holes_in(&values_of(&links).concat()).collect();
                    (links.iter().map(|link| link.map_values(&mut |value| self.bindings.fill(value))).collect(), holes)
                }
            };
            holes.sort_unstable();
            holes.dedup();
            Some((links, holes, variables))
        };
        if holes_in(code).next().is_some() {
            return Err("it holds a private-use character");
        }
        let (links, holes, variables) = read(code).ok_or(match self.spelling {
            Spelling::Call => "it is not made of the framework's own locator calls",
            Spelling::Value(_) => "only the string's value may change here, and it must keep its placeholders",
        })?;
        if variables != self.style.variables {
            return Err("it uses code or a variable that the locator did not use");
        }
        if !has_known_options(&links) && has_known_options(&self.old_links) {
            return Err("it gives a role an option that the framework does not have");
        }
        if read(self.code()).is_none_or(|(_, old_holes, _)| old_holes != holes) {
            return Err("it no longer uses the locator's parameters");
        }
        Ok(links)
    }

    /// This site's links with `new` in the place of the failing locator's links at `replaced`.
    pub fn links_with(&self, replaced: &Range<usize>, new: &[Link]) -> Option<Vec<Link>> {
        let (start, end) = (replaced.start.checked_sub(self.links.start)?, replaced.end.checked_sub(self.links.start)?);
        Some([self.old_links.get(..start)?, new, self.old_links.get(end..)?].concat())
    }

    /// The smallest edit that carries out what the judge approved. There is no other way to change a locator.
    pub fn rewrite(&self, approval: &Approval) -> Result<Edit, &'static str> {
        self.splice(&self.links_with(&approval.replaced(), approval.links()).ok_or("it is not about this place")?)
    }

    /// The code that would make this site give `links`, to be shown and not written.
    pub fn spell(&self, links: &[Link]) -> Result<String, &'static str> {
        Ok(self.splice(links)?.code)
    }

    /// For tests of the guard alone.
    #[cfg(any(test, feature = "fuzzing"))]
    pub fn rewrite_unjudged(&self, links: &[Link]) -> Result<Edit, &'static str> {
        self.splice(links)
    }

    fn splice(&self, links: &[Link]) -> Result<Edit, &'static str> {
        let unwritable = "it cannot be written in this place";
        let spellings = self.small_changes(links).into_iter().chain(self.respelt(links));
        let mut readings = spellings.map(|code| (self.read(&code), code));
        let mut fault = unwritable;
        let same = |read: &[Link]| Locator::new(read.to_vec()) == Locator::new(links.to_vec());
        let (_, code) = readings
            .find(|(read, _)| read.as_ref().inspect_err(|error| fault = error).is_ok_and(|read| same(read)))
            .ok_or(fault)?;
        let edit = Edit { range: self.range.clone(), code };
        let edited = self.file.text_with([&edit]);
        if !self.file.can_hold(&edited) {
            return Err("the file's encoding lacks one of its characters");
        }
        if !self.file.parses_as_well(&edited) {
            return Err("the file would no longer parse");
        }
        Ok(edit)
    }

    /// The old code with only the characters that differ replaced, which keeps its quotes and its layout.
    fn small_changes(&self, links: &[Link]) -> Vec<String> {
        let role_words = |links: &[Link]| -> Vec<String> {
            let roles = links
                .iter()
                .filter_map(|link| if let Link::Role(role) = link { Some(role.role.clone()) } else { None });
            roles.map(|role| self.style.dialect.role_word(&role)).collect()
        };
        let values = |links: &[Link]| [values_of(links), role_words(links)].concat();
        let changes = values(&self.old_links).into_iter().zip(values(links)).filter(|(old, new)| old != new);
        changes.fold(vec![self.code().to_owned()], |codes, (old, new)| {
            let (old, new) = differing_parts(&old, &new);
            let quote = self.code().chars().find(|c| "\"'`".contains(*c)).unwrap_or('"');
            let (old, new) = (escape(old, quote), escape(new, quote));
            let replaced = |code: &String| {
                let places =
                    code.match_indices(&old).map(|(at, _)| format!("{}{new}{}", &code[..at], &code[at + old.len()..]));
                places.collect::<Vec<_>>()
            };
            codes.iter().flat_map(replaced).take(MOST_SMALL_CHANGES).collect()
        })
    }

    fn respelt(&self, links: &[Link]) -> Option<String> {
        let code = self.code();
        if let Spelling::Value(value) = &self.spelling {
            return Some(value.write(&value.value_for(&self.old_links, links, &self.bindings)?, code, &self.style));
        }
        let templates: Vec<Link> =
            links.iter().map(|link| link.map_values(&mut |value| self.bindings.unfill(value))).collect();
        let Some(selenium) = regex!(r"^(?:([\w.]*By\.)|\w+\s*=)").captures(code) else {
            return Some(self.style.chain(&templates));
        };
        let [Link::Selector(strategy, value)] = templates.as_slice() else { return None };
        Some(match (selenium.get(1), self.style.string(value)) {
            (Some(by), value) => format!("{}{}", by.as_str(), self.style.dialect.by(*strategy, &value)),
            (None, value) => format!("{} = {value}", strategy.find_by_key()),
        })
    }
}

/// An option's name is written as code.
fn has_known_options(links: &[Link]) -> bool {
    const KNOWN: [&str; 7] = ["checked", "disabled", "expanded", "includeHidden", "level", "pressed", "selected"];
    links.iter().all(|link| match link {
        Link::Role(role) => role.options.iter().all(|(key, _)| KNOWN.contains(&key.as_str())),
        Link::Nested(_, inner) => has_known_options(&inner.links),
        _ => true,
    })
}

/// The middles of two texts, widened so that the old one is not empty and can be searched for.
fn differing_parts<'a>(old: &'a str, new: &'a str) -> (&'a str, &'a str) {
    let shared = |a: &mut dyn Iterator<Item = char>, b: &mut dyn Iterator<Item = char>| {
        a.zip(b).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum::<usize>()
    };
    let start = shared(&mut old.chars(), &mut new.chars());
    let start = old.floor_char_boundary(start.saturating_sub(1));
    let first = old[start..].chars().next().map_or(0, char::len_utf8);
    let end = shared(&mut old[start + first..].chars().rev(), &mut new[start..].chars().rev());
    (&old[start..old.len() - end], &new[start..new.len() - end])
}

/// A data file holds only values, which every dialect writes alike.
fn dialect_of(file: &SourceFile, text: &str, code: &str, links_before: &[Link]) -> Rc<dyn Dialect> {
    file.language.map_or_else(|| Style::script().dialect, |it| it.dialect(text, code, links_before))
}

fn style(file: &SourceFile, code: &str, variables: Variables, links_before: &[Link]) -> Style {
    let dialect = dialect_of(file, &file.text, code, links_before);
    let opens = |quote: char| {
        [" ", "("].map(|before| file.text.matches(&format!("{before}{quote}")).count()).iter().sum::<usize>()
    };
    let usual = dialect.only_quote().unwrap_or_else(|| if opens('"') > opens('\'') { '"' } else { '\'' });
    Style {
        quote: code
            .chars()
            .find(|c| "\"'`".contains(*c))
            .filter(|quote| *quote != '`' || variables.0.is_empty())
            .unwrap_or(usual),
        variables,
        dialect,
    }
}

#[cfg(test)]
mod tests;
