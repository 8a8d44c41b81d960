package demo

import (
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/musette/musette/internal/demo/athlete"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider/withings/withingssim"
)

const withingsUser = 1

// The athlete's Withings devices, and the app that counts steps.
const (
	scaleModel, scaleID = "Body Comp", 18
	cuffModel, cuffID   = "BPM Core", 44
	matModel, matID     = "Sleep Analyzer", 63
	phoneModel, phoneID = "iOS step tracker", 1051
	// phoneDays is how long the app has counted steps. It sees a part of them.
	phoneDays, phoneShare = 45, 0.4
)

// withingsAccount has the athlete's devices and goals, and of the records only the height.
func withingsAccount(a *athlete.Athlete) withingssim.Account {
	first := a.First.Midnight(a.Home)
	return withingssim.Account{
		UserID: withingsUser, Name: Email, Zone: a.Home, Goals: withingssim.Goals{Steps: 10_000, SleepS: 8 * 3600, WeightKg: 71},
		Groups: []withingssim.Group{{ID: 1, At: first, Attrib: 2, Measures: []withingssim.Measure{{Type: withingssim.Height, Value: athlete.HeightCm / 100.0}}}},
		Devices: []withingssim.Device{
			{Type: "Scale", Model: scaleModel, ModelID: scaleID, Battery: "high", First: first},
			{Type: "Blood Pressure Monitor", Model: cuffModel, ModelID: cuffID, Battery: "medium", First: first},
			{Type: "Sleep Monitor", Model: matModel, ModelID: matID, Battery: "high", First: first},
		},
	}
}

// addWithingsDay adds the records of a day that are new.
func addWithingsDay(account *withingssim.Account, a *athlete.Athlete, day fitness.Date, isNew func(time.Time) bool) {
	id := int64(day) * 10
	used := func(model string, at time.Time) {
		account.Devices[slices.IndexFunc(account.Devices, func(d withingssim.Device) bool { return d.Model == model })].Last = at
	}
	if w, ok := a.WeighIn(day); ok && isNew(w.At) {
		used(scaleModel, w.At)
		account.Groups = append(account.Groups, withingssim.Group{ID: id, At: w.At, Model: scaleModel, ModelID: scaleID, Measures: []withingssim.Measure{
			{Type: withingssim.Weight, Value: w.WeightKg}, {Type: withingssim.FatMass, Value: w.FatKg}, {Type: withingssim.FatRatio, Value: 100 * w.FatKg / w.WeightKg},
			{Type: withingssim.FatFreeMass, Value: w.WeightKg - w.FatKg}, {Type: withingssim.MuscleMass, Value: w.MuscleKg},
			{Type: withingssim.BoneMass, Value: w.BoneKg}, {Type: withingssim.Water, Value: w.WaterKg},
		}})
	}
	if c, ok := a.Checkup(day); ok && isNew(c.At) {
		used(cuffModel, c.At)
		addCheckup(account, id+1, c)
	}
	if night, ok := a.MatNight(day); ok && isNew(night.End) {
		used(matModel, night.End)
		account.Nights = append(account.Nights, matNight(id, night, a.Morning(day)))
	}
	if end := (day + 1).Midnight(a.Home); day > a.Today-phoneDays && isNew(end) {
		counted, _ := a.Day(day, end)
		account.Days = append(account.Days, withingssim.Day{Date: day.String(), Modified: end, Model: phoneModel, ModelID: phoneID, Figures: withingssim.Figures{
			"steps": math.Round(phoneShare * float64(counted.Steps)), "distance": math.Round(phoneShare * counted.DistanceM),
		}})
	}
}

func addCheckup(account *withingssim.Account, id int64, c athlete.Checkup) {
	const ecgHz, soundHz, signalS = 500, 4000, 20
	account.Groups = append(account.Groups, withingssim.Group{ID: id, At: c.At, Model: cuffModel, ModelID: cuffID, Measures: []withingssim.Measure{
		{Type: withingssim.Systolic, Value: float64(c.Systolic)}, {Type: withingssim.Diastolic, Value: float64(c.Diastolic)}, {Type: withingssim.Pulse, Value: float64(c.Pulse)},
	}})
	if c.ECG {
		account.Hearts = append(account.Hearts, withingssim.Heart{
			SignalID: id, At: c.At, ModelID: cuffID, HeartRate: c.Pulse, Systole: c.Systolic, Diastole: c.Diastolic, RateHz: ecgHz,
			Microvolts: func() []int32 { return each(c.Trace(ecgHz, signalS), func(v int) int32 { return int32(v) }) },
		})
	}
	if c.Stethoscope {
		account.Stethos = append(account.Stethos, withingssim.Stetho{
			SignalID: id + 1, At: c.At, RateHz: soundHz, ALaw: func() []byte { return each(c.Sound(soundHz, signalS), aLaw) },
		})
	}
}

// aLaw encodes a signed sample of 13 bits as G.711 does.
func aLaw(sample int) byte {
	sign := 0x80
	if sample < 0 {
		sign, sample = 0, -sample-1
	}
	segment := max(0, bits.Len(uint(sample))-5)
	return byte(sign|segment<<4|sample>>max(1, segment)&0x0F) ^ 0x55
}

func matNight(id int64, night athlete.Night, morning athlete.Morning) withingssim.Night {
	spent := func(depth athlete.Depth) float64 { return float64(60 * night.Minutes(depth)) }
	asleepS, hr := float64(60*night.AsleepMin()), float64(morning.RestingHR+2)
	return withingssim.Night{
		ID: id, Start: night.Start, End: night.End, Mat: true, Model: matModel, ModelID: matID,
		Figures: withingssim.Figures{
			"total_sleep_time": asleepS, "total_timeinbed": night.Duration().Seconds(), "sleep_efficiency": fitness.Round(asleepS/night.Duration().Seconds(), 2),
			"lightsleepduration": spent(athlete.Light), "deepsleepduration": spent(athlete.Deep), "remsleepduration": spent(athlete.REM),
			"wakeupduration": spent(athlete.Awake), "sleep_score": float64(night.Score), "hr_average": hr, "rr_average": morning.BreathingRate,
		},
		Spans: func() []withingssim.Span {
			return each(night.Stages, func(stage athlete.Stage) withingssim.Span {
				state := [...]int{athlete.Awake: withingssim.Awake, athlete.Light: withingssim.Light, athlete.Deep: withingssim.Deep, athlete.REM: withingssim.REM}[stage.Depth]
				above := [...]float64{athlete.Awake: 8, athlete.Deep: -2, athlete.REM: 3}[stage.Depth]
				return withingssim.Span{Start: stage.Start, End: stage.End, State: state, Samples: []withingssim.Sample{
					{At: stage.Start, Figures: withingssim.Figures{"hr": hr + above, "rr": morning.BreathingRate}},
				}}
			})
		},
	}
}

func each[From, To any](all []From, convert func(From) To) []To {
	converted := make([]To, len(all))
	for i, one := range all {
		converted[i] = convert(one)
	}
	return converted
}
