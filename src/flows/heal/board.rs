//! Where the batch stands: each failing test, each fix, and the failures that wait for one.

use super::outcome::{Reason, Refusal};
use super::state::{Case, CaseId, Copy, Fix, FixId, Setback, State, Target, Waiting};
use crate::adapters::checkout::FileEdit;
use crate::base::text::count;
use crate::rules::edit::{Definition, Edit, SourceFile};
use crate::suite::source::Site;
use crate::web::locator::Locator;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

#[derive(Default)]
pub struct Board {
    pub cases: Vec<Case>,
    pub waiting: Vec<Waiting>,
    pub fixes: Vec<Fix>,
    /// What is written for the edit at a place, once the formatter has had its say.
    pub layouts: HashMap<(String, Range<usize>), Edit>,
}

impl Board {
    /// The tests that are to be run next.
    pub fn pending(&self) -> Vec<CaseId> {
        (0..self.cases.len()).filter(|case| matches!(self.cases[*case].state, State::Pending)).collect()
    }

    /// A fix that lost its tests to an earlier rollback has no claim on its definition.
    pub fn is_taken(&self, id: FixId, target: &Target) -> bool {
        let fix = &self.fixes[id];
        fix.is_for(target) && (fix.ended.is_none() || !self.cases_of(id).is_empty())
    }

    pub fn give_up_unfinished(&mut self, refusal: &Refusal) {
        let unfinished: Vec<CaseId> = (0..self.cases.len())
            .filter(|case| matches!(self.cases[*case].state, State::Pending | State::Waiting))
            .collect();
        self.refuse(&unfinished, refusal);
        self.fixes.iter_mut().filter(|fix| fix.needs_proposal()).for_each(|fix| fix.ended = Some(refusal.clone()));
    }

    pub fn cases_of(&self, id: FixId) -> Vec<CaseId> {
        (0..self.cases.len()).filter(|case| self.cases[*case].path.contains(&id)).collect()
    }

    pub fn refuse(&mut self, cases: &[CaseId], refusal: &Refusal) {
        for case in cases {
            self.cases[*case].state = State::refused(refusal.clone());
        }
    }

    pub fn end(&mut self, id: FixId, refusal: Refusal) {
        let pending: Vec<CaseId> =
            self.cases_of(id).into_iter().filter(|case| matches!(self.cases[*case].state, State::Pending)).collect();
        self.refuse(&pending, &refusal);
        self.fixes[id].ended = Some(refusal);
    }

    /// Whether a fix is about this place, or edits it as a copy.
    pub fn has_place(&self, site: &Site) -> bool {
        let own = self.fixes.iter().filter_map(|fix| Some(&fix.plans.first()?.definition));
        let copies = self.fixes.iter().flat_map(Fix::copies).map(|copy| &copy.definition);
        own.chain(copies).any(|it| it.site.file == site.file && it.range.contains(&site.span.start))
    }

    /// Without those that have since got a fix of their own, or that an earlier fix has too.
    pub fn copies_of(&self, id: FixId) -> impl Iterator<Item = &Copy> {
        let is_taken = move |place: &Definition| {
            let own = self.fixes.iter().filter_map(|fix| Some(&fix.plans.first()?.definition));
            let earlier = self.fixes[..id].iter().flat_map(Fix::copies).map(|copy| &copy.definition);
            own.chain(earlier).any(|other| other.overlaps(place))
        };
        self.fixes[id].copies().filter(move |copy| !is_taken(&copy.definition))
    }

    pub fn edits_by_file(&self, fixes: &[FixId]) -> Vec<(&SourceFile, Vec<&Edit>)> {
        let mut by_file = BTreeMap::new();
        let own = fixes.iter().flat_map(|id| self.fixes[*id].edits()).map(|(file, edit)| (file, edit));
        let copies = fixes.iter().flat_map(|id| self.copies_of(*id)).map(|it| (&it.definition.file, &it.edit));
        for (file, edit) in own.chain(copies) {
            by_file.entry(&file.path).or_insert((&**file, Vec::new())).1.push(edit);
        }
        by_file.into_values().collect()
    }

