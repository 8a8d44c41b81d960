package withings_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/ingest/syncer"
	"github.com/musette/musette/internal/ingest/syncer/syncertest"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/withings"
	"github.com/musette/musette/internal/provider/withings/withingssim"
	"github.com/musette/musette/internal/tools/withings/withingstest"
)

const name = fitness.ProviderWithings

// bench is a user in Los Angeles, where it is 03:00 on 15 June 2026, and a simulator.
type bench struct {
	*syncertest.Rig
	withingstest.Vendor
}

func newBench(t *testing.T, config withingssim.Config, account withingssim.Account, publicURL string) bench {
	t.Parallel()
	clock := syncertest.NewClock()
	config.Now = clock.Now
	vendor := withingstest.Serve(t, config, account)
	return bench{vendor.Rig(t, clock, publicURL), vendor}
}

// connected has read nothing yet.
func connected(t *testing.T, account withingssim.Account) bench {
	b := newBench(t, withingssim.Config{PageSize: 3}, account, "")
	b.Connect(b.Rig, account.UserID)
	return b
}

func oneWeight() withingssim.Account {
	return withingssim.Account{UserID: withingstest.UserID, Groups: []withingssim.Group{withingstest.Weight(1, withingstest.At(6, 14, 7, 0), 70)}}
}

func (b bench) change(change func(*withingssim.Account)) { b.Sim.Change(withingstest.UserID, change) }

// again is the next regular sync, which must succeed.
func (b bench) again() {
	b.T.Helper()
	b.Advance(syncer.Interval)
	b.Sync(name)
}

// try is a sync after a wait.
func (b bench) try(wait time.Duration) error {
	b.Advance(wait)
	return b.Syncer.SyncAll(b.T.Context(), b.User.ID, name)
}

// read reads the last 30 days of one feed, without the cost of a whole sync.
func (b bench) read(feedName string) error {
	feeds := b.Client.Feeds()
	feed := feeds[slices.IndexFunc(feeds, func(f provider.Feed) bool { return f.Name == feedName })]
	return b.Syncer.Apply(b.T.Context(), b.User.ID, name, func(link provider.Link, sink provider.Sink) error {
		return feed.Read(b.T.Context(), link, sink, provider.Window{From: b.Today() - 29, To: b.Today()})
	})
}

func (b bench) want(what string, got, want any) {
	b.T.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		b.T.Errorf("%s:\n%s", what, diff)
	}
}

func (b bench) date(text string) fitness.Date {
	day, err := fitness.ParseDate(text)
	b.Must(err)
	return day
}

// days gives a metric's merged days as "2026-06-13=71.25 ...", with the year only if it is another.
func (b bench) days(metric fitness.Metric) string {
	b.T.Helper()
	info, _ := metric.Info()
	trends, err := b.History.Trends(b.T.Context(), b.Viewer(), []fitness.MetricInfo{info}, history.Range{From: b.date("2020-01-01"), To: b.Today(), Interval: "day"})
	b.Must(err)
	var days []string
	for _, point := range trends[0].Points {
		days = append(days, fmt.Sprint(strings.TrimPrefix(point.Start.String(), "2026-"), "=", point.Value))
	}
	return strings.Join(days, " ")
}

func (b bench) wantDays(want map[fitness.Metric]string) {
	b.T.Helper()
	for metric, days := range want {
		b.want(string(metric), b.days(metric), days)
	}
}

func shown(values ...*float64) string {
	texts := make([]string, len(values))
	for i, value := range values {
		if texts[i] = "-"; value != nil {
			texts[i] = fmt.Sprint(*value)
		}
	}
	return strings.Join(texts, " ")
}

// night gives the seconds asleep, light, deep, REM and awake, the score, and the numbers of stages and naps.
func (b bench) night(day string) string {
	b.T.Helper()
	night, err := b.History.NightOn(b.T.Context(), b.Viewer(), b.date(day))
	if b.Must(err); night.Main == nil {
		return "none"
	}
	s := night.Main
	return fmt.Sprintf("%s, %d stages, %d naps", shown(s.AsleepS, s.LightS, s.DeepS, s.REMS, s.AwakeS, s.Score), len(night.Stages), len(night.Naps))
}

// workouts gives each one's start, sport, timer time, distance, energy, heart rate and recordings, the newest first.
func (b bench) workouts() (all []string) {
	b.T.Helper()
	page, err := b.History.Activities(b.T.Context(), b.Viewer(), history.Query{Limit: 50})
	b.Must(err)
	for _, a := range page.Activities {
		t := a.Totals
		all = append(all, fmt.Sprintf("%s %s/%s %s x%d", a.Start.Format(time.RFC3339), a.Sport, a.SubSport, shown(t.TimerS, t.DistanceM, t.EnergyKcal, t.AvgHRBpm), len(a.Members)))
	}
	return all
}

func documents[T any](b bench, kind string) []T {
	b.T.Helper()
	saved, err := b.History.Documents(b.T.Context(), b.Viewer(), name, kind, fitness.FirstDate, fitness.LastDate)
	b.Must(err)
	all, err := withings.Decode[T](saved)
	b.Must(err)
	return all
}
