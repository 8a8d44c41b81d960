package core

import (
	"context"
	"slices"
	"strings"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/tools"
)

type activityInput struct {
	ID     string `json:"id" jsonschema:"An id from list_activities."`
	Cursor string `json:"cursor,omitempty" jsonschema:"The next_cursor of one of its tables, to get the rest of that."`
}

// activityResult has the summary, except when a cursor continues one table.
type activityResult struct {
	ID string `json:"id"`
	*activitySummary
	Intervals *detailTable `json:"intervals,omitempty"`
	Laps      *detailTable `json:"laps,omitempty"`
	Sets      *detailTable `json:"sets,omitempty"`
	Lengths   *detailTable `json:"lengths,omitempty"`
	Fields    *detailTable `json:"developer_fields,omitempty"`
}

type activitySummary struct {
	Start    string        `json:"start"`
	Sport    fitness.Sport `json:"sport"`
	SubSport string        `json:"sub_sport,omitempty"`
	Name     tools.Cell    `json:"name"`
	Notes    string        `json:"notes,omitempty"`

	TimerS        *float64 `json:"timer_s"`
	ElapsedS      *float64 `json:"elapsed_s"`
	DistanceM     *float64 `json:"distance_m"`
	AvgHRBpm      *float64 `json:"avg_hr_bpm"`
	AvgPowerW     *float64 `json:"avg_power_w"`
	MaxHRBpm      *float64 `json:"max_hr_bpm,omitempty"`
	MaxPowerW     *float64 `json:"max_power_w,omitempty"`
	AvgSpeedMps   *float64 `json:"avg_speed_mps,omitempty"`
	MaxSpeedMps   *float64 `json:"max_speed_mps,omitempty"`
	AvgCadenceRpm *float64 `json:"avg_cadence_rpm,omitempty"`
	AscentM       *float64 `json:"ascent_m,omitempty"`
	DescentM      *float64 `json:"descent_m,omitempty"`
	EnergyKcal    *float64 `json:"energy_kcal,omitempty"`
	Strokes       *float64 `json:"strokes,omitempty"`
	PoolLengthM   *float64 `json:"pool_length_m,omitempty"`
	activityAnalysis

	Sources  []string          `json:"sources"`
	Channels []fitness.Channel `json:"channels"`
	// ChannelSources is given when there is more than one source.
	ChannelSources map[string][]fitness.Channel `json:"channel_sources,omitempty"`
	Group          string                       `json:"group,omitempty"`
	Legs           *tools.Table                 `json:"legs,omitempty"`
	Note           string                       `json:"note,omitempty"`
}

func (t toolset) getActivity() tools.Tool {
	return tools.Declare(tools.Spec{
		Name: "get_activity", Title: "Activity", Toolset: account.Core,
		Description: "One workout in detail: totals, load, time in zones, best efforts, intervals and how they faded, decoupling, " +
			"when heart rate and breathing began to drift at the same output, laps, sets, lengths, legs, and the channels for get_activity_samples. " +
			"On foot, cadence_rpm counts one leg: double it for steps per minute.",
	}, func(ctx context.Context, call tools.Call, in activityInput) (activityResult, error) {
		workout, err := t.history.Workout(ctx, viewer(call), in.ID)
		if err != nil {
			return activityResult{}, err
		}
		report := workout.Analyse()
		tables := sections(workout, report.Intervals)
		if in.Cursor != "" {
			return continueTable(workout.ID, tables, in.Cursor)
		}
		return withTables(activityResult{ID: workout.ID, activitySummary: summarise(workout, report)}, tables), nil
	})
}

func summarise(w history.Workout, report analysis.Report) *activitySummary {
	t := w.Totals
	summary := &activitySummary{
		Start: instant(w.Start), Sport: w.Sport, SubSport: w.SubSport, Name: tools.Text(w.Name), Notes: w.Notes,
		TimerS: tools.Round(t.TimerS, 0), ElapsedS: tools.Round(t.ElapsedS, 0), DistanceM: tools.Round(t.DistanceM, 0),
		AvgHRBpm: tools.Round(t.AvgHRBpm, 0), MaxHRBpm: tools.Round(t.MaxHRBpm, 0),
		AvgPowerW: tools.Round(t.AvgPowerW, 0), MaxPowerW: tools.Round(t.MaxPowerW, 0),
		AvgSpeedMps: tools.Round(t.AvgSpeedMps, 3), MaxSpeedMps: tools.Round(t.MaxSpeedMps, 2), AvgCadenceRpm: tools.Round(t.AvgCadenceRpm, 1),
		AscentM: tools.Round(t.AscentM, 0), DescentM: tools.Round(t.DescentM, 0), EnergyKcal: tools.Round(t.EnergyKcal, 0),
		Strokes: tools.Round(t.Strokes, 0), PoolLengthM: tools.Round(w.PoolLengthM, 2),
		Sources: w.Sources(), Channels: w.Samples.Channels(), Group: w.Group, Note: caveats(w, report),
		activityAnalysis: analysed(w, report),
	}
	if len(summary.Sources) > 1 {
		summary.ChannelSources = channelsBySource(w, summary.Channels)
	}
	if len(w.Legs) > 1 {
		type row = fitness.Activity
		summary.Legs = new(tools.NewTable(w.Legs, []tools.Column[row]{
			{Name: "id", Cell: func(a row) tools.Cell { return a.ID }},
			{Name: "sport", Cell: func(a row) tools.Cell { return a.Sport }},
			figure("timer_s", 0, func(a row) *float64 { return a.Totals.TimerS }),
			figure("distance_m", 0, func(a row) *float64 { return a.Totals.DistanceM }),
		}...))
	}
	return summary
}

func channelsBySource(w history.Workout, channels []fitness.Channel) map[string][]fitness.Channel {
	bySource := map[string][]fitness.Channel{}
	for _, channel := range channels {
		for _, source := range w.ChannelSources[channel] {
			bySource[source] = append(bySource[source], channel)
		}
	}
	return bySource
}

// caveats says what an agent must know before it trusts the figures.
func caveats(w history.Workout, report analysis.Report) string {
	var notes []string
	if w.ClockUnset {
		notes = append(notes, "The device's clock was not set, so start is not the real date.")
	}
	if w.Recovered {
		notes = append(notes, "It was rebuilt from a damaged or unfinished file, so a part may be missing.")
	}
	if len(w.Primaries()) > 1 {
		notes = append(notes, "The athlete joined it from parts; a figure that one part lacks covers only the others.")
	}
	if slices.ContainsFunc(w.Members, func(m fitness.Member) bool { return m.Role == fitness.Lender }) {
		notes = append(notes, "Another recording ran through this and a second activity; if they are one workout, the athlete can join them on the site.")
	}
	if n := len(w.Samples.Times); n > 1 && !w.Score.TimerDoubtful && *w.Totals.TimerS > float64(2*(w.Samples.Times[n-1]-w.Samples.Times[0])+3600) {
		notes = append(notes, "Its samples cover far less time than its timer, which may have been left running.")
	}
	if w.LocationWithheld {
		notes = append(notes, "It has coordinates, which need a key with the location permission.")
	}
	return strings.Join(append(notes, analysisNotes(w, report)...), " ")
}
