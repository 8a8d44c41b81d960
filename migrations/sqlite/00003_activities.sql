-- +goose Up
CREATE TABLE imports (
    id          TEXT PRIMARY KEY,
    user_id     BIGINT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    name        TEXT NOT NULL,
    via         TEXT NOT NULL,
    grant_id    BIGINT NOT NULL,
    state       TEXT NOT NULL,
    size_bytes  BIGINT NOT NULL,
    percent     INTEGER NOT NULL,
    problem     TEXT NOT NULL,
    weight_unit TEXT NOT NULL,
    created_at  DATETIME NOT NULL,
    touched_at  DATETIME NOT NULL
);
CREATE INDEX imports_by_user ON imports (user_id, created_at);
CREATE INDEX imports_by_state ON imports (state, touched_at);

-- An upload waits here, in pieces, until it has been imported.
CREATE TABLE import_chunks (
    user_id   BIGINT NOT NULL,
    import_id TEXT NOT NULL REFERENCES imports (id) ON DELETE CASCADE,
    seq       BIGINT NOT NULL,
    content   BLOB NOT NULL,
    PRIMARY KEY (import_id, seq)
);

CREATE TABLE import_files (
    user_id    BIGINT NOT NULL,
    import_id  TEXT NOT NULL REFERENCES imports (id) ON DELETE CASCADE,
    seq        INTEGER NOT NULL,
    path       TEXT NOT NULL,
    verdict    TEXT NOT NULL,
    message    TEXT NOT NULL,
    recordings INTEGER NOT NULL,
    records    BIGINT NOT NULL,
    remarks    TEXT NOT NULL,
    starts_at  DATETIME,
    PRIMARY KEY (import_id, seq)
);

-- Activity files as they came, compressed with zstd.
CREATE TABLE originals (
    user_id BIGINT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    sha256  TEXT NOT NULL,
    name    TEXT NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (user_id, sha256)
);

-- One row per version of a recording.
CREATE TABLE recordings (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id         BIGINT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    natural_key     TEXT NOT NULL,
    digest          TEXT NOT NULL,
    original_sha256 TEXT NOT NULL,
    as_of           BIGINT NOT NULL,
    summary         TEXT NOT NULL,
    UNIQUE (user_id, natural_key, digest)
);

CREATE TABLE recording_bodies (
    recording_id BIGINT PRIMARY KEY REFERENCES recordings (id) ON DELETE CASCADE,
    user_id      BIGINT NOT NULL,
    detail       BLOB NOT NULL,
    samples      BLOB NOT NULL
);

CREATE TABLE recording_origins (
    recording_id BIGINT NOT NULL REFERENCES recordings (id) ON DELETE CASCADE,
    user_id      BIGINT NOT NULL,
    origin       TEXT NOT NULL,
    PRIMARY KEY (recording_id, origin)
);
CREATE INDEX recording_origins_by_origin ON recording_origins (user_id, origin);

CREATE TABLE edits (
    user_id     BIGINT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    natural_key TEXT NOT NULL,
    piece       BIGINT NOT NULL,
    kind        TEXT NOT NULL,
    value       TEXT NOT NULL,
    PRIMARY KEY (user_id, natural_key, piece, kind)
);

-- The tables below are derived from those above.

-- revision counts changes to a user's recordings and edits; the other columns
-- say what the activities were last derived from.
CREATE TABLE derive_states (
    user_id          BIGINT PRIMARY KEY REFERENCES users (id) ON DELETE CASCADE,
    revision         BIGINT NOT NULL,
    derived_revision BIGINT NOT NULL,
    derived_timezone TEXT NOT NULL,
    derived_rules    INTEGER NOT NULL
);

CREATE TABLE activities (
    seq             INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id         BIGINT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    id              TEXT NOT NULL,
    start_s         BIGINT NOT NULL,
    end_s           BIGINT NOT NULL,
    offset_s        INTEGER NOT NULL,
    day             INTEGER NOT NULL,
    sport           TEXT NOT NULL,
    sub_sport       TEXT NOT NULL,
    group_id        TEXT NOT NULL,
    recovered       BOOLEAN NOT NULL,
    clock_unset     BOOLEAN NOT NULL,
    timer_s         DOUBLE PRECISION,
    elapsed_s       DOUBLE PRECISION,
    distance_m      DOUBLE PRECISION,
    ascent_m        DOUBLE PRECISION,
    descent_m       DOUBLE PRECISION,
    energy_kcal     DOUBLE PRECISION,
    strokes         DOUBLE PRECISION,
    avg_hr_bpm      DOUBLE PRECISION,
    avg_power_w     DOUBLE PRECISION,
    avg_speed_mps   DOUBLE PRECISION,
    avg_cadence_rpm DOUBLE PRECISION,
    max_hr_bpm      DOUBLE PRECISION,
    max_power_w     DOUBLE PRECISION,
    max_speed_mps   DOUBLE PRECISION,
    pool_length_m   DOUBLE PRECISION,
    fingerprint     TEXT NOT NULL,
    name            TEXT NOT NULL,
    members         TEXT NOT NULL,
    notes           TEXT NOT NULL,
    search_text     TEXT NOT NULL,
    UNIQUE (user_id, id)
);
CREATE INDEX activities_by_start ON activities (user_id, start_s, id);
CREATE INDEX activities_by_day ON activities (user_id, day);

-- The sources of each activity, so that coverage reads one small table.
CREATE TABLE activity_sources (
    user_id     BIGINT NOT NULL,
    activity_id TEXT NOT NULL,
    source      TEXT NOT NULL,
    day         INTEGER NOT NULL,
    PRIMARY KEY (user_id, activity_id, source),
    FOREIGN KEY (user_id, activity_id) REFERENCES activities (user_id, id) ON DELETE CASCADE
);

CREATE TABLE activity_aliases (
    user_id     BIGINT NOT NULL,
    alias       TEXT NOT NULL,
    activity_id TEXT NOT NULL,
    PRIMARY KEY (user_id, alias),
    FOREIGN KEY (user_id, activity_id) REFERENCES activities (user_id, id) ON DELETE CASCADE
);
CREATE INDEX activity_aliases_by_activity ON activity_aliases (user_id, activity_id);
