package cloudkitsim

import (
	"encoding/json"
	"fmt"
	"time"
)

// Seed is one thing of the app, with its parts. Its ID is its record name, and
// its parts are named ID/0, ID/0/1 and so on. A zero value is left out, and
// weights are in whatever unit the athlete uses.
type Seed interface {
	plant(put func(entity, name string, fields Fields))
}

// Save adds things, or replaces those with the same IDs.
func (a *Account) Save(seeds ...Seed) {
	a.locked(func(z *zone) {
		for _, seed := range seeds {
			root, replaces, planted := "", false, map[string]bool{}
			seed.plant(func(entity, name string, fields Fields) {
				if root == "" {
					root, replaces = name, z.current(name) != nil
				}
				planted[name] = true
				a.put(z, entity, name, fields)
			})
			if replaces {
				a.prune(z, root, planted)
			}
		}
	})
}

func given[T comparable](v T) any {
	if v == *new(T) {
		return nil
	}
	return v
}

func jsonList(items []string) []byte {
	data, _ := json.Marshal(append([]string{}, items...)) // text always encodes
	return data
}

func archive[Item int | string](items []Item) []byte {
	if len(items) == 0 {
		return nil
	}
	return Archive(items)
}

// single stands in for a single enum's archive, whose layout is not known.
func single(name string) []byte {
	if name == "" {
		return nil
	}
	return Archive([]string{name})
}

// Exercise is an entry of the library. Muscles and Equipment take the app's
// values, such as "chest" and "barbell".
type Exercise struct {
	ID, Name, Notes           string
	Muscles, Equipment        []string
	Category, MovementPattern string
	Created                   time.Time
	HasPhoto                  bool
}

func (e Exercise) plant(put func(string, string, Fields)) {
	fields := Fields{
		"name": e.Name, "notes": e.Notes, "muscleGroups": jsonList(e.Muscles), "equipment": jsonList(e.Equipment),
		"category": single(e.Category), "movementPattern": single(e.MovementPattern), "createdDate": e.Created,
	}
	if e.HasPhoto {
		fields["customPhotoData_ckAsset"] = asset{FileChecksum: "seeded", Size: 1, DownloadURL: "https://assets.invalid/${f}?s=" + canarySignature}
	}
	put("Exercise", e.ID, fields)
}

// Template is a planned workout.
type Template struct {
	ID, Name, CycleID string
	Created           time.Time
	Duration          time.Duration
	Archived          bool
	Slots             []Slot
}

// Slot is an exercise of a Template. Slots with one Superset above 0 are a superset.
type Slot struct {
	ExerciseID              string
	Sets, Reps, RestSeconds int
	RepsPerSet              []int
	Cadence, Intensity      string
	Weight                  float64
	Superset                int
}

func (t Template) plant(put func(string, string, Fields)) {
	fields := Fields{"name": t.Name, "createdDate": t.Created, "estimatedDuration": given(t.Duration.Seconds()), "periodizationCycle": t.CycleID, "isArchived": 0}
	if t.Archived {
		fields["isArchived"] = 1
	}
	put("WorkoutTemplate", t.ID, fields)
	for i, slot := range t.Slots {
		fields := Fields{
			"template": t.ID, "exercise": slot.ExerciseID, "orderIndex": i, "targetSets": slot.Sets, "targetReps": slot.Reps, "restSeconds": slot.RestSeconds,
			"targetRepsPerSet": archive(slot.RepsPerSet), "cadence": slot.Cadence, "intensity": slot.Intensity, "targetWeight": given(slot.Weight),
		}
		if slot.Superset > 0 {
			fields["supersetID"] = ID(fmt.Sprint(t.ID, " superset ", slot.Superset))
		}
		put("WorkoutExercise", fmt.Sprint(t.ID, "/", i), fields)
	}
}

// Session is a finished workout. Difficulty is from 1 to 5.
type Session struct {
	ID, TemplateID, TemplateName, Notes string
	Start                               time.Time
	Duration                            time.Duration
	AverageHeartRate                    float64
	Difficulty                          int
	Exercises                           []Performed
}

// Performed is an exercise of a Session. Name is the copy made at completion.
type Performed struct {
	ExerciseID, Name string
	Sets             []Set
}

// Set is one set of a Performed exercise.
type Set struct {
	Reps, ResistanceLevel int
	Weight, RPE           float64
}

