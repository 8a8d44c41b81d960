package store

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

// habitActivities are the latest ones, which show how training usually arrives.
const habitActivities = 30

// Recency is how far a user's activities reach, and how the latest came in.
type Recency struct {
	// First and Last are the days of the earliest and the latest; nil without any.
	First, Last *fitness.Date
	// Latest are the dated ones among the last habitActivities, by the way that they came, the newest first.
	Latest []Arrival
}

// Arrival is the activities that came from the same providers.
type Arrival struct {
	// Day is that of the newest, and Load the sum of those that have one.
	Day  fitness.Date `json:"d"`
	Load *float64     `json:"l"`
	// Providers are those of their recordings.
	Providers []string `json:"p"`
}

// From reports whether a provider supplied one of each activity's recordings.
func (a Arrival) From(provider string) bool { return slices.Contains(a.Providers, provider) }

// Recency looks at a user's activities up to a day.
func (s *Store) Recency(ctx context.Context, user fitness.UserID, to fitness.Date) (Recency, error) {
	var all Recency
	var latestDay fitness.Date
	if found, err := s.readSummary(ctx, user, "s.latest_day, s.recency", &latestDay, fromJSON{&all}); err != nil || found && latestDay <= to {
		return all, err
	}
	return s.readRecency(ctx, user, to)
}

func (s *Store) readRecency(ctx context.Context, user fitness.UserID, to fitness.Date) (r Recency, err error) {
	if r.First, r.Last, err = s.ActivityExtent(ctx, user, to); err != nil {
		return r, err
	}
	// "+ 0" keeps SQLite from the index by day, with which it would sort the whole history.
	each, err := scanRows(s.read(ctx).Raw(`SELECT day, training_load, members FROM
		(SELECT day, training_load, members, clock_unset, start_s, id FROM activities WHERE user_id = ? AND day + 0 <= ? ORDER BY start_s DESC, id DESC LIMIT ?) latest
		WHERE NOT clock_unset ORDER BY start_s DESC, id DESC`, user, to, habitActivities), func(rows *sql.Rows, a *Arrival) error {
		var members []fitness.Ref
		err := rows.Scan(&a.Day, &a.Load, fromJSON{&members})
		for _, member := range members {
			if provider, _, _ := strings.Cut(member.Key, ":"); !a.From(provider) {
				a.Providers = append(a.Providers, provider)
			}
		}
		return err
	})
	for _, a := range each {
		i := slices.IndexFunc(r.Latest, func(b Arrival) bool { return slices.Equal(a.Providers, b.Providers) })
		switch {
		case i < 0:
			r.Latest = append(r.Latest, a)
		case r.Latest[i].Load == nil:
			r.Latest[i].Load = a.Load
		case a.Load != nil:
			*r.Latest[i].Load += *a.Load
		}
	}
	return r, err
}
