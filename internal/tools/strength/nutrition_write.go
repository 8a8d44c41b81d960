package strength

import (
	"context"

	"github.com/musette/musette/internal/provider/gymtimer"
	"github.com/musette/musette/internal/strength"
	"github.com/musette/musette/internal/tools"
)

type dayInput struct {
	DayIndex int    `json:"dayIndex" jsonschema:"0 for Monday to 6 for Sunday."`
	Title    string `json:"title"`
	Notes    string `json:"notes,omitempty"`
	Meals    []meal `json:"meals" jsonschema:"Up to 30, in order."`
}

type savePlanInput struct {
	Name               string     `json:"name" jsonschema:"The plan's name."`
	StartDate          string     `json:"startDate,omitempty" jsonschema:"A local date, or an ISO 8601 instant. Default: now."`
	Notes              string     `json:"notes,omitempty"`
	AIGenerationPrompt string     `json:"aiGenerationPrompt,omitempty" jsonschema:"What the athlete asked for."`
	Days               []dayInput `json:"days" jsonschema:"1 to 7."`
}

type savedPlan struct {
	planHeading
	ReplacedExistingPlan bool   `json:"replacedExistingPlan"`
	Note                 string `json:"note,omitempty"`
}

func (t toolset) saveNutritionPlan() tools.Tool {
	return tools.Declare(writesApp(displaces, "save_nutrition_plan", "Save a nutrition plan",
		"Save a week of meals in GymTimer. It replaces every earlier plan, so get the athlete's yes first. If it fails, the old plan stays whole.",
	), func(ctx context.Context, call tools.Call, in savePlanInput) (savedPlan, error) {
		start, err := parseInstant("startDate", in.StartDate, call)
		if err != nil {
			return savedPlan{}, err
		}
		change, replaced, err := t.service.SavePlan(ctx, viewer(call), gymtimer.Plan{
			Name: in.Name, Start: start, Notes: in.Notes, Prompt: in.AIGenerationPrompt,
			Days: each(in.Days, func(d dayInput) gymtimer.Day {
				return gymtimer.Day{Index: d.DayIndex, Title: d.Title, Notes: d.Notes, Meals: each(d.Meals, meal.draft)}
			}),
		})
		return savedPlan{planHeadingOf(change.Thing, call.User.Zone()), replaced, leftovers(change.Leftovers)}, err
	})
}

type updatePlanInput struct {
	Name               *string `json:"name,omitempty"`
	Notes              *string `json:"notes,omitempty" jsonschema:"Empty text clears them."`
	StartDate          string  `json:"startDate,omitempty" jsonschema:"A local date, or an ISO 8601 instant."`
	AIGenerationPrompt *string `json:"aiGenerationPrompt,omitempty" jsonschema:"Empty text clears it."`
}

func (t toolset) updateNutritionPlan() tools.Tool {
	return tools.Declare(writesApp(overwrites, "update_nutrition_plan", "Update the nutrition plan",
		"Change the active plan's name, notes or start in GymTimer. Its days and meals stay.",
	), func(ctx context.Context, call tools.Call, in updatePlanInput) (planHeading, error) {
		start, err := parseInstant("startDate", in.StartDate, call)
		if err != nil {
			return planHeading{}, err
		}
		edit := strength.PlanEdit{Name: in.Name, Notes: in.Notes, Prompt: in.AIGenerationPrompt}
		if !start.IsZero() {
			edit.Start = &start
		}
		change, err := t.service.UpdatePlan(ctx, viewer(call), edit)
		return planHeadingOf(change.Thing, call.User.Zone()), err
	})
}

type whichDay struct {
	Day string `json:"day" jsonschema:"The day's index as text, 0 for Monday to 6, or its weekday or title."`
}

type updateDayInput struct {
	whichDay
	Title *string `json:"title,omitempty"`
	Notes *string `json:"notes,omitempty" jsonschema:"Empty text clears them."`
	Meals []meal  `json:"meals,omitempty" jsonschema:"Replaces all of the day's meals: up to 30, in order."`
}

