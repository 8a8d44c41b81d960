package withingscsv

import (
	"cmp"
	"encoding/json"
	"strconv"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/table"
)

const (
	maxWorkouts = 100_000
	maxWorkout  = 31 * 24 * time.Hour
	// maxZones bounds the look-ups of one file, above the number of zones there are.
	maxZones = 1000
)

// Figures is the JSON in a workout's Data cell, which the API sends too. Its
// numbers may be quoted.
type Figures struct {
	Calories       json.Number `json:"calories"`
	ManualCalories json.Number `json:"manual_calories"`
	Distance       json.Number `json:"distance"`
	ManualDistance json.Number `json:"manual_distance"`
	AverageHR      json.Number `json:"hr_average"`
	MaxHR          json.Number `json:"hr_max"`
	PauseS         json.Number `json:"pause_duration"`
	Strokes        json.Number `json:"strokes"`
}

func figure(number json.Number) *float64 {
	parsed, err := number.Float64()
	if err != nil {
		return nil
	}
	return positive(parsed)
}

// sportNames gives Musette's words for the activity types that
// fitness.ParseSport does not place, with the commonest in German and French.
var sportNames = map[string]string{
	"running":         "laufen|course|course a pied",
	"walking":         "gehen|marche|indoor walk|indoor walking",
	"cycling":         "radfahren|velo|cyclisme|bicycling|bmx",
	"swimming":        "schwimmen|natation",
	"hiking":          "wandern|randonnee",
	"strength":        "lift weights|weight lifting|gewichte|krafttraining|musculation",
	"alpine_skiing":   "ski|skiing|skifahren",
	"surfing":         "surf|bodyboard",
	"hockey":          "ice hockey",
	"cardio":          "zumba|dance|dancing",
	"combat_sport":    "fencing|wrestling",
	"other":           "autre|sonstiges|andere|multi sport",
	"indoor_cycling":  "indoor cycle",
	"mountain_biking": "vtt",
}

// SportOf reads Withings' name for a type of activity.
func SportOf(cell string) (_ fitness.Sport, sub string) {
	name := table.Fold(cell)
	for ours, theirs := range sportNames {
		if table.OneOf(name, theirs) {
			name = ours
			break
		}
	}
	sport, sub, _ := fitness.ParseSport(name)
	return sport, sub
}

// zones holds the zones that a file has named; an unknown name has nil.
type zones map[string]*time.Location

func (z zones) lookUp(name string) *time.Location {
	zone, seen := z[name]
	if !seen && name != "" && name != "Local" && len(z) < maxZones {
		zone, _ = time.LoadLocation(name) // without it, the time's own offset counts
		z[name] = zone
	}
	return zone
}

// readActivities reads activities.csv.
func (f *file) readActivities() error {
	from, to, editedFrom, editedTo := f.place(fromColumn), f.place(toColumn), f.place(editedFromColumn), f.place(editedToColumn)
	zoneName, sport, data := f.place(zoneColumn), f.place(sportColumn), f.place(figuresColumn)
	known := zones{}
	return f.each([]table.Place{from, to, editedFrom, editedTo, zoneName, sport, data}, func(cells *table.Cells) bool {
		where := known.lookUp(cells.Text(zoneName))
		zone := cmp.Or(where, f.zone)
		recorded, end := cells.Time(from, zone), cells.Time(to, zone)
		start := recorded
		if !cells.Empty(editedFrom) && !cells.Empty(editedTo) {
			start, end = cells.Time(editedFrom, zone), cells.Time(editedTo, zone)
		}
		var given Figures
		switch {
		case !end.After(start):
			cells.Fail(to, "is not after the start")
		case end.Sub(start) > maxWorkout:
			cells.Fail(to, "is out of range")
		case !cells.Empty(data) && cells.Text(data) != "[]" && json.Unmarshal([]byte(cells.Text(data)), &given) != nil:
			cells.Fail(data, "is not JSON as Withings writes it")
		case len(f.workouts) == maxWorkouts:
			cells.Fail(from, "is that of one workout more than a file may hold")
		}
		if cells.Err != nil {
			return false
		}

		workout := fitness.Recording{Summary: fitness.Summary{
			Provider: fitness.ProviderWithings, Format: fitness.Vendor, Start: start,
			OffsetS: new(int(offsetOf(start.In(cmp.Or(where, start.Location()))))),
			Totals:  given.Totals(end.Sub(start).Seconds()),
		}}
		// The recorded minute outlasts a correction, and a spreadsheet that drops seconds.
		workout.ExternalID = "export-" + strconv.FormatInt(recorded.Unix()/60, 10)
		workout.Sport, workout.SubSport = SportOf(cells.Text(sport))
		workout.Complete()
		f.workouts = append(f.workouts, workout)
		return true
	})
}

// Totals gives those of a workout. What the athlete typed wins over the device.
func (g Figures) Totals(elapsedS float64) fitness.Totals {
	timerS := elapsedS
	if paused := figure(g.PauseS); paused != nil && *paused < elapsedS {
		timerS -= *paused
	}
	return fitness.Totals{
		ElapsedS: &elapsedS, TimerS: &timerS,
		DistanceM:  cmp.Or(figure(g.ManualDistance), figure(g.Distance)),
		EnergyKcal: cmp.Or(figure(g.ManualCalories), figure(g.Calories)),
		AvgHRBpm:   figure(g.AverageHR), MaxHRBpm: figure(g.MaxHR), Strokes: figure(g.Strokes),
	}
}
