package web

import (
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/views"
)

// trainingSpan is the range of a training page that names none.
const trainingSpan = "3m"

// trainingOf reads the range that the address asks for. Without any activity there is none.
func (s *Server) trainingOf(c echo.Context) (t views.Training, err error) {
	ctx, viewer := c.Request().Context(), ownerOf(c)
	if t.Freshness, err = s.History.Freshness(ctx, viewer); err != nil || t.Freshness.LastActivity == nil {
		return t, err
	}
	first, last := *t.Freshness.LastActivity, *t.Freshness.LastActivity
	if c.QueryParam("range") == "all" {
		coverage, err := s.History.Coverage(ctx, viewer)
		if err != nil {
			return t, err
		}
		for _, track := range coverage.Tracks {
			if track.Kind == history.KindActivities && len(track.Days) > 0 {
				first = min(first, track.Days[0].Day)
			}
		}
		last = max(last, coverage.Today)
	}
	t.Period, err = s.periodOr(c, trainingSpan, first, last)
	return t, err
}

// chooseSport reads the sport that the address asks for, and sums up all sports of the range to offer them.
func (s *Server) chooseSport(c echo.Context, t *views.Training) (history.Summary, error) {
	sport, err := optionalSport(c.QueryParams())
	if err != nil {
		return history.Summary{}, err
	}
	if t.Sport = sport; sport != "" {
		t.Period.Also = url.Values{"sport": {string(sport)}}
	}
	all, err := s.History.Summary(c.Request().Context(), ownerOf(c), t.Period.Range, history.Selection{})
	t.Sports = slices.DeleteFunc(fitness.Sports(), func(each fitness.Sport) bool { return each != sport && all.Of(each).Count == 0 })
	return all, err
}

// preferInterval takes an interval that can be drawn, unless the address has chosen one.
func preferInterval(c echo.Context, period *views.Period, interval fitness.Interval) {
	if string(period.Interval) != c.QueryParam("interval") && slices.Contains(period.Intervals, interval) {
		period.Interval = interval
	}
}

func (s *Server) fitnessPage(c echo.Context) (err error) {
	var page views.Fitness
	if page.Training, err = s.trainingOf(c); err != nil {
		return err
	}
	if page.Freshness.LastActivity == nil {
		return s.show(c, views.FitnessPage(page))
	}
	// Fatigue swings within a week, so the finest interval draws it best.
	preferInterval(c, &page.Period, page.Period.Intervals[0])
	page.Period.Each = "has the sum of its load, and the rest as of its last day"
	if _, err := s.chooseSport(c, &page.Training); err != nil {
		return err
	}
	if page.Load, err = s.History.TrainingLoad(c.Request().Context(), ownerOf(c), page.Period.Range, page.Sport); err != nil {
		return err
	}
	return s.show(c, views.FitnessPage(page))
}

func (s *Server) volumePage(c echo.Context) (err error) {
	page := views.Volume{BySport: map[fitness.Sport][]history.VolumePeriod{}}
	if page.Training, err = s.trainingOf(c); err != nil {
		return err
	}
	if page.Freshness.LastActivity == nil {
		return s.show(c, views.VolumePage(page))
	}
	period := &page.Period
	if period.Each = "is the sum of its days in the range"; period.Interval == fitness.Daily {
		preferInterval(c, period, fitness.Weekly)
	}
	// A first week that is cut short would look like a lazy one.
	if period.Span != "" && period.Interval == fitness.Weekly {
		period.From = fitness.Weekly.Start(period.From)
	}
	if page.Summary, err = s.chooseSport(c, &page.Training); err != nil {
		return err
	}
	for _, sport := range page.Sports {
		if page.Sport != "" && sport != page.Sport {
			continue
		}
		own, err := s.History.Summary(c.Request().Context(), ownerOf(c), period.Range, history.Selection{Sport: sport})
		if err != nil {
			return err
		}
		if page.BySport[sport] = own.Periods; page.Sport != "" {
			page.Summary = own
		}
	}
	return s.show(c, views.VolumePage(page))
}

func (s *Server) bestsPage(c echo.Context) (err error) {
	ctx, viewer := c.Request().Context(), ownerOf(c)
	var page views.Bests
	if page.Training, err = s.trainingOf(c); err != nil {
		return err
	}
	if page.Freshness.LastActivity == nil {
		return s.show(c, views.BestsPage(page))
	}
	period := &page.Period
	period.Interval, period.Intervals = fitness.Daily, nil
	if page.Now, err = s.History.BestEfforts(ctx, viewer, period.Range, ""); err != nil {
		return err
	}
	earlier := period.Previous()
	if c.QueryParam("against") == views.AgainstYear {
		earlier, period.Also = period.YearBefore(), url.Values{"against": {views.AgainstYear}}
	}
	if period.Span != "all" {
		page.Earlier = &earlier
		if page.Before, err = s.History.BestEfforts(ctx, viewer, earlier, ""); err != nil {
			return err
		}
	}
	return s.show(c, views.BestsPage(page))
}
