package web

import (
	"github.com/labstack/echo/v4"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/views"
)

// linkedAccounts gathers what Settings shows of the user's identities.
func (s *Server) linkedAccounts(c echo.Context) (linked views.LinkedAccounts, err error) {
	ctx, user, issuer := c.Request().Context(), userOf(c), s.Issuer
	identities, err := s.Accounts.Identities(ctx, user)
	if err != nil {
		return linked, err
	}
	for _, identity := range identities {
		row := views.LinkedAccount{Identity: identity, Last: s.Accounts.IsLastWayIn(user, identity, identities, s.Providers.Issuers())}
		if row.ForAgents = issuer != nil && issuer.URL == identity.Issuer; row.ForAgents {
			if row.Revoked, err = s.Accounts.IssuerRevoked(ctx, user, identity.Issuer); err != nil {
				return linked, err
			}
		}
		linked.Accounts = append(linked.Accounts, row)
	}
	linked.Claims, err = s.Accounts.Claims(ctx, user)
	return linked, err
}

// refuseOnLinked shows Settings with err above the linked accounts.
func (s *Server) refuseOnLinked(c echo.Context, err error) error {
	return refuse(c, err, func(c echo.Context, form views.Form) error {
		return s.showSettings(c, views.Settings{Preferences: savedPreferences(userOf(c)), Linking: form})
	})
}

// ownerOnly guards an action that adds a way into an account, or deletes one.
// Its page sends the form again with the password.
func (s *Server) ownerOnly(action echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		current, _ := signedIn(c)
		err := s.Accounts.ConfirmOwner(c.Request().Context(), current, posted(c).Get("password"), clientOf(c))
		if err == nil {
			return action(c)
		}
		return refuse(c, err, func(c echo.Context, form views.Form) error {
			return s.showForm(c, form, views.ConfirmOwnerPage(form, s.Accounts.PasswordSignIn() && current.User.HasPassword))
		})
	}
}

func (s *Server) linkProvider(c echo.Context) error {
	if err := s.setOut(c, account.NewTrip{User: new(userOf(c))}); err != nil {
		return s.refuseOnLinked(c, err)
	}
	return nil
}

// finishLinking ends a trip that began in Settings; err is the provider's.
func (s *Server) finishLinking(c echo.Context, trip account.Trip, proof account.Proof, err error) error {
	current, ok := signedIn(c)
	if err == nil {
		err = s.Accounts.LinkProvider(c.Request().Context(), current.User, trip, proof)
	}
	switch {
	case err == nil:
		return done(c, "/settings", proof.Provider+" is linked. You can sign in with it from now on.")
	case ok:
		return s.refuseOnLinked(c, err)
	}
	return err
}

func (s *Server) identityParam(c echo.Context) (account.Identity, error) {
	id, err := idParam(c)
	if err != nil {
		return account.Identity{}, err
	}
	return s.Accounts.Identity(c.Request().Context(), userOf(c), id)
}

func (s *Server) confirmUnlink(c echo.Context) error {
	identity, err := s.identityParam(c)
	if err != nil {
		return err
	}
	return s.show(c, views.ConfirmPage(views.Confirmation{
		Question:    "Unlink " + identity.Provider + "?",
		Consequence: identity.Email + " there will no longer get into this account. Browsers that are signed in stay so until you sign them out.",
		Verb:        "Unlink", Cancel: "/settings",
	}))
}

func (s *Server) unlink(c echo.Context) error {
	identity, err := s.identityParam(c)
	if err == nil {
		err = s.Accounts.Unlink(c.Request().Context(), userOf(c), identity.ID, s.Providers.Issuers())
	}
	if err != nil {
		return s.refuseOnLinked(c, err)
	}
	return done(c, "/settings", identity.Provider+" is unlinked.")
}

const issuerAllowed = "Those agents can now read your data. Change what they may do on the Keys page."

func (s *Server) allowIssuer(c echo.Context) error {
	id, err := idParam(c)
	if err == nil {
		err = s.Accounts.AllowIssuer(c.Request().Context(), userOf(c), id)
	}
	if err != nil {
		return s.refuseOnLinked(c, err)
	}
	return done(c, "/settings", issuerAllowed)
}

func (s *Server) confirmClaim(c echo.Context) error {
	id, err := idParam(c)
	if err == nil {
		err = s.Accounts.ConfirmClaim(c.Request().Context(), userOf(c), id)
	}
	if err != nil {
		return s.refuseOnLinked(c, err)
	}
	return done(c, "/settings", issuerAllowed)
}
