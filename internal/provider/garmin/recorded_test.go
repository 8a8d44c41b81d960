package garmin_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/optional"
	"github.com/musette/musette/internal/provider/garmin/garminsim"
)

func (r rig) recorded(file string) string {
	content, err := os.ReadFile(filepath.Join(optional.Recorded().Require(r.T), "garmin", file+".json"))
	r.Must(err)
	return string(content)
}

// replay answers with recorded files, given as pairs of path and file.
func (r rig) replay(pairs ...string) {
	bodies := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		bodies[pairs[i]] = r.recorded(pairs[i+1])
	}
	r.answer(http.StatusOK, bodies)
}

func date(text string) fitness.Date {
	day, _ := fitness.ParseDate(text)
	return day
}

func TestRecordedSignIn(t *testing.T) {
	optional.Recorded().Require(t)
	r := newRig(t, garminsim.Account{})
	r.answer(http.StatusUnauthorized, map[string]string{"/login": r.recorded("login-invalid-password")})
	r.refuses("password", "does not know", "password", "email", email, "password", password)

	r.answer(http.StatusOK, map[string]string{
		"/login": r.recorded("login-mfa-required"), "/verifyCode": r.recorded("mfa-verify-successful"), "/socialProfile": r.recorded("social-profile"),
		"/oauth/token": `{"access_token":"opaque","refresh_token":"next","expires_in":7200}`,
	})
	_, err := r.Submit(name, "password", "email", email, "password", password)
	r.Must(err)
	offer, err := r.Connections.Offer(t.Context(), r.User.ID, name)
	r.Must(err)
	r.equal("the next step", offer.Next.Help, []string{"Garmin has sent you a code by e-mail."})
	_, err = r.Submit(name, "code", "code", "123456")
	r.Must(err)
	link := r.link()
	r.equal("the account", link.Account(), "garmin.com:1000001")
	r.equal("the display name is kept", strings.Contains(string(link.Credentials().Secret), `"example-user"`), true)
	r.equal("renewal", link.Credentials().RenewAt.Sub(r.Now()), 105*time.Minute)
}

