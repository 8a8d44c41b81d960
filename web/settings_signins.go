package web

import (
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/views"
)

// signInParam is the user's own sign-in that the route names.
func (s *Server) signInParam(c echo.Context) (account.SignIn, error) {
	id, err := idParam(c)
	if err != nil {
		return account.SignIn{}, err
	}
	signIns, err := s.Accounts.SignIns(c.Request().Context(), userOf(c))
	if err != nil {
		return account.SignIn{}, err
	}
	for _, signIn := range signIns {
		if signIn.ID == id {
			return signIn, nil
		}
	}
	return account.SignIn{}, fitness.Errorf(fitness.NotFound, "There is no such sign-in; it may have ended already.")
}

func (s *Server) confirmEndSignIn(c echo.Context) error {
	signIn, err := s.signInParam(c)
	if err != nil {
		return err
	}
	return s.show(c, views.ConfirmPage(views.Confirmation{
		Question:    "Sign out " + signIn.Browser + "?",
		Consequence: "It will have to sign in again. If you do not know this browser, also change your password and check your linked accounts.",
		Verb:        "Sign it out", Cancel: "/settings",
	}))
}

func (s *Server) endSignIn(c echo.Context) error {
	signIn, err := s.signInParam(c)
	if err != nil {
		return err
	}
	if err := s.Accounts.RevokeSignIn(c.Request().Context(), userOf(c), signIn.ID); err != nil {
		return err
	}
	return done(c, "/settings", signIn.Browser+" is signed out.")
}

func (s *Server) confirmEndOtherSignIns(c echo.Context) error {
	return s.show(c, views.ConfirmPage(views.Confirmation{
		Question:    "Sign out everywhere else?",
		Consequence: "Every browser but this one will have to sign in again. Your keys keep working.",
		Verb:        "Sign them out", Cancel: "/settings",
	}))
}

func (s *Server) endOtherSignIns(c echo.Context) error {
	current, _ := signedIn(c)
	if err := s.Accounts.RevokeOtherSignIns(c.Request().Context(), current); err != nil {
		return err
	}
	return done(c, "/settings", "Your other browsers are signed out.")
}
