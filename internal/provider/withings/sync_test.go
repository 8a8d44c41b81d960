package withings_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/ingest/syncer/syncertest"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/withings"
	"github.com/musette/musette/internal/provider/withings/withingssim"
	"github.com/musette/musette/internal/tools/withings/withingstest"
)

const (
	wholeNight = "27600 14400 7200 6000 1200 84, 4 stages, "
	trailRun   = "2026-06-13T23:40:00-07:00 running/trail 2880 8231 520 151 "
)

func wantTheAccount(b bench) {
	b.T.Helper()
	b.wantDays(map[fitness.Metric]string{
		fitness.Weight: "01-05=75 06-10=70.5 06-13=71.25", "fat_mass_kg": "06-13=11", "muscle_mass_kg": "", "height_cm": "01-01=181",
		fitness.Systolic: "06-14=121", "pulse_bpm": "06-13=61",
		fitness.Steps: "01-05=3000 06-12=6000 06-14=9137", "distance_m": "06-14=7020.4", fitness.ActiveEnergy: "06-14=410", "basal_kcal": "06-14=1800",
		"sleeping_hr_bpm": "03-08=51 05-01=51 06-13=51", fitness.HRVRMSSD: "05-01=50 06-13=50", fitness.HRVSDNN: "05-01=70 06-13=70",
	})
	b.want("a recent night", b.night("2026-06-13"), wholeNight+"1 naps")
	b.want("a night beyond the series", b.night("2026-03-08"), "27600 14400 7200 6000 1200 84, 0 stages, 0 naps")
}

// The steps share one account, and each starts from what the last has left.
func TestAnAccountThroughTime(t *testing.T) {
	b := connected(t, withingstest.Account())
	b.Sync(name)
	checkFirstSync(b)
	checkExportCountsOnce(b)
	checkQuickSyncs(b)
	checkEditsAndDeletions(b)
}

func checkFirstSync(b bench) {
	t := b.T
	wantTheAccount(b)
	b.want("workouts", b.workouts(), []string{trailRun + "x1", "2026-06-12T12:00:00-07:00 walking/ 1800 2500 - - x1", "2026-01-05T12:00:00-08:00 strength/ 3600 - - - x1"})
	page, err := b.History.Activities(t.Context(), b.Viewer(), history.Query{Filter: history.Filter{Sport: fitness.Walking}, Limit: 1})
	b.Must(err)
	b.want("the relayed walk", page.Activities[0].Members[0].Key, "withings:relayed:22")

	ecgs, err := b.History.ECGsOn(t.Context(), b.Viewer(), b.date("2026-06-08"))
	if err != nil || len(ecgs) != 1 || ecgs[0].Classification != "Inconclusive" || ecgs[0].RateHz != 300 || len(ecgs[0].Microvolts) != 9000 || ecgs[0].Microvolts[450] != 1200 {
		t.Errorf("%d ECGs: %v", len(ecgs), err)
	}
	facts, err := b.History.Facts(t.Context(), b.Viewer(), fitness.TopicDevice, fitness.FirstDate, fitness.LastDate)
	b.Must(err)
	b.want("devices", facts, []fitness.Fact{{Provider: name, Topic: fitness.TopicDevice, Day: b.date("2026-06-13"), Name: "Body Scan", Text: "battery low"}})
}

// Syncs that follow one another at once repeat no request, and bring what is new.
func checkQuickSyncs(b bench) {
	before := len(b.Faults.Requests())
	b.again()
	// Six lists of days, a second page of two of them, and four lists of changes; no series or signal again.
	b.want("requests of a sync without news", len(b.Faults.Requests())-before, 12)
	b.change(func(a *withingssim.Account) { a.Groups = append(a.Groups, withingstest.Weight(50, b.Now(), 70)) })
	b.Sync(name)
	b.want("a new weight", b.days(fitness.Weight), "01-05=75 06-10=70.5 06-13=71.25 06-15=70")
	b.want("the vendor's counts", b.Sim.Counts(), withingssim.Counts{})
	b.want("skipped", b.Status(name).Skipped, 0)
}

