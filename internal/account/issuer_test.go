package account_test

import (
	"testing"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
)

func TestFirstTokensMakeOneAccountAndOneGrant(t *testing.T) {
	s, admin, _ := newClub(t)
	ctx, proof := t.Context(), proofOf("1", "new@example.org")
	refused(t, errOf(s.AuthenticateProof(ctx, proof)), fitness.Unauthorized)
	ok(t, s.Allow(ctx, admin, "example.org"))
	refused(t, errOf(s.AuthenticateProof(ctx, proofOf("1"))), fitness.Unauthorized)
	equal(t, together(5, func(int) error { return errOf(s.AuthenticateProof(ctx, proof)) }), map[fitness.Code]int{"ok": 5})

	caller := must(s.AuthenticateProof(ctx, proof))
	equal(t, []any{caller.User.Email, caller.Grant.Kind, caller.Grant.Access}, []any{"new@example.org", account.IssuerGrant, account.PresetRead()})
	equal(t, []int{s.count("users"), s.count("grants")}, []int{3, 1})
	equal(t, s.events(caller.User), []account.EventKind{account.IssuerAllowed, account.IdentityLinked, account.JoinedThroughProvider})

	equal(t, must(s.AuthenticateProof(ctx, proofOf("1", admin.Email))).User.ID, caller.User.ID)
	refused(t, errOf(s.AuthenticateProof(ctx, proofOf("1", "moved@example.net"))), fitness.Unauthorized)
}

func TestATokenLeavesLinksUsable(t *testing.T) {
	s, admin, _ := newClub(t)
	invitation := s.invite(admin, "invited@example.org")
	refused(t, errOf(s.AuthenticateProof(t.Context(), proofOf("1", "invited@example.org"))), fitness.Unauthorized)
	must(s.Link(t.Context(), invitation))

	user, link, err := s.AddUser(t.Context(), account.NewUser{Email: "added@example.org"})
	ok(t, err)
	equal(t, must(s.AuthenticateProof(t.Context(), proofOf("2", user.Email))).User.ID, user.ID)
	must(s.Link(t.Context(), link))
}

func TestATokenWithAUsersAddressNeedsTheirWord(t *testing.T) {
	s, admin, athlete := newClub(t)
	ctx := t.Context()
	claim := func(subject string) int64 {
		refused(t, errOf(s.AuthenticateProof(ctx, proofOf(subject, athlete.Email))), fitness.Unauthorized)
		claims := must(s.Claims(ctx, athlete))
		equal(t, len(claims), 1)
		return claims[0].ID
	}
	replaced, id := claim("other"), claim("1")
	equal(t, claim("1"), id)
	refused(t, s.ConfirmClaim(ctx, athlete, replaced), fitness.NotFound)
	refused(t, s.ConfirmClaim(ctx, admin, id), fitness.NotFound)
	ok(t, s.ConfirmClaim(ctx, athlete, id))
	equal(t, must(s.AuthenticateProof(ctx, proofOf("1", athlete.Email))).User.ID, athlete.ID)

	id = claim("other")
	refused(t, s.ConfirmClaim(ctx, athlete, id), fitness.Conflict)
	s.advance(account.ClaimLifetime)
	refused(t, s.ConfirmClaim(ctx, athlete, id), fitness.NotFound)
	ok(t, s.Prune(ctx))
	equal(t, s.count("identity_claims"), 0)
}

func TestARevokedIssuerGrantStaysRevoked(t *testing.T) {
	s, admin, athlete := newClub(t)
	ctx, proof := t.Context(), proofOf("1", athlete.Email)
	ok(t, s.linkProvider(athlete, proof))
	id := must(s.Identities(ctx, athlete))[0].ID
	refused(t, s.AllowIssuer(ctx, athlete, id), fitness.NotFound)
	staysRevoked := func() {
		t.Helper()
		refused(t, errOf(s.AuthenticateProof(ctx, proof)), fitness.Unauthorized)
		equal(t, must(s.IssuerRevoked(ctx, athlete, clubIssuer)), true)
	}

	ok(t, s.RevokeGrant(ctx, athlete, must(s.AuthenticateProof(ctx, proof)).Grant.ID))
	staysRevoked()
	s.advance(account.LogRetention + day)
	ok(t, s.Prune(ctx))
	equal(t, s.count("grants"), 0)
	staysRevoked()
	refused(t, s.AllowIssuer(ctx, admin, id), fitness.NotFound)
	ok(t, s.AllowIssuer(ctx, athlete, id))
	ok(t, s.AllowIssuer(ctx, athlete, id))
	equal(t, s.count("grants"), 1)
	must(s.AuthenticateProof(ctx, proof))

	ok(t, s.SetDisabled(ctx, admin, athlete.ID, true))
	staysRevoked()
	ok(t, s.SetDisabled(ctx, admin, athlete.ID, false))
	staysRevoked()

	ok(t, s.AllowIssuer(ctx, athlete, id))
	ok(t, s.Unlink(ctx, athlete, id, nil))
	ok(t, s.linkProvider(athlete, proof))
	staysRevoked()
}

func TestBarringEndsTokensThatHadMadeNoGrantYet(t *testing.T) {
	s, admin, athlete := newClub(t)
	ctx, proof := t.Context(), proofOf("1", athlete.Email)
	ok(t, s.linkProvider(athlete, proof))
	ok(t, s.SetDisabled(ctx, admin, athlete.ID, true))
	ok(t, s.SetDisabled(ctx, admin, athlete.ID, false))
	refused(t, errOf(s.AuthenticateProof(ctx, proof)), fitness.Unauthorized)
	ok(t, s.AllowIssuer(ctx, athlete, must(s.Identities(ctx, athlete))[0].ID))
	equal(t, must(s.AuthenticateProof(ctx, proof)).User.ID, athlete.ID)
}
