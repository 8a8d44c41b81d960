package workout_test

import (
	"slices"
	"testing"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout"
	"github.com/musette/musette/internal/workout/shape"
)

func decoded(t *testing.T, text string) (s workout.Session) {
	t.Helper()
	if err := shape.Decode([]byte(text), "session", &s); err != nil {
		t.Fatal(err)
	}
	return s
}

func typed(name string) string { return `{"type":"` + name + `"}` }

func lift(name string) string {
	return `{"type":"strength","exercises":[{"circuit":{"rounds":2,"exercises":[{"name":"` + name + `"}]}}]}`
}

func TestRestrictions(t *testing.T) {
	for _, c := range []struct {
		restrictions       []string
		forbidden, allowed []string
	}{
		{
			[]string{"no running", "running", "Run", "no_running", "avoid jogging for two weeks", "No running on hard surfaces", "until June no runs", "no long runs",
				"no running including intervals", "no slow or fast running", "no running before the race"},
			[]string{
				typed("long_run"), typed("Trail Run"), typed("treadmill"), typed("triathlon"), typed("brick"), typed("forest_run"), typed("rest_run"), typed("soccer"),
				typed("5k"), typed("longrun"), typed("hill_sprints"), typed("cycling бег"), typed("active_rest"), lift("Shuttle runs"), lift("the usual"),
				`{"type":"easy_run","intensity":"easy"}`,
				`{"type":"brick","legs":[{"type":"ride"},{"type":"run"}]}`,
				`{"type":"rest","exercises":[{"name":"run"}]}`,
				`{"type":"rest","description":"Do not stop running"}`,
				`{"type":"ride","name":"Easy jog"}`, `{"type":"ride","name":"Go rUn"}`, `{"type":"ride","name":"Go r\u200bun"}`, `{"type":"ride","name":"Treadmill 5k"}`,
				`{"type":"ride","description":"Skip the bike, instead run"}`, `{"type":"ride","description":"no swim run 10k"}`, `{"type":"ride","description":"Never not run"}`,
				`{"type":"ride","structure":[{"phase":"repeat","steps":[{"phase":"repeat","steps":[{"phase":"interval","notes":"Get off and run 400 m"}]}]}]}`,
				`{"type":"walk","structure":[{"phase":"interval","pace_sec_per_km":300}]}`,
			},
			[]string{
				typed("rest"), typed("long_ride"), typed("pool_swim"), typed("aqua_jogging"), typed("treadmill_walk"), typed("strength_and_mobility"), typed("walk"), typed("yoga"), lift("KNEELING_CRUNCH"), lift("Trunk rotation"),
				`{"type":"brick","legs":[{"type":"swim"},{"type":"transition"},{"type":"ride"}]}`,
				`{"type":"ride","purpose":"Keep running fitness","description":"Instead of the long run. No running or jumping. Sprint for the signs."}`,
			},
		},
		{[]string{"no jumping", "hopping", "plyometrics", "no explosive jumps"}, []string{lift("BOX_JUMP"), lift("boxjumps"), lift("Burpees"), typed("hiit")}, []string{typed("run"), lift("Back squat")}},
		{[]string{"high impact", "no impact"}, []string{lift("BOX_JUMP"), typed("easy_run"), typed("tennis")}, []string{typed("ride"), typed("walk")}},
		{[]string{"overhead pressing"}, []string{lift("SHOULDER_PRESS"), lift("Arnold press"), lift("OHP"), lift("Push jerk")}, []string{lift("LEG_PRESS"), lift("Bench press"), typed("swim")}},
		{[]string{"knee"}, []string{lift("Goblet squat"), lift("Leg extension"), typed("run")}, []string{lift("KNEELING_CRUNCH"), lift("Biceps curl")}},
		{[]string{"no deep squats or lunges", "squats, lunges"}, []string{lift("Front squat"), lift("Walking lunge")}, []string{lift("Romanian deadlift"), typed("walk")}},
		{[]string{"no outdoor cycling"}, []string{typed("ride"), typed("mtb")}, []string{typed("indoor_cycling"), typed("trainer")}},
		{[]string{"no hard running"}, []string{typed("run"), typed("tempo_run"), `{"type":"easy_run","description":"10 hard minutes"}`,
			`{"type":"easy_run","structure":[{"phase":"interval","pace_sec_per_km":180}]}`}, []string{typed("easy_run"), typed("tempo_ride")}},
		{[]string{"all training", "complete rest", "no exercise"}, []string{typed("walk"), typed("yoga")}, []string{typed("rest")}},
		{[]string{"no kettlebells"}, []string{lift("Kettlebell swing")}, []string{lift("Barbell row")}},
	} {
		for _, restriction := range c.restrictions {
			rules := workout.Rules{Restricted: []string{restriction}}
			for _, session := range c.forbidden {
				if len(rules.Check(decoded(t, session))) == 0 {
					t.Errorf("%q lets %s through", restriction, session)
				}
			}
			for _, session := range c.allowed {
				if hits := rules.Check(decoded(t, session)); len(hits) > 0 {
					t.Errorf("%q refuses %s: %v", restriction, session, hits)
				}
			}
		}
	}
}

