package autoexport_test

import (
	"strings"
	"testing"

	"github.com/musette/musette/internal/fitness"
)

const (
	version1 = `{"name":"Running","start":@4 18:00:00,"end":@4 18:02:00,"activeEnergy":{"qty":30,"units":"kcal"},"stepCount":{"qty":300,"units":"steps"},` +
		`"distance":{"qty":0.25,"units":"mi"},"elevation":{"ascent":10,"descent":0,"units":"ft"},` +
		`"heartRateData":[{"date":@4 18:00:00,"qty":140,"units":"count/min"},{"date":@4 18:01:00,"qty":160,"units":"count/min"}],` +
		`"route":[{"lat":47,"lon":8,"altitude":400,"timestamp":@4 18:00:00},{"lat":47.0001,"lon":8,"altitude":400,"timestamp":@4 18:00:10}]}`
	version2 = `{"id":"0C82","name":"Outdoor Run","start":@4 18:00:00,"end":@4 18:02:00,"duration":120,"isIndoor":false,` +
		`"activeEnergy":[{"date":@4 18:00:00,"qty":10,"units":"kcal"},{"date":@4 18:01:00,"qty":20,"units":"kcal"}],"stepCount":[{"qty":300}],` +
		`"distance":{"qty":0.402336,"units":"km"},"elevationUp":{"qty":3.048,"units":"m"},` +
		`"heartRateData":[{"date":@4 18:00:00,"Min":130,"Avg":140,"Max":150,"units":"bpm"},{"date":@4 18:01:00,"Avg":160,"Max":160,"units":"bpm"}],` +
		`"route":[{"latitude":47,"longitude":8,"altitude":400,"timestamp":@4 18:00:00},{"latitude":47.0001,"longitude":8,"altitude":400,"timestamp":@4 18:00:10}]}`
)

func TestBothVersionsGiveOneWorkout(t *testing.T) {
	old, current := read(t, body("workouts", version1)).workouts[0], read(t, body("workouts", version2)).workouts[0]
	equal(t, "versions", old, current)
	equal(t, "keys", old.Key(), current.Key())
	totals := current.Totals
	equal(t, "totals", []float64{*totals.TimerS, *totals.DistanceM, *totals.EnergyKcal, *totals.AscentM, *totals.AvgHRBpm, *totals.MaxHRBpm, float64(*current.OffsetS)},
		[]float64{120, 402.336, 30, 3.048, 150, 160, 3600})
	equal(t, "latitudes", fitness.StatsOf(current.Samples.Values(fitness.Latitude)).Count, 2)
	equal(t, "incomplete", current.Incomplete, false)

	bare := strings.Replace(version2, `"route"`, `"other"`, 1)
	equal(t, "incomplete without its route", read(t, body("workouts", bare)).workouts[0].Incomplete, true)
	equal(t, "the fuller of three copies", read(t, body("workouts", bare, version1, bare)).workouts, []fitness.Recording{old})
}

func TestTheRecoverySeriesIsNotTheWorkoutsHeartRate(t *testing.T) {
	workout := func(first string) fitness.Recording {
		return read(t, body("workouts", `{"name":"Yoga","start":@4 18:00:00,"end":@4 18:30:00,"avgHeartRate":{"qty":99,"units":"bpm"},`+
			`"heartRate":{"max":{"qty":120,"units":"bpm"}},"heartRateData":[{"date":`+first+`,"Avg":120},{"date":@4 18:32:05,"Avg":80}]}`)).workouts[0]
	}
	spoilt, sound := workout("@4 18:30:00"), workout("@4 18:00:30")
	equal(t, "spoilt", []*float64{spoilt.Totals.AvgHRBpm, spoilt.Totals.MaxHRBpm}, []*float64{nil, nil})
	equal(t, "spoilt samples", spoilt.Samples.Times, nil)
	equal(t, "sound", []*float64{sound.Totals.AvgHRBpm, sound.Totals.MaxHRBpm}, []*float64{new(99.0), new(120.0)})
	equal(t, "sound samples", sound.Samples.Values(fitness.HeartRate), []float64{120})
}

func TestSports(t *testing.T) {
	for members, want := range map[string]string{
		`"name":"Indoor Run"`:                       "running treadmill ",
		`"name":"Cycling","isIndoor":true`:          "cycling indoor ",
		`"name":"Outdoor Walk"`:                     "walking  ",
		`"name":"Pool Swim"`:                        "swimming pool ",
		`"name":"Swimming","location":"Open Water"`: "swimming open_water ",
		`"name":"Traditional Strength Training"`:    "strength  ",
		`"name":"Funktionales Krafttraining"`:       "strength  ",
		`"name":"Archery"`:                          "other archery Archery",
	} {
		got := read(t, body("workouts", `{"start":@4 18:00:00,"end":@4 18:30:00,`+members+`}`)).workouts[0]
		equal(t, members, string(got.Sport)+" "+got.SubSport+" "+got.Name, want)
	}
}

func TestFaultsInWorkouts(t *testing.T) {
	got := read(t, body("workouts", `{"start":@4 18:00:00,"end":@4 17:00:00}`,
		`{"start":@4 18:00:00,"end":@4 18:30:00,"distance":{"qty":3,"units":"league"},"route":[{"lat":91,"lon":0,"timestamp":@4 18:00:00}]}`),
		"workout 1: its start or end", `workout 2: distance has the unknown unit "league"`, "workout 2, route point 1")
	equal(t, "workouts", len(got.workouts), 1)
	equal(t, "distance", got.workouts[0].Totals.DistanceM, nil)
}
