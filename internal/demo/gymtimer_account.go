package demo

import (
	"fmt"
	"time"

	"github.com/musette/musette/internal/demo/athlete"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider/gymtimer/cloudkitsim"
)

// gymLibrary is all of the athlete's GymTimer but the sessions. Weights are in kg.
func gymLibrary(a *athlete.Athlete) []cloudkitsim.Seed {
	first, monday := a.First.Midnight(a.Home), athlete.Week(a.Today).From.Midnight(a.Home)
	seeds := []cloudkitsim.Seed{
		cloudkitsim.Cycle{ID: "cycle", Name: "Strength for endurance", Phase: "strength", Start: monday.AddDate(0, 0, -28), End: monday.AddDate(0, 0, 28)},
		cloudkitsim.Preferences{
			Goal: "endurance", ExperienceLevel: "intermediate", Equipment: []string{"barbell", "bench", "machine", "pullUpBar"},
			DaysPerWeek: 2, SessionDuration: 45 * time.Minute, Age: 37, HeightCm: athlete.HeightCm, WeightKg: 73,
			Calories: 2900, ProteinG: 150, CarbsG: 380, FatG: 85, FoodPreferences: "Quick to cook on weekdays",
		},
		nutritionPlan(monday),
	}
	for _, routine := range athlete.Routines() {
		template := cloudkitsim.Template{ID: fitness.Slug(routine.Name), Name: routine.Name, CycleID: "cycle", Created: first, Duration: 40 * time.Minute}
		for _, e := range routine.Exercises {
			seeds = append(seeds, cloudkitsim.Exercise{ID: fitness.Slug(e.Name), Name: e.Name, Muscles: e.Muscles, Equipment: e.Equipment, Created: first})
			template.Slots = append(template.Slots, cloudkitsim.Slot{ExerciseID: fitness.Slug(e.Name), Sets: e.Sets, Reps: e.Reps, RestSeconds: e.RestS, Weight: e.WeightKg})
		}
		seeds = append(seeds, template)
	}
	return seeds
}

func nutritionPlan(monday time.Time) cloudkitsim.NutritionPlan {
	meal := func(name, at, recipe string, protein, carbs, fat float64, ingredients ...string) cloudkitsim.Meal {
		return cloudkitsim.Meal{
			Name: name, Time: at, Recipe: recipe, Ingredients: ingredients,
			ProteinG: protein, CarbsG: carbs, FatG: fat, Calories: int(4*protein + 4*carbs + 9*fat),
		}
	}
	breakfast := meal("Breakfast", "06:50", "Porridge with skyr", 38, 105, 18, "110 g oats", "200 g skyr", "1 banana", "15 g walnuts")
	lunch := meal("Lunch", "12:30", "Rice bowl with chicken", 52, 110, 24, "130 g rice", "170 g chicken breast", "200 g broccoli", "1 tbsp olive oil")
	snack := meal("Snack", "16:00", "Bread with honey", 12, 70, 5, "3 slices of rye bread", "25 g honey")
	dinners := []cloudkitsim.Meal{
		meal("Dinner", "19:30", "Salmon with potatoes", 46, 85, 34, "180 g salmon", "450 g potatoes", "150 g spinach"),
		meal("Dinner", "19:30", "Pasta with lentils", 44, 125, 26, "130 g pasta", "70 g red lentils", "300 g tomatoes", "30 g parmesan"),
	}
	plan := cloudkitsim.NutritionPlan{ID: "nutrition", Name: "Build week", Start: monday, Created: monday}
	for i, title := range []string{"Rest", "Bike intervals", "Swim and easy run", "Run intervals", "Easy ride and strength", "Long ride", "Long run"} {
		day := cloudkitsim.NutritionDay{Index: i, Title: title, Meals: []cloudkitsim.Meal{breakfast, lunch, snack, dinners[i%2]}}
		if i == 0 {
			day.Meals = []cloudkitsim.Meal{breakfast, lunch, dinners[0]}
		}
		plan.Days = append(plan.Days, day)
	}
	return plan
}

// gymSession is a strength workout as it was logged, begun just after the watch.
func gymSession(w athlete.Workout) cloudkitsim.Session {
	const lateS = 20
	leg := w.Legs[0]
	session := cloudkitsim.Session{
		ID: fmt.Sprint("session-", w.ID), TemplateID: fitness.Slug(w.Name), TemplateName: w.Name,
		Start: leg.Start.Add(seconds(lateS)), Duration: seconds(leg.ElapsedS - lateS), Difficulty: 3,
	}
	for i, set := range leg.Sets {
		if i == 0 || set.Exercise != leg.Sets[i-1].Exercise {
			session.Exercises = append(session.Exercises, cloudkitsim.Performed{ExerciseID: fitness.Slug(set.Exercise), Name: set.Exercise})
		}
		last := &session.Exercises[len(session.Exercises)-1]
		last.Sets = append(last.Sets, cloudkitsim.Set{Reps: set.Reps, Weight: set.WeightKg, RPE: float64(set.RPE)})
	}
	return session
}
