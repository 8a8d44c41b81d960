package syncer_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/simulator"
	"github.com/musette/musette/internal/tools"
	"github.com/musette/musette/internal/tools/core"
	"github.com/musette/musette/internal/tools/toolstest"
)

// agent calls the core tools, which wait this long for a sync.
func (w world) agent(patience time.Duration) toolstest.Agent {
	server, err := tools.New(w.Accounts, w.Log, "test", core.Tools(w.History, w.Accounts)...)
	w.Must(err)
	server.Watch(core.Watcher(w.Connections, w.Now, patience))
	key := accounttest.Key(w.T, w.Accounts, w.User, account.PresetRead())
	caller, err := w.Accounts.Authenticate(w.T.Context(), key)
	w.Must(err)
	site := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		server.Serve(reply, r, tools.Call{Caller: caller, SiteURL: "https://musette.example.com"})
	}))
	w.T.Cleanup(site.Close)
	return toolstest.Agent{T: w.T, URL: site.URL + "/mcp", Key: key}
}

const stepsToday = `{"metrics":["steps"],"from":"2026-06-15"}`

func wantAnswer(t *testing.T, result toolstest.Result, steps float64, attention string) {
	t.Helper()
	said := ""
	if notes := result.Object["attention"]; notes != nil {
		said = fmt.Sprint(notes)
	}
	if got := toolstest.Column(result.Object, "steps"); len(got) != 1 || got[0] != steps || said != attention {
		t.Errorf("want %v steps and %q, got %s", steps, attention, result.Text)
	}
}

func TestAQuestionAboutTodayOnStaleDataWaitsForASync(t *testing.T) {
	w := newWorld(t, 2)
	w.Work()
	w.RunJobs()
	agent := w.agent(20 * time.Second)
	w.vendor.do(func() { w.vendor.series["steps"][w.Today()] = 9999 })
	w.vendor.takeAsked()
	w.Advance(9 * time.Minute)
	wantAnswer(t, agent.Call("get_wellness", stepsToday), 8000, "")
	w.Advance(2 * time.Minute)
	wantAnswer(t, agent.Call("get_wellness", `{"metrics":["steps"],"from":"2026-06-14","to":"2026-06-14"}`), 8001, "")
	if asked := w.vendor.takeAsked(); len(asked) != 0 {
		t.Errorf("fresh data, or a question about the past, led to %v", asked)
	}
	wantAnswer(t, agent.Call("get_wellness", stepsToday), 9999, "")
}

func TestAnswersSayWhatTheyMayLack(t *testing.T) {
	w := newWorld(t, 2)
	agent := w.agent(0)
	_, err := w.Syncer.WorkDue(t.Context())
	w.Must(err)
	wantAnswer(t, agent.Call("get_wellness", stepsToday), 8000, "[Toy's history is still arriving: days before the last 30 may be missing.]")
	w.Work()

	w.Advance(11 * time.Minute)
	wantAnswer(t, agent.Call("get_wellness", stepsToday), 8000,
		"[Toy is still syncing; it last synced in full at 2026-06-15 10:00. Missing: its latest pulse, runs, steps. Ask again in a minute.]")
	w.vendor.Script(func(_ int, r *http.Request) simulator.Fault {
		if r.URL.Path == "/runs" {
			return simulator.Status(http.StatusInternalServerError, 0)
		}
		return nil
	})
	w.Work()
	wantAnswer(t, agent.Call("get_wellness", stepsToday), 8000,
		"[Toy cannot be read until 2026-06-15 10:12; it last synced in full at 2026-06-15 10:00. Missing: its latest runs. Do not take a gap for rest.]")

	w.vendor.do(func() { w.vendor.revoked = true })
	w.after(time.Minute)
	wantAnswer(t, agent.Call("get_wellness", `{"metrics":["steps"],"to":"2026-06-14"}`), 8001,
		"[Toy needs the athlete to sign in again at https://musette.example.com/connections/toy; it last synced in full at 2026-06-15 10:00.]")
	const want = `"connections":{"columns":["provider","state","last_sync","problem","link"],` +
		`"rows":[["toy","needs_sign_in","2026-06-15T10:00:00`
	if coverage := agent.Call("get_data_coverage", "{}"); !strings.Contains(coverage.Text, want) {
		t.Errorf("got %s", coverage.Text)
	}
}

// brokenDevices has one more feed, which is read daily and always fails.
type brokenDevices struct{ toyClient }

func (c brokenDevices) Feeds() []provider.Feed {
	fail := func(context.Context, provider.Link, provider.Sink, provider.Window) error {
		return provider.Failf(provider.Outage, "Toy is confused.")
	}
	return append(c.toyClient.Feeds(), provider.Feed{Name: "devices", Label: "devices", Every: 24 * time.Hour, Read: fail})
}

func TestARareFeedThatFailsCastsNoDoubtOnToday(t *testing.T) {
	w := newWorld(t, 1)
	options := w.Options
	options.Providers = []provider.Provider{brokenDevices{w.vendor.client()}}
	w.Replica(options).Work()
	wantAnswer(t, w.agent(0).Call("get_wellness", stepsToday), 8000,
		"[Toy's latest days are here, but its sync did not finish. Could not read devices. Toy is confused.]")
}
