package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/musette/musette/internal/backup"
)

type restoreCommand struct {
	File string `arg:"" help:"A file that backup wrote, from either kind of database."`

	Force   bool `help:"Restore over existing data or another key. What was there is kept aside."`
	LostKey bool `help:"Restore although the backup's secret key is lost. Everyone must sign in and connect their accounts again."`
}

func (c restoreCommand) Run(ctx context.Context, con console) error {
	return c.run(ctx, con, realWorld())
}

func (c restoreCommand) run(ctx context.Context, con console, w world) error {
	s, err := readSettings(w.env)
	if err != nil {
		return err
	}
	archive, err := backup.Open(ctx, c.File)
	if err != nil {
		return err
	}
	defer archive.Close()
	to := backup.Target{DatabaseURL: s.DatabaseURL, DataDir: s.DataDir, Replace: c.Force, Version: version(), Now: w.now()}
	if s.usesKeyFile() {
		to.Key = archive.Key
	}
	if to.ForgetKey, err = c.checkKey(s, archive); err != nil {
		return err
	}
	done, err := archive.Restore(ctx, to)
	if done.Kept != "" {
		fmt.Fprintf(con.err, "What was there before is kept in %s. Delete that once you no longer need it.\n", done.Kept)
	}
	if err != nil {
		return err
	}
	for _, column := range slices.Sorted(maps.Keys(done.Mended)) {
		fmt.Fprintf(con.err, "%s: U+FFFD stands for NUL or invalid UTF-8, which PostgreSQL cannot store, in %s.\n", column, english.Plural(done.Mended[column], "row", ""))
	}
	if to.ForgetKey {
		fmt.Fprintln(con.err, "The backup's secret key is given up: everyone must sign in and connect their accounts again.")
	}
	fmt.Fprintf(con.err, "Restored %s, as of %s, to %s.\n", english.Plural(int(archive.Users), "user", ""), archive.CreatedAt.Format(time.RFC3339), s.place())
	return nil
}

// checkKey holds the key that a server would start with against the backup's
// check value. With --lost-key a wrong one is no error, and lost is true.
func (c restoreCommand) checkKey(s settings, archive *backup.Archive) (lost bool, err error) {
	found := foundKey{archive.Key, c.File}
	if !archive.HasKey || !s.usesKeyFile() {
		if found, err = presentKey(s); err != nil {
			return false, err
		}
	}
	fits, fault := archive.KeyCheck == "", "the secret key is missing"
	if found.key != "" {
		fault = fmt.Sprintf("the secret key in %s is not the one that this backup was used with", found.source)
		fits, err = found.fits(s, archive.KeyCheck)
	}
	switch {
	case err != nil || fits:
		return false, err
	case archive.HasKey && !s.usesKeyFile():
		return false, fmt.Errorf("%s; the backup holds it, and \"unzip -p %s %s\" prints it: "+
			"set MUSETTE_SECRET_KEY to that, or add it to MUSETTE_OLD_SECRET_KEYS to change to a new one", fault, c.File, secretKeyFile)
	case c.LostKey:
		return true, nil
	}
	return false, fmt.Errorf("%s; set MUSETTE_SECRET_KEY to the key of the server that made the backup, "+
		"or add that to MUSETTE_OLD_SECRET_KEYS to change to a new one; if it is lost, add --lost-key", fault)
}
