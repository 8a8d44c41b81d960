package withings

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
	api "github.com/musette/musette/internal/provider/withings"
	"github.com/musette/musette/internal/tools"
)

// fewestPoints of each night are shown before a page gives up nights to fit.
const fewestPoints = 12

type nightsInput struct {
	Start fitness.Date `json:"startdate" jsonschema:"First day of waking. For last night, give today."`
	End   fitness.Date `json:"enddate" jsonschema:"Last day of waking, included."`
	zoom
	Cursor *fitness.Date `json:"cursor,omitempty" jsonschema:"The next_cursor of the last page; keep the other arguments."`
}

type sleepInput struct {
	nightsInput
	chosenFields
}

type nightsResult struct {
	Nights     []nightResult `json:"nights"`
	NextCursor string        `json:"next_cursor,omitempty"`
	standing
}

type nightResult struct {
	Date   fitness.Date `json:"date"`
	Start  string       `json:"start"`
	End    string       `json:"end"`
	Device string       `json:"device"`
	Stages *tools.Table `json:"stages,omitempty"`
	Series seriesResult `json:"series"`
}

// night is a nightResult whose series has not been given its size.
type night struct {
	nightResult
	samples series
}

func (t *toolset) getSleep() tools.Tool {
	return tools.Declare(spec(tools.Spec{
		Name: "get_sleep", Title: "sleep stages", Present: true, OpenWorld: true,
		Description: "Whole nights in detail, newest first: their stages, and heart rate, breathing and snoring through them. " +
			"For totals and trends use withings_get_sleep_summary.",
	}), func(ctx context.Context, call tools.Call, in sleepInput) (nightsResult, error) {
		fields, note, err := in.choose(api.SeriesFields())
		if err != nil {
			return nightsResult{}, err
		}
		return t.nights(ctx, call, nightsQuery{in.nightsInput, fields, true, note})
	})
}

func (t *toolset) getHRV() tools.Tool {
	return tools.Declare(spec(tools.Spec{
		Name: "get_hrv", Title: "HRV through the night", Present: true, OpenWorld: true,
		Description: "RMSSD and SDNN through whole nights, newest first, with each night's exact mean and extremes in stats. For a trend over weeks use get_wellness.",
	}), func(ctx context.Context, call tools.Call, in nightsInput) (nightsResult, error) {
		return t.nights(ctx, call, nightsQuery{nightsInput: in, fields: api.HRVFields()})
	})
}

type nightsQuery struct {
	nightsInput
	fields []api.Field
	stages bool
	note   string
}

// daysOf returns the sleeps that a query touches, a day at a time, the newest first.
func (t *toolset) daysOf(ctx context.Context, call tools.Call, q nightsQuery, w window) ([][]api.Night, error) {
	from, to, err := query{dates: dates{&q.Start, &q.End}}.days(q.End)
	if err != nil {
		return nil, err
	}
	days, err := stored[[]api.Night](ctx, t, call, api.KindSleep, from, min(to, *cmp.Or(q.Cursor, &to)))
	slices.Reverse(days)
	return slices.DeleteFunc(days, func(nights []api.Night) bool { return !slices.ContainsFunc(nights, w.touches) }), err
}

func (w window) touches(n api.Night) bool { return n.Start.Unix <= w.to && n.End.Unix >= w.from }

