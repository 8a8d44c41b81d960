package coach

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/musette/musette/internal/exercise"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider/garmin"
	"github.com/musette/musette/internal/tools"
	"github.com/musette/musette/internal/workout"
)

func (t toolset) exerciseTools() []tools.Tool {
	return []tools.Tool{
		tools.Declare(tools.Spec{
			Name: "list_exercises", Title: "List exercises",
			Description: "The exercise library, with muscles, equipment, the regions that each protects, and form cues. Use its names and categories in plans.",
		}, t.listExercises),
		tools.Declare(tools.Spec{
			Name: "add_exercise", Title: "Add an exercise", Write: true, Idempotent: true,
			Description: "Adds an exercise to this athlete's library, or replaces one that was added under the same name.",
		}, t.addExercise),
		tools.Declare(tools.Spec{
			Name: "set_exercise_preference", Title: "Prefer an exercise", Write: true, Idempotent: true,
			Description: "Chooses the exercise that generate_strength_workout takes from a category, whenever injuries and equipment allow it.",
		}, t.preferExercise),
		tools.Declare(tools.Spec{
			Name: "generate_strength_workout", Title: "Generate a strength workout", Present: true,
			Description: "Drafts a strength session for today that obeys restrictions and spares injured and tired muscles. " +
				"Weights come only from the athlete's baselines. It saves nothing: put the session into update_weekly_plan.",
		}, t.generateStrength),
	}
}

type listExercisesInput struct {
	Category         string `json:"category,omitempty" jsonschema:"Such as squat or hip_stability."`
	Muscle           string `json:"muscle,omitempty" jsonschema:"A primary or secondary muscle, such as hamstrings."`
	InjuryPrevention string `json:"injury_prevention,omitempty" jsonschema:"A region to protect, such as knee."`
	Search           string `json:"search,omitempty" jsonschema:"Words of the name."`
	Limit            int    `json:"limit,omitempty" min:"1" jsonschema:"50 by default, at most 200."`
}

type listExercisesResult struct {
	Exercises tools.Table `json:"exercises"`
	Matches   int         `json:"matches"`
	// Categories and Next are given when there are more matches than rows.
	Categories []string `json:"categories,omitempty"`
	Next       string   `json:"next,omitempty"`
}

// givenWords is a list of the text, or of nothing.
func givenWords(text string) []string {
	if text == "" {
		return nil
	}
	return []string{text}
}

func (t toolset) listExercises(ctx context.Context, call tools.Call, in listExercisesInput) (r listExercisesResult, err error) {
	library, err := t.coach.Exercises(ctx, actor(call))
	muscles, badMuscle := exercise.ParseMuscles("muscle", givenWords(in.Muscle))
	regions, badRegion := exercise.ParseRegions("injury_prevention", givenWords(in.InjuryPrevention))
	if err := cmp.Or(err, badMuscle, badRegion); err != nil {
		return r, err
	}
	category := fitness.Slug(in.Category)
	if in.Category != "" && !slices.Contains(library.Categories(), category) {
		return r, fitness.FieldErrorf("category", "category must be one of %s.", strings.Join(library.Categories(), ", "))
	}
	found := library.Like(in.Search).Where(func(e exercise.Exercise) bool {
		return (category == "" || e.Category == category) && (len(muscles) == 0 || e.Works(muscles[0])) && (len(regions) == 0 || slices.Contains(e.Protects, regions[0]))
	})
	return tools.Fit(tools.Budget(in.Limit), min(1, len(found)), min(cmp.Or(in.Limit, 50), 200, len(found)), func(n int) listExercisesResult {
		r := listExercisesResult{Exercises: exerciseTable(found[:n]), Matches: len(found)}
		if n < len(found) {
			r.Categories, r.Next = found.Categories(), "More exercises match. Narrow the search, or raise limit."
		}
		return r
	}), nil
}

func wordsCell[T ~string](words []T) tools.Cell {
	if len(words) == 0 {
		return nil
	}
	return words
}

func exerciseTable(library exercise.Library) tools.Table {
	return tools.NewTable(library, []tools.Column[exercise.Exercise]{
		{Name: "name", Cell: func(e exercise.Exercise) tools.Cell { return e.Name }},
		{Name: "category", Cell: func(e exercise.Exercise) tools.Cell { return e.Category }},
		{Name: "primary_muscles", Cell: func(e exercise.Exercise) tools.Cell { return wordsCell(e.Primary) }},
		{Name: "secondary_muscles", Cell: func(e exercise.Exercise) tools.Cell { return wordsCell(e.Secondary) }},
		{Name: "equipment", Cell: func(e exercise.Exercise) tools.Cell { return wordsCell(e.Equipment) }},
		{Name: "injury_prevention", Cell: func(e exercise.Exercise) tools.Cell { return wordsCell(e.Protects) }},
		{Name: "cues", Cell: func(e exercise.Exercise) tools.Cell { return tools.Text(e.Cues) }},
		{Name: "garmin_category", Cell: func(e exercise.Exercise) tools.Cell { return tools.Text(garmin.ExerciseCategory(e.Category)) }},
	}...)
}

