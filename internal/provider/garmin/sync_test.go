package garmin_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest/syncer/syncertest"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/garmin"
	"github.com/musette/musette/internal/provider/garmin/garminsim"
)

func steady(time.Time) garminsim.Sample {
	return garminsim.Sample{HeartRate: 60, Stress: 25, BodyBattery: 70, SpO2: 95, Respiration: 13, HRV: 58}
}

func TestDaysArriveAndFollowEdits(t *testing.T) {
	week := func(day fitness.Date) *garminsim.Day {
		if day == today-2 { // in a drawer
			return &garminsim.Day{BasalKcal: 1750}
		}
		d := days(0, 1, 3, 40)(day)
		if day == today-1 {
			d.Samples, d.Naps = steady, []fitness.Span{{Start: at(day, 14), End: at(day, 14.5)}}
		}
		return d
	}
	r := connected(t, garminsim.Account{
		Day: week, FTP: 265, FTPDay: today - 9, ThresholdSpeed: 4.05, ThresholdHR: 171,
		Zones:   []garminsim.Zones{{Sport: "CYCLING", Floors: [5]float64{95, 114, 133, 152, 171}, MaxHR: 190}},
		Records: []garminsim.Record{{Type: 3, Value: 1190.44, At: at(today-5, 0.5)}, {Type: 99, Value: 1, At: at(today, 0)}},
		Devices: []garminsim.Device{{ID: 3000000001, Name: "Forerunner 965", Serial: "7AB123456", Firmware: "21.19"}},
	})
	r.Sync(name)
	want := values{
		fitness.Steps: 9040, "distance_m": 7100, fitness.ActiveEnergy: 620, "basal_kcal": 1750, "floors": 12.35, "intensity_min": 50,
		fitness.RestingHR: 47, "stress_score": 28, "spo2_pct": 96, "respiration_brpm": 14, "body_battery_high": 91, "body_battery_low": 22,
		fitness.HRVRMSSD: 63, "readiness_score": 74, "vo2max_ml_kg_min": 54.3, "vo2max_cycling_ml_kg_min": 51.2,
		fitness.Weight: 70, fitness.BodyFat: 14.5, "body_water_kg": 42, "muscle_mass_kg": 33.1, "bone_mass_kg": 3.2, "bmi": 22.1,
	}
	r.equal("an old day", r.day(today-40), want)
	want[fitness.Steps], want[fitness.HeartRateAll], want["body_battery"] = 9001, 60, 70
	r.equal("yesterday", r.day(today-1), want)
	r.equal("a day without the watch", r.day(today-2), values{})
	for metric, want := range map[fitness.Metric]string{
		fitness.HeartRateAll: "720: 60 at 00:00+02 to 60 at 23:58+02", "stress_score": "480: 25 at 00:00+02 to 25 at 23:57+02",
		"spo2_pct": "24: 95 at 00:00+02 to 95 at 23:00+02", "respiration_brpm": "720: 13 at 00:00+02 to 13 at 23:58+02",
		fitness.HRVRMSSD: "78: 58 at 00:00+02 to 58 at 06:25+02",
	} {
		r.equal(string(metric), r.readings(today-1, metric), want)
	}
	night := r.night(today - 1)
	r.equal("the night", night.Main.Sleep, fitness.Sleep{
		Start: at(today-1, -1).Unix(), End: at(today-1, 6.5).Unix(), OffsetS: 7200, Day: new(today - 1),
		AsleepS: new(26400.0), DeepS: new(5400.0), LightS: new(14400.0), REMS: new(6600.0), AwakeS: new(600.0), Score: new(84.0),
	})
	var stages []fitness.Stage
	for _, stage := range night.Stages {
		stages = append(stages, fitness.Stage(stage.Value))
	}
	r.equal("stages", stages, []fitness.Stage{fitness.Light, fitness.Deep, fitness.Awake, fitness.REM})
	if len(night.Naps) != 1 || *night.Naps[0].AsleepS != 1800 {
		t.Errorf("naps: %+v", night.Naps)
	}
	r.equal("status", r.facts(fitness.TopicTrainingStatus)[3], "2026-06-15 Training status: productive")
	r.equal("records", r.facts(fitness.TopicRecord), []string{"2026-06-10 Fastest 5 km run: 1190.4 s"})
	r.equal("devices", r.facts(fitness.TopicDevice), []string{"2026-06-15 Forerunner 965: firmware 21.19"})
	r.equal("skipped", r.Status(name).Skipped, 0)

	r.user.Change(func(a *garminsim.Account) {
		a.FTP, a.FTPDay, a.ThresholdSpeed = 270, 0, 0
		a.Day = func(day fitness.Date) *garminsim.Day {
			d := week(day)
			if day == today-3 {
				d.Steps, d.Sleep, d.WeighIns = 12000, nil, nil
			}
			return d
		}
	})
	r.Advance(24 * time.Hour)
	r.Sync(name)
	r.Advance(time.Hour) // what is left out twice is gone
	r.Sync(name)
	r.equal("an edited day", r.day(today-3, fitness.Steps, fitness.Weight), values{fitness.Steps: 12000})
	r.equal("a deleted night and its stages", len(r.night(today-3).Accounts()), 0)
	r.equal("stages that are not read again", len(r.night(today-1).Stages), 4)
	r.equal("reads of a whole day's stress", r.sim.Requests("dailyStress"), 1)
	r.equal("devices a day later", r.facts(fitness.TopicDevice), []string{"2026-06-15 Forerunner 965: firmware 21.19"})
	r.equal("thresholds", r.thresholds(), []string{
		"ftp_w cycling 265 9", "ftp_w cycling 270 -1",
		"hr_zone1_bpm cycling 95 0", "hr_zone2_bpm cycling 114 0", "hr_zone3_bpm cycling 133 0", "hr_zone4_bpm cycling 152 0", "hr_zone5_bpm cycling 171 0",
		"max_hr_bpm cycling 190 0", "threshold_hr_bpm running 171 0", "threshold_speed_mps running 4.05 0",
	})
}

