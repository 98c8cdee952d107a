//! Quarantine: proposals, the decisions on them, and the pull request that carries each change.

pub mod excuse;
pub mod unreached;

use crate::adapters::quarantine_file::File;
use crate::adapters::store::{Proposal, Store};
use crate::base::markdown;
use crate::base::settings::Settings;
use crate::base::text::minute;
use crate::flows::history::find_test;
use crate::flows::ship::{Destination, StandingPull};
use crate::rules::policy::actions::Action;
use crate::rules::policy::limits::DAY;
use crate::rules::policy::quarantine::{Decision, QUIET_TIME, lapses_at};
use crate::rules::policy::quarantine_entry::{Change, Entry, days};
use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::Serialize;
use std::path::Path;

pub struct Quarantine<'a> {
    pub root: &'a Path,
    pub settings: &'a Settings,
    pub store: &'a Store,
    pub now: Timestamp,
}

#[derive(Serialize)]
pub struct Overview {
    pub quarantined: Vec<Entry>,
    /// Still in the file, and without effect.
    pub expired: Vec<Entry>,
    /// Those that wait for an answer.
    pub proposals: Vec<Proposal>,
    /// Decided, and not yet in this checkout's file.
    pub on_the_way: Vec<OnTheWay>,
}

#[derive(Serialize)]
pub struct OnTheWay {
    pub change: String,
    /// The pull request's address, or why there is none yet.
    pub note: String,
}

impl Change {
    pub fn subject(&self) -> String {
        match self {
            Self::Add { entry } => format!("quarantine {}", entry.test_id),
            Self::Remove { test } => format!("quarantine {test}"),
            Self::Expire => "expiry".to_owned(),
        }
    }

    /// Gives the address of the pull request, unless the base has the change already.
    pub fn publish(&self, to: &Destination, settings: &Settings, base: &str, now: Timestamp) -> Result<Option<String>> {
        let (file, why) = (settings.quarantine.file.as_str(), |entry: &Entry| markdown::prose(&entry.reason));
        let pull = StandingPull {
            topic: "quarantine",
            file,
            base,
            title: "test: update the quarantine list",
            introduction: "Under `locmend run` a quarantined test still runs, but does not fail the build.",
        };
        let entry = match self {
            Self::Add { entry } => format!(
                "Quarantine {} until {}. {}",
                markdown::code(&entry.test_id),
                minute(entry.ends_at()),
                why(entry)
            ),
            Self::Remove { test } => format!("Release {}.", markdown::code(test)),
            Self::Expire => format!("{self}."),
        };
        pull.add(to, settings, &entry, |bytes| {
            File::parse(bytes).with_context(|| format!("{file} on the remote cannot be read"))?.with(self, now)
        })
    }

    /// Changes the file in the working tree.
    pub fn apply(&self, root: &Path, settings: &Settings, now: Timestamp) -> Result<()> {
        let changed = File::read(root, settings)?.with(self, now)?;
        changed
            .map_or(Ok(()), |bytes| crate::base::files::write_atomically(&root.join(&settings.quarantine.file), &bytes))
    }
}

