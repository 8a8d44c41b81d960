package garminexport_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/fitness"
)

const run = `{"activityId":18123456789,"name":"Hill  loop","description":"Windy","activityType":"trail_running","sportType":"RUNNING","deviceId":3400000001,
	"startTimeGmt":1.7410716E12,"startTimeLocal":1741091400000.0,"duration":3000000.0,"elapsedDuration":3100000.0,"distance":1000000.0,
	"elevationGain":25000.0,"elevationLoss":24000.0,"avgSpeed":0.3333,"maxSpeed":0.5,"calories":2933.0,"avgHr":150.0,"maxHr":"171","avgPower":0,
	"avgRunCadence":84.0,"strokes":4200,"parent":false}`

func summaries(records ...string) string {
	return `[{"summarizedActivitiesExport":[` + strings.Join(records, ",") + `]}]`
}

// brief is a summary that starts at a minute of one morning.
func brief(id, minute, minutes int, fields string) string {
	return fmt.Sprintf(`{"activityId":%d,"beginTimestamp":%d,"duration":%d,%s}`, id, 1741071600000+int64(minute)*60000, minutes*60000, fields)
}

func TestActivityUnits(t *testing.T) {
	got := read(t, summaries(run, `{"activityId":2,"startTimeLocal":1741091400000,"duration":1}`, `{"startTimeGmt":1741071600000}`))
	if len(got.workouts) != 1 {
		t.Fatalf("got %d workouts, %v", len(got.workouts), got.err)
	}
	equal(t, "run", got.workouts[0].Summary, fitness.Summary{
		Provider: fitness.ProviderGarmin, Format: fitness.Vendor, ExternalID: "18123456789", Device: fitness.Device{ID: "3400000001"},
		Start: time.Date(2025, 3, 4, 7, 0, 0, 0, time.UTC), OffsetS: new(19800), Sport: fitness.Running, SubSport: "trail", Name: "Hill loop", Notes: "Windy",
		Totals: fitness.Totals{
			TimerS: new(3000.0), ElapsedS: new(3100.0), DistanceM: new(10000.0), AscentM: new(250.0), DescentM: new(240.0), EnergyKcal: new(700.0),
			AvgHRBpm: new(150.0), MaxHRBpm: new(171.0), AvgSpeedMps: new(3.333), MaxSpeedMps: new(5.0), AvgCadenceRpm: new(84.0),
		},
	})
	equal(t, "problems", got.Problems, []string{"record 2: startTimeGmt is missing", "record 3: activityId is missing"})
}

func TestSports(t *testing.T) {
	for _, c := range [][3]string{
		{"lap_swimming", "SWIMMING", "swimming/pool"},
		{"strength_training", "TRAINING", "strength/"},
		{"indoor_cardio", "TRAINING", "cardio/"},
		{"indoor_rowing", "FITNESS_EQUIPMENT", "rowing/indoor"},
		{"virtual_ride", "CYCLING", "cycling/virtual"},
		{"tennis_v2", "TENNIS", "racket_sport/tennis"},
		{"skate_skiing_ws", "", "cross_country_skiing/skate"},
		{"resort_skiing_snowboarding_ws", "SNOWBOARDING", "snowboarding/"},
		{"bikeToRunTransition_v2", "", "transition/"},
		{"single_gas_diving", "", "water_sport/diving"},
		{"new_machine", "FITNESS_EQUIPMENT", "other/new_machine"},
		{"other", "RUNNING", "other/"},
	} {
		w := read(t, summaries(brief(1, 0, 30, fmt.Sprintf(`"activityType":%q,"sportType":%q`, c[0], c[1])))).workouts[0]
		equal(t, c[0], string(w.Sport)+"/"+w.SubSport, c[2])
		equal(t, c[0]+" lacks its sets", w.Incomplete, c[0] == "strength_training")
	}
}

func TestMultisportCountsOnce(t *testing.T) {
	whole := brief(1, 0, 90, `"activityType":"multi_sport","parent":true`)
	for name, c := range map[string]struct{ records, want []string }{
		"legs name their event": {
			[]string{whole, brief(2, 0, 60, `"activityType":"cycling","parentId":1`), brief(3, 60, 30, `"activityType":"running","parentId":1`)},
			[]string{"2 cycling multisport-1", "3 running multisport-1"},
		},
		"legs lie inside it": {
			[]string{brief(2, 0, 60, `"activityType":"cycling"`), brief(3, 60, 30, `"activityType":"running"`), whole},
			[]string{"2 cycling ", "3 running "},
		},
		"no legs": {[]string{whole, brief(4, 90, 30, `"activityType":"walking"`)}, []string{"1 other ", "4 walking "}},
	} {
		var got []string
		for _, w := range read(t, summaries(c.records...)).workouts {
			got = append(got, fmt.Sprintf("%s %s %s", w.ExternalID, w.Sport, w.Group))
		}
		equal(t, name, got, c.want)
	}
}
