package core

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/tools"
)

type summaryInput struct {
	From     *fitness.Date    `json:"from,omitempty" jsonschema:"First local day. Default: 30 days up to the last."`
	To       *fitness.Date    `json:"to,omitempty" jsonschema:"Last local day, included. Default: today."`
	Interval fitness.Interval `json:"interval,omitempty" enum:"day,week,month,year" jsonschema:"A row per this. Default week, from Monday."`
	Sport    string           `json:"sport,omitempty" jsonschema:"Default: all."`
	Effort   fitness.Effort   `json:"effort,omitempty" enum:"easy,hard" jsonschema:"Only these endurance sessions. By its name if that says, else hard is intervals or near threshold and easy the rest."`
	compareInput
	Cursor *fitness.Date `json:"cursor,omitempty" jsonschema:"The next_cursor of the last page; keep the other arguments."`
}

type summaryResult struct {
	rangeResult
	// Totals has a row for all sports, then one for each.
	Totals *tools.Table `json:"totals,omitempty"`
	// ZoneMinutes has the minutes in each zone over the whole range, from zone 1.
	ZoneMinutes  map[fitness.Channel][]float64 `json:"zone_minutes,omitempty"`
	Compared     *comparedSummary              `json:"compared,omitempty"`
	DaysWithData int                           `json:"days_with_data"`
	dataAge
}

type comparedSummary struct {
	rangeOf
	Totals *tools.Table `json:"totals,omitempty"`
	// Change is the range asked for against this one.
	Change *tools.Table `json:"change,omitempty"`
	SameHR *tools.Table `json:"at_same_hr,omitempty"`
}

func (t toolset) getTrainingSummary() tools.Tool {
	return tools.Declare(tools.Spec{
		Name: "get_training_summary", Title: "Training summary", Toolset: account.Core, Present: true,
		Description: "Volume per period that has any, and per sport: count, time, distance, climb, load, and the share of time at low (zones 1-2), moderate (3) and high intensity. " +
			"Efficiency, given per sport, is watts or a run's metres a minute per heartbeat in steady sessions. " +
			"A comparison adds the changes, and pace or power at the same heart rate in both periods.",
	}, func(ctx context.Context, call tools.Call, in summaryInput) (tools.Encoded, error) {
		who := viewer(call)
		r, sport, err := t.rangeAndSport(who, in.From, in.To, cmp.Or(in.Interval, fitness.Weekly), in.Sport)
		if err != nil {
			return nil, err
		}
		other, err := in.other(r)
		if err != nil {
			return nil, err
		}
		fresh, err := t.history.Freshness(ctx, who)
		if err != nil {
			return nil, err
		}
		today := t.history.Today(who)
		// An activity east of the athlete's zone may be on tomorrow's date.
		r, other = in.soFar(r, other, max(today, *cmp.Or(fresh.LastActivity, &today)))
		var c history.Comparison
		if of := (history.Selection{Sport: sport, Effort: in.Effort}); other == nil {
			c.Summary, err = t.history.Summary(ctx, who, r, of)
		} else {
			c, err = t.history.Compare(ctx, who, r, *other, of)
		}
		if err != nil {
			return nil, err
		}
		age, note := ageOf(fresh, r.To, today)
		result := summaryResult{Totals: totalsTable(c.Summary), ZoneMinutes: zoneMinutes(c.Total), DaysWithData: c.Total.Days, dataAge: age}
		if other != nil {
			result.Compared = &comparedSummary{rangeOf{other.From, other.To}, totalsTable(c.Other), changeTable(c), sameHRTable(c.SameHR)}
		}
		starts := make([]fitness.Date, len(c.Periods))
		for i, period := range c.Periods {
			starts[i] = period.Start
		}
		type row = history.VolumePeriod
		columns := volumeColumns(tools.Column[row]{Name: "date", Cell: func(p row) tools.Cell { return p.Start }}, func(p row) history.Volume { return p.Volume })
		if r.Interval != fitness.Daily {
			columns = append(columns, count("days", func(p row) int { return r.DaysOf(p.Start) }))
		}
		notes := summaryNotes(c)
		if other != nil {
			notes = append(notes, unevenNotes(r, *other, fresh, today)...)
		}
		note = joinNotes(append(notes, note)...)
		return page(rangeInput{From: in.From, Cursor: in.Cursor}, r, starts, func(head rangeResult, first, end int) summaryResult {
			result.rangeResult = head.with(tools.NewTable(c.Periods[first:end], columns...), note)
			return result
		})
	})
}

// unevenNotes says why the volumes of two periods are not like for like.
func unevenNotes(r, other history.Range, fresh history.Freshness, today fitness.Date) (notes []string) {
	if other.To-other.From != r.To-r.From {
		notes = append(notes, fmt.Sprintf("The periods have %d and %d days, which the changes in volume do not allow for.", r.To-r.From+1, other.To-other.From+1))
	} else if r.From <= today && today <= r.To {
		notes = append(notes, "Today is not over, but is compared with a whole day.")
	}
	if first := fresh.FirstActivity; first != nil && *first > min(r.From, other.From) {
		notes = append(notes, fmt.Sprintf("The first activity is from %s: nothing is known of the days before it.", *first))
	}
	return notes
}

