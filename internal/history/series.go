package history

import (
	"math"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

// Window asks for a part of a workout's samples.
type Window struct {
	Channels []fitness.Channel
	// FromS and ToS are seconds after the start, both included. A nil ToS is the end.
	FromS int64
	ToS   *int64
	// MaxPoints is the most rows to return.
	MaxPoints int
}

// Series is a window of samples, coarsened if it has too many.
type Series struct {
	// TS holds each row's second after the start, pauses included.
	TS []int64
	// StepS is 0 when the rows are the samples as recorded. Otherwise a row
	// stands for the StepS seconds from its TS, and a step without samples has
	// no row.
	StepS int64
	// Samples counts the recorded rows in the window.
	Samples int
	Columns []Column
}

// Column is one channel of a Series.
type Column struct {
	Channel fitness.Channel
	// Values has a reading per row, NaN for none. A coarse row holds the mean
	// of its step; for distance and coordinates, the first reading.
	Values []float64
	// Stats are exact over the window's samples, however coarse the rows.
	Stats fitness.Stats
}

// Series cuts a window from the workout's samples. Asking for a channel that
// it lacks gives a column without readings.
func (w Workout) Series(window Window) (Series, error) {
	start := w.Start.Unix()
	to := int64(math.MaxInt32)
	if window.ToS != nil {
		to = min(*window.ToS, to)
	}
	if window.FromS > to {
		return Series{}, fitness.FieldErrorf("from_s", "The window starts after its end. Swap from_s and to_s.")
	}
	samples := w.Samples.Between(start+window.FromS, start+to)
	series := Series{Samples: len(samples.Times)}
	for _, channel := range window.Channels {
		values := samples.Values(channel)
		if values == nil {
			values = slices.Repeat([]float64{math.NaN()}, len(samples.Times))
		}
		series.Columns = append(series.Columns, Column{Channel: channel, Values: values, Stats: fitness.StatsOf(values)})
	}
	for _, t := range samples.Times {
		series.TS = append(series.TS, t-start)
	}
	if len(series.TS) > max(window.MaxPoints, 1) {
		series.coarsen(int64(max(window.MaxPoints, 1)))
	}
	return series, nil
}

func (s *Series) coarsen(points int64) {
	first, last := s.TS[0], s.TS[len(s.TS)-1]
	s.StepS = (last-first)/points + 1
	var steps []int64
	var bounds []int
	for i, t := range s.TS {
		if step := t - (t-first)%s.StepS; len(steps) == 0 || steps[len(steps)-1] != step {
			steps, bounds = append(steps, step), append(bounds, i)
		}
	}
	bounds = append(bounds, len(s.TS))
	s.TS = steps
	for c, column := range s.Columns {
		coarse := make([]float64, len(steps))
		isPlace := column.Channel == fitness.Distance || column.Channel.IsLocation()
		for i := range coarse {
			coarse[i] = summarise(column.Values[bounds[i]:bounds[i+1]], isPlace)
		}
		s.Columns[c].Values = coarse
	}
}

func summarise(values []float64, isPlace bool) float64 {
	first := slices.IndexFunc(values, func(v float64) bool { return !math.IsNaN(v) })
	switch {
	case first < 0:
		return math.NaN()
	case isPlace:
		return values[first]
	}
	return fitness.StatsOf(values).Mean
}

// ChannelList names the workout's channels for a message.
func (w Workout) ChannelList() string {
	var names []string
	for _, channel := range w.Samples.Channels() {
		names = append(names, string(channel))
	}
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}
