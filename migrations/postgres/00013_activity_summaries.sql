-- +goose Up
-- Derived: what everyday questions need of all of a user's activities.
-- store/activity_summary.go describes the packed columns.
CREATE TABLE activity_summaries (
    user_id    BIGINT PRIMARY KEY REFERENCES users (id) ON DELETE CASCADE,
    -- The derived_revision of derive_states that it was made at.
    revision   BIGINT NOT NULL,
    activities INTEGER NOT NULL,
    days       INTEGER NOT NULL,
    latest_day INTEGER NOT NULL,
    recency    TEXT NOT NULL,
    kinds      TEXT NOT NULL,
    sources    TEXT NOT NULL,
    loads      BYTEA NOT NULL
);
