package coach_test

import (
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/coach/coachtest"
	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/ingest/syncer/syncertest"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/garmin"
	"github.com/musette/musette/internal/provider/garmin/garminsim"
	"github.com/musette/musette/internal/tools"
	"github.com/musette/musette/internal/tools/core"
)

const snapshot = "get_coaching_snapshot"

func inJune(day, hour int) time.Time { return time.Date(2026, 6, day, hour, 0, 0, 0, time.UTC) }

func (c coached) typedIn(day, hour int, sport fitness.Sport, mins int) {
	c.T.Helper()
	_, err := c.Ingest.AddSession(c.T.Context(), c.User.ID, ingest.Session{Start: inJune(day, hour), Sport: sport, Duration: time.Duration(mins) * time.Minute})
	c.Must(err)
}

func (c coached) passDays(days int) { c.Advance(time.Duration(days) * 24 * time.Hour) }

func TestPlannedAgainstActual(t *testing.T) {
	c := newCoached(t)
	brick := `{"type":"brick","purpose":"a","legs":[{"type":"ride","duration_mins":60},{"type":"transition","duration_mins":5},{"type":"run","duration_mins":20}]}`
	c.Call(savePlan, planOf("15", "["+sessionOf("easy_run", 30)+","+sessionOf("long_run", 60)+"]", "16", brick, "17", sessionOf("trail_running_v2", 90), "18", `{"type":"rest"}`,
		"19", sessionOf("kabaddi", 60), "20", sessionOf("gym", 40), "21", sessionOf("mtb", 60), "22", sessionOf("run", 40))+plainly)
	c.passDays(7)
	c.typedIn(15, 6, fitness.Running, 50)
	c.typedIn(15, 8, fitness.Running, 10) // the long run's cool-down
	c.typedIn(15, 18, fitness.Running, 28)
	c.typedIn(16, 6, fitness.Cycling, 62)
	c.typedIn(16, 8, fitness.Running, 19)
	c.typedIn(17, 6, fitness.Swimming, 90)
	c.typedIn(18, 6, fitness.Cycling, 45)
	c.typedIn(19, 6, fitness.Rowing, 50)
	c.typedIn(20, 6, fitness.Strength, 20)

	// It is Monday, and nothing after the 20th has been handed in.
	c.ReadOnly().Call(snapshot, `{}`)
	c.gives(snapshot, `{}`, "planned_vs_actual.rows", `[["2026-06-21","mtb",60,null,"unverified"],["2026-06-20","gym",40,20,"partial"],
		["2026-06-19","kabaddi",60,50,"substituted"],["2026-06-18","rest",0,null,"bonus"],["2026-06-17","trail_running_v2",90,null,"missed"],
		["2026-06-16","brick",80,81,"completed"],["2026-06-15","easy_run",30,28,"completed"],["2026-06-15","long_run",60,60,"completed"]]`,
		"weekly_plan.today.sessions.0.status", `"pending"`, "week_grid.rows.*.3", `[81,90,45,50,20,null,null]`, "week_grid.rows.*.5", `[false,false,false,false,false,null,null]`,
		"anomalies.rows.*.0", `["2026-06-20:duration_delta:gym","2026-06-19:type_mismatch:kabaddi","2026-06-18:unplanned:cycling","2026-06-17:missing:trail_running_v2","2026-06-17:unplanned:swimming"]`,
		"anomalies.rows.*.1", `[2,3,4,5,5]`, "unavailable", `null`,
		"plan_adherence", `[{"pillar":"strength","planned":1,"completed":0},{"pillar":"long_effort","planned":3,"completed":1,"skipped_dates":["2026-06-17"],"unverified_dates":["2026-06-21"]}]`)

	c.Call("resolve_anomaly", `{"anomaly_id":"2026-06-20:duration_delta:gym","explanation":"Busy"}`)
	c.Call("resolve_anomaly", `{"anomaly_id":"2026-06-18:unplanned:cycling","explanation":"Why?","status":"asked"}`)
	c.Call("record_activity_claim", `{"activity_date":"2026-06-21","activity_type":"ride"}`)
	c.Call("record_activity_claim", `{"activity_date":"2026-06-17","activity_type":"run"}`)
	c.typedIn(17, 18, fitness.Running, 85)
	c.typedIn(22, 6, fitness.Walking, 15)
	c.gives(snapshot, `{}`, "planned_vs_actual.rows.0.4", `"claimed"`, "planned_vs_actual.rows.4.4", `"completed"`, "week_grid.rows.5.5", `true`,
		"anomalies.rows.*.2", `["open","asked","open"]`, "unverified_claims.*.id", `["claim:2026-06-21:cycling"]`)
	c.gives("generate_smart_brief", `{}`, "time_period", `"morning"`, "summary.0", `"Yesterday: mtb, 60 minutes, reported but not recorded."`, "summary.1", `"Today: run, 40 minutes, to do."`)
	week, err := c.Coach.ReviewedWeek(t.Context(), c.Athlete(), c.Today()-1)
	if c.Must(err); len(week[1].Review.Sessions[0].Legs) != 2 || week[3].Verdict.Status != coach.VerdictBonus {
		t.Errorf("the week is %+v", week)
	}
	// Of 6 sessions with an outcome, one was partial.
	c.gives("get_coaching_score", `{}`, "achievability.score", `92`, "progress.score", `null`, "health.score", `100`, "overall", `97`)

	c.passDays(14)
	c.gives(snapshot, `{}`, "unverified_claims.#", `1`)
	c.passDays(1)
	c.gives(snapshot, `{}`, "unverified_claims.#", `0`, "anomalies.rows.0.0", `"2026-06-21:unverified_claim:ride"`, "anomalies.rows.#", `4`)
}

