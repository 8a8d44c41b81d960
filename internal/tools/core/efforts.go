package core

import (
	"cmp"
	"context"
	"slices"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/tools"
)

type effortsInput struct {
	Sport string        `json:"sport,omitempty" jsonschema:"Default: each sport with bests."`
	From  *fitness.Date `json:"from,omitempty" jsonschema:"First local day. Default: 30 days up to the last; give an early one for all time."`
	To    *fitness.Date `json:"to,omitempty" jsonschema:"Last local day, included. Default: today."`
	compareInput
}

type effortsResult struct {
	rangeOf
	Compared *rangeOf                       `json:"compared,omitempty"`
	Sports   map[fitness.Sport]curvesResult `json:"sports"`
	// LeftOut are the sports that did not fit.
	LeftOut       []fitness.Sport `json:"sports_left_out,omitempty"`
	VendorRecords *tools.Table    `json:"vendor_records,omitempty"`
	Note          string          `json:"note,omitempty"`
}

type curvesResult struct {
	Power *tools.Table `json:"power,omitempty"`
	Pace  *tools.Table `json:"pace,omitempty"`
	modelResult
	Compared *modelResult `json:"compared,omitempty"`
}

type modelResult struct {
	Activities       int      `json:"activities"`
	CriticalPowerW   *float64 `json:"critical_power_w,omitempty"`
	ReserveJ         *float64 `json:"w_prime_j,omitempty"`
	CriticalSpeedMps *float64 `json:"critical_speed_mps,omitempty"`
	CriticalPace     string   `json:"critical_pace,omitempty"`
	ReserveM         *float64 `json:"d_prime_m,omitempty"`
	// Critical is "not_enough" when neither could be fitted.
	Critical string `json:"critical,omitempty"`
}

func (t toolset) getBestEfforts() tools.Tool {
	return tools.Declare(tools.Spec{
		Name: "get_best_efforts", Title: "Best efforts", Toolset: account.Core, Present: true,
		Description: "The best power by duration, with W/kg by that day's weight, and the best running and swimming times by distance, each with its activity; " +
			"critical power and speed. A comparison adds the other period's bests and gain_pct, which is positive when better.",
	}, func(ctx context.Context, call tools.Call, in effortsInput) (effortsResult, error) {
		who := viewer(call)
		r, sport, err := t.rangeAndSport(who, in.From, in.To, "", in.Sport)
		if err != nil {
			return effortsResult{}, err
		}
		other, err := in.other(r)
		if err != nil {
			return effortsResult{}, err
		}
		ours, err := t.history.BestEfforts(ctx, who, r, sport)
		if err != nil {
			return effortsResult{}, err
		}
		head := effortsResult{rangeOf: rangeOf{r.From, r.To}}
		var theirs []history.Curves
		if other != nil {
			head.Compared = &rangeOf{other.From, other.To}
			if theirs, err = t.history.BestEfforts(ctx, who, *other, sport); err != nil {
				return effortsResult{}, err
			}
		}
		records, err := t.history.Facts(ctx, who, fitness.TopicRecord, r.From, r.To)
		if err != nil {
			return effortsResult{}, err
		}
		return fitEfforts(head, ours, theirs, records), nil
	})
}

func curvesOf(all []history.Curves, sport fitness.Sport) history.Curves {
	if i := slices.IndexFunc(all, func(c history.Curves) bool { return c.Sport == sport }); i >= 0 {
		return all[i]
	}
	return history.Curves{Sport: sport}
}

