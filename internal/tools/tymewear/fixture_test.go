package tymewear_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/muktihari/fit/profile/mesgdef"
	"github.com/muktihari/fit/profile/typedef"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/download"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/ingest/syncer/syncertest"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/provider/simulator"
	tw "github.com/musette/musette/internal/provider/tymewear"
	"github.com/musette/musette/internal/provider/tymewear/tymewearsim"
	"github.com/musette/musette/internal/tools"
	"github.com/musette/musette/internal/tools/core"
	"github.com/musette/musette/internal/tools/toolstest"
	"github.com/musette/musette/internal/tools/tymewear"
)

const (
	email    = "rider@example.net"
	password = "a Tyme Wear password"
)

var (
	rideID, runID, rampID = tymewearsim.ActivityID(1), tymewearsim.ActivityID(2), tymewearsim.ActivityID(3)
	rampStart             = june(10)
)

func june(day int) time.Time {
	return time.Date(2026, 6, day, 10, 0, 0, 0, time.FixedZone("CEST", 7200))
}

func seconds(n int, at func(i float64) tymewearsim.Second) []tymewearsim.Second {
	all := make([]tymewearsim.Second, n)
	for i := range all {
		all[i] = at(float64(i))
	}
	return all
}

// ride has a minute at 100 W and a minute at 300 W, twice, with a lap for each.
// Its processed data has 10 L/min more than its file, and the newer one 20.
func ride() tymewearsim.Activity {
	file := tymewearsim.AppFile{Start: june(1), Laps: []int{60, 120, 180}, Seconds: seconds(240, func(i float64) tymewearsim.Second {
		return tymewearsim.Second{VE: 40 + i, BR: 20, HR: 120, PowerW: 100 + 200*float64(int(i)/60%2), CadenceRpm: 90, Lat: 47.376913, Lon: 8.541729}
	})}
	rows := func(n int, more float64) func() []tymewearsim.Second {
		return func() []tymewearsim.Second {
			return seconds(n, func(i float64) tymewearsim.Second { return tymewearsim.Second{VE: 40 + more + i, BR: 20, HR: 121} })
		}
	}
	return tymewearsim.Activity{ID: rideID, Name: "Lake loop", Start: file.Start, Seconds: 240, FIT: file.Bytes, Processed: rows(10, 10), NewProcessed: rows(20, 20)}
}

// run is a test that was cut short, in which the strap froze around VT1.
func run() tymewearsim.Activity {
	file := tymewearsim.AppFile{Start: june(5), Running: true, Litres: true, Seconds: seconds(280, func(i float64) tymewearsim.Second {
		s := tymewearsim.Second{VE: 30 + i/2, BR: 30, HR: 160, SpeedMps: 4}
		if i >= 20 && i < 220 {
			s.VE = 33
		}
		return s
	})}
	return tymewearsim.Activity{
		ID: runID, Name: "Track steps", Running: true, Test: true, Start: file.Start, Seconds: 280, FIT: file.Bytes,
		VT1: &tymewearsim.Threshold{Level: tymewearsim.Level{VE: 55, HR: 150}, AtSecond: 100, Confidence: "medium"},
	}
}

// ramp is a whole test. The phone's power, distance and length are not to be believed.
func ramp() tymewearsim.Activity {
	file := tymewearsim.AppFile{Start: rampStart, Seconds: seconds(300, func(i float64) tymewearsim.Second {
		return tymewearsim.Second{VE: 30 + i/2, BR: 20 + i/10, HR: 100 + i/4, PowerW: 77, SpeedMps: 9}
	})}
	return tymewearsim.Activity{
		ID: rampID, Name: "Garage ramp", Test: true, Start: rampStart, Seconds: 300, FIT: file.Bytes,
		VT1:    &tymewearsim.Threshold{Level: tymewearsim.Level{VE: 62.5, HR: 135}, AtSecond: 100, DisplayedW: 190, SteadyW: 180.25},
		VT2:    &tymewearsim.Threshold{Level: tymewearsim.Level{VE: 95, HR: 160}, AtSecond: 200, DisplayedW: 270, SteadyW: 150},
		VO2Max: &tymewearsim.Threshold{Level: tymewearsim.Level{HR: 180}, AtSecond: 270},
	}
}

