package web

import (
	"maps"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/views"
)

func (s *Server) editActivityPage(c echo.Context) error { return s.showActivityEdit(c, views.Form{}) }

// showActivityEdit fills the forms that were not sent with the saved values.
func (s *Server) showActivityEdit(c echo.Context, sent views.Form) error {
	workout, err := s.workoutOf(c)
	if err != nil {
		return err
	}
	neighbours, err := s.History.Neighbours(c.Request().Context(), ownerOf(c), workout.Activity)
	if err != nil {
		return err
	}
	form := views.Form{Values: url.Values{"name": {workout.Name}, "sport": {string(workout.Sport)}}, Err: sent.Err}
	if workout.RPE != nil {
		form.Values.Set("rpe", strconv.FormatFloat(*workout.RPE, 'f', -1, 64))
	}
	for _, channel := range workout.Excluded {
		form.Values.Add("channel", string(channel))
	}
	maps.Copy(form.Values, sent.Values)
	return s.showForm(c, form, views.ActivityEditPage(views.ActivityEdit{Workout: workout, Neighbours: neighbours, Form: form}))
}

// edited ends an edit: on the activity, or on the form with the reason.
func (s *Server) edited(c echo.Context, err error, message string) error {
	if err != nil {
		return refuse(c, err, s.showActivityEdit)
	}
	return done(c, views.ActivityURL(c.Param("id")), message)
}

func (s *Server) renameActivity(c echo.Context) error {
	err := s.Ingest.Rename(c.Request().Context(), userOf(c).ID, c.Param("id"), posted(c).Get("name"))
	return s.edited(c, err, "The name is saved.")
}

func (s *Server) setActivitySport(c echo.Context) error {
	err := s.Ingest.SetSport(c.Request().Context(), userOf(c).ID, c.Param("id"), fitness.Sport(posted(c).Get("sport")))
	return s.edited(c, err, "The sport is saved.")
}

func (s *Server) setActivityRPE(c echo.Context) error {
	rpe, err := optionalNumber(posted(c), "rpe")
	if err == nil {
		err = s.Ingest.SetRPE(c.Request().Context(), userOf(c).ID, c.Param("id"), rpe)
	}
	if rpe == nil {
		return s.edited(c, err, "The activity now has no RPE.")
	}
	return s.edited(c, err, "The RPE is saved.")
}

func (s *Server) excludeChannels(c echo.Context) error {
	var channels []fitness.Channel
	for _, name := range posted(c)["channel"] {
		channels = append(channels, fitness.Channel(name))
	}
	err := s.Ingest.ExcludeChannels(c.Request().Context(), userOf(c).ID, c.Param("id"), channels)
	return s.edited(c, err, "The channels are saved, and the activity is scored again.")
}

// splitActivity serves two forms, since a lap is sent as the time of its start.
func (s *Server) splitActivity(c echo.Context) error {
	field := "at"
	if posted(c).Has("lap") {
		field = "lap"
	}
	after, err := parseStopwatch(posted(c).Get(field))
	if err == nil {
		err = s.Ingest.Cut(c.Request().Context(), userOf(c).ID, c.Param("id"), after)
	}
	if fitness.Is(err, fitness.Invalid) {
		err = fitness.FieldErrorf(field, "%s", fitness.AsError(err).Message)
	}
	return s.edited(c, err, "The activity is split in two. The other part is in your list of activities.")
}

// parseStopwatch reads h:mm:ss or m:ss.
func parseStopwatch(text string) (time.Duration, error) {
	parts := strings.Split(strings.TrimSpace(text), ":")
	var total time.Duration
	for i, part := range parts {
		n, err := strconv.ParseUint(part, 10, 16)
		if err != nil || len(parts) < 2 || len(parts) > 3 || i > 0 && n > 59 {
			return 0, fitness.Errorf(fitness.Invalid, "Write the time as h:mm:ss, such as 0:45:00.")
		}
		total = 60*total + time.Duration(n)*time.Second
	}
	return total, nil
}

func (s *Server) separateRecording(c echo.Context) error {
	recording, err := strconv.ParseInt(posted(c).Get("recording"), 10, 64)
	if err != nil {
		return refuse(c, fitness.FieldErrorf("recording", "Choose the recording to take out."), s.showActivityEdit)
	}
	err = s.Ingest.Separate(c.Request().Context(), userOf(c).ID, c.Param("id"), recording)
	return s.edited(c, err, "The recording is taken out. Both activities are in your list.")
}

func (s *Server) joinActivities(c echo.Context) error {
	other := posted(c).Get("other")
	if other == "" {
		return refuse(c, fitness.FieldErrorf("other", "Choose the activity to join this one with."), s.showActivityEdit)
	}
	err := s.Ingest.Join(c.Request().Context(), userOf(c).ID, c.Param("id"), other)
	return s.edited(c, err, "The two activities are now one.")
}

func (s *Server) confirmDeleteActivity(c echo.Context) error {
	workout, err := s.workoutOf(c)
	if err != nil {
		return err
	}
	return s.show(c, views.DeleteActivityPage(workout.Activity))
}

func (s *Server) deleteActivity(c echo.Context) error {
	if err := s.Ingest.Delete(c.Request().Context(), userOf(c).ID, c.Param("id")); err != nil {
		return err
	}
	return done(c, "/activities", "The activity is deleted. If it came from a file, uploading that again brings it back.")
}
