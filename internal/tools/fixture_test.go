package tools_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store/storetest"
	"github.com/musette/musette/internal/tools"
	"github.com/musette/musette/internal/tools/toolstest"
)

type echoInput struct {
	Text   string        `json:"text" jsonschema:"What to repeat."`
	Times  int           `json:"times,omitempty" min:"1"`
	Day    *fitness.Date `json:"day,omitempty"`
	Mood   string        `json:"mood,omitempty" enum:"calm,keen"`
	Labels []string      `json:"labels,omitempty"`
	Steps  []echoStep    `json:"steps,omitempty"`
}

type echoStep struct {
	Reps *int          `json:"reps" jsonschema:"How many."`
	Day  *fitness.Date `json:"day,omitempty"`
	Rest *struct {
		Seconds int `json:"seconds,omitempty"`
	} `json:"rest,omitempty"`
}

type echoResult struct {
	Text string        `json:"text"`
	Day  *fitness.Date `json:"day"`
}

// fixture serves made-up tools, one for each permission, through the real pipeline.
type fixture struct {
	*testing.T
	server   *tools.Server
	url      string
	accounts *account.Service
	user     account.User
	runs     atomic.Int64

	mu  sync.Mutex
	log bytes.Buffer
}

func (f *fixture) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.log.Write(p)
}

func (f *fixture) logged() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.log.String()
}

func (f *fixture) echo(_ context.Context, _ tools.Call, in echoInput) (echoResult, error) {
	f.runs.Add(1)
	switch in.Text {
	case "panic":
		panic("out of range")
	case "fail":
		return echoResult{}, errors.New("dial db.internal: refused")
	}
	return echoResult{strings.Repeat(in.Text, max(in.Times, 1)), in.Day}, nil
}

// The clock stands at 22:00 UTC, which is 23:00 for the user.
func newFixture(t *testing.T, quota account.DailyQuota) *fixture {
	t.Parallel()
	f := &fixture{T: t, accounts: accounttest.New(storetest.New(t), func() time.Time { return time.Date(2026, 1, 15, 22, 0, 0, 0, time.UTC) })}
	f.user = accounttest.Add(t, f.accounts, account.NewUser{Email: "athlete@example.com", Timezone: "Europe/Berlin", DailyQuota: quota, Admin: true})
	var declared []tools.Tool
	for _, spec := range []tools.Spec{
		{Name: "echo", Toolset: account.Core},
		{Name: "get_route", Toolset: account.Core, Location: true},
		{Name: "get_plan", Toolset: account.Coach, Description: "Shows the training plan."},
		{Name: "save_plan", Toolset: account.Coach, Write: true, Description: "Replaces the training plan."},
		{Name: "save_lift", Toolset: account.Strength, Write: true},
		{Name: "export_lifts", Toolset: account.Strength, Raw: true},
	} {
		declared = append(declared, tools.Declare(spec, f.echo))
	}
	var err error
	f.server, err = tools.New(f.accounts, slog.New(slog.NewTextHandler(f, nil)), "test", declared...)
	f.must(err)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, err := f.accounts.Authenticate(r.Context(), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnauthorized)
			return
		}
		f.server.Serve(w, r, tools.Call{Caller: caller})
	}))
	t.Cleanup(site.Close)
	f.url = site.URL + "/mcp"
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) agent(access account.Access) toolstest.Agent {
	return toolstest.Agent{T: f.T, URL: f.url, Key: accounttest.Key(f.T, f.accounts, f.user, access)}
}

// spent returns the quota used, and the call log as "tool outcome", oldest first.
func (f *fixture) spent() string {
	f.Helper()
	quota, err := f.accounts.Quota(f.Context(), f.user)
	f.must(err)
	page, err := f.accounts.Calls(f.Context(), f.user, 0)
	f.must(err)
	calls := ""
	for _, call := range page.Items {
		calls = ", " + call.Tool + " " + call.Outcome + calls
	}
	return fmt.Sprint(quota.Used, calls)
}

func sets(names ...account.Toolset) []account.Toolset { return names }
