-- +goose Up
-- What one source said of one subject on one day. A correction is another row.
CREATE TABLE health_parts (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id     BIGINT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    subject     TEXT NOT NULL,
    day         INTEGER NOT NULL,
    digest      BIGINT NOT NULL,
    form        TEXT NOT NULL,
    provider    TEXT NOT NULL,
    source_name TEXT NOT NULL,
    source_id   TEXT NOT NULL,
    wear        INTEGER NOT NULL,
    as_of       BIGINT NOT NULL,
    arrived     BIGINT NOT NULL,
    content     BLOB NOT NULL,
    UNIQUE (user_id, subject, day, digest)
);

CREATE TABLE health_origins (
    part_id BIGINT NOT NULL REFERENCES health_parts (id) ON DELETE CASCADE,
    user_id BIGINT NOT NULL,
    origin  TEXT NOT NULL,
    PRIMARY KEY (part_id, origin)
);
CREATE INDEX health_origins_by_origin ON health_origins (user_id, origin);

CREATE TABLE source_preferences (
    user_id BIGINT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    kind    TEXT NOT NULL,
    source  TEXT NOT NULL,
    PRIMARY KEY (user_id, kind)
);

-- The tables below are derived from those above.

-- Days whose parts changed, and the revision of derive_states that changed them.
CREATE TABLE dirty_days (
    user_id  BIGINT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    subject  TEXT NOT NULL,
    from_day INTEGER NOT NULL,
    to_day   INTEGER NOT NULL,
    revision BIGINT NOT NULL
);
CREATE INDEX dirty_days_by_user ON dirty_days (user_id, subject);

CREATE TABLE metric_days (
    user_id BIGINT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    metric  TEXT NOT NULL,
    day     INTEGER NOT NULL,
    value   DOUBLE PRECISION NOT NULL,
    said    TEXT NOT NULL,
    PRIMARY KEY (user_id, metric, day)
);

CREATE TABLE nights (
    user_id BIGINT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    day     INTEGER NOT NULL,
    summary TEXT NOT NULL,
    PRIMARY KEY (user_id, day)
);

-- The days on which a source has data of a subject: bit n of days, counted from
-- the right, stands for first_day + n.
CREATE TABLE health_coverage (
    user_id   BIGINT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    subject   TEXT NOT NULL,
    source    TEXT NOT NULL,
    first_day INTEGER NOT NULL,
    days      BLOB NOT NULL,
    PRIMARY KEY (user_id, subject, source)
);
