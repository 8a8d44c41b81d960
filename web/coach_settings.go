package web

import (
	"cmp"
	"math"
	"net/http"
	"net/url"
	"strconv"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/ical"
	"github.com/musette/musette/views"
)

const coachSettingsPath = "/coach/settings"

func (s *Server) coachSettingsPage(c echo.Context) error { return s.showCoachSettings(c, views.Form{}) }

func (s *Server) showCoachSettings(c echo.Context, form views.Form) error {
	ctx, who := c.Request().Context(), athleteOf(c)
	safety, err := s.Coach.Safety(ctx, who)
	since, sinceErr := s.Coach.CalendarSince(ctx, who)
	if err := cmp.Or(err, sinceErr); err != nil {
		return err
	}
	if form.Values == nil {
		form.Values = url.Values{
			"danger_acwr": {numberText(safety.DangerACWR)}, "max_consecutive_hard_days": {numberText(safety.MaxHardDays)},
			"easy_days_after_race": {strconv.Itoa(safety.EasyDaysAfterRace)}, "max_weekly_increase_pct": {numberText(safety.MaxIncreasePct)},
			"session_spike_pct": {numberText(safety.SpikePct)}, "max_ride_gust_kmh": {views.GustLimit(isImperial(c)).Text(new(float64(safety.MaxGustKmh)))},
		}
		tickIf(form.Values, "block_overload", safety.BlockOverload)
		tickIf(form.Values, "block_poor_sleep", safety.BlockPoorSleep)
	}
	return s.showCoach(c, form, func(waiting coach.Waiting) templ.Component { return views.CoachSettingsPage(waiting, since, form) })
}

func (s *Server) saveSafety(c echo.Context) error {
	old, err := s.Coach.Safety(c.Request().Context(), athleteOf(c))
	if err != nil {
		return err
	}
	f := coachForm{Values: posted(c)}
	for _, name := range []string{"easy_days_after_race", "max_ride_gust_kmh"} {
		if f.text(name) == "" {
			f.fail(fitness.FieldErrorf(name, "Give a number."))
		}
	}
	wanted := coach.Safety{
		BlockOverload: ticked(f.Values, "block_overload"), BlockPoorSleep: ticked(f.Values, "block_poor_sleep"), DangerACWR: f.number("danger_acwr"),
		MaxHardDays: f.whole("max_consecutive_hard_days"), EasyDaysAfterRace: f.whole("easy_days_after_race"),
		MaxIncreasePct: f.whole("max_weekly_increase_pct"), SpikePct: f.whole("session_spike_pct"),
	}
	if gust := f.quantity(views.GustLimit(isImperial(c)), new(float64(old.MaxGustKmh))); f.err == nil {
		wanted.MaxGustKmh = int(math.Round(*gust))
		_, f.err = s.Coach.SetSafety(c.Request().Context(), athleteOf(c), wanted)
	}
	if f.err != nil {
		return refuseCoach(c, f.err, s.showCoachSettings)
	}
	return done(c, coachSettingsPath, "Your safety settings are saved.")
}

// renewCalendar shows the address in its own reply, as createKey does a key.
func (s *Server) renewCalendar(c echo.Context) error {
	if isRepeat(c) {
		return failed(c, coachSettingsPath, fitness.Errorf(fitness.Conflict,
			"This form was already used, so no new address was made. An address is shown only once: if you did not copy it, renew it below."))
	}
	path, err := s.Coach.RenewCalendar(c.Request().Context(), athleteOf(c))
	if err != nil {
		return err
	}
	markDone(c)
	return s.show(c, views.CalendarAddressPage(s.baseURL(c)+path))
}

func (s *Server) confirmEndCalendar(c echo.Context) error {
	return s.show(c, views.ConfirmPage(views.Confirmation{
		Question: "Turn the calendar feed off?", Verb: "Turn off", Cancel: coachSettingsPath,
		Consequence: "Its address stops working at once. A calendar app may keep the sessions that it has, until you remove the feed there.",
	}))
}

func (s *Server) endCalendar(c echo.Context) error {
	if err := s.Coach.EndCalendar(c.Request().Context(), athleteOf(c)); err != nil {
		return err
	}
	return done(c, coachSettingsPath, "The calendar feed is off.")
}

// calendarFeed serves the plan to whoever has its address.
func (s *Server) calendarFeed(c echo.Context) error {
	feed, err := s.Coach.Calendar(c.Request().Context(), c.Param("token"))
	if err != nil {
		return err
	}
	return c.Blob(http.StatusOK, ical.ContentType, feed)
}

func (s *Server) outsidePage(c echo.Context) error {
	outside, err := s.Coach.Outside(c.Request().Context())
	if err != nil {
		return err
	}
	form := views.Form{Values: url.Values{}}
	tickIf(form.Values, "weather", outside.Weather)
	tickIf(form.Values, "research", outside.Research)
	return s.show(c, views.OutsidePage(form))
}

func (s *Server) saveOutside(c echo.Context) error {
	wanted := coach.Outside{Weather: ticked(posted(c), "weather"), Research: ticked(posted(c), "research")}
	if err := s.Coach.SetOutside(c.Request().Context(), userOf(c), wanted); err != nil {
		return err
	}
	on := map[bool]string{true: "on", false: "off"}
	if err := s.Accounts.NoteSettings(c.Request().Context(), userOf(c), "the coach's switches: weather "+on[wanted.Weather]+", research "+on[wanted.Research]); err != nil {
		return err
	}
	return done(c, "/admin/coach", "Saved. It holds from the next request.")
}
