package strength

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/provider/gymtimer"
)

// Weekday names a day of a plan.
func Weekday(day gymtimer.Day) time.Weekday { return time.Weekday((day.Index%7 + 8) % 7) }

// Intake is what a day's meals add up to. A figure is nil unless every meal has it.
type Intake struct{ EnergyKcal, ProteinG, CarbsG, FatG *float64 }

// IntakeOf adds up a day.
func IntakeOf(day gymtimer.Day) Intake {
	sum := func(figure func(gymtimer.Meal) *float64) (total *float64) {
		for _, meal := range day.Meals {
			if figure(meal) == nil {
				return nil
			}
			total = plus(total, *figure(meal))
		}
		return total
	}
	return Intake{
		EnergyKcal: sum(func(m gymtimer.Meal) *float64 {
			if m.EnergyKcal == nil {
				return nil
			}
			return new(float64(*m.EnergyKcal))
		}),
		ProteinG: sum(func(m gymtimer.Meal) *float64 { return m.ProteinG }),
		CarbsG:   sum(func(m gymtimer.Meal) *float64 { return m.CarbsG }),
		FatG:     sum(func(m gymtimer.Meal) *float64 { return m.FatG }),
	}
}

func planAt(ref string) func(gymtimer.Library) gymtimer.Plan {
	return func(l gymtimer.Library) gymtimer.Plan {
		return first(l.Plans, func(p gymtimer.Plan) bool { return p.Ref == ref })
	}
}

func dayAt(plan, ref string) func(gymtimer.Library) gymtimer.Day {
	return func(l gymtimer.Library) gymtimer.Day {
		return first(planAt(plan)(l).Days, func(d gymtimer.Day) bool { return d.Ref == ref })
	}
}

// SavePlan saves a nutrition plan, from now unless it has a start, in place of all others.
func (s *Service) SavePlan(ctx context.Context, viewer history.Viewer, plan gymtimer.Plan) (_ Change[gymtimer.Plan], replaced bool, err error) {
	if plan.Start.IsZero() {
		plan.Start = s.now()
	}
	change, err := write(ctx, s, viewer, gymtimer.NutritionArea, func(l gymtimer.Library, b *gymtimer.Batch) (func(gymtimer.Library) gymtimer.Plan, error) {
		replaced = len(l.Plans) > 0
		return planAt(b.ReplacePlans(l.Plans, plan)), nil
	})
	return change, replaced, err
}

// writePlan is write for a change to the active plan.
func writePlan[Thing any](ctx context.Context, s *Service, viewer history.Viewer,
	change func(gymtimer.Plan, *gymtimer.Batch) (func(gymtimer.Library) Thing, error),
) (Change[Thing], error) {
	return write(ctx, s, viewer, gymtimer.NutritionArea, func(l gymtimer.Library, b *gymtimer.Batch) (func(gymtimer.Library) Thing, error) {
		if l.ActivePlan() == nil {
			return nil, fitness.Errorf(fitness.NotFound, "There is no nutrition plan. save_nutrition_plan makes one.")
		}
		return change(*l.ActivePlan(), b)
	})
}

// PlanEdit is a plan's new values. Nil leaves one as it is.
type PlanEdit struct {
	Name, Notes, Prompt *string
	Start               *time.Time
}

// UpdatePlan changes the active plan's own fields.
func (s *Service) UpdatePlan(ctx context.Context, viewer history.Viewer, edit PlanEdit) (Change[gymtimer.Plan], error) {
	if edit == (PlanEdit{}) {
		return Change[gymtimer.Plan]{}, nothingToChange("name, notes, startDate, aiGenerationPrompt")
	}
	return writePlan(ctx, s, viewer, func(was gymtimer.Plan, b *gymtimer.Batch) (func(gymtimer.Library) gymtimer.Plan, error) {
		wanted := was
		assign(&wanted.Name, edit.Name)
		assign(&wanted.Notes, edit.Notes)
		assign(&wanted.Prompt, edit.Prompt)
		assign(&wanted.Start, edit.Start)
		b.UpdatePlan(was, wanted)
		return planAt(was.Ref), nil
	})
}

// DeletePlan deletes the active plan with its days and meals.
func (s *Service) DeletePlan(ctx context.Context, viewer history.Viewer) (Change[gymtimer.Plan], error) {
	return writePlan(ctx, s, viewer, func(plan gymtimer.Plan, b *gymtimer.Batch) (func(gymtimer.Library) gymtimer.Plan, error) {
		b.DeletePlan(plan)
		return asItWas(plan), nil
	})
}

