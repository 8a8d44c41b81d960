package coach_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/muktihari/fit/profile/untyped/fieldnum"
	"github.com/muktihari/fit/profile/untyped/mesgnum"
	"github.com/muktihari/fit/proto"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/coach/coachtest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/tools"
	coachtools "github.com/musette/musette/internal/tools/coach"
	"github.com/musette/musette/internal/tools/toolstest"
	"github.com/musette/musette/internal/weather/weathersim"
)

func TestReportsOnFourWeeks(t *testing.T) {
	c := newCoached(t)
	// An hour's run is a load of 50.
	for ago, hours := range map[int]int{28: 6, 21: 3, 20: 3, 14: 6, 0: 3} {
		c.typedIn(15-ago, 1, fitness.Running, 60*hours)
	}
	c.Slept(8, 7, 8)
	c.Call("races", `{"action":"add","name":"City","race_date":"2026-08-07","priority":"A","race_type":"running_half"}`)
	c.Call("races", `{"action":"add","name":"Lake","race_date":"2026-07-25","priority":"C","race_type":"triathlon_sprint"}`)
	c.Call("update_phase", `{"new_phase":"base"}`)

	// 28 days are held against four weeks' targets: 15 of 24 hours, 4 of 4 long efforts.
	c.gives("get_compliance_report", `{"days":28}`, "from", `"2026-05-19"`, "days", `28`, "volume_hours", `{"done":15,"target":24,"pct":63,"status":"short"}`,
		"pillars.*.target", `[8,360,4]`, "pillars.*.done", `[0,0,4]`, "weeks.rows.*.1", `[6,7,7,7,1]`, "weeks.rows.*.2", `[0,6,6,0,3]`,
		"safety_warnings.*.code", `["chronic_miss","chronic_miss"]`)
	c.gives("get_compliance_report", `{"days":365}`, "days", `29`)
	c.refuses("get_compliance_report", `{"days":366}`, "invalid_argument", "365")
	// The ratio is 150 over 750/4. CTL is (1-k)(300(k^28+k^14)+150(k^21+k^20+1)) with k = e^(-1/42).
	core := toolstest.Rows(c.Call("get_training_load", `{"from":"2026-06-15"}`).Object)[0]
	c.gives(snapshot, `{}`, "fitness_metrics.acwr", `0.8`, "fitness_metrics.acwr", fmt.Sprint(core["acwr"]), "fitness_metrics.ctl", `16.5`, "capacity.running.longest_28d_mins", `360`)
	// 42 days before the taper: (55 - 16.54/e) / (1 - 1/e).
	c.gives("get_periodization_status", `{}`, "current_phase.week_in_phase", `1`, "goal_race.days_until", `53`, "goal_race.daily_load_needed", `77`, "goal_race.too_steep", `true`,
		"phases_left.*.suggested_start", `["2026-06-15","2026-07-07","2026-07-28"]`)
	c.gives("get_coaching_score", `{}`, "progress.score", `30`, "overall", `60`, "weight_covered_pct", `70`)
	c.gives("get_weekly_prescription", `{}`, "hours", `6`, "weekly_load_steps.plus_10_pct", `206`, "key_sessions", `["long run","tempo run"]`,
		"sport_priority_pct", `{"running":78,"cycling":11,"swimming":11}`)
	c.gives("query_metrics", `{"kind":"fitness","days":3}`, "fitness.trend.rows.*.1", `[0,0,150]`, "fitness.by_sport.running.load_7d", `150`)
	c.gives("query_metrics", `{"kind":"sport_history","sport":"long_run","days":15}`, "sport_history.weeks.rows", `[["2026-06-01",1,360,300],["2026-06-15",1,180,150]]`)
	c.gives("query_metrics", `{"kind":"daily","for_date":"2026-06-14"}`, "daily", `{"asleep_min":420}`)
	c.gives("query_metrics", `{"kind":"readiness"}`, "readiness.signals.asleep_min.value", `480`, "readiness.advice", `"not_enough"`)
	c.gives("query_metrics", `{"kind":"intensity"}`, "intensity.actual_pct", `null`, "intensity.total_hours", `21`)
	c.refuses("query_metrics", `{"kind":"daily","for_date":"2026-06-16"}`, "invalid_argument", "not come")
	c.gives("get_activities_range", `{"start_date":"2026-03-01","activity_type":"easy_run"}`, "rows.*.1", `["2026-05-18","2026-05-25","2026-05-26"]`, "next_start", `"2026-06-01"`)
	c.gives("get_activities_range", `{"start_date":"2026-06-01","activity_type":"ride"}`, "rows", `[]`, "next_start", `null`)
	c.gives(snapshot, `{"sections":["recovery"]}`, "recovery.last_14_days.asleep_min", `{"mean":460,"days":3}`, "sleep", `null`)
	if full := c.Call(snapshot, `{"sections":["full"]}`).Object; len(full) != 27 || full["unavailable"] != nil {
		t.Errorf("the full snapshot has %d keys, and %v is unavailable", len(full), full["unavailable"])
	}
	c.refuses(snapshot, `{"sections":["all"]}`, "invalid_argument", "sport_priorities")

	// A week on, the ratio is low, which a taper means it to be.
	c.passDays(7)
	c.typedIn(22, 1, fitness.Running, 12)
	c.gives(snapshot, `{}`, "acwr_warnings.*.code", `["load_falling"]`)
	c.gives("get_weekly_prescription", `{}`, "hours", `6.6`)
	c.Call("update_phase", `{"new_phase":"taper"}`)
	c.gives("get_weekly_prescription", `{}`, "hours", `3.6`, "weekly_load_steps", `null`)
	c.gives("get_compliance_report", `{}`, "safety_warnings", `[]`, "volume_hours.status", `"easing"`)
	c.Injure("left knee")
	c.gives("get_weekly_prescription", `{}`, "key_sessions", `[]`)
	c.Call("update_athlete", `{"section":"life_constraints","data":{"blocked_days":["friday"]}}`)
	c.gives("get_week_constraints", `{}`, "blocked_dates", `["2026-06-26","2026-07-03"]`, "injuries.0.location", `"left knee"`, "pillars_since_monday.0.target", `2`, "pillars_since_monday.0.status", `"open"`)
	// 21.2 hours in 36 days.
	c.gives("refresh_athlete_baseline", `{}`, "sports.running.hours_per_week", `4.1`, "profile_fields_filled", `["sports","weekly_hours","persona"]`)
	c.gives("refresh_athlete_baseline", `{}`, "profile_fields_filled", `[]`)

	stranger := coached{c.Other("stranger@example.com")}
	for _, call := range [][2]string{
		{snapshot, `{"sections":["full"]}`}, {"get_compliance_report", `{}`}, {"get_coaching_score", `{}`}, {"query_metrics", `{"kind":"sport_history"}`},
		{"get_activities_range", `{"start_date":"2026-06-01"}`}, {"refresh_athlete_baseline", `{}`}, {"refresh_fitness_history", `{}`}, {"backfill_history", `{"since":"2026-01-01"}`},
		{"get_weekly_prescription", `{}`}, {"get_week_constraints", `{}`}, {"get_periodization_status", `{}`}, {"generate_smart_brief", `{}`}, {"interactive_check_in", `{}`},
	} {
		if got := stranger.Call(call[0], call[1]).Text; regexp.MustCompile(`City|knee|"running":|2026-05-(18|25)|,180,|"unavailable"`).MatchString(got) {
			t.Errorf("%s gives a stranger %s", call[0], got)
		}
		if !strings.Contains(c.With(account.PresetRead()).Agent.Post(toolstest.Request(call[0], call[1])).Body, "not found") {
			t.Errorf("%s answers a key without the toolset", call[0])
		}
	}
	stranger.gives(snapshot, `{}`, "data_quality.0", `"setup_required"`)
}

