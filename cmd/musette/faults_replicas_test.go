//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/musette/musette/internal/oauth"
	"github.com/musette/musette/internal/provider/garmin/garminsim"
	"github.com/musette/musette/internal/store/storetest"
	"github.com/musette/musette/views"
	"github.com/musette/musette/web/webtest"
)

func testReplicas(t *testing.T, want undisturbed) {
	s := newScene(t, storetest.NewPlace(t))
	a, b := s.install, s.onAnotherPort()

	// One replica has both an import and a sync in hand when it is killed.
	s.connect(s.athlete, athleteAtWithings)
	s.vendors.holdAfter(want.requests / 2)
	killed := s.serveOn(a)
	s.eventually("the sync is half done", func() bool { return s.vendors.held.Load() > 0 })
	s.holdHistory()
	status := s.uploadArchive()
	s.eventually("the import has begun", func() bool { return s.imported() > 0 })
	survivor := s.serveOn(b)
	if killed.kill(); !s.importing() || s.synced() {
		t.Fatal("the work ended before the kill")
	}
	s.releaseHistory()
	s.vendors.release()
	s.skipAMinute()
	s.eventually("the work is done", s.settled)
	s.wantUndisturbed(want, killed, survivor)
	if reply := s.send(http.MethodGet, b.url+status, s.athlete.key, nil); !strings.Contains(reply.Body, `"state":"done"`) {
		t.Errorf("the other replica says of the upload: %s", reply.Body)
	}

	s.serveOn(a)
	onA := s.signIn(s.member)
	onB := onA.At(b.url)

	// Withings' sign-in starts on one and comes back to the other. Both then work jobs.
	before := s.vendors.asked.Load()
	back, err := s.vendors.withings.Allow(onA.Get("/connections/withings").Form("#form-oauth").Submit().Find("#onward").AttrOr("href", ""), twinAtWithings)
	s.must(err)
	onB.Get(back).Want(http.StatusOK, "Withings is connected")
	s.eventually("the second account is synced", s.settled)
	if requests := s.vendors.asked.Load() - before; requests != want.requests {
		t.Errorf("two replicas made %d requests for what takes one %d", requests, want.requests)
	}

	// All calls find the token expired before any is told so.
	const racers = 6
	s.vendors.withings.ExpireTokens(twinAtWithings)
	s.vendors.holdAfter(0)
	var calls sync.WaitGroup
	for n := range racers {
		calls.Go(func() {
			if reply := s.call([]install{a, b}[n%2], s.member.key, "withings_get_intraday_activity", fmt.Sprintf(`{"startdate":"2026-06-0%d"}`, n+1)); !succeeded(reply) {
				t.Errorf("got %+v", reply)
			}
		})
	}
	s.eventually("all calls are at Withings", func() bool { return s.vendors.held.Load() == racers })
	s.vendors.release()
	if calls.Wait(); s.vendors.withings.Counts().Refreshes != 1 || s.spent(s.member) != racers {
		t.Errorf("%d calls refreshed the token %d times, and spent %d", racers, s.vendors.withings.Counts().Refreshes, s.spent(s.member))
	}

	agent := s.approveAgent(onA, onB)
	var refreshed [2]oauth.Tokens
	for n, on := range []*webtest.Client{onA, onB} {
		calls.Go(func() { _ = json.Unmarshal([]byte(agent.refresh(on).Body), &refreshed[n]) })
	}
	if calls.Wait(); refreshed[0].Refresh != refreshed[1].Refresh || !succeeded(s.call(b, refreshed[0].Access, "list_activities", `{}`)) {
		t.Errorf("a refresh on both replicas at once gives %+v", refreshed)
	}

	s.vendors.garmin.Add(garminsim.Account{Email: "rider@example.org", Password: "at Garmin", MFACode: "493817"})
	code := onA.Get("/connections/garmin").Form("#form-password").Set("email", "rider@example.org").Set("password", "at Garmin").Submit().Form("#form-code")
	onB.Post("/connections/garmin", code.Set("code", "493817").Values).Want(http.StatusOK, "Garmin is connected")
}

// approvedAgent is an OAuth client that has its tokens.
type approvedAgent struct {
	id string
	oauth.Tokens
}

// approveAgent takes each step of an agent's approval on the other replica than the step before.
func (s *scene) approveAgent(one, other *webtest.Client) (agent approvedAgent) {
	const (
		callback = "https://agent.example.com/callback"
		// The example pair of RFC 7636, appendix B.
		verifier, challenge = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk", "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"
	)
	var registration oauth.Registration
	s.must(json.Unmarshal([]byte(other.Do(http.MethodPost, oauth.RegisterPath, http.Header{"Content-Type": {"application/json"}},
		strings.NewReader(`{"redirect_uris":["`+callback+`"],"token_endpoint_auth_method":"none"}`)).Want(http.StatusCreated).Body), &registration))
	agent.id = registration.ClientID
	with := func(values url.Values) url.Values {
		maps.Copy(values, url.Values{"client_id": {agent.id}, "redirect_uri": {callback}})
		return values
	}
	consent := one.Get(oauth.AuthorizePath + "?" + with(url.Values{"response_type": {"code"}, "code_challenge": {challenge}, "code_challenge_method": {"S256"}}).Encode())
	decided := other.Post(consent.Find("main form").AttrOr("action", ""), consent.Form("main form").Set("decision", views.Allow).Values)
	back, err := url.Parse(decided.Want(http.StatusSeeOther).Header.Get("Location"))
	s.must(err)
	tokens := one.Post(oauth.TokenPath, with(url.Values{"grant_type": {"authorization_code"}, "code": {back.Query().Get("code")}, "code_verifier": {verifier}}))
	s.must(json.Unmarshal([]byte(tokens.Want(http.StatusOK).Body), &agent.Tokens))
	return agent
}

func (a approvedAgent) refresh(on *webtest.Client) *webtest.Page {
	return on.Post(oauth.TokenPath, url.Values{"client_id": {a.id}, "grant_type": {"refresh_token"}, "refresh_token": {a.Refresh}})
}
