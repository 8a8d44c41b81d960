package garminsim

import (
	"time"

	"github.com/musette/musette/internal/fitness"
)

// Account is one athlete at Garmin. Throughout, a figure of 0 was not measured,
// and what lies after the simulator's clock has not been uploaded yet.
type Account struct {
	Email, Password string
	// MFACode, if set, is asked for after the password.
	MFACode string
	// China puts the account in garmin.cn's user database.
	China           bool
	Locked, Captcha bool
	// Zone is where the athlete lives; UTC if nil.
	Zone *time.Location

	// Day returns what was measured on a local day, or nil. It may be called
	// from several goroutines.
	Day        func(fitness.Date) *Day
	Activities []Activity

	Zones []Zones
	// FTP is in watts, and was set on FTPDay.
	FTP    float64
	FTPDay fitness.Date
	// ThresholdSpeed, in m/s, and ThresholdHR are those of running.
	ThresholdSpeed, ThresholdHR float64
	Records                     []Record
	Devices                     []Device
}

// Day is one local day. One without Steps is a day on which the watch lay in a
// drawer: Garmin then sends zeros and a resting energy all the same.
type Day struct {
	// Zone is where the athlete was, if not at home.
	Zone *time.Location

	Steps, DistanceM, ActiveKcal, BasalKcal, Floors float64
	ModerateMin, VigorousMin                        float64
	RestingHR, Stress, SpO2, Respiration            float64
	BodyBatteryHigh, BodyBatteryLow                 float64
	// HRV is the night's mean RMSSD, and Readiness the score on waking.
	HRV, Readiness        float64
	VO2Max, VO2MaxCycling float64
	// TrainingStatus is 1 detraining, 2 unproductive, 4 maintaining, 5 recovery,
	// 6 peaking, 7 productive or 8 strained.
	TrainingStatus int

	// Sleep is the night that ended on this day.
	Sleep    *Sleep
	Naps     []fitness.Span
	WeighIns []WeighIn
	// Samples gives the readings at a time of the day, or of its night. Garmin
	// keeps them for 150 days.
	Samples func(at time.Time) Sample
}

// Sample is what the watch read at one time.
type Sample struct{ HeartRate, Stress, BodyBattery, SpO2, Respiration, HRV float64 }

// Sleep is a night. Its end and its totals follow from its stages.
type Sleep struct {
	Start  time.Time
	Stages []Stage
	Score  float64
}

// Stage is a stretch of fitness.Deep, Light, REM or Awake.
type Stage struct {
	Stage   fitness.Stage
	Seconds int
}

// WeighIn is one reading of a scale.
type WeighIn struct {
	At                    time.Time
	Kg, MuscleKg, BoneKg  float64
	FatPct, WaterPct, BMI float64
}

// Activity is a workout as Garmin sums it up.
type Activity struct {
	// ID is unique in the account, legs included.
	ID          int64
	Name, Notes string
	// Type is Garmin's key: "running", "road_biking", "lap_swimming", "strength_training".
	Type string
	// Start is in the zone where it happened.
	Start    time.Time
	DeviceID int64

	// ElapsedS is TimerS unless it is set.
	TimerS, ElapsedS, DistanceM, AscentM, DescentM, Kcal float64
	AvgHR, MaxHR, AvgPower, MaxPower                     float64
	// Cadence is in steps a minute, of both legs, for running, and else in turns.
	Cadence float64

	// File returns the original file. An activity without one was typed in.
	File func() []byte
	// Sets are as the athlete has corrected them.
	Sets []Set
	// Legs make it a multisport event, which has the one File. They are not listed.
	Legs []Activity
}

// Set is a set of a strength workout, or a rest. Each starts as the last ends.
type Set struct {
	Rest bool
	// Category and Name are Garmin's: "SQUAT", "BARBELL_BACK_SQUAT".
	Category, Name    string
	Seconds, Reps, Kg float64
}

// Zones are the heart rate zones of "DEFAULT", "RUNNING", "CYCLING" or "SWIMMING".
type Zones struct {
	Sport                         string
	Floors                        [5]float64
	MaxHR, RestingHR, ThresholdHR float64
}

// Record is a personal record. Type is 1 to 6 for the seconds of a run of 1 km,
// a mile, 5 km, 10 km, a half and a marathon, 7 and 8 for the metres of the
// longest run and ride, and 12 for the most steps in a day.
type Record struct {
	Type  int
	Value float64
	At    time.Time
}

// Device is a registered watch or computer.
type Device struct {
	ID                     int64
	Name, Serial, Firmware string
}

func (s *Sleep) end() time.Time {
	end := s.Start
	for _, stage := range s.Stages {
		end = end.Add(time.Duration(stage.Seconds) * time.Second)
	}
	return end
}

func (s *Sleep) seconds(stages ...fitness.Stage) (total int) {
	for _, stretch := range s.Stages {
		for _, stage := range stages {
			if stretch.Stage == stage {
				total += stretch.Seconds
			}
		}
	}
	return total
}
