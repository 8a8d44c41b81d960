package web

import (
	"errors"
	"io"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/oauth"
	"github.com/musette/musette/internal/outage"
	"github.com/musette/musette/views"
)

// allowAnyOrigin lets an agent that runs in a browser read the reply.
func allowAnyOrigin(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		header.Set(echo.HeaderAccessControlAllowOrigin, "*")
		header.Set(echo.HeaderAccessControlExposeHeaders, "Retry-After, WWW-Authenticate")
		header.Set("Cross-Origin-Resource-Policy", "cross-origin")
		return next(c)
	}
}

func preflight(method string) echo.HandlerFunc {
	return func(c echo.Context) error {
		header := c.Response().Header()
		header.Set(echo.HeaderAccessControlAllowMethods, method)
		// The wildcard does not cover Authorization.
		header.Set(echo.HeaderAccessControlAllowHeaders, "Authorization, Content-Type, MCP-Protocol-Version, *")
		header.Set(echo.HeaderAccessControlMaxAge, "7200")
		return c.NoContent(http.StatusNoContent)
	}
}

func (s *Server) resourceMetadata(c echo.Context) error {
	return c.JSON(http.StatusOK, s.OAuth.ResourceMetadata(s.baseURL(c)))
}

func (s *Server) serverMetadata(c echo.Context) error {
	return c.JSON(http.StatusOK, s.OAuth.ServerMetadata(s.baseURL(c)))
}

func (s *Server) registerClient(c echo.Context) error {
	body, err := io.ReadAll(c.Request().Body)
	if err != nil {
		return refuseClient(c, &oauth.Error{Code: oauth.InvalidClientMetadata, Description: "The body broke off, or is larger than " + views.FileSize(oauth.MaxMetadataBytes) + "."})
	}
	registration, err := s.OAuth.Register(c.Request().Context(), s.peerOf(c), body)
	if err != nil {
		return refuseClient(c, err)
	}
	return c.JSON(http.StatusCreated, registration)
}

// fromClient reads a client's form for a handler, and answers its error as the RFCs ask.
func (s *Server) fromClient(handle func(echo.Context, oauth.Request) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		if c.Request().ParseForm() != nil {
			return refuseClient(c, &oauth.Error{Code: oauth.InvalidRequest, Description: "The body must be a URL-encoded form of up to " + views.FileSize(maxFormBytes) + "."})
		}
		request := oauth.Request{Peer: s.peerOf(c), Form: posted(c)}
		request.BasicID, request.BasicSecret, _ = c.Request().BasicAuth()
		if err := handle(c, request); err != nil {
			return refuseClient(c, err)
		}
		return nil
	}
}

func (s *Server) issueTokens(c echo.Context, request oauth.Request) error {
	tokens, err := s.OAuth.Token(c.Request().Context(), request)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, tokens)
}

func (s *Server) startDevice(c echo.Context, request oauth.Request) error {
	codes, err := s.OAuth.StartDevice(c.Request().Context(), request)
	if err != nil {
		return err
	}
	return c.JSON(http.StatusOK, codes)
}

func (s *Server) revokeToken(c echo.Context, request oauth.Request) error {
	if err := s.OAuth.Revoke(c.Request().Context(), request); err != nil {
		return err
	}
	return c.NoContent(http.StatusOK)
}

// refuseClient answers in OAuth's own form, and returns err for the log.
func refuseClient(c echo.Context, err error) error {
	if c.Response().Committed || c.Request().Context().Err() != nil {
		return err
	}
	status := http.StatusBadRequest
	refusal, known := errors.AsType[*oauth.Error](err)
	switch {
	case fitness.Is(err, fitness.RateLimited):
		setRetryAfter(c, err)
		status, refusal = http.StatusTooManyRequests, &oauth.Error{Code: oauth.TemporarilyUnavailable, Description: err.Error()}
	case outage.Is(err):
		setRetryAfter(c, err)
		status, refusal = http.StatusServiceUnavailable, &oauth.Error{Code: oauth.TemporarilyUnavailable, Description: outage.Of(err).Failure().Message}
	case !known:
		status, refusal = http.StatusInternalServerError, &oauth.Error{Code: oauth.ServerError, Description: fitness.AsError(err).Message}
	case refusal.Code == oauth.TemporarilyUnavailable:
		status = http.StatusServiceUnavailable
	case refusal.Code == oauth.InvalidClient:
		status = http.StatusUnauthorized
		// Unasked, this challenge would make a browser prompt for a password.
		if _, _, basic := c.Request().BasicAuth(); basic {
			c.Response().Header().Set(echo.HeaderWWWAuthenticate, `Basic realm="musette"`)
		}
	}
	return errors.Join(err, c.JSON(status, refusal))
}