func TestWarningsOnLoadAndHardDays(t *testing.T) {
	c := newCoached(t)
	for _, ago := range []int{27, 20, 13} {
		c.typedIn(15-ago, 1, fitness.Cycling, 120)
	}
	// Two hours at an RPE of 7 are a load of 200, so the week has 600 of the month's 900.
	for day := 13; day <= 15; day++ {
		_, err := c.Ingest.AddSession(t.Context(), c.User.ID, ingest.Session{Start: inJune(day, 1), Sport: fitness.Cycling, Duration: 2 * time.Hour, RPE: new(7.0)})
		c.Must(err)
	}
	c.typedIn(15, 6, fitness.Walking, 1)
	c.Call("races", `{"action":"add","name":"City","race_date":"2026-06-14","priority":"C"}`)
	c.Call("update_methodology", `{"section":"targets","data":{"weekly_volume_hrs":3}}`)
	c.Call(savePlan, planOf("17", sessionOf("swim", 20))+plainly)
	c.gives("get_compliance_report", `{}`, "volume_hours.status", `"over"`, "safety_warnings.0.message", `"The last 7 days' load is 2.67 times the usual."`,
		"safety_warnings.*.code", `["overload","sport_overload","return_to_sport","volume_over","chronic_miss","chronic_miss","consecutive_hard_days","hard_after_race"]`)
	c.gives("get_weekly_prescription", `{}`, "factor", `0.85`)
	c.gives("get_coaching_score", `{}`, "health.score", `70`)
}

