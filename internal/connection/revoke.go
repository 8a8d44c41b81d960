package connection

import (
	"context"

	"github.com/musette/musette/internal/fitness"
)

// RevokeAll ends Musette's access at each of a user's vendors that allows it,
// for an account that is being deleted. A vendor's failure is only logged.
func (s *Service) RevokeAll(ctx context.Context, user fitness.UserID) error {
	rows, err := s.db.Connections(ctx, user)
	for _, row := range rows {
		s.revoke(ctx, row)
	}
	return err
}
