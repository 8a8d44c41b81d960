package strength_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"image"
	"image/png"
	"testing"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/provider/gymtimer"
	sim "github.com/musette/musette/internal/provider/gymtimer/cloudkitsim"
)

// now is the clock's time as the simulator's records give it.
const now = `"2026-06-15T10:00:00Z"`

func picture(t testing.TB, side int) (content []byte, inline string) {
	var file bytes.Buffer
	if err := png.Encode(&file, image.NewGray(image.Rect(0, 0, side, 1))); err != nil {
		t.Fatal(err)
	}
	return file.Bytes(), base64.StdEncoding.EncodeToString(file.Bytes())
}

func TestWritingExercises(t *testing.T) {
	a := newAthlete(t)
	first, inline := picture(t, 4)
	got := a.call("create_exercise", `{"name":" Ring  Dip ","muscleGroups":["Core","tricep","abs"],"equipment":["suspension trainer"],"photoData":"`+inline+`"}`)
	a.want(got, `{"name":"Ring Dip","muscleGroups":["abs","triceps"],"equipment":["trx"],"hasPhoto":true}`)
	ref := a.ref("Exercise", "id", got["id"])
	if !bytes.Equal(a.icloud.Photo(ref), first) {
		t.Error("iCloud does not have the photo")
	}

	second, inline := picture(t, 90)
	a.call("update_exercise", `{"exercise":"ring","photoData":"data:image/png;base64,`+inline+`","removePhoto":true}`)
	if !bytes.Equal(a.icloud.Photo(ref), second) {
		t.Error("a new photo must win over removing")
	}
	a.want(a.call("update_exercise", `{"exercise":"ring dip","name":"Dip","equipment":[],"removePhoto":true}`), `{"name":"Dip","muscleGroups":["abs","triceps"],"equipment":[],"hasPhoto":false}`)
	a.want(a.held("Exercise", "id", got["id"]), `[{"name":"Dip","muscleGroups":["abs","triceps"],"equipment":[],"createdDate":`+now+`}]`)
	a.want(column(a.call("get_exercise_library", `{"muscleGroup":"abs"}`)["exercises"], "name"), `["Dip"]`)

	// What is not named stays as the app wrote it, and a value that crashes the app can be put right.
	a.icloud.Edit("bench", sim.Fields{"muscleGroups": []byte(`["core"]`)})
	a.call("update_exercise", `{"exercise":"`+sim.ID("bench")+`","muscleGroups":["abs"]}`)
	a.want(a.held("Exercise", "id", sim.ID("bench")), `[{"name":"Bench Press (Barbell)","muscleGroups":["abs"],"equipment":["barbell","bench"],
		"category":["compound"],"movementPattern":["push"],"customPhotoData_ckAsset":1}]`)

	a.want(a.call("delete_exercise", `{"exercise":"dip"}`), `{"deleted":"Dip"}`)
	a.want(a.held("Exercise", "id", got["id"]), `[]`)
	a.want(a.call("get_exercise_library", `{}`)["total"], `4`)
}

