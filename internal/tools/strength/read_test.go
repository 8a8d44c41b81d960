package strength_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/muktihari/fit/profile/mesgdef"
	"github.com/muktihari/fit/profile/typedef"

	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/ingest"
	sim "github.com/musette/musette/internal/provider/gymtimer/cloudkitsim"
	"github.com/musette/musette/internal/provider/gymtimer/gymtimertest"
)

const (
	strongLog = "Date,Workout Name,Duration,Exercise Name,Set Order,Weight,Reps,Distance,Seconds,Notes,Workout Notes,RPE\n" +
		"2026-06-11 18:00:00,Evening,30m,Bench Press (Barbell),W,100,10,0,0,,,\n" +
		"2026-06-11 18:00:00,Evening,30m,Bench Press (Barbell),1,90,3,0,0,,,\n" +
		"2026-06-11 18:00:00,Evening,30m,Pull Up (Assisted),1,20,8,0,0,,,\n"
	hevyLog = "title,start_time,end_time,description,exercise_title,superset_id,exercise_notes,set_index,set_type,weight_kg,reps,distance_km,duration_seconds,rpe\n" +
		`Calves,"20 May 2026, 07:00","20 May 2026, 07:30",,Standing Calf Raise (Machine),,,0,normal,50,15,,,` + "\n"
)

func (a athlete) load(files ...[]byte) {
	a.T.Helper()
	dir := a.T.TempDir()
	for i, content := range files {
		a.rig.Must(os.WriteFile(filepath.Join(dir, fmt.Sprint(i)), content, 0o600))
	}
	a.rig.Must(a.rig.Ingest.ImportPaths(a.T.Context(), a.rig.User.ID, []string{dir}, "kg", func(file ingest.File) {
		if file.Verdict == ingest.Failed || file.Verdict == ingest.Skipped {
			a.T.Errorf("%s: %s", file.Path, file.Message)
		}
	}))
}

func TestReading(t *testing.T) {
	a := newAthlete(t)
	// The watch also saw Saturday's workout, as three sets of 10 x 60 kg, and alone one on 3 June.
	a.load(fittest.Strength(t, gymtimertest.June(13, 16), 3), fittest.Strength(t, gymtimertest.June(3, 16), 1), []byte(strongLog), []byte(hevyLog))
	requests := a.icloud.Count("")
	for name, test := range map[string]func(athlete){
		"workouts": athlete.workouts, "one exercise": athlete.oneExercise, "volume": athlete.volume, "recovery": athlete.recovery,
		"library": athlete.library, "profile and meals": athlete.profileAndMeals, "paging": athlete.paging,
		"without GymTimer": athlete.withoutGymTimer, "listings": athlete.listings, "strangers": athlete.strangers, "prompts": athlete.prompts,
	} {
		t.Run(name, func(t *testing.T) { test(a.in(t)) })
	}
	if a.icloud.Count("") != requests {
		t.Error("reading, or another user, made requests to iCloud")
	}
}

func (a athlete) workouts() {
	got := a.call("get_workout_history", `{}`)["workouts"]
	a.want(column(got, "templateName"), `["Push Day","Evening","Old legs",null,"Calves"]`)
	a.want(at(got, 0), `{"templateName":"Push Day","startDate":"2026-06-13T18:00:00+02:00","endDate":"2026-06-13T19:00:00+02:00","totalDurationSeconds":3600,
		"averageHeartRate":118,"difficultyRating":4,"notes":"Felt strong","sources":["GymTimer","Garmin Edge 530 (FIT)"],"exercises":[
		{"exerciseName":"Flat Bench","orderCompleted":0,"sets":[{"reps":10,"weightKg":61.23},{"reps":5,"weightKg":83.91,"rpe":8.5}]},
		{"exerciseName":"Band Row","orderCompleted":1,"sets":[{"reps":12,"weightKg":null,"resistanceLevel":3}]}]}`)
	a.want(at(got, 3, "exercises"), `[{"exerciseName":"Barbell bench press","orderCompleted":0,"sets":[{"reps":10,"weightKg":60,"durationSeconds":40}]}]`)
	// Tuesday's began 6 days and 4 hours ago.
	a.want(a.call("get_workout_history", `{"days":6}`)["total"], `2`)
}

func (a athlete) oneExercise() {
	got := a.call("get_exercise_history", `{"exerciseName":"barbell bench press"}`)
	a.want(column(got["history"], "estimated1RMKg"), `[97.9,99,80]`)
	a.want(column(got["history"], "volumeKg"), `[1031.9,270,600]`)
	a.want([]any{got["exerciseName"], got["bestEstimated1RMKg"], got["bestDate"], at(got, "history", 1, "sets", 0, "kind")}, `["Bench Press (Barbell)",99,"2026-06-11T18:00:00+02:00","warmup"]`)
	if !strings.HasPrefix(got["formula"].(string), "Epley") {
		a.T.Errorf("the formula is %v", got["formula"])
	}
	a.want(a.call("get_exercise_history", `{"exerciseName":"Flat Bench"}`)["total"], `3`)
	a.want(a.call("get_exercise_history", `{"exerciseName":"Incline bench press"}`)["history"], `[]`)
	a.want(column(a.call("get_exercise_history", `{"exerciseName":"pullup"}`)["history"], "estimated1RMKg"), `[null]`)
	a.fails("get_exercise_history", `{"exerciseName":"ba"}`, "invalid_argument", "Band Row", "Back Squat")
	a.fails("get_exercise_history", `{"exerciseName":"snatch"}`, "not_found", "Back Squat")
}

