package account_test

import (
	"errors"
	"fmt"
	"reflect"
	"testing"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/fitness"
)

// entries returns the allowlist as "ENTRY USERS".
func (s server) entries(admin account.User) (lines []string) {
	for _, e := range must(s.Allowlist(s.t.Context(), admin)) {
		lines = append(lines, fmt.Sprint(e.Entry, " ", e.Users))
	}
	return lines
}

func TestOnlyAdminsAdminister(t *testing.T) {
	s, admin, athlete := newClub(t)
	ctx := t.Context()
	// These values still say Admin, as those of a request in flight would.
	demoted, disabled, unlisted, removed := accounttest.Admin(t, s.Service, "a@example.com"), accounttest.Admin(t, s.Service, "b@example.com"),
		accounttest.Admin(t, s.Service, "c@example.com"), accounttest.Admin(t, s.Service, "d@example.com")
	ok(t, s.SetAdmin(ctx, admin, demoted.ID, false))
	ok(t, s.SetDisabled(ctx, admin, disabled.ID, true))
	ok(t, s.Disallow(ctx, admin, unlisted.Email))
	ok(t, s.RemoveMember(ctx, admin, removed.ID))
	invitation := must(s.Link(ctx, s.invite(admin, "new@example.com")))

	var calls map[string]error
	for _, actor := range []account.User{athlete, demoted, disabled, unlisted, removed, {Admin: true}} {
		calls = map[string]error{
			"AccessRequests":      errOf(s.AccessRequests(ctx, actor)),
			"AnswerAccessRequest": errOf(s.AnswerAccessRequest(ctx, actor, 1, true)),
			"Allow":               s.Allow(ctx, actor, "example.org"),
			"Allowlist":           errOf(s.Allowlist(ctx, actor)),
			"CoveredBy":           errOf2(s.CoveredBy(ctx, actor, athlete.Email)),
			"Disallow":            s.Disallow(ctx, actor, athlete.Email),
			"Invitations":         errOf(s.Invitations(ctx, actor)),
			"Invite":              errOf(s.Invite(ctx, actor, "e@example.com")),
			"Member":              errOf(s.Member(ctx, actor, athlete.ID)),
			"Members":             errOf(s.Members(ctx, actor)),
			"Actions":             errOf(s.Actions(ctx, actor, 0)),
			"CloseMember":         s.CloseMember(ctx, actor, athlete.ID),
			"NoteSettings":        s.NoteSettings(ctx, actor, "something"),
			"Oversight":           errOf(s.Oversight(ctx, actor)),
			"Readmit":             s.Readmit(ctx, actor, removed.ID),
			"RemoveMember":        s.RemoveMember(ctx, actor, athlete.ID),
			"ResetLink":           errOf(s.ResetLink(ctx, actor, admin.ID)),
			"RevokeInvitation":    s.RevokeInvitation(ctx, actor, invitation.ID),
			"SetAdmin":            s.SetAdmin(ctx, actor, athlete.ID, true),
			"SetDisabled":         s.SetDisabled(ctx, actor, disabled.ID, false),
			"SetPolicy":           s.SetPolicy(ctx, actor, account.Policy{DefaultQuota: 1, CallsPerMinute: 1}),
			"SetQuota":            s.SetQuota(ctx, actor, athlete.ID, account.Unlimited),
		}
		for name, err := range calls {
			if !fitness.Is(err, fitness.Forbidden) {
				t.Errorf("%s by %q: got %v", name, actor.Email, err)
			}
		}
	}

	// A method that takes a User is either above or about that user alone.
	own := map[string]bool{
		"Calls": true, "CallsPerDay": true, "CreateKey": true, "Events": true, "Grant": true, "Grants": true, "NoteByCommand": true,
		"Quota": true, "QuotaUnder": true, "RevokeGrant": true, "RevokeSignIn": true, "SaveSettings": true, "SignIns": true,
		"AllowIssuer": true, "Claims": true, "ConfirmClaim": true, "Identities": true, "Identity": true, "IssuerRevoked": true,
		"LinkProvider": true, "Unlink": true,
		"ApproveAgent": true, "ConnectedSince": true, "SetAccess": true, "CloseOwn": true,
	}
	for method := range reflect.TypeFor[*account.Service]().Methods() {
		if method.Type.NumIn() > 2 && method.Type.In(2) == reflect.TypeFor[account.User]() && !own[method.Name] && calls[method.Name] == nil {
			t.Errorf("%s is not classified", method.Name)
		}
	}
}

