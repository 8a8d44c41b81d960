package coach_test

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/muktihari/fit/decoder"
	"github.com/muktihari/fit/profile/filedef"

	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/coach/coachtest"
	"github.com/musette/musette/internal/fitness"
)

func TestCalendarFeed(t *testing.T) {
	r := coachtest.New(t, coachtest.Options{}).Ready()
	r.Plan(structuredWeek)
	if _, err := r.Coach.RenewCalendar(t.Context(), r.Actor()); !fitness.Is(err, fitness.Forbidden) {
		t.Errorf("an agent: %v", err)
	}
	renew := func(r *coachtest.Rig) string {
		address, err := r.Coach.RenewCalendar(t.Context(), r.Athlete())
		r.Must(err)
		return path.Base(address)
	}
	read := func(name string) string {
		feed, err := r.Coach.Calendar(t.Context(), name)
		if !fitness.Is(err, fitness.NotFound) {
			r.Must(err)
		}
		return strings.ReplaceAll(string(feed), "\r\n ", "")
	}
	name, uids := renew(r), regexp.MustCompile(`UID:\S+`)
	feed := read(name)
	before := uids.FindAllString(feed, -1)
	for _, want := range []string{
		"DTSTART;VALUE=DATE:20260616\r\nDTEND;VALUE=DATE:20260617\r\nSUMMARY:Turbo (20 min)", `\n  interval 100 m butterfly at 1:40-2:05 per 100 m\n`,
		`interval 5 reps with 82.5 kg: Barbell back squat`, `Clamshell\, each side`, `Run\ninterval 3000 m`,
	} {
		if !strings.Contains(feed, want) || len(slices.Compact(slices.Sorted(slices.Values(before)))) != 6 {
			t.Errorf("no %q in %s", want, feed)
		}
	}
	stored, err := r.DB.CoachRecords(t.Context(), r.User.ID, "calendar_key", fitness.FirstDate, fitness.LastDate)
	if r.Must(err); len(stored) != 1 || strings.Contains(stored[0].ID+stored[0].Body, strings.TrimSuffix(name, ".ics")) {
		t.Errorf("stored: %v", stored)
	}
	if theirs := read(renew(r.Other("other@example.com"))); theirs == "" || strings.Contains(theirs, "VEVENT") {
		t.Errorf("another athlete's: %s", theirs)
	}

	r.Plan(`{"2026-06-16":{"planned":` + plainSession("ride", "Changed") + `}}`)
	old, name := name, renew(r)
	if feed = read(name); read(old) != "" || !strings.Contains(feed, "Changed") || !slices.Equal(uids.FindAllString(feed, -1), before) {
		t.Errorf("renewed: %s", feed)
	}
	r.Injure("shin")
	if feed = read(name); strings.Contains(feed, "Track") || strings.Contains(feed, "Brick") || !strings.Contains(feed, "Pool") {
		t.Errorf("injured: %s", feed)
	}
	r.Must(r.Coach.EndCalendar(t.Context(), r.Athlete()))
	if since, err := r.Coach.CalendarSince(t.Context(), r.Athlete()); read(name) != "" || since != nil || err != nil {
		t.Errorf("turned off: %v %v", since, err)
	}
	name = renew(r)
	admin := accounttest.Admin(t, r.Accounts, "admin@example.com")
	for _, disabled := range []bool{true, false} {
		if r.Must(r.Accounts.SetDisabled(t.Context(), admin, r.User.ID, disabled)); read(name) != "" {
			t.Errorf("the feed works after disabling, with the user disabled: %v", disabled)
		}
	}
}

func TestWorkoutFiles(t *testing.T) {
	r := coachtest.New(t, coachtest.Options{}).Ready()
	r.Plan(structuredWeek)
	names := func() string {
		files, err := r.Coach.WorkoutFiles(t.Context(), r.Athlete(), r.Today(), r.Today()+6)
		r.Must(err)
		var all []string
		for _, file := range files {
			all = append(all, strings.TrimPrefix(file.Name, "2026-06-"))
		}
		return strings.Join(all, " ")
	}
	if got := names(); got != "15_1a_running.fit 16_1a_cycling.fit 17_1a_swimming.fit 18_1a_strength.fit 20_1a_cycling.fit 20_1b_running.fit" {
		t.Error(got)
	}
	file, err := r.Coach.WorkoutFile(t.Context(), r.Athlete(), "2026-06-20_1b_running.fit")
	r.Must(err)
	messages, err := decoder.New(bytes.NewReader(file.Content)).Decode()
	r.Must(err)
	if leg := filedef.NewWorkout(messages.Messages...); leg.Workout.WktName != "Brick 2/2: Run" || len(leg.WorkoutSteps) != 1 || leg.WorkoutSteps[0].DurationValue != 300_000 {
		t.Errorf("%+v", leg)
	}
	r.Injure("shin")
	if _, err := r.Coach.WorkoutFile(t.Context(), r.Athlete(), file.Name); !fitness.Is(err, fitness.NotFound) || names() != "16_1a_cycling.fit 17_1a_swimming.fit 18_1a_strength.fit" {
		t.Errorf("%v: %s", err, names())
	}
}
