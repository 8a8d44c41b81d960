package store

import (
	"context"
	"time"
)

// pruneStep is how many small rows one statement deletes, so that SQLite's
// writer is soon free again.
const pruneStep = 500

// deleteInSteps deletes the rows of a table that where selects, step of them in
// a statement. Call it outside a transaction.
func (s *Store) deleteInSteps(ctx context.Context, table string, step int, where string, args ...any) error {
	statement := "DELETE FROM " + table + " WHERE rowid IN (SELECT rowid FROM " + table + " WHERE " + where + " LIMIT ?)"
	if s.dialect == PostgreSQL {
		statement = "DELETE FROM " + table + " WHERE ctid = ANY (ARRAY (SELECT ctid FROM " + table + " WHERE " + where + " LIMIT ?))"
	}
	args = append(args[:len(args):len(args)], step)
	for {
		began := time.Now()
		result := s.write(ctx).Exec(statement, args...)
		if result.Error != nil || result.RowsAffected < int64(step) {
			return result.Error
		}
		if err := giveWay(ctx, began); err != nil {
			return err
		}
	}
}

// giveWay waits as long as a write took. Another process can only poll for
// SQLite's lock, so it must often be free.
func giveWay(ctx context.Context, began time.Time) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(min(time.Since(began), 100*time.Millisecond)):
		return nil
	}
}

// deletion is the arguments of one deleteInSteps, with one parameter in where.
type deletion struct {
	table string
	step  int
	where string
}

func (s *Store) deleteEach(ctx context.Context, deletions []deletion, arg any) error {
	for _, d := range deletions {
		if err := s.deleteInSteps(ctx, d.table, d.step, d.where, arg); err != nil {
			return err
		}
	}
	return nil
}