func TestAllowlistDomains(t *testing.T) {
	s, admin, athlete := newClub(t)
	ctx := t.Context()
	sub, alike := s.user("a@club.example.com"), s.user("a@notexample.com")
	key := s.key(athlete)
	for _, entry := range []string{"Example.com", "@example.com", " *@example.com "} {
		ok(t, s.Allow(ctx, admin, entry))
	}
	for _, user := range []account.User{athlete, sub, alike} {
		ok(t, s.Disallow(ctx, admin, user.Email))
		equal(t, must(s.UserByID(ctx, user.ID)).Active(), user.ID == athlete.ID)
	}
	must(s.Authenticate(ctx, key))
	equal(t, s.entries(admin), []string{"@example.com 2", "admin@example.com 1"})
	equal(t, must(s.Allowlist(ctx, admin))[0].CreatedAt, start)
	barred, kept, err := s.CoveredBy(ctx, admin, "@example.com")
	ok(t, err)
	equal(t, [][]string{barred, kept}, [][]string{{athlete.Email}, {admin.Email}})

	for _, entry := range []string{"", "@", "com", "*.example.com", "%.com", "https://example.com"} {
		badField(t, s.Allow(ctx, admin, entry), "entry")
	}
	refused(t, s.Disallow(ctx, admin, "example.org"), fitness.NotFound)
}

func TestBarringEndsCredentialsForGood(t *testing.T) {
	s, admin, _ := newClub(t)
	ctx := t.Context()
	_, adminToken := s.signIn(admin)
	adminKey := s.key(admin)
	enable := func(u account.User) error { return s.SetDisabled(ctx, admin, u.ID, false) }
	allow := func(u account.User) error { return s.Allow(ctx, admin, u.Email) }
	for name, way := range map[string]struct{ bar, admit func(account.User) error }{
		"disabled": {func(u account.User) error { return s.SetDisabled(ctx, admin, u.ID, true) }, enable},
		"address":  {func(u account.User) error { return s.Disallow(ctx, admin, u.Email) }, allow},
		"removed":  {func(u account.User) error { return s.RemoveMember(ctx, admin, u.ID) }, allow},
		"domain": {func(u account.User) error {
			ok(t, s.Allow(ctx, admin, "example.org"))
			ok(t, s.Disallow(ctx, admin, u.Email))
			return s.Disallow(ctx, admin, "example.org")
		}, allow},
		"sql": {func(u account.User) error {
			return errOf(s.db.Pool().ExecContext(ctx, "UPDATE users SET disabled = TRUE WHERE id = $1", u.ID))
		}, enable},
	} {
		t.Log(name)
		user := s.user(name + "@example.org")
		_, token := s.signIn(user)
		key, link := s.key(user), must(s.ResetLink(ctx, admin, user.ID))
		ended := func() {
			t.Helper()
			refused(t, errOf(s.Session(ctx, token)), fitness.Unauthorized)
			refused(t, errOf(s.Authenticate(ctx, key)), fitness.Unauthorized)
			s.dead(link)
		}
		ok(t, way.bar(user))
		ended()
		if must(s.UserByID(ctx, user.ID)).Disabled {
			refused(t, s.try(user.Email, password, home.IP), fitness.Forbidden)
		} else {
			session, _ := s.signIn(user)
			equal(t, session.User.Leaving(), true)
		}
		refused(t, errOf2(s.CreateKey(ctx, user, account.NewKey{Name: "Late", Access: account.PresetRead()})), fitness.Forbidden)
		refused(t, errOf(s.ResetLinkByCommand(ctx, user.Email)), fitness.Forbidden)

		ok(t, way.admit(user))
		ended()
		s.signIn(user)
		must(s.Authenticate(ctx, s.key(user)))
	}
	must(s.Session(ctx, adminToken))
	must(s.Authenticate(ctx, adminKey))
}

