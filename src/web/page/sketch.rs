//! The part of a page around one element, as boxes and words. It has no markup of the page's, so it is safe to show.

use super::Node;
use super::style::Display;
use crate::base::text::{clip, squash};

/// Enough to recognise the place.
const MAX_ELEMENTS: usize = 120;
const MAX_DEPTH: usize = 40;
const MAX_TEXT: usize = 160;

pub struct Sketch {
    pub shape: Shape,
    pub text: String,
    pub children: Vec<Self>,
    pub is_the_element: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Words,
    Block,
    Row,
    Heading,
    Link,
    Button,
    Field,
    Picture,
}

impl Sketch {
    /// `shown` gives what may be shown of a text.
    pub fn around(element: Node, shown: &dyn Fn(&str) -> String) -> Self {
        let is_small = |part: &Node| {
            part.descendants().filter(|it| it.is_element() && !it.is_hidden()).nth(MAX_ELEMENTS).is_none()
        };
        let part = element.ancestors().take(MAX_DEPTH / 2).take_while(is_small).last().unwrap_or(element);
        Drawing { element, shown, left: MAX_ELEMENTS + MAX_DEPTH }.draw(part, 0)
    }
}

struct Drawing<'a> {
    element: Node<'a>,
    shown: &'a dyn Fn(&str) -> String,
    left: usize,
}

impl Drawing<'_> {
    fn draw(&mut self, node: Node, depth: usize) -> Sketch {
        let shape = shape_of(node);
        let has_inside = !matches!(shape, Shape::Field | Shape::Picture) && depth < MAX_DEPTH;
        // What was typed into a field stays out.
        let own = match shape {
            Shape::Field => node.attribute("placeholder").unwrap_or_default(),
            Shape::Button | Shape::Link if node.text().is_empty() || node.tag() == "input" => node.name(),
            _ => node.characters().unwrap_or_default(),
        };
        let mut children = Vec::new();
        for child in node.child_nodes().filter(|_| has_inside) {
            let holds_it = child.id <= self.element.id && child.contains(self.element);
            if holds_it || (self.left > 0 && !child.is_hidden()) {
                self.left = self.left.saturating_sub(child.is_element().into());
                children.push(self.draw(child, depth + 1));
            }
        }
        children.retain(|it| {
            it.is_the_element || !it.text.is_empty() || !it.children.is_empty() || it.shape == Shape::Field
        });
        let is_the_element = node.id == self.element.id || (!has_inside && node.contains(self.element));
        Sketch { shape, text: clip(&(self.shown)(&squash(own)), MAX_TEXT), children, is_the_element }
    }
}

fn shape_of(node: Node) -> Shape {
    match (node.role(), node.tag()) {
        (Some("button" | "tab" | "menuitem"), _) => Shape::Button,
        (Some("link"), _) => Shape::Link,
        (Some("heading"), _) => Shape::Heading,
        (Some("row"), _) => Shape::Row,
        (Some("cell" | "columnheader" | "rowheader"), _) => Shape::Words,
        (_, "input" | "select" | "textarea") => Shape::Field,
        (_, "img" | "svg" | "canvas") => Shape::Picture,
        _ if node.characters().is_some() || (node.is_element() && node.display() == Display::Inline) => Shape::Words,
        _ => Shape::Block,
    }
}