func (a athlete) volume() {
	a.want(a.call("analyze_training_volume", `{}`), `{"days":7,"groupBy":"muscle_group","total":7,"groups":[
		{"name":"chest","sets":3,"reps":18,"totalVolumeKg":1301.9,"warmupSets":1},
		{"name":"triceps","sets":3,"reps":18,"totalVolumeKg":1301.9,"warmupSets":1},
		{"name":"back","sets":2,"reps":20,"totalVolumeKg":null,"setsWithoutVolume":2},
		{"name":"glutes","sets":2,"reps":10,"totalVolumeKg":1020.6},
		{"name":"quads","sets":2,"reps":10,"totalVolumeKg":1020.6},
		{"name":"biceps","sets":1,"reps":8,"totalVolumeKg":null,"setsWithoutVolume":1},
		{"name":"unspecified","sets":1,"reps":20,"totalVolumeKg":null,"setsWithoutVolume":1}],
		"overall":{"sets":8,"reps":68,"totalVolumeKg":2322.5,"setsWithoutVolume":3,"warmupSets":1},
		"workouts":3,"unmappedExercises":["Mystery Move"],"sources":["Garmin Edge 530 (FIT)","GymTimer","Strong"],
		"note":"Unmapped exercises and workouts without sets may have trained any muscle group."}`)
	a.want(at(a.call("analyze_training_volume", `{"days":30,"groupBy":"exercise"}`), "groups", 0),
		`{"name":"Bench Press (Barbell)","sets":4,"reps":28,"totalVolumeKg":1901.9,"warmupSets":1}`)
}

func (a athlete) recovery() {
	got := a.call("get_recovery_status", `{}`)
	a.want(column(got["muscleGroups"], "muscleGroup"), `["back","chest","triceps","biceps","glutes","quads","calves"]`)
	a.want(column(got["muscleGroups"], "daysSinceLastTrained"), `[1,1,1,3,6,6,26]`)
	a.want(column(got["muscleGroups"], "weeklySets"), `[2,3,3,1,2,2,0]`)
	a.want(at(got, "last7Days", "unmappedExercises"), `["Mystery Move"]`)
	got = a.call("get_recovery_status", `{"muscleGroup":"Legs, core"}`)
	a.want([]any{got["muscleGroups"], got["notTrainedInAYear"]},
		`[[{"muscleGroup":"quads","daysSinceLastTrained":6,"hoursSinceLastTrained":148,"lastTrained":"2026-06-09T08:00:00+02:00","weeklySets":2}],["abs"]]`)
	a.fails("get_recovery_status", `{"muscleGroup":"neck"}`, "invalid_argument", "hamstrings")
}

func (a athlete) library() {
	a.want(a.call("get_exercise_library", `{"muscleGroup":"chest,back","equipment":"Barbells"}`), `{"total":1,"exercises":[{"id":"`+sim.ID("bench")+`",
		"name":"Bench Press (Barbell)","muscleGroups":["chest","triceps"],"equipment":["barbell","bench"],"category":"compound","movementPattern":"push","hasPhoto":true}]}`)
	a.want(column(a.call("get_workout_templates", `{}`)["templates"], "isArchived"), `[true,false]`)
	a.want(a.call("get_workout_templates", `{"template":"push"}`), `{"weightUnit":"kg","total":1,"templates":[{"name":"Push Day","estimatedDurationMinutes":45,
		"createdDate":"2026-06-01T10:00:00+02:00","isArchived":false,"periodizationPlanId":"`+sim.ID("spring")+`","exercises":[
		{"exerciseNameOrId":"Bench Press (Barbell)","orderIndex":0,"targetSets":3,"targetReps":8,"restSeconds":120,"targetRepsPerSet":[12,8,8],"cadence":"3-1-1","intensity":"RIR 2","targetWeight":61.23,"supersetGroup":1},
		{"exerciseNameOrId":"Incline Bench Press","orderIndex":1,"targetSets":2,"targetReps":10,"restSeconds":90,"supersetGroup":1}]}],
		"periodizationPlans":[{"name":"Spring block","startDate":"2026-06-01T02:00:00+02:00","endDate":null,"phase":"strength"}]}`)
	a.fails("get_workout_templates", `{"template":"day"}`, "invalid_argument", "Leg Day", "Push Day", sim.ID("push"))
}

