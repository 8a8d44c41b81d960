package web

import (
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/views"
)

func (s *Server) confirmRemoveUser(c echo.Context, m account.Member) error {
	return s.confirmOnMember(c, m, views.RemoveQuestion(m.User))
}

func (s *Server) removeUser(c echo.Context, m account.Member) error {
	if err := s.Accounts.RemoveMember(c.Request().Context(), userOf(c), m.User.ID); err != nil {
		return s.refuseOnMember(c, m, err)
	}
	return done(c, "/admin", m.User.Email+" is removed. Musette sends no mail, so tell them to sign in and export their data.")
}

func (s *Server) readmit(c echo.Context, m account.Member) error {
	if err := s.Accounts.Readmit(c.Request().Context(), userOf(c), m.User.ID); err != nil {
		return s.refuseOnMember(c, m, err)
	}
	return done(c, memberPath(m), m.User.Email+" is back in, and their data stays. They will need to make new keys.")
}

func (s *Server) confirmDeleteMember(c echo.Context, m account.Member) error {
	return s.confirmOnMember(c, m, views.Confirmation{
		Question: "Delete " + m.User.Email + " and all of their data now?",
		Consequence: "Their account, activities, health data, files, connections, keys and log are deleted for good, and nobody reads them. " +
			"They get no chance to export; to give them one, remove them instead.",
		Verb: "Delete for good",
	})
}

func (s *Server) deleteMember(c echo.Context, m account.Member) error {
	if err := s.Accounts.CloseMember(c.Request().Context(), userOf(c), m.User.ID); err != nil {
		return s.refuseOnMember(c, m, err)
	}
	switch erased := s.eraseBriefly(c, m.User.ID); {
	case m.User.ID == userOf(c).ID:
		return s.showDeleted(c, erased)
	case erased:
		return done(c, "/admin", m.User.Email+" is deleted, with all of their data.")
	}
	return done(c, "/admin", m.User.Email+" is deleted. Erasing their data goes on, and shows under Status until it ends.")
}
