package withings

import (
	"context"
	"slices"
	"time"

	api "github.com/musette/musette/internal/provider/withings"
	"github.com/musette/musette/internal/tools"
)

// fieldsTool declares a list whose columns data_fields chooses.
func fieldsTool[Document, Record any](t *toolset, s tools.Spec, all []api.Field, list func([]api.Field, *time.Location) listing[Document, Record]) tools.Tool {
	s.Present = true
	return tools.Declare(spec(s), func(ctx context.Context, call tools.Call, in fieldsInput) (listResult, error) {
		fields, note, err := in.choose(all)
		if err != nil {
			return listResult{}, err
		}
		return list(fields, call.User.Zone()).page(ctx, t, call, query{dates(in.datesYMD), in.changes, in.paging, note})
	})
}

// each makes an entry of every record.
func each[Record any](describe func(Record) entry[Record]) func([]Record) []entry[Record] {
	return func(records []Record) []entry[Record] {
		entries := make([]entry[Record], len(records))
		for i, record := range records {
			entries[i] = describe(record)
		}
		return entries
	}
}

// eachOfDays is each for documents that hold a day's records.
func eachOfDays[Record any](describe func(Record) entry[Record]) func([][]Record) []entry[Record] {
	return func(days [][]Record) []entry[Record] { return each(describe)(slices.Concat(days...)) }
}

func (t *toolset) getActivity() tools.Tool {
	type row = api.Activity
	return fieldsTool(t, tools.Spec{
		Name: "get_activity", Title: "daily activity",
		Description: "Steps, distance, energy, active time and heart rate per day, newest first. A day without the tracker has no row. " +
			"Two rows of one date are two devices' counts of the same day: never add them.",
	}, api.ActivityFields(), func(fields []api.Field, _ *time.Location) listing[[]row, row] {
		return listing[[]row, row]{
			kind:    api.KindActivity,
			entries: eachOfDays(func(a row) entry[row] { return entry[row]{a, a.Date, a.Date.Time().Unix(), a.Modified} }),
			columns: withFigures(fields, func(a row) api.Figures { return a.Figures }, []tools.Column[row]{
				{Name: "date", Cell: func(a row) tools.Cell { return a.Date }},
				{Name: "device", Cell: func(a row) tools.Cell { return tools.Text(a.Device) }},
				{Name: "relayed", Cell: func(a row) tools.Cell { return flag(a.Relayed) }},
			}...),
		}
	})
}

func (t *toolset) getWorkouts() tools.Tool {
	type row = api.Workout
	return fieldsTool(t, tools.Spec{
		Name: "get_workouts", Title: "workouts",
		Description: "Workouts as Withings has them, newest first. A relayed one came from a phone or another app, and may repeat one of another source; " +
			"list_activities counts each once.",
	}, api.WorkoutFields(), func(fields []api.Field, zone *time.Location) listing[row, row] {
		return listing[row, row]{
			kind:    api.KindWorkout,
			entries: each(func(w row) entry[row] { return entryAt(w, w.Start, zone, w.Modified) }),
			columns: withFigures(fields, func(w row) api.Figures { return w.Figures }, []tools.Column[row]{
				{Name: "start", Cell: func(w row) tools.Cell { return instant(w.Start.In(zone)) }},
				{Name: "category", Cell: func(w row) tools.Cell { return w.CategoryName() }},
				{Name: "elapsed_s", Cell: func(w row) tools.Cell { return w.ElapsedS }},
				{Name: "device", Cell: func(w row) tools.Cell { return tools.Text(w.Device) }},
				{Name: "relayed", Cell: func(w row) tools.Cell { return flag(w.Relayed) }},
			}...),
		}
	})
}

func (t *toolset) getSleepSummary() tools.Tool {
	type row = api.Night
	return fieldsTool(t, tools.Spec{
		Name: "get_sleep_summary", Title: "sleep summaries",
		Description: "A row for each night or nap under its day of waking, newest first: stages, score, heart rate, breathing, snoring. " +
			"Rows that overlap in time are two devices' accounts of one sleep.",
	}, api.SummaryFields(), func(fields []api.Field, zone *time.Location) listing[[]row, row] {
		return listing[[]row, row]{
			kind:    api.KindSleep,
			entries: eachOfDays(func(n row) entry[row] { return entry[row]{n, n.Date, n.Start.Unix, n.Modified} }),
			columns: withFigures(fields, func(n row) api.Figures { return n.Figures }, []tools.Column[row]{
				{Name: "date", Cell: func(n row) tools.Cell { return n.Date }},
				{Name: "start", Cell: func(n row) tools.Cell { return instant(n.Start.In(zone)) }},
				{Name: "end", Cell: func(n row) tools.Cell { return instant(n.End.In(zone)) }},
				{Name: "device", Cell: func(n row) tools.Cell { return n.Device() }},
				{Name: "unfinished", Cell: func(n row) tools.Cell { return flag(n.Unfinished) }},
			}...),
		}
	})
}
