package withings

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
	api "github.com/musette/musette/internal/provider/withings"
	"github.com/musette/musette/internal/tools"
)

// maxPoints is more rows than the largest result can hold.
const maxPoints = 4000

// zoom is the arguments that narrow a series over hours.
type zoom struct {
	FromTime  string `json:"from_time,omitempty" jsonschema:"Zoom in from this local time, as 2026-03-14T23:30, with an offset if wanted."`
	ToTime    string `json:"to_time,omitempty" jsonschema:"Zoom in up to this local time, included."`
	MaxPoints int    `json:"max_points,omitempty" min:"1" jsonschema:"The most rows of a series. Default 96."`
}

func (z zoom) points() int { return min(cmp.Or(z.MaxPoints, 96), maxPoints) }

// window is from one Unix second to another, both included.
type window struct{ from, to int64 }

func (w window) clip(bounds window) window {
	return window{max(w.from, bounds.from), min(w.to, bounds.to)}
}

// window reads the times; one that is left out is no bound.
func (z zoom) window(zone *time.Location) (w window, err error) {
	if w.from, err = parseTime("from_time", z.FromTime, zone, math.MinInt64); err != nil {
		return w, err
	}
	if w.to, err = parseTime("to_time", z.ToTime, zone, math.MaxInt64); err == nil && w.from > w.to {
		err = fitness.FieldErrorf("from_time", "from_time is after to_time. Swap them.")
	}
	return w, err
}

func parseTime(name, text string, zone *time.Location, otherwise int64) (int64, error) {
	if text == "" {
		return otherwise, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04"} {
		if at, err := time.ParseInLocation(layout, text, zone); err == nil {
			return at.Unix(), nil
		}
	}
	return 0, fitness.FieldErrorf(name, "%s must be a date and a time, written as 2026-03-14T23:30.", name)
}

// stats are exact over a window's samples, however coarse its rows.
type stats struct {
	Samples int      `json:"samples"`
	Total   *float64 `json:"total,omitempty"`
	Min     *float64 `json:"min,omitempty"`
	Mean    *float64 `json:"mean,omitempty"`
	Max     *float64 `json:"max,omitempty"`
}

// seriesResult is samples over time. With StepS, a row stands for that long from its time.
type seriesResult struct {
	tools.Table
	StepS int64            `json:"step_s,omitempty"`
	Stats map[string]stats `json:"stats"`
}

const coarseNote = "With step_s, a row covers that many seconds: amounts are summed, and levels are means with their extremes beside them. from_time and to_time zoom in."

// series is the samples of a window, as columns over its seconds. NaN is a missing value.
type series struct {
	fields  []api.Field
	seconds []int64
	values  [][]float64
	// start is where steps count from.
	start int64
	zone  *time.Location
}

func newSeries(samples api.Samples, fields []api.Field, w window, zone *time.Location) series {
	s, seen := series{start: w.from, zone: zone}, map[int64]bool{}
	for _, field := range fields {
		inside := 0
		for second := range samples[field.Name] {
			if second >= w.from && second <= w.to {
				seen[second] = true
				inside++
			}
		}
		if inside > 0 {
			s.fields = append(s.fields, field)
		}
	}
	s.seconds = slices.Sorted(maps.Keys(seen))
	for _, field := range s.fields {
		values := make([]float64, len(s.seconds))
		for i, second := range s.seconds {
			var has bool
			if values[i], has = samples[field.Name][second]; !has {
				values[i] = math.NaN()
			}
		}
		s.values = append(s.values, values)
	}
	return s
}

// step is the samples from one index up to another, and the second that they are shown at.
type step struct {
	second     int64
	first, end int
}

// steps returns at most points of them, and their length, which is 0 for the samples as recorded.
func (s series) steps(points int) (steps []step, stepS int64) {
	if len(s.seconds) > points {
		stepS = (s.seconds[len(s.seconds)-1]-s.start)/int64(points) + 1
		if stepS > 30 {
			stepS = (stepS + 59) / 60 * 60
		}
	}
	for i, second := range s.seconds {
		if stepS > 0 {
			second -= (second - s.start) % stepS
		}
		if len(steps) == 0 || steps[len(steps)-1].second != second {
			steps = append(steps, step{second: second, first: i})
		}
		steps[len(steps)-1].end = i + 1
	}
	return steps, stepS
}

func statsOf(field api.Field, values []float64) stats {
	all := fitness.StatsOf(values)
	switch {
	case all.Count == 0:
		return stats{}
	case field.Sum:
		return stats{Samples: all.Count, Total: tools.Round(new(all.Mean*float64(all.Count)), field.Decimals)}
	}
	return stats{
		Samples: all.Count, Min: tools.Round(&all.Min, field.Decimals), Mean: tools.Round(&all.Mean, max(field.Decimals, 1)), Max: tools.Round(&all.Max, field.Decimals),
	}
}

func (s series) result(points int) seriesResult {
	steps, stepS := s.steps(points)
	result := seriesResult{StepS: stepS, Stats: map[string]stats{}}
	columns := []tools.Column[step]{{Name: "time", Cell: func(at step) tools.Cell { return instant(time.Unix(at.second, 0).In(s.zone)) }}}
	for i, field := range s.fields {
		result.Stats[field.Column] = statsOf(field, s.values[i])
		add := func(name string, pick func(stats) *float64) {
			columns = append(columns, tools.Column[step]{Name: name, Cell: func(at step) tools.Cell {
				return tools.Number(pick(statsOf(field, s.values[i][at.first:at.end])), max(field.Decimals, 1))
			}})
		}
		add(field.Column, func(of stats) *float64 { return cmp.Or(of.Total, of.Mean) })
		if stepS > 0 && field.Level {
			add("min_"+field.Column, func(of stats) *float64 { return of.Min })
		}
		if stepS > 0 && !field.Sum {
			add("max_"+field.Column, func(of stats) *float64 { return of.Max })
		}
	}
	result.Table = tools.NewTable(steps, columns...)
	return result
}
