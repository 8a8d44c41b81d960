package strength

import (
	"context"
	"time"

	"github.com/musette/musette/internal/provider/gymtimer"
	"github.com/musette/musette/internal/strength"
	"github.com/musette/musette/internal/tools"
)

// meal is the same in results and in arguments, so that one can be edited and sent back.
type meal struct {
	Name         string   `json:"name" jsonschema:"Such as Breakfast."`
	RecipeName   string   `json:"recipeName"`
	Time         string   `json:"time,omitempty" jsonschema:"Free text, such as 07:30."`
	Ingredients  []string `json:"ingredients,omitempty" jsonschema:"Each with its amount."`
	Instructions string   `json:"instructions,omitempty"`
	Calories     *int     `json:"calories,omitempty" jsonschema:"In kcal."`
	ProteinGrams *float64 `json:"proteinGrams,omitempty"`
	CarbsGrams   *float64 `json:"carbsGrams,omitempty"`
	FatGrams     *float64 `json:"fatGrams,omitempty"`
}

func (m meal) draft() gymtimer.Meal {
	return gymtimer.Meal{
		Name: m.Name, Recipe: m.RecipeName, Time: m.Time, Ingredients: m.Ingredients, Instructions: m.Instructions,
		EnergyKcal: m.Calories, ProteinG: m.ProteinGrams, CarbsG: m.CarbsGrams, FatG: m.FatGrams,
	}
}

type mealResult struct {
	meal
	UnreadableFields []string `json:"unreadableFields,omitempty"`
}

func mealOf(m gymtimer.Meal) mealResult {
	return mealResult{meal{m.Name, m.Recipe, m.Time, m.Ingredients, m.Instructions, m.EnergyKcal, tools.Round(m.ProteinG, 1), tools.Round(m.CarbsG, 1), tools.Round(m.FatG, 1)}, m.Unread}
}

// totals are a whole day's. Each is null unless every meal has it.
type totals struct {
	Calories     *float64 `json:"calories"`
	ProteinGrams *float64 `json:"proteinGrams"`
	CarbsGrams   *float64 `json:"carbsGrams"`
	FatGrams     *float64 `json:"fatGrams"`
}

type dayHeading struct {
	DayIndex  int    `json:"dayIndex"`
	Weekday   string `json:"weekday"`
	Title     string `json:"title"`
	Notes     string `json:"notes,omitempty"`
	MealCount int    `json:"mealCount"`
	Totals    totals `json:"totals"`
}

func dayHeadingOf(d gymtimer.Day) dayHeading {
	sum := strength.IntakeOf(d)
	return dayHeading{d.Index, strength.Weekday(d).String(), d.Title, d.Notes, len(d.Meals),
		totals{sum.EnergyKcal, tools.Round(sum.ProteinG, 1), tools.Round(sum.CarbsG, 1), tools.Round(sum.FatG, 1)}}
}

type dayResult struct {
	dayHeading
	Meals []mealResult `json:"meals"`
}

type planHeading struct {
	ID                 string  `json:"id"`
	Name               string  `json:"name"`
	StartDate          *string `json:"startDate"`
	CreatedDate        *string `json:"createdDate"`
	Notes              string  `json:"notes,omitempty"`
	AIGenerationPrompt string  `json:"aiGenerationPrompt,omitempty"`
	DayCount           int     `json:"dayCount"`
	MealCount          int     `json:"mealCount"`
}

func planHeadingOf(p gymtimer.Plan, zone *time.Location) planHeading {
	heading := planHeading{p.ID, p.Name, instant(p.Start, zone), instant(p.Created, zone), p.Notes, p.Prompt, len(p.Days), 0}
	for _, day := range p.Days {
		heading.MealCount += len(day.Meals)
	}
	return heading
}

type planResult struct {
	planHeading
	Days []dayResult `json:"days"`
}

type planInput struct {
	Cursor string `json:"cursor,omitempty" jsonschema:"The next_cursor of the last page. A day's meals may go on in the next."`
}

type activePlanResult struct {
	Plan       *planResult `json:"plan"`
	NextCursor string      `json:"next_cursor,omitempty"`
}

// course is what a plan is paged by: one meal of a day, or none of a day without any.
type course struct {
	day   *gymtimer.Day
	meals []gymtimer.Meal
	ref   string
}

func coursesOf(plan gymtimer.Plan) (courses []course) {
	for _, day := range plan.Days {
		if len(day.Meals) == 0 {
			courses = append(courses, course{&day, nil, day.Ref})
		}
		for i, meal := range day.Meals {
			courses = append(courses, course{&day, day.Meals[i : i+1], meal.Ref})
		}
	}
	return courses
}

func (t toolset) getNutritionPlan() tools.Tool {
	return tools.Declare(readsApp("get_nutrition_plan", "Get the nutrition plan",
		"GymTimer's active nutrition plan with its days, meals and daily totals, or null. dayIndex 0 is Monday.",
	), func(ctx context.Context, call tools.Call, in planInput) (activePlanResult, error) {
		library, err := t.library(ctx, call)
		if err != nil || library.ActivePlan() == nil {
			return activePlanResult{}, err
		}
		plan := *library.ActivePlan()
		// A plan is one thing, so it gets all the room that there is.
		return page(paging{Cursor: in.Cursor}, tools.MaxBytes, coursesOf(plan), func(c course) string { return c.ref }, func(courses []course, tail more) activePlanResult {
			days := []dayResult{}
			for i, c := range courses {
				if i == 0 || c.day != courses[i-1].day {
					days = append(days, dayResult{dayHeadingOf(*c.day), []mealResult{}})
				}
				days[len(days)-1].Meals = append(days[len(days)-1].Meals, each(c.meals, mealOf)...)
			}
			return activePlanResult{&planResult{planHeadingOf(plan, call.User.Zone()), days}, tail.NextCursor}
		})
	})
}
