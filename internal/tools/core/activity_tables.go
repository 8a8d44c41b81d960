package core

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/tools"
)

// detailTable is a table of get_activity, or its first part.
type detailTable struct {
	tools.Table
	// Total is the number of rows in all, given when these are not all.
	Total int `json:"total,omitempty"`
}

// section is one of an activity's tables in full, and its place in the result.
type section struct {
	name  string
	whole tools.Table
	place func(*activityResult) **detailTable
}

// sections are in the order in which they get the room of a default answer.
func sections(w history.Workout, intervals analysis.Intervals) []section {
	return []section{
		{"intervals", intervalTable(w, intervals), func(r *activityResult) **detailTable { return &r.Intervals }},
		{"laps", lapTable(w), func(r *activityResult) **detailTable { return &r.Laps }},
		{"sets", setTable(w), func(r *activityResult) **detailTable { return &r.Sets }},
		{"developer_fields", fieldTable(w), func(r *activityResult) **detailTable { return &r.Fields }},
		{"lengths", lengthTable(w), func(r *activityResult) **detailTable { return &r.Lengths }},
	}
}

// with returns the result with n of the section's rows, from a row on.
func (s section) with(result activityResult, from, n int) activityResult {
	part := &detailTable{Table: tools.Table{Columns: s.whole.Columns, Rows: s.whole.Rows[from : from+n]}}
	if n < len(s.whole.Rows) {
		part.Total = len(s.whole.Rows)
	}
	if from+n < len(s.whole.Rows) {
		part.NextCursor = fmt.Sprintf("%s:%d", s.name, from+n)
	}
	*s.place(&result) = part
	return result
}

// withTables adds as many rows as a default answer holds. A table that finds
// no room is there all the same, with its cursor.
func withTables(result activityResult, tables []section) activityResult {
	var present []section
	for _, s := range tables {
		if len(s.whole.Rows) > 0 || s.name == "laps" {
			present, result = append(present, s), s.with(result, 0, 0)
		}
	}
	for _, s := range present {
		result = tools.Fit(tools.DefaultBytes, 0, len(s.whole.Rows), func(n int) activityResult { return s.with(result, 0, n) })
	}
	return result
}

func continueTable(id string, tables []section, cursor string) (activityResult, error) {
	name, number, _ := strings.Cut(cursor, ":")
	from, err := strconv.Atoi(number)
	for _, s := range tables {
		if err == nil && s.name == name && from >= 0 && from < len(s.whole.Rows) {
			return tools.Fit(tools.MaxBytes, 1, len(s.whole.Rows)-from, func(n int) activityResult {
				return s.with(activityResult{ID: id}, from, n)
			}), nil
		}
	}
	return activityResult{}, fitness.FieldErrorf("cursor", "This cursor does not belong to this activity. Leave it out to start again.")
}

func startS(w history.Workout, start time.Time) tools.Cell {
	if start.IsZero() {
		return nil
	}
	return tools.Number(new(start.Sub(w.Start).Seconds()), 0)
}

// numbered is an item, its number from 1, and the rest that followed it.
type numbered[Item any] struct {
	number int
	item   Item
	restS  *float64
}

// number folds each rest into the item before it. rest returns whether an item
// is one, and how long it lasts.
func number[Item any](items []Item, rest func(Item) (bool, *float64)) []numbered[Item] {
	var rows []numbered[Item]
	for _, item := range items {
		switch isRest, seconds := rest(item); {
		case !isRest:
			rows = append(rows, numbered[Item]{number: len(rows) + 1, item: item})
		case len(rows) > 0 && seconds != nil:
			last, total := &rows[len(rows)-1], *seconds
			if last.restS != nil {
				total += *last.restS
			}
			last.restS = &total
		}
	}
	return rows
}

