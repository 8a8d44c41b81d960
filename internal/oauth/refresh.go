package oauth

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
)

// refresh rotates a token. One past its grace works only while its successor is
// unused, as after a lost reply. Otherwise it is refused and ends nothing else:
// processes that share a connection hold such copies in ordinary use.
func (s *Service) refresh(ctx context.Context, c client, token string) (Tokens, error) {
	hash := secret.Hash(token)
	found, err := s.db.RefreshToken(ctx, c.id, hash, s.now())
	if err != nil {
		return Tokens{}, missingAs(err, ended())
	}
	grant := found.GrantID
	if err := s.spendFor(ctx, found.UserID, limit{"refreshes", strconv.FormatInt(grant, 10), RefreshesPerMinute, time.Minute}); err != nil {
		return Tokens{}, err
	}
	return s.onGrant(ctx, c, grant, func(tx *store.Store, now time.Time) (Tokens, error) {
		// Again under the lock, since a parallel request may have come first.
		current, err := tx.RefreshToken(ctx, c.id, hash, now)
		if err != nil {
			return Tokens{}, err
		}
		if len(current.Successor) > 0 {
			return s.repeat(ctx, tx, c, hash, current, now)
		}
		if current.UnusedSuccessor != "" {
			err = tx.DeleteUnusedSuccessor(ctx, current)
		} else {
			err = tx.NoteRefreshTokenUse(ctx, hash)
		}
		if err != nil {
			return Tokens{}, err
		}
		tokens, err := s.mint(ctx, tx, grant, now)
		if err != nil {
			return Tokens{}, err
		}
		return tokens, tx.SetSuccessor(ctx, hash, secret.Hash(tokens.Refresh), s.seal(tokens, hash), now.Add(RefreshGrace))
	})
}

// seal binds tokens to the hash of the token that they replace.
func (s *Service) seal(tokens Tokens, hash string) []byte {
	return s.sealer.Seal([]byte(tokens.Access+" "+tokens.Refresh), hash)
}

// repeat answers a used token with what replaced it. If that has been used too,
// it goes on to the newest, or the client would store a token about to die.
func (s *Service) repeat(ctx context.Context, tx *store.Store, c client, hash string, used store.RefreshToken, now time.Time) (Tokens, error) {
	for {
		plain, err := s.sealer.Open(used.Successor, hash)
		if err != nil {
			return Tokens{}, err
		}
		access, refresh, _ := strings.Cut(string(plain), " ")
		next, err := tx.RefreshToken(ctx, c.id, secret.Hash(refresh), now)
		if err != nil {
			return Tokens{}, err
		}
		if len(next.Successor) > 0 {
			hash, used = secret.Hash(refresh), next
			continue
		}
		expires, err := tx.AccessTokenExpiry(ctx, secret.Hash(access))
		if err != nil && !fitness.Is(err, fitness.NotFound) {
			return Tokens{}, err
		}
		if left := expires.Sub(now); left >= s.config.AccessTTL/2 {
			return Tokens{Access: access, Refresh: refresh, ExpiresIn: wholeSeconds(left)}, nil
		}
		// That access token was revoked, or has too little life left to hand out.
		tokens, err := s.mintAccess(ctx, tx, used.GrantID, refresh, now)
		if err != nil {
			return Tokens{}, err
		}
		return tokens, tx.ResealSuccessor(ctx, hash, s.seal(tokens, hash))
	}
}