func TestRecordedDays(t *testing.T) {
	optional.Recorded().Require(t)
	r := connected(t, garminsim.Account{})
	r.replay(
		"stats/steps/", "steps-range", "stats/im/", "intensity-minutes-range", "stats/stress/", "stress-range", "hrv/daily/", "hrv-range",
		"trainingreadiness/", "training-readiness", "trainingstatus/", "training-status-range", "heartRateZones", "heart-rate-zones", "user-settings", "user-settings",
		"range/2025-06-01/", "weight-range", "range/2019-12-18/", "weight-range-empty",
	)
	first := date("2023-07-01")
	for _, feed := range []string{"days", "stress", "hrv"} {
		r.Must(r.read(feed, first, first+19))
	}
	for metric, want := range map[fitness.Metric][]float64{
		fitness.Steps:    {12413, 5719, 3633, 9593, 5865, 4331, 9263, 6889, 15403, 3409, 10746, 9849, 17556, 6919, 10886, 3965, 6842, 3585, 3998, 7322},
		"distance_m":     {10368, 5207, 3152, 8745, 5344, 3740, 7597, 5800, 11643, 2935, 9609, 8508, 31572, 5527, 9048, 3442, 5439, 3103, 3384, 6148},
		"intensity_min":  {0, 67, 13, 77, 25, 0, 104, 0, 54, 9, 77, 49, 103, 63, 0, 0, 71, 0, 1, 0},
		"stress_score":   {35, 29, 32, 34, 37, 49, 33, 27, 27, 31, 26, 38, 33, 38, 35, 30, 32, 31, 34, 38},
		fitness.HRVRMSSD: {43, 44, 48, 40, 40, 46, 44, 40, 43, 41, 46, 38, 41, 37, 37, 37, 41, 40, 43, 42},
	} {
		for i, value := range want {
			r.equal(string(metric), r.day(first+fitness.Date(i), metric), values{metric: value})
		}
	}

	r.Must(r.read("readiness", date("2025-07-07"), date("2025-07-07")))
	r.equal("readiness on waking", r.day(date("2025-07-07"), "readiness_score"), values{"readiness_score": 80})

	r.Must(r.read("status", date("2025-05-21"), date("2025-06-11")))
	status := r.facts(fitness.TopicTrainingStatus)
	r.equal("training status", []string{status[0], status[6], status[8], status[21]}, []string{
		"2025-05-21 Training status: maintaining", "2025-05-27 Training status: recovery", "2025-05-29 Training status: detraining", "2025-06-11 Training status: productive",
	})

	r.Must(r.read("weight", date("2019-12-18"), date("2020-01-01")))
	r.Must(r.read("weight", date("2025-06-01"), date("2025-06-15")))
	r.equal("composition", r.day(date("2025-06-14")), values{
		fitness.Weight: 59.13, "bmi": 22.5, fitness.BodyFat: 20.3, "body_water_kg": 34.4137, "bone_mass_kg": 3.43, "muscle_mass_kg": 26.84,
	})
	for day, want := range map[string]string{
		"2025-06-14": "2: 59.13 at 07:53-06 to 59.5 at 18:52-06", "2025-06-15": "1: 59.72 at 08:14-06 to 59.72 at 08:14-06",
		"2025-06-07": "1: 59.189 at 08:47-06 to 59.189 at 08:47-06", "2025-05-31": "none",
	} {
		r.equal("weigh-ins of "+day, r.readings(date(day), fitness.Weight), want)
	}

	r.Must(r.read("thresholds", fitness.FirstDate, fitness.LastDate))
	r.equal("thresholds", r.thresholds(), []string{
		"hr_zone1_bpm  130 0", "hr_zone2_bpm  140 0", "hr_zone3_bpm  150 0", "hr_zone4_bpm  160 0", "hr_zone5_bpm  170 0",
		"max_hr_bpm  185 0", "resting_hr_bpm  42 0", "threshold_hr_bpm  170 0", "threshold_speed_mps running 3.472 0",
	})

	// One day's heart rates let the other days' files be asked for.
	r.replay("dailyHeartRate/", "daily-heart-rate", "dailyStress/2025-12-18", "daily-stress", "hrv/2023-07-20", "hrv-day")
	for _, day := range []string{"2023-07-20", "2025-12-18", "2026-01-07"} {
		r.Must(r.read("readings", date(day), date(day)))
	}
	r.equal("heart rate", r.readings(date("2026-01-07"), fitness.HeartRateAll), "707: 63 at 00:00-06 to 52 at 23:58-06")
	r.equal("stress", r.readings(date("2025-12-18"), "stress_score"), "230: 25 at 00:42-06 to 32 at 23:57-06")
	r.equal("Body Battery", r.readings(date("2025-12-18"), "body_battery"), "260: 28 at 00:39-06 to 18 at 23:57-06")
	r.equal("HRV", r.readings(date("2023-07-20"), fitness.HRVRMSSD), "74: 43 at 00:04-06 to 38 at 06:09-06")
}

// These are the requests that stand in for a refused range, which go back only so far.
func TestRecordedSingleDays(t *testing.T) {
	optional.Recorded().Require(t)
	on := func(text string) (rig, fitness.Date) {
		r, day := newRig(t, garminsim.Account{Day: func(fitness.Date) *garminsim.Day { return &garminsim.Day{Steps: 1} }}), date(text)
		r.Advance(day.Time().Add(48 * time.Hour).Sub(r.Now()))
		connect(r.Rig)
		r.sim.Set(garminsim.Switches{Failing: map[string]int{"stats/sleep": http.StatusNotFound, "userstats": http.StatusNotFound}})
		return r, day
	}
	r, day := on("2025-07-07")
	r.replay("dailySleepData/", "sleep-no-data", "usersummary/daily/", "daily-summary")
	r.Must(r.read("sleep", day, day))
	r.Must(r.read("stages", day, day))
	r.equal("no night", r.Dump(), []string(nil))
	r.Must(r.read("days", date("2025-06-13"), date("2025-06-13")))
	r.equal("the summary", r.day(date("2025-06-13"), fitness.ActiveEnergy, "basal_kcal", "floors", fitness.RestingHR),
		values{fitness.ActiveEnergy: 331, "basal_kcal": 2153, "floors": 23.72, fitness.RestingHR: 49})
	r.replay("dailySleepData/", "sleep")
	r.Must(r.read("sleep", day, day))
	r.Must(r.read("stages", day, day))
	r.equal("a night", r.night(day).Accounts(), []fitness.SaidSleep{{Source: "Garmin", Sleep: fitness.Sleep{
		Start: 1751863648, End: 1751888248, OffsetS: -6 * 3600, Day: &day,
		AsleepS: new(24180.0), DeepS: new(5280.0), LightS: new(13440.0), REMS: new(5460.0), AwakeS: new(420.0), Score: new(83.0),
	}}})

	r, day = on("2021-07-20")
	r.replay("dailySleepData/", "sleep-2021")
	r.Must(r.read("sleep", day, day))
	r.Must(r.read("stages", day, day))
	r.equal("an older night", r.night(day).Accounts(), []fitness.SaidSleep{{Source: "Garmin", Sleep: fitness.Sleep{
		Start: 1626758400, End: 1626785940, OffsetS: -5 * 3600, Day: &day,
		AsleepS: new(25740.0), DeepS: new(4440.0), LightS: new(18720.0), REMS: new(2580.0), AwakeS: new(1800.0),
	}}})
}

