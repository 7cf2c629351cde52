-- twolane's tables for SQLite, version 1. Run this once, in one transaction. Times are in milliseconds since 1970.

CREATE TABLE twolane_version (version INTEGER NOT NULL);
INSERT INTO twolane_version VALUES (1);

-- One row for each message that a subscription has handled or rejected.
CREATE TABLE twolane_inbox (
  id BLOB NOT NULL PRIMARY KEY,
  body_digest BLOB NOT NULL,
  stored_at INTEGER NOT NULL,
  repeats INTEGER NOT NULL DEFAULT 0,
  service TEXT NOT NULL,
  topic TEXT NOT NULL,
  message_key TEXT NOT NULL,
  outcome BLOB
);
CREATE INDEX twolane_inbox_age ON twolane_inbox (service, stored_at);

-- Messages that were sent in a transaction, until the broker has them.
CREATE TABLE twolane_outbox (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  stored_at INTEGER NOT NULL,
  service TEXT NOT NULL,
  topic TEXT NOT NULL,
  message BLOB NOT NULL
);
CREATE INDEX twolane_outbox_order ON twolane_outbox (service, id);
