package export

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/archive"
	"github.com/musette/musette/internal/format/charset"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/store"
)

// The most that the list and a data file may hold. Both are read whole.
const (
	maxListBytes = 4 << 20
	maxDataBytes = 64 << 20
)

// restore is one export on its way into an account. Nothing in it says whose
// that is: every record goes to the user of the import.
type restore struct {
	*ingest.Restoring
	service *Service
	// sameAccount says that the export was made of this very account.
	sameAccount bool
}

// byOwner reports whether the user or the operator sent it. Any app may hold an upload key.
func (r restore) byOwner() bool {
	return r.Import.GrantID == 0 && (r.Import.Via == ingest.ViaPage || r.Import.Via == ingest.ViaCommand)
}

func (s *Service) restore(ctx context.Context, from *ingest.Restoring) error {
	r := restore{Restoring: from, service: s}
	text, err := r.text(archive.BundleList, maxListBytes)
	var list manifest
	if err == nil {
		list, err = parseManifest([]byte(text))
	}
	if err == nil && len(list.Files) == 0 {
		err = invalid("it lists no files; use the ZIP as it was downloaded")
	}
	if err != nil {
		return r.File(ctx, archive.BundleList, func() (ingest.Restored, error) { return ingest.Restored{}, err })
	}
	user, err := s.config.Accounts.UserByID(ctx, r.Import.UserID)
	if err != nil {
		return err
	}
	// A move to PostgreSQL rounds the time.
	r.sameAccount = list.Account == user.Email && list.JoinedAt.Sub(user.CreatedAt).Abs() < time.Millisecond
	order := kinds()
	slices.SortStableFunc(list.Files, func(a, b dataFile) int { return slices.Index(order, a.Kind) - slices.Index(order, b.Kind) })
	for _, file := range list.Files {
		if err := r.File(ctx, file.Path, func() (ingest.Restored, error) { return r.file(ctx, file) }); err != nil {
			return err
		}
	}
	return nil
}

// read loads one of the export's files. Its errors are the file's.
func (r restore) read(name string, limit int64) ([]byte, error) {
	file, err := r.Files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err == nil && int64(len(content)) > limit {
		err = fitness.Errorf(fitness.TooLarge, "it is larger than %s, the most that one file of this kind may be", humanize.IBytes(uint64(limit)))
	}
	return content, err
}

func (r restore) text(name string, limit int64) (string, error) {
	content, err := r.read(name, limit)
	if err != nil {
		return "", err
	}
	return charset.Decode(content, ""), nil
}

// undo removes what an import restored, has not changed since, and no other
// import supplied. Recordings and health data go with the import's origin.
func (s *Service) undo(ctx context.Context, entry store.Import) error {
	if found, err := s.config.DB.HasRestored(ctx, entry); err != nil || !found {
		return err
	}
	type remover func(context.Context, *store.Store, fitness.UserID, []store.RestoredRow) error
	removers := map[kind]remover{kindItems: undoItems}
	for _, shelf := range s.shelves() {
		removers[shelf.kind()] = shelf.undo
	}
	for _, of := range slices.Backward(kinds()) {
		for more := removers[of] != nil; more; {
			work := func(tx *store.Store) error {
				rows, err := tx.TakeRestored(ctx, entry, string(of))
				if more = len(rows) > 0; err != nil {
					return err
				}
				return removers[of](ctx, tx, entry.UserID, slices.DeleteFunc(rows, func(row store.RestoredRow) bool { return row.Shared }))
			}
			if err := s.transaction(ctx, entry.UserID, of, work); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Service) transaction(ctx context.Context, user fitness.UserID, of kind, work func(tx *store.Store) error) error {
	if of == kindCoach {
		return s.rewriteCoach(ctx, user, work)
	}
	return s.config.DB.Transaction(ctx, func(tx *store.Store) error {
		if err := tx.LockHistory(ctx, user); err != nil {
			return err
		}
		return work(tx)
	})
}
