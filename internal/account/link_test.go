package account_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/fitness"
)

func (s server) use(link string) error {
	return errOf2(s.UseLink(s.t.Context(), link, account.Join{Email: "chosen@example.com", Password: newPassword}, home))
}

func (s server) dead(link string) {
	s.t.Helper()
	refused(s.t, errOf(s.Link(s.t.Context(), link)), fitness.NotFound)
	refused(s.t, s.use(link), fitness.NotFound)
}

func TestSetupLink(t *testing.T) {
	s, ctx := newServer(t), t.Context()
	link, other := must(s.SetupLink(ctx)), must(s.SetupLink(ctx))
	equal(t, must(s.Link(ctx, link)).Kind, account.LinkSetup)
	badField(t, errOf2(s.UseLink(ctx, link, account.Join{Email: "admin", Password: password}, home)), "email")
	badField(t, errOf2(s.UseLink(ctx, link, account.Join{Email: "admin@example.com"}, home)), "password")

	_, token, err := s.UseLink(ctx, link, account.Join{Email: "Admin@example.com", Password: password, Timezone: "Europe/Oslo"}, home)
	ok(t, err)
	if admin := must(s.Session(ctx, token)).User; !admin.Admin || admin.Email != "admin@example.com" || admin.Timezone != "Europe/Oslo" {
		t.Errorf("got %+v", admin)
	}
	s.dead(link)
	s.dead(other)
	equal(t, must(s.SetupLink(ctx)), "")
}

func TestSetupLinkEndsWithTimeOrAnyUser(t *testing.T) {
	s := newServer(t)
	link := must(s.SetupLink(t.Context()))
	s.advance(account.SetupLifetime)
	s.dead(link)
	link = must(s.SetupLink(t.Context()))
	s.user("athlete@example.com")
	s.dead(link)
}

func TestLinksWorkOnceUnderConcurrency(t *testing.T) {
	s, ctx := newServer(t), t.Context()
	replicas := []server{s, s.replica()}
	race := func(links ...string) {
		t.Helper()
		codes := together(12, func(i int) error {
			join := account.Join{Email: fmt.Sprintf("admin%d@example.com", i), Password: password}
			return errOf2(replicas[i%2].UseLink(ctx, links[i%len(links)], join, home))
		})
		equal(t, codes, map[fitness.Code]int{"ok": 1, fitness.NotFound: 11})
	}
	race(must(s.SetupLink(ctx)), must(s.SetupLink(ctx)))
	admin := accounttest.Admin(t, s.Service, "admin@example.com")
	race(s.invite(admin, "athlete@example.com"))
	race(must(s.ResetLink(ctx, admin, admin.ID)))
	equal(t, s.count("users"), 3)
}

func TestInvitation(t *testing.T) {
	s, admin, _ := newClub(t)
	ctx := t.Context()
	first := s.invite(admin, "new@example.org")
	refused(t, s.try("new@example.org", password, home.IP), fitness.Unauthorized)

	again := must(s.Invite(ctx, admin, "NEW@example.org"))[0]
	equal(t, again.Verdict, account.Reinvited)
	s.dead(first)
	link := must(s.Link(ctx, again.Token))
	equal(t, must(s.Invitations(ctx, admin)), []account.Link{
		{ID: link.ID, Kind: account.LinkInvitation, Email: "new@example.org", CreatedAt: start, ExpiresAt: start.Add(7 * day)},
	})

	ok(t, s.use(again.Token))
	if user := must(s.UserByEmail(ctx, "new@example.org")); user.Admin || !user.Active() {
		t.Errorf("got %+v", user)
	}
	ok(t, s.try("new@example.org", newPassword, home.IP))
	s.dead(again.Token)

	late := s.invite(admin, "late@example.org")
	s.advance(account.InvitationLifetime)
	s.dead(late)
	equal(t, len(must(s.Invitations(ctx, admin))), 0)
}

func TestPastedList(t *testing.T) {
	s, admin, _ := newClub(t)
	var got []string
	for _, result := range must(s.Invite(t.Context(), admin, "a@example.com, B@Example.com;c@example.com\r\n\n"+
		`Club Secretary <d@example.com>, "Coach, Head" <e@example.com> <f@example.com>`+"\n"+
		"g@example.com h@example.com\tmailto:i@example.com, 'o'j@example.com'; k@example.com.\n"+
		"l@example.com <l@example.com>, a@example.com, athlete@example.com, first last@example.com, m.example.com, n@example,,")) {
		got = append(got, result.Email+" "+string(result.Verdict))
		equal(t, result.Token != "", result.Verdict == account.Invited)
	}
	equal(t, got, []string{
		"a@example.com invited", "b@example.com invited", "c@example.com invited", "d@example.com invited", "e@example.com invited",
		"f@example.com invited", "g@example.com invited", "h@example.com invited", "i@example.com invited", "o'j@example.com invited",
		"k@example.com invited", "l@example.com invited", "athlete@example.com already_user",
		"first last@example.com not_an_address", "m.example.com not_an_address", "n@example not_an_address",
	})
	equal(t, len(must(s.Invitations(t.Context(), admin))), 12)
	badField(t, errOf(s.Invite(t.Context(), admin, " ,\n")), "emails")
	badField(t, errOf(s.Invite(t.Context(), admin, strings.Repeat("a@example.com,", account.MaxInvitations+1))), "emails")
}