func TestTheSnapshotHasTheWeather(t *testing.T) {
	t.Parallel()
	w := coachtest.NewWorld(t, coachtest.Options{})
	c := coached{w.Ready()}
	if got := c.gives(snapshot, `{}`, "unavailable", `null`); !strings.Contains(got.Text, "set_location") {
		t.Error(got.Text)
	}
	c.Call("set_location", `{"latitude":48.1,"longitude":11.6,"label":"Secret"}`)
	w.Weather.Set(w.Today()+1, weathersim.Day{DayGustKmh: 62})
	c.Call(savePlan, planOf("16", sessionOf("ride", 20))+plainly)
	got := c.gives(snapshot, `{}`, "weather_outlook.days.rows.#", `7`, "weather_outlook.warnings.*.date", `["2026-06-16"]`)
	if strings.Contains(got.Text, "Secret") || strings.Contains(got.Text, "48.1") {
		t.Errorf("the place is in %s", got.Text)
	}
	c.gives("get_week_constraints", `{}`, "weather.warnings.*.code", `["wind_over_ride_limit"]`)
}

func TestFTPTest(t *testing.T) {
	c := newCoached(t)
	c.refuses("analyze_ftp_test", `{}`, "not_found", "activity_id")
	c.Call("update_athlete", `{"section":"personal","data":{"ftp":250,"threshold_hr":165}}`)
	// A warm-up, then 10 minutes at 320 W and 10 at 280.
	messages := fittest.Workout{Start: inJune(14, 8), Seconds: 1500, Power: 100, HeartRate: 170, Name: "FTP test"}.Messages()
	second := 0
	for _, m := range messages {
		if m.Num == mesgnum.Record {
			m.FieldByNum(fieldnum.RecordPower).Value = proto.Uint16([]uint16{100, 320, 320, 280, 280}[second/300])
			m.FieldByNum(fieldnum.RecordHeartRate).Value = proto.Uint8(uint8(169 + second%3))
			second++
		}
	}
	path := filepath.Join(t.TempDir(), "test.fit")
	c.Must(os.WriteFile(path, fittest.Encode(t, messages), 0o600))
	c.Must(c.Ingest.ImportPaths(t.Context(), c.User.ID, []string{path}, "", func(ingest.File) {}))
	id := c.gives("analyze_ftp_test", `{}`, "effort_avg_w", `300`, "ftp_estimate_w", `285`, "effort_start_s", `300`, "quarters_w", `[320,320,280,280]`,
		"fade_pct", `12.5`, "pacing", `"faded"`, "confidence", `"medium"`, "current_ftp_w", `250`).Object["activity_id"]
	coached{c.Other("stranger@example.com")}.refuses("analyze_ftp_test", fmt.Sprintf(`{"activity_id":%q}`, id), "not_found")
	c.refuses("analyze_ftp_test", fmt.Sprintf(`{"activity_id":%q}`, c.Did(c.Today(), fitness.Cycling, 60)), "invalid_argument", "set_ftp")
	c.gives("query_metrics", `{"kind":"personal_records"}`, "personal_records.cycling.power.rows.9.1", `300`)
	c.gives("query_metrics", `{"kind":"intensity"}`, "intensity.actual_pct", `{"low":0,"moderate":0,"high":100}`, "intensity.score", `0`, "intensity.flags", `["too_little_easy","too_much_hard"]`)
}

