-- +goose Up
-- What restoring an export supplied that has no origin of its own, such as a
-- threshold, a coach's record or a vendor's item, so that undo can remove it.
CREATE TABLE restored_rows (
    user_id     BIGINT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    import_id   TEXT NOT NULL REFERENCES imports (id) ON DELETE CASCADE,
    kind        TEXT NOT NULL,
    name        TEXT NOT NULL,
    -- Of the content as restored. Undo leaves a row that has changed since.
    fingerprint TEXT NOT NULL,
    PRIMARY KEY (import_id, kind, name)
);
CREATE INDEX restored_rows_by_name ON restored_rows (user_id, kind, name);
