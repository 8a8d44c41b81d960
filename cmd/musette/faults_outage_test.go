//go:build linux

package main

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/oauth"
	"github.com/musette/musette/internal/store/storetest"
	"github.com/musette/musette/internal/tools/toolstest"
	"github.com/musette/musette/web/webtest"
)

const (
	saysDown = "cannot reach its database"
	saysFull = "disk is full"
)

func (s *scene) wantUnavailable(what string, reply toolstest.Reply, says ...string) {
	s.Helper()
	for _, text := range says {
		if reply.Status != http.StatusServiceUnavailable || reply.Header.Get("Retry-After") == "" || reply.Header.Get("WWW-Authenticate") != "" ||
			reply.Header.Get("Set-Cookie") != "" || !strings.Contains(reply.Body, text) {
			s.Errorf("%s does not get a 503 that says %q: %+v", what, text, reply)
		}
	}
}

func (s *scene) wantCallUnavailable(what string, reply toolstest.Reply, says string) {
	s.Helper()
	s.wantUnavailable(what, reply, `{"jsonrpc":"2.0","id":1,"error":{"code":50301,`, `"code":"unavailable","retry_after_s":`, says)
}

func replyOf(page *webtest.Page) toolstest.Reply {
	return toolstest.Reply{Status: page.Status, Header: page.Header, Body: page.Body}
}

