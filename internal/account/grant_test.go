package account_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/secret"
)

type toolsets = []account.Toolset

func TestKeyLifeCycle(t *testing.T) {
	s, _, athlete := newClub(t)
	ctx, expiry := t.Context(), s.now().Add(time.Hour)
	grant, key, err := s.CreateKey(ctx, athlete, account.NewKey{
		Name: " Laptop\n agent ", ExpiresAt: &expiry, ByCommand: true,
		Access: account.Access{Toolsets: toolsets{account.Coach, account.Core, account.Coach}, Write: toolsets{account.Coach}, Location: true},
	})
	ok(t, err)
	want := account.Grant{
		ID: grant.ID, Kind: account.KeyGrant, Name: "Laptop agent", Hint: "msk_" + key[4:8], CreatedAt: start, ExpiresAt: &expiry,
		Access: account.Access{Toolsets: toolsets{account.Core, account.Coach}, Write: toolsets{account.Coach}, Location: true},
	}
	equal(t, grant, want)
	equal(t, must(s.Grants(ctx, athlete)), []account.Grant{want})
	equal(t, must(s.Events(ctx, athlete, 0)).Items[0].Text, "The operator created the key “Laptop agent” by command.")

	for _, step := range []struct{ wait, lastUse time.Duration }{{0, 0}, {59 * time.Second, 0}, {time.Second, time.Minute}} {
		s.advance(step.wait)
		want.LastUsedAt = new(start.Add(step.lastUse))
		caller := must(s.Authenticate(ctx, key))
		equal(t, caller.User.ID, athlete.ID)
		equal(t, caller.Grant, want)
		equal(t, must(s.Grant(ctx, athlete, grant.ID)), want)
	}
	s.advance(59 * time.Minute)
	refused(t, errOf(s.Authenticate(ctx, key)), fitness.Unauthorized)
}

func TestBadCredentials(t *testing.T) {
	s, _, athlete := newClub(t)
	key := s.key(athlete)
	_, token := s.signIn(athlete)
	for _, bearer := range []string{"", "msk_", key[:len(key)-1], key + "a", key + "\x00", strings.ToUpper(key), secret.Hash(key), token, strings.Repeat(key, 100)} {
		refused(t, errOf(s.Authenticate(t.Context(), bearer)), fitness.Unauthorized)
	}
	// A database that is down must not make an agent throw its key away.
	ok(t, s.db.Close())
	refused(t, errOf(s.Authenticate(t.Context(), key)), fitness.Internal)
	refused(t, errOf(s.Session(t.Context(), token)), fitness.Internal)
}

func TestRevokeGrant(t *testing.T) {
	s, admin, athlete := newClub(t)
	ctx, key := t.Context(), s.key(athlete)
	id := must(s.Authenticate(ctx, key)).Grant.ID
	refused(t, errOf(s.Grant(ctx, admin, id)), fitness.NotFound)
	refused(t, s.RevokeGrant(ctx, admin, id), fitness.NotFound)
	equal(t, len(must(s.Grants(ctx, admin))), 0)
	must(s.Authenticate(ctx, key))

	ok(t, s.replica().RevokeGrant(ctx, athlete, id))
	refused(t, errOf(s.Authenticate(ctx, key)), fitness.Unauthorized)
	refused(t, s.RevokeGrant(ctx, athlete, id), fitness.NotFound)
	equal(t, len(must(s.Grants(ctx, athlete))), 0)
	equal(t, s.events(athlete), []account.EventKind{account.KeyRevoked, account.KeyCreated, account.CreatedByCommand})
}

func TestBadNewKeys(t *testing.T) {
	s, _, athlete := newClub(t)
	read := account.PresetRead()
	for _, c := range []struct {
		key   account.NewKey
		field string
	}{
		{account.NewKey{Name: " ", Access: read}, "name"},
		{account.NewKey{Name: strings.Repeat("é", account.MaxKeyName+1), Access: read}, "name"},
		{account.NewKey{Name: "Agent", Access: account.Access{Location: true}}, "toolsets"},
		{account.NewKey{Name: "Agent", Access: account.Access{Toolsets: toolsets{"core,coach"}}}, "toolsets"},
		{account.NewKey{Name: "Agent", Access: account.Access{Toolsets: read.Toolsets, Write: toolsets{account.Coach}}}, "write"},
		{account.NewKey{Name: "Agent", Access: read, ExpiresAt: &start}, "expires"},
		{account.NewKey{Name: "Agent", Access: read, ExpiresAt: new(start.AddDate(9000, 0, 0))}, "expires"},
	} {
		badField(t, errOf2(s.CreateKey(t.Context(), athlete, c.key)), c.field)
	}
	equal(t, s.count("grants"), 0)
}

