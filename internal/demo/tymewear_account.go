package demo

import (
	"math"

	"github.com/musette/musette/internal/demo/athlete"
	"github.com/musette/musette/internal/provider/tymewear/tymewearsim"
)

// strapLateS is how long after the bike computer the phone starts recording.
const strapLateS = 12

func tymewearAccount() tymewearsim.Account {
	return tymewearsim.Account{
		Email: Email, Password: Password, WeightKg: 73, HeightCm: athlete.HeightCm, RestingHR: athlete.NormalRHR, MaxHR: athlete.MaxHR,
		RawAccess: true, Subscribed: true, Integrations: []string{"garmin"},
	}
}

// addStrapRide adds a ride, and sets the zones by a test. The phone has
// breathing and heart rate; power is known only once the ride has merged.
func addStrapRide(account *tymewearsim.Account, w athlete.Workout) {
	leg := w.Legs[0]
	readings := func() []tymewearsim.Second {
		return each(leg.Track().Samples[strapLateS:leg.TimerS], func(s athlete.Sample) tymewearsim.Second {
			return tymewearsim.Second{VE: s.Ventilation, BR: s.BreathingRate, HR: s.HR}
		})
	}
	start := leg.Start.Add(seconds(strapLateS))
	activity := tymewearsim.Activity{
		ID: tymewearsim.ActivityID(int(w.ID)), Name: w.Name, Start: start, Seconds: leg.TimerS - strapLateS, Processed: readings,
		FIT: func() ([]byte, error) { return tymewearsim.AppFile{Start: start, Seconds: readings()}.Bytes() },
	}
	if w.Kind == athlete.RampTest {
		vt1, vt2, peak := w.Breakpoints()
		activity.Test, activity.VT1, activity.VT2, activity.VO2Max = true, strapThreshold(vt1), strapThreshold(vt2), strapThreshold(peak)
		account.Pinned, account.Bike = activity.ID, strapZones(activity.VT1.Level, activity.VT2.Level, activity.VO2Max.Level)
	}
	account.Activities = append(account.Activities, activity)
}

func strapThreshold(b athlete.Breakpoint) *tymewearsim.Threshold {
	return &tymewearsim.Threshold{Level: tymewearsim.Level{VE: b.Ventilation, HR: b.HR}, AtSecond: b.At - strapLateS}
}

func strapZones(vt1, vt2, peak tymewearsim.Level) tymewearsim.Sport {
	between := func(low, high tymewearsim.Level, share float64) tymewearsim.Level {
		return tymewearsim.Level{VE: math.Round(low.VE + share*(high.VE-low.VE)), HR: math.Round(low.HR + share*(high.HR-low.HR))}
	}
	return tymewearsim.Sport{
		Targets: tymewearsim.Targets{VT1: vt1.VE, BalancePoint: between(vt1, vt2, 0.5).VE, VT2: vt2.VE, VO2Max: peak.VE},
		Zones:   &tymewearsim.Zones{Endurance: between(vt1, vt2, -0.4), VT1: vt1, VT2: vt2, TopZ4: between(vt2, peak, 0.5), VO2Max: peak},
	}
}
