package syncer

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/lease"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/store"
)

const (
	// batchWeight takes SQLite's writer for about 20 ms.
	batchWeight = 512 << 10
	// batchAge bounds what a crash makes a feed fetch again.
	batchAge  = 2 * time.Second
	maxIDSize = 200
)

// sink is a provider.Sink that saves in batches.
type sink struct {
	service *Service
	held    *lease.Lease
	link    *connection.Link

	batch  []store.PackedItem
	weight int
	opened time.Time
	// failure is that of saving, and is kept in case a feed carries on.
	failure error

	seen      map[store.ItemKey]bool
	cursor    string
	skipped   int
	firstSkip string
	// changed says that the history has; oldest is the first day with data.
	changed bool
	oldest  *fitness.Date
	// doubtful says that an item was left out, and is not known to be gone yet.
	doubtful bool
}

func (s *Service) newSink(held *lease.Lease, link *connection.Link) *sink {
	return &sink{service: s, held: held, link: link, seen: map[store.ItemKey]bool{}}
}

func (s *sink) Cursor() string          { return s.cursor }
func (s *sink) SetCursor(cursor string) { s.cursor = cursor }
func (s *sink) Keep(kind, id string)    { s.seen[store.ItemKey{Kind: kind, ID: id}] = true }

func (s *sink) Skip(format string, args ...any) {
	if s.skipped++; s.skipped == 1 {
		s.firstSkip = fitness.CleanLine(fmt.Sprintf(format, args...), 200)
	}
}

// storable reports whether both databases can hold an id as it is.
func storable(id string) bool { return id != "" && id == fitness.CleanLine(id, maxIDSize) }

func (s *sink) Put(ctx context.Context, item provider.Item) error {
	if !storable(item.ID) {
		s.Skip("a record of kind %s has no usable id", item.Kind)
		return nil
	}
	s.Keep(item.Kind, item.ID)
	packed, err := s.pack(item)
	if err != nil {
		s.Skip("a record of kind %s holds a value that cannot be stored", item.Kind)
		return nil //nolint:nilerr // one bad record stops nothing
	}
	if packed.Digest != 0 && item.Day >= firstDay && (s.oldest == nil || item.Day < *s.oldest) {
		s.oldest = new(item.Day)
	}
	if len(s.batch) == 0 {
		s.opened = time.Now()
	}
	s.drop(packed.Key())
	s.batch, s.weight = append(s.batch, packed), s.weight+packed.Weight()
	if s.weight >= batchWeight || time.Since(s.opened) > batchAge {
		return s.flush(ctx)
	}
	return s.failure
}

func (s *sink) drop(key store.ItemKey) {
	s.batch = slices.DeleteFunc(s.batch, func(p store.PackedItem) bool { return p.Key() == key })
}

func (s *sink) pack(item provider.Item) (store.PackedItem, error) {
	now := s.service.now()
	content := store.ItemContent{Document: item.Document, File: item.File, Recordings: item.Recordings, AsOf: now.UnixMicro()}
	for _, t := range item.Thresholds {
		if t.Value > 0 {
			content.Thresholds = append(content.Thresholds, t)
		}
	}
	for _, f := range item.Facts {
		f.Name, f.Text = fitness.CleanLine(f.Name, fitness.MaxName), fitness.CleanLine(f.Text, fitness.MaxName)
		content.Facts = append(content.Facts, f)
	}
	if item.Health != nil {
		collector := fitness.NewCollector(now, func(parts []fitness.Part) error {
			content.Parts = append(content.Parts, parts...)
			return nil
		})
		collector.DateByArrival()
		item.Health(collector)
		if err := collector.Flush(); err != nil {
			return store.PackedItem{}, err
		}
		if collector.ProblemCount > 0 {
			s.Skip("%s", collector.Problems[0])
			s.skipped += collector.ProblemCount - 1
		}
	}
	return store.PackItem(store.StoredItem{Kind: item.Kind, ID: item.ID, Day: item.Day, Version: fitness.CleanText(item.Version, 4000)}, content)
}

// flush saves the items of the batch that have changed.
func (s *sink) flush(ctx context.Context) error {
	if s.failure == nil && len(s.batch) > 0 {
		s.failure = s.save(ctx, s.batch)
	}
	s.batch, s.weight = nil, 0
	return s.failure
}

func (s *sink) save(ctx context.Context, batch []store.PackedItem) error {
	ids := map[string][]string{}
	for _, item := range batch {
		ids[item.Kind] = append(ids[item.Kind], item.ID)
	}
	stored := map[store.ItemKey]store.StoredItem{}
	for _, kind := range slices.Sorted(maps.Keys(ids)) {
		items, err := s.service.db.Items(ctx, s.link.Row(), kind, ids[kind])
		if err != nil {
			return err
		}
		for _, item := range items {
			stored[item.Key()] = item
		}
	}
	var changed []store.PackedItem
	var relabelled []store.StoredItem
	for _, item := range batch {
		if old, found := stored[item.Key()]; !found || old.Digest != item.Digest {
			changed = append(changed, item)
		} else if old != item.StoredItem {
			relabelled = append(relabelled, item.StoredItem)
		}
	}
	if len(changed)+len(relabelled) == 0 {
		return nil
	}
	return write(ctx, s.held, s.link, func(tx *store.Store, row store.Connection) (err error) {
		for i := 0; i < len(relabelled) && err == nil; i++ {
			err = tx.RelabelItem(ctx, row, relabelled[i])
		}
		if err != nil || len(changed) == 0 {
			return err
		}
		s.changed = true
		return tx.SaveItems(ctx, row, changed)
	})
}

func (s *sink) Remove(ctx context.Context, kind, id string) error {
	key := store.ItemKey{Kind: kind, ID: id}
	s.drop(key)
	if _, found, err := s.stored(ctx, key); err != nil || !found {
		return err
	}
	s.changed = true
	return write(ctx, s.held, s.link, func(tx *store.Store, row store.Connection) error {
		return tx.RemoveItems(ctx, row, []store.ItemKey{key})
	})
}

func (s *sink) stored(ctx context.Context, key store.ItemKey) (item store.StoredItem, found bool, err error) {
	if !storable(key.ID) {
		return item, false, nil
	}
	items, err := s.service.db.Items(ctx, s.link.Row(), key.Kind, []string{key.ID})
	if err != nil || len(items) == 0 {
		return item, false, err
	}
	return items[0], true, nil
}

func (s *sink) Version(ctx context.Context, kind, id string) (string, error) {
	key := store.ItemKey{Kind: kind, ID: id}
	if i := slices.IndexFunc(s.batch, func(p store.PackedItem) bool { return p.Key() == key }); i >= 0 {
		return s.batch[i].Version, nil
	}
	item, _, err := s.stored(ctx, key)
	return item.Version, err
}

func (s *sink) Documents(ctx context.Context, kind string, window provider.Window) ([]fitness.Document, error) {
	if err := s.flush(ctx); err != nil {
		return nil, err
	}
	row := s.link.Row()
	return s.service.db.Documents(ctx, row.UserID, row.Provider, kind, window.From, window.To)
}
