package coach_test

import (
	"testing"
	"time"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/coach/coachtest"
	"github.com/musette/musette/internal/fitness"
)

func TestProfileSections(t *testing.T) {
	c := newCoached(t)
	for section, data := range map[string]string{
		"personal":          `{"name":"Athlete","age":40,"weight_kg":80,"ftp":240}`,
		"life_constraints":  `{"blocked_days":"friday"}`,
		"add_commitment":    `{"day":"tuesday","activity":"padel"}`,
		"preferences":       `{"persona":"multi_sport","weekly_hours":8}`,
		"coaching_notes":    `{"notes":"Hates treadmills"}`,
		"training_pillars":  `{"pillars":[{"name":"Lift","target_type":"sessions","weekly_target":2,"types":["gym"]}]}`,
		"swimming":          `{"pool_length_m":25}`,
		"pilates":           `{"experience":"none"}`,
		"strength_baseline": `{"exercises":[{"exercise":"Bench Press","weight_kg":60}]}`,
		"add_injury":        `{"body_region":"knee","date":"2024-02-01","status":"resolved"}`,
	} {
		c.gives("update_athlete", `{"section":"`+section+`","data":`+data+`}`, "status", `"saved"`)
	}
	c.Call("update_athlete", `{"section":"preferences","data":{"weekly_hours":9}}`)
	c.refuses("update_athlete", `{"section":"personal","data":{"name":"Other","max_hr":20}}`, "invalid_argument", "data.max_hr must be a number from 100 to 230")
	c.refuses("update_athlete", `{"section":"training_pillars","data":{"name":"x","target_type":"hours","weekly_target":1,"types":["zorbing"]}}`, "invalid_argument", "one sport")
	c.gives("get_athlete", `{}`, "age", `40`, "ftp_w_per_kg", `3`, "sources.ftp", `"athlete"`, "injuries.*.status", `["resolved"]`, "profile", `{
		"name":"Athlete","birth_year":1986,"coaching_notes":"Hates treadmills","swimming":{"pool_length_m":25},"pilates":{"experience":"none"},
		"life_constraints":{"blocked_days":["friday"],"recurring_commitments":[{"day":"tuesday","activity":"padel"}]},
		"preferences":{"persona":"multi_sport","weekly_hours":9},
		"training_pillars":[{"name":"Lift","target_type":"sessions","weekly_target":2,"types":["gym"]}]}`)
	c.Update(func(tx *coach.Tx) {
		if lift, _ := coach.LiftBaselines.Get(tx, "bench_press"); lift.WeightKg == nil || *lift.WeightKg != 60 {
			t.Errorf("the baseline is %+v", lift)
		}
	})
}

func TestSetUpStartsFromTheHistory(t *testing.T) {
	t.Parallel()
	c := coached{coachtest.New(t, coachtest.Options{})}
	c.Did(c.Today()-13, fitness.Cycling, 300)
	c.Did(c.Today()-1, fitness.Running, 180)
	c.Call("set_ftp", `{"ftp_watts":200}`)
	c.gives("get_onboarding_guide", `{}`, "set_up", `false`, "known", `{"ftp":200}`, "personas.#", `5`,
		"preferences", `{"persona":"multi_sport","sports":["cycling","running"],"weekly_hours":4}`)
}

func TestThresholdsAreTheHistorys(t *testing.T) {
	c := newCoached(t)
	c.gives("set_ftp", `{"test_avg_watts":300,"test_duration_mins":8}`, "ftp_w", `270`, "previous_ftp_w", `null`)
	c.gives("set_ftp", `{"test_avg_watts":210.5}`, "ftp_w", `200`, "previous_ftp_w", `270`, "zones_2_to_7_start_at_w", `[110,150,180,210,240,300]`)
	c.refuses("set_ftp", `{}`, "invalid_argument", "either")
	c.refuses("set_ftp", `{"ftp_watts":2000}`, "invalid_argument", "30 to 700")
	c.gives("set_threshold_pace", `{"time_trial_mins":20,"time_trial_distance_km":5}`, "pace_per_km", `"4:12"`)
	c.gives("set_threshold_pace", `{"pace":"4:10/km"}`, "previous_sec_per_km", `252`, "zones_2_to_5_start_at_per_km", `["5:13","4:47","4:23","3:58"]`)
	c.refuses("set_threshold_pace", `{"pace":"4:75"}`, "invalid_argument")
	held, err := c.History.Thresholds(t.Context(), c.Viewer(), c.Today())
	if c.Must(err); len(held.Own) != 2 || held.Own[0].Value+held.Own[1].Value != 200+4 {
		t.Errorf("the history has %+v", held.Own)
	}
}

