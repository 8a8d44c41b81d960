package history

import (
	"context"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

// Trend is one metric over a range.
type Trend struct {
	fitness.MetricInfo
	// Points has the periods with data, in order.
	Points []Point
	// Days counts the days with data, and Sources names those that counted,
	// the most frequent first.
	Days    int
	Sources []string
}

// Point is a metric's value for a period: the sum of its days for an Amount,
// else their mean.
type Point struct {
	// Start is the period's first day, which may lie before the range.
	Start fitness.Date
	Value float64
	// Days are those of the period and the range that have data.
	Days []fitness.Date
}

// Trends gives each of the metrics over a range, in the order asked.
func (s *Service) Trends(ctx context.Context, viewer Viewer, metrics []fitness.MetricInfo, r Range) ([]Trend, error) {
	names := make([]fitness.Metric, len(metrics))
	for i, info := range metrics {
		names[i] = info.Metric
	}
	days, err := s.db.MetricDays(ctx, viewer.User, names, r.From, r.To)
	if err != nil {
		return nil, err
	}
	trends := make([]Trend, len(metrics))
	for i, info := range metrics {
		trends[i] = trendOf(info, days, r.Interval)
	}
	return trends, nil
}

func trendOf(info fitness.MetricInfo, days []fitness.MetricDay, interval fitness.Interval) Trend {
	trend, sources := Trend{MetricInfo: info}, map[string]int{}
	for _, day := range days {
		if day.Metric != info.Metric {
			continue
		}
		if start := interval.Start(day.Day); len(trend.Points) == 0 || trend.Points[len(trend.Points)-1].Start != start {
			trend.Points = append(trend.Points, Point{Start: start})
		}
		point := &trend.Points[len(trend.Points)-1]
		point.Value, point.Days = point.Value+day.Value, append(point.Days, day.Day)
		trend.Days++
		for _, said := range day.Said {
			if said.Counted {
				sources[said.Source]++
			}
		}
	}
	for i, point := range trend.Points {
		if info.Rule != fitness.Amount {
			trend.Points[i].Value /= float64(len(point.Days))
		}
	}
	trend.Sources = mostFirst(sources)
	return trend
}

// At returns the point of the period that starts on a day, if it has data.
func (t Trend) At(start fitness.Date) (Point, bool) {
	i, found := slices.BinarySearchFunc(t.Points, start, func(p Point, day fitness.Date) int { return int(p.Start - day) })
	if !found {
		return Point{}, false
	}
	return t.Points[i], true
}
