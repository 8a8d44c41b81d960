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
    loads      BLOB NOT NULL
);

-- Readiness reads two months of these, and so parses no JSON.
CREATE INDEX nights_asleep ON nights (user_id, day, CAST(json_extract(summary, '$.main.asleep_s') AS REAL));
CREATE INDEX metric_days_vitals ON metric_days (user_id, metric, day, value, json_extract(said, '$[0].source'))
    WHERE metric IN ('hrv_rmssd_ms', 'hrv_sdnn_ms', 'resting_hr_bpm') AND said NOT IN ('[]', 'null');

-- Every tool call reads how its user's connections are doing, from these alone.
CREATE INDEX connections_state ON connections (user_id, provider, id, standing, ends_at, problem, paused_until, substr(credentials, 1, 1));
CREATE INDEX sync_tasks_state ON sync_tasks (connection_id, name, due_at, failures, problem, succeeded_at, json_remove(progress, '$.feeds'));