func TestNothingMadeDuringBarringSurvives(t *testing.T) {
	s, admin, athlete := newClub(t)
	ctx, other := t.Context(), s.replica()
	for range 5 {
		together(9, func(i int) error {
			switch {
			case i == 4:
				return other.SetDisabled(ctx, admin, athlete.ID, true)
			case i%2 == 0:
				return s.try(athlete.Email, password, fmt.Sprintf("192.0.2.%d", i))
			}
			return errOf2(s.CreateKey(ctx, athlete, account.NewKey{Name: "Racing", Access: account.PresetRead()}))
		})
		equal(t, len(must(s.Grants(ctx, athlete)))+len(must(s.SignIns(ctx, athlete))), 0)
		ok(t, s.SetDisabled(ctx, admin, athlete.ID, false))
	}
}

func TestLastAdminStays(t *testing.T) {
	s, admin, _ := newClub(t)
	ctx := t.Context()
	_, token := s.signIn(admin)
	// An admin who cannot get in does not count.
	ok(t, s.SetDisabled(ctx, admin, accounttest.Admin(t, s.Service, "disabled@example.com").ID, true))
	ok(t, s.Disallow(ctx, admin, accounttest.Admin(t, s.Service, "unlisted@example.org").Email))

	refused(t, s.RemoveMember(ctx, admin, admin.ID), fitness.Conflict)
	refused(t, s.CloseMember(ctx, admin, admin.ID), fitness.Conflict)
	refused(t, s.CloseOwn(ctx, admin), fitness.Conflict)
	refused(t, s.CloseByCommand(ctx, admin.ID), fitness.Conflict)
	refused(t, s.SetAdmin(ctx, admin, admin.ID, false), fitness.Conflict)
	refused(t, s.SetDisabled(ctx, admin, admin.ID, true), fitness.Conflict)
	refused(t, s.Disallow(ctx, admin, admin.Email), fitness.Conflict)
	ok(t, s.Allow(ctx, admin, "example.com"))
	ok(t, s.Disallow(ctx, admin, admin.Email))
	refused(t, s.Disallow(ctx, admin, "example.com"), fitness.Conflict)
	equal(t, must(s.Session(ctx, token)).User.Admin, true)
	equal(t, s.events(admin), []account.EventKind{account.CreatedByCommand})
}

func TestTwoAdminsCannotBothStepDown(t *testing.T) {
	s, ctx := newServer(t), t.Context()
	replicas := []server{s, s.replica()}
	ways := []func(server, account.User) error{
		func(s server, u account.User) error { return s.SetAdmin(ctx, u, u.ID, false) },
		func(s server, u account.User) error { return s.SetDisabled(ctx, u, u.ID, true) },
		func(s server, u account.User) error { return s.Disallow(ctx, u, u.Email) },
		func(s server, u account.User) error { return s.RemoveMember(ctx, u, u.ID) },
		func(s server, u account.User) error { return s.CloseOwn(ctx, u) },
	}
	admins := [2]account.User{accounttest.Admin(t, s.Service, "admin@example.com")}
	for round := range len(ways) * len(ways) {
		admins[1] = accounttest.Admin(t, s.Service, fmt.Sprintf("admin%d@example.com", round))
		chosen := [2]int{round / len(ways), round % len(ways)}
		codes := together(2, func(i int) error { return ways[chosen[i]](replicas[i], admins[i]) })
		if codes["ok"] != 1 || codes[fitness.Conflict] != 1 {
			t.Fatalf("ways %v: got %v", chosen, codes)
		}
		if errOf(s.Members(ctx, admins[0])) != nil {
			admins[0] = admins[1]
		}
	}
}

