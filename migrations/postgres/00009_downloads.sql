-- +goose Up
-- A file that a tool has exported, held for the minutes that its link works.
CREATE TABLE downloads (
    token_hash   TEXT PRIMARY KEY,
    user_id      BIGINT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    grant_id     BIGINT NOT NULL REFERENCES grants (id) ON DELETE CASCADE,
    -- What the grant must still allow, besides raw data.
    toolset      TEXT NOT NULL,
    location     BOOLEAN NOT NULL,
    -- Unix milliseconds.
    expires_at   BIGINT NOT NULL,
    name         TEXT NOT NULL,
    content_type TEXT NOT NULL,
    content      BYTEA NOT NULL
);
CREATE INDEX downloads_by_user ON downloads (user_id);
