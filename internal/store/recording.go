package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/musette/musette/internal/fitness"
)

// Packed is a file and its recordings in stored form. Packing is the slow part
// of saving, and is done before the transaction.
type Packed struct {
	// Synced says that no person sent it, so it brings back nothing deleted.
	Synced bool
	// AsOf is that of fitness.Version.
	AsOf int64

	name, sha256 string
	original     []byte
	recordings   []packedRecording
}

type packedRecording struct {
	key, digest, summary string
	detail, samples      []byte
}

// Size is the number of bytes that saving writes.
func (p Packed) Size() int {
	size := len(p.original)
	for _, r := range p.recordings {
		size += len(r.summary) + len(r.detail) + len(r.samples)
	}
	return size
}

func hexSHA256(parts ...[]byte) string {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write(part)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Pack prepares recordings for SaveRecordings. The original is the file that
// they were read from, or nil when there is none to keep.
func Pack(name string, original []byte, recordings []fitness.Recording) (Packed, error) {
	packed := Packed{name: name}
	if original != nil {
		packed.sha256, packed.original = hexSHA256(original), compress(original)
	}
	for _, recording := range recordings {
		summary, err := json.Marshal(recording.Summary)
		if err != nil {
			return Packed{}, err
		}
		detail, err := json.Marshal(recording.Detail)
		if err != nil {
			return Packed{}, err
		}
		samples := sampleBytes(recording.Samples)
		packed.recordings = append(packed.recordings, packedRecording{
			key: recording.Key(), digest: hexSHA256([]byte(packed.sha256), summary, detail, samples)[:32], summary: string(summary),
			detail: compress(detail), samples: versioned(samples),
		})
	}
	return packed, nil
}

// SaveRecordings stores a file's recordings, all or none, and links them to
// their origin. It returns how many were new, corrected, or brought back from
// deletion; one that is there already changes nothing.
func (s *Store) SaveRecordings(ctx context.Context, user fitness.UserID, origin string, file Packed) (changed int, err error) {
	err = s.Transaction(ctx, func(tx *Store) error {
		if err := tx.LockHistory(ctx, user); err != nil {
			return err
		}
		for _, recording := range file.recordings {
			saved, err := tx.saveRecording(ctx, user, origin, file, recording)
			if err != nil {
				return err
			}
			if saved {
				changed++
			}
		}
		if changed == 0 {
			return nil
		}
		if file.original != nil {
			err := tx.write(ctx).Exec(`INSERT INTO originals (user_id, sha256, name, content) VALUES (?, ?, ?, ?)
				ON CONFLICT DO NOTHING`, user, file.sha256, file.name, file.original).Error
			if err != nil {
				return err
			}
		}
		return tx.markChanged(ctx, user)
	})
	return changed, err
}

func (s *Store) saveRecording(ctx context.Context, user fitness.UserID, origin string, file Packed, r packedRecording) (changed bool, err error) {
	db := s.write(ctx)
	const ofKind = "FROM edits WHERE user_id = ? AND natural_key = ? AND kind = ?"
	var deleted, revived bool
	if file.Synced {
		// With a cut, only some pieces are deleted, and the others need the recording.
		err = db.Raw("SELECT EXISTS (SELECT 1 "+ofKind+") AND NOT EXISTS (SELECT 1 "+ofKind+")",
			user, r.key, fitness.EditDelete, user, r.key, fitness.EditCut).Row().Scan(&deleted)
	} else {
		result := db.Exec("DELETE "+ofKind, user, r.key, fitness.EditDelete)
		revived, err = result.RowsAffected > 0, result.Error
	}
	if err != nil || deleted {
		return false, err
	}
	var versions []struct {
		ID, AsOf int64
		Digest   string
	}
	if err := db.Raw("SELECT id, as_of, digest FROM recordings WHERE user_id = ? AND natural_key = ? ORDER BY as_of DESC, id DESC", user, r.key).Scan(&versions).Error; err != nil {
		return false, err
	}
	var id int64
	for i, version := range versions {
		if version.Digest != r.digest {
			continue
		}
		// Said again at a later time, a corrected version counts again.
		if id = version.ID; file.AsOf > version.AsOf {
			changed = i > 0
			err = db.Exec("UPDATE recordings SET as_of = ? WHERE user_id = ? AND id = ?", file.AsOf, user, id).Error
		}
	}
	if id == 0 {
		changed = true
		err = db.Raw(`INSERT INTO recordings (user_id, natural_key, digest, original_sha256, as_of, summary)
			VALUES (?, ?, ?, ?, ?, ?) RETURNING id`, user, r.key, r.digest, file.sha256, file.AsOf, r.summary).Scan(&id).Error
		if err == nil {
			err = db.Exec("INSERT INTO recording_bodies (recording_id, user_id, detail, samples) VALUES (?, ?, ?, ?)", id, user, r.detail, r.samples).Error
		}
	}
	if err == nil {
		err = db.Exec("INSERT INTO recording_origins (recording_id, user_id, origin) VALUES (?, ?, ?) ON CONFLICT DO NOTHING", id, user, origin).Error
	}
	return changed || revived, err
}

// Versions returns the summary of every version of a user's recordings.
func (s *Store) Versions(ctx context.Context, user fitness.UserID) ([]fitness.Version, error) {
	var rows []struct {
		ID, AsOf int64
		Summary  string
	}
	if err := s.read(ctx).Raw("SELECT id, as_of, summary FROM recordings WHERE user_id = ?", user).Scan(&rows).Error; err != nil {
		return nil, err
	}
	versions := make([]fitness.Version, len(rows))
	for i, row := range rows {
		versions[i].ID, versions[i].AsOf = row.ID, row.AsOf
		if err := json.Unmarshal([]byte(row.Summary), &versions[i].Summary); err != nil {
			return nil, fmt.Errorf("recording %d: %w", row.ID, err)
		}
	}
	return versions, nil
}

// Recordings loads recordings in full. If one is gone, the error is NotFound.
func (s *Store) Recordings(ctx context.Context, user fitness.UserID, ids []int64) (map[int64]fitness.Recording, error) {
	var rows []struct {
		ID              int64
		Summary         string
		Detail, Samples []byte
	}
	err := s.read(ctx).Raw(`SELECT r.id, r.summary, b.detail, b.samples
		FROM recordings r JOIN recording_bodies b ON b.recording_id = r.id
		WHERE r.user_id = ? AND r.id IN ?`, user, ids).Scan(&rows).Error
	if err != nil {
		return nil, err
	}
	recordings := make(map[int64]fitness.Recording, len(rows))
	for _, row := range rows {
		if recordings[row.ID], err = unpack(row.Summary, row.Detail, row.Samples); err != nil {
			return nil, fmt.Errorf("recording %d: %w", row.ID, err)
		}
	}
	for _, id := range ids {
		if _, ok := recordings[id]; !ok {
			return nil, fitness.Errorf(fitness.NotFound, "A recording of this activity has just been deleted. Try again in a moment.")
		}
	}
	return recordings, nil
}

func unpack(summary string, detail, samples []byte) (recording fitness.Recording, err error) {
	if err = json.Unmarshal([]byte(summary), &recording.Summary); err != nil {
		return recording, err
	}
	if detail, err = decompress(detail); err != nil {
		return recording, err
	}
	if err = json.Unmarshal(detail, &recording.Detail); err != nil {
		return recording, err
	}
	recording.Samples, err = decodeSamples(samples)
	return recording, err
}

// EraseRecording removes every version of a recording, the athlete's edits of
// it, and the kept files that nothing else was read from.
func (s *Store) EraseRecording(ctx context.Context, user fitness.UserID, key string) error {
	return s.Transaction(ctx, func(tx *Store) error {
		db := tx.write(ctx)
		var originals []string
		if err := db.Raw("DELETE FROM recordings WHERE user_id = ? AND natural_key = ? RETURNING original_sha256", user, key).Scan(&originals).Error; err != nil {
			return err
		}
		if err := tx.dropUnusedOriginals(ctx, user, originals); err != nil {
			return err
		}
		if err := db.Exec("DELETE FROM edits WHERE user_id = ? AND natural_key = ?", user, key).Error; err != nil {
			return err
		}
		return tx.markChanged(ctx, user)
	})
}

func (s *Store) dropUnusedOriginals(ctx context.Context, user fitness.UserID, hashes []string) error {
	return s.write(ctx).Exec(`DELETE FROM originals WHERE user_id = ? AND sha256 IN ? AND sha256 NOT IN
		(SELECT original_sha256 FROM recordings WHERE user_id = ?)`, user, hashes, user).Error
}
