package core

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/tools"
)

const (
	defaultActivities = 20
	// maxActivities is more than the largest result can hold.
	maxActivities = 700
)

type listInput struct {
	From         *fitness.Date `json:"from,omitempty" jsonschema:"First local day. Default: all time."`
	To           *fitness.Date `json:"to,omitempty" jsonschema:"Last local day, included."`
	Sport        string        `json:"sport,omitempty" jsonschema:"Such as running, cycling, swimming, strength, walking, hiking."`
	Search       string        `json:"search,omitempty" jsonschema:"Words in the name, notes or sub-sport."`
	MinDistanceM *float64      `json:"min_distance_m,omitempty" min:"0"`
	MaxDistanceM *float64      `json:"max_distance_m,omitempty" min:"0"`
	MinTimerS    *float64      `json:"min_timer_s,omitempty" min:"0"`
	MaxTimerS    *float64      `json:"max_timer_s,omitempty" min:"0"`
	Sort         history.Order `json:"sort,omitempty" enum:"newest,oldest,distance,duration,ascent,avg_power,avg_hr,load" jsonschema:"Default newest. A figure sorts largest first."`
	Limit        int           `json:"limit,omitempty" min:"1" jsonschema:"Default 20."`
	Cursor       string        `json:"cursor,omitempty" jsonschema:"The next_cursor of the last page; keep the other arguments."`
}

type listResult struct {
	tools.Table
	// Total and DaysWithData count the whole list, not only this page.
	Total        int    `json:"total"`
	DaysWithData int    `json:"days_with_data"`
	Note         string `json:"note,omitempty"`
}

func (t toolset) listActivities() tools.Tool {
	return tools.Declare(tools.Spec{
		Name: "list_activities", Title: "List activities", Toolset: account.Core, Present: true,
		Description: "Find workouts: the latest, those of a period or sport, the longest. " +
			"One row per workout, however many devices recorded it; timer_s leaves out pauses.",
	}, func(ctx context.Context, call tools.Call, in listInput) (tools.Encoded, error) {
		query, err := in.query()
		if err != nil {
			return nil, err
		}
		page, err := t.history.Activities(ctx, viewer(call), query)
		if err != nil {
			return nil, err
		}
		return tools.FitEncoded(tools.Budget(in.Limit), 1, len(page.Activities), func(n int) listResult {
			page := page
			page.Shorten(n)
			result := listResult{Table: activityTable(page.Activities), Total: page.Tally.Activities, DaysWithData: page.Days, Note: listNote(page)}
			result.NextCursor = page.Next
			return result
		})
	})
}

func (in listInput) query() (history.Query, error) {
	query := history.Query{
		Filter: history.Filter{
			From: in.From, To: in.To, Search: in.Search,
			MinDistanceM: in.MinDistanceM, MaxDistanceM: in.MaxDistanceM, MinTimerS: in.MinTimerS, MaxTimerS: in.MaxTimerS,
		},
		Order: in.Sort, Cursor: in.Cursor, Limit: min(cmp.Or(in.Limit, defaultActivities), maxActivities),
	}
	var err error
	query.Sport, query.SubSport, err = parseSport(in.Sport)
	return query, err
}

// parseSport reads a sport argument. The sport is empty for all of them.
func parseSport(name string) (sport fitness.Sport, sub string, err error) {
	slug := fitness.Slug(name)
	if name == "" || slug == allSports || slug == "any" {
		return "", "", nil
	}
	sport, sub, known := fitness.ParseSport(name)
	// Files call an unknown sport "workout"; an agent means something else by it.
	if !known || !sport.Known() && slug != string(fitness.Other) {
		sports := strings.ReplaceAll(strings.Trim(fmt.Sprint(fitness.Sports()), "[]"), " ", ", ")
		return "", "", fitness.FieldErrorf("sport", "%q is not a sport. Use one of: %s.", fitness.CleanLine(name, 40), sports)
	}
	return sport, sub, nil
}

func listNote(page history.Page) string {
	if page.Tally.Activities == 0 {
		return "No activity matches. get_data_coverage shows which days have data."
	}
	var doubtful []string
	for _, activity := range page.Activities {
		if activity.ClockUnset || activity.Recovered {
			doubtful = append(doubtful, activity.ID)
		}
	}
	if len(doubtful) == 0 {
		return ""
	}
	return "These have an unknown date or come from a damaged file; get_activity says which: " + strings.Join(doubtful, ", ") + "."
}

// figure is a column of one of an item's totals, rounded to what a device can know.
func figure[Item any](name string, decimals int, value func(Item) *float64) tools.Column[Item] {
	return tools.Column[Item]{Name: name, Cell: func(item Item) tools.Cell { return tools.Number(value(item), decimals) }}
}

func activityTable(activities []fitness.Activity) tools.Table {
	type row = fitness.Activity
	return tools.NewTable(activities, []tools.Column[row]{
		{Name: "id", Cell: func(a row) tools.Cell { return a.ID }},
		{Name: "start", Cell: func(a row) tools.Cell { return instant(a.Start) }},
		{Name: "sport", Cell: func(a row) tools.Cell { return a.Sport }},
		{Name: "sub_sport", Cell: func(a row) tools.Cell { return tools.Text(a.SubSport) }},
		{Name: "name", Cell: func(a row) tools.Cell { return tools.Text(a.Name) }},
		figure("timer_s", 0, func(a row) *float64 { return a.Totals.TimerS }),
		figure("distance_m", 0, func(a row) *float64 { return a.Totals.DistanceM }),
		figure("ascent_m", 0, func(a row) *float64 { return a.Totals.AscentM }),
		figure("avg_hr_bpm", 0, func(a row) *float64 { return a.Totals.AvgHRBpm }),
		figure("avg_power_w", 0, func(a row) *float64 { return a.Totals.AvgPowerW }),
		figure("load", 0, func(a row) *float64 { return a.Score.Load }),
		text("load_method", func(a row) fitness.LoadMethod { return a.Score.Method }),
		text("effort", func(a row) fitness.Effort { return a.Score.Effort }),
		{Name: "group", Cell: func(a row) tools.Cell { return tools.Text(a.Group) }},
		{Name: "sources", Cell: func(a row) tools.Cell { return a.Sources() }},
	}...)
}

func instant(t time.Time) string { return t.Format(time.RFC3339) }
