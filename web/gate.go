package web

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
)

// gate adds routes behind one set of checks. An echo.Group would also claim
// every unknown address under its prefix.
type gate struct {
	echo   *echo.Echo
	checks []echo.MiddlewareFunc
}

// Add adds a route. Its own middleware, such as allowBody, runs before the gate's.
func (g gate) Add(method, path string, handler echo.HandlerFunc, first ...echo.MiddlewareFunc) {
	g.echo.Add(method, path, handler, slices.Concat(first, g.checks)...)
}

func (g gate) GET(path string, handler echo.HandlerFunc, first ...echo.MiddlewareFunc) {
	g.Add(http.MethodGet, path, handler, first...)
}

func (g gate) POST(path string, handler echo.HandlerFunc, first ...echo.MiddlewareFunc) {
	g.Add(http.MethodPost, path, handler, first...)
}

// gates are the ways in.
type gates struct {
	// open takes no credential. visitor has a cookie, signed in or not.
	open, visitor gate
	// user and admin need a sign-in; see userOf.
	user, admin gate
	// member is user, and also admits someone who is removed and may still take their data.
	member gate
	// key needs a bearer credential and ignores cookies; see callerOf.
	key gate
}

func (s *Server) gates() gates {
	behind := func(checks ...echo.MiddlewareFunc) gate { return gate{s.echo, checks} }
	return gates{
		open:    behind(),
		visitor: behind(s.withSession, s.checkCSRF),
		user:    behind(s.withSession, requireUser, s.checkCSRF),
		admin:   behind(s.withSession, requireUser, requireAdmin, s.checkCSRF),
		member:  behind(s.withSession, admitLeaving, requireUser, s.checkCSRF),
		key:     behind(s.requireKey),
	}
}

const (
	signedInKey = "signed in"
	// leavingKey holds a removed member's session in place of signedInKey, so
	// that they count as signed out wherever nothing else is said.
	leavingKey = "leaving"
	callerKey  = "caller"
)

// identify looks the sign-in up on every request, so that ending it takes effect at once.
func (s *Server) identify(c echo.Context, token string) error {
	if token == "" {
		return nil
	}
	current, err := s.Accounts.Session(c.Request().Context(), token)
	if err == nil && current.User.Active() {
		c.Set(signedInKey, current)
	} else if err == nil {
		c.Set(leavingKey, current)
	}
	if fitness.Is(err, fitness.Unauthorized) {
		return nil
	}
	return err
}

func signedIn(c echo.Context) (account.Session, bool) {
	current, ok := c.Get(signedInKey).(account.Session)
	return current, ok
}

func signedInLeaving(c echo.Context) (account.Session, bool) {
	current, ok := c.Get(leavingKey).(account.Session)
	return current, ok
}

func admitLeaving(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if current, ok := signedInLeaving(c); ok {
			c.Set(signedInKey, current)
		}
		return next(c)
	}
}

// userOf is the signed-in user. It panics on a route that is not behind the
// user, member or admin gate, rather than act as nobody.
func userOf(c echo.Context) account.User { return c.Get(signedInKey).(account.Session).User }

// callerOf is the holder of the key. It panics on a route that is not behind the key gate.
func callerOf(c echo.Context) account.Caller { return c.Get(callerKey).(account.Caller) }

func requireUser(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if _, ok := signedIn(c); ok {
			return next(c)
		}
		_, leaving := signedInLeaving(c)
		switch request := c.Request(); {
		case leaving && request.Method == http.MethodGet:
			return redirect(c, removedPath)
		case leaving:
			return fitness.Errorf(fitness.Forbidden, "You are no longer a member here, so nothing was changed. You can still export or delete your data.")
		case request.Method != http.MethodGet:
			// After a redirect, a script would take the sign-in page for success.
			return fitness.Errorf(fitness.Unauthorized, "You are signed out, so nothing was changed. Sign in and try again.")
		case request.URL.Path == "/":
			return redirect(c, "/signin")
		default:
			return redirect(c, "/signin?next="+url.QueryEscape(request.URL.RequestURI()))
		}
	}
}

func requireAdmin(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if !userOf(c).Admin {
			return fitness.Errorf(fitness.Forbidden, "This page is for admins. Ask one if you need something changed.")
		}
		return next(c)
	}
}

// requireKey takes the credential from the Authorization header only.
func (s *Server) requireKey(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		scheme, credential, _ := strings.Cut(c.Request().Header.Get(echo.HeaderAuthorization), " ")
		if !strings.EqualFold(scheme, "Bearer") {
			credential = ""
		}
		caller, err := s.authenticate(c, strings.TrimSpace(credential))
		if fitness.Is(err, fitness.Unauthorized) {
			challenge := `Bearer realm="musette"` + s.oauthChallenge(c)
			if credential != "" {
				challenge += `, error="invalid_token"`
			}
			c.Response().Header().Set(echo.HeaderWWWAuthenticate, challenge)
		}
		if err != nil {
			return err
		}
		c.Set(callerKey, caller)
		return next(c)
	}
}