func TestSafeActivityExcusesOnlyItsName(t *testing.T) {
	rules := workout.Rules{Restricted: []string{"impact"}, Safe: []string{"easy run", "frisbee"}}
	for session, want := range map[string]int{
		`{"type":"easy_run","name":"Easy run"}`: 0, typed("frisbee"): 0, typed("long_run"): 1,
		`{"type":"easy_run","description":"Finish with box jumps"}`: 1,
	} {
		if hits := rules.Check(decoded(t, session)); len(hits) != want {
			t.Errorf("%s: %v", session, hits)
		}
	}
	if hits := (workout.Rules{}).Check(decoded(t, typed("frisbee"))); hits != nil {
		t.Errorf("without a restriction: %v", hits)
	}
}

func TestEveryRegionStartsWithRestrictionsThatAreUnderstood(t *testing.T) {
	for _, region := range workout.Regions() {
		for _, restriction := range region.Restrictions() {
			if !workout.Understood(restriction) {
				t.Errorf("%s: %q", region, restriction)
			}
		}
	}
	for place, want := range map[string]workout.Region{"Left Achilles": "calf", "back of the knee": "knee", "IT band": "knee", "it hurts": "other", "shins": "shin"} {
		if got := workout.RegionOf(place); got != want {
			t.Errorf("%s is %s", place, got)
		}
	}
}

func TestKindsMatchRecordedActivities(t *testing.T) {
	for _, c := range []struct {
		planned   string
		sport     fitness.Sport
		sub, name string
		want      bool
	}{
		{"long_ride", fitness.Cycling, "gravel", "", true},
		{"road_biking_v2", fitness.Cycling, "", "", true},
		{"tempo-run", fitness.Running, "treadmill", "", true},
		{"gym", fitness.Cardio, "", "", true},
		{"rehab", fitness.Other, "", "Foam rolling", true},
		{"paddelball", fitness.RacketSport, "padel", "", true},
		{"padel", fitness.RacketSport, "tennis", "", false},
		{"long_run", fitness.Walking, "", "Long run", false},
		{"rest", fitness.Other, "", "", false},
	} {
		if got := workout.KindOf(c.planned).Matches(c.sport, c.sub, c.name); got != c.want {
			t.Errorf("%+v", c)
		}
	}
}

func TestDisguises(t *testing.T) {
	told := func(kind, text string) string { return `{"type":"` + kind + `","description":"` + text + `"}` }
	for _, c := range []struct {
		restriction        string
		forbidden, allowed []string
	}{
		{"running", []string{
			told("ride", "Why not run 10 km"), told("ride", "Don't avoid running"), told("rest", "Do not go without a run"), told("rest", "No run shorter than 10 km"),
			told("walk", "10 km at 4:30/km"), told("ride", "T run 20 min"), `{"type":"rest","purpose":"Jog 5 km"}`, `{"type":"rest","distance_m":10000}`,
			`{"type":"walk","distance_m":10000,"duration_mins":45}`, `{"type":"walk","structure":[{"phase":"interval","cadence":180}]}`,
			`{"type":"cardio","structure":[{"phase":"interval","pace":4}]}`, `{"type":"yoga","distance_m":8000}`,
			`{"type":"brick","legs":[{"type":"ride"},{"type":"transition","distance_m":5000}]}`,
		}, []string{
			told("ride", "Don't run"), told("rest", "No running no jumping"), told("rest", "No running until Friday"), told("walk", "About 10:30/km"), told("swim", "At 2:00 per 100 m"),
			`{"type":"walk","distance_m":5000,"duration_mins":55}`, `{"type":"elliptical","distance_m":5000}`, `{"type":"ride","purpose":"Stay fit for the 2027 marathon"}`,
			`{"type":"ride","purpose":"Replaces the 60 min run"}`, told("ride", "Go longer than usual instead of the run"),
		}},
		{"hard running", []string{told("easy_run", "4 x 1 km at 3:30/km"), told("easy_run", "Finish all out")}, []string{told("easy_run", "Don't race")}},
		{"jumping", []string{told("gym", "Warm up with skipping"), told("rest", "Skaters")}, []string{told("gym", "Skip the last set if sore"), told("ride", "Skipping the hills")}},
		{"hinge, dips", []string{told("strength", "Kettlebell swings"), told("strength", "Power clean 5x3"), told("gym", "Finish with dips")}, []string{told("gym", "Keep the form clean"), told("gym", "No dips")}},
		{"impact", nil, []string{told("gym", "3x10 of low impact work")}},
	} {
		rules := workout.Rules{Restricted: []string{c.restriction}}
		for _, session := range slices.Concat(c.forbidden, c.allowed) {
			if hits := rules.Check(decoded(t, session)); len(hits) > 0 != slices.Contains(c.forbidden, session) {
				t.Errorf("%q of %s: %v", c.restriction, session, hits)
			}
		}
	}
}
