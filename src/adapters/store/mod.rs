//! The SQLite database in `.locmend/`: opening it, its migrations, and transactions. Each file beside this has its tables.

mod absences;
mod attempts;
mod baselines;
mod contracts;
mod damage;
mod history;
mod jobs;
mod merge;
mod mishaps;
mod outbox;
mod overrides;
mod proposals;
#[cfg(test)]
mod released;
#[cfg(test)]
pub mod samples;
mod served_heals;
mod spend;
mod test_set;
mod timeline;

pub use attempts::{Attempt, Change};
pub use history::{Build, Entry, Run, TestKey};
pub use jobs::Job;
pub use mishaps::Mishap;
pub use outbox::PlannedAction;
pub use proposals::Proposal;
pub use served_heals::{Doubt, RefusedTest, ServedHeal};
pub use spend::Spend;
pub use timeline::Timeline;

use anyhow::{Context, Result, ensure};
use damage::is_damage;
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use jiff::Timestamp;
use rusqlite::{Connection, Params, Row, Transaction, TransactionBehavior};
use serde::{Serialize, de::DeserializeOwned};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use tracing::warn;

const FILE_NAME: &str = "locmend.db";
pub const MAX_UNPACKED_BYTES: u64 = 256 << 20;

/// The database's version is the number of these that have run. A released one never changes.
const MIGRATIONS: [&str; 5] = [
    include_str!("schema_1.sql"),
    include_str!("schema_2.sql"),
    include_str!("schema_3.sql"),
    include_str!("schema_4.sql"),
    include_str!("schema_5.sql"),
];

pub struct Store {
    connection: Connection,
}

/// JSON, compressed.
pub fn pack(value: &impl Serialize) -> Result<Vec<u8>> {
    compress(&serde_json::to_vec(value)?)
}

fn compress(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes)?;
    Ok(encoder.finish()?)
}

pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    Ok(serde_json::from_slice(&decompress(bytes)?)?)
}

fn decompress(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut json = Vec::new();
    GzDecoder::new(bytes).take(MAX_UNPACKED_BYTES + 1).read_to_end(&mut json).context("it is damaged or cut short")?;
    ensure!(json.len() as u64 <= MAX_UNPACKED_BYTES, "it unpacks to more than {} MiB", MAX_UNPACKED_BYTES >> 20);
    Ok(json)
}

fn path_in(repository: &Path) -> PathBuf {
    repository.join(crate::base::files::STATE_FOLDER).join(FILE_NAME)
}

fn is_served(repository: &Path) -> bool {
    !matches!(crate::base::files::lock(repository, "serve.lock"), Ok(Some(_)))
}

impl Store {
    /// For damage that comes while the file is in use. `work`, which opens the store, then runs again with a new one.
    pub fn despite_damage<T>(repository: &Path, work: impl Fn() -> Result<T>) -> Result<T> {
        match work() {
            Err(error) if is_damage(&error) && !is_served(repository) => {
                Self::start_anew(&path_in(repository)).and_then(|_| work())
            }
            Err(error) if is_damage(&error) => {
                Err(error.context("the database is damaged; restart the service to mend it"))
            }
            result => result,
        }
    }

    fn open_at(path: &Path) -> Result<Self> {
        Self::migrate(Connection::open(path)?)
    }

    fn start_anew(path: &Path) -> Result<Self> {
        let damaged = path.with_extension("damaged");
        std::fs::rename(path, &damaged)?;
        let loss = match Self::salvage(&damaged, path).as_deref() {
            Ok([]) => "nothing is lost".to_owned(),
            Ok(tables) => format!("these tables start anew: {}", tables.join(", ")),
            Err(_) => "baselines and history start anew".to_owned(),
        };
        warn!("{} was damaged and is now {}; {loss}", path.display(), damaged.display());
        Self::open_at(path)
    }

    /// Checks the whole file, and replaces it if it is damaged. The service would go on writing to the old one.
    fn open_checked(repository: &Path) -> Result<Self> {
        let path = &path_in(repository);
        // Before it is migrated, since a migration reads the tables.
        match Self::connect(Connection::open(path)?).and_then(|store| Ok(store.is_whole()?.then_some(store))) {
            Ok(Some(store)) => store.migrate_to(MIGRATIONS.len()),
            Err(error) if !is_damage(&error) => Err(error),
            _ if is_served(repository) => {
                warn!("{} is damaged; restart the service to mend it", path.display());
                Self::open_at(path)
            }
            _ => Self::start_anew(path),
        }
    }

