CREATE TABLE drawledger_chunks (
  position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  stream   text COLLATE "C" NOT NULL,
  sequence bigint NOT NULL,
  revision bigint NOT NULL,
  head     text   NOT NULL,
  body     bytea  NOT NULL,
  UNIQUE (stream, sequence)
);

-- Bodies arrive compressed.
ALTER TABLE drawledger_chunks ALTER COLUMN body SET STORAGE EXTERNAL;

-- Writers take turns from before they draw a position until their commit is visible. So positions become visible in
-- order, and a follower needs no transaction ids, which other work on the server holds back and a restore renumbers.
CREATE FUNCTION drawledger_begin_append() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_advisory_xact_lock(hashtext('drawledger'), TG_RELID::integer);
  IF current_setting('synchronous_commit') = 'off' THEN
    SET LOCAL synchronous_commit = on;
  END IF;
  RETURN NULL;
END $$;

CREATE TRIGGER appends_are_ordered_and_durable BEFORE INSERT ON drawledger_chunks
FOR EACH STATEMENT EXECUTE FUNCTION drawledger_begin_append();

CREATE FUNCTION drawledger_refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION 'the log is append-only';
END $$;

CREATE TRIGGER chunks_are_never_changed BEFORE UPDATE OR DELETE OR TRUNCATE ON drawledger_chunks
FOR EACH STATEMENT EXECUTE FUNCTION drawledger_refuse_change();
