package store

import (
	"context"

	"github.com/musette/musette/internal/fitness"
)

// RestoredRow names something that the import of an export supplied and that has no origin.
type RestoredRow struct {
	Kind, Name string
	// Fingerprint is of its content as restored.
	Fingerprint string
	// Shared is only read. It says that another import supplied the same.
	Shared bool
}

// NoteRestored notes that an import added a row.
func (s *Store) NoteRestored(ctx context.Context, i Import, row RestoredRow) error {
	_, err := s.insertRows(ctx, "restored_rows (user_id, import_id, kind, name, fingerprint)", []any{i.UserID, i.ID, row.Kind, row.Name, row.Fingerprint},
		"ON CONFLICT (import_id, kind, name) DO UPDATE SET fingerprint = excluded.fingerprint")
	return err
}

// ShareRestored notes that an import found a row there already, if it was
// restored too. One that the account had by itself is no import's to remove.
func (s *Store) ShareRestored(ctx context.Context, i Import, row RestoredRow) error {
	return s.write(ctx).Exec(`INSERT INTO restored_rows (user_id, import_id, kind, name, fingerprint)
		SELECT user_id, CAST(? AS TEXT), kind, name, fingerprint FROM restored_rows WHERE user_id = ? AND kind = ? AND name = ? AND fingerprint = ? LIMIT 1
		ON CONFLICT DO NOTHING`, i.ID, i.UserID, row.Kind, row.Name, row.Fingerprint).Error
}

// HasRestored reports whether an import has any such rows.
func (s *Store) HasRestored(ctx context.Context, i Import) (found bool, err error) {
	err = s.read(ctx).Raw("SELECT EXISTS (SELECT 1 FROM restored_rows WHERE user_id = ? AND import_id = ?)", i.UserID, i.ID).Row().Scan(&found)
	return found, err
}

// TakeRestored returns a few of an import's rows of a kind, and forgets them.
func (s *Store) TakeRestored(ctx context.Context, i Import, kind string) ([]RestoredRow, error) {
	rows, err := scanEach(s.write(ctx).Raw(`SELECT kind, name, fingerprint, EXISTS (SELECT 1 FROM restored_rows o WHERE o.user_id = r.user_id
		AND o.kind = r.kind AND o.name = r.name AND o.fingerprint = r.fingerprint AND o.import_id <> r.import_id)
		FROM restored_rows r WHERE import_id = ? AND kind = ? AND user_id = ? ORDER BY name LIMIT 30`, i.ID, kind, i.UserID),
		func(r *RestoredRow) []any { return []any{&r.Kind, &r.Name, &r.Fingerprint, &r.Shared} })
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	names := make([]string, len(rows))
	for n, row := range rows {
		names[n] = row.Name
	}
	return rows, s.write(ctx).Exec("DELETE FROM restored_rows WHERE user_id = ? AND import_id = ? AND kind = ? AND name IN ?", i.UserID, i.ID, kind, names).Error
}

// HasRecording reports whether a user has any version of a recording.
func (s *Store) HasRecording(ctx context.Context, user fitness.UserID, key string) (found bool, err error) {
	err = s.read(ctx).Raw("SELECT EXISTS (SELECT 1 FROM recordings WHERE user_id = ? AND natural_key = ?)", user, key).Row().Scan(&found)
	return found, err
}

// AliasActivity makes another id lead to an activity, unless that id is taken.
func (s *Store) AliasActivity(ctx context.Context, user fitness.UserID, id, alias string) error {
	if _, err := s.Activity(ctx, user, alias); !fitness.Is(err, fitness.NotFound) {
		return err
	}
	return s.write(ctx).Exec("INSERT INTO activity_aliases (user_id, alias, activity_id) VALUES (?, ?, ?)", user, alias, id).Error
}

// ReidentifyActivity gives an activity another id, and keeps the old one as an
// alias. It reports false if the new one is taken.
func (s *Store) ReidentifyActivity(ctx context.Context, user fitness.UserID, id, newID string) (bool, error) {
	if _, err := s.Activity(ctx, user, newID); !fitness.Is(err, fitness.NotFound) {
		return false, err
	}
	// The foreign keys do not follow an update, so the row is copied.
	db, row := s.write(ctx), activityRow{}
	if err := db.Where("user_id = ? AND id = ?", user, id).Take(&row).Error; err != nil {
		return false, err
	}
	row.Seq, row.PublicID = 0, newID
	if err := db.Create(&row).Error; err != nil {
		return false, err
	}
	for _, table := range []string{"activity_sources", "activity_digests"} {
		if err := db.Exec("UPDATE "+table+" SET activity_id = ? WHERE user_id = ? AND activity_id = ?", newID, user, id).Error; err != nil {
			return false, err
		}
	}
	return true, s.absorb(ctx, user, id, newID)
}
