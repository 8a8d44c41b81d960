package gymtimer

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/musette/musette/internal/fitness"
)

// value is a field to write, in the app's exact encoding. There is no way to make
// one of a single enum, whose encoding could only be guessed.
type value struct {
	wireValue
	// problem completes "The field ..." if the app could not take the value.
	problem string
}

// fields are named without the prefix.
type fields map[string]value

func encode(wireType string, content any) value {
	text, err := json.Marshal(content)
	return value{wireValue: wireValue{text, wireType}}.unless(err != nil, "is not a number")
}

func (v value) unless(wrong bool, format string, args ...any) value {
	if wrong && v.problem == "" {
		v.problem = fmt.Sprintf(format, args...)
	}
	return v
}

func (v value) required() value { return v.unless(v.isNull(), "must not be empty") }

// plain is text of Musette's own making, such as a record name. Empty is null.
func plain(text string) value {
	if text == "" {
		return encode("STRING", nil)
	}
	return encode("STRING", text)
}

func line(text string) value {
	text = fitness.CleanLine(text, fitness.MaxName+1)
	return plain(text).unless(utf8.RuneCountInString(text) > fitness.MaxName, "must be at most %d characters", fitness.MaxName)
}

func paragraph(text string) value {
	text = fitness.CleanText(text, fitness.MaxNotes+1)
	return plain(text).unless(utf8.RuneCountInString(text) > fitness.MaxNotes, "must be at most %d characters", fitness.MaxNotes)
}

func integer(n *int, least, most int) value {
	return encode("INT64", n).unless(n != nil && (*n < least || *n > most), "must be from %d to %d", least, most)
}

func grams(n *float64) value {
	return encode("DOUBLE", n).unless(n != nil && (*n < 0 || *n > maxAmount), "must be from 0 to %d", maxAmount)
}

func timestamp(t time.Time) value {
	if t.IsZero() {
		return encode("TIMESTAMP", nil)
	}
	return encode("TIMESTAMP", t.UnixMilli()).unless(t.Year() < 1971 || t.Year() > 2199, "must be in the years 1971 to 2199")
}

// enums is a list of enum values, which is JSON inside bytes.
func enums[Value ~string](list, known []Value) value {
	content, err := json.Marshal(append([]Value{}, list...))
	v := encode("BYTES", content).unless(err != nil, "cannot be encoded")
	for _, item := range list {
		v = v.unless(!slices.Contains(known, item), "has %q, which GymTimer does not know. Use: %s", fitness.CleanLine(string(item), 40), Join(known))
	}
	return v
}

// Join lists enum values for a message.
func Join[Value ~string](values []Value) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(values), "[]"), " ", ", ")
}

// archived is a list of numbers or of text, which is a keyed archive. Empty is null.
func archived[Item int | string](items []Item) value {
	if len(items) == 0 {
		return encode("BYTES", nil)
	}
	content, err := archive(items)
	return encode("BYTES", content).unless(err != nil, "cannot be encoded")
}

// newUUID returns a random one in upper case, as the app writes them.
func newUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // it never fails
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%X-%X-%X-%X-%X", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// The most that one write may hold.
const (
	MaxSlots       = 60
	MaxMeals       = 30
	maxSets        = 100
	maxTargetReps  = 1000
	maxIngredients = 60
)

func (e Exercise) fields() fields {
	return fields{"name": line(e.Name).required(), "muscleGroups": enums(e.Muscles, Muscles()), "equipment": enums(e.Equipment, AllEquipment())}
}

func (t Template) fields() fields {
	odd := t.DurationS != nil && (*t.DurationS <= 0 || *t.DurationS > 24*60*60)
	return fields{
		"name": line(t.Name).required(), "periodizationCycle": plain(t.CycleRef),
		"estimatedDuration": encode("DOUBLE", t.DurationS).unless(odd, "must be above 0 and at most 1440 minutes"),
	}
}

func (s Slot) fields(in unit) fields {
	const maxKg, maxRestS = 2000, 3600
	sets := *cmp.Or(s.Sets, new(0))
	return fields{
		"exercise": plain(s.ExerciseRef).required(), "cadence": line(s.Cadence), "intensity": line(s.Intensity),
		"targetSets": integer(s.Sets, 1, maxSets).required(), "targetReps": integer(s.Reps, 1, maxTargetReps).required(),
		"restSeconds":  integer(s.RestS, 1, maxRestS).required(),
		"targetWeight": encode("DOUBLE", in.fromKg(s.WeightKg)).unless(s.WeightKg != nil && (*s.WeightKg < 0.1 || *s.WeightKg > maxKg), "must be from 0.1 to %d kg, or be left out", maxKg),
		"targetRepsPerSet": archived(s.RepsPerSet).
			unless(len(s.RepsPerSet) > 0 && len(s.RepsPerSet) != sets, "must have one number for each of the %d sets", sets).
			unless(slices.ContainsFunc(s.RepsPerSet, func(n int) bool { return n < 1 || n > maxTargetReps }), "must have numbers from 1 to %d", maxTargetReps),
	}
}

func (c Cycle) fields() fields {
	return fields{
		"name": line(c.Name).required(), "notes": paragraph(c.Notes), "startDate": timestamp(c.Start).required(),
		"endDate": timestamp(c.End).unless(!c.End.IsZero() && c.End.Before(c.Start), "must not be before startDate"),
	}
}

func (p Plan) fields() fields {
	return fields{"name": line(p.Name).required(), "notes": paragraph(p.Notes), "aiGenerationPrompt": paragraph(p.Prompt), "startDate": timestamp(p.Start).required()}
}

func (d Day) fields() fields {
	return fields{"dayIndex": integer(&d.Index, 0, 6), "title": line(d.Title).required(), "notes": paragraph(d.Notes)}
}

func (m Meal) fields() fields {
	var ingredients []string
	odd := len(m.Ingredients) > maxIngredients
	for _, ingredient := range m.Ingredients {
		if ingredient = fitness.CleanLine(ingredient, fitness.MaxName+1); ingredient != "" {
			// The archive's own word for nil would make the app's list of text fail to load.
			odd = odd || line(ingredient).problem != "" || ingredient == "$null"
			ingredients = append(ingredients, ingredient)
		}
	}
	return fields{
		"name": line(m.Name).required(), "recipeName": line(m.Recipe).required(), "time": line(m.Time), "instructions": paragraph(m.Instructions),
		"ingredients": archived(ingredients).unless(odd, "must be at most %d foods of at most %d characters each", maxIngredients, fitness.MaxName),
		"calories":    integer(m.EnergyKcal, 1, maxAmount), "proteinGrams": grams(m.ProteinG), "carbsGrams": grams(m.CarbsG), "fatGrams": grams(m.FatG),
	}
}