func TestASessionThatAnInjuryForbadeIsNeverMissed(t *testing.T) {
	c := newCoached(t)
	c.typedIn(14, 6, fitness.Running, 30)
	c.Call(savePlan, planOf("16", sessionOf("run", 30))+plainly)
	knee := c.Injure("left knee")
	c.passDays(3)
	c.typedIn(18, 6, fitness.Swimming, 30)
	c.gives(snapshot, `{}`, "planned_vs_actual.rows.0.4", `"withdrawn"`)
	_, err := c.Coach.UpdateInjury(t.Context(), c.Athlete(), coach.InjuryChange{Injury: knee.ID, Status: coach.InjuryResolved})
	c.Must(err)
	c.gives(snapshot, `{}`, "planned_vs_actual.rows.0.4", `"withdrawn"`, "anomalies.rows", `[]`)
}

// activitiesOnly keeps a sync cheap.
type activitiesOnly struct{ provider.Provider }

func (p activitiesOnly) Feeds() []provider.Feed {
	return slices.DeleteFunc(p.Provider.Feeds(), func(f provider.Feed) bool { return f.Name != "activities" })
}

func (c coached) audits(want int) {
	c.T.Helper()
	if got, err := c.Coach.AuditDue(c.T.Context()); err != nil || got != want {
		c.T.Errorf("at %s, %d athletes were audited, want %d: %v", c.Now(), got, want, err)
	}
}

func (c coached) lastBrief() *coach.Brief {
	brief, err := c.Coach.LatestBrief(c.T.Context(), c.Athlete())
	c.Must(err)
	return brief
}