func TestWritingTemplates(t *testing.T) {
	a := newAthlete(t)
	got := a.call("save_workout_template", `{"name":"Full body","estimatedDurationMinutes":50,"exercises":[
		{"exerciseNameOrId":"squat","targetSets":3,"targetReps":5,"restSeconds":180,"targetRepsPerSet":[8,5,5],"targetWeight":100,"cadence":"2-0-1","intensity":"RIR 1"},
		{"exerciseNameOrId":"`+sim.ID("bench")+`","targetSets":2,"targetReps":8,"restSeconds":30,"supersetGroup":4},
		{"exerciseNameOrId":"band row","targetSets":2,"targetReps":15,"restSeconds":60,"supersetGroup":4}]}`)
	a.want(got, `{"name":"Full body","exerciseCount":3,"exercises":["Back Squat","Bench Press (Barbell)","Band Row"]}`)
	ref := a.ref("WorkoutTemplate", "id", got["id"])
	a.want(a.held("WorkoutTemplate", "id", got["id"]), `[{"name":"Full body","estimatedDuration":3000,"createdDate":`+now+`}]`)
	slots := a.held("WorkoutExercise", "template", ref)
	superset, _ := slots[1]["supersetID"].(string)
	a.want(slots, `[
		{"template":"`+ref+`","exercise":"squat","orderIndex":0,"targetSets":3,"targetReps":5,"restSeconds":180,"targetRepsPerSet":[8,5,5],"targetWeight":220.45,"cadence":"2-0-1","intensity":"RIR 1"},
		{"template":"`+ref+`","exercise":"bench","orderIndex":1,"targetSets":2,"targetReps":8,"restSeconds":30,"supersetID":"`+superset+`"},
		{"template":"`+ref+`","exercise":"row","orderIndex":2,"targetSets":2,"targetReps":15,"restSeconds":60,"supersetID":"`+superset+`"}]`)
	a.want(a.icloud.Count("records/modify"), `1`)

	// What was read can be sent back, and its pounds are the same. The phone has added a slot since the last sync.
	read, err := json.Marshal(at(a.call("get_workout_templates", `{"template":"Push Day"}`), "templates", 0, "exercises", 0))
	a.rig.Must(err)
	a.icloud.Put("WorkoutExercise", "unsynced", sim.Fields{"template": "push", "exercise": "row", "orderIndex": 2})
	a.want(a.call("update_workout_template", `{"template":"push","estimatedDurationMinutes":20,"exercises":[`+string(read)+`]}`)["exerciseCount"], `1`)
	slots = a.held("WorkoutExercise", "template", "push")
	a.want([]any{len(slots), slots[0]["targetWeight"], slots[0]["targetRepsPerSet"]}, `[1,135,[12,8,8]]`)

	a.want(a.call("update_workout_template_name", `{"template":"Push Day","newName":"Bench only"}`), `{"id":"`+sim.ID("push")+`","name":"Bench only","exerciseCount":1,"exercises":["Bench Press (Barbell)"]}`)
	a.want(a.held("WorkoutTemplate", "id", sim.ID("push")), `[{"name":"Bench only","estimatedDuration":1200,"createdDate":"2026-06-01T08:00:00Z","isArchived":0,"periodizationCycle":"spring"}]`)

	a.want(a.call("save_periodization_plan", `{"name":"Summer","endDate":"2026-07-27","notes":"Six weeks","templateNamesOrIds":["full body","Full","Bench only"]}`),
		`{"name":"Summer","startDate":"2026-06-15T12:00:00+02:00","endDate":"2026-07-27T00:00:00+02:00","notes":"Six weeks","templatesLinked":2,"templates":["Bench only","Full body"]}`)
	a.want(a.held("PeriodicizationCycle", "name", "Summer"), `[{"name":"Summer","startDate":`+now+`,"endDate":"2026-07-26T22:00:00Z","notes":"Six weeks"}]`)
	a.want(len(a.held("WorkoutTemplate", "periodizationCycle", a.ref("PeriodicizationCycle", "name", "Summer"))), `2`)

	a.want(a.call("delete_workout_template", `{"template":"Full body"}`), `{"deleted":"Full body","exercisesRemoved":3}`)
	a.want([]any{a.held("WorkoutTemplate", "id", got["id"]), a.held("WorkoutExercise", "template", ref)}, `[[],[]]`)
	written := a.try("get_workout_templates", `{}`)
	a.want(column(written.Object["templates"], "name"), `["Bench only","Leg Day"]`)
	if a.sync(); a.try("get_workout_templates", `{}`).Text != written.Text {
		t.Error("the store differs from what a sync brings")
	}
}

