package ingest

import (
	"context"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// Session is a workout that the athlete types in. Errors name the fields start,
// sport, duration, name, notes, distance, ascent, avg_hr, avg_power and rpe.
type Session struct {
	// Start is in the zone where it happened.
	Start    time.Time
	Sport    fitness.Sport
	Duration time.Duration

	// The rest may be left out.
	Name, Notes                             string
	DistanceM, AscentM, AvgHRBpm, AvgPowerW *float64
	RPE                                     *float64
}

func (in Session) check(now time.Time) error {
	outside := func(value *float64, least, most float64) bool {
		return value != nil && !(*value >= least && *value <= most)
	}
	const fastestMps = 35
	switch {
	case in.Start.Year() < 1971 || in.Start.After(now):
		return fitness.FieldErrorf("start", "Choose a start that has passed, after 1970.")
	case !slices.Contains(fitness.Sports(), in.Sport):
		return fitness.FieldErrorf("sport", "Choose a sport from the list.")
	case in.Duration < time.Minute || in.Duration > 24*time.Hour:
		return fitness.FieldErrorf("duration", "A session lasts from a minute to 24 hours.")
	case utf8.RuneCountInString(in.Name) > fitness.MaxName:
		return fitness.FieldErrorf("name", "Keep the name to %d characters.", fitness.MaxName)
	case utf8.RuneCountInString(in.Notes) > fitness.MaxNotes:
		return fitness.FieldErrorf("notes", "Keep the notes to %d characters.", fitness.MaxNotes)
	case outside(in.DistanceM, 0, fastestMps*in.Duration.Seconds()):
		return fitness.FieldErrorf("distance", "That distance cannot be covered in that time. Check both.")
	case outside(in.AscentM, 0, 30000):
		return fitness.FieldErrorf("ascent", "The climb must be from 0 to 30,000 m.")
	case outside(in.AvgHRBpm, 30, 230):
		return fitness.FieldErrorf("avg_hr", "The average heart rate must be from 30 to 230 bpm.")
	case outside(in.AvgPowerW, 1, 1000):
		return fitness.FieldErrorf("avg_power", "The average power must be from 1 to 1,000 W.")
	}
	return nil
}

// AddSession adds a workout by hand and returns its activity's id. If a device's
// recording of it is there or comes later, the two merge and the device's
// figures count. Delete removes it.
func (s *Service) AddSession(ctx context.Context, user fitness.UserID, in Session) (id string, err error) {
	if err := in.check(s.now()); err != nil {
		return "", err
	}
	rpe, err := rpeValue(in.RPE)
	if err != nil {
		return "", err
	}
	_, offset := in.Start.Zone()
	seconds := in.Duration.Seconds()
	recording := fitness.Recording{Summary: fitness.Summary{
		Provider: fitness.ProviderManual, Format: fitness.Relayed, ExternalID: newID(),
		Start: in.Start, OffsetS: &offset, Sport: in.Sport, Name: in.Name, Notes: in.Notes,
		Totals: fitness.Totals{TimerS: &seconds, ElapsedS: &seconds, DistanceM: in.DistanceM, AscentM: in.AscentM, AvgHRBpm: in.AvgHRBpm, AvgPowerW: in.AvgPowerW},
	}}
	recording.Complete()
	packed, err := store.Pack("", nil, []fitness.Recording{recording})
	if err != nil {
		return "", err
	}
	err = s.change(ctx, user, func(tx *store.Store) error {
		if _, err := tx.SaveRecordings(ctx, user, fitness.ProviderManual, packed); err != nil || rpe == "" {
			return err
		}
		return tx.SaveEdits(ctx, user, fitness.Edit{Ref: fitness.Ref{Key: recording.Key()}, Kind: fitness.EditRPE, Value: rpe})
	})
	if err != nil {
		return "", err
	}
	const mostAtOnce = 200
	near, err := s.db.Activities(ctx, user, store.ActivityFilter{During: new(recording.Span())}, store.Oldest, nil, mostAtOnce)
	for _, activity := range near {
		if slices.ContainsFunc(activity.Members, func(m fitness.Member) bool { return m.Key == recording.Key() }) {
			return activity.ID, nil
		}
	}
	if err == nil {
		err = fitness.Errorf(fitness.Conflict, "The session was saved, but its activity has just been changed. Look for it in the list.")
	}
	return "", err
}
