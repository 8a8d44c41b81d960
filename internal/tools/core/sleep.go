package core

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/tools"
)

type sleepResult struct {
	rangeResult
	// Nights and Sources are about the whole range, not only one page of it.
	Nights  int      `json:"nights"`
	Sources []string `json:"sources"`
}

func (t toolset) getSleep() tools.Tool {
	return tools.Declare(tools.Spec{
		Name: "get_sleep", Title: "Sleep", Toolset: account.Core, Present: true,
		Description: "Sleep over any range. A night belongs to the day of waking, so last night is today's row; naps are apart. " +
			"Over more than a day, a row is the mean night. Days without data have no row.",
	}, func(ctx context.Context, call tools.Call, in rangeInput) (tools.Encoded, error) {
		r, err := t.history.Range(viewer(call), in.From, in.To, in.Interval)
		if err != nil {
			return nil, err
		}
		periods, err := t.history.Sleep(ctx, viewer(call), r)
		if err != nil {
			return nil, err
		}
		result, starts := sleepResult{Sources: []string{}}, make([]fitness.Date, len(periods))
		for i, period := range periods {
			starts[i], result.Nights = period.Start, result.Nights+period.Nights
			result.Sources = append(result.Sources, period.Sources...)
		}
		slices.Sort(result.Sources)
		result.Sources = slices.Compact(result.Sources)
		notes := sleepNotes(periods, r, t.history.Today(viewer(call)))
		return page(in, r, starts, func(head rangeResult, first, end int) sleepResult {
			result.rangeResult = head.with(sleepTable(periods[first:end], r.Interval), notes...)
			return result
		})
	})
}

// sleepNotes keeps an older night from being taken for last night.
func sleepNotes(periods []history.SleepPeriod, r history.Range, today fitness.Date) []string {
	for _, period := range slices.Backward(periods) {
		if period.Nights == 0 {
			continue
		}
		if last := fitness.DateOf(period.Wake); r.To >= today && last < today {
			return []string{fmt.Sprintf("Last night is missing: the latest night ended on %s.", last)}
		}
		return nil
	}
	return []string{"No night in this range. get_data_coverage shows which days have sleep."}
}

func sleepTable(periods []history.SleepPeriod, interval fitness.Interval) tools.Table {
	type row = history.SleepPeriod
	minutes := func(name string, seconds func(row) *float64) tools.Column[row] {
		return figure(name, 0, func(p row) *float64 {
			if s := seconds(p); s != nil {
				return new(*s / 60)
			}
			return nil
		})
	}
	// A day has instants, and a longer period mean clock times.
	moment := func(at time.Time, clockS *float64) tools.Cell {
		switch {
		case clockS == nil:
			return nil
		case interval == fitness.Daily:
			return instant(at)
		}
		return time.Unix(int64(*clockS), 0).UTC().Round(time.Minute).Format("15:04")
	}
	columns := []tools.Column[row]{
		{Name: "date", Cell: func(p row) tools.Cell { return p.Start }},
		minutes("asleep_min", func(p row) *float64 { return p.AsleepS }),
		minutes("deep_min", func(p row) *float64 { return p.DeepS }),
		minutes("light_min", func(p row) *float64 { return p.LightS }),
		minutes("rem_min", func(p row) *float64 { return p.REMS }),
		minutes("awake_min", func(p row) *float64 { return p.AwakeS }),
		minutes("in_bed_min", func(p row) *float64 { return p.InBedS }),
		minutes("nap_min", func(p row) *float64 { return p.NapS }),
		{Name: "bed_time", Cell: func(p row) tools.Cell { return moment(p.Bed, p.BedS) }},
		{Name: "wake_time", Cell: func(p row) tools.Cell { return moment(p.Wake, p.WakeS) }},
		figure("score", 0, func(p row) *float64 { return p.Score }),
		{Name: "source", Cell: func(p row) tools.Cell { return p.Sources[0] }},
	}
	if interval != fitness.Daily {
		columns = append(columns, tools.Column[row]{Name: "nights", Cell: func(p row) tools.Cell { return p.Nights }})
	}
	return tools.NewTable(periods, columns...)
}