func TestWritingNutrition(t *testing.T) {
	a := newAthlete(t)
	a.want(at(a.call("update_nutrition_meal", `{"day":"Monday","meal":"porridge","recipeName":"Muesli","time":"","ingredients":[],"fatGrams":0}`), "meal", "recipeName"), `"Muesli"`)
	a.want(a.held("NutritionMeal", "name", "Breakfast"), `[{"day":"plan/0","orderIndex":0,"name":"Breakfast","recipeName":"Muesli","instructions":"Simmer.","calories":500,"proteinGrams":20,"carbsGrams":80,"fatGrams":0}]`)
	a.want(at(a.call("update_nutrition_meal", `{"day":"0","meal":"2","calories":200}`), "day", "totals", "calories"), `790`)

	a.want(a.call("update_nutrition_day", `{"day":"training","title":"Light day","meals":[{"name":"Lunch","recipeName":"Soup","calories":400}]}`),
		`{"dayIndex":0,"weekday":"Monday","title":"Light day","mealCount":1,"totals":{"calories":400,"proteinGrams":null,"carbsGrams":null,"fatGrams":null}}`)
	a.want([]any{a.held("NutritionDay", "dayIndex", 0), a.held("NutritionMeal", "day", "plan/0")},
		`[[{"plan":"plan","dayIndex":0,"title":"Light day"}],[{"day":"plan/0","orderIndex":0,"name":"Lunch","recipeName":"Soup","calories":400}]]`)

	a.want(a.call("update_nutrition_plan", `{"notes":"","startDate":"2026-06-22T06:30:00.5Z","aiGenerationPrompt":"Less soup"}`)["startDate"], `"2026-06-22T08:30:00+02:00"`)
	a.want(a.held("NutritionPlan", "name", "June meals"), `[{"name":"June meals","startDate":"2026-06-22T06:30:00.5Z","createdDate":"2026-06-07T09:00:00Z","aiGenerationPrompt":"Less soup"}]`)

	a.icloud.Save(sim.NutritionPlan{ID: "older", Name: "May meals"})
	a.want(a.call("save_nutrition_plan", `{"name":"Cut","startDate":"2026-06-22","days":[{"dayIndex":2,"title":"Midweek","notes":"Gym","meals":[
		{"name":"Dinner","recipeName":"Phở","time":"19:00","ingredients":["Bánh phở 🍜","Lime","Lime"],"instructions":"Boil.\nServe.","calories":650,"proteinGrams":40,"carbsGrams":70.5,"fatGrams":15}]}]}`),
		`{"name":"Cut","startDate":"2026-06-22T00:00:00+02:00","createdDate":"2026-06-15T12:00:00+02:00","dayCount":1,"mealCount":1,"replacedExistingPlan":true}`)
	plan, day := a.ref("NutritionPlan", "entityName", "NutritionPlan"), a.ref("NutritionDay", "entityName", "NutritionDay")
	a.want([]any{a.held("NutritionPlan", "name", "Cut"), a.held("NutritionDay", "plan", plan), a.held("NutritionMeal", "entityName", "NutritionMeal")}, `[
		[{"name":"Cut","startDate":"2026-06-21T22:00:00Z","createdDate":`+now+`}],[{"plan":"`+plan+`","dayIndex":2,"title":"Midweek","notes":"Gym"}],
		[{"day":"`+day+`","orderIndex":0,"name":"Dinner","recipeName":"Phở","time":"19:00","ingredients":["Bánh phở 🍜","Lime","Lime"],"instructions":"Boil.\nServe.","calories":650,"proteinGrams":40,"carbsGrams":70.5,"fatGrams":15}]]`)
	a.want(at(a.call("get_nutrition_plan", `{}`), "plan", "days", 0, "meals", 0, "ingredients"), `["Bánh phở 🍜","Lime","Lime"]`)

	a.want(a.call("delete_nutrition_plan", `{}`), `{"deleted":"Cut","daysRemoved":1,"mealsRemoved":1}`)
	a.want([]any{a.icloud.Records("NutritionPlan"), a.icloud.Records("NutritionDay"), a.icloud.Records("NutritionMeal")}, `[null,null,null]`)
	a.want(a.call("get_nutrition_plan", `{}`), `{"plan":null}`)
	a.fails("delete_nutrition_plan", `{}`, "not_found", "no nutrition plan")
}

func TestRenamingPassesTheGate(t *testing.T) {
	a := newAthlete(t)
	a.service.Gate = func(_ context.Context, _ history.Viewer, template gymtimer.Template, _ gymtimer.Library) error {
		if template.Name == "Jumps" || len(template.Slots) > 0 && template.Slots[0].ExerciseName == "Box Jump" {
			return fitness.Errorf(fitness.Forbidden, "Not with that knee.")
		}
		return nil
	}
	a.call("create_exercise", `{"name":"Harmless","muscleGroups":[],"equipment":[]}`)
	a.call("save_workout_template", `{"name":"Gentle","exercises":[{"exerciseNameOrId":"Harmless","targetSets":2,"targetReps":5,"restSeconds":60}]}`)
	a.fails("update_exercise", `{"exercise":"Harmless","name":"Box Jump"}`, "forbidden", "knee")
	a.fails("update_workout_template_name", `{"template":"Gentle","newName":"Jumps"}`, "forbidden", "knee")
	a.call("update_exercise", `{"exercise":"Harmless","name":"Still Harmless"}`)
	a.call("update_workout_template_name", `{"template":"Gentle","newName":"Still Gentle"}`)
}

