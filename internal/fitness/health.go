package fitness

import (
	"cmp"
	"math"
	"time"
)

// More providers: the accounts, exports and pushes that health data comes from.
const (
	ProviderApple      = "apple_health"
	ProviderAutoExport = "health_auto_export"
	ProviderGarmin     = "garmin"
	ProviderWithings   = "withings"
	ProviderStrong     = "strong"
	ProviderHevy       = "hevy"
	ProviderTymeWear   = "tymewear"
	ProviderGymTimer   = "gymtimer"
)

// ProviderName is a provider's name for people.
func ProviderName(provider string) string {
	switch provider {
	case ProviderApple:
		return "Apple Health"
	case ProviderAutoExport:
		return "Health Auto Export"
	case ProviderTymeWear:
		return "Tyme Wear"
	case ProviderGymTimer:
		return "GymTimer"
	}
	return Sport(provider).Label()
}

// Wear says how closely a device follows its owner, the closest first.
type Wear int

// The ways to be worn.
const (
	OnWrist Wear = iota + 1
	InPocket
	// Elsewhere is a scale, a cuff, or an app that names no device.
	Elsewhere
)

// Source is one device or app, as one provider reports it.
type Source struct {
	Provider string
	// Name is a model or an app, such as "Apple Watch", and never holds a
	// person's name. It is empty when the provider does not tell its devices apart.
	Name string
	// ID tells two sources of one name apart, and is never shown.
	ID   string
	Wear Wear
}

// Label names the source for people: "Apple Watch (Apple Health)".
func (s Source) Label() string {
	if s.Name == "" {
		return ProviderName(s.Provider)
	}
	return s.Name + " (" + ProviderName(s.Provider) + ")"
}

// NoOffset is the OffsetS of a reading whose source does not know the zone.
const NoOffset int32 = math.MinInt32

// Reading is one value of a metric, at a time or over a time.
type Reading struct {
	// Start and End are Unix seconds, equal for a moment.
	Start, End int64
	Value      float64
	// OffsetS is seconds east of UTC where it happened, or NoOffset.
	OffsetS int32
}

// CompareReadings orders readings by start, and totally, so that equal ones
// end up side by side.
func CompareReadings(a, b Reading) int {
	if a.Start != b.Start {
		return cmp.Compare(a.Start, b.Start)
	}
	return cmp.Or(cmp.Compare(a.End, b.End), cmp.Compare(a.Value, b.Value), cmp.Compare(b.OffsetS, a.OffsetS))
}

// Local gives a Unix second in the place of an offset, or else in zone.
func Local(second int64, offsetS int32, zone *time.Location) time.Time {
	if offsetS != NoOffset {
		zone = time.FixedZone("", int(offsetS))
	}
	return time.Unix(second, 0).In(zone)
}

// Stage is a state of sleep. Where a source's stages overlap, the higher wins.
type Stage int

// The stages. The numbers are stored.
const (
	InBed Stage = iota + 1
	// Asleep is sleep of no named stage.
	Asleep
	Awake
	Light
	REM
	Deep
)

// Sleep is one night or nap, as one source sums it up. Nil means not measured.
type Sleep struct {
	// Start and End are Unix seconds of falling asleep and of waking, or of
	// going to bed and getting up when the source knows no better.
	Start   int64 `json:"start"`
	End     int64 `json:"end"`
	OffsetS int32 `json:"offset_s"`
	// Day is the day of waking when the source names it itself.
	Day *Date `json:"day,omitempty"`
	// Nap is set when the source calls it one.
	Nap bool `json:"nap,omitempty"`

	// AsleepS is all sleep, staged or not.
	AsleepS *float64 `json:"asleep_s,omitempty"`
	DeepS   *float64 `json:"deep_s,omitempty"`
	LightS  *float64 `json:"light_s,omitempty"`
	REMS    *float64 `json:"rem_s,omitempty"`
	AwakeS  *float64 `json:"awake_s,omitempty"`
	InBedS  *float64 `json:"in_bed_s,omitempty"`
	// Score is the source's own, 0 to 100.
	Score *float64 `json:"score,omitempty"`
}

// ECG is one electrocardiogram.
type ECG struct {
	Start   int64 `json:"start"`
	OffsetS int32 `json:"offset_s"`
	// Classification and Symptoms are the device's words, in its language.
	Classification string  `json:"classification,omitempty"`
	Symptoms       string  `json:"symptoms,omitempty"`
	RateHz         float64 `json:"rate_hz"`
	// Microvolts are whole numbers, which is finer than a wrist can measure.
	Microvolts []int32 `json:"microvolts,omitempty"`
}

// Form says what a Part holds.
type Form string

// The forms. The values are stored.
const (
	// FormReadings holds Readings of a metric that start on a UTC day.
	FormReadings Form = "readings"
	// FormDaily holds one Reading: a source's own value for its local day.
	FormDaily Form = "daily"
	// FormStages holds Readings whose Value is a Stage, that start on a UTC day.
	FormStages Form = "stages"
	// FormSleep holds Sleeps, and FormECG holds ECGs, that start on a UTC day.
	FormSleep Form = "sleep"
	FormECG   Form = "ecg"
)

// Subject is what a Part is about: a Metric, or one of the two below.
type Subject string

// The subjects that are not metrics.
const (
	SubjectSleep Subject = "sleep"
	SubjectECG   Subject = "ecg"
)

// Kind is the kind of data that the subject belongs to; empty for a metric
// that has left the catalogue.
func (s Subject) Kind() Kind {
	switch s {
	case SubjectSleep:
		return KindSleep
	case SubjectECG:
		return KindECG
	}
	info, _ := Metric(s).Info()
	return info.Kind
}

// Part is what one source said of one subject on one day, in one delivery. It
// is the unit in which health data is stored.
type Part struct {
	Source  Source
	Subject Subject
	Form    Form
	Day     Date
	// AsOf is when the source said it, in Unix microseconds. Where two parts
	// speak of the same time, the later one is a correction.
	AsOf int64
	// Arrived is 0 if AsOf is the source's word. Otherwise AsOf is that of the
	// file's newest record, and the time of arrival settles a tie.
	Arrived  int64
	Readings []Reading
	Sleeps   []Sleep
	ECGs     []ECG
}
