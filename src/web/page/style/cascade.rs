//! Decides each element's style from the rules that match it.

use super::declaration::{Declaration, Value, generated_text};
use super::library::{Library, Use};
use super::media::{self, Viewport};
use super::rendering::SOME_GLYPH;
use super::sheet::{Rule, Subject, inline_declarations};
use super::{Display, Style, Styling};
use crate::base::text::regex;
use crate::web::page::css::RuleMatcher;
use crate::web::page::{Node, NodeId, Page};
use std::collections::HashMap;

/// What decides between two declarations, weightiest first. `!important` turns the trees' and layers' order round.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_important: bool,
    /// Higher for a tree that is further out.
    tree: i64,
    is_inline: bool,
    layer: [i64; 2],
    specificity: [usize; 3],
    order: [usize; 2],
}

struct Match<'a> {
    declaration: &'a Declaration,
    subject: Subject,
    rank: Rank,
    is_sure: bool,
}

/// The sheets of one document or shadow root.
struct Tree<'a> {
    uses: &'a [Use],
    /// Where each layer is first mentioned.
    layers: HashMap<&'a str, i64>,
    viewport: Option<Viewport>,
    matcher: RuleMatcher<'a>,
}

impl Page {
    /// `viewports` is by document. `may_lack_rules` if scripts may have added some that the page does not hold.
    pub(in crate::web) fn apply_styles(
        &mut self,
        library: &mut Library,
        viewports: &HashMap<NodeId, Viewport>,
        may_lack_rules: bool,
    ) {
        let written = std::mem::take(&mut self.written_sheets);
        let (sheets, styling) = library.sheets_of(self, &written);
        self.styling = if may_lack_rules { Styling::Partial } else { styling };
        if sheets.values().flatten().all(|it| it.sheet.rules.is_empty()) {
            return;
        }
        self.start_search();
        let tree = |root: Node<'_>| viewports.get(&root.document().id).copied();
        let trees: HashMap<NodeId, Tree> =
            sheets.iter().map(|(id, uses)| (*id, Tree::new(self.node(*id), uses, tree(self.node(*id))))).collect();
        let affordable = self.elements().take_while(|_| self.spend(0));
        let styles: Vec<_> = affordable.filter_map(|it| Some((it.id, by_sheets(it, &trees)?))).collect();
        self.renderings.take();
        if !self.spend(0) {
            self.styling = Styling::Partial;
            return;
        }
        for (id, (likely, other)) in styles {
            let computed = self.computed_mut(id);
            (computed.style, computed.other_style) = (Some(likely), other);
        }
    }
}

impl<'a> Tree<'a> {
    fn new(root: Node<'a>, uses: &'a [Use], viewport: Option<Viewport>) -> Self {
        let mut layers = HashMap::new();
        for (name, place) in uses.iter().flat_map(|it| &it.sheet.layers).zip(0..) {
            layers.entry(outermost(name)).or_insert(place);
            layers.entry(name.as_str()).or_insert(place);
        }
        Self { uses, layers, viewport, matcher: RuleMatcher::new(root) }
    }

    /// Rules outside any layer come last, and so do a layer's own after those of the layers in it.
    fn layer(&self, name: &str) -> [i64; 2] {
        let place = |name| self.layers.get(name).copied().unwrap_or(i64::MAX);
        [place(outermost(name)), if name.contains('.') { place(name) } else { i64::MAX }]
    }

    fn holds(&self, rule: &Rule, used: &Use, element: Node<'a>) -> Option<bool> {
        let matches = match rule.subject {
            // Which slot or which host the rule names is not looked at.
            Subject::Slotted | Subject::Part => {
                RuleMatcher::new(element.tree()).matches(element, &rule.selector).filter(|matches| !matches)
            }
            _ => self.matcher.matches(element, &rule.selector),
        };
        let media = used.media.iter().chain(&rule.conditions.media).map(|it| media::applies(it, self.viewport));
        media::all([matches, (!rule.conditions.is_doubtful).then_some(true)].into_iter().chain(media))
    }

