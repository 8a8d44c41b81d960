package account_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/fitness"
)

const notice = account.NoticeDays * day

func (s server) exec(statement string, args ...any) {
	s.t.Helper()
	ok(s.t, errOf(s.db.Pool().ExecContext(s.t.Context(), statement, args...)))
}

// outlives reports whether an account is still there after a wait and the job.
func (s server) outlives(user account.User, wait time.Duration) bool {
	s.t.Helper()
	s.advance(wait)
	ok(s.t, s.EraseDue(s.t.Context(), accounttest.NoVendors))
	return errOf(s.UserByID(s.t.Context(), user.ID)) == nil
}

func TestWhoIsDeletedAfterTheNotice(t *testing.T) {
	s, admin, athlete := newClub(t)
	ctx := t.Context()
	type step func(account.User) error
	domain := func(u account.User) string { return fmt.Sprintf("club%d.example.org", u.ID) }
	var (
		remove      step = func(u account.User) error { return s.RemoveMember(ctx, admin, u.ID) }
		readmit     step = func(u account.User) error { return s.Readmit(ctx, admin, u.ID) }
		disable     step = func(u account.User) error { return s.SetDisabled(ctx, admin, u.ID, true) }
		enable      step = func(u account.User) error { return s.SetDisabled(ctx, admin, u.ID, false) }
		list        step = func(u account.User) error { return s.Allow(ctx, admin, u.Email) }
		unlist      step = func(u account.User) error { return s.Disallow(ctx, admin, u.Email) }
		listClub    step = func(u account.User) error { return s.Allow(ctx, admin, domain(u)) }
		unlistClub  step = func(u account.User) error { return s.Disallow(ctx, admin, domain(u)) }
		signIn      step = func(u account.User) error { return s.try(u.Email, password, home.IP) }
		otherBarred step = func(account.User) error { return s.Disallow(ctx, admin, athlete.Email) }
		longOffList step = func(u account.User) error { s.exec("DELETE FROM allowlist WHERE entry = $1", u.Email); return nil }
	)
	cases := []struct {
		name    string
		steps   []step
		deleted bool
	}{
		{"removed", []step{remove}, true},
		{"removed within a listed domain", []step{listClub, remove}, true},
		{"removed, and then their domain listed", []step{remove, listClub}, true},
		{"removed while disabled", []step{disable, remove, signIn}, true},
		{"removed and let back in", []step{remove, readmit}, false},
		{"removed and listed again", []step{remove, list}, false},
		{"removed and then disabled", []step{remove, disable}, false},
		{"address taken off", []step{unlist}, true},
		{"address taken off, domain still listed", []step{listClub, unlist}, false},
		{"domain taken off", []step{listClub, unlist, unlistClub}, true},
		{"address taken off, then domain listed", []step{unlist, listClub}, false},
		{"disabled", []step{disable}, false},
		{"taken off while disabled", []step{disable, unlist}, false},
		{"taken off while disabled, then enabled", []step{disable, unlist, enable}, false},
		{"off the list when someone else was taken off", []step{longOffList, otherBarred}, false},
		{"off the list, and never told", []step{longOffList}, false},
		{"off the list, and signed in since", []step{longOffList, signIn}, true},
		{"off the list, and removed since", []step{longOffList, remove}, true},
	}
	users := make([]account.User, len(cases))
	for i, c := range cases {
		users[i] = s.user(fmt.Sprintf("athlete@club%d.example.org", i+3)) // as domain has it
		for _, step := range c.steps {
			ok(t, step(users[i]))
		}
	}
	s.outlives(admin, notice-time.Second)
	equal(t, s.count("users"), len(cases)+2)
	s.outlives(admin, time.Second)
	for i, c := range cases {
		if s.outlives(users[i], 0) == c.deleted {
			t.Errorf("%s: deleted is %t", c.name, !c.deleted)
		}
	}
}

func TestTheNoticeOfSomeoneLongOffTheListStartsWhenTheySeeIt(t *testing.T) {
	s, _, athlete := newClub(t)
	_, oldToken := s.signIn(athlete)
	s.exec("DELETE FROM allowlist WHERE entry = $1", athlete.Email)
	refused(t, errOf(s.Session(t.Context(), oldToken)), fitness.Unauthorized)
	equal(t, s.outlives(athlete, 400*day), true)

	session, _ := s.signIn(athlete)
	equal(t, *session.User.DeleteAt, start.Add(400*day+notice))
	equal(t, s.outlives(athlete, notice-time.Second), true)
	s.signIn(athlete) // It does not start the days again.
	equal(t, s.outlives(athlete, time.Second), false)
}

func TestErasingCommitsInStepsAndGoesOnAfterAFailure(t *testing.T) {
	s, _, athlete := newClub(t)
	ctx, caller := t.Context(), s.caller(athlete)
	ok(t, s.linkProvider(athlete, proofOf("1", athlete.Email)))
	s.exec(`INSERT INTO calls (user_id, grant_id, at, tool, duration_ns, outcome)
		WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1200)
		SELECT user_id, id, created_at, 'tool', i, 'ok' FROM n, grants WHERE id = $1 ORDER BY i`, caller.Grant.ID)
	// The last call cannot be deleted while this row points to it.
	s.exec("CREATE TABLE pin (call_id BIGINT REFERENCES calls (id))")
	s.exec("INSERT INTO pin SELECT max(id) FROM calls")

	ok(t, s.CloseOwn(ctx, athlete))
	lost := errors.New("the database is gone")
	if err := s.Erase(ctx, athlete.ID, func(context.Context, fitness.UserID) error { return lost }); !errors.Is(err, lost) || s.count("calls") != 1200 {
		t.Errorf("it must not go on without having told the vendors: %v", err)
	}
	if err := s.Erase(ctx, athlete.ID, accounttest.NoVendors); err == nil || s.count("calls") > 500 {
		t.Errorf("%d calls are left, with %v", s.count("calls"), err)
	}
	// Half erased, the account is already gone for everyone.
	refused(t, errOf(s.UserByID(ctx, athlete.ID)), fitness.NotFound)
	again := s.user(athlete.Email)
	ok(t, s.linkProvider(again, proofOf("1", athlete.Email)))

	s.exec("DROP TABLE pin")
	ok(t, s.replica().EraseDue(ctx, accounttest.NoVendors))
	equal(t, []int{s.count("calls"), s.count("users"), s.count("leases")}, []int{0, 2, 0})
	s.signIn(again)

	// An account that is not closed is never erased.
	ok(t, s.Erase(ctx, again.ID, accounttest.NoVendors))
	s.signIn(again)
}

// The job comes every minute, and shares its few workers with the sweeps that start syncs.
func TestOneJobErasesAllAndOneFailureHoldsUpNoOther(t *testing.T) {
	s, _, athlete := newClub(t)
	ctx := t.Context()
	for _, user := range []account.User{athlete, s.user("second@example.com"), s.user("third@example.com")} {
		ok(t, s.CloseOwn(ctx, user))
	}
	lost := errors.New("the database is gone")
	err := s.EraseDue(ctx, func(_ context.Context, id fitness.UserID) error {
		if id != athlete.ID {
			return nil
		}
		ok(t, s.replica().EraseDue(ctx, func(context.Context, fitness.UserID) error { return errors.New("a second job is erasing too") }))
		return lost
	})
	if closed, _ := s.Closed(ctx); !errors.Is(err, lost) || len(closed) != 1 || closed[0] != athlete.ID {
		t.Errorf("%v are left, with %v", closed, err)
	}
}
