package strength

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/musette/musette/internal/provider/gymtimer"
	"github.com/musette/musette/internal/strength"
	"github.com/musette/musette/internal/tools"
)

// slot is the same in results and in arguments, so that one can be edited and sent back.
type slot struct {
	ExerciseNameOrID string   `json:"exerciseNameOrId" jsonschema:"An exercise of the library."`
	TargetSets       *int     `json:"targetSets"`
	TargetReps       *int     `json:"targetReps"`
	RestSeconds      *int     `json:"restSeconds"`
	TargetRepsPerSet []int    `json:"targetRepsPerSet,omitempty" jsonschema:"For a pyramid: exactly targetSets numbers."`
	Cadence          string   `json:"cadence,omitempty" jsonschema:"Such as 3-1-1."`
	Intensity        string   `json:"intensity,omitempty" jsonschema:"Such as RIR 2."`
	TargetWeight     *float64 `json:"targetWeight,omitempty" jsonschema:"In kg, whatever unit the app shows."`
	SupersetGroup    int      `json:"supersetGroup,omitempty" jsonschema:"From 1. Exercises with one number must follow one another, and rest only after the last."`
	OrderIndex       *int     `json:"orderIndex,omitempty" jsonschema:"Not read: the order of the list counts."`
	ExerciseName     string   `json:"exerciseName,omitempty" jsonschema:"Not read."`
}

func (s slot) draft() gymtimer.Slot {
	return gymtimer.Slot{
		ExerciseName: s.ExerciseNameOrID, Sets: s.TargetSets, Reps: s.TargetReps, RestS: s.RestSeconds, RepsPerSet: s.TargetRepsPerSet,
		Cadence: s.Cadence, Intensity: s.Intensity, WeightKg: s.TargetWeight, Superset: s.SupersetGroup,
	}
}

// slotsOf names each exercise, and uses its id where the name would be ambiguous.
func slotsOf(template gymtimer.Template, library gymtimer.Library) []slot {
	slots := []slot{}
	for i, s := range template.Slots {
		result := slot{s.ExerciseName, s.Sets, s.Reps, s.RestS, s.RepsPerSet, s.Cadence, s.Intensity, tools.Round(s.WeightKg, 2), s.Superset, &i, ""}
		own := slices.IndexFunc(library.Exercises, func(e gymtimer.Exercise) bool { return e.Ref == s.ExerciseRef })
		if own >= 0 && slices.ContainsFunc(library.Exercises, func(e gymtimer.Exercise) bool {
			return e.Ref != s.ExerciseRef && strings.EqualFold(e.Name, s.ExerciseName)
		}) {
			result.ExerciseNameOrID, result.ExerciseName = library.Exercises[own].ID, s.ExerciseName
		}
		slots = append(slots, result)
	}
	return slots
}

type cycleResult struct {
	ID        string  `json:"id"`
	Name      string  `json:"name"`
	StartDate *string `json:"startDate"`
	EndDate   *string `json:"endDate"`
	Phase     string  `json:"phase,omitempty"`
	Notes     string  `json:"notes,omitempty"`
}

func cycleOf(c gymtimer.Cycle, zone *time.Location) cycleResult {
	return cycleResult{c.ID, c.Name, instant(c.Start, zone), instant(c.End, zone), c.Phase, c.Notes}
}

type templateResult struct {
	ID                       string   `json:"id"`
	Name                     string   `json:"name"`
	EstimatedDurationMinutes *float64 `json:"estimatedDurationMinutes"`
	CreatedDate              *string  `json:"createdDate"`
	IsArchived               bool     `json:"isArchived"`
	PeriodizationPlanID      string   `json:"periodizationPlanId,omitempty"`
	Exercises                []slot   `json:"exercises"`
}

type templatesInput struct {
	Template string `json:"template,omitempty" jsonschema:"Only this one: its id, its name, or a part that fits only one."`
	paging
}

type templatesResult struct {
	WeightUnit         string           `json:"weightUnit"`
	Templates          []templateResult `json:"templates"`
	PeriodizationPlans []cycleResult    `json:"periodizationPlans,omitempty"`
	more
}

// listed is a template or else a cycle. Both are in one list, so that one cursor pages them.
type listed struct {
	template *gymtimer.Template
	cycle    gymtimer.Cycle
}

func (l listed) ref() string {
	if l.template != nil {
		return l.template.Ref
	}
	return l.cycle.Ref
}

