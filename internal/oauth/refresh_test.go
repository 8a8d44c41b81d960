package oauth_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/oauth"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
)

func TestAnAccessTokenLastsAnHour(t *testing.T) {
	s := newServer(t)
	tokens := s.connect(s.register())
	equal(t, tokens.ExpiresIn, 3600)
	equal(t, s.works(oauth.Tokens{Access: tokens.Refresh}), false, "a refresh token is no credential")
	s.advance(time.Hour - time.Second)
	equal(t, s.works(tokens), true)
	s.advance(time.Second)
	equal(t, s.works(tokens), false)
}

func TestParallelRefreshesOnTwoReplicasGetOneSuccessor(t *testing.T) {
	s := newServer(t)
	client, replicas := s.register(), []*oauth.Service{s.Service, s.replica()}
	tokens := s.connect(client)
	for range 10 {
		s.advance(time.Hour)
		got, errs := make([]oauth.Tokens, 5), make([]error, 5)
		var group sync.WaitGroup
		for i := range got {
			group.Go(func() {
				got[i], errs[i] = replicas[i%2].Token(t.Context(), s.request(client, "grant_type", "refresh_token", "refresh_token", tokens.Refresh))
			})
		}
		group.Wait()
		for i := range got {
			ok(t, errs[i])
			equal(t, got[i], got[0])
		}
		equal(t, got[0].Refresh != tokens.Refresh && s.works(got[0]), true)
		equal(t, s.count("oauth_refresh_tokens WHERE successor IS NULL"), 1)
		tokens = got[0]
	}
}

func TestALostReplyIsGivenAgainUntilTheGraceEnds(t *testing.T) {
	s := newServer(t)
	client := s.register()
	old := s.connect(client)
	lost := must(s.refresh(client, old))
	s.advance(oauth.RefreshGrace - time.Second)
	ok(t, s.WipeSuccessors(t.Context()))
	lost.ExpiresIn -= 119
	equal(t, must(s.refresh(client, old)), lost)

	equal(t, s.works(lost), true)
	s.advance(time.Second)
	equal(t, outcome(s.refresh(client, old)), oauth.InvalidGrant)
	equal(t, s.count("oauth_refresh_tokens WHERE successor IS NOT NULL"), 1)
	ok(t, s.WipeSuccessors(t.Context()))
	equal(t, s.count("oauth_refresh_tokens WHERE successor IS NOT NULL"), 0)
	equal(t, s.works(lost) && s.works(must(s.refresh(client, lost))), true, "the stale copy logged nobody out")
}

func TestALostReplyIsReplacedUntilTheSuccessorIsUsed(t *testing.T) {
	s := newServer(t)
	client := s.register()
	old := s.connect(client)
	lost := must(s.refresh(client, old))
	for _, wipe := range []bool{false, true} {
		s.advance(oauth.RefreshGrace)
		if wipe {
			ok(t, s.WipeSuccessors(t.Context()))
			equal(t, s.count("oauth_refresh_tokens WHERE successor IS NOT NULL"), 0)
		}
		equal(t, s.works(old), true, "the old access token says nothing of the successor")
		next := must(s.refresh(client, old))
		equal(t, must(s.refresh(client, old)), next, "with a grace of its own")
		equal(t, s.works(lost), false)
		equal(t, outcome(s.refresh(client, lost)), oauth.InvalidGrant)
		lost = next
	}
	newest := must(s.refresh(client, lost))
	s.advance(oauth.RefreshGrace)
	equal(t, outcome(s.refresh(client, old)), oauth.InvalidGrant)

	equal(t, s.works(newest), true)
	s.advance(oauth.IdleLife / 2)
	ok(t, s.Prune(t.Context()))
	equal(t, outcome(s.refresh(client, lost)), oauth.InvalidGrant, "the use outlasts the access token")
	ok(t, s.Revoke(t.Context(), s.request(client, "token", lost.Refresh)))
	ok(t, s.WipeSuccessors(t.Context()))
	equal(t, s.count("oauth_refresh_tokens"), 1)
	equal(t, outcome(s.refresh(client, newest)), accepted)
}

