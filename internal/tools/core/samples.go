package core

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/tools"
)

const (
	defaultPoints = 200
	// maxPoints is more than the largest result can hold.
	maxPoints = 8000
)

// defaultChannels are given, of those that an activity has, when none is asked for.
var defaultChannels = []fitness.Channel{
	fitness.HeartRate, fitness.Power, fitness.Speed, fitness.Ventilation, fitness.Cadence,
	fitness.Altitude, fitness.Distance, fitness.Latitude, fitness.Longitude,
}

type samplesInput struct {
	ID        string            `json:"id" jsonschema:"An id from list_activities."`
	Channels  []fitness.Channel `json:"channels,omitempty" jsonschema:"Such as hr_bpm, power_w, speed_mps; get_activity lists them all. Default: the main ones."`
	FromS     int64             `json:"from_s,omitempty" min:"0" jsonschema:"Seconds after the start, pauses included."`
	ToS       *int64            `json:"to_s,omitempty" min:"0" jsonschema:"Included. Default: the end."`
	MaxPoints int               `json:"max_points,omitempty" min:"1" jsonschema:"Default 200."`
}

type samplesResult struct {
	ID    string `json:"id"`
	Start string `json:"start"`
	tools.Table
	// StepS is given when the rows are coarser than the samples.
	StepS   int64                            `json:"step_s,omitempty"`
	Samples int                              `json:"samples"`
	Stats   map[fitness.Channel]channelStats `json:"stats"`
	Sources map[string][]fitness.Channel     `json:"sources"`
	Note    string                           `json:"note,omitempty"`
}

type channelStats struct {
	Min  float64 `json:"min"`
	Mean float64 `json:"mean"`
	Max  float64 `json:"max"`
}

func (t toolset) getActivitySamples() tools.Tool {
	return tools.Declare(tools.Spec{
		Name: "get_activity_samples", Title: "Activity samples", Toolset: account.Core,
		Description: "A workout's channels over time, for the shape of an effort or a part of it. " +
			"Long windows are averaged into steps; stats has the exact min, mean and max of the window's samples.",
	}, func(ctx context.Context, call tools.Call, in samplesInput) (samplesResult, error) {
		workout, err := t.history.Workout(ctx, viewer(call), in.ID)
		if err != nil {
			return samplesResult{}, err
		}
		channels, notes, err := chooseChannels(workout, in.Channels, call)
		if err != nil {
			return samplesResult{}, err
		}
		series, err := workout.Series(history.Window{Channels: channels, FromS: in.FromS, ToS: in.ToS, MaxPoints: 1})
		if err != nil {
			return samplesResult{}, err
		}
		most := min(cmp.Or(in.MaxPoints, defaultPoints), maxPoints, series.Samples)
		return tools.Fit(tools.Budget(in.MaxPoints), 1, most, func(points int) samplesResult {
			// The window has been accepted above.
			series, _ := workout.Series(history.Window{Channels: channels, FromS: in.FromS, ToS: in.ToS, MaxPoints: points})
			return samplesOf(workout, series, notes)
		}), nil
	})
}

// chooseChannels returns the channels to give, and what to say of the others
// that were asked for.
func chooseChannels(w history.Workout, asked []fitness.Channel, call tools.Call) (channels []fitness.Channel, notes []string, err error) {
	has := func(c fitness.Channel) bool { return w.Samples.Values(c) != nil }
	if len(asked) == 0 {
		return slices.DeleteFunc(slices.Clone(defaultChannels), func(c fitness.Channel) bool { return !has(c) }), nil, nil
	}
	var lacking []string
	withheld := false
	for _, channel := range asked {
		switch {
		case channel == "t_s" || slices.Contains(channels, channel) || slices.Contains(lacking, string(channel)):
		case has(channel):
			channels = append(channels, channel)
		case channel.IsLocation() && !call.Grant.Access.Location:
			withheld = true
		case channel.Catalogued():
			lacking = append(lacking, string(channel))
		default:
			return nil, nil, fitness.FieldErrorf("channels", "There is no channel %q. This activity has: %s.", fitness.CleanLine(string(channel), 40), w.ChannelList())
		}
	}
	if withheld {
		notes = append(notes, "Coordinates need a key with the location permission, which the athlete can make at "+call.SiteURL+"/keys.")
		if len(channels) == 0 {
			return nil, nil, fitness.Errorf(fitness.Forbidden, "%s", notes[0])
		}
	}
	if len(lacking) > 0 {
		notes = append(notes, "Not recorded in this activity: "+strings.Join(lacking, ", ")+".")
	}
	return channels, notes, nil
}

func samplesOf(w history.Workout, series history.Series, notes []string) samplesResult {
	result := samplesResult{ID: w.ID, Start: instant(w.Start), StepS: series.StepS, Samples: series.Samples, Stats: map[fitness.Channel]channelStats{}}
	columns := []tools.Column[int]{{Name: "t_s", Cell: func(row int) tools.Cell { return series.TS[row] }}}
	var channels []fitness.Channel
	for _, column := range series.Columns {
		decimals := column.Channel.Info().Decimals
		columns = append(columns, figure(string(column.Channel), decimals, func(row int) *float64 { return &column.Values[row] }))
		if stats := column.Stats; stats.Count > 0 {
			channels = append(channels, column.Channel)
			result.Stats[column.Channel] = channelStats{
				fitness.Round(stats.Min, decimals), fitness.Round(stats.Mean, max(decimals, 1)), fitness.Round(stats.Max, decimals),
			}
		}
	}
	var rows []int
	for row := range series.TS {
		if len(channels) > 0 {
			rows = append(rows, row)
		}
	}
	result.Table, result.Sources = tools.NewTable(rows, columns...), channelsBySource(w, channels)

	notes = slices.Clone(notes)
	switch {
	case len(w.Samples.Series) == 0:
		notes = append(notes, "This activity has only totals; get_activity gives them.")
	case series.Samples == 0:
		notes = append(notes, fmt.Sprintf("No sample is in this window. The activity lasts %.0f s.", w.Span().Duration().Seconds()))
	case len(rows) == 0:
		result.StepS = 0
		notes = append(notes, "These channels have no reading in this window. This activity has: "+w.ChannelList()+".")
	case series.StepS > 0:
		notes = append(notes, fmt.Sprintf("Coarsened: a row is the mean of the %d s from its t_s (distance and coordinates: the first reading). "+
			"For more detail, narrow from_s and to_s or ask for fewer channels.", series.StepS))
	}
	result.Note = strings.Join(notes, " ")
	return result
}
