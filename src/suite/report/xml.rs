//! An XML report, read a few cases at a time, since its tree takes many times the room of its text.

use crate::base::text::strip_ansi;
use anyhow::{Context, Result, ensure};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use std::io::{BufRead, Read};

const MAX_DEPTH: usize = 100;
/// Of one tag or text.
const MAX_PIECE_BYTES: u64 = 128 << 20;
/// Of a longer text, such as a test's output, the start and the end are kept.
const MAX_TEXT_BYTES: usize = 2 << 20;
/// Past this, a group is handed over as soon as another class begins.
const SLICE_BYTES: usize = 16 << 20;
const MAX_HELD_BYTES: usize = 256 << 20;

#[derive(Default)]
pub struct Element {
    pub name: String,
    /// Each name and each value, followed by a NUL: one allocation for an element, of which there may be millions.
    attributes: String,
    pub text: String,
    pub children: Vec<Element>,
    was_shown: bool,
}

/// The elements that hold a format's results.
pub struct Layout {
    pub groups: &'static [&'static str],
    /// The children of a group that are shown once. It keeps the others from slice to slice.
    pub items: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slice {
    First,
    Later,
}

type Visit<'a> = &'a mut dyn FnMut(&Element, Slice) -> Result<()>;

/// Shows each group to `visit`, in the document's order. A long one, or one that holds others, comes in slices.
pub fn read_groups(input: &mut dyn BufRead, layout: &Layout, visit: Visit) -> Result<()> {
    let mut walk = Walk { layout, visit, open: Vec::new(), held: 0, line: 1, root: None };
    let mut reader = Reader::from_reader(input.take(MAX_PIECE_BYTES));
    reader.config_mut().expand_empty_elements = true;
    let mut piece = Vec::new();
    loop {
        piece.clear();
        reader.get_mut().set_limit(MAX_PIECE_BYTES);
        let event = reader.read_event_into(&mut piece);
        ensure!(reader.get_ref().limit() > 0, "line {} starts a text of over {} MiB", walk.line, MAX_PIECE_BYTES >> 20);
        let goes_on = event.map_err(Into::into).and_then(|event| walk.take(event));
        walk.line += memchr::memchr_iter(b'\n', &piece).count();
        match goes_on {
            Ok(true) => {}
            // What a package manager printed after the report need not be XML.
            Err(_) if walk.is_past_the_end() => return Ok(()),
            end => return end.map(drop).with_context(|| format!("at line {}", walk.line)),
        }
    }
}

struct Walk<'a> {
    layout: &'a Layout,
    visit: Visit<'a>,
    open: Vec<Element>,
    /// About how many bytes have been kept since the last slice.
    held: usize,
    line: usize,
    /// The outermost element's name, once it has ended.
    root: Option<String>,
}

impl Walk<'_> {
    /// Gives whether more may follow.
    fn take(&mut self, event: Event) -> Result<bool> {
        match event {
            Event::Start(tag) => self.enter(Element::of(&tag)?)?,
            Event::End(_) => self.leave()?,
            Event::Text(text) => self.add_text(&text.xml10_content()),
            Event::CData(text) => self.add_text(&text.xml10_content()),
            Event::GeneralRef(entity) => {
                let written = format!("&{};", &*entity);
                self.add_text(quick_xml::escape::unescape(&written).as_deref().unwrap_or(&written));
            }
            Event::Eof => {
                let inside = self.open.last().map_or("", |it| &it.name);
                ensure!(inside.is_empty(), "it ends inside <{inside}>, so the run that wrote it was cut short");
                return Ok(false);
            }
            _ => {}
        }
        ensure!(self.held <= MAX_HELD_BYTES, "one test takes more than {} MiB", MAX_HELD_BYTES >> 20);
        Ok(true)
    }

    fn is_past_the_end(&self) -> bool {
        self.root.as_ref().is_some_and(|root| self.open.first().is_none_or(|outermost| outermost.name != *root))
    }

    fn is_group(&self, element: &Element) -> bool {
        self.layout.groups.contains(&element.name.as_str())
    }

    fn enter(&mut self, element: Element) -> Result<()> {
        ensure!(self.open.len() < MAX_DEPTH, "its elements nest more than {MAX_DEPTH} deep");
        if let Some(group) = self.open.last().filter(|it| self.is_group(it)) {
            let is_next_class = || group.children.last().is_none_or(|it| it.class() != element.class());
            if self.is_group(&element) || self.held > 4 * SLICE_BYTES || (self.held > SLICE_BYTES && is_next_class()) {
                self.hand_over()?;
            }
        }
        self.held += 2 * size_of::<Element>() + element.attributes.len();
        self.open.push(element);
        Ok(())
    }

    fn leave(&mut self) -> Result<()> {
        let is_group = self.open.last().is_some_and(|it| self.is_group(it));
        if is_group {
            self.hand_over()?;
        }
        let mut child = self.open.pop().context("an end tag has no start")?;
        let is_kept = !is_group && self.open.iter().any(|it| self.is_group(it));
        match self.open.last_mut() {
            Some(parent) if is_kept => {
                child.children.shrink_to_fit();
                parent.children.push(child);
            }
            Some(_) => self.held = if is_group { self.held } else { 0 },
            None => _ = self.root.get_or_insert(child.name),
        }
        Ok(())
    }

    fn hand_over(&mut self) -> Result<()> {
        let Some(group) = self.open.last_mut() else { return Ok(()) };
        (self.visit)(group, if group.was_shown { Slice::Later } else { Slice::First })?;
        group.was_shown = true;
        group.children.retain(|child| !self.layout.items.contains(&child.name.as_str()));
        self.held = group.children.len() * size_of::<Element>();
        Ok(())
    }

    fn add_text(&mut self, more: &str) {
        let Some(Element { text, .. }) = self.open.last_mut() else { return };
        if text.is_empty() && more.trim_ascii().is_empty() {
            return;
        }
        let before = text.len();
        text.push_str(&strip_ansi(more));
        if text.len() > MAX_TEXT_BYTES {
            let [start, end] =
                [MAX_TEXT_BYTES / 4, text.len() - MAX_TEXT_BYTES / 4].map(|at| text.floor_char_boundary(at));
            *text = [&text[..start], &text[end..]].join("\n…\n");
        }
        self.held = (self.held + text.len()).saturating_sub(before);
    }
}

impl Element {
    fn of(tag: &BytesStart) -> Result<Self> {
        let mut element = Self { name: tag.local_name().as_ref().to_owned(), ..Self::default() };
        element.attributes.reserve_exact(tag.attributes_raw().len());
        // The check for a repeated attribute is quadratic.
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
            for part in [attribute.key.as_ref(), &strip_ansi(&value)] {
                element.attributes.extend(part.split('\0').chain(["\0"]));
            }
        }
        Ok(element)
    }

    /// Empty if it is missing.
    pub fn attribute(&self, name: &str) -> &str {
        let mut parts = self.attributes.split('\0');
        std::iter::from_fn(|| parts.next().zip(parts.next()))
            .find(|(own, _)| *own == name)
            .map_or("", |(_, value)| value)
    }

    pub fn class(&self) -> &str {
        self.attribute("classname")
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    /// The trimmed text of a child.
    pub fn text_of(&self, name: &str) -> &str {
        self.child(name).map_or("", |child| child.text.trim())
    }
}
