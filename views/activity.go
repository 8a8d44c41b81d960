package views

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
)

// maxOpenLaps is the most laps that are shown without being asked for.
const maxOpenLaps = 30

// Activity is what ActivityPage shows.
type Activity struct {
	history.Workout
	// Readings has the channels to chart; Track has latitude, then longitude.
	Readings, Track history.Series
	Report          analysis.Report
	Drifts          []analysis.Drift
}

// charts draws each channel, and tells those shown at once from those folded away.
func (a Activity) charts(m measures) (first, folded []lineChart) {
	main := []fitness.Channel{fitness.HeartRate, fitness.Power, fitness.Ventilation, fitness.BreathingRate, fitness.Speed, fitness.Cadence, fitness.Altitude}
	for _, column := range a.Readings.Columns {
		chart, ok := newLineChart(m, a.Readings, column, a.Span().Duration().Seconds())
		switch a.mark(&chart); {
		case ok && slices.Contains(main, column.Channel):
			first = append(first, chart)
		case ok:
			folded = append(folded, chart)
		}
	}
	// Breathing stands next to heart rate and power, so that their drifts can be compared.
	slices.SortFunc(first, func(a, b lineChart) int { return slices.Index(main, a.Channel) - slices.Index(main, b.Channel) })
	if len(first) == 0 {
		return folded, nil
	}
	return first, folded
}

func (a Activity) chartsLead() string {
	lead := "All are on one clock. A break in a line is a pause or a silent sensor."
	if a.Readings.StepS > 0 {
		lead += " Each point averages " + counted(a.Readings.StepS, "second", "seconds") + "; the ranges are exact."
	}
	return lead
}

func (a Activity) otherReadings(m measures) []reading {
	return append(m.otherReadings(a.Totals), m.pool(a.PoolLengthM).reading("Pool length", a.PoolLengthM))
}

func sinceStart(a fitness.Activity, t time.Time) string { return stopwatch(t.Sub(a.Start).Seconds()) }

func (a Activity) lapRows(m measures) (rows []readingRow) {
	for i, lap := range a.Laps {
		rows = append(rows, readingRow{
			Title:  strconv.Itoa(i + 1),
			Remark: slugWords(cmp.Or(lap.Stroke, either(lap.Intensity == "active", "", lap.Intensity))),
			Readings: append(m.mainReadings(lap.Totals),
				m.cadence().reading("Avg cadence", lap.Totals.AvgCadenceRpm), storedUnit("", 0).reading("Strokes", lap.Totals.Strokes)),
		})
	}
	return rows
}

// swum gives the distance and speed of some lengths, if the pool's is known.
func (a Activity) swum(lengths int, seconds float64) (metres, speed *float64) {
	if a.PoolLengthM == nil {
		return nil, nil
	}
	metres = new(float64(lengths) * *a.PoolLengthM)
	return metres, new(*metres / seconds)
}

func (a Activity) lengthRows(m measures) (rows []readingRow) {
	count := 0
	for _, length := range a.Lengths {
		row := readingRow{Remark: "rest"}
		var speed *float64
		if !length.Rest {
			count++
			row = readingRow{Title: strconv.Itoa(count), Remark: slugWords(length.Stroke)}
			_, speed = a.swum(1, length.TimerS)
		}
		row.Readings = []reading{
			{Label: "Time", Number: stopwatch(length.TimerS)},
			m.speed().reading(either(m.speed().pace, "Pace", "Speed"), speed),
			{Label: "Strokes", Number: optionalCount(length.Strokes)},
		}
		rows = append(rows, row)
	}
	return rows
}

// strokeRows adds up the lengths of each stroke.
func (a Activity) strokeRows(m measures) (rows []readingRow) {
	var strokes []string
	byStroke := map[string][]fitness.Length{}
	for _, length := range a.Lengths {
		if length.Rest {
			continue
		}
		if byStroke[length.Stroke] == nil {
			strokes = append(strokes, length.Stroke)
		}
		byStroke[length.Stroke] = append(byStroke[length.Stroke], length)
	}
	for _, stroke := range strokes {
		var seconds float64
		var counts []float64
		for _, length := range byStroke[stroke] {
			seconds += length.TimerS
			if length.Strokes != nil {
				counts = append(counts, float64(*length.Strokes))
			}
		}
		metres, speed := a.swum(len(byStroke[stroke]), seconds)
		rows = append(rows, readingRow{Title: cmp.Or(slugLabel(stroke), "Unknown"), Readings: []reading{
			{Label: "Lengths", Number: grouped(len(byStroke[stroke]))},
			m.distance().reading("Distance", metres),
			{Label: "Time", Number: stopwatch(seconds)},
			m.speed().reading(either(m.speed().pace, "Pace", "Speed"), speed),
			{"Strokes", either(len(counts) > 0, decimal(fitness.StatsOf(counts).Mean, 1), ""), "per length"},
		}})
	}
	return rows
}

// setRemark spells out a device's slug, and leaves a name from a log as it was written.
func setRemark(set fitness.Set) string {
	isSlug := set.Exercise == strings.ToLower(set.Exercise) && !strings.Contains(set.Exercise, " ")
	return joined(either(isSlug, slugLabel(set.Exercise), set.Exercise), setKindName(set.Kind), set.Notes)
}

func setKindName(kind string) string {
	return map[string]string{"warmup": "warm-up", "failure": "to failure", "drop": "drop set"}[kind]
}

// setRows gives each set with the rest that follows it.
func (a Activity) setRows(m measures) (rows []readingRow) {
	for i, set := range a.Sets {
		if set.Rest {
			continue
		}
		var rest *float64
		if i+1 < len(a.Sets) && a.Sets[i+1].Rest {
			rest = a.Sets[i+1].DurationS
		}
		rows = append(rows, readingRow{Title: strconv.Itoa(len(rows) + 1), Remark: setRemark(set), Readings: []reading{
			{Label: "Reps", Number: optionalCount(set.Reps)},
			m.weight().reading("Weight", set.WeightKg),
			either(m.imperial, unit{Symbol: "yd", per: metresPerYard}, storedUnit("m", 0)).reading("Distance", set.DistanceM),
			storedUnit("", 1).reading("RPE", set.RPE),
			{Label: "Time", Number: optionalStopwatch(set.DurationS)},
			{Label: "Rest", Number: optionalStopwatch(rest)},
		}})
	}
	return rows
}

func (a Activity) fieldReadings(m measures) (readings []reading) {
	for _, f := range a.Fields {
		label, u := m.channel(f.Name)
		readings = append(readings, u.reading(label, &f.Value))
	}
	return readings
}

// supplied says what the recordings with one name gave the activity.
func (a Activity) supplied(m measures, source string) string {
	var parts []string
	if slices.ContainsFunc(a.Primaries(), func(member fitness.Member) bool { return member.Source == source }) {
		parts = append(parts, "totals")
	}
	for _, channel := range a.Samples.Channels() {
		label, _ := m.channel(channel)
		if channel != fitness.Longitude && slices.Contains(a.ChannelSources[channel], source) {
			parts = append(parts, either(channel == fitness.Latitude, "route", strings.ToLower(strings.ReplaceAll(label, ",", ""))))
		}
	}
	if len(parts) == 0 {
		return "Recorded the same workout. It only fills in totals that the others lack."
	}
	return "Supplied: " + strings.Join(parts, ", ") + "."
}
