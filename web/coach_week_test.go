package web_test

import (
	"bytes"
	"net/http"
	"path"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/muktihari/fit/decoder"
	"github.com/muktihari/fit/profile/filedef"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider/garmin/garminsim"
	"github.com/musette/musette/internal/provider/simulator"
)

func TestTheWeekInEitherUnits(t *testing.T) {
	t.Parallel()
	c := newCoachee(t)
	c.Get("/coach").Want(http.StatusOK, "15 Jun to 21 Jun 2026", "Nothing is planned for this week")
	c.did(15, fitness.Cycling, 60)
	c.plan(`{"2026-06-15":{"planned":{"type":"ride","purpose":"Base","duration_mins":60}},
	"2026-06-16":{"notes":` + strconv.Quote(markup) + `,"planned":{"type":"run","name":"Track","purpose":"Speed","structure":[{"phase":"warmup","duration_mins":"open"},
		{"phase":"repeat","iterations":4,"steps":[{"phase":"interval","distance_m":2000,"pace_sec_per_km":[250,270]},{"phase":"recovery","duration_secs":90,"hr_target":[120,140]}]}]}},
	"2026-06-17":{"planned":{"type":"strength","purpose":"Legs","exercises":[{"name":"Back squat","reps":5,"weight_kg":80}]}}}`)

	page := c.Get("/coach")
	wantText(t, page, "#day-2026-06-15", "Today", "Form −5", "Ride Done", "Cycling · 1 h · load 50")
	wantText(t, page, "#day-2026-06-16", "Warm up until you press lap", "4 times", "Work 2 km at 4:10–4:30 /km", "Recover 1:30 at 120–140 bpm")
	wantText(t, page, "#day-2026-06-17", "Back squat 5 reps with 80 kg")
	wantText(t, page, "#week dd", "1 h", "projected")
	wantInert(t, page, "#day-2026-06-16 blockquote")
	page.Follow("Cycling · 1 h · load 50").Want(http.StatusOK, "15 Jun 2026")

	file := c.Get(page.Find("#day-2026-06-16 a[download]").AttrOr("href", ""))
	wantEqual(t, "the file's name", file.Header.Get("Content-Disposition"), "attachment; filename=2026-06-16_1a_running.fit")
	read := filedef.NewWorkout(must(decoder.New(bytes.NewReader([]byte(file.Body))).Decode())(t).Messages...)
	if read.Workout.WktName != "Track" || len(read.WorkoutSteps) != 4 || read.WorkoutSteps[1].DurationValue != 2000*100 {
		t.Errorf("the file has %+v", read.Workout)
	}

	page = c.imperial().Get("/coach")
	wantText(t, page, "#day-2026-06-16", "Work 1.24 mi at 6:42–7:14 /mi")
	wantText(t, page, "#day-2026-06-17", "with 176.4 lb")
	page.Follow("The week after").Want(http.StatusOK, "22 Jun to 28 Jun 2026").WantNone("Track").Follow("This week").Want(http.StatusOK, "Track")
	c.Get("/coach?week=2027-06-07").Want(http.StatusOK).WantNone("The week after")
	c.Get("/coach?week=2020-01-01").Want(http.StatusOK, "30 Dec to 5 Jan 2020")
	for _, week := range []string{"2027-06-14", "1969-01-01", "soon"} {
		c.Get("/coach?week="+week).Want(http.StatusBadRequest, "Choose a week")
	}
}

func TestTheCalendarFeed(t *testing.T) {
	t.Parallel()
	c := newCoachee(t)
	c.plan(`{"2026-06-16":{"planned":{"type":"ride","name":"Hills","purpose":"Base","duration_mins":60}}}`)
	app, form := c.site.Visitor(), c.Get("/coach/settings").Form("/coach/calendar")
	first := form.Submit().Want(http.StatusOK).TextOf("#feed-address")
	secret := strings.TrimSuffix(path.Base(first), ".ics")
	form.Submit().Want(http.StatusOK, "no new address was made", "Renewing it ends the old one").WantNone(secret)
	feed := app.Get(first).Want(http.StatusOK, "SUMMARY:Hills (60 min)", "20260616")
	if h := feed.Header; !strings.HasPrefix(first, c.site.URL+"/calendar/") || !strings.HasPrefix(h.Get("Content-Type"), "text/calendar") || h.Get("Set-Cookie") != "" {
		t.Errorf("%s has the headers %v", first, h)
	}
	other := coachee{c.site.AddUser("other@example.com"), t, c.site}
	app.Get(other.turnFeedOn()).Want(http.StatusOK).WantNone("Hills")

	second := c.turnFeedOn()
	app.Get(first).Want(http.StatusNotFound).WantNone(secret)
	app.Get(second).Want(http.StatusOK, "Hills")
	c.Get("/coach/settings").Follow("Turn off").Form("main form").Submit().Want(http.StatusOK, "The calendar feed is off", "Turn on")
	c.Get(second).Want(http.StatusNotFound)
	wantNotLogged(t, c.site, secret, strings.TrimSuffix(path.Base(second), ".ics"))
	if !strings.Contains(c.site.Logged(), "route=/calendar/:token") {
		t.Error("the feed's requests are not in the log, so the secret's absence proves nothing")
	}
}

func TestTakingWorkoutsOffGarmin(t *testing.T) {
	t.Parallel()
	c := newCoachee(t)
	service, ctx, garmin := c.site.Coach, t.Context(), c.connectGarmin(garminsim.Account{})
	c.plan(`{"2026-06-16":{"planned":{"type":"ride","name":"Hills","purpose":"Base","duration_mins":60}},"2026-06-17":{"planned":{"type":"run","name":"Park","purpose":"Base","duration_mins":30}}}`)
	agent := c.agent()
	must(service.ConfirmPush(ctx, agent, must(service.PreviewPush(ctx, agent, coach.Override{}))(t).Token, coach.Override{}))(t)
	c.plan(`{"2026-06-17":{"planned":{"type":"run","name":"Park","purpose":"Base","duration_mins":40}}}`)
	page := c.Get("/coach")
	wantEqual(t, "the workouts", page.TextOf("#garmin .title"), "Hills On Garmin Park On Garmin, but the plan has changed")
	wantEqual(t, "the sessions' badges", page.TextOf(".session .badge"), "On Garmin")

	page.Follow("Remove all from Garmin").Form("main form").Submit().Want(http.StatusOK, "Still to be withdrawn")
	c.site.Vendors.Faults.Script(func(int, *http.Request) simulator.Fault { return simulator.Status(http.StatusBadGateway, 0) })
	check(t, service.TendGarmin(ctx, c.ID))
	form := c.Get("/coach").Form("#garmin form")
	forget := c.Get("/coach").Find("#garmin form").AttrOr("action", "")
	other := c.site.AddUser("other@example.com")
	other.Post(forget, map[string][]string{"csrf": {other.CSRFToken()}}).Want(http.StatusNotFound)
	c.site.Visitor().Post(forget, form.Values).Want(http.StatusUnauthorized)
	c.Post(forget, nil).Want(http.StatusForbidden)
	wantEqual(t, "what is left", form.Submit().TextOf("#garmin .title"), "Park Still to be withdrawn")

	c.site.Vendors.Faults.Script(nil)
	c.site.Advance(time.Hour)
	check(t, service.TendGarmin(ctx, c.ID))
	wantCount(t, c.Get("/coach"), "#garmin", 0)
	if left := garmin.Workouts(); len(left) != 1 || left[0].Name != "Hills" {
		t.Errorf("Garmin has %+v, and not just the one that was given up", left)
	}
}
