package garminsim

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

// Workout is a workout as a watch would understand it: by the ids alone.
type Workout struct {
	ID                int64
	Name, Description string
	Sport             string
	PoolLengthM       float64
	// Steps has a line for each step, indented within a repeat:
	// "interval 400 m, pace 4.2-4.4 m/s".
	Steps []string
}

// Entry is a workout's place in the calendar.
type Entry struct {
	ID, Workout int64
	Date        fitness.Date
}

// library is what an account's owner, or an app, has written.
type library struct {
	workouts []Workout
	calendar []Entry
	made     int64
}

func (l *library) nextID() int64 {
	l.made++
	return 5_000_000_000 + l.made
}

// Workouts lists the account's workouts, the oldest first.
func (u *User) Workouts() []Workout {
	u.sim.mu.Lock()
	defer u.sim.mu.Unlock()
	return slices.Clone(u.library.workouts)
}

// Calendar lists the account's entries, in the order that they were made.
func (u *User) Calendar() []Entry {
	u.sim.mu.Lock()
	defer u.sim.mu.Unlock()
	return slices.Clone(u.library.calendar)
}

// AddWorkout is the athlete making a workout in the app, and putting it on some days.
func (u *User) AddWorkout(w Workout, days ...fitness.Date) int64 {
	u.sim.mu.Lock()
	defer u.sim.mu.Unlock()
	l := &u.library
	w.ID = l.nextID()
	l.workouts = append(l.workouts, w)
	for _, day := range days {
		l.calendar = append(l.calendar, Entry{l.nextID(), w.ID, day})
	}
	return w.ID
}

// DeleteWorkout is the athlete deleting a workout in the app, with its entries.
func (u *User) DeleteWorkout(id int64) {
	u.sim.mu.Lock()
	defer u.sim.mu.Unlock()
	u.library.workouts = slices.DeleteFunc(u.library.workouts, func(w Workout) bool { return w.ID == id })
	u.library.calendar = slices.DeleteFunc(u.library.calendar, func(e Entry) bool { return e.Workout == id })
}

func (s *Sim) routeWorkouts(domain string) {
	for pattern, answer := range map[string]func(*library, *http.Request, []byte) reply{
		"GET /workout-service/workouts":                   (*library).list,
		"POST /workout-service/workout":                   (*library).create,
		"DELETE /workout-service/workout/{id}":            (*library).remove,
		"POST /workout-service/schedule/{id}":             (*library).schedule,
		"DELETE /workout-service/schedule/{id}":           (*library).unschedule,
		"GET /calendar-service/year/{year}/month/{month}": (*library).month,
	} {
		method, path, _ := strings.Cut(pattern, " ")
		s.mux.HandleFunc(method+" /connectapi."+domain+path, s.read(domain, func(v visit) reply {
			var body json.RawMessage
			if method == http.MethodPost {
				if !strings.HasPrefix(v.Header.Get("Content-Type"), "application/json") {
					return refusal(http.StatusUnsupportedMediaType, "HTTP 415 Unsupported Media Type")
				}
				_ = json.NewDecoder(v.Body).Decode(&body) // an empty one is refused later
			}
			s.mu.Lock()
			defer s.mu.Unlock()
			owner := s.users[slices.IndexFunc(s.users, func(u *User) bool { return u.id == v.id && u.domain() == domain })]
			return answer(&owner.library, v.Request, body)
		}))
	}
}

func (w Workout) listed() object {
	return object{"workoutId": w.ID, "workoutName": w.Name, "description": w.Description, "sportType": object{"sportTypeKey": w.Sport}}
}

func (l *library) list(r *http.Request, _ []byte) reply {
	start, _ := strconv.Atoi(r.FormValue("start"))
	limit, err := strconv.Atoi(r.FormValue("limit"))
	if err != nil || start < 0 || limit < 1 {
		return refusal(http.StatusBadRequest, "invalid start or limit")
	}
	rest := l.workouts[min(start, len(l.workouts)):]
	return ok(rows(rest[:min(limit, len(rest))], Workout.listed))
}

func (l *library) create(_ *http.Request, body []byte) reply {
	w, err := readWorkout(body)
	if err != nil {
		return refusal(http.StatusBadRequest, err.Error())
	}
	w.ID = l.nextID()
	l.workouts = append(l.workouts, w)
	return ok(w.listed())
}

func idOf(r *http.Request) int64 {
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64)
	return id
}

func without[T any](list *[]T, is func(T) bool) reply {
	if !slices.ContainsFunc(*list, is) {
		return refusal(http.StatusNotFound, "HTTP 404 Not Found")
	}
	*list = slices.DeleteFunc(*list, is)
	return reply{status: http.StatusNoContent}
}

// remove leaves the workout's entries, since Garmin is not known to take them along.
func (l *library) remove(r *http.Request, _ []byte) reply {
	return without(&l.workouts, func(w Workout) bool { return w.ID == idOf(r) })
}

func (l *library) unschedule(r *http.Request, _ []byte) reply {
	return without(&l.calendar, func(e Entry) bool { return e.ID == idOf(r) })
}

func (l *library) schedule(r *http.Request, body []byte) reply {
	var asked struct{ Date *fitness.Date }
	if json.Unmarshal(body, &asked) != nil || asked.Date == nil {
		return refusal(http.StatusBadRequest, "invalid date")
	}
	if !slices.ContainsFunc(l.workouts, func(w Workout) bool { return w.ID == idOf(r) }) {
		return refusal(http.StatusNotFound, "HTTP 404 Not Found")
	}
	entry := Entry{l.nextID(), idOf(r), *asked.Date}
	l.calendar = append(l.calendar, entry)
	return ok(object{"workoutScheduleId": entry.ID, "calendarDate": entry.Date})
}

func (l *library) month(r *http.Request, _ []byte) reply {
	year, _ := strconv.Atoi(r.PathValue("year"))
	month, err := strconv.Atoi(r.PathValue("month"))
	if err != nil || month < 0 || month > 11 {
		return refusal(http.StatusBadRequest, "invalid month")
	}
	return ok(object{"year": year, "month": month, "calendarItems": rows(l.calendar, func(e Entry) object {
		if day := e.Date.Time(); day.Year() != year || int(day.Month()) != month+1 {
			return nil
		}
		return object{"itemType": "workout", "id": e.ID, "workoutId": e.Workout, "date": e.Date}
	})})
}