func TestMethodologySections(t *testing.T) {
	c := newCoached(t)
	change := func(section, data string) string { return `{"section":"` + section + `","data":` + data + `}` }
	c.gives("update_methodology", change("pillars", `{"strength_sessions_per_week":0}`), "now.mobility_mins_per_week", `90`)
	c.gives("get_athlete", `{}`, "profile.training_pillars.*.name", `["mobility","long_effort"]`)
	c.refuses("update_methodology", change("targets", `{"high_intensity_pct":30}`), "invalid_argument", "100")
	c.gives("update_methodology", change("strength", `{"progression_kg":1}`), "now.progression_kg", `1`)
	c.gives("update_methodology", change("weather", `{"max_ride_gust_kmh":40}`), "status", `"saved"`)
	c.refuses("update_methodology", change("update_race_template", `{"name":"gravel"}`), "not_found")
	c.Call("update_methodology", change("add_race_template", `{"name":"Gravel","min_ctl":50,"ideal_ctl":75}`))
	c.gives("update_methodology", change("update_race_template", `{"name":"gravel","ideal_ctl":80}`), "now", `{"min_ctl":50,"ideal_ctl":80}`)
	c.gives("get_methodology", `{}`, "race_templates.gravel.ideal_ctl", `80`, "race_templates.running_marathon.min_ctl", `50`, "safety_constraints.max_ride_gust_kmh", `40`, "targets.high_intensity_pct", `5`)
}

func TestRacesAndPhases(t *testing.T) {
	c := newCoached(t)
	add := func(name, date string) string {
		return `{"action":"add","name":"` + name + `","race_date":"` + date + `","priority":"A","race_type":"marathon"}`
	}
	c.gives("races", add("City", "2026-06-16"), "days_until", `1`, "ideal_ctl", `70`)
	c.Call("races", add("City", "2027-06-16"))
	c.Call("races", add("City Trail", "2026-09-01"))
	c.refuses("races", add("city", "2026-06-16"), "conflict")
	c.gives("races", `{}`, "races.*.priority", `["A","A","A"]`)
	c.gives("races", `{"action":"update","name":"city","race_date":"2027-06-16","new_priority":"B","new_date":"2026-08-01"}`, "id", `"r_20260615_002"`, "type", `"marathon"`)
	for _, name := range []string{"", " ", "Trail"} {
		c.refuses("remove_race", `{"name":"`+name+`"}`, "not_found")
	}
	c.refuses("remove_race", `{"name":"City"}`, "invalid_argument", "r_20260615_001")
	c.gives("remove_race", `{"name":"City Trail"}`, "removed.date", `"2026-09-01"`)
	c.gives("races", `{"action":"list"}`, "races.*.date", `["2026-06-16","2026-08-01"]`, "races.*.priority", `["A","B"]`)

	c.gives("update_phase", `{"new_phase":"base"}`, "end_date", `"2026-08-09"`)
	c.Advance(10 * 24 * time.Hour)
	c.Ready()
	c.gives("update_phase", `{"new_phase":"base","weekly_volume_target_hrs":7}`, "start_date", `"2026-06-15"`, "weekly_volume_target_hrs", `7`)
	c.gives("update_phase", `{"new_phase":"taper","notes":"Freshen up"}`, "", `{"phase":"taper","start_date":"2026-06-25","end_date":"2026-07-08","focus":"Freshen up"}`)
	c.Update(func(tx *coach.Tx) {
		if blocks := coach.Blocks.All(tx); len(blocks) != 2 || blocks[0].End != tx.Today-1 {
			t.Errorf("the season is %+v", blocks)
		}
	})
}
