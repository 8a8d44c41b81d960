package coach

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// Tx is one athlete's records in one transaction. Its first storage error
// sticks: reads then give nothing, writes do nothing, and View or Update returns
// that error. So act on what was read only after they have returned nil.
//
// Work in a Tx must be brief, and must call no service: read history before it.
type Tx struct {
	Who Actor
	// Now is in the athlete's zone.
	Now   time.Time
	Today fitness.Date

	service *Service
	ctx     context.Context
	db      *store.Store
	mode    mode
	err     error
	after   []func(context.Context) error
	// changed says that the hooks of OnChange are due.
	changed bool
}

type mode int

const (
	reading mode = iota
	writing
	// rehearsing drops writes, to learn whether a change would be refused.
	rehearsing
)

func (s *Service) newTx(ctx context.Context, who Actor, db *store.Store, m mode) *Tx {
	now := s.Now(who)
	return &Tx{Who: who, Now: now.Truncate(time.Second), Today: fitness.DateOf(now), service: s, ctx: ctx, db: db, mode: m}
}

// View runs work on the records as of one moment.
func (s *Service) View(ctx context.Context, who Actor, work func(tx *Tx) error) error {
	return s.config.DB.Snapshot(ctx, func(db *store.Store) error {
		tx := s.newTx(ctx, who, db, reading)
		err := work(tx)
		return cmp.Or(tx.err, err)
	})
}

// Update runs work and keeps its writes unless it fails. An athlete's updates run
// one after another, on every replica, so what work has read stays true.
func (s *Service) Update(ctx context.Context, who Actor, work func(tx *Tx) error) error {
	var tx *Tx
	err := s.config.DB.Transaction(ctx, func(db *store.Store) error {
		if err := db.Serialize(ctx, fmt.Sprint("coach ", who.User)); err != nil {
			return err
		}
		tx = s.newTx(ctx, who, db, writing)
		err := work(tx)
		for _, hook := range s.onChange {
			if err == nil && tx.changed {
				err = hook(tx)
			}
		}
		return cmp.Or(tx.err, err)
	})
	for i := 0; err == nil && i < len(tx.after); i++ {
		err = tx.after[i](ctx)
	}
	return err
}

// view is View for work that gives a value.
func view[T any](ctx context.Context, s *Service, who Actor, work func(tx *Tx) (T, error)) (T, error) {
	return valueOf(ctx, s.View, who, work)
}

// update is Update for work that gives a value.
func update[T any](ctx context.Context, s *Service, who Actor, work func(tx *Tx) (T, error)) (T, error) {
	return valueOf(ctx, s.Update, who, work)
}

func valueOf[T any](ctx context.Context, run func(context.Context, Actor, func(*Tx) error) error, who Actor, work func(*Tx) (T, error)) (T, error) {
	var value, none T
	if err := run(ctx, who, func(tx *Tx) (err error) {
		value, err = work(tx)
		return err
	}); err != nil {
		return none, err
	}
	return value, nil
}

// Context is that of the transaction.
func (tx *Tx) Context() context.Context { return tx.ctx }

// Store is the transaction, for queuing a job in it.
func (tx *Tx) Store() *store.Store { return tx.db }

// AfterCommit runs work once the writes are kept. Update returns its error.
func (tx *Tx) AfterCommit(work func(context.Context) error) { tx.after = append(tx.after, work) }

func (tx *Tx) write(kind string, do func() error) {
	switch {
	case tx.err != nil || tx.mode == rehearsing:
	case tx.mode == reading:
		tx.err = errors.New("coach: a write to " + kind + " outside Update")
	default:
		tx.err = do()
		tx.changed = tx.changed || kind == string(planDays) || kind == string(injuries) || kind == string(safety)
	}
}

func (tx *Tx) put(kind, id string, day fitness.Date, value any) {
	tx.write(kind, func() error {
		body, err := json.Marshal(value)
		if err != nil {
			return err
		}
		return tx.db.SaveCoachRecord(tx.ctx, tx.Who.User, store.CoachRecord{Kind: kind, ID: id, Day: day, Body: string(body)})
	})
}

