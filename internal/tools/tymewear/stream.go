package tymewear

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/tools"
)

type streamInput struct {
	activityArg
	StartS     int  `json:"start_seconds,omitempty" min:"0" jsonschema:"From the activity's start."`
	EndS       *int `json:"end_seconds,omitempty" min:"0" jsonschema:"Included. Default: the end."`
	PeriodS    int  `json:"sample_period_seconds,omitempty" min:"1" jsonschema:"A row is the mean of this many seconds. Default 1, at most 300."`
	SmoothingS int  `json:"smoothing_seconds,omitempty" min:"0" jsonschema:"The width of a centred moving mean. Default 0, at most 300."`
	rowsArg
	Channels []string `json:"channels,omitempty" jsonschema:"Of ventilation, breathing_rate, tidal_volume, heart_rate, power, cadence. Default: all."`
}

// stats are a channel's exact figures, in the dashboard's unit.
type stats struct {
	Unit    string   `json:"unit"`
	Samples int      `json:"sample_count"`
	Min     *float64 `json:"min"`
	Avg     *float64 `json:"avg"`
	Max     *float64 `json:"max"`
	// End is an interval's last reading.
	End *float64 `json:"end,omitempty"`
}

func (q quantity) stats(values []float64) stats {
	s := stats{Unit: q.dashboard, Samples: len(values)}
	if all := fitness.StatsOf(values); all.Count > 0 {
		s.Min, s.Avg, s.Max = new(q.onDashboard(all.Min)), new(q.onDashboard(all.Mean)), new(q.onDashboard(all.Max))
	}
	return s
}

// dashboardUnits heads a result in the units of Tyme Wear's charts.
type dashboardUnits struct {
	Units map[string]string `json:"units"`
	// Conversions says how a unit was reached from the metric one.
	Conversions map[string]string `json:"conversions,omitempty"`
	// Sources says where each channel came from.
	Sources map[string][]provenance `json:"sources"`
}

func (s sourced) dashboardUnits(list []quantity, from, to int) dashboardUnits {
	d := dashboardUnits{Units: map[string]string{}, Sources: map[string][]provenance{}}
	for _, q := range list {
		if d.Units[q.name] = q.dashboard; q.channel == fitness.TidalVolume {
			d.Conversions = map[string]string{q.name: "litres_times_100"}
		}
		if seconds, _ := s.between(q.channel, from, to); len(seconds) > 0 {
			d.Sources[q.name] = s.provenance(q.channel, seconds)
		}
	}
	return d
}

type streamResult struct {
	envelope
	ActivityID string `json:"activity_id"`
	dashboardUnits
	Window struct {
		StartS     int `json:"start_seconds"`
		EndS       int `json:"end_seconds"`
		PeriodS    int `json:"sample_period_seconds"`
		SmoothingS int `json:"smoothing_seconds"`
	} `json:"window"`
	Channels []string         `json:"channels"`
	Summary  map[string]stats `json:"summary"`
	Identity *identity        `json:"ventilation_identity,omitempty"`
	leftOut
	Total int `json:"total_samples"`
	paging
	Samples []sampleRow `json:"samples"`
}

// identity says how far ventilation is from breathing rate times tidal volume.
type identity struct {
	MedianError float64 `json:"median_abs_error_vol_per_min"`
	Samples     int     `json:"sample_count"`
}

func (in streamInput) selection() (chosen []quantity, err error) {
	all := quantities[:streamQuantities]
	if in.EndS != nil && *in.EndS < in.StartS {
		return nil, fitness.FieldErrorf("end_seconds", "end_seconds is before start_seconds. Swap the two.")
	}
	if in.Channels == nil {
		return all, nil
	}
	refused := fitness.FieldErrorf("channels", "channels takes 1 to 6 of %s.", strings.Join(namesOf(all), ", "))
	for _, name := range in.Channels {
		q, _ := quantityNamed(name)
		if !slices.Contains(all, q) {
			return nil, refused
		}
		if !slices.Contains(chosen, q) {
			chosen = append(chosen, q)
		}
	}
	if len(chosen) == 0 {
		return nil, refused
	}
	return chosen, nil
}

