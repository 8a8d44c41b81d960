package web_test

import (
	"net/url"
	"testing"

	"github.com/musette/musette/internal/provider/garmin/garminsim"
	"github.com/musette/musette/web/webtest"
)

func connectionRules() map[string]rule {
	// The owner has Garmin connected, and others have a Garmin page of their own.
	own := rule{class: ownData, id: "garmin", common: true}
	with := func(form string) rule { return rule{class: ownData, id: "garmin", common: true, form: form} }
	idle := rule{class: ownData, id: "garmin", common: true, readOnly: true}
	return map[string]rule{
		"GET /connections":                       {class: ownData},
		"GET /connections/:provider":             own,
		"POST /connections/:provider":            with("step=password&email=" + vendorEmail + "&password=" + vendorPassword),
		"POST /connections/:provider/cancel":     idle,
		"POST /connections/:provider/sync":       own,
		"POST /connections/:provider/reread":     own,
		"POST /connections/:provider/options":    idle,
		"GET /connections/:provider/disconnect":  own,
		"POST /connections/:provider/disconnect": with("data=keep"),
		"GET /connections/:provider/erase":       own,
		"POST /connections/:provider/erase":      idle,

		"GET /connections/:provider/callback":  {class: ownData, testedApart: true},
		"HEAD /connections/:provider/callback": {class: public, testedApart: true},
		"HEAD /hooks/:token":                   {class: public, testedApart: true},
		"GET /hooks/:token":                    {class: public, testedApart: true},
		"POST /hooks/:token":                   {class: public, testedApart: true},
		"GET /downloads/:token":                {class: public, testedApart: true},

		"GET /admin/connections":                  {class: adminOnly},
		"GET /admin/connections/:provider":        {class: adminOnly, id: "garmin"},
		"POST /admin/connections/:provider":       {class: adminOnly, id: "garmin", form: "client_id=ANOTHER"},
		"POST /admin/connections/:provider/check": {class: adminOnly, id: "garmin", readOnly: true},
	}
}

// addConnection connects the owner's Garmin account, and syncs nothing.
func (w *world) addConnection(t *testing.T, owner webtest.Person) {
	t.Helper()
	w.site.Vendors.Garmin.Add(garminsim.Account{Email: vendorEmail, Password: vendorPassword, Devices: []garminsim.Device{{ID: 1, Name: "Forerunner 965"}}})
	must(w.site.Connections.Submit(t.Context(), owner.ID, "garmin", "password", url.Values{"email": {vendorEmail}, "password": {vendorPassword}}))(t)
	w.ids["garmin"] = "garmin"
	w.markers = append(w.markers, "Reading your latest data")
}
