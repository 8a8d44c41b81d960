package web

import (
	"cmp"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/doctor"
	"github.com/musette/musette/views"
)

// setUpTime is how long a link back to /start belongs to the same set-up.
const setUpTime = 30 * time.Minute

func (s *Server) startPage(c echo.Context) error {
	page := views.Start{ServerAddress: s.serverAddress(c), Agent: c.QueryParam("agent"), Since: s.setUpBegan(c)}
	if _, ok := signedIn(c); ok {
		if err := s.addProgress(c, &page); err != nil {
			return err
		}
	}
	return s.show(c, views.StartPage(page))
}

func (s *Server) serverAddress(c echo.Context) views.ServerAddress {
	return views.ServerAddress{BaseURL: s.baseURL(c), Reach: doctor.ReachOf(s.PublicURL), Port: cmp.Or(s.Port, "8080")}
}

// setUpBegan is the moment from which a first call counts as this set-up's. An
// open page keeps its moment for good; a bookmark must not bring an old one back.
func (s *Server) setUpBegan(c echo.Context) time.Time {
	now := s.Now()
	micros, err := strconv.ParseInt(c.QueryParam("since"), 10, 64)
	since := time.UnixMicro(micros)
	if err != nil || !isPoll(c) && (since.After(now) || now.Sub(since) > setUpTime) {
		return now
	}
	return since
}

func (s *Server) addProgress(c echo.Context, page *views.Start) error {
	ctx, user := c.Request().Context(), userOf(c)
	latest, found, err := s.Accounts.ConnectedSince(ctx, user, page.Since)
	if found {
		page.Connected = &latest
	}
	if err != nil || isPoll(c) {
		return err
	}
	grants, err := s.Accounts.Grants(ctx, user)
	if err != nil {
		return err
	}
	for _, grant := range grants {
		if grant.ConnectedAt != nil && grant.ConnectedAt.Before(page.Since) && !grant.Expired(s.Now()) {
			page.Earlier = append(page.Earlier, grant)
		}
	}
	coverage, err := s.History.Coverage(ctx, ownerOf(c))
	page.NoData = len(coverage.Tracks) == 0
	return err
}
