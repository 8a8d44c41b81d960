package withingssim

import "time"

// Account is a Withings user and all that their devices have recorded. A record
// stays hidden until the clock has reached its end, so the future can be seeded.
//
// Every record has a Modified, which lastupdate selects by. Zero stands for the
// record's end; set it to the present when editing or adding an old record. A
// nil Zone in a record stands for the account's.
type Account struct {
	UserID int64
	// Name is shown on the authorise page.
	Name string
	// Zone is UTC if nil.
	Zone *time.Location

	Groups   []Group
	Days     []Day
	Workouts []Workout
	Nights   []Night
	Hearts   []Heart
	Stethos  []Stetho
	Devices  []Device
	Goals    Goals
	// Intraday returns the samples from one instant up to another; nil for none.
	// Like the other funcs, it must not call the simulator.
	Intraday func(from, to time.Time) []Sample
}

// Figures are values under Withings' own names, such as "steps" or "hr_average".
type Figures map[string]float64

// The types of Measure that most accounts have, in kg, m, %, mmHg, bpm and °C.
const (
	Weight          = 1
	Height          = 4
	FatFreeMass     = 5
	FatRatio        = 6
	FatMass         = 8
	Diastolic       = 9
	Systolic        = 10
	Pulse           = 11
	SpO2            = 54
	BodyTemperature = 71
	MuscleMass      = 76
	Water           = 77
	BoneMass        = 88
	PulseWave       = 91
	VO2Max          = 123
)

// Group is what was measured at one time.
type Group struct {
	ID           int64
	At, Modified time.Time
	// Zone is sent only if it is set.
	Zone *time.Location
	// Attrib is 0 for a device, 1 if it may be another person, and 2 if typed in.
	Attrib int
	// Goal marks a target, which is category 2.
	Goal bool
	// Model is empty for what was typed in.
	Model    string
	ModelID  int
	Measures []Measure
}

// Measure is one value. It is sent to three decimals.
type Measure struct {
	Type  int
	Value float64
	// Position is the part of the body, if the device names one.
	Position *int
}

// Day is one day's activity.
type Day struct {
	// Date is YYYY-MM-DD. The day shows from its start.
	Date     string
	Zone     *time.Location
	Modified time.Time
	Model    string
	// ModelID is from 1051 for a phone or a health platform.
	ModelID int
	// Figures are steps, distance (m), elevation (floors), calories, totalcalories,
	// soft, moderate, intense, active (s), hr_average, hr_min and hr_max.
	Figures Figures
}

// Workout is one workout's summary.
type Workout struct {
	ID                   int64
	Start, End, Modified time.Time
	Zone                 *time.Location
	// Category is the sport: 1 walk, 2 run, 3 hike, 6 cycle, 7 swim, 16 weights, 28 yoga.
	Category int
	Attrib   int
	// ModelID is 93 for a ScanWatch, and from 1051 for a phone or a health platform.
	ModelID int
	// Figures are calories, distance (m), steps, hr_average, hr_max, pause_duration (s) and more.
	Figures Figures
}

// Night is one sleep, from going to bed to getting up.
type Night struct {
	ID                   int64
	Start, End, Modified time.Time
	Zone                 *time.Location
	// Mat marks a sleep mat, and not a tracker.
	Mat     bool
	Model   string
	ModelID int
	// Figures are total_sleep_time, lightsleepduration, deepsleepduration,
	// remsleepduration, wakeupduration (s), sleep_score, hr_average, rr_average and more.
	Figures Figures
	// Spans returns the stages; nil for none.
	Spans func() []Span
}

// The states of a Span.
const (
	Awake    = 0
	Light    = 1
	Deep     = 2
	REM      = 3
	OutOfBed = 15
)

// Span is a stretch of one state of sleep.
type Span struct {
	Start, End time.Time
	State      int
	// Samples have hr, rr, snoring, rmssd, sdnn_1 and more.
	Samples []Sample
}

// Sample is what was measured at one instant.
type Sample struct {
	At      time.Time
	Figures Figures
}

// Heart is an electrocardiogram.
type Heart struct {
	SignalID     int64
	At, Modified time.Time
	ModelID      int
	HeartRate    int
	// AFib is 0 for negative, 1 for positive and 2 for inconclusive.
	AFib int
	// Systole and Diastole are 0 unless a cuff took it.
	Systole, Diastole int
	RateHz            int
	// Microvolts returns the signal; nil for one that Withings withholds.
	Microvolts func() []int32
}

// Stetho is a recording of the heart's sounds.
type Stetho struct {
	SignalID int64
	At       time.Time
	// VHD is the code of the valvular heart disease finding.
	VHD    int
	RateHz int
	// ALaw returns the sound in G.711 A-law.
	ALaw func() []byte
}

// Device is a paired device.
type Device struct {
	// Type is such as "Scale" or "Activity Tracker", and Battery is high, medium or low.
	Type, Model, Battery string
	ModelID              int
	First, Last          time.Time
}

// Goals are the user's targets; 0 for one that is not set.
type Goals struct {
	Steps, SleepS int
	WeightKg      float64
}
