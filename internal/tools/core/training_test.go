package core_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/tools/toolstest"
)

// stretch is some seconds at one output and heart rate.
type stretch struct{ seconds, output, bpm float64 }

// session is a TCX file with a point every 10 s. The output is watts, or for
// "Running" m/s. The heart rate wavers by a beat around its mean.
func session(sport string, start time.Time, stretches ...stretch) []byte {
	var points bytes.Buffer
	second, metres := 0, 0.0
	point := func(s stretch) {
		fmt.Fprintf(&points, "<Trackpoint><Time>%s</Time>", start.Add(time.Duration(second)*time.Second).Format(time.RFC3339))
		extension := fmt.Sprintf("<Watts>%.0f</Watts>", s.output)
		if sport == "Running" {
			extension = fmt.Sprintf("<Speed>%v</Speed>", s.output)
			fmt.Fprintf(&points, "<DistanceMeters>%.2f</DistanceMeters>", metres)
		}
		fmt.Fprintf(&points, "<HeartRateBpm><Value>%.0f</Value></HeartRateBpm><Extensions><TPX>%s</TPX></Extensions></Trackpoint>", s.bpm+float64(second/10%3-1), extension)
	}
	for _, s := range stretches {
		for range int(s.seconds) / 10 {
			point(s)
			second, metres = second+10, metres+10*s.output
		}
	}
	point(stretches[len(stretches)-1])
	return fmt.Appendf(nil, `<TrainingCenterDatabase><Activities><Activity Sport="%s"><Lap StartTime="%s"><TotalTimeSeconds>%d</TotalTimeSeconds><Track>%s</Track></Lap></Activity></Activities></TrainingCenterDatabase>`,
		sport, start.Format(time.RFC3339), second, &points)
}

// pick gives some fields of an object, in order.
func pick(object any, names string) (values []any) {
	for name := range strings.FieldsSeq(names) {
		values = append(values, object.(toolstest.Object)[name])
	}
	return values
}

// pickRows gives some columns of a table.
func pickRows(table any, names string) (rows [][]any) {
	for _, row := range toolstest.Rows(table) {
		rows = append(rows, pick(row, names))
	}
	return rows
}

func rowWith(t *testing.T, table any, column string, value any) toolstest.Object {
	t.Helper()
	for _, row := range toolstest.Rows(table) {
		if row[column] == value {
			return row
		}
	}
	t.Fatalf("no %s is %v in %v", column, value, table)
	return nil
}

func TestTheCoreListIsSmall(t *testing.T) {
	listed := newAthlete(t).Tools()
	text, _ := json.Marshal(listed)
	if t.Logf("%d tools take %d bytes", len(listed), len(text)); len(listed) != 13 || len(text) > 18000 {
		t.Fail()
	}
}

