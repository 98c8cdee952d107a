//! Each test's last green run on a branch, with the pages that it saw.

use super::{Store, compress, decompress, pack, unpack};
use crate::base::test_id::TestId;
use crate::web::locator::Locator;
use crate::web::page::Page;
use crate::web::recording::green_run::GreenRun;
use anyhow::Result;
use rusqlite::{TransactionBehavior, params};
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;

impl Store {
    /// How many tests have a baseline on one of these branches.
    pub fn count(&self, branches: &[String]) -> Result<usize> {
        let query = "SELECT count(DISTINCT test) FROM green_runs WHERE branch IN (SELECT value FROM json_each(?))";
        Ok(self.connection.query_row(query, [serde_json::to_string(branches)?], |row| row.get::<_, u32>(0))? as usize)
    }

    /// Replaces this test's baseline on this branch alone.
    pub fn keep(&mut self, branch: &str, test: &TestId, run: GreenRun) -> Result<()> {
        self.keep_as_of(jiff::Timestamp::now().as_microsecond(), branch, test, run)
    }

    pub(super) fn keep_as_of(&mut self, kept_at: i64, branch: &str, test: &TestId, mut run: GreenRun) -> Result<()> {
        self.carry_last_hits(branch, &test.to_string(), &mut run)?;
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let lookups: Vec<(String, String)> =
            run.hits.iter().map(|hit| (hit.locator.clone(), run.route_of(hit))).collect();
        let pages = std::mem::take(&mut run.pages);
        transaction
            .execute("DELETE FROM green_runs WHERE branch = ? AND test = ?", params![branch, test.to_string()])?;
        transaction.execute(
            "INSERT INTO green_runs (branch, test, short_name, run, kept_at) VALUES (?, ?, ?, ?, ?)",
            params![branch, test.to_string(), test.short_name(), pack(&run)?, kept_at],
        )?;
        let id = transaction.last_insert_rowid();
        for page in pages {
            let json = serde_json::to_vec(&page)?;
            let hash = Sha256::digest(&json).to_vec();
            let mut stored = transaction.prepare_cached("SELECT page FROM pages WHERE hash = ?")?;
            // A damaged copy would be shared by every later run that sees this page.
            let stored: Option<Vec<u8>> = stored.query_row([&hash], |row| row.get(0)).ok();
            if stored.is_none_or(|stored| decompress(&stored).ok().as_ref() != Some(&json)) {
                transaction.execute("REPLACE INTO pages VALUES (?, ?)", params![hash, compress(&json)?])?;
            }
            transaction.execute("INSERT INTO run_pages (run, page) VALUES (?, ?)", params![id, hash])?;
        }
        for (locator, route) in lookups {
            transaction.execute("INSERT OR IGNORE INTO run_locators VALUES (?, ?, ?)", params![locator, route, id])?;
        }
        Ok(transaction.commit()?)
    }

    /// Drops the oldest runs until the pages fit, other branches' before the default branch's.
    pub fn shrink(&self, max_bytes: u64, default_branch: &str) -> Result<()> {
        loop {
            self.connection.execute("DELETE FROM pages WHERE hash NOT IN (SELECT page FROM run_pages)", [])?;
            let size: i64 =
                self.connection.query_row("SELECT coalesce(sum(length(page)), 0) FROM pages", [], |row| row.get(0))?;
            if size.unsigned_abs() <= max_bytes {
                return Ok(());
            }
            let oldest =
                "SELECT id FROM green_runs ORDER BY branch = ?, id LIMIT (SELECT count(*) / 20 + 1 FROM green_runs)";
            self.connection.execute(&format!("DELETE FROM green_runs WHERE id IN ({oldest})"), [default_branch])?;
        }
    }

    /// The test's last green run, on the first of `branches` that has one.
    pub fn green_run(&self, branches: &[String], test: &TestId) -> Result<Option<GreenRun>> {
        self.last_green(branches, test)?.map_or(Ok(None), |(id, _)| self.load(id))
    }

    /// The test's full name in that run, which tells its project.
    pub fn green_name(&self, branches: &[String], test: &TestId) -> Result<Option<TestId>> {
        Ok(self.last_green(branches, test)?.map(|(_, name)| TestId::parse(&name)))
    }

    /// The rows of a pytest test that have passed, which its source does not name.
    pub fn green_rows(&self, branches: &[String], test: &TestId) -> Result<Vec<TestId>> {
        let mut rows = BTreeSet::new();
        for branch in branches {
            rows.extend(self.runs_named(branch, test)?.iter().map(|(_, name)| TestId::parse(name)));
        }
        Ok(rows.into_iter().filter(|row| row.without_row().is_some()).collect())
    }