// daily is the client with its feeds of daily figures only, and notes how far back each has read.
type daily struct {
	*garmin.Client
	reached map[string]fitness.Date
}

func (c daily) Feeds() []provider.Feed {
	var feeds []provider.Feed
	for _, feed := range c.Client.Feeds() {
		read := feed.Read
		feed.Read = func(ctx context.Context, link provider.Link, sink provider.Sink, window provider.Window) error {
			c.reached[feed.Name] = window.From
			return read(ctx, link, sink, window)
		}
		if feed.Days > 0 && feed.Depth == 0 && feed.Name != "activities" {
			feeds = append(feeds, feed)
		}
	}
	return feeds
}

func TestAYearOfDailyFiguresTakesUnder100Requests(t *testing.T) {
	clock, reached := syncertest.NewClock(), map[string]fitness.Date{}
	v := serve(t, clock, garminsim.Account{Day: days(1)})
	r := rig{syncertest.New(t, syncertest.Options{Clock: clock, Providers: []provider.Provider{daily{v.client.Client, reached}}}), v}
	connect(r.Rig)
	r.Sync(name)
	requests := r.sim.Requests("connectapi") - r.sim.Requests("socialProfile") - r.sim.Requests("activities")
	if t.Logf("%d requests", requests); requests >= 100 || len(r.day(today-1)) != 22 || r.night(today-1).Main == nil {
		t.Errorf("%d requests gave %v", requests, r.day(today-1))
	}
	for feed, day := range reached {
		if day > today-365 {
			t.Errorf("%s was read back to %s only", feed, day)
		}
	}
}

func TestWhenRangesFail(t *testing.T) {
	r := connected(t, garminsim.Account{Day: days(1, 6, 40)}, "days", "breathing")
	some := []fitness.Metric{fitness.Steps, fitness.ActiveEnergy, fitness.RestingHR, "spo2_pct"}

	t.Run("GraphQL is gone, then back", func(t *testing.T) {
		r := r.in(t)
		r.sim.Set(garminsim.Switches{Failing: map[string]int{"graphql": http.StatusNotFound}})
		r.Sync(name)
		r.equal("state", r.Status(name).State, connection.Healthy)
		r.equal("without it", r.day(today-40, some...), values{fitness.Steps: 9040, fitness.ActiveEnergy: 620, fitness.RestingHR: 47})
		r.sim.Set(garminsim.Switches{})
		r.Sync(name)
		r.equal("with it", r.day(today-40, "spo2_pct"), values{"spo2_pct": 96})
	})
	t.Run("GraphQL keeps failing", func(t *testing.T) {
		r := r.in(t)
		r.answer(http.StatusOK, map[string]string{"graphql": `{"data":{"userDailySummaryV2Scalar":null},"errors":[{"message":"no"}]}`})
		var causes []provider.Cause
		for range 4 {
			r.Advance(time.Hour)
			causes = append(causes, provider.CauseOf(r.Syncer.SyncAll(t.Context(), r.User.ID, name)))
		}
		r.equal("causes", causes, []provider.Cause{provider.Outage, provider.Outage, 0, 0})
		r.equal("what it gave before", r.day(today-1, "spo2_pct"), values{"spo2_pct": 96})
		r.faults.Script(nil)
	})
	t.Run("a span is too long", func(t *testing.T) {
		r := r.in(t)
		r.sim.Set(garminsim.Switches{MaxSpanDays: 4})
		r.Must(r.read("stress", today-13, today))
		r.equal("requests of 14, 7, 4, 4, 4 and 2 days", r.sim.Requests("stats/stress"), 6)
		r.equal("values", []values{r.day(today-1, "stress_score"), r.day(today-6, "stress_score")}, []values{{"stress_score": 28}, {"stress_score": 28}})
	})
	t.Run("ranges are refused", func(t *testing.T) {
		r := r.in(t)
		r.sim.Set(garminsim.Switches{Failing: map[string]int{"stats/sleep": http.StatusNotFound, "userstats": http.StatusForbidden, "readiness/" + (today - 2).String() + "/": http.StatusNotFound}})
		r.user.Change(func(a *garminsim.Account) { a.Day = days(2) })
		for _, feed := range []string{"sleep", "days", "readiness"} {
			r.Must(r.read(feed, today-2, today))
		}
		r.equal("day by day", r.day(today-2, fitness.RestingHR, "floors", "readiness_score"), values{fitness.RestingHR: 47, "floors": 12.35, "readiness_score": 74})
		r.equal("the night", *r.night(today - 2).Main.Score, 84.0)
	})
}

