package connection

import "context"

// Census counts everyone's live connections by provider and state, zeros
// included. Users who may not get in are left out, since nothing syncs for them.
func (s *Service) Census(ctx context.Context) (map[string]map[State]int, error) {
	census := map[string]map[State]int{}
	for _, p := range s.providers {
		name := p.Info().Name
		rows, err := s.db.ConnectionsTo(ctx, name)
		if err != nil {
			return nil, err
		}
		census[name] = map[State]int{Healthy: 0, Syncing: 0, Waiting: 0, NeedsSignIn: 0}
		for _, row := range rows {
			status, err := statusOf(row, s.now())
			if err != nil {
				return nil, err
			}
			if row.UserActive {
				census[name][status.State]++
			}
		}
	}
	return census, nil
}
