//! An XML report as a tree.

use crate::base::text::strip_ansi;
use anyhow::{Context, Result, ensure};
use quick_xml::events::Event;
use quick_xml::{Reader, XmlVersion};

const MAX_DEPTH: usize = 100;

#[derive(Default)]
pub struct Element {
    pub name: String,
    /// Each name and each value, followed by a NUL: one allocation for an element, of which there may be millions.
    attributes: String,
    pub text: String,
    pub children: Vec<Element>,
}

impl Element {
    /// A nameless element that holds the document's own.
    pub fn parse(content: &str) -> Result<Self> {
        let content = strip_ansi(content);
        let mut reader = Reader::from_str(&content);
        reader.config_mut().expand_empty_elements = true;
        Self::build(&mut reader).with_context(|| {
            let read_so_far = usize::try_from(reader.buffer_position()).unwrap_or(usize::MAX);
            format!("at line {}", content.bytes().take(read_so_far).filter(|byte| *byte == b'\n').count() + 1)
        })
    }

    fn build(reader: &mut Reader<&[u8]>) -> Result<Self> {
        let (mut current, mut parents) = (Self::default(), Vec::new());
        loop {
            match reader.read_event()? {
                Event::Start(tag) => {
                    ensure!(parents.len() < MAX_DEPTH, "its elements nest more than {MAX_DEPTH} deep");
                    let mut element = Self { name: tag.local_name().as_ref().to_owned(), ..Self::default() };
                    element.attributes.reserve_exact(tag.attributes_raw().len());
                    // The check for a repeated attribute is quadratic.
                    for attribute in tag.attributes().with_checks(false) {
                        let attribute = attribute?;
                        let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
                        for part in [attribute.key.as_ref(), &value] {
                            element.attributes.extend(part.split('\0').chain(["\0"]));
                        }
                    }
                    parents.push(std::mem::replace(&mut current, element));
                }
                Event::End(_) => {
                    current.children.shrink_to_fit();
                    let child = std::mem::replace(&mut current, parents.pop().context("an end tag has no start")?);
                    current.children.push(child);
                }
                Event::Text(text) if current.text.is_empty() && text.trim_ascii().is_empty() => {}
                Event::Text(text) => current.text.push_str(&text.xml10_content()),
                Event::CData(text) => current.text.push_str(&text.xml10_content()),
                Event::GeneralRef(entity) => {
                    let written = format!("&{};", &*entity);
                    current.text.push_str(quick_xml::escape::unescape(&written).as_deref().unwrap_or(&written));
                }
                Event::Eof => break,
                _ => {}
            }
        }
        ensure!(parents.is_empty(), "it ends inside <{}>, so the run that wrote it was cut short", current.name);
        Ok(current)
    }

    /// Empty if it is missing.
    pub fn attribute(&self, name: &str) -> &str {
        let mut parts = self.attributes.split('\0');
        std::iter::from_fn(|| parts.next().zip(parts.next()))
            .find(|(own, _)| *own == name)
            .map_or("", |(_, value)| value)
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

    /// This element and all within it, in the document's order.
    pub fn descendants(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.children.iter().flat_map(Self::descendants)).collect()
    }
}
