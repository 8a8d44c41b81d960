package fitness

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// Format is the form in which a recording arrived.
type Format string

// The formats, from the most to the least trusted for totals.
const (
	FIT Format = "fit"
	TCX Format = "tcx"
	GPX Format = "gpx"
	// Vendor is the summary that the recording device's own service keeps.
	Vendor Format = "vendor"
	// Relayed is a summary passed on by a service that did not record it.
	Relayed Format = "relayed"
)

// The providers that recordings come from.
const (
	ProviderFile   = "file"
	ProviderStrava = "strava"
	// ProviderManual is a session that the athlete typed in.
	ProviderManual = "manual"
)

// Device is what made a recording.
type Device struct {
	// Name is for people: "Garmin Edge 530". It never holds a serial number.
	Name string `json:"name,omitempty"`
	// ID tells two devices apart and is never shown. It is empty when the
	// source names only the app that exported the data.
	ID string `json:"id,omitempty"`
}

// Recording is one device's account of one workout, or of one leg of it.
type Recording struct {
	Summary
	Detail
	Samples Samples
}

// Summary is the small part of a recording, enough to merge and list it.
type Summary struct {
	Provider string `json:"provider"`
	Format   Format `json:"format"`
	// ExternalID is the provider's own id for the workout, if it has one.
	ExternalID string `json:"external_id,omitempty"`
	Device     Device `json:"device"`

	Start time.Time `json:"start"`
	// OffsetS is seconds east of UTC where it happened. It is nil unless the
	// source really knows: a "Z" in a TCX file does not.
	OffsetS *int `json:"offset_s,omitempty"`
	// ClockUnset marks a Start that is no real date: it counts from the device's
	// power-on, or lies over a year in the future.
	ClockUnset bool `json:"clock_unset,omitempty"`

	Sport    Sport  `json:"sport"`
	SubSport string `json:"sub_sport,omitempty"`
	Name     string `json:"name,omitempty"`
	Notes    string `json:"notes,omitempty"`
	// Relabelled marks a name, notes and sport that come from where the
	// athlete edited them, such as Strava, and not from the file itself.
	Relabelled bool `json:"relabelled,omitempty"`
	// Group is shared by the legs of one multisport file, and otherwise empty.
	Group string `json:"group,omitempty"`
	// Recovered marks a recording rebuilt from a damaged or unfinished file.
	Recovered bool `json:"recovered,omitempty"`
	// Incomplete marks one whose totals are sound but whose route was not sent.
	Incomplete bool `json:"incomplete,omitempty"`
	// Breaks are the pauses long enough for another workout, and Located says
	// that there are positions. Merging needs both without the samples.
	Breaks  []Span `json:"breaks,omitempty"`
	Located bool   `json:"located,omitempty"`

	Totals Totals `json:"totals"`
	// PoolLengthM is set for a pool swim.
	PoolLengthM *float64 `json:"pool_length_m,omitempty"`
	// ThresholdPowerW is the threshold that the device was set to that day.
	ThresholdPowerW *float64 `json:"threshold_power_w,omitempty"`
}

// Key is the recording's natural key: the same for every copy and corrected
// version of it, whichever way that arrives.
func (s Summary) Key() string {
	if s.ExternalID != "" {
		return fmt.Sprintf("%s:%s:%s", s.Provider, s.Format, s.ExternalID)
	}
	key := fmt.Sprintf("%s:%s:%s:%d", s.Provider, s.Format, cmp.Or(s.Device.ID, s.Device.Name), s.Start.Unix())
	if s.ClockUnset { // many workouts may then have one start
		key += fmt.Sprintf("+%.0f", s.Span().Duration().Seconds())
	}
	return key
}

// Span is the time from the recording's start to its end.
func (s Summary) Span() Span {
	span := Span{s.Start, s.Start}
	if s.Totals.ElapsedS != nil {
		span.End = s.Start.Add(Seconds(*s.Totals.ElapsedS))
	}
	return span
}

// Source names the recording for people: "Garmin Edge 530 (FIT)".
func (s Summary) Source() string {
	switch {
	case s.Provider != ProviderFile:
		return Source{Provider: s.Provider, Name: s.Device.Name}.Label()
	case s.Device.Name == "":
		return fmt.Sprintf("%s file", strings.ToUpper(string(s.Format)))
	}
	return fmt.Sprintf("%s (%s)", s.Device.Name, strings.ToUpper(string(s.Format)))
}

// Detail is the structure inside a recording. Every list is in time order.
type Detail struct {
	Laps    []Lap    `json:"laps,omitempty"`
	Lengths []Length `json:"lengths,omitempty"`
	Sets    []Set    `json:"sets,omitempty"`
	// Pauses are the times when the timer stood still.
	Pauses []Span `json:"pauses,omitempty"`
	// Fields are figures for the whole workout that an app added.
	Fields []Field `json:"fields,omitempty"`
}

// Lap is a stretch that the athlete or the device marked.
type Lap struct {
	Start  time.Time `json:"start"`
	Totals Totals    `json:"totals"`
	// Intensity is "active", "rest", "warmup", "cooldown", "recovery" or empty.
	Intensity string `json:"intensity,omitempty"`
	// Stroke is the swim stroke, such as "freestyle".
	Stroke string `json:"stroke,omitempty"`
}

// Span is the time from the lap's start to its end.
func (l Lap) Span() Span {
	return Span{l.Start, l.Start.Add(Seconds(*cmp.Or(l.Totals.ElapsedS, l.Totals.TimerS, new(0.0))))}
}

// Length is one length of a pool, or a rest between two.
type Length struct {
	Start   time.Time `json:"start"`
	TimerS  float64   `json:"timer_s"`
	Rest    bool      `json:"rest,omitempty"`
	Stroke  string    `json:"stroke,omitempty"`
	Strokes *int      `json:"strokes,omitempty"`
}

// Set is one set of a strength workout, or a rest between two.
type Set struct {
	// Start is zero in a log that does not time its sets.
	Start     time.Time `json:"start,omitzero"`
	DurationS *float64  `json:"duration_s,omitempty"`
	Rest      bool      `json:"rest,omitempty"`
	// Exercise is the source's name for it, such as "bench_press"; empty when unknown.
	Exercise string   `json:"exercise,omitempty"`
	Reps     *int     `json:"reps,omitempty"`
	WeightKg *float64 `json:"weight_kg,omitempty"`
	// Kind is "warmup", "failure", "drop", or empty for an ordinary set.
	Kind      string   `json:"kind,omitempty"`
	DistanceM *float64 `json:"distance_m,omitempty"`
	RPE       *float64 `json:"rpe,omitempty"`
	Notes     string   `json:"notes,omitempty"`
}

// Field is a named figure, with its unit in the name as for a channel.
type Field struct {
	Name  Channel `json:"name"`
	Value float64 `json:"value"`
}
