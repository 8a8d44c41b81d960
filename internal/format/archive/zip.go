package archive

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/zip"

	"github.com/musette/musette/internal/fitness"
)

// spoolAndUnzip copies a ZIP that is inside another archive to a private
// temporary file, because a ZIP cannot be read as a stream.
func (w *walker) spoolAndUnzip(at place, content io.Reader) error {
	spool, err := os.CreateTemp("", "musette-")
	if err != nil {
		return err
	}
	// Where an open file can be removed, a crash then leaves nothing behind.
	if os.Remove(spool.Name()) != nil {
		defer os.Remove(spool.Name())
	}
	defer spool.Close()
	size, err := io.Copy(spool, content)
	switch failure, ofAFile := errors.AsType[*os.PathError](err); {
	// The folder may never have that much room, so this is no outage to wait out.
	// It ends the walk: a refusal of this ZIP alone would renumber the files of a later try.
	case ofAFile && failure.Path == spool.Name():
		return fitness.Errorf(fitness.TooLarge, "the server's temporary folder has no room for a ZIP that is inside another archive; unpack the outer one, and import its files")
	case fitness.Is(err, fitness.Invalid):
		return w.refuse(at, err)
	case err != nil:
		return err
	}
	return w.unzip(at, spool, size)
}

func (w *walker) unzip(at place, content io.ReaderAt, size int64) error {
	directory := &directoryGuard{ReaderAt: content, allowed: w.limits.Entries - w.entries}
	archive, err := zip.NewReader(directory, size)
	directory.opened = true
	if directory.tripped || archive != nil && len(archive.File) > directory.allowed {
		return fitness.Errorf(fitness.TooLarge, "it holds more than %s files; split it into smaller archives", humanize.Comma(int64(w.limits.Entries)))
	}
	// Entry names are only shown, never used as paths, so none is insecure.
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return w.refuse(at, fitness.Errorf(fitness.Invalid, "the ZIP archive is damaged or cut off; download or pack it again"))
	}
	w.entries += len(archive.File)

	entries := slices.DeleteFunc(archive.File, func(entry *zip.File) bool {
		entry.Name = strings.ReplaceAll(entry.Name, `\`, "/")
		return strings.HasSuffix(entry.Name, "/") || isClutter(entry.Name)
	})
	// The reader refuses an entry that gives more than it declares.
	for _, entry := range entries {
		w.unpacked += int64(min(entry.UncompressedSize64, uint64(w.limits.UnpackedBytes)+1))
		if err := w.checkUnpacked(); err != nil {
			return err
		}
	}
	if len(entries) == 0 {
		return w.refuse(at, fitness.Errorf(fitness.NoData, "the ZIP archive is empty"))
	}
	slices.SortStableFunc(entries, func(a, b *zip.File) int { return listsFirst(a.Name, b.Name) })
	entries, bundles := gather(entries, w.limits, func(entry *zip.File) string { return entry.Name }, func(entry *zip.File) member {
		return member{int64(entry.UncompressedSize64), func() (io.ReadCloser, error) { return unpack(entry) }}
	})
	// An entry takes about as long as its size, and an empty one as a small file.
	weight := func(entry *zip.File) float64 {
		if bundle := bundles.listedBy(entry.Name); bundle != nil {
			return float64(bundle.size) + 10_000
		}
		return float64(entry.UncompressedSize64) + 10_000
	}
	var before, all float64
	for _, entry := range entries {
		all += weight(entry)
	}
	for _, entry := range entries {
		inner := at.child(entry.Name, before/all, (before+weight(entry))/all)
		if bundle := bundles.listedBy(entry.Name); bundle != nil {
			err = w.visitBundle(inner, bundle)
		} else {
			err = w.openEntry(inner, entry)
		}
		if err != nil {
			return err
		}
		before += weight(entry)
	}
	return nil
}

func unpack(entry *zip.File) (io.ReadCloser, error) {
	const encrypted = 0x1
	if entry.Flags&encrypted != 0 {
		return nil, fitness.Errorf(fitness.Invalid, "it is protected by a password; pack it again without one")
	}
	content, err := entry.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return nil, fitness.Errorf(fitness.Invalid, "it is packed by a method other than Deflate; pack it again as a plain ZIP")
	}
	if err != nil {
		return nil, explain(err)
	}
	return content, nil
}

func (w *walker) openEntry(at place, entry *zip.File) error {
	content, err := unpack(entry)
	if err != nil {
		return w.refuse(at, err)
	}
	defer content.Close()
	limit := int64(entry.UncompressedSize64) + 1
	counted := &io.LimitedReader{R: content, N: limit}
	at.read = func() float64 { return float64(limit-counted.N) / float64(limit) }
	return w.open(at, counted)
}

// directoryGuard stops the reading of a ZIP's directory once it is too long.
// The ZIP reader loads all of it into memory, whatever count the file declares.
type directoryGuard struct {
	io.ReaderAt
	allowed         int
	headers, bytes  int
	opened, tripped bool
}

func (g *directoryGuard) ReadAt(p []byte, offset int64) (int, error) {
	// The search for the directory reads the file's last 65 KiB as well.
	const slack, bytesPerEntry = 2000, 512
	n, err := g.ReaderAt.ReadAt(p, offset)
	if g.opened {
		return n, err
	}
	g.headers, g.bytes = g.headers+bytes.Count(p[:n], []byte("PK\x01\x02")), g.bytes+n
	if g.tripped = g.headers > g.allowed+slack || g.bytes > (g.allowed+slack)*bytesPerEntry; g.tripped {
		return 0, errors.New("the directory is too long")
	}
	return n, err
}