func (s Session) plant(put func(string, string, Fields)) {
	fields := Fields{
		"startDate": s.Start, "totalDuration": given(s.Duration.Seconds()), "averageHeartRate": given(s.AverageHeartRate),
		"difficultyRating": given(s.Difficulty), "notes": s.Notes, "templateName": s.TemplateName, "template": s.TemplateID,
	}
	if s.Duration > 0 {
		fields["endDate"] = s.Start.Add(s.Duration)
	}
	put("WorkoutSession", s.ID, fields)
	for i, performed := range s.Exercises {
		name := fmt.Sprint(s.ID, "/", i)
		put("CompletedExercise", name, Fields{
			"session": s.ID, "exercise": performed.ExerciseID, "exerciseName": performed.Name, "orderCompleted": i,
			"completedAt": s.Start.Add(s.Duration * time.Duration(i+1) / time.Duration(len(s.Exercises))),
		})
		for j, set := range performed.Sets {
			put("CompletedSet", fmt.Sprint(name, "/", j), Fields{
				"completedExercise": name, "setNumber": j + 1, "repsCompleted": set.Reps,
				"weightUsed": given(set.Weight), "resistanceLevel": given(set.ResistanceLevel), "rpe": given(set.RPE),
			})
		}
	}
}

// Cycle is a training block, which templates name by CycleID.
type Cycle struct {
	ID, Name, Notes, Phase string
	Start, End             time.Time
}

func (c Cycle) plant(put func(string, string, Fields)) {
	put("PeriodicizationCycle", c.ID, Fields{"name": c.Name, "notes": c.Notes, "phase": single(c.Phase), "startDate": c.Start, "endDate": c.End})
}

// Preferences are the athlete's profile. Their ID is "preferences".
type Preferences struct {
	Goal, ExperienceLevel          string
	Equipment, DietaryRestrictions []string
	// ArchivedRestrictions stores DietaryRestrictions as a keyed archive, not as JSON.
	ArchivedRestrictions                          bool
	DaysPerWeek, Age, Calories                    int
	SessionDuration                               time.Duration
	HeightCm, WeightKg, ProteinG, CarbsG, FatG    float64
	Injuries, Sex, BodyType, FatDistribution      string
	ActivityLevel, FoodPreferences, NutritionGoal string
}

func (p Preferences) plant(put func(string, string, Fields)) {
	restrictions := jsonList(p.DietaryRestrictions)
	if p.ArchivedRestrictions {
		restrictions = Archive(p.DietaryRestrictions)
	}
	put("TrainingPreferences", "preferences", Fields{
		"goal": single(p.Goal), "experienceLevel": single(p.ExperienceLevel), "availableEquipment": jsonList(p.Equipment), "dietaryRestrictions": restrictions,
		"daysPerWeek": given(p.DaysPerWeek), "sessionDuration": given(p.SessionDuration.Seconds()), "heightCm": given(p.HeightCm), "weightKg": given(p.WeightKg),
		"age": given(p.Age), "dailyCalorieTarget": given(p.Calories), "proteinTargetGrams": given(p.ProteinG), "carbTargetGrams": given(p.CarbsG), "fatTargetGrams": given(p.FatG),
		"injuriesOrLimitations": p.Injuries, "biologicalSex": p.Sex, "bodyType": p.BodyType, "fatDistribution": p.FatDistribution,
		"activityLevel": p.ActivityLevel, "foodPreferences": p.FoodPreferences, "nutritionGoal": p.NutritionGoal,
	})
}

// NutritionPlan is a week of meals. The one created last is the active one.
type NutritionPlan struct {
	ID, Name, Notes, Prompt string
	Start, Created          time.Time
	Days                    []NutritionDay
}

// NutritionDay is a day of a plan. Index is 0 for Monday.
type NutritionDay struct {
	Index        int
	Title, Notes string
	Meals        []Meal
}

// Meal is a meal of a NutritionDay.
type Meal struct {
	Name, Recipe, Time, Instructions string
	Ingredients                      []string
	Calories                         int
	ProteinG, CarbsG, FatG           float64
}

func (p NutritionPlan) plant(put func(string, string, Fields)) {
	put("NutritionPlan", p.ID, Fields{"name": p.Name, "notes": p.Notes, "aiGenerationPrompt": p.Prompt, "startDate": p.Start, "createdDate": p.Created})
	for i, day := range p.Days {
		name := fmt.Sprint(p.ID, "/", i)
		put("NutritionDay", name, Fields{"plan": p.ID, "dayIndex": day.Index, "title": day.Title, "notes": day.Notes})
		for j, meal := range day.Meals {
			put("NutritionMeal", fmt.Sprint(name, "/", j), Fields{
				"day": name, "orderIndex": j, "name": meal.Name, "recipeName": meal.Recipe, "time": meal.Time, "instructions": meal.Instructions,
				"ingredients": archive(meal.Ingredients), "calories": given(meal.Calories),
				"proteinGrams": given(meal.ProteinG), "carbsGrams": given(meal.CarbsG), "fatGrams": given(meal.FatG),
			})
		}
	}
}
