package strength

import (
	"strings"
	"testing"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider/gymtimer"
)

func TestMusclesOfCommonExercises(t *testing.T) {
	for want, names := range map[string]string{
		"chest, triceps, shoulders": "bench_press|Incline Bench Press (Dumbbell)|Chest Press (Machine)|push_up|Pushups",
		"chest, triceps":            "Chest Dip|Bench Press - Close Grip (Barbell)",
		"chest":                     "flye|Chest Fly (Dumbbell)|Cable Crossover|Butterfly (Pec Deck)",
		"back, biceps":              "row|pull_up|Lat Pulldown (Cable)|Chin Up (Assisted)|Seated Cable Row - V Grip (Cable)|T Bar Row|crossover_chin_up",
		"back":                      "shrug|Straight Arm Lat Pulldown (Cable)",
		"back, glutes":              "hyperextension|Back Extension (Weighted Hyperextension)",
		"back, glutes, hamstrings":  "deadlift|Sumo Deadlift (Barbell)|Snatch Grip Deadlift",
		"hamstrings, glutes":        "Romanian Deadlift (Barbell)|Stiff Leg Deadlift (Dumbbell)|Good Morning (Barbell)",
		"hamstrings":                "leg_curl|Lying Leg Curl (Machine)|Nordic Hamstrings Curls|Glute Ham Raise",
		"quads, glutes":             "squat|lunge|Leg Press|Bulgarian Split Squat|Walking Lunge|Sled Leg Press",
		"quads":                     "Leg Extension (Machine)",
		"glutes":                    "hip_raise|hip_stability|Hip Thrust (Barbell)|Glute Kickback (Machine)|Hip Abductor (Machine)",
		"glutes, hamstrings":        "hip_swing|Kettlebell Swing|Cable Pull Through",
		"calves":                    "calf_raise|Calf Press on Leg Press",
		"shoulders, triceps":        "shoulder_press|Overhead Press (Barbell)|Arnold Press (Dumbbell)|Handstand Push Up|overhead_barbell_press",
		"shoulders, back":           "Face Pull (Cable)|Rear Delt Reverse Fly (Machine)|Reverse Fly (Dumbbell)",
		"shoulders":                 "lateral_raise|shoulder_stability|Upright Row (Barbell)|Front Raise (Plate)",
		"triceps":                   "triceps_extension|Triceps Pushdown (Cable - Straight Bar)|Skullcrusher (Barbell)|Bench Dip|dumbbell_kickback",
		"biceps":                    "curl|Bicep Curl (Dumbbell)|Preacher Curl (Machine)|dead_hang_biceps_curl",
		"biceps, forearms":          "Hammer Curl (Dumbbell)|Reverse Curl (Barbell)",
		"forearms":                  "Seated Palms Up Wrist Curl (Dumbbell)",
		"forearms, abs":             "carry|Farmers Walk",
		"abs":                       "core|chop|crunch|plank|sit_up|leg_raise|Bicycle Crunches|Ab Wheel|Toes To Bar",
		"fullBody":                  "olympic_lift|total_body|Power Clean|Burpee|sled",
		"cardio":                    "cardio|run|bike|Rowing (Machine)|indoor_row|Treadmill|Jump Rope",
		"":                          "Kniebeuge|Unknown Exercise|Hip Adductor (Machine)|Narrow Crab|",
	} {
		for name := range strings.SplitSeq(names, "|") {
			if got := gymtimer.Join(MusclesOf(name)); got != want {
				t.Errorf("%q trains %q, want %q", name, got, want)
			}
		}
	}
}

func TestOneExerciseUnderManyNames(t *testing.T) {
	for names, same := range map[[2]string]bool{
		{"Incline Bench Press (Dumbbell)", "incline_dumbbell_bench_press"}: true,
		{"Pullups", "pull_up"}:                              true,
		{"Bench Press (Barbell)", "Bench Press (Dumbbell)"}: false,
		{"High to Low Fly", "Low to High Fly"}:              false,
		{"Жим лёжа", "Присед"}:                              false,
	} {
		if got := keyOf(names[0]) == keyOf(names[1]); got != same {
			t.Errorf("%q: the same is %v", names, got)
		}
	}
}

func TestOneRepMax(t *testing.T) {
	for reps, want := range map[int]float64{0: 0, 1: 100, 6: 120, 12: 140, 13: 0} {
		got := Lift{Sets: []Set{{Set: fitness.Set{Reps: &reps, WeightKg: new(100.0)}}}}.OneRepMaxKg()
		if (got == nil) != (want == 0) || got != nil && fitness.Round(*got, 6) != want {
			t.Errorf("%d reps: got %v, want %v", reps, got, want)
		}
	}
}

func TestAWarmUpByNatureCountsForNothing(t *testing.T) {
	lift := newCatalogue(nil).describe("stretch_calf", "").with(make([]Set, 2))
	if work := WorkOf(lift); work != (Work{WarmupSets: 2}) {
		t.Errorf("got %+v", work)
	}
}
