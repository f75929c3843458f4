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

-- A folded state, in parts. Part 0 is its objects. The rest are its columns, less those parts that are all zeros.
CREATE TABLE snapshots (
  stream   TEXT    NOT NULL,
  part     INTEGER NOT NULL,
  revision INTEGER NOT NULL,
  body     BLOB    NOT NULL,
  PRIMARY KEY (stream, part)
) STRICT;

-- One row. `commits` lets a process notice that another changed the read models while it was folding.
CREATE TABLE progress (
  commits  INTEGER NOT NULL,
  position TEXT,
  previous TEXT,
  head     TEXT
) STRICT;

INSERT INTO progress (commits) VALUES (0);