func TestInvitingDoesNotLetABarredUserBackIn(t *testing.T) {
	s, admin, athlete := newClub(t)
	ok(t, s.Disallow(t.Context(), admin, athlete.Email))
	equal(t, must(s.Invite(t.Context(), admin, athlete.Email)), []account.Invitation{{Email: athlete.Email, Verdict: account.AlreadyUser}})
	equal(t, must(s.UserByID(t.Context(), athlete.ID)).Active(), false)
}

func TestRevokeInvitation(t *testing.T) {
	s, admin, athlete := newClub(t)
	ctx := t.Context()
	ok(t, s.Allow(ctx, admin, "listed@example.com"))
	for _, email := range []string{"listed@example.com", "typo@example.com"} {
		token := s.invite(admin, email)
		id := must(s.Link(ctx, token)).ID
		ok(t, s.RevokeInvitation(ctx, admin, id))
		refused(t, s.RevokeInvitation(ctx, admin, id), fitness.NotFound)
		s.dead(token)
	}
	equal(t, s.entries(admin), []string{"admin@example.com 1", "athlete@example.com 1", "listed@example.com 0"})
	reset := must(s.Link(ctx, must(s.ResetLink(ctx, admin, athlete.ID))))
	refused(t, s.RevokeInvitation(ctx, admin, reset.ID), fitness.NotFound)
}

func TestInvitationEndsWhenItsAddressIsBarredOrAdded(t *testing.T) {
	s, admin, _ := newClub(t)
	link := s.invite(admin, "new@example.com")
	ok(t, s.Disallow(t.Context(), admin, "new@example.com"))
	ok(t, s.Allow(t.Context(), admin, "new@example.com"))
	s.dead(link)
	link = s.invite(admin, "new@example.com")
	s.user("new@example.com")
	s.dead(link)
}

func TestResetLink(t *testing.T) {
	s, admin, athlete := newClub(t)
	ctx := t.Context()
	first := must(s.ResetLinkByCommand(ctx, athlete.Email))
	link := must(s.ResetLink(ctx, admin, athlete.ID))
	s.dead(first)
	_, token := s.signIn(athlete)
	equal(t, must(s.Link(ctx, link)).Email, athlete.Email)

	ok(t, s.use(link))
	s.dead(link)
	refused(t, errOf(s.Session(ctx, token)), fitness.Unauthorized)
	refused(t, s.try(athlete.Email, password, home.IP), fitness.Unauthorized)
	ok(t, s.try(athlete.Email, newPassword, home.IP))
	equal(t, s.events(athlete), []account.EventKind{account.ResetLinkUsed, account.GrantsRevokedByReset, account.ResetLinkMade, account.ResetLinkMadeByCommand, account.CreatedByCommand})
	equal(t, must(s.Events(ctx, athlete, 0)).Items[2].Text, "The admin admin@example.com made a link that resets your password.")
	equal(t, s.events(admin), []account.EventKind{account.CreatedByCommand})

	link = must(s.ResetLink(ctx, admin, athlete.ID))
	s.advance(account.ResetLifetime)
	s.dead(link)
	refused(t, errOf(s.ResetLink(ctx, admin, 999)), fitness.NotFound)
	refused(t, errOf(s.ResetLinkByCommand(ctx, "nobody@example.com")), fitness.NotFound)
}

func TestAFormerAdminsLinksEnd(t *testing.T) {
	s, admin, _ := newClub(t)
	ctx := t.Context()
	former := accounttest.Admin(t, s.Service, "former@example.com")
	reset, invitation := must(s.ResetLink(ctx, former, admin.ID)), s.invite(former, "a@example.com")
	kept := s.invite(admin, "b@example.com")
	ok(t, s.SetAdmin(ctx, admin, former.ID, false))
	ok(t, s.SetAdmin(ctx, admin, former.ID, true))
	s.dead(reset)
	s.dead(invitation)
	ok(t, s.use(kept))
}
