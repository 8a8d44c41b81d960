-- +goose Up
-- Times here are Unix milliseconds, and 0 stands for never.

-- A user's link to a vendor. The row outlives a disconnection that keeps the data.
CREATE TABLE connections (
    user_id      BIGINT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    provider     TEXT NOT NULL,
    -- New unless a sign-in renews the same account, so that work begun under another can tell.
    id           TEXT NOT NULL UNIQUE,
    -- A hash of the vendor's id for the account.
    account      TEXT NOT NULL,
    standing     TEXT NOT NULL,
    credentials  BYTEA,
    ends_at      BIGINT NOT NULL,
    options      TEXT NOT NULL,
    problem      TEXT NOT NULL,
    -- The vendor asked for no request of this connection before then.
    paused_until BIGINT NOT NULL,
    connected_at BIGINT NOT NULL,
    PRIMARY KEY (user_id, provider)
);
CREATE INDEX connections_by_account ON connections (provider, account);

-- Each connection has one task that reads the present, and one that reads the
-- past or erases it.
CREATE TABLE sync_tasks (
    connection_id TEXT NOT NULL REFERENCES connections (id) ON DELETE CASCADE,
    name          TEXT NOT NULL,
    user_id       BIGINT NOT NULL,
    due_at        BIGINT NOT NULL,
    queued_at     BIGINT NOT NULL,
    -- Counts the requests to run, so that a run can tell if one came meanwhile.
    asked         BIGINT NOT NULL,
    failures      INTEGER NOT NULL,
    problem       TEXT NOT NULL,
    ended_at      BIGINT NOT NULL,
    succeeded_at  BIGINT NOT NULL,
    progress      TEXT NOT NULL,
    PRIMARY KEY (connection_id, name)
);
CREATE INDEX sync_tasks_by_due ON sync_tasks (due_at);

-- A sign-in that awaits its next step.
CREATE TABLE connection_attempts (
    user_id    BIGINT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    provider   TEXT NOT NULL,
    sealed     BYTEA NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (user_id, provider)
);

-- Whose turn it is at a vendor, for all users and replicas.
CREATE TABLE vendor_paces (
    name         TEXT PRIMARY KEY,
    next_at      BIGINT NOT NULL,
    paused_until BIGINT NOT NULL,
    -- The pauses in a row, each of which is longer.
    pauses       INTEGER NOT NULL
);

-- What an admin has set of a server's registration with a vendor.
CREATE TABLE vendor_apps (
    provider TEXT PRIMARY KEY,
    sealed   BYTEA NOT NULL
);

-- One thing at a vendor. Recordings, health parts, thresholds and facts are
-- linked to it by its origin.
CREATE TABLE vendor_items (
    user_id       BIGINT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    provider      TEXT NOT NULL,
    account       TEXT NOT NULL,
    kind          TEXT NOT NULL,
    id            TEXT NOT NULL,
    day           INTEGER NOT NULL,
    version       TEXT NOT NULL,
    digest        BIGINT NOT NULL,
    missing_since BIGINT NOT NULL,
    document      BYTEA,
    PRIMARY KEY (user_id, provider, account, kind, id)
);
CREATE INDEX vendor_items_by_day ON vendor_items (user_id, provider, account, kind, day);

CREATE TABLE vendor_thresholds (
    user_id  BIGINT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    origin   TEXT NOT NULL,
    provider TEXT NOT NULL,
    kind     TEXT NOT NULL,
    sport    TEXT NOT NULL,
    day      INTEGER NOT NULL,
    value    DOUBLE PRECISION NOT NULL
);
CREATE INDEX vendor_thresholds_by_origin ON vendor_thresholds (user_id, origin);

CREATE TABLE vendor_facts (
    user_id  BIGINT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    origin   TEXT NOT NULL,
    provider TEXT NOT NULL,
    topic    TEXT NOT NULL,
    day      INTEGER NOT NULL,
    name     TEXT NOT NULL,
    text     TEXT NOT NULL,
    value    DOUBLE PRECISION,
    unit     TEXT NOT NULL
);
CREATE INDEX vendor_facts_by_origin ON vendor_facts (user_id, origin);
CREATE INDEX vendor_facts_by_topic ON vendor_facts (user_id, topic, day);
