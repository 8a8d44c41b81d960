package gymtimer

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// The kinds of operation. None is forced, so none can overwrite what the phone
// has just changed, or bring back what it has deleted.
const (
	create = "create"
	update = "update"
	remove = "delete"
)

type operation struct {
	verb   string
	entity entity
	name   string
	// fields are named with the prefix.
	fields map[string]wireValue
}

// Batch gathers one change. Its methods send nothing, and one value that the app
// could not take stops all of it. Things to change come from the Library that
// Write hands over along with it.
type Batch struct {
	mirror *mirror
	now    time.Time
	// Deletions are sent last, parents before their children.
	creates, updates, deletes []operation
	// photo is to be uploaded and then set by the operation on photoOf.
	photo   *Photo
	photoOf string
	err     error
}

func (b *Batch) refuse(format string, args ...any) {
	b.err = cmp.Or(b.err, fitness.Errorf(fitness.Invalid, format, args...))
}

// checked returns fields to send. Where says whose they are, for an error.
func (b *Batch) checked(where string, given fields) map[string]wireValue {
	wire := map[string]wireValue{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if problem := given[name].problem; problem != "" {
			b.refuse("%s%s %s.", where, name, problem)
		}
		wire[prefix+name] = given[name].wireValue
	}
	return wire
}

// create chooses the record name, so that children can be in the same batch.
func (b *Batch) create(of entity, where string, own, more fields) (ref string) {
	maps.Copy(own, more)
	own["id"], own["entityName"] = plain(newUUID()), plain(string(of))
	op := operation{create, of, newUUID(), b.checked(where, own)}
	maps.DeleteFunc(op.fields, func(_ string, v wireValue) bool { return v.isNull() })
	b.creates = append(b.creates, op)
	return op.name
}

// update sends only what differs, so that whatever Musette reads badly stays as it is.
func (b *Batch) update(of entity, ref string, was, wanted fields) {
	maps.DeleteFunc(wanted, func(name string, v value) bool { return bytes.Equal(v.Value, was[name].Value) })
	for _, name := range slices.Collect(maps.Keys(wanted)) {
		// An oversized value has moved to an asset, which would win over the new one.
		if slices.Contains(b.mirror.records[ref].Opaque, name+assetSuffix) {
			wanted[name+assetSuffix] = encode("ASSETID", nil)
		}
	}
	if len(wanted) > 0 || b.photoOf == ref {
		b.updates = append(b.updates, operation{update, of, ref, b.checked("", wanted)})
	}
}

func (b *Batch) remove(of entity, ref string) {
	b.deletes = append(b.deletes, operation{verb: remove, entity: of, name: ref})
}

// AddExercise creates an exercise, with a photo unless that is nil.
func (b *Batch) AddExercise(e Exercise, photo *Photo) (ref string) {
	ref = b.create(exerciseEntity, "", e.fields(), fields{"createdDate": timestamp(b.now)})
	if photo != nil {
		b.photo, b.photoOf = photo, ref
	}
	return ref
}

// UpdateExercise changes an exercise. A photo that is not nil replaces the old one,
// and else that is removed if wanted.HasPhoto is false.
func (b *Batch) UpdateExercise(was, wanted Exercise, photo *Photo) {
	own := wanted.fields()
	for name, wireType := range map[string]string{photoField: "BYTES", photoField + assetSuffix: "ASSETID"} {
		if (photo != nil || !wanted.HasPhoto) && slices.Contains(b.mirror.records[was.Ref].Opaque, name) {
			own[name] = encode(wireType, nil)
		}
	}
	if photo != nil {
		b.photo, b.photoOf = photo, was.Ref
	}
	// Compared with the record itself, so that an alias in it, which crashes the app, is put right.
	held, stored := b.mirror.records[was.Ref], was.fields()
	stored["muscleGroups"], stored["equipment"] = enums(held.lines("muscleGroups"), nil), enums(held.lines("equipment"), nil)
	b.update(exerciseEntity, was.Ref, stored, own)
}

// DeleteExercise deletes an exercise, and nothing that refers to it.
func (b *Batch) DeleteExercise(e Exercise) { b.remove(exerciseEntity, e.Ref) }

// AddTemplate creates a template with its slots.
func (b *Batch) AddTemplate(t Template) (ref string) {
	ref = b.create(templateEntity, "", t.fields(), fields{"createdDate": timestamp(b.now)})
	b.ReplaceSlots(Template{Ref: ref}, t.Slots)
	return ref
}

// UpdateTemplate changes a template's name, length and cycle.
func (b *Batch) UpdateTemplate(was, wanted Template) {
	b.update(templateEntity, was.Ref, was.fields(), wanted.fields())
}

