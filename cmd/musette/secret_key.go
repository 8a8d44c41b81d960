package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
)

const (
	secretKeyFile   = secret.KeyFile
	keyCheckSetting = store.KeyCheckSetting
)

// foundKey is a secret key, and where it is from for messages.
type foundKey struct{ key, source string }

// ring adds the old keys.
func (k foundKey) ring(s settings) (*secret.Keyring, error) {
	keys, err := secret.NewKeyring(k.key, s.OldSecretKeys...)
	if err != nil {
		return nil, fmt.Errorf("check %s and MUSETTE_OLD_SECRET_KEYS: %w", k.source, err)
	}
	return keys, nil
}

// fits reports whether data with this check value can be read with the key and
// the old ones. Data without one has not been used with any key.
func (k foundKey) fits(s settings, checkValue string) (bool, error) {
	keys, err := k.ring(s)
	return err == nil && (checkValue == "" || keys.Has(checkValue)), err
}

func (k foundKey) wrong() error {
	return fmt.Errorf("the secret key in %s is not the one that this database was used with; "+
		"put that one back, or add it to MUSETTE_OLD_SECRET_KEYS to change to the new one", k.source)
}

// presentKey is the key of the settings, else that of the data folder. It
// makes none: the key is empty if there is neither.
func presentKey(s settings) (foundKey, error) {
	if !s.usesKeyFile() {
		return foundKey{s.SecretKey, "MUSETTE_SECRET_KEY"}, nil
	}
	path := filepath.Join(s.DataDir, secretKeyFile)
	key, err := secret.ReadKeyFile(path)
	if errors.Is(err, os.ErrNotExist) {
		err = nil
	}
	return foundKey{key, path}, err
}

func (s settings) usesKeyFile() bool { return s.SecretKey == "" && s.DatabaseURL == "" }

// loadKeys finds the secret key and holds it against the database's check
// value. A wrong or missing key is named, never replaced.
func loadKeys(ctx context.Context, s settings, db *store.Store) (*secret.Keyring, error) {
	found, err := presentKey(s)
	switch {
	case err != nil || found.key != "":
	case s.usesKeyFile():
		found.key, err = generatedKey(ctx, found.source, db)
	default:
		err = errors.New("MUSETTE_SECRET_KEY is required with PostgreSQL; make one with \"openssl rand -hex 32\" and give every replica the same")
	}
	if err != nil {
		return nil, err
	}
	keys, err := found.ring(s)
	if err != nil {
		return nil, err
	}
	recorded, err := db.InitSetting(ctx, keyCheckSetting, keys.CheckValue())
	switch {
	case err != nil:
		return nil, err
	case !keys.Has(recorded):
		return nil, found.wrong()
	case recorded != keys.CheckValue():
		err = db.SetSetting(ctx, keyCheckSetting, keys.CheckValue())
	}
	return keys, err
}

// generatedKey reads the key file, and on the very first run writes it.
func generatedKey(ctx context.Context, path string, db *store.Store) (key string, err error) {
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()

	if key, err = secret.ReadKeyFile(path); !errors.Is(err, os.ErrNotExist) {
		return key, err
	}
	recorded, err := db.Settings(ctx)
	if err != nil {
		return "", err
	}
	if recorded[keyCheckSetting] != "" {
		return "", fmt.Errorf("the secret key is missing: restore %s, or set MUSETTE_SECRET_KEY to the key that this database was used with", path)
	}
	key = secret.NewToken("")
	return key, secret.WriteKeyFile(path, key)
}
