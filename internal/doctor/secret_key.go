package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/musette/musette/internal/secret"
)

// SecretKey says where the secret key comes from.
type SecretKey struct {
	// Value is MUSETTE_SECRET_KEY. Without it, SQLite has the key in File.
	Value, File string
	Old         []string
	// CheckSetting names the server setting that records which key the database was used with.
	CheckSetting string
}

// checkSecretKey also returns the keys, if they are those of the database.
func (i Installation) checkSecretKey(ctx context.Context, found database) (*secret.Keyring, Check) {
	const check subject = "Secret key"
	recorded, known := found.setting(ctx, i.Secret.CheckSetting)
	key, source := i.Secret.Value, "MUSETTE_SECRET_KEY"
	if key == "" && i.DatabaseURL != "" {
		return nil, check.fail("MUSETTE_SECRET_KEY is not set, and PostgreSQL needs it.",
			`Set it to the key that this database was used with or, for a new one, to the output of "openssl rand -hex 32".`)
	}
	if key == "" {
		source = i.Secret.File
		content, err := os.ReadFile(source)
		switch missing := errors.Is(err, os.ErrNotExist); {
		case missing && !known:
			return nil, check.skip("the database cannot be read")
		case missing && recorded == "":
			return nil, check.ok("There is none yet. The first start writes %s.", source)
		case missing:
			return nil, check.fail(source+" is missing.", "Restore it from a backup, or set MUSETTE_SECRET_KEY to the key that this database was used with.")
		case err != nil:
			return nil, check.fail(fmt.Sprintf("It cannot be read: %v.", err), "Check MUSETTE_DATA_DIR, and run this as the user that runs the server.")
		}
		key = strings.TrimSpace(string(content))
	}
	keys, err := secret.NewKeyring(key, i.Secret.Old...)
	switch {
	case err != nil:
		return nil, check.fail(fmt.Sprintf("The key in %s, or one in MUSETTE_OLD_SECRET_KEYS, has fewer than %d characters.", source, secret.MinKeyLength),
			`Put the whole key back or, for a new database, make one with "openssl rand -hex 32".`)
	case !known:
		return nil, check.skip("the database cannot be read")
	case recorded == "":
		return nil, check.ok("The key in %s is long enough, and the database has not been used with another.", source)
	case !keys.Has(recorded):
		return nil, check.fail("The key in "+source+" is not the one that this database was used with.",
			"Put that one back, or add it to MUSETTE_OLD_SECRET_KEYS to change to the new one.")
	case recorded != keys.CheckValue():
		return keys, check.warn("The database was last used with a key in MUSETTE_OLD_SECRET_KEYS.", "Restart every server to change to the key in "+source+".")
	case i.Secret.Value == "" && othersCanRead(source):
		return keys, check.warn("Other users of this machine may be able to read "+source+".", "Run chmod 600 on it.")
	}
	return keys, check.ok("The key in %s is the one that this database was used with.", source)
}

// setting is empty if it was never set, and not known if it cannot be read.
func (d database) setting(ctx context.Context, name string) (value string, known bool) {
	if d.unused() || d.db == nil {
		return "", d.unused()
	}
	settings, err := d.db.Settings(ctx)
	return settings[name], err == nil
}

// othersCanRead is false on Windows, whose modes say nothing of other users.
func othersCanRead(path string) bool {
	info, err := os.Stat(path)
	return runtime.GOOS != "windows" && err == nil && info.Mode().Perm()&0o044 != 0
}
