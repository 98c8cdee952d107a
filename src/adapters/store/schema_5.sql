-- The service's latest heal of each build. `attempts` has neither dry runs nor heals that could not start.
CREATE TABLE served_heals (id TEXT PRIMARY KEY, heal TEXT NOT NULL)
