-- +goose Up
-- Who a user is at a sign-in provider or at the outside issuer.
CREATE TABLE identities (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id    INTEGER NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    issuer     TEXT NOT NULL,
    subject    TEXT NOT NULL,
    -- The issuer's name and the address there, for people to read. Neither decides anything.
    provider   TEXT NOT NULL,
    email      TEXT NOT NULL,
    created_at DATETIME NOT NULL,
    UNIQUE (issuer, subject),
    UNIQUE (user_id, issuer)
);

-- A browser's trip to a provider.
CREATE TABLE sign_in_trips (
    -- Of the state and the browser's own token together.
    token_hash TEXT PRIMARY KEY,
    provider   TEXT NOT NULL,
    next       TEXT NOT NULL,
    -- Set for a trip that uses a one-time link.
    link_hash  TEXT NOT NULL,
    timezone   TEXT NOT NULL,
    -- Whether a reset link leaves the user's other identities and their grants.
    keep_access BOOLEAN NOT NULL,
    -- Set for a trip that links a provider to this user.
    user_id    INTEGER REFERENCES users (id) ON DELETE CASCADE,
    expires_at DATETIME NOT NULL
);
CREATE INDEX sign_in_trips_user ON sign_in_trips (user_id);

-- Someone whom a provider vouched for, until they join or ask for access.
CREATE TABLE newcomers (
    -- Of the page's token and the browser's own token together.
    token_hash    TEXT PRIMARY KEY,
    issuer        TEXT NOT NULL,
    subject       TEXT NOT NULL,
    provider      TEXT NOT NULL,
    email         TEXT NOT NULL,
    authoritative BOOLEAN NOT NULL,
    next          TEXT NOT NULL,
    expires_at    DATETIME NOT NULL
);

CREATE TABLE access_requests (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    email      TEXT NOT NULL UNIQUE,
    provider   TEXT NOT NULL,
    -- A dismissed request stays until it expires, so that it cannot be sent again at once.
    dismissed  BOOLEAN NOT NULL,
    created_at DATETIME NOT NULL,
    expires_at DATETIME NOT NULL
);

-- A subject of the outside issuer that has a user's address, until that user says that it is them.
CREATE TABLE identity_claims (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id    INTEGER NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    issuer     TEXT NOT NULL,
    subject    TEXT NOT NULL,
    provider   TEXT NOT NULL,
    email      TEXT NOT NULL,
    created_at DATETIME NOT NULL,
    expires_at DATETIME NOT NULL,
    UNIQUE (user_id, issuer)
);

-- The grant that an outside issuer's tokens open. The row outlives a revoked
-- grant, so that the next token does not make another. One without a grant
-- counts as revoked.
CREATE TABLE issuer_grants (
    user_id  INTEGER NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    issuer   TEXT NOT NULL,
    grant_id INTEGER REFERENCES grants (id) ON DELETE SET NULL,
    PRIMARY KEY (user_id, issuer)
);
CREATE INDEX issuer_grants_grant ON issuer_grants (grant_id);
