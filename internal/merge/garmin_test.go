package merge_test

import (
	"testing"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/merge"
)

func TestEditsMadeAtGarminWinOverItsFile(t *testing.T) {
	workout := func(provider string, format fitness.Format, sport fitness.Sport, name string, sets ...fitness.Set) fitness.Recording {
		return fitness.Recording{Detail: fitness.Detail{Sets: sets}, Summary: fitness.Summary{
			Provider: provider, Format: format, Start: morning, Sport: sport, Name: name, Totals: fitness.Totals{ElapsedS: new(1800.0)},
		}}
	}
	file := workout(fitness.ProviderFile, fitness.FIT, fitness.Cardio, "Planned", fitness.Set{Start: morning, Exercise: "guessed"})
	summary := workout(fitness.ProviderGarmin, fitness.Vendor, fitness.Strength, "Leg day", fitness.Set{Start: morning, Exercise: "corrected"})
	log := workout(fitness.ProviderStrong, fitness.Vendor, fitness.Other, "Logged", fitness.Set{Exercise: "typed"})
	bare := workout(fitness.ProviderGarmin, fitness.Vendor, fitness.Other, "")
	relabelled := file
	relabelled.Name, relabelled.Relabelled = "On Strava", true

	for _, c := range []struct {
		recordings []fitness.Recording
		want       string
	}{
		{[]fitness.Recording{file, summary}, "Leg day, strength, corrected"},
		{[]fitness.Recording{file, summary, log}, "Leg day, strength, typed"},
		{[]fitness.Recording{log, summary, file}, "Leg day, strength, typed"},
		{[]fitness.Recording{file, bare}, "Planned, cardio, guessed"},
		{[]fitness.Recording{relabelled, summary}, "On Strava, cardio, corrected"},
	} {
		var versions []fitness.Version
		recordings := merge.Recordings{}
		for i, r := range c.recordings {
			recordings[int64(i+1)], versions = r, append(versions, fitness.Version{ID: int64(i + 1), Summary: r.Summary})
		}
		activities := utc.Group(versions, nil)
		if len(activities) != 1 {
			t.Fatalf("%s: %d activities", c.want, len(activities))
		}
		a := activities[0]
		if got := a.Name + ", " + string(a.Sport) + ", " + merge.Detail(a, recordings).Sets[0].Exercise; got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