// rampOnTheBike starts 20 s into the ramp, whose power at second i is 100 + i.
func rampOnTheBike(t *testing.T) []byte {
	messages, watts := fittest.Workout{Start: rampStart.Add(20 * time.Second), Seconds: 275, Power: 259, Speed: 8, Laps: 5}.Messages(), 120
	for i, message := range messages {
		if message.Num == typedef.MesgNumRecord {
			messages[i] = mesgdef.NewRecord(&message).SetPower(uint16(watts)).ToMesg(nil)
			watts++
		}
	}
	return fittest.Encode(t, messages)
}

func fullAccount() tymewearsim.Account {
	level := func(ve, hr float64) tymewearsim.Level { return tymewearsim.Level{VE: ve, HR: hr} }
	return tymewearsim.Account{
		Email: email, Password: password, WeightKg: 61.5, HeightCm: 170, RawAccess: true, Subscribed: true, RestingHR: 44, MaxHR: 188,
		Bike: tymewearsim.Sport{
			Targets: tymewearsim.Targets{VT1: 58},
			Zones:   &tymewearsim.Zones{Endurance: level(45, 120), VT1: level(64, 137), VT2: level(97, 162), TopZ4: level(120, 172), VO2Max: level(150, 185)},
		},
		Activities: []tymewearsim.Activity{ride(), run(), ramp()}, Pinned: rampID,
		Detections: []tymewearsim.Detection{{ID: 71, HR: 191}, {ID: 72, HR: 230}}, Integrations: []string{"garmin", "intervals-icu"},
	}
}

// world is a synced athlete with every permission but location. Each result
// that passes through it is searched for the simulator's private values.
type world struct {
	*syncertest.Rig
	t         *testing.T
	sim       *tymewearsim.Simulator
	faults    *simulator.Faults
	downloads *download.Service
	url, key  string
	located   bool
}

func everything() account.Access {
	return account.Access{Toolsets: []account.Toolset{account.Core, account.Tymewear}, Write: []account.Toolset{account.Tymewear}, Raw: true}
}

func newWorld(t *testing.T) world {
	t.Parallel()
	clock := syncertest.NewClock()
	w := world{t: t, sim: tymewearsim.New(clock.Now, fullAccount()), faults: &simulator.Faults{}}
	serve := func(handler http.Handler) string {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		return server.URL
	}
	config := tw.Config{APIURL: serve(w.faults.Before(w.sim)), FilesURL: serve(w.sim.Files())}
	w.sim.SetFilesURL(config.FilesURL)
	client := tw.New(config)
	w.Rig = syncertest.New(t, syncertest.Options{Clock: clock, Providers: []provider.Provider{client}})
	w.downloads = download.New(w.DB, w.Accounts, download.DefaultUserBytes, w.Now)
	declared := tymewear.Tools(tymewear.Services{Client: client, History: w.History, Connections: w.Connections, Syncer: w.Syncer, Downloads: w.downloads})
	server, err := tools.New(w.Accounts, w.Log, "test", append(declared, core.Tools(w.History, w.Accounts)...)...)
	w.Must(err)
	accounts := w.Accounts
	w.url = serve(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		caller, err := accounts.Authenticate(r.Context(), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		if err != nil {
			out.WriteHeader(http.StatusUnauthorized)
			return
		}
		server.Serve(out, r, tools.Call{Caller: caller, SiteURL: "https://musette.example"})
	}))
	w = w.as("unlimited@example.com")
	w.connect(email)

	path := filepath.Join(t.TempDir(), "bike.fit")
	w.Must(os.WriteFile(path, rampOnTheBike(t), 0o600))
	w.Must(w.Ingest.ImportPaths(t.Context(), w.User.ID, []string{path}, "", func(ingest.File) {}))
	t.Cleanup(func() { w.wantNoCanary("the log", w.Logged()) })
	return w
}

