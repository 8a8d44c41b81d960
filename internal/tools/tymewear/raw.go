package tymewear

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/privacy"
	tw "github.com/musette/musette/internal/provider/tymewear"
	"github.com/musette/musette/internal/tools"
)

type processedInput struct {
	activityArg
	Mode  string   `json:"mode,omitempty" enum:"summary,window,full" jsonschema:"Default summary."`
	Start *float64 `json:"window_start,omitempty" min:"0" jsonschema:"In window mode: the first second."`
	End   *float64 `json:"window_end,omitempty" min:"0" jsonschema:"In window mode: the last second."`
	cursorArg
}

func (in processedInput) check() error {
	switch {
	case in.Mode != "window" && (in.Start != nil || in.End != nil):
		return fitness.FieldErrorf("mode", "window_start and window_end need mode window.")
	case in.Mode == "window" && (in.Start == nil || in.End == nil || *in.Start > *in.End):
		return fitness.FieldErrorf("window_start", "Mode window needs window_start and a window_end that is not before it.")
	}
	return in.activityArg.check()
}

var strapGate = gate{"raw_data_access_disabled", "not_found"}

const fromStrap = "strap_files"

func (t toolset) rawTools() []tools.Tool {
	raw := func(name, title, description string) tools.Spec {
		s := spec(name, title, description)
		s.Raw = true
		return s
	}
	const gated = " Tyme Wear gives it only to accounts with raw data access."
	return []tools.Tool{
		tools.Declare(raw("tw_get_processed_data", "Processed data", "Tyme Wear's own rows of an activity's breathing: a summary, a window of time, or all."+gated),
			func(ctx context.Context, call tools.Call, in processedInput) (object, error) {
				return t.processedRows(ctx, call, processedSources[0], in)
			}),
		tools.Declare(raw("tw_get_new_processed_data", "Newer processed data", "All rows of Tyme Wear's newer processing of an activity."+gated),
			func(ctx context.Context, call tools.Call, in pagedActivityInput) (object, error) {
				return t.processedRows(ctx, call, processedSources[1], processedInput{activityArg: in.activityArg, Mode: "full", cursorArg: in.cursorArg})
			}),
		tools.Declare(raw("tw_get_activity_logs", "Activity logs", "Tyme Wear's technical log of an activity, for finding out why it failed."), t.logs),
		tools.Declare(raw("tw_get_activity_strap_files", "Strap files", "Describes the strap's own files of an activity."+gated), t.strapFiles),
	}
}

func (t toolset) processedRows(ctx context.Context, call tools.Call, from processedSource, in processedInput) (object, error) {
	if err := in.check(); err != nil {
		return nil, err
	}
	rows, state, err := t.processed(ctx, call, from, in.ActivityID)
	if err != nil {
		return nil, err
	}
	result := state.heading(object{"activity_id": in.ActivityID, "total_records": len(rows)})
	if len(rows) == 0 {
		return result, nil
	}
	summary := summarize(rows, rules(call))
	if result["channels"] = summary.channels; len(summary.Frozen) > 0 {
		result["frozen"], result["frozen_note"] = summary.Frozen, "A sensor repeated one value in these stretches. The rows have those readings; no figure counts them."
	}
	switch in.Mode {
	case "window":
		result["window"] = object{"start": *in.Start, "end": *in.End}
		rows = slices.DeleteFunc(rows, func(row tw.Processed) bool { return row.Time == nil || *row.Time < *in.Start || *row.Time > *in.End })
	case "full":
	default:
		result["averages"], result["peaks"], result["mins"], result["duration_seconds"] = summary.averages, summary.peaks, summary.mins, summary.seconds
		return result, nil
	}
	data := make([]any, len(rows))
	for i, row := range rows {
		data[i] = shown(rules(call), row.JSON())
	}
	result["data"] = data
	return in.page(result)
}

// rowSummary has each numeric field's figures, in the unit of the rows.
type rowSummary struct {
	leftOut
	seconds               int
	channels              map[string]coverage
	averages, peaks, mins map[string]float64
}

func summarize(rows []tw.Processed, r privacy.Rules) rowSummary {
	s := rowSummary{seconds: len(rows), channels: map[string]coverage{}, averages: map[string]float64{}, peaks: map[string]float64{}, mins: map[string]float64{}}
	samples, _ := samplesOf(rows, 0)
	if n := len(samples.Times); n > 0 {
		s.seconds = int(samples.Times[n-1]-samples.Times[0]) + 1
	}
	line := newTimeline(subject{})
	line.add(samples, fromProcessed, func(fitness.Channel) string { return "" })
	s.leftOut = line.leftOut()

	known, _ := fieldsOf(rows)
	_, tidalLitres := columnsOf(rows, known)
	readings := map[string][]float64{}
	for _, row := range rows {
		for field := range row.Object {
			frozen := row.Time != nil && slices.ContainsFunc(s.Frozen, func(f frozenStretch) bool {
				second := int(math.RoundToEven(*row.Time))
				return f.Channel == known[field].name && f.Start <= second && second <= f.End
			})
			if value := row.Number(field); value != nil && field != row.TimeKey && !frozen {
				readings[field] = append(readings[field], *value)
			}
		}
	}
	for field, values := range readings {
		if r.Private(field) || r.Text(field) != field {
			continue
		}
		q, figures := known[field], fitness.StatsOf(values)
		c := coverage{q.unit, q.unit, 1, figures.Count, s.seconds, percent(min(figures.Count, s.seconds), s.seconds)}
		if q.channel == fitness.TidalVolume && tidalLitres != 1 {
			c.SourceUnit, c.Scale = q.dashboard, tidalLitres
		}
		s.channels[field] = c
		s.averages[field], s.peaks[field], s.mins[field] = round(figures.Mean, 2), round(figures.Max, 2), round(figures.Min, 2)
	}
	return s
}

func (t toolset) logs(ctx context.Context, call tools.Call, in pagedActivityInput) (object, error) {
	if err := in.check(); err != nil {
		return nil, err
	}
	reply, err := t.ask(ctx, call, tw.Request{Route: tw.GetLogs, Arg: in.ActivityID})
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(reply.Header.Get("Content-Type"), "text/plain") && !json.Valid(reply.Body) {
		if reply.Body, err = json.Marshal(strings.Split(strings.TrimSpace(string(reply.Body)), "\n")); err != nil {
			return nil, err
		}
	}
	result, err := passed(rules(call), reply)
	if err != nil {
		return nil, err
	}
	return in.page(result)
}

func (t toolset) strapFiles(ctx context.Context, call tools.Call, in pagedActivityInput) (object, error) {
	if err := in.check(); err != nil {
		return nil, err
	}
	reply, err := t.ask(ctx, call, tw.Request{Route: tw.GetStrapFiles, Arg: in.ActivityID})
	switch {
	case err != nil:
		return nil, err
	case tw.Absent(reply):
		return strapGate.closed(fromStrap, reply.Status).heading(object{}), nil
	case !tw.Refused(reply) && len(reply.Body) > 0 && !json.Valid(reply.Body) && !tw.IsPage(reply):
		return present(fromStrap).heading(object{
			"format": strapFormat(reply.Body), "file_size_bytes": len(reply.Body), "note": "The files are binary. tw_export_activity_strap_files gives a link to them.",
		}), nil
	}
	result, err := passed(rules(call), reply)
	if err != nil {
		return nil, err
	}
	return in.page(present(fromStrap).heading(result))
}

func strapFormat(file []byte) string {
	if bytes.HasPrefix(file, []byte("PK")) {
		return "zip"
	}
	return "bin"
}
