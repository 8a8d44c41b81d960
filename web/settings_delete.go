package web

import (
	"context"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/views"
)

// eraseTime is how long a request works on erasing an account. A job does the rest.
const eraseTime = 5 * time.Second

func (s *Server) removedPage(c echo.Context) error {
	user := userOf(c)
	if !user.Leaving() {
		return redirect(c, "/")
	}
	return s.show(c, views.RemovedPage(user.Email, *user.DeleteAt))
}

func (s *Server) deleteAccountPage(c echo.Context) error { return s.showDeleteAccount(c, views.Form{}) }

func (s *Server) showDeleteAccount(c echo.Context, form views.Form) error {
	return s.showForm(c, form, views.DeleteAccountPage(userOf(c).Email, form))
}

func (s *Server) deleteAccount(c echo.Context) error {
	user := userOf(c)
	if !strings.EqualFold(strings.TrimSpace(posted(c).Get("confirm")), views.DeleteWord) {
		return refuse(c, fitness.FieldErrorf("confirm", "Type the word %s to confirm. Nothing was deleted.", views.DeleteWord), s.showDeleteAccount)
	}
	if err := s.Accounts.CloseOwn(c.Request().Context(), user); err != nil {
		return refuse(c, err, s.showDeleteAccount)
	}
	return s.showDeleted(c, s.eraseBriefly(c, user.ID))
}

// showDeleted answers someone who has just deleted their own account.
func (s *Server) showDeleted(c echo.Context, erased bool) error {
	c.Set(signedInKey, nil)
	sessionOf(c).renew("")
	return s.show(c, views.AccountDeletedPage(erased))
}

// eraseBriefly reports whether a closed account could be erased within eraseTime.
func (s *Server) eraseBriefly(c echo.Context, id fitness.UserID) bool {
	ctx, cancel := context.WithTimeout(c.Request().Context(), eraseTime)
	defer cancel()
	err := s.Accounts.Erase(ctx, id, s.Connections.RevokeAll)
	if err != nil && ctx.Err() == nil {
		s.Log.Error("cannot erase an account; a job will try again", "user", id, "error", err)
	}
	return err == nil
}
