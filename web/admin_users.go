package web

import (
	"fmt"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/views"
)

func (s *Server) membersPage(c echo.Context) error {
	members, err := s.Accounts.Members(c.Request().Context(), userOf(c))
	if err != nil {
		return err
	}
	requests, err := s.Accounts.AccessRequests(c.Request().Context(), userOf(c))
	if err != nil {
		return err
	}
	return s.show(c, views.MembersPage(members, requests))
}

// onMember adapts a handler for the user that the route's :id names.
func (s *Server) onMember(handler func(echo.Context, account.Member) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		id, err := idParam(c)
		if err != nil {
			return err
		}
		member, err := s.Accounts.Member(c.Request().Context(), userOf(c), fitness.UserID(id))
		if err != nil {
			return err
		}
		return handler(c, member)
	}
}

func memberPath(m account.Member) string { return fmt.Sprintf("/admin/users/%d", m.User.ID) }

func (s *Server) memberPage(c echo.Context, m account.Member) error {
	return s.showMember(c, m, views.Form{})
}

// refuseOnMember shows the member's page with err on it.
func (s *Server) refuseOnMember(c echo.Context, m account.Member, err error) error {
	return refuse(c, err, func(c echo.Context, form views.Form) error { return s.showMember(c, m, form) })
}

// showMember keeps a quota that was typed; all else is shown as saved.
func (s *Server) showMember(c echo.Context, m account.Member, form views.Form) error {
	policy, err := s.Accounts.Policy(c.Request().Context())
	if err != nil {
		return err
	}
	if !form.Values.Has("quota") {
		form.Values = url.Values{"quota": {m.User.DailyQuota.String()}}
	}
	return s.showForm(c, form, views.MemberPage(m, policy.DefaultQuota, form))
}

func (s *Server) setQuota(c echo.Context, m account.Member) error {
	quota, err := account.ParseQuota(posted(c).Get("quota"))
	if err == nil {
		err = s.Accounts.SetQuota(c.Request().Context(), userOf(c), m.User.ID, quota)
	}
	if err != nil {
		return s.refuseOnMember(c, m, err)
	}
	return done(c, memberPath(m), "The daily quota is saved.")
}

func (s *Server) makeResetLink(c echo.Context, m account.Member) error {
	if isRepeat(c) {
		return s.refuseOnMember(c, m, fitness.Errorf(fitness.Conflict,
			"This form was already used, so no link was made this time and any earlier one still works. Make a new link if you did not copy it."))
	}
	token, err := s.Accounts.ResetLink(c.Request().Context(), userOf(c), m.User.ID)
	if err != nil {
		return s.refuseOnMember(c, m, err)
	}
	link, err := s.Accounts.Link(c.Request().Context(), token)
	if err != nil {
		return err
	}
	markDone(c)
	return s.show(c, views.ResetLinkPage(m.User, s.baseURL(c)+account.LinkPath(token), link.ExpiresAt))
}
