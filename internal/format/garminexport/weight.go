package garminexport

import (
	"cmp"

	"github.com/musette/musette/internal/fitness"
)

// biometrics is a record of *_userBioMetrics.json: one change to the profile,
// which only sometimes is a weigh-in.
type biometrics struct {
	// MetaData.CalendarDate is the local time of the change.
	MetaData struct{ CalendarDate moment }
	Weight   struct {
		TimestampGMT moment
		// These are in grams.
		Weight, BoneMass, MuscleMass number
		// These are percentages.
		BodyFat, BodyWater number
		Bmi                number
	}
}

func (f *file) readWeighIns(text string) {
	each(f, elements(text), func(record biometrics) (err error) {
		w, local := record.Weight, record.MetaData.CalendarDate
		kg := w.Weight.over(1000).nonZero()
		if !kg.given {
			return nil
		}
		if info, _ := fitness.Weight.Info(); kg.value < info.Min || kg.value > info.Max {
			return outOfRange(fitness.Weight)
		}
		figures := []figure{
			{fitness.Weight, kg}, {fitness.BodyFat, w.BodyFat.nonZero()}, {"bmi", w.Bmi.nonZero()},
			{"bone_mass_kg", w.BoneMass.over(1000).nonZero()}, {"muscle_mass_kg", w.MuscleMass.over(1000).nonZero()},
			{"body_water_kg", number{value: kg.value * w.BodyWater.value / 100}.nonZero()},
		}
		if !w.TimestampGMT.given() {
			return f.daily(Scale(), local, figures...)
		}
		at, offset := w.TimestampGMT.at.Unix(), local.offsetFrom(w.TimestampGMT)
		for _, figure := range figures {
			if figure.given && !f.into.Stream(Scale(), figure.metric).Add(fitness.Reading{Start: at, End: at, Value: figure.value, OffsetS: offset}) {
				err = cmp.Or(err, outOfRange(figure.metric))
			}
		}
		return err
	})
}
