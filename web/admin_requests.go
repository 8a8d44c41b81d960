package web

import "github.com/labstack/echo/v4"

func (s *Server) approveRequest(c echo.Context) error {
	return s.answerRequest(c, true, " is on the allowlist. Musette sends no mail, so tell them to sign in again.")
}

func (s *Server) dismissRequest(c echo.Context) error {
	return s.answerRequest(c, false, " stays out. You can still invite them.")
}

func (s *Server) answerRequest(c echo.Context, approve bool, outcome string) error {
	id, err := idParam(c)
	if err != nil {
		return err
	}
	email, err := s.Accounts.AnswerAccessRequest(c.Request().Context(), userOf(c), id, approve)
	if err != nil {
		return err
	}
	return done(c, "/admin", email+outcome)
}
