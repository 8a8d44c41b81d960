package fit

import (
	"strings"

	"github.com/muktihari/fit/profile/typedef"
)

// exercise names a set's exercise, by its category alone when the profile
// does not know the subtype.
func exercise(category typedef.ExerciseCategory, subtype uint16) string {
	if category == typedef.ExerciseCategoryUnknown {
		return ""
	}
	family, name := profileName(category), ""
	if nameOf := exerciseNames[category]; nameOf != nil {
		name = nameOf(subtype)
	}
	switch category {
	case typedef.ExerciseCategoryBandedExercises, typedef.ExerciseCategoryBattleRope, typedef.ExerciseCategorySandbag,
		typedef.ExerciseCategorySled, typedef.ExerciseCategorySledgeHammer, typedef.ExerciseCategorySuspension,
		typedef.ExerciseCategoryTire, typedef.ExerciseCategoryLadder:
		// These name equipment, and their subtypes only a movement: "squat".
		if name != "" && !strings.Contains(name, family) {
			return strings.TrimSuffix(family, "_exercises") + "_" + name
		}
	}
	if name == "" {
		return family
	}
	return name
}

func subtypeName[T interface {
	~uint16
	String() string
}](subtype uint16) string {
	return profileName(T(subtype))
}

// exerciseNames gives each category's list of subtypes.
var exerciseNames = map[typedef.ExerciseCategory]func(uint16) string{
	typedef.ExerciseCategoryBandedExercises:   subtypeName[typedef.BandedExercisesExerciseName],
	typedef.ExerciseCategoryBattleRope:        subtypeName[typedef.BattleRopeExerciseName],
	typedef.ExerciseCategoryBenchPress:        subtypeName[typedef.BenchPressExerciseName],
	typedef.ExerciseCategoryBike:              subtypeName[typedef.BikeExerciseName],
	typedef.ExerciseCategoryBikeOutdoor:       subtypeName[typedef.BikeOutdoorExerciseName],
	typedef.ExerciseCategoryCalfRaise:         subtypeName[typedef.CalfRaiseExerciseName],
	typedef.ExerciseCategoryCardio:            subtypeName[typedef.CardioExerciseName],
	typedef.ExerciseCategoryCarry:             subtypeName[typedef.CarryExerciseName],
	typedef.ExerciseCategoryChop:              subtypeName[typedef.ChopExerciseName],
	typedef.ExerciseCategoryCore:              subtypeName[typedef.CoreExerciseName],
	typedef.ExerciseCategoryCrunch:            subtypeName[typedef.CrunchExerciseName],
	typedef.ExerciseCategoryCurl:              subtypeName[typedef.CurlExerciseName],
	typedef.ExerciseCategoryDeadlift:          subtypeName[typedef.DeadliftExerciseName],
	typedef.ExerciseCategoryElliptical:        subtypeName[typedef.EllipticalExerciseName],
	typedef.ExerciseCategoryFloorClimb:        subtypeName[typedef.FloorClimbExerciseName],
	typedef.ExerciseCategoryFlye:              subtypeName[typedef.FlyeExerciseName],
	typedef.ExerciseCategoryHipRaise:          subtypeName[typedef.HipRaiseExerciseName],
	typedef.ExerciseCategoryHipStability:      subtypeName[typedef.HipStabilityExerciseName],
	typedef.ExerciseCategoryHipSwing:          subtypeName[typedef.HipSwingExerciseName],
	typedef.ExerciseCategoryHyperextension:    subtypeName[typedef.HyperextensionExerciseName],
	typedef.ExerciseCategoryIndoorBike:        subtypeName[typedef.IndoorBikeExerciseName],
	typedef.ExerciseCategoryIndoorRow:         subtypeName[typedef.IndoorRowExerciseName],
	typedef.ExerciseCategoryLadder:            subtypeName[typedef.LadderExerciseName],
	typedef.ExerciseCategoryLateralRaise:      subtypeName[typedef.LateralRaiseExerciseName],
	typedef.ExerciseCategoryLegCurl:           subtypeName[typedef.LegCurlExerciseName],
	typedef.ExerciseCategoryLegRaise:          subtypeName[typedef.LegRaiseExerciseName],
	typedef.ExerciseCategoryLunge:             subtypeName[typedef.LungeExerciseName],
	typedef.ExerciseCategoryMove:              subtypeName[typedef.MoveExerciseName],
	typedef.ExerciseCategoryOlympicLift:       subtypeName[typedef.OlympicLiftExerciseName],
	typedef.ExerciseCategoryPlank:             subtypeName[typedef.PlankExerciseName],
	typedef.ExerciseCategoryPlyo:              subtypeName[typedef.PlyoExerciseName],
	typedef.ExerciseCategoryPose:              subtypeName[typedef.PoseExerciseName],
	typedef.ExerciseCategoryPullUp:            subtypeName[typedef.PullUpExerciseName],
	typedef.ExerciseCategoryPushUp:            subtypeName[typedef.PushUpExerciseName],
	typedef.ExerciseCategoryRow:               subtypeName[typedef.RowExerciseName],
	typedef.ExerciseCategoryRun:               subtypeName[typedef.RunExerciseName],
	typedef.ExerciseCategoryRunIndoor:         subtypeName[typedef.RunIndoorExerciseName],
	typedef.ExerciseCategorySandbag:           subtypeName[typedef.SandbagExerciseName],
	typedef.ExerciseCategoryShoulderPress:     subtypeName[typedef.ShoulderPressExerciseName],
	typedef.ExerciseCategoryShoulderStability: subtypeName[typedef.ShoulderStabilityExerciseName],
	typedef.ExerciseCategoryShrug:             subtypeName[typedef.ShrugExerciseName],
	typedef.ExerciseCategorySitUp:             subtypeName[typedef.SitUpExerciseName],
	typedef.ExerciseCategorySled:              subtypeName[typedef.SledExerciseName],
	typedef.ExerciseCategorySledgeHammer:      subtypeName[typedef.SledgeHammerExerciseName],
	typedef.ExerciseCategorySquat:             subtypeName[typedef.SquatExerciseName],
	typedef.ExerciseCategoryStairStepper:      subtypeName[typedef.StairStepperExerciseName],
	typedef.ExerciseCategorySuspension:        subtypeName[typedef.SuspensionExerciseName],
	typedef.ExerciseCategoryTire:              subtypeName[typedef.TireExerciseName],
	typedef.ExerciseCategoryTotalBody:         subtypeName[typedef.TotalBodyExerciseName],
	typedef.ExerciseCategoryTricepsExtension:  subtypeName[typedef.TricepsExtensionExerciseName],
	typedef.ExerciseCategoryWarmUp:            subtypeName[typedef.WarmUpExerciseName],
}
