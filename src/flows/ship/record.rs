//! What the forge remembers of earlier batches. Each pull request carries it in a hidden comment.

use super::question_text;
use crate::adapters::checkout::git::Git;
use crate::adapters::checkout::remote::Remote;
use crate::adapters::forge::boxes;
use crate::adapters::forge::{Forge, Item, State};
use crate::base::files::digest;
use crate::base::text::regex;
use crate::flows::heal::outcome::{Outcome, Question};
use crate::rules::precedent::{Acceptance, Fingerprint, Precedents};
use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

const FORMAT_VERSION: u32 = 2;
const MAX_REVIEWS: usize = 200;
const MAX_HANDOFFS: usize = 20;
const MAX_QUESTION_BYTES: usize = 9000;
/// A box may be ticked just before the merge, or after it.
const MERGED_ASKING: usize = 10;
/// In a commit's message: the digest of its batch's handoff.
pub const MADE_FOR: &str = "Locmend-Handoff: ";
/// In a commit's message: the commit that its batch was built on.
pub const BUILT_ON: &str = "Locmend-Onto: ";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Marker {
    version: u32,
    pub fixes: Vec<Fingerprint>,
    /// The sites of those that take no place under the cap.
    #[serde(default)]
    uncounted: BTreeSet<String>,
    /// A digest of each test that the text lists for review, with its reason, and of each candidate that it offers.
    reviews: BTreeSet<String>,
    /// The last commit that the text describes.
    #[serde(default)]
    pub tip: String,
    /// The digests of the latest handoffs that brought news, so that a retry knows whether it owes a message.
    #[serde(default)]
    handoffs: Vec<String>,
    /// Heal and repair each see only their own pull requests.
    #[serde(default)]
    is_repair: bool,
    /// Newest first.
    #[serde(default)]
    pub questions: Vec<Asked>,
    /// The answers behind `fixes`, which may have been given on a machine that no later build sees.
    #[serde(default)]
    accepted: Vec<Acceptance>,
}

/// What it takes to answer a question.
#[derive(Clone, Serialize, Deserialize)]
pub struct Asked {
    pub id: String,
    pub file: String,
    pub line: usize,
    pub old: String,
    pub candidates: Vec<Fingerprint>,
}

impl Asked {
    pub fn of(question: &Question) -> Self {
        let Question { id, file, line, old, candidates, .. } = question.clone();
        Self { id, file, line, old, candidates: candidates.into_iter().map(|offer| offer.fix).collect() }
    }

    pub fn site(&self) -> &str {
        self.candidates.first().map_or("", |fix| &fix.site)
    }

    /// The first ones, as far as a marker has room.
    pub(super) fn fitting(questions: impl Iterator<Item = Self>) -> Vec<Self> {
        let mut bytes = 0;
        let fits = |question: &Self| {
            bytes += serde_json::to_vec(question).map_or(0, |json| json.len());
            bytes <= MAX_QUESTION_BYTES
        };
        questions.take_while(fits).collect()
    }
}

pub struct Pull {
    pub item: Item,
    /// The body without its marker.
    pub text: String,
    pub marker: Marker,
}

pub struct Record {
    /// Oldest first.
    pulls: Vec<Pull>,
    /// The index of the open pull request to which nobody else has pushed, and its last commit.
    extendable: Option<(usize, String)>,
}

fn review_digests(outcome: &Outcome) -> BTreeSet<String> {
    let reviews = outcome.needs_review.iter().map(|it| digest(&[&it.test_name, &it.refusal.reason.to_string()]));
    let offers = outcome.questions.iter().flat_map(|it| &it.candidates).map(|offer| boxes::key(&offer.fix));
    reviews.chain(offers).collect::<BTreeSet<_>>().into_iter().take(MAX_REVIEWS).collect()
}

impl Marker {
    /// Splits a body into its text and its marker. People may have written below it.
    pub fn read(body: &str) -> Option<(String, Self)> {
        let found = regex!(r"(?m)^<!-- locmend:record ([A-Za-z0-9+/=]+) -->").captures_iter(body).last()?;
        let marker: Self = serde_json::from_slice(&BASE64_STANDARD.decode(&found[1]).ok()?).ok()?;
        Some((body.replace(&found[0], "").trim().to_owned(), marker))
    }

    /// With the outcome's new fixes and questions, which replace earlier ones of their sites, and its reviews.
    pub fn with(mut self, outcome: &Outcome, handoff: &str) -> Self {
        self.handoffs.insert(0, handoff.to_owned());
        self.handoffs.truncate(MAX_HANDOFFS);
        for (fix, by) in outcome.new_fixes().map(|fix| (&fix.source.fingerprint, &fix.accepted_by)) {
            self.fixes.retain(|known| known.site != fix.site);
            self.fixes.push(fix.clone());
            self.accepted.retain(|known| known.fix.site != fix.site);
            self.accepted.extend(by.clone().map(|by| Acceptance { fix: fix.clone(), by }));
            self.questions.retain(|known| known.site() != fix.site);
        }
        let uncounted = outcome.new_fixes().filter(|fix| !fix.counts_under_cap());
        self.uncounted.extend(uncounted.map(|fix| fix.source.fingerprint.site.clone()));
        let asked: Vec<Asked> = outcome.questions.iter().map(Asked::of).collect();
        self.questions.retain(|known| asked.iter().all(|new| new.site() != known.site()));
        self.questions = Asked::fitting(asked.into_iter().chain(self.questions));
        let room = (2 * MAX_REVIEWS).saturating_sub(self.reviews.len());
        self.reviews.extend(review_digests(outcome).into_iter().take(room));
        Self { version: FORMAT_VERSION, is_repair: outcome.is_repair, ..self }
    }

