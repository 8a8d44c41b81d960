package athlete

import (
	"math"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// DietKg is the fat lost over the last dietDays.
const DietKg = 2.6

// WeighIn is a step on the scale.
type WeighIn struct {
	At                                         time.Time
	WeightKg, FatKg, MuscleKg, BoneKg, WaterKg float64
}

// atHome reports whether the athlete woke beside the scale and the cuff.
func (a *Athlete) atHome(day fitness.Date) bool {
	return day >= a.First && !a.isAway(day) && a.ago(day) != tripTo-1
}

// WeighIn returns that of a day. Most mornings at home have one.
func (a *Athlete) WeighIn(day fitness.Date) (WeighIn, bool) {
	r := dice(day, forScale)
	if forgot := r.Float64() < 0.25 && a.ago(day) > 1; forgot || !a.atHome(day) {
		return WeighIn{}, false
	}
	began := a.daysAgo(dietDays)
	winter := 0.6 * math.Cos(2*math.Pi*float64(min(day, began).Time().YearDay()-10)/365)
	lost := DietKg * clamp(float64(day-began)/dietDays, 0, 1)
	w := WeighIn{
		At:    a.slept(day).End.Add(minutes(6)),
		FatKg: fitness.Round(12.4+winter-lost+within(r, 0.2), 2), MuscleKg: fitness.Round(58.6+within(r, 0.35), 2), BoneKg: 3.1,
	}
	w.WeightKg, w.WaterKg = fitness.Round(w.FatKg+w.MuscleKg+w.BoneKg, 2), fitness.Round(0.74*w.MuscleKg, 2)
	return w, true
}

// Checkup is a sitting with the blood pressure cuff.
type Checkup struct {
	At                         time.Time
	Systolic, Diastolic, Pulse int
	// ECG and Stethoscope are set if the cuff also recorded those.
	ECG, Stethoscope bool
}

// Checkup returns that of a day. There is one every fourth day at home.
func (a *Athlete) Checkup(day fitness.Date) (Checkup, bool) {
	const every, ecgEvery, soundEvery, signalDays = 4, 48, 144, 365
	ago := a.ago(day) - 2
	if ago%every != 0 || !a.atHome(day) {
		return Checkup{}, false
	}
	r, ill := dice(day, forClinic), a.illness(day)
	return Checkup{
		At:       a.slept(day).End.Add(minutes(12)),
		Systolic: round(117 + 6*ill + within(r, 6)), Diastolic: round(73 + 3*ill + within(r, 4)), Pulse: a.Morning(day).RestingHR + 5 + r.IntN(5),
		ECG: ago < signalDays && ago%ecgEvery == 0, Stethoscope: ago < signalDays && ago%soundEvery == 0,
	}, true
}

// wave is one bump of a heartbeat: its time in the beat and its width in seconds, and its height.
type wave struct{ at, width, height float64 }

func (c Checkup) signal(hz, seconds int, waves []wave, carrierHz float64) []int {
	signal := make([]int, hz*seconds)
	for i := range signal {
		t, sum := math.Mod(float64(i)/float64(hz), 60/float64(c.Pulse)), 0.0
		for _, w := range waves {
			sum += w.height * math.Exp(-(t-w.at)*(t-w.at)/(2*w.width*w.width))
		}
		signal[i] = round(sum * math.Cos(2*math.Pi*carrierHz*t))
	}
	return signal
}

// Trace is a sinus rhythm at the checkup's pulse, in microvolts.
func (c Checkup) Trace(hz, seconds int) []int {
	return c.signal(hz, seconds, []wave{{0.1, 0.022, 110}, {0.235, 0.008, -90}, {0.26, 0.01, 950}, {0.288, 0.009, -210}, {0.52, 0.045, 260}}, 0)
}

// Sound is the two heart sounds at the checkup's pulse, between -100 and 100.
func (c Checkup) Sound(hz, seconds int) []int {
	return c.signal(hz, seconds, []wave{{0.3, 0.025, 100}, {0.62, 0.018, 70}}, 55)
}
