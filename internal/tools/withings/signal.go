package withings

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
	api "github.com/musette/musette/internal/provider/withings"
	"github.com/musette/musette/internal/tools"
)

type signalInput struct {
	ID        string   `json:"signalid" jsonschema:"From the list of records."`
	FromS     float64  `json:"from_s,omitempty" min:"0" jsonschema:"Zoom in from this second of the recording."`
	ToS       *float64 `json:"to_s,omitempty" min:"0" jsonschema:"Zoom in up to this second, included."`
	MaxPoints int      `json:"max_points,omitempty" min:"1" jsonschema:"The most rows. Default 300."`
}

type signalResult struct {
	Time      string             `json:"time,omitempty"`
	AFib      string             `json:"afib,omitempty"`
	VHD       *int               `json:"vhd_code,omitempty"`
	Intervals map[string]float64 `json:"intervals,omitempty"`
	RateHz    float64            `json:"rate_hz"`
	DurationS float64            `json:"duration_s"`
	// Samples counts those of the window, and StepS is 0 if each has a row.
	Samples int     `json:"samples"`
	StepS   float64 `json:"step_s,omitempty"`
	tools.Table
	Note string `json:"note,omitempty"`
}

// signal takes one from the store, or from Withings if it is not synced.
func (t *toolset) signal(ctx context.Context, call tools.Call, kind, id, listTool string, ask func(*api.Client, provider.Link) (api.Signal, error)) (api.Signal, error) {
	unknown := fitness.Errorf(fitness.NotFound, "Withings has no such signal for this athlete. Take a signalid from %s.", listTool)
	if _, err := strconv.ParseUint(id, 10, 63); err != nil {
		return api.Signal{}, unknown
	}
	signal, _, err := storedOne[api.Signal](ctx, t, call, kind, id)
	if err == nil && len(signal.Values) == 0 {
		signal, err = live(ctx, t, call, kind+" "+id, ask)
	}
	switch {
	case api.IsUnknown(err):
		err = unknown
	case err == nil && len(signal.Values) == 0:
		err = fitness.Errorf(fitness.Unavailable, "Withings withholds this signal. This server's plan with Withings may not cover it; the Withings app shows it.")
	}
	return signal, err
}

// show fills in a result with the window of a signal, whose columns end in unit.
func (in signalInput) show(head signalResult, signal api.Signal, unit string) (signalResult, error) {
	// slackS keeps the sample that a rounded time names.
	const defaultPoints, slackS = 300, 0.00001
	last := float64(len(signal.Values) - 1)
	from, to := math.Ceil((in.FromS-slackS)*signal.RateHz), last
	if in.ToS != nil {
		to = min(last, math.Floor((*in.ToS+slackS)*signal.RateHz))
	}
	head.RateHz, head.DurationS = signal.RateHz, fitness.Round((last+1)/signal.RateHz, 3)
	if from = max(from, 0); from > to {
		return head, fitness.FieldErrorf("from_s", "No sample lies from from_s to to_s. The recording lasts %v s.", head.DurationS)
	}
	values := signal.Values[int(from) : int(to)+1]
	head.Samples = len(values)
	return tools.Fit(tools.Budget(in.MaxPoints), 1, min(cmp.Or(in.MaxPoints, defaultPoints), maxPoints), func(points int) signalResult {
		result, size := head, (len(values)+points-1)/points
		result.Table = tools.Table{Columns: []string{"t_s", "value_" + unit}}
		if size > 1 {
			result.Columns, result.StepS = []string{"t_s", "min_" + unit, "max_" + unit}, fitness.Round(float64(size)/signal.RateHz, 5)
			result.Note = sentences(head.Note, "A row has the extremes of step_s seconds. from_s and to_s zoom in.")
		}
		for chunk := range slices.Chunk(values, size) {
			row := []tools.Cell{fitness.Round((from+float64(size*len(result.Rows)))/signal.RateHz, 5), slices.Min(chunk), slices.Max(chunk)}
			result.Rows = append(result.Rows, row[:len(result.Columns)])
		}
		return result
	}), nil
}