func TestKeyCap(t *testing.T) {
	s, admin, athlete := newClub(t)
	create := func(i int) error {
		return errOf2(s.CreateKey(t.Context(), athlete, account.NewKey{Name: fmt.Sprint(i), Access: account.PresetRead(), ExpiresAt: new(s.now().Add(day))}))
	}
	equal(t, together(account.MaxKeys+5, create), map[fitness.Code]int{"ok": account.MaxKeys, fitness.Conflict: 5})
	s.key(admin)
	ok(t, s.RevokeGrant(t.Context(), athlete, must(s.Grants(t.Context(), athlete))[0].ID))
	equal(t, together(2, create), map[fitness.Code]int{"ok": 1, fitness.Conflict: 1})
	s.advance(day)
	ok(t, create(0))
}

func TestAccess(t *testing.T) {
	s, _, athlete := newClub(t)
	granted := func(access account.Access) (text string) {
		access = accounttest.Caller(t, s.Service, athlete, access).Grant.Access
		for _, toolset := range account.Toolsets() {
			if access.Writes(toolset) {
				text += string(toolset) + ":write "
			} else if access.Reads(toolset) {
				text += string(toolset) + " "
			}
		}
		return text + fmt.Sprint(access.Location, access.Raw, access.Upload, access.Compact)
	}
	equal(t, granted(account.PresetRead()), "core false false false false")
	equal(t, granted(account.PresetCoach()), "core:write coach:write false false false false")
	equal(t, granted(account.PresetEverything()), "core:write withings:write tymewear:write strength:write coach:write true true true true")
	equal(t, granted(account.Access{Toolsets: toolsets{account.Core, account.Strength}, Write: toolsets{account.Strength}, Raw: true}), "core strength:write false true false false")
	equal(t, granted(account.Access{Upload: true, Location: true, Raw: true, Compact: true}), "false false true false")

	equal(t, must(account.ParseToolsets("Coach, core,,coach")), toolsets{account.Core, account.Coach})
	equal(t, len(must(account.ParseToolsets(""))), 0)
	badField(t, errOf(account.ParseToolsets("core,garmin")), "toolsets")
}

func TestOffSwitches(t *testing.T) {
	s, admin, athlete := newClub(t)
	ctx := t.Context()
	key := accounttest.Key(t, s.Service, athlete, account.PresetEverything())
	for _, off := range []struct{ write, raw bool }{{true, false}, {false, true}, {true, true}, {false, false}} {
		ok(t, s.SetPolicy(ctx, admin, account.Policy{WriteOff: off.write, RawOff: off.raw, DefaultQuota: 1, CallsPerMinute: 1}))
		want := account.PresetEverything()
		equal(t, must(s.Grants(ctx, athlete))[0].Access, want)
		if want.Raw = !off.raw; off.write {
			want.Write = nil
		}
		equal(t, must(s.Authenticate(ctx, key)).Grant.Access, want)
	}
}

func TestSecretsAreStoredHashed(t *testing.T) {
	s, admin, athlete := newClub(t)
	_, token := s.signIn(athlete)
	s.guess(1, "typed-a-password@example.com", home.IP)
	secrets := []string{password, token, home.IP, "typed-a-password", s.key(athlete), s.invite(admin, "new@example.com"), must(s.ResetLink(t.Context(), admin, athlete.ID))}

	var dump strings.Builder
	for _, table := range []string{"users", "links", "sign_ins", "counters", "known_networks", "grants", "account_events"} {
		rows, err := s.db.Pool().QueryContext(t.Context(), "SELECT * FROM "+table)
		ok(t, err)
		for rows.Next() {
			cells := make([]any, len(must(rows.Columns())))
			for i := range cells {
				cells[i] = new([]byte)
			}
			ok(t, rows.Scan(cells...))
			for _, cell := range cells {
				dump.Write(*cell.(*[]byte))
			}
		}
		ok(t, rows.Err())
	}
	if !strings.Contains(dump.String(), secret.Hash(token)) {
		t.Error("the dump lacks the sign-in")
	}
	for _, text := range secrets {
		if strings.Contains(dump.String(), text) {
			t.Errorf("%q is in the database", text)
		}
	}
}
