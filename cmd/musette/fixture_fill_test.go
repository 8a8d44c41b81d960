package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/demo"
	"github.com/musette/musette/internal/demo/athlete"
	"github.com/musette/musette/internal/download"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/format/gpx/gpxtest"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/oauth"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/store/storetest"
	"github.com/musette/musette/internal/tools/toolstest"
	"github.com/musette/musette/web"
)

func sampleTime() time.Time { return time.Date(2026, 6, 15, 10, 0, 0, 0, time.UTC) }

// sample is an installation in this process, beside simulators of three of the
// demo's days. Its clock stands still, and its jobs do not run.
type sample struct {
	*app
	t       *testing.T
	web     *web.Server
	life    *athlete.Athlete
	vendors *demo.Vendors
	url     string
}

func withSample(t *testing.T, at time.Time, settings environment, work func(sample)) {
	w := world{env: environment{}, now: func() time.Time { return at }, network: offline()}
	// These days of the story have runs, a swim, the gym and a ride with the breathing strap.
	life := sure(athlete.New(at.AddDate(0, 0, 3), 1))(t)
	life.First = life.Today - 5
	vendors := sure(demo.Start(life, w.now))(t)
	defer vendors.Close()
	w.providers, w.weather = vendors.Providers(), vendors.Weather
	maps.Copy(w.env, vendors.Settings())
	maps.Copy(w.env, settings)
	err := w.withApp(t.Context(), console{err: io.Discard}, func(a *app) error {
		site := sure(a.site())(t)
		server := httptest.NewServer(site)
		defer server.Close()
		work(sample{a, t, site, life, vendors, server.URL})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// sure is the value of a call that must not fail.
func sure[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func (s sample) must(errs ...error) {
	s.t.Helper()
	for _, err := range errs {
		if err != nil {
			s.t.Fatal(err)
		}
	}
}

func (s sample) agent(key string) toolstest.Agent {
	return toolstest.Agent{T: s.t, URL: s.url + "/mcp", Key: key}
}

func (s sample) peer() oauth.Peer {
	return oauth.Peer{Issuer: s.publicURL.String(), Client: account.Client{IP: "192.0.2.1", UserAgent: "Sample"}}
}

// fill puts rows in every table, by the product's own means where it can.
// written is given the result of each tool that it calls to write.
func (s sample) fill(written func(tool string, result toolstest.Result)) (r fixtureRecord) {
	ctx := s.t.Context()
	r = fixtureRecord{At: s.now(), Email: demo.Email, Password: demo.Password}
	r.Key = sure(s.fillDemo(ctx, console{err: io.Discard}, s.vendors))(s.t)
	user := sure(s.accounts.UserByEmail(ctx, r.Email))(s.t)
	s.fillHistory(user, s.agent(r.Key))
	for _, call := range sampleWrites() {
		result := s.agent(r.Key).Try(call.Tool, call.Arguments)
		if written(call.Tool, result); result.Code != "" {
			s.t.Errorf("%s: %s", call.Tool, result.Text)
		}
	}
	s.fillAccounts(user, &r)
	s.fillOAuth(user, &r)

	caller := sure(s.accounts.Authenticate(ctx, r.Key))(s.t)
	sure(s.downloads.Offer(ctx, caller, download.Needs{Toolset: account.Core}, download.File{Name: "ride.csv", ContentType: "text/csv", Content: []byte("t_s\n0\n")}))(s.t)
	s.must(s.connections.SaveApp(ctx, "garmin", url.Values{"client_id": {"made-up-client"}}))
	r.Unsealed = s.unsealed(user.ID)

	// What is there only while something is under way.
	waiting := fittest.Workout{Start: s.now().AddDate(0, 0, -20), Seconds: 30, Power: 187}.Bytes(s.t)
	r.WaitingImport = sure(s.ingest.Receive(ctx, user.ID, ingest.Upload{Name: "waiting.fit", Via: ingest.ViaPage, Size: int64(len(waiting)), Body: bytes.NewReader(waiting)}))(s.t).ID
	sure(s.db.TakeLease(ctx, "sample", "gone", s.now(), time.Second))(s.t)
	s.must(s.db.SetPause(ctx, "sample", store.Pause{Pauses: 1}))
	sure(s.db.Pool().ExecContext(ctx, "INSERT INTO dirty_days (user_id, subject, from_day, to_day, revision) SELECT user_id, subject, day, day, 0 FROM health_parts LIMIT 1"))(s.t)
	return r
}

// unsealed has what each vendor's sealed values hold.
func (s sample) unsealed(user fitness.UserID) map[string]string {
	values := map[string]string{}
	for _, name := range storetest.Rows(s.t, s.db, fmt.Sprint("SELECT provider FROM connections WHERE credentials IS NOT NULL AND user_id = ", user)) {
		values[name] = fmt.Sprintf("%x", sha256.Sum256(sure(s.connections.Open(s.t.Context(), user, name))(s.t).Credentials().Secret))
	}
	values["garmin client"] = sure(s.connections.App(s.t.Context(), "garmin"))(s.t).Fields[0].Value
	return values
}

// fillHistory imports files, and corrects the history as an athlete would.
func (s sample) fillHistory(user account.User, agent toolstest.Agent) {
	ctx, folder, start := s.t.Context(), s.t.TempDir(), s.now().AddDate(0, 0, -10)
	for name, content := range map[string][]byte{
		"first.fit":  fittest.Workout{Start: start, Seconds: 120, Power: 210}.Bytes(s.t),
		"second.fit": fittest.Workout{Start: start.Add(5 * time.Minute), Seconds: 120, Power: 190}.Bytes(s.t),
		"hill.gpx":   gpxtest.Activity{Start: start.AddDate(0, 0, -1), Name: "Hügel 🏔", HeartRate: 150, SpeedMps: 3, Seconds: 60}.Bytes(),
	} {
		s.must(os.WriteFile(filepath.Join(folder, name), content, 0o600))
	}
	s.must(s.ingest.ImportPaths(ctx, user.ID, []string{folder}, "", func(ingest.File) {}))
	ids := toolstest.Column(agent.Call("list_activities", fmt.Sprintf(`{"from":"%s","to":"%[1]s"}`, fitness.DateOf(start))).Object, "id")
	s.must(
		s.ingest.Join(ctx, user.ID, ids[1].(string), ids[0].(string)),
		s.ingest.Rename(ctx, user.ID, ids[1].(string), "Two halves"),
		s.ingest.SetRPE(ctx, user.ID, ids[1].(string), new(6.0)),
		s.ingest.Prefer(ctx, user.ID, fitness.KindSleep, "garmin"),
		s.ingest.SetThreshold(ctx, user.ID, fitness.Threshold{Kind: fitness.MaximumHR, Day: fitness.DateOf(start), Value: 191}),
	)
	sure(s.ingest.AddSession(ctx, user.ID, ingest.Session{Start: start.AddDate(0, 0, 2), Sport: fitness.Hiking, Duration: time.Hour, Name: "By hand"}))(s.t)
	weighIn, _ := s.life.WeighIn(fitness.DateOf(s.now()) - 1)
	s.must(s.ingest.ExcludeWeighIn(ctx, user.ID, weighIn.At))
}

func (s sample) fillAccounts(admin account.User, r *fixtureRecord) {
	ctx, client := s.t.Context(), s.peer().Client
	_, signIn, err := s.accounts.SignIn(ctx, r.Email, r.Password, client)
	s.must(err, s.accounts.Allow(ctx, admin, "@club.example.com"))
	r.SignIn = signIn
	sure(s.accounts.Invite(ctx, admin, "invited@example.com"))(s.t)

	// A token of the outside issuer makes a second user, and claims to be the first.
	proof := func(email string) account.Proof {
		return account.Proof{Issuer: "https://issuer.example.com", Subject: email, Provider: "Issuer", Emails: []string{email}}
	}
	member := proof("member@club.example.com")
	member.Authoritative = true
	second := sure(s.accounts.AuthenticateProof(ctx, member))(s.t).User
	_, _ = s.accounts.AuthenticateProof(ctx, proof(r.Email))
	s.must(s.accounts.SetQuota(ctx, admin, second.ID, 50))
	sure(s.connections.Submit(ctx, second.ID, "garmin", "password", url.Values{"email": {demo.Email}, "password": {demo.Password}}))(s.t)
	s.fillFromExport(second)

	trip := sure(s.accounts.StartTrip(ctx, account.NewTrip{Browser: "browser", Provider: "oidc"}, client))(s.t)
	asking := sure(s.accounts.Arrive(ctx, trip, proof("asking@example.org"), client))(s.t)
	s.must(s.accounts.AskForAccess(ctx, "browser", asking.NewcomerToken))
	sure(s.accounts.Arrive(ctx, trip, proof("undecided@example.org"), client))(s.t)
}

// fillFromExport restores a user's export to a new user.
func (s sample) fillFromExport(from account.User) {
	ctx, path := s.t.Context(), filepath.Join(s.t.TempDir(), "export.zip")
	var exported bytes.Buffer
	s.must(s.ingest.SetThreshold(ctx, from.ID, fitness.Threshold{Kind: fitness.MaximumHR, Day: fitness.DateOf(s.now()), Value: 180}))
	s.must(s.exports.Write(ctx, from, &exported))
	to, _, err := s.accounts.AddUser(ctx, account.NewUser{Email: "moved@example.com"})
	s.must(err, os.WriteFile(path, exported.Bytes(), 0o600))
	s.must(s.ingest.ImportPaths(ctx, to.ID, []string{path}, "", func(ingest.File) {}))
}

func (s sample) fillOAuth(user account.User, r *fixtureRecord) {
	ctx, server, verifier := s.t.Context(), s.web.OAuth, strings.Repeat("v", 43)
	const callback = "http://127.0.0.1/callback"
	r.ClientID = sure(server.Register(ctx, s.peer(), []byte(`{"client_name":"Sample agent","redirect_uris":["`+callback+`"],"token_endpoint_auth_method":"none",`+
		`"grant_types":["authorization_code","refresh_token","`+oauth.GrantDevice+`"]}`)))(s.t).ClientID
	challenge := sha256.Sum256([]byte(verifier))
	asked := sure(server.Authorize(ctx, s.peer(), url.Values{
		"client_id": {r.ClientID}, "response_type": {"code"}, "code_challenge_method": {"S256"}, "code_challenge": {base64.RawURLEncoding.EncodeToString(challenge[:])},
	}))(s.t)
	back := sure(url.Parse(sure(server.Allow(ctx, user, asked, account.Access{Toolsets: []account.Toolset{account.Core}}))(s.t)))(s.t)
	tokens := sure(server.Token(ctx, oauth.Request{Peer: s.peer(), Form: url.Values{
		"client_id": {r.ClientID}, "grant_type": {"authorization_code"}, "code": {back.Query().Get("code")}, "code_verifier": {verifier}, "redirect_uri": {callback},
	}}))(s.t)
	r.AccessToken, r.RefreshToken = tokens.Access, tokens.Refresh
	sure(server.StartDevice(ctx, oauth.Request{Peer: s.peer(), Form: url.Values{"client_id": {r.ClientID}}}))(s.t)
	const document = "https://agent.example.com/client.json"
	s.must(s.db.SaveOAuthDocument(ctx, store.OAuthDocument{
		ClientID: document, Kind: "metadata", URL: document, Body: []byte(`{"client_id":"` + document + `"}`), FetchedAt: s.now(), FreshUntil: s.now().Add(time.Hour),
	}))
}