func TestTrainingFromSamples(t *testing.T) {
	a := newAthlete(t)
	lastYear, rest := june(10).AddDate(-1, 0, 0), stretch{120, 100, 120}
	a.set(fitness.ThresholdPower, "", lastYear, 250)
	a.set(fitness.ThresholdSpeed, fitness.Running, lastYear, 4)
	a.set(fitness.ThresholdHR, "", lastYear, 170)
	a.send(
		healthExport(reading("BodyMass", 80, "kg", -356, 7, 7), reading("BodyMass", 75, "kg", 7, 7, 7)),
		session("Biking", lastYear, stretch{1200, 240, 165}), session("Running", lastYear.AddDate(0, 0, 1), stretch{3600, 2.5, 142}),
		session("Running", june(2), stretch{1800, 3, 142}, stretch{1800, 3.4, 157}), session("Running", june(9), stretch{3600, 3, 142}),
		session("Biking", june(10), stretch{1200, 300, 175}),
		session("Biking", june(14), stretch{600, 130, 120}, stretch{300, 300, 165}, rest, stretch{300, 290, 168}, rest, stretch{300, 270, 171}, stretch{300, 110, 120}),
	)

	t.Run("list_activities", func(t *testing.T) {
		got := a.Call("list_activities", `{"sport":"running","sort":"load"}`).Object
		// An hour at three quarters of threshold pace is 56.
		wantJSON(t, pickRows(got, "load load_method effort"), `[[65,"pace","easy"],[56,"pace","easy"],[39,"pace","easy"]]`)
	})
	t.Run("get_activity", func(t *testing.T) {
		ids := toolstest.Column(a.Call("list_activities", `{}`).Object, "id")
		got := a.Call("get_activity", fmt.Sprintf(`{"id":%q}`, ids[0])).Object
		wantJSON(t, pick(got, "effort fade"), `["hard",{"faded":true,"compared":3,"found_in":"samples","channel":"power_w","first":300,"last":270,"drop_pct":10,"second_half_drop_pct":10,"hr_rise_bpm":6}]`)
		wantJSON(t, pickRows(got["intervals"], "start_s duration_s power_w"), `[[600,300,300],[1020,300,290],[1440,300,270]]`)
		wantJSON(t, pick(got["zones"], "power_w"), `[{"from":[0,138,188,225,263,300,375],"seconds":[1140,0,0,0,600,300,0]}]`)

		got = a.Call("get_activity", fmt.Sprintf(`{"id":%q}`, ids[1])).Object
		wantJSON(t, pick(got, "normalized_power_w load load_method intensity threshold efficiency decoupling_pct fade"),
			`[300,48,"power",1.2,{"kind":"ftp_w","value":250,"source":"athlete"},1.714,0,null]`)
	})
	t.Run("get_training_summary", func(t *testing.T) {
		got := a.Call("get_training_summary", `{"from":"2026-06-08","to":"2026-06-14","compare":"previous"}`).Object
		wantJSON(t, pickRows(got["totals"], "sport count timer_s distance_m efficiency"), `[["all",3,6840,10800,null],["running",1,3600,10800,1.268],["cycling",2,3240,null,1.714]]`)
		compared := got["compared"].(toolstest.Object)
		wantJSON(t, []any{pick(compared, "from to"), pickRows(compared["change"], "sport count timer_s timer_pct")},
			`[["2026-06-01","2026-06-07"],[["all",2,3240,90],["running",0,0,0],["cycling",2,3240,null]]]`)
		wantJSON(t, pickRows(compared["at_same_hr"], "sport verdict"), `[["running","not_enough"],["cycling","not_enough"]]`)

		got = a.Call("get_training_summary", `{"from":"2025-01-01","interval":"month","effort":"easy"}`).Object
		wantJSON(t, pickRows(got, "date count low_pct moderate_pct high_pct"), `[["2025-06-01",1,100,0,0],["2026-06-01",2,75,25,0]]`)

		got = a.Call("get_training_summary", `{"sport":"running","compare":"year_before"}`).Object
		wantJSON(t, pickRows(got["compared"].(toolstest.Object)["at_same_hr"], "verdict change_pct hr_bpm pace compared_pace shared_min"), `[["faster",20,142,"5:33/km","6:40/km",50]]`)
	})
	t.Run("partial periods", func(t *testing.T) {
		// Today is Monday the 15th, so this week is one day, and is compared with one.
		got := a.Call("get_training_summary", `{"from":"2026-06-15","to":"2026-06-21","compare":"previous"}`).Object
		wantJSON(t, []any{got["to"], pick(got["compared"], "from to")}, `["2026-06-15",["2026-06-08","2026-06-08"]]`)
		for arguments, want := range map[string]string{
			`{"from":"2026-06-01","to":"2026-06-30","compare_from":"2026-05-01","compare_to":"2026-05-30"}`: "have 15 and 30 days",
			`{"from":"2026-01-01","compare":"year_before"}`:                                                 "first activity is from 2025-06-10",
			`{"from":"2026-06-01","to":"2026-06-30","compare":"previous"}`:                                  `"compared":{"from":"2026-05-01","to":"2026-05-15"`,
			`{"compare":"previous"}`: "Today is not over",
		} {
			if got := a.Call("get_training_summary", arguments).Text; !strings.Contains(got, want) {
				t.Errorf("%s: %s", arguments, got)
			}
		}
		wantJSON(t, pickRows(a.Call("get_training_summary", `{"from":"2026-06-02"}`).Object, "date days"), `[["2026-06-01",6],["2026-06-08",7]]`)
		wantJSON(t, pickRows(a.Call("get_training_summary", `{"from":"2026-06-01","to":"2026-06-30","interval":"month"}`).Object, "days"), `[[15]]`)
	})
	t.Run("no form without training", func(t *testing.T) {
		wantJSON(t, pick(a.Call("get_training_load", `{"to":"2026-05-01"}`).Object["latest"], "ctl form"), `[0,"not_enough"]`)
	})
	t.Run("get_best_efforts", func(t *testing.T) {
		sports := a.Call("get_best_efforts", `{"from":"2026-01-01","compare_from":"2025-01-01","compare_to":"2025-12-31"}`).Object["sports"].(toolstest.Object)
		rides, runs := sports["cycling"].(toolstest.Object), sports["running"].(toolstest.Object)
		wantJSON(t, pick(rowWith(t, rides["power"], "duration_s", 1200.0), "power_w w_per_kg date compared_power_w compared_w_per_kg gain_pct w_per_kg_gain_pct"), `[300,4,"2026-06-10",240,3,25,33.3]`)
		wantJSON(t, pick(rowWith(t, runs["pace"], "distance_m", 5000.0), "time_s pace date compared_time_s gain_pct"), `[1471,"4:54/km","2026-06-02",2000,36]`)
		wantJSON(t, pick(rides, "critical critical_power_w"), `["not_enough",null]`)
		if got := a.Call("get_best_efforts", `{"sport":"swimming"}`).Text; !strings.Contains(got, "Not enough data") {
			t.Errorf("got %s", got)
		}
	})
	t.Run("get_thresholds", func(t *testing.T) {
		got := a.Call("get_thresholds", `{}`).Object
		wantJSON(t, pickRows(got["thresholds"], "sport kind value pace source"), `[["all","threshold_hr_bpm",170,null,"athlete"],["all","max_hr_bpm",189,null,"estimate"],
			["all","weight_kg",75,null,"measured"],["running","threshold_speed_mps",4,"4:10/km","athlete"],["cycling","ftp_w",250,null,"athlete"]]`)
		wantJSON(t, pickRows(got["zones"], "sport channel zones_from"), `[["all","hr_bpm",[0,138,153,160,170]],["running","hr_bpm",[0,145,153,162,170]],
			["running","speed_mps",[0,3.2,3.48,3.8,4.2]],["cycling","power_w",[0,138,188,225,263,300,375]]]`)
		wantJSON(t, pickRows(got["against_recent_efforts"], "kind verdict efforts_show difference_pct"),
			`[["ftp_w","too_low",285,14],["threshold_speed_mps","not_enough",null,null],["max_hr_bpm","not_enough",null,null]]`)
	})
	t.Run("bad arguments", func(t *testing.T) {
		for _, c := range [][3]string{
			{"get_training_load", `{"sport":"trail_running"}`, `Use "running"`},
			{"get_training_summary", `{"compare":"previous","compare_from":"2026-01-01"}`, "either"},
			{"get_best_efforts", `{"compare_from":"2026-02-01","compare_to":"2026-01-01"}`, "Swap"},
			{"get_readiness", `{"date":"2026-07-01"}`, "has not come"},
			{"correlate", `{"x":"mood","y":"load"}`, "weight_kg"},
			{"correlate", `{"x":"load","y":"load"}`, "the same"},
			{"correlate", `{"x":"load","y":"steps","lag_days":4000}`, "-90 to 90"},
		} {
			if got := a.Try(c[0], c[1]); got.Code != "invalid_argument" || !strings.Contains(got.Message, c[2]) {
				t.Errorf("%s %s: %s", c[0], c[1], got.Text)
			}
		}
		for _, tool := range []string{"get_training_load", "get_training_summary", "get_best_efforts"} {
			a.Call(tool, `{"from":"0001-01-01","to":"9999-12-31"}`)
		}
	})
}