func lapTable(w history.Workout) tools.Table {
	type row = numbered[fitness.Lap]
	return tools.NewTable(number(w.Laps, func(fitness.Lap) (bool, *float64) { return false, nil }), []tools.Column[row]{
		{Name: "lap", Cell: func(r row) tools.Cell { return r.number }},
		{Name: "start_s", Cell: func(r row) tools.Cell { return startS(w, r.item.Start) }},
		figure("timer_s", 1, func(r row) *float64 { return r.item.Totals.TimerS }),
		figure("distance_m", 0, func(r row) *float64 { return r.item.Totals.DistanceM }),
		figure("avg_speed_mps", 2, func(r row) *float64 { return r.item.Totals.AvgSpeedMps }),
		figure("avg_hr_bpm", 0, func(r row) *float64 { return r.item.Totals.AvgHRBpm }),
		figure("max_hr_bpm", 0, func(r row) *float64 { return r.item.Totals.MaxHRBpm }),
		figure("avg_power_w", 0, func(r row) *float64 { return r.item.Totals.AvgPowerW }),
		figure("avg_cadence_rpm", 0, func(r row) *float64 { return r.item.Totals.AvgCadenceRpm }),
		figure("ascent_m", 0, func(r row) *float64 { return r.item.Totals.AscentM }),
		figure("strokes", 0, func(r row) *float64 { return r.item.Totals.Strokes }),
		{Name: "stroke", Cell: func(r row) tools.Cell { return tools.Text(r.item.Stroke) }},
		{Name: "intensity", Cell: func(r row) tools.Cell { return tools.Text(r.item.Intensity) }},
	}...)
}

func setTable(w history.Workout) tools.Table {
	type row = numbered[fitness.Set]
	return tools.NewTable(number(w.Sets, func(s fitness.Set) (bool, *float64) { return s.Rest, s.DurationS }), []tools.Column[row]{
		{Name: "set", Cell: func(r row) tools.Cell { return r.number }},
		{Name: "start_s", Cell: func(r row) tools.Cell { return startS(w, r.item.Start) }},
		{Name: "exercise", Cell: func(r row) tools.Cell { return tools.Text(r.item.Exercise) }},
		{Name: "reps", Cell: func(r row) tools.Cell { return tools.Maybe(r.item.Reps) }},
		figure("weight_kg", 2, func(r row) *float64 { return r.item.WeightKg }),
		{Name: "kind", Cell: func(r row) tools.Cell { return tools.Text(r.item.Kind) }},
		figure("rpe", 1, func(r row) *float64 { return r.item.RPE }),
		figure("distance_m", 0, func(r row) *float64 { return r.item.DistanceM }),
		figure("duration_s", 0, func(r row) *float64 { return r.item.DurationS }),
		{Name: "notes", Cell: func(r row) tools.Cell { return tools.Text(r.item.Notes) }},
		figure("rest_after_s", 0, func(r row) *float64 { return r.restS }),
	}...)
}

func lengthTable(w history.Workout) tools.Table {
	type row = numbered[fitness.Length]
	return tools.NewTable(number(w.Lengths, func(l fitness.Length) (bool, *float64) { return l.Rest, &l.TimerS }), []tools.Column[row]{
		{Name: "length", Cell: func(r row) tools.Cell { return r.number }},
		{Name: "start_s", Cell: func(r row) tools.Cell { return startS(w, r.item.Start) }},
		figure("timer_s", 1, func(r row) *float64 { return &r.item.TimerS }),
		{Name: "stroke", Cell: func(r row) tools.Cell { return tools.Text(r.item.Stroke) }},
		{Name: "strokes", Cell: func(r row) tools.Cell { return tools.Maybe(r.item.Strokes) }},
		figure("rest_after_s", 0, func(r row) *float64 { return r.restS }),
	}...)
}

func fieldTable(w history.Workout) tools.Table {
	type row = fitness.Field
	return tools.NewTable(w.Fields, []tools.Column[row]{
		{Name: "name", Cell: func(f row) tools.Cell { return f.Name }},
		figure("value", 3, func(f row) *float64 { return &f.Value }),
	}...)
}
