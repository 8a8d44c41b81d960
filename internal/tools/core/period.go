package core

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/tools"
)

// rangeInput is the arguments of a table over days.
type rangeInput struct {
	From     *fitness.Date    `json:"from,omitempty" jsonschema:"First local day. Default: 30 days up to the last."`
	To       *fitness.Date    `json:"to,omitempty" jsonschema:"Last local day, included. Default: today."`
	Interval fitness.Interval `json:"interval,omitempty" enum:"day,week,month,year" jsonschema:"A row per this. Default day; weeks start on Monday."`
	Cursor   *fitness.Date    `json:"cursor,omitempty" jsonschema:"The next_cursor of the last page; keep the other arguments."`
}

// rangeResult is the table, and the range that it was asked for.
type rangeResult struct {
	From     fitness.Date     `json:"from"`
	To       fitness.Date     `json:"to"`
	Interval fitness.Interval `json:"interval"`
	tools.Table
	Note string `json:"note,omitempty"`
}

// page returns the result with as many rows from the cursor on as fit. starts
// has each row's first day, and build makes the result of some of the rows.
func page[Result any](in rangeInput, r history.Range, starts []fitness.Date, build func(head rangeResult, first, end int) Result) (tools.Encoded, error) {
	first := 0
	if in.Cursor != nil {
		first, _ = slices.BinarySearch(starts, *in.Cursor)
	}
	budget := tools.MaxBytes
	if in.From == nil {
		budget = tools.DefaultBytes
	}
	// No row is shorter than its date.
	most := min(len(starts)-first, budget/len(`["2000-01-01"],`))
	return tools.FitEncoded(budget, 1, most, func(n int) Result {
		head := rangeResult{From: r.From, To: r.To, Interval: r.Interval}
		if first+n < len(starts) {
			head.NextCursor = starts[first+n].String()
			head.Note = fmt.Sprintf("%d rows follow. A longer interval gives the whole range in one answer.", len(starts)-first-n)
		}
		return build(head, first, first+n)
	})
}

// with puts rows under the head, which knows whether more follow.
func (head rangeResult) with(table tools.Table, notes ...string) rangeResult {
	table.NextCursor = head.NextCursor
	head.Table, head.Note = table, strings.TrimSpace(strings.Join(append(notes, head.Note), " "))
	return head
}

// chooseMetrics looks up the metrics that were asked for, or else takes those
// of the defaults that the athlete has.
func (t toolset) chooseMetrics(ctx context.Context, call tools.Call, asked, defaults []fitness.Metric) (chosen []fitness.MetricInfo, has []history.MetricCoverage, err error) {
	if has, err = t.history.Metrics(ctx, viewer(call)); err != nil {
		return nil, nil, err
	}
	for _, name := range asked {
		info, known := name.Info()
		if !known {
			return nil, nil, fitness.FieldErrorf("metrics", "There is no metric %q. This athlete has: %s.", fitness.CleanLine(string(name), 40), metricList(has))
		}
		if !slices.Contains(chosen, info) {
			chosen = append(chosen, info)
		}
	}
	if len(asked) > 0 {
		return chosen, has, nil
	}
	for _, metric := range has {
		if slices.Contains(defaults, metric.Metric) {
			chosen = append(chosen, metric.MetricInfo)
		}
	}
	return chosen, has, nil
}

func metricNames(has []history.MetricCoverage) []string {
	names := make([]string, len(has))
	for i, metric := range has {
		names[i] = string(metric.Metric)
	}
	return names
}

func metricList(has []history.MetricCoverage) string {
	if len(has) == 0 {
		return "none yet"
	}
	return strings.Join(metricNames(has), ", ")
}
