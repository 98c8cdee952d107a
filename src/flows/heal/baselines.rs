//! Finds the element that a locator hit when its test last passed.

use super::board::Board;
use crate::adapters::queue::Evidence;
use crate::adapters::store::Store;
use crate::base::test_id::TestId;
use crate::web::locator::Locator;
use crate::web::page::{Node, Page};
use crate::web::recording::green_run::{GreenRun, Hit};
use crate::web::recording::{Recording, Shapes};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use tracing::warn;

pub struct Baselines<'a> {
    store: Option<Store>,
    /// The built branch, then the default one.
    branches: Vec<String>,
    evidence: &'a Evidence,
    loaded: RefCell<HashMap<TestId, Option<Rc<GreenRun>>>>,
}

#[derive(Clone)]
pub struct Baseline {
    pub run: Rc<GreenRun>,
    pub hit: Hit,
    /// As the source spelt it then.
    pub locator: Locator,
}

impl Baseline {
    pub fn page(&self) -> &Page {
        self.run.page_of(&self.hit)
    }

    pub fn elements(&self) -> Vec<Node<'_>> {
        self.run.elements_of(&self.hit)
    }
}

impl<'a> Baselines<'a> {
    pub fn new(store: Option<Store>, branches: Vec<String>, evidence: &'a Evidence) -> Self {
        Self { store, branches, evidence, loaded: RefCell::default() }
    }

    pub fn green_run(&self, test: &TestId) -> Option<Rc<GreenRun>> {
        let load = || {
            let travelled = self.evidence.tests.get(&test.to_string()).and_then(|extract| extract.green_run.clone());
            travelled.or_else(|| self.stored(|store| store.green_run(&self.branches, test))).map(Rc::new)
        };
        self.loaded.borrow_mut().entry(test.clone()).or_insert_with(load).clone()
    }

    /// The green run as it would have been with the data of this recording, and the values that this one made up.
    pub fn green_for(
        &self,
        board: &Board,
        test: &TestId,
        recording: Option<&Recording>,
    ) -> Option<(Rc<GreenRun>, Vec<String>)> {
        let run = self.green_run(test)?;
        let pairs = recording.map(|it| run.data_in(it, &|locator| board.as_written(locator))).unwrap_or_default();
        let run = if pairs.is_empty() { run } else { Rc::new(run.with_data(&pairs)) };
        Some((run, pairs.into_iter().map(|(_, own)| own).collect()))
    }

    /// The test, or its rows where each has a name of its own.
    pub fn rows_of(&self, test: TestId) -> Vec<TestId> {
        let rows = self.stored(|store| store.green_rows(&self.branches, &test).map(Some));
        rows.filter(|rows| !rows.is_empty()).unwrap_or_else(|| vec![test])
    }

    /// The test's own hit, or else another test's on the same route.
    pub fn find(
        &self,
        own: Option<Rc<GreenRun>>,
        locator: &Locator,
        earlier_uses: usize,
        route: &str,
    ) -> Option<Baseline> {
        let own = own.and_then(|run| Some((run.hit(locator, earlier_uses)?.clone(), run)));
        let (hit, run) = own.or_else(|| {
            let run = self.stored(|store| store.green_run_using(&self.branches, locator, route))?;
            let hit = run.hits.iter().find(|hit| hit.locator == locator.key() && run.route_of(hit) == route)?.clone();
            Some((hit, Rc::new(run)))
        })?;
        Some(Baseline { run, hit, locator: locator.clone() })
    }

    /// What a check of absence last hit.
    pub fn behind_absence(&self, test: &TestId, locator: &Locator) -> Option<Baseline> {
        let own = self.green_run(test)?;
        let run = own.absences.iter().find(|it| it.locator == locator.key())?.last_hit.clone()?;
        Some(Baseline { hit: run.hits.first()?.clone(), run: Rc::new(run), locator: locator.clone() })
    }

    pub fn contracts(&self) -> Shapes {
        self.stored(|store| store.contracts(&self.branches).map(Some)).unwrap_or_default()
    }

    fn stored<T>(&self, query: impl FnOnce(&Store) -> anyhow::Result<Option<T>>) -> Option<T> {
        query(self.store.as_ref()?).inspect_err(|error| warn!("a baseline cannot be read: {error:#}")).ok()?
    }
}
