package web_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/muktihari/fit/profile/mesgdef"
	"github.com/muktihari/fit/profile/typedef"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple/appletest"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/tools/toolstest"
	"github.com/musette/musette/web/webtest"
)

func (a trainee) setThreshold(kind, sport, value, day string) *webtest.Page {
	return a.Get("/thresholds").Form("#set form").Set("kind", kind).Set("sport", sport).Set("value", value).Set("day", day).Submit()
}

func TestSettingAndRemovingThresholds(t *testing.T) {
	t.Parallel()
	a := newTrainee(t, fittest.Workout{Start: june(9, 8, 0), Seconds: 360, Power: 200, ThresholdPower: 400}.Bytes(t))
	ride := activityLinks(a.Person)[0]
	wantFigure(t, a.Get(ride), "#load", "Intensity", 0.5)

	page := a.setThreshold("ftp_w", "", "200", "2026-06-01").Want(http.StatusOK, "is saved", "Z4 180–210")
	wantText(t, page, `[data-threshold="cycling ftp_w"]`, "200 W", "Set by you, 1 Jun 2026", "Disagrees: 400 W from an activity file, 9 Jun 2026")
	wantFigure(t, a.Get(ride), "#load", "Load", 10.0)
	if form := page.Follow("Change Threshold power (FTP), cycling").Form("#set form").Values; form.Get("value") != "200" || form.Get("sport") != "cycling" {
		t.Errorf("the form holds %v", form)
	}
	page.Follow("Remove Threshold power (FTP), cycling of 1 Jun 2026").Form("main form").Submit().Want(http.StatusOK, "is removed").WantNone("Set by you")
	wantFigure(t, a.Get(ride), "#load", "Intensity", 0.5)

	a.setThreshold("threshold_speed_mps", "", "4:10", "2026-06-01").Want(http.StatusOK, "Threshold pace: 4:10 /km", "Z1 over 5:13")
	wantText(t, a.setThreshold("max_hr_bpm", "", "190", "2026-06-01"), `[data-threshold=" threshold_hr_bpm"]`, "171 bpm Estimate")
	a.Get("/settings").Form("/settings").Set("units", "imperial").Submit()
	a.setThreshold("threshold_speed_mps", "swimming", "1:31", "2026-06-01").Want(http.StatusOK, "Critical swim speed: 1:31 /100 yd", "6:42 /mi")
	a.setThreshold("weight_kg", "", "165", "2026-06-01").Want(http.StatusOK, "Weight: 165 lb")
	stored := map[any]any{}
	for _, row := range toolstest.Rows(a.agent.Call("get_thresholds", `{}`).Object["thresholds"]) {
		stored[row["sport"].(string)+" "+row["kind"].(string)] = row["value"]
	}
	if stored["running threshold_speed_mps"] != 4.0 || stored["swimming threshold_speed_mps"] != 1.005 || stored["all weight_kg"] != 74.8 {
		t.Errorf("the tool has %v", stored)
	}

	for _, c := range [][6]string{
		{"ftp_w", "", "9000", "2026-06-01", "value", "30 to 700 W"},
		{"ftp_w", "", "NaN", "2026-06-01", "value", "30 to 700 W"},
		{"weight_kg", "", "30", "2026-06-01", "value", "44.1 to 771.6 lb"},
		{"threshold_speed_mps", "", "4.5", "2026-06-01", "value", "m:ss /mi"},
		{"threshold_speed_mps", "", "0:00", "2026-06-01", "value", "m:ss /mi"},
		{"threshold_speed_mps", "cycling", "4:30", "2026-06-01", "sport", "running or swimming"},
		{"ftp_w", "", "250", "2027-01-01", "day", "up to today"},
		{"ftp_w", "", "250", "", "day", ""},
	} {
		page := a.setThreshold(c[0], c[1], c[2], c[3]).Want(http.StatusBadRequest, c[5])
		wantFieldError(t, page, c[4])
		if form := page.Form("#set form").Values; form.Get("kind") != c[0] || form.Get("value") != c[2] {
			t.Errorf("%v came back as %v", c, form)
		}
	}
}

func TestAddingASessionAndItsRPE(t *testing.T) {
	t.Parallel()
	a := newTrainee(t)
	a.Get("/settings").Form("/settings").Set("units", "imperial").Set("timezone", "America/Denver").Submit()
	form := func() *webtest.Form {
		return a.Get("/activities").Follow("Add a session").Form("/activities/new").
			Set("sport", "running").Set("start", "2026-06-14T18:30").Set("duration", "60").Set("distance", "5").Set("ascent", "1000").Set("name", "Club night")
	}
	for _, c := range [][2]string{{"duration", "1:30"}, {"duration", "1e30"}, {"start", "2026-06-15T09:00"}, {"start", ""}, {"distance", "5,5"}, {"distance", "500"}, {"rpe", "11"}, {"avg_hr", "10"}} {
		page := form().Set(c[0], c[1]).Submit()
		if wantFieldError(t, page, c[0]); page.Form("/activities/new").Values.Get(c[0]) != c[1] {
			t.Errorf("%s lost %q", c[0], c[1])
		}
	}
	page := form().Submit().Want(http.StatusOK, "Club night", "Sun 14 Jun 2026, 18:30", "12:00 /mi", "A guess by duration")
	stored := a.agent.Call("get_activity", `{"id":"`+page.URL.Path[len("/activities/"):]+`"}`).Object
	if stored["distance_m"] != 8047.0 || stored["ascent_m"] != 305.0 || stored["start"] != "2026-06-14T18:30:00-06:00" {
		t.Errorf("the tool has %v", stored)
	}
	wantFigure(t, page, "#load", "Load", stored["load"])

	rpe := page.Follow("Enter RPE").Form(page.URL.Path + "/rpe")
	wantFieldError(t, rpe.Set("rpe", "0").Submit(), "rpe")
	page = rpe.Set("rpe", "7").Submit().Want(http.StatusOK, "By RPE")
	wantFigure(t, page, "#load", "Load", 100.0)
	if rpe = page.Follow("Change RPE").Form(page.URL.Path + "/rpe"); rpe.Values.Get("rpe") != "7" {
		t.Errorf("the form holds %v", rpe.Values)
	}
	wantFigure(t, rpe.Set("rpe", "").Submit(), "#load", "Load", 50.0)
}

