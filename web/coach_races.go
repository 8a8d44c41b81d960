package web

import (
	"net/url"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/views"
)

const racesPath = "/coach/races"

func (s *Server) racesPage(c echo.Context) error {
	return s.showRaces(c, views.Form{Values: url.Values{"priority": {"B"}}})
}

func (s *Server) showRaces(c echo.Context, form views.Form) error {
	races, err := s.Coach.Races(c.Request().Context(), athleteOf(c))
	if err != nil {
		return err
	}
	kinds, err := s.Coach.RaceTypes(c.Request().Context(), athleteOf(c))
	if err != nil {
		return err
	}
	return s.showCoach(c, form, func(waiting coach.Waiting) templ.Component { return views.RacesPage(waiting, races, kinds, form) })
}

func (s *Server) raceOf(c echo.Context) (coach.Race, error) {
	all, err := s.Coach.Races(c.Request().Context(), athleteOf(c))
	return recordOf(c, all, err)
}

func (s *Server) racePage(c echo.Context) error { return s.showRace(c, views.Form{}) }

func (s *Server) showRace(c echo.Context, form views.Form) error {
	race, err := s.raceOf(c)
	if err != nil {
		return err
	}
	kinds, err := s.Coach.RaceTypes(c.Request().Context(), athleteOf(c))
	if err != nil {
		return err
	}
	if form.Values == nil {
		form.Values = url.Values{
			"name": {race.Name}, "date": {race.Day.String()}, "priority": {race.Priority}, "type": {race.Type},
			"duration_days": {numberText(race.DurationDays)}, "target_time": {race.TargetTime}, "url": {race.URL}, "notes": {race.Notes},
		}
		if race.DistanceKm > 0 {
			form.Values.Set("distance_km", views.RaceDistance(isImperial(c)).Text(&race.DistanceKm))
		}
	}
	return s.showForm(c, form, views.RacePage(race, kinds, form))
}

func (s *Server) addRace(c echo.Context) error { return s.saveRace(c, coach.Race{}, s.showRaces) }

func (s *Server) changeRace(c echo.Context) error {
	race, err := s.raceOf(c)
	if err != nil {
		return err
	}
	return s.saveRace(c, race, s.showRace)
}

func (s *Server) saveRace(c echo.Context, old coach.Race, showAgain func(echo.Context, views.Form) error) error {
	f := coachForm{Values: posted(c)}
	race := coach.Race{
		ID: old.ID, Name: f.text("name"), Day: f.date("date"), Priority: f.Get("priority"), Type: f.text("type"),
		DurationDays: f.whole("duration_days"), TargetTime: f.text("target_time"), URL: f.text("url"), Notes: f.text("notes"),
	}
	if km := f.quantity(views.RaceDistance(isImperial(c)), &old.DistanceKm); km != nil {
		race.DistanceKm = *km
	}
	if f.err == nil {
		_, f.err = s.Coach.SaveRace(c.Request().Context(), athleteOf(c), race)
	}
	if f.err != nil {
		return refuseCoach(c, f.err, showAgain)
	}
	return done(c, racesPath, "The race is saved.")
}

func (s *Server) confirmRemoveRace(c echo.Context) error {
	race, err := s.raceOf(c)
	if err != nil {
		return err
	}
	return s.show(c, views.ConfirmPage(views.Confirmation{
		Question: "Remove “" + race.Name + "”?", Consequence: "Your agents stop planning for it. Sessions that are planned already stay.",
		Verb: "Remove", Cancel: racesPath,
	}))
}

func (s *Server) removeRace(c echo.Context) error {
	race, err := s.raceOf(c)
	if err == nil {
		_, err = s.Coach.RemoveRace(c.Request().Context(), athleteOf(c), race.ID)
	}
	if err != nil {
		return err
	}
	return done(c, racesPath, "The race is removed.")
}
