package demo

import (
	"math"
	"slices"
	"sync"
	"time"

	"github.com/musette/musette/internal/demo/athlete"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider/garmin/garminsim"
)

// garminAccount has the athlete's settings and days, and no activity yet.
func garminAccount(a *athlete.Athlete, now func() time.Time) garminsim.Account {
	settings := a.Settings()
	set, days := settings[len(settings)-1], &garminDays{athlete: a, now: now}
	account := garminsim.Account{
		Email: Email, Password: Password, MFACode: mfaCode, Zone: a.Home, Day: days.day,
		FTP: set.FTPW, FTPDay: set.Day, ThresholdSpeed: set.RunMps, ThresholdHR: athlete.RunThresholdHR,
		Zones: []garminsim.Zones{garminZones("DEFAULT", athlete.RunThresholdHR), garminZones("CYCLING", athlete.RideThresholdHR)},
	}
	for _, d := range []device{watch(), bikeComputer()} {
		account.Devices = append(account.Devices, garminsim.Device{ID: d.serial, Name: d.name, Serial: "DEMO", Firmware: "27.10"})
	}
	return account
}

func garminZones(sport string, thresholdHR float64) garminsim.Zones {
	zones := garminsim.Zones{Sport: sport, MaxHR: athlete.MaxHR, RestingHR: athlete.NormalRHR, ThresholdHR: thresholdHR}
	for i, share := range []float64{0.65, 0.78, 0.87, 0.94, 1} {
		zones.Floors[i] = math.Round(share * thresholdHR)
	}
	return zones
}

// garminDays keeps the days that are over, since each of Garmin's ranges asks for them anew.
type garminDays struct {
	athlete *athlete.Athlete
	now     func() time.Time
	over    sync.Map // of fitness.Date to *garminsim.Day
}

func (g *garminDays) day(date fitness.Date) *garminsim.Day {
	if known, ok := g.over.Load(date); ok {
		return known.(*garminsim.Day)
	}
	now := g.now()
	day := g.measured(date, now)
	if now.After((date + 1).Midnight(g.athlete.Zone(date))) {
		g.over.Store(date, day)
	}
	return day
}

func (g *garminDays) measured(date fitness.Date, now time.Time) *garminsim.Day {
	d, ok := g.athlete.Day(date, now)
	if !ok {
		return nil
	}
	day := &garminsim.Day{
		Zone: g.athlete.Zone(date), Steps: float64(d.Steps), DistanceM: d.DistanceM, ActiveKcal: d.ActiveKcal, BasalKcal: d.BasalKcal,
		Floors: float64(d.Floors), ModerateMin: float64(d.IntensityMin), Stress: float64(d.Stress),
		BodyBatteryHigh: float64(d.BodyBatteryHigh), BodyBatteryLow: float64(d.BodyBatteryLow), Samples: g.samples(date, now),
	}
	if m := d.Morning; m != nil {
		day.RestingHR, day.HRV, day.Readiness = float64(m.RestingHR), float64(m.HRV), float64(m.Readiness)
		day.SpO2, day.Respiration, day.VO2Max, day.VO2MaxCycling = m.SpO2, m.BreathingRate, m.VO2max, m.RideVO2max
		day.TrainingStatus = trainingStatus(*m)
		night, _ := g.athlete.WatchNight(date)
		day.Sleep = &garminsim.Sleep{Start: night.Start, Score: float64(night.Score)}
		for _, stage := range night.Stages {
			depth := [...]fitness.Stage{athlete.Awake: fitness.Awake, athlete.Light: fitness.Light, athlete.Deep: fitness.Deep, athlete.REM: fitness.REM}[stage.Depth]
			day.Sleep.Stages = append(day.Sleep.Stages, garminsim.Stage{Stage: depth, Seconds: int(stage.Duration().Seconds())})
		}
	}
	return day
}

func trainingStatus(m athlete.Morning) int {
	const maintaining, recovery, peaking, productive, strained = 4, 5, 6, 7, 8
	if m.Overreaching {
		return strained
	}
	return map[athlete.Phase]int{
		athlete.Base: productive, athlete.Build: productive, athlete.Recovery: recovery, athlete.Taper: peaking, athlete.OffSeason: maintaining,
	}[m.Phase]
}

