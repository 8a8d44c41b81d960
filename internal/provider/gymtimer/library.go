package gymtimer

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Library is all of the app's data but the history. Weights are in kg. In each
// type, Ref is the record name and ID the app's own id; a zero time is unknown.
type Library struct {
	// Exercises and Templates are by name, Cycles by start and Plans by creation.
	Exercises []Exercise
	Templates []Template
	Cycles    []Cycle
	Plans     []Plan
	// Preferences is nil if the athlete has saved none.
	Preferences *Preferences
}

// ActivePlan is the plan that the app shows, or nil.
func (l Library) ActivePlan() *Plan {
	if len(l.Plans) == 0 {
		return nil
	}
	return &l.Plans[len(l.Plans)-1]
}

// Exercise is an entry of the exercise library.
type Exercise struct {
	Ref, ID, Name, Notes string
	Muscles              []Muscle
	Equipment            []Equipment
	// Category and MovementPattern are never written.
	Category, MovementPattern string
	HasPhoto                  bool
}

// Template is a planned workout.
type Template struct {
	Ref, ID, Name, CycleRef string
	Created                 time.Time
	DurationS               *float64
	Archived                bool
	Slots                   []Slot
}

// Slot is an exercise of a Template.
type Slot struct {
	Ref, ExerciseRef string
	// ExerciseName is UnknownExercise if that has been deleted.
	ExerciseName       string
	Sets, Reps, RestS  *int
	RepsPerSet         []int
	Cadence, Intensity string
	WeightKg           *float64
	// Superset is shared by slots that are done without a rest between; 0 for none.
	Superset int
}

// Cycle is a training block, which templates belong to.
type Cycle struct {
	Ref, ID, Name, Notes, Phase string
	Start, End                  time.Time
}

// Preferences are the athlete's profile, which only the app can change.
type Preferences struct {
	Goal, ExperienceLevel, Injuries               string
	Equipment                                     []Equipment
	DietaryRestrictions                           []string
	DaysPerWeek, Age                              *int
	SessionS, HeightCm, WeightKg                  *float64
	EnergyKcal, ProteinG, CarbsG, FatG            *float64
	Sex, BodyType, FatDistribution                string
	ActivityLevel, FoodPreferences, NutritionGoal string
	// Unread names the app's fields that are set and could not be read. One may hold allergies.
	Unread []string
}

// Plan is a week of meals.
type Plan struct {
	Ref, ID, Name, Notes, Prompt string
	Start, Created               time.Time
	Days                         []Day
}

// Day is a day of a Plan. Index is 0 for Monday.
type Day struct {
	Ref, Title, Notes string
	Index             int
	Meals             []Meal
}

// Meal is a meal of a Day.
type Meal struct {
	Ref, Name, Recipe, Time, Instructions string
	Ingredients                           []string
	EnergyKcal                            *int
	ProteinG, CarbsG, FatG                *float64
	// Unread is as in Preferences.
	Unread []string
}

// ReadLibrary reads the document of LibraryKind.
func ReadLibrary(content []byte) (Library, error) {
	d, err := decode[document](content)
	return d.library(), err
}

