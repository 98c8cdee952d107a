//! Finds damage in the database, and starts a new one with what is still whole.
//!
//! A CI cache hands the file on from build to build, so damage that no query happens to meet would last for ever.

use super::Store;
use anyhow::Result;
use rusqlite::{Connection, ErrorCode};
use std::path::Path;

/// The rows of a group refer to each other, so it is kept whole or not at all. Any other table is a group of its own.
const GROUPS: [&[&str]; 2] =
    [&["green_runs", "pages", "run_pages", "run_locators"], &["tests", "runs", "failures", "causes", "run_causes"]];
/// SQLite checks its own structure, but not what a text holds.
const JSON_COLUMNS: [(&str, &str); 7] = [
    ("runs", "ran"),
    ("causes", "cause"),
    ("contracts", "shape"),
    ("outbox", "action"),
    ("attempts", "changes"),
    ("overrides", "value"),
    ("served_heals", "heal"),
];

pub fn is_damage(error: &anyhow::Error) -> bool {
    let code = error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
    matches!(code, Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt))
}

fn texts(connection: &Connection, query: &str) -> rusqlite::Result<Vec<String>> {
    connection.prepare(query)?.query_map([], |row| row.get(0))?.collect()
}

/// Whether the query runs and finds nothing. A database that is busy or out of reach is not damaged.
fn finds_nothing(connection: &Connection, query: &str) -> Result<bool> {
    match connection.prepare(query).and_then(|mut query| query.exists([])) {
        Ok(is_found) => Ok(!is_found),
        Err(error) => match error.sqlite_error_code() {
            None | Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt | ErrorCode::Unknown) => Ok(false),
            Some(_) => Err(error.into()),
        },
    }
}

/// The tables that a database of this version has, each with its columns.
fn tables(version: usize) -> Result<Vec<(String, String)>> {
    let new = Store::connect(Connection::open_in_memory()?)?.migrate_to(version)?.connection;
    let names = texts(&new, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'")?;
    let with_columns = |table: String| {
        let columns = texts(&new, &format!("SELECT name FROM pragma_table_info('{table}')"))?.join(", ");
        Ok((table, columns))
    };
    names.into_iter().map(with_columns).collect()
}

fn has_readable_rows(connection: &Connection, table: &str, columns: &str) -> Result<bool> {
    let json = JSON_COLUMNS.iter().find(|(owner, _)| *owner == table);
    let is_bad = json.map_or("0".to_owned(), |(_, column)| format!("NOT json_valid({column})"));
    Ok(finds_nothing(connection, &format!("SELECT {columns} FROM {table} WHERE {is_bad}"))?
        && finds_nothing(connection, &format!("PRAGMA foreign_key_check({table})"))?)
}

fn has_structure(connection: &Connection, table: Option<&str>) -> Result<bool> {
    let scope = table.map(|table| format!("('{table}')")).unwrap_or_default();
    finds_nothing(connection, &format!("SELECT 1 FROM pragma_integrity_check{scope} WHERE integrity_check != 'ok'"))
}

impl Store {
    /// Baselines carry checksums of their own, and a damaged one is replaced by the test's next green run.
    pub(super) fn is_whole(&self) -> Result<bool> {
        let mut is_whole = has_structure(&self.connection, None)?;
        for (table, columns) in tables(self.version()?)? {
            is_whole = is_whole && has_readable_rows(&self.connection, &table, &columns)?;
        }
        Ok(is_whole)
    }

    /// Copies the whole tables of a damaged file into a new one of the same version, and names the others.
    pub(super) fn salvage(damaged: &Path, path: &Path) -> Result<Vec<String>> {
        let old = Self::connect(Connection::open(damaged)?)?;
        let (version, old) = (old.version()?, old.connection);
        let (tables, mut broken) = (tables(version)?, Vec::new());
        for (table, columns) in &tables {
            if !(has_structure(&old, Some(table))? && has_readable_rows(&old, table, columns)?) {
                let group = GROUPS.iter().find(|group| group.contains(&table.as_str()));
                broken.extend(group.map_or(vec![table.as_str()], |group| group.to_vec()));
            }
        }
        let (lost, whole): (Vec<_>, Vec<_>) = tables.iter().partition(|(table, _)| broken.contains(&table.as_str()));
        let new = Self::connect(Connection::open(path)?)?.migrate_to(version)?;
        new.connection.execute("ATTACH ? AS damaged", [damaged.to_string_lossy()])?;
        new.atomically(|| {
            for (table, columns) in &whole {
                new.change(&format!("INSERT INTO main.{table} ({columns}) SELECT {columns} FROM damaged.{table}"), [])?;
            }
            // A waiting action must not be taken for one of a new run that gets the same number.
            if broken.contains(&"runs") {
                new.change("UPDATE main.outbox SET run = NULL", [])?;
            }
            Ok(())
        })?;
        Ok(lost.into_iter().map(|(table, _)| table.clone()).collect())
    }
}
