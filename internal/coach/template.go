package coach

import (
	"context"
	"slices"

	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/provider/gymtimer"
	"github.com/musette/musette/internal/workout"
)

// CheckTemplate is CheckExercises as a strength.Gate.
func (s *Service) CheckTemplate(ctx context.Context, viewer history.Viewer, template gymtimer.Template, library gymtimer.Library) error {
	exercises := []workout.Exercise{{Notes: template.Name}}
	for _, slot := range template.Slots {
		exercise := workout.Exercise{Name: slot.ExerciseName, WeightKg: slot.WeightKg, Notes: slot.Intensity + "\n" + slot.Cadence}
		if i := slices.IndexFunc(library.Exercises, func(e gymtimer.Exercise) bool { return e.Ref == slot.ExerciseRef }); i >= 0 {
			exercise.Category = library.Exercises[i].MovementPattern
		}
		exercises = append(exercises, exercise)
	}
	return s.CheckExercises(ctx, viewer.User, exercises...)
}
