package connection

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/store"
)

// App is how a server stands with a vendor, for an admin. It names no user.
type App struct {
	Info provider.Info
	// Steps are Info.App's, with this server's address filled in.
	Steps  []string
	Fields []AppField
	// Ready says that users can connect.
	Ready bool
	// Slots is how many users may connect, or 0 for any number.
	Slots int
	// Connected counts all users' connections, of which SignedOut need a
	// sign-in and Failing could not sync the last time.
	Connected, SignedOut, Failing int
}

// AppField is a field of an App and its state.
type AppField struct {
	provider.Field
	// Value is empty for a secret; Set tells whether there is one.
	Value string
	Set   bool
	// Fixed says that the environment sets it, and the page cannot.
	Fixed bool
}

func appFields(info provider.Info) []provider.Field {
	if info.App == nil {
		return nil
	}
	return info.App.Fields
}

func (s *Service) fixed(field provider.Field) string {
	if field.Env == "" {
		return ""
	}
	return strings.TrimSpace(s.setting(field.Env))
}

// CheckSettings refuses a value in the environment that its field cannot have.
func CheckSettings(providers []provider.Provider, setting func(string) string) error {
	for _, p := range providers {
		for _, field := range appFields(p.Info()) {
			if field.Env == "" || strings.TrimSpace(setting(field.Env)) == "" {
				continue
			}
			if _, err := checkField(field, setting(field.Env)); err != nil {
				var choices []string
				for _, choice := range field.Choices {
					choices = append(choices, choice.Value)
				}
				return fmt.Errorf("%s is not valid; %s", field.Env, strings.TrimSpace(strings.ToLower(err.Error())+" "+strings.Join(choices, ", ")))
			}
		}
	}
	return nil
}

func (s *Service) savedApp(ctx context.Context, db *store.Store, name string) (map[string]string, error) {
	saved := map[string]string{}
	sealed, err := db.VendorApp(ctx, name)
	if err != nil || sealed == nil {
		return saved, err
	}
	if s.unseal(sealed, "app "+name, &saved) != nil {
		// After the loss of the secret key, an admin can only enter the values again.
		return map[string]string{}, nil //nolint:nilerr
	}
	return saved, nil
}

// appValues gives each field the environment's value, else the admin's, else its default.
func (s *Service) appValues(ctx context.Context, info provider.Info) (map[string]string, error) {
	if info.App == nil {
		return nil, nil
	}
	saved, err := s.savedApp(ctx, s.db, info.Name)
	for _, field := range info.App.Fields {
		saved[field.Name] = cmp.Or(s.fixed(field), saved[field.Name], field.Default)
	}
	return saved, err
}

func (s server) ready() bool {
	return !slices.ContainsFunc(appFields(s.info), func(f provider.Field) bool { return s.app[f.Name] == "" })
}

func (s server) slots() int {
	slots, _ := strconv.Atoi(s.app[provider.SlotsField])
	return slots
}

// App says how the server stands with a vendor.
func (s *Service) App(ctx context.Context, name string) (App, error) {
	_, server, err := s.serverOf(ctx, name)
	if err != nil {
		return App{}, err
	}
	app := App{Info: server.info, Ready: server.ready(), Slots: server.slots()}
	if registration := server.info.App; registration != nil {
		for _, step := range registration.Steps {
			app.Steps = append(app.Steps, strings.ReplaceAll(step, "{callback}", server.CallbackURL()))
		}
	}
	for _, field := range appFields(server.info) {
		state := AppField{Field: field, Set: server.app[field.Name] != "", Fixed: s.fixed(field) != ""}
		if !IsSecret(field) {
			state.Value = server.app[field.Name]
		}
		app.Fields = append(app.Fields, state)
	}
	rows, err := s.db.ConnectionsTo(ctx, name)
	for _, row := range rows {
		if app.Connected++; row.Standing == store.SignedOut {
			app.SignedOut++
		} else if row.Recent.Failures > 0 {
			app.Failing++
		}
	}
	return app, err
}

func (s *Service) serverOf(ctx context.Context, name string) (provider.Provider, server, error) {
	p, err := s.Provider(name)
	if err != nil {
		return nil, server{}, err
	}
	at, err := s.server(ctx, p)
	return p, at, err
}

// SaveApp saves an admin's values. A secret that is left empty stays as it was.
func (s *Service) SaveApp(ctx context.Context, name string, values url.Values) error {
	p, err := s.Provider(name)
	if err != nil {
		return err
	}
	return s.changeApp(ctx, name, func(saved map[string]string) error {
		for _, field := range appFields(p.Info()) {
			value := strings.TrimSpace(values.Get(field.Name))
			if s.fixed(field) != "" || IsSecret(field) && value == "" && saved[field.Name] != "" {
				continue
			}
			if saved[field.Name], err = checkField(field, value); err != nil {
				return err
			}
			if saved[field.Name] == field.Default { // so that a later default applies
				delete(saved, field.Name)
			}
		}
		return nil
	})
}

func (s *Service) changeApp(ctx context.Context, name string, change func(saved map[string]string) error) error {
	return s.db.Transaction(ctx, func(tx *store.Store) error {
		if err := tx.Serialize(ctx, "app "+name); err != nil {
			return err
		}
		saved, err := s.savedApp(ctx, tx, name)
		if err == nil {
			err = change(saved)
		}
		if err != nil {
			return err
		}
		sealed, err := s.seal(saved, "app "+name)
		if err != nil {
			return err
		}
		return tx.SetVendorApp(ctx, name, sealed)
	})
}

func (s *Service) resealApp(ctx context.Context, name string) error {
	sealed, err := s.db.VendorApp(ctx, name)
	if err != nil || sealed == nil || s.sealer.Current(sealed) {
		return err
	}
	if saved, err := s.savedApp(ctx, s.db, name); err != nil || len(saved) == 0 {
		return err // what cannot be opened stays, in case its key comes back
	}
	return s.changeApp(ctx, name, func(map[string]string) error { return nil })
}

// Check asks a vendor whether it answers this server and accepts its settings.
// It writes nothing, so it does not wait for a turn.
func (s *Service) Check(ctx context.Context, name string) error {
	p, at, err := s.serverOf(ctx, name)
	if err != nil {
		return err
	}
	if !at.ready() {
		return fitness.Errorf(fitness.Invalid, "%s is not set up on this server.", at.info.Title)
	}
	at.info.Gap = 0
	return p.Check(ctx, at)
}
