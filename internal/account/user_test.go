package account_test

import (
	"strings"
	"testing"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
)

func TestAddUser(t *testing.T) {
	s, ctx := newServer(t), t.Context()
	added, link, err := s.AddUser(ctx, account.NewUser{Email: " Athlete@Example.COM ", Timezone: "Asia/Kolkata", Admin: true, DailyQuota: 5, Password: password})
	ok(t, err)
	equal(t, link, "")
	for _, u := range []account.User{added, must(s.UserByEmail(ctx, "ATHLETE@example.com"))} {
		if u.Email != "athlete@example.com" || !u.Admin || !u.Active() || !u.HasPassword || u.DailyQuota != 5 || u.Units != account.Metric || !u.CreatedAt.Equal(start) {
			t.Errorf("got %+v", u)
		}
		equal(t, start.In(u.Zone()).Format("15:04"), "17:30")
		if u.Zone() != added.Zone() {
			t.Error("the zone was loaded again")
		}
	}
	refused(t, errOf2(s.AddUser(ctx, account.NewUser{Email: "athlete@EXAMPLE.com"})), fitness.Conflict)
	refused(t, errOf(s.UserByEmail(ctx, "other@example.com")), fitness.NotFound)
}

func TestUserWithoutAPasswordNeedsTheLink(t *testing.T) {
	s, ctx := newServer(t), t.Context()
	user, link, err := s.AddUser(ctx, account.NewUser{Email: "athlete@example.com", Timezone: "Europe/Paris"})
	ok(t, err)
	equal(t, user.HasPassword, false)
	refused(t, errOf2(s.SignIn(ctx, user.Email, "", home)), fitness.Unauthorized)

	s.advance(account.InvitationLifetime - 1000)
	session, _, err := s.UseLink(ctx, link, account.Join{Password: password, Timezone: "Asia/Tokyo"}, home)
	ok(t, err)
	equal(t, session.User.Timezone, "Europe/Paris")
	s.signIn(user)
}

func TestBadNewUsers(t *testing.T) {
	s := newServer(t)
	for _, email := range []string{
		"", "athlete", "athlete@", "@example.com", "a@example", "a@b@example.com", "a b@example.com", "a..b@example.com", "a@example..com",
		"A <a@example.com>", "a@example.com\nb@example.com", "a\x00@example.com", "\u212aim@example.com", strings.Repeat("a", 250) + "@example.com",
	} {
		badField(t, errOf2(s.AddUser(t.Context(), account.NewUser{Email: email})), "email")
	}
	for _, weak := range []string{"123456789", "ééééééééé", strings.Repeat("x", account.MaxPassword+1), "Athlete@example.com"} {
		badField(t, errOf2(s.AddUser(t.Context(), account.NewUser{Email: "athlete@example.com", Password: weak})), "password")
	}
	badField(t, errOf2(s.AddUser(t.Context(), account.NewUser{Email: "athlete@example.com", Timezone: "Local"})), "timezone")
	badField(t, errOf2(s.AddUser(t.Context(), account.NewUser{Email: "athlete@example.com", DailyQuota: -5})), "quota")
	equal(t, s.count("users")+s.count("allowlist"), 0)
}

func TestSettings(t *testing.T) {
	s, admin, athlete := newClub(t)
	for _, zone := range []string{"UTC", "Etc/GMT+5", "America/Argentina/Buenos_Aires", "America/Port-au-Prince"} {
		saved := must(s.SaveSettings(t.Context(), athlete, account.Settings{Timezone: zone, Units: account.Imperial}))
		equal(t, saved.Zone().String(), zone)
		equal(t, saved.Units, account.Imperial)
	}
	for _, zone := range []string{"", "Local", "localtime", "right/UTC", "Europe", "Mars/Olympus", "../etc/passwd", "+02:00"} {
		badField(t, errOf(s.SaveSettings(t.Context(), athlete, account.Settings{Timezone: zone, Units: account.Metric})), "timezone")
	}
	badField(t, errOf(s.SaveSettings(t.Context(), athlete, account.Settings{Timezone: "UTC", Units: "furlongs"})), "units")
	equal(t, must(s.UserByID(t.Context(), athlete.ID)).Timezone, "America/Port-au-Prince")
	equal(t, must(s.UserByID(t.Context(), admin.ID)).Timezone, "UTC")
	equal(t, account.User{}.Zone().String(), "UTC")
	equal(t, account.User{Timezone: "Asia/Tokyo"}.Zone().String(), "Asia/Tokyo")
}
