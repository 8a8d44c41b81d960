package fit_test

import (
	"math"
	"slices"
	"testing"

	"github.com/muktihari/fit/profile/typedef"
	"github.com/muktihari/fit/profile/untyped/fieldnum"
	"github.com/muktihari/fit/proto"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/provider/tymewear/tymewearsim"
)

func TestTymeWearAppFile(t *testing.T) {
	breath := tymewearsim.Second{VE: 75, BR: 30, HR: 150, PowerW: 220, SpeedMps: 4, CadenceRpm: 88}
	silent := breath
	silent.VE, silent.BR = 0, 0
	for name, file := range map[string]tymewearsim.AppFile{"hundredths": {}, "litres": {Litres: true}, "run": {Running: true}} {
		t.Run(name, func(t *testing.T) {
			file.Start, file.Seconds = start, []tymewearsim.Second{breath, silent, breath}
			content, err := file.Bytes()
			if err != nil {
				t.Fatal(err)
			}
			r := parseOne(t, content)
			equal(t, "source", r.Source(), "Tyme Wear")
			got := map[fitness.Channel][]float64{}
			for _, series := range r.Samples.Series {
				got[series.Channel] = series.Values
			}
			steady := func(value float64) []float64 { return slices.Repeat([]float64{value}, 3) }
			equal(t, "channels", got, map[fitness.Channel][]float64{
				fitness.Ventilation: {75, math.NaN(), 75}, fitness.BreathingRate: {30, math.NaN(), 30}, fitness.TidalVolume: {2.5, math.NaN(), 2.5},
				fitness.HeartRate: steady(150), fitness.Power: steady(220), fitness.Speed: steady(4), fitness.Cadence: steady(88), fitness.Distance: {0, 4, 8},
			})
		})
	}
}

func TestTymeWearFieldsInADevicesFile(t *testing.T) {
	type row = map[fitness.Channel]float64
	for name, tc := range map[string]struct {
		field, unit string
		value       uint16
		want        row
	}{
		"hundredths by size":   {"tyme_tidal_volume", "vol/br", 250, row{fitness.TidalVolume: 2.5}},
		"litres by size":       {"tyme_tidal_volume", "Vol / br", 2, row{fitness.TidalVolume: 2}},
		"over the watch's own": {"tyme_breath_rate", "brpm", 31, row{fitness.BreathingRate: 31}},
	} {
		t.Run(name, func(t *testing.T) {
			messages := fittest.Workout{Seconds: 3}.Messages()
			if tc.want[fitness.BreathingRate] > 0 {
				for _, record := range all(messages, typedef.MesgNumRecord) {
					set(record, fieldnum.RecordEnhancedRespirationRate, uint16(2200))
				}
			}
			r := parseMessages(t, withDeveloperField(messages, describe(0, tc.field, tc.unit), proto.Uint16(tc.value)))
			equal(t, "row", firstRow(r), tc.want)
			equal(t, "source", r.Source(), "Garmin Edge 530 (FIT)")
		})
	}
}
