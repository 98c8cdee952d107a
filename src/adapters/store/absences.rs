//! For each check that an element is absent, what its locator last hit. That outlasts the green run that showed it.

use super::{Store, pack, unpack};
use crate::web::recording::green_run::{Absence, GreenRun};
use anyhow::Result;
use rusqlite::params;

impl Store {
    /// From the run that `run` is about to replace.
    pub(super) fn carry_last_hits(&self, branch: &str, test: &str, run: &mut GreenRun) -> Result<()> {
        if run.absences.is_empty() {
            return Ok(());
        }
        let query = "SELECT id FROM green_runs WHERE branch = ? AND test = ?";
        let id = self.row(query, [branch, test], |row| Ok(row.get(0)?))?;
        // A damaged run is about to be mended.
        let Some(earlier) = id.and_then(|id| self.load(id).ok()?) else { return Ok(()) };
        for Absence { locator, last_hit } in run.absences.iter_mut().filter(|it| it.last_hit.is_none()) {
            let carried = || earlier.absences.iter().find(|it| it.locator == *locator)?.last_hit.clone();
            *last_hit = earlier.only_hit_of(locator).or_else(carried);
        }
        Ok(())
    }

    /// Gives the checks that have none a hit from another test's green run.
    pub fn borrow_last_hits(&self, branch: &str) -> Result<()> {
        let query = "SELECT max(id) FROM green_runs JOIN run_locators ON run_locators.run = id WHERE branch = ? AND locator = ?";
        for (id, _, mut run) in self.runs_with_absences(branch)? {
            let mut is_changed = false;
            for Absence { locator, last_hit } in run.absences.iter_mut().filter(|it| it.last_hit.is_none()) {
                let user: Option<i64> = self.connection.query_row(query, [branch, locator], |row| row.get(0))?;
                *last_hit = user.and_then(|id| self.load(id).ok()??.only_hit_of(locator));
                is_changed |= last_hit.is_some();
            }
            if is_changed {
                self.change("UPDATE green_runs SET run = ? WHERE id = ?", params![pack(&run)?, id])?;
            }
        }
        Ok(())
    }

    /// By test.
    pub fn absences(&self, branch: &str) -> Result<Vec<(String, Vec<Absence>)>> {
        Ok(self.runs_with_absences(branch)?.into_iter().map(|(_, test, run)| (test, run.absences)).collect())
    }

    /// The green runs that used a locator on this route, newest first.
    pub fn green_runs_on(&self, branch: &str, route: &str) -> Result<impl Iterator<Item = GreenRun>> {
        let query = "SELECT DISTINCT id, kept_at FROM green_runs JOIN run_locators ON run_locators.run = id
                     WHERE branch = ? AND route = ? ORDER BY kept_at DESC";
        let ids: Vec<i64> = self.rows(query, [branch, route], |row| Ok(row.get(0)?))?;
        Ok(ids.into_iter().filter_map(|id| self.load(id).ok()?))
    }

    /// Without their pages.
    fn runs_with_absences(&self, branch: &str) -> Result<Vec<(i64, String, GreenRun)>> {
        let rows =
            self.rows("SELECT id, test, run FROM green_runs WHERE branch = ? ORDER BY test", [branch], |row| {
                let (id, test, packed) = <(i64, String, Vec<u8>)>::try_from(row)?;
                let has_sound_ones =
                    |run: &GreenRun| !run.absences.is_empty() && run.absences.iter().all(Absence::is_sound);
                Ok(unpack(&packed).ok().filter(has_sound_ones).map(|run| (id, test, run)))
            })?;
        Ok(rows.into_iter().flatten().collect())
    }
}
