package views

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
)

// Sleep is what SleepPage shows.
type Sleep struct {
	// Any says that the user has sleep data, in the period or not.
	Any     bool
	Period  Period
	Periods []history.SleepPeriod
	// Days are the period's single days, whatever its interval.
	Days []history.SleepPeriod
}

func (s Sleep) at(start fitness.Date) history.SleepPeriod {
	if i := slices.IndexFunc(s.Periods, func(p history.SleepPeriod) bool { return p.Start == start }); i >= 0 {
		return s.Periods[i]
	}
	return history.SleepPeriod{}
}

func orZero(value *float64) float64 {
	if value == nil {
		return 0
	}
	return *value
}

// average is over the days that have the figure, and nil if none has.
func (s Sleep) average(figure func(history.SleepPeriod) *float64) *float64 {
	var sum, days float64
	for _, day := range s.Days {
		if value := figure(day); value != nil {
			sum, days = sum+*value, days+1
		}
	}
	return either(days > 0, new(sum/days), nil)
}

func (s Sleep) averages() []reading {
	var nights, napped int
	for _, day := range s.Days {
		nights, napped = nights+day.Nights, napped+either(day.NapS != nil, 1, 0)
	}
	return []reading{
		{Label: "Average sleep", Number: hoursAndMinutes(s.average(func(p history.SleepPeriod) *float64 { return p.AsleepS }))},
		{Label: "Average bedtime", Number: timeOfDay(s.average(func(p history.SleepPeriod) *float64 { return p.BedS }))},
		{Label: "Average waking", Number: timeOfDay(s.average(func(p history.SleepPeriod) *float64 { return p.WakeS }))},
		{Label: "Nights", Number: grouped(nights), Symbol: "of " + grouped(s.Period.days())},
		{Label: "Days with a nap", Number: either(napped > 0, grouped(napped), "")},
	}
}

// stacked is the hours of deep, light, REM and unstaged sleep, and of naps.
func stacked(p history.SleepPeriod) [5]float64 {
	staged := orZero(p.DeepS) + orZero(p.LightS) + orZero(p.REMS)
	// Stages are averaged over fewer nights than sleep is, and must not outgrow it.
	scale := either(staged > orZero(p.AsleepS) && p.AsleepS != nil, orZero(p.AsleepS)/staged, 1) / 3600
	return [5]float64{orZero(p.DeepS) * scale, orZero(p.LightS) * scale, orZero(p.REMS) * scale, max(orZero(p.AsleepS)-staged, 0) / 3600, orZero(p.NapS) / 3600}
}

func (s Sleep) durationPlot() plot {
	starts := s.Period.starts()
	chart := s.Period.frame(starts, func(start fitness.Date) string {
		p := s.at(start)
		return either(p.AsleepS != nil, hoursAndMinutes(p.AsleepS), either(p.NapS != nil, "naps only", ""))
	})
	chart.Name, chart.Label, chart.Symbol = "sleep", "Sleep by stage", "hours"
	chart.Summary = "A night belongs to the day of waking."
	chart.Layers = []plotLayer{{Class: "deep", Label: "Deep"}, {Class: "light", Label: "Light"}, {Class: "rem", Label: "REM"}, {Class: "asleep", Label: "No stage"}, {Class: "nap", Label: "Naps"}}
	totals := []float64{0}
	for _, p := range s.Periods {
		h := stacked(p)
		totals = append(totals, h[0]+h[1]+h[2]+h[3]+h[4])
	}
	axis, _ := valueAxisOf(totals, storedUnit("h", 0))
	chart.Y = axis.ticks()
	for i, start := range starts {
		below := 0.0
		for layer, hours := range stacked(s.at(start)) {
			if hours >= 1.0/60 {
				chart.Layers[layer].Path += slotBox(i, len(starts), axis.fromTop(below+hours), axis.fromTop(below))
			}
			below += hours
		}
	}
	return chart
}

// timesPlot hangs each night from its bedtime to its waking. It reports false
// when there are only naps.
func (s Sleep) timesPlot() (plot, bool) {
	earliest, latest := math.Inf(1), math.Inf(-1)
	for _, p := range s.Periods {
		if p.Nights > 0 {
			earliest, latest = min(earliest, *p.BedS), max(latest, *p.WakeS)
		}
	}
	if earliest > latest {
		return plot{}, false
	}
	starts := s.Period.starts()
	chart := s.Period.frame(starts, func(start fitness.Date) string {
		p := s.at(start)
		return either(p.Nights > 0, timeOfDay(p.BedS)+" to "+timeOfDay(p.WakeS), "")
	})
	step := 3600 * max(math.Ceil((latest-earliest)/4/3600), 1)
	top, bottom := math.Floor(earliest/step)*step, math.Ceil((latest+1)/step)*step
	share := func(seconds float64) float64 { return (seconds - top) / (bottom - top) }
	for at := top; at <= bottom; at += step {
		chart.Y = append(chart.Y, axisTick{percentage(share(at)), timeOfDay(&at)})
	}
	var bars strings.Builder
	for i, start := range starts {
		if p := s.at(start); p.Nights > 0 {
			bars.WriteString(slotBox(i, len(starts), share(*p.BedS), share(*p.WakeS)))
		}
	}
	chart.Name, chart.Label, chart.Layers = "bedtime", "Bed and wake times", []plotLayer{{Class: "bars", Path: bars.String()}}
	chart.Summary = fmt.Sprintf("Between %s and %s, by the clock where you slept.", timeOfDay(&earliest), timeOfDay(&latest))
	return chart, true
}

func sleepReadings(s fitness.Sleep) []reading {
	return []reading{
		{Label: "Asleep", Number: hoursAndMinutes(s.AsleepS)},
		{Label: "Deep", Number: hoursAndMinutes(s.DeepS)},
		{Label: "Light", Number: hoursAndMinutes(s.LightS)},
		{Label: "REM", Number: hoursAndMinutes(s.REMS)},
		{Label: "Awake", Number: hoursAndMinutes(s.AwakeS)},
		{Label: "In bed", Number: hoursAndMinutes(s.InBedS)},
		storedUnit("", 0).reading("Score", s.Score),
	}
}

func (s Sleep) rows() (rows []readingRow) {
	for _, p := range slices.Backward(s.Periods) {
		slot := s.Period.slot(p.Start)
		rows = append(rows, readingRow{Title: slot.Label, URL: slot.URL, Readings: append(
			sleepReadings(fitness.Sleep{AsleepS: p.AsleepS, DeepS: p.DeepS, LightS: p.LightS, REMS: p.REMS, AwakeS: p.AwakeS, InBedS: p.InBedS, Score: p.Score}),
			reading{Label: "Bedtime", Number: timeOfDay(p.BedS)},
			reading{Label: "Waking", Number: timeOfDay(p.WakeS)},
			reading{Label: "Naps", Number: hoursAndMinutes(p.NapS)},
			reading{Label: "Source", Number: strings.Join(p.Sources, ", ")},
		)})
	}
	return rows
}
