package web

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/views"
)

// thresholdsPage shows the day that ?date= names, or else today. The address may fill in the form.
func (s *Server) thresholdsPage(c echo.Context) error {
	query := c.QueryParams()
	return s.showThresholds(c, views.Form{Values: url.Values{
		"kind": query["kind"], "sport": query["sport"], "value": query["value"], "day": {cmp.Or(query.Get("date"), s.History.Today(ownerOf(c)).String())},
	}})
}

func (s *Server) showThresholds(c echo.Context, form views.Form) error {
	date, err := optionalDate(c.QueryParams(), "date")
	if err != nil {
		return err
	}
	all, err := s.History.Thresholds(c.Request().Context(), ownerOf(c), *cmp.Or(date, new(s.History.Today(ownerOf(c)))))
	if err != nil {
		return err
	}
	return s.showForm(c, form, views.ThresholdsPage(views.Thresholds{Thresholds: all, Form: form}))
}

// thresholdKey reads a threshold but for its value.
func thresholdKey(values url.Values) (fitness.Threshold, error) {
	day, err := fitness.ParseDate(values.Get("day"))
	if err != nil {
		err = fitness.FieldErrorf("day", "%s", err)
	}
	return fitness.Threshold{Kind: fitness.ThresholdKind(values.Get("kind")), Sport: fitness.Sport(values.Get("sport")), Day: day}.Filed(), err
}

func (s *Server) setThreshold(c echo.Context) error {
	t, err := thresholdKey(posted(c))
	if err != nil {
		return refuse(c, err, s.showThresholds)
	}
	// A value that cannot be read stays 0, which is refused after the other fields are checked.
	typed := typedBy(c, t.Sport)
	if t.Kind == fitness.ThresholdSpeed {
		if pace, err := parseStopwatch(posted(c).Get("value")); err == nil {
			t.Value = typed.Threshold(t.Kind, pace.Seconds())
		}
	} else if number, _ := optionalNumber(posted(c), "value"); number != nil {
		t.Value = typed.Threshold(t.Kind, *number)
	}
	if err = s.Ingest.SetThreshold(c.Request().Context(), userOf(c).ID, t); err == nil {
		return done(c, "/thresholds", "The threshold is saved, and your activities are scored with it.")
	}
	if fitness.AsError(err).Field == "value" {
		err = fitness.FieldErrorf("value", "%s", typed.ThresholdAdvice(t.Kind))
	}
	return refuse(c, err, s.showThresholds)
}

// ownThreshold finds the one of the athlete's own thresholds that values name.
func (s *Server) ownThreshold(c echo.Context, values url.Values) (fitness.Threshold, error) {
	key, err := thresholdKey(values)
	if err != nil {
		return key, err
	}
	all, err := s.History.Thresholds(c.Request().Context(), ownerOf(c), key.Day)
	if err != nil {
		return key, err
	}
	i := slices.IndexFunc(all.Own, func(t fitness.Threshold) bool { return t.Kind == key.Kind && t.Sport == key.Sport && t.Day == key.Day })
	if i < 0 {
		return key, fitness.Errorf(fitness.NotFound, "You have no such threshold. It may have been removed already.")
	}
	return all.Own[i], nil
}

func (s *Server) confirmRemoveThreshold(c echo.Context) error {
	t, err := s.ownThreshold(c, c.QueryParams())
	if err != nil {
		return err
	}
	return s.show(c, views.RemoveThresholdPage(t))
}

func (s *Server) removeThreshold(c echo.Context) error {
	t, err := s.ownThreshold(c, posted(c))
	if err == nil {
		err = s.Ingest.RemoveThreshold(c.Request().Context(), userOf(c).ID, t)
	}
	if err != nil {
		return err
	}
	return done(c, "/thresholds", "The threshold is removed.")
}
