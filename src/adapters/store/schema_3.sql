-- Times are in microseconds since 1970.
CREATE TABLE tests (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    workflow TEXT NOT NULL,
    branch TEXT NOT NULL,
    tag TEXT NOT NULL,
    test_commit TEXT,
    app_commit TEXT,
    started_at INTEGER NOT NULL,
    -- Its place among the others.
    at INTEGER NOT NULL,
    passed INTEGER NOT NULL DEFAULT 0,
    flaky INTEGER NOT NULL DEFAULT 0,
    failed INTEGER NOT NULL DEFAULT 0,
    -- Nearly every result is a pass, so the tests that ran are ranges of ids, [[1, 40], [42, 900]], and only failures are rows.
    ran TEXT NOT NULL DEFAULT '[]',
    UNIQUE (tag, workflow, branch)
);
CREATE INDEX runs_in_order ON runs (branch, workflow, at);
CREATE INDEX runs_by_time ON runs (at);

CREATE TABLE failures (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    test INTEGER NOT NULL,
    -- 1: passed on the runner's retry. 2: failed. 3: failed, then passed when locmend ran it again.
    mark INTEGER NOT NULL,
    cause TEXT NOT NULL,
    PRIMARY KEY (run, test)
) WITHOUT ROWID;

-- The latest description of each.
CREATE TABLE causes (id TEXT PRIMARY KEY, cause TEXT NOT NULL);

CREATE TABLE contracts (
    branch TEXT NOT NULL,
    endpoint TEXT NOT NULL,
    shape TEXT NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (branch, endpoint)
);

CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    subject TEXT NOT NULL,
    action TEXT NOT NULL,
    run INTEGER,
    planned_at INTEGER NOT NULL,
    ended_at INTEGER,
    is_dropped INTEGER NOT NULL DEFAULT 0,
    -- Why it waits, or what came of it.
    note TEXT NOT NULL DEFAULT ''
);
CREATE INDEX outbox_by_subject ON outbox (subject);
CREATE INDEX outbox_by_end ON outbox (ended_at);

-- What the rate limits count.
CREATE TABLE deeds (kind TEXT NOT NULL, subject TEXT NOT NULL, at INTEGER NOT NULL);
CREATE INDEX deeds_in_order ON deeds (kind, subject, at);

CREATE TABLE proposals (
    test TEXT PRIMARY KEY,
    reason TEXT NOT NULL,
    flakiness_score REAL NOT NULL,
    proposed_at INTEGER NOT NULL,
    state TEXT NOT NULL,
    decided_at INTEGER,
    decided_by TEXT
);

CREATE TABLE attempts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    handoff TEXT NOT NULL,
    test TEXT NOT NULL,
    build_tag TEXT NOT NULL,
    base TEXT NOT NULL,
    status TEXT NOT NULL,
    tries INTEGER NOT NULL,
    detail TEXT NOT NULL,
    changes TEXT NOT NULL,
    queued_at INTEGER NOT NULL,
    at INTEGER NOT NULL,
    pull_request TEXT,
    merged_at INTEGER,
    is_declined INTEGER NOT NULL DEFAULT 0,
    stayed_green INTEGER,
    UNIQUE (test, handoff)
);

CREATE TABLE model_calls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at INTEGER NOT NULL,
    model TEXT NOT NULL,
    purpose TEXT NOT NULL,
    input_tokens INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    dollars REAL NOT NULL
);
CREATE INDEX model_calls_by_time ON model_calls (at);

CREATE TABLE answers (signature TEXT PRIMARY KEY, answer TEXT NOT NULL, at INTEGER NOT NULL);

CREATE TABLE switched_off (test TEXT PRIMARY KEY);
CREATE TABLE overrides (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- Totals since the database was made. Retention does not lower them.
CREATE TABLE counters (name TEXT NOT NULL, label TEXT NOT NULL, total REAL NOT NULL, PRIMARY KEY (name, label));

-- What the service has accepted.
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- The sender's own, by which a repeated request is known.
    key TEXT UNIQUE,
    task TEXT NOT NULL,
    accepted_at INTEGER NOT NULL,
    starts INTEGER NOT NULL DEFAULT 0,
    ended_at INTEGER,
    has_failed INTEGER NOT NULL DEFAULT 0,
    result TEXT
);
CREATE INDEX jobs_pending ON jobs (id) WHERE ended_at IS NULL;

CREATE TABLE watched_reports (name TEXT PRIMARY KEY, stamp TEXT NOT NULL)
