// Package coachtest sets up the coach on a real database with a controlled
// clock, and serves its tools and the core ones over HTTP.
package coachtest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/ingest/syncer/syncertest"
	"github.com/musette/musette/internal/tools"
	coachtools "github.com/musette/musette/internal/tools/coach"
	"github.com/musette/musette/internal/tools/core"
	"github.com/musette/musette/internal/tools/toolstest"
)

// SiteURL starts the links in results. Nothing listens there.
const SiteURL = "https://musette.example"

// Options are all optional. Without a Clock it is Monday 2026-06-15, 10:00 UTC.
type Options struct {
	syncertest.Options
	// Configure may fill Config.Reading and Config.Outward from the rig's services.
	Configure func(*syncertest.Rig, *coach.Config)
	// Serve may add to the MCP server before it is used.
	Serve func(*coach.Service, *tools.Server)
}

// Rig is one athlete, and an agent with the Coach preset whose Call and Try are the rig's.
type Rig struct {
	*syncertest.Rig
	Coach *coach.Service
	Agent toolstest.Agent
}

// New makes a rig whose athlete has no profile, history or snapshot.
func New(t testing.TB, o Options) *Rig {
	t.Helper()
	if o.Clock == nil {
		o.Clock = syncertest.NewClock()
	}
	base := syncertest.New(t, o.Options)
	config := coach.Config{DB: base.DB, Queue: base.Queue, Accounts: base.Accounts, History: base.History, Ingest: base.Ingest, Now: base.Now, Log: base.Log}
	if o.Configure != nil {
		o.Configure(base, &config)
	}
	r := &Rig{Rig: base, Coach: coach.New(config)}
	// A test's clock stands still, so the limit per minute would be reached.
	policy, err := r.DB.Policy(t.Context())
	r.Must(err)
	policy.CallsPerMinute, policy.DefaultQuota = account.MaxCallsPerMinute, account.MaxDailyQuota
	r.Must(r.DB.SetPolicy(t.Context(), policy))

	server, err := tools.New(r.Accounts, r.Log, "test", slices.Concat(core.Tools(r.History, r.Accounts), coachtools.Tools(r.Coach))...)
	if r.Must(err); o.Serve != nil {
		o.Serve(r.Coach, server)
	}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		caller, err := base.Accounts.Authenticate(request.Context(), strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer "))
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnauthorized)
			return
		}
		server.Serve(w, request, tools.Call{Caller: caller, SiteURL: SiteURL})
	}))
	t.Cleanup(site.Close)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(base.Logged())
		}
	})
	r.Agent = toolstest.Agent{T: t, URL: site.URL + "/mcp"}
	return r.With(account.PresetCoach())
}

// With returns the rig with a new key of the same athlete.
func (r *Rig) With(access account.Access) *Rig {
	other := *r
	other.Agent.Key = accounttest.Key(r.T, r.Accounts, r.User, access)
	return &other
}

// ReadOnly returns the rig with a key that reads core and coach.
func (r *Rig) ReadOnly() *Rig {
	return r.With(account.Access{Toolsets: []account.Toolset{account.Core, account.Coach}})
}

// Other returns the rig of a new athlete on the same server.
func (r *Rig) Other(email string) *Rig {
	other := *r
	other.Rig = r.As(accounttest.Add(r.T, r.Accounts, account.NewUser{Email: email, Timezone: r.Options.Zone}))
	return other.With(account.PresetCoach())
}

// Call calls a tool that must succeed.
func (r *Rig) Call(tool, arguments string) toolstest.Result {
	r.T.Helper()
	return r.Agent.Call(tool, arguments)
}

// Try calls a tool that may fail.
func (r *Rig) Try(tool, arguments string) toolstest.Result {
	r.T.Helper()
	return r.Agent.Try(tool, arguments)
}

// Athlete is the user on the site.
func (r *Rig) Athlete() coach.Actor { return coach.Athlete(r.User) }