func TestTheSnapshotKeepsTheBooksAndItsSize(t *testing.T) {
	c := newCoached(t)
	fresh := coached{c.With(account.PresetCoach())}
	fresh.refuses("update_phase", `{"new_phase":"base"}`, "snapshot_required")
	fresh.Call(snapshot, `{}`)
	fresh.Call("update_phase", `{"new_phase":"base","end_date":"2026-06-15"}`)
	c.Call("races", `{"action":"add","name":"City","race_date":"2026-06-22","priority":"A"}`)
	c.passDays(7)
	c.gives(snapshot, `{}`, "coaching_memory.proposals", `[]`, "coaching_memory.reviews_due", `1`)
	c.passDays(1)
	c.gives(snapshot, `{}`, "coaching_memory.proposals.*.text", `["Review \"City\" of 2026-06-22, and plan the season from here.","Move on from base to build."]`)
	c.Call("reject_proposal", `{"proposal_id":"p_20260623_001"}`)
	c.Call("approve_proposal", `{"proposal_id":"p_20260623_002"}`)
	c.gives(snapshot, `{}`, "coaching_memory.proposals", `[]`, "season.current_phase.phase", `"build"`)

	c.gives("interactive_check_in", `{}`, "questions.#", `3`)
	c.Call("interactive_check_in", `{"feeling":"7"}`)
	c.gives("interactive_check_in", `{"niggles":"calf"}`, "questions", `{"sleep":"How did you sleep?"}`)
	fresh.gives(snapshot, `{}`, "coaching_memory.check_ins.0.text", `"Niggles: calf. Feeling: 7. Sleep: not said."`)

	long := strings.Repeat("痛み", 490)
	for i := range 20 {
		_, err := c.Coach.AddInjury(t.Context(), c.Actor(), coach.NewInjury{Location: fmt.Sprint("knee ", i), Notes: long})
		c.Must(err)
		c.Update(func(tx *coach.Tx) {
			tx.AddDecision(coach.Decision{Decision: long}, 7)
			tx.RegisterAnomaly(tx.Today-200, "missing", fmt.Sprint(i), "A run was planned and not recorded.")
		})
		if i != 2 && i != 19 {
			continue
		}
		if got := c.Call(snapshot, `{}`); len(got.Text) > 9500 || i == 2 && valueAt(got.Object, "injuries.#") != 3 || got.Object["left_out"] == nil && i == 19 {
			t.Errorf("with %d injuries the snapshot has %d bytes: %s", i+1, len(got.Text), got.Text)
		}
	}

	c.Must(c.DB.SaveCoachRecord(t.Context(), c.User.ID, store.CoachRecord{Kind: "response", ID: "broken", Body: "{"}))
	if got := c.Call(snapshot, `{}`).Object; valueAt(got, "unavailable.#") != 1 || got["coaching_memory"] != nil || got["injuries"] == nil {
		t.Errorf("with a broken record: %v", got["unavailable"])
	}
}

