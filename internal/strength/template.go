package strength

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/provider/gymtimer"
)

// Gate sees what is about to change of a template, its name or its slots, with the
// library that the slots refer to. An error stops the write and goes to the agent.
type Gate func(ctx context.Context, viewer history.Viewer, template gymtimer.Template, library gymtimer.Library) error

// TemplateEdit is a template's new values. Nil leaves one as it is.
type TemplateEdit struct {
	Name      *string
	DurationS *float64
	// Slots replace the old. Each has an exercise's id or name as its ExerciseName.
	Slots []gymtimer.Slot
}

// draft applies an edit and checks the result. Every template that is saved passes through here.
func (s *Service) draft(ctx context.Context, viewer history.Viewer, l gymtimer.Library, was gymtimer.Template, edit TemplateEdit) (gymtimer.Template, error) {
	wanted := was
	if assign(&wanted.Name, edit.Name); edit.DurationS != nil {
		wanted.DurationS = edit.DurationS
	}
	if err := templatesOf(l).free(wanted.Name, was.Name); err != nil || edit.Slots == nil && wanted.Name == was.Name {
		return wanted, err
	}
	if edit.Slots == nil {
		return wanted, s.pass(ctx, viewer, gymtimer.Template{Name: wanted.Name}, l)
	}
	if len(edit.Slots) > gymtimer.MaxSlots {
		return wanted, fitness.FieldErrorf("exercises", "exercises must have 1 to %d entries.", gymtimer.MaxSlots)
	}
	wanted.Slots = slices.Clone(edit.Slots)
	for i, slot := range wanted.Slots {
		exercise, err := exercisesOf(l).find(slot.ExerciseName)
		if err != nil {
			return wanted, err
		}
		wanted.Slots[i].ExerciseRef, wanted.Slots[i].ExerciseName = exercise.Ref, exercise.Name
	}
	return wanted, s.pass(ctx, viewer, wanted, l)
}

func (s *Service) pass(ctx context.Context, viewer history.Viewer, changed gymtimer.Template, l gymtimer.Library) error {
	if s.Gate == nil {
		return nil
	}
	return s.Gate(ctx, viewer, changed, l)
}

func templateAt(ref string) func(gymtimer.Library) gymtimer.Template {
	return func(l gymtimer.Library) gymtimer.Template {
		return first(l.Templates, func(t gymtimer.Template) bool { return t.Ref == ref })
	}
}

// SaveTemplate adds a template.
func (s *Service) SaveTemplate(ctx context.Context, viewer history.Viewer, values TemplateEdit) (Change[gymtimer.Template], error) {
	return write(ctx, s, viewer, gymtimer.TemplateArea, func(l gymtimer.Library, b *gymtimer.Batch) (func(gymtimer.Library) gymtimer.Template, error) {
		template, err := s.draft(ctx, viewer, l, gymtimer.Template{}, values)
		if err != nil {
			return nil, err
		}
		return templateAt(b.AddTemplate(template)), nil
	})
}

// UpdateTemplate changes a template. It stays the same record, so workouts and cycles keep their links.
func (s *Service) UpdateTemplate(ctx context.Context, viewer history.Viewer, which string, edit TemplateEdit) (Change[gymtimer.Template], error) {
	if edit.Name == nil && edit.DurationS == nil && edit.Slots == nil {
		return Change[gymtimer.Template]{}, nothingToChange("name, estimatedDurationMinutes, exercises")
	}
	return write(ctx, s, viewer, gymtimer.TemplateArea, func(l gymtimer.Library, b *gymtimer.Batch) (func(gymtimer.Library) gymtimer.Template, error) {
		was, err := templatesOf(l).find(which)
		if err != nil {
			return nil, err
		}
		wanted, err := s.draft(ctx, viewer, l, was, edit)
		if err != nil {
			return nil, err
		}
		if b.UpdateTemplate(was, wanted); edit.Slots != nil {
			b.ReplaceSlots(was, wanted.Slots)
		}
		return templateAt(was.Ref), nil
	})
}

// DeleteTemplate deletes a template with its slots. Workouts done from it stay.
func (s *Service) DeleteTemplate(ctx context.Context, viewer history.Viewer, which string) (Change[gymtimer.Template], error) {
	return write(ctx, s, viewer, gymtimer.TemplateArea, func(l gymtimer.Library, b *gymtimer.Batch) (func(gymtimer.Library) gymtimer.Template, error) {
		template, err := templatesOf(l).findSurely(which)
		if err == nil {
			b.DeleteTemplate(template)
		}
		return asItWas(template), err
	})
}

// SaveCycle adds a training block, from now unless it has a start, and moves templates into it.
func (s *Service) SaveCycle(ctx context.Context, viewer history.Viewer, cycle gymtimer.Cycle, templates []string) (Change[gymtimer.Cycle], error) {
	if cycle.Start.IsZero() {
		cycle.Start = s.now()
	}
	return write(ctx, s, viewer, gymtimer.TemplateArea, func(l gymtimer.Library, b *gymtimer.Batch) (func(gymtimer.Library) gymtimer.Cycle, error) {
		if slices.ContainsFunc(l.Cycles, func(c gymtimer.Cycle) bool {
			return strings.EqualFold(c.Name, fitness.CleanLine(cycle.Name, fitness.MaxName)) && c.Start.Sub(cycle.Start).Abs() < 24*time.Hour
		}) {
			return nil, fitness.Errorf(fitness.Conflict, "A periodization plan with this name and start exists already. get_workout_templates lists it.")
		}
		var members []gymtimer.Template
		for _, which := range slices.Compact(slices.Sorted(slices.Values(templates))) {
			template, err := templatesOf(l).find(which)
			if err != nil {
				return nil, err
			}
			if !slices.ContainsFunc(members, func(t gymtimer.Template) bool { return t.Ref == template.Ref }) {
				members = append(members, template)
			}
		}
		ref := b.AddCycle(cycle, members)
		return func(l gymtimer.Library) gymtimer.Cycle {
			return first(l.Cycles, func(c gymtimer.Cycle) bool { return c.Ref == ref })
		}, nil
	})
}