    /// The first opening in a process checks the file.
    pub fn open(repository: &Path) -> Result<Self> {
        static CHECKED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
        let path = crate::base::files::state_folder(repository)?.join(FILE_NAME);
        let mut checked = CHECKED.lock().unwrap_or_else(PoisonError::into_inner);
        let opened = if checked.contains(&path) {
            drop(checked);
            Self::open_at(&path)
        } else {
            checked.push(path.clone());
            // Of two processes that find damage, the second must not set the first one's new file aside.
            let _turn =
                path.parent().and_then(|folder| std::fs::File::open(folder).ok()).filter(|it| it.lock().is_ok());
            Self::open_checked(repository)
        };
        opened.with_context(|| {
            format!(
                "cannot open {}; if it is damaged, delete it, which loses the baselines and the history",
                path.display()
            )
        })
    }

    pub fn open_if_present(repository: &Path) -> Result<Option<Self>> {
        Self::is_present(repository).then(|| Self::open(repository)).transpose()
    }

    pub fn is_present(repository: &Path) -> bool {
        path_in(repository).is_file()
    }

    fn connect(connection: Connection) -> Result<Self> {
        connection.busy_timeout(Duration::from_mins(1))?;
        connection.execute_batch("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL")?;
        connection.set_prepared_statement_cache_capacity(64);
        Ok(Self { connection })
    }

    fn migrate(connection: Connection) -> Result<Self> {
        Self::connect(connection)?.migrate_to(MIGRATIONS.len())
    }

    fn version(&self) -> Result<usize> {
        let version = self.connection.query_row("PRAGMA user_version", [], |row| row.get::<_, u32>(0))? as usize;
        ensure!(version <= MIGRATIONS.len(), "its format, version {version}, is from a later locmend");
        Ok(version)
    }

    fn migrate_to(self, version: usize) -> Result<Self> {
        // A reader need not wait for the lock.
        if self.version()? < version {
            self.connection.execute_batch("PRAGMA auto_vacuum = FULL")?;
            self.atomically(|| {
                for (done, migration) in MIGRATIONS[..version].iter().enumerate().skip(self.version()?) {
                    self.connection.execute_batch(&format!("{migration}; PRAGMA user_version = {}", done + 1))?;
                }
                Ok(())
            })?;
        }
        Ok(self)
    }

    /// For a dry run: a temporary copy, so that no other process has to wait for it.
    pub fn rehearsal(repository: &Path) -> Result<Self> {
        let mut copy = Connection::open("")?;
        if let Some(original) = Self::open_if_present(repository)? {
            let backup = rusqlite::backup::Backup::new(&original.connection, &mut copy)?;
            backup.run_to_completion(i32::MAX, Duration::from_millis(10), None)?;
        }
        Self::migrate(copy)
    }

    /// For commands that only read, and should leave no file behind.
    pub fn open_or_empty(repository: &Path) -> Result<Self> {
        Self::open_if_present(repository)?.map_or_else(Self::empty, Ok)
    }

    pub fn empty() -> Result<Self> {
        Self::migrate(Connection::open_in_memory()?)
    }

    /// Does all of `work` or none of it, while no other process writes. It may be nested.
    pub fn atomically<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.connection.is_autocommit() {
            return work();
        }
        let transaction = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        let output = work()?;
        transaction.commit()?;
        Ok(output)
    }

    fn rows<T>(&self, query: &str, values: impl Params, read: impl Fn(&Row) -> Result<T>) -> Result<Vec<T>> {
        self.connection.prepare_cached(query)?.query_and_then(values, read)?.collect()
    }

    fn row<T>(&self, query: &str, values: impl Params, read: impl Fn(&Row) -> Result<T>) -> Result<Option<T>> {
        self.connection.prepare_cached(query)?.query_and_then(values, read)?.next().transpose()
    }

    /// Gives the number of rows that changed.
    fn change(&self, statement: &str, values: impl Params) -> Result<usize> {
        Ok(self.connection.prepare_cached(statement)?.execute(values)?)
    }
}

