package web

import (
	"cmp"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/views"
)

func (s *Server) wellnessPage(c echo.Context) error {
	page, err := s.trendsOf(c, fitness.KindMovement, fitness.KindVitals, fitness.KindNutrition)
	if err != nil {
		return err
	}
	return s.show(c, views.WellnessPage(page))
}

func (s *Server) bodyPage(c echo.Context) error {
	page, err := s.trendsOf(c, fitness.KindBody)
	if err == nil {
		err = s.addWeighIns(c, &page)
	}
	if err != nil {
		return err
	}
	return s.show(c, views.BodyPage(page))
}

func (s *Server) trendsOf(c echo.Context, kinds ...fitness.Kind) (page views.Trends, err error) {
	ctx := c.Request().Context()
	metrics, err := s.History.Metrics(ctx, ownerOf(c))
	if err != nil {
		return page, err
	}
	if metrics = slices.DeleteFunc(metrics, func(m history.MetricCoverage) bool { return !slices.Contains(kinds, m.Kind) }); len(metrics) == 0 {
		return page, nil
	}
	first, last, infos := metrics[0].First, metrics[0].Last, make([]fitness.MetricInfo, len(metrics))
	for i, metric := range metrics {
		first, last, infos[i] = min(first, metric.First), max(last, metric.Last), metric.MetricInfo
	}
	if page.Period, err = s.periodOf(c, first, last); err != nil {
		return page, err
	}
	trends, err := s.History.Trends(ctx, ownerOf(c), infos, page.Period.Range)
	if err != nil {
		return page, err
	}
	for i, trend := range trends {
		if trend.Days > 0 {
			page.Trends = append(page.Trends, trend)
		} else {
			page.Outside = append(page.Outside, metrics[i])
		}
	}
	return page, nil
}

// A trend has up to usualPoints unless more are asked for, and never over mostPoints.
const usualPoints, mostPoints = 100, 400

// periodOf reads the range that the address asks for, of data that lies between
// first and last. A span that would be empty ends with the latest data.
func (s *Server) periodOf(c echo.Context, first, last fitness.Date) (views.Period, error) {
	return s.periodOr(c, views.Spans()[0].Name, first, last)
}

// periodOr is periodOf with the name of the span for an address that has none.
func (s *Server) periodOr(c echo.Context, usual string, first, last fitness.Date) (views.Period, error) {
	from, fromErr := optionalDate(c.QueryParams(), "from")
	to, toErr := optionalDate(c.QueryParams(), "to")
	if err := cmp.Or(fromErr, toErr); err != nil {
		return views.Period{}, err
	}
	period := views.Period{Path: c.Path()}
	if from == nil && to == nil {
		spans, today := views.Spans(), s.History.Today(ownerOf(c))
		span := spans[max(0, slices.IndexFunc(spans, func(span views.Span) bool { return span.Name == cmp.Or(c.QueryParam("range"), usual) }))]
		period.Span, from, to = span.Name, &first, &last
		if days := fitness.Date(span.Days); days > 0 {
			// A traveller's latest day can be tomorrow at home.
			if period.Earlier = last <= today-days; !period.Earlier && last != today+1 {
				to = &today
			}
			from = new(*to - days + 1)
		}
	}
	var err error
	if period.Range, err = s.History.Range(ownerOf(c), from, to, ""); err != nil {
		return views.Period{}, err
	}
	period.Interval, period.Intervals = intervalsFor(int(period.To-period.From) + 1)
	if len(period.Intervals) == 0 {
		return views.Period{}, fitness.Errorf(fitness.Invalid, "That range is too long to draw. Choose a shorter one.")
	}
	if asked := fitness.Interval(c.QueryParam("interval")); slices.Contains(period.Intervals, asked) {
		period.Interval = asked
	}
	return period, nil
}

// intervalsFor gives the usual interval for a number of days, and all that can be drawn.
func intervalsFor(days int) (usual fitness.Interval, possible []fitness.Interval) {
	lengths := []int{1, 7, 30, 365}
	for i, interval := range []fitness.Interval{fitness.Daily, fitness.Weekly, fitness.Monthly, fitness.Yearly} {
		points := days / lengths[i]
		if points >= 1 && points <= mostPoints {
			possible = append(possible, interval)
		}
		// Months are kept for longer, since a few years make a poor picture.
		if usual == "" && (points <= usualPoints || interval == fitness.Monthly && points <= mostPoints) {
			usual = interval
		}
	}
	return cmp.Or(usual, fitness.Yearly), possible
}