func TestADayIsMissedOnlyOnceItsSourceHasSynced(t *testing.T) {
	t.Parallel()
	clock := syncertest.NewClock()
	sim := garminsim.New(clock.Now)
	sim.Add(garminsim.Account{Email: "a@example.com", Password: "secret", Activities: []garminsim.Activity{
		{ID: 1, Type: "running", Start: inJune(14, 6), TimerS: 1800}, {ID: 2, Type: "treadmill_running", Start: inJune(16, 6), TimerS: 1800},
	}})
	server := httptest.NewServer(sim)
	t.Cleanup(server.Close)
	var connections *connection.Service
	c := coached{coachtest.New(t, coachtest.Options{
		Options: syncertest.Options{Clock: clock, Providers: []provider.Provider{activitiesOnly{garmin.New(garmin.Config{BaseURL: garminsim.BaseURL(server.URL)})}}},
		Configure: func(r *syncertest.Rig, config *coach.Config) {
			config.Reading.Connections, connections = r.Connections, r.Connections
		},
		Serve: func(_ *coach.Service, server *tools.Server) { server.Watch(core.Watcher(connections, clock.Now, 0)) },
	}).Ready()}
	_, err := c.Submit("garmin", "password", "email", "a@example.com", "password", "secret")
	c.Must(err)
	c.Sync("garmin")
	c.Call(savePlan, planOf("15", sessionOf("run", 30), "16", sessionOf("run", 30), "22", sessionOf("run", 30))+plainly)

	c.gives("backfill_history", `{"since":"2026-01-01"}`, "dry_run", `true`, "connections.0.asked", `null`, "months_held.rows", `[["2026-06-01",1,30,25]]`)
	c.gives("backfill_history", `{"since":"2026-01-01","dry_run":false,"skip_garmin":true}`, "connections.0.asked", `null`)
	c.gives("backfill_history", `{"since":"2026-01-01","dry_run":false}`, "connections.0.asked", `true`, "connections.0.history_read_pct", `0`)
	c.gives("backfill_history", `{"since":"2026-01-01","dry_run":false}`, "connections.0.asked", `null`)
	c.Sync("garmin")
	c.Advance(time.Minute)
	c.gives("refresh_fitness_history", `{"days":2}`, "connections.0.state", `"syncing"`, "trend.rows.*.1", `[25,0]`)

	// The server was down: the audit waits for the sync, and the snapshot assumes nothing.
	c.passDays(6)
	c.audits(0)
	c.gives(snapshot, `{}`, "planned_vs_actual.rows.*.4", `["unverified","unverified"]`, "attention.#", `1`, "anomalies.rows", `[]`)
	c.Sync("garmin")
	c.audits(1)
	c.gives("get_weekly_plan", `{}`, "plan.days.2026-06-15.status", `"missed"`, "plan.days.2026-06-16.status", `"completed"`)

	// A late upload, and then an outage of the vendor.
	c.typedIn(15, 18, fitness.Running, 30)
	c.passDays(2)
	server.Close()
	if c.Syncer.SyncAll(t.Context(), c.User.ID, "garmin") == nil {
		t.Fatal("a sync without a vendor succeeded")
	}
	c.Slept(8, 8) // another source that is current must not hide it
	c.audits(1)
	if got := c.lastBrief().Lines[0]; got != "Yesterday: run, 30 minutes, no data yet." {
		t.Error(got)
	}
	c.gives("get_weekly_plan", `{"from":"2026-06-15"}`, "plan.days.2026-06-15.status", `"completed"`, "plan.days.2026-06-22.status", `"unverified"`)
	c.gives("get_activities_range", `{"start_date":"2026-06-17"}`, "rows", `[]`, "unverified_from", `"2026-06-21"`)
	c.gives(snapshot, `{"force_refresh":true}`, "anomalies.rows", `[]`, "unavailable", `null`)
}

func TestTheAuditComesOnceInEachAthletesMorning(t *testing.T) {
	t.Parallel()
	// New York's clocks go forward in the night to 8 March.
	start := time.Date(2026, 3, 7, 11, 29, 0, 0, time.UTC)
	c := coached{coachtest.New(t, coachtest.Options{Options: syncertest.Options{Clock: syncertest.ClockAt(start), Zone: "America/New_York"}}).Ready()}
	add := func(name, zone string) coached {
		other := *c.Rig
		other.Rig = c.As(accounttest.Add(t, c.Accounts, account.NewUser{Email: name + "@example.com", Timezone: zone}))
		other.Update(func(tx *coach.Tx) { coach.Profiles.Put(tx, coach.Profile{}) })
		return coached{&other}
	}
	auckland, barred, unset := add("east", "Pacific/Auckland"), add("barred", "UTC"), coached{c.Other("new@example.com")}
	row, err := c.DB.User(t.Context(), barred.User.ID)
	c.Must(err)
	row.Disabled = true
	c.Must(c.DB.SetUserStanding(t.Context(), row))

	for _, step := range []struct {
		after time.Duration
		due   int
	}{
		{0, 0}, {time.Minute, 1}, {time.Hour, 0}, // 06:30 in New York, 11:30 UTC
		{5*time.Hour - time.Minute, 0}, {time.Minute, 1}, // 06:30 in Auckland
		{17*time.Hour - time.Minute, 0}, {time.Minute, 1}, // 23 hours after the first
	} {
		c.Advance(step.after)
		c.audits(step.due)
	}
	if got := fmt.Sprint(c.lastBrief().Day, " ", c.lastBrief().Time, " ", auckland.lastBrief().Day); got != "2026-03-08 06:30 2026-03-08" || barred.lastBrief() != nil || unset.lastBrief() != nil {
		t.Errorf("the briefs are of %s", got)
	}

	c.passDays(3)
	var audited atomic.Int64
	var replicas sync.WaitGroup
	for range 3 {
		replicas.Go(func() {
			n, _ := c.Coach.AuditDue(t.Context())
			audited.Add(int64(n))
		})
	}
	if replicas.Wait(); audited.Load() != 2 || strings.Contains(c.Logged(), "audit failed") {
		t.Errorf("%d audits after the downtime", audited.Load())
	}
}
