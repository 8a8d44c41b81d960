package views

import (
	"fmt"
	"math"
	"strings"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
)

// Readiness is what ReadinessPage shows. The overview leaves out the weeks before the day.
type Readiness struct {
	history.Readiness
	// Weeks end on the day. Nights and Vitals are their sleep, HRV and resting heart rate.
	Weeks  history.Range
	Nights []history.SleepPeriod
	Vitals []history.Trend
}

// known reports whether there is anything to judge the day by, or that it lacks.
func (r Readiness) known() bool {
	return r.measured() || r.Form != nil || r.LoadToday > 0 || r.VendorScore != nil || len(r.Injuries) > 0
}

// measured reports whether the day or the weeks before it have sleep, HRV or a resting heart rate.
func (r Readiness) measured() bool {
	return r.Sleep.Last != nil || r.HRV.Last != nil || r.RestingHR.Last != nil
}

func (r Readiness) advice() (t tone, title, text string) {
	switch r.Advice {
	case analysis.GoHard:
		return good, "Hard training is fine", "Nothing that was measured speaks against it."
	case analysis.GoModerate:
		return warn, "Keep it moderate", ""
	case analysis.GoEasy:
		return bad, "Go easy, or rest", ""
	case analysis.NoAdvice:
	}
	return plain, "Not enough to advise", "That takes the day's own sleep, HRV or resting heart rate, and a normal range to compare it with."
}

func injuryText(i analysis.Injury) string {
	return fmt.Sprintf("%s: a %s injury since %s%s.", slugLabel(i.Location), i.Severity, dateLabel(i.Day), prefixed(", which rules out ", slugWords(strings.Join(i.Restricted, ", "))))
}

// bodySignal is one of the three measures of a morning.
type bodySignal struct {
	analysis.Signal
	// Name is its id in the page, Label its title, and Noun names it in a sentence.
	Name, Label, Noun, Source string
	// Worrying is the level that counts as a warning.
	Worrying analysis.Level
	text     func(value *float64) string
	// unit is that of the chart, which has these days.
	unit unit
	days map[fitness.Date]float64
}

func (r Readiness) signals() []bodySignal {
	vital := func(s bodySignal, metric fitness.Metric, symbol string) bodySignal {
		s.unit, s.Source, s.days = storedUnit(symbol, 0), r.Sources[metric], map[fitness.Date]float64{}
		s.text = storedUnit(symbol, 1).text
		for _, trend := range r.Vitals {
			for _, point := range either(trend.Metric == metric, trend.Points, nil) {
				s.days[point.Start] = point.Value
			}
		}
		return s
	}
	sleep := bodySignal{
		Signal: r.Sleep, Name: "sleep", Label: "Sleep", Noun: "sleep", Worrying: analysis.Low, unit: unit{Symbol: "h", per: 60},
		text: func(minutes *float64) string { return hoursAndMinutes(new(60 * *minutes)) }, days: map[fitness.Date]float64{},
	}
	if r.Night != nil {
		sleep.Source = joined(r.Night.Sources...)
	}
	for _, night := range r.Nights {
		if night.AsleepS != nil {
			sleep.days[night.Start] = *night.AsleepS / 60
		}
	}
	hrv := "HRV" + map[fitness.Metric]string{fitness.HRVRMSSD: " (RMSSD)", fitness.HRVSDNN: " (SDNN)"}[r.HRVMetric]
	return []bodySignal{
		sleep,
		vital(bodySignal{Signal: r.HRV, Name: "hrv", Label: hrv, Noun: "HRV", Worrying: analysis.Low}, r.HRVMetric, "ms"),
		vital(bodySignal{Signal: r.RestingHR, Name: "resting-hr", Label: "Resting heart rate", Noun: "resting heart rate", Worrying: analysis.High}, fitness.RestingHR, "bpm"),
	}
}

// value is the day's own, and never that of an earlier one.
func (s bodySignal) value() string {
	if s.Day.Value == nil {
		return noValue
	}
	return s.text(s.Day.Value)
}

func (s bodySignal) level(c analysis.Compared) (tone, string) {
	switch c.Level {
	case analysis.Missing:
		return plain, "Missing"
	case analysis.NoBaseline:
		return plain, "No normal yet"
	case analysis.Normal:
		return good, "Normal"
	case analysis.Low, analysis.High:
	}
	return either(c.Level == s.Worrying, warn, plain), capitalized(string(c.Level))
}

func (s bodySignal) normal(c analysis.Compared) string {
	if c.Low == nil {
		return ""
	}
	return "Normal is " + s.text(c.Low) + " to " + s.text(c.High) + "."
}

// standing says what is normal for the day, or why that cannot be told.
func (s bodySignal) standing() string {
	switch {
	case s.Day.Value == nil && s.Last != nil:
		return "No " + s.Noun + " for this day. The latest is from " + dateLabel(s.Last.Day) + "."
	case s.Day.Value == nil:
		return "No " + s.Noun + " for this day or the weeks before it."
	case s.Baseline == nil:
		return fmt.Sprintf("A normal range needs %d days before the last week, and there are %d.", analysis.LeastBaseline, s.BaselineN)
	}
	return s.normal(s.Day)
}

func (s bodySignal) plot(weeks history.Range) plot {
	period := Period{Range: weeks}
	starts := period.starts()
	chart := period.frame(starts, func(day fitness.Date) string {
		if value, ok := s.days[day]; ok {
			return s.text(&value)
		}
		return ""
	})
	values := make([]float64, len(starts))
	for i, day := range starts {
		value, ok := s.days[day]
		values[i] = either(ok, s.unit.convert(value), math.NaN())
	}
	var band *plotBand
	if s.Day.Low != nil {
		band = &plotBand{"Normal for a day", s.unit.convert(*s.Day.Low), s.unit.convert(*s.Day.High)}
	}
	chart.drawLines(s.unit, band, plotSeries{Values: values})
	chart.Name, chart.Label, chart.Symbol = "recent-"+s.Name, s.Label, s.unit.Symbol
	chart.Summary = joined(fmt.Sprintf("%d of %d days", len(s.days), len(starts)), s.Source)
	return chart
}

func (r Readiness) nightReadings() []reading {
	n := r.Night
	if n == nil {
		return nil
	}
	stages := sleepReadings(fitness.Sleep{DeepS: n.DeepS, LightS: n.LightS, REMS: n.REMS, AwakeS: n.AwakeS, Score: n.Score})
	return append([]reading{{Label: "To bed", Number: timeOfDay(n.BedS)}, {Label: "Up", Number: timeOfDay(n.WakeS)}}, stages...)
}

func (r Readiness) vendorWords() (words []string) {
	if said := r.VendorScore; said != nil {
		words = append(words, said.Source+" gives this day a readiness of "+decimal(said.Value, 0)+".")
	}
	if fact := r.Status; fact != nil {
		words = append(words, fitness.ProviderName(fact.Provider)+"'s training status on "+dateLabel(fact.Day)+": "+slugWords(fact.Text)+".")
	}
	return words
}