func (d document) library() Library {
	var l Library
	family, names := familyOf(d.Records), map[string]string{}
	for _, r := range family.of(exerciseEntity, "") {
		names[r.Name] = r.line("name")
		l.Exercises = append(l.Exercises, Exercise{
			Ref: r.Name, ID: r.id(), Name: r.line("name"), Notes: r.text("notes"),
			Muscles: ParseMuscles(r.lines("muscleGroups")), Equipment: ParseEquipment(r.lines("equipment")),
			Category: r.Texts["category"], MovementPattern: r.Texts["movementPattern"],
			HasPhoto: slices.Contains(r.Opaque, photoField) || slices.Contains(r.Opaque, photoField+assetSuffix),
		})
	}
	for _, r := range family.of(templateEntity, "") {
		l.Templates = append(l.Templates, Template{
			Ref: r.Name, ID: r.id(), Name: r.line("name"), CycleRef: r.Texts["periodizationCycle"], Created: r.instant("createdDate"),
			DurationS: r.positive("estimatedDuration", maxSeconds), Archived: r.Numbers["isArchived"] != 0, Slots: d.slots(family.of(slotEntity, r.Name), names),
		})
	}
	for _, r := range family.of(cycleEntity, "") {
		l.Cycles = append(l.Cycles, Cycle{r.Name, r.id(), r.line("name"), r.text("notes"), r.Texts["phase"], r.instant("startDate"), r.instant("endDate")})
	}
	for _, r := range family.of(planEntity, "") {
		l.Plans = append(l.Plans, planOf(r, family))
	}
	l.Preferences = preferencesOf(family.of(preferencesEntity, ""))
	slices.SortStableFunc(l.Exercises, func(a, b Exercise) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	slices.SortStableFunc(l.Templates, func(a, b Template) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	return l
}

func (d document) slots(records []record, names map[string]string) (slots []Slot) {
	supersets := map[string]int{"": 0}
	for _, r := range records {
		superset := r.Texts["supersetID"]
		if _, numbered := supersets[superset]; !numbered {
			supersets[superset] = len(supersets)
		}
		slots = append(slots, Slot{
			Ref: r.Name, ExerciseRef: r.Texts["exercise"], ExerciseName: cmp.Or(names[r.Texts["exercise"]], UnknownExercise),
			Sets: whole(r.positive("targetSets", maxReps)), Reps: whole(r.positive("targetReps", maxReps)), RestS: whole(r.number("restSeconds", maxSeconds)),
			RepsPerSet: r.RepsPerSet, Cadence: r.line("cadence"), Intensity: r.line("intensity"),
			WeightKg: d.Unit.toKg(r.positive("targetWeight", maxWeight)), Superset: supersets[superset],
		})
	}
	return slots
}

// maxAmount is the largest believable figure of a meal or a day's target.
const maxAmount = 20_000

func planOf(r record, family family) Plan {
	plan := Plan{
		Ref: r.Name, ID: r.id(), Name: r.line("name"), Notes: r.text("notes"), Prompt: r.text("aiGenerationPrompt"),
		Start: r.instant("startDate"), Created: r.instant("createdDate"),
	}
	for _, d := range family.of(dayEntity, r.Name) {
		day := Day{Ref: d.Name, Title: d.line("title"), Notes: d.text("notes"), Index: int(d.Numbers["dayIndex"])}
		for _, m := range family.of(mealEntity, d.Name) {
			day.Meals = append(day.Meals, Meal{
				Ref: m.Name, Name: m.line("name"), Recipe: m.line("recipeName"), Time: m.line("time"), Instructions: m.text("instructions"),
				Ingredients: m.lines("ingredients"), EnergyKcal: whole(m.positive("calories", maxAmount)), Unread: m.unread(),
				ProteinG: m.number("proteinGrams", maxAmount), CarbsG: m.number("carbsGrams", maxAmount), FatG: m.number("fatGrams", maxAmount),
			})
		}
		plan.Days = append(plan.Days, day)
	}
	return plan
}

// preferencesOf reads the fullest record. Each of the athlete's devices may have made
// one, so restrictions and injuries come from all, lest an allergy be missed.
func preferencesOf(records []record) *Preferences {
	if len(records) == 0 {
		return nil
	}
	r := slices.MaxFunc(records, func(a, b record) int { return len(a.Texts) + len(a.Numbers) - len(b.Texts) - len(b.Numbers) })
	p := &Preferences{
		Goal: r.Texts["goal"], ExperienceLevel: r.Texts["experienceLevel"], Equipment: ParseEquipment(r.lines("availableEquipment")),
		DaysPerWeek: whole(r.positive("daysPerWeek", 7)), Age: whole(r.positive("age", 150)),
		SessionS: r.positive("sessionDuration", maxSeconds), HeightCm: r.positive("heightCm", 300), WeightKg: r.positive("weightKg", 700),
		EnergyKcal: r.positive("dailyCalorieTarget", maxAmount), ProteinG: r.positive("proteinTargetGrams", maxAmount),
		CarbsG: r.positive("carbTargetGrams", maxAmount), FatG: r.positive("fatTargetGrams", maxAmount),
		Sex: r.line("biologicalSex"), BodyType: r.line("bodyType"), FatDistribution: r.line("fatDistribution"),
		ActivityLevel: r.line("activityLevel"), FoodPreferences: r.text("foodPreferences"), NutritionGoal: r.line("nutritionGoal"),
	}
	var injuries []string
	for _, r := range records {
		p.DietaryRestrictions, p.Unread = union(p.DietaryRestrictions, r.lines("dietaryRestrictions")...), union(p.Unread, r.unread()...)
		injuries = union(injuries, r.text("injuriesOrLimitations"))
	}
	p.Injuries = strings.Join(injuries, "\n")
	return p
}

func union(list []string, more ...string) []string {
	for _, item := range more {
		if item != "" && !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
