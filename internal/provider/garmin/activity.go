package garmin

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/garminexport"
)

const (
	activitiesPath = "/activitylist-service/activities/search/activities"
	activityPath   = "/activity-service/activity/"
	maxLegs        = 50
)

// activity is a row of the list.
type activity struct {
	ActivityID, ParentID, DeviceID identifier
	ActivityName, Description      string
	ActivityType                   struct{ TypeKey string }
	// SportTypeID is the sport's number in FIT files.
	SportTypeID number
	// Parent is true for a multisport event as a whole.
	Parent, ManualActivity bool
	summary

	TotalReps number
	// SummarizedExerciseSets changes when the sets are corrected.
	SummarizedExerciseSets json.RawMessage
}

// summary has both the list's and the detail's spelling of each figure.
type summary struct {
	StartTimeGMT, StartTimeLocal moment
	// Duration is the timer's.
	Duration, ElapsedDuration                                 number
	Distance, ElevationGain, ElevationLoss, Calories, Strokes number
	AverageSpeed, MaxSpeed, AverageHR, MaxHR                  number
	AvgPower, AveragePower, MaxPower                          number
	AverageBikingCadenceInRevPerMinute, AverageBikeCadence    number
	// These count both legs.
	AverageRunningCadenceInStepsPerMinute, AverageRunCadence number
}

// fitSports names the numbers that tell the family of a type which is not known.
var fitSports = map[float64]string{
	1: "running", 2: "cycling", 5: "swimming", 11: "walking", 12: "cross_country_skiing", 13: "alpine_skiing", 14: "snowboarding", 15: "rowing", 17: "hiking", 19: "paddling",
}

func (a activity) identified() bool { return a.ActivityID != "" }

func (a activity) day() fitness.Date {
	if a.StartTimeLocal.given() {
		return a.StartTimeLocal.day()
	}
	return a.StartTimeGMT.day()
}

func (a activity) timed() bool {
	return a.StartTimeGMT.given() && cmp.Or(a.Duration.pointer(), a.ElapsedDuration.pointer()) != nil
}

func (a activity) multisport() bool { return a.Parent || a.ActivityType.TypeKey == "multi_sport" }

// recording has the key that the account export gives the same activity.
func (a activity) recording() fitness.Recording {
	workout := fitness.Recording{Summary: fitness.Summary{
		Provider: fitness.ProviderGarmin, Format: fitness.Vendor, ExternalID: string(a.ActivityID),
		Device: fitness.Device{ID: string(a.DeviceID)}, Start: a.StartTimeGMT.at, Name: a.ActivityName, Notes: a.Description,
		Totals: fitness.Totals{
			TimerS: a.Duration.pointer(), ElapsedS: a.ElapsedDuration.pointer(), DistanceM: a.Distance.pointer(), EnergyKcal: a.Calories.pointer(),
			AscentM: a.ElevationGain.pointer(), DescentM: a.ElevationLoss.pointer(), AvgSpeedMps: a.AverageSpeed.pointer(), MaxSpeedMps: a.MaxSpeed.pointer(),
			AvgHRBpm: a.AverageHR.pointer(), MaxHRBpm: a.MaxHR.pointer(), AvgPowerW: a.AvgPower.or(a.AveragePower).pointer(), MaxPowerW: a.MaxPower.pointer(),
			AvgCadenceRpm: a.AverageRunningCadenceInStepsPerMinute.or(a.AverageRunCadence).over(2).nonZero().
				or(a.AverageBikingCadenceInRevPerMinute).or(a.AverageBikeCadence).pointer(),
		},
	}}
	if offset := a.StartTimeLocal.offsetFrom(a.StartTimeGMT); offset != fitness.NoOffset {
		workout.OffsetS = new(int(offset))
	}
	if a.ParentID != "" && a.ParentID != a.ActivityID {
		workout.Group = garminexport.Group(string(a.ParentID))
	}
	workout.Sport, workout.SubSport = garminexport.Sport(a.ActivityType.TypeKey, fitSports[a.SportTypeID.value])
	if garminexport.HasStrokes(workout.Sport) {
		workout.Totals.Strokes = a.Strokes.pointer()
	}
	workout.Complete()
	return workout
}

// digest is short text that changes with the values, which hold no pointer.
func digest(values ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%v", values))
	return fmt.Sprintf("%x", sum[:12])
}

func (a activity) version() string {
	summary, _ := json.Marshal(a.recording().Summary) // Complete leaves no NaN
	return digest(summary, a.TotalReps, a.SummarizedExerciseSets)
}

// detail is the reply for one activity.
type detail struct {
	ActivityName, Description string
	ActivityTypeDTO           struct{ TypeKey string }
	SummaryDTO                summary
	MetadataDTO               struct {
		ChildIDs          []identifier
		DeviceMetaDataDTO struct{ DeviceID identifier }
	}
}

// legs gives the legs of a multisport event, which the list leaves out. The
// event itself would count them twice, and stands in only if it has none.
func (r *reader) legs(ctx context.Context, event activity) (legs []fitness.Recording, err error) {
	var whole detail
	if err := r.object(ctx, activityPath+string(event.ActivityID), "summaryDTO", &whole); err != nil {
		return nil, err
	}
	children := whole.MetadataDTO.ChildIDs
	for _, id := range children[:min(len(children), maxLegs)] {
		var d detail
		if err := r.object(ctx, activityPath+string(id), "summaryDTO", &d); refusedWith(err) == http.StatusNotFound {
			continue
		} else if err != nil {
			return nil, err
		}
		leg := activity{
			ActivityID: id, ParentID: event.ActivityID, DeviceID: d.MetadataDTO.DeviceMetaDataDTO.DeviceID,
			ActivityName: d.ActivityName, Description: d.Description, ActivityType: d.ActivityTypeDTO, summary: d.SummaryDTO,
		}
		if leg.identified() && leg.timed() {
			legs = append(legs, leg.recording())
		} else {
			r.sink.Skip("a leg of the activity of %s has no start or no duration", event.day())
		}
	}
	if legs == nil {
		legs = append(legs, event.recording())
	}
	return legs, nil
}
