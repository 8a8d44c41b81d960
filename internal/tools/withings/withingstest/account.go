package withingstest

import (
	"slices"
	"time"

	sim "github.com/musette/musette/internal/provider/withings/withingssim"
)

// Of the Account. Its evenings fall on the next day in UTC.
const (
	UserID = 48151623
	Zone   = "America/Los_Angeles"
)

func zone(name string) *time.Location {
	location, err := time.LoadLocation(name)
	if err != nil {
		panic(err)
	}
	return location
}

// At is a time of 2026 in Zone.
func At(month time.Month, day, hour, minute int) time.Time {
	return time.Date(2026, month, day, hour, minute, 0, 0, zone(Zone))
}

// Weight is a group with a weight alone.
func Weight(id int64, at time.Time, kg float64) sim.Group {
	return sim.Group{ID: id, At: at, Model: "Body+", ModelID: 5, Measures: []sim.Measure{{Type: sim.Weight, Value: kg}}}
}

// Night has 20 minutes awake, 4 hours of light sleep, 2 of deep and 100 minutes of
// REM. Every 10 minutes it has a heart rate of 50, but once 90, and an RMSSD of
// 40 in its first half and 60 in its second.
func Night(id int64, start time.Time) sim.Night {
	return sim.Night{
		ID: id, Start: start, End: start.Add(8 * time.Hour), Mat: true, Model: "Aura Sensor V2", ModelID: 63,
		Figures: sim.Figures{
			"total_sleep_time": 27600, "wakeupduration": 1200, "lightsleepduration": 14400, "deepsleepduration": 7200, "remsleepduration": 6000,
			"sleep_score": 84, "hr_average": 51, "rr_average": 14, "apnea_hypopnea_index": -1, "snoring": 0,
		},
		Spans: func() (spans []sim.Span) {
			states := slices.Concat([]int{sim.Awake, sim.Awake}, slices.Repeat([]int{sim.Light}, 24), slices.Repeat([]int{sim.Deep}, 12), slices.Repeat([]int{sim.REM}, 10))
			for i, state := range states {
				at, figures := start.Add(time.Duration(i)*10*time.Minute), sim.Figures{"hr": 50, "rmssd": float64(40 + i/24*20), "sdnn_1": 70}
				if i == 31 {
					figures["hr"] = 90
				}
				spans = append(spans, sim.Span{Start: at, End: at.Add(10 * time.Minute), State: state, Samples: []sim.Sample{{At: at, Figures: figures}}})
			}
			return spans
		},
	}
}

