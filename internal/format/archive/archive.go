// Package archive finds the files inside folders, ZIP archives and gzip
// streams, told apart by content, within limits that bound the work.
package archive

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"

	"github.com/musette/musette/internal/fitness"
)

// HeadSize is how much of a file's start File.Head holds.
const HeadSize = 4096

// Limits bound one archive, with all that is nested in it.
type Limits struct {
	UnpackedBytes int64
	Entries       int
	// Nesting counts layers of ZIP and gzip: a .fit.gz in a ZIP in a ZIP is 3.
	Nesting int
}

// File is a file that is not itself an archive, or an archive that cannot be
// opened.
type File struct {
	// Path leads through the archives, as in "export.zip/activities/1.fit.gz".
	Path string
	// Inside is false for the very file that was given, gzipped or not.
	Inside bool
	// Progress is the share of the whole that has been read so far, 0 to 1.
	Progress func() float64
	// Err is a fitness.Error that says why the file cannot be opened. The
	// fields below are then empty.
	Err  error
	Head []byte
	// Body is the whole content. It is valid until the visit returns, and its
	// errors are fitness.Errors.
	Body io.Reader
	// Bundle is set for a folder of files that belong together. Body is then empty.
	Bundle *Bundle
}

// Visit takes each file, always in the same order, with CSV and XML files
// first because they may describe the others. An error ends the walk.
type Visit func(File) error

// place is where a file is: its path, and its share of the progress.
type place struct {
	path     string
	inside   bool
	depth    int
	from, to float64
	// read is the share of the file itself that has been read; nil at first.
	read func() float64
}

func (p place) progress() float64 {
	if p.read == nil {
		return p.from
	}
	return p.from + (p.to-p.from)*min(p.read(), 1)
}

// child is an entry that takes up the shares from one to another of its archive.
func (p place) child(name string, from, to float64) place {
	size := p.to - p.from
	return place{path: p.path + "/" + name, inside: true, depth: p.depth, from: p.from + size*from, to: p.from + size*to}
}

type walker struct {
	limits   Limits
	visit    Visit
	entries  int
	unpacked int64
}

// Walk visits the files in content. It stops with a TooLarge error as soon as
// the entries or the unpacked size pass their limit.
func Walk(name string, content io.ReaderAt, size int64, limits Limits, visit Visit) error {
	w := walker{limits: limits, visit: visit}
	return w.open(place{path: name, to: 1}, io.NewSectionReader(content, 0, size))
}

// isClutter recognises what file managers add beside the real files.
func isClutter(name string) bool {
	base := path.Base(name)
	return strings.HasPrefix(base, "._") || base == ".DS_Store" || base == "Thumbs.db" || base == "desktop.ini"
}

func listsFirst(a, b string) int {
	rank := func(name string) int {
		if extension := strings.ToLower(path.Ext(name)); extension == ".csv" || extension == ".xml" {
			return 0
		}
		return 1
	}
	return rank(a) - rank(b)
}

func (w *walker) refuse(at place, cause error) error {
	return w.visit(File{Path: at.path, Inside: at.inside, Progress: at.progress, Err: cause})
}

// open looks at the first bytes and unpacks or visits. A section reader lets
// a ZIP be read in place.
func (w *walker) open(at place, content io.Reader) error {
	section, inPlace := content.(*io.SectionReader)
	if inPlace {
		at.read = func() float64 {
			offset, _ := section.Seek(0, io.SeekCurrent) // asking where it is cannot fail
			return float64(offset) / float64(section.Size()+1)
		}
	}
	body := bufio.NewReaderSize(explained{content}, HeadSize)
	head, err := body.Peek(HeadSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return w.refuse(at, err)
	}
	isZIP := bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("PK\x05\x06"))
	isGzip := bytes.HasPrefix(head, []byte{0x1f, 0x8b, 8})
	if !isZIP && !isGzip {
		if err := w.visit(File{Path: at.path, Inside: at.inside, Progress: at.progress, Head: bytes.Clone(head), Body: body}); err != nil {
			return err
		}
		return w.checkUnpacked()
	}
	if at.depth++; at.depth > w.limits.Nesting {
		return w.refuse(at, fitness.Errorf(fitness.TooLarge, "archives are nested more than %d deep; unpack the outer ones first", w.limits.Nesting))
	}
	if isGzip {
		return w.gunzip(at, body)
	}
	if inPlace {
		return w.unzip(at, section, section.Size())
	}
	return w.spoolAndUnzip(at, body)
}

func (w *walker) gunzip(at place, content io.Reader) error {
	unpacked, err := gzip.NewReader(content)
	if err != nil {
		return w.refuse(at, explain(err))
	}
	return w.open(at, charged{unpacked, w})
}

func (w *walker) checkUnpacked() error {
	if w.unpacked > w.limits.UnpackedBytes {
		return fitness.Errorf(fitness.TooLarge, "it unpacks to more than %s; split it into smaller archives", humanize.IBytes(uint64(w.limits.UnpackedBytes)))
	}
	return nil
}

// charged counts what a gzip stream gives, since it declares no size.
type charged struct {
	io.Reader
	walker *walker
}

func (c charged) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.walker.unpacked += int64(n)
	if over := c.walker.checkUnpacked(); over != nil {
		return n, over
	}
	return n, err
}

// explained turns a decompressor's errors into words for people.
type explained struct{ io.Reader }

func (e explained) Read(p []byte) (int, error) {
	n, err := e.Reader.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // readers return io.EOF itself
		err = explain(err)
	}
	return n, err
}

func explain(err error) error {
	if !fitness.Is(err, fitness.Internal) {
		return err
	}
	cause := "is damaged"
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		cause = "is cut off"
	}
	return fitness.Errorf(fitness.Invalid, "its compressed data %s; download or pack it again", cause)
}
