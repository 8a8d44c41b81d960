package export

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/klauspost/compress/zip"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/archive"
	"github.com/musette/musette/internal/store"
)

//go:embed readme.txt
var readmeText []byte

// A data file ends once it reaches this size or names this many recordings. That
// bounds memory on both sides, and what a resumed import does again.
const (
	fileBytes      = 1 << 20
	fileRecordings = 100
)

// writer is one export under way.
type writer struct {
	db     *store.Store
	user   account.User
	zip    *zip.Writer
	folder string
	list   manifest

	// pending are the lines of the next data file, and weight counts their recordings.
	pending dataFile
	lines   bytes.Buffer
	weight  int
	numbers map[kind]int

	// samples and originals have the paths of the files written, by recording and by hash.
	samples   map[int64]string
	originals map[string]string
}

func (s *Service) newWriter(user account.User, to io.Writer) *writer {
	return &writer{
		db: s.config.DB, user: user, zip: zip.NewWriter(to), folder: s.folderName(user),
		list: manifest{
			Format: formatName, Version: Version, ExportedAt: s.config.Now().UTC().Truncate(time.Second),
			Account: user.Email, JoinedAt: user.CreatedAt.UTC(), Files: []dataFile{},
		},
		numbers: map[kind]int{}, samples: map[int64]string{}, originals: map[string]string{},
	}
}

func (w *writer) create(path string) (io.Writer, error) {
	return w.zip.CreateHeader(&zip.FileHeader{Name: w.folder + "/" + path, Method: zip.Deflate, Modified: w.list.ExportedAt})
}

func (w *writer) file(path string, content []byte) error {
	to, err := w.create(path)
	if err == nil {
		_, err = to.Write(content)
	}
	return err
}

func (w *writer) readme(context.Context) error { return w.file("README.txt", readmeText) }

// add puts a record in the data files of its kind.
func (w *writer) add(of kind, record any) error {
	if of != w.pending.Kind || w.lines.Len() >= fileBytes || w.weight >= fileRecordings {
		if err := w.flush(); err != nil {
			return err
		}
	}
	w.pending.Kind = of
	w.pending.Records++
	encoder := json.NewEncoder(&w.lines)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(record)
}

func (w *writer) flush() error {
	file := w.pending
	if file.Records == 0 {
		return nil
	}
	w.numbers[file.Kind]++
	file.Path = fmt.Sprintf("data/%s-%04d.jsonl", file.Kind, w.numbers[file.Kind])
	err := w.file(file.Path, w.lines.Bytes())
	w.list.Files, w.pending, w.weight = append(w.list.Files, file), dataFile{}, 0
	w.lines.Reset()
	return err
}

func (w *writer) finish(ctx context.Context) error {
	// An account that is being deleted has lost rows meanwhile.
	if _, err := w.db.User(ctx, w.user.ID); err != nil {
		return err
	}
	if err := w.flush(); err != nil {
		return err
	}
	list, err := json.MarshalIndent(w.list, "", " ")
	if err == nil {
		err = w.file(archive.BundleList, append(list, '\n'))
	}
	if err != nil {
		return err
	}
	return w.zip.Close()
}

// windows calls work for the days on which there are parts and a margin around
// them, so many at a time. Ranges lie a month apart, so no day comes twice.
func (w *writer) windows(ctx context.Context, margin, days fitness.Date, work func(store.DayRange) error) error {
	ranges, err := w.db.PartRanges(ctx, w.user.ID)
	for _, r := range ranges {
		r = r.Widen(margin)
		for from := r.FromDay; from <= r.ToDay && err == nil; from += days {
			err = work(store.DayRange{Subject: r.Subject, FromDay: from, ToDay: min(from+days-1, r.ToDay)})
		}
	}
	return err
}
