package store

import (
	"context"
	"database/sql"
)

// JobTally is how many jobs of one kind are in one of the queue's states.
type JobTally struct {
	Kind, State string
	Count       int
}

// JobTallies counts the jobs that the queue still remembers.
func (s *Store) JobTallies(ctx context.Context) ([]JobTally, error) {
	return scanEach(s.read(ctx).Raw("SELECT kind, CAST(state AS TEXT), COUNT(*) FROM river_job GROUP BY kind, state"),
		func(t *JobTally) []any { return []any{&t.Kind, &t.State, &t.Count} })
}

// Pools names the connection pools, for their statistics.
func (s *Store) Pools() map[string]*sql.DB {
	if s.readPool == s.writePool {
		return map[string]*sql.DB{"shared": s.readPool}
	}
	return map[string]*sql.DB{"read": s.readPool, "write": s.writePool}
}