func testOutage(t *testing.T, want undisturbed) {
	database := newCluster(t)
	s := newScene(t, storetest.Place{DatabaseURL: database.databaseURL(), DataDir: t.TempDir()})
	s.connect(s.member, memberAtWithings)
	server := s.serveOn(s.install)
	browser, visitor := s.signIn(s.athlete), webtest.VisitorAt(t, s.url)
	agent := s.approveAgent(browser, browser)
	signIn := visitor.Get("/signin").Form("/signin").Set("email", userEmail).Set("password", accounttest.Password)
	s.eventually("the member is synced", s.settled)

	// When the database goes, a sync, an import, a token's renewal and a charged call are all under way.
	last := s.vendors.asked.Load() + want.requests/2
	s.vendors.holdAfter(last)
	s.connect(s.athlete, athleteAtWithings)
	s.eventually("the sync is half done", func() bool { return s.vendors.held.Load() == 1 })
	renewing, charged := make(chan toolstest.Reply, 1), make(chan toolstest.Reply, 1)
	s.vendors.withings.ExpireTokens(memberAtWithings)
	s.vendors.hold(func(n int64, r *http.Request) bool { return n == last+1 || r.URL.Path == "/v2/oauth2" })
	s.holdHistory()
	s.uploadArchive()
	s.eventually("the import has begun", func() bool { return s.imported() > 0 })
	go func() { renewing <- s.call(s.install, s.member.key, "withings_get_intraday_activity", `{}`) }()
	s.eventually("the renewal is at Withings", func() bool { return s.vendors.held.Load() == 2 })
	s.vendors.holdAfter(0)
	go func() { charged <- s.call(s.install, s.athlete.key, "withings_get_intraday_activity", `{}`) }()
	s.eventually("the call is at Withings", func() bool { return s.vendors.held.Load() == 3 })
	if s.spent(s.athlete) != 1 {
		t.Fatal("the call has not been charged")
	}
	database.crash()
	s.vendors.release()

	s.wantCallUnavailable("a call under way", <-charged, saysDown)
	s.wantCallUnavailable("a key", s.call(s.install, s.athlete.key, "list_activities", `{}`), saysDown)
	s.wantCallUnavailable("an access token", s.call(s.install, agent.Access, "list_activities", `{}`), saysDown)
	s.wantUnavailable("a page", replyOf(browser.Get("/activities")), "<html", saysDown)
	s.wantUnavailable("a sign-in", replyOf(signIn.Submit()), "<html", saysDown)
	s.wantUnavailable("a refresh", replyOf(agent.refresh(visitor)), `"error":"temporarily_unavailable"`, saysDown)
	s.wantUnavailable("a revocation", replyOf(visitor.Post(oauth.RevokePath, url.Values{"client_id": {agent.id}, "token": {agent.Refresh}})), "temporarily_unavailable")
	s.wantUnavailable("an upload", s.send(http.MethodPost, s.url+"/api/imports", s.athlete.key, rideOn(t, 500)), `"code":"unavailable"`, saysDown)
	s.wantUnavailable("a push", s.send(http.MethodPost, s.url+"/api/health-auto-export", s.athlete.key, stepsOn(500, 1)), `"code":"unavailable"`, saysDown)
	s.eventually("both jobs have met the outage", func() bool {
		log := server.stderr.String()
		return strings.Contains(log, `outage" kind=import`) && strings.Contains(log, "has stopped a sync") && s.vendors.withings.Counts().Refreshes == 1
	})
	time.Sleep(*downFor)

	database.start()
	s.db = s.place.Open(t)
	s.releaseHistory()
	s.eventually("the work is done", s.settled)
	s.eventually("the call is given back", func() bool { return s.spent(s.athlete) == 0 })
	<-renewing
	if reply := s.call(s.install, s.member.key, "withings_get_intraday_activity", `{"startdate":"2026-06-01"}`); !succeeded(reply) || s.vendors.withings.Counts().Refreshes != 1 {
		t.Errorf("the renewed token is lost: %+v, after %d refreshes", reply, s.vendors.withings.Counts().Refreshes)
	}
	browser.Get("/activities").WantPath("/activities").Want(http.StatusOK)
	s.must(json.Unmarshal([]byte(agent.refresh(visitor).Want(http.StatusOK).Body), &agent.Tokens))

	s.restartUnderCalls(database, agent.Access)

	// More calls wait than the pool has connections, and each is answered while the database still hangs.
	const waiting = 40
	thaw := database.freeze()
	var answered atomic.Int64
	for range waiting {
		go func() {
			if reply := s.call(s.install, agent.Access, "list_activities", `{}`); t.Context().Err() == nil {
				s.wantCallUnavailable("a call to a hung database", reply, saysDown)
				answered.Add(1)
			}
		}()
	}
	frozen := time.Now()
	s.eventually("all calls are answered", func() bool { return answered.Load() == waiting })
	t.Logf("a hung database cost %d calls %.1f s", waiting, time.Since(frozen).Seconds())
	thaw()
	s.eventually("calls are answered again", func() bool { return succeeded(s.call(s.install, agent.Access, "list_activities", `{}`)) })
	s.db = s.place.Open(t)
	s.wantUndisturbed(want, server)
}

// restartUnderCalls catches calls at every stage: each must succeed or get a 503.
func (s *scene) restartUnderCalls(database *cluster, key string) {
	var served, refused atomic.Int64
	var over atomic.Bool
	var callers sync.WaitGroup
	defer callers.Wait()
	defer over.Store(true)
	for range 4 {
		callers.Go(func() {
			for !over.Load() {
				if reply := s.call(s.install, key, "get_data_coverage", `{}`); succeeded(reply) {
					served.Add(1)
				} else {
					s.wantCallUnavailable("a call during a restart", reply, saysDown)
					refused.Add(1)
					time.Sleep(20 * time.Millisecond)
				}
			}
		})
	}
	grows := func(what string, count *atomic.Int64) {
		from := count.Load()
		s.eventually(what, func() bool { return count.Load() >= from+4 })
	}
	for n := range *kills - 1 {
		grows("calls are served", &served)
		[]func(){database.stop, database.crash}[n%2]()
		grows("calls are refused", &refused)
		database.start()
	}
	grows("calls are served", &served)
	s.Logf("over %d restarts, %d calls were served and %d refused", *kills-1, served.Load(), refused.Load())
}
