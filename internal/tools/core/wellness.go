package core

import (
	"context"
	"slices"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/tools"
)

var defaultWellness = []fitness.Metric{
	fitness.Steps, fitness.ActiveEnergy, fitness.RestingHR, fitness.HRVRMSSD, fitness.HRVSDNN, "spo2_pct",
	fitness.Weight, fitness.BodyFat, fitness.Systolic, fitness.Diastolic,
}

type wellnessInput struct {
	Metrics []fitness.Metric `json:"metrics,omitempty" jsonschema:"Such as steps, resting_hr_bpm, hrv_rmssd_ms, hrv_sdnn_ms, weight_kg; get_data_coverage lists the athlete's. Default: the main ones."`
	rangeInput
}

type wellnessResult struct {
	rangeResult
	Metrics map[fitness.Metric]metricSummary `json:"metrics"`
	// BodyTrend is given when a mass of the body is asked for.
	BodyTrend *tools.Table `json:"body_trend,omitempty"`
}

// metricSummary is about the whole range, not only one page of it.
type metricSummary struct {
	DaysWithData int `json:"days_with_data"`
	// DailyMean is over the days with data; Total is given for an amount.
	DailyMean *float64 `json:"daily_mean,omitempty"`
	Total     *float64 `json:"total,omitempty"`
	Sources   []string `json:"sources,omitempty"`
	// LastDay is the athlete's latest day with this metric, in or out of the range.
	LastDay *fitness.Date `json:"last_day"`
}

func (t toolset) getWellness() tools.Tool {
	return tools.Declare(tools.Spec{
		Name: "get_wellness", Title: "Wellness and body", Toolset: account.Core, Present: true,
		Description: "Daily metrics over any range: steps, energy, resting heart rate, HRV, weight, blood pressure, nutrition and more. " +
			"Over more than a day, amounts are summed and levels averaged. Days without data have no row. " +
			"With weight_kg comes the trend of weight, fat, lean and muscle mass over the range.",
	}, func(ctx context.Context, call tools.Call, in wellnessInput) (tools.Encoded, error) {
		r, err := t.history.Range(viewer(call), in.From, in.To, in.Interval)
		if err != nil {
			return nil, err
		}
		metrics, has, err := t.chooseMetrics(ctx, call, in.Metrics, defaultWellness)
		if err != nil {
			return nil, err
		}
		trends, err := t.history.Trends(ctx, viewer(call), metrics, r)
		if err != nil {
			return nil, err
		}
		summaries, starts := map[fitness.Metric]metricSummary{}, []fitness.Date{}
		for _, trend := range trends {
			summaries[trend.Metric] = summariseTrend(trend, has)
			for _, point := range trend.Points {
				starts = append(starts, point.Start)
			}
		}
		slices.Sort(starts)
		starts = slices.Compact(starts)
		var notes []string
		if len(starts) == 0 {
			notes = append(notes, "No data in this range. This athlete has: "+metricList(has)+".")
		}
		var body []history.BodyChange
		if slices.ContainsFunc(metrics, func(m fitness.MetricInfo) bool { return m.Unit == "kg" || m.Metric == fitness.BodyFat }) && r.From < r.To {
			if body, err = t.history.BodyChanges(ctx, viewer(call), r); err != nil {
				return nil, err
			}
		}
		columns := wellnessColumns(trends, r.Interval)
		return page(in.rangeInput, r, starts, func(head rangeResult, first, end int) wellnessResult {
			return wellnessResult{head.with(tools.NewTable(starts[first:end], columns...), notes...), summaries, bodyTable(body)}
		})
	})
}

func summariseTrend(trend history.Trend, has []history.MetricCoverage) metricSummary {
	summary := metricSummary{DaysWithData: trend.Days, Sources: trend.Sources}
	if i := slices.IndexFunc(has, func(m history.MetricCoverage) bool { return m.Metric == trend.Metric }); i >= 0 {
		summary.LastDay = &has[i].Last
	}
	sum := 0.0
	for _, point := range trend.Points {
		if trend.Rule == fitness.Amount {
			sum += point.Value
		} else {
			sum += point.Value * float64(len(point.Days))
		}
	}
	if trend.Days > 1 {
		summary.DailyMean = tools.Round(new(sum/float64(trend.Days)), max(trend.Decimals, 1))
		if trend.Rule == fitness.Amount {
			summary.Total = tools.Round(&sum, trend.Decimals)
		}
	}
	return summary
}

func wellnessColumns(trends []history.Trend, interval fitness.Interval) []tools.Column[fitness.Date] {
	columns := []tools.Column[fitness.Date]{{Name: "date", Cell: func(start fitness.Date) tools.Cell { return start }}}
	for _, trend := range trends {
		decimals := trend.Decimals
		if interval != fitness.Daily && trend.Rule != fitness.Amount {
			decimals = max(decimals, 1)
		}
		columns = append(columns, figure(string(trend.Metric), decimals, func(start fitness.Date) *float64 {
			if point, found := trend.At(start); found {
				return &point.Value
			}
			return nil
		}))
		// A sum means little without the number of days behind it.
		if interval != fitness.Daily && trend.Rule == fitness.Amount {
			columns = append(columns, tools.Column[fitness.Date]{Name: string(trend.Metric) + "_days", Cell: func(start fitness.Date) tools.Cell {
				if point, found := trend.At(start); found {
					return len(point.Days)
				}
				return nil
			}})
		}
	}
	return columns
}

// bodyTable gives the ends of a straight line through each mass, since single weigh-ins swing with water.
func bodyTable(changes []history.BodyChange) *tools.Table {
	type row = history.BodyChange
	of := func(name string, value func(analysis.Change) float64) tools.Column[row] {
		return figure(name, 2, func(c row) *float64 {
			if c.Change == nil {
				return nil
			}
			return new(value(*c.Change))
		})
	}
	return tableOf(changes,
		text("metric", func(c row) fitness.Metric { return c.Metric }),
		text("trend", func(c row) string { return c.Change.Direction() }),
		of("start_kg", func(c analysis.Change) float64 { return c.Start }),
		of("end_kg", func(c analysis.Change) float64 { return c.End }),
		of("change_kg", func(c analysis.Change) float64 { return c.End - c.Start }),
		of("over_days", func(c analysis.Change) float64 { return float64(c.To - c.From) }),
		of("weigh_ins", func(c analysis.Change) float64 { return float64(c.Days) }),
	)
}
