package syncer_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/ingest/syncer/syncertest"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/simulator"
)

const toy = "toy"

// toyVendor is the smallest vendor that has all that the engine deals with:
// rotating tokens, a range of steps, a costly pulse by the day, and runs.
type toyVendor struct {
	simulator.Faults
	url string

	mu sync.Mutex
	// series has each account's values by kind and day.
	series map[string]map[fitness.Date]float64
	// token is the number of the one pair that works.
	token            int
	expired, revoked bool
	asked            []string
}

func startToy(t *testing.T, clock *syncertest.Clock, days int) *toyVendor {
	v := &toyVendor{series: map[string]map[fitness.Date]float64{"steps": {}, "pulse": {}, "runs": {}}}
	for back := range fitness.Date(days) {
		day := fitness.DateOf(clock.Now()) - back
		v.series["steps"][day], v.series["pulse"][day] = 8000+float64(back), 50
		if back%10 == 0 {
			v.series["runs"][day] = 5000
		}
	}
	server := httptest.NewServer(v.Before(v))
	t.Cleanup(server.Close)
	v.url = server.URL
	return v
}

func (v *toyVendor) do(change func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	change()
}

// takeAsked returns the windows asked for since the last call.
func (v *toyVendor) takeAsked() (asked []string) {
	v.do(func() { asked, v.asked = v.asked, nil })
	return asked
}

func (v *toyVendor) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	v.mu.Lock()
	defer v.mu.Unlock()
	kind, current := r.URL.Path[1:], r.FormValue("token") == fmt.Sprint("toy-token-", v.token) && !v.revoked
	switch {
	case kind == "blocked":
		w.WriteHeader(http.StatusForbidden)
	case kind == "signin" || kind == "renew" && current:
		v.token, v.expired, v.revoked = v.token+1, false, false
		fmt.Fprintf(w, `"toy-token-%d"`, v.token)
	case !current || v.expired:
		w.WriteHeader(http.StatusUnauthorized)
	case kind == "revoke":
		v.revoked = true
		fmt.Fprint(w, "{}")
	default:
		from, _ := fitness.ParseDate(r.FormValue("from"))
		to, _ := fitness.ParseDate(r.FormValue("to"))
		v.asked = append(v.asked, fmt.Sprint(kind, " ", from, " ", to))
		found := map[fitness.Date]float64{}
		for day, value := range v.series[kind] {
			if from <= day && day <= to {
				found[day] = value
			}
		}
		_ = json.NewEncoder(w).Encode(found)
	}
}

type toyClient struct {
	url  string
	info provider.Info
}

func (v *toyVendor) client() toyClient {
	return toyClient{v.url, provider.Info{Name: toy, Title: "Toy", Options: []provider.Field{{Name: "scale", Input: provider.Count, Default: "1"}}}}
}

func (c toyClient) Info() provider.Info                          { return c.info }
func (c toyClient) Check(context.Context, provider.Server) error { return errors.ErrUnsupported }

func (c toyClient) Forms(provider.Server) []provider.Form {
	account := []provider.Field{{Name: "account"}}
	return []provider.Form{{Name: "usual", Spaced: true, Fields: account}, {Name: "other", Fallback: true, Fields: account}}
}

func (c toyClient) SignIn(ctx context.Context, server provider.Server, attempt provider.Attempt) (provider.Step, error) {
	account := attempt.Values.Get("account")
	switch {
	case attempt.Form == "code" && attempt.Values.Get("code") != "123":
		return provider.Step{}, fitness.FieldErrorf("code", "Wrong code.")
	case attempt.Form == "code":
		account = string(attempt.State)
	case strings.HasPrefix(account, "two-step"):
		return provider.Step{Ask: &provider.Form{Name: "code", Fields: []provider.Field{{Name: "code", Input: provider.Code}}}, State: []byte(account)}, nil
	}
	path := "/signin"
	if account == "blocked" {
		path = "/blocked"
	}
	credentials, err := c.newToken(ctx, server, path)
	return provider.Step{Account: &provider.Account{ID: account, Credentials: credentials}}, err
}

func (c toyClient) newToken(ctx context.Context, server provider.Server, path string) (provider.Credentials, error) {
	reply, err := server.Do(ctx, provider.Request{Method: http.MethodPost, URL: c.url + path})
	var token string
	switch {
	case reply.Status == http.StatusUnauthorized:
		err = provider.Failf(provider.SignedOut, "Toy ended the sign-in.")
	case reply.Status == http.StatusForbidden:
		err = provider.Failf(provider.Blocked, "Toy refuses this server.")
	case err == nil:
		err = reply.JSON("Toy", &token)
	}
	if err != nil {
		return provider.Credentials{}, err
	}
	return provider.Credentials{Secret: []byte(token)}, nil
}

