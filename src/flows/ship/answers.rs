//! The questions that stand on the forge, and the answers that people gave there.

use super::Destination;
use super::record::{Asked, Marker, Record};
use super::standing_issue::ISSUE_MARKER;
use crate::adapters::forge::boxes;
use crate::adapters::forge::{Item, is_final};
use crate::rules::precedent::Acceptance;
use anyhow::Result;
use tracing::warn;

impl Destination {
    pub fn questions(&self, base: &str) -> Result<Vec<Asked>> {
        let record = Record::read(&self.forge, &self.remote, base, false)?;
        Ok(self.places_asked(&record)?.into_iter().flat_map(|(_, questions)| questions).collect())
    }

    pub fn ticks(&self, base: &str) -> Result<Vec<Acceptance>> {
        self.ticks_in(&Record::read(&self.forge, &self.remote, base, false)?)
    }

    pub(super) fn ticks_in(&self, record: &Record) -> Result<Vec<Acceptance>> {
        let places = self.places_asked(record)?;
        let asked = places.iter().flat_map(|(item, questions)| questions.iter().map(move |question| (item, question)));
        Ok(asked.filter_map(|(item, question)| self.answer_to(question, item)).collect())
    }

    fn places_asked(&self, record: &Record) -> Result<Vec<(Item, Vec<Asked>)>> {
        let issue = match self.forge.marked_issue(ISSUE_MARKER) {
            // Issues may be turned off.
            Err(error) if is_final(&error) => None,
            found => found?,
        };
        let issue = issue.and_then(|issue| Marker::read(&issue.body).map(|(_, marker)| (issue, marker.questions)));
        Ok(record.asking().map(|pull| (pull.item.clone(), pull.marker.questions.clone())).chain(issue).collect())
    }

    fn answer_to(&self, question: &Asked, item: &Item) -> Option<Acceptance> {
        let ticked = boxes::ticked(&item.body);
        let ignored = |why: &str| warn!("the tick on question {} in {} is ignored: {why}", question.id, item.url);
        let mut answers = question.candidates.iter().filter_map(|fix| {
            let by = self.forge.writer_who_ticked(item, ticked.get(boxes::key(fix).as_str())?);
            Some(Acceptance { fix: fix.clone(), by: by.inspect_err(|error| ignored(&format!("{error:#}"))).ok()? })
        });
        let answer = answers.next()?;
        if answers.next().is_some() {
            ignored("more than one candidate is ticked; leave one");
            return None;
        }
        Some(answer)
    }
}