func (t *toolset) nights(ctx context.Context, call tools.Call, q nightsQuery) (nightsResult, error) {
	w, err := q.window(call.User.Zone())
	if err != nil {
		return nightsResult{}, err
	}
	days, err := t.daysOf(ctx, call, q, w)
	if err != nil {
		return nightsResult{}, err
	}
	head, err := t.standing(ctx, call, len(days) == 0, "Withings has no sleep that ended on these days, or none in that time.")
	if err != nil {
		return nightsResult{}, err
	}
	loaded := make([][]night, min(len(days), liveDays))
	for i := range loaded {
		if loaded[i], err = t.load(ctx, call, q, w, days[i]); err != nil {
			return nightsResult{}, err
		}
	}
	build := func(count, points int) nightsResult {
		result := q.result(slices.Concat(loaded[:count]...), head, points)
		if count < len(days) {
			result.NextCursor = days[count][0].Date.String()
			result.Note = sentences(result.Note, fmt.Sprintf("%d earlier days follow; pass next_cursor as cursor.", len(days)-count))
		}
		return result
	}
	budget, least := tools.Budget(q.MaxPoints), min(fewestPoints, q.points())
	if len(days) > 1 {
		budget = tools.MaxBytes
	}
	// The cursor tells how many days fit.
	next := tools.Fit(budget, 1, len(loaded), func(count int) nightsResult { return build(count, least) }).NextCursor
	count := slices.IndexFunc(days, func(nights []api.Night) bool { return nights[0].Date.String() == next })
	if count < 0 {
		count = len(days)
	}
	return tools.Fit(budget, least, q.points(), func(points int) nightsResult { return build(count, points) }), nil
}

func (q nightsQuery) result(nights []night, head standing, points int) nightsResult {
	result := nightsResult{Nights: []nightResult{}, standing: head}
	coarse, bare := "", ""
	for _, n := range nights {
		if n.Series = n.samples.result(points); n.Series.StepS > 0 {
			coarse = coarseNote
		}
		if len(n.Series.Rows) == 0 {
			bare = "An empty series means that the device does not measure this, or that Withings withholds it."
		}
		result.Nights = append(result.Nights, n.nightResult)
	}
	result.Note = sentences(q.note, head.Note, coarse, bare)
	return result
}

// load takes a day's series from the store, or from Withings if it is not synced.
func (t *toolset) load(ctx context.Context, call tools.Call, q nightsQuery, w window, sleeps []api.Night) ([]night, error) {
	date := sleeps[0].Date
	all, found, err := storedOne[api.NightSeries](ctx, t, call, api.KindSleepSeries, date.String())
	if err == nil && (!found || slices.ContainsFunc(sleeps, func(n api.Night) bool { return all[n.ID].Samples == nil })) {
		all, err = live(ctx, t, call, "sleep "+date.String(), func(client *api.Client, link provider.Link) (api.NightSeries, error) {
			return client.SleepSeries(ctx, link, sleeps)
		})
	}
	if err != nil {
		return nil, err
	}
	var nights []night
	for _, n := range sleeps {
		if !w.touches(n) {
			continue
		}
		// The athlete's own zone knows of a clock change in the night.
		zone, shown := call.User.Zone(), w.clip(window{n.Start.Unix, n.End.Unix})
		if start := n.Start.In(zone); instant(start) != instant(start.In(zone)) {
			zone = start.Location()
		}
		one := night{
			nightResult{Date: date, Start: instant(n.Start.In(zone)), End: instant(n.End.In(zone)), Device: n.Device()},
			newSeries(all[n.ID].Samples, q.fields, shown, zone),
		}
		if q.stages {
			one.Stages = new(stageTable(all[n.ID].Spans, shown, zone))
		}
		nights = append(nights, one)
	}
	return nights, nil
}

func stageTable(spans []api.Span, w window, zone *time.Location) tools.Table {
	names := map[int]string{0: "awake", 1: "light", 2: "deep", 3: "rem", 4: "asleep", 5: "asleep", 15: "out_of_bed"}
	spans = slices.DeleteFunc(slices.Clone(spans), func(s api.Span) bool { return s.End <= w.from || s.Start > w.to })
	return tools.NewTable(spans, []tools.Column[api.Span]{
		{Name: "start", Cell: func(s api.Span) tools.Cell { return instant(time.Unix(s.Start, 0).In(zone)) }},
		{Name: "duration_s", Cell: func(s api.Span) tools.Cell { return s.End - s.Start }},
		{Name: "stage", Cell: func(s api.Span) tools.Cell { return cmp.Or(names[s.State], fmt.Sprint("state_", s.State)) }},
	}...)
}
