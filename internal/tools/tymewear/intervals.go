package tymewear

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/tools"
)

type intervalArg struct {
	StartS int    `json:"start_seconds"`
	EndS   int    `json:"end_seconds" jsonschema:"Included."`
	Label  string `json:"label,omitempty"`
}

type intervalsInput struct {
	activityArg
	Intervals []intervalArg `json:"intervals,omitempty" jsonschema:"Up to 100 stretches, in seconds from the activity's start."`
	Detect    string        `json:"detect,omitempty" enum:"none,laps,power" jsonschema:"Adds the laps, or the stretches of work and recovery by power."`
	WorkW     *float64      `json:"work_power_w,omitempty" min:"0" jsonschema:"With detect power: work is this power or more. At most 3000."`
	ShortestS int           `json:"min_segment_seconds,omitempty" min:"1" jsonschema:"Shorter stretches of power are dropped. Default 30, at most 3600."`
	Offset    int           `json:"offset,omitempty" min:"0" jsonschema:"Intervals to skip: the next_offset of the result before."`
}

type interval struct {
	Label  string           `json:"label"`
	Source string           `json:"source"`
	StartS int              `json:"start_seconds"`
	EndS   int              `json:"end_seconds"`
	Stats  map[string]stats `json:"stats,omitempty"`
}

type intervalsResult struct {
	envelope
	ActivityID string `json:"activity_id"`
	dashboardUnits
	leftOut
	Total int `json:"total_intervals"`
	paging
	Intervals []interval `json:"intervals"`
}

// supplied checks the arguments, and returns the intervals among them.
func (in intervalsInput) supplied() (list []interval, err error) {
	switch {
	case len(in.Intervals) == 0 && cmp.Or(in.Detect, "none") == "none":
		return nil, fitness.FieldErrorf("intervals", "Give intervals, or set detect to laps or power.")
	case in.Detect == "power" && in.WorkW == nil, in.WorkW != nil && *in.WorkW > 3000:
		return nil, fitness.FieldErrorf("work_power_w", "detect power needs work_power_w, from 0 to 3000.")
	case len(in.Intervals) > 100:
		return nil, fitness.FieldErrorf("intervals", "Give at most 100 intervals.")
	}
	for i, given := range in.Intervals {
		if given.StartS < 0 || given.EndS < given.StartS || given.EndS > math.MaxInt32 || len([]rune(given.Label)) > 64 {
			return nil, fitness.FieldErrorf("intervals", "Interval %d must start at 0 or later, not end before that, and have a label of up to 64 characters.", i+1)
		}
		list = append(list, interval{Label: cmp.Or(given.Label, fmt.Sprint("interval_", i+1)), Source: "supplied", StartS: given.StartS, EndS: given.EndS})
	}
	return list, atMost("min_segment_seconds", in.ShortestS, 3600)
}

func (t toolset) getIntervals() tools.Tool {
	return tools.Declare(spec("tw_get_activity_intervals", "Breathing by interval",
		"Breathing, heart rate and power in each of some stretches of an activity: those given, its laps, or its work and recovery by power."),
		func(ctx context.Context, call tools.Call, in intervalsInput) (intervalsResult, error) {
			list, err := in.supplied()
			if err != nil {
				return intervalsResult{}, err
			}
			s, err := t.sourced(ctx, call, in.activityArg)
			if err != nil {
				return intervalsResult{}, err
			}
			switch in.Detect {
			case "laps":
				list = append(list, s.laps()...)
			case "power":
				list = append(list, s.efforts(*in.WorkW, cmp.Or(in.ShortestS, 30))...)
			}
			// No result holds more.
			const most = 200
			for i := in.Offset; i < min(len(list), in.Offset+most); i++ {
				list[i].Stats = s.statsOf(list[i])
			}
			overall := availability{State: available, Reason: "intervals_computed", Source: "activity_intervals"}
			if len(list) == 0 {
				overall.State, overall.Reason = notComputed, "intervals_not_found"
			}
			units := s.dashboardUnits(quantities[:intervalQuantities], 0, math.MaxInt32)
			return pageOf(list, in.Offset, most, func(page []interval, p paging) intervalsResult {
				return intervalsResult{overall.envelope(), s.id, units, s.leftOut(), len(list), p, page}
			}), nil
		})
}

func (l *timeline) statsOf(in interval) map[string]stats {
	all := map[string]stats{}
	for _, q := range quantities[:intervalQuantities] {
		_, values := l.between(q.channel, in.StartS, in.EndS)
		figures := q.stats(values)
		if len(values) > 0 {
			figures.End = new(q.onDashboard(values[len(values)-1]))
		}
		all[q.name] = figures
	}
	return all
}

// laps are those of Tyme Wear's file, or the other devices' if it has only one
// and they have more. Each ends in the second before the next begins.
func (s sourced) laps() []interval {
	var own, merged []fitness.Lap
	for _, recording := range s.Own {
		own = append(own, recording.Laps...)
	}
	for _, workout := range s.Workouts {
		merged = append(merged, workout.Laps...)
	}
	list, source := []interval{}, "fit_lap"
	if len(own) <= 1 && len(merged) > len(own) {
		own, source = merged, "merged_lap"
	}
	for i, lap := range own {
		start, end := max(0, int(lap.Start.Unix()-s.origin)), int(lap.Span().End.Round(time.Second).Unix()-s.origin)-1
		if start <= end && (s.seconds == 0 || start < s.seconds) {
			list = append(list, interval{Label: fmt.Sprint("lap_", i+1), Source: source, StartS: start, EndS: end})
		}
	}
	return list
}

// efforts cuts the power into runs of work and of recovery. A missing second
// ends a run, and a short run is dropped rather than joined to its neighbours.
func (l *timeline) efforts(workW float64, shortestS int) (list []interval) {
	seconds, watts := l.between(fitness.Power, 0, math.MaxInt32)
	first, counts := 0, map[string]int{}
	for i := range seconds {
		working := watts[i] >= workW
		if i+1 < len(seconds) && seconds[i+1] == seconds[i]+1 && working == (watts[i+1] >= workW) {
			continue
		}
		if kind := "recovery"; i-first+1 >= shortestS {
			if working {
				kind = "work"
			}
			counts[kind]++
			list = append(list, interval{Label: fmt.Sprintf("%s_%d", kind, counts[kind]), Source: "power_" + kind, StartS: seconds[first], EndS: seconds[i]})
		}
		first = i + 1
	}
	return list
}
