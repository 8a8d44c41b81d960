package gymtimer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// entity is a type of record, without its prefix.
type entity string

const (
	exerciseEntity    entity = "Exercise"
	templateEntity    entity = "WorkoutTemplate"
	slotEntity        entity = "WorkoutExercise"
	cycleEntity       entity = "PeriodicizationCycle" // the app's own spelling
	preferencesEntity entity = "TrainingPreferences"
	planEntity        entity = "NutritionPlan"
	dayEntity         entity = "NutritionDay"
	mealEntity        entity = "NutritionMeal"
	sessionEntity     entity = "WorkoutSession"
	performedEntity   entity = "CompletedExercise"
	setEntity         entity = "CompletedSet"

	// prefix is what Core Data puts before each type and field.
	prefix      = "CD_"
	assetSuffix = "_ckAsset"
	photoField  = "customPhotoData"
)

func libraryEntities() []entity {
	return []entity{exerciseEntity, templateEntity, slotEntity, cycleEntity, preferencesEntity, planEntity, dayEntity, mealEntity}
}

func allEntities() []entity {
	return append(libraryEntities(), sessionEntity, performedEntity, setEntity)
}

// wireRecord is a record, a deletion or an error in a reply.
type wireRecord struct {
	complaint
	Name    string               `json:"recordName"`
	Type    string               `json:"recordType"`
	Tag     string               `json:"recordChangeTag"`
	Deleted bool                 `json:"deleted"`
	Fields  map[string]wireValue `json:"fields"`
}

type wireValue struct {
	Value json.RawMessage `json:"value"`
	Type  string          `json:"type"`
}

func (v wireValue) isNull() bool { return v.Value == nil || string(v.Value) == "null" }

// record is what is kept of one: the fields that Musette knows, decoded. All
// else, such as who wrote it and the addresses of assets, is dropped here.
type record struct {
	Name    string              `json:"name"`
	Entity  entity              `json:"entity"`
	Tag     string              `json:"tag"`
	Texts   map[string]string   `json:"texts,omitempty"`
	Numbers map[string]float64  `json:"numbers,omitempty"`
	Lists   map[string][]string `json:"lists,omitempty"`
	// RepsPerSet is the one list of numbers.
	RepsPerSet []int `json:"reps_per_set,omitempty"`
	// Opaque has the fields that are set but not read: photos, assets, and values that make no sense.
	Opaque []string `json:"opaque,omitempty"`
}

func (w wireRecord) record() record {
	return record{Name: w.Name, Entity: entity(strings.TrimPrefix(w.Type, prefix)), Tag: w.Tag}.with(w.Fields)
}

// with returns the record with some fields set or cleared.
func (r record) with(fields map[string]wireValue) record {
	next := record{r.Name, r.Entity, r.Tag, map[string]string{}, map[string]float64{}, map[string][]string{}, r.RepsPerSet, slices.Clone(r.Opaque)}
	maps.Copy(next.Texts, r.Texts)
	maps.Copy(next.Numbers, r.Numbers)
	maps.Copy(next.Lists, r.Lists)
	for field, v := range fields {
		name := strings.TrimPrefix(field, prefix)
		next.clear(name)
		if !v.isNull() && next.set(name, v) != nil {
			next.clear(name)
			next.Opaque = append(next.Opaque, name)
		}
	}
	slices.Sort(next.Opaque)
	return next
}

func (r *record) clear(name string) {
	delete(r.Texts, name)
	delete(r.Numbers, name)
	delete(r.Lists, name)
	if r.Opaque = slices.DeleteFunc(r.Opaque, func(n string) bool { return n == name }); name == "targetRepsPerSet" {
		r.RepsPerSet = nil
	}
}

var errOpaque = errors.New("the value is not read")

// set reads a field by its name, which means the same in every entity.
func (r *record) set(name string, v wireValue) (err error) {
	name, inAsset := strings.CutSuffix(name, assetSuffix)
	switch name {
	case "id", "name", "notes", "cadence", "intensity", "supersetID", "templateName", "exerciseName", "title", "recipeName", "time", "instructions",
		"aiGenerationPrompt", "injuriesOrLimitations", "biologicalSex", "bodyType", "fatDistribution", "activityLevel", "foodPreferences", "nutritionGoal",
		"template", "exercise", "periodizationCycle", "session", "completedExercise", "plan", "day":
		if inAsset || v.Type == "BYTES" {
			return errOpaque
		}
		r.Texts[name], err = decode[string](v.Value)
	case "createdDate", "startDate", "endDate", "completedAt", "estimatedDuration", "isArchived", "orderIndex", "targetSets", "targetReps", "restSeconds",
		"targetWeight", "totalDuration", "averageHeartRate", "difficultyRating", "orderCompleted", "setNumber", "repsCompleted", "weightUsed",
		"resistanceLevel", "rpe", "daysPerWeek", "sessionDuration", "heightCm", "weightKg", "age", "dailyCalorieTarget", "proteinTargetGrams",
		"carbTargetGrams", "fatTargetGrams", "dayIndex", "calories", "proteinGrams", "carbsGrams", "fatGrams":
		if inAsset {
			return errOpaque
		}
		r.Numbers[name], err = decode[float64](v.Value)
	case "muscleGroups", "equipment", "availableEquipment", "dietaryRestrictions", "ingredients":
		if inAsset {
			return errOpaque
		}
		r.Lists[name], err = decodeList[string](v)
	case "targetRepsPerSet":
		r.RepsPerSet, err = decodeList[int](v)
	case "category", "movementPattern", "goal", "experienceLevel", "phase":
		r.Texts[name], err = decodeChoice(v, choicesOf(name))
	case photoField:
		return errOpaque
	}
	return err
}