// Account has a little of everything, up to 14 June 2026.
func Account() sim.Account {
	late, whole, tokyo := At(6, 13, 23, 30), new(7), zone("Asia/Tokyo")
	unsure, goal, abroad := Weight(4, At(6, 12, 7, 0), 30), Weight(5, At(6, 11, 7, 0), 65), Weight(6, time.Date(2026, 6, 10, 7, 0, 0, 0, tokyo), 70.5)
	unsure.Attrib, goal.Goal, abroad.Zone = 1, true, tokyo
	return sim.Account{
		UserID: UserID, Name: "Test account", Zone: zone(Zone),
		Groups: []sim.Group{
			{ID: 1, At: late, Model: "Body Scan", ModelID: 10, Measures: []sim.Measure{
				{Type: sim.Weight, Value: 71.25}, {Type: sim.FatMass, Value: 6, Position: new(12)}, {Type: sim.FatMass, Value: 11, Position: whole},
				{Type: sim.FatMass, Value: 11, Position: whole}, {Type: 175, Value: 12.5, Position: new(10)}, {Type: 999, Value: 4},
			}},
			{ID: 2, At: late, Model: "Body Scan", ModelID: 10, Measures: []sim.Measure{{Type: sim.Pulse, Value: 61}}},
			{ID: 3, At: At(6, 14, 0, 10), Attrib: 2, Measures: []sim.Measure{{Type: sim.Systolic, Value: 121, Position: new(3)}, {Type: sim.Diastolic, Value: 79}}},
			unsure, goal, abroad, Weight(7, At(1, 5, 7, 0), 75),
			{ID: 8, At: At(1, 1, 9, 0), Attrib: 4, Measures: []sim.Measure{{Type: sim.Height, Value: 1.81}}},
			{ID: 9, At: At(6, 8, 20, 0), Model: "ScanWatch", ModelID: 93, Measures: []sim.Measure{{Type: 135, Value: 88}}},
		},
		Days: []sim.Day{
			{Date: "2026-06-14", Model: "ScanWatch", ModelID: 93, Figures: sim.Figures{"steps": 9137, "distance": 7020.4, "calories": 410, "totalcalories": 2210, "hr_average": 68}},
			{Date: "2026-06-13", Model: "ScanWatch", ModelID: 93, Figures: sim.Figures{"steps": 0, "distance": 0, "calories": 0, "totalcalories": 1800}},
			{Date: "2026-06-12", Model: "ScanWatch", ModelID: 93, Figures: sim.Figures{"steps": 6000, "hr_average": 0}},
			{Date: "2026-06-12", Model: "GoogleFit tracker", ModelID: 1055, Figures: sim.Figures{"steps": 4000}},
			{Date: "2026-01-05", Model: "ScanWatch", ModelID: 93, Figures: sim.Figures{"steps": 3000}},
		},
		Workouts: []sim.Workout{
			{ID: 21, Start: At(6, 13, 23, 40), End: At(6, 14, 0, 30), Category: 498, ModelID: 93, Figures: sim.Figures{
				"distance": 8000, "manual_distance": 8231, "calories": 520, "hr_average": 151, "hr_max": 174, "pause_duration": 120,
			}},
			{ID: 22, Start: At(6, 12, 12, 0), End: At(6, 12, 12, 30), Category: 1, ModelID: 1058, Figures: sim.Figures{"distance": 2500, "hr_average": 0}},
			{ID: 23, Start: At(1, 5, 12, 0), End: At(1, 5, 13, 0), Category: 16, ModelID: 93},
		},
		Nights: []sim.Night{
			Night(31, At(6, 12, 23, 0)), Night(32, At(4, 30, 23, 0)), Night(33, At(3, 7, 23, 0)),
			{ID: 34, Start: At(6, 13, 14, 0), End: At(6, 13, 14, 40), ModelID: 93, Figures: sim.Figures{"lightsleepduration": 1800, "remsleepduration": 0, "hr_average": 66}},
		},
		// The ECG has a beat of 1200 µV in the middle of each second, and the sound one click.
		Hearts: []sim.Heart{{SignalID: 7701, At: At(6, 8, 20, 0), ModelID: 93, HeartRate: 60, AFib: 2, RateHz: 300, Microvolts: func() []int32 {
			return slices.Repeat(slices.Concat(make([]int32, 150), []int32{1200, -300}, make([]int32, 148)), 30)
		}}},
		Stethos: []sim.Stetho{{SignalID: 8801, At: At(6, 7, 20, 0), VHD: 1, RateHz: 4000, ALaw: func() []byte {
			return slices.Concat(slices.Repeat([]byte{0xd5}, 2000), []byte{0xaa, 0x2a, 0x55, 0xff}, slices.Repeat([]byte{0xd5}, 1996))
		}}},
		Devices:  []sim.Device{{Type: "Scale", Model: "Body Scan", ModelID: 10, Battery: "low", Last: late}},
		Goals:    sim.Goals{Steps: 12345, WeightKg: 68.5},
		Intraday: intraday,
	}
}

// intraday has 10 steps and a heart rate of 70 every five minutes, and 180 at 18:05 on 13 June.
func intraday(from, to time.Time) (samples []sim.Sample) {
	peak := At(6, 13, 18, 5)
	for at := from.Truncate(5 * time.Minute); at.Before(to); at = at.Add(5 * time.Minute) {
		figures := sim.Figures{"steps": 10, "heart_rate": 70}
		if at.Equal(peak) {
			figures["heart_rate"] = 180
		}
		samples = append(samples, sim.Sample{At: at, Figures: figures})
	}
	return samples
}
