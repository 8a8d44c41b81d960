package garminexport

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

const (
	maxWorkouts = 100_000
	// kilojoulesPerKcal is Garmin's own factor, which gives back its whole calories.
	kilojoulesPerKcal = 4.19
	maxWorkoutMs      = 366 * 24 * 3600 * 1000
	multisport        = "multisport"
)

// activity is a record of summarizedActivities.json.
type activity struct {
	ActivityID, ParentID, DeviceID word
	Name, Description              word
	ActivityType, SportType        word
	// Parent is true for a multisport event as a whole.
	Parent word

	StartTimeGmt, BeginTimestamp, StartTimeLocal moment
	// Duration is the timer's; both are in milliseconds.
	Duration, ElapsedDuration number
	// These are in centimetres.
	Distance, ElevationGain, ElevationLoss number
	// These are in centimetres a millisecond.
	AvgSpeed, MaxSpeed number
	// Calories is in kilojoules.
	Calories                         number
	AvgHr, MaxHr, AvgPower, MaxPower number
	// AvgRunCadence counts one leg, as a FIT file does.
	AvgRunCadence, AvgBikeCadence, Strokes number
}

func (f *file) readActivities(text string) {
	// wholes holds the ids of multisport events, and true for those with a leg here.
	wholes := map[string]bool{}
	read := func(a activity) error {
		workout, err := a.recording()
		if err != nil {
			return err
		}
		if len(f.workouts) == maxWorkouts {
			return errors.New("it is one workout more than a file may hold")
		}
		if parent := a.ParentID.id(); parent != "" && parent != workout.ExternalID {
			wholes[parent], workout.Group = true, Group(parent)
		}
		f.workouts = append(f.workouts, workout)
		return nil
	}
	for element := range elements(text) {
		var wrapper struct{ SummarizedActivitiesExport json.RawMessage }
		if json.Unmarshal(element, &wrapper) == nil && wrapper.SummarizedActivitiesExport != nil {
			each(f, elements(string(wrapper.SummarizedActivitiesExport)), read)
		} else {
			each(f, slices.Values([]json.RawMessage{element}), read)
		}
	}

	// Legs that do not name their event are known by starting inside it.
	var starts []int64
	for _, workout := range f.workouts {
		if workout.SubSport != multisport {
			starts = append(starts, workout.Start.Unix())
		}
	}
	slices.Sort(starts)
	f.workouts = slices.DeleteFunc(f.workouts, func(workout fitness.Recording) bool {
		first, _ := slices.BinarySearch(starts, workout.Start.Unix())
		past, _ := slices.BinarySearch(starts, workout.Span().End.Unix())
		return wholes[workout.ExternalID] || workout.SubSport == multisport && past-first > 1
	})
}

func (a activity) recording() (fitness.Recording, error) {
	start := a.StartTimeGmt
	if !start.given() {
		start = a.BeginTimestamp
	}
	switch {
	case a.ActivityID.id() == "":
		return fitness.Recording{}, missing("activityId")
	case !start.given():
		return fitness.Recording{}, missing("startTimeGmt")
	case !a.Duration.given && !a.ElapsedDuration.given:
		return fitness.Recording{}, missing("duration")
	case max(a.Duration.value, a.ElapsedDuration.value) > maxWorkoutMs:
		return fitness.Recording{}, errors.New("duration is out of range")
	}

	workout := fitness.Recording{Summary: fitness.Summary{
		Provider: fitness.ProviderGarmin, Format: fitness.Vendor, ExternalID: a.ActivityID.id(),
		Device: fitness.Device{ID: a.DeviceID.id()}, Start: start.at, Name: string(a.Name), Notes: string(a.Description),
		Totals: fitness.Totals{
			TimerS: a.Duration.over(1000).pointer(), ElapsedS: a.ElapsedDuration.over(1000).pointer(),
			DistanceM: a.Distance.over(100).pointer(), EnergyKcal: a.Calories.over(kilojoulesPerKcal).pointer(),
			AscentM: a.ElevationGain.over(100).pointer(), DescentM: a.ElevationLoss.over(100).pointer(),
			AvgSpeedMps: a.AvgSpeed.over(0.1).pointer(), MaxSpeedMps: a.MaxSpeed.over(0.1).pointer(),
			AvgHRBpm: a.AvgHr.pointer(), MaxHRBpm: a.MaxHr.pointer(), AvgPowerW: a.AvgPower.pointer(), MaxPowerW: a.MaxPower.pointer(),
			AvgCadenceRpm: cmp.Or(a.AvgRunCadence.nonZero().pointer(), a.AvgBikeCadence.pointer()),
		},
	}}
	if offset := a.StartTimeLocal.offsetFrom(start); offset != fitness.NoOffset {
		workout.OffsetS = new(int(offset))
	}
	if a.Parent.is("true") {
		a.ActivityType = multisport
	}
	workout.Sport, workout.SubSport = Sport(string(a.ActivityType), string(a.SportType))
	// The export has no sets, and must not hide the version that a sync has brought.
	workout.Incomplete = workout.Sport == fitness.Strength
	if HasStrokes(workout.Sport) {
		workout.Totals.Strokes = a.Strokes.pointer()
	}
	workout.Complete()
	return workout, nil
}