// Actor is the rig's agent, for calls of the service.
func (r *Rig) Actor() coach.Actor {
	r.T.Helper()
	caller, err := r.Accounts.Authenticate(r.T.Context(), r.Agent.Key)
	r.Must(err)
	return coach.Agent(caller)
}

// Update changes or reads the athlete's records, as the server.
func (r *Rig) Update(work func(tx *coach.Tx)) {
	r.T.Helper()
	r.Must(r.Coach.Update(r.T.Context(), coach.Server(r.User), func(tx *coach.Tx) error {
		work(tx)
		return nil
	}))
}

// Ready gives the athlete a profile if there is none, and the agent a fresh
// snapshot mark. Call it again after moving the clock.
func (r *Rig) Ready() *Rig {
	r.T.Helper()
	r.Update(func(tx *coach.Tx) { coach.Profiles.Put(tx, coach.Profiles.Or(tx, coach.Profile{})) })
	r.Must(r.Coach.MarkSnapshot(r.T.Context(), r.Actor()))
	return r
}

// Plan saves days, the JSON of a plan's "days", as the agent.
func (r *Rig) Plan(days string) coach.PlanOutcome {
	r.T.Helper()
	out, err := r.Coach.SavePlan(r.T.Context(), r.Actor(), []byte(`{"days":`+days+`}`), coach.Override{})
	r.Must(err)
	return out
}

// Injure reports a moderate injury at a place such as "left knee", as the agent.
func (r *Rig) Injure(place string) coach.Injury {
	r.T.Helper()
	out, err := r.Coach.AddInjury(r.T.Context(), r.Actor(), coach.NewInjury{Location: place})
	r.Must(err)
	return out.Injury
}

// Approve approves the one pending request, as the athlete on the site.
func (r *Rig) Approve() coach.Approval {
	r.T.Helper()
	var pending []coach.Approval
	if r.Update(func(tx *coach.Tx) { pending = tx.PendingApprovals() }); len(pending) != 1 {
		r.T.Fatalf("%d requests are pending", len(pending))
	}
	approved, err := r.Coach.Approve(r.T.Context(), r.Athlete(), pending[0].ID)
	r.Must(err)
	return approved
}

// Did adds an activity at 06:00 of a day, scored by its time: 50 an hour for a
// run, ride or swim. It returns the id. The start must have passed.
func (r *Rig) Did(day fitness.Date, sport fitness.Sport, mins int) string {
	r.T.Helper()
	year, month, date := day.Time().Date()
	id, err := r.Ingest.AddSession(r.T.Context(), r.User.ID, ingest.Session{
		Start: time.Date(year, month, date, 6, 0, 0, 0, r.User.Zone()), Sport: sport, Duration: time.Duration(mins) * time.Minute,
	})
	r.Must(err)
	return id
}

// Slept adds nights of so many hours, a fifth of them deep. The last ends today at 07:00 UTC.
func (r *Rig) Slept(hours ...float64) {
	r.T.Helper()
	const layout = "2006-01-02 15:04:05 -0700"
	var nights []string
	for i, h := range hours {
		day := r.Today() - fitness.Date(len(hours)-1-i)
		end := day.Time().Add(7 * time.Hour)
		nights = append(nights, fmt.Sprintf(`{"date":%q,"sleepStart":%q,"sleepEnd":%q,"totalSleep":%g,"core":%g,"deep":%g,"source":"Apple Watch"}`,
			day, end.Add(-fitness.Seconds(h*3600)).Format(layout), end.Format(layout), h, 0.8*h, 0.2*h))
	}
	body := `{"data":{"metrics":[{"name":"sleep_analysis","units":"hr","data":[` + strings.Join(nights, ",") + `]}]}}`
	_, err := r.Ingest.Push(r.T.Context(), r.User.ID, ingest.Push{GrantID: r.Actor().Grant, Body: strings.NewReader(body)})
	r.Must(err)
}