func TestLoadReadinessAndCorrelation(t *testing.T) {
	a := newAthlete(t)
	// From 11 May an hour a day: rides, and in the last week runs of twice that. Every
	// fourth ends at 21:00, and the night after it is an hour shorter.
	var workouts, health []string
	for day := -20; day <= 14; day++ {
		kind, minutes, end, asleep := "Cycling", 60.0, 12.0, 8.0
		if day > 7 {
			kind, minutes = "Running", 120
		}
		if day%4 == 0 {
			end, asleep = 21, 7
		}
		const layout = "2006-01-02 15:04:05 -0700"
		workouts = append(workouts, fmt.Sprintf(`<Workout workoutActivityType="HKWorkoutActivityType%s" duration="%v" durationUnit="min" sourceName="Watch" startDate=%q endDate=%q/>`,
			kind, minutes, local(day, end-minutes/60).Format(layout), local(day, end).Format(layout)))
		hrv := 50 * math.Exp(0.1*float64(day&1*2-1))
		if day > 7 {
			hrv = 40
		}
		health = append(health, reading("HeartRateVariabilitySDNN", hrv, "ms", day, 3, 3), reading("RestingHeartRate", 50, "count/min", day, 4, 4))
		if day < 14 {
			health = append(health, slept("AsleepCore", day+1, -1, asleep-1))
		}
		if day%5 == 0 {
			fatKg := 16 - 0.1*float64(day+20)
			health = append(health, reading("BodyMass", 64+fatKg, "kg", day, 7, 7), reading("BodyFatPercentage", fatKg/(64+fatKg), "%", day, 7, 7))
		}
	}
	a.send(healthExport(append(workouts, health...)...))

	t.Run("get_training_load", func(t *testing.T) {
		got := a.Call("get_training_load", `{"from":"2026-06-01","to":"2026-06-14","interval":"week"}`).Object
		// After 28 days of 50: ctl = 50 (1 - e^(-28/42)) and atl = 50 (1 - e^-4). A week of 100 follows.
		wantJSON(t, pickRows(got, "date load ctl atl tsb acwr monotony"), `[["2026-06-01",350,24.3,49.1,-24.8,1,10],["2026-06-08",700,35.9,81.3,-45.3,1.6,10]]`)
		wantJSON(t, []any{pick(got["latest"], "form acwr_flag usual_load_7d"), got["load_by_method"]}, `[["not_enough","high",438],{"duration":1050}]`)
		wantJSON(t, pickRows(got["by_sport"], "sport load_7d acwr acwr_flag"), `[["running",700,4,"high"],["cycling",0,0,"low"]]`)
		got = a.Call("get_training_load", `{"sport":"cycling","from":"2026-05-01","to":"2026-05-11"}`).Object
		if wantJSON(t, pickRows(got, "date ctl acwr"), `[["2026-05-11",1.2,null]]`); !strings.Contains(got["note"].(string), "Not enough history") {
			t.Errorf("got %v", got["note"])
		}
	})
	t.Run("get_readiness", func(t *testing.T) {
		got := a.Call("get_readiness", `{"date":"2026-06-14"}`).Object
		// ln HRV has a standard deviation of 0.1 around 50 ms.
		wantJSON(t, pick(got["hrv"], "metric value status normal baseline baseline_days week_mean"), `["hrv_sdnn_ms",40,"low",[43,58.1],50,28,{"value":40,"status":"low","normal":[47.6,52.6]}]`)
		wantJSON(t, []any{got["advice"], len(got["warnings"].([]any)), pick(got["resting_hr"], "value status normal"), pick(got["sleep"], "value status"), got["load_on_the_day"]},
			`["easy_or_rest",2,[50,"normal",[47,53]],[480,"normal"],100]`)
		wantJSON(t, a.Call("get_readiness", `{"date":"2026-06-07"}`).Object["advice"], `"hard_is_fine"`)

		today := a.Call("get_readiness", `{}`).Object
		wantJSON(t, []any{pick(today["hrv"], "value status last_day"), pick(today["sleep"], "value status last_day"), today["night"]}, `[[null,"missing","2026-06-14"],[null,"missing","2026-06-14"],null]`)
		early := a.Call("get_readiness", `{"date":"2026-05-20"}`).Object
		wantJSON(t, []any{early["advice"], pick(early["hrv"], "status normal")}, `["not_enough",["not_enough",null]]`)
	})
	t.Run("correlate", func(t *testing.T) {
		const late = `{"x":"training_end_hour","y":"asleep_min","from":"2026-05-01"`
		got := a.Call("correlate", late+`,"split_at":20}`).Object
		wantJSON(t, []any{pick(got, "lag_days n verdict r y_per_unit_x top_minus_bottom_y"), pickRows(got["groups"], "x_from n mean_y")}, `[[1,34,"negative",-1,-6.67,-60],[[12,25,480],[21,9,420]]]`)
		if got := a.Call("correlate", late+`,"lag_days":0}`); !strings.Contains(got.Text, "night BEFORE") || got.Object["r"].(float64) < 0 {
			t.Errorf("got %s", got.Text)
		}
		wantJSON(t, pick(a.Call("correlate", `{"x":"weight_kg","y":"load"}`).Object, "n verdict r"), `[5,"not_enough",null]`)
		wantJSON(t, pick(a.Call("correlate", `{"x":"load","y":"resting_hr_bpm"}`).Object, "verdict r"), `["not_enough",null]`)
	})
	t.Run("get_wellness", func(t *testing.T) {
		got := a.Call("get_wellness", `{"metrics":["weight_kg"],"from":"2026-05-01"}`).Object
		wantJSON(t, pickRows(got["body_trend"], "metric trend end_kg change_kg"), `[["weight_kg","falling",77,-3],["fat_mass_kg","falling",13,-3],["lean_mass_kg","steady",64,0]]`)
		got = a.Call("get_wellness", `{"metrics":["weight_kg"],"from":"2026-06-01"}`).Object
		wantJSON(t, pickRows(got["body_trend"], "trend change_kg")[0], `["not_enough",null]`)
	})
}

