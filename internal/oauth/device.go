package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
)

const (
	// userCodeLetters spell no words and look like no digits. Eight give 34 bits.
	userCodeLetters = "BCDFGHJKLMNPQRSTVWXZ"
	userCodeLength  = 8
	// pollSeconds is the first interval, and what each slow_down adds to it.
	pollSeconds = 5
	// pollSlack spares a client on a steady timer whose last request was delayed.
	pollSlack = time.Second
)

// DeviceCodes starts the device flow (RFC 8628).
type DeviceCodes struct {
	DeviceCode string `json:"device_code"`
	UserCode   string `json:"user_code"`
	Page       string `json:"verification_uri"`
	// FilledPage has the user code in it.
	FilledPage string `json:"verification_uri_complete"`
	// Both are in seconds.
	ExpiresIn int `json:"expires_in"`
	Interval  int `json:"interval"`
}

// StartDevice gives a client a code for its user to enter. The client must have
// declared the flow, or anyone could start one in a well-known client's name.
func (s *Service) StartDevice(ctx context.Context, r Request) (DeviceCodes, error) {
	c, err := s.authenticate(ctx, r)
	if err != nil {
		return DeviceCodes{}, err
	}
	if !c.may(GrantDevice) {
		return DeviceCodes{}, refusal(UnauthorizedClient, "Register with %s among the grant_types to use the device flow.", GrantDevice)
	}
	if err := checkResource(r.Issuer, r.Form); err != nil {
		return DeviceCodes{}, err
	}
	if err := s.spend(ctx, limit{"device codes", r.Client.Network(), DeviceStartsPerHour, time.Hour}); err != nil {
		return DeviceCodes{}, err
	}
	for {
		deviceCode, userCode, page := secret.NewToken(""), newUserCode(), r.Issuer+DevicePagePath
		err := s.db.CreateOAuthDevice(ctx, store.OAuthDevice{
			Hash: secret.Hash(deviceCode), UserCodeHash: secret.Hash(userCode), ClientID: c.id, IntervalSeconds: pollSeconds, ExpiresAt: s.now().Add(CodeLife),
		})
		if !fitness.Is(err, fitness.Conflict) {
			return DeviceCodes{
				DeviceCode: deviceCode, UserCode: userCode, Page: page, FilledPage: page + "?user_code=" + userCode,
				ExpiresIn: wholeSeconds(CodeLife), Interval: pollSeconds,
			}, err
		}
	}
}

func newUserCode() string {
	var letters string
	for len(letters) < userCodeLength {
		letters += strings.Map(func(r rune) rune {
			if strings.ContainsRune(userCodeLetters, r) {
				return r
			}
			return -1
		}, rand.Text())
	}
	return spellUserCode(letters[:userCodeLength])
}

// spellUserCode writes a code like "BCDF-GHJK", however it was typed.
func spellUserCode(typed string) string {
	letters := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToUpper(r)
		}
		return -1
	}, typed)
	if len(letters) != userCodeLength {
		return letters
	}
	return letters[:userCodeLength/2] + "-" + letters[userCodeLength/2:]
}

// Device is a request of the device flow that waits for a user.
type Device struct {
	Agent    Agent
	UserCode string

	clientID string
}

// FindDevice returns the request with the code that a user typed. A wrong code
// is a field error of "user_code", and too many are an *account.LimitError.
func (s *Service) FindDevice(ctx context.Context, peer Peer, user account.User, typed string) (Device, error) {
	// Counted first and taken back if right, so that parallel guesses cannot pass the limit.
	guesses := limit{"wrong codes", fmt.Sprint(user.ID), WrongUserCodes, guessWindow}
	if err := s.spendFor(ctx, user.ID, guesses); err != nil {
		return Device{}, err
	}
	code := spellUserCode(typed)
	row, err := s.db.UndecidedOAuthDevice(ctx, secret.Hash(code), s.now())
	if err != nil {
		return Device{}, missingAs(err, wrongUserCode())
	}
	if err := s.db.LowerCounter(ctx, guesses.subject()); err != nil {
		return Device{}, err
	}
	c, err := s.findClient(ctx, peer, row.ClientID)
	return Device{Agent: c.agent(), UserCode: code, clientID: c.id}, err
}

func wrongUserCode() error {
	return fitness.FieldErrorf("user_code", "That code is wrong, used or expired. Check it, or have the agent show a new one.")
}

// AllowDevice grants access, which the client collects at its next poll. Its
// field errors are those of FindDevice and account.Access.Validate.
func (s *Service) AllowDevice(ctx context.Context, user account.User, d Device, access account.Access) (account.Grant, error) {
	now := s.now()
	agent := account.NewAgent{ClientID: d.clientID, Name: d.Agent.Name, Where: "a device code", Access: access, CollectBy: now.Add(CodeLife)}
	return s.accounts.ApproveAgent(ctx, user, agent, func(tx *store.Store, grant int64) error {
		return missingAs(tx.DecideOAuthDevice(ctx, secret.Hash(d.UserCode), &grant, now), wrongUserCode())
	})
}

// DenyDevice refuses a request for good.
func (s *Service) DenyDevice(ctx context.Context, d Device) error {
	return missingAs(s.db.DecideOAuthDevice(ctx, secret.Hash(d.UserCode), nil, s.now()), wrongUserCode())
}

func (s *Service) pollDevice(ctx context.Context, c client, deviceCode string) (Tokens, error) {
	d, err := s.db.OAuthDevice(ctx, c.id, secret.Hash(deviceCode))
	now := s.now()
	switch {
	case err != nil:
		return Tokens{}, missingAs(err, ended())
	case d.Denied:
		return Tokens{}, denied()
	case d.GrantID != nil:
		return s.onGrant(ctx, c, *d.GrantID, func(tx *store.Store, now time.Time) (Tokens, error) {
			if err := tx.DeleteOAuthDevice(ctx, d.Hash); err != nil {
				return Tokens{}, err
			}
			return s.mint(ctx, tx, *d.GrantID, now)
		})
	case !now.Before(d.ExpiresAt):
		return Tokens{}, refusal(ExpiredToken, "The code expired before the user answered. Start again.")
	}
	answer := refusal(AuthorizationPending, "The user has not answered yet.")
	if d.PolledAt != nil && now.Sub(*d.PolledAt) < time.Duration(d.IntervalSeconds)*time.Second-pollSlack {
		d.IntervalSeconds = min(d.IntervalSeconds+pollSeconds, wholeSeconds(CodeLife))
		answer = refusal(SlowDown, "Wait %d seconds between polls.", d.IntervalSeconds)
	}
	return Tokens{}, cmp.Or[error](s.db.NoteOAuthDevicePoll(ctx, d.Hash, now, d.IntervalSeconds), answer)
}
