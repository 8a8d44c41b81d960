package store

import (
	"context"
	"fmt"

	"gorm.io/gorm"

	"github.com/musette/musette/internal/fitness"
)

type partIdentity struct {
	Subject fitness.Subject
	Day     fitness.Date
	Digest  int64
}

type storedPart struct {
	ID, AsOf int64
	Subject  fitness.Subject
	Day      fitness.Date
	Digest   int64
}

// SaveParts stores parts of one subject and links them to their origin. It
// returns how many were new; one that is there already changes nothing, unless
// its source has said it again at a later time.
func (s *Store) SaveParts(ctx context.Context, user fitness.UserID, origin string, parts []PackedPart) (added int, err error) {
	err = s.Transaction(ctx, func(tx *Store) error {
		if err := tx.LockHistory(ctx, user); err != nil {
			return err
		}
		var ids []int64
		if ids, added, err = tx.upsertParts(ctx, user, parts); err != nil {
			return err
		}
		var links []any
		for _, id := range ids {
			links = append(links, id, user, origin)
		}
		return tx.linkParts(ctx, links)
	})
	return added, err
}

func (s *Store) linkParts(ctx context.Context, rows []any) error {
	_, err := s.insertRows(ctx, "health_origins (part_id, user_id, origin)", rows, "ON CONFLICT DO NOTHING")
	return err
}

// upsertParts is SaveParts without the links. The ids are in no order.
func (s *Store) upsertParts(ctx context.Context, user fitness.UserID, parts []PackedPart) (ids []int64, added int, err error) {
	db := s.write(ctx)
	known, err := knownParts(db, user, parts)
	if err != nil {
		return nil, 0, err
	}
	var rows []any
	var dirty []DayRange
	restated := map[[2]int64][]int64{}
	for _, part := range parts {
		identity := partIdentity{part.Subject, part.Day, part.digest}
		old, found := known[identity]
		switch {
		case !found:
			known[identity], added = storedPart{AsOf: part.AsOf}, added+1
			rows = append(rows, user, part.Subject, part.Day, part.digest, part.Form,
				part.Source.Provider, part.Source.Name, part.Source.ID, part.Source.Wear, part.AsOf, part.Arrived, part.content)
		case part.AsOf > old.AsOf:
			when := [2]int64{part.AsOf, part.Arrived}
			restated[when] = append(restated[when], old.ID)
		}
		if old.ID != 0 {
			ids = append(ids, old.ID)
		}
		if !found || part.AsOf > old.AsOf {
			dirty = append(dirty, DayRange{part.Subject, part.Day, part.Day})
		}
	}
	for when, ids := range restated {
		if err := db.Exec("UPDATE health_parts SET as_of = ?, arrived = ? WHERE user_id = ? AND id IN ?", when[0], when[1], user, ids).Error; err != nil {
			return nil, 0, err
		}
	}
	fresh, err := s.insertRows(ctx, "health_parts (user_id, subject, day, digest, form, provider, source_name, source_id, wear, as_of, arrived, content)", rows, "RETURNING id")
	if err == nil && dirty != nil {
		err = s.markDirty(ctx, user, dirty)
	}
	return append(ids, fresh...), added, err
}

func knownParts(db *gorm.DB, user fitness.UserID, parts []PackedPart) (map[partIdentity]storedPart, error) {
	from, to := parts[0].Day, parts[0].Day
	for _, part := range parts {
		from, to = min(from, part.Day), max(to, part.Day)
	}
	var rows []storedPart
	err := db.Raw("SELECT id, as_of, subject, day, digest FROM health_parts WHERE user_id = ? AND subject = ? AND day BETWEEN ? AND ?",
		user, parts[0].Subject, from, to).Scan(&rows).Error
	known := make(map[partIdentity]storedPart, len(rows))
	for _, row := range rows {
		known[partIdentity{row.Subject, row.Day, row.Digest}] = row
	}
	return known, err
}

// StoredPart is a part and its row.
type StoredPart struct {
	ID int64
	fitness.Part
}

// StoredParts loads a user's parts of some days of one subject, by day.
func (s *Store) StoredParts(ctx context.Context, user fitness.UserID, days DayRange) ([]StoredPart, error) {
	rows, err := s.read(ctx).Raw(`SELECT id, day, form, provider, source_name, source_id, wear, as_of, arrived, content FROM health_parts
		WHERE user_id = ? AND subject = ? AND day BETWEEN ? AND ? ORDER BY day`, user, days.Subject, days.FromDay, days.ToDay).Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var parts []StoredPart
	for rows.Next() {
		part, content := StoredPart{Part: fitness.Part{Subject: days.Subject}}, []byte(nil)
		source := &part.Source
		if err := rows.Scan(&part.ID, &part.Day, &part.Form, &source.Provider, &source.Name, &source.ID, &source.Wear, &part.AsOf, &part.Arrived, &content); err != nil {
			return nil, err
		}
		if err := unpackPart(&part.Part, content); err != nil {
			return nil, fmt.Errorf("part %d: %w", part.ID, err)
		}
		parts = append(parts, part)
	}
	return parts, rows.Err()
}

// Parts is StoredParts without the rows' ids.
func (s *Store) Parts(ctx context.Context, user fitness.UserID, days DayRange) ([]fitness.Part, error) {
	stored, err := s.StoredParts(ctx, user, days)
	parts := make([]fitness.Part, len(stored))
	for i, part := range stored {
		parts[i] = part.Part
	}
	return parts, err
}

// UnlinkParts takes an origin from parts, and erases those left without one.
func (s *Store) UnlinkParts(ctx context.Context, user fitness.UserID, origin string, ids []int64) error {
	return s.Transaction(ctx, func(tx *Store) error {
		if err := tx.LockHistory(ctx, user); err != nil {
			return err
		}
		if err := tx.write(ctx).Exec("DELETE FROM health_origins WHERE user_id = ? AND origin = ? AND part_id IN ?", user, origin, ids).Error; err != nil {
			return err
		}
		return tx.eraseUnlinkedParts(ctx, user, ids)
	})
}

// eraseUnlinkedParts erases those of some parts that have no origin.
func (s *Store) eraseUnlinkedParts(ctx context.Context, user fitness.UserID, ids []int64) error {
	var erased []DayRange
	err := s.write(ctx).Raw(`DELETE FROM health_parts WHERE user_id = ? AND id IN ? AND NOT EXISTS
		(SELECT 1 FROM health_origins o WHERE o.part_id = health_parts.id)
		RETURNING subject, day AS from_day, day AS to_day`, user, ids).Scan(&erased).Error
	if err != nil || len(erased) == 0 {
		return err
	}
	return s.markDirty(ctx, user, erased)
}