    /// `only` is the one kind of rule by which this tree reaches an element of another.
    fn add_matches(&self, element: Node<'a>, tree: i64, only: Option<Subject>, matches: &mut Vec<Match<'a>>) {
        let reaches = |subject| only.map_or(!matches!(subject, Subject::Slotted | Subject::Part), |it| it == subject);
        for (place, used) in self.uses.iter().enumerate().take_while(|_| element.page.spend(1)) {
            for number in used.sheet.candidates(element) {
                let rule = &used.sheet.rules[number];
                let holds = if reaches(rule.subject) { self.holds(rule, used, element) } else { Some(false) };
                if holds == Some(false) {
                    continue;
                }
                let subject = if only.is_some() { Subject::Element } else { rule.subject };
                let (layer, specificity) = (self.layer(&rule.conditions.layer), rule.specificity);
                let rank = Rank { tree, layer, specificity, order: [place, number], ..Rank::default() };
                // A sheet that is not at hand may show what this one hides.
                let is_sure = |it: &Declaration| holds.is_some() && (element.page.has_all_styles() || !it.hides());
                matches.extend(rule.declarations.iter().map(|it| Match::new(it, subject, rank, is_sure(it))));
            }
        }
    }
}

fn outermost(layer: &str) -> &str {
    layer.split('.').next().unwrap_or(layer)
}

impl<'a> Match<'a> {
    fn new(declaration: &'a Declaration, subject: Subject, mut rank: Rank, holds: bool) -> Self {
        if declaration.is_important {
            rank = Rank { is_important: true, tree: -rank.tree, layer: rank.layer.map(|place| -place), ..rank };
        }
        Self { declaration, subject, rank, is_sure: holds && !declaration.is_doubtful }
    }
}

/// `None` if the sheets change nothing.
fn by_sheets<'a>(element: Node<'a>, trees: &HashMap<NodeId, Tree<'a>>) -> Option<(Style, Option<Style>)> {
    let outer = element.tree().parent_node().filter(|_| element.has("part")).map(Node::tree);
    let sources = [
        (outer, 1, Some(Subject::Part)),
        (Some(element.tree()), 0, None),
        (element.slot().map(Node::tree), -1, Some(Subject::Slotted)),
        (element.shadow_root(), -2, None),
    ];
    let mut matches = Vec::new();
    for (root, rank, only) in sources {
        if let Some(tree) = root.and_then(|root| trees.get(&root.id)) {
            tree.add_matches(element, rank, only, &mut matches);
        }
    }
    let styles = (!matches.is_empty()).then(|| resolve(element, matches))?;
    (styles != by_markup(element)).then_some(styles)
}

/// The likely style of an element that no sheet has a rule for, and the other one if there is doubt.
pub fn by_markup(element: Node) -> (Style, Option<Style>) {
    if element.has("style") || element.has("popover") || element.tag() == "input" {
        return resolve(element, Vec::new());
    }
    (Style { display: Display::by_default(element), ..Style::default() }, None)
}

fn resolve(element: Node, from_sheets: Vec<Match>) -> (Style, Option<Style>) {
    let inline = element.attribute("style").map(inline_declarations).unwrap_or_default();
    let mut matches = from_sheets;
    let rank = Rank { is_inline: true, ..Rank::default() };
    matches.extend(inline.iter().map(|it| Match::new(it, Subject::Element, rank, true)));
    matches.sort_by_key(|it| it.rank);
    let [likely, other] = [false, true].map(|is_other| Reading { element, matches: &matches, is_other }.style());
    let other = (other != likely).then_some(other);
    (likely, other)
}

/// One way to settle the doubts: the likely one shows and adds the least, and the other hides and adds the most.
struct Reading<'a> {
    element: Node<'a>,
    /// Weakest first.
    matches: &'a [Match<'a>],
    is_other: bool,
}