func (r rig) figures() (lines []string) {
	for _, w := range r.workouts() {
		line, t := fmt.Sprintf("%s %s/%s %s:", w.Start.Format(time.RFC3339), w.Sport, w.SubSport, w.Name), w.Totals
		for _, figure := range []*float64{
			t.TimerS, t.ElapsedS, t.DistanceM, t.AscentM, t.DescentM, t.EnergyKcal, t.Strokes, t.AvgHRBpm, t.MaxHRBpm, t.AvgPowerW, t.MaxPowerW, t.AvgSpeedMps, t.MaxSpeedMps, t.AvgCadenceRpm,
		} {
			if figure == nil {
				line += " -"
			} else {
				line += fmt.Sprint(" ", fitness.Round(*figure, 2))
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func TestRecordedActivities(t *testing.T) {
	optional.Recorded().Require(t)
	const run = "2026-01-08T08:10:21-06:00 running/trail Exampletown - Base: 2223.33 2225.44 4261.19 151 147 390 - 142 162 194 587 1.92 2.76 55.87"
	r := connected(t, garminsim.Account{})
	for _, file := range []string{"activities-list", "activities-list-page2"} {
		r.replay("search/activities", file)
		r.Must(r.read("activities", date("2026-01-01"), date("2026-01-08")))
	}
	r.equal("the list", r.figures(), []string{
		"2026-01-01T12:39:43-05:00 swimming/open_water Exampletown Open Water Swimming: 387.59 932.67 263.32 - - 69 106 131 162 - - 0.68 1.35 -",
		"2026-01-02T07:12:43-05:00 paddling/stand_up Exampletown Stand Up Paddleboarding: 3227.38 3227.38 3196.52 - - 322 1483 109 153 - - 0.99 1.63 -",
		"2026-01-06T07:14:18-06:00 hiking/ Exampletown Hiking: 2145.94 2349.04 3362.59 143 157 302 - 133 157 - - 1.57 2.86 53.08",
		run,
	})
	oldest, err := r.client.Oldest(t.Context(), r.link())
	r.Must(err)
	r.equal("the oldest", oldest, date("2026-01-01"))

	gone := r.feed("activities").Gone
	for file, status := range map[string]int{"activity-not-found": http.StatusNotFound, "activity-yoga": http.StatusOK} {
		r.answer(status, map[string]string{"20000000005": r.recorded(file)})
		is, err := gone(t.Context(), r.link(), "activity", "20000000005")
		r.Must(err)
		r.equal("gone by "+file, is, status == http.StatusNotFound)
	}

	// Only the legs of an event are read one by one.
	r = connected(t, garminsim.Account{Activities: []garminsim.Activity{{ID: 1, Start: at(today-1, 9), TimerS: 60, Legs: []garminsim.Activity{{ID: 20000000001}, {ID: 20000000005}}}}})
	r.replay("activity/20000000001", "activity-run", "activity/20000000005", "activity-yoga")
	r.Must(r.read("activities", today-1, today))
	r.equal("details", r.figures(), []string{"2023-09-28T19:10:57-05:00 yoga/ Yoga: 9.68 9.68 - - - 1 - 87 89 - - - - -", run})
}
