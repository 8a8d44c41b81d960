package garmin

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
)

type setRow struct {
	SetType   string
	StartTime moment
	// Weight is in grams.
	Duration, RepetitionCount, Weight number
	// Exercises are the watch's guesses, or the one that the athlete chose.
	Exercises []guess
}

func (s setRow) identified() bool { return s.SetType != "" }

type guess struct {
	Category, Name string
	Probability    number
}

// equipment lists the categories whose names are only a movement, such as "SQUAT".
var equipment = []string{"banded_exercises", "battle_rope", "sandbag", "sled", "sledge_hammer", "suspension", "tire", "ladder"}

// exercise is spelled as when it is read from a FIT file.
func (g guess) exercise() string {
	family, name := fitness.Slug(g.Category), fitness.Slug(g.Name)
	switch {
	case family == "unknown":
		return ""
	case name != "" && slices.Contains(equipment, family) && !strings.Contains(name, family):
		name = strings.TrimSuffix(family, "_exercises") + "_" + name
	}
	return fitness.CleanLine(cmp.Or(name, family), fitness.MaxName)
}

// sets returns an activity's sets with the athlete's corrections, which its file lacks.
func (r *reader) sets(ctx context.Context, a activity) (sets []fitness.Set, err error) {
	var list listing[setRow]
	err = list.get(ctx, r, activityPath+string(a.ActivityID)+"/exerciseSets", "exerciseSets")
	if refusedWith(err) == http.StatusNotFound {
		return nil, nil
	}
	list.report(r, "sets")
	// A set that the athlete added has no start, and follows the one before.
	next := a.StartTimeGMT.at
	for _, row := range list.rows {
		set := fitness.Set{Start: next, Rest: row.SetType == "REST"}
		if row.StartTime.given() {
			set.Start = row.StartTime.at.Truncate(time.Second)
		}
		if next = set.Start; row.Duration.value <= 24*time.Hour.Seconds() {
			set.DurationS, next = row.Duration.nonZero().pointer(), next.Add(fitness.Seconds(row.Duration.value)).Truncate(time.Second)
		}
		if reps := row.RepetitionCount; !set.Rest && reps.given && reps.value < 10_000 {
			set.Reps = new(int(math.Round(reps.value)))
		}
		if kg := row.Weight.over(1000); !set.Rest && kg.value < 2000 {
			set.WeightKg = kg.nonZero().pointer()
		}
		if !set.Rest && len(row.Exercises) > 0 {
			set.Exercise = slices.MaxFunc(row.Exercises, func(a, b guess) int { return cmp.Compare(a.Probability.value, b.Probability.value) }).exercise()
		}
		sets = append(sets, set)
	}
	return sets, err
}