func checkExportCountsOnce(b bench) {
	t, dir := b.T, b.T.TempDir()
	for file, content := range map[string]string{
		"weight.csv":           "Date,\"Weight (kg)\",\"Fat mass (kg)\",Comments\n\"2026-06-13 23:30:00\",71.25,11,\n",
		"bp.csv":               "Date,\"Heart rate\",Systolic,Diastolic,Comments\n\"2026-06-14 00:10:00\",,121,79,\n",
		"aggregates_steps.csv": "date,value\n2026-06-14,5000\n2026-06-12,6000\n",
		"sleep.csv": "from,to,\"light (s)\",\"deep (s)\",\"rem (s)\",\"awake (s)\",\"Average heart rate\"\n" +
			"2026-06-12T23:00:00-07:00,2026-06-13T07:00:00-07:00,14400,7200,6000,1200,51\n",
		"activities.csv": "from,to,Timezone,\"Activity type\",Data\n" +
			`2026-06-13T23:40:00-07:00,2026-06-14T00:30:00-07:00,America/Los_Angeles,Trail running,"{""manual_distance"":8231,""pause_duration"":120}"` + "\n",
	} {
		b.Must(os.WriteFile(filepath.Join(dir, file), []byte(content), 0o600))
	}
	b.Advance(time.Minute)
	b.Must(b.Ingest.ImportPaths(t.Context(), b.User.ID, []string{dir}, "", func(file ingest.File) {
		if file.Verdict == ingest.Failed || file.Verdict == ingest.Skipped {
			t.Errorf("%s: %s", file.Path, file.Message)
		}
	}))
	wantTheAccount(b)
	if got := b.workouts(); len(got) != 3 || got[0] != trailRun+"x2" {
		t.Errorf("got %q", got)
	}
	info, _ := fitness.Systolic.Info()
	pressure, err := b.History.MetricsOn(t.Context(), b.Viewer(), []fitness.MetricInfo{info}, b.date("2026-06-14"))
	b.Must(err)
	b.want("readings of one pressure", len(pressure[0].Readings), 1)
}

// The export has none of what is changed here, as that would stay.
func checkEditsAndDeletions(b bench) {
	b.change(func(a *withingssim.Account) {
		a.Groups[6].Measures[0].Value, a.Groups[6].Modified = 74.2, b.Now()
		a.Groups[5].Attrib, a.Groups[5].Modified = 1, b.Now()
		a.Days[4].Figures["steps"], a.Days[4].Modified = 3500, b.Now()
		a.Workouts[2].Category, a.Workouts[2].Modified = 28, b.Now()
		a.Nights[1] = withingstest.Night(32, withingstest.At(5, 1, 23, 0))
		a.Nights[1].Modified = b.Now()
		a.Groups, a.Workouts, a.Hearts = a.Groups[:9], slices.Delete(a.Workouts, 1, 2), nil
		a.Nights = a.Nights[:3]
	})
	b.again()
	b.want("after one miss", b.days(fitness.Weight), "01-05=74.2 06-13=71.25 06-15=70")
	b.again()
	b.wantDays(map[fitness.Metric]string{fitness.Weight: "01-05=74.2 06-13=71.25", fitness.Steps: "01-05=3500 06-12=6000 06-14=9137", fitness.HRVRMSSD: "05-02=50 06-13=50"})
	b.want("nights", []string{b.night("2026-06-13"), b.night("2026-05-01"), b.night("2026-05-02")}, []string{wholeNight + "0 naps", "none", wholeNight + "0 naps"})
	b.want("workouts", b.workouts(), []string{trailRun + "x2", "2026-01-05T12:00:00-08:00 yoga/ 3600 - - - x1"})
	b.want("signals", len(documents[withings.Signal](b, withings.KindHeartSignal)), 0)

	// Only the weekly listing of everything can tell of these.
	b.change(func(a *withingssim.Account) {
		a.Groups = slices.DeleteFunc(a.Groups, func(g withingssim.Group) bool { return g.ID == 7 })
		a.Workouts, a.Nights = a.Workouts[:1], slices.Delete(a.Nights, 1, 2)
	})
	for range 2 {
		b.Advance(7 * 24 * time.Hour)
		b.Sync(name)
	}
	b.wantDays(map[fitness.Metric]string{fitness.Weight: "06-13=71.25", fitness.HRVRMSSD: "06-13=50", "height_cm": "01-01=181", "sleeping_hr_bpm": "03-08=51 06-13=51", fitness.Steps: "01-05=3500 06-12=6000 06-14=9137"})
	b.want("workouts", len(b.workouts()), 1)
}

