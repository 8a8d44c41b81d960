package store

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

// ItemContent is all that an item adds to a history.
type ItemContent struct {
	Document   []byte
	File       []byte
	Recordings []fitness.Recording
	Parts      []fitness.Part
	Thresholds []fitness.Threshold
	Facts      []fitness.Fact
	// AsOf is that of fitness.Version.
	AsOf int64
}

// PackedItem is an item in stored form, made before the transaction.
type PackedItem struct {
	StoredItem
	document   []byte
	recordings Packed
	parts      []PackedPart
	thresholds []fitness.Threshold
	facts      []fitness.Fact
}

// Weight is about the number of bytes that saving writes, a row counting as
// many as take the same time.
func (p PackedItem) Weight() int {
	const row = 2 << 10
	weight := len(p.document) + p.recordings.Size() + row*(1+4*len(p.recordings.recordings)+len(p.thresholds)+len(p.facts))
	for _, part := range p.parts {
		weight += row + part.Size()
	}
	return weight
}

// PackItem prepares an item for SaveItems, and sets its digest.
func PackItem(item StoredItem, content ItemContent) (packed PackedItem, err error) {
	packed = PackedItem{StoredItem: item, thresholds: content.Thresholds, facts: content.Facts}
	if packed.recordings, err = Pack(item.Kind+" "+item.ID, content.File, content.Recordings); err != nil {
		return packed, err
	}
	packed.recordings.Synced, packed.recordings.AsOf = true, content.AsOf
	var digests []string
	for _, recording := range packed.recordings.recordings {
		digests = append(digests, recording.digest)
	}
	for _, part := range content.Parts {
		p, err := PackPart(part)
		if err != nil {
			return packed, err
		}
		packed.parts, digests = append(packed.parts, p), append(digests, fmt.Sprint(p.Subject, p.Day, p.digest))
	}
	if len(content.Document) > 0 {
		packed.document, digests = versioned(content.Document), append(digests, hexSHA256(content.Document))
	}
	if len(digests)+len(content.Thresholds)+len(content.Facts) == 0 {
		return packed, nil
	}
	slices.Sort(digests)
	all, err := json.Marshal([]any{digests, content.Thresholds, content.Facts})
	sum := sha256.Sum256(all)
	packed.Digest = int64(binary.BigEndian.Uint64(sum[:]) | 1)
	return packed, err
}

// RelabelItem saves the day and version of an item whose content has not changed.
func (s *Store) RelabelItem(ctx context.Context, c Connection, item StoredItem) error {
	return s.write(ctx).Exec("UPDATE vendor_items SET day = ?, version = ?, missing_since = 0"+itemsOfKind+" AND id = ?",
		item.Day, item.Version, c.UserID, c.Provider, c.Account, item.Kind, item.ID).Error
}

// SaveItems stores items of a connection's account, each in place of all that
// it held before. No two may have the same key.
func (s *Store) SaveItems(ctx context.Context, c Connection, items []PackedItem) error {
	origins := make([]string, len(items))
	var rows, thresholds, facts []any
	for i, item := range items {
		var document any
		if item.document != nil {
			document = item.document
		}
		origins[i] = c.origin(item.Key())
		rows = append(rows, c.UserID, c.Provider, c.Account, item.Kind, item.ID, item.Day, item.Version, item.Digest, 0, document)
		for _, t := range item.thresholds {
			thresholds = append(thresholds, c.UserID, origins[i], c.Provider, t.Kind, t.Sport, t.Day, t.Value)
		}
		for _, f := range item.facts {
			facts = append(facts, c.UserID, origins[i], c.Provider, f.Topic, f.Day, f.Name, f.Text, f.Value, f.Unit)
		}
	}
	return s.replaceOrigins(ctx, c.UserID, origins, func(tx *Store) error {
		for i, item := range items {
			if len(item.recordings.recordings) == 0 {
				continue
			}
			if _, err := tx.SaveRecordings(ctx, c.UserID, origins[i], item.recordings); err != nil {
				return err
			}
		}
		if err := tx.saveItemParts(ctx, c, items); err != nil {
			return err
		}
		if _, err := tx.insertRows(ctx, "vendor_thresholds (user_id, origin, provider, kind, sport, day, value)", thresholds, ""); err != nil {
			return err
		}
		if _, err := tx.insertRows(ctx, "vendor_facts (user_id, origin, provider, topic, day, name, text, value, unit)", facts, ""); err != nil {
			return err
		}
		_, err := tx.insertRows(ctx, "vendor_items (user_id, provider, account, kind, id, day, version, digest, missing_since, document)", rows,
			`ON CONFLICT (user_id, provider, account, kind, id) DO UPDATE SET day = excluded.day, version = excluded.version,
			digest = excluded.digest, missing_since = 0, document = excluded.document`)
		if err != nil || thresholds == nil {
			return err
		}
		return tx.markChanged(ctx, c.UserID)
	})
}

