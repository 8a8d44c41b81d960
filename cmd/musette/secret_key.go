package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
)

const (
	secretKeyFile = "secret.key"
	// keyCheckSetting records which key the database was used with.
	keyCheckSetting = "secret_key_check"
)

// loadKeys finds the secret key and holds it against the database's check
// value. A wrong or missing key is named, never replaced.
func loadKeys(ctx context.Context, s settings, db *store.Store) (*secret.Keyring, error) {
	key, source := s.SecretKey, "MUSETTE_SECRET_KEY"
	if key == "" && s.DatabaseURL != "" {
		return nil, errors.New("MUSETTE_SECRET_KEY is required with PostgreSQL; make one with \"openssl rand -hex 32\" and give every replica the same")
	}
	if key == "" {
		source = filepath.Join(s.DataDir, secretKeyFile)
		var err error
		if key, err = generatedKey(ctx, source, db); err != nil {
			return nil, err
		}
	}
	keys, err := secret.NewKeyring(key, s.OldSecretKeys...)
	if err != nil {
		return nil, fmt.Errorf("check %s and MUSETTE_OLD_SECRET_KEYS: %w", source, err)
	}
	recorded, err := db.InitSetting(ctx, keyCheckSetting, keys.CheckValue())
	switch {
	case err != nil:
		return nil, err
	case !keys.Has(recorded):
		return nil, fmt.Errorf("the secret key in %s is not the one that this database was used with; "+
			"put that one back, or add it to MUSETTE_OLD_SECRET_KEYS to change to the new one", source)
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

	content, err := os.ReadFile(path)
	if !errors.Is(err, os.ErrNotExist) {
		return strings.TrimSpace(string(content)), err
	}
	recorded, err := db.Settings(ctx)
	if err != nil {
		return "", err
	}
	if recorded[keyCheckSetting] != "" {
		return "", fmt.Errorf("the secret key is missing: restore %s, or set MUSETTE_SECRET_KEY to the key that this database was used with", path)
	}
	key = secret.NewToken("")
	return key, writeWhole(path, key+"\n")
}

// writeWhole leaves either the whole file or none, even if the power fails.
func writeWhole(path, content string) error {
	file, err := os.OpenFile(path+".new", os.O_CREATE|os.O_TRUNC|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
