-- +goose Up
-- An admin has removed the user, whatever the allowlist says.
ALTER TABLE users ADD COLUMN removed BOOLEAN NOT NULL DEFAULT FALSE;
-- When the account of someone who is removed or off the allowlist is deleted.
-- Null for those who were off the allowlist before this column: they were told of no date.
ALTER TABLE users ADD COLUMN delete_at DATETIME;
-- The account is closed, and the row stays only until its data has been deleted.
ALTER TABLE users ADD COLUMN deleting BOOLEAN NOT NULL DEFAULT FALSE;

DROP VIEW active_users;
CREATE VIEW active_users AS
SELECT id, admin FROM users
WHERE NOT disabled AND NOT removed AND EXISTS (SELECT 1 FROM allowlist WHERE entry IN (users.email, users.email_domain));

-- Set for a counter that is about one user, since its subject does not tell.
ALTER TABLE counters ADD COLUMN user_id INTEGER REFERENCES users (id) ON DELETE CASCADE;
CREATE INDEX counters_user ON counters (user_id);

-- What admins and the operator's commands did. A row outlives the accounts that it names.
CREATE TABLE admin_actions (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    at        DATETIME NOT NULL,
    -- 'admin', 'command' or 'server'.
    actor     TEXT NOT NULL,
    admin_id  INTEGER REFERENCES users (id) ON DELETE SET NULL,
    kind      TEXT NOT NULL,
    -- Whom it was done to: a user, or else an address or allowlist entry.
    member_id INTEGER REFERENCES users (id) ON DELETE SET NULL,
    address   TEXT NOT NULL,
    detail    TEXT NOT NULL
);

INSERT INTO admin_actions (at, actor, admin_id, kind, member_id, address, detail)
SELECT at, 'admin', admin_id, kind, user_id, '', detail FROM account_events
WHERE kind IN ('reset_link_made', 'admin_role_given', 'admin_role_taken', 'disabled', 'enabled', 'quota_changed')
ORDER BY id;
