package gymtimer

import (
	"slices"
	"strings"
)

// Muscle is one of the app's muscle groups.
type Muscle string

// The muscle groups. Any other value in a record crashes the app.
const (
	Chest      Muscle = "chest"
	Back       Muscle = "back"
	Shoulders  Muscle = "shoulders"
	Biceps     Muscle = "biceps"
	Triceps    Muscle = "triceps"
	Forearms   Muscle = "forearms"
	Abs        Muscle = "abs"
	Quads      Muscle = "quads"
	Hamstrings Muscle = "hamstrings"
	Glutes     Muscle = "glutes"
	Calves     Muscle = "calves"
	FullBody   Muscle = "fullBody"
	Cardio     Muscle = "cardio"
)

// Muscles lists them all.
func Muscles() []Muscle {
	return []Muscle{Chest, Back, Shoulders, Biceps, Triceps, Forearms, Abs, Quads, Hamstrings, Glutes, Calves, FullBody, Cardio}
}

// Equipment is one of the app's kinds of equipment.
type Equipment string

// AllEquipment lists the kinds. Any other value in a record crashes the app.
func AllEquipment() []Equipment {
	return []Equipment{"barbell", "dumbbell", "kettlebell", "machine", "cable", "bodyweight", "band", "bench", "pullUpBar", "trx", "other"}
}

// ParseMuscles turns usual spellings into the app's values, each once. A word that
// is none of them stays as it is.
func ParseMuscles(words []string) []Muscle {
	return parseAll(words, Muscles(), map[string]Muscle{"core": Abs, "abdominal": Abs, "leg": Quads, "quadricep": Quads, "hip": Glutes, "calf": Calves})
}

// ParseEquipment is ParseMuscles for equipment.
func ParseEquipment(words []string) []Equipment {
	return parseAll(words, AllEquipment(), map[string]Equipment{"none": "bodyweight", "benche": "bench", "suspensiontrainer": "trx", "trxstrap": "trx"})
}

func parseAll[Value ~string](words []string, values []Value, aliases map[string]Value) (parsed []Value) {
	fold := func(word string) string {
		return strings.TrimSuffix(strings.ToLower(strings.Join(strings.FieldsFunc(word, func(r rune) bool { return r == ' ' || r == '-' || r == '_' }), "")), "s")
	}
	for _, value := range values {
		aliases[fold(string(value))] = value
	}
	for _, word := range words {
		value, known := aliases[fold(word)]
		if !known {
			value = Value(word)
		}
		if !slices.Contains(parsed, value) {
			parsed = append(parsed, value)
		}
	}
	return parsed
}

// choicesOf lists the values of a single enum.
func choicesOf(field string) []string {
	return strings.Fields(map[string]string{
		"category":        "compound isolation",
		"movementPattern": "push pull squat hinge carry rotation isometric",
		"goal":            "strength hypertrophy endurance general",
		"experienceLevel": "beginner intermediate advanced",
		"phase":           "hypertrophy strength deload endurance",
	}[field])
}
