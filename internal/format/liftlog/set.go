package liftlog

import (
	"cmp"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/table"
)

// The largest believable figures of a set.
const (
	maxReps      = 10_000
	maxWeightKg  = 2000
	maxDistanceM = 1_000_000
	maxSetS      = 24 * 60 * 60
	maxRPE       = 10
)

// lacksUnit reports whether some weight has no unit from anywhere.
func (l *logbook) lacksUnit(csv table.Table) bool {
	if l.unit != "" || l.weight.Unit != "" {
		return false
	}
	for row := range csv.Rows() {
		weight := row.Cell(l.weight.Index)
		if row.Cell(l.weightUnit.Index) == "" && strings.ContainsAny(weight, "123456789") {
			return true
		}
	}
	return false
}

// readSet reads a row's set. It is not one for a rest timer or a note.
func (l *logbook) readSet(cells *table.Cells) (_ fitness.Set, isSet bool) {
	set := fitness.Set{Exercise: fitness.CleanLine(cells.Text(l.exercise), fitness.MaxName)}
	kind, known := table.Fold(cells.Text(l.kind)), true
	switch {
	case table.OneOf(kind, "rest timer|note"):
		return set, false
	case table.OneOf(kind, "w|warmup|warm up"):
		set.Kind = "warmup"
	case table.OneOf(kind, "f|failure"):
		set.Kind = "failure"
	case table.OneOf(kind, "d|dropset|drop set"):
		set.Kind = "drop"
	default:
		known = kind == "normal" || strings.Trim(kind, "0123456789 ") == ""
	}

	within := func(p table.Place, factor, limit float64) *float64 {
		value := cells.Number(p) * factor
		if value > limit {
			cells.Fail(p, "is out of range")
			return nil
		}
		return positive(value)
	}
	if reps := within(l.reps, 1, maxReps); reps != nil {
		set.Reps = new(int(*reps))
	}
	perWeight := kilograms[cmp.Or(table.Fold(cells.Text(l.weightUnit)), l.weight.Unit, string(l.unit))]
	if set.WeightKg = within(l.weight, perWeight, maxWeightKg); perWeight == 0 && cells.Number(l.weight) > 0 {
		cells.Fail(l.weightUnit, "is neither kg nor lb")
	}
	perDistance := metres[cmp.Or(table.Fold(cells.Text(l.distanceUnit)), l.distance.Unit)]
	if set.DistanceM = within(l.distance, perDistance, maxDistanceM); perDistance == 0 && cells.Number(l.distance) > 0 {
		l.into.NotRead(fitness.ProviderName(l.provider)+": distance without a unit", 1)
	}
	set.DurationS, set.RPE = within(l.seconds, 1, maxSetS), within(l.rpe, 1, maxRPE)

	if !known {
		// A translated rest timer has only a time; a set of an unknown kind has more.
		l.into.NotRead(fitness.ProviderName(l.provider)+": set type "+kind, 1)
		return set, set.Reps != nil || set.WeightKg != nil || set.DistanceM != nil
	}
	return set, true
}
