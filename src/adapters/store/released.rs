//! Tests on a database that the released locmend wrote, and of the rule that a new layout takes a new version.

use super::baselines::tests::green;
use super::{MIGRATIONS, Store, decompress, path_in};
use crate::base::test_id::TestId;
use rusqlite::Connection;
use serde_json::Value;
use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

const RELEASED: &[u8] = include_bytes!("../../../tests/fixtures/released/0.1.0/locmend.db.gz");
const TESTS: [&str; 7] = ["pay", "cart", "search", "coupon", "gift", "help", "logout"];

fn folder_with(bytes: &[u8]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(crate::base::files::state_folder(folder.path()).unwrap().join(super::FILE_NAME), bytes).unwrap();
    folder
}

fn texts(connection: &Connection, query: &str) -> Vec<String> {
    connection.prepare(query).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// The statements that made the database, one a line and without their comments.
fn schema(connection: &Connection) -> String {
    let statements = texts(connection, "SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL ORDER BY name");
    let bare = |sql: &String| crate::base::text::squash(&crate::base::text::regex!("--.*").replace_all(sql, "")) + "\n";
    statements.iter().map(bare).collect()
}

fn schema_at(version: usize) -> String {
    let connection = Connection::open_in_memory().unwrap();
    MIGRATIONS[..version].iter().for_each(|migration| connection.execute_batch(migration).unwrap());
    schema(&connection)
}

fn test(name: &str) -> TestId {
    TestId::parse(&format!("shop.spec.ts › {name}"))
}

/// What the test's first locator hit.
fn baseline_of(store: &Store, name: &str) -> Option<String> {
    super::baselines::tests::first_element(store.green_run(&["main".into()], &test(name)).unwrap())
}

#[test]
fn the_released_database_opens_whole() {
    let folder = folder_with(&decompress(RELEASED).unwrap());
    let old = Connection::open(path_in(folder.path())).unwrap();
    let tables = texts(&old, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite_%'");
    let sizes = |connection: &Connection| -> Vec<_> {
        tables.iter().map(|table| texts(connection, &format!("SELECT '{table} ' || count(*) FROM {table}"))).collect()
    };
    let before = sizes(&old);

    let store = Store::open(folder.path()).unwrap();

    assert_eq!(sizes(&store.connection), before);
    assert_eq!(TESTS.map(|name| baseline_of(&store, name).unwrap()), TESTS);
    let runs = store.latest_runs(u32::MAX).unwrap();
    let causes: usize = runs.iter().map(|run| store.causes_of(run).unwrap().len()).sum();
    assert_eq!((runs.len(), causes), (12, 4));
    assert!(store.proposals().unwrap().iter().any(|it| it.test == "list.spec.ts › flips"));
    assert_eq!(store.attempts().unwrap()[0].test, "shop.spec.ts › pay");
    assert!(!store.ended_actions(100).unwrap().is_empty());
}

#[test]
fn the_released_migrations_still_give_the_released_schema() {
    let folder = folder_with(&decompress(RELEASED).unwrap());
    let old = Connection::open(path_in(folder.path())).unwrap();
    let version: u32 = old.query_row("PRAGMA user_version", [], |row| row.get(0)).unwrap();
    assert_eq!(schema_at(version as usize), schema(&old));
}

/// The schema, and the fields of the JSON that a baseline is stored as.
fn layout() -> String {
    let run = serde_json::to_value(green("pass-01")).unwrap();
    let mut layout = schema_at(MIGRATIONS.len());
    let all = |list: &Value| list.as_array().unwrap().clone();
    let kinds = [
        ("green run", vec![run.clone()]),
        ("hit", all(&run["hits"])),
        ("page", all(&run["pages"])),
        ("node", all(&run["pages"][0]["entries"])),
    ];
    for (kind, objects) in kinds {
        let fields: BTreeSet<&String> = objects.iter().flat_map(|it| it.as_object().unwrap().keys()).collect();
        writeln!(layout, "{kind}: {fields:?}").unwrap();
    }
    layout
}

#[test]
fn a_new_layout_takes_a_new_version() {
    let (file, layout) = (format!("tests/fixtures/released/database-{}.txt", MIGRATIONS.len()), layout());
    let known = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(&file));
    let known = known.unwrap_or_else(|_| panic!("save this as {file}:\n{layout}"));
    assert!(
        known == layout,
        "a released version never changes: add a migration, and rename {file}. The layout is now:\n{layout}"
    );
}

#[test]
fn no_zeroed_sector_outlasts_the_next_green_run() {
    const SECTOR: usize = 512;
    let whole = decompress(RELEASED).unwrap();
    let source = folder_with(&whole);
    let source = Store::open(source.path()).unwrap();
    let green_runs = TESTS.map(|name| source.green_run(&["main".into()], &test(name)).unwrap().unwrap());
    for (number, _) in whole.chunks(SECTOR).enumerate().filter(|(_, sector)| sector.iter().any(|byte| *byte != 0)) {
        eprintln!("sector {number}");
        let mut damaged = whole.clone();
        damaged[number * SECTOR..][..SECTOR].fill(0);
        let folder = folder_with(&damaged);

        let mut store = Store::open(folder.path()).unwrap();
        store.connection.execute_batch("PRAGMA synchronous = OFF").unwrap();
        for (name, run) in TESTS.iter().zip(&green_runs) {
            store.keep("main", &test(name), run.clone()).unwrap();
        }
        crate::adapters::store::samples::feed(&store, "13", "main", &["a"]);

        assert_eq!(TESTS.map(|name| baseline_of(&store, name).unwrap()), TESTS);
        assert_eq!(texts(&store.connection, "PRAGMA integrity_check"), ["ok"]);
        for run in store.latest_runs(u32::MAX).unwrap() {
            store.causes_of(&run).and(store.failures_of(&run)).unwrap();
        }
        store.proposals().and(store.attempts()).and(store.waiting_actions()).and(store.ended_actions(100)).unwrap();
    }
}

#[test]
fn damage_to_history_costs_no_baseline() {
    let mut bytes = decompress(RELEASED).unwrap();
    let source = folder_with(&bytes);
    let query = "SELECT '' || rootpage FROM sqlite_schema WHERE name = 'runs'";
    let page: usize = texts(&Connection::open(path_in(source.path())).unwrap(), query)[0].parse().unwrap();
    bytes[(page - 1) * 4096..][..512].fill(0);
    let folder = folder_with(&bytes);

    let store = Store::open(folder.path()).unwrap();

    assert!(folder.path().join(".locmend/locmend.damaged").exists() && store.latest_runs(1).unwrap().is_empty());
    assert_eq!((baseline_of(&store, "pay").unwrap(), store.proposals().unwrap().len()), ("pay".into(), 2));
}

#[test]
fn the_next_green_run_mends_a_damaged_page() {
    let folder = folder_with(&decompress(RELEASED).unwrap());
    let mut store = Store::open(folder.path()).unwrap();
    let run = store.green_run(&["main".into()], &test("pay")).unwrap().unwrap();
    store.change("UPDATE pages SET page = zeroblob(length(page))", []).unwrap();
    store.keep("main", &test("pay"), run).unwrap();
    assert_eq!(baseline_of(&store, "pay").unwrap(), "pay");
}
