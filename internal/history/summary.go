package history

import (
	"context"
	"iter"
	"slices"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
)

// Selection narrows the activities of a summary. A zero field narrows nothing.
type Selection struct {
	Sport  fitness.Sport
	Effort fitness.Effort
}

// Volume is what some activities add up to.
type Volume struct {
	Count, Days int
	// Seconds leaves out the hours of a timer left running.
	Seconds, Load float64
	// DistanceM and AscentM are nil if no activity has them.
	DistanceM, AscentM *float64
	Split              fitness.Split
	// Zones has the seconds in each zone of a channel, by each day's own zones.
	Zones map[fitness.Channel][]float64
	// Efficiency is the mean over the steady sessions, weighted by time; nil if
	// there are none. Sports measure it differently, so a Summary of several has
	// it only per sport.
	Efficiency *float64
	// Intensity is the mean over the sessions that have one, weighted by time.
	Intensity *float64
}

// VolumePeriod is the volume of a period. Start may lie before the range.
type VolumePeriod struct {
	Start fitness.Date
	Volume
}

// SportVolume is the volume of one sport.
type SportVolume struct {
	Sport fitness.Sport
	Volume
	bands []fitness.HRBand
}

// Summary is the training of a range.
type Summary struct {
	Range
	Total Volume
	// Periods are those with activities, in order.
	Periods []VolumePeriod
	// Sports are those with activities, in the usual order.
	Sports []SportVolume
}

// Summary adds up the activities of a range.
func (s *Service) Summary(ctx context.Context, viewer Viewer, r Range, of Selection) (Summary, error) {
	return s.summary(ctx, viewer, r, of, false)
}

func (s *Service) summary(ctx context.Context, viewer Viewer, r Range, of Selection, withBands bool) (Summary, error) {
	sessions, err := s.db.Sessions(ctx, viewer.User, r.From, r.To, of.Sport, withBands)
	if err != nil {
		return Summary{}, err
	}
	sessions = slices.DeleteFunc(sessions, func(a fitness.Session) bool { return of.Effort != "" && a.Score.Effort != of.Effort })
	summary := Summary{Range: r, Total: volumeOf(sessions)}
	for sport, own := range bySport(sessions) {
		volume := SportVolume{Sport: sport, Volume: volumeOf(own)}
		for _, a := range own {
			volume.bands = append(volume.bands, a.Efforts.AtHR...)
		}
		summary.Sports = append(summary.Sports, volume)
	}
	for len(sessions) > 0 {
		start, n := r.Interval.Start(sessions[0].Day), 1
		for n < len(sessions) && r.Interval.Start(sessions[n].Day) == start {
			n++
		}
		summary.Periods, sessions = append(summary.Periods, VolumePeriod{start, volumeOf(sessions[:n])}), sessions[n:]
	}
	if len(summary.Sports) > 1 {
		summary.Total.Efficiency = nil
		for i := range summary.Periods {
			summary.Periods[i].Efficiency = nil
		}
	}
	return summary, nil
}

// bySport yields the sessions of each sport that has any, in the usual order.
func bySport(sessions []fitness.Session) iter.Seq2[fitness.Sport, []fitness.Session] {
	sorted := map[fitness.Sport][]fitness.Session{}
	for _, a := range sessions {
		sorted[a.Sport] = append(sorted[a.Sport], a)
	}
	return func(yield func(fitness.Sport, []fitness.Session) bool) {
		for _, sport := range fitness.Sports() {
			if own := sorted[sport]; own != nil && !yield(sport, own) {
				return
			}
		}
	}
}

// weighted gathers a mean by time.
type weighted struct{ sum, seconds float64 }

func (w *weighted) add(value *float64, seconds float64) {
	if value != nil {
		w.sum, w.seconds = w.sum+*value*seconds, w.seconds+seconds
	}
}

func (w weighted) value() *float64 {
	if w.seconds == 0 {
		return nil
	}
	return new(w.sum / w.seconds)
}

func (m mean) total() *float64 {
	if m.count == 0 {
		return nil
	}
	return &m.sum
}

// volumeOf takes sessions in order of day.
func volumeOf(sessions []fitness.Session) Volume {
	v := Volume{Count: len(sessions), Zones: map[fitness.Channel][]float64{}}
	var distance, ascent, load mean
	var efficiency, intensity weighted
	for i, a := range sessions {
		score := a.Score
		if v.Seconds += score.Seconds; i == 0 || a.Day != sessions[i-1].Day {
			v.Days++
		}
		distance.add(a.DistanceM)
		ascent.add(a.AscentM)
		load.add(score.Load)
		intensity.add(score.Intensity, score.Seconds)
		efficiency.add(score.Efficiency, score.Seconds)
		for level, seconds := range score.Split {
			v.Split[level] += seconds
		}
		for _, zones := range score.Zones {
			sums := v.Zones[zones.Channel]
			sums = append(sums, make([]float64, max(0, len(zones.Seconds)-len(sums)))...)
			for zone, seconds := range zones.Seconds {
				sums[zone] += seconds
			}
			v.Zones[zones.Channel] = sums
		}
	}
	v.DistanceM, v.AscentM, v.Load = distance.total(), ascent.total(), load.sum
	v.Intensity, v.Efficiency = intensity.value(), efficiency.value()
	return v
}

// Comparison is the training of two ranges.
type Comparison struct {
	Summary
	Other Summary
	// SameHR has running and cycling, if either range has them.
	SameHR []SportAtHR
}

// SportAtHR is a sport's output at the same heart rate in two ranges: watts, or
// for a run the grade-adjusted speed. It is nil when they share too little steady time.
type SportAtHR struct {
	Sport fitness.Sport
	*analysis.SameHR
}

// Compare sums up two ranges.
func (s *Service) Compare(ctx context.Context, viewer Viewer, r, other Range, of Selection) (c Comparison, err error) {
	if c.Summary, err = s.summary(ctx, viewer, r, of, true); err != nil {
		return c, err
	}
	if c.Other, err = s.summary(ctx, viewer, other, of, true); err != nil {
		return c, err
	}
	for _, sport := range []fitness.Sport{fitness.Running, fitness.Cycling} {
		if ours, theirs := c.Of(sport), c.Other.Of(sport); ours.Count+theirs.Count > 0 {
			c.SameHR = append(c.SameHR, SportAtHR{sport, analysis.AtSameHR(ours.bands, theirs.bands)})
		}
	}
	return c, nil
}

// Of gives one sport's volume, which is zero if it was not done.
func (s Summary) Of(sport fitness.Sport) SportVolume {
	if i := slices.IndexFunc(s.Sports, func(v SportVolume) bool { return v.Sport == sport }); i >= 0 {
		return s.Sports[i]
	}
	return SportVolume{Sport: sport}
}
