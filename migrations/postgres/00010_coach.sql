-- +goose Up
-- The coach's plans and memory. Each kind is a Go type, kept as JSON.
CREATE TABLE coach_records (
    user_id BIGINT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    kind    TEXT NOT NULL,
    id      TEXT NOT NULL,
    -- Days since 1970; what it means is up to the kind.
    day     INTEGER NOT NULL,
    body    TEXT NOT NULL,
    PRIMARY KEY (user_id, kind, id)
);
CREATE INDEX coach_records_by_day ON coach_records (user_id, kind, day);
CREATE INDEX coach_records_by_id ON coach_records (kind, id);

-- When each grant last read the coaching snapshot.
CREATE TABLE coach_snapshots (
    grant_id BIGINT PRIMARY KEY REFERENCES grants (id) ON DELETE CASCADE,
    user_id  BIGINT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    -- Unix milliseconds.
    taken_at BIGINT NOT NULL
);
