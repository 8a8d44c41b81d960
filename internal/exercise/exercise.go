// Package exercise is the library of exercises, and the rules that make a
// strength session of them. It does no I/O.
package exercise

import (
	_ "embed" // for the library
	"slices"
	"strings"
	"sync"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider/gymtimer"
	"github.com/musette/musette/internal/strength"
	"github.com/musette/musette/internal/workout"
)

// Muscle is a group that the lifting history knows.
type Muscle = gymtimer.Muscle

// Equipment is a kind that the lifting history knows.
type Equipment = gymtimer.Equipment

// Exercise is one movement.
type Exercise struct {
	Name string `json:"name"`
	// Category is its family, whose members can stand in for each other.
	Category  string   `json:"category"`
	Primary   []Muscle `json:"primary_muscles"`
	Secondary []Muscle `json:"secondary_muscles,omitempty"`
	// Equipment is all needed.
	Equipment []Equipment      `json:"equipment,omitempty"`
	Protects  []workout.Region `json:"injury_prevention,omitempty"`
	Cues      string           `json:"cues,omitempty"`
	EachSide  bool             `json:"each_side,omitempty"`
	// Own marks one that was added for this athlete.
	Own bool `json:"own,omitempty"`
}

// Works reports whether it uses a muscle at all.
func (e Exercise) Works(m Muscle) bool {
	return slices.Contains(e.Primary, m) || slices.Contains(e.Secondary, m)
}

// Library is a list of exercises.
type Library []Exercise

//go:embed library.txt
var table string

var builtIn = sync.OnceValue(func() (all Library) {
	for line := range strings.Lines(table) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		cells := strings.Split(line, "|")
		e := Exercise{
			Category: strings.TrimSpace(cells[1]), Primary: listOf[Muscle](cells[2]), Secondary: listOf[Muscle](cells[3]),
			Equipment: listOf[Equipment](cells[4]), Protects: listOf[workout.Region](cells[5]), Cues: strings.TrimSpace(cells[6]),
		}
		if e.Name, e.EachSide = strings.CutSuffix(strings.TrimSpace(cells[0]), "*"); e.Primary == nil {
			e.Primary = strength.MusclesOf(e.Name)
		}
		all = append(all, e)
	}
	return all
})

func listOf[T ~string](cell string) (list []T) {
	for word := range strings.FieldsSeq(cell) {
		list = append(list, T(word))
	}
	return list
}

// With returns the built-in exercises and then an athlete's own. Their lists are shared, and must not be changed.
func With(own ...Exercise) Library { return slices.Concat(builtIn(), own) }

// Where keeps those that pass a test.
func (l Library) Where(test func(Exercise) bool) Library {
	return slices.DeleteFunc(slices.Clone(l), func(e Exercise) bool { return !test(e) })
}

// Find returns the exercise that a whole name stands for, however a source spells it.
func (l Library) Find(name string) (Exercise, bool) {
	key := strength.Key(name)
	if i := slices.IndexFunc(l, func(e Exercise) bool { return strength.Key(e.Name) == key }); i >= 0 {
		return l[i], true
	}
	return Exercise{}, false
}

// Like lists those whose names have the text, or all its words.
func (l Library) Like(text string) Library {
	return l.Where(func(e Exercise) bool { return strength.Resembles(e.Name, text) })
}

// Names lists the names.
func (l Library) Names() (names []string) {
	for _, e := range l {
		names = append(names, e.Name)
	}
	return names
}

// Categories lists the categories, in alphabetical order.
func (l Library) Categories() (all []string) {
	for _, e := range l {
		all = append(all, e.Category)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// CategoryOf gives that of a listed exercise, or else the one that its name ends in, as in "Zercher squat". It may be empty.
func (l Library) CategoryOf(name string) (found string) {
	if e, listed := l.Find(name); listed {
		return e.Category
	}
	key := " " + strength.Key(name)
	for _, category := range l.Categories() {
		if strings.HasSuffix(key, " "+strength.Key(category)) && len(category) > len(found) {
			found = category
		}
	}
	return found
}

// ParseMuscles reads names of muscles; its error is about field.
func ParseMuscles(field string, words []string) ([]Muscle, error) {
	return checked(field, gymtimer.ParseMuscles(words), gymtimer.Muscles())
}

// ParseEquipment is ParseMuscles for equipment. Body weight needs none, and is left out.
func ParseEquipment(field string, words []string) ([]Equipment, error) {
	all, err := checked(field, gymtimer.ParseEquipment(words), gymtimer.AllEquipment())
	return slices.DeleteFunc(all, func(e Equipment) bool { return e == "bodyweight" }), err
}

// ParseRegions is ParseMuscles for regions of the body.
func ParseRegions(field string, words []string) (regions []workout.Region, err error) {
	for _, word := range words {
		region := workout.RegionOf(word)
		if region == workout.OtherRegion {
			region = workout.Region(word)
		}
		if !slices.Contains(regions, region) {
			regions = append(regions, region)
		}
	}
	return checked(field, regions, workout.Regions())
}

func checked[T ~string](field string, values, known []T) ([]T, error) {
	for _, value := range values {
		if !slices.Contains(known, value) {
			return nil, fitness.FieldErrorf(field, "%s cannot be %q. It takes: %v.", field, fitness.CleanLine(string(value), 40), known)
		}
	}
	return values, nil
}

// EquipmentIn finds what a free description such as "dumbbells and a pull-up bar" offers. A gym has everything.
func EquipmentIn(text string) (found []Equipment, understood bool) {
	slug := fitness.Slug(text)
	if slices.Contains([]string{"gym", "full_gym", "commercial_gym", "gym_membership", "gym_access", "all"}, slug) {
		return gymtimer.AllEquipment(), true
	}
	slug = strings.NewReplacer("_", "", "suspension", "trx").Replace(slug)
	for _, e := range gymtimer.AllEquipment() {
		if e != "other" && strings.Contains(slug, strings.ToLower(string(e))) {
			found = append(found, e)
		}
	}
	return found, found != nil || slug == "none" || slug == "home" || slug == "minimal"
}

// MusclesAt gives the muscles whose work loads a region.
func MusclesAt(region workout.Region) []Muscle {
	return listOf[Muscle](map[workout.Region]string{
		"foot": "calves", "ankle": "calves", "calf": "calves", "shin": "calves", "knee": "quads", "thigh": "quads hamstrings", "hip": "glutes",
		"back": "back", "neck": "shoulders", "shoulder": "shoulders chest", "chest": "chest", "elbow": "biceps triceps forearms", "wrist": "forearms",
	}[region])
}