// samples reads the moment at or before a time. The part of a night before
// midnight takes the day's first.
func (g *garminDays) samples(date fitness.Date, now time.Time) func(time.Time) garminsim.Sample {
	moments := sync.OnceValue(func() []athlete.Moment { return g.athlete.Moments(date, now) })
	morning := g.athlete.Morning(date)
	return func(at time.Time) garminsim.Sample {
		all := moments()
		m := all[min(max(0, int(at.Sub(all[0].At)/athlete.MomentEvery)), len(all)-1)]
		swing := math.Sin(float64(at.Unix()) / 860) // one turn to a sleep cycle
		return garminsim.Sample{
			HeartRate: float64(m.HR), Stress: float64(max(0, m.Stress)), BodyBattery: float64(m.BodyBattery),
			SpO2: morning.SpO2 + swing, Respiration: morning.BreathingRate + swing, HRV: float64(morning.HRV) * (1 + 0.2*swing),
		}
	}
}

// garminActivities has one for each device that recorded a workout.
func garminActivities(w athlete.Workout) []garminsim.Activity {
	var activities []garminsim.Activity
	for i, d := range devicesOf(w) {
		id := w.ID*100 + int64(i)*10
		activity := garminLeg(id, w.Name, w.Legs[0], d)
		if len(w.Legs) > 1 {
			activity = garminsim.Activity{ID: id, Name: w.Name, Start: w.Start(), DeviceID: d.serial, TimerS: w.End().Sub(w.Start()).Seconds()}
			for n, leg := range w.Legs {
				activity.Legs = append(activity.Legs, garminLeg(id+int64(n)+1, w.Name, leg, d))
				activity.DistanceM, activity.Kcal = activity.DistanceM+leg.DistanceM, activity.Kcal+leg.Kcal
			}
		}
		activity.File = func() []byte { return fitFile(w, d) }
		activities = append(activities, activity)
	}
	return activities
}

func garminLeg(id int64, name string, leg athlete.Leg, d device) garminsim.Activity {
	activity := garminsim.Activity{
		ID: id, Name: name, Type: string(leg.Sport), Start: leg.Start, DeviceID: d.serial,
		TimerS: float64(leg.TimerS), ElapsedS: float64(leg.ElapsedS), DistanceM: leg.DistanceM, AscentM: leg.AscentM,
		Kcal: leg.Kcal, AvgHR: leg.AvgHR, MaxHR: leg.MaxHR,
	}
	pick := func(indoor, outdoor string) string {
		if leg.Indoor {
			return indoor
		}
		return outdoor
	}
	switch leg.Sport {
	case fitness.Running:
		activity.Cadence = 2 * leg.AvgCadence
	case fitness.Cycling:
		if activity.Type = pick("indoor_cycling", "road_biking"); d.power {
			activity.AvgPower, activity.MaxPower, activity.Cadence = leg.AvgPowerW, leg.MaxPowerW, leg.AvgCadence
		}
	case fitness.Swimming:
		activity.Type = pick("lap_swimming", "open_water_swimming")
	case fitness.Strength:
		activity.Type = "strength_training"
	}
	return activity
}

// withRecords returns the personal records after a workout.
func withRecords(records []garminsim.Record, w athlete.Workout) []garminsim.Record {
	const longestRun, longestRide = 7, 8
	set := func(kind int, value float64, beats func(old float64) bool) {
		record := garminsim.Record{Type: kind, Value: math.Round(value), At: w.Start()}
		if i := slices.IndexFunc(records, func(r garminsim.Record) bool { return r.Type == kind }); i < 0 {
			records = append(slices.Clip(records), record)
		} else if beats(records[i].Value) {
			records = slices.Clone(records) // a read under way still holds the old ones
			records[i] = record
		}
	}
	for _, leg := range w.Legs {
		if kind, ok := map[fitness.Sport]int{fitness.Running: longestRun, fitness.Cycling: longestRide}[leg.Sport]; ok {
			set(kind, leg.DistanceM, func(old float64) bool { return leg.DistanceM > old })
		}
		// The types from 3 on are the times over these distances.
		for i, metres := range []float64{5000, 10_000, 21_097.5, 42_195} {
			if took := float64(leg.TimerS) * metres / leg.DistanceM; leg.Sport == fitness.Running && leg.DistanceM >= metres {
				set(3+i, took, func(old float64) bool { return took < old })
			}
		}
	}
	return records
}
