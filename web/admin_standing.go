package web

import (
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/views"
)

// confirmOnMember asks before a change to a user.
func (s *Server) confirmOnMember(c echo.Context, m account.Member, question views.Confirmation) error {
	question.Cancel = memberPath(m)
	if m.User.ID == userOf(c).ID {
		question.Consequence += " This is your own account."
	}
	return s.show(c, views.ConfirmPage(question))
}

func (s *Server) confirmPromote(c echo.Context, m account.Member) error {
	return s.confirmOnMember(c, m, views.Confirmation{
		Question:    "Make " + m.User.Email + " an admin?",
		Consequence: "An admin can invite, disable, remove and delete people, and make a link that resets anyone's password, yours too.",
		Verb:        "Make an admin",
	})
}

func (s *Server) promote(c echo.Context, m account.Member) error {
	if err := s.Accounts.SetAdmin(c.Request().Context(), userOf(c), m.User.ID, true); err != nil {
		return s.refuseOnMember(c, m, err)
	}
	return done(c, memberPath(m), m.User.Email+" is an admin.")
}

func (s *Server) confirmDemote(c echo.Context, m account.Member) error {
	return s.confirmOnMember(c, m, views.Confirmation{
		Question:    "Take the admin role from " + m.User.Email + "?",
		Consequence: "They keep their account and data. The open invitations and reset links that they made stop working.",
		Verb:        "Take the role",
	})
}

func (s *Server) demote(c echo.Context, m account.Member) error {
	if err := s.Accounts.SetAdmin(c.Request().Context(), userOf(c), m.User.ID, false); err != nil {
		return s.refuseOnMember(c, m, err)
	}
	if m.User.ID == userOf(c).ID {
		return done(c, "/", "You are no longer an admin.")
	}
	return done(c, memberPath(m), m.User.Email+" is no longer an admin.")
}

func (s *Server) confirmDisable(c echo.Context, m account.Member) error {
	consequence := "Their sign-ins, keys and links end for good. Their connections stop syncing. Their data stays, and you can enable them again."
	if m.User.DeleteAt != nil {
		consequence = "They can no longer sign in to export their data, so its deletion is cancelled. It stays until you remove or delete them."
	}
	return s.confirmOnMember(c, m, views.Confirmation{Question: "Disable " + m.User.Email + "?", Consequence: consequence, Verb: "Disable"})
}

func (s *Server) disable(c echo.Context, m account.Member) error {
	if err := s.Accounts.SetDisabled(c.Request().Context(), userOf(c), m.User.ID, true); err != nil {
		return s.refuseOnMember(c, m, err)
	}
	return done(c, memberPath(m), m.User.Email+" is disabled.")
}

func (s *Server) enable(c echo.Context, m account.Member) error {
	if err := s.Accounts.SetDisabled(c.Request().Context(), userOf(c), m.User.ID, false); err != nil {
		return s.refuseOnMember(c, m, err)
	}
	if m.User.Removed || !m.User.Allowed {
		return done(c, memberPath(m), m.User.Email+" is enabled, but is no member until you let them back in.")
	}
	return done(c, memberPath(m), m.User.Email+" is enabled. They will need to sign in again and make new keys.")
}