func summaryNotes(c history.Comparison) (notes []string) {
	switch unknown := 1 - c.Total.Split.Total()/max(c.Total.Seconds, 1); {
	case c.Total.Count == 0:
		notes = append(notes, "No activity matches in this range.")
	case unknown >= 0.1 && c.Total.Seconds > 0:
		notes = append(notes, fmt.Sprintf("The intensity of %.0f%% of the time is unknown, for lack of a sensor or a threshold (see get_thresholds); the shares are of the rest.", 100*unknown))
	}
	if slices.ContainsFunc(c.SameHR, func(s history.SportAtHR) bool { return s.SameHR == nil }) {
		notes = append(notes, fmt.Sprintf("at_same_hr is not_enough without %d steady minutes at like heart rates in both periods; rides need power.", analysis.LeastSharedS/60))
	}
	return notes
}

func zoneMinutes(v history.Volume) map[fitness.Channel][]float64 {
	minutes := map[fitness.Channel][]float64{}
	for channel, zones := range v.Zones {
		for _, seconds := range zones {
			minutes[channel] = append(minutes[channel], fitness.Round(seconds/60, 0))
		}
	}
	return minutes
}

func volumeColumns[Item any](first tools.Column[Item], volume func(Item) history.Volume) []tools.Column[Item] {
	columns := []tools.Column[Item]{
		first,
		count("count", func(item Item) int { return volume(item).Count }),
		figure("timer_s", 0, func(item Item) *float64 { return new(volume(item).Seconds) }),
		figure("distance_m", 0, func(item Item) *float64 { return volume(item).DistanceM }),
		figure("ascent_m", 0, func(item Item) *float64 { return volume(item).AscentM }),
		figure("load", 0, func(item Item) *float64 { return new(volume(item).Load) }),
	}
	for level, name := range []string{"low_pct", "moderate_pct", "high_pct"} {
		columns = append(columns, figure(name, 0, func(item Item) *float64 {
			if split := volume(item).Split; split.Total() > 0 {
				return new(100 * split[level] / split.Total())
			}
			return nil
		}))
	}
	return append(columns,
		figure("intensity", 2, func(item Item) *float64 { return volume(item).Intensity }),
		figure("efficiency", 3, func(item Item) *float64 { return volume(item).Efficiency }))
}

// allSports names the row of the total.
const allSports = "all"

func totalsTable(s history.Summary) *tools.Table {
	type row = history.SportVolume
	rows := s.Sports
	if len(rows) > 1 {
		rows = append([]row{{Sport: allSports, Volume: s.Total}}, rows...)
	}
	return tableOf(rows, volumeColumns(text("sport", func(v row) fitness.Sport { return v.Sport }), func(v row) history.Volume { return v.Volume })...)
}

func changeTable(c history.Comparison) *tools.Table {
	type row struct {
		sport    fitness.Sport
		now, was history.Volume
	}
	var rows []row
	for _, sport := range fitness.Sports() {
		if now, was := c.Of(sport), c.Other.Of(sport); now.Count+was.Count > 0 {
			rows = append(rows, row{sport, now.Volume, was.Volume})
		}
	}
	if len(rows) > 1 {
		// The efficiencies of the totals may be those of two different sports.
		total := row{allSports, c.Total, c.Other.Total}
		total.now.Efficiency = nil
		rows = slices.Insert(rows, 0, total)
	}
	return tableOf(rows,
		text("sport", func(r row) fitness.Sport { return r.sport }),
		count("count", func(r row) int { return r.now.Count - r.was.Count }),
		figure("timer_s", 0, func(r row) *float64 { return new(r.now.Seconds - r.was.Seconds) }),
		figure("timer_pct", 0, func(r row) *float64 { return changePct(&r.now.Seconds, &r.was.Seconds) }),
		figure("distance_pct", 0, func(r row) *float64 { return changePct(r.now.DistanceM, r.was.DistanceM) }),
		figure("load", 0, func(r row) *float64 { return new(r.now.Load - r.was.Load) }),
		figure("load_pct", 0, func(r row) *float64 { return changePct(&r.now.Load, &r.was.Load) }),
		figure("efficiency_pct", 1, func(r row) *float64 { return changePct(r.now.Efficiency, r.was.Efficiency) }),
	)
}

func sameHRTable(sports []history.SportAtHR) *tools.Table {
	type row = history.SportAtHR
	of := func(name string, only fitness.Sport, cell func(analysis.SameHR) tools.Cell) tools.Column[row] {
		return tools.Column[row]{Name: name, Cell: func(r row) tools.Cell {
			if r.SameHR == nil || only != "" && only != r.Sport {
				return nil
			}
			return cell(*r.SameHR)
		}}
	}
	type same = analysis.SameHR
	return tableOf(sports,
		text("sport", func(r row) fitness.Sport { return r.Sport }),
		text("verdict", func(r row) string { return r.Verdict() }),
		of("change_pct", "", func(s same) tools.Cell { return tools.Number(changePct(&s.Output, &s.OtherOutput), 1) }),
		of("hr_bpm", "", func(s same) tools.Cell { return fitness.Round(s.HRBpm, 0) }),
		of("pace", fitness.Running, func(s same) tools.Cell { return paceText(fitness.Running, &s.Output) }),
		of("compared_pace", fitness.Running, func(s same) tools.Cell { return paceText(fitness.Running, &s.OtherOutput) }),
		of("power_w", fitness.Cycling, func(s same) tools.Cell { return fitness.Round(s.Output, 0) }),
		of("compared_power_w", fitness.Cycling, func(s same) tools.Cell { return fitness.Round(s.OtherOutput, 0) }),
		of("shared_min", "", func(s same) tools.Cell { return fitness.Round(s.Seconds/60, 0) }),
	)
}