func decode[T any](text []byte) (decoded T, err error) {
	err = json.Unmarshal(text, &decoded)
	return decoded, err
}

// decodeList goes by the content, since a list can be JSON or a keyed archive.
func decodeList[Item int | string](v wireValue) ([]Item, error) {
	data, err := decode[[]byte](v.Value)
	switch {
	case err != nil:
		return nil, err
	case bytes.HasPrefix(data, []byte("bplist00")):
		return unarchive[Item](data)
	}
	return decode[[]Item](data)
}

// decodeChoice reads a single enum, an archive whose layout varies by system, by
// finding exactly one of its values in the bytes.
func decodeChoice(v wireValue, choices []string) (string, error) {
	data, err := decode[[]byte](v.Value)
	if v.Type == "STRING" {
		data, err = v.Value, nil
	}
	found := slices.DeleteFunc(choices, func(choice string) bool { return !bytes.Contains(data, []byte(choice)) })
	if err != nil || len(found) != 1 {
		return "", errOpaque
	}
	return found[0], nil
}

// unread lists the fields that are set and could not be read.
func (r record) unread() (names []string) {
	for _, name := range r.Opaque {
		if name = strings.TrimSuffix(name, assetSuffix); name != photoField {
			names = append(names, name)
		}
	}
	return names
}

// id is the app's own, which users and agents see.
func (r record) id() string { return cmp.Or(r.line("id"), fitness.CleanLine(r.Name, fitness.MaxName)) }

func (r record) line(name string) string { return fitness.CleanLine(r.Texts[name], fitness.MaxName) }
func (r record) text(name string) string { return fitness.CleanText(r.Texts[name], fitness.MaxNotes) }

func (r record) lines(name string) (lines []string) {
	for _, line := range r.Lists[name] {
		if line = fitness.CleanLine(line, fitness.MaxName); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// number returns a value from 0 to most, or nil.
func (r record) number(name string, most float64) *float64 {
	if n, ok := r.Numbers[name]; ok && n >= 0 && n <= most {
		return &n
	}
	return nil
}

// positive is number for a field in which the app writes 0 for none.
func (r record) positive(name string, most float64) *float64 {
	if r.Numbers[name] == 0 {
		return nil
	}
	return r.number(name, most)
}

func whole(n *float64) *int {
	if n == nil {
		return nil
	}
	return new(int(fitness.Round(*n, 0)))
}

// instant is zero for a date that is missing, before 1970 or after 2200.
func (r record) instant(name string) time.Time {
	const year2200 = 7_258_118_400_000
	if milliseconds := r.positive(name, year2200); milliseconds != nil {
		return time.UnixMilli(int64(*milliseconds)).UTC()
	}
	return time.Time{}
}

// family finds the children of records, which only know their parents.
type family map[kinship][]record

type kinship struct {
	child  entity
	parent string
}

// familyOf puts each entity's records under their parent, or under "" if they have
// none by nature, in the app's order.
func familyOf(records []record) family {
	links := map[entity]struct{ parent, order string }{
		slotEntity: {"template", "orderIndex"}, dayEntity: {"plan", "dayIndex"}, mealEntity: {"day", "orderIndex"},
		performedEntity: {"session", "orderCompleted"}, setEntity: {"completedExercise", "setNumber"},
		planEntity: {"", "createdDate"}, cycleEntity: {"", "startDate"},
	}
	f := family{}
	for _, r := range records {
		key := kinship{r.Entity, r.Texts[links[r.Entity].parent]}
		f[key] = append(f[key], r)
	}
	for key, children := range f {
		order := links[key.child].order
		slices.SortFunc(children, func(a, b record) int {
			return cmp.Or(cmp.Compare(a.Numbers[order], b.Numbers[order]), cmp.Compare(a.Numbers["completedAt"], b.Numbers["completedAt"]), strings.Compare(a.Name, b.Name))
		})
	}
	return f
}

func (f family) of(child entity, parent string) []record { return f[kinship{child, parent}] }
