package history

import (
	"context"
	"slices"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
)

// Connections says how the athlete's connections are doing, by provider.
func (s *Service) Connections(ctx context.Context, viewer Viewer) ([]connection.Status, error) {
	if viewer.Connections != nil {
		return slices.Clone(*viewer.Connections), nil
	}
	return connection.Statuses(ctx, s.db, viewer.User, s.now())
}

// Documents returns what a provider has kept of one kind on some days, by day and ID.
func (s *Service) Documents(ctx context.Context, viewer Viewer, provider, kind string, from, to fitness.Date) ([]fitness.Document, error) {
	return s.db.Documents(ctx, viewer.User, provider, kind, from, to)
}

// Document returns one of Documents, or a NotFound error.
func (s *Service) Document(ctx context.Context, viewer Viewer, provider, kind, id string) (fitness.Document, error) {
	return s.db.Document(ctx, viewer.User, provider, kind, id)
}

// Facts returns what the athlete's vendors stated on a topic on some days, by day.
func (s *Service) Facts(ctx context.Context, viewer Viewer, topic fitness.Topic, from, to fitness.Date) ([]fitness.Fact, error) {
	return s.db.Facts(ctx, viewer.User, topic, from, to)
}
