package export

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// coachRecord is one of the coach's records, without what an approval gave it.
type coachRecord struct {
	Kind   string          `json:"kind"`
	ID     string          `json:"id,omitempty"`
	Day    fitness.Date    `json:"date,omitempty"`
	Record json.RawMessage `json:"record"`
}

func (r coachRecord) stored() store.CoachRecord {
	return store.CoachRecord{Kind: r.Kind, ID: r.ID, Day: r.Day, Body: string(r.Record)}
}

func recordOfCoach(r store.CoachRecord) coachRecord {
	return coachRecord{Kind: r.Kind, ID: r.ID, Day: r.Day, Record: json.RawMessage(r.Body)}
}

func loadCoach(ctx context.Context, db *store.Store, user fitness.UserID, names []string) (all []coachRecord, err error) {
	take := func(rows []store.CoachRecord, failure error) {
		err = cmp.Or(err, failure)
		slices.SortFunc(rows, func(a, b store.CoachRecord) int { return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.ID, b.ID)) })
		for _, row := range rows {
			carried, failure := coach.Carry(row)
			all, err = append(all, recordOfCoach(carried)), cmp.Or(err, failure)
		}
	}
	for _, name := range names {
		kind, id, _ := strings.Cut(name, " ")
		take(db.CoachRecord(ctx, user, kind, id))
	}
	if names == nil {
		for _, kind := range coach.CarriedKinds() {
			take(db.CoachRecords(ctx, user, kind, fitness.FirstDate, fitness.LastDate))
		}
	}
	return all, err
}

func coachShelf() shelf[coachRecord] {
	return shelf[coachRecord]{
		of: kindCoach, load: loadCoach,
		name: func(r coachRecord) string { return strings.TrimSpace(r.Kind + " " + r.ID) },
		check: func(r coachRecord) (coachRecord, error) {
			admitted, err := coach.Admit(r.stored())
			return recordOfCoach(admitted), err
		},
		add: func(ctx context.Context, tx *store.Store, user fitness.UserID, r coachRecord) error {
			return coach.SaveAdmitted(ctx, tx, user, r.stored())
		},
		remove: func(ctx context.Context, tx *store.Store, user fitness.UserID, r coachRecord) error {
			return tx.DeleteCoachRecord(ctx, user, r.Kind, r.ID)
		},
	}
}

// rewriteCoach runs work in turn with the coach's own updates, and has the coach
// act on it: a restored injury withdraws from Garmin what it forbids.
func (s *Service) rewriteCoach(ctx context.Context, user fitness.UserID, work func(tx *store.Store) error) error {
	owner, err := s.config.Accounts.UserByID(ctx, user)
	if err != nil {
		return err
	}
	return s.config.Coach.Rewrite(ctx, coach.Server(owner), work)
}