type savedDay struct {
	dayHeading
	Note string `json:"note,omitempty"`
}

func (t toolset) updateNutritionDay() tools.Tool {
	return tools.Declare(writesApp(overwrites, "update_nutrition_day", "Update a day of the nutrition plan",
		"Change one day of the active plan in GymTimer, or replace its meals. For one meal use update_nutrition_meal.",
	), func(ctx context.Context, call tools.Call, in updateDayInput) (savedDay, error) {
		edit := strength.DayEdit{Title: in.Title, Notes: in.Notes}
		if in.Meals != nil {
			edit.Meals = each(in.Meals, meal.draft)
		}
		change, err := t.service.UpdateDay(ctx, viewer(call), in.Day, edit)
		return savedDay{dayHeadingOf(change.Thing), leftovers(change.Leftovers)}, err
	})
}

type updateMealInput struct {
	whichDay
	Meal         string   `json:"meal" jsonschema:"The meal's name or recipeName, or its position in the day as text, from 0."`
	Name         *string  `json:"name,omitempty"`
	RecipeName   *string  `json:"recipeName,omitempty"`
	Time         *string  `json:"time,omitempty" jsonschema:"Empty text clears it."`
	Ingredients  []string `json:"ingredients,omitempty" jsonschema:"Replaces the list; an empty one clears it."`
	Instructions *string  `json:"instructions,omitempty" jsonschema:"Empty text clears them."`
	Calories     *int     `json:"calories,omitempty" min:"1" jsonschema:"In kcal."`
	ProteinGrams *float64 `json:"proteinGrams,omitempty" min:"0"`
	CarbsGrams   *float64 `json:"carbsGrams,omitempty" min:"0"`
	FatGrams     *float64 `json:"fatGrams,omitempty" min:"0"`
}

type savedMeal struct {
	Day dayHeading `json:"day"`
	// Meal is null if the phone has deleted it since.
	Meal *mealResult `json:"meal"`
}

func (t toolset) updateNutritionMeal() tools.Tool {
	return tools.Declare(writesApp(overwrites, "update_nutrition_meal", "Update a meal of the nutrition plan",
		"Change or swap one meal of the active plan in GymTimer. What is left out stays, so give a new recipe its own ingredients and figures.",
	), func(ctx context.Context, call tools.Call, in updateMealInput) (savedMeal, error) {
		change, err := t.service.UpdateMeal(ctx, viewer(call), in.Day, in.Meal, strength.MealEdit{
			Name: in.Name, Recipe: in.RecipeName, Time: in.Time, Ingredients: in.Ingredients, Instructions: in.Instructions,
			EnergyKcal: in.Calories, ProteinG: in.ProteinGrams, CarbsG: in.CarbsGrams, FatG: in.FatGrams,
		})
		if err != nil {
			return savedMeal{}, err
		}
		result := savedMeal{Day: dayHeadingOf(change.Thing.Day)}
		if at := change.Thing.Position; at >= 0 {
			result.Meal = new(mealOf(change.Thing.Day.Meals[at]))
		}
		return result, nil
	})
}

type deletedPlan struct {
	deletedResult
	DaysRemoved  int `json:"daysRemoved"`
	MealsRemoved int `json:"mealsRemoved"`
	// NowActive is an older plan that the app shows from now on.
	NowActive string `json:"nowActive,omitempty"`
}

func (t toolset) deleteNutritionPlan() tools.Tool {
	return tools.Declare(writesApp(displaces, "delete_nutrition_plan", "Delete the nutrition plan",
		"Delete the active nutrition plan from GymTimer, with its days and meals.",
	), func(ctx context.Context, call tools.Call, _ struct{}) (deletedPlan, error) {
		change, err := t.service.DeletePlan(ctx, viewer(call))
		plan := planHeadingOf(change.Thing, call.User.Zone())
		result := deletedPlan{deletedResult{plan.Name, plan.ID, leftovers(change.Leftovers)}, plan.DayCount, plan.MealCount, ""}
		if older := change.Library.ActivePlan(); older != nil {
			result.NowActive = older.Name
		}
		return result, err
	})
}
