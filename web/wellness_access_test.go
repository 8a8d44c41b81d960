package web_test

import (
	"net/http"
	"testing"

	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/web/webtest"
)

func healthDataRules() map[string]rule {
	return map[string]rule{
		"GET /wellness":          {class: ownData},
		"GET /sleep":             {class: ownData},
		"GET /body":              {class: ownData},
		"GET /days":              {class: ownData, form: "date=2024-05-04"},
		"POST /settings/sources": {class: ownData, form: "movement=Health+Auto+Export"},
		"POST /imports/:id/unit": {class: ownData, id: "asking import", form: "weight_unit=lb"},
		"GET /imports/:id/undo":  {class: ownData, id: "import"},
		"POST /imports/:id/undo": {class: ownData, id: "import"},

		"POST /api/health-auto-export": {class: byKey, contentType: "application/json", body: stepsPush("2024-05-05", 1234)},
	}
}

// addHealthData gives the owner steps, a weight, a night, and an import that asks for a unit.
func (w *world) addHealthData(t *testing.T, owner webtest.Person) {
	t.Helper()
	push(w.ownerKey.client, `{"data":{"metrics":[
		{"name":"step_count","units":"count","data":[{"date":"2024-05-04 00:00:00 +0000","qty":43217}]},
		{"name":"weight_body_mass","units":"kg","data":[{"date":"2024-05-04 07:10:11 +0000","qty":83.17}]},
		{"name":"sleep_analysis","units":"hr","data":[{"startDate":"2024-05-03 23:00:00 +0000","endDate":"2024-05-04 05:47:00 +0000","value":"Core"}]}
	]}}`).Want(http.StatusOK)
	now := w.site.Now()
	check(t, w.site.Store.CreateImport(t.Context(), store.Import{
		ID: "asking", UserID: owner.ID, Name: "marker.csv", Via: ingest.ViaPage, State: ingest.StateAsking, CreatedAt: now, TouchedAt: now,
	}))
	w.ids["asking import"] = "asking"
	w.markers = append(w.markers, "43,217", "83.17 kg", "6 h 47 min", "marker.csv")
}
