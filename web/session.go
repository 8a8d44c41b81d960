package web

import (
	"net/http"

	"github.com/gorilla/sessions"
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/views"
)

// What the cookie holds, beside flashes.
const (
	signInValue   = "sign-in"
	csrfValue     = "csrf"
	onceValue     = "once"
	cautionsValue = "cautions"
)

const sessionKey = "session"

func newCookieStore(keys *secret.Keyring, secure bool) *sessions.CookieStore {
	var pairs [][]byte
	encryption := keys.Subkeys("cookie encryption")
	for i, signing := range keys.Subkeys("cookie signing") {
		pairs = append(pairs, signing, encryption[i])
	}
	store := sessions.NewCookieStore(pairs...)
	store.Options = &sessions.Options{Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: secure}
	store.MaxAge(int(account.SignInLifetime.Seconds()))
	return store
}

func (s *Server) cookieName() string {
	if s.secure() {
		// The prefix stops a sibling subdomain from planting a cookie of its own.
		return "__Host-musette"
	}
	return "musette"
}

// session is one browser's encrypted cookie. It is sent back only when changed.
type session struct {
	cookie  *sessions.Session
	changed bool
}

// sessionOf is nil on a route that takes no cookies.
func sessionOf(c echo.Context) *session {
	current, _ := c.Get(sessionKey).(*session)
	return current
}

func (s *session) get(name string) string {
	value, _ := s.cookie.Values[name].(string)
	return value
}

func (s *session) set(name, value string) {
	s.cookie.Values[name], s.changed = value, true
}

// token returns a random value, which it makes at first use.
func (s *session) token(name string) string {
	if s.get(name) == "" {
		s.set(name, secret.NewToken(""))
	}
	return s.get(name)
}

// renew starts afresh, so that no token from before a sign-in or sign-out works after it.
func (s *session) renew(signInToken string) {
	clear(s.cookie.Values)
	s.set(signInValue, signInToken)
	s.token(csrfValue)
	s.token(onceValue)
}

// flash leaves a message for the next page.
func (s *session) flash(message string, kind ...string) {
	// Unread messages are dropped: a cookie holds 4 KB.
	s.cookie.Flashes(kind...)
	s.cookie.AddFlash(fitness.CleanLine(message, 400), kind...)
	s.changed = true
}

// caution is flash for something that went wrong, or is left to do.
func (s *session) caution(message string) { s.flash(message, cautionsValue) }

func (s *session) takeFlashes(kind ...string) (messages []string) {
	for _, flash := range s.cookie.Flashes(kind...) {
		message, _ := flash.(string)
		messages, s.changed = append(messages, message), true
	}
	return messages
}

// withSession reads the cookie and finds out who is signed in, if anyone.
func (s *Server) withSession(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := s.openSession(c); err != nil {
			return err
		}
		return next(c)
	}
}

func (s *Server) openSession(c echo.Context) error {
	// A cookie that does not decode gives an empty session.
	cookie, _ := s.cookies.New(c.Request(), s.cookieName())
	current := &session{cookie: cookie}
	c.Set(sessionKey, current)
	c.Response().Before(func() {
		if !current.changed {
			return
		}
		if err := s.cookies.Save(c.Request(), c.Response(), cookie); err != nil {
			s.Log.Error("the cookie could not be saved", "error", err)
		}
	})
	return s.identify(c, current.get(signInValue))
}

// isRepeat reports whether a form whose reply shows a new secret was already
// acted on, as when that reply is reloaded. markDone makes it so.
func isRepeat(c echo.Context) bool {
	return !sameToken(posted(c).Get(views.OnceField), sessionOf(c).get(onceValue))
}

func markDone(c echo.Context) { sessionOf(c).set(onceValue, secret.NewToken("")) }
