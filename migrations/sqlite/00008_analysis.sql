-- +goose Up
-- The thresholds that the athlete has set. sport is empty for every sport.
CREATE TABLE thresholds (
    user_id BIGINT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    kind    TEXT NOT NULL,
    sport   TEXT NOT NULL,
    day     INTEGER NOT NULL,
    value   DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (user_id, kind, sport, day)
);

-- The values of the weigh-ins that the athlete has struck out.
CREATE TABLE excluded_readings (
    user_id BIGINT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    at_s    BIGINT NOT NULL,
    metric  TEXT NOT NULL,
    day     INTEGER NOT NULL,
    value   DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (user_id, at_s, metric, value)
);

-- The columns and tables below are derived.

ALTER TABLE activities ADD COLUMN rpe DOUBLE PRECISION;
ALTER TABLE activities ADD COLUMN excluded_channels TEXT NOT NULL DEFAULT '';
-- What the activity shows of the athlete's thresholds.
ALTER TABLE activities ADD COLUMN file_threshold_w DOUBLE PRECISION;
ALTER TABLE activities ADD COLUMN shown_power_w DOUBLE PRECISION;
ALTER TABLE activities ADD COLUMN shown_speed_mps DOUBLE PRECISION;
ALTER TABLE activities ADD COLUMN peak_hr_bpm DOUBLE PRECISION;
-- score is JSON, two of whose fields are columns too. basis stands for the
-- thresholds behind it, and is empty until the activity has a digest.
ALTER TABLE activities ADD COLUMN training_load DOUBLE PRECISION;
ALTER TABLE activities ADD COLUMN load_method TEXT NOT NULL DEFAULT '';
ALTER TABLE activities ADD COLUMN basis TEXT NOT NULL DEFAULT '';
ALTER TABLE activities ADD COLUMN score TEXT NOT NULL DEFAULT '{}';

-- What an activity's samples come to: its bests as JSON, and all that scoring
-- needs as compressed JSON.
CREATE TABLE activity_digests (
    user_id     BIGINT NOT NULL,
    activity_id TEXT NOT NULL,
    efforts     TEXT NOT NULL,
    digest      BLOB NOT NULL,
    PRIMARY KEY (user_id, activity_id),
    FOREIGN KEY (user_id, activity_id) REFERENCES activities (user_id, id) ON DELETE CASCADE
);

-- The thresholds from files, from readings and from best efforts.
CREATE TABLE derived_thresholds (
    user_id BIGINT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    kind    TEXT NOT NULL,
    sport   TEXT NOT NULL,
    origin  TEXT NOT NULL,
    day     INTEGER NOT NULL,
    value   DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (user_id, kind, sport, origin, day)
);
