//! What stands for the words of an element that has none: its icon, or its place among its neighbours.

use super::reading::{Leaf, Reading, is_control};
use super::wording::{is_ligature, plain, without_numbers};
use crate::base::text::regex;
use crate::web::page::Node;
use crate::web::relocate::generated::steady_pieces;
use crate::web::relocate::matcher::kind::ElementKind;
use std::collections::BTreeSet;

/// More parts than this make a drawing or a container rather than an icon.
const MOST_PARTS: usize = 40;
const MOST_SEGMENTS: usize = 200;
/// Rounds 6.75 the same way, whether it was written so or added up.
const HALFWAY: f64 = 0.000_1;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Icon {
    /// From a sprite's address, a file's name, an icon font's class or ligature, or the symbol itself.
    names: BTreeSet<String>,
    strokes: BTreeSet<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IconChange {
    Same,
    Swapped,
    Unknown,
}

impl Icon {
    pub fn of(element: Node) -> Self {
        // A component's control shows what the page hands to the component.
        let has_slot = || element.descendants().any(|part| part.tag() == "slot");
        let (element, mut icon) = (element.shadow_host().filter(|_| has_slot()).unwrap_or(element), Self::default());
        if element.descendants().nth(MOST_PARTS).is_some() {
            return icon;
        }
        for part in std::iter::once(element).chain(element.descendants()) {
            icon.names.extend(names_of(part).into_iter().filter(|name| !name.is_empty()));
            icon.strokes.extend(stroke_of(part));
        }
        icon
    }

    /// A new icon set draws the same name with other strokes, so names count first.
    pub fn compare(&self, new: &Self) -> IconChange {
        let pairs = [(&self.names, &new.names), (&self.strokes, &new.strokes)];
        match pairs.into_iter().find(|(old, new)| !old.is_empty() && !new.is_empty()) {
            Some((old, new)) if old == new => IconChange::Same,
            Some(_) => IconChange::Swapped,
            None => IconChange::Unknown,
        }
    }
}

/// Whether no other control that the page shows has the same icon.
pub fn has_own_icon(element: Node) -> bool {
    let icon = Icon::of(element);
    let is_apart = |other: &Node| !other.contains(element) && !element.contains(*other);
    let mut others = element.page.elements().filter(|it| is_control(*it) && !it.is_hidden()).filter(is_apart);
    others.all(|other| icon.compare(&Icon::of(other)) != IconChange::Same)
}

/// The picture that an icon font's class draws.
pub fn icon_in_class(class: &str) -> Option<&str> {
    let name = regex!(r"^(?:fa|bi|mdi|pi|ti|ri|lucide|glyphicon|[\w-]*icon)-{1,2}(.+)$").captures(class)?.get(1)?;
    let is_style = regex!(r"^(?:solid|regular|light|fw|xs|sm|md|lg|xl|\dx|only|btn|button|small|large)$");
    Some(name.as_str()).filter(|name| !is_style.is_match(name))
}

/// The points of what a shape paints. Minifiers respell a path, round it, and drop an unpainted frame.
fn stroke_of(part: Node) -> Option<String> {
    use svgtypes::SimplePathSegment::{ClosePath, CurveTo, LineTo, MoveTo, Quadratic};
    let path = part.attribute("d").map(str::to_owned).or_else(|| Some(format!("M{}", part.attribute("points")?)))?;
    let is_outsized = regex!(r"\d{10}|\d[eE]").is_match(&path);
    let numbers = |segment| match segment {
        MoveTo { x, y } | LineTo { x, y } => vec![x, y],
        Quadratic { x1, y1, x, y } => vec![x1, y1, x, y],
        CurveTo { x1, y1, x2, y2, x, y } => vec![x1, y1, x2, y2, x, y],
        ClosePath => Vec::new(),
    };
    // An arc with an outsized radius would be cut into billions of curves.
    let segments = svgtypes::SimplifyingPathParser::from(if is_outsized { "" } else { &path }).map_while(Result::ok);
    let rounded: Vec<String> =
        segments.take(MOST_SEGMENTS).flat_map(numbers).map(|it| format!("{:.1}", it + HALFWAY)).collect();
    let is_outlined = std::iter::once(part).chain(part.ancestors()).any(|it| it.attribute("stroke").is_some());
    (is_outlined || part.attribute("fill") != Some("none"))
        .then(|| if rounded.is_empty() { path } else { rounded.join(" ") })
}

fn names_of(part: Node) -> Vec<String> {
    let is_picture = matches!(part.tag(), "use" | "img" | "image" | "input");
    let address =
        if is_picture { ["href", "xlink:href", "src"].iter().find_map(|name| part.attribute(name)) } else { None };
    let file = address.and_then(|it| it.split('?').next()?.rsplit(['/', '#']).next()?.split('.').next());
    let is_drawing = part.tag() == "svg" || part.tag().ends_with("-icon");
    let marks = ["data-icon", "data-testid", "name", "icon"].iter().filter(|it| is_drawing || **it == "data-icon");
    let named = file
        .into_iter()
        .chain(marks.filter_map(|it| part.attribute(it)))
        .chain(part.classes().filter_map(icon_in_class));
    let bare = |name: &str| plain(&steady_pieces(name).collect::<String>()).replace("ICON", "");
    let text = part.own_text();
    let written =
        if is_ligature(part) { plain(&text) } else { Some(text).filter(|it| plain(it).is_empty()).unwrap_or_default() };
    named.map(bare).chain([written]).collect()
}

/// The texts on each side of an element, and which of the wordless elements between those texts it is.
#[derive(Debug, PartialEq, Eq)]
pub struct Place {
    pub before: Option<String>,
    after: Option<String>,
    /// How many of its kind stand before it there, and how many after.
    among: [usize; 2],
}

impl Place {
    pub fn of<'a>(reading: &Reading<'a>, element: Node<'a>) -> Self {
        let shows = |leaf: &&Leaf| leaf.is_shown;
        let sides = [reading.before(element).iter().rfind(shows), reading.after(element).iter().find(shows)];
        let (from, to) = (sides[0].map_or(0, |leaf| leaf.node.id), sides[1].map_or(usize::MAX, |leaf| leaf.node.id));
        // Wrappers come and go, so only controls are counted across them.
        let is_peer = |other: &Node| {
            if is_control(element) {
                ElementKind::of(*other).family == ElementKind::of(element).family
            } else {
                other.tag() == element.tag() && other.parent() == element.parent()
            }
        };
        let between = reading.page.elements().skip_while(|it| it.id <= from).take_while(|it| it.id < to);
        let peers = between.filter(|other| !other.contains(element) && !element.contains(*other) && !other.is_hidden());
        let (earlier, later): (Vec<_>, Vec<_>) = peers
            .filter(is_peer)
            .filter(|other| reading.within(*other).is_empty())
            .partition(|other| other.id < element.id);
        let [before, after] = sides.map(|leaf| Some(without_numbers(&leaf?.words)));
        Self { before, after, among: [earlier.len(), later.len()] }
    }
}
