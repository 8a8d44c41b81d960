package web

import (
	"context"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/views"
)

// weighInDays is the most days whose weigh-ins a page lists.
const weighInDays = 366

// addWeighIns lists those of the page's range. A span runs on to today, since
// it may end with the latest weigh-in that counts and so miss an excluded one.
func (s *Server) addWeighIns(c echo.Context, page *views.Trends) (err error) {
	from, to := max(page.Period.From, page.Period.To-weighInDays+1), page.Period.To
	page.WeighInsCut = from > page.Period.From
	if page.Period.Span != "" || page.Period.Path == "" {
		to = s.History.Today(ownerOf(c)) + 1
	}
	page.WeighIns, err = s.History.WeighIns(c.Request().Context(), ownerOf(c), from, to)
	return err
}

func (s *Server) excludeWeighIn(c echo.Context) error {
	return changeWeighIn(c, s.Ingest.ExcludeWeighIn, "The weigh-in is excluded.")
}

func (s *Server) includeWeighIn(c echo.Context) error {
	return changeWeighIn(c, s.Ingest.IncludeWeighIn, "The weigh-in counts again.")
}

func changeWeighIn(c echo.Context, change func(context.Context, fitness.UserID, time.Time) error, message string) error {
	at, err := time.Parse(time.RFC3339, posted(c).Get("at"))
	if err != nil {
		return fitness.FieldErrorf("at", "Choose a weigh-in from the list.")
	}
	if err := change(c.Request().Context(), userOf(c).ID, at); err != nil {
		return err
	}
	return done(c, views.WeighInsURL(at), message)
}
