// Package backup writes a whole installation to one file, and puts it back.
// The file is the same for both databases, which is how data moves between them.
package backup

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/klauspost/compress/flate"

	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
)

const (
	// format rises when an older program would misread the archive.
	format       = 1
	manifestFile = "musette-backup.json"
	// maxSmallEntry bounds the manifest and the key, in bytes.
	maxSmallEntry = 1 << 20
)

// Manifest describes a backup.
type Manifest struct {
	Format    int           `json:"format"`
	Version   string        `json:"version"`
	CreatedAt time.Time     `json:"created_at"`
	From      store.Dialect `json:"from"`
	Schema    int64         `json:"schema"`
	Users     int64         `json:"users"`
	// KeyCheck identifies the secret key of the data, whether or not the archive HasKey.
	KeyCheck string `json:"key_check"`
	HasKey   bool   `json:"has_key"`
}

// pack writes the archive of a database file.
func pack(ctx context.Context, to io.Writer, manifest Manifest, key, database string) error {
	described, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return err
	}
	file, err := os.Open(database)
	if err != nil {
		return err
	}
	defer file.Close()

	archive := zip.NewWriter(to)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.DefaultCompression) })
	add := func(name string, content io.Reader) error {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: manifest.CreatedAt}
		header.SetMode(0o600)
		entry, err := archive.CreateHeader(header)
		if err == nil {
			_, err = io.Copy(entry, cancellable{ctx, content})
		}
		return err
	}
	err = add(manifestFile, strings.NewReader(string(described)+"\n"))
	if err == nil && manifest.HasKey {
		err = add(secret.KeyFile, strings.NewReader(key+"\n"))
	}
	if err == nil {
		err = add(store.SQLiteFile, file)
	}
	if err != nil {
		return err
	}
	return archive.Close()
}

// Archive is an open backup, all of whose checksums hold.
type Archive struct {
	Manifest
	// Key is the secret key, if it HasKey.
	Key string

	path string
	zip  *zip.ReadCloser
}

// Open reads a backup through, and refuses one that is damaged or cut.
func Open(ctx context.Context, path string) (*Archive, error) {
	if info, err := os.Stat(path); err != nil {
		return nil, fmt.Errorf("cannot open the backup: %w", err)
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a file; name one that \"musette backup\" wrote", path)
	}
	reader, err := zip.OpenReader(path)
	if errors.Is(err, os.ErrPermission) {
		return nil, fmt.Errorf("cannot open the backup: %w", err)
	} else if err != nil {
		return nil, fmt.Errorf("%s is cut short, damaged or not a backup; name a whole file that \"musette backup\" wrote", path)
	}
	reader.RegisterDecompressor(zip.Deflate, flate.NewReader)
	a := &Archive{path: path, zip: reader}
	if err := a.read(ctx); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

// Close closes the file.
func (a *Archive) Close() error { return a.zip.Close() }

func (a *Archive) read(ctx context.Context) error {
	described, err := a.small(manifestFile)
	if errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("%s is not a backup, as it has no %s; one user's export is read by \"musette import\"", a.path, manifestFile)
	}
	if err == nil {
		err = json.Unmarshal(described, &a.Manifest)
	}
	if a.Format > format {
		return fmt.Errorf("%s has format %d and this program knows only %d; restore it with the newer Musette that wrote it", a.path, a.Format, format)
	}
	if err == nil && a.HasKey {
		var key []byte
		key, err = a.small(secret.KeyFile)
		a.Key = strings.TrimSpace(string(key))
	}
	if err == nil {
		err = a.unpack(ctx, io.Discard)
	}
	if err != nil {
		return a.damaged(ctx, err)
	}
	return nil
}

func (a *Archive) damaged(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("%s is damaged; use another copy, or an earlier backup: %w", a.path, cause)
}

func (a *Archive) small(name string) ([]byte, error) {
	entry, err := a.zip.Open(name)
	if err != nil {
		return nil, err
	}
	defer entry.Close()
	return io.ReadAll(io.LimitReader(entry, maxSmallEntry))
}

// unpack writes the database. It fails at the end if the checksum is wrong.
func (a *Archive) unpack(ctx context.Context, to io.Writer) error {
	entry, err := a.zip.Open(store.SQLiteFile)
	if err != nil {
		return err
	}
	defer entry.Close()
	_, err = io.Copy(to, cancellable{ctx, entry})
	return err
}

// cancellable lets a signal stop a long copy.
type cancellable struct {
	ctx  context.Context
	from io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.from.Read(p)
}
