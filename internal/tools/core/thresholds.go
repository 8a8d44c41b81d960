package core

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/tools"
)

type thresholdsResult struct {
	Date       fitness.Date `json:"date"`
	Thresholds tools.Table  `json:"thresholds"`
	Zones      *tools.Table `json:"zones,omitempty"`
	Checks     *tools.Table `json:"against_recent_efforts,omitempty"`
	EditAt     string       `json:"edit_at"`
	Note       string       `json:"note,omitempty"`
}

func (t toolset) getThresholds() tools.Tool {
	return tools.Declare(tools.Spec{
		Name: "get_thresholds", Title: "Thresholds and zones", Toolset: account.Core, Present: true,
		Description: fmt.Sprintf("The thresholds and zones in force on a day, by sport (all: any sport without its own), with their source, date and the sources that disagree; "+
			"and whether they still fit the best efforts of the last %d days. Efforts can prove a threshold too_low; not_reached may only mean that none was all out.", analysis.CheckDays),
	}, func(ctx context.Context, call tools.Call, in dayInput) (thresholdsResult, error) {
		who := viewer(call)
		all, err := t.history.Thresholds(ctx, who, *cmp.Or(in.Date, new(t.history.Today(who))))
		if err != nil {
			return thresholdsResult{}, err
		}
		return tools.Fit(tools.DefaultBytes, 1, len(all.Sports), func(n int) thresholdsResult {
			result := thresholdsResult{
				Date: all.Day, Thresholds: heldTable(all.Sports[:n]), Zones: zonesTable(all.Sports[:n]), Checks: checkTable(all.Checks), EditAt: call.SiteURL + "/thresholds",
			}
			if len(result.Thresholds.Rows) == 0 {
				result.Note = fmt.Sprintf("Not enough data: no threshold is known, and an estimate needs %d activities with a sustained effort. The athlete can set them at edit_at.", analysis.LeastEfforts)
			}
			if n < len(all.Sports) {
				result.Note = fmt.Sprintf("%d less common sports did not fit; edit_at shows them.", len(all.Sports)-n)
			}
			return result
		}), nil
	})
}

func thresholdValue(kind fitness.ThresholdKind, value *float64) tools.Cell {
	info, _ := kind.Info()
	return tools.Number(value, info.Decimals)
}

func thresholdPace(kind fitness.ThresholdKind, sport fitness.Sport, value *float64) string {
	if kind != fitness.ThresholdSpeed {
		return ""
	}
	return paceText(sport, value)
}

func heldTable(sports []history.SportThresholds) tools.Table {
	type row struct {
		of fitness.Sport
		analysis.Held
	}
	var rows []row
	for _, sport := range sports {
		for _, held := range sport.Held {
			rows = append(rows, row{sport.Sport, held})
		}
	}
	return tools.NewTable(rows,
		text("sport", func(r row) fitness.Sport { return cmp.Or(r.of, allSports) }),
		text("kind", func(r row) fitness.ThresholdKind { return r.Kind }),
		tools.Column[row]{Name: "value", Cell: func(r row) tools.Cell { return thresholdValue(r.Kind, &r.Value) }},
		text("pace", func(r row) string { return thresholdPace(r.Kind, r.of, &r.Value) }),
		text("source", func(r row) string { return r.Source() }),
		text("date", func(r row) string { return r.Day.String() }),
		text("caveat", func(r row) string {
			if r.Assumed {
				return "first known after this day"
			}
			return ""
		}),
		text("disagreeing", func(r row) string {
			var others []string
			for _, other := range r.Others {
				others = append(others, fmt.Sprintf("%s: %v on %s", other.Source(), thresholdValue(r.Kind, &other.Value), other.Day))
			}
			return strings.Join(others, "; ")
		}),
	)
}

// zonesTable leaves out a sport's zones where they are those of all sports.
func zonesTable(sports []history.SportThresholds) *tools.Table {
	type row struct {
		sport fitness.Sport
		analysis.Zones
	}
	var rows []row
	for _, sport := range sports {
		for _, zones := range sport.Zones {
			same := func(z analysis.Zones) bool { return z.Channel == zones.Channel && slices.Equal(z.Floors, zones.Floors) }
			if sport.Sport == "" || !slices.ContainsFunc(sports[0].Zones, same) {
				rows = append(rows, row{sport.Sport, zones})
			}
		}
	}
	return tableOf(rows,
		text("sport", func(r row) fitness.Sport { return cmp.Or(r.sport, allSports) }),
		text("channel", func(r row) fitness.Channel { return r.Channel }),
		tools.Column[row]{Name: "zones_from", Cell: func(r row) tools.Cell { return append([]float64{0}, r.Floors...) }},
		text("zone_2_up_from_pace", func(r row) string {
			var paces []string
			for i := 0; i < len(r.Floors) && r.Channel == fitness.Speed; i++ {
				paces = append(paces, paceText(r.sport, &r.Floors[i]))
			}
			return strings.Join(paces, " ")
		}),
		text("based_on", func(r row) string { return cmp.Or(string(r.Basis), "own zones") }),
		text("source", func(r row) string { return r.Source }),
	)
}

func checkTable(checks []analysis.Check) *tools.Table {
	type row = analysis.Check
	return tableOf(checks,
		text("sport", func(c row) fitness.Sport { return cmp.Or(c.Sport, allSports) }),
		text("kind", func(c row) fitness.ThresholdKind { return c.Kind }),
		text("verdict", func(c row) analysis.Fit { return c.Fit }),
		tools.Column[row]{Name: "in_force", Cell: func(c row) tools.Cell { return thresholdValue(c.Kind, c.Held) }},
		tools.Column[row]{Name: "efforts_show", Cell: func(c row) tools.Cell { return thresholdValue(c.Kind, c.Shown) }},
		text("efforts_show_pace", func(c row) string { return thresholdPace(c.Kind, c.Sport, c.Shown) }),
		figure("difference_pct", 1, func(c row) *float64 { return changePct(c.Shown, c.Held) }),
		count("activities", func(c row) int { return c.Efforts }),
		text("id", func(c row) string { return c.ActivityID }),
		text("date", func(c row) string {
			if c.Shown == nil {
				return ""
			}
			return c.Day.String()
		}),
	)
}
