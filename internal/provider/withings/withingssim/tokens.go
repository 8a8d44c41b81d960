package withingssim

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	accessLife  = 3 * time.Hour
	refreshLife = 365 * 24 * time.Hour
	// graceLife is how long a refresh token outlives its replacement, while that is unused.
	graceLife = 8 * time.Hour
	nonceLife = 30 * time.Minute
)

// TokenPrefix starts every token, so that a test can look for a leak.
const TokenPrefix = "wtoken"

// tokens is an access token and the refresh token that came with it.
type tokens struct {
	userID                  int64
	scope, access, refresh  string
	accessEnds, refreshEnds time.Time
	// replaces is the refresh token that these were given for.
	replaces  string
	successor *tokens
}

func (s *Simulator) requestToken(form url.Values, now time.Time) answer {
	if form.Get("client_id") != s.config.ClientID || form.Get("client_secret") != s.config.ClientSecret {
		return invalid("invalid client id/secret")
	}
	fresh := &tokens{access: TokenPrefix + rand.Text(), refresh: TokenPrefix + rand.Text(), accessEnds: now.Add(accessLife), refreshEnds: now.Add(refreshLife)}
	body := object{"access_token": fresh.access, "refresh_token": fresh.refresh, "expires_in": int(accessLife.Seconds()), "token_type": "Bearer"}
	switch form.Get("grant_type") {
	case "authorization_code":
		given, known := s.codes[form.Get("code")]
		delete(s.codes, form.Get("code"))
		if !known || now.Sub(given.at) > codeLife {
			return invalid("invalid code")
		}
		if form.Get("redirect_uri") != given.redirect {
			return invalid("invalid redirect_uri")
		}
		// The user's id comes now as text and now as a number.
		fresh.userID, fresh.scope, body["userid"] = given.userID, given.scope, strconv.FormatInt(given.userID, 10)
	case "refresh_token":
		old := s.refresh[form.Get("refresh_token")]
		if old == nil || !now.Before(old.refreshEnds) {
			return invalid("invalid refresh_token")
		}
		if old.successor != nil {
			delete(s.access, old.successor.access)
			delete(s.refresh, old.successor.refresh)
		} else if ends := now.Add(graceLife); ends.Before(old.refreshEnds) {
			old.refreshEnds = ends
		}
		fresh.userID, fresh.scope, fresh.replaces, body["userid"] = old.userID, old.scope, old.refresh, old.userID
		old.successor = fresh
		delete(s.refresh, old.replaces)
		s.counts.Refreshes++
	default:
		return invalid("invalid grant_type")
	}
	s.access[fresh.access], s.refresh[fresh.refresh], body["scope"] = fresh, fresh, fresh.scope
	return ok(body)
}

// use returns the tokens of a valid access token, and ends the refresh token before them.
func (s *Simulator) use(access string, now time.Time) *tokens {
	held := s.access[access]
	if held == nil || !now.Before(held.accessEnds) {
		return nil
	}
	delete(s.refresh, held.replaces)
	return held
}

// signed checks the signature over the action, the client's id and one more argument.
func (s *Simulator) signed(form url.Values, third string) bool {
	mac := hmac.New(sha256.New, []byte(s.config.ClientSecret))
	mac.Write([]byte(strings.Join([]string{form.Get("action"), form.Get("client_id"), form.Get(third)}, ",")))
	return form.Get("client_id") == s.config.ClientID && form.Get("signature") == hex.EncodeToString(mac.Sum(nil))
}

func (s *Simulator) getNonce(form url.Values, now time.Time) answer {
	if !s.signed(form, "timestamp") {
		return invalid("invalid signature")
	}
	if second, err := strconv.ParseInt(form.Get("timestamp"), 10, 64); err != nil || now.Sub(time.Unix(second, 0)).Abs() > nonceLife {
		return invalid("invalid timestamp")
	}
	nonce := rand.Text()
	s.nonces[nonce] = now
	return ok(object{"nonce": nonce})
}

func (s *Simulator) revoke(form url.Values, now time.Time) answer {
	at, known := s.nonces[form.Get("nonce")]
	delete(s.nonces, form.Get("nonce"))
	userID, _ := strconv.ParseInt(form.Get("userid"), 10, 64)
	switch {
	case !known || now.Sub(at) > nonceLife:
		return invalid("invalid nonce")
	case !s.signed(form, "nonce"):
		return invalid("invalid signature")
	case s.account(userID) == nil:
		return invalid("invalid userid")
	}
	s.unlink(userID)
	return ok(object{})
}

func (s *Simulator) unlink(userID int64) {
	theirs := func(_ string, t *tokens) bool { return t.userID == userID }
	maps.DeleteFunc(s.access, theirs)
	maps.DeleteFunc(s.refresh, theirs)
	s.subscriptions = slices.DeleteFunc(s.subscriptions, func(sub Subscription) bool { return sub.UserID == userID })
}

// ExpireTokens ends a user's access tokens early. Their refresh token still works.
func (s *Simulator) ExpireTokens(userID int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.access, func(_ string, t *tokens) bool { return t.userID == userID })
}

// RevokeTokens does what a user does who removes the app from their account.
func (s *Simulator) RevokeTokens(userID int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unlink(userID)
}

// Tokens lists a user's access and refresh tokens that have not been withdrawn.
func (s *Simulator) Tokens(userID int64) (all []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, kind := range []map[string]*tokens{s.access, s.refresh} {
		for token, held := range kind {
			if held.userID == userID {
				all = append(all, token)
			}
		}
	}
	return all
}