impl Quarantine<'_> {
    pub fn overview(&self) -> Result<Overview> {
        let entries = File::read(self.root, self.settings)?.quarantined;
        let (quarantined, expired) = entries.into_iter().partition(|entry| entry.is_active(self.now));
        let on_the_way =
            self.unmerged()?.into_iter().map(|(change, note)| OnTheWay { change: change.to_string(), note }).collect();
        let proposals = self.store.proposals()?.into_iter().filter(|it| self.awaits_answer(it)).collect();
        Ok(Overview { quarantined, expired, proposals, on_the_way })
    }

    /// The changes that this checkout's file lacks, each with its action's note.
    fn unmerged(&self) -> Result<Vec<(Change, String)>> {
        let (mut on_the_way, mut subjects) = (Vec::new(), std::collections::HashSet::new());
        for planned in self.store.waiting_actions()?.into_iter().chain(self.store.ended_actions(1000)?) {
            if let Action::Quarantine(change) = &planned.action
                && subjects.insert(planned.subject)
                && planned.ended_at.is_none_or(|time| time + days(7) > self.now)
                && File::read(self.root, self.settings)?.with(change, self.now)?.is_some()
            {
                on_the_way.push((change.clone(), planned.note));
            }
        }
        Ok(on_the_way)
    }

    /// The tests in the file, and those that are on their way there.
    pub fn listed(&self) -> Result<Vec<String>> {
        let added = self.unmerged()?.into_iter().filter_map(|(change, _)| match change {
            Change::Add { entry } => Some(*entry),
            Change::Remove { .. } | Change::Expire => None,
        });
        let entries = File::read(self.root, self.settings)?.quarantined.into_iter().chain(added);
        Ok(Vec::from_iter(entries.map(|entry| entry.test_id).collect::<std::collections::BTreeSet<_>>()))
    }

    /// A person's `add` or `remove` also answers the proposal, whether it waits or is yet to come.
    pub fn conclude(&self, test: &str, state: Decision, by: &str) -> Result<()> {
        self.store.withdraw(&format!("proposal {test}"))?;
        let (test, reason) = (test.to_owned(), String::new());
        let proposal = Proposal {
            test,
            reason,
            flakiness_score: 0.0,
            proposed_at: self.now,
            state,
            decided_at: None,
            decided_by: None,
        };
        self.close(proposal, state, Some(by))
    }

    fn awaits_answer(&self, proposal: &Proposal) -> bool {
        let lapses_at = lapses_at(proposal.proposed_at, self.settings.quarantine.proposal_hours);
        proposal.state == Decision::Pending && self.now < lapses_at
    }

    pub fn entry(&self, test: &str, reason: &str, length: u32, by: &str) -> Result<Entry> {
        let quarantined_at = self.now.round(jiff::Unit::Second)?;
        let (test_id, reason, quarantined_by) = (test.to_owned(), reason.to_owned(), by.to_owned());
        Ok(Entry {
            test_id,
            reason,
            quarantined_at,
            expires_at: quarantined_at + days(length),
            quarantined_by,
            ..Entry::default()
        })
    }

    /// Says what became of the proposal.
    pub fn propose(&self, test: &str, reason: &str, flakiness_score: f64) -> Result<&'static str> {
        let (test, reason, state) = (test.to_owned(), reason.to_owned(), Decision::Pending);
        let proposal = Proposal {
            test,
            reason,
            flakiness_score,
            proposed_at: self.now,
            state,
            decided_at: None,
            decided_by: None,
        };
        let (test, is_approved) = (proposal.test.clone(), self.settings.quarantine.auto_approve);
        let text = format!(
            "{} for quarantine: {test}. {}",
            if is_approved { "Approved" } else { "Proposed" },
            proposal.reason
        );
        self.store.atomically(|| {
            self.store.keep_proposal(&proposal)?;
            if is_approved {
                self.post(&self.approval_of(proposal, "auto_approve")?)?;
            }
            let message = Action::Message { text, proposal: (!is_approved).then(|| test.clone()), sent_to: Vec::new() };
            self.store.post(&format!("message on the proposal for {test}"), &message, None, self.now)
        })?;
        Ok(if is_approved {
            "approved by `quarantine.auto_approve`"
        } else {
            "answer with `locmend quarantine approve` or `reject`"
        })
    }

    pub fn pending(&self, name: &str) -> Result<Proposal> {
        let proposals = self.store.proposals()?;
        let found = find_test(name, &proposals, |proposal| &proposal.test)?;
        let proposal = found.with_context(|| format!("{name} has not been proposed; see `locmend quarantine list`"))?;
        let state = if proposal.state == Decision::Pending { Decision::Lapsed } else { proposal.state };
        let by = proposal.decided_by.as_ref().map(|by| format!(" by {by}")).unwrap_or_default();
        ensure!(
            self.awaits_answer(proposal),
            "the proposal for {} is {state}{by}; `locmend quarantine add` needs none",
            proposal.test
        );
        Ok(proposal.clone())
    }

    fn close(&self, proposal: Proposal, state: Decision, by: Option<&str>) -> Result<()> {
        self.store.withdraw(&format!("message on the proposal for {}", proposal.test))?;
        self.store.keep_proposal(&Proposal {
            state,
            decided_at: Some(self.now),
            decided_by: by.map(str::to_owned),
            ..proposal
        })
    }

    /// Gives the change that is to be made. Call it within a transaction, so that only one answer counts.
    pub fn approve(&self, name: &str, by: &str) -> Result<Change> {
        self.approval_of(self.pending(name)?, by)
    }

    fn approval_of(&self, proposal: Proposal, by: &str) -> Result<Change> {
        let entry = Entry {
            classification: Some("FLAKY".to_owned()),
            flakiness_score: Some(proposal.flakiness_score),
            approved_by: Some(by.to_owned()),
            ..self.entry(&proposal.test, &proposal.reason, self.settings.quarantine.days, "locmend")?
        };
        self.close(proposal, Decision::Approved, Some(by))?;
        Ok(Change::Add { entry: entry.into() })
    }

    /// Gives the test's full name.
    pub fn reject(&self, name: &str, by: &str) -> Result<String> {
        self.store.atomically(|| {
            let proposal = self.pending(name)?;
            let test = proposal.test.clone();
            self.close(proposal, Decision::Rejected, Some(by)).map(|()| test)
        })
    }

    /// The proposals that were approved or rejected, the latest decision first. `add` and `remove` had none.
    pub fn decisions(&self) -> Result<Vec<Proposal>> {
        let mut decided = self.store.proposals()?;
        decided.retain(|it| matches!(it.state, Decision::Approved | Decision::Rejected) && !it.reason.is_empty());
        decided.sort_by_key(|it| std::cmp::Reverse(it.decided_at));
        Ok(decided)
    }

    /// Undoes a decision, so that the proposal waits for an answer again.
    pub fn reopen(&self, test: &str) -> Result<()> {
        self.store.atomically(|| {
            let decided = self.decisions()?.into_iter().find(|it| it.test == test);
            let decided = decided.with_context(|| format!("there is no decision on {test} to undo"))?;
            // Even an approval that still waits may be on its way to the forge right now.
            if decided.state == Decision::Approved {
                self.post(&Change::Remove { test: test.to_owned() })?;
            }
            let (state, proposed_at) = (Decision::Pending, self.now);
            self.store.keep_proposal(&Proposal { state, proposed_at, decided_at: None, decided_by: None, ..decided })
        })
    }

    /// A proposal for a test that has since broken must not be approved. If the test recovers, it is proposed anew.
    pub fn withdraw(&self, test: &str) -> Result<()> {
        self.store.withdraw(&format!("proposal {test}"))?;
        if self.store.forget_pending_proposal(test)? {
            self.store.withdraw(&format!("message on the proposal for {test}"))?;
        }
        Ok(())
    }

    pub fn post(&self, change: &Change) -> Result<()> {
        self.store.post(&change.subject(), &Action::Quarantine(change.clone()), None, self.now)
    }

    /// Lets proposals lapse, and posts the reminders. Gives the entries whose time is up.
    pub fn keep_up(&self) -> Result<Vec<Entry>> {
        for proposal in self.store.proposals()? {
            if proposal.state == Decision::Pending && !self.awaits_answer(&proposal) {
                self.close(proposal, Decision::Lapsed, None)?;
            }
        }
        self.store.forget_proposals_before(self.now - QUIET_TIME)?;
        let entries = File::read(self.root, self.settings)?.quarantined;
        for entry in entries.iter().filter(|entry| entry.is_active(self.now) && entry.ends_at() <= self.now + DAY) {
            let text = format!("The quarantine of {} ends at {}.", entry.test_id, minute(entry.ends_at()));
            if self.store.last_posted(&text)?.is_none() {
                self.store.post(&text, &Action::message(text.clone()), None, self.now)?;
            }
        }
        Ok(entries.into_iter().filter(|entry| entry.ends_at() <= self.now).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use jiff::SignedDuration;

    #[test]
    fn a_proposal_lapses_and_an_approved_one_ends_after_one_reminder() {
        let (folder, store, settings) = (tempfile::tempdir().unwrap(), Store::empty().unwrap(), Settings::of_text(""));
        let time = |hour| Timestamp::UNIX_EPOCH + SignedDuration::from_hours(hour);
        let at = |hour| Quarantine { root: folder.path(), settings: &settings, store: &store, now: time(hour) };
        for test in ["shop.Cart.late", "shop.Cart.soon"] {
            at(0).propose(test, "It flips.", 0.5).unwrap();
        }
        at(71).approve("soon", "qa").unwrap().apply(folder.path(), &settings, time(71)).unwrap();
        assert!(at(71).reject("soon", "dev").unwrap_err().to_string().contains("is approved by qa"));
        assert!(at(72).approve("late", "qa").unwrap_err().to_string().contains("is lapsed"));

        let after_upkeep = |hour| (at(hour).keep_up().unwrap().len(), store.waiting_actions().unwrap().len());
        assert_eq!([214, 215, 216, 239].map(after_upkeep), [(0, 0), (0, 1), (0, 1), (1, 1)]);
        assert_eq!(store.proposals().unwrap().len(), 2);
        after_upkeep(1000);
        assert!(store.proposals().unwrap().is_empty());
    }
}
