package ingest

import (
	"context"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/jobs"
	"github.com/musette/musette/internal/store"
)

const (
	importJob = "import"
	// chunkSize is part of the stored form of a waiting upload.
	chunkSize = 512 << 10
	// maxWaiting imports per user keep one sender from filling the queue.
	maxWaiting = 5000
)

// Upload is a file on its way in.
type Upload struct {
	Name string
	Via  Via
	// GrantID is the key that sends it, or 0 for the user's own browser.
	GrantID int64
	// Size is the declared length, or negative when there is none.
	Size int64
	Body io.Reader
	// WeightUnit is for files whose weights have none. Without it, such a file
	// waits for NameWeightUnit.
	WeightUnit WeightUnit
}

// Receive saves an upload in the database and queues its import, which any
// replica may run. If it fails, nothing of the upload is kept.
func (s *Service) Receive(ctx context.Context, user fitness.UserID, upload Upload) (Import, error) {
	entry := s.newImport(user, path.Base(strings.ReplaceAll(upload.Name, `\`, "/")), upload.Via, store.ImportReceiving)
	entry.GrantID, entry.WeightUnit = upload.GrantID, string(upload.WeightUnit)
	if err := checkUnit(upload.WeightUnit); err != nil {
		return Import{}, err
	}
	if upload.Size > s.limits.UploadBytes {
		return Import{}, s.tooLarge(entry.Name)
	}
	if err := s.checkBacklog(ctx, user, max(upload.Size, 0), 1); err != nil {
		return Import{}, err
	}
	if err := s.db.CreateImport(ctx, entry); err != nil {
		return Import{}, err
	}
	err := s.saveChunks(ctx, &entry, upload.Body)
	if err == nil {
		entry.State = store.ImportQueued
		err = s.enqueue(ctx, s.db, entry)
	}
	if err != nil {
		return Import{}, errors.Join(err, s.discard(context.WithoutCancel(ctx), entry))
	}
	return Import{Import: entry}, nil
}

func (s *Service) newImport(user fitness.UserID, name string, via Via, state store.ImportState) store.Import {
	if name = fitness.CleanLine(name, fitness.MaxName); name == "" || name == "." || name == "/" {
		name = "upload"
	}
	return store.Import{ID: newID(), UserID: user, Name: name, Via: via, State: state, CreatedAt: s.now(), TouchedAt: s.now()}
}

func (s *Service) tooLarge(name string) error {
	return fitness.Errorf(fitness.TooLarge, "%s: it is larger than %s, the most that one upload may be. Split it into smaller archives.",
		name, humanize.IBytes(uint64(s.limits.UploadBytes)))
}

// checkBacklog bounds the disk that one user's waiting uploads can take.
func (s *Service) checkBacklog(ctx context.Context, user fitness.UserID, moreBytes int64, moreImports int) error {
	backlog, err := s.db.ImportBacklog(ctx, user)
	if err == nil && (backlog.Bytes+moreBytes > 2*s.limits.UploadBytes || backlog.Imports+moreImports > maxWaiting) {
		return fitness.Errorf(fitness.RateLimited, "Your earlier uploads are still being imported. Send this one again when they are done.")
	}
	return err
}

func (s *Service) saveChunks(ctx context.Context, entry *store.Import, body io.Reader) error {
	chunk := make([]byte, chunkSize)
	for seq := int64(0); ; seq++ {
		n, err := fill(chunk, body)
		if err != nil {
			return fitness.Errorf(fitness.Invalid, "%s: the upload broke off before its end. Send it again.", entry.Name)
		}
		if n == 0 {
			return nil
		}
		if entry.SizeBytes += int64(n); entry.SizeBytes > s.limits.UploadBytes {
			return s.tooLarge(entry.Name)
		}
		entry.TouchedAt = s.now()
		err = s.db.Transaction(ctx, func(tx *store.Store) error {
			if err := tx.SaveChunk(ctx, entry.UserID, entry.ID, seq, chunk[:n]); err != nil {
				return err
			}
			return tx.UpdateImport(ctx, *entry)
		})
		if err == nil && seq%16 == 15 {
			err = s.checkBacklog(ctx, entry.UserID, 0, 0)
		}
		if err != nil || n < chunkSize {
			return err
		}
	}
}

// fill reads until chunk is full or the body ends. Unlike io.ReadFull it tells
// a body that was cut off from one that ends inside the chunk.
func fill(chunk []byte, body io.Reader) (n int, err error) {
	for n < len(chunk) && err == nil {
		var more int
		more, err = body.Read(chunk[n:])
		n += more
	}
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a broken body
		err = nil
	}
	return n, err
}

func (s *Service) enqueue(ctx context.Context, db *store.Store, entry store.Import) error {
	entry.TouchedAt = s.now()
	return db.Transaction(ctx, func(tx *store.Store) error {
		if err := tx.UpdateImport(ctx, entry); err != nil {
			return err
		}
		return s.queue.Add(ctx, tx.SQLTx(), importJob, jobs.Job{User: entry.UserID, ID: entry.ID})
	})
}

func (s *Service) discard(ctx context.Context, entry store.Import) error {
	if err := s.db.DeleteChunks(ctx, entry.UserID, entry.ID); err != nil {
		return err
	}
	return s.db.DeleteImport(ctx, entry.UserID, entry.ID)
}

// storedUpload reads an upload back from its chunks.
type storedUpload struct {
	load  func(seq int64) ([]byte, error)
	size  int64
	seq   int64
	chunk []byte
	// failure takes the first error of the database. Unpackers report it as a
	// damaged file, which it is not.
	failure *error
}

func (u *storedUpload) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		at := offset + int64(n)
		if at >= u.size || at < 0 {
			return n, io.EOF
		}
		if *u.failure == nil && (u.chunk == nil || u.seq != at/chunkSize) {
			u.seq = at / chunkSize
			if u.chunk, *u.failure = u.load(u.seq); *u.failure == nil && int64(len(u.chunk)) != min(chunkSize, u.size-u.seq*chunkSize) {
				*u.failure = errors.New("a chunk of an upload has the wrong length")
			}
		}
		if *u.failure != nil {
			return n, *u.failure
		}
		n += copy(p[n:], u.chunk[at%chunkSize:])
	}
	return n, nil
}
