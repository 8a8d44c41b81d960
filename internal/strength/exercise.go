package strength

import (
	"context"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/provider/gymtimer"
)

// ExerciseEdit is an exercise's new values. Nil leaves one as it is, and a list replaces the old.
type ExerciseEdit struct {
	Name               *string
	Muscles, Equipment []string
	// Photo wins over RemovePhoto.
	Photo       *gymtimer.Photo
	RemovePhoto bool
}

func (e ExerciseEdit) applied(to gymtimer.Exercise) gymtimer.Exercise {
	assign(&to.Name, e.Name)
	if e.Muscles != nil {
		to.Muscles = gymtimer.ParseMuscles(e.Muscles)
	}
	if e.Equipment != nil {
		to.Equipment = gymtimer.ParseEquipment(e.Equipment)
	}
	to.HasPhoto = to.HasPhoto && !e.RemovePhoto
	return to
}

func exerciseAt(ref string) func(gymtimer.Library) gymtimer.Exercise {
	return func(l gymtimer.Library) gymtimer.Exercise {
		return first(l.Exercises, func(e gymtimer.Exercise) bool { return e.Ref == ref })
	}
}

// CreateExercise adds an exercise to the library.
func (s *Service) CreateExercise(ctx context.Context, viewer history.Viewer, values ExerciseEdit) (Change[gymtimer.Exercise], error) {
	return write(ctx, s, viewer, gymtimer.ExerciseArea, func(l gymtimer.Library, b *gymtimer.Batch) (func(gymtimer.Library) gymtimer.Exercise, error) {
		exercise := values.applied(gymtimer.Exercise{})
		return exerciseAt(b.AddExercise(exercise, values.Photo)), exercisesOf(l).free(exercise.Name, "")
	})
}

// UpdateExercise changes the exercise that an id or a name stands for.
func (s *Service) UpdateExercise(ctx context.Context, viewer history.Viewer, which string, edit ExerciseEdit) (Change[gymtimer.Exercise], error) {
	if edit.Name == nil && edit.Muscles == nil && edit.Equipment == nil && edit.Photo == nil && !edit.RemovePhoto {
		return Change[gymtimer.Exercise]{}, nothingToChange("name, muscleGroups, equipment, photoData, removePhoto")
	}
	area := gymtimer.ExerciseArea
	if edit.Name != nil { // a new name changes the templates that use it
		area = gymtimer.TemplateArea
	}
	return write(ctx, s, viewer, area, func(l gymtimer.Library, b *gymtimer.Batch) (func(gymtimer.Library) gymtimer.Exercise, error) {
		was, err := exercisesOf(l).find(which)
		if err != nil {
			return nil, err
		}
		wanted := edit.applied(was)
		if slots := slotsOf(l, was.Ref, wanted.Name); wanted.Name != was.Name && len(slots) > 0 {
			if err := s.pass(ctx, viewer, gymtimer.Template{Slots: slots}, l); err != nil {
				return nil, err
			}
		}
		b.UpdateExercise(was, wanted, edit.Photo)
		return exerciseAt(was.Ref), exercisesOf(l).free(wanted.Name, was.Name)
	})
}

// slotsOf lists an exercise's slots in all templates, as they would be under a name.
func slotsOf(l gymtimer.Library, ref, name string) (slots []gymtimer.Slot) {
	for _, template := range l.Templates {
		for _, slot := range template.Slots {
			if slot.ExerciseRef == ref {
				slot.ExerciseName = name
				slots = append(slots, slot)
			}
		}
	}
	return slots
}

// DeleteExercise deletes one that no template uses. Workouts keep their copy of its name.
func (s *Service) DeleteExercise(ctx context.Context, viewer history.Viewer, which string) (Change[gymtimer.Exercise], error) {
	return write(ctx, s, viewer, gymtimer.TemplateArea, func(l gymtimer.Library, b *gymtimer.Batch) (func(gymtimer.Library) gymtimer.Exercise, error) {
		exercise, err := exercisesOf(l).findSurely(which)
		if err != nil {
			return nil, err
		}
		users := slices.DeleteFunc(slices.Clone(l.Templates), func(t gymtimer.Template) bool {
			return !slices.ContainsFunc(t.Slots, func(slot gymtimer.Slot) bool { return slot.ExerciseRef == exercise.Ref })
		})
		if len(users) > 0 {
			return nil, fitness.Errorf(fitness.Conflict, "%q is in the templates %s, which would be left with a gap. Take it out of them first.", exercise.Name, templatesOf(l).list(users))
		}
		b.DeleteExercise(exercise)
		return asItWas(exercise), nil
	})
}
