package web

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/views"
)

// wizardStep reads ?step, which counts from 1.
func wizardStep(c echo.Context) (int, error) {
	if c.QueryParam("step") == "" {
		return views.StepAims, nil
	}
	step, err := strconv.Atoi(c.QueryParam("step"))
	if err != nil || step < views.StepAims || step > views.StepLife {
		return 0, echo.ErrNotFound
	}
	return step, nil
}

func (s *Server) wizardPage(c echo.Context) error { return s.showWizard(c, views.Form{}) }

func (s *Server) showWizard(c echo.Context, form views.Form) error {
	step, err := wizardStep(c)
	if err != nil {
		return err
	}
	setup, err := s.Coach.Setup(c.Request().Context(), athleteOf(c))
	if err != nil {
		return err
	}
	if form.Values == nil {
		form.Values = wizardValues(setup, isImperial(c))
	}
	return s.showForm(c, form, views.WizardPage(step, setup, form))
}

func wizardValues(setup coach.Setup, imperial bool) url.Values {
	p := setup.Profile
	values := url.Values{
		"name": {p.Name}, "birth_year": {numberText(p.BirthYear)}, "persona": {p.Preferences.Persona}, "sports": p.Preferences.Sports,
		"goals": {strings.Join(p.Preferences.Goals, "\n")}, "weekly_hours": {numberText(p.Preferences.WeeklyHours)},
		"blocked_days": p.Life.BlockedDays, "work_schedule": {p.Life.WorkSchedule}, "equipment": {strings.Join(p.Preferences.Equipment, "\n")},
		"pool_length_m": {numberText(p.Swimming.PoolLengthM)}, "coaching_notes": {p.Notes},
	}
	for _, figure := range views.FiguresIn(&setup.Figures, imperial) {
		values.Set(figure.Name, figure.Text(*figure.Value))
	}
	return values
}

// saveWizardStep keeps each step by itself, so that leaving halfway loses nothing.
func (s *Server) saveWizardStep(c echo.Context) error {
	step, err := wizardStep(c)
	if err != nil {
		return err
	}
	save := map[int]func(echo.Context, *coachForm) error{views.StepAims: s.saveAims, views.StepFigures: s.saveFigures, views.StepLife: s.saveLife}[step]
	if err := save(c, &coachForm{Values: posted(c)}); err != nil {
		return refuseCoach(c, err, s.showWizard)
	}
	if step < views.StepLife {
		return redirect(c, views.WizardURL(step+1))
	}
	return done(c, "/coach", "Your profile is saved. Every agent with the coach's tools plans from it.")
}

func (s *Server) saveAims(c echo.Context, f *coachForm) error {
	year, hours := f.whole("birth_year"), f.number("weekly_hours")
	if f.err != nil {
		return f.err
	}
	return s.Coach.EditProfile(c.Request().Context(), athleteOf(c), func(p *coach.Profile) {
		p.Name, p.BirthYear = f.text("name"), year
		p.Preferences.Persona, p.Preferences.Sports, p.Preferences.Goals, p.Preferences.WeeklyHours = f.Get("persona"), f.Values["sports"], f.lines("goals"), hours
	})
}

// saveFigures leaves out those that were not changed, so that they keep following the devices.
func (s *Server) saveFigures(c echo.Context, f *coachForm) error {
	figures, _, err := s.Coach.Figures(c.Request().Context(), athleteOf(c))
	if err != nil {
		return err
	}
	for _, figure := range views.FiguresIn(&figures, isImperial(c)) {
		old := *figure.Value
		if *figure.Value = f.quantity(figure.Quantity, old); *figure.Value == old {
			*figure.Value = nil
		}
	}
	if f.err != nil {
		return f.err
	}
	return s.Coach.SetFigures(c.Request().Context(), athleteOf(c), figures)
}

func (s *Server) saveLife(c echo.Context, f *coachForm) error {
	pool := f.number("pool_length_m")
	if f.err != nil {
		return f.err
	}
	return s.Coach.EditProfile(c.Request().Context(), athleteOf(c), func(p *coach.Profile) {
		p.Life.BlockedDays, p.Life.WorkSchedule = f.Values["blocked_days"], f.text("work_schedule")
		p.Preferences.Equipment, p.Swimming.PoolLengthM, p.Notes = f.lines("equipment"), pool, f.text("coaching_notes")
	})
}
