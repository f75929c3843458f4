-- What each stream's summary names, so that a query about one study need not read the summaries of all the others.
-- projections/study/mentions.ts builds the same names. A row is never removed, so a match may be out of date.
CREATE TABLE mentions (
  name   TEXT NOT NULL,
  stream TEXT NOT NULL,
  PRIMARY KEY (name, stream)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER note_mentions AFTER INSERT ON streams
WHEN NEW.stream NOT GLOB 'read/*' OR NEW.setStream IS NOT NULL OR instr(NEW.summary, '"subject":{')
BEGIN
  INSERT OR IGNORE INTO mentions SELECT name, NEW.stream FROM (
    SELECT 'run:' || (NEW.summary ->> '$.subject.run') AS name
    UNION ALL SELECT 'set:' || (NEW.summary ->> '$.set')
    UNION ALL SELECT 'checkpoint:' || (NEW.summary ->> '$.subject.checkpoint')
    UNION ALL SELECT 'base:' || value
      FROM json_each(json_array('', substr(NEW.summary ->> '$.instrument.rubric', 1, 8)))
      WHERE NEW.summary ->> '$.subject.model' IS NOT NULL
    UNION ALL SELECT 'checkpoint:' || iif(type = 'text', value, value ->> 'sha256') FROM json_each(NEW.summary, '$.checkpoints')
    UNION ALL SELECT 'checkpoint:' || (value ->> 'sha256') FROM json_each(NEW.summary, '$.supersededCheckpoints')
    UNION ALL SELECT 'mix:' || iif(type = 'text', value, value ->> 'sha256') FROM json_each(NEW.summary, '$.mixes')
    UNION ALL SELECT value FROM json_each(NEW.summary, '$.restsOn')
  ) WHERE name IS NOT NULL;
END;