func TestAReplyOfTheWrongShapeIsAnOutage(t *testing.T) {
	for _, feed := range garmin.New(garmin.Config{}).Feeds() {
		if feed.Name == "late" { // it makes the requests of two others
			continue
		}
		for _, body := range []string{`{"message":"maintenance"}`, `[{"message":"maintenance"}]`, `"ok"`, ``} {
			if err := feed.Read(t.Context(), parrot{list: body, other: body}, &memory{}, provider.Window{From: today, To: today}); provider.CauseOf(err) != provider.Outage {
				t.Errorf("%s took %q: %v", feed.Name, body, err)
			}
		}
	}
}

func TestOddRows(t *testing.T) {
	r := connected(t, garminsim.Account{})
	r.answer(http.StatusOK, map[string]string{"stats/steps/": `[7, {"calendarDate":"2026-06-12","totalSteps":"5000.0","totalDistance":{}},
		{"calendarDate":"2026-06-13","totalSteps":9e9,"totalDistance":-1}, {"calendarDate":"2026-06-14","totalSteps":0,"totalDistance":0}]`})
	r.Must(r.read("days", today-3, today))
	r.equal("odd rows", []values{r.day(today - 3), r.day(today-2, fitness.Steps, "distance_m"), r.day(today - 1)}, []values{{fitness.Steps: 5000, "intensity_min": 0}, {}, {}})

	// China's offset is added twice, and a night that was typed in has no stages.
	r.answer(http.StatusOK, map[string]string{"stats/sleep/": `{"individualStats":[{"calendarDate":"2026-06-14","values":{"totalSleepTimeInSeconds":25200,
		"deepTime":0,"lightTime":0,"remTime":0,"awakeTime":0,"gmtSleepStartTimeInMillis":1781366400000,"gmtSleepEndTimeInMillis":1781391600000,"localSleepEndTimeInMillis":1781449200000}}]}`})
	r.Must(r.read("sleep", today-1, today))
	r.equal("the night", r.night(today-1).Main.Sleep, fitness.Sleep{Start: 1781366400, End: 1781391600, OffsetS: fitness.NoOffset, Day: new(today - 1), AsleepS: new(25200.0)})

	r.answer(http.StatusOK, map[string]string{"stats/sleep/": `{"individualStats":[{"calendarDate":"2026-06-14","values":{"totalSleepTimeInSeconds":25200,
		"gmtSleepStartTimeInMillis":1781366400000,"gmtSleepEndTimeInMillis":1781391600000,"localSleepStartTimeInMillis":1781395200000}}]}`})
	r.Must(r.read("sleep", today-1, today))
	r.equal("the offset of a night without a local end", r.night(today-1).Main.OffsetS, int32(8*3600))

	r.answer(http.StatusOK, map[string]string{"trainingreadiness/": `[{"calendarDate":"2026-06-14","timestamp":"2026-06-14T15:00:00.0","score":40,"inputContext":null},
		{"calendarDate":"2026-06-14","timestamp":"2026-06-14T05:00:00.0","score":66,"inputContext":null},{"calendarDate":"2026-06-14","timestamp":"2026-06-14T01:00:00.0","score":50,"validSleep":false}]`})
	r.Must(r.read("readiness", today-1, today))
	r.equal("readiness without contexts", r.day(today-1), values{"readiness_score": 66})
}

func TestAChangedDisplayName(t *testing.T) {
	r := newRig(t, garminsim.Account{Day: days(1)})
	r.answer(http.StatusOK, map[string]string{"socialProfile": `{"profileId":1000001,"displayName":"an earlier name"}`})
	connect(r.Rig)
	r.faults.Script(nil)
	r.Must(r.read("days", today-1, today))
	r.equal("resting heart rate", r.day(today-1, fitness.RestingHR), values{fitness.RestingHR: 47})
}

func TestFaults(t *testing.T) {
	syncertest.Faults(t, func(t *testing.T, clock *syncertest.Clock) syncertest.Vendor {
		v := serve(t, clock, garminsim.Account{
			Day: days(1), Activities: []garminsim.Activity{ride(t, 1, "Ride", at(today-35, 9)), lifting(t, 2, at(today-4, 18))},
		}, "sleep", "days", "activities", "breathing")
		return syncertest.Vendor{
			Client: v.client, Faults: v.faults, Connect: connect, Expire: v.user.ExpireTokens, Revoke: v.user.RevokeTokens,
			Renews:  func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/oauth/token") },
			Secrets: []string{password, "eyJhbGci", "ST-0123456"},
		}
	})
}