// ReplaceSlots gives a template new slots.
func (b *Batch) ReplaceSlots(t Template, slots []Slot) {
	if len(slots) == 0 || len(slots) > MaxSlots {
		b.refuse("exercises must have 1 to %d entries.", MaxSlots)
		return
	}
	supersets := map[int]string{}
	for i, slot := range slots {
		where := fmt.Sprintf("exercises[%d].", i)
		switch group := slot.Superset; {
		case group < 0:
			b.refuse("%ssupersetGroup must be 1 or more.", where)
		case group > 0 && supersets[group] == "":
			supersets[group] = newUUID()
		case group > 0 && slots[i-1].Superset != group:
			b.refuse("The exercises of supersetGroup %d must follow one another.", group)
		}
		b.create(slotEntity, where, slot.fields(b.mirror.unit), fields{"template": plain(t.Ref), "orderIndex": encode("INT64", i), "supersetID": plain(supersets[slot.Superset])})
	}
	for _, slot := range t.Slots {
		b.remove(slotEntity, slot.Ref)
	}
}

// DeleteTemplate deletes a template with its slots.
func (b *Batch) DeleteTemplate(t Template) {
	b.remove(templateEntity, t.Ref)
	for _, slot := range t.Slots {
		b.remove(slotEntity, slot.Ref)
	}
}

// AddCycle creates a cycle and moves templates into it.
func (b *Batch) AddCycle(c Cycle, templates []Template) (ref string) {
	if len(templates) >= batchLimit {
		b.refuse("A plan takes fewer than %d templates.", batchLimit)
	}
	ref = b.create(cycleEntity, "", c.fields(), nil)
	for _, was := range templates {
		wanted := was
		wanted.CycleRef = ref
		b.UpdateTemplate(was, wanted)
	}
	return ref
}

// ReplacePlans creates a plan with its days and meals, and deletes the old ones.
func (b *Batch) ReplacePlans(old []Plan, p Plan) (ref string) {
	if len(p.Days) == 0 || len(p.Days) > 7 {
		b.refuse("days must have 1 to 7 entries.")
		return ""
	}
	// The app shows the plan that was created last, even by a clock that is ahead.
	newest := b.now
	for _, plan := range old {
		if !plan.Created.Before(newest) {
			newest = plan.Created.Add(time.Millisecond)
		}
		b.DeletePlan(plan)
	}
	root := len(b.creates)
	ref = b.create(planEntity, "", p.fields(), fields{"createdDate": timestamp(newest)})
	for i, day := range p.Days {
		if slices.ContainsFunc(p.Days[:i], func(d Day) bool { return d.Index == day.Index }) {
			b.refuse("days has dayIndex %d twice.", day.Index)
		}
		where := fmt.Sprintf("days[%d].", i)
		b.addMeals(b.create(dayEntity, where, day.fields(), fields{"plan": plain(ref)}), where, day.Meals)
	}
	if len(b.creates) > batchLimit {
		// It takes several requests, so it is the oldest plan until the last has made it whole.
		b.creates[root].fields[prefix+"createdDate"] = encode("TIMESTAMP", 0).wireValue
		b.update(planEntity, ref, nil, fields{"createdDate": timestamp(newest)})
	}
	return ref
}

// UpdatePlan changes a plan's own fields.
func (b *Batch) UpdatePlan(was, wanted Plan) {
	b.update(planEntity, was.Ref, was.fields(), wanted.fields())
}

// DeletePlan deletes a plan with its days and meals.
func (b *Batch) DeletePlan(p Plan) {
	b.remove(planEntity, p.Ref)
	for _, day := range p.Days {
		b.remove(dayEntity, day.Ref)
		b.ReplaceMeals(day, nil)
	}
}

// UpdateDay changes a day's own fields.
func (b *Batch) UpdateDay(was, wanted Day) {
	b.update(dayEntity, was.Ref, was.fields(), wanted.fields())
}

// ReplaceMeals gives a day new meals.
func (b *Batch) ReplaceMeals(d Day, meals []Meal) {
	b.addMeals(d.Ref, "", meals)
	for _, meal := range d.Meals {
		b.remove(mealEntity, meal.Ref)
	}
}

func (b *Batch) addMeals(day, where string, meals []Meal) {
	if len(meals) > MaxMeals {
		b.refuse("%smeals must have at most %d entries.", where, MaxMeals)
		return
	}
	for i, meal := range meals {
		b.create(mealEntity, fmt.Sprintf("%smeals[%d].", where, i), meal.fields(), fields{"day": plain(day), "orderIndex": encode("INT64", i)})
	}
}

// UpdateMeal changes a meal.
func (b *Batch) UpdateMeal(was, wanted Meal) {
	b.update(mealEntity, was.Ref, was.fields(), wanted.fields())
}
