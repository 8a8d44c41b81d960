package connection

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
)

// sealedAccount is what a connection's credentials column holds.
type sealedAccount struct {
	ID          string
	Credentials provider.Credentials
}

// binding keeps a connection's credentials from being moved to another row.
func binding(c store.Connection) string {
	return fmt.Sprintf("connection %d %s %s", c.UserID, c.Provider, c.ID)
}

func (s *Service) seal(value any, binding string) ([]byte, error) {
	plain, err := json.Marshal(value)
	return s.sealer.Seal(plain, binding), err
}

func (s *Service) unseal(sealed []byte, binding string, into any) error {
	plain, err := s.sealer.Open(sealed, binding)
	if err == nil && json.Unmarshal(plain, into) != nil {
		return secret.ErrDamaged // the decoder's error may quote the secret
	}
	return err
}

// openAccount unseals a connection's credentials. An unknown key is the
// server's fault and can be put back, so it signs nobody out.
func (s *Service) openAccount(c store.Connection) (account sealedAccount, err error) {
	err = s.unseal(c.Credentials, binding(c), &account)
	switch {
	case errors.Is(err, secret.ErrDamaged):
		err = provider.Failf(provider.SignedOut, "The stored sign-in cannot be read.")
	case errors.Is(err, secret.ErrUnknownKey):
		err = provider.Failf(provider.Outage, "The sign-in is sealed under a secret key that this server does not have. Connect again, or ask the admin to put the key back.")
	}
	return account, err
}

// Upkeep drops abandoned sign-ins, and seals again under the current key what
// an earlier one sealed, so that the earlier can be retired.
func (s *Service) Upkeep(ctx context.Context) error {
	failures := []error{s.db.PruneAttempts(ctx, s.millis())}
	for _, info := range s.Providers() {
		rows, err := s.db.ConnectionsTo(ctx, info.Name)
		failures = append(failures, err, s.resealApp(ctx, info.Name))
		for _, row := range rows {
			if !s.sealer.Current(row.Credentials) {
				link := &Link{server: server{service: s}, row: row}
				err := link.Update(ctx, func(_ context.Context, current provider.Credentials) (provider.Credentials, error) {
					return current, nil
				})
				if provider.CauseOf(err) == 0 { // one that cannot be opened says so itself
					failures = append(failures, err)
				}
			}
		}
	}
	return errors.Join(failures...)
}
