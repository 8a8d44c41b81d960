package views

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
)

func (a Activity) loadReadings() []reading {
	return []reading{
		numberOf("Load", a.Score.Load, 0), numberOf("Intensity", a.Score.Intensity, 2), storedUnit("W", 0).reading("Normalized power", a.Report.NormalizedPowerW),
	}
}

func (a Activity) effortReadings(m measures) []reading {
	return []reading{
		{Label: "Effort", Number: capitalized(string(a.Score.Effort))},
		storedUnit("of 10", 1).reading("RPE", a.RPE),
		m.speed().reading("Grade-adjusted", a.Report.GradedSpeedMps),
		storedUnit(either(a.Sport == fitness.Running, "m/beat", "W/bpm"), 2).reading("Efficiency", a.Report.Efficiency),
		storedUnit("%", 1).reading("Decoupling", a.Report.DecouplingPct),
	}
}

// loadBasis says how the load was worked out.
func (a Activity) loadBasis(m measures) string {
	switch against := a.Score.Against; {
	case a.Score.Load == nil:
		return "It has no duration, so it has no load."
	case against != nil:
		name := thresholdName(against.Kind, a.Sport)
		return fmt.Sprintf("By %s, against a %s of %s, %s%s. 100 is an hour at threshold.", methodName(a.Score.Method), strings.ToLower(name[:1])+name[1:],
			m.threshold(against.Kind).text(&against.Value), thresholdSource(against.Source), either(against.Assumed, " and first known after this day", ""))
	case a.Score.Method == fitness.ByDuration:
		return "A guess by duration. A threshold or an RPE gives a better one."
	}
	return "By " + methodName(a.Score.Method) + ". 100 is an hour at threshold."
}

// remarks put the figures of the effort into words.
func (a Activity) remarks() (remarks []string) {
	if analysis.Assisted(a.Activity) {
		remarks = append(remarks, "It is an e-bike ride, so its power counts for no load, zone or best.")
	}
	if a.Report.TooFast {
		remarks = append(remarks, "A part of it beats a world record, so its pace counts for no load, zone or best. If it was a ride, correct its sport under Edit.")
	}
	if a.Score.TimerDoubtful {
		remarks = append(remarks, "Its timer may have been left running, so only "+hoursAndMinutes(&a.Score.Seconds)+" count as training.")
	}
	if a.Report.DecouplingPct != nil {
		remarks = append(remarks, "Decoupling is how far output per heartbeat fell from the first half to the second."+either(a.Report.Steady, "", " The effort was uneven, so it says little here."))
	}
	return remarks
}

func (a Activity) zones(m measures) (lists []zoneList) {
	for _, zones := range a.Score.Zones {
		lists = append(lists, m.zonesOf(zones.Channel, zones.Floors, zones.Seconds))
	}
	return lists
}

func (a Activity) bestPower() (readings []reading) {
	for _, best := range a.Report.Efforts.Power {
		readings = append(readings, storedUnit("W", 0).reading(durationName(best.Over), &best.Value))
	}
	return readings
}

func (a Activity) bestTimes(m measures) (readings []reading) {
	for _, best := range a.Report.Efforts.Pace {
		readings = append(readings, reading{m.distanceName(best.Over), stopwatch(best.Value), m.speed().text(new(best.Over / best.Value))})
	}
	return readings
}

func (a Activity) intervalRows(m measures) (rows []readingRow) {
	in := a.Report.Intervals
	label, u := m.channel(in.Channel)
	for i, rep := range in.Reps {
		rows = append(rows, readingRow{Title: strconv.Itoa(i + 1), Remark: either(in.Fade != nil && !rep.InSet, "not compared", ""), Readings: []reading{
			{Label: "Start", Number: stopwatch(rep.StartS)}, {Label: "Time", Number: stopwatch(rep.Seconds)},
			u.reading(label, &rep.Value), storedUnit("bpm", 0).reading("Heart rate", rep.AvgHRBpm),
		}})
	}
	return rows
}

func (a Activity) intervalsLead(m measures) string {
	in := a.Report.Intervals
	return "Found in the " + in.From + "." + either(in.Channel == fitness.Speed && m.onFoot(), " Pace is adjusted for grade.", "")
}

func (a Activity) fadeText(m measures) string {
	_, u := m.channel(a.Report.Intervals.Channel)
	f := a.Report.Intervals.Fade
	text := fmt.Sprintf("From %s to %s over %d like efforts: %s%%.", u.text(&f.First), u.text(&f.Last), f.Reps, signed(-f.Pct, 1))
	if f.HRRiseBpm != nil {
		text += " Heart rate: " + signed(*f.HRRiseBpm, 0) + " bpm."
	}
	return text
}

func fadeVerdict(f analysis.Fade) (tone, string) {
	return either(f.Pct >= analysis.FadedPct, warn, good), either(f.Pct >= analysis.FadedPct, "Faded", "Held")
}

// driftTexts say when each body channel began to rise, and which did first.
func (a Activity) driftTexts(m measures) (texts []string) {
	for _, drift := range a.Drifts {
		if label, _ := m.channel(drift.Channel); drift.OnsetS == nil {
			texts = append(texts, label+" did not drift.")
		} else {
			texts = append(texts, fmt.Sprintf("%s began to rise %s into the activity, and ended %s%% higher.", label, stopwatch(*drift.OnsetS), decimal(drift.RisePct, 1)))
		}
	}
	if first, lead := analysis.FirstToDrift(a.Drifts); first == "together" {
		texts = append(texts, "Breathing and heart rate drifted together.")
	} else if lead != nil {
		texts = append(texts, slugLabel(first)+" drifted first, by "+hoursAndMinutes(lead)+".")
	}
	return texts
}

func (a Activity) frozenTexts(m measures) (texts []string) {
	for _, s := range a.Report.Frozen {
		label, _ := m.channel(s.Channel)
		texts = append(texts, fmt.Sprintf("%s from %s to %s", label, stopwatch(float64(s.From-a.Start.Unix())), stopwatch(float64(s.To-a.Start.Unix()))))
	}
	return texts
}

// mark shades a chart's intervals and frozen stretches, and the onset of its drift.
func (a Activity) mark(chart *lineChart) {
	var intervals, frozen, onset string
	box := func(from, to float64) string {
		return plotBox(max(from/chart.lengthS, 0), min(to/chart.lengthS, 1), 0, 1)
	}
	for _, rep := range either(chart.Channel == a.Report.Intervals.Channel, a.Report.Intervals.Reps, nil) {
		intervals += box(rep.StartS, rep.StartS+rep.Seconds)
	}
	for _, s := range a.Report.Frozen {
		if s.Channel == chart.Channel {
			frozen += box(float64(s.From-a.Start.Unix()), float64(s.To-a.Start.Unix()))
		}
	}
	for _, drift := range a.Drifts {
		if drift.Channel == chart.Channel && drift.OnsetS != nil {
			onset = fmt.Sprintf("M%.0f 0V%d", chartGrid**drift.OnsetS/chart.lengthS, chartGrid)
		}
	}
	marks := []plotLayer{{"band", "Intervals", intervals}, {"band frozen", "Frozen sensor", frozen}, {"line onset", "Drift begins", onset}}
	chart.Marks = slices.DeleteFunc(marks, func(layer plotLayer) bool { return layer.Path == "" })
}

func (a Activity) excludedNames(m measures) string {
	var names []string
	for _, channel := range a.Excluded {
		label, _ := m.channel(channel)
		names = append(names, strings.ToLower(label))
	}
	return strings.Join(names, ", ")
}