// findByNumber is find where the id is a number, which must not pass for a part of a name such as "Day 3".
func (f finder[Thing]) findByNumber(query string) (Thing, error) {
	if _, err := strconv.Atoi(strings.TrimSpace(query)); err == nil {
		if _, sure := f.matches(strings.TrimSpace(query)); !sure {
			var none Thing
			return none, fitness.Errorf(fitness.NotFound, "No %s has that number. There are: %s.", f.kind, f.list(f.things))
		}
	}
	return f.find(query)
}

func findDay(plan gymtimer.Plan, which string) (gymtimer.Day, error) {
	return finder[gymtimer.Day]{"day", plan.Days, func(d gymtimer.Day) handle {
		return handle{strconv.Itoa(d.Index), slices.Compact([]string{d.Title, Weekday(d).String()})}
	}}.findByNumber(which)
}

func findMeal(day gymtimer.Day, which string) (gymtimer.Meal, error) {
	return finder[gymtimer.Meal]{"meal", day.Meals, func(m gymtimer.Meal) handle {
		position := slices.IndexFunc(day.Meals, func(other gymtimer.Meal) bool { return other.Ref == m.Ref })
		return handle{strconv.Itoa(position), []string{m.Name, m.Recipe}}
	}}.findByNumber(which)
}

// DayEdit is a day's new values. Nil leaves one as it is, and Meals replace the old.
type DayEdit struct {
	Title, Notes *string
	Meals        []gymtimer.Meal
}

// UpdateDay changes the day of the active plan that an index, a weekday or a title stands for.
func (s *Service) UpdateDay(ctx context.Context, viewer history.Viewer, which string, edit DayEdit) (Change[gymtimer.Day], error) {
	if reflect.ValueOf(edit).IsZero() {
		return Change[gymtimer.Day]{}, nothingToChange("title, notes, meals")
	}
	return writePlan(ctx, s, viewer, func(plan gymtimer.Plan, b *gymtimer.Batch) (func(gymtimer.Library) gymtimer.Day, error) {
		was, err := findDay(plan, which)
		if err != nil {
			return nil, err
		}
		wanted := was
		assign(&wanted.Title, edit.Title)
		assign(&wanted.Notes, edit.Notes)
		if b.UpdateDay(was, wanted); edit.Meals != nil {
			b.ReplaceMeals(was, edit.Meals)
		}
		return dayAt(plan.Ref, was.Ref), nil
	})
}

// MealEdit is a meal's new values. Nil leaves one as it is, and an empty one clears it.
type MealEdit struct {
	Name, Recipe, Time, Instructions *string
	Ingredients                      []string
	EnergyKcal                       *int
	ProteinG, CarbsG, FatG           *float64
}

func (e MealEdit) applied(to gymtimer.Meal) gymtimer.Meal {
	assign(&to.Name, e.Name)
	assign(&to.Recipe, e.Recipe)
	assign(&to.Time, e.Time)
	assign(&to.Instructions, e.Instructions)
	if e.Ingredients != nil {
		to.Ingredients = e.Ingredients
	}
	to.EnergyKcal, to.ProteinG = cmp.Or(e.EnergyKcal, to.EnergyKcal), cmp.Or(e.ProteinG, to.ProteinG)
	to.CarbsG, to.FatG = cmp.Or(e.CarbsG, to.CarbsG), cmp.Or(e.FatG, to.FatG)
	return to
}

// Serving is a meal in its day.
type Serving struct {
	Day      gymtimer.Day
	Position int
}

// UpdateMeal changes the meal that a position, a name or a recipe stands for.
func (s *Service) UpdateMeal(ctx context.Context, viewer history.Viewer, whichDay, whichMeal string, edit MealEdit) (Change[Serving], error) {
	if reflect.ValueOf(edit).IsZero() {
		return Change[Serving]{}, nothingToChange("name, recipeName, time, ingredients, instructions, calories, proteinGrams, carbsGrams, fatGrams")
	}
	return writePlan(ctx, s, viewer, func(plan gymtimer.Plan, b *gymtimer.Batch) (func(gymtimer.Library) Serving, error) {
		day, err := findDay(plan, whichDay)
		if err != nil {
			return nil, err
		}
		was, err := findMeal(day, whichMeal)
		if err != nil {
			return nil, err
		}
		b.UpdateMeal(was, edit.applied(was))
		return func(l gymtimer.Library) Serving {
			day := dayAt(plan.Ref, day.Ref)(l)
			return Serving{day, slices.IndexFunc(day.Meals, func(m gymtimer.Meal) bool { return m.Ref == was.Ref })}
		}, nil
	})
}
