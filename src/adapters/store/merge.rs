//! Takes in another store's baselines and runs, such as a shard's.

use super::{Run, Store, path_in};
use crate::base::test_id::TestId;
use anyhow::Result;
use rusqlite::{Connection, params};
use std::path::Path;

impl Store {
    /// Takes each green run that is later than the one known here, and every result. The other is not changed.
    /// Gives the number of green runs taken, and the runs as they now stand here.
    pub fn absorb(&mut self, folder: &Path) -> Result<(usize, Vec<Run>)> {
        if !Self::is_present(folder) {
            return Ok((0, Vec::new()));
        }
        // Opening migrates, and the other may be read-only.
        let copy = tempfile::NamedTempFile::new()?;
        std::io::copy(&mut std::fs::File::open(path_in(folder))?, &mut copy.as_file())?;
        let other = Self::migrate(Connection::open(copy.path())?)?;

        let mut listing = other.connection.prepare("SELECT id, branch, test, kept_at FROM green_runs ORDER BY id")?;
        let mut taken = 0;
        for row in listing.query_map([], |row| <(i64, String, String, i64)>::try_from(row))? {
            let (id, branch, test, kept_at) = row?;
            let as_late = "SELECT 1 FROM green_runs WHERE branch = ? AND test = ? AND kept_at >= ?";
            if !self.connection.prepare_cached(as_late)?.exists(params![branch, test, kept_at])?
                && let Some(run) = other.load(id)?
            {
                self.keep_as_of(kept_at, &branch, &TestId::parse(&test), run)?;
                taken += 1;
            }
        }
        for branch in other.rows("SELECT DISTINCT branch FROM green_runs", [], |row| Ok(row.get::<_, String>(0)?))? {
            self.borrow_last_hits(&branch)?;
        }
        self.absorb_contracts(&other)?;
        self.absorb_mishaps(&other)?;
        let runs = other.latest_runs(u32::MAX)?.into_iter().rev().map(|run| {
            let here = self.record(&run.build, &other.entries_of(&run)?, jiff::Timestamp::now())?;
            self.keep_causes(&here, &other.causes_of(&run)?).map(|()| here)
        });
        Ok((taken, self.atomically(|| runs.collect())?))
    }
}

#[cfg(test)]
mod tests {
    use super::super::baselines::tests::{first_element, green};
    use super::*;

    #[test]
    fn the_later_run_wins_in_whatever_order_stores_are_merged() {
        let [early, late, whole] = [(); 3].map(|()| tempfile::tempdir().unwrap());
        let (shared, own) = (TestId::parse("A.shared"), TestId::parse("[firefox] › a.spec.ts › own"));
        let mut store = Store::open(early.path()).unwrap();
        store.keep_as_of(1, "main", &shared, green("pass-01")).unwrap();
        store.keep_as_of(1, "main", &own, green("pass-01")).unwrap();
        Store::open(late.path()).unwrap().keep_as_of(2, "main", &shared, green("pass-10")).unwrap();

        let mut store = Store::open(whole.path()).unwrap();
        assert_eq!([&late, &early, &late].map(|folder| store.absorb(folder.path()).unwrap().0), [1, 1, 0]);
        let element = |test| first_element(store.green_run(&["main".into()], test).unwrap()).unwrap();
        assert_eq!([element(&shared), element(&own)], ["Cancel order", "Add to cart"]);
    }
}