func TestOldestLooksAcrossYearsWithoutData(t *testing.T) {
	account := oneWeight()
	account.Groups = append(account.Groups, withingssim.Group{ID: 2, At: time.Date(2022, 3, 1, 20, 0, 0, 0, time.UTC), Measures: []withingssim.Measure{{Type: withingssim.Height, Value: 1.7}}},
		withingstest.Weight(3, time.Date(2020, 2, 1, 20, 0, 0, 0, time.UTC), 80))
	b := connected(t, account)
	b.Must(b.Connections.Use(t.Context(), b.User.ID, name, func(link provider.Link) error {
		oldest, err := b.Client.Oldest(t.Context(), link)
		b.want("the oldest day", oldest.String(), "2020-02-01")
		return err
	}))
}

func TestAReplyOfTheWrongShapeIsAnOutage(t *testing.T) {
	b := connected(t, oneWeight())
	for _, reply := range []string{
		`{}`, `{"status":0}`, `{"status":0,"body":[]}`, `{"status":0,"body":{}}`, `{"status":0,"body":{"measuregrps":null}}`, `{"status":0,"body":{"measuregrps":{}}}`,
		`{"status":0,"body":{"measuregrps":[{"id":1}]}}`, `{"status":0,"body":{"measuregrps":[],"more":1}}`, `{"status":0,"body":{"measuregrps":[],"more":1,"offset":3}}`,
		`{"status":503,"error":"Invalid Params"}`, `{"status":522}`, `{"status":214}`,
	} {
		b.Answer(map[string]string{"/measure getmeas": reply})
		if err := b.read("measures"); provider.CauseOf(err) != provider.Outage {
			t.Errorf("%s: %v", reply, err)
		}
	}
}

func TestBadRecordsAndWithheldDataStopNothing(t *testing.T) {
	account := oneWeight()
	account.Hearts = withingstest.Account().Hearts
	signal := account.Hearts[0].Microvolts
	account.Hearts[0].Microvolts = nil
	b := connected(t, account)
	b.Must(b.read("measures"))
	b.Must(b.read("heart"))
	ecgLength := func() int {
		ecgs, err := b.History.ECGsOn(t.Context(), b.Viewer(), b.date("2026-06-08"))
		if err != nil || len(ecgs) != 1 {
			t.Fatal(len(ecgs), err)
		}
		return len(ecgs[0].Microvolts)
	}
	b.want("a withheld signal", ecgLength(), 0)
	b.change(func(a *withingssim.Account) { a.Hearts[0].Microvolts = signal })
	b.Advance(24 * time.Hour)
	b.Must(b.read("heart"))

	b.Answer(map[string]string{"/v2/heart list": `{"status":277}`, "/measure getmeas": `{"status":0,"body":{"measuregrps":[
		{"grpid":1,"date":"soon","measures":[]},
		{"grpid":"2","date":1781280000,"measures":[{"type":1,"value":6900,"unit":-2}]},
		{"grpid":3,"date":1781190000,"measures":[{"type":1,"value":7000,"unit":0}]}]}}`})
	b.again()
	b.again()
	b.want("weight", b.days(fitness.Weight), "06-12=69 06-14=70")
	b.want("the signal", ecgLength(), 9000)
	if status := b.Status(name); status.State != connection.Healthy || status.Skipped < 3 {
		t.Errorf("%+v", status)
	}
}

func TestFaults(t *testing.T) {
	t.Parallel()
	syncertest.Faults(t, func(t *testing.T, clock *syncertest.Clock) syncertest.Vendor {
		account := withingstest.Account()
		account.Groups, account.Days, account.Workouts, account.Nights = account.Groups[1:4], account.Days[:1], account.Workouts[:1], account.Nights[:1]
		account.Hearts[0].Microvolts, account.Stethos = func() []int32 { return []int32{5, 900, -40} }, nil
		v := withingstest.Serve(t, withingssim.Config{Now: clock.Now, PageSize: 2}, account)
		return syncertest.Vendor{
			Client: v.Client, Settings: v.Settings, Faults: v.Faults, Secrets: []string{withingstest.ClientSecret, withingssim.TokenPrefix},
			Connect: func(r *syncertest.Rig) { v.Connect(r, withingstest.UserID) },
			Expire:  func() { v.Sim.ExpireTokens(withingstest.UserID) },
			Revoke:  func() { v.Sim.RevokeTokens(withingstest.UserID) },
			Renews:  func(r *http.Request) bool { return r.FormValue("grant_type") == "refresh_token" },
		}
	})
}
