package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

// The calls of this file each read a small page. An export is as slow as its
// download, and one snapshot for all of it would hold a connection that long.

// notAnItem is true of a link o whose origin is not a vendor's item.
const notAnItem = "o.origin NOT LIKE '%:%:%:%'"

// ImportedRecordings lists the recordings that came from anything but a vendor's
// item, in order of arrival.
func (s *Store) ImportedRecordings(ctx context.Context, user fitness.UserID) (ids []int64, err error) {
	err = s.read(ctx).Raw("SELECT DISTINCT recording_id FROM recording_origins o WHERE user_id = ? AND "+notAnItem+" ORDER BY 1", user).Scan(&ids).Error
	return ids, err
}

// StoredRecording is one version of a recording in full.
type StoredRecording struct {
	fitness.Recording
	// AsOf is that of fitness.Version.
	AsOf int64
	// Original is the hash of its kept file, or empty.
	Original string
}

// StoredRecording loads a version, or is NotFound.
func (s *Store) StoredRecording(ctx context.Context, user fitness.UserID, id int64) (r StoredRecording, err error) {
	var summary string
	var detail, samples []byte
	query := s.read(ctx).Raw(`SELECT r.as_of, r.original_sha256, r.summary, b.detail, b.samples
		FROM recordings r JOIN recording_bodies b ON b.recording_id = r.id WHERE r.user_id = ? AND r.id = ?`, user, id)
	if err = scanFields(query, "This recording has been deleted.", &r.AsOf, &r.Original, &summary, &detail, &samples); err == nil {
		r.Recording, err = unpack(summary, detail, samples)
	}
	return r, err
}

// Original loads a kept file by its hash, or is NotFound.
func (s *Store) Original(ctx context.Context, user fitness.UserID, sha256 string) (content []byte, err error) {
	query := s.read(ctx).Raw("SELECT content FROM originals WHERE user_id = ? AND sha256 = ?", user, sha256)
	if err = scanFields(query, "This file is not kept any more.", &content); err == nil {
		content, err = decompress(content)
	}
	return content, err
}

// PartRanges lists the days on which a user has parts, by subject and day.
func (s *Store) PartRanges(ctx context.Context, user fitness.UserID) ([]DayRange, error) {
	ranges, err := s.daysWithParts(ctx, user)
	return joinRanges(ranges), err
}

type linkedPart struct {
	fitness.Part
	origin string
}

const partColumns = "p.subject, p.day, p.form, p.provider, p.source_name, p.source_id, p.wear, p.as_of, p.arrived, p.content"

func scanLinkedPart(rows *sql.Rows, p *linkedPart) error {
	var content []byte
	source := &p.Source
	if err := rows.Scan(&p.origin, &p.Subject, &p.Day, &p.Form, &source.Provider, &source.Name, &source.ID, &source.Wear, &p.AsOf, &p.Arrived, &content); err != nil {
		return err
	}
	return unpackPart(&p.Part, content)
}

// ImportedParts loads the parts of some days that came from anything but a vendor's item.
func (s *Store) ImportedParts(ctx context.Context, user fitness.UserID, days DayRange) ([]fitness.Part, error) {
	linked, err := scanAll(ctx, s, scanLinkedPart, "SELECT '', "+partColumns+` FROM health_parts p
		WHERE p.user_id = ? AND p.subject = ? AND p.day BETWEEN ? AND ?
		AND EXISTS (SELECT 1 FROM health_origins o WHERE o.part_id = p.id AND `+notAnItem+") ORDER BY p.day, p.digest",
		user, days.Subject, days.FromDay, days.ToDay)
	parts := make([]fitness.Part, len(linked))
	for i, p := range linked {
		parts[i] = p.Part
	}
	return parts, err
}

// WholeItem is a vendor's item with all that it supplied.
type WholeItem struct {
	Account string
	StoredItem
	// ItemContent has no recordings; RecordingIDs name them.
	ItemContent
	RecordingIDs []int64
}