    /// An earlier text without the questions that are settled or asked anew, so that each box is there once.
    pub fn still_standing(&self, text: &str, outcome: &Outcome) -> String {
        question_text::pruned(text, |id| {
            self.questions.iter().any(|it| it.id == id) && outcome.questions.iter().all(|it| it.id != id)
        })
    }

    pub fn ending_at(self, tip: String) -> Self {
        Self { tip, ..self }
    }

    pub fn had_news_from(&self, handoff: &str) -> bool {
        self.handoffs.iter().any(|known| known == handoff)
    }

    pub fn lists_no_more_than(&self, outcome: &Outcome) -> bool {
        self.reviews.is_subset(&review_digests(outcome))
    }

    /// A run that pushed and was cut off before it could update the text leaves commits beyond the described ones.
    fn leads_to(&self, tip: &str, git: &Git) -> bool {
        git.is_ours(tip) && (tip == self.tip || git.trailer(tip, BUILT_ON).is_some_and(|parent| parent == self.tip))
    }

    pub fn comment(&self) -> String {
        format!("<!-- locmend:record {} -->", BASE64_STANDARD.encode(serde_json::to_vec(self).unwrap_or_default()))
    }

    pub fn lists(&self, outcome: &Outcome) -> bool {
        review_digests(outcome).is_subset(&self.reviews)
    }
}

impl Record {
    pub fn read(forge: &Forge, remote: &Remote, base: &str, is_repair: bool) -> Result<Self> {
        let ours = forge.pulls(base)?.into_iter().filter_map(|item| {
            let (text, marker) = Marker::read(&item.body).filter(|(_, marker)| marker.is_repair == is_repair)?;
            Some(Pull { item, text, marker })
        });
        let mut record = Self { pulls: ours.collect(), extendable: None };
        for (index, Pull { item, marker, .. }) in record.pulls.iter().enumerate().rev() {
            // Writing a later release's marker back would lose what it has added.
            if item.state == State::Open
                && marker.version <= FORMAT_VERSION
                && let Some(tip) = remote.tip(&item.branch)?.filter(|tip| marker.leads_to(tip, &remote.git))
            {
                record.extendable = Some((index, tip));
                break;
            }
        }
        Ok(record)
    }

    fn in_state(&self, state: State) -> impl Iterator<Item = &Pull> {
        self.pulls.iter().rev().filter(move |pull| pull.item.state == state)
    }

    pub fn extendable(&self) -> Option<(&Pull, &str)> {
        self.extendable.as_ref().map(|(index, tip)| (&self.pulls[*index], tip.as_str()))
    }

    /// The open pull request that has this fix.
    pub fn holder_of(&self, fix: &Fingerprint) -> Option<&Pull> {
        let has_it = |pull: &&Pull| pull.marker.fixes.iter().any(|it| it.site == fix.site && it.new == fix.new);
        self.in_state(State::Open).find(has_it)
    }

    pub fn lists(&self, outcome: &Outcome) -> bool {
        outcome.needs_review.is_empty() || self.in_state(State::Open).any(|pull| pull.marker.lists(outcome))
    }

    /// Those whose boxes count, newest first.
    pub fn asking(&self) -> impl Iterator<Item = &Pull> {
        let asks = |pull: &&Pull| !pull.marker.questions.is_empty();
        self.in_state(State::Open).filter(asks).chain(self.in_state(State::Merged).filter(asks).take(MERGED_ASKING))
    }

    pub fn accepted(&self, forge: &Forge) -> Vec<Acceptance> {
        let holders = self.in_state(State::Open).filter(|pull| !pull.marker.accepted.is_empty());
        holders.filter(|pull| forge.is_kept_by_writers(&pull.item)).flat_map(|it| it.marker.accepted.clone()).collect()
    }

    /// The oldest open pull request that came after the `earlier` reading, and before `own`.
    pub fn overtaker(&self, earlier: &Self, own: &Item) -> Option<&Item> {
        let is_new = |item: &&Item| earlier.pulls.iter().all(|known| known.item.number != item.number);
        self.in_state(State::Open).map(|pull| &pull.item).filter(|it| it.number < own.number).filter(is_new).last()
    }

    pub fn has_branch(&self, branch: &str) -> bool {
        self.pulls.iter().any(|pull| pull.item.branch == branch)
    }

    pub fn precedents(&self) -> Precedents {
        let fixes =
            |state| self.in_state(state).flat_map(|pull| pull.marker.fixes.iter().map(move |fix| (fix.clone(), pull)));
        Precedents {
            proposed: fixes(State::Open).map(|(fix, _)| fix).collect(),
            declined: fixes(State::Closed).map(|(fix, pull)| (fix, pull.item.url.clone())).collect(),
            places_taken: self
                .extendable()
                .map_or(0, |(pull, _)| pull.marker.fixes.len().saturating_sub(pull.marker.uncounted.len())),
            ..Precedents::default()
        }
    }
}
