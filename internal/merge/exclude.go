package merge

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// Annotate gives activities the RPE of their most trusted recording that has
// one, and the channels excluded on any of their own recordings.
func Annotate(activities []fitness.Activity, edits []fitness.Edit) {
	felt, excluded := map[fitness.Ref]string{}, map[fitness.Ref]string{}
	for _, edit := range edits {
		switch edit.Kind {
		case fitness.EditRPE:
			felt[edit.Ref] = edit.Value
		case fitness.EditExclude:
			excluded[edit.Ref] = edit.Value
		}
	}
	for i := range activities {
		a := &activities[i]
		for _, member := range a.Members {
			if member.Role == fitness.Lender {
				continue
			}
			if text := felt[member.Ref]; a.RPE == nil && text != "" {
				if rpe, err := strconv.ParseFloat(text, 64); err == nil {
					a.RPE = &rpe
				}
			}
			a.Excluded = append(a.Excluded, fitness.SplitChannels(excluded[member.Ref])...)
		}
		slices.SortFunc(a.Excluded, fitness.Channel.Compare)
		a.Excluded = slices.Compact(a.Excluded)
	}
}

// Whole gives an activity's Detail and Channels, without the excluded channels.
func Whole(activity fitness.Activity, recordings Recordings) (fitness.Detail, fitness.Samples, map[fitness.Channel][]string) {
	detail := Detail(activity, recordings)
	samples, sources := Channels(activity, recordings)
	for i, lap := range detail.Laps {
		detail.Laps[i].Totals = without(lap.Totals, activity.Excluded)
	}
	for _, channel := range activity.Excluded {
		samples.Series = slices.DeleteFunc(samples.Series, func(s fitness.Series) bool { return s.Channel == channel })
		delete(sources, channel)
	}
	return detail, samples, sources
}

// without removes the figures that rest on some channels.
func without(t fitness.Totals, channels []fitness.Channel) fitness.Totals {
	for _, channel := range channels {
		switch channel {
		case fitness.HeartRate:
			t.AvgHRBpm, t.MaxHRBpm = nil, nil
		case fitness.Power:
			t.AvgPowerW, t.MaxPowerW = nil, nil
		case fitness.Cadence:
			t.AvgCadenceRpm = nil
		case fitness.Altitude:
			t.AscentM, t.DescentM = nil, nil
		case fitness.Distance:
			t.DistanceM, t.AvgSpeedMps = nil, nil
		case fitness.Speed:
			t.AvgSpeedMps, t.MaxSpeedMps = nil, nil
		}
	}
	return t
}

// sameValue allows for the rounding of a service that passes a measurement on.
func sameValue(a, b float64) bool { return math.Abs(a-b) <= 0.005*b }

// strikes reports whether a reading is an excluded one, or a relayed copy of it.
func strikes(e fitness.ExcludedReading, source fitness.Source, r fitness.Reading) bool {
	onItsHour := source.Provider == fitness.ProviderAutoExport && r.Start <= e.AtS && e.AtS < r.Start+hourS && r.Start%900 == 0
	return sameValue(r.Value, e.Value) && (onItsHour || max(r.Start-e.AtS, e.AtS-r.Start) <= relayS)
}

func (v View) strikeOut(metric fitness.Metric, said *voice) {
	for _, e := range v.Excluded {
		if e.Metric == metric {
			said.readings = slices.DeleteFunc(said.readings, func(r fitness.Reading) bool { return strikes(e, said.Source, r) })
			maps.DeleteFunc(said.daily, func(day fitness.Date, value float64) bool { return day == e.Day && sameValue(value, e.Value) })
		}
	}
}

// Weighing is one value of a body metric, as one source has it.
type Weighing struct {
	// At is where it happened. A source's own value for a day is at that day's start.
	At     time.Time
	Value  float64
	Source string
	// ExcludedAt is the At of the weigh-in that struck it out, or zero.
	ExcludedAt time.Time
}

// Weighings lists a metric's values on some days in order of time, the excluded
// ones too. A relayed copy is left out.
func (v View) Weighings(metric fitness.Metric, parts []fitness.Part, from, to fitness.Date) []Weighing {
	var all []Weighing
	var seen []fitness.Reading
	add := func(w Weighing, struck func(fitness.ExcludedReading) bool) {
		if i := slices.IndexFunc(v.Excluded, func(e fitness.ExcludedReading) bool { return e.Metric == metric && struck(e) }); i >= 0 {
			w.ExcludedAt = time.Unix(v.Excluded[i].AtS, 0).In(w.At.Location())
		}
		if day := fitness.DateOf(w.At); day >= from && day <= to {
			all = append(all, w)
		}
	}
	voices := v.voices(parts, false)
	for _, said := range voices {
		own := slices.DeleteFunc(said.readings, func(r fitness.Reading) bool { return repeats(said.Source, r, seen) })
		for _, r := range own {
			add(Weighing{At: fitness.Local(r.Start, r.OffsetS, v.Zone), Value: r.Value, Source: said.Label()},
				func(e fitness.ExcludedReading) bool { return strikes(e, said.Source, r) })
		}
		seen = sorted(append(seen, own...))
	}
	for _, said := range voices {
		for day, value := range said.daily {
			if !slices.ContainsFunc(all, func(w Weighing) bool { return fitness.DateOf(w.At) == day && sameValue(value, w.Value) }) {
				add(Weighing{At: day.Midnight(v.Zone), Value: value, Source: said.Label()},
					func(e fitness.ExcludedReading) bool { return e.Day == day && sameValue(value, e.Value) })
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Weighing) int { return a.At.Compare(b.At) })
	return all
}