func (c toyClient) get(ctx context.Context, link provider.Link, kind string, w provider.Window) (found map[fitness.Date]float64, err error) {
	renew := func(ctx context.Context, old provider.Credentials) (provider.Credentials, error) {
		return c.newToken(ctx, link, "/renew?token="+string(old.Secret))
	}
	err = provider.Authorized(ctx, link, renew, func(held provider.Credentials) error {
		query := url.Values{"token": {string(held.Secret)}, "from": {w.From.String()}, "to": {w.To.String()}}
		reply, err := link.Do(ctx, provider.Request{Method: http.MethodGet, URL: c.url + "/" + kind + "?" + query.Encode()})
		if err != nil {
			return err
		}
		if reply.Status == http.StatusUnauthorized {
			return provider.ErrStale
		}
		return reply.JSON("Toy", &found)
	})
	return found, err
}

func (c toyClient) Oldest(_ context.Context, link provider.Link) (fitness.Date, error) {
	return fitness.DateOf(link.Now()), nil
}

func (c toyClient) Revoke(ctx context.Context, link provider.Link) error {
	_, err := c.get(ctx, link, "revoke", provider.Window{})
	return err
}

func (c toyClient) Feeds() []provider.Feed {
	runs := c.feed(provider.Feed{Name: "runs", Days: 200, Trailing: 14}, func(item *provider.Item, meters float64) {
		run := fitness.Recording{Summary: fitness.Summary{
			Provider: toy, Format: fitness.Vendor, ExternalID: item.ID, Sport: fitness.Running, Start: item.Day.Time().Add(time.Hour),
			Totals: fitness.Totals{TimerS: new(1500.0), DistanceM: &meters},
		}}
		run.Complete()
		item.Recordings, item.Document = []fitness.Recording{run}, []byte(fmt.Sprint(meters))
	})
	runs.Gone = func(ctx context.Context, link provider.Link, kind, id string) (bool, error) {
		day, _ := fitness.ParseDate(id)
		found, err := c.get(ctx, link, kind, provider.Window{From: day, To: day})
		return len(found) == 0, err
	}
	daily := func(metric fitness.Metric) func(*provider.Item, float64) {
		return func(item *provider.Item, value float64) {
			day := item.Day
			item.Health = func(into *fitness.Collector) {
				if !into.Daily(fitness.Source{Provider: toy, Wear: fitness.OnWrist}, metric, day, value) {
					into.Problemf("a value is out of range")
				}
			}
		}
	}
	return []provider.Feed{
		c.feed(provider.Feed{Name: "steps", Days: 100, Trailing: 7}, daily(fitness.Steps)), runs,
		c.feed(provider.Feed{Name: "pulse", Days: 10, Trailing: 2, Depth: 45}, daily(fitness.RestingHR)),
	}
}

func (c toyClient) feed(feed provider.Feed, fill func(*provider.Item, float64)) provider.Feed {
	feed.Label, feed.Lists = feed.Name, []string{feed.Name}
	feed.Read = func(ctx context.Context, link provider.Link, sink provider.Sink, w provider.Window) error {
		found, err := c.get(ctx, link, feed.Name, w)
		scale, _ := strconv.Atoi(link.Option("scale"))
		for day, value := range found {
			item := provider.Item{Kind: feed.Name, ID: day.String(), Day: day}
			fill(&item, value*float64(scale))
			err = errors.Join(err, sink.Put(ctx, item))
		}
		return err
	}
	return feed
}

// world is a rig whose user has just connected a toy account.
type world struct {
	*syncertest.Rig
	vendor *toyVendor
}

func newWorld(t *testing.T, days int, changes ...func(*toyClient, *syncertest.Options)) world {
	t.Parallel()
	options := syncertest.Options{Clock: syncertest.NewClock()}
	vendor := startToy(t, options.Clock, days)
	client := vendor.client()
	for _, change := range changes {
		change(&client, &options)
	}
	options.Providers = []provider.Provider{client}
	w := world{syncertest.New(t, options), vendor}
	connect(w.Rig, "first")
	return w
}

func connect(r *syncertest.Rig, account string) {
	r.T.Helper()
	if outcome, err := r.Submit(toy, "usual", "account", account); err != nil || !outcome.Connected {
		r.T.Fatalf("connecting gave %+v, %v", outcome, err)
	}
}

// count is the number of lines of the user's history that begin so.
func (w world) count(prefix string) (n int) {
	for _, line := range w.Dump() {
		if strings.HasPrefix(line, prefix) {
			n++
		}
	}
	return n
}

// steps is how the line of a day's steps begins.
func (w world) steps(daysAgo fitness.Date, value int) string {
	return fmt.Sprint("day steps ", int(w.Today()-daysAgo), " ", value, " ")
}

func (w world) after(d time.Duration) {
	w.T.Helper()
	w.Advance(d)
	w.Work()
}
