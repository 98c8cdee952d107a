//! The judge's three answers, and the grounds and doubts behind them.

use super::handles::Handle;
use super::refusal::{Reason, Refusal};
use crate::base::settings::Grade;
use crate::web::locator::Link;
use crate::web::page::{Node, NodeId};
use std::ops::Range;

pub enum Answer {
    Approved(Approval),
    Question(Question),
    Refused(Refusal),
}

/// Leave to put these links in the place of others. Only the judge makes one, and only one makes an edit.
#[derive(Debug, Clone)]
pub struct Approval {
    pub(super) replaced: Range<usize>,
    pub(super) links: Vec<Link>,
    pub(super) ground: Ground,
    pub(super) element: Option<NodeId>,
}

/// Plausible, but not to be run until a person says so.
#[derive(Debug, Clone)]
pub struct Question {
    pub doubt: Refusal,
    /// The doubt alone, as the end of a sentence.
    pub why: String,
    pub element: Option<NodeId>,
    /// The request that the action sends would settle it.
    pub can_be_tried: bool,
}

/// What shows that an element is the one that the test meant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ground {
    Words,
    Content,
    Icon,
    Place,
    Classes,
    Members,
    Handle(Handle),
    Request,
    Respelt,
    Typo,
    Shown,
    SameName,
    Diff,
    Rule,
    Person,
    Model,
    ModelAlone,
}

/// Why an element is not approved. Each text completes a sentence about it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Doubt {
    /// Nothing proves it, and nothing speaks against it.
    Unproven(&'static str),
    Against(String),
    Tied,
    /// The edit would change the text, or drop the state, that the test checks.
    Checked(&'static str),
    Another(String),
    Hidden,
    /// The fault is the locator's, whatever the element.
    Unsound(String),
}

impl Approval {
    /// Which links of the failing locator give way.
    pub fn replaced(&self) -> Range<usize> {
        self.replaced.clone()
    }

    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// On the failing page.
    pub fn element(&self) -> Option<NodeId> {
        self.element
    }

    pub fn grade(&self) -> Grade {
        self.ground.grade()
    }

    pub fn evidence(&self) -> String {
        self.ground.to_string()
    }
}

impl Ground {
    fn grade(self) -> Grade {
        match self {
            Self::Words
            | Self::Content
            | Self::Icon
            | Self::Place
            | Self::Members
            | Self::Handle(_)
            | Self::Request => Grade::Matched,
            Self::Classes | Self::Respelt | Self::Typo | Self::Shown | Self::SameName | Self::Diff | Self::Rule => {
                Grade::Inferred
            }
            Self::Person => Grade::Accepted,
            Self::Model => Grade::Judged,
            Self::ModelAlone => Grade::Unseen,
        }
    }
}

impl std::fmt::Display for Ground {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(match self {
            Self::Words => "It has the words of the last green run's element, in the same context.",
            Self::Content => "It holds what the last green run's element held, in the same context.",
            Self::Icon => "It has the icon of the last green run's element, in the same context.",
            Self::Place => "It stands where the last green run's element stood, among the same neighbours.",
            Self::Classes => "It shows no words, and it alone has the classes of the last green run's element.",
            Self::Members => "The list holds what it held in the last green run.",
            Self::Handle(handle) => return write!(out, "It has the {handle} of the last green run's element."),
            Self::Request => "It sends the request that the last green run's element sent.",
            Self::Respelt => "Only the spelling of its name differs from the locator's.",
            Self::Typo => "The locator has a slip of the hand in this element's name.",
            Self::Shown => "It is the one element that shows exactly the locator's words.",
            Self::SameName => "It has the name that the locator goes by, in other markup.",
            Self::Diff => "A change of the application replaced the locator's value with this one.",
            Self::Rule => "Its name changed by a rule that other, certain elements of the page follow too.",
            Self::Person => "A person accepted it.",
            Self::Model => "A model chose it from the page.",
            Self::ModelAlone => "A model wrote it without seeing a page.",
        })
    }
}

impl Doubt {
    pub(super) fn another(proven: Node) -> Self {
        Self::Another(format!("the test meant {}", proven.as_code()))
    }

    pub(super) fn unsound(fault: &str) -> Self {
        Self::Unsound(fault.to_owned())
    }

    /// Completes "It is not approved, since".
    pub fn told(&self) -> String {
        match self {
            Self::Unproven(why) => (*why).to_owned(),
            Self::Against(why) | Self::Another(why) | Self::Unsound(why) => why.clone(),
            Self::Tied => "another element fits as well".to_owned(),
            Self::Checked(what) => format!("it no longer has the {what} that the test checks"),
            Self::Hidden => "it is hidden".to_owned(),
        }
    }

    pub(super) fn answer(&self, element: Option<Node>, can_be_tried: bool) -> Answer {
        let (why, shown) = (self.told(), element.map_or_else(|| "an element".to_owned(), Node::as_code));
        let ask = |reason: Reason, detail: String| {
            let (doubt, element) = (reason.because(detail), element.map(|it| it.id));
            Answer::Question(Question { doubt, why: why.clone(), element, can_be_tried })
        };
        match self {
            Self::Unproven(_) | Self::Against(_) => ask(Reason::Unproven, format!("It may be {shown}, but {why}.")),
            Self::Tied => ask(Reason::Ambiguous, format!("It may be {shown}, but {why}.")),
            Self::Checked(_) => ask(Reason::MeaningChanged, format!("It may be {shown}, but {why}.")),
            Self::Another(_) => Answer::Refused(Reason::WrongElement.because(format!("it hits {shown}, but {why}"))),
            Self::Hidden => Answer::Refused(Reason::ElementHidden.because(format!("it hits {shown}, but {why}"))),
            Self::Unsound(_) => Answer::Refused(Reason::NoSoundLocator.because(why)),
        }
    }
}
