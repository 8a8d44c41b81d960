package views

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
)

// Fitness is what FitnessPage shows.
type Fitness struct {
	Training
	Load history.TrainingLoad
}

func formReadings(f analysis.Form) []reading {
	return []reading{
		numberOf("Fitness", &f.CTL, 1), numberOf("Fatigue", &f.ATL, 1),
		{"Form", signed(f.TSB, 1), either(f.Settled, slugWords(f.State()), "")},
	}
}

func weekReadings(f analysis.Form) []reading {
	return []reading{
		numberOf("Load of 7 days", &f.WeekLoad, 0), numberOf("Usual week", either(f.ACWR != nil, &f.UsualWeekLoad, nil), 0),
		numberOf("Monotony", f.Monotony, 2), numberOf("Strain", f.Strain, 0),
	}
}

func rampFlag(f analysis.Form) (tone, string) {
	tones := map[analysis.Ramp]tone{analysis.RampUsual: good, analysis.RampElevated: warn, analysis.RampHigh: bad}
	return tones[f.Ramp()], slugLabel(string(f.Ramp()))
}

func rampText(f analysis.Form) string {
	if f.ACWR == nil {
		return fmt.Sprintf("The ratio of the last week to a usual one (ACWR) needs %d days of history, with training on several of them.", analysis.ChronicDays)
	}
	return "The last 7 days have " + decimal(*f.ACWR, 2) + " times the load of a usual week (ACWR). A high ratio flags a sudden rise. It does not predict injury."
}

func unsettledText() string {
	return fmt.Sprintf("For %d days after your first activity, fitness is still rising from zero and form reads too low.", analysis.FitnessDays)
}

// plots has fitness and fatigue, form, load and, if there is any, the ratio.
func (f Fitness) plots() []plot {
	starts, periods := f.Period.starts(), map[fitness.Date]history.LoadPeriod{}
	for _, period := range f.Load.Periods {
		periods[period.Start] = period
	}
	series := func(class, label string, value func(history.LoadPeriod) float64) plotSeries {
		s := plotSeries{class, label, make([]float64, len(starts))}
		for i, start := range starts {
			period, ok := periods[start]
			s.Values[i] = either(ok, value(period), math.NaN())
		}
		return s
	}
	frame := func(name, label, symbol, summary string) plot {
		chart := f.Period.frame(starts, func(start fitness.Date) string {
			p, ok := periods[start]
			return either(ok, fmt.Sprintf("load %s, fitness %s, fatigue %s, form %s", decimal(p.Load, 0), decimal(p.End.CTL, 1), decimal(p.End.ATL, 1), signed(p.End.TSB, 1)), "")
		})
		chart.Name, chart.Label, chart.Symbol, chart.Summary = name, label, symbol, summary
		return chart
	}
	whole := storedUnit("", 0)
	levels := frame("fitness", "Fitness and fatigue", "load a day", fmt.Sprintf("Your load, smoothed over %d and over %d days", analysis.FitnessDays, analysis.FatigueDays))
	levels.drawLines(whole, nil,
		series("series-2", "Fatigue", func(p history.LoadPeriod) float64 { return p.End.ATL }),
		series("series-1 bold", "Fitness", func(p history.LoadPeriod) float64 { return p.End.CTL }))
	form := frame("form", "Form", "load a day", "Fitness less fatigue: fresh above zero, and tired below")
	form.drawLines(whole, &plotBand{}, series("series-3", "", func(p history.LoadPeriod) float64 { return p.End.TSB }))
	loads := frame("load", "Load", "a "+string(f.Period.Interval), "100 is an hour at threshold")
	loads.drawStack(whole, series("", "", func(p history.LoadPeriod) float64 { return p.Load }))
	if !slices.ContainsFunc(f.Load.Periods, func(p history.LoadPeriod) bool { return p.End.ACWR != nil }) {
		return []plot{levels, form, loads}
	}
	ratio := frame("acwr", "ACWR", "ratio", "The last 7 days against the last 28")
	ratio.drawLines(storedUnit("", 1), &plotBand{"Usual", 0.8, 1.3}, series("", "", func(p history.LoadPeriod) float64 { return orGap(p.End.ACWR) }))
	return []plot{levels, form, loads, ratio}
}

func (f Fitness) rows() (rows []readingRow) {
	for _, p := range slices.Backward(f.Load.Periods) {
		slot := f.Period.slot(p.Start)
		rows = append(rows, readingRow{Title: slot.Label, URL: slot.URL, Readings: []reading{
			numberOf("Load", &p.Load, 0), numberOf("Fitness", &p.End.CTL, 1), numberOf("Fatigue", &p.End.ATL, 1),
			{Label: "Form", Number: signed(p.End.TSB, 1)}, numberOf("ACWR", p.End.ACWR, 2),
		}})
	}
	return rows
}

func (f Fitness) sportRows() (rows []readingRow) {
	for _, s := range f.Load.Sports {
		rows = append(rows, readingRow{Title: s.Sport.Label(), URL: f.Period.urlWith("sport", string(s.Sport)), Readings: []reading{
			numberOf("ACWR", s.ACWR, 2), {Label: "Flag", Number: either(s.ACWR != nil, string(s.Ramp()), "")},
			storedUnit("load", 0).reading("7 days", &s.WeekLoad), storedUnit("load", 0).reading("Usual", either(s.ACWR != nil, &s.UsualWeekLoad, nil)),
		}})
	}
	return rows
}

// methods says what the range's load was worked out from, the largest share first.
func (f Fitness) methods() string {
	loads, total := f.Load.Methods, 0.0
	for _, sum := range loads {
		total += sum
	}
	var shares []string
	for _, method := range slices.SortedFunc(maps.Keys(loads), func(a, b fitness.LoadMethod) int { return cmp.Or(cmp.Compare(loads[b], loads[a]), cmp.Compare(a, b)) }) {
		if share := sharePct(loads[method], total); share != nil {
			shares = append(shares, decimal(*share, 0)+"% by "+methodName(method))
		}
	}
	return either(len(shares) > 0, "How this load was worked out: "+strings.Join(shares, ", ")+".", "")
}
