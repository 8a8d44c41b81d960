-- +goose Up
-- The OAuth client that a grant was given to; empty for a key.
ALTER TABLE grants ADD COLUMN client_id TEXT NOT NULL DEFAULT '';
CREATE INDEX grants_client ON grants (client_id);

-- Clients that registered themselves.
CREATE TABLE oauth_clients (
    id          TEXT PRIMARY KEY,
    -- Empty for a client without a secret.
    secret_hash TEXT NOT NULL,
    -- JSON, as RFC 7591 names it.
    metadata    BYTEA NOT NULL,
    created_at  TIMESTAMPTZ NOT NULL
);
CREATE INDEX oauth_clients_age ON oauth_clients (created_at, id);

-- Copies of clients' metadata documents and key sets.
CREATE TABLE oauth_documents (
    client_id   TEXT NOT NULL,
    url         TEXT NOT NULL,
    kind        TEXT NOT NULL,
    body        BYTEA NOT NULL,
    fetched_at  TIMESTAMPTZ NOT NULL,
    fresh_until TIMESTAMPTZ NOT NULL,
    PRIMARY KEY (client_id, kind)
);
CREATE INDEX oauth_documents_age ON oauth_documents (fetched_at, client_id, kind);

-- A used code stays for a while, so that its replay is recognised.
CREATE TABLE oauth_codes (
    code_hash    TEXT PRIMARY KEY,
    grant_id     BIGINT NOT NULL REFERENCES grants (id) ON DELETE CASCADE,
    redirect_uri TEXT NOT NULL,
    challenge    TEXT NOT NULL,
    used         BOOLEAN NOT NULL,
    expires_at   TIMESTAMPTZ NOT NULL
);
CREATE INDEX oauth_codes_grant ON oauth_codes (grant_id);

CREATE TABLE oauth_devices (
    code_hash      TEXT PRIMARY KEY,
    user_code_hash TEXT NOT NULL UNIQUE,
    client_id      TEXT NOT NULL,
    -- Null until a user allows it.
    grant_id       BIGINT REFERENCES grants (id) ON DELETE CASCADE,
    denied         BOOLEAN NOT NULL,
    interval_s     INTEGER NOT NULL,
    polled_at      TIMESTAMPTZ,
    expires_at     TIMESTAMPTZ NOT NULL
);

CREATE TABLE oauth_access_tokens (
    token_hash   TEXT PRIMARY KEY,
    grant_id     BIGINT NOT NULL REFERENCES grants (id) ON DELETE CASCADE,
    -- Of the refresh token that came with it.
    refresh_hash TEXT NOT NULL,
    expires_at   TIMESTAMPTZ NOT NULL
);
CREATE INDEX oauth_access_tokens_grant ON oauth_access_tokens (grant_id);

-- A refresh token lasts as long as its grant, or until both the grace after its
-- use is over and its successor has been used.
CREATE TABLE oauth_refresh_tokens (
    token_hash       TEXT PRIMARY KEY,
    grant_id         BIGINT NOT NULL REFERENCES grants (id) ON DELETE CASCADE,
    -- The sealed tokens that replaced it, during the grace.
    successor        BYTEA,
    -- The hash of the refresh token among them, until either is used.
    unused_successor TEXT,
    -- Null until it is used.
    grace_until      TIMESTAMPTZ
);
CREATE INDEX oauth_refresh_tokens_grant ON oauth_refresh_tokens (grant_id);
CREATE INDEX oauth_refresh_tokens_grace ON oauth_refresh_tokens (grace_until);
CREATE INDEX oauth_refresh_tokens_successor ON oauth_refresh_tokens (unused_successor);
