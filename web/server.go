// Package web is the site. A handler reads the request, calls a service and
// renders a view; routes.go lists every route and who may reach it.
package web

import (
	"context"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/gorilla/sessions"
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/download"
	"github.com/musette/musette/internal/export"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/strength"
	"github.com/musette/musette/internal/tools"
)

// Config is what the site is made of. Fields are required unless they say otherwise.
type Config struct {
	// PublicURL is the address that people use. Only its scheme and host count.
	PublicURL *url.URL
	// TrustedProxies may say who the client is, in X-Forwarded-For. Optional.
	TrustedProxies []netip.Prefix
	Keys           *secret.Keyring
	Log            *slog.Logger
	Now            func() time.Time
	// Ping reports whether the database answers.
	Ping func(context.Context) error
	// BodyTimeout is how long a request's body may take to arrive, and how long
	// an upload may stall. Optional; a minute by default.
	BodyTimeout time.Duration
	// Banner is a notice on every page. Optional.
	Banner string
	// Observe hears of each answered request, with its route's pattern. Optional.
	Observe func(method, route string, status int, took time.Duration)

	Accounts    *account.Service
	History     *history.Service
	Ingest      *ingest.Service
	Tools       *tools.Server
	Connections *connection.Service
	Downloads   *download.Service
	Strength    *strength.Service
	Coach       *coach.Service
	Exports     *export.Service

	OAuthConfig
	SocialConfig
	StartConfig
}

// Server is the whole site, as an http.Handler.
type Server struct {
	Config

	echo     *echo.Echo
	cookies  *sessions.CookieStore
	origins  *http.CrossOriginProtection
	draining atomic.Bool
}

// New returns the site.
func New(config Config) *Server {
	s := &Server{Config: config, echo: echo.New(), origins: http.NewCrossOriginProtection()}
	s.cookies = newCookieStore(config.Keys, s.secure())
	// For a proxy that rewrites Host. It fails only on a URL without a scheme or
	// host, and then errs on the side of refusing.
	_ = s.origins.AddTrustedOrigin(s.publicOrigin())
	s.echo.HTTPErrorHandler = s.showError
	s.echo.IPExtractor = clientIP(config.TrustedProxies)
	s.echo.Use(s.logRequest, recoverPanic, s.limitBody, s.setHeaders, s.checkHost)
	s.routes()
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.echo.ServeHTTP(w, r) }
