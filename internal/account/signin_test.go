package account_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
)

func (s server) try(email, password, ip string) error {
	return errOf2(s.SignIn(s.t.Context(), email, password, account.Client{IP: ip}))
}

func (s server) guess(times int, email, ip string) {
	s.t.Helper()
	for range times {
		refused(s.t, s.try(email, "a wrong password", ip), fitness.Unauthorized)
	}
}

func TestSignInLifeCycle(t *testing.T) {
	s, _, athlete := newClub(t)
	ctx := t.Context()
	session, token, err := s.SignIn(ctx, " Athlete@example.com", password, home)
	ok(t, err)
	want := account.SignIn{ID: session.SignIn.ID, Browser: "Firefox on Linux", CreatedAt: start, LastSeenAt: start, ExpiresAt: start.Add(30 * day)}

	s.advance(59 * time.Second)
	equal(t, must(s.replica().Session(ctx, token)).User.ID, athlete.ID)
	equal(t, must(s.SignIns(ctx, athlete)), []account.SignIn{want})
	s.advance(time.Second)
	must(s.Session(ctx, token))
	want.LastSeenAt = start.Add(time.Minute)
	equal(t, must(s.SignIns(ctx, athlete)), []account.SignIn{want})

	refused(t, errOf(s.Session(ctx, "")), fitness.Unauthorized)
	refused(t, errOf(s.Session(ctx, s.key(athlete))), fitness.Unauthorized)
	s.advance(30*day - time.Minute)
	refused(t, errOf(s.Session(ctx, token)), fitness.Unauthorized)
	equal(t, len(must(s.SignIns(ctx, athlete))), 0)
}

func TestBrowserDescriptions(t *testing.T) {
	s, _, athlete := newClub(t)
	for agent, want := range map[string]string{
		"Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 Version/18.0 Mobile/15E148 Safari/604.1": "Safari on iPhone",
		"Mozilla/5.0 (Linux; Android 15) AppleWebKit/537.36 Chrome/140.0 Mobile Safari/537.36":                                "Chrome on Android",
		"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/140.0 Safari/537.36 Edg/140.0":                   "Edge on Windows",
		"<script>": "Unknown browser",
	} {
		session, _, err := s.SignIn(t.Context(), athlete.Email, password, account.Client{UserAgent: agent})
		ok(t, err)
		equal(t, session.SignIn.Browser, want)
	}
}

func TestRevokeSignIns(t *testing.T) {
	s, admin, athlete := newClub(t)
	ctx := t.Context()
	first, firstToken := s.signIn(athlete)
	second, secondToken := s.signIn(athlete)
	_, thirdToken := s.signIn(athlete)
	_, adminToken := s.signIn(admin)

	refused(t, s.RevokeSignIn(ctx, admin, first.SignIn.ID), fitness.NotFound)
	ok(t, s.RevokeSignIn(ctx, athlete, first.SignIn.ID))
	refused(t, errOf(s.Session(ctx, firstToken)), fitness.Unauthorized)
	must(s.Session(ctx, thirdToken))

	ok(t, s.RevokeOtherSignIns(ctx, second))
	refused(t, errOf(s.Session(ctx, thirdToken)), fitness.Unauthorized)
	must(s.Session(ctx, secondToken))
	must(s.Session(ctx, adminToken))
}

func TestFailuresDoNotTellWhoHasAnAccount(t *testing.T) {
	s, admin, athlete := newClub(t)
	disabled := s.user("disabled@example.com")
	ok(t, s.SetDisabled(t.Context(), admin, disabled.ID, true))
	answers := func(email, ip string) (texts []string) {
		for range 12 {
			texts = append(texts, s.try(email, "a wrong password", ip).Error())
		}
		return texts
	}
	want := answers(athlete.Email, "198.51.100.1")
	if want[9] == want[10] {
		t.Errorf("never throttled: %q", want)
	}
	equal(t, answers("nobody@example.com", "198.51.100.2"), want)
	equal(t, answers(disabled.Email, "198.51.100.3"), want)
	equal(t, answers("no\x00address", "198.51.100.4"), want)
	refused(t, s.try(disabled.Email, password, "198.51.100.5"), fitness.Forbidden)
}

func TestParallelGuessesAreThrottledAcrossReplicas(t *testing.T) {
	s, _, athlete := newClub(t)
	replicas := []server{s, s.replica()}
	// Each guess is from another address of one /64.
	codes := together(25, func(i int) error {
		return replicas[i%2].try(athlete.Email, "a wrong password", fmt.Sprintf("2001:db8::%x", i))
	})
	equal(t, codes, map[fitness.Code]int{fitness.Unauthorized: 10, fitness.RateLimited: 15})
	ok(t, s.try(athlete.Email, password, "2001:db8:0:1::1"))

	s.advance(14 * time.Minute)
	limited(t, s.try(athlete.Email, password, "2001:db8::1"), fitness.RateLimited, time.Minute)
	s.advance(time.Minute)
	ok(t, s.try(athlete.Email, password, "2001:db8::1"))
}

func TestStrangersCannotKeepTheOwnerOut(t *testing.T) {
	s, admin, athlete := newClub(t)
	s.signIn(athlete)
	for i := range 3 {
		s.guess(10, athlete.Email, fmt.Sprintf("198.51.100.%d", i))
	}
	limited(t, s.try(athlete.Email, password, "203.0.113.1"), fitness.RateLimited, 15*time.Minute)
	ok(t, s.try(athlete.Email, password, "::ffff:"+home.IP))

	// A reset link opens even the network that the guesses came from.
	link := must(s.ResetLink(t.Context(), admin, athlete.ID))
	ok(t, errOf2(s.UseLink(t.Context(), link, account.Join{Password: newPassword}, account.Client{IP: "198.51.100.0"})))
	ok(t, s.try(athlete.Email, newPassword, "198.51.100.0"))
}

func TestOneNetworkCannotTryManyAddresses(t *testing.T) {
	s, _, athlete := newClub(t)
	for range 55 { // Right passwords do not count.
		s.signIn(athlete)
	}
	for i := range 50 {
		s.guess(1, fmt.Sprintf("user%d@example.com", i), home.IP)
	}
	refused(t, s.try("other@example.com", password, home.IP), fitness.RateLimited)
	s.guess(1, "other@example.com", "198.51.100.1")
}

func TestChangePassword(t *testing.T) {
	s, admin, athlete := newClub(t)
	ctx := t.Context()
	session, token := s.signIn(athlete)
	_, otherToken := s.signIn(athlete)
	link, key := must(s.ResetLink(ctx, admin, athlete.ID)), s.key(athlete)

	badField(t, s.ChangePassword(ctx, session, "a wrong password", newPassword, home), "old_password")
	badField(t, s.ChangePassword(ctx, session, password, "short", home), "password")
	must(s.Session(ctx, otherToken))

	ok(t, s.ChangePassword(ctx, session, password, newPassword, home))
	must(s.Session(ctx, token))
	must(s.Authenticate(ctx, key))
	refused(t, errOf(s.Session(ctx, otherToken)), fitness.Unauthorized)
	refused(t, errOf(s.Link(ctx, link)), fitness.NotFound)
	refused(t, s.try(athlete.Email, password, home.IP), fitness.Unauthorized)
	ok(t, s.try(athlete.Email, newPassword, home.IP))
	equal(t, s.events(athlete)[0], account.PasswordChanged)

	for range 10 {
		badField(t, s.ChangePassword(ctx, session, "a wrong password", password, home), "old_password")
	}
	refused(t, s.ChangePassword(ctx, session, newPassword, password, home), fitness.RateLimited)
}