func TestDeletingAUser(t *testing.T) {
	s := newServer(t)
	ctx, admin := t.Context(), accounttest.Admin(t, s.Service, "admin@example.com")
	counts := func() map[string]int {
		rows := make(map[string]int)
		for _, table := range []string{"users", "allowlist", "links", "sign_ins", "known_networks", "grants", "usage_days", "calls", "account_events"} {
			rows[table] = s.count(table)
		}
		return rows
	}
	before := counts()
	athlete := s.user("athlete@example.com")
	s.signIn(athlete)
	must(s.ResetLink(ctx, admin, athlete.ID))
	caller := s.caller(athlete)
	ok(t, s.Spend(ctx, caller))
	ok(t, s.Record(ctx, caller, account.Call{Tool: "get_activity", Outcome: account.OutcomeOK}))

	accounttest.Delete(t, s.Service, athlete.ID)
	equal(t, counts(), before)
	refused(t, s.CloseMember(ctx, admin, athlete.ID), fitness.NotFound)
	if again := s.user(athlete.Email); again.ID <= athlete.ID {
		t.Errorf("id %d was reused", again.ID)
	}
}

func TestDeletingABusyUser(t *testing.T) {
	s, admin, athlete := newClub(t)
	ctx, other := t.Context(), s.replica()
	staying := s.caller(athlete)
	call := account.Call{Tool: "get_activity", Outcome: account.OutcomeOK}
	for round := range 5 {
		leaving := s.caller(s.user("leaving@example.com"))
		ok(t, s.Spend(ctx, leaving))
		codes := together(21, func(i int) error {
			if i == 10 {
				return errors.Join(other.CloseMember(ctx, admin, leaving.User.ID), other.Erase(ctx, leaving.User.ID, accounttest.NoVendors))
			}
			_, _ = s.Spend(ctx, leaving), s.Record(ctx, leaving, call) // Either may be too late.
			return s.Spend(ctx, staying)
		})
		equal(t, codes, map[fitness.Code]int{"ok": 21})
		equal(t, s.used(staying), 20*(round+1))
	}
}

func TestAdminActionsShowInTheUsersLog(t *testing.T) {
	s, admin, athlete := newClub(t)
	ctx := t.Context()
	ok(t, s.SetQuota(ctx, admin, athlete.ID, account.Unlimited))
	ok(t, s.SetDisabled(ctx, admin, athlete.ID, true))
	ok(t, s.SetDisabled(ctx, admin, athlete.ID, false))
	ok(t, s.SetAdmin(ctx, admin, athlete.ID, false)) // No change, no event.
	ok(t, s.SetAdmin(ctx, admin, athlete.ID, true))
	ok(t, s.CloseMember(ctx, athlete, admin.ID))
	equal(t, s.events(athlete), []account.EventKind{
		account.RoleGiven, account.AccountEnabled, account.AccountDisabled, account.QuotaChanged, account.CreatedByCommand,
	})
	equal(t, must(s.Events(ctx, athlete, 0)).Items[3].Text, "An admin set your daily quota to unlimited.")
}

func TestPolicy(t *testing.T) {
	s, admin, _ := newClub(t)
	ctx := t.Context()
	badField(t, s.SetPolicy(ctx, admin, account.Policy{CallsPerMinute: 1}), "default_quota")
	badField(t, s.SetPolicy(ctx, admin, account.Policy{DefaultQuota: 1}), "calls_per_minute")
	equal(t, must(s.Policy(ctx)), account.Policy{DefaultQuota: 1000, CallsPerMinute: 300})
	want := account.Policy{RawOff: true, DefaultQuota: account.MaxDailyQuota, CallsPerMinute: account.MaxCallsPerMinute}
	ok(t, s.SetPolicy(ctx, admin, want))
	equal(t, must(s.replica().Policy(ctx)), want)
}

func TestTakingADomainOffBarsWhoCameInUnderIt(t *testing.T) {
	s, admin, _ := newClub(t)
	ctx := t.Context()
	ok(t, s.Allow(ctx, admin, "example.org"))
	invited, _, err := s.UseLink(ctx, s.invite(admin, "invited@example.org"), account.Join{Password: password}, home)
	ok(t, err)
	users := []account.User{invited.User, s.user("added@example.org"), s.welcome(proofOf("1", "social@example.org"))}
	open := s.invite(admin, "late@example.org")
	ok(t, s.Disallow(ctx, admin, "example.org"))
	for _, user := range users {
		equal(t, []bool{user.Active(), must(s.UserByID(ctx, user.ID)).Active()}, []bool{true, false})
	}
	refused(t, errOf(s.Link(ctx, open)), fitness.NotFound)
}
