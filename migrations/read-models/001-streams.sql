-- Everything here is folded from the log, and can be deleted at any time.

-- The item columns are set for reads alone. They come last, so that a query for summaries never touches their pages.
CREATE TABLE streams (
  stream      TEXT PRIMARY KEY,
  revision    INTEGER NOT NULL,
  head        TEXT    NOT NULL,
  firstAt     INTEGER NOT NULL,
  lastAt      INTEGER NOT NULL,
  setStream   TEXT,
  setRevision INTEGER NOT NULL,
  summary     TEXT    NOT NULL,
  questions   INTEGER,
  question    BLOB,
  means       BLOB,
  firstMeans  BLOB,
  standings   BLOB,
  labels      BLOB
) STRICT;

CREATE INDEX reads_by_set ON streams (setStream) WHERE setStream IS NOT NULL;

CREATE TABLE snapshots (
  stream   TEXT PRIMARY KEY,
  revision INTEGER NOT NULL,
  folded   BLOB    NOT NULL
) STRICT;

-- One row. `commits` lets a process notice that another changed the read models while it was folding.
CREATE TABLE progress (
  commits  INTEGER NOT NULL,
  position TEXT,
  previous TEXT,
  head     TEXT
) STRICT;

INSERT INTO progress (commits) VALUES (0);
