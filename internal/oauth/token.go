package oauth

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"net/url"
	"regexp"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
)

const refreshPrefix = "msr_"

// Tokens is the token endpoint's answer.
type Tokens struct {
	Access  string `json:"access_token"`
	Type    string `json:"token_type"`
	Refresh string `json:"refresh_token"`
	// ExpiresIn is the access token's remaining life, in seconds.
	ExpiresIn int `json:"expires_in"`
	// Scope is what the grant allows at present, whatever was asked for.
	Scope string `json:"scope"`
}

// Token exchanges an authorization code, a device code or a refresh token.
func (s *Service) Token(ctx context.Context, r Request) (Tokens, error) {
	c, err := s.authenticate(ctx, r)
	if err != nil {
		return Tokens{}, err
	}
	if err := checkResource(r.Issuer, r.Form); err != nil {
		return Tokens{}, err
	}
	switch GrantType(r.Form.Get("grant_type")) {
	case GrantCode:
		return s.redeemCode(ctx, c, r.Form)
	case GrantRefresh:
		return s.refresh(ctx, c, r.Form.Get("refresh_token"))
	case GrantDevice:
		return s.pollDevice(ctx, c, r.Form.Get("device_code"))
	case "":
		return Tokens{}, refusal(InvalidRequest, "The request has no grant_type.")
	}
	return Tokens{}, refusal(UnsupportedGrantType, "grant_type must be one of %v.", grantTypes())
}

var (
	verifierForm = regexp.MustCompile(`^[A-Za-z0-9._~-]{43,128}$`)
	errReplayed  = errors.New("the code has been used")
)

// redeemCode looks for a replay only in a request that is otherwise right, so
// that someone who merely saw a code cannot end the connection.
func (s *Service) redeemCode(ctx context.Context, c client, form url.Values) (Tokens, error) {
	code, user, err := s.db.OAuthCode(ctx, c.id, secret.Hash(form.Get("code")))
	if err != nil {
		return Tokens{}, missingAs(err, ended())
	}
	verifier, redirectURI := form.Get("code_verifier"), form.Get("redirect_uri")
	sum := sha256.Sum256([]byte(verifier))
	switch {
	case !verifierForm.MatchString(verifier) || base64.RawURLEncoding.EncodeToString(sum[:]) != code.Challenge:
		return Tokens{}, refusal(InvalidGrant, "The code_verifier does not match the code_challenge.")
	case redirectURI != "" && redirectURI != code.RedirectURI:
		return Tokens{}, refusal(InvalidGrant, "The redirect_uri is not the one that the code was sent to.")
	}
	// An unused code expires with its grant.
	tokens, err := s.onGrant(ctx, c, code.GrantID, func(tx *store.Store, now time.Time) (Tokens, error) {
		if first, err := tx.UseOAuthCode(ctx, code.Hash); !first {
			return Tokens{}, cmp.Or(err, errReplayed)
		}
		return s.mint(ctx, tx, code.GrantID, now)
	})
	if errors.Is(err, errReplayed) {
		// Hanging up must not keep the tokens alive.
		err = s.accounts.EndAgent(context.WithoutCancel(ctx), user, code.GrantID, account.AgentCodeReplayed)
		return Tokens{}, cmp.Or[error](err, refusal(InvalidGrant, "The code was already used, so the tokens that it gave are revoked. Connect again."))
	}
	return tokens, err
}

func ended() error {
	return refusal(InvalidGrant, "The code or token is unknown, used, expired or revoked. Connect again.")
}

// onGrant runs issue with the grant locked and its life extended, unless it has
// ended. A row that issue misses is refused in the same words.
func (s *Service) onGrant(ctx context.Context, c client, id int64, issue func(tx *store.Store, now time.Time) (Tokens, error)) (tokens Tokens, err error) {
	err = s.db.Transaction(ctx, func(tx *store.Store) error {
		now := s.now()
		user, err := tx.ExtendOAuthGrant(ctx, c.id, id, now, now.Add(IdleLife))
		if err != nil {
			return err
		}
		access, err := account.AccessNow(ctx, tx, user, id)
		if err != nil {
			return err
		}
		tokens, err = issue(tx, s.now())
		tokens.Type, tokens.Scope = "Bearer", scopeOf(access)
		return err
	})
	if err != nil {
		return Tokens{}, missingAs(err, ended())
	}
	return tokens, nil
}

func (s *Service) mint(ctx context.Context, tx *store.Store, grant int64, now time.Time) (Tokens, error) {
	refresh := secret.NewToken(refreshPrefix)
	if err := tx.CreateRefreshToken(ctx, grant, secret.Hash(refresh)); err != nil {
		return Tokens{}, err
	}
	return s.mintAccess(ctx, tx, grant, refresh, now)
}

func (s *Service) mintAccess(ctx context.Context, tx *store.Store, grant int64, refresh string, now time.Time) (Tokens, error) {
	tokens := Tokens{Access: secret.NewToken(account.AccessTokenPrefix), Refresh: refresh, ExpiresIn: wholeSeconds(s.config.AccessTTL)}
	return tokens, tx.CreateAccessToken(ctx, grant, secret.Hash(tokens.Access), secret.Hash(refresh), now.Add(s.config.AccessTTL))
}

// wholeSeconds is at least 1, because clients read 0 as never expiring.
func wholeSeconds(d time.Duration) int { return max(1, int(d/time.Second)) }

// Revoke ends a client's own token (RFC 7009): an access token alone, or with a
// refresh token the whole connection. Any other token is no error.
func (s *Service) Revoke(ctx context.Context, r Request) error {
	c, err := s.authenticate(ctx, r)
	if err != nil {
		return err
	}
	if r.Form.Get("token") == "" {
		return refusal(InvalidRequest, "The request has no token.")
	}
	hash := secret.Hash(r.Form.Get("token"))
	token, err := s.db.RefreshToken(ctx, c.id, hash, s.now())
	if fitness.Is(err, fitness.NotFound) {
		return s.db.DeleteAccessToken(ctx, c.id, hash)
	}
	if err != nil {
		return err
	}
	return s.accounts.EndAgent(ctx, token.UserID, token.GrantID, account.AgentLeft)
}