func (t toolset) getStream() tools.Tool {
	return tools.Declare(spec("tw_get_activity_stream", "Breathing stream",
		"Breathing, heart rate, power and cadence through an activity or a part of it, in the units of Tyme Wear's charts, smoothed or coarsened as asked. limit is at most 2000."),
		func(ctx context.Context, call tools.Call, in streamInput) (streamResult, error) {
			chosen, err := in.selection()
			err = cmp.Or(err, atMost("limit", in.Limit, 2000), atMost("sample_period_seconds", in.PeriodS, 300), atMost("smoothing_seconds", in.SmoothingS, 300))
			if err != nil {
				return streamResult{}, err
			}
			s, err := t.sourced(ctx, call, in.activityArg)
			if err != nil {
				return streamResult{}, err
			}
			result, rows := s.stream(in, chosen)
			return pageOf(rows, in.Offset, cmp.Or(in.Limit, defaultRows), func(rows []sampleRow, p paging) streamResult {
				page := result
				page.Samples, page.paging = rows, p
				return page
			}), nil
		})
}

func (s sourced) stream(in streamInput, chosen []quantity) (streamResult, []sampleRow) {
	from, period := in.StartS, cmp.Or(in.PeriodS, 1)
	to := *cmp.Or(in.EndS, new(slices.Max(append(s.observed(chosen), from))))
	result := streamResult{
		ActivityID: s.id, dashboardUnits: s.dashboardUnits(chosen, from, to), Channels: []string{}, Summary: map[string]stats{},
		Identity: s.identity(from, to), leftOut: s.leftOut(),
	}
	result.Window.StartS, result.Window.EndS, result.Window.PeriodS, result.Window.SmoothingS = from, to, period, in.SmoothingS
	byStart := map[int]sampleRow{}
	for _, q := range chosen {
		seconds, values := s.between(q.channel, from, to)
		if result.Summary[q.name] = q.stats(values); len(values) > 0 {
			result.Channels = append(result.Channels, q.name)
		}
		values = smoothed(seconds, values, in.SmoothingS/2)
		for first := 0; first < len(seconds); {
			start := seconds[first] - (seconds[first]-from)%period
			last, _ := slices.BinarySearch(seconds, start+period)
			if byStart[start] == nil {
				byStart[start] = sampleRow{"elapsed_seconds": float64(start)}
			}
			byStart[start][q.name], first = q.onDashboard(fitness.StatsOf(values[first:last]).Mean), last
		}
	}
	overall := availability{State: available, Reason: "stream_available", Source: "activity_stream"}
	if len(result.Channels) == 0 {
		overall.State, overall.Reason = unavailable, "stream_channels_missing"
	} else if len(result.Channels) < len(chosen) {
		overall.State, overall.Reason = partial, "partial_stream_available"
	}
	result.envelope, result.Total = overall.envelope(), len(byStart)
	var rows []sampleRow
	for _, start := range slices.Sorted(maps.Keys(byStart)) {
		rows = append(rows, byStart[start])
	}
	return result, rows
}

// smoothed gives each reading the mean of those within reach seconds of it.
func smoothed(seconds []int, values []float64, reach int) []float64 {
	means := make([]float64, len(values))
	for i, second := range seconds {
		first, _ := slices.BinarySearch(seconds, second-reach)
		last, _ := slices.BinarySearch(seconds, second+reach+1)
		means[i] = fitness.StatsOf(values[first:last]).Mean
	}
	return means
}

func (l *timeline) identity(from, to int) *identity {
	const fewest = 5
	var errs []float64
	seconds, ventilations := l.between(fitness.Ventilation, from, to)
	for i, second := range seconds {
		rate, hasRate := l.channels[fitness.BreathingRate][second]
		if volume, hasVolume := l.channels[fitness.TidalVolume][second]; hasRate && hasVolume {
			errs = append(errs, math.Abs(ventilations[i]-rate.value*volume.value))
		}
	}
	n := len(errs)
	if n < fewest {
		return nil
	}
	slices.Sort(errs)
	return &identity{round((errs[(n-1)/2]+errs[n/2])/2, 2), n}
}
