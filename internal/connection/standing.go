package connection

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
)

const revokeTime = 15 * time.Second

// change runs work on a user's connection, which is zero if there is none, in
// turn with the writes of its syncs.
func (s *Service) change(ctx context.Context, user fitness.UserID, name string, work func(tx *store.Store, row store.Connection) error) error {
	return s.db.Transaction(ctx, func(tx *store.Store) error {
		if err := tx.LockHistory(ctx, user); err != nil {
			return err
		}
		row, err := tx.Connection(ctx, user, name)
		if err != nil && !fitness.Is(err, fitness.NotFound) {
			return err
		}
		return work(tx, row)
	})
}

// connect saves a signed-in account. The same account again goes on where it was,
// and access to another that it replaces is revoked.
func (s *Service) connect(ctx context.Context, user fitness.UserID, at server, account provider.Account) error {
	name := at.info.Name
	var replaced store.Connection
	err := s.change(ctx, user, name, func(tx *store.Store, old store.Connection) error {
		row := store.Connection{
			UserID: user, Provider: name, ID: rand.Text(), Account: secret.Hash(name + " " + account.ID)[:16], Standing: store.Connected,
			Options: "{}", EndsAt: store.MillisOf(account.Credentials.EndsAt), ConnectedAt: s.millis(),
		}
		err := s.admit(ctx, tx, at, row, old)
		if err != nil {
			return err
		}
		again := old.Account == row.Account && old.Credentials != nil
		if again {
			row.ID = old.ID
		}
		if old.Account == row.Account {
			row.Options = old.Options
		} else {
			replaced = old
		}
		if row.Credentials, err = s.seal(sealedAccount{account.ID, account.Credentials}, binding(row)); err != nil {
			return err
		}
		if again {
			err = tx.RenewConnection(ctx, row)
		} else {
			err = tx.ReplaceConnection(ctx, row, s.newProgress().String())
		}
		if err == nil {
			err = s.setOptions(ctx, tx, row, account.Options)
		}
		if err != nil {
			return err
		}
		return s.Ask(ctx, tx, row, store.TaskRecent, s.now())
	})
	if err == nil {
		s.revoke(ctx, replaced)
	}
	return err
}

// admit refuses a connection for which there is no place.
func (s *Service) admit(ctx context.Context, tx *store.Store, at server, row, old store.Connection) error {
	if old.Standing == store.Erasing {
		return fitness.Errorf(fitness.Conflict, "The data of the earlier connection is still being erased. Connect again in a few minutes.")
	}
	if err := tx.Serialize(ctx, "connect "+row.Provider); err != nil {
		return err
	}
	closed, err := s.closed(ctx, tx, at, row.UserID)
	if err != nil {
		return err
	}
	if closed != "" {
		return fitness.Errorf(fitness.Conflict, "%s", closed)
	}
	// Two holders of rotating tokens would sign each other out.
	others, err := tx.ConnectionsTo(ctx, row.Provider)
	if slices.ContainsFunc(others, func(c store.Connection) bool { return c.Account == row.Account && c.UserID != row.UserID }) {
		return fitness.Errorf(fitness.Conflict, "That account is connected to another user of this server. It has to be disconnected there first.")
	}
	return err
}

// SetOptions saves a connection's options. If one has changed, the whole account is read again.
func (s *Service) SetOptions(ctx context.Context, user fitness.UserID, name string, values url.Values) error {
	p, err := s.Provider(name)
	if err == nil {
		values, err = checkFields(p.Info().Options, values)
	}
	if err != nil {
		return err
	}
	options := map[string]string{}
	for field := range values {
		options[field] = values.Get(field)
	}
	return s.change(ctx, user, name, func(tx *store.Store, row store.Connection) error {
		if row.Credentials == nil {
			return errNotConnected
		}
		return s.setOptions(ctx, tx, row, options)
	})
}

var errNotConnected = fitness.Errorf(fitness.Conflict, "Connect the account first.")

func (s *Service) setOptions(ctx context.Context, tx *store.Store, row store.Connection, changes map[string]string) error {
	options := map[string]string{}
	if err := json.Unmarshal([]byte(row.Options), &options); err != nil {
		return err
	}
	maps.Copy(options, changes)
	text, err := json.Marshal(options)
	if err != nil || string(text) == row.Options {
		return err
	}
	row.Options = string(text)
	if err := errors.Join(tx.SetConnectionOptions(ctx, row), tx.ForgetItemVersions(ctx, row)); err != nil {
		return err
	}
	return s.restart(ctx, tx, row)
}

// Disconnect erases a connection's credentials, and unless keepData, all that
// only it supplied. It reports whether the vendor has ended Musette's access too.
func (s *Service) Disconnect(ctx context.Context, user fitness.UserID, name string, keepData bool) (revoked bool, err error) {
	var old store.Connection
	err = s.change(ctx, user, name, func(tx *store.Store, row store.Connection) error {
		if old = row; row.ID == "" || row.Standing == store.Erasing {
			return fitness.Errorf(fitness.NotFound, "That account is not connected.")
		}
		hasData, err := tx.HasItems(ctx, user, name)
		if err = errors.Join(err, tx.DeleteAttempt(ctx, user, name)); err != nil {
			return err
		}
		if !hasData {
			return tx.DeleteConnection(ctx, row)
		}
		row.ID, row.Credentials, row.EndsAt, row.Standing = rand.Text(), nil, 0, store.Erasing
		if keepData {
			row.Standing = store.Disconnected
		}
		if err := tx.ReplaceConnection(ctx, row, "{}"); err != nil {
			return err
		}
		if keepData { // the time of the last sync says how old the data is
			return tx.EndTask(ctx, row, store.TaskRecent, store.SyncTask{SucceededAt: old.Recent.SucceededAt}, 0)
		}
		return s.Ask(ctx, tx, row, store.TaskPast, s.now())
	})
	return err == nil && s.revoke(ctx, old), err
}

// revoke tells the vendor that a connection has ended.
func (s *Service) revoke(ctx context.Context, row store.Connection) bool {
	p, err := s.Provider(row.Provider)
	if err != nil || row.Credentials == nil {
		return false
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), revokeTime)
	defer cancel()
	link, err := s.link(ctx, row)
	if err == nil {
		link.leaving = true
		err = p.Revoke(ctx, link)
	}
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		s.log.Warn("cannot revoke a connection", "provider", row.Provider, "user", row.UserID, "error", Loggable(err))
	}
	return err == nil
}

// Loggable words an error for the log. That of a fitness.Error may quote a
// user's input, so only its code is given.
func Loggable(err error) string {
	if failure := fitness.AsError(err); provider.CauseOf(err) == 0 && failure.Code != fitness.Internal {
		return string(failure.Code)
	}
	return err.Error()
}
