package export

import (
	"context"
	"slices"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// shelf is a kind of record that has no origin and no versions, such as a
// setting. Restoring adds those that the account lacks and replaces none.
type shelf[T any] struct {
	of kind
	// load gives the user's records of some names, or all for nil. It may give more.
	load func(ctx context.Context, db *store.Store, user fitness.UserID, names []string) ([]T, error)
	// name tells a record from the user's others. It is shown, so it holds no health value.
	name  func(T) string
	check func(T) (T, error)

	add, remove func(ctx context.Context, tx *store.Store, user fitness.UserID, record T) error

	// The rest may be nil.

	// content is the part of a record that is compared, if not all of it.
	content func(T) any
	// vacant reports whether a record is one that every new account has.
	vacant func(T) bool
	// clashes reports whether the account contradicts a record that it lacks.
	clashes func(ctx context.Context, tx *store.Store, user fitness.UserID, record T) (bool, error)
}

// anyShelf is a shelf of any type.
type anyShelf interface {
	kind() kind
	export(context.Context, *writer) error
	restore(ctx context.Context, f *fileRestore, line []byte) error
	undo(ctx context.Context, tx *store.Store, user fitness.UserID, rows []store.RestoredRow) error
}

func (s *Service) shelves() []anyShelf {
	return []anyShelf{s.settingShelf(), s.accountShelf(), editShelf(), s.thresholdShelf(), weighInShelf(), preferenceShelf(), coachShelf()}
}

func (s shelf[T]) kind() kind { return s.of }

func (s shelf[T]) fingerprint(record T) string {
	if s.content != nil {
		return coach.Fingerprint(s.content(record))
	}
	return coach.Fingerprint(record)
}

func (s shelf[T]) export(ctx context.Context, w *writer) error {
	var records []T
	err := w.db.Snapshot(ctx, func(tx *store.Store) (err error) {
		records, err = s.load(ctx, tx, w.user.ID, nil)
		return err
	})
	for i := 0; i < len(records) && err == nil; i++ {
		err = w.add(s.of, records[i])
	}
	return err
}

func (s shelf[T]) find(ctx context.Context, tx *store.Store, user fitness.UserID, name string) (record T, found bool, err error) {
	records, err := s.load(ctx, tx, user, []string{name})
	if i := slices.IndexFunc(records, func(r T) bool { return s.name(r) == name }); i >= 0 {
		return records[i], true, err
	}
	return record, false, err
}

func (s shelf[T]) restore(ctx context.Context, f *fileRestore, line []byte) error {
	record, err := decode[T](line)
	if err == nil {
		record, err = s.check(record)
	}
	if err != nil {
		return err
	}
	user, row := f.Import.UserID, store.RestoredRow{Kind: string(s.of), Name: s.name(record), Fingerprint: s.fingerprint(record)}
	return f.queue(ctx, 6*rowBytes+len(line), func(tx *store.Store) error {
		current, found, err := s.find(ctx, tx, user, row.Name)
		held, clashes := "", false
		if found {
			held = s.fingerprint(current)
		} else if s.clashes != nil && err == nil {
			clashes, err = s.clashes(ctx, tx, user, record)
		}
		switch {
		case err != nil:
			return err
		case clashes:
			held = "another"
		// In the account that the export came from, a default is a later choice.
		case found && held != row.Fingerprint && s.vacant != nil && s.vacant(current) && !f.sameAccount:
			held = ""
		}
		return f.settle(ctx, tx, row, row.Name, held, func() error { return s.add(ctx, tx, user, record) })
	})
}

func (s shelf[T]) undo(ctx context.Context, tx *store.Store, user fitness.UserID, rows []store.RestoredRow) error {
	for _, row := range rows {
		current, found, err := s.find(ctx, tx, user, row.Name)
		if err == nil && found && s.fingerprint(current) == row.Fingerprint {
			err = s.remove(ctx, tx, user, current)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