impl<'a> Reading<'a> {
    /// The value that wins for certain, or else `default`, and then those that may beat it.
    fn values<T>(&self, subject: Subject, default: Vec<T>, pick: impl Fn(&'a Value) -> Option<T>) -> Vec<T> {
        let own = self.matches.iter().filter(|it| it.subject == subject);
        own.fold(default, |mut values, it| {
            if let Some(value) = pick(&it.declaration.value) {
                values.truncate(if it.is_sure { 0 } else { usize::MAX });
                values.push(value);
            }
            values
        })
    }

    /// The first with the least `cost`, or in the other reading the last with the most.
    fn choose<T: Default>(&self, values: Vec<T>, cost: impl Fn(&T) -> usize) -> T {
        let values = values.into_iter();
        if self.is_other { values.max_by_key(cost) } else { values.min_by_key(cost) }.unwrap_or_default()
    }

    fn display(&self, subject: Subject, default: Vec<Display>) -> Display {
        let displays = self.values(subject, default, |it| if let Value::Display(it) = it { Some(*it) } else { None });
        let display = self.choose(displays, |it| usize::from(*it == Display::None));
        let positions =
            self.values(subject, vec![false], |it| if let Value::Position(it) = it { Some(*it) } else { None });
        let floats = self.values(subject, vec![false], |it| if let Value::Float(it) = it { Some(*it) } else { None });
        let is_out_of_flow = self.choose(positions, |_| 0) || self.choose(floats, |_| 0);
        if display == Display::Inline && is_out_of_flow { Display::Block } else { display }
    }

    fn visibility(&self, subject: Subject) -> Option<bool> {
        let values =
            self.values(subject, vec![None], |it| if let Value::Visibility(it) = it { Some(*it) } else { None });
        self.choose(values, |it| it.map_or(1, |is_visible| if is_visible { 0 } else { 2 }))
    }

    fn style(&self) -> Style {
        let (element, usual) = (self.element, Display::by_default(self.element));
        let defaults = match element.computed().and_then(|it| it.is_open) {
            _ if !element.has("popover") || element.has("open") => vec![usual],
            Some(is_open) => vec![if is_open { usual } else { Display::None }],
            None => vec![usual, Display::None],
        };
        let display =
            if element.input_type() == "hidden" { Display::None } else { self.display(Subject::Element, defaults) };
        let [before, after] =
            [Subject::Before, Subject::After].map(|it| self.generated(it, display).unwrap_or_default());
        Style { display, is_visible: self.visibility(Subject::Element), before, after }
    }

    pub(in crate::web) fn generated(&self, subject: Subject, around: Display) -> Option<String> {
        self.matches.iter().find(|it| it.subject == subject && matches!(it.declaration.value, Value::Content(_)))?;
        let text = |it: &'a Value| if let Value::Content(it) = it { Some(self.text(subject, it)) } else { None };
        let text = self.choose(self.values(subject, vec![None], text), |it| usize::from(it.is_some()))?;
        match self.display(subject, vec![Display::Inline]) {
            Display::None => None,
            _ if self.visibility(subject) == Some(false) => None,
            Display::Inline if around != Display::Container => Some(text),
            _ => Some(format!(" {text} ")),
        }
    }

    fn text(&self, subject: Subject, content: &str) -> Option<String> {
        let Some(variable) = regex!(r"var\(\s*(--[\w-]+)[^)]*\)").captures(content) else {
            return generated_text(content, self.element);
        };
        let named = |value: &'a Value| match value {
            Value::Variable(name, value) if *name == variable[1] => Some(Some(value)),
            _ => None,
        };
        let value = [subject, Subject::Element]
            .into_iter()
            .find_map(|it| self.choose(self.values(it, vec![None], named), |_| 0));
        match value {
            Some(value) => generated_text(&content.replace(&variable[0], value), self.element),
            None => self.is_other.then(|| SOME_GLYPH.to_owned()),
        }
    }
}
