package strength

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider/gymtimer"
	"github.com/musette/musette/internal/strength"
	"github.com/musette/musette/internal/tools"
)

// firstNames shortens a list that is only an aside.
func firstNames(names []string) []string {
	const most = 20
	if len(names) <= most {
		return names
	}
	return append(names[:most:most], fmt.Sprintf("(and %d more)", len(names)-most))
}

// basis says what an answer is made of, and what it could not place.
type basis struct {
	Workouts            int      `json:"workouts"`
	WorkoutsWithoutSets int      `json:"workoutsWithoutSets,omitempty"`
	UnmappedExercises   []string `json:"unmappedExercises,omitempty"`
	Sources             []string `json:"sources"`
	Note                string   `json:"note,omitempty"`
}

func basisOf(v strength.Volume) basis {
	b := basis{v.Workouts, v.WithoutSets, firstNames(each(v.Unmapped, func(g strength.Group) string { return g.Name })), orEmpty(v.Sources), ""}
	if v.WithoutSets > 0 || len(v.Unmapped) > 0 {
		b.Note = "Unmapped exercises and workouts without sets may have trained any muscle group."
	}
	return b
}

type volumeInput struct {
	Days    int    `json:"days,omitempty" min:"1" jsonschema:"How many times 24 hours to look back. Default 7."`
	GroupBy string `json:"groupBy,omitempty" enum:"muscle_group,exercise" jsonschema:"Default muscle_group, where a set counts in full for each of its groups."`
	paging
}

type workResult struct {
	Name              string   `json:"name,omitempty"`
	Sets              int      `json:"sets"`
	Reps              *int     `json:"reps"`
	TotalVolumeKg     *float64 `json:"totalVolumeKg"`
	SetsWithoutVolume int      `json:"setsWithoutVolume,omitempty"`
	WarmupSets        int      `json:"warmupSets,omitempty"`
}

func workOf(g strength.Group) workResult {
	return workResult{g.Name, g.Sets, g.Reps, tools.Round(g.VolumeKg, 1), g.UnweighedSets, g.WarmupSets}
}

type volumeResult struct {
	Days    int          `json:"days"`
	GroupBy string       `json:"groupBy"`
	Groups  []workResult `json:"groups"`
	// Overall counts each set once.
	Overall workResult `json:"overall"`
	basis
	more
}

func (t toolset) analyzeTrainingVolume() tools.Tool {
	return tools.Declare(readsHistory("analyze_training_volume", "Analyze training volume",
		"Working sets, reps and volume (reps x kg) per muscle group or exercise, over all strength sources. Warm-ups are counted apart.",
	), func(ctx context.Context, call tools.Call, in volumeInput) (volumeResult, error) {
		result := volumeResult{Days: min(cmp.Or(in.Days, 7), strength.MaxDays), GroupBy: cmp.Or(in.GroupBy, "muscle_group")}
		workouts, err := t.service.Recent(ctx, viewer(call), result.Days)
		if err != nil {
			return result, err
		}
		volume := strength.VolumeOf(workouts)
		groups := volume.ByMuscle
		if in.GroupBy == "exercise" {
			groups = volume.ByExercise
		}
		result.Overall, result.basis = workOf(strength.Group{Work: volume.Total}), basisOf(volume)
		return page(in.paging, tools.Budget(in.Limit), groups, func(g strength.Group) string { return g.Name }, func(groups []strength.Group, tail more) volumeResult {
			result.Groups, result.more = each(groups, workOf), tail
			return result
		})
	})
}

// filter is the values of an argument that is a list with commas. An empty one lets everything through.
type filter[Value ~string] []Value

func parseFilter[Value ~string](argument, text string, parse func([]string) []Value, known []Value) (filter[Value], error) {
	words := slices.DeleteFunc(each(strings.Split(text, ","), strings.TrimSpace), func(word string) bool { return word == "" })
	if len(words) > 50 {
		return nil, fitness.FieldErrorf(argument, "%s has too many values. Use some of: %s.", argument, gymtimer.Join(known))
	}
	values := parse(words)
	for _, value := range values {
		if !slices.Contains(known, value) {
			return nil, fitness.FieldErrorf(argument, "%s has %q, which is not known. Use: %s.", argument, fitness.CleanLine(string(value), 40), gymtimer.Join(known))
		}
	}
	return values, nil
}

func (f filter[Value]) passes(values ...Value) bool {
	return len(f) == 0 || slices.ContainsFunc(values, func(value Value) bool { return slices.Contains(f, value) })
}

type recoveryInput struct {
	MuscleGroup string `json:"muscleGroup,omitempty" jsonschema:"Only this one, such as chest or quads, or several with commas."`
}

type restResult struct {
	MuscleGroup           gymtimer.Muscle `json:"muscleGroup"`
	DaysSinceLastTrained  int             `json:"daysSinceLastTrained"`
	HoursSinceLastTrained int             `json:"hoursSinceLastTrained"`
	LastTrained           *string         `json:"lastTrained"`
	WeeklySets            int             `json:"weeklySets"`
}

type recoveryResult struct {
	MuscleGroups []restResult      `json:"muscleGroups"`
	Untrained    []gymtimer.Muscle `json:"notTrainedInAYear"`
	Week         basis             `json:"last7Days"`
}

func (t toolset) getRecoveryStatus() tools.Tool {
	return tools.Declare(readsHistory("get_recovery_status", "Get recovery status",
		"When each muscle group was last trained, and its working sets of the last 7 days, over all strength sources. Use it to choose today's workout.",
	), func(ctx context.Context, call tools.Call, in recoveryInput) (recoveryResult, error) {
		wanted, err := parseFilter("muscleGroup", in.MuscleGroup, gymtimer.ParseMuscles, gymtimer.Muscles())
		if err != nil {
			return recoveryResult{}, err
		}
		recovery, err := t.service.Recovery(ctx, viewer(call))
		rests := slices.DeleteFunc(recovery.Muscles, func(r strength.Rest) bool { return !wanted.passes(r.Muscle) })
		return recoveryResult{
			MuscleGroups: each(rests, func(r strength.Rest) restResult {
				hours := int(r.Since.Hours())
				return restResult{r.Muscle, hours / 24, hours, instant(r.Last, r.Last.Location()), r.WeeklySets}
			}),
			Untrained: orEmpty(slices.DeleteFunc(recovery.Untrained, func(m gymtimer.Muscle) bool { return !wanted.passes(m) })),
			Week:      basisOf(recovery.Week),
		}, err
	})
}
