package workout_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout"
)

func athlete() workout.Athlete {
	return workout.Athlete{
		Limits: func(sport fitness.Sport) workout.Limits {
			l := workout.Limits{HRBpm: 170, MaxBpm: 190, RestBpm: 50, HRFloors: []float64{140, 153, 162, 170}}
			switch sport {
			case fitness.Cycling:
				l.PowerW, l.PowerFloors = 200, []float64{110, 150, 180, 210, 240, 300}
			case fitness.Running:
				l.SpeedMps, l.SpeedFloors = 4, []float64{3.2, 3.48, 3.8, 4.2}
			}
			return l
		},
		Load: func(_ fitness.Sport, seconds float64, share *float64) float64 {
			if share == nil {
				return seconds / 90
			}
			return seconds / 36 * *share * *share
		},
	}
}

func step(fields string) string {
	return `{"type":"run","structure":[{"phase":"interval",` + fields + `}]}`
}

func TestResolve(t *testing.T) {
	var schema jsonschema.Schema
	if text, _ := json.Marshal(workout.TheContract().Schema); json.Unmarshal(text, &schema) != nil {
		t.Fatal("the schema is none")
	}
	published, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		session, steps string
		seconds, load  float64
		hard           bool
	}{
		{`{"type":"easy_run","duration_mins":40}`, `[{"phase":"warmup","end":"time_s","value":240},` +
			`{"phase":"interval","end":"time_s","value":1920,"target":{"channel":"hr_bpm","low":92,"high":153}},{"phase":"cooldown","end":"time_s","value":240}]`, 2400, 41, false},
		{step(`"duration_mins":0.5,"intensity":"vo2"`), `[{"phase":"interval","end":"time_s","value":30,"target":{"channel":"speed_mps","low":4.2,"high":4.72}}]`, 30, 1, true},
		{step(`"distance_m":1000,"pace_sec_per_km":[200,250]`), `[{"phase":"interval","end":"distance_m","value":1000,"target":{"channel":"speed_mps","low":4,"high":5}}]`, 222, 7.8, true},
		{`{"type":"ride","structure":[{"phase":"repeat","iterations":3,"steps":[{"phase":"interval","duration_mins":20,"power_pct":100},{"phase":"rest","duration_secs":"open"}]}]}`,
			`[{"phase":"repeat","iterations":3,"steps":[{"phase":"interval","end":"time_s","value":1200,"target":{"channel":"power_w","low":190,"high":210}},{"phase":"rest","end":"open"}]}]`, 3600, 100, true},
		{`{"type":"swim","structure":[{"phase":"interval","distance_m":400,"pace_sec_per_100m":[80,125],"stroke":"freestyle"}]}`,
			`[{"phase":"interval","end":"distance_m","value":400,"target":{"channel":"speed_mps","low":0.8,"high":1.25},"stroke":"freestyle"}]`, 390, 4.3, false},
		{`{"type":"strength","exercises":[{"name":"Squat","reps":10},{"name":"Plank","sets":2,"duration_secs":45,"rest_secs":30}]}`,
			`[{"phase":"interval","end":"reps","value":10,"exercise":{"name":"Squat"}},{"phase":"repeat","iterations":2,"steps":[` +
				`{"phase":"interval","end":"time_s","value":45,"exercise":{"name":"Plank"}},{"phase":"rest","end":"time_s","value":30}]}]`, 180, 2, false},
		{`{"type":"brick","legs":[{"type":"ride","duration_mins":60,"intensity":"easy"},{"type":"run","duration_mins":10}]}`, `null`, 4200, 50.7, false},
		{`{"type":"ride","duration_mins":90,"intensity":"discretion"}`, `null`, 5400, 60, false},
	} {
		s, err := workout.Parse([]byte(c.session), "session")
		if err != nil {
			t.Fatal(err)
		}
		w := workout.Resolve(s, athlete())
		if steps, _ := json.Marshal(w.Steps); string(steps) != c.steps || w.Seconds != c.seconds || w.Load != c.load || w.Hard != c.hard {
			t.Errorf("%s gives %v s, load %v, hard %v: %s", c.session, w.Seconds, w.Load, w.Hard, steps)
		}
		var stored any
		if text, _ := json.Marshal(s); json.Unmarshal(text, &stored) != nil || published.Validate(stored) != nil {
			t.Errorf("the published schema refuses %s: %v", c.session, published.Validate(stored))
		}
	}
}

func TestContractNamesTheField(t *testing.T) {
	for session, want := range map[string]string{
		`{"duration_mins":30}`:                            "session.type is required",
		step(`"duration_min":3`):                          "session.structure[0].duration_min is not a key. The keys here are: phase, duration_secs,",
		step(`"duration_mins":3,"distance_m":400`):        "session.structure[0] needs exactly one of",
		step(`"distance_m":5`):                            `distance_m must be a number from 20 to 500000, or "open"`,
		step(`"distance_m":50,"hr_max":150,"cadence":80`): "takes at most one of",
		step(`"distance_m":50,"pace_sec_per_km":90`):      "pace_sec_per_km must be a number from 120 to 1200",
		step(`"distance_m":50,"pace_sec_per_100m":90`):    "only in a swim",
		step(`"distance_m":50,"intensity":"brutal"`):      "intensity must be one of recovery, easy",

		`{"type":"swim","structure":[{"phase":"interval","distance_m":50,"pace":4}]}`: "pace must be from 0.27 to 2.3",
		`{"type":"run","structure":[{"phase":"repeat","iterations":2}]}`:              "is a repeat",
		`{"type":"rest","exercises":[{"name":"Squat","reps":5}]}`:                     "session.type is rest",
		`{"type":"gym","exercises":[{"name":"Side plank","reps":5}]}`:                 "exercises[0].reps does not fit a hold",
		`{"type":"gym","exercises":[{"name":"Squat"}]}`:                               "needs exactly one of reps",
		`{"type":"triathlon","duration_mins":150}`:                                    "session.legs needs two",
		`{"type":"brick","legs":[{"type":"ride","duration_mins":9},{"type":"run"}]}`:  "session.legs[1] needs duration_mins",
	} {
		if _, err := workout.Parse([]byte(session), "session"); !fitness.Is(err, fitness.Invalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", session, err)
		}
	}
}
