package web

import (
	"cmp"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/views"
)

// startLayout is that of a datetime-local input.
const startLayout = "2006-01-02T15:04"

func (s *Server) newActivityPage(c echo.Context) error {
	return s.showNewActivity(c, views.Form{Values: url.Values{"start": {s.Now().In(userOf(c).Zone()).Add(-time.Hour).Format(startLayout)}}})
}

func (s *Server) showNewActivity(c echo.Context, form views.Form) error {
	return s.showForm(c, form, views.NewActivityPage(form))
}

func (s *Server) addActivity(c echo.Context) error {
	session, err := typedSession(c)
	if err != nil {
		return refuse(c, err, s.showNewActivity)
	}
	id, err := s.Ingest.AddSession(c.Request().Context(), userOf(c).ID, session)
	if err != nil {
		return refuse(c, err, s.showNewActivity)
	}
	return done(c, views.ActivityURL(id), "The session is added.")
}

func typedSession(c echo.Context) (ingest.Session, error) {
	form := posted(c)
	in := ingest.Session{Sport: fitness.Sport(form.Get("sport")), Name: strings.TrimSpace(form.Get("name")), Notes: strings.TrimSpace(form.Get("notes"))}
	var err error
	if in.Start, err = time.ParseInLocation(startLayout, form.Get("start"), userOf(c).Zone()); err != nil {
		return in, fitness.FieldErrorf("start", "Give the day and the time of the start.")
	}
	in.Duration, err = typedDuration(form)
	number := func(name string) *float64 {
		value, failure := optionalNumber(form, name)
		err = cmp.Or(err, failure)
		return value
	}
	typed := typedBy(c, in.Sport)
	in.RPE, in.DistanceM, in.AscentM = number("rpe"), typed.Distance(number("distance")), typed.Height(number("ascent"))
	in.AvgHRBpm, in.AvgPowerW = number("avg_hr"), number("avg_power")
	return in, err
}

// typedDuration reads minutes or h:mm:ss. It refuses 1:30, which may be hours or minutes.
func typedDuration(form url.Values) (time.Duration, error) {
	const yearMinutes = 365 * 24 * 60 // far beyond any session, and within a Duration
	if minutes, _ := optionalNumber(form, "duration"); minutes != nil {
		return fitness.Seconds(math.Round(60 * min(max(*minutes, 0), yearMinutes))), nil
	}
	if duration, err := parseStopwatch(form.Get("duration")); err == nil && strings.Count(form.Get("duration"), ":") == 2 {
		return duration, nil
	}
	return 0, fitness.FieldErrorf("duration", "Write minutes, such as 90, or h:mm:ss, such as 1:30:00.")
}

func typedBy(c echo.Context, sport fitness.Sport) views.Typed {
	return views.Typed{Imperial: userOf(c).Units == account.Imperial, Sport: sport}
}

func optionalNumber(values url.Values, name string) (*float64, error) {
	text := strings.TrimSpace(values.Get(name))
	if text == "" {
		return nil, nil
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return nil, fitness.FieldErrorf(name, "Write a number, with a point for decimals.")
	}
	return &number, nil
}