func (tx *Tx) get(kind, id string, into any) (found bool) {
	// An id that cleaning changes is nobody's, and PostgreSQL would refuse some.
	if tx.err != nil || id != fitness.CleanText(id, fitness.MaxNotes) {
		return false
	}
	var rows []store.CoachRecord
	if rows, tx.err = tx.db.CoachRecord(tx.ctx, tx.Who.User, kind, id); len(rows) > 0 {
		tx.err = json.Unmarshal([]byte(rows[0].Body), into)
	}
	return len(rows) > 0 && tx.err == nil
}

// Record is a value that a Table can hold. It is kept as its JSON, so fields can
// be added without a migration.
type Record interface {
	// Key gives its id within its table, and the day by which it is listed.
	Key() (id string, day fitness.Date)
}

// Table names a kind of record. Declare one as a constant; the name is stored,
// and no other Table or One may have it:
//
//	const Pushes Table[Push] = "push"
//
// Nothing is ever pruned, and all is deleted with the user.
type Table[T Record] string

// Get finds a record by its id.
func (t Table[T]) Get(tx *Tx, id string) (record T, found bool) {
	found = tx.get(string(t), id, &record)
	return record, found
}

// Between lists the records of some days, both included, by day and then by id.
func (t Table[T]) Between(tx *Tx, from, to fitness.Date) []T {
	if tx.err != nil {
		return nil
	}
	var rows []store.CoachRecord
	rows, tx.err = tx.db.CoachRecords(tx.ctx, tx.Who.User, string(t), from, to)
	// Databases collate differently, and a longer number is a later one.
	slices.SortFunc(rows, func(a, b store.CoachRecord) int {
		return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID))
	})
	records := make([]T, len(rows))
	for i, row := range rows {
		tx.err = cmp.Or(tx.err, json.Unmarshal([]byte(row.Body), &records[i]))
	}
	return records
}

// All lists every record, in the order of Between.
func (t Table[T]) All(tx *Tx) []T { return t.Between(tx, fitness.FirstDate, fitness.LastDate) }

// Put adds a record, or replaces the one with its id.
func (t Table[T]) Put(tx *Tx, record T) {
	id, day := record.Key()
	tx.put(string(t), id, day, record)
}

// Delete removes a record, if it is there.
func (t Table[T]) Delete(tx *Tx, id string) {
	tx.write(string(t), func() error { return tx.db.DeleteCoachRecord(tx.ctx, tx.Who.User, string(t), id) })
}

// Owners lists the users who have a record with this id. With the hash of a
// token as id, it finds whose the token is.
func (t Table[T]) Owners(ctx context.Context, s *Service, id string) ([]fitness.UserID, error) {
	return s.config.DB.CoachRecordOwners(ctx, string(t), id)
}

// One names a record of which an athlete has at most one. It is declared as a Table is.
type One[T any] string

// Get gives the record, or the zero value.
func (o One[T]) Get(tx *Tx) (record T, found bool) {
	found = tx.get(string(o), "", &record)
	return record, found
}

// Or gives the record laid over defaults.
func (o One[T]) Or(tx *Tx, defaults T) T {
	tx.get(string(o), "", &defaults)
	return defaults
}

// Put saves the record.
func (o One[T]) Put(tx *Tx, record T) { tx.put(string(o), "", 0, record) }

// Delete removes the record, if it is there.
func (o One[T]) Delete(tx *Tx) {
	tx.write(string(o), func() error { return tx.db.DeleteCoachRecord(tx.ctx, tx.Who.User, string(o), "") })
}

// Owners lists the users who have the record. Profiles.Owners are all who are coached.
func (o One[T]) Owners(ctx context.Context, s *Service) ([]fitness.UserID, error) {
	return s.config.DB.CoachRecordOwners(ctx, string(o), "")
}

// NewID gives an id such as d_20260615_001. The athlete never gets it again,
// even if its record is erased.
func (tx *Tx) NewID(prefix string) string {
	stem, last := prefix+"_"+tx.Now.Format("20060102"), 0
	tx.get("counter", stem, &last)
	tx.put("counter", stem, tx.Today, last+1)
	return fmt.Sprintf("%s_%03d", stem, last+1)
}

// Fingerprint is a short text that changes when any of the values' JSON does.
func Fingerprint(values ...any) string {
	text, err := json.Marshal(values)
	if err != nil {
		panic(err) // records hold only what JSON can
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// keep returns the items that pass a test, in a list of its own that is never nil.
func keep[T any](items []T, test func(T) bool) []T {
	kept := []T{}
	for _, item := range items {
		if test(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
