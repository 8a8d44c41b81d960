package web_test

import (
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/web/webtest"
)

func TestTheWizardStartsFromTheHistory(t *testing.T) {
	t.Parallel()
	c := newCoachee(t).imperial()
	service, ctx := c.site.Coach, t.Context()
	c.did(2, fitness.Cycling, 300)
	c.did(14, fitness.Running, 180)
	check(t, c.site.Ingest.SetThreshold(ctx, c.ID, fitness.Threshold{Kind: fitness.BodyWeight, Day: service.Today(c.self()) - 9, Value: 71.3}))
	check(t, c.site.Ingest.SetThreshold(ctx, c.ID, fitness.Threshold{Kind: fitness.ThresholdSpeed, Sport: fitness.Running, Day: service.Today(c.self()) - 9, Value: 4}))

	form := c.Get("/coach").Follow("Start").Want(http.StatusOK, "filled in from your last 12 weeks").Form("main form")
	wantEqual(t, "what is suggested", fmt.Sprint(form.Values["sports"], form.Values["weekly_hours"], form.Values["persona"]), "[running cycling] [4] [multi_sport]")
	wantFieldSays(t, form.Set("weekly_hours", "lots").Submit(), "weekly_hours", "Give a number.")
	wantFieldSays(t, form.Set("weekly_hours", "80").Submit(), "weekly_hours", "This must be a number from 0.5 to 50.")
	wantFieldSays(t, form.Set("weekly_hours", "6.5").Set("goals", "a\n"+strings.Repeat("b", 201)).Submit(), "goals", "Each must be text of at most 200 characters.")
	c.Get("/coach").Want(http.StatusOK, "Set up your coach")

	page := form.Set("goals", "A fast 10k\r\n\r\nStay well").Submit().Want(http.StatusOK, "Weight (lb)", "Running threshold pace (min/mi)", "(min/100 yd)")
	form = page.Form("main form")
	wantEqual(t, "what is known", form.Values.Get("weight_kg")+" "+form.Values.Get("threshold_pace_sec_per_km"), "157.2 6:42")
	wantFieldSays(t, form.Set("swim_pace_sec_per_100m", "1:75").Submit(), "swim_pace_sec_per_100m", "Give minutes and seconds from 0:43 to 5:04 min/100 yd.")
	wantFieldSays(t, form.Set("swim_pace_sec_per_100m", "1:31").Set("ftp", "NaN").Submit(), "ftp", "Give a number from 30 to 700 W.")
	form = form.Set("ftp", "240").Submit().Want(http.StatusOK, "Step 3 of 3").Form("main form")
	// What an agent saves meanwhile is kept, and offered.
	check(t, service.EditProfile(ctx, c.self(), func(p *coach.Profile) { p.Preferences.Sports = append(p.Preferences.Sports, "padel") }))
	form.Set("blocked_days", "friday").Set("pool_length_m", "22.86").Submit().WantPath("/coach").WantNone("Set up your coach")
	c.Get("/coach/setup").Form("main form").Submit().Want(http.StatusOK)

	setup := must(service.Setup(ctx, c.self()))(t)
	p, f := setup.Profile, setup.Figures
	wantEqual(t, "the profile", fmt.Sprintf("%q %q %v %v %v", p.Preferences.Sports, p.Preferences.Goals, p.Preferences.WeeklyHours, p.Life.BlockedDays, p.Swimming.PoolLengthM),
		`["running" "cycling" "padel"] ["A fast 10k" "Stay well"] 6.5 [friday] 22.86`)
	wantEqual(t, "the figures", [4]float64{*f.WeightKg, *f.RunPace, *f.FTP, *f.SwimPace}, [4]float64{71.3, 250, 240, 99.5})
	held := must(c.site.History.Thresholds(ctx, c.self().Viewer, service.Today(c.self())))(t)
	wantEqual(t, "the count of own thresholds, since those only confirmed are not set again", len(held.Own), 4)

	c.Get("/coach/setup?step=2").Form("main form").Set("weight_kg", "150").Set("threshold_pace_sec_per_km", "8:03").Submit().Want(http.StatusOK)
	f = must(service.Setup(ctx, c.self()))(t).Figures
	wantEqual(t, "kilograms and seconds a kilometre", [2]float64{*f.WeightKg, math.Round(*f.RunPace)}, [2]float64{68, 300})
	c.Get("/coach/setup?step=4").Want(http.StatusNotFound)
}