    fn last_green(&self, branches: &[String], test: &TestId) -> Result<Option<(i64, String)>> {
        for branch in branches {
            let found = self.runs_named(branch, test)?.into_iter().next();
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// The newest first.
    fn runs_named(&self, branch: &str, test: &TestId) -> Result<Vec<(i64, String)>> {
        // A row's name goes on with `[`, and the backslash is the next character.
        let query = r"SELECT id, test FROM green_runs WHERE branch = ?1 AND short_name >= ?2 AND short_name < ?2 || '\'
                      AND (short_name = ?2 OR short_name > ?2 || '[') ORDER BY id DESC";
        let mut statement = self.connection.prepare_cached(query)?;
        let rows =
            statement.query_map([branch, test.short_name()], |row| Ok((row.get(0)?, row.get::<_, String>(1)?)))?;
        Ok(rows.flatten().filter(|(_, name)| *name == test.to_string() || test.names(&TestId::parse(name))).collect())
    }

    /// For a new or renamed test: another's green run that used this locator on this route.
    pub fn green_run_using(&self, branches: &[String], locator: &Locator, route: &str) -> Result<Option<GreenRun>> {
        let query = "SELECT max(id) FROM green_runs JOIN run_locators ON run_locators.run = id WHERE branch = ? AND locator = ? AND route = ?";
        for branch in branches {
            if let Some(id) = self.connection.query_row(query, [branch, &locator.key(), route], |row| row.get(0))? {
                return self.load(id);
            }
        }
        Ok(None)
    }

    pub(super) fn load(&self, id: i64) -> Result<Option<GreenRun>> {
        let packed: Vec<u8> =
            self.connection.query_row("SELECT run FROM green_runs WHERE id = ?", [id], |row| row.get(0))?;
        let mut run: GreenRun = unpack(&packed)?;
        let query =
            "SELECT pages.page FROM run_pages JOIN pages ON hash = run_pages.page WHERE run = ? ORDER BY position";
        for page in self.connection.prepare_cached(query)?.query_map([id], |row| row.get::<_, Vec<u8>>(0))? {
            run.pages.push(unpack::<Page>(&page?)?);
        }
        Ok(Some(run).filter(GreenRun::is_sound))
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::base::secrets::Redactor;

    pub fn green(name: &str) -> GreenRun {
        GreenRun::from_recording(&crate::web::recording::trace::sample(name), &mut Redactor::default())
    }

    pub fn first_element(run: Option<GreenRun>) -> Option<String> {
        run.map(|run| run.elements_of(&run.hits[0])[0].text().to_owned())
    }

    #[test]
    fn a_feature_branch_leaves_the_default_branchs_baseline_alone() {
        let folder = tempfile::tempdir().unwrap();
        let (mut store, test) = (Store::open(folder.path()).unwrap(), TestId::parse("a.spec.ts › buys it"));
        store.keep("main", &test, green("pass-01")).unwrap();
        store.keep("feature", &test, green("pass-10")).unwrap();
        let on = |branch: &str| first_element(store.green_run(&[branch.into(), "main".into()], &test).unwrap());
        assert_eq!(on("main").unwrap(), "Add to cart");
        assert_eq!(on("feature").unwrap(), "Cancel order");
        assert_eq!(on("other").unwrap(), "Add to cart");
    }

    #[test]
    fn pages_are_shared_and_other_branches_go_first_when_space_runs_out() {
        let folder = tempfile::tempdir().unwrap();
        let mut store = Store::open(folder.path()).unwrap();
        let size = |store: &Store| {
            store.connection.query_row("SELECT sum(length(page)) FROM pages", [], |row| row.get::<_, u32>(0)).unwrap()
        };
        store.keep("main", &TestId::parse("A.one"), green("pass-01")).unwrap();
        let one_run = size(&store);
        store.keep("main", &TestId::parse("A.two"), green("pass-01")).unwrap();
        assert_eq!(size(&store), one_run);
        store.keep("feature", &TestId::parse("A.one"), green("pass-10")).unwrap();
        store.shrink(one_run.into(), "main").unwrap();
        assert!(store.green_run(&["feature".into()], &TestId::parse("A.one")).unwrap().is_none());
        let borrowed = store.green_run_using(&["main".into()], &Locator::parse("getByTestId('add-to-cart')"), "/");
        assert_eq!(first_element(borrowed.unwrap()).unwrap(), "Add to cart");
    }
}
