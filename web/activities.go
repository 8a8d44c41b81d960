package web

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/views"
)

const activitiesPerPage = 30

// ownerOf is the signed-in user as a reader of their own history, who may see
// all of it.
func ownerOf(c echo.Context) history.Viewer {
	user := userOf(c)
	return history.Viewer{User: user.ID, Zone: user.Zone(), Location: true}
}

func (s *Server) activitiesPage(c echo.Context) error {
	page := views.Activities{Filter: views.Form{Values: c.QueryParams()}}
	query, err := activityQuery(c.QueryParams())
	if err == nil {
		page.Page, err = s.History.Activities(c.Request().Context(), ownerOf(c), query)
	}
	if fitness.Is(err, fitness.Invalid) {
		page.Filter.Err = fitness.AsError(err)
	} else if err != nil {
		return err
	}
	return s.showForm(c, page.Filter, views.ActivitiesPage(page))
}

func activityQuery(values url.Values) (history.Query, error) {
	from, fromErr := optionalDate(values, "from")
	to, toErr := optionalDate(values, "to")
	sport, sportErr := optionalSport(values)
	return history.Query{
		Filter: history.Filter{From: from, To: to, Sport: sport, Search: values.Get("search")},
		Order:  history.Order(values.Get("sort")), Cursor: values.Get("cursor"), Limit: activitiesPerPage,
	}, cmp.Or(sportErr, fromErr, toErr)
}

func optionalSport(values url.Values) (fitness.Sport, error) {
	sport := fitness.Sport(values.Get("sport"))
	if sport != "" && !slices.Contains(fitness.Sports(), sport) {
		return "", fitness.FieldErrorf("sport", "Choose a sport from the list.")
	}
	return sport, nil
}

func optionalDate(values url.Values, name string) (*fitness.Date, error) {
	if values.Get(name) == "" {
		return nil, nil
	}
	date, err := fitness.ParseDate(values.Get(name))
	if err != nil {
		return nil, fitness.FieldErrorf(name, "%s", err)
	}
	return &date, nil
}
