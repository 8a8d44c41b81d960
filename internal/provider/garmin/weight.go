package garmin

import (
	"context"
	"maps"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/garminexport"
	"github.com/musette/musette/internal/provider"
)

type weightDay struct {
	SummaryDate      moment
	AllWeightMetrics []weighIn
	LatestWeight     *weighIn
}

func (w weightDay) identified() bool { return w.SummaryDate.given() }

type weighIn struct {
	// Date is the wall clock.
	TimestampGMT, Date moment
	// These are in grams.
	Weight, BoneMass, MuscleMass number
	// These two are percentages.
	BodyFat, BodyWater number
	Bmi, VisceralFat   number
}

func (r *reader) weights(ctx context.Context, window provider.Window) error {
	var list listing[weightDay]
	if err := list.getRange(ctx, r, window, yearDays, "/weight-service/weight/range/{from}/{to}?includeAll=true", "dailyWeightSummaries"); err != nil {
		return err
	}
	if list.report(r, kindWeight) {
		r.keepDays(window, kindWeight)
	}
	for _, one := range list.rows {
		day, all := one.SummaryDate.day(), one.AllWeightMetrics
		if len(all) == 0 && one.LatestWeight != nil {
			all = []weighIn{*one.LatestWeight}
		}
		err := r.putDay(ctx, kindWeight, day, func(into *fitness.Collector) {
			for _, w := range all {
				w.add(into, day)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (w weighIn) add(into *fitness.Collector, day fitness.Date) {
	at, offset, kg := w.TimestampGMT.at.Unix(), w.Date.offsetFrom(w.TimestampGMT), w.Weight.over(1000).nonZero()
	take := func(metric fitness.Metric, figure number) bool {
		taken := figure.given && w.TimestampGMT.given() &&
			into.Stream(garminexport.Scale(), metric).Add(fitness.Reading{Start: at, End: at, Value: figure.value, OffsetS: offset})
		// Old entries that were typed in have a day, but no time.
		taken = taken || figure.given && !w.TimestampGMT.given() && into.Daily(garminexport.Scale(), metric, day, figure.value)
		if figure.given && !taken {
			outOfRange(into, day, metric)
		}
		return taken
	}
	if !take(fitness.Weight, kg) {
		return
	}
	composition := figures{
		fitness.BodyFat: w.BodyFat, "bmi": w.Bmi, "visceral_fat_index": w.VisceralFat,
		"bone_mass_kg": w.BoneMass.over(1000), "muscle_mass_kg": w.MuscleMass.over(1000), "body_water_kg": {kg.value * w.BodyWater.value / 100, true},
	}
	for _, metric := range slices.Sorted(maps.Keys(composition)) {
		take(metric, composition[metric].nonZero())
	}
}