func TestInjuriesOnTheSite(t *testing.T) {
	t.Parallel()
	c := newCoachee(t)
	c.plan(`{"2026-06-16":{"planned":{"type":"long_run","purpose":"Base","duration_mins":60}},"2026-06-17":{"planned":{"type":"ride","purpose":"Base","duration_mins":60}}}`)
	form := c.Get("/coach/injuries").Form("/coach/injuries")
	wantFieldSays(t, form.Submit(), "body_region", "This is required. Where it hurts, such as left knee.")
	wantFieldSays(t, form.Set("body_region", "left shin").Set("date", "2026-06-16").Submit(), "date", "An injury's date is from 1970 up to today, 2026-06-15.")
	page := form.Set("date", "2026-06-14").Set("notes", markup).Submit().Want(http.StatusOK)
	wantText(t, page, ".injury", "Left shin Moderate Active", "Since 14 Jun 2026", "See a physiotherapist or doctor this week")
	wantEqual(t, "the restrictions", page.TextOf(".injury li"), "running jumping impact")
	wantEqual(t, "the days in conflict", page.TextOf("#conflicts .title"), "Tuesday 16 Jun")
	week := c.Get("/coach")
	wantText(t, week, "#day-2026-06-16", "Ruled out", `"long_run" goes against "running"`)
	wantCount(t, week, "#day-2026-06-16 a[download]", 0)
	c.Get("/coach/workouts/2026-06-16_1a_running.fit").Want(http.StatusNotFound)

	edit := page.Follow("Change")
	wantInert(t, edit, "#progress")
	stale := edit.Form(edit.URL.Path)
	must(c.site.Coach.AddInjury(t.Context(), c.agent(), coach.NewInjury{Location: "left shin", Restricted: []string{"cycling"}}))(t)
	form = stale.Submit().Want(http.StatusConflict, "has changed since you opened the page").Form(edit.URL.Path)
	wantEqual(t, "the form's restrictions", form.Values.Get("restricted_activities"), "running\njumping\nimpact\ncycling")
	wantFieldSays(t, form.Set("restricted_activities", strings.Repeat("x", 81)).Submit(), "restricted_activities", "Each must be text of at most 80 characters.")
	page = form.Set("restricted_activities", "cycling\r\nflibbet").Set("severity", "severe").Submit()
	wantText(t, page, ".injury", "Severe", "See a doctor or physiotherapist now", "flibbet names no sport")
	wantEqual(t, "the days in conflict", page.TextOf("#conflicts .title"), "Wednesday 17 Jun")

	page = page.Form(edit.URL.Path).Set("new_status", "resolved").Submit().Want(http.StatusOK, "Return step by step")
	wantCount(t, page, ".injury, #conflicts, #waiting", 0)
	page.Follow("View").Follow("Erase").Form("main form").Submit().Want(http.StatusOK, "The injury is erased").WantNone("Left shin")
	c.Get(edit.URL.Path).Want(http.StatusNotFound)
}

func TestRacesOnTheSite(t *testing.T) {
	t.Parallel()
	c := newCoachee(t).imperial()
	first := func() coach.Race { return must(c.site.Coach.Races(t.Context(), c.self()))(t)[0] }
	form := c.Get("/coach/races").Want(http.StatusOK, "No race ahead", "Distance (mi)").Form("/coach/races").Set("name", "Harbour ten").Set("priority", "A")
	wantFieldSays(t, form.Set("date", "soon").Submit(), "date", "Give a date, written as year-month-day.")
	wantFieldSays(t, form.Set("date", "2026-06-28").Set("distance_km", "-1").Submit(), "distance_km", "Give a number from 0.04 to 6213.71 mi.")
	wantFieldSays(t, form.Set("distance_km", "10").Set("url", "javascript:alert(1)").Submit(), "url", "The address must start with https://.")
	page := form.Set("url", "https://race.example/").Set("type", "running_half").Set("notes", markup).Submit()
	wantText(t, page, "#ahead", "Harbour ten A race", "28 Jun 2026 · in 13 days · running half · 10 mi")
	wantInert(t, page, "#ahead")
	wantEqual(t, "the kilometres", first().DistanceKm, 16.0934)
	wantFieldSays(t, form.Submit(), "name", "That race is already there on that date. Change it instead.")

	race := first()
	race.DistanceKm, race.Type = 42.195, "fell_race"
	must(c.site.Coach.SaveRace(t.Context(), c.self(), race))(t)
	page = page.Follow("Change").Form("main form").Set("date", "2026-06-14").Submit()
	wantText(t, page, "#past", "14 Jun 2026 · fell race · 26.22 mi")
	race.Day -= 14
	wantEqual(t, "the race with another date", first(), race)
	page.Follow("Change").Follow("Remove").Form("main form").Submit().Want(http.StatusOK, "The race is removed").WantNone("Harbour")
}

