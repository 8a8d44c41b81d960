package views

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

// noValue stands for what was not measured.
const noValue = "–"

const (
	metresPerMile = 1609.344
	metresPerYard = 0.9144
	metresPerFoot = 0.3048
	kgPerPound    = 0.45359237
	// slowestMps is the speed below which a pace means standing still.
	slowestMps = 0.1
)

// unit turns a stored, metric value into what the user reads.
type unit struct {
	Symbol string
	// per is one of this unit in stored units; for a pace, its distance in metres.
	per, offset float64
	decimals    int
	// pace marks a time per distance, which is stored as a speed.
	pace bool
	// feet writes inches as feet and inches.
	feet bool
}

func storedUnit(symbol string, decimals int) unit {
	return unit{Symbol: symbol, per: 1, decimals: decimals}
}

// convert gives a pace in seconds, and as +Inf for standing still.
func (u unit) convert(stored float64) float64 {
	switch {
	case !u.pace:
		return stored/u.per + u.offset
	case stored < slowestMps:
		return math.Inf(1)
	}
	return u.per / stored
}

// number writes a stored value without the symbol. It is empty for none.
func (u unit) number(stored *float64) string {
	if stored == nil {
		return ""
	}
	switch shown := u.convert(*stored); {
	case math.IsInf(shown, 0) || math.IsNaN(shown):
		return ""
	case u.pace:
		return stopwatch(shown)
	case u.feet:
		return feetAndInches(shown)
	default:
		return decimal(shown, u.decimals)
	}
}

// text writes a stored value with the symbol. It is empty for none.
func (u unit) text(stored *float64) string {
	if number := u.number(stored); number != "" {
		return strings.TrimSpace(number + " " + u.Symbol)
	}
	return ""
}

// decimal writes a number with commas between thousands and no trailing zeros.
func decimal(value float64, decimals int) string {
	value = fitness.Round(value, decimals)
	whole, fraction, _ := strings.Cut(strconv.FormatFloat(math.Abs(value), 'f', decimals, 64), ".")
	if n, err := strconv.ParseInt(whole, 10, 64); err == nil {
		whole = grouped(n)
	}
	return either(value < 0, "−", "") + strings.TrimSuffix(whole+"."+strings.TrimRight(fraction, "0"), ".")
}

// stopwatch writes seconds as m:ss, or from an hour on as h:mm:ss.
func stopwatch(seconds float64) string {
	s := int64(math.Round(max(seconds, 0)))
	if s < 3600 {
		return fmt.Sprintf("%d:%02d", s/60, s%60)
	}
	return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
}

func optionalStopwatch(seconds *float64) string {
	if seconds == nil {
		return ""
	}
	return stopwatch(*seconds)
}

func optionalCount(n *int) string {
	if n == nil {
		return ""
	}
	return grouped(*n)
}

func slugWords(slug string) string { return strings.ReplaceAll(slug, "_", " ") }

// slugLabel turns "bench_press" into "Bench press".
func slugLabel(slug string) string { return capitalized(slugWords(slug)) }

// measures are the units in which one user reads one sport.
type measures struct {
	imperial bool
	sport    fitness.Sport
}

func measuresOf(ctx context.Context, sport fitness.Sport) measures {
	return measures{frameOf(ctx).Imperial, sport}
}

func (m measures) onFoot() bool {
	return m.sport == fitness.Running || m.sport == fitness.Walking || m.sport == fitness.Hiking
}

func (m measures) distance() unit {
	if m.sport == fitness.Swimming {
		return either(m.imperial, unit{Symbol: "yd", per: metresPerYard}, storedUnit("m", 0))
	}
	return either(m.imperial, unit{Symbol: "mi", per: metresPerMile, decimals: 2}, unit{Symbol: "km", per: 1000, decimals: 2})
}

// pool is the unit that a pool was built in, where its length gives that away.
func (m measures) pool(metres *float64) unit {
	whole := func(per float64) bool { return metres != nil && math.Abs(math.Remainder(*metres, per)) < 0.005 }
	if !whole(1) && (whole(metresPerYard) || m.imperial) {
		return unit{Symbol: "yd", per: metresPerYard, decimals: 1}
	}
	return storedUnit("m", 1)
}