// ItemsAfter loads a few of a user's items from a provider, of any account, that
// follow one. The zero item comes before all.
func (s *Store) ItemsAfter(ctx context.Context, user fitness.UserID, provider string, after WholeItem) (items []WholeItem, err error) {
	err = s.Snapshot(ctx, func(tx *Store) error {
		items, err = scanEach(tx.read(ctx).Raw(`SELECT account, kind, id, day, version, digest, document FROM vendor_items
			WHERE user_id = ? AND provider = ? AND (account, kind, id) > (?, ?, ?) ORDER BY account, kind, id LIMIT 25`,
			user, provider, after.Account, after.Kind, after.ID),
			func(i *WholeItem) []any {
				return []any{&i.Account, &i.Kind, &i.ID, &i.Day, &i.Version, &i.Digest, &i.Document}
			})
		if err != nil || len(items) == 0 {
			return err
		}
		byOrigin, origins := map[string]*WholeItem{}, make([]string, len(items))
		for i := range items {
			item := &items[i]
			origins[i] = Connection{Provider: provider, Account: item.Account}.origin(item.Key())
			if byOrigin[origins[i]] = item; len(item.Document) > 0 {
				if item.Document, err = unversioned(item.Document); err != nil {
					return fmt.Errorf("an item of kind %s: %w", item.Kind, err)
				}
			}
		}
		return tx.fillItems(ctx, user, origins, byOrigin)
	})
	return items, err
}

func (s *Store) fillItems(ctx context.Context, user fitness.UserID, origins []string, byOrigin map[string]*WholeItem) error {
	each := func(query string, read func(*sql.Rows) error) error {
		query = strings.Replace(query, "LINKED", "o.user_id = ? AND o.origin IN ?", 1)
		_, err := scanAll(ctx, s, func(rows *sql.Rows, _ *struct{}) error { return read(rows) }, query, user, origins)
		return err
	}
	var origin string
	return errors.Join(
		each("SELECT origin, recording_id FROM recording_origins o WHERE LINKED ORDER BY recording_id", func(rows *sql.Rows) error {
			var id int64
			if err := rows.Scan(&origin, &id); err != nil {
				return err
			}
			byOrigin[origin].RecordingIDs = append(byOrigin[origin].RecordingIDs, id)
			return nil
		}),
		each("SELECT o.origin, "+partColumns+" FROM health_origins o JOIN health_parts p ON p.id = o.part_id WHERE LINKED ORDER BY p.subject, p.day, p.digest", func(rows *sql.Rows) error {
			var p linkedPart
			if err := scanLinkedPart(rows, &p); err != nil {
				return err
			}
			byOrigin[p.origin].Parts = append(byOrigin[p.origin].Parts, p.Part)
			return nil
		}),
		each("SELECT origin, kind, sport, day, value FROM vendor_thresholds o WHERE LINKED ORDER BY day, kind, sport, value", func(rows *sql.Rows) error {
			var t fitness.Threshold
			if err := rows.Scan(&origin, &t.Kind, &t.Sport, &t.Day, &t.Value); err != nil {
				return err
			}
			byOrigin[origin].Thresholds = append(byOrigin[origin].Thresholds, t)
			return nil
		}),
		each("SELECT origin, topic, day, name, text, value, unit FROM vendor_facts o WHERE LINKED ORDER BY day, topic, name, text", func(rows *sql.Rows) error {
			var f fitness.Fact
			if err := rows.Scan(&origin, &f.Topic, &f.Day, &f.Name, &f.Text, &f.Value, &f.Unit); err != nil {
				return err
			}
			byOrigin[origin].Facts = append(byOrigin[origin].Facts, f)
			return nil
		}),
	)
}

// ActivityAliases has, by activity, the other ids that lead to it.
func (s *Store) ActivityAliases(ctx context.Context, user fitness.UserID) (map[string][]string, error) {
	var rows []struct{ Alias, ActivityID string }
	err := s.read(ctx).Raw("SELECT alias, activity_id FROM activity_aliases WHERE user_id = ? ORDER BY alias", user).Scan(&rows).Error
	aliases := map[string][]string{}
	for _, row := range rows {
		aliases[row.ActivityID] = append(aliases[row.ActivityID], row.Alias)
	}
	return aliases, err
}
