package cloudkitsim

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// attribute is what the app accepts in a field.
type attribute struct {
	wire     string
	required bool
	// check looks at a value of the right wire type, as decode gives it.
	check func(b batch, v value, decoded any) error
}

func (a attribute) must() attribute { a.required = true; return a }

func (s *Simulator) entityOf(recordType string) (entity string, deployed bool) {
	entity, prefixed := strings.CutPrefix(recordType, "CD_")
	readOnly := []string{"WorkoutSession", "CompletedExercise", "CompletedSet", "TrainingPreferences"}
	return entity, prefixed && (schemaOf(entity) != nil || slices.Contains(readOnly, entity)) && !slices.Contains(s.settings.Undeployed, entity)
}

// schemaOf lists the attributes that a client may write; nil if it may write none.
// Single enums and moveReceipt are left out, and so are refused.
func schemaOf(entity string) map[string]attribute {
	text, date, double := attribute{wire: "STRING"}, attribute{wire: "TIMESTAMP"}, attribute{wire: "DOUBLE"}
	switch entity {
	case "Exercise":
		return map[string]attribute{
			"name": text.must(), "createdDate": date.must(), "notes": text, "customPhotoData": {wire: "BYTES"}, "customPhotoData_ckAsset": {wire: "ASSETID"},
			"muscleGroups": enums("chest back shoulders biceps triceps forearms abs quads hamstrings glutes calves fullBody cardio"),
			"equipment":    enums("barbell dumbbell kettlebell machine cable bodyweight band bench pullUpBar trx other"),
		}
	case "WorkoutTemplate":
		return map[string]attribute{"name": text.must(), "createdDate": date.must(), "estimatedDuration": double, "periodizationCycle": relation("PeriodicizationCycle")}
	case "WorkoutExercise":
		return map[string]attribute{
			"template": relation("WorkoutTemplate").must(), "exercise": relation("Exercise").must(), "orderIndex": whole(0, 1e6).must(),
			"targetSets": whole(1, 1e6).must(), "targetReps": whole(1, 1e6).must(), "restSeconds": whole(0, 1e6).must(),
			"targetRepsPerSet": archived[[]int](), "cadence": text, "intensity": text, "targetWeight": double, "supersetID": uuid(),
		}
	case "PeriodicizationCycle":
		return map[string]attribute{"name": text.must(), "startDate": date.must(), "endDate": date, "notes": text}
	case "NutritionPlan":
		return map[string]attribute{"name": text.must(), "startDate": date.must(), "createdDate": date.must(), "notes": text, "aiGenerationPrompt": text}
	case "NutritionDay":
		return map[string]attribute{"plan": relation("NutritionPlan").must(), "dayIndex": whole(0, 6).must(), "title": text.must(), "notes": text}
	case "NutritionMeal":
		return map[string]attribute{
			"day": relation("NutritionDay").must(), "orderIndex": whole(0, 1e6).must(), "name": text.must(), "recipeName": text.must(), "time": text,
			"ingredients": archived[[]string](), "instructions": text, "calories": whole(0, 1e6), "proteinGrams": double, "carbsGrams": double, "fatGrams": double,
		}
	}
	return nil
}

func whole(least, most int) attribute {
	return attribute{wire: "INT64", check: func(_ batch, _ value, decoded any) error {
		if n := decoded.(int); n < least || n > most {
			return errors.New("is out of range")
		}
		return nil
	}}
}

var uuidPattern = regexp.MustCompile(`^[0-9A-F]{8}(-[0-9A-F]{4}){3}-[0-9A-F]{12}$`)

func uuid() attribute {
	return attribute{wire: "STRING", check: func(_ batch, _ value, decoded any) error {
		if !uuidPattern.MatchString(decoded.(string)) {
			return errors.New("is not a UUID in upper case")
		}
		return nil
	}}
}

func relation(entity string) attribute {
	return attribute{wire: "STRING", check: func(b batch, _ value, decoded any) error {
		if target := b.find(decoded.(string)); target == nil || target.entity != entity {
			return fmt.Errorf("is not the recordName of a %s", entity)
		}
		return nil
	}}
}

func enums(values string) attribute {
	return attribute{wire: "BYTES", required: true, check: func(_ batch, v value, _ any) error {
		var list []string
		if json.Unmarshal(v.bytes(), &list) != nil || list == nil {
			return errors.New("is not a JSON list of text")
		}
		if slices.ContainsFunc(list, func(item string) bool { return !slices.Contains(strings.Fields(values), item) }) {
			return errors.New("has a value outside its enum")
		}
		return nil
	}}
}

func archived[List []int | []string]() attribute {
	return attribute{wire: "BYTES", check: func(_ batch, v value, _ any) error {
		items, err := unarchive(v.bytes())
		if err != nil {
			return fmt.Errorf("is not a keyed archive: %w", err)
		}
		if list, ok := items.(List); !ok || len(list) == 0 {
			return errors.New("is an empty archive or one of other items")
		}
		return nil
	}}
}

// fill writes the given fields into a version, if the app could read the result.
func (b batch) fill(next, old *version, given map[string]value) error {
	schema := schemaOf(next.entity)
	schema["id"], schema["entityName"] = uuid().must(), attribute{wire: "STRING", required: true}
	size := 0
	for _, field := range slices.Sorted(maps.Keys(given)) {
		name, prefixed := strings.CutPrefix(field, "CD_")
		a, known := schema[name]
		if !known || !prefixed {
			return fmt.Errorf("%s is unknown or must never be written", field)
		}
		if err := b.set(next, field, a, given[field]); err != nil {
			return fmt.Errorf("%s %w", field, err)
		}
		size += len(given[field].Value)
	}
	for name, a := range schema {
		// A record that the app itself left without a field may stay so.
		if _, has := next.fields["CD_"+name]; a.required && !has && (old == nil || old.fields["CD_"+name].Type != "") {
			return fmt.Errorf("CD_%s is required", name)
		}
	}
	fields := next.decoded()
	reps, hasReps := fields["targetRepsPerSet"].([]int)
	switch {
	case size > 1<<20:
		return errors.New("the record is over 1 MB")
	case fields["entityName"] != next.entity:
		return errors.New("CD_entityName is not the entity")
	case old != nil && old.decoded()["id"] != fields["id"], old == nil && b.idTaken(next):
		return errors.New("CD_id must be fresh and never change")
	case hasReps && len(reps) != fields["targetSets"]:
		return errors.New("CD_targetRepsPerSet has not one number for each set")
	}
	return nil
}

func (b batch) idTaken(next *version) bool {
	same := func(v *version) bool {
		return v != nil && string(v.fields["CD_id"].Value) == string(next.fields["CD_id"].Value)
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(b.staged)), same) ||
		slices.ContainsFunc(b.zone.names[next.entity], func(name string) bool { return same(b.zone.current(name)) })
}

func (b batch) set(next *version, field string, a attribute, v value) error {
	if v.Type != a.wire {
		return fmt.Errorf("needs the type %s", a.wire)
	}
	if string(v.Value) == "null" {
		delete(next.fields, field)
		return nil
	}
	decoded, err := v.decode()
	if err != nil {
		return fmt.Errorf("is no %s", a.wire)
	}
	if a.wire == "ASSETID" {
		v, err = b.sim.redeem(v, b.account)
	} else if a.check != nil {
		err = a.check(b, v, decoded)
	}
	next.fields[field] = v
	return err
}