func (m measures) height(decimals int) unit {
	return either(m.imperial, unit{Symbol: "ft", per: metresPerFoot, decimals: decimals}, storedUnit("m", decimals))
}

func (m measures) weight() unit {
	return either(m.imperial, unit{Symbol: "lb", per: kgPerPound, decimals: 1}, storedUnit("kg", 2))
}

func (m measures) speed() unit {
	distance := m.distance()
	switch {
	case m.sport == fitness.Swimming:
		return unit{Symbol: "/100 " + distance.Symbol, per: 100 * distance.per, pace: true}
	case m.onFoot():
		return unit{Symbol: "/" + distance.Symbol, per: distance.per, pace: true}
	}
	return unit{Symbol: either(m.imperial, "mph", "km/h"), per: distance.per / 3600, decimals: 1}
}

func (m measures) cadence() unit {
	switch {
	case m.onFoot():
		// Devices count one leg.
		return unit{Symbol: "steps/min", per: 0.5}
	case m.sport == fitness.Swimming || m.sport == fitness.Rowing || m.sport == fitness.Paddling:
		return storedUnit("strokes/min", 0)
	}
	return storedUnit("rpm", 0)
}

// channel gives a channel's name and unit. One outside the catalogue has its
// unit in its name.
func (m measures) channel(c fitness.Channel) (string, unit) {
	info := c.Info()
	switch c {
	case fitness.Speed:
		return either(m.speed().pace, "Pace", "Speed"), m.speed()
	case fitness.Cadence:
		return info.Label, m.cadence()
	case fitness.Distance:
		return info.Label, m.distance()
	case fitness.Altitude:
		return info.Label, m.height(0)
	case fitness.Depth, fitness.StepLength:
		return info.Label, m.height(2)
	case fitness.Temperature, fitness.CoreTemperature:
		if m.imperial {
			return info.Label, unit{Symbol: "°F", per: 5.0 / 9, offset: 32, decimals: 1}
		}
	case fitness.VerticalOscillation:
		if m.imperial {
			return info.Label, unit{Symbol: "in", per: 25.4, decimals: 2}
		}
	}
	if !c.Catalogued() {
		info.Label = slugLabel(strings.TrimPrefix(string(c), "dev_"))
	}
	return info.Label, storedUnit(info.Unit, info.Decimals)
}

// reading is one figure, ready to show. Number is empty when it is missing.
type reading struct {
	Label, Number, Symbol string
}

func (r reading) text() string { return strings.TrimSpace(r.Number + " " + r.Symbol) }

func (u unit) reading(label string, stored *float64) reading {
	return reading{label, u.number(stored), u.Symbol}
}

// mainReadings are the totals that lists and laps show, missing ones included.
func (m measures) mainReadings(t fitness.Totals) []reading {
	return []reading{
		m.distance().reading("Distance", t.DistanceM),
		{Label: "Time", Number: optionalStopwatch(cmp.Or(t.TimerS, t.ElapsedS))},
		m.speed().reading(either(m.speed().pace, "Avg pace", "Avg speed"), t.AvgSpeedMps),
		m.height(0).reading("Ascent", t.AscentM),
		storedUnit("bpm", 0).reading("Avg heart rate", t.AvgHRBpm),
		storedUnit("W", 0).reading("Avg power", t.AvgPowerW),
	}
}

// otherReadings are the rest of the totals, missing ones included.
func (m measures) otherReadings(t fitness.Totals) []reading {
	elapsed := optionalStopwatch(t.ElapsedS)
	return []reading{
		{Label: "Time with pauses", Number: either(t.TimerS == nil || elapsed == optionalStopwatch(t.TimerS), "", elapsed)},
		m.speed().reading(either(m.speed().pace, "Best pace", "Top speed"), t.MaxSpeedMps),
		m.height(0).reading("Descent", t.DescentM),
		storedUnit("bpm", 0).reading("Max heart rate", t.MaxHRBpm),
		storedUnit("W", 0).reading("Max power", t.MaxPowerW),
		m.cadence().reading("Avg cadence", t.AvgCadenceRpm),
		storedUnit("", 0).reading("Strokes", t.Strokes),
		storedUnit("kcal", 0).reading("Energy", t.EnergyKcal),
	}
}

func measured(readings []reading) (present []reading) {
	for _, r := range readings {
		if r.Number != "" {
			present = append(present, r)
		}
	}
	return present
}
