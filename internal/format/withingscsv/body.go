package withingscsv

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/table"
)

const (
	poundKg = 0.45359237
	inchCm  = 2.54
)

// scale is the units that one quantity comes in.
type scale struct {
	// units gives each heading's unit in the metric's own. It is 0 where a bare
	// number could mean either of two units.
	units map[string]float64
	// choices names the units for people.
	choices string
	// pair matches a value in a large and a small unit, such as 5' 10".
	pair    *regexp.Regexp
	example string
	// small is the small unit in the metric's own, and perLarge how many make a large one.
	small, perLarge float64
}

var (
	masses = scale{
		units:   map[string]float64{"kg": 1, "lb": poundKg, "lbs": poundKg, "st": 14 * poundKg, "stone": 14 * poundKg, "st lb": 0},
		choices: "(kg), (lb) or (st)",
		pair:    regexp.MustCompile(`(?i)^(\d{1,3})\s*(?:st|:)\s*(?:(\d{1,2}(?:[.,]\d+)?)\s*(?:lbs?)?)?$`),
		example: "11 st 4 lb", small: poundKg, perLarge: 14,
	}
	lengths = scale{
		units:   map[string]float64{"m": 100, "cm": 1, "in": inchCm, "ft": 0, "ft in": 0},
		choices: "(m), (cm) or (in)",
		pair:    regexp.MustCompile(`(?i)^(\d)\s*(?:['’′]|ft)\s*(?:(\d{1,2}(?:[.,]\d+)?)\s*(?:['’′]{2}|["”″]|in)?)?$`),
		example: "5 ft 10 in", small: inchCm, perLarge: 12,
	}
)

// check refuses a file whose column does not say its unit.
func (s scale) check(f *file, p table.Place) error {
	if _, known := s.units[p.Unit]; !known {
		return fitness.Errorf(fitness.Invalid, "line %d: the heading of the %s names no unit; add %s to it", f.HeaderLine(), p.Label, s.choices)
	}
	return nil
}

func (s scale) read(cells *table.Cells, p table.Place) float64 {
	// Only a column in stone or feet can hold a pair; 74:30 kg is a slip.
	if parts := s.pair.FindStringSubmatch(cells.Text(p)); parts != nil && table.OneOf(p.Unit, "st|stone|st lb|in|ft|ft in") {
		large, _ := strconv.ParseFloat(parts[1], 64)
		small, _ := strconv.ParseFloat(strings.Replace(parts[2], ",", ".", 1), 64) // 0 when left out
		if small > s.perLarge {
			cells.Fail(p, "is out of range")
		}
		return (large*s.perLarge + small) * s.small
	}
	number := cells.Number(p)
	if number > 0 && s.units[p.Unit] == 0 {
		cells.Fail(p, "is not written like "+s.example)
	}
	return number * s.units[p.Unit]
}

// readWeight reads weight.csv.
func (f *file) readWeight() error {
	date, weight := f.place(dateColumn), f.place(weightColumn)
	if err := masses.check(f, weight); err != nil {
		return err
	}
	places := []table.Place{date, weight}
	parts := []value{
		{from: f.place(fatColumn), metric: "fat_mass_kg"}, {from: f.place(boneColumn), metric: "bone_mass_kg"},
		{from: f.place(muscleColumn), metric: "muscle_mass_kg"}, {from: f.place(waterColumn), metric: "body_water_kg"},
	}
	for i, part := range parts {
		if _, known := masses.units[part.from.Unit]; !known {
			parts[i].from.Index = -1 // it may be a percentage, and is listed as not read
		}
		places = append(places, parts[i].from)
	}
	return f.each(places, func(cells *table.Cells) bool {
		at, kg := cells.Time(date, f.zone), masses.read(cells, weight)
		values := []value{{weight, fitness.Weight, kg}}
		for _, part := range parts {
			if part.amount = masses.read(cells, part.from); kg > 0 && part.amount >= kg {
				cells.Fail(part.from, "is not below the weight")
			}
			values = append(values, part)
		}
		if fat := values[1]; fat.amount > 0 && kg > 0 {
			values = append(values, value{fat.from, fitness.BodyFat, 100 * fat.amount / kg})
		}
		return f.measurement(cells, at, values...)
	})
}

// readHeight reads height.csv.
func (f *file) readHeight() error {
	date, height := f.place(dateColumn), f.place(heightColumn)
	if err := lengths.check(f, height); err != nil {
		return err
	}
	return f.each([]table.Place{date, height}, func(cells *table.Cells) bool {
		return f.measurement(cells, cells.Time(date, f.zone), value{height, "height_cm", lengths.read(cells, height)})
	})
}

// readPressure reads bp.csv, where a scale's rows have a pulse alone.
func (f *file) readPressure() error {
	date, pulse, systolic, diastolic := f.place(dateColumn), f.place(pulseColumn), f.place(systolicColumn), f.place(diastolicColumn)
	return f.each([]table.Place{date, pulse, systolic, diastolic}, func(cells *table.Cells) bool {
		at, high, low := cells.Time(date, f.zone), cells.Number(systolic), cells.Number(diastolic)
		switch {
		case high > 0 && low == 0:
			cells.Fail(diastolic, "is missing")
		case low > 0 && high <= low:
			cells.Fail(systolic, "is not above the diastolic")
		}
		return f.measurement(cells, at,
			value{systolic, fitness.Systolic, high}, value{diastolic, fitness.Diastolic, low}, value{pulse, "pulse_bpm", cells.Number(pulse)})
	})
}

// otherTypes are the types of other.csv whose unit cannot follow the account's settings.
var otherTypes = map[string]fitness.Metric{
	"fat percent": fitness.BodyFat, "spo2": "spo2_pct", "vo2max": "vo2max_ml_kg_min", "vo2 max": "vo2max_ml_kg_min",
}

// readOther reads other.csv.
func (f *file) readOther() error {
	kind, date, number := f.place(typeColumn), f.place(dateColumn), f.place(valueColumn)
	number.Shape = table.Small
	return f.each([]table.Place{kind, date, number}, func(cells *table.Cells) bool {
		name := table.Fold(cells.Text(kind))
		metric, known := otherTypes[name]
		if !known {
			f.into.NotRead(format+": "+name, 1)
			return false
		}
		return f.measurement(cells, cells.Time(date, f.zone), value{number, metric, cells.Number(number)})
	})
}
