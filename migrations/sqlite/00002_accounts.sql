-- +goose Up
CREATE TABLE users (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    email         TEXT NOT NULL UNIQUE,
    email_domain  TEXT GENERATED ALWAYS AS (substr(email, instr(email, '@'))) STORED,
    -- Empty for a user without a password.
    password_hash TEXT NOT NULL DEFAULT '',
    admin         BOOLEAN NOT NULL DEFAULT FALSE,
    disabled      BOOLEAN NOT NULL DEFAULT FALSE,
    timezone      TEXT NOT NULL DEFAULT 'UTC',
    units         TEXT NOT NULL DEFAULT 'metric',
    -- 0 follows the policy's default; -1 is unlimited.
    daily_quota   INTEGER NOT NULL DEFAULT 0,
    created_at    DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP
);

-- An entry is an address, or "@" and a domain.
CREATE TABLE allowlist (
    entry      TEXT PRIMARY KEY,
    -- True while only an invitation put it here.
    invited    BOOLEAN NOT NULL,
    created_at DATETIME NOT NULL
);

-- Users who may get in.
CREATE VIEW active_users AS
SELECT id, admin FROM users
WHERE NOT disabled AND EXISTS (SELECT 1 FROM allowlist WHERE entry IN (users.email, users.email_domain));

CREATE TABLE policy (
    id               INTEGER PRIMARY KEY CHECK (id = 1),
    write_off        BOOLEAN NOT NULL,
    raw_off          BOOLEAN NOT NULL,
    default_quota    INTEGER NOT NULL,
    calls_per_minute INTEGER NOT NULL
);
INSERT INTO policy (id, write_off, raw_off, default_quota, calls_per_minute) VALUES (1, FALSE, FALSE, 1000, 300);

CREATE TABLE links (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    token_hash   TEXT NOT NULL UNIQUE,
    kind         TEXT NOT NULL,
    -- Empty for the first admin's link.
    email        TEXT NOT NULL,
    email_domain TEXT GENERATED ALWAYS AS (substr(email, instr(email, '@'))) STORED,
    user_id      INTEGER REFERENCES users (id) ON DELETE CASCADE,
    -- Null for a link made by command.
    made_by      INTEGER REFERENCES users (id) ON DELETE CASCADE,
    created_at   DATETIME NOT NULL,
    expires_at   DATETIME NOT NULL
);
CREATE INDEX links_email ON links (email);

CREATE TABLE sign_ins (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id      INTEGER NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    token_hash   TEXT NOT NULL UNIQUE,
    browser      TEXT NOT NULL,
    created_at   DATETIME NOT NULL,
    last_seen_at DATETIME NOT NULL,
    expires_at   DATETIME NOT NULL
);
CREATE INDEX sign_ins_user ON sign_ins (user_id);

-- Counts within a window of time: wrong passwords, rate limits, and the uses of
-- an assertion's jti. A subject is the hash of what is counted, and for whom.
CREATE TABLE counters (
    subject    TEXT PRIMARY KEY,
    total      INTEGER NOT NULL,
    expires_at DATETIME NOT NULL
);

-- The networks from which a user has signed in.
CREATE TABLE known_networks (
    subject    TEXT PRIMARY KEY,
    user_id    INTEGER NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    expires_at DATETIME NOT NULL
);
CREATE INDEX known_networks_user ON known_networks (user_id);

CREATE TABLE grants (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id        INTEGER NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    kind           TEXT NOT NULL,
    name           TEXT NOT NULL,
    -- Null for a grant that is not a key.
    key_hash       TEXT UNIQUE,
    key_hint       TEXT NOT NULL,
    -- Names joined by commas.
    toolsets       TEXT NOT NULL,
    write_toolsets TEXT NOT NULL,
    location       BOOLEAN NOT NULL,
    raw            BOOLEAN NOT NULL,
    upload         BOOLEAN NOT NULL,
    compact        BOOLEAN NOT NULL,
    created_at     DATETIME NOT NULL,
    expires_at     DATETIME,
    last_used_at   DATETIME,
    connected_at   DATETIME,
    revoked_at     DATETIME
);
CREATE INDEX grants_user ON grants (user_id);

CREATE TABLE usage_days (
    user_id        INTEGER NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    -- UTC days since 1970-01-01.
    day            INTEGER NOT NULL,
    calls          INTEGER NOT NULL,
    -- When the per-minute allowance is whole again, in Unix nanoseconds.
    bucket_full_at INTEGER NOT NULL,
    PRIMARY KEY (user_id, day)
);

CREATE TABLE calls (
    id          INTEGER PRIMARY KEY,
    user_id     INTEGER NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    grant_id    INTEGER NOT NULL REFERENCES grants (id) ON DELETE CASCADE,
    at          DATETIME NOT NULL,
    tool        TEXT NOT NULL,
    duration_ns INTEGER NOT NULL,
    outcome     TEXT NOT NULL
);
CREATE INDEX calls_user ON calls (user_id, id);
CREATE INDEX calls_grant ON calls (grant_id);
CREATE INDEX calls_at ON calls (at);

CREATE TABLE account_events (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id  INTEGER NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    -- The admin who acted, if one did.
    admin_id INTEGER REFERENCES users (id) ON DELETE SET NULL,
    at       DATETIME NOT NULL,
    kind     TEXT NOT NULL,
    detail   TEXT NOT NULL
);
CREATE INDEX account_events_user ON account_events (user_id, id);