// fitEfforts gives the room to the sports first, and what is left to the vendors' newest records.
func fitEfforts(head effortsResult, ours, theirs []history.Curves, records []fitness.Fact) effortsResult {
	sports := slices.DeleteFunc(fitness.Sports(), func(s fitness.Sport) bool { return curvesOf(ours, s).Activities+curvesOf(theirs, s).Activities == 0 })
	result := tools.Fit(tools.DefaultBytes, min(1, len(sports)), len(sports), func(n int) effortsResult {
		result := head
		result.Sports, result.LeftOut = map[fitness.Sport]curvesResult{}, sports[n:]
		for _, sport := range sports[:n] {
			now, was := curvesOf(ours, sport), curvesOf(theirs, sport)
			curves := curvesResult{Power: powerTable(now, was), Pace: paceTable(now, was), modelResult: modelOf(now)}
			if head.Compared != nil {
				curves.Compared = new(modelOf(was))
			}
			result.Sports[sport] = curves
		}
		switch {
		case len(sports) == 0:
			result.Note = "Not enough data: no activity in this range has power, or a running or swimming distance. Try a longer range."
		case n < len(sports):
			result.Note = "Ask for each sport that was left out by name."
		}
		if slices.ContainsFunc(slices.Concat(ours, theirs), func(c history.Curves) bool { return c.CriticalPower != nil || c.CriticalSpeed != nil }) {
			result.Note = joinNotes(result.Note, "Critical power and speed read too low unless the bests of 2 to 20 minutes were all out.")
		}
		return result
	})
	return tools.Fit(tools.DefaultBytes, 0, len(records), func(n int) effortsResult {
		type row = fitness.Fact
		result := result
		result.VendorRecords = tableOf(records[len(records)-n:],
			text("record", func(f row) string { return f.Name }), figure("value", 1, func(f row) *float64 { return f.Value }), text("unit", func(f row) string { return f.Unit }),
			text("date", func(f row) string { return f.Day.String() }), text("source", func(f row) string { return fitness.ProviderName(f.Provider) }))
		if n > 0 && n < len(records) {
			result.Note = joinNotes(result.Note, "Only the newest vendor_records fit.")
		}
		return result
	})
}

func modelOf(c history.Curves) modelResult {
	m := modelResult{Activities: c.Activities}
	if fit := c.CriticalPower; fit != nil {
		m.CriticalPowerW, m.ReserveJ = tools.Round(&fit.Rate, 0), tools.Round(&fit.Reserve, 0)
	}
	if fit := c.CriticalSpeed; fit != nil {
		m.CriticalSpeedMps, m.CriticalPace, m.ReserveM = tools.Round(&fit.Rate, 2), paceText(c.Sport, &fit.Rate), tools.Round(&fit.Reserve, 0)
	}
	if c.CriticalPower == nil && c.CriticalSpeed == nil {
		m.Critical = "not_enough"
	}
	return m
}

// rivals are the bests of two periods over one duration or distance. Either may be nil.
type rivals struct {
	over     float64
	now, was *history.Record
}

func pairUp(now, was []history.Record) []rivals {
	var rows []rivals
	for _, record := range now {
		rows = append(rows, rivals{over: record.Over, now: &record})
	}
	for _, record := range was {
		i, found := slices.BinarySearchFunc(rows, record.Over, func(r rivals, over float64) int { return cmp.Compare(r.over, over) })
		if !found {
			rows = slices.Insert(rows, i, rivals{over: record.Over})
		}
		rows[i].was = &record
	}
	return rows
}

// rivalColumns has the columns for each period's record, and then the activity behind it.
func rivalColumns(over string, own ...tools.Column[history.Record]) []tools.Column[rivals] {
	own = append(own, text("date", func(r history.Record) string { return r.Day.String() }), text("id", func(r history.Record) string { return r.ActivityID }))
	columns := []tools.Column[rivals]{figure(over, 0, func(r rivals) *float64 { return &r.over })}
	for _, prefix := range []string{"", "compared_"} {
		for _, column := range own {
			columns = append(columns, tools.Column[rivals]{Name: prefix + column.Name, Cell: func(r rivals) tools.Cell {
				record := r.now
				if prefix != "" {
					record = r.was
				}
				if record == nil {
					return nil
				}
				return column.Cell(*record)
			}})
		}
	}
	return columns
}

func gain(name string, value func(history.Record) *float64) tools.Column[rivals] {
	return figure(name, 1, func(r rivals) *float64 {
		if r.now == nil || r.was == nil {
			return nil
		}
		return changePct(value(*r.now), value(*r.was))
	})
}

func powerTable(now, was history.Curves) *tools.Table {
	watts, perKg := func(r history.Record) *float64 { return &r.Value }, func(r history.Record) *float64 { return r.WattsPerKg }
	columns := rivalColumns("duration_s", figure("power_w", 0, watts), figure("w_per_kg", 2, perKg))
	return tableOf(pairUp(now.Power, was.Power), append(columns, gain("gain_pct", watts), gain("w_per_kg_gain_pct", perKg))...)
}

func paceTable(now, was history.Curves) *tools.Table {
	speed := func(r history.Record) *float64 { return new(r.Over / r.Value) }
	columns := rivalColumns("distance_m", figure("time_s", 0, func(r history.Record) *float64 { return &r.Value }),
		text("pace", func(r history.Record) string { return paceText(now.Sport, speed(r)) }))
	return tableOf(pairUp(now.Pace, was.Pace), append(columns, gain("gain_pct", speed))...)
}
