package views

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
)

// Day is what DayPage shows.
type Day struct {
	Date       fitness.Date
	Night      history.Night
	Metrics    []history.MetricDay
	ECGs       []fitness.SaidECG
	Activities []fitness.Activity
	WeighIns   []history.WeighIn
	// Before and After are the nearest other days with data, if there are any.
	Before, After *fitness.Date
}

func dayURL(day fitness.Date) string { return "/days?date=" + day.String() }

func (d Day) isEmpty() bool {
	return len(d.Night.Accounts())+len(d.Metrics)+len(d.ECGs)+len(d.Activities)+len(d.WeighIns) == 0
}

func (d Day) metricsOf(kind fitness.Kind) []history.MetricDay {
	return slices.DeleteFunc(slices.Clone(d.Metrics), func(m history.MetricDay) bool { return m.Kind != kind })
}

func zoneOf(ctx context.Context) *time.Location { return frameOf(ctx).Now.Location() }

func sleepTimes(ctx context.Context, s fitness.Sleep) string {
	start, end := s.Times(zoneOf(ctx))
	return start.Format("15:04") + " to " + end.Format("15:04")
}

// sleepFigures lets a line break only between two figures.
func sleepFigures(ctx context.Context, s fitness.Sleep) string {
	parts := []string{sleepTimes(ctx, s)}
	for _, r := range measured(sleepReadings(s)) {
		parts = append(parts, strings.ReplaceAll(r.Label+" "+r.Number, " ", "\u00a0"))
	}
	return strings.Join(parts, " · ")
}

// saidStatus says whether a source counted, and for an amount how much of it did.
func saidStatus(metric history.MetricDay, said fitness.Said, u unit) (tone, string) {
	switch {
	case !said.Counted:
		return plain, "Not counted"
	case metric.Rule == fitness.Amount && u.number(&said.Share) != u.number(&said.Value):
		return good, u.text(&said.Share) + " counted"
	}
	return good, "Counted"
}

func saidText(said fitness.Said, u unit) string {
	return u.text(&said.Value) + either(said.Readings > 0, " from "+counted(said.Readings, "reading", "readings"), " as its daily value")
}

// clockTicks marks the whole hours between two instants that are multiples of every.
func clockTicks(start, end time.Time, every int) (ticks []axisTick) {
	for at := start.Truncate(15 * time.Minute); !at.After(end); at = at.Add(15 * time.Minute) {
		if !at.Before(start) && at.Minute() == 0 && at.Hour()%every == 0 {
			ticks = append(ticks, axisTick{percentage(at.Sub(start).Seconds() / end.Sub(start).Seconds()), at.Format("15:04")})
		}
	}
	return ticks
}

// stagesPlot has a lane for each stage of the night. It reports false without stages.
func (d Day) stagesPlot(ctx context.Context) (plot, bool) {
	if d.Night.Main == nil || d.Night.Main.End <= d.Night.Main.Start {
		return plot{}, false
	}
	start, end := d.Night.Main.Times(zoneOf(ctx))
	share := func(second int64) float64 {
		return min(max(float64(second-start.Unix())/end.Sub(start).Seconds(), 0), 1)
	}
	stages := slices.DeleteFunc([]fitness.Stage{fitness.Awake, fitness.REM, fitness.Light, fitness.Deep, fitness.Asleep}, func(stage fitness.Stage) bool {
		return !slices.ContainsFunc(d.Night.Stages, func(r fitness.Reading) bool { return fitness.Stage(r.Value) == stage })
	})
	names := map[fitness.Stage]string{fitness.Awake: "Awake", fitness.REM: "REM", fitness.Light: "Light", fitness.Deep: "Deep", fitness.Asleep: "Asleep"}
	chart := plot{Name: "stages", Label: "Stages", Summary: sleepTimes(ctx, d.Night.Main.Sleep), X: clockTicks(start, end, 1+int(end.Sub(start).Hours()/4))}
	for lane, stage := range stages {
		centre, half := slotCentre(lane, len(stages)), 0.4/float64(len(stages))
		layer := plotLayer{Class: strings.ToLower(names[stage])}
		for _, r := range d.Night.Stages {
			if fitness.Stage(r.Value) == stage && share(r.End) > share(r.Start) {
				layer.Path += plotBox(share(r.Start), share(r.End), centre-half, centre+half)
			}
		}
		chart.Y, chart.Layers = append(chart.Y, axisTick{percentage(centre), names[stage]}), append(chart.Layers, layer)
	}
	return chart, len(stages) > 0
}

const (
	// minutesInDay leaves room for the day on which clocks go back.
	minutesInDay = 25 * 60
	levelPoints  = 300
	// bridged is the longest silence that a line through a day crosses.
	bridged = 20 * time.Minute
)

