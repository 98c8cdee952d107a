//! What earlier batches proposed, and what people made of it.

use crate::base::files::digest;
use crate::rules::edit::Definition;
use crate::rules::judge::{Reason, Refusal};
use serde::{Deserialize, Serialize};

/// What tells a fix from any other, on any machine and at any commit.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    pub site: String,
    pub new: String,
    /// A digest of the element that it hits, so that another spelling is not taken for another fix.
    pub element: Option<String>,
}

/// A person's answer to a question.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Acceptance {
    pub fix: Fingerprint,
    pub by: String,
}

#[derive(Default)]
pub struct Precedents {
    /// Newest first.
    pub accepted: Vec<Acceptance>,
    /// In open pull requests, newest first. They are verified again, but take no place under the cap.
    pub proposed: Vec<Fingerprint>,
    /// In pull requests that were closed unmerged, each with its address.
    pub declined: Vec<(Fingerprint, String)>,
    /// How many fixes the pull request holds that this batch will add to.
    pub places_taken: usize,
    /// Sites whose fixes turned out not to be deliverable.
    pub barred: Vec<(String, Refusal)>,
}

/// It holds no line number, so it outlasts edits elsewhere in the file.
pub fn site_of(definition: &Definition) -> String {
    let (before, from) = definition.file.text.split_at(definition.range.start);
    let (above, lead) = before.rsplit_once('\n').unwrap_or(("", before));
    let line = format!("{lead}{}", from.lines().next().unwrap_or_default());
    let twins_before = above.lines().filter(|other| *other == line).count() + lead.matches(definition.code()).count();
    let code = crate::base::text::squash(definition.code());
    digest(&[&definition.site.file, &definition.name, &code, &twins_before.to_string()])
}

impl Precedents {
    pub fn proposed_at(&self, site: &str) -> Option<&str> {
        Some(&self.proposed.iter().find(|known| known.site == site)?.new)
    }

    pub fn objection(&self, fix: &Fingerprint) -> Option<Refusal> {
        let is_same = |known: &Fingerprint| {
            known.site == fix.site && (known.new == fix.new || (fix.element.is_some() && known.element == fix.element))
        };
        let declined = self.declined.iter().find(|(known, _)| is_same(known) && !self.proposed.iter().any(is_same));
        let declined = declined.map(|(_, url)| {
            Reason::Declined
                .because(format!("This fix was in {url}, which was closed unmerged. Reopen that to have it."))
        });
        declined.or_else(|| Some(self.barred.iter().find(|(site, _)| *site == fix.site)?.1.clone()))
    }
}
