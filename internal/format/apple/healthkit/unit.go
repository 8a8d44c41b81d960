package healthkit

import (
	"math"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Unit is a unit that Musette stores a quantity in.
type Unit struct {
	family family
	// size is the unit in its family's base unit.
	size float64
}

type family int

const (
	counted family = iota + 1
	length
	mass
	volume
	duration
	energy
	perMinute
	speed
	power
	pressure
	temperature
	share
	uptake
	glucose
	voltage
)

// The units that workouts and electrocardiograms need.
var (
	Count           = Unit{counted, 1}
	Metres          = Unit{length, 1}
	Seconds         = Unit{duration, 1}
	Kilocalories    = Unit{energy, 1}
	PerMinute       = Unit{perMinute, 1}
	MetresPerSecond = Unit{speed, 1}
	Watts           = Unit{power, 1}
	Microvolts      = Unit{voltage, 1}
)

const (
	mileM = 1609.344
	// glucoseMgDl is 1 mmol/L of glucose.
	glucoseMgDl = 18.015588
)

// sizes gives each family's units, spelt as by fold, in its base unit.
var sizes = map[family]map[string]float64{
	counted:     {"count": 1, "steps": 1, "": 1, "kgm2": 1},
	length:      {"m": 1, "km": 1000, "cm": 0.01, "mm": 0.001, "mi": mileM, "yd": 0.9144, "ft": 0.3048, "in": 0.0254},
	mass:        {"g": 1, "kg": 1000, "mg": 0.001, "mcg": 1e-6, "ug": 1e-6, "lb": 453.59237, "lbs": 453.59237, "oz": 28.349523125, "st": 6350.29318},
	volume:      {"ml": 1, "cl": 10, "dl": 100, "l": 1000, "flozus": 29.5735295625, "flozimp": 28.4130625, "cupus": 236.5882365, "cupimp": 284.130625, "ptus": 473.176473, "ptimp": 568.26125},
	duration:    {"s": 1, "sec": 1, "ms": 0.001, "min": 60, "hr": 3600, "h": 3600, "d": 86400},
	energy:      {"kcal": 1, "cal": 0.001, "kj": 1 / 4.184, "j": 1 / 4184.0},
	perMinute:   {"countmin": 1, "bpm": 1, "rpm": 1, "spm": 1, "counts": 60, "hz": 60},
	speed:       {"ms": 1, "kmhr": 1 / 3.6, "kmh": 1 / 3.6, "kmph": 1 / 3.6, "mihr": mileM / 3600, "mph": mileM / 3600, "fts": 0.3048},
	power:       {"w": 1, "watts": 1, "kw": 1000},
	pressure:    {"mmhg": 1, "kpa": 7.500616},
	temperature: {"degc": 1, "c": 1, "degf": 5.0 / 9, "f": 5.0 / 9, "k": 1},
	share:       {"%": 1},
	uptake:      {"mlminkg": 1, "mlkgmin": 1},
	glucose:     {"mgdl": 1, "mmoll": glucoseMgDl},
	voltage:     {"mcv": 1, "uv": 1, "мкв": 1, "微伏": 1, "mv": 1000, "v": 1e6},
}

// Conversion turns a value in a file's unit into one in a Unit.
type Conversion struct {
	zero, scale float64
	share       bool
}

// Of converts a value.
func (c Conversion) Of(value float64) float64 {
	// HealthKit keeps 97% as 0.97, and some apps write 97. No percentage in
	// the catalogue can be as low as 1.
	if c.share && value <= 1 {
		return value * 100
	}
	return (value - c.zero) * c.scale
}

// From returns the conversion from a unit as a file spells it, if that is a
// known unit of the same kind.
func (u Unit) From(spelling string) (Conversion, bool) {
	name := fold(spelling)
	size, known := sizes[u.family][name]
	conversion := Conversion{scale: size / u.size, share: u.family == share}
	switch name {
	case "degf", "f":
		conversion.zero = 32
	case "k":
		conversion.zero = 273.15
	}
	return conversion, known
}

// Convert converts one value, or returns NaN when the unit is not known.
func (u Unit) Convert(value float64, spelling string) float64 {
	if conversion, known := u.From(spelling); known {
		return conversion.Of(value)
	}
	return math.NaN()
}

// fold leaves a unit's letters, in lower case: "mL/min·kg" is "mlminkg".
func fold(spelling string) string {
	spelling = strings.TrimSpace(norm.NFKC.String(spelling))
	if spelling == "Cal" {
		return "kcal" // and "cal" is a thousandth of it
	}
	if before, rest, found := strings.Cut(spelling, "<"); found { // a molar mass
		_, after, _ := strings.Cut(rest, ">")
		spelling = before + after
	}
	var name strings.Builder
	for i, r := range spelling {
		switch {
		case r == 'μ':
			name.WriteByte('u')
		case unicode.IsLetter(r), unicode.IsDigit(r), r == '%':
			name.WriteRune(unicode.ToLower(r))
		case r == unicode.ReplacementChar && i == 0: // it may have been a µ
			name.WriteRune(r)
		}
	}
	return name.String()
}