// intradayPlot draws an amount by the hour, and a level as a line. It reports
// false for too few readings to make a picture.
func (d Day) intradayPlot(ctx context.Context, metric history.MetricDay) (plot, bool) {
	u, isAmount := metricUnit(ctx, metric.MetricInfo), metric.Rule == fitness.Amount
	steps := history.Through([]history.MetricDay{metric}, d.Date, zoneOf(ctx), either(isAmount, minutesInDay, levelPoints))
	if len(metric.Readings) < 2 || len(steps.Starts) < 2 {
		return plot{}, false
	}
	zone := steps.Starts[0].Location()
	start, end := d.Date.Midnight(zone), (d.Date + 1).Midnight(zone)
	chart := plot{Name: string(metric.Metric), Label: either(isAmount, "By the hour", "Through the day"), Symbol: u.Symbol, X: clockTicks(start, end, 6)}
	from := " · " + strings.Join(metric.ReadingSources, ", ")
	if isAmount {
		hours := slices.Repeat([]float64{math.NaN()}, max(int(math.Ceil(end.Sub(start).Hours())), 1))
		for i, at := range steps.Starts {
			hour := min(int(at.Sub(start).Hours()), len(hours)-1)
			hours[hour] = either(math.IsNaN(hours[hour]), 0, hours[hour]) + steps.Values[0][i]
		}
		most := 0.0
		for i, sum := range hours {
			most, hours[i] = either(sum > most, sum, most), u.convert(sum)
		}
		chart.drawSlots(hours, u, true)
		chart.Summary = "Up to " + u.text(&most) + " in an hour" + from
		return chart, true
	}
	points, shown := make([]plotPoint, len(steps.Starts)), make([]float64, len(steps.Starts))
	for i, at := range steps.Starts {
		shown[i] = u.convert(steps.Values[0][i])
		points[i] = plotPoint{min(at.Sub(start).Seconds()/end.Sub(start).Seconds(), 1), shown[i], i > 0 && at.Sub(steps.Starts[i-1]) <= max(steps.Step, bridged)}
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, r := range metric.Readings {
		low, high = min(low, r.Value), max(high, r.Value)
	}
	axis, _ := valueAxisOf(shown, u)
	chart.Y, chart.Layers = axis.ticks(), lineLayers(points, axis)
	chart.Summary = "Readings from " + u.number(&low) + " to " + u.text(&high) + from
	return chart, true
}

const (
	// ecgStripS is as many seconds as a phone shows legibly, in at most ecgStrips.
	ecgStripS, ecgStrips = 5, 12
	ecgColumns           = 400
)

// ecgPlots cuts a trace into strips that share their scale.
func ecgPlots(ecg fitness.ECG) (strips []plot) {
	if len(ecg.Microvolts) < 2 || ecg.RateHz < 1 {
		return nil
	}
	millivolts := func(microvolts int32) float64 { return float64(microvolts) / 1000 }
	axis, _ := valueAxisOf([]float64{millivolts(slices.Min(ecg.Microvolts)), millivolts(slices.Max(ecg.Microvolts))}, storedUnit("mV", 1))
	lengthS := float64(len(ecg.Microvolts)) / ecg.RateHz
	stripS := ecgStripS * math.Ceil(lengthS/ecgStripS/ecgStrips)
	perStrip := int(math.Ceil(stripS * ecg.RateHz))
	perColumn := max(perStrip/ecgColumns, 1)
	for samples := range slices.Chunk(ecg.Microvolts, perStrip) {
		fromS := float64(len(strips)) * stripS
		strip := plot{Name: "ecg", Label: "Trace", Symbol: "mV", Y: axis.ticks(), Summary: fmt.Sprintf("Seconds %.0f to %.0f", fromS, min(fromS+stripS, math.Ceil(lengthS)))}
		for i := range ecgStripS + 1 {
			strip.X = append(strip.X, axisTick{percentage(float64(i) / ecgStripS), fmt.Sprintf("%.0f s", fromS+float64(i)*stripS/ecgStripS)})
		}
		// Each column keeps both its extremes, in order, so that no peak is lost.
		var points []plotPoint
		for first := 0; first < len(samples); first += perColumn {
			column := samples[first:min(first+perColumn, len(samples))]
			low, high := slices.Index(column, slices.Min(column)), slices.Index(column, slices.Max(column))
			for _, i := range slices.Compact([]int{min(low, high), max(low, high)}) {
				points = append(points, plotPoint{float64(first+i) / float64(perStrip), millivolts(column[i]), len(points) > 0})
			}
		}
		strip.Layers = lineLayers(points, axis)[:1]
		strips = append(strips, strip)
	}
	return strips
}

// gaveTimeInBed reports whether the night took its time in bed from a source
// that did not count otherwise.
func (d Day) gaveTimeInBed(other fitness.SaidSleep) bool {
	main := d.Night.Main
	return main != nil && main.InBedS != nil && other.AsleepS == nil && other.InBedS != nil && *other.InBedS == *main.InBedS
}
