package connection

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// Glance is Statuses without Options and what the single feeds say (Behind, CaughtUp
// and Skipped), at a third of the cost. Every tool call takes one.
func (s *Service) Glance(ctx context.Context, user fitness.UserID) ([]Status, error) {
	rows, err := s.db.ConnectionStates(ctx, user)
	statuses := make([]Status, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		var past struct {
			Progress
			Unread jsontext.Value `json:"feeds"`
		}
		err = store.DecodeJSON([]byte(rows[i].Past.Progress), &past)
		statuses[i] = statusWith(rows[i], Progress{}, past.Progress, s.now())
	}
	return statuses, err
}
