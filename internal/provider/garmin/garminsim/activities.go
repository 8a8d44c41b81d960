package garminsim

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
)

func (a Activity) elapsed() float64 { return cmp.Or(a.ElapsedS, a.TimerS) }

func (a Activity) kind() object {
	if len(a.Legs) > 0 {
		return object{"typeKey": "multi_sport"}
	}
	return object{"typeKey": a.Type}
}

// figures has what the list and the detail spell alike, and the rest under the given names.
func (a Activity) figures(power, runCadence, bikeCadence string) object {
	all := object{"duration": a.TimerS, "elapsedDuration": a.elapsed()}
	cadence := bikeCadence
	if strings.Contains(a.Type, "run") {
		cadence = runCadence
	}
	for name, value := range map[string]float64{
		"distance": a.DistanceM, "elevationGain": a.AscentM, "elevationLoss": a.DescentM, "calories": a.Kcal, "averageSpeed": a.DistanceM / max(a.TimerS, 1),
		"averageHR": a.AvgHR, "maxHR": a.MaxHR, power: a.AvgPower, "maxPower": a.MaxPower, cadence: a.Cadence,
	} {
		if value != 0 {
			all[name] = value
		}
	}
	return all
}

func (v visit) activities() reply {
	query := v.URL.Query()
	start, _ := strconv.Atoi(query.Get("start"))
	limit, err := strconv.Atoi(cmp.Or(query.Get("limit"), "20"))
	if err != nil || start < 0 || limit < 1 || limit > 1000 {
		return refusal(http.StatusBadRequest, "limit must be from 1 to 1000")
	}
	first, last := query.Get("startDate"), cmp.Or(query.Get("endDate"), "9999")
	found := slices.DeleteFunc(slices.Clone(v.Activities), func(a Activity) bool {
		day := a.Start.Format(time.DateOnly)
		return day < first || day > last || a.Start.Add(fitness.Seconds(a.elapsed())).After(v.now)
	})
	slices.SortStableFunc(found, func(a, b Activity) int { return b.Start.Compare(a.Start) })
	if query.Get("sortOrder") == "asc" {
		slices.Reverse(found)
	}
	return ok(rows(found[min(start, len(found)):min(start+limit, len(found))], listed))
}

func listed(a Activity) object {
	row := a.figures("avgPower", "averageRunningCadenceInStepsPerMinute", "averageBikingCadenceInRevPerMinute")
	maps.Copy(row, object{
		"activityId": a.ID, "activityName": a.Name, "description": a.Notes, "activityType": a.kind(), "deviceId": a.DeviceID,
		"startTimeLocal": a.Start.Format(time.DateTime), "startTimeGMT": a.Start.UTC().Format(time.DateTime), "beginTimestamp": a.Start.UnixMilli(),
		"parent": len(a.Legs) > 0, "manualActivity": a.File == nil,
	})
	if len(a.Sets) > 0 {
		reps := 0.0
		row["summarizedExerciseSets"] = rows(a.Sets, func(set Set) object {
			if reps += set.Reps; set.Rest {
				return nil
			}
			return object{"category": set.Category, "subCategory": set.Name, "sets": 1, "reps": set.Reps, "maxWeight": set.Kg * 1000}
		})
		row["totalReps"] = reps
	}
	return row
}

// ofActivity answers for an activity or a leg. A leg's parent is the event's id.
func ofActivity(answer func(v visit, a Activity, parent int64) reply) func(visit) reply {
	return func(v visit) reply {
		id, _ := strconv.ParseInt(v.PathValue("id"), 10, 64)
		for _, a := range v.Activities {
			if a.ID == id {
				return answer(v, a, 0)
			}
			if at := slices.IndexFunc(a.Legs, func(leg Activity) bool { return leg.ID == id }); at >= 0 {
				return answer(v, a.Legs[at], a.ID)
			}
		}
		return refusal(http.StatusNotFound, "HTTP 404 Not Found")
	}
}

func (v visit) activity(a Activity, parent int64) reply {
	summary, children := a.figures("averagePower", "averageRunCadence", "averageBikeCadence"), []int64{}
	summary["startTimeLocal"], summary["startTimeGMT"] = clock(a.Start), clock(a.Start.UTC())
	for _, leg := range a.Legs {
		children = append(children, leg.ID)
	}
	body := object{
		"activityId": a.ID, "activityName": a.Name, "description": a.Notes, "userProfileId": v.id, "isMultiSportParent": len(a.Legs) > 0,
		"activityTypeDTO": a.kind(), "summaryDTO": summary,
		"metadataDTO": object{"childIds": children, "deviceMetaDataDTO": object{"deviceId": strconv.FormatInt(a.DeviceID, 10)}},
	}
	if parent != 0 {
		body["parentId"] = parent
	}
	return ok(body)
}

func (visit) sets(a Activity, _ int64) reply {
	if len(a.Sets) == 0 {
		return ok(object{"activityId": a.ID, "exerciseSets": nil})
	}
	at := a.Start.UTC()
	return ok(object{"activityId": a.ID, "exerciseSets": rows(a.Sets, func(set Set) object {
		row := object{"setType": "REST", "startTime": clock(at), "duration": set.Seconds, "repetitionCount": nil, "weight": -1, "exercises": []object{}}
		if at = at.Add(fitness.Seconds(set.Seconds)); !set.Rest {
			row["setType"], row["repetitionCount"], row["weight"] = "ACTIVE", set.Reps, orNull(set.Kg*1000)
			row["exercises"] = []object{{"category": set.Category, "name": set.Name, "probability": 100}}
		}
		return row
	})})
}

func (v visit) download(a Activity, _ int64) reply {
	if v.Header.Get("Accept") == "application/json" {
		return refusal(http.StatusNotAcceptable, "HTTP 406 Not Acceptable")
	}
	if a.File == nil {
		return refusal(http.StatusNotFound, "HTTP 404 Not Found")
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	// Writing to memory cannot fail, and not compressing keeps the demo quick.
	file, _ := archive.CreateHeader(&zip.FileHeader{Name: fmt.Sprintf("%d_ACTIVITY.fit", a.ID), Method: zip.Store})
	_, _ = file.Write(a.File())
	_ = archive.Close()
	return reply{http.StatusOK, "application/x-zip-compressed", packed.Bytes()}
}
