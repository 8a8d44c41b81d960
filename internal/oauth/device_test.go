package oauth_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/oauth"
)

func (s *server) poll(client string, codes oauth.DeviceCodes) (oauth.Tokens, error) {
	return s.Token(s.t.Context(), s.request(client, "grant_type", string(oauth.GrantDevice), "device_code", codes.DeviceCode))
}

func isWrongCode(code oauth.ErrorCode) bool { return strings.HasPrefix(string(code), "user_code: ") }

func TestDeviceFlow(t *testing.T) {
	s := newServer(t)
	client := s.register()
	codes := must(s.replica().StartDevice(t.Context(), s.request(client)))
	equal(t, regexp.MustCompile(`^[B-DF-HJ-NP-TV-XZ]{4}-[B-DF-HJ-NP-TV-XZ]{4}$`).MatchString(codes.UserCode), true, codes.UserCode)
	equal(t, codes.FilledPage, issuer+"/device?user_code="+codes.UserCode)
	for i, step := range []struct {
		wait time.Duration
		want oauth.ErrorCode
	}{{0, oauth.AuthorizationPending}, {5, oauth.AuthorizationPending}, {2, oauth.SlowDown}, {5, oauth.SlowDown}, {15, oauth.AuthorizationPending}} {
		s.advance(step.wait * time.Second)
		equal(t, outcome(s.poll(client, codes)), step.want, i)
	}

	device := must(s.FindDevice(t.Context(), s.peer, s.user, " "+strings.ToLower(strings.Replace(codes.UserCode, "-", " ", 1))))
	must(s.AllowDevice(t.Context(), s.user, device, account.PresetCoach()))
	other := accounttest.User(t, s.accounts, "other@example.com")
	equal(t, isWrongCode(outcome(s.AllowDevice(t.Context(), other, device, account.PresetRead()))), true, "it is decided once")
	equal(t, len(must(s.accounts.Grants(t.Context(), other))), 0)

	equal(t, outcome(s.poll(s.register(), codes)), oauth.InvalidGrant)
	tokens := must(s.poll(client, codes))
	equal(t, tokens.Scope, "mcp core core:write coach coach:write")
	equal(t, outcome(s.poll(client, codes)), oauth.InvalidGrant)
	equal(t, s.works(tokens) && s.works(must(s.refresh(client, tokens))), true)
}

func TestADeniedOrExpiredDeviceGetsNothing(t *testing.T) {
	s := newServer(t)
	client := s.register()
	denied, late := must(s.StartDevice(t.Context(), s.request(client))), must(s.StartDevice(t.Context(), s.request(client)))
	ok(t, s.DenyDevice(t.Context(), must(s.FindDevice(t.Context(), s.peer, s.user, denied.UserCode))))
	equal(t, outcome(s.poll(client, denied)), oauth.AccessDenied)
	equal(t, isWrongCode(outcome(s.FindDevice(t.Context(), s.peer, s.user, denied.UserCode))), true)
	s.advance(oauth.CodeLife)
	equal(t, outcome(s.poll(client, late)), oauth.ExpiredToken)
	equal(t, isWrongCode(outcome(s.FindDevice(t.Context(), s.peer, s.user, late.UserCode))), true)
	equal(t, outcome(s.StartDevice(t.Context(), s.request(client, "resource", "https://other.example.com/mcp"))), oauth.InvalidTarget)
}

func TestGuessesAndDeviceCodesAreLimited(t *testing.T) {
	s := newServer(t)
	client := s.register()
	var codes oauth.DeviceCodes
	for range oauth.DeviceStartsPerHour {
		codes = must(s.StartDevice(t.Context(), s.request(client)))
	}
	equal(t, outcome(s.StartDevice(t.Context(), s.request(client))), limited)

	for range oauth.WrongUserCodes {
		equal(t, outcome(s.FindDevice(t.Context(), s.peer, s.user, codes.UserCode)), accepted, "a right code neither counts nor resets the count")
		equal(t, isWrongCode(outcome(s.FindDevice(t.Context(), s.peer, s.user, "AAAA-AAAA"))), true)
	}
	equal(t, outcome(s.FindDevice(t.Context(), s.peer, s.user, codes.UserCode)), limited)
	equal(t, outcome(s.FindDevice(t.Context(), s.peer, accounttest.User(t, s.accounts, "other@example.com"), codes.UserCode)), accepted)
}
