package garmin

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

const (
	workoutsPerPage = 100
	// maxWorkoutPages ends a listing whose pages never do.
	maxWorkoutPages = 50
	// maxDescription leaves room for the mark within Garmin's 512 characters.
	maxDescription = 480
)

var markInDescription = regexp.MustCompile(`\[Musette (\w+)\]\s*$`)

// Library is the workouts and the calendar of one account. Garmin has no way to
// make a write safe to repeat, so no write is repeated here.
type Library struct{ reader *reader }

// Library returns that of a link's account.
func (c *Client) Library(link provider.Link) Library { return Library{&reader{client: c, link: link}} }

// Refused reports whether Garmin has answered a write with no, so that it was not made.
func Refused(err error) bool { return refusedWith(err) != 0 }

type listedWorkout struct {
	WorkoutID   identifier
	Description string
}

func (w listedWorkout) identified() bool { return w.WorkoutID != "" }

// Marks lists every workout by its id, with the mark that Create gave it, if any.
func (l Library) Marks(ctx context.Context) (map[string]string, error) {
	marks := map[string]string{}
	for page := range maxWorkoutPages {
		var list listing[listedWorkout]
		err := list.get(ctx, l.reader, fmt.Sprintf("/workout-service/workouts?start=%d&limit=%d", page*workoutsPerPage, workoutsPerPage))
		if err != nil {
			return nil, err
		}
		for _, row := range list.rows {
			marks[string(row.WorkoutID)] = ""
			if found := markInDescription.FindStringSubmatch(row.Description); found != nil {
				marks[string(row.WorkoutID)] = found[1]
			}
		}
		if len(list.rows)+list.skipped < workoutsPerPage {
			return marks, nil
		}
	}
	return nil, unreadable()
}

// Create uploads a workout and returns its id. Its description ends in mark, of
// letters and digits, by which Marks finds it if the reply is lost.
func (l Library) Create(ctx context.Context, w Workout, mark string) (string, error) {
	w.Description = strings.TrimSpace(fitness.CleanText(w.Description, maxDescription) + "\n[Musette " + mark + "]")
	var made listedWorkout
	return l.post(ctx, "/workout-service/workout", w, &made, &made.WorkoutID)
}

// Schedule puts a workout on a day and returns the entry's id. A repeat adds a second entry.
func (l Library) Schedule(ctx context.Context, workoutID string, day fitness.Date) (string, error) {
	var made struct{ WorkoutScheduleID identifier }
	return l.post(ctx, "/workout-service/schedule/"+url.PathEscape(workoutID), map[string]fitness.Date{"date": day}, &made, &made.WorkoutScheduleID)
}

// post decodes the reply into made, of which id is a field.
func (l Library) post(ctx context.Context, path string, content, made any, id *identifier) (string, error) {
	body, err := json.Marshal(content)
	if err == nil {
		body, err = l.reader.do(ctx, provider.Request{Method: http.MethodPost, URL: path, Header: http.Header{"Content-Type": {"application/json"}}, Body: body})
	}
	if err == nil && (json.Unmarshal(body, made) != nil || *id == "") {
		err = unreadable()
	}
	return string(*id), err
}

type calendarItem struct {
	ID, WorkoutID identifier
	ItemType      string
}

func (i calendarItem) identified() bool { return i.ItemType != "" }

// Entries lists the ids of a workout's entries in the month of a day.
func (l Library) Entries(ctx context.Context, workoutID string, day fitness.Date) (ids []string, err error) {
	var list listing[calendarItem]
	// January is month 0.
	err = list.get(ctx, l.reader, fmt.Sprintf("/calendar-service/year/%d/month/%d", day.Time().Year(), day.Time().Month()-1), "calendarItems")
	for _, item := range list.rows {
		if item.ItemType == "workout" && string(item.WorkoutID) == workoutID && item.ID != "" {
			ids = append(ids, string(item.ID))
		}
	}
	return ids, err
}

// Remove deletes entries of the calendar and then their workout. What is gone already is no error.
func (l Library) Remove(ctx context.Context, workoutID string, entries ...string) error {
	for _, entry := range entries {
		if err := l.remove(ctx, "/workout-service/schedule/"+url.PathEscape(entry)); err != nil {
			return err
		}
	}
	return l.remove(ctx, "/workout-service/workout/"+url.PathEscape(workoutID))
}

func (l Library) remove(ctx context.Context, path string) error {
	body, err := l.reader.do(ctx, provider.Request{Method: http.MethodDelete, URL: path})
	switch status := refusedWith(err); {
	case status == http.StatusNotFound || status == http.StatusGone:
		return nil
	case err == nil && len(body) > 0 && !json.Valid(body):
		return unreadable() // a proxy's page
	}
	return err
}
