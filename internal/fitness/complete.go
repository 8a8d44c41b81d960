package fitness

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// Complete finishes a recording that holds what its source said. It cleans the
// text, drops sensors that only ever read zero, adds distance and speed where
// positions give them, and fills missing totals from the samples; a figure
// that the source gave is kept. Every parser calls it last.
func (r *Recording) Complete() {
	if r.Start.IsZero() && len(r.Samples.Times) > 0 {
		r.Start = time.Unix(r.Samples.Times[0], 0)
	}
	r.Start = r.Start.UTC().Truncate(time.Second)
	r.Sport = cmp.Or(r.Sport, Other)
	r.Name, r.Notes = CleanLine(r.Name, MaxName), CleanText(r.Notes, MaxNotes)
	r.Device = Device{Name: CleanLine(r.Device.Name, 60), ID: CleanLine(r.Device.ID, 100)}
	r.Pauses = joinSpans(r.Pauses)

	r.Samples.dropSilentSensors()
	r.Samples.addDistance(r.Pauses)
	r.Samples.addSpeed()

	r.Located, r.Breaks = r.Samples.Values(Latitude) != nil, breaks(slices.Concat(r.Pauses, GapPauses(r.Samples.Times)))

	r.Totals.dropImpossible()
	r.settleElapsed()
	measuresDistance := r.Totals.DistanceM != nil
	r.Totals.Fill(Measure(r.Samples, r.Span(), r.Pauses))
	r.Totals.FillSpeed()
	for i := range r.Laps {
		r.completeLap(&r.Laps[i], measuresDistance)
	}
}

func (r *Recording) completeLap(lap *Lap, measuresDistance bool) {
	stoodStill := measuresDistance && lap.Totals.DistanceM != nil && *lap.Totals.DistanceM == 0
	lap.Totals.dropImpossible()
	if lap.Totals.ElapsedS == nil && lap.Totals.TimerS == nil {
		return
	}
	measured := Measure(r.Samples, lap.Span(), r.Pauses)
	// During a rest the samples drift, or repeat the last length's figures.
	if stoodStill || r.Sport == Swimming && lap.Intensity == "rest" {
		measured.DistanceM, measured.AvgCadenceRpm, measured.MaxSpeedMps = nil, nil, nil
	}
	lap.Totals.Fill(measured)
	lap.Totals.FillSpeed()
}

// breaks keeps the longest of the pauses that last ten minutes or more, in order.
func breaks(pauses []Span) []Span {
	const most = 50
	long := slices.DeleteFunc(joinSpans(pauses), func(s Span) bool { return s.Duration() < 10*time.Minute })
	slices.SortStableFunc(long, func(a, b Span) int { return cmp.Compare(b.Duration(), a.Duration()) })
	return joinSpans(long[:min(len(long), most)])
}

// settleElapsed gives the recording an end. Some apps write an elapsed time
// below their timer time, which cannot be; the samples then decide.
func (r *Recording) settleElapsed() {
	const roundingS = 2
	timer := 0.0
	if r.Totals.TimerS != nil {
		timer = *r.Totals.TimerS
	}
	if given := r.Totals.ElapsedS; given != nil && *given > 0 && *given+roundingS >= timer {
		r.Totals.ElapsedS = new(max(*given, timer))
	} else {
		sampled := 0.0
		if n := len(r.Samples.Times); n > 0 {
			sampled = min(float64(r.Samples.Times[n-1]-r.Start.Unix()), maxSeconds)
		}
		r.Totals.ElapsedS = new(max(timer, sampled))
	}
	if timer == 0 {
		r.Totals.TimerS = nil
	}
}

// FillSpeed sets a missing average speed from the distance and the timer time.
func (t *Totals) FillSpeed() {
	if t.AvgSpeedMps == nil && t.DistanceM != nil && t.TimerS != nil && *t.TimerS > 0 {
		t.AvgSpeedMps = new(*t.DistanceM / *t.TimerS)
		t.dropImpossible()
	}
}

// joinSpans sorts spans, drops the empty ones and joins those that overlap.
func joinSpans(spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return a.Start.Compare(b.Start) })
	var joined []Span
	for _, span := range spans {
		switch last := len(joined) - 1; {
		case span.Duration() <= 0:
		case last < 0 || !span.Start.Before(joined[last].End):
			joined = append(joined, span)
		case span.End.After(joined[last].End):
			joined[last].End = span.End
		}
	}
	return joined
}

// dropSilentSensors removes channels that never left zero, and positions at
// 0°, 0°: that is how devices write "no sensor" and "no fix".
func (s *Samples) dropSilentSensors() {
	if lat, lon := s.Values(Latitude), s.Values(Longitude); lat != nil && lon != nil {
		for i := range lat {
			if lat[i] == 0 && lon[i] == 0 || !isReading(lat[i]) || !isReading(lon[i]) {
				lat[i], lon[i] = math.NaN(), math.NaN()
			}
		}
	}
	s.Series = slices.DeleteFunc(s.Series, func(series Series) bool {
		coordinate := series.Channel == Latitude || series.Channel == Longitude
		return !slices.ContainsFunc(series.Values, func(v float64) bool { return isReading(v) && (v != 0 || coordinate) })
	})
}

// addDistance derives an odometer from the positions. Ground covered during a
// pause does not count.
func (s *Samples) addDistance(pauses []Span) {
	lat, lon := s.Values(Latitude), s.Values(Longitude)
	if lat == nil || lon == nil || s.Values(Distance) != nil {
		return
	}
	odometer := slices.Repeat([]float64{math.NaN()}, len(s.Times))
	total, previous := 0.0, -1
	for i := range s.Times {
		if !isReading(lat[i]) {
			continue
		}
		if previous >= 0 {
			for len(pauses) > 0 && pauses[0].End.Unix() <= s.Times[previous] {
				pauses = pauses[1:]
			}
			if len(pauses) == 0 || pauses[0].Start.Unix() >= s.Times[i] {
				total += MetresBetween(lat[previous], lon[previous], lat[i], lon[i])
			}
		}
		odometer[i], previous = total, i
	}
	if total > 0 {
		s.insert(Series{Distance, odometer})
	}
}

// addSpeed derives speed from the odometer, over at least five seconds where
// the samples allow, because single steps of a track are mostly noise.
func (s *Samples) addSpeed() {
	const baselineS = 5
	odometer := s.Values(Distance)
	if odometer == nil || s.Values(Speed) != nil {
		return
	}
	speeds := slices.Repeat([]float64{math.NaN()}, len(s.Times))
	limit := Speed.Info().Max
	var recent []int
	for i, reading := range odometer {
		if !isReading(reading) {
			continue
		}
		if n := len(recent); n > 0 && (s.Times[i]-s.Times[recent[n-1]] > minPauseS || reading < odometer[recent[n-1]]) {
			recent = nil
		}
		for len(recent) > 1 && s.Times[i]-s.Times[recent[1]] >= baselineS {
			recent = recent[1:]
		}
		if len(recent) > 0 {
			if speed := (reading - odometer[recent[0]]) / float64(s.Times[i]-s.Times[recent[0]]); speed <= limit {
				speeds[i] = speed
			}
		}
		recent = append(recent, i)
	}
	if slices.ContainsFunc(speeds, isReading) {
		s.insert(Series{Speed, speeds})
	}
}

func (s *Samples) insert(series Series) {
	at, _ := slices.BinarySearchFunc(s.Series, series, func(a, b Series) int { return a.Channel.Compare(b.Channel) })
	s.Series = slices.Insert(s.Series, at, series)
}
