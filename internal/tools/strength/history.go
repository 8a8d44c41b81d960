package strength

import (
	"cmp"
	"context"

	"github.com/musette/musette/internal/provider/gymtimer"
	"github.com/musette/musette/internal/strength"
	"github.com/musette/musette/internal/tools"
)

type setResult struct {
	Reps            *int     `json:"reps"`
	WeightKg        *float64 `json:"weightKg"`
	Kind            string   `json:"kind,omitempty"`
	RPE             *float64 `json:"rpe,omitempty"`
	ResistanceLevel *float64 `json:"resistanceLevel,omitempty"`
	DurationSeconds *float64 `json:"durationSeconds,omitempty"`
	DistanceM       *float64 `json:"distanceM,omitempty"`
	Notes           string   `json:"notes,omitempty"`
}

func setOf(s strength.Set) setResult {
	return setResult{
		Reps: s.Reps, WeightKg: tools.Round(s.WeightKg, 2), Kind: s.Kind, RPE: tools.Round(s.RPE, 1), ResistanceLevel: tools.Round(s.ResistanceLevel, 1),
		DurationSeconds: tools.Round(s.DurationS, 0), DistanceM: tools.Round(s.DistanceM, 0), Notes: s.Notes,
	}
}

type liftResult struct {
	ExerciseName   string      `json:"exerciseName"`
	OrderCompleted int         `json:"orderCompleted"`
	Sets           []setResult `json:"sets"`
}

type workoutResult struct {
	// ID is the activity's, as in list_activities.
	ID                   string       `json:"id"`
	TemplateName         *string      `json:"templateName"`
	StartDate            *string      `json:"startDate"`
	EndDate              *string      `json:"endDate"`
	TotalDurationSeconds *float64     `json:"totalDurationSeconds"`
	AverageHeartRate     *float64     `json:"averageHeartRate"`
	DifficultyRating     *int         `json:"difficultyRating"`
	Notes                string       `json:"notes,omitempty"`
	Sources              []string     `json:"sources"`
	Exercises            []liftResult `json:"exercises"`
}

func sessionOf(w strength.Workout) *gymtimer.Session { return cmp.Or(w.Session, &gymtimer.Session{}) }

func titleOf(w strength.Workout) *string { return orNull(cmp.Or(sessionOf(w).TemplateName, w.Name)) }

func workoutOf(w strength.Workout) workoutResult {
	result := workoutResult{
		ID: w.ID, TemplateName: titleOf(w), StartDate: instant(w.Start, w.Start.Location()), Notes: cmp.Or(sessionOf(w).Notes, w.Notes),
		TotalDurationSeconds: tools.Round(w.Totals.TimerS, 0), AverageHeartRate: tools.Round(w.Totals.AvgHRBpm, 0),
		DifficultyRating: sessionOf(w).Difficulty, Sources: w.Sources(), Exercises: []liftResult{},
	}
	if span := w.Span(); span.Duration() > 0 {
		result.EndDate = instant(span.End, w.Start.Location())
	}
	for i, lift := range w.Lifts {
		result.Exercises = append(result.Exercises, liftResult{lift.Name, i, each(lift.Sets, setOf)})
	}
	return result
}

type historyInput struct {
	Days int `json:"days,omitempty" min:"1" jsonschema:"How many times 24 hours to look back. Default 30."`
	paging
}

type historyResult struct {
	Days     int             `json:"days"`
	Workouts []workoutResult `json:"workouts"`
	more
}

func (t toolset) getWorkoutHistory() tools.Tool {
	return tools.Declare(readsHistory("get_workout_history", "Get workout history",
		"Strength workouts with their sets, newest first, from GymTimer, watches, Strong and Hevy; each counts once. "+
			"Weights are kg, and null for bodyweight. difficultyRating is 1 (easy) to 5.",
	), func(ctx context.Context, call tools.Call, in historyInput) (historyResult, error) {
		days := min(cmp.Or(in.Days, 30), strength.MaxDays)
		workouts, err := t.service.Recent(ctx, viewer(call), days)
		if err != nil {
			return historyResult{}, err
		}
		return page(in.paging, tools.Budget(in.Limit), workouts, func(w strength.Workout) string { return w.ID }, func(workouts []strength.Workout, tail more) historyResult {
			return historyResult{days, each(workouts, workoutOf), tail}
		})
	})
}

type progressInput struct {
	ExerciseName string `json:"exerciseName" jsonschema:"The exercise's name, or a part that fits only one."`
	paging
}

type entryResult struct {
	Date                *string     `json:"date"`
	WorkoutID           string      `json:"workoutId"`
	SessionTemplateName *string     `json:"sessionTemplateName"`
	Sources             []string    `json:"sources"`
	Sets                []setResult `json:"sets"`
	VolumeKg            *float64    `json:"volumeKg"`
	Estimated1RMKg      *float64    `json:"estimated1RMKg"`
}

func entryOf(e strength.Entry) entryResult {
	w := e.Workout
	return entryResult{
		Date: instant(w.Start, w.Start.Location()), WorkoutID: w.ID, SessionTemplateName: titleOf(w), Sources: w.Sources(), Sets: each(e.Sets, setOf),
		VolumeKg: tools.Round(strength.WorkOf(e.Lift).VolumeKg, 1), Estimated1RMKg: tools.Round(e.OneRepMaxKg(), 1),
	}
}

type progressResult struct {
	ExerciseName string `json:"exerciseName"`
	// The best is that of the whole history.
	BestEstimated1RMKg *float64      `json:"bestEstimated1RMKg"`
	BestDate           *string       `json:"bestDate"`
	Formula            string        `json:"formula"`
	SimilarExercises   []string      `json:"similarExercises,omitempty"`
	History            []entryResult `json:"history"`
	more
}

func (t toolset) getExerciseHistory() tools.Tool {
	return tools.Declare(readsHistory("get_exercise_history", "Get an exercise's history",
		"Follow one lift through all time and all sources, newest first: its sets, volume and estimated one-rep maximum in kg. Warm-ups count for neither.",
	), func(ctx context.Context, call tools.Call, in progressInput) (progressResult, error) {
		progress, err := t.service.Progress(ctx, viewer(call), in.ExerciseName)
		if err != nil {
			return progressResult{}, err
		}
		result := progressResult{ExerciseName: progress.Exercise, Formula: strength.Formula, SimilarExercises: firstNames(progress.Similar)}
		if best := progress.Best(); best != nil {
			entry := entryOf(*best)
			result.BestEstimated1RMKg, result.BestDate = entry.Estimated1RMKg, entry.Date
		}
		return page(in.paging, tools.Budget(in.Limit), progress.Entries, func(e strength.Entry) string { return e.Workout.ID }, func(entries []strength.Entry, tail more) progressResult {
			result.History, result.more = each(entries, entryOf), tail
			return result
		})
	})
}
