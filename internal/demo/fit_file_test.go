package demo

import (
	"bytes"
	"math"
	"testing"
	"time"

	"github.com/muktihari/fit/decoder"

	"github.com/musette/musette/internal/demo/athlete"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/fit"
)

func TestEachKindOfWorkoutMakesASoundFile(t *testing.T) {
	now := time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC)
	a, err := athlete.New(now, 1)
	if err != nil {
		t.Fatal(err)
	}
	tried := map[string]bool{}
	for _, w := range a.Done(a.Today-125, a.Today-22, now) {
		if tried[w.Name] {
			continue
		}
		tried[w.Name] = true
		for _, d := range devicesOf(w) {
			file := fitFile(w, d)
			if _, err := decoder.New(bytes.NewReader(file)).CheckIntegrity(); err != nil {
				t.Fatalf("%s: %v", w.Name, err)
			}
			recordings, err := fit.Parse(file)
			if err != nil || len(recordings) != len(w.Legs) {
				t.Fatalf("%s has %d recordings: %v", w.Name, len(recordings), err)
			}
			for i, leg := range w.Legs {
				checkRecording(t, recordings[i], leg, d)
			}
		}
	}
	for _, name := range []string{"Olympic-distance triathlon", "Pool swim", "Long ride", "Full body", "Ramp test"} {
		if !tried[name] {
			t.Errorf("no %s was tried", name)
		}
	}
}

func checkRecording(t *testing.T, r fitness.Recording, leg athlete.Leg, d device) {
	t.Helper()
	track := leg.Track()
	_, offset := leg.Start.Zone()
	for what, right := range map[string]bool{
		"sport":    r.Sport == leg.Sport,
		"start":    r.Start.Equal(leg.Start) && *r.OffsetS == offset,
		"device":   r.Device.Name == "Garmin "+d.name,
		"time":     *r.Totals.TimerS == float64(leg.TimerS) && len(r.Pauses) == len(track.Stops),
		"distance": leg.DistanceM == 0 || math.Abs(*r.Totals.DistanceM-leg.DistanceM) < 0.01,
		"parts":    len(r.Laps) == len(track.Laps) && len(r.Lengths) == len(track.Lengths) && len(r.Sets) == len(leg.Sets),
		"heart":    r.Samples.Values(fitness.HeartRate)[9] == track.Samples[9].HR,
		"power":    (r.Totals.AvgPowerW != nil) == (d.power && leg.Sport == fitness.Cycling),
		"route":    !leg.HasRoute() || math.Abs(r.Samples.Values(fitness.Longitude)[9]-track.Samples[9].Lon) < 1e-5,
	} {
		if !right || r.Recovered {
			t.Errorf("%s at %s is read with another %s: %+v", leg.Sport, leg.Start, what, r.Summary)
		}
	}
}