func (a athlete) profileAndMeals() {
	a.want(a.call("get_training_preferences", `{}`), `{"saved":true,"goal":"strength","experienceLevel":"intermediate","daysPerWeek":4,"sessionDurationMinutes":60,
		"availableEquipment":["barbell","band"],"injuriesOrLimitations":"Left knee","heightCm":180,"weightKg":78.5,"age":34,"biologicalSex":"male","bodyType":"mesomorph",
		"fatDistribution":"even","activityLevel":"active","nutritionGoal":"maintain","dietaryRestrictions":["peanuts","crème fraîche"],"foodPreferences":"Thai",
		"dailyCalorieTarget":2800,"proteinTargetGrams":160,"carbTargetGrams":330,"fatTargetGrams":85}`)
	a.want(a.call("get_nutrition_plan", `{}`), `{"plan":{"name":"June meals","notes":"No peanuts","startDate":"2026-06-08T02:00:00+02:00","createdDate":"2026-06-07T11:00:00+02:00",
		"dayCount":2,"mealCount":3,"days":[
		{"dayIndex":0,"weekday":"Monday","title":"Training day 2","mealCount":3,"totals":{"calories":740,"proteinGrams":null,"carbsGrams":111,"fatGrams":null},"meals":[
			{"name":"Breakfast","recipeName":"Porridge","time":"07:00","ingredients":["80 g oats","Blåbær 🫐"],"instructions":"Simmer.","calories":500,"proteinGrams":20,"carbsGrams":80,"fatGrams":10.5},
			{"name":"Snack","recipeName":"Apple","calories":90,"carbsGrams":22},{"name":"Snack","recipeName":"Skyr","calories":150,"proteinGrams":25,"carbsGrams":9}]},
		{"dayIndex":6,"weekday":"Sunday","title":"Rest day","notes":"Eat out","mealCount":0,"totals":{"calories":null,"proteinGrams":null,"carbsGrams":null,"fatGrams":null},"meals":[]}]}}`)
}

// pages follows a list to its end.
func (a athlete) pages(tool, arguments string) (pages []any) {
	for cursor := ""; len(pages) == 0 || cursor != ""; {
		page := a.call(tool, `{`+arguments+`"cursor":"`+cursor+`"}`)
		cursor, _ = page["next_cursor"].(string)
		pages = append(pages, page)
	}
	return pages
}

func (a athlete) paging() {
	for tool, list := range map[string]struct{ key, arguments string }{
		"get_workout_history": {"workouts", ""}, "get_exercise_history": {"history", `"exerciseName":"Flat Bench",`},
		"analyze_training_volume": {"groups", ""}, "get_exercise_library": {"exercises", ""}, "get_workout_templates": {"templates", ""},
	} {
		pages, joined := a.pages(tool, list.arguments+`"limit":2,`), []any(nil)
		for _, page := range pages {
			joined = slices.Concat(joined, at(page, list.key).([]any))
		}
		if whole := a.pages(tool, list.arguments); len(pages) < 2 || len(whole) != 1 || fmt.Sprint(joined) != fmt.Sprint(at(whole[0], list.key)) {
			a.T.Errorf("%s in %d pages: %v", tool, len(pages), joined)
		}
	}
	a.fails("get_workout_history", `{"cursor":"nonsense"}`, "invalid_argument", "start again")
}

func (a athlete) withoutGymTimer() {
	a = a.as(a.rig.AddUser("lifter@example.com"), writing())
	// A watch filed the Strong workout under cardio, so the two do not merge.
	watch := fittest.Workout{Sport: "dance", Start: gymtimertest.June(11, 16), Seconds: 60}.Messages()
	guessed := mesgdef.NewSet(nil).SetStartTime(gymtimertest.June(11, 16)).SetDuration(30_000).SetSetType(typedef.SetTypeActive).SetRepetitions(9).ToMesg(nil)
	a.load([]byte(strongLog), fittest.Encode(a.T, slices.Insert(watch, len(watch)-1, guessed)), fittest.Workout{Sport: "strength", Start: gymtimertest.June(14, 8), Seconds: 60, HeartRate: 100}.Bytes(a.T))
	got := a.call("analyze_training_volume", `{}`)
	a.want([]any{column(got["groups"], "name"), got["workouts"], got["workoutsWithoutSets"]}, `[["back","biceps","chest","shoulders","triceps"],2,1]`)
	a.fails("get_exercise_library", `{}`, "not_found", "https://musette.example/connections/gymtimer")
}

func TestAProfileIsNeverMadeUp(t *testing.T) {
	a := newAthlete(t)
	a.icloud.Edit("preferences", sim.Fields{"dietaryRestrictions": []byte("neither JSON nor an archive")})
	a.sync()
	got := a.call("get_training_preferences", `{}`)
	a.want([]any{got["dietaryRestrictions"], got["unreadableFields"]}, `[null,["dietaryRestrictions"]]`)

	a.icloud.Delete("preferences")
	a.sync()
	got = a.call("get_training_preferences", `{}`)
	a.want([]any{got["saved"], got["goal"], got["daysPerWeek"], got["dietaryRestrictions"]}, `[false,null,null,null]`)
}
