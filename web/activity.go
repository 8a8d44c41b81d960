package web

import (
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/views"
)

// The most points in a chart and in a route's outline.
const (
	chartPoints = 400
	routePoints = 1500
)

func (s *Server) workoutOf(c echo.Context) (history.Workout, error) {
	return s.History.Workout(c.Request().Context(), ownerOf(c), c.Param("id"))
}

func (s *Server) activityPage(c echo.Context) error {
	workout, err := s.workoutOf(c)
	if err != nil {
		return err
	}
	if workout.ID != c.Param("id") {
		return redirect(c, views.ActivityURL(workout.ID))
	}
	position := []fitness.Channel{fitness.Latitude, fitness.Longitude}
	charted := slices.DeleteFunc(workout.Samples.Channels(), func(c fitness.Channel) bool { return slices.Contains(position, c) })
	page := views.Activity{Workout: workout, Report: workout.Analyse()}
	page.Drifts = page.Report.Drifts()
	if page.Readings, err = workout.Series(history.Window{Channels: charted, MaxPoints: chartPoints}); err != nil {
		return err
	}
	if page.Track, err = workout.Series(history.Window{Channels: position, MaxPoints: routePoints}); err != nil {
		return err
	}
	return s.show(c, views.ActivityPage(page))
}
