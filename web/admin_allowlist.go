package web

import (
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/views"
)

// entryID stands for an entry in a path, which proxies log.
func entryID(entry string) string { return secret.Hash(entry)[:20] }

func (s *Server) allowlistPage(c echo.Context) error { return s.showAllowlist(c, views.Form{}) }

func (s *Server) showAllowlist(c echo.Context, form views.Form) error {
	entries, err := s.Accounts.Allowlist(c.Request().Context(), userOf(c))
	if err != nil {
		return err
	}
	rows := make([]views.AllowlistRow, len(entries))
	for i, entry := range entries {
		rows[i] = views.AllowlistRow{AllowlistEntry: entry, ID: entryID(entry.Entry)}
	}
	return s.showForm(c, form, views.AllowlistPage(s.ways(), rows, form))
}

func (s *Server) allow(c echo.Context) error {
	if err := s.Accounts.Allow(c.Request().Context(), userOf(c), posted(c).Get("entry")); err != nil {
		return refuse(c, err, s.showAllowlist)
	}
	if len(s.Providers) > 0 {
		return done(c, "/admin/allowlist", "Added to the allowlist. Someone new can now join through a provider.")
	}
	return done(c, "/admin/allowlist", "Added to the allowlist. Someone new still needs an invitation to set a password.")
}

func (s *Server) entryParam(c echo.Context) (string, error) {
	entries, err := s.Accounts.Allowlist(c.Request().Context(), userOf(c))
	if err != nil {
		return "", err
	}
	for _, entry := range entries {
		if entryID(entry.Entry) == c.Param("id") {
			return entry.Entry, nil
		}
	}
	return "", fitness.Errorf(fitness.NotFound, "That is not on the allowlist; it may have been taken off already.")
}

func (s *Server) confirmDisallow(c echo.Context) error {
	entry, err := s.entryParam(c)
	if err != nil {
		return err
	}
	barred, kept, err := s.Accounts.CoveredBy(c.Request().Context(), userOf(c), entry)
	if err != nil {
		return err
	}
	return s.show(c, views.ConfirmPage(views.DisallowQuestion(entry, barred, kept)))
}

func (s *Server) disallow(c echo.Context) error {
	entry, err := s.entryParam(c)
	if err != nil {
		return err
	}
	if err := s.Accounts.Disallow(c.Request().Context(), userOf(c), entry); err != nil {
		return refuse(c, err, s.showAllowlist)
	}
	return done(c, "/admin/allowlist", entry+" is off the allowlist.")
}
