CREATE TABLE chunks (
  position INTEGER PRIMARY KEY,
  stream   TEXT    NOT NULL,
  sequence INTEGER NOT NULL,
  revision INTEGER NOT NULL,
  head     TEXT    NOT NULL,
  body     BLOB    NOT NULL,
  UNIQUE (stream, sequence)
) STRICT;

CREATE TRIGGER chunks_are_never_updated BEFORE UPDATE ON chunks
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

CREATE TRIGGER chunks_are_never_deleted BEFORE DELETE ON chunks
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

-- INSERT OR REPLACE deletes a row without firing the delete trigger.
CREATE TRIGGER chunks_are_never_replaced BEFORE INSERT ON chunks
WHEN EXISTS (SELECT 1 FROM chunks WHERE stream = NEW.stream AND sequence = NEW.sequence)
  OR EXISTS (SELECT 1 FROM chunks WHERE position = NEW.position)
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
