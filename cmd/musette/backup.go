package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/musette/musette/internal/backup"
	"github.com/musette/musette/internal/store"
)

type backupCommand struct {
	File string `arg:"" help:"The ZIP file to write."`

	WithoutKey bool `help:"Leave the generated secret key out."`
	Force      bool `help:"Write over an earlier backup of that name."`
}

func (c backupCommand) Run(ctx context.Context, con console) error {
	return c.run(ctx, con, realWorld())
}

// run does not migrate, so that a new release can make the backup from before its upgrade.
func (c backupCommand) run(ctx context.Context, con console, w world) (err error) {
	s, err := readSettings(w.env)
	if err != nil {
		return err
	}
	db, err := store.OpenExisting(ctx, s.DatabaseURL, s.DataDir)
	if err != nil {
		return fmt.Errorf("nothing to back up in %s; give this command the server's MUSETTE_DATA_DIR or DATABASE_URL: %w", s.place(), err)
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	schema, err := db.Schema(ctx)
	if err != nil {
		return err
	}
	if schema.Current == 0 {
		return fmt.Errorf("nothing to back up in %s, which has none of Musette's tables; give this command the server's settings", s.place())
	}
	if err := schema.Known(); err != nil {
		return err
	}
	key, err := c.keyToInclude(ctx, s, db)
	if err != nil {
		return err
	}
	manifest, err := backup.Write(ctx, db, c.File, backup.Options{Key: key, Replace: c.Force, Version: version(), Now: w.now()})
	if err != nil {
		return err
	}
	advice := "The secret key is not in it; keep that too, since a restore needs it."
	if manifest.HasKey {
		advice = "It holds the secret key and is not encrypted; keep it private."
	}
	fmt.Fprintf(con.err, "Backed up %s to %s. %s\n", english.Plural(int(manifest.Users), "user", ""), c.File, advice)
	return nil
}

// keyToInclude is the generated key. A wrong key of either kind is named now,
// while the right one may still be found.
func (c backupCommand) keyToInclude(ctx context.Context, s settings, db *store.Store) (string, error) {
	if c.WithoutKey {
		return "", nil
	}
	const otherwise = "--without-key backs up the data alone"
	found, err := presentKey(s)
	if err != nil {
		return "", err
	}
	recorded, err := db.Settings(ctx)
	if err != nil {
		return "", err
	}
	if found.key == "" {
		if s.usesKeyFile() && recorded[keyCheckSetting] != "" {
			return "", fmt.Errorf("the secret key is missing: put %s back, or set MUSETTE_SECRET_KEY as the server has it; %s", found.source, otherwise)
		}
		return "", nil
	}
	switch fits, err := found.fits(s, recorded[keyCheckSetting]); {
	case err != nil:
		return "", err
	case !fits:
		return "", fmt.Errorf("%w; %s", found.wrong(), otherwise)
	case s.usesKeyFile():
		return found.key, nil
	}
	return "", nil
}

// place names the database for a message, without its password.
func (s settings) place() string {
	if s.DatabaseURL != "" {
		return "the database in DATABASE_URL"
	}
	return s.DataDir
}