func TestTheDecisionLogIsTheAthletes(t *testing.T) {
	t.Parallel()
	c := newCoachee(t)
	agent := c.agent()
	check(t, c.site.Coach.Update(t.Context(), agent, func(tx *coach.Tx) error {
		for i := range 31 {
			tx.AddDecision(coach.Decision{Type: "load_adjustment", Decision: fmt.Sprintf("Number %d.", i), Rationale: markup}, 7)
		}
		return nil
	}))
	page := c.Get("/coach/decisions").WantNone("Number 0.")
	wantText(t, page, "#decisions li:first-child", "Load adjustment Active", "15 Jun 2026 · logged by Chat app · review on 22 Jun 2026", "Number 30.")
	wantInert(t, page, "#decisions")
	edit := page.Follow("Next page").Want(http.StatusOK, "Number 0.").Follow("Edit")
	form := edit.Form("main form")
	wantFieldSays(t, form.Set("decision", " ").Submit(), "decision", "Say what was decided, or erase the decision.")
	wantFieldSays(t, form.Set("decision", strings.Repeat("x", 1001)).Submit(), "decision", "This must be text of at most 1000 characters.")
	form.Set("decision", "In my words").Set("rationale", "").Set("outcome", "It worked").Set("status", "completed").Submit().Want(http.StatusOK)
	d := must(c.site.Coach.Decisions(t.Context(), agent))(t)[30]
	wantEqual(t, "what an agent reads", [4]string{d.Decision, d.Rationale, d.Outcome, string(d.Status)}, [4]string{"In my words", "", "It worked", "completed"})

	page = edit.Follow("Erase").Form("main form").Submit().WantNone("Next page")
	wantCount(t, page, "#decisions li", 30)
	form.Submit().Want(http.StatusNotFound)
	page.Follow("Erase the whole log").Form("main form").Submit().Want(http.StatusOK, "No decisions yet")
}

func TestSafetySettingsNeedNoApprovalOnTheSite(t *testing.T) {
	t.Parallel()
	c := newCoachee(t).imperial()
	safety := func() coach.Safety { return must(c.site.Coach.Safety(t.Context(), c.self()))(t) }
	open := func() *webtest.Form { return c.Get("/coach/settings").Form("/coach/settings") }
	want := safety()
	wantEqual(t, "50 km/h in mph", open().Values.Get("max_ride_gust_kmh"), "31")
	for name, bad := range map[string][2]string{
		"danger_acwr": {"2.5", "This must be a number from 1.1 to 2."}, "max_consecutive_hard_days": {"1.5", "Give a whole number."},
		"easy_days_after_race": {"", "Give a number."}, "max_ride_gust_kmh": {"90", "Give a number from 13 to 62 mph."},
	} {
		wantFieldSays(t, open().Set(name, bad[0]).Submit(), name, bad[1])
	}
	open().Submit().Want(http.StatusOK)
	wantEqual(t, "the untouched settings", safety(), want)
	page := open().Set("block_overload", "on").Set("danger_acwr", "1.8").Set("easy_days_after_race", "0").Set("max_ride_gust_kmh", "25").Submit()
	want.BlockOverload, want.DangerACWR, want.EasyDaysAfterRace, want.MaxGustKmh = true, 1.8, 0, 40
	wantEqual(t, "the settings", safety(), want)
	wantCount(t, page, "#waiting", 0)
	wantCount(t, page, "[name=block_overload][checked]", 1)
}

func TestAnAdminTurnsWeatherAndResearchOff(t *testing.T) {
	t.Parallel()
	c := newCoachee(t)
	admin := c.site.AddAdmin("admin@example.com")
	for _, want := range []coach.Outside{{Weather: true}, {Research: true}} {
		boxes := map[bool][]string{true: {"on"}}
		page := admin.Get("/admin/coach").Form("/admin/coach").Set("weather", boxes[want.Weather]...).Set("research", boxes[want.Research]...).Submit()
		wantEqual(t, "the switches", must(c.site.Coach.Outside(t.Context()))(t), want)
		wantEqual(t, "the weather box", page.Form("/admin/coach").Values.Has("weather"), want.Weather)
	}
}
