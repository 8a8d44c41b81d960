package store

import (
	"context"

	"github.com/musette/musette/internal/fitness"
)

// RecordingFile returns the kept file of a recording's newest version that has
// one, or NotFound.
func (s *Store) RecordingFile(ctx context.Context, user fitness.UserID, key string) ([]byte, error) {
	var content []byte
	query := s.read(ctx).Raw(`SELECT o.content FROM recordings r JOIN originals o ON o.user_id = r.user_id AND o.sha256 = r.original_sha256
		WHERE r.user_id = ? AND r.natural_key = ? ORDER BY r.id DESC LIMIT 1`, user, key)
	if err := scanFields(query, "No file is kept of this recording.", &content); err != nil {
		return nil, err
	}
	return decompress(content)
}
