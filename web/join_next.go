package web

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/oauth"
)

const (
	// nextLifetime is how long a visitor has to find their invitation and open it.
	nextLifetime = time.Hour
	// maxNextCookie leaves room for the attributes in a cookie's 4 KB.
	maxNextCookie = 3800
)

// nextCookie remembers where a visitor was going, for a link that they open in
// another tab. It is apart from the session's, which a long path would
// overfill, and is trusted no more than the query that it comes from.
func (s *Server) nextCookie(value string, maxAge int) *http.Cookie {
	return &http.Cookie{
		Name: s.cookieName() + "-next", Value: value, MaxAge: maxAge,
		Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: s.secure(),
	}
}

// rememberNext keeps only the way to an agent's consent page. After any other
// page, a link that is opened later should lead where it usually does.
func (s *Server) rememberNext(c echo.Context, next string) {
	if path, _, _ := strings.Cut(next, "?"); path != oauth.AuthorizePath && path != oauth.DevicePagePath {
		return
	}
	if value := url.QueryEscape(next); len(value) > maxNextCookie {
		s.forgetNext(c)
	} else {
		c.SetCookie(s.nextCookie(value, int(nextLifetime.Seconds())))
	}
}

func (s *Server) forgetNext(c echo.Context) {
	if s.rememberedNext(c) != "" {
		c.SetCookie(s.nextCookie("", -1))
	}
}

func (s *Server) rememberedNext(c echo.Context) string {
	cookie, err := c.Cookie(s.nextCookie("", 0).Name)
	if err != nil {
		return ""
	}
	next, _ := url.QueryUnescape(cookie.Value) // What does not decode is no path.
	return next
}

// openPastedLink takes a link from the sign-in page to its own, with the way on.
func (s *Server) openPastedLink(c echo.Context) error {
	form := posted(c)
	token := strings.Trim(form.Get("link"), " \t<>./")
	token = token[strings.LastIndex(token, "/")+1:]
	_, err := s.Accounts.Link(c.Request().Context(), token)
	if fitness.Is(err, fitness.NotFound) {
		err = fitness.FieldErrorf("link", "That link is incomplete, used or expired. Paste all of it, or ask an admin for a new one.")
	}
	if err != nil {
		return refuse(c, err, s.showSignIn)
	}
	return redirect(c, account.LinkPath(token)+"?next="+url.QueryEscape(localPath(form.Get("next"))))
}
