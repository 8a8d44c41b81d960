package export

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/store"
)

// accountRecord is what is left of a connection when it is disconnected and its
// data kept. It has no credentials, nor the id that its webhook's address is made from.
type accountRecord struct {
	Provider string            `json:"provider"`
	Account  string            `json:"account"`
	Options  map[string]string `json:"options,omitempty"`
	LastSync time.Time         `json:"last_sync,omitzero"`
}

func vendorAccounts(ctx context.Context, db *store.Store, user fitness.UserID, _ []string) (accounts []accountRecord, err error) {
	rows, err := db.Connections(ctx, user)
	for _, row := range rows {
		if account := (accountRecord{Provider: row.Provider, Account: row.Account, LastSync: row.Recent.SucceededAt.Time()}); row.Standing != store.Erasing {
			err = cmp.Or(err, json.Unmarshal([]byte(row.Options), &account.Options))
			accounts = append(accounts, account)
		}
	}
	return accounts, err
}

func (s *Service) providerInfo(name string) (provider.Info, bool) {
	if i := slices.IndexFunc(s.config.Providers, func(p provider.Info) bool { return p.Name == name }); i >= 0 {
		return s.config.Providers[i], true
	}
	return provider.Info{}, false
}

func (s *Service) checkProvider(name string) error {
	_, found := s.providerInfo(name)
	return want(found, "provider")
}

func (s *Service) accountShelf() shelf[accountRecord] {
	return shelf[accountRecord]{
		of: kindAccounts, load: vendorAccounts,
		name:    func(a accountRecord) string { return a.Provider },
		content: func(a accountRecord) any { return a.Account },
		check: func(a accountRecord) (accountRecord, error) {
			info, found := s.providerInfo(a.Provider)
			sound := true
			for name, value := range a.Options {
				sound = sound && isLine(value, fitness.MaxName) && slices.ContainsFunc(info.Options, func(f provider.Field) bool { return f.Name == name })
			}
			if now := s.config.Now(); a.LastSync.After(now) {
				a.LastSync = now
			}
			return a, cmp.Or(want(found, "provider"), want(accountHash.MatchString(a.Account), "account"), want(sound, "options"))
		},
		clashes: func(ctx context.Context, tx *store.Store, user fitness.UserID, a accountRecord) (bool, error) {
			_, err := tx.Connection(ctx, user, a.Provider) // one that is being erased
			if fitness.Is(err, fitness.NotFound) {
				return false, nil
			}
			return true, err
		},
		add: func(ctx context.Context, tx *store.Store, user fitness.UserID, a accountRecord) error {
			if a.Options == nil {
				a.Options = map[string]string{}
			}
			options, err := json.Marshal(a.Options)
			row := store.Connection{UserID: user, Provider: a.Provider, ID: rand.Text(), Account: a.Account, Standing: store.Disconnected, Options: string(options)}
			if err = cmp.Or(err, tx.ReplaceConnection(ctx, row, "{}")); err != nil {
				return err
			}
			return tx.EndTask(ctx, row, store.TaskRecent, store.SyncTask{SucceededAt: store.MillisOf(a.LastSync)}, 0)
		},
		remove: func(ctx context.Context, tx *store.Store, user fitness.UserID, a accountRecord) error {
			row, err := tx.Connection(ctx, user, a.Provider)
			if err != nil || row.Standing != store.Disconnected {
				return err
			}
			if hasData, err := tx.HasItems(ctx, user, a.Provider); err != nil || hasData {
				return err
			}
			return tx.DeleteConnection(ctx, row)
		},
	}
}