/// Times are stored in microseconds since 1970.
fn time(row: &Row, column: &str) -> Result<Timestamp> {
    Ok(Timestamp::from_microsecond(row.get(column)?)?)
}

fn optional_time(row: &Row, column: &str) -> Result<Option<Timestamp>> {
    Ok(row.get::<_, Option<i64>>(column)?.map(Timestamp::from_microsecond).transpose()?)
}

fn json<T: DeserializeOwned>(row: &Row, column: &str) -> Result<T> {
    Ok(serde_json::from_str(row.get_ref(column)?.as_str()?)?)
}

#[cfg(test)]
mod tests {
    use super::baselines::tests::green;
    use super::*;
    use crate::base::test_id::TestId;

    #[test]
    fn a_damaged_database_is_set_aside() {
        let folder = tempfile::tempdir().unwrap();
        crate::base::files::write_atomically(&path_in(folder.path()), &[b'x'; 4096]).unwrap();
        Store::open(folder.path()).unwrap().keep("main", &TestId::parse("A.one"), green("pass-01")).unwrap();
        assert!(folder.path().join(".locmend/locmend.damaged").exists());
    }

    #[test]
    fn damage_that_shows_only_in_use_is_set_aside_too() {
        let folder = tempfile::tempdir().unwrap();
        let record = || {
            let build = crate::adapters::store::samples::build("1", "main");
            Store::open(folder.path())?.record(&build, &[], Timestamp::now())
        };
        record().unwrap();
        let mut bytes = std::fs::read(path_in(folder.path())).unwrap();
        let query = "SELECT rootpage FROM sqlite_master WHERE name = 'runs'";
        let page: u16 = Store::open(folder.path()).unwrap().connection.query_row(query, [], |row| row.get(0)).unwrap();
        bytes[usize::from(page - 1) * 4096..][..4096].fill(b'x');
        std::fs::write(path_in(folder.path()), bytes).unwrap();
        assert!(record().is_err());
        assert_eq!(Store::despite_damage(folder.path(), record).unwrap().build.tag, "1");
    }

    #[test]
    fn a_rehearsal_sees_the_past_leaves_no_trace_and_locks_nobody_out() {
        let (folder, feed) = (tempfile::tempdir().unwrap(), |store: &Store, tag| {
            crate::adapters::store::samples::feed(store, tag, "main", &["a"])
        });
        let store = Store::open(folder.path()).unwrap();
        feed(&store, "1");
        let rehearsal = Store::rehearsal(folder.path()).unwrap();
        feed(&rehearsal, "2");
        feed(&store, "3");
        let last_two = |it: &Store| it.latest_runs(2).unwrap().into_iter().map(|run| run.build.tag).collect::<Vec<_>>();
        assert_eq!([last_two(&rehearsal), last_two(&store)], [["2", "1"], ["3", "1"]]);
    }

    #[test]
    fn a_database_of_each_earlier_format_opens_whole() {
        for version in 1..MIGRATIONS.len() {
            let folder = tempfile::tempdir().unwrap();
            let old =
                Connection::open(crate::base::files::state_folder(folder.path()).unwrap().join(FILE_NAME)).unwrap();
            old.execute_batch(&format!("{}; PRAGMA user_version = {version}", MIGRATIONS[..version].join(";")))
                .unwrap();
            let run = r#"{"hits": [], "endpoints": ["/cart"], "faults": [], "pages": []}"#;
            let insert = "INSERT INTO green_runs (branch, test, short_name, run) VALUES ('main', 'A.one', 'one', ?)";
            old.execute(insert, [compress(run.as_bytes()).unwrap()]).unwrap();

            let store = Store::open(folder.path()).unwrap();
            let kept = store.green_run(&["main".into()], &TestId::parse("A.one")).unwrap().unwrap();
            assert_eq!(Vec::from_iter(kept.endpoints), ["/cart"]);
            assert!(store.latest_runs(1).unwrap().is_empty());
        }
    }

    #[test]
    fn a_database_from_a_later_release_is_refused_untouched() {
        let folder = tempfile::tempdir().unwrap();
        Store::open(folder.path()).unwrap().connection.execute_batch("PRAGMA user_version = 99").unwrap();
        assert!(format!("{:#}", Store::open(folder.path()).err().unwrap()).contains("later locmend"));
    }
}
