package views

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
)

// Quantity is a number of the coach's that a form shows, and reads back, in the user's units.
type Quantity struct {
	// Name is the control's, and the record's JSON key.
	Name, label, symbol string
	// per is one of the user's units in stored ones, and least and most are stored ones.
	per, least, most float64
	decimals         int
	// clock writes seconds as m:ss.
	clock bool
}

// Text is what the form shows; it is empty for nil.
func (q Quantity) Text(stored *float64) string {
	switch {
	case stored == nil:
		return ""
	case q.clock:
		return stopwatch(*stored / q.per)
	}
	return strconv.FormatFloat(fitness.Round(*stored/q.per, q.decimals), 'f', -1, 64)
}

// Read gives the stored value for what was typed. It is nil for nothing, and old
// itself where the text is old's, so that rounding never changes a value.
func (q Quantity) Read(text string, old *float64) (*float64, error) {
	switch text = strings.TrimSpace(text); text {
	case "":
		return nil, nil
	case q.Text(old):
		return old, nil
	}
	typed, err := strconv.ParseFloat(text, 64)
	if q.clock {
		typed, err = readClock(text)
	}
	if stored := fitness.Round(typed*q.per, 4); err == nil && stored >= q.least && stored <= q.most {
		return &stored, nil
	}
	step := math.Pow10(-q.decimals) * q.per
	least, most := math.Ceil(fitness.Round(q.least/step, 6))*step, math.Floor(fitness.Round(q.most/step, 6))*step
	return nil, fitness.FieldErrorf(q.Name, "Give %s from %s to %s %s.", either(q.clock, "minutes and seconds", "a number"), q.Text(&least), q.Text(&most), q.symbol)
}

func readClock(text string) (float64, error) {
	mins, secs, _ := strings.Cut(text, ":")
	m, errM := strconv.ParseUint(mins, 10, 8)
	s, errS := strconv.ParseUint(secs, 10, 8)
	if errM != nil || errS != nil || len(secs) != 2 || s > 59 {
		return 0, fmt.Errorf("%q is not m:ss", text)
	}
	return float64(60*m + s), nil
}

func (q Quantity) field(hint string) field {
	f := field{Name: q.Name, Label: q.label + " (" + q.symbol + ")", Hint: hint, Type: "number", Attrs: map[string]any{"step": "any"}}
	if q.clock {
		f.Type, f.Attrs = "text", map[string]any{"placeholder": "m:ss"}
	}
	return f
}

// Figure is one of the athlete's numbers, and its place among them.
type Figure struct {
	Quantity
	Value **float64
}

// FiguresIn lists the fields of f.
func FiguresIn(f *coach.Figures, imperial bool) []Figure {
	run, swim := measures{imperial, fitness.Running}, measures{imperial, fitness.Swimming}
	return []Figure{
		{Quantity{"weight_kg", "Weight", run.weight().Symbol, run.weight().per, 20, 350, 1, false}, &f.WeightKg},
		{Quantity{"resting_hr", "Resting heart rate", "bpm", 1, 25, 110, 0, false}, &f.RestingHR},
		{Quantity{"max_hr", "Maximum heart rate", "bpm", 1, 100, 230, 0, false}, &f.MaxHR},
		{Quantity{"threshold_hr", "Threshold heart rate", "bpm", 1, 80, 220, 0, false}, &f.ThresholdHR},
		{Quantity{"ftp", "Cycling threshold power", "W", 1, 30, 700, 0, false}, &f.FTP},
		{Quantity{"threshold_pace_sec_per_km", "Running threshold pace", "min" + run.speed().Symbol, 1000 / run.speed().per, 143, 1000, 0, true}, &f.RunPace},
		{Quantity{"swim_pace_sec_per_100m", "Swimming threshold pace", "min" + swim.speed().Symbol, 100 / swim.speed().per, 46, 333, 0, true}, &f.SwimPace},
	}
}

// RaceDistance is stored in kilometres.
func RaceDistance(imperial bool) Quantity {
	u := measures{imperial, fitness.Running}.distance()
	return Quantity{"distance_km", "Distance", u.Symbol, u.per / 1000, 0.05, 10000, 2, false}
}

// GustLimit is stored in kilometres an hour.
func GustLimit(imperial bool) Quantity {
	m := measures{imperial, fitness.Cycling}
	return Quantity{"max_ride_gust_kmh", "Strongest gusts for a ride", m.speed().Symbol, m.distance().per / 1000, 20, 100, 0, false}
}
