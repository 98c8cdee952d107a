-- In microseconds since 1970. When stores are merged, the later run wins.
ALTER TABLE green_runs ADD COLUMN kept_at INTEGER NOT NULL DEFAULT 0
