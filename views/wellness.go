package views

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
)

// Trends is what WellnessPage and BodyPage show.
type Trends struct {
	Period Period
	// Trends have data in the period; Outside are the metrics that have it only elsewhere.
	Trends  []history.Trend
	Outside []history.MetricCoverage
	// WeighIns are for BodyPage. WeighInsCut says that they are only the range's last year.
	WeighIns    []history.WeighIn
	WeighInsCut bool
}

func (t Trends) of(kind fitness.Kind) []history.Trend {
	return slices.DeleteFunc(slices.Clone(t.Trends), func(trend history.Trend) bool { return trend.Kind != kind })
}

// dailyMean is an interval's value for one day, or nil. A sum would make a week
// with missing days look like a lazy one.
func dailyMean(trend history.Trend, start fitness.Date) *float64 {
	point, ok := trend.At(start)
	if !ok {
		return nil
	}
	return new(point.Value / float64(either(trend.Rule == fitness.Amount, len(point.Days), 1)))
}

func (p Period) trendPlot(ctx context.Context, trend history.Trend) plot {
	u, starts := metricUnit(ctx, trend.MetricInfo), p.starts()
	chart := p.frame(starts, func(start fitness.Date) string { return u.text(dailyMean(trend, start)) })
	shown, sum := make([]float64, len(starts)), 0.0
	for i, start := range starts {
		shown[i] = math.NaN()
		if value := dailyMean(trend, start); value != nil {
			point, _ := trend.At(start)
			shown[i], sum = u.convert(*value), sum+*value*float64(len(point.Days))
		}
	}
	chart.drawSlots(shown, u, trend.Rule == fitness.Amount)
	chart.Name, chart.Label, chart.Symbol = string(trend.Metric), trend.Label, u.Symbol
	chart.Summary = "Average " + u.text(new(sum/float64(trend.Days))) + either(trend.Rule == fitness.Amount, " a day", "")
	if trend.Rule != fitness.Amount && p.Interval == fitness.Daily {
		chart.Summary += ", latest " + u.text(&trend.Points[len(trend.Points)-1].Value)
	}
	chart.Summary += fmt.Sprintf(" · %s of %s · %s", grouped(trend.Days), counted(p.days(), "day", "days"), strings.Join(trend.Sources, ", "))
	return chart
}

// trendRows has the intervals in which any of the trends has data, the latest first.
func (p Period) trendRows(ctx context.Context, trends []history.Trend) (rows []readingRow) {
	units := make([]unit, len(trends))
	for i, trend := range trends {
		units[i] = metricUnit(ctx, trend.MetricInfo)
	}
	for _, start := range slices.Backward(p.starts()) {
		slot := p.slot(start)
		row := readingRow{Title: slot.Label, URL: slot.URL}
		for i, trend := range trends {
			row.Readings = append(row.Readings, units[i].reading(trend.Label, dailyMean(trend, start)))
		}
		if len(measured(row.Readings)) > 0 {
			rows = append(rows, row)
		}
	}
	return rows
}
