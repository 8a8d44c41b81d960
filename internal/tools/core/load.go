package core

import (
	"context"
	"fmt"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/tools"
)

type loadInput struct {
	rangeInput
	Sport string `json:"sport,omitempty" jsonschema:"Only this sport's load. Default: all."`
}

type loadResult struct {
	rangeResult
	Latest       *formResult                    `json:"latest,omitempty"`
	BySport      *tools.Table                   `json:"by_sport,omitempty"`
	LoadByMethod map[fitness.LoadMethod]float64 `json:"load_by_method,omitempty"`
	DaysWithData int                            `json:"days_with_data"`
	dataAge
}

// formResult is the state at the end of a day.
type formResult struct {
	Date          fitness.Date  `json:"date"`
	CTL           float64       `json:"ctl"`
	ATL           float64       `json:"atl"`
	TSB           float64       `json:"tsb"`
	Form          string        `json:"form"`
	WeekLoad      float64       `json:"load_7d"`
	UsualWeekLoad *float64      `json:"usual_load_7d"`
	ACWR          *float64      `json:"acwr"`
	Ramp          analysis.Ramp `json:"acwr_flag"`
	Monotony      *float64      `json:"monotony"`
	Strain        *float64      `json:"strain"`
}

func formOf(f *analysis.Form) *formResult {
	if f == nil {
		return nil
	}
	return &formResult{
		Date: f.Day, CTL: fitness.Round(f.CTL, 1), ATL: fitness.Round(f.ATL, 1), TSB: fitness.Round(f.TSB, 1), Form: f.State(),
		WeekLoad: fitness.Round(f.WeekLoad, 0), UsualWeekLoad: tools.Round(usualWeek(*f), 0), ACWR: tools.Round(f.ACWR, 2), Ramp: f.Ramp(),
		Monotony: tools.Round(f.Monotony, 2), Strain: tools.Round(f.Strain, 0),
	}
}

func usualWeek(f analysis.Form) *float64 {
	if f.ACWR == nil {
		return nil
	}
	return &f.UsualWeekLoad
}

func (t toolset) getTrainingLoad() tools.Tool {
	return tools.Declare(tools.Spec{
		Name: "get_training_load", Title: "Training load", Toolset: account.Core, Present: true,
		Description: "Load (100 is an hour at threshold), fitness (ctl, 42 days), fatigue (atl, 7 days), form (tsb) and monotony (high above 2), " +
			"with the latest state overall and by sport: is the athlete overreaching, and where? acwr is the last 7 days against the last 28: " +
			"a flag for a sudden rise, not an injury prediction. A row sums load and gives the rest as of its last day.",
	}, func(ctx context.Context, call tools.Call, in loadInput) (tools.Encoded, error) {
		who := viewer(call)
		r, sport, err := t.rangeAndSport(who, in.From, in.To, in.Interval, in.Sport)
		if err != nil {
			return nil, err
		}
		load, err := t.history.TrainingLoad(ctx, who, r, sport)
		if err != nil {
			return nil, err
		}
		age, note := ageOf(load.Freshness, r.To, t.history.Today(who))
		result := loadResult{Latest: formOf(load.Now), BySport: sportForms(load.Sports), LoadByMethod: load.Methods, DaysWithData: load.ActiveDays, dataAge: age}
		for method, sum := range load.Methods {
			load.Methods[method] = fitness.Round(sum, 0)
		}
		starts := make([]fitness.Date, len(load.Periods))
		for i, period := range load.Periods {
			starts[i] = period.Start
		}
		note = joinNotes(note, loadNote(load))
		return page(in.rangeInput, r, starts, func(head rangeResult, first, end int) loadResult {
			result.rangeResult = head.with(loadTable(load.Periods[first:end], r.Interval), note)
			return result
		})
	})
}

func loadNote(load history.TrainingLoad) string {
	switch {
	case load.Freshness.LastActivity == nil:
	case load.Now == nil:
		return "This range lies before the first activity or after today."
	case !load.Periods[0].End.Settled:
		return fmt.Sprintf("Not enough history at first: for %d days after the first activity ctl is still rising from 0 and tsb reads too low, and acwr needs %d days.",
			analysis.FitnessDays, analysis.ChronicDays)
	}
	return ""
}

func loadTable(periods []history.LoadPeriod, interval fitness.Interval) tools.Table {
	type row = history.LoadPeriod
	columns := []tools.Column[row]{
		{Name: "date", Cell: func(p row) tools.Cell { return p.Start }},
		figure("load", 0, func(p row) *float64 { return &p.Load }),
		figure("ctl", 1, func(p row) *float64 { return &p.End.CTL }),
		figure("atl", 1, func(p row) *float64 { return &p.End.ATL }),
		figure("tsb", 1, func(p row) *float64 { return &p.End.TSB }),
		figure("acwr", 2, func(p row) *float64 { return p.End.ACWR }),
		figure("monotony", 2, func(p row) *float64 { return p.End.Monotony }),
	}
	if interval != fitness.Daily {
		columns = append(columns, count("days", func(p row) int { return p.Days }))
	}
	return tools.NewTable(periods, columns...)
}

func sportForms(sports []history.SportForm) *tools.Table {
	type row = history.SportForm
	return tableOf(sports,
		text("sport", func(s row) fitness.Sport { return s.Sport }),
		figure("load_7d", 0, func(s row) *float64 { return &s.WeekLoad }),
		figure("usual_load_7d", 0, func(s row) *float64 { return usualWeek(s.Form) }),
		figure("acwr", 2, func(s row) *float64 { return s.ACWR }),
		text("acwr_flag", func(s row) analysis.Ramp { return s.Ramp() }),
		figure("ctl", 1, func(s row) *float64 { return &s.CTL }),
		figure("tsb", 1, func(s row) *float64 { return &s.TSB }),
	)
}