func TestPromptsAndResources(t *testing.T) {
	t.Parallel()
	c := coached{coachtest.New(t, coachtest.Options{Serve: func(service *coach.Service, server *tools.Server) {
		if err := errors.Join(server.AddPrompts(coachtools.Prompts()...), server.AddResources(coachtools.Resources(service)...)); err != nil {
			t.Fatal(err)
		}
	}}).Ready()}
	ask := func(r *coachtest.Rig, method, params string) string {
		return strings.ReplaceAll(r.Agent.Post(fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":{%s}}`, method, params)).Body, `\"`, `"`)
	}
	reader, outsider, stranger, listed := c.ReadOnly(), c.With(account.PresetRead()), c.Other("stranger@example.com"), c.Agent.ToolNames()
	namesRealTools := func(text string) {
		for _, name := range regexp.MustCompile(`\b(get|update|generate|diagnose|research|resolve|record|query|preview|propose)_\w+`).FindAllString(text, -1) {
			if !slices.Contains(listed, name) {
				t.Errorf("there is no tool %s", name)
			}
		}
	}
	for name, arguments := range map[string]string{
		"weekly_planning": `"notes":"Xyz"`, "morning_brief": ``, "injury_assessment": `"body_region":"Xyz"`, "week_review": ``, "onboarding": ``,
		"race_program": `"race_name":"Xyz"`, "author_session": `"sport":"Xyz"`,
	} {
		params := fmt.Sprintf(`"name":%q,"arguments":{%s}`, name, arguments)
		got := ask(c.Rig, "prompts/get", params)
		if namesRealTools(got); !strings.Contains(got, snapshot) || strings.Contains(got, "Xyz") != (arguments != "") || strings.Contains(got, "only reads") ||
			!strings.Contains(ask(reader, "prompts/get", params), "only reads") || !strings.Contains(ask(outsider, "prompts/get", params), "not found") {
			t.Errorf("%s: %s", name, got)
		}
	}

	c.Call("update_athlete", `{"section":"personal","data":{"name":"Secret"}}`)
	c.Call("update_phase", `{"new_phase":"base","notes":"Secret"}`)
	c.Call(savePlan, `{"plan":{"days":{"2026-06-16":{"notes":"Secret"}}}}`)
	c.Advance(8 * time.Hour)
	unknown := ask(outsider, "resources/read", `"uri":"coach://x"`)
	for path, want := range map[string]string{
		"athlete/profile": "Secret", "plan/current": "Secret", "config/training": "Secret", "coaching/decisions": "Secret",
		"context/now": `"weekday":"Monday","time":"18:00","hour":18,"time_period":"evening"`, "coaching/doctrine": "Injuries bind", "authoring/contract": "pace_sec_per_100m",
	} {
		params := `"uri":"coach://` + path + `"`
		got := ask(reader, "resources/read", params)
		if namesRealTools(got); !strings.Contains(got, want) || strings.Contains(ask(stranger, "resources/read", params), "Secret") ||
			ask(outsider, "resources/read", params) != strings.Replace(unknown, "//x", "//"+path, 1) {
			t.Errorf("%s: %s", path, got)
		}
	}
	for got, want := range map[string]string{
		ask(outsider, "resources/list", ``): `"resources":[]`, ask(stranger, "resources/read", `"uri":"coach://plan/current"`): "no_plan",
		fmt.Sprint(strings.Count(ask(reader, "resources/list", ``), "coach://")):                                                              "7",
		ask(outsider, "completion/complete", `"ref":{"type":"ref/resource","uri":"coach://plan/current"},"argument":{"name":"a","value":""}`): `"values":[]`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%s lacks %s", got, want)
		}
	}
	log, err := c.Accounts.Calls(t.Context(), c.User, 0)
	c.Must(err)
	quota, err := c.Accounts.Quota(t.Context(), c.User)
	if c.Must(err); strings.Count(fmt.Sprint(log.Items), "coach://") != 5 || quota.Used != 3 {
		t.Errorf("%d calls were spent, and the log has %v", quota.Used, log.Items)
	}
}
