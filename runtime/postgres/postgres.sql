-- twolane's tables for PostgreSQL, version 1. Run this once, in one transaction, in the service's schema.

CREATE TABLE twolane_version (version integer NOT NULL);
INSERT INTO twolane_version VALUES (1);

-- One row for each message that a subscription has handled or rejected.
CREATE TABLE twolane_inbox (
  id uuid PRIMARY KEY,
  body_digest uuid NOT NULL,
  stored_at timestamptz NOT NULL DEFAULT now(),
  repeats integer NOT NULL DEFAULT 0,
  service text COLLATE "C" NOT NULL,
  topic text NOT NULL,
  message_key text NOT NULL,
  outcome bytea
) WITH (fillfactor = 90);
CREATE INDEX twolane_inbox_age ON twolane_inbox (service, stored_at);

-- Messages that were sent in a transaction, until the broker has them.
CREATE TABLE twolane_outbox (
  id bigint GENERATED ALWAYS AS IDENTITY,
  stored_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  service text COLLATE "C" NOT NULL,
  topic text NOT NULL,
  message bytea NOT NULL,
  PRIMARY KEY (service, id)
);

-- Numbers each message again at its commit, so that messages leave in the order of their commits, and wakes the relays.
CREATE FUNCTION twolane_outbox_commit() RETURNS trigger LANGUAGE plpgsql
SET search_path FROM CURRENT SET enable_seqscan = off AS $$
BEGIN
  UPDATE twolane_outbox SET id = DEFAULT WHERE ctid = NEW.ctid;
  NOTIFY twolane_outbox;
  RETURN NULL;
END $$;
CREATE CONSTRAINT TRIGGER twolane_outbox_commit AFTER INSERT ON twolane_outbox DEFERRABLE INITIALLY DEFERRED
FOR EACH ROW EXECUTE FUNCTION twolane_outbox_commit();
