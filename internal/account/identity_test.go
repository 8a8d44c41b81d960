package account_test

import (
	"strings"
	"testing"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

const (
	clubIssuer  = "https://id.example.com"
	otherIssuer = "https://id.example.org"
	thisBrowser = "this browser's secret"
)

func proofOf(subject string, emails ...string) account.Proof {
	return account.Proof{Issuer: clubIssuer, Subject: subject, Provider: "Club ID", Emails: emails, Authoritative: true}
}

func (s server) trip(n account.NewTrip) account.Trip {
	n.Browser, n.Provider = thisBrowser, "oidc"
	return must(s.EndTrip(s.t.Context(), thisBrowser, "oidc", must(s.StartTrip(s.t.Context(), n, home)).State))
}

func (s server) arrive(proof account.Proof) (account.Arrival, error) {
	return s.Arrive(s.t.Context(), s.trip(account.NewTrip{Next: "/next"}), proof, home)
}

func (s server) arriveByLink(token string, proof account.Proof) (account.Arrival, error) {
	return s.Arrive(s.t.Context(), s.trip(account.NewTrip{LinkToken: token, Timezone: "Asia/Tokyo"}), proof, home)
}

func (s server) linkProvider(user account.User, proof account.Proof) error {
	return s.LinkProvider(s.t.Context(), user, s.trip(account.NewTrip{User: &user}), proof)
}

func (s server) signedInBy(arrival account.Arrival, err error) account.User {
	s.t.Helper()
	ok(s.t, err)
	return must(s.Session(s.t.Context(), arrival.SignInToken)).User
}

func (s server) welcome(proof account.Proof) account.User {
	s.t.Helper()
	_, token, err := s.Welcome(s.t.Context(), thisBrowser, must(s.arrive(proof)).NewcomerToken, "Asia/Tokyo", home)
	return s.signedInBy(account.Arrival{SignInToken: token}, err)
}

func TestTripIsSingleUseAndBoundToItsBrowser(t *testing.T) {
	s, ctx := newServer(t), t.Context()
	begin := func() account.Trip {
		return must(s.StartTrip(ctx, account.NewTrip{Browser: thisBrowser, Provider: "oidc", Next: "/next"}, home))
	}
	first, second, late := begin(), begin(), begin()
	refused(t, errOf(s.EndTrip(ctx, "another browser", "oidc", first.State)), fitness.Forbidden)
	refused(t, errOf(s.EndTrip(ctx, thisBrowser, "google", first.State)), fitness.Forbidden)

	replica := s.replica()
	ended := must(replica.EndTrip(ctx, thisBrowser, "oidc", first.State))
	equal(t, []string{ended.Nonce, ended.Verifier, ended.Next()}, []string{first.Nonce, first.Verifier, "/next"})
	if first.Nonce == second.Nonce || first.Verifier == second.Verifier || first.Nonce == first.Verifier {
		t.Error("secrets repeat")
	}
	equal(t, together(6, func(i int) error {
		return errOf([]server{s, replica}[i%2].EndTrip(ctx, thisBrowser, "oidc", second.State))
	}),
		map[fitness.Code]int{"ok": 1, fitness.Forbidden: 5})

	s.advance(account.TripLifetime)
	refused(t, errOf(s.EndTrip(ctx, thisBrowser, "oidc", late.State)), fitness.Forbidden)
	ok(t, s.Prune(ctx))
	equal(t, s.count("sign_in_trips"), 0)
}

func TestTripsAreBounded(t *testing.T) {
	s, ctx := newServer(t), t.Context()
	refused(t, errOf(s.StartTrip(ctx, account.NewTrip{Next: strings.Repeat("/", 9000)}, home)), fitness.Invalid)
	for range account.TripsPerNetwork {
		must(s.StartTrip(ctx, account.NewTrip{}, home))
	}
	limited(t, errOf(s.StartTrip(ctx, account.NewTrip{}, home)), fitness.RateLimited, account.TripLifetime)
	must(s.StartTrip(ctx, account.NewTrip{}, account.Client{IP: "192.0.2.2"}))
}

func TestFirstSignInMakesTheAccount(t *testing.T) {
	s, admin, _ := newClub(t)
	ctx, invitation := t.Context(), s.invite(admin, "new@example.com")
	proof := proofOf("1", "private@example.org", "New@Example.com")
	token, otherTab := must(s.arrive(proof)).NewcomerToken, must(s.arrive(proof)).NewcomerToken
	refused(t, errOf2(s.Welcome(ctx, "another browser", token, "", home)), fitness.NotFound)
	badField(t, errOf2(s.Welcome(ctx, thisBrowser, token, "Mars/Olympus", home)), "timezone")
	equal(t, s.count("users"), 2)

	newcomer, signIn, err := s.Welcome(ctx, thisBrowser, token, "Asia/Tokyo", home)
	user := s.signedInBy(account.Arrival{SignInToken: signIn}, err)
	equal(t, []any{newcomer.Next, user.Email, user.Timezone, user.Admin, user.HasPassword}, []any{"/next", "new@example.com", "Asia/Tokyo", false, false})
	equal(t, s.events(user), []account.EventKind{account.IdentityLinked, account.JoinedThroughProvider})
	refused(t, errOf(s.Link(ctx, invitation)), fitness.NotFound)
	refused(t, errOf2(s.Welcome(ctx, thisBrowser, token, "", home)), fitness.NotFound)
	ok(t, errOf2(s.Welcome(ctx, thisBrowser, otherTab, "", home)))
	equal(t, s.signedInBy(s.arrive(proof)).ID, user.ID)
	equal(t, s.count("users"), 3)
}

func TestProofNeedsASubjectAndAVerifiedAddress(t *testing.T) {
	s, _, athlete := newClub(t)
	ok(t, s.linkProvider(athlete, proofOf("1", athlete.Email)))
	for _, proof := range []account.Proof{proofOf("1"), proofOf("1", "no address"), proofOf("", athlete.Email), proofOf("a\x00", athlete.Email)} {
		refused(t, errOf(s.arrive(proof)), fitness.Forbidden)
		refused(t, s.linkProvider(athlete, proof), fitness.Forbidden)
	}
}

func TestAnAddressAloneOpensNoAccountInUse(t *testing.T) {
	s, admin, athlete := newClub(t)
	must(s.ResetLink(t.Context(), admin, athlete.ID))
	refused(t, errOf(s.arrive(proofOf("1", athlete.Email))), fitness.Conflict)

	ok(t, s.Allow(t.Context(), admin, "example.org"))
	user := s.welcome(proofOf("2", "coach@example.org"))
	must(s.ResetLink(t.Context(), admin, user.ID))
	// The address has passed to someone else, here or at another issuer.
	refused(t, errOf(s.arrive(proofOf("3", user.Email))), fitness.Conflict)
	elsewhere := proofOf("2", "free@example.org", user.Email)
	elsewhere.Issuer = otherIssuer
	refused(t, errOf(s.arrive(elsewhere)), fitness.Conflict)
	equal(t, s.count("identities"), 1)

	// A subject whose address becomes another user's stays who it was.
	equal(t, s.signedInBy(s.arrive(proofOf("2", admin.Email))).Email, "coach@example.org")
	equal(t, must(s.Identities(t.Context(), user))[0].Email, admin.Email)
}

func TestAnAccountThatAwaitsItsOwner(t *testing.T) {
	s := newServer(t)
	user, link, err := s.AddUser(t.Context(), account.NewUser{Email: "athlete@example.com", Timezone: "Europe/Paris"})
	ok(t, err)
	idle := accounttest.Add(t, s.Service, account.NewUser{Email: "idle@example.com"})

	hearsay := proofOf("1", user.Email)
	hearsay.Authoritative = false
	refused(t, errOf(s.arrive(hearsay)), fitness.Conflict)
	entered := s.welcome(proofOf("1", user.Email))
	equal(t, []any{entered.ID, entered.Timezone}, []any{user.ID, "Europe/Paris"})
	refused(t, errOf(s.Link(t.Context(), link)), fitness.NotFound)

	s.advance(account.InvitationLifetime)
	refused(t, errOf(s.arrive(proofOf("2", idle.Email))), fitness.Conflict)
}

func TestBarredUsersStayOutOfProviders(t *testing.T) {
	s, admin, athlete := newClub(t)
	proof := proofOf("1", athlete.Email)
	ok(t, s.linkProvider(athlete, proof))
	ok(t, s.SetDisabled(t.Context(), admin, athlete.ID, true))
	refused(t, errOf(s.arrive(proof)), fitness.Forbidden)
	refused(t, errOf(s.arrive(proofOf("2", athlete.Email))), fitness.Forbidden)
	ok(t, s.SetDisabled(t.Context(), admin, athlete.ID, false))
	equal(t, s.signedInBy(s.arrive(proof)).ID, athlete.ID)
	ok(t, s.Disallow(t.Context(), admin, athlete.Email))
	equal(t, s.signedInBy(s.arrive(proof)).Leaving(), true)
	refused(t, errOf(s.arrive(proofOf("2", athlete.Email))), fitness.Forbidden)
}

func TestLinkingAndUnlinking(t *testing.T) {
	s, admin, athlete := newClub(t)
	ctx, proof := t.Context(), proofOf("1", "relay@example.org")
	refused(t, s.LinkProvider(ctx, admin, s.trip(account.NewTrip{User: &athlete}), proof), fitness.Forbidden)
	refused(t, s.LinkProvider(ctx, athlete, s.trip(account.NewTrip{}), proof), fitness.Forbidden)
	ok(t, s.linkProvider(athlete, proof))
	ok(t, s.linkProvider(athlete, proof))
	refused(t, s.linkProvider(admin, proof), fitness.Conflict)
	refused(t, s.linkProvider(athlete, proofOf("2", athlete.Email)), fitness.Conflict)
	equal(t, s.signedInBy(s.arrive(proof)).ID, athlete.ID)

	equal(t, []bool{must(s.Member(ctx, admin, admin.ID)).Linked, must(s.Member(ctx, admin, athlete.ID)).Linked}, []bool{false, true})

	id, issuers := must(s.Identities(ctx, athlete))[0].ID, []string{clubIssuer}
	refused(t, s.Unlink(ctx, admin, id, issuers), fitness.NotFound)
	refused(t, account.New(s.db, s.now, account.WithPasswordSignIn(false)).Unlink(ctx, athlete, id, issuers), fitness.Conflict)
	ok(t, s.Unlink(ctx, athlete, id, issuers))
	refused(t, errOf(s.arrive(proofOf("1", athlete.Email))), fitness.Conflict)
	equal(t, s.events(athlete), []account.EventKind{account.IdentityUnlinked, account.IdentityLinked, account.CreatedByCommand})
}

func TestTheLastWayInStays(t *testing.T) {
	s, admin, _ := newClub(t)
	ctx := t.Context()
	s.invite(admin, "new@example.com")
	user, second := s.welcome(proofOf("1", "new@example.com")), proofOf("1", "new@example.com")
	second.Issuer = otherIssuer
	ok(t, s.linkProvider(user, second))
	identities := must(s.Identities(ctx, user))
	// The other provider has been turned off.
	refused(t, s.Unlink(ctx, user, identities[0].ID, []string{clubIssuer}), fitness.Conflict)
	equal(t, together(2, func(i int) error { return s.Unlink(ctx, user, identities[i].ID, []string{clubIssuer, otherIssuer}) }),
		map[fitness.Code]int{"ok": 1, fitness.Conflict: 1})
}

func TestLinksWorkThroughAProvider(t *testing.T) {
	s, ctx := newServer(t), t.Context()
	admin := s.signedInBy(s.arriveByLink(must(s.SetupLink(ctx)), proofOf("1", "admin@example.com")))
	equal(t, []any{admin.Email, admin.Admin, admin.Timezone}, []any{"admin@example.com", true, "Asia/Tokyo"})

	invitation := s.invite(admin, "new@example.com")
	badField(t, errOf(s.StartTrip(ctx, account.NewTrip{LinkToken: invitation, Timezone: "Nowhere"}, home)), "timezone")
	refused(t, errOf(s.arriveByLink(invitation, proofOf("1", admin.Email))), fitness.Conflict)
	late := s.trip(account.NewTrip{LinkToken: invitation})
	equal(t, s.signedInBy(s.arriveByLink(invitation, proofOf("2", "relay@example.org"))).Email, "new@example.com")
	refused(t, errOf(s.Arrive(ctx, late, proofOf("3", "new@example.com"), home)), fitness.NotFound)

	athlete := s.user("athlete@example.com")
	_, oldSignIn := s.signIn(athlete)
	ok(t, s.linkProvider(athlete, proofOf("lost", athlete.Email)))
	equal(t, s.signedInBy(s.arriveByLink(must(s.ResetLink(ctx, admin, athlete.ID)), proofOf("4", athlete.Email))).ID, athlete.ID)
	refused(t, errOf(s.Session(ctx, oldSignIn)), fitness.Unauthorized)
	refused(t, errOf2(s.SignIn(ctx, athlete.Email, password, home)), fitness.Unauthorized)
	refused(t, errOf(s.arrive(proofOf("lost", athlete.Email))), fitness.Conflict)
	equal(t, s.events(athlete)[:4], []account.EventKind{account.IdentityLinked, account.ResetLinkUsedWithProvider, account.IdentityUnlinked, account.GrantsRevokedByReset})
}

func TestWithPasswordsOffNothingTakesOne(t *testing.T) {
	s, admin, athlete := newClub(t)
	session, _ := s.signIn(athlete)
	ctx, off := t.Context(), account.New(s.db, s.now, account.WithPasswordSignIn(false))
	refused(t, errOf2(off.SignIn(ctx, athlete.Email, password, home)), fitness.Forbidden)
	refused(t, off.ChangePassword(ctx, session, password, newPassword, home), fitness.Forbidden)
	refused(t, errOf2(off.UseLink(ctx, s.invite(admin, "new@example.com"), account.Join{Password: password}, home)), fitness.Forbidden)
	refused(t, errOf2(off.AddUser(ctx, account.NewUser{Email: "other@example.com", Password: password})), fitness.Forbidden)
	s.signIn(athlete)
}

func TestAnInvitedAddressNeedsItsLinkOrAnAuthority(t *testing.T) {
	s, admin, _ := newClub(t)
	ok(t, s.Allow(t.Context(), admin, "example.org"))
	hearsay := proofOf("1", "new@example.org")
	hearsay.Authoritative = false
	early := must(s.arrive(hearsay)).NewcomerToken
	invitation := s.invite(admin, "new@example.org")
	refused(t, errOf(s.arrive(hearsay)), fitness.Forbidden)
	refused(t, errOf2(s.Welcome(t.Context(), thisBrowser, early, "", home)), fitness.Forbidden)
	equal(t, s.signedInBy(s.arriveByLink(invitation, hearsay)).Email, "new@example.org")
}

func TestAnAccountWithAKeyOrAnImportAwaitsNobody(t *testing.T) {
	s := newServer(t)
	keyed := accounttest.Add(t, s.Service, account.NewUser{Email: "keyed@example.com"})
	s.key(keyed)
	filled := accounttest.Add(t, s.Service, account.NewUser{Email: "filled@example.com"})
	ok(t, s.db.CreateImport(t.Context(), store.Import{ID: "import", UserID: filled.ID, CreatedAt: start, TouchedAt: start}))
	for _, user := range []account.User{keyed, filled} {
		must(s.ResetLinkByCommand(t.Context(), user.Email))
		refused(t, errOf(s.arrive(proofOf("1", user.Email))), fitness.Conflict)
		refused(t, errOf(s.AuthenticateProof(t.Context(), proofOf("1", user.Email))), fitness.Unauthorized)
	}
}