func TestEitherTheSuccessorOrAStaleCopyWins(t *testing.T) {
	s := newServer(t)
	client, replica := s.register(), s.replica()
	for range 20 {
		old := s.connect(client)
		next := must(s.refresh(client, old))
		s.advance(oauth.RefreshGrace)
		stale := make(chan oauth.ErrorCode)
		go func() {
			stale <- outcome(replica.Token(t.Context(), s.request(client, "grant_type", "refresh_token", "refresh_token", old.Refresh)))
		}()
		worked := s.works(next)
		equal(t, <-stale, map[bool]oauth.ErrorCode{true: oauth.InvalidGrant, false: accepted}[worked])
	}
}

func TestALateProcessGetsTokensThatStillWork(t *testing.T) {
	s := newServer(t, func(c *oauth.Config) { c.AccessTTL = 2 * time.Second })
	client := s.register()
	first := s.connect(client)
	third := must(s.refresh(client, must(s.refresh(client, first))))
	equal(t, must(s.refresh(client, first)), third)

	s.advance(3 * time.Second)
	late := must(s.refresh(client, first))
	equal(t, []bool{s.works(third), s.works(late), late.Refresh == third.Refresh, late.ExpiresIn == 2}, []bool{false, true, true, true})
	equal(t, must(s.refresh(client, first)), late)
}

func TestAConnectionLastsWhileItIsUsed(t *testing.T) {
	s := newServer(t)
	client := s.register()
	tokens := s.connect(client)
	for range 8 {
		s.advance(oauth.IdleLife - time.Hour)
		ok(t, s.Prune(t.Context()))
		ok(t, s.accounts.Prune(t.Context()))
		tokens = must(s.refresh(client, tokens))
	}
	equal(t, s.works(tokens), true)
	s.advance(oauth.IdleLife)
	equal(t, outcome(s.refresh(client, tokens)), oauth.InvalidGrant)
	ok(t, s.Prune(t.Context()))
	equal(t, []int{len(s.grants()), s.count("oauth_access_tokens"), s.count("oauth_refresh_tokens"), s.count("oauth_codes")}, []int{0, 0, 0, 0})
}

func TestRefreshesAreLimited(t *testing.T) {
	s := newServer(t)
	client := s.register()
	tokens := s.connect(client)
	for range oauth.RefreshesPerMinute {
		tokens = must(s.refresh(client, tokens))
	}
	equal(t, outcome(s.refresh(client, tokens)), limited)
	s.advance(time.Minute)
	equal(t, outcome(s.refresh(client, tokens)), accepted)
}

func TestRevocation(t *testing.T) {
	s := newServer(t)
	client, other := s.register(), s.register()
	revoke := func(client, token string) { ok(t, s.Revoke(t.Context(), s.request(client, "token", token))) }
	tokens := s.connect(client)
	revoke(client, "unknown")
	revoke(other, tokens.Access)
	revoke(other, tokens.Refresh)
	equal(t, outcome(s.refresh(other, tokens)), oauth.InvalidGrant)
	equal(t, s.works(tokens), true, "another client can do nothing with them")

	revoke(client, tokens.Access)
	equal(t, s.works(tokens), false)
	next := must(s.refresh(client, tokens))
	revoke(client, next.Refresh)
	revoke(client, next.Refresh)
	equal(t, s.works(next), false)
	equal(t, []oauth.ErrorCode{outcome(s.refresh(client, next)), outcome(s.refresh(client, tokens))}, []oauth.ErrorCode{oauth.InvalidGrant, oauth.InvalidGrant})
	equal(t, s.lastEvent(), account.AgentLeft)
}