func (s *Store) saveItemParts(ctx context.Context, c Connection, items []PackedItem) error {
	bySubject, origins := map[fitness.Subject][]PackedPart{}, map[fitness.Subject][]string{}
	for _, item := range items {
		for _, part := range item.parts {
			bySubject[part.Subject], origins[part.Subject] = append(bySubject[part.Subject], part), append(origins[part.Subject], c.origin(item.Key()))
		}
	}
	var links []any
	for _, subject := range slices.Sorted(maps.Keys(bySubject)) {
		parts := bySubject[subject]
		if _, _, err := s.upsertParts(ctx, c.UserID, parts); err != nil {
			return err
		}
		known, err := knownParts(s.write(ctx), c.UserID, parts)
		if err != nil {
			return err
		}
		for i, part := range parts {
			links = append(links, known[partIdentity{subject, part.Day, part.digest}].ID, c.UserID, origins[subject][i])
		}
	}
	return s.linkParts(ctx, links)
}

// RemoveItems erases items of a connection's account, and whatever only they supplied.
func (s *Store) RemoveItems(ctx context.Context, c Connection, items []ItemKey) error {
	origins := make([]string, len(items))
	for i, item := range items {
		origins[i] = c.origin(item)
	}
	return s.replaceOrigins(ctx, c.UserID, origins, func(tx *Store) (err error) {
		for i := 0; i < len(items) && err == nil; i++ {
			err = tx.write(ctx).Exec("DELETE FROM vendor_items"+itemsOfKind+" AND id = ?", c.UserID, c.Provider, c.Account, items[i].Kind, items[i].ID).Error
		}
		return err
	})
}

// RemoveSomeItems erases a few of a user's items from a provider, of any
// account. It reports false once there are none.
func (s *Store) RemoveSomeItems(ctx context.Context, user fitness.UserID, provider string) (more bool, err error) {
	var rows []struct{ Account, Kind, ID string }
	err = s.write(ctx).Raw("SELECT account, kind, id FROM vendor_items WHERE user_id = ? AND provider = ? ORDER BY account LIMIT 30", user, provider).Scan(&rows).Error
	if err != nil || len(rows) == 0 {
		return false, err
	}
	var items []ItemKey
	for _, row := range rows {
		if row.Account == rows[0].Account {
			items = append(items, ItemKey{row.Kind, row.ID})
		}
	}
	return true, s.RemoveItems(ctx, Connection{UserID: user, Provider: provider, Account: rows[0].Account}, items)
}

// replaceOrigins takes origins from all their records, lets supply link them
// anew, and erases the records that are left without any. So a record that is
// supplied again keeps its row.
func (s *Store) replaceOrigins(ctx context.Context, user fitness.UserID, origins []string, supply func(tx *Store) error) error {
	return s.Transaction(ctx, func(tx *Store) error {
		if err := tx.LockHistory(ctx, user); err != nil {
			return err
		}
		var parts, recordings, thresholds, facts []int64
		for _, from := range []struct {
			table, column string
			ids           *[]int64
		}{
			{"health_origins", "part_id", &parts}, {"recording_origins", "recording_id", &recordings},
			{"vendor_thresholds", "day", &thresholds}, {"vendor_facts", "day", &facts},
		} {
			err := tx.write(ctx).Raw("DELETE FROM "+from.table+" WHERE user_id = ? AND origin IN ? RETURNING "+from.column, user, origins).Scan(from.ids).Error
			if err != nil {
				return err
			}
		}
		err := supply(tx)
		if err == nil && len(parts) > 0 {
			err = tx.eraseUnlinkedParts(ctx, user, parts)
		}
		if err == nil && len(recordings) > 0 {
			err = tx.eraseUnlinkedRecordings(ctx, user, recordings)
		}
		if err == nil && len(thresholds) > 0 {
			err = tx.markChanged(ctx, user)
		}
		return err
	})
}
