package web

import (
	"bytes"
	"net/http"
	"net/url"
	"strconv"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/views"
)

// show answers with a page.
func (s *Server) show(c echo.Context, page templ.Component) error {
	return s.render(c, http.StatusOK, page)
}

// showForm answers with a page that holds form, under the status of its error.
func (s *Server) showForm(c echo.Context, form views.Form, page templ.Component) error {
	if form.Err == nil {
		return s.show(c, page)
	}
	return s.render(c, statusOf(form.Err.Code), page)
}

// render builds the whole page first, so that a failure is not half a page.
func (s *Server) render(c echo.Context, status int, page templ.Component) error {
	var html bytes.Buffer
	if err := page.Render(views.WithFrame(c.Request().Context(), s.frame(c, status)), &html); err != nil {
		return err
	}
	return c.HTMLBlob(status, html.Bytes())
}

func (s *Server) frame(c echo.Context, status int) views.Frame {
	frame := views.Frame{Now: s.Now().UTC(), Path: c.Request().URL.Path, Banner: s.Banner}
	current, ok := signedIn(c)
	if ok {
		user := current.User
		frame.Now, frame.Imperial = frame.Now.In(user.Zone()), user.Units == account.Imperial
		// A removed member gets no navigation, since none of its pages is open to them.
		if user.Active() {
			frame.Email, frame.Admin = user.Email, user.Admin
		}
	}
	cookie := sessionOf(c)
	switch {
	case cookie == nil || isPoll(c):
		// A poll that changed the cookie could undo another tab's change to it.
	case status == http.StatusOK:
		frame.CSRFToken, frame.OnceToken = cookie.token(csrfValue), cookie.token(onceValue)
		frame.Flashes, frame.Cautions = cookie.takeFlashes(), cookie.takeFlashes(cautionsValue)
	default:
		// A refusal sets no cookie. Another site's POST comes without ours, and
		// answering it with a new one would sign the user out.
		frame.CSRFToken, frame.OnceToken = cookie.get(csrfValue), cookie.get(onceValue)
	}
	return frame
}

// isPoll reports whether site.js is asking, to refresh part of a page.
func isPoll(c echo.Context) bool { return c.Request().Header.Get(echo.HeaderXRequestedWith) == "poll" }

// posted is the URL-encoded form that was sent. Unlike c.FormValue, it takes
// nothing from the query.
func posted(c echo.Context) url.Values { return c.Request().PostForm }

// refuse shows the form again, with what was typed and why it was refused. An
// error that the user cannot mend there goes to the error page.
func refuse(c echo.Context, err error, showAgain func(echo.Context, views.Form) error) error {
	failure := fitness.AsError(err)
	if failure.Code == fitness.Internal || failure.Code == fitness.NotFound {
		return err
	}
	setRetryAfter(c, err)
	return showAgain(c, views.Form{Values: posted(c), Err: failure})
}

// done ends an action: it goes to path, where message is shown once.
func done(c echo.Context, path, message string) error {
	sessionOf(c).flash(message)
	return redirect(c, path)
}

// failed ends an action that has no form to show again: it goes to path, where
// the reason is shown once.
func failed(c echo.Context, path string, err error) error {
	failure := fitness.AsError(err)
	if failure.Code == fitness.Internal {
		return err
	}
	sessionOf(c).caution(failure.Message)
	return redirect(c, path)
}

// leave sends the browser to another site after a form. It is no redirect:
// browsers hold every redirect after a form to the CSP's form-action, and that
// site may pass the browser on to any host.
func (s *Server) leave(c echo.Context, name, address string) error {
	c.Response().Header().Set("Refresh", "0; url="+address)
	return s.show(c, views.LeavingPage(name, address))
}

func redirect(c echo.Context, path string) error { return c.Redirect(http.StatusSeeOther, path) }

// idParam reads the route's :id.
func idParam(c echo.Context) (int64, error) {
	id, err := strconv.ParseInt(c.Param("id"), 10, 64)
	if err != nil {
		return 0, echo.ErrNotFound
	}
	return id, nil
}

// ticked reads a checkbox whose value is "on".
func ticked(form url.Values, name string) bool { return form.Get(name) == "on" }
