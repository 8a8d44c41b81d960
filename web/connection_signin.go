package web

import (
	"errors"
	"io"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/views"
)

// maxSignInBytes has room for the longest paste, which URL-encoding can triple.
const maxSignInBytes = 4 * connection.MaxPasteBytes

// signInAtVendor takes any of a provider's forms.
func (s *Server) signInAtVendor(c echo.Context, a views.Account) error {
	if err := readParts(c.Request()); err != nil {
		return err
	}
	outcome, err := s.Connections.Submit(c.Request().Context(), userOf(c).ID, a.Info.Name, posted(c).Get(views.StepField), posted(c))
	switch {
	case err != nil:
		return refuse(c, err, func(c echo.Context, form views.Form) error {
			return s.showAccount(c, views.AccountDetail{Account: a, SignIn: form})
		})
	case outcome.Redirect != "":
		return s.leave(c, a.Info.Title, outcome.Redirect)
	}
	return afterStep(c, a, outcome)
}

func afterStep(c echo.Context, a views.Account, outcome connection.Outcome) error {
	if outcome.Connected {
		return done(c, a.Path(), a.Info.Title+" is connected.")
	}
	return redirect(c, a.Path())
}

// readParts adds a multipart form's fields and files to what was posted, so that
// no token file touches the disk. It stops at a value that is too long, of which
// it keeps enough for that to be said beside its field.
func readParts(request *http.Request) error {
	parts, err := request.MultipartReader()
	if errors.Is(err, http.ErrNotMultipart) {
		return nil
	}
	for err == nil {
		var value []byte
		part, partErr := parts.NextPart()
		if err = partErr; err == nil {
			value, err = io.ReadAll(io.LimitReader(part, connection.MaxPasteBytes+1))
			request.PostForm.Add(part.FormName(), string(value))
		}
		if errors.Is(err, io.EOF) || len(value) > connection.MaxPasteBytes {
			return nil
		}
	}
	return fitness.Errorf(fitness.Invalid, "That form could not be read. Go back, reload the page and try again.")
}

func (s *Server) cancelSignIn(c echo.Context, a views.Account) error {
	if err := s.Connections.CancelSignIn(c.Request().Context(), userOf(c).ID, a.Info.Name); err != nil {
		return err
	}
	return done(c, a.Path(), "The sign-in is cancelled.")
}

// vendorCallback is where a vendor sends the browser back. Its query is a
// credential, so every answer is a redirect that leaves the query behind.
func (s *Server) vendorCallback(c echo.Context) error {
	client, err := s.Connections.Provider(c.Param("provider"))
	if err != nil {
		return failed(c, "/connections", err)
	}
	a := views.Account{Info: client.Info()}
	if _, ok := signedIn(c); !ok {
		sessionOf(c).caution("This browser is not signed in to Musette, so " + a.Info.Title + " was not connected. Sign in, and connect it again.")
		return redirect(c, "/signin?next="+url.QueryEscape(a.Path()))
	}
	outcome, err := s.Connections.Callback(c.Request().Context(), userOf(c).ID, a.Info.Name, c.Request().URL.RawQuery)
	switch {
	case fitness.Is(err, fitness.NotFound):
		sessionOf(c).caution("No sign-in to " + a.Info.Title + " is under way: it has been finished, or has run out.")
	case err != nil:
		failure := fitness.AsError(err)
		if failure.Code == fitness.Internal {
			s.Log.Error("cannot take a vendor's callback", "provider", a.Info.Name, "user", userOf(c).ID, "error", err)
		}
		sessionOf(c).caution(failure.Message)
	case outcome.Redirect != "":
		return redirect(c, outcome.Redirect)
	}
	return afterStep(c, a, outcome)
}

// probeCallback answers a vendor that checks the address while an admin registers it.
func (s *Server) probeCallback(c echo.Context) error {
	if _, err := s.Connections.Provider(c.Param("provider")); err != nil {
		return err
	}
	return c.NoContent(http.StatusOK)
}