// as returns the world of a new user, who has connected nothing.
func (w world) as(address string) world {
	w.Rig = w.As(accounttest.Add(w.t, w.Accounts, account.NewUser{Email: address, DailyQuota: account.Unlimited}))
	return w.with(everything())
}

func (w world) connect(address string) {
	w.t.Helper()
	_, err := w.Submit(fitness.ProviderTymeWear, "password", "email", address, "password", password)
	w.Must(err)
	w.Sync(fitness.ProviderTymeWear)
}

func (w world) with(access account.Access) world {
	w.key, w.located = accounttest.Key(w.t, w.Accounts, w.User, access), access.Location
	return w
}

func (w world) withLocation() world {
	access := everything()
	access.Location = true
	return w.with(access)
}

// part runs a subtest, after which the simulator is as usual.
func (w world) part(name string, test func(w world)) {
	w.t.Run(name, func(t *testing.T) {
		w.t = t
		defer w.sim.SetVariants(tymewearsim.Variants{})
		defer w.faults.Script(nil)
		test(w)
	})
}

func (w world) agent() toolstest.Agent { return toolstest.Agent{T: w.t, URL: w.url, Key: w.key} }

func (w world) wantNoCanary(where, text string) {
	w.t.Helper()
	canaries := append(tymewearsim.Canaries(), email, password)
	if !w.located {
		// The last is the ride's latitude in semicircles.
		canaries = append(canaries, append(tymewearsim.CanaryCoordinates(), "5652285")...)
	}
	for _, canary := range canaries {
		if at := strings.Index(text, canary); at >= 0 {
			w.t.Errorf("%s has %s: …%.200s", where, canary, text[max(0, at-60):])
		}
	}
}

// try calls a tool with the members of its arguments.
func (w world) try(tool string, members ...string) toolstest.Result {
	w.t.Helper()
	result := w.agent().Try(tool, "{"+strings.Join(members, ",")+"}")
	w.wantNoCanary(tool, result.Text)
	return result
}

// answer is the result of a call that succeeded.
type answer struct {
	t    *testing.T
	tool string
	toolstest.Result
}

func (w world) call(tool string, members ...string) answer {
	w.t.Helper()
	result := w.try(tool, members...)
	if result.Code != "" {
		w.t.Fatalf("%s %s: %s", tool, members, result.Text)
	}
	return answer{w.t, tool, result}
}

func (w world) refuses(code fitness.Code, words, tool string, members ...string) {
	w.t.Helper()
	if got := w.try(tool, members...); got.Code != string(code) || !strings.Contains(got.Message, words) {
		w.t.Errorf("%s %s: want %s with %q, got %.300s", tool, members, code, words, got.Text)
	}
}

// of is the argument that names an activity.
func of(id string) string { return `"activity_id":"` + id + `"` }

// at follows keys and indexes, joined by dots. "#" is a list's length.
func (a answer) at(path string) any {
	var value any = a.Object
	for step := range strings.SplitSeq(path, ".") {
		switch inside := value.(type) {
		case toolstest.Object:
			value = inside[step]
		case []any:
			if i, err := strconv.Atoi(step); step == "#" {
				value = float64(len(inside))
			} else if value = nil; err == nil && i < len(inside) {
				value = inside[i]
			}
		default:
			return nil
		}
	}
	return value
}

// want takes lines of a path, a space and JSON. null also stands for a missing value.
func (a answer) want(lines ...string) answer {
	a.t.Helper()
	for _, line := range lines {
		path, text, _ := strings.Cut(line, " ")
		var want any
		if err := json.Unmarshal([]byte(text), &want); err != nil {
			a.t.Fatal(line, err)
		}
		if got := a.at(path); !gocmp.Equal(got, want) {
			shown, _ := json.Marshal(got)
			a.t.Errorf("%s: %s is %.600s, want %s", a.tool, path, shown, text)
		}
	}
	return a
}

func quoted(path, text string) string { return path + ` "` + text + `"` }