func TestBadInputWritesNothing(t *testing.T) {
	a := newAthlete(t)
	a.service.Gate = func(_ context.Context, _ history.Viewer, template gymtimer.Template, _ gymtimer.Library) error {
		if len(template.Slots) > 0 && template.Slots[0].ExerciseName == "Back Squat" {
			return fitness.Errorf(fitness.Forbidden, "Not with that knee.")
		}
		return nil
	}
	const invalid, good = "invalid_argument", `"targetSets":2,"targetReps":5,"restSeconds":60`
	const row, dip = `{"exerciseNameOrId":"row",` + good, `{"name":"Dip","muscleGroups":[],"equipment":[],"photoData":"`
	const soup = `{"dayIndex":1,"title":"T","meals":[{"name":"Lunch","recipeName":"Soup"`
	_, fine := picture(t, 4)
	_, wide := picture(t, 5000)
	for _, c := range [][]string{
		{"create_exercise", `{"name":"Dip","muscleGroups":["neck"],"equipment":[],"photoData":"` + fine + `"}`, invalid, `"neck"`, "fullBody"},
		{"create_exercise", `{"name":"back squat","muscleGroups":[],"equipment":[]}`, "conflict", sim.ID("squat")},
		{"create_exercise", `{"name":" ","muscleGroups":[],"equipment":[]}`, invalid, "name must not be empty"},
		{"create_exercise", `{"name":"Dip","muscleGroups":[],"equipment":[],"photoPath":"dip.jpg"}`, invalid, "photoData"},
		{"create_exercise", dip + `photos/dip.jpg"}`, invalid, "no paths"},
		{"create_exercise", dip + base64.StdEncoding.EncodeToString([]byte("<svg/>")) + `"}`, invalid, "not a JPEG"},
		{"create_exercise", dip + wide + `"}`, "too_large", "pixels"},
		{"update_exercise", `{"exercise":"bench","name":"X"}`, invalid, "Bench Press (Barbell)", "Incline Bench Press"},
		{"update_exercise", `{"exercise":"squat"}`, invalid, "nothing to change"},
		{"delete_exercise", `{"exercise":"row"}`, invalid, "whole name"},
		{"delete_exercise", `{"exercise":"Back Squat"}`, "conflict", "Leg Day"},
		{"save_workout_template", `{"name":"X","exercises":[]}`, invalid, "1 to 60"},
		{"save_workout_template", `{"name":"X","exercises":[` + row + `},{"exerciseNameOrId":"Snatch",` + good + `}]}`, "not_found", "Snatch"},
		{"save_workout_template", `{"name":"X","exercises":[` + row + `},` + row + `,"targetRepsPerSet":[5]}]}`, invalid, "exercises[1].targetRepsPerSet"},
		{"save_workout_template", `{"name":"X","exercises":[` + row + `,"targetWeight":-5}]}`, invalid, "targetWeight"},
		{"save_workout_template", `{"name":"X","exercises":[` + row + `,"supersetGroup":1},` + row + `},` + row + `,"supersetGroup":1}]}`, invalid, "follow one another"},
		{"save_workout_template", `{"name":"X","exercises":[{"exerciseNameOrId":"squat",` + good + `}]}`, "forbidden", "that knee"},
		{"update_workout_template", `{"template":"push","exercises":[{"exerciseNameOrId":"squat",` + good + `}]}`, "forbidden", "that knee"},
		{"update_workout_template", `{"template":"push","name":"X","exercises":[{"exerciseNameOrId":"row","targetSets":0,"targetReps":5,"restSeconds":60}]}`, invalid, "targetSets"},
		{"update_workout_template_name", `{"template":"push","newName":"leg day"}`, "conflict", "exists already"},
		{"delete_workout_template", `{"template":""}`, invalid, "which template"},
		{"save_periodization_plan", `{"name":"X","templateNamesOrIds":["push","arms"]}`, "not_found", "arms"},
		{"save_periodization_plan", `{"name":"spring block","startDate":"2026-06-01"}`, "conflict", "exists already"},
		{"save_periodization_plan", `{"name":"X","endDate":"2026-01-01"}`, invalid, "endDate must not be before"},
		{"save_periodization_plan", `{"name":"X","startDate":"next week"}`, invalid, "startDate must be a date"},
		{"save_nutrition_plan", `{"name":"X","days":[` + soup + `}]},` + soup + `}]}]}`, invalid, "dayIndex 1 twice"},
		{"save_nutrition_plan", `{"name":"X","days":[` + soup + `,"fatGrams":-1}]}]}`, invalid, "days[0].meals[0].fatGrams"},
		{"save_nutrition_plan", `{"name":"X","days":[{"dayIndex":7,"title":"T","meals":[]}]}`, invalid, "from 0 to 6"},
		{"update_nutrition_day", `{"day":"2","title":"X"}`, "not_found", "Rest day"},
		{"update_nutrition_meal", `{"day":"0","meal":"snack","calories":1}`, invalid, `Apple" (1)`, `Skyr" (2)`},
		{"update_nutrition_meal", `{"day":"0","meal":"0","ingredients":["$null"]}`, invalid, "ingredients"},
	} {
		a.fails(c[0], c[1], c[2], c[3:]...)
	}
	a.want([]int{a.icloud.Count("records/modify"), a.icloud.Count("assets/upload")}, `[0,0]`)
	if _, err := gymtimer.NewPhoto(make([]byte, gymtimer.MaxPhotoBytes+1)); !fitness.Is(err, fitness.TooLarge) {
		t.Errorf("a photo that is too large: %v", err)
	}
}
