package strength

import (
	"cmp"
	"context"
	"slices"

	"github.com/musette/musette/internal/provider/gymtimer"
	"github.com/musette/musette/internal/tools"
)

type preferencesResult struct {
	// Saved is false if the athlete has no profile in the app.
	Saved                  bool                 `json:"saved"`
	Goal                   *string              `json:"goal"`
	ExperienceLevel        *string              `json:"experienceLevel"`
	DaysPerWeek            *int                 `json:"daysPerWeek"`
	SessionDurationMinutes *float64             `json:"sessionDurationMinutes"`
	AvailableEquipment     []gymtimer.Equipment `json:"availableEquipment"`
	InjuriesOrLimitations  *string              `json:"injuriesOrLimitations"`
	HeightCm               *float64             `json:"heightCm"`
	WeightKg               *float64             `json:"weightKg"`
	Age                    *int                 `json:"age"`
	BiologicalSex          *string              `json:"biologicalSex"`
	BodyType               *string              `json:"bodyType"`
	FatDistribution        *string              `json:"fatDistribution"`
	ActivityLevel          *string              `json:"activityLevel"`
	NutritionGoal          *string              `json:"nutritionGoal"`
	// DietaryRestrictions is null where they are not known, and empty where there are none.
	DietaryRestrictions []string `json:"dietaryRestrictions"`
	FoodPreferences     *string  `json:"foodPreferences"`
	DailyCalorieTarget  *float64 `json:"dailyCalorieTarget"`
	ProteinTargetGrams  *float64 `json:"proteinTargetGrams"`
	CarbTargetGrams     *float64 `json:"carbTargetGrams"`
	FatTargetGrams      *float64 `json:"fatTargetGrams"`
	UnreadableFields    []string `json:"unreadableFields,omitempty"`
	Note                string   `json:"note,omitempty"`
}

func (t toolset) getTrainingPreferences() tools.Tool {
	return tools.Declare(readsApp("get_training_preferences", "Get training preferences",
		"The athlete's profile in GymTimer: goal, days, equipment, injuries, diet and targets. Read it before planning. Only the app can change it.",
	), func(ctx context.Context, call tools.Call, _ struct{}) (preferencesResult, error) {
		library, err := t.library(ctx, call)
		p := cmp.Or(library.Preferences, &gymtimer.Preferences{})
		result := preferencesResult{
			Saved: library.Preferences != nil, Goal: orNull(p.Goal), ExperienceLevel: orNull(p.ExperienceLevel), DaysPerWeek: p.DaysPerWeek,
			SessionDurationMinutes: minutes(p.SessionS), AvailableEquipment: p.Equipment, InjuriesOrLimitations: orNull(p.Injuries),
			HeightCm: tools.Round(p.HeightCm, 1), WeightKg: tools.Round(p.WeightKg, 1), Age: p.Age, BiologicalSex: orNull(p.Sex), BodyType: orNull(p.BodyType),
			FatDistribution: orNull(p.FatDistribution), ActivityLevel: orNull(p.ActivityLevel), NutritionGoal: orNull(p.NutritionGoal),
			DietaryRestrictions: p.DietaryRestrictions, FoodPreferences: orNull(p.FoodPreferences), DailyCalorieTarget: tools.Round(p.EnergyKcal, 0),
			ProteinTargetGrams: tools.Round(p.ProteinG, 0), CarbTargetGrams: tools.Round(p.CarbsG, 0), FatTargetGrams: tools.Round(p.FatG, 0), UnreadableFields: p.Unread,
		}
		switch {
		case !result.Saved:
			result.Note = "No profile is saved, so the app assumes: goal general, beginner, 3 days a week, 45 minutes. Ask the athlete, also about injuries and allergies."
		case len(p.Unread) > 0:
			result.Note = "The unreadable fields are set in the app, but Musette cannot decode them. Ask the athlete what they say."
		}
		if result.Saved && !slices.Contains(p.Unread, "dietaryRestrictions") {
			result.DietaryRestrictions = orEmpty(p.DietaryRestrictions)
		}
		return result, err
	})
}