func (a athlete) exec(format string, args ...any) {
	a.T.Helper()
	_, err := a.site.Store.Pool().Exec(fmt.Sprintf(format, args...))
	a.must(err)
}

// connect gives the athlete a connection that was last read at some time, and has signed them out since.
func (a athlete) connect(provider string, read time.Time) {
	a.T.Helper()
	link := store.Connection{UserID: a.user.ID, Provider: provider, ID: provider, Standing: store.SignedOut, Credentials: []byte{1}, Options: "{}"}
	a.must(a.site.Store.ReplaceConnection(a.T.Context(), link, "{}"))
	a.exec("UPDATE sync_tasks SET succeeded_at = %d WHERE connection_id = '%s'", read.UnixMilli(), provider)
}

func TestTrainingToolsSayWhatTheyDoNotKnow(t *testing.T) {
	a := newAthlete(t)
	for tool, want := range map[string]string{
		"get_training_load": "no activities yet", "get_training_summary": "No activity matches", "get_best_efforts": "Not enough data",
		"get_readiness": `"advice":"not_enough"`, "get_thresholds": "Not enough data",
	} {
		if got := a.Call(tool, `{}`).Text; !strings.Contains(got, want) {
			t.Errorf("%s: %s", tool, got)
		}
	}
	a.add(ingest.Session{Start: june(5), Sport: fitness.Yoga, Duration: time.Hour})
	if got := a.Call("get_training_load", `{}`).Text; !strings.Contains(got, "from 2026-06-05 and no account is connected") {
		t.Errorf("got %s", got)
	}
	// A scale that was read today says nothing of the sessions that come by hand.
	a.connect(fitness.ProviderWithings, june(15))
	if got := a.Call("get_training_load", `{}`).Text; !strings.Contains(got, "by file or by hand, last on 2026-06-05") {
		t.Errorf("got %s", got)
	}
	wantJSON(t, a.Call("correlate", `{"x":"load","y":"training_min"}`).Object["n"], `1`)

	// Garmin brought that session and was last read on the 10th. That the scale is further behind does not matter.
	a.connect(fitness.ProviderWithings, june(7))
	a.connect(fitness.ProviderGarmin, june(10))
	a.exec("DELETE FROM activity_summaries")
	a.exec(`UPDATE activities SET members = REPLACE(members, '"manual:', '"garmin:')`)
	a.exec(`INSERT INTO vendor_facts VALUES (%d, 'x', 'garmin', 'training_status', %d, '', 'productive', NULL, '')`, a.user.ID, fitness.DateOf(june(9)))
	wantJSON(t, pick(a.Call("get_readiness", `{}`).Object, "unsynced_from last_sync vendor_training_status"),
		`["2026-06-10",{"garmin":"2026-06-10T10:00:00-07:00","withings":"2026-06-07T10:00:00-07:00"},{"status":"productive","date":"2026-06-09","source":"Garmin"}]`)
	wantJSON(t, a.Call("correlate", `{"x":"load","y":"training_min"}`).Object["n"], `5`)

	a.exec(`INSERT INTO metric_days VALUES (%d, 'readiness_score', %d, 71, '[{"source":"Garmin","value":71}]')`, a.user.ID, fitness.DateOf(june(9)))
	wantJSON(t, []any{a.Call("get_readiness", `{"date":"2026-06-09"}`).Object["vendor_readiness"], a.Call("get_readiness", `{"date":"2026-06-10"}`).Object["vendor_readiness"]},
		`[{"score":71,"date":"2026-06-09","source":"Garmin"},null]`)
	for i, day := range []int{-60, 8} {
		a.exec(`INSERT INTO vendor_facts VALUES (%d, 'r%d', 'garmin', '%s', %d, 'Longest ride', '', %d, 'm')`, a.user.ID, i, fitness.TopicRecord, fitness.DateOf(june(day)), 90000+i)
	}
	wantJSON(t, pickRows(a.Call("get_best_efforts", `{}`).Object["vendor_records"], "record value unit date source"), `[["Longest ride",90001,"m","2026-06-08","Garmin"]]`)

	// From its 600th second on, the strap reads 99.
	stuck := session("Biking", june(6), stretch{600, 200, 140}, stretch{600, 200, 99})
	stuck = bytes.ReplaceAll(bytes.ReplaceAll(stuck, []byte(">98<"), []byte(">99<")), []byte(">100<"), []byte(">99<"))
	a.set(fitness.ThresholdHR, "", june(7), 170)
	got := a.Call("get_activity", `{"id":"`+a.load(stuck)+`"}`).Object
	wantJSON(t, []any{pickRows(got["frozen"], "channel from_s to_s"), pick(got["zones"], "hr_bpm"), got["threshold"]},
		`[[["hr_bpm",600,1200]],[{"from":[0,138,153,160,170],"seconds":[0,600,0,0,0]}],{"kind":"threshold_hr_bpm","value":170,"source":"athlete","assumed":true}]`)
}
