package store

import (
	"context"

	"github.com/musette/musette/internal/fitness"
)

// Edits returns a user's edits of some recordings, or with no key all of them.
func (s *Store) Edits(ctx context.Context, user fitness.UserID, keys ...string) ([]fitness.Edit, error) {
	var rows []struct {
		NaturalKey string
		Piece      int64
		Kind       fitness.EditKind
		Value      string
	}
	query, values := "SELECT natural_key, piece, kind, value FROM edits WHERE user_id = ?", []any{user}
	if len(keys) > 0 {
		query, values = query+" AND natural_key IN ?", append(values, keys)
	}
	if err := s.read(ctx).Raw(query, values...).Scan(&rows).Error; err != nil {
		return nil, err
	}
	edits := make([]fitness.Edit, len(rows))
	for i, row := range rows {
		edits[i] = fitness.Edit{Ref: fitness.Ref{Key: row.NaturalKey, Piece: row.Piece}, Kind: row.Kind, Value: row.Value}
	}
	return edits, nil
}

// SaveEdits stores edits, each replacing the one of its kind on its piece.
func (s *Store) SaveEdits(ctx context.Context, user fitness.UserID, edits ...fitness.Edit) error {
	return s.Transaction(ctx, func(tx *Store) error {
		for _, edit := range edits {
			err := tx.write(ctx).Exec(`INSERT INTO edits (user_id, natural_key, piece, kind, value) VALUES (?, ?, ?, ?, ?)
				ON CONFLICT (user_id, natural_key, piece, kind) DO UPDATE SET value = excluded.value`,
				user, edit.Key, edit.Piece, edit.Kind, edit.Value).Error
			if err != nil {
				return err
			}
		}
		return tx.markChanged(ctx, user)
	})
}

// DropEdits removes all edits of one piece, the cut that starts it included.
func (s *Store) DropEdits(ctx context.Context, user fitness.UserID, ref fitness.Ref) error {
	return s.Transaction(ctx, func(tx *Store) error {
		if err := tx.write(ctx).Exec("DELETE FROM edits WHERE user_id = ? AND natural_key = ? AND piece = ?", user, ref.Key, ref.Piece).Error; err != nil {
			return err
		}
		return tx.markChanged(ctx, user)
	})
}
