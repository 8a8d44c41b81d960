package apple

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple/healthkit"
)

// workouts returns the workout, or the legs of a multisport one.
func (d *draft) workouts() []Workout {
	d.activities = slices.DeleteFunc(d.activities, func(a stretch) bool { return a.span.Overlap(d.span) <= 0 })
	slices.SortStableFunc(d.activities, func(a, b stretch) int { return a.span.Start.Compare(b.span.Start) })
	slices.SortStableFunc(d.events, func(a, b event) int {
		return cmp.Or(a.at.Compare(b.at), cmp.Compare(a.durationS, b.durationS))
	})
	d.route = slices.Clone(d.route) // sheds the spare room
	pauses := d.pauses()

	sport, sub, _ := healthkit.Sport(d.kind)
	if sub != "multisport" || len(d.activities) < 2 {
		if len(d.activities) == 1 && d.activities[0].span == d.span {
			d.totals.Fill(d.activities[0].totalsAs(sport))
		}
		w := d.workout(d.stretch, sport, sub, pauses)
		if len(d.activities) > 1 { // the steps of an interval workout
			w.Recording.Laps = nil
			for _, step := range d.activities {
				w.Recording.Laps = append(w.Recording.Laps, fitness.Lap{Start: step.span.Start, Totals: step.totalsAs(sport)})
			}
		}
		return []Workout{w}
	}

	var legs []Workout
	for i, leg := range d.activities {
		between := i > 0 && i < len(d.activities)-1 && legs[i-1].Recording.Sport != fitness.Transition
		w := d.workout(leg, leg.sport(between), "", pauses)
		w.Recording.Group = fmt.Sprintf("%s:%s:%d", fitness.ProviderApple, w.Recording.Device.ID, d.span.Start.Unix())
		legs = append(legs, w)
	}
	return legs
}

// sport tells a leg's sport from what was measured, since exports name none.
func (s stretch) sport(betweenSports bool) fitness.Sport {
	const longestTransitionM = 1000
	switch named, _, _ := healthkit.Sport(s.kind); {
	case named.Known():
		return named
	case s.swum > 0:
		return fitness.Swimming
	case s.cycled > s.onFoot:
		return fitness.Cycling
	case betweenSports && s.onFoot < longestTransitionM:
		return fitness.Transition
	case s.onFoot > 0:
		return fitness.Running
	}
	return fitness.Other
}

func (s stretch) totalsAs(sport fitness.Sport) fitness.Totals {
	totals := s.totals
	onFoot := sport == fitness.Running || sport == fitness.Walking || sport == fitness.Hiking
	distance := max(s.onFoot, s.cycled, s.swum, s.otherwise)
	switch {
	case sport == fitness.Other:
		distance = s.onFoot + s.cycled + s.swum + s.otherwise
	case sport == fitness.Swimming && s.swum > 0:
		distance = s.swum
	}
	if distance > 0 {
		totals.DistanceM = figure(distance)
	}
	if onFoot && s.steps > 0 && totals.TimerS != nil {
		totals.AvgCadenceRpm = figure(s.steps / 2 / (*totals.TimerS / 60)) // of one leg
	}
	return totals
}

func (d *draft) workout(s stretch, sport fitness.Sport, sub string, pauses []fitness.Span) Workout {
	rec := fitness.Recording{Summary: fitness.Summary{
		Provider: fitness.ProviderApple, Format: fitness.Vendor,
		Device: fitness.Device{Name: d.source.Name, ID: d.source.Name + "/" + d.source.ID},
		Start:  s.span.Start, Sport: sport, SubSport: sub, Totals: s.totalsAs(sport),
	}}
	if d.source.Wear == fitness.Elsewhere {
		rec.Format = fitness.Relayed
	}
	if d.zone != nil {
		rec.OffsetS = new(offsetIn(d.zone, rec.Start.Unix()))
	}
	for _, pause := range pauses {
		if pause = pause.Clip(s.span); pause.Duration() > 0 {
			rec.Pauses = append(rec.Pauses, pause)
		}
	}
	const longestPoolM = 200
	switch {
	case sport == fitness.Swimming && d.water != "open_water" && d.poolLengthM != nil && *d.poolLengthM > 0 && *d.poolLengthM <= longestPoolM:
		rec.SubSport, rec.PoolLengthM = "pool", d.poolLengthM
	case sport == fitness.Swimming:
		rec.SubSport = d.water
	case d.indoor:
		rec.SubSport = cmp.Or(sub, healthkit.Indoors(sport))
	}
	if rec.SubSport == "pool" {
		rec.Lengths, rec.Laps = d.poolLaps(s.span, rec.PoolLengthM)
	} else {
		rec.Laps = d.laps(s.span)
	}
	return Workout{Recording: rec, RoutePaths: d.paths, Source: d.source, route: d.route}
}
