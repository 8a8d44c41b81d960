package merge_test

import (
	"fmt"
	"testing"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/merge"
)

func TestBreathingComesFromTheRecordingWithVentilation(t *testing.T) {
	for want, strapHas := range map[string]map[fitness.Channel]float64{
		"[s (FIT)] 30": {fitness.Ventilation: 60, fitness.BreathingRate: 30},
		"[a (FIT)] 24": {fitness.Ventilation: 60},
	} {
		watch, strap := run("a", fitness.FIT, 0, 60), sensor("s", 10, 60)
		watch.steady, strap.steady = map[fitness.Channel]float64{fitness.Speed: 5, fitness.BreathingRate: 24}, strapHas
		versions, recordings := build([]made{watch, strap})
		samples, sources := merge.Channels(utc.Group(versions, nil)[0], recordings)
		if got := fmt.Sprint(sources[fitness.BreathingRate], fitness.StatsOf(samples.Values(fitness.BreathingRate)).Mean); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