type addExerciseInput struct {
	Name             string   `json:"name"`
	Category         string   `json:"category,omitempty" jsonschema:"One of list_exercises, or a new one. Taken from the name if left out."`
	PrimaryMuscles   []string `json:"primary_muscles,omitempty" jsonschema:"Taken from the name if left out."`
	SecondaryMuscles []string `json:"secondary_muscles,omitempty"`
	InjuryPrevention []string `json:"injury_prevention,omitempty" jsonschema:"The regions that it protects."`
	Equipment        []string `json:"equipment,omitempty" jsonschema:"All that it needs."`
	Cues             string   `json:"cues,omitempty" jsonschema:"Short form cues, in your own words."`
	EachSide         bool     `json:"each_side,omitempty"`
}

type addExerciseResult struct {
	Status   string            `json:"status"`
	Exercise exercise.Exercise `json:"exercise"`
}

func (t toolset) addExercise(ctx context.Context, call tools.Call, in addExerciseInput) (addExerciseResult, error) {
	e := exercise.Exercise{Name: in.Name, Category: in.Category, Cues: in.Cues, EachSide: in.EachSide}
	var bad [4]error
	e.Primary, bad[0] = exercise.ParseMuscles("primary_muscles", in.PrimaryMuscles)
	e.Secondary, bad[1] = exercise.ParseMuscles("secondary_muscles", in.SecondaryMuscles)
	e.Protects, bad[2] = exercise.ParseRegions("injury_prevention", in.InjuryPrevention)
	e.Equipment, bad[3] = exercise.ParseEquipment("equipment", in.Equipment)
	if err := cmp.Or(bad[:]...); err != nil {
		return addExerciseResult{}, err
	}
	e, err := t.coach.AddExercise(ctx, actor(call), e)
	return addExerciseResult{"saved", e}, err
}

type preferExerciseInput struct {
	ExerciseGroup      string `json:"exercise_group" jsonschema:"A category of list_exercises."`
	PreferredVariation string `json:"preferred_variation" jsonschema:"An exercise of that category."`
}

type preferExerciseResult struct {
	Preferences map[string]string `json:"preferences"`
}

func (t toolset) preferExercise(ctx context.Context, call tools.Call, in preferExerciseInput) (preferExerciseResult, error) {
	all, err := t.coach.PreferExercise(ctx, actor(call), in.ExerciseGroup, in.PreferredVariation)
	return preferExerciseResult{all}, err
}

type generateStrengthInput struct {
	Focus        string `json:"focus,omitempty" enum:"full_body,upper_body,lower_body,push,pull,core,injury_prevention,mobility" jsonschema:"full_body by default."`
	DurationMins int    `json:"duration_mins,omitempty" min:"10" jsonschema:"The most that it may take; 45 by default."`
	Equipment    string `json:"equipment,omitempty" jsonschema:"gym, bodyweight, or a list such as: dumbbells, bands, bench. By default the profile's, or else a gym."`
}

type generateStrengthResult struct {
	Session   *workout.Session     `json:"session,omitempty"`
	LeftOut   []exercise.Gap       `json:"left_out,omitempty"`
	Injured   []exercise.Muscle    `json:"injured_muscles,omitempty"`
	Tired     []exercise.Muscle    `json:"tired_muscles,omitempty"`
	Equipment []exercise.Equipment `json:"equipment,omitempty"`
	Next      string               `json:"next"`
}

func (t toolset) generateStrength(ctx context.Context, call tools.Call, in generateStrengthInput) (generateStrengthResult, error) {
	c, err := t.coach.ComposeStrength(ctx, actor(call), cmp.Or(in.Focus, "full_body"), min(cmp.Or(in.DurationMins, 45), 240), in.Equipment)
	r := generateStrengthResult{LeftOut: c.Gaps, Injured: c.Injured, Tired: c.Tired, Equipment: c.Equipment, Next: "Nothing of this focus is left to do today. Choose another, or rest."}
	if len(c.Session.Exercises) > 0 {
		r.Session = &c.Session
		r.Next = "Sets and repetitions without a baseline are a starting point. Where there is no weight_kg, let the athlete choose one that leaves two or three repetitions in hand."
	}
	return r, err
}
