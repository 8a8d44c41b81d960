package web_test

import (
	"testing"

	"github.com/musette/musette/internal/fitness"
)

func trainingRules() map[string]rule {
	const threshold = "kind=ftp_w&sport=cycling&day={threshold}"
	return map[string]rule{
		"GET /readiness":          {class: ownData, form: "date=2024-05-04"},
		"GET /fitness":            {class: ownData},
		"GET /volume":             {class: ownData},
		"GET /bests":              {class: ownData},
		"GET /thresholds":         {class: ownData},
		"POST /thresholds":        {class: ownData, form: "kind=ftp_w&value=222&day=2024-05-01"},
		"GET /thresholds/remove":  {class: ownData, form: threshold},
		"POST /thresholds/remove": {class: ownData, form: threshold},

		"GET /activities/new":           {class: ownData},
		"POST /activities/new":          {class: ownData, form: "sport=yoga&start=2024-05-04T18:00&duration=30"},
		"POST /activities/:id/rpe":      {class: ownData, id: "activity", form: "rpe=6"},
		"POST /activities/:id/channels": {class: ownData, id: "activity", form: "channel=hr_bpm"},
		"POST /weigh-ins/exclude":       {class: ownData, form: "at={weigh-in}"},
		"POST /weigh-ins/include":       {class: ownData, form: "at=2024-05-01T07:00:00Z"},
	}
}

// addTrainingData gives the owner a threshold and an excluded weigh-in. It
// writes to the store, since deriving them is left to addHealthData, which follows.
func (w *world) addTrainingData(t *testing.T) {
	t.Helper()
	at := may(1, 7, 0)
	day := fitness.DateOf(at)
	check(t, w.site.Store.SaveThreshold(t.Context(), w.ownerID, fitness.Threshold{Kind: fitness.ThresholdPower, Sport: fitness.Cycling, Day: day, Value: 317}))
	check(t, w.site.Store.ExcludeReadings(t.Context(), w.ownerID, []fitness.ExcludedReading{{Metric: fitness.Weight, Day: day, AtS: at.Unix(), Value: 60}}))
	w.ids["threshold"], w.ids["weigh-in"] = day.String(), "2024-05-04T07:10:11Z"
	w.markers = append(w.markers, "317 W")
}