func (t toolset) getWorkoutTemplates() tools.Tool {
	return tools.Declare(readsApp("get_workout_templates", "Get workout templates",
		"GymTimer's planned workouts with their exercises, in the form that update_workout_template takes, and then its periodization plans. targetWeight is in kg.",
	), func(ctx context.Context, call tools.Call, in templatesInput) (templatesResult, error) {
		library, err := t.library(ctx, call)
		if err != nil {
			return templatesResult{}, err
		}
		templates, cycles, zone := library.Templates, slices.Clone(library.Cycles), call.User.Zone()
		if in.Template != "" {
			one, err := library.FindTemplate(in.Template)
			if err != nil {
				return templatesResult{}, err
			}
			templates, cycles = []gymtimer.Template{one}, slices.DeleteFunc(cycles, func(c gymtimer.Cycle) bool { return c.Ref != one.CycleRef })
		}
		cycleIDs, all := map[string]string{}, each(templates, func(t gymtimer.Template) listed { return listed{template: &t} })
		for _, cycle := range slices.Backward(cycles) {
			cycleIDs[cycle.Ref], all = cycle.ID, append(all, listed{cycle: cycle})
		}
		return page(in.paging, tools.Budget(in.Limit), all, listed.ref, func(items []listed, tail more) templatesResult {
			result := templatesResult{WeightUnit: "kg", Templates: []templateResult{}, more: more{len(templates), tail.NextCursor}}
			for _, item := range items {
				if t := item.template; t != nil {
					result.Templates = append(result.Templates, templateResult{t.ID, t.Name, minutes(t.DurationS), instant(t.Created, zone), t.Archived, cycleIDs[t.CycleRef], slotsOf(*t, library.Library)})
				} else {
					result.PeriodizationPlans = append(result.PeriodizationPlans, cycleOf(item.cycle, zone))
				}
			}
			return result
		})
	})
}

type savedTemplate struct {
	ID            string `json:"id"`
	Name          string `json:"name"`
	ExerciseCount int    `json:"exerciseCount"`
	// Exercises shows what each name was taken to mean.
	Exercises []string `json:"exercises"`
	Note      string   `json:"note,omitempty"`
}

func savedTemplateOf(change strength.Change[gymtimer.Template], err error) (savedTemplate, error) {
	t := change.Thing
	return savedTemplate{t.ID, t.Name, len(t.Slots), each(t.Slots, func(s gymtimer.Slot) string { return s.ExerciseName }), leftovers(change.Leftovers)}, err
}

func templateEdit(name *string, minutes *float64, slots []slot) strength.TemplateEdit {
	edit := strength.TemplateEdit{Name: name}
	if minutes != nil {
		edit.DurationS = new(*minutes * 60)
	}
	if slots != nil {
		edit.Slots = each(slots, slot.draft)
	}
	return edit
}

type saveTemplateInput struct {
	Name                     string   `json:"name" jsonschema:"A name that no template has yet."`
	EstimatedDurationMinutes *float64 `json:"estimatedDurationMinutes,omitempty" min:"1"`
	Exercises                []slot   `json:"exercises" jsonschema:"1 to 60, in order."`
}

func (t toolset) saveWorkoutTemplate() tools.Tool {
	return tools.Declare(writesApp(adds, "save_workout_template", "Save a workout template",
		"Add a planned workout to GymTimer, whole or not at all. Weights are kg. Show it to the athlete first.",
	), func(ctx context.Context, call tools.Call, in saveTemplateInput) (savedTemplate, error) {
		return savedTemplateOf(t.service.SaveTemplate(ctx, viewer(call), templateEdit(&in.Name, in.EstimatedDurationMinutes, in.Exercises)))
	})
}

type updateTemplateInput struct {
	Template                 string   `json:"template" jsonschema:"Its id, its name, or a part that fits only one."`
	Name                     *string  `json:"name,omitempty"`
	EstimatedDurationMinutes *float64 `json:"estimatedDurationMinutes,omitempty" min:"1"`
	Exercises                []slot   `json:"exercises,omitempty" jsonschema:"Replaces all of them: 1 to 60, in order."`
}

func (t toolset) updateWorkoutTemplate() tools.Tool {
	return tools.Declare(writesApp(overwrites, "update_workout_template", "Update a workout template",
		"Change a template in GymTimer, which keeps its history and plan. Read it first, since exercises replaces the whole list. Weights are kg.",
	), func(ctx context.Context, call tools.Call, in updateTemplateInput) (savedTemplate, error) {
		return savedTemplateOf(t.service.UpdateTemplate(ctx, viewer(call), in.Template, templateEdit(in.Name, in.EstimatedDurationMinutes, in.Exercises)))
	})
}

type renameTemplateInput struct {
	Template string `json:"template" jsonschema:"Its id, its name, or a part that fits only one."`
	NewName  string `json:"newName" jsonschema:"A name that no other template has."`
}

func (t toolset) updateWorkoutTemplateName() tools.Tool {
	return tools.Declare(writesApp(overwrites, "update_workout_template_name", "Rename a workout template",
		"Rename a template in GymTimer, and change nothing else.",
	), func(ctx context.Context, call tools.Call, in renameTemplateInput) (savedTemplate, error) {
		return savedTemplateOf(t.service.UpdateTemplate(ctx, viewer(call), in.Template, strength.TemplateEdit{Name: &in.NewName}))
	})
}

type deleteTemplateInput struct {
	Template string `json:"template" jsonschema:"Its id or its whole name."`
}

type deletedTemplate struct {
	deletedResult
	ExercisesRemoved int `json:"exercisesRemoved"`
}

func (t toolset) deleteWorkoutTemplate() tools.Tool {
	return tools.Declare(writesApp(overwrites, "delete_workout_template", "Delete a workout template",
		"Delete a template from GymTimer. The library and past workouts stay.",
	), func(ctx context.Context, call tools.Call, in deleteTemplateInput) (deletedTemplate, error) {
		change, err := t.service.DeleteTemplate(ctx, viewer(call), in.Template)
		return deletedTemplate{deletedResult{change.Thing.Name, change.Thing.ID, leftovers(change.Leftovers)}, len(change.Thing.Slots)}, err
	})
}
