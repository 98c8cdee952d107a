CREATE TABLE green_runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    branch TEXT NOT NULL,
    test TEXT NOT NULL,
    short_name TEXT NOT NULL,
    run BLOB NOT NULL,
    UNIQUE (branch, test)
);
CREATE INDEX green_runs_by_name ON green_runs (short_name);

-- A page is stored once, however many runs saw it.
CREATE TABLE pages (hash BLOB PRIMARY KEY, page BLOB NOT NULL);

CREATE TABLE run_pages (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL REFERENCES green_runs ON DELETE CASCADE,
    page BLOB NOT NULL
);
CREATE INDEX run_pages_by_run ON run_pages (run);

CREATE TABLE run_locators (
    locator TEXT NOT NULL,
    route TEXT NOT NULL,
    run INTEGER NOT NULL REFERENCES green_runs ON DELETE CASCADE,
    PRIMARY KEY (locator, route, run)
);
CREATE INDEX run_locators_by_run ON run_locators (run)