    pub fn layout_of(&self, file: &SourceFile, range: Range<usize>) -> Option<&Edit> {
        self.layouts.get(&(file.path.clone(), range))
    }

    pub fn file_edits(&self, fixes: &[FixId]) -> Vec<FileEdit> {
        let edited = |(file, edits): (&SourceFile, Vec<&Edit>)| FileEdit {
            file: file.path.clone(),
            original: file.bytes.clone(),
            edited: file.bytes_with(edits.into_iter().map(|edit| self.layout_of(file, edit.range()).unwrap_or(edit))),
        };
        self.edits_by_file(fixes).into_iter().map(edited).collect()
    }

    pub fn stop(&mut self, case: CaseId, refusal: Refusal, is_at_locator: bool) {
        self.cases[case].state = State::Stopped(Setback { refusal, is_at_locator });
    }

    /// Stops every test that leans on this fix, passing or not.
    pub fn discredit(&mut self, id: FixId, refusal: &Refusal) {
        for case in self.cases_of(id) {
            if !matches!(self.cases[case].state, State::Spared) {
                self.cut_path(case, id);
                self.stop(case, refusal.clone(), true);
            }
        }
    }

    pub fn cut_path(&mut self, case: CaseId, last: FixId) {
        let path = &mut self.cases[case].path;
        path.truncate(path.iter().position(|id| *id == last).map_or(0, |at| at + 1));
        self.forget_waiting(case);
    }

    pub fn forget_waiting(&mut self, case: CaseId) {
        self.waiting.iter_mut().for_each(|waiting| waiting.cases.retain(|other| *other != case));
        self.waiting.retain(|waiting| !waiting.cases.is_empty());
    }

    /// The locator as the untouched source gives it.
    pub fn as_written(&self, locator: &Locator) -> Locator {
        self.fixes.iter().fold(locator.clone(), |locator, fix| fix.undo(&locator))
    }

    /// The first case's plan or refusal stands for them all.
    pub fn enqueue(&mut self, cases: Vec<CaseId>, planned: Result<Target, Refusal>) {
        match planned {
            Ok(target) => self.wait(Waiting { target, cases, is_scouted: false }),
            Err(refusal) => self.refuse(&cases, &refusal),
        }
    }

    pub fn enqueue_scouted(&mut self, cases: Vec<CaseId>, target: Target) {
        self.wait(Waiting { target, cases, is_scouted: true });
    }

    fn wait(&mut self, waiting: Waiting) {
        for case in &waiting.cases {
            self.cases[*case].state = State::Waiting;
        }
        self.waiting.push(waiting);
    }

    /// A test that cannot pass is not run again.
    pub fn stop_at_dead_ends(&mut self) {
        for case in self.pending() {
            if let Some(refusal) = self.cases[case].dead_end.take() {
                self.stop(case, refusal, false);
            }
        }
    }

    pub fn is_alive(&self, id: FixId) -> bool {
        // A person may want an edit that the judge approves and that only gets a test further.
        let is_wanted = self.fixes[id].proposal.as_ref().is_some_and(|it| it.is_proven_too && it.got_further);
        self.cases_of(id).iter().any(|case| match &self.cases[*case].state {
            State::Passed | State::Pending | State::Waiting => true,
            State::Stopped(setback) => is_wanted && !setback.is_at_locator,
            State::Spared => false,
        })
    }

    pub fn out_of_tries(&self, id: FixId) -> Refusal {
        let fix = &self.fixes[id];
        Reason::TriesFailed.because(format!(
            "{} at {} was not healed in {}.",
            crate::base::text::ticked(fix.subject()),
            fix.site(),
            count(fix.tries.len(), "try")
        ))
    }

    pub fn standing(&self) -> Vec<FixId> {
        (0..self.fixes.len()).filter(|id| self.fixes[*id].proposal.is_some()).collect()
    }
}
