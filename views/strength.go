package views

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/strength"
)

// Strength is what StrengthPage shows.
type Strength struct {
	// Any says that there are workouts, if not in the Period.
	Any    bool
	Period Period
	// Workouts are those of the Period, the newest first.
	Workouts []strength.Workout
}

const (
	// workoutsShown is how many are listed with their sets.
	workoutsShown = 12
	// liftGapDays is the longest break that a lift's line is drawn across.
	liftGapDays = 60
)

func liftURL(exercise string) string { return "/strength/lift?name=" + url.QueryEscape(exercise) }

func (s Strength) activitiesURL() string {
	return "/activities?" + url.Values{"sport": {string(fitness.Strength)}, "from": {s.Period.From.String()}, "to": {s.Period.To.String()}}.Encode()
}

// load is the user's unit of weight, to a number of decimals.
func load(ctx context.Context, decimals int) unit {
	u := measuresOf(ctx, fitness.Strength).weight()
	u.decimals = min(u.decimals, decimals)
	return u
}

// joined lists the parts that are not empty.
func joined(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

func prefixed(prefix, text string) string { return either(text == "", "", prefix+text) }

func workReadings(ctx context.Context, work strength.Work) []reading {
	return []reading{
		{Label: "Working sets", Number: either(work.Sets+work.WarmupSets > 0, grouped(work.Sets), "")},
		{Label: "Repetitions", Number: optionalCount(work.Reps)},
		load(ctx, 0).reading("Volume", work.VolumeKg),
	}
}

// volumeCaveats say what the totals leave out.
func volumeCaveats(v strength.Volume) string {
	return sentences("Volume is repetitions times weight, without warm-ups.",
		either(v.Total.UnweighedSets > 0, "It leaves out "+counted(v.Total.UnweighedSets, "set", "sets")+" with no load or no count.", ""),
		either(v.WithoutSets > 0, counted(v.WithoutSets, "workout has", "workouts have")+" no sets in any source.", ""))
}

func groupNames(groups []strength.Group) string {
	names := make([]string, len(groups))
	for i, group := range groups {
		names[i] = group.Name
	}
	return strings.Join(names, ", ")
}

func exerciseRows(ctx context.Context, workouts []strength.Workout) (rows []readingRow) {
	for _, progress := range strength.ProgressOf(workouts) {
		var lifts []strength.Lift
		for _, entry := range progress.Entries {
			lifts = append(lifts, entry.Lift)
		}
		work, best := strength.WorkOf(lifts...), cmp.Or(progress.Best(), &strength.Entry{})
		rows = append(rows, readingRow{Title: progress.Exercise, URL: liftURL(progress.Exercise), Readings: []reading{
			{Label: "Sets", Number: grouped(work.Sets)}, load(ctx, 0).reading("Volume", work.VolumeKg), load(ctx, 1).reading("Est. 1RM", best.OneRepMaxKg()),
		}})
	}
	return rows
}

// setText writes what is known of a set, such as "8 × 80 kg · RPE 8".
func setText(ctx context.Context, lift strength.Lift, set strength.Set) string {
	text := load(ctx, 2).text(set.WeightKg)
	if text != "" && lift.Assisted {
		text += " of help"
	}
	if set.Reps != nil {
		text = either(text == "", counted(*set.Reps, "rep", "reps"), grouped(*set.Reps)+" × "+text)
	}
	plainNumber := storedUnit("", 1)
	return cmp.Or(joined(
		text, measuresOf(ctx, fitness.Strength).distance().text(set.DistanceM), either(set.Reps == nil, optionalStopwatch(set.DurationS), ""),
		prefixed("level ", plainNumber.text(set.ResistanceLevel)), prefixed("RPE ", plainNumber.text(set.RPE)), setKindName(set.Kind),
	), "1 set")
}

func estimated(p strength.Progress) []strength.Entry {
	return slices.DeleteFunc(slices.Clone(p.Entries), func(e strength.Entry) bool { return e.OneRepMaxKg() == nil })
}

// oneRepMaxPlot needs at least one entry, each with an estimate, the newest first.
func oneRepMaxPlot(ctx context.Context, entries []strength.Entry, best strength.Entry) plot {
	u, first, last := load(ctx, 1), entries[0].Workout.Day(), entries[0].Workout.Day()
	for _, entry := range entries {
		first, last = min(first, entry.Workout.Day()), max(last, entry.Workout.Day())
	}
	days := int(last-first) + 1
	var points []plotPoint
	var values []float64
	for i, entry := range slices.Backward(entries) {
		value, day := u.convert(*entry.OneRepMaxKg()), entry.Workout.Day()
		points = append(points, plotPoint{slotCentre(int(day-first), days), value, i+1 < len(entries) && day-entries[i+1].Workout.Day() <= liftGapDays})
		values = append(values, value)
	}
	axis, _ := valueAxisOf(values, load(ctx, 0))
	chart := plot{
		Name: "one_rep_max", Label: "Estimated one-rep maximum", Symbol: u.Symbol, Y: axis.ticks(), Layers: lineLayers(points, axis),
		Summary: "Latest " + u.text(entries[0].OneRepMaxKg()) + ", best " + u.text(best.OneRepMaxKg()) + " on " + dateLabel(best.Workout.Day()),
	}
	step := (days + 2) / 3
	for i := step / 2; i < days; i += step {
		chart.X = append(chart.X, axisTick{percentage(slotCentre(i, days)), (first + fitness.Date(i)).Time().Format(either(days > 200, "Jan 2006", "2 Jan"))})
	}
	return chart
}
