package views

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
)

// Volume is what VolumePage shows.
type Volume struct {
	Training
	Summary history.Summary
	// BySport has the periods of each of the Summary's sports alone.
	BySport map[fitness.Sport][]history.VolumePeriod
}

func volumeReadings(m measures, v history.Volume) []reading {
	percent, distance, minutes := storedUnit("%", 0), m.distance(), int(math.Round(v.Seconds/60))
	distance.decimals = min(distance.decimals, 1)
	return []reading{
		{"Time", fmt.Sprintf("%s:%02d", grouped(minutes/60), minutes%60), "h"}, {Label: "Sessions", Number: grouped(v.Count)}, numberOf("Load", &v.Load, 0),
		distance.reading("Distance", v.DistanceM), m.height(0).reading("Ascent", v.AscentM),
		percent.reading("Low intensity", sharePct(v.Split[0], v.Split.Total())), percent.reading("Moderate", sharePct(v.Split[1], v.Split.Total())),
		percent.reading("High", sharePct(v.Split[2], v.Split.Total())),
	}
}

func volumeAt(periods []history.VolumePeriod, start fitness.Date) history.Volume {
	if i, found := slices.BinarySearchFunc(periods, start, func(p history.VolumePeriod, day fitness.Date) int { return int(p.Start - day) }); found {
		return periods[i].Volume
	}
	return history.Volume{}
}

// listed is the period with slots that lead to their activities.
func (v Volume) listed() Period {
	period := v.Period
	period.Path = "/activities"
	return period
}

// mostTimeFirst orders the sports of the range.
func (v Volume) mostTimeFirst() []history.SportVolume {
	return slices.SortedStableFunc(slices.Values(v.Summary.Sports), func(a, b history.SportVolume) int { return cmp.Compare(b.Seconds, a.Seconds) })
}

func (v Volume) plots(ctx context.Context) []plot {
	starts, hours, each := v.Period.starts(), unit{Symbol: "h", per: 3600, decimals: 1}, " a "+string(v.Period.Interval)
	series := func(class, label string, periods []history.VolumePeriod, u unit, value func(history.Volume) float64) plotSeries {
		s := plotSeries{class, label, make([]float64, len(starts))}
		for i, start := range starts {
			s.Values[i] = u.convert(value(volumeAt(periods, start)))
		}
		return s
	}
	stack := func(name, label, summary string, u unit, total func(history.Volume) float64, parts ...plotSeries) plot {
		chart := v.listed().frame(starts, func(start fitness.Date) string {
			volume := volumeAt(v.Summary.Periods, start)
			return either(volume.Count > 0, u.text(new(total(volume))), "")
		})
		chart.Name, chart.Label, chart.Symbol, chart.Summary = name, label, u.Symbol+each, summary
		chart.drawStack(u, parts...)
		return chart
	}
	seconds := func(of history.Volume) float64 { return of.Seconds }
	var sports, levels []plotSeries
	for i, sport := range v.mostTimeFirst() {
		own := series(seriesClass(i), sport.Sport.Label(), v.BySport[sport.Sport], hours, seconds)
		switch {
		case i < seriesColours:
			sports = append(sports, own)
		case i == seriesColours:
			sports = append(sports, plotSeries{"series-rest", own.Label, own.Values})
		default:
			sports[seriesColours].Label = "Other sports"
			for slot, value := range own.Values {
				sports[seriesColours].Values[slot] += value
			}
		}
	}
	for i, name := range []string{"Low", "Moderate", "High"} {
		levels = append(levels, series([]string{"series-1", "series-2", "series-hard"}[i], name, v.Summary.Periods, hours, func(of history.Volume) float64 { return of.Split[i] }))
	}
	// Less than a minute is only the rounding of the samples.
	unknown := func(of history.Volume) float64 {
		return either(of.Seconds-of.Split.Total() >= 60, of.Seconds-of.Split.Total(), 0)
	}
	levels = append(levels, series("series-rest", "Unknown", v.Summary.Periods, hours, unknown))
	plots := []plot{
		stack("time", "Time", hoursAndMinutes(&v.Summary.Total.Seconds)+" in all", hours, seconds, sports...),
		stack("intensity", "Time by intensity", "Low is zones 1 and 2, and moderate is 3: of heart rate, or else of power or pace", hours, seconds, levels...),
	}
	if total := v.Summary.Total.DistanceM; len(v.Summary.Sports) == 1 && total != nil {
		u, metres := measuresOf(ctx, v.Summary.Sports[0].Sport).distance(), func(of history.Volume) float64 { return *cmp.Or(of.DistanceM, new(0.0)) }
		plots = append(plots, stack("distance", "Distance", u.text(total)+" in all", u, metres, series("", "", v.Summary.Periods, u, metres)))
	}
	return plots
}

// rows has every interval, the latest first, so that one without training shows.
func (v Volume) rows(ctx context.Context) (rows []readingRow) {
	p := v.listed()
	for _, start := range slices.Backward(p.starts()) {
		slot, partial := p.slot(start), start < p.From || p.Interval.Start(p.To+1) == start
		rows = append(rows, readingRow{Title: slot.Label, URL: slot.URL, Remark: either(partial, "in part", ""), Readings: volumeReadings(measuresOf(ctx, v.Sport), volumeAt(v.Summary.Periods, start))})
	}
	return rows
}

// sportRows have one unit of distance for all, as a column does.
func (v Volume) sportRows(ctx context.Context) (rows []readingRow) {
	for _, s := range v.mostTimeFirst() {
		rows = append(rows, readingRow{Title: s.Sport.Label(), URL: v.Period.urlWith("sport", string(s.Sport)), Readings: volumeReadings(measuresOf(ctx, v.Sport), s.Volume)})
	}
	return rows
}

func sportZones(ctx context.Context, s history.SportVolume) (lists []zoneList) {
	for _, channel := range slices.SortedFunc(maps.Keys(s.Zones), fitness.Channel.Compare) {
		lists = append(lists, measuresOf(ctx, s.Sport).zonesOf(channel, nil, s.Zones[channel]))
	}
	return lists
}

func (v Volume) zoned() []history.SportVolume {
	return slices.DeleteFunc(v.mostTimeFirst(), func(s history.SportVolume) bool { return len(s.Zones) == 0 })
}

func (v Volume) unknownIntensity() string {
	total := v.Summary.Total
	if share := sharePct(total.Seconds-total.Split.Total(), total.Seconds); share != nil && *share >= 10 {
		return "The intensity of " + decimal(*share, 0) + "% of the time is unknown, for lack of a sensor or a threshold. The shares are of the rest."
	}
	return ""
}
