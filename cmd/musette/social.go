package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/identity"
	"github.com/musette/musette/web"
)

// accountOptions are for every command, so that none takes a password while they are off.
func accountOptions(from environment) ([]account.Option, error) {
	text := cmp.Or(from["MUSETTE_PASSWORD_SIGN_IN"], "true")
	on, err := strconv.ParseBool(text)
	if err != nil {
		return nil, fmt.Errorf("MUSETTE_PASSWORD_SIGN_IN is %q; set it to true or false", text)
	}
	return []account.Option{account.WithPasswordSignIn(on)}, nil
}

// wireSocial adds the sign-in providers and the outside issuer, and contacts none of them.
func (a *app) wireSocial(config *web.Config) error {
	settings, err := parse[identity.Settings](a.env)
	if err != nil {
		return err
	}
	on := identity.Env{Now: a.now, Log: a.log}
	if config.Providers, err = identity.NewProviders(settings, on); err != nil {
		return err
	}
	if len(config.Providers) == 0 && !a.accounts.PasswordSignIn() {
		return errors.New("MUSETTE_PASSWORD_SIGN_IN is false and no provider is set, so nobody could sign in; set one as docs/sign-in.md describes, or turn passwords on")
	}
	config.Issuer, err = identity.NewIssuer(settings, a.publicURL.String()+"/mcp", on)
	return err
}
