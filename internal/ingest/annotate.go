package ingest

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/merge"
	"github.com/musette/musette/internal/store"
)

// rpeValue gives the Value of an EditRPE.
func rpeValue(rpe *float64) (string, error) {
	switch {
	case rpe == nil:
		return "", nil
	case !(*rpe >= 1 && *rpe <= 10):
		return "", fitness.FieldErrorf("rpe", "RPE is from 1, very easy, to 10, all out.")
	}
	return strconv.FormatFloat(fitness.Round(*rpe, 1), 'f', -1, 64), nil
}

// SetRPE notes how hard an activity felt, from 1 to 10. Nil removes the note.
func (s *Service) SetRPE(ctx context.Context, user fitness.UserID, id string, rpe *float64) error {
	return s.edit(ctx, user, id, func(tx *store.Store, activity fitness.Activity) error {
		value, err := rpeValue(rpe)
		if err != nil {
			return err
		}
		return tx.SaveEdits(ctx, user, editsOn(ownMembers(activity), fitness.EditRPE, value)...)
	})
}

// ExcludeChannels makes these the activity's bad channels, which leave its
// samples, totals, load and records. Giving none brings all back.
func (s *Service) ExcludeChannels(ctx context.Context, user fitness.UserID, id string, channels []fitness.Channel) error {
	return s.edit(ctx, user, id, func(tx *store.Store, activity fitness.Activity) error {
		channels := slices.Compact(slices.SortedFunc(slices.Values(channels), fitness.Channel.Compare))
		malformed := func(c fitness.Channel) bool { return c == "" || len(c) > 80 || string(c) != fitness.Slug(string(c)) }
		if len(channels) > 2*fitness.MaxChannels || slices.ContainsFunc(channels, malformed) {
			return fitness.FieldErrorf("channel", "Choose channels from the list.")
		}
		return tx.SaveEdits(ctx, user, editsOn(ownMembers(activity), fitness.EditExclude, fitness.JoinChannels(channels))...)
	})
}

// sameWeighIn is how far apart the values of one step on a scale may be timed.
const sameWeighIn = 5 * time.Second

// ExcludeWeighIn strikes out the weigh-in of an instant, the At of a
// history.WeighIn, with its body composition and its copies at other services.
func (s *Service) ExcludeWeighIn(ctx context.Context, user fitness.UserID, at time.Time) error {
	return s.change(ctx, user, func(tx *store.Store) error {
		zone, err := tx.Zone(ctx, user)
		if err != nil {
			return err
		}
		var readings []fitness.ExcludedReading
		day := fitness.DateOf(at.UTC())
		for _, info := range fitness.Metrics() {
			if info.Rule != fitness.WeighIn || info.Unit == "cm" { // no scale measures a length
				continue
			}
			parts, err := tx.Parts(ctx, user, store.DayRange{Subject: fitness.Subject(info.Metric), FromDay: day, ToDay: day}.Widen(merge.Reach))
			if err != nil {
				return err
			}
			for _, w := range (merge.View{Zone: zone}).Weighings(info.Metric, parts, day-1, day+1) {
				if w.At.Sub(at).Abs() <= sameWeighIn {
					readings = append(readings, fitness.ExcludedReading{Metric: info.Metric, Day: fitness.DateOf(w.At), AtS: at.Unix(), Value: w.Value})
				}
			}
		}
		if len(readings) == 0 {
			return fitness.Errorf(fitness.NotFound, "There is no weigh-in at that time.")
		}
		return tx.ExcludeReadings(ctx, user, readings)
	})
}

// IncludeWeighIn undoes ExcludeWeighIn. It takes the ExcludedAt of a history.WeighIn.
func (s *Service) IncludeWeighIn(ctx context.Context, user fitness.UserID, at time.Time) error {
	return s.change(ctx, user, func(tx *store.Store) error { return tx.IncludeReadings(ctx, user, at.Unix()) })
}
