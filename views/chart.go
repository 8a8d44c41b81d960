package views

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
)

const (
	// chartGrid is the width and height of the grid that lines are drawn on.
	chartGrid = 1000
	// bridgedS is the longest silence that a line always crosses. Devices that
	// save memory write a reading only when something changes.
	bridgedS = 30
)

// lineChart is one channel over time.
type lineChart struct {
	Channel       fitness.Channel
	Label, Symbol string
	// Summary says in words what the picture shows.
	Summary string
	// Line and Area are paths on the grid, with a part for each unbroken run.
	Line, Area string
	// Dots marks the runs that are too short to see as a line.
	Dots string
	Gaps int
	X, Y []axisTick
	// Marks lie behind the line, on a clock that is lengthS long.
	Marks   []plotLayer
	lengthS float64
}

// axisTick is a label at a percentage of an axis, from the left or the top.
type axisTick struct{ At, Label string }

func percentage(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

// newLineChart draws a column of a series. It reports false when there is
// nothing to draw.
func newLineChart(m measures, series history.Series, column history.Column, lengthS float64) (lineChart, bool) {
	label, u := m.channel(column.Channel)
	shown := make([]float64, len(column.Values))
	for i, value := range column.Values {
		shown[i] = u.convert(value)
	}
	axis, ok := valueAxisOf(shown, u)
	if !ok {
		return lineChart{}, false
	}
	lengthS = max(lengthS, float64(series.TS[len(series.TS)-1]), 1)
	runs := unbrokenRuns(series, shown)
	var line, area, dots strings.Builder
	x := func(row int) float64 { return chartGrid * float64(series.TS[row]) / lengthS }
	for _, run := range runs {
		var points strings.Builder
		for _, row := range run {
			fmt.Fprintf(&points, " %.0f %.0f", x(row), chartGrid*axis.fromTop(shown[row]))
		}
		fmt.Fprintf(&line, "M%s", points.String())
		if x(run[len(run)-1])-x(run[0]) < chartGrid/500 {
			fmt.Fprintf(&dots, "M%sh0", points.String())
		}
		fmt.Fprintf(&area, "M%.0f %d%sV%[2]dz", x(run[0]), chartGrid, points.String())
	}
	return lineChart{
		Channel: column.Channel, Label: label, Symbol: u.Symbol, Summary: rangeSummary(u, column.Stats),
		Line: line.String(), Area: area.String(), Dots: dots.String(), Gaps: len(runs) - 1, X: timeTicks(lengthS), Y: axis.ticks(), lengthS: lengthS,
	}, true
}

func (c lineChart) description() string {
	return c.Label + " over time: " + c.Summary + either(c.Gaps > 0, ", with "+counted(c.Gaps, "gap", "gaps"), "")
}

// rangeSummary gives no mean, which would differ from the device's own average.
func rangeSummary(u unit, stats fitness.Stats) string {
	switch {
	case stats.Count == 1:
		return "a single reading of " + u.text(&stats.Max)
	case u.number(&stats.Min) == u.number(&stats.Max):
		return "steady at " + u.text(&stats.Max)
	case u.pace:
		return "at best " + u.text(&stats.Max)
	}
	return u.number(&stats.Min) + " to " + u.text(&stats.Max)
}

// unbrokenRuns groups the rows that have a value. A run ends at a silence that
// is long for this channel, so that one read every minute still has a line.
func unbrokenRuns(series history.Series, values []float64) (runs [][]int) {
	var rows []int
	var spacings []int64
	for row, value := range values {
		if math.IsNaN(value) {
			continue
		}
		if len(rows) > 0 {
			spacings = append(spacings, series.TS[row]-series.TS[rows[len(rows)-1]])
		}
		rows = append(rows, row)
	}
	longest := max(bridgedS, series.StepS)
	if len(spacings) > 1 {
		if usual := slices.Sorted(slices.Values(spacings))[(len(spacings)-1)/2]; usual > series.StepS {
			longest = max(longest, 5*usual)
		}
	}
	for i, row := range rows {
		if i == 0 || spacings[i-1] > longest {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], row)
	}
	return runs
}

// valueAxis runs over whole steps, in the user's unit.
type valueAxis struct {
	low, high, step float64
	// pace turns the axis over, so that faster is higher.
	pace bool
	// cutOff says that some values lie beyond high.
	cutOff bool
}

func valueAxisOf(shown []float64, u unit) (valueAxis, bool) {
	values := slices.DeleteFunc(slices.Clone(shown), func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) })
	if len(values) == 0 {
		return valueAxis{}, false
	}
	slices.Sort(values)
	low, high := values[0], values[len(values)-1]
	step := roundStep(max((high-low)/4, math.Pow10(-u.decimals)))
	if u.pace {
		// Pace grows without bound at every stop, which would flatten the rest.
		high = min(high, 2*values[len(values)/2])
		step = clockStep(max(math.Round(high-low)/4, 5))
	}
	// Rounding keeps an error in the last digit from adding a step.
	axis := valueAxis{low: math.Floor(fitness.Round(low/step, 6)) * step, high: math.Ceil(fitness.Round(high/step, 6)) * step, step: step, pace: u.pace}
	if axis.high-axis.low < step/2 {
		axis.high += step
		if axis.low != 0 {
			axis.low -= step
		}
	}
	axis.cutOff = slices.ContainsFunc(shown, func(v float64) bool { return u.pace && v > axis.high })
	return axis, true
}

// fromTop places a value between 0 and 1. One beyond the axis lies on its edge.
func (a valueAxis) fromTop(value float64) float64 {
	share := min(max((value-a.low)/(a.high-a.low), 0), 1)
	return either(a.pace, share, 1-share)
}

func (a valueAxis) ticks() (ticks []axisTick) {
	for i := range int(math.Round((a.high-a.low)/a.step)) + 1 {
		value := a.low + float64(i)*a.step
		ticks = append(ticks, axisTick{percentage(a.fromTop(value)), either(a.pace, stopwatch(value), decimal(value, 3))})
	}
	if a.cutOff {
		ticks[len(ticks)-1].Label += "+"
	}
	return ticks
}

// timeTicks are few enough not to touch on a phone.
func timeTicks(lengthS float64) (ticks []axisTick) {
	step := clockStep(lengthS / either(lengthS < 2*3600, 4.5, 3.5))
	for at := 0.0; at <= lengthS; at += step {
		ticks = append(ticks, axisTick{percentage(at / lengthS), stopwatch(at)})
	}
	return ticks
}

// roundStep is the first of 1, 2 or 5 times a power of ten that is at least least.
func roundStep(least float64) float64 {
	power := math.Pow10(int(math.Floor(math.Log10(least))))
	for _, multiple := range []float64{1, 2, 5} {
		if multiple*power >= least {
			return multiple * power
		}
	}
	return 10 * power
}

// clockStep is roundStep for seconds.
func clockStep(least float64) float64 {
	for _, step := range []float64{1, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1200, 1800} {
		if step >= least {
			return step
		}
	}
	return 3600 * roundStep(max(least/3600, 1))
}