func TestBarringAUserEndsTokensAndCodesForGood(t *testing.T) {
	s := newServer(t)
	client, admin := s.register(), accounttest.Admin(t, s.accounts, "admin@example.com")
	tokens, code := s.connect(client), s.code(client)
	for _, disabled := range []bool{true, false} {
		ok(t, s.accounts.SetDisabled(t.Context(), admin, s.user.ID, disabled))
		equal(t, s.works(tokens), false)
		equal(t, outcome(s.refresh(client, tokens)), oauth.InvalidGrant)
		equal(t, outcome(s.redeem(client, code)), oauth.InvalidGrant)
		equal(t, outcome(s.Allow(t.Context(), s.user, must(s.authorize(client)), account.PresetRead())) == accepted, !disabled)
	}
	tokens = s.connect(client)
	ok(t, s.accounts.RemoveMember(t.Context(), admin, s.user.ID))
	equal(t, s.works(tokens), false)
	equal(t, outcome(s.refresh(client, tokens)), oauth.InvalidGrant)
	ok(t, s.accounts.CloseMember(t.Context(), admin, s.user.ID))
	ok(t, s.accounts.Erase(t.Context(), s.user.ID, func(context.Context, fitness.UserID) error { return nil }))
	equal(t, s.count("oauth_refresh_tokens")+s.count("oauth_access_tokens")+s.count("oauth_codes"), 0)
}

func TestTheDatabaseHoldsNoSecretInTheClear(t *testing.T) {
	s := newServer(t)
	client := s.register()
	code := s.code(client)
	first := must(s.redeem(client, code))
	second, device := must(s.refresh(client, first)), must(s.StartDevice(t.Context(), s.request(client)))
	clientSecret := must(s.tryRegister(oauth.Metadata{RedirectURIs: []string{callback}})).Secret
	var content []byte
	if s.db.Dialect() == store.SQLite {
		// Every write so far is in the write-ahead log.
		content = must(os.ReadFile(filepath.Join(s.place.DataDir, store.SQLiteFile+"-wal")))
	} else {
		ok(t, s.db.Pool().QueryRow("SELECT schema_to_xml(current_schema(), true, false, '')::text").Scan(&content))
	}
	for _, text := range []string{code, first.Access, first.Refresh, second.Access, second.Refresh, device.DeviceCode, device.UserCode, clientSecret} {
		equal(t, []bool{bytes.Contains(content, []byte(text)), bytes.Contains(content, []byte(secret.Hash(text)))}, []bool{false, true}, text)
	}
}

func TestAnAccountHasRoomForSoManyAgents(t *testing.T) {
	s := newServer(t)
	client := s.register()
	for range account.MaxKeys {
		s.code(client)
	}
	_, err := s.Allow(t.Context(), s.user, must(s.authorize(client)), account.PresetRead())
	equal(t, fitness.Is(err, fitness.Conflict), true, err)
	accounttest.Key(t, s.accounts, s.user, account.PresetRead())
	s.advance(oauth.CodeLife)
	equal(t, s.works(s.connect(client)), true, "lapsed agents take no room")
}

func TestConnectedSince(t *testing.T) {
	s := newServer(t)
	connected := func(user account.User, since time.Time) string {
		grant, found, err := s.accounts.ConnectedSince(t.Context(), user, since)
		ok(t, err)
		equal(t, found, grant.Name != "")
		return grant.Name
	}
	call := func(bearer, result string) {
		s.advance(time.Second)
		ok(t, s.accounts.Record(t.Context(), must(s.accounts.Authenticate(t.Context(), bearer)), account.Call{Tool: "tool", Outcome: result}))
	}
	start, key, token := s.now(), accounttest.Key(t, s.accounts, s.user, account.PresetRead()), s.connect(s.register()).Access
	call(token, "invalid_argument")
	equal(t, connected(s.user, start), "")
	call(token, account.OutcomeOK)
	equal(t, connected(s.user, start), "Test agent")
	call(key, account.OutcomeOK)
	equal(t, connected(s.user, start), "Test key")
	call(token, account.OutcomeOK)
	equal(t, connected(s.user, s.now()), "")
	equal(t, connected(accounttest.User(t, s.accounts, "other@example.com"), start), "")
}
