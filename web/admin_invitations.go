package web

import (
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/views"
)

// maxInvitationBytes has room for the longest list, with names beside the addresses.
const maxInvitationBytes = account.MaxInvitations << 10

func (s *Server) invitationsPage(c echo.Context) error { return s.showInvitations(c, views.Form{}) }

func (s *Server) showInvitations(c echo.Context, form views.Form) error {
	open, err := s.Accounts.Invitations(c.Request().Context(), userOf(c))
	if err != nil {
		return err
	}
	return s.showForm(c, form, views.InvitationsPage(open, form))
}

func (s *Server) invite(c echo.Context) error {
	if isRepeat(c) {
		return refuse(c, fitness.Errorf(fitness.Conflict,
			"This form was already used, so no links were made this time and any earlier ones still work. Send it again to replace them."), s.showInvitations)
	}
	results, err := s.Accounts.Invite(c.Request().Context(), userOf(c), posted(c).Get("emails"))
	if err != nil {
		return refuse(c, err, s.showInvitations)
	}
	markDone(c)
	return s.show(c, views.InvitedPage(results, s.baseURL(c)))
}

func (s *Server) invitationParam(c echo.Context) (account.Link, error) {
	id, err := idParam(c)
	if err != nil {
		return account.Link{}, err
	}
	open, err := s.Accounts.Invitations(c.Request().Context(), userOf(c))
	if err != nil {
		return account.Link{}, err
	}
	for _, link := range open {
		if link.ID == id {
			return link, nil
		}
	}
	return account.Link{}, fitness.Errorf(fitness.NotFound, "There is no such invitation; it may have been used or have expired.")
}

func (s *Server) confirmRevokeInvitation(c echo.Context) error {
	link, err := s.invitationParam(c)
	if err != nil {
		return err
	}
	return s.show(c, views.ConfirmPage(views.Confirmation{
		Question:    "Withdraw the invitation of " + link.Email + "?",
		Consequence: "Their link stops working. You can invite them again later.",
		Verb:        "Withdraw", Cancel: "/admin/invitations",
	}))
}

func (s *Server) revokeInvitation(c echo.Context) error {
	link, err := s.invitationParam(c)
	if err != nil {
		return err
	}
	if err := s.Accounts.RevokeInvitation(c.Request().Context(), userOf(c), link.ID); err != nil {
		return err
	}
	return done(c, "/admin/invitations", "The invitation of "+link.Email+" is withdrawn.")
}