func TestIntervalsAFrozenSensorAndExcludingIt(t *testing.T) {
	t.Parallel()
	messages, second := fittest.Workout{Seconds: 840, Power: 100, HeartRate: 120}.Messages(), 0
	for i, message := range messages {
		if message.Num == typedef.MesgNumRecord {
			watts := []uint16{100, 400, 100, 380, 100, 360, 100}[second/120]
			messages[i] = mesgdef.NewRecord(&message).SetPower(watts).SetHeartRate(uint8(120 + min(second/10, 40))).ToMesg(nil)
			second++
		}
	}
	a := newTrainee(t, fittest.Encode(t, messages))
	link := activityLinks(a.Person)[0]
	page := a.Get(link)
	wantText(t, page, "#fade", "Faded", "From 400 W to 360 W over 3 like efforts: −10%")
	wantText(t, page, "#frozen", "Heart rate from 6:40 to 13:59")
	wantParts(t, page, `[data-channel="power_w"] path.band`, 3)
	wantParts(t, page, `[data-channel="hr_bpm"] path.frozen`, 1)

	page = page.Follow("Exclude a bad channel").Form(link+"/channels").Set("channel", string(fitness.HeartRate)).Submit()
	page.Want(http.StatusOK, "You have excluded: heart rate").WantNone("Avg heart rate", "repeated one value", `data-channel="hr_bpm"`)
	form := page.Follow("Change that").Form(link + "/channels")
	if form.Values.Get("channel") != "hr_bpm" {
		t.Errorf("the form holds %v", form.Values)
	}
	form.Set("channel").Submit().Want(http.StatusOK, "Avg heart rate").WantNone("You have excluded")
	form.Values.Set("channel", "No such, channel")
	form.Submit().Want(http.StatusBadRequest, "Choose channels from the list")
}

func TestBreathingIsDrawnBesideHeartRateWithItsDrift(t *testing.T) {
	t.Parallel()
	messages, second := fittest.Workout{Seconds: 3000, Power: 200, HeartRate: 130, Cadence: 90}.Messages(), 0
	for i, message := range messages {
		if message.Num == typedef.MesgNumRecord {
			// Breathing rises from minute 20, and heart rate from minute 35. The ripple keeps both from looking frozen.
			breaths, beats := 25+float64(max(second-1200, 0))/200+float64(second%2)/10, 130+max(second-2100, 0)/60+second%2
			messages[i] = mesgdef.NewRecord(&message).SetEnhancedRespirationRateScaled(breaths).SetHeartRate(uint8(beats)).ToMesg(nil)
			second++
		}
	}
	a := newTrainee(t, fittest.Encode(t, messages))
	link := activityLinks(a.Person)[0]
	page, stored := a.Get(link), a.agent.Call("get_activity", `{"id":"`+link[len("/activities/"):]+`"}`).Object
	wantText(t, page, "#drift", fmt.Sprint("Breathing drifted first, by ", stored["drift"].(toolstest.Object)["lead_s"].(float64)/60, " min"))
	wantFigure(t, page, "#load", "Decoupling", stored["decoupling_pct"])
	wantCount(t, page, `[data-channel="hr_bpm"] + [data-channel="power_w"] + [data-channel="breathing_rate_brpm"] path.onset`, 1)
}

func TestExcludingAWeighInAndBringingItBack(t *testing.T) {
	t.Parallel()
	a := newTrainee(t)
	weight := func(day int, kg float64) string {
		return appletest.Quantity(appletest.Phone, "BodyMass", kg, "kg", june(day, 7, 0), june(day, 7, 0))
	}
	importNow(t, a.site, a.Person, named("export.zip", appletest.Zip(appletest.XML(june(15, 9, 0), weight(9, 80), weight(10, 60)), nil)))
	const summary = `[data-plot="weight_kg"] .summary`
	wantText(t, a.Get("/body"), summary, "Average 70 kg")
	day := a.Get("/body").Form("/weigh-ins/exclude").Submit().WantPath("/days")
	wantText(t, day, "#weigh-ins", "60 kg Excluded", "10 Jun 2026, 07:00")
	wantText(t, a.Get("/body"), summary, "Average 80 kg")

	// With every one excluded, the page still offers them.
	a.Get("/body").Form("/weigh-ins/exclude").Submit()
	a.Get("/body").Want(http.StatusOK, "No body measurements yet").Form("/weigh-ins/include").Submit().Want(http.StatusOK, "counts again")
	wantText(t, a.Get("/body"), summary, "Average 60 kg")

	form := a.Get("/body").Form("/weigh-ins/exclude")
	form.Set("at", "yesterday").Submit().Want(http.StatusBadRequest)
	form.Set("at", "2026-06-01T07:00:00Z").Submit().Want(http.StatusNotFound)
}
