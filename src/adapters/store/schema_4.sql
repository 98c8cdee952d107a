-- A cause has the same id in every build, and its error and evidence are one build's. So `causes` now holds each
-- distinct description under its digest, and this says which of them a run saw.
CREATE TABLE run_causes (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    cause TEXT NOT NULL,
    description TEXT NOT NULL,
    PRIMARY KEY (run, cause)
) WITHOUT ROWID;
INSERT INTO run_causes SELECT DISTINCT run, cause, cause FROM failures;

-- What went wrong with a build outside any test. Such a build need not have a run.
CREATE TABLE mishaps (
    branch TEXT NOT NULL,
    workflow TEXT NOT NULL,
    tag TEXT NOT NULL,
    source TEXT NOT NULL,
    error TEXT NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (branch, workflow, tag, source)
)
