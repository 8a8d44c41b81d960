package store

import (
	"context"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// ImportState is how far an import has come.
type ImportState string

// The states, in order. An import ends as ImportDone or ImportFailed, and can
// then be undone.
const (
	ImportReceiving ImportState = "receiving"
	ImportQueued    ImportState = "queued"
	ImportRunning   ImportState = "running"
	// ImportAsking has read all but the files that need an answer from the user.
	ImportAsking  ImportState = "asking"
	ImportDone    ImportState = "done"
	ImportFailed  ImportState = "failed"
	ImportUndoing ImportState = "undoing"
	ImportUndone  ImportState = "undone"
)

// Via is the way by which an import came in.
type Via string

// The ways in.
const (
	ViaPage    Via = "page"
	ViaAPI     Via = "api"
	ViaCommand Via = "command"
	// ViaPush gathers one day's pushes from a phone.
	ViaPush Via = "push"
)

// Import is one upload, or one file or folder given to the import command.
type Import struct {
	ID     string
	UserID fitness.UserID
	Name   string
	Via    Via
	// GrantID is the key that sent it, or 0.
	GrantID   int64
	State     ImportState
	SizeBytes int64
	Percent   int
	// Problem says why a failed import stopped.
	Problem string
	// WeightUnit is "kg" or "lb" for files that name none, once the user has said.
	WeightUnit string
	CreatedAt  time.Time
	TouchedAt  time.Time
}

// Finished reports whether nothing more will happen unless the user acts.
func (i Import) Finished() bool { return !slices.Contains(busyStates, i.State) }

var busyStates = []ImportState{ImportReceiving, ImportQueued, ImportRunning, ImportUndoing}

// Origin is what the import's records are linked to.
func (i Import) Origin() string { return "import:" + i.ID }

// CreateImport saves a new import.
func (s *Store) CreateImport(ctx context.Context, i Import) error {
	return s.write(ctx).Create(&i).Error
}

// UpdateImport saves an import's state, size, progress and problem.
func (s *Store) UpdateImport(ctx context.Context, i Import) error {
	return s.write(ctx).Model(&i).Where("user_id = ?", i.UserID).Select("state", "size_bytes", "percent", "problem", "weight_unit", "touched_at").Updates(i).Error
}

// DeleteImport removes an import's own rows, not what it imported.
func (s *Store) DeleteImport(ctx context.Context, user fitness.UserID, id string) error {
	return s.write(ctx).Exec("DELETE FROM imports WHERE user_id = ? AND id = ?", user, id).Error
}

// Import loads one of a user's imports.
func (s *Store) Import(ctx context.Context, user fitness.UserID, id string) (Import, error) {
	var found Import
	err := s.read(ctx).Where("user_id = ? AND id = ?", user, fitness.CleanLine(id, 64)).Take(&found).Error
	return found, notFound(err, "There is no import with this id.")
}

// Imports lists a user's imports that have arrived whole, the newest first.
func (s *Store) Imports(ctx context.Context, user fitness.UserID, offset, limit int) ([]Import, error) {
	var found []Import
	err := s.read(ctx).Where("user_id = ? AND state <> ?", user, ImportReceiving).Order("created_at DESC, id").Offset(offset).Limit(limit).Find(&found).Error
	return found, err
}

// OpenPush returns the import that has gathered a user's pushes since a time.
func (s *Store) OpenPush(ctx context.Context, user fitness.UserID, since time.Time) (Import, error) {
	var found Import
	err := s.read(ctx).Where("user_id = ? AND via = ? AND state = ? AND created_at >= ?", user, ViaPush, ImportDone, since).Order("created_at DESC").Take(&found).Error
	return found, notFound(err, "Nothing has been pushed yet.")
}

// Backlog is what a user has sent that is not imported yet.
type Backlog struct {
	Imports int
	Bytes   int64
}

// ImportBacklog adds up a user's unfinished imports.
func (s *Store) ImportBacklog(ctx context.Context, user fitness.UserID) (Backlog, error) {
	var backlog Backlog
	list, values := oneOf(busyStates)
	err := s.brief(ctx, "SELECT COUNT(*), COALESCE(SUM(size_bytes), 0) FROM imports WHERE state IN "+list+" AND user_id = ?", append(values, user)...).
		Row().Scan(&backlog.Imports, &backlog.Bytes)
	return backlog, err
}

// IdleImports lists everyone's imports in a state that were last touched
// before a time, for the clean-up that resumes or ends them.
func (s *Store) IdleImports(ctx context.Context, state ImportState, before time.Time) ([]Import, error) {
	var found []Import
	err := s.read(ctx).Where("state = ? AND touched_at < ?", state, before).Find(&found).Error
	return found, err
}

// SaveChunk stores the next piece of an upload.
func (s *Store) SaveChunk(ctx context.Context, user fitness.UserID, id string, seq int64, content []byte) error {
	return s.write(ctx).Exec("INSERT INTO import_chunks (user_id, import_id, seq, content) VALUES (?, ?, ?, ?)", user, id, seq, content).Error
}

// Chunk loads a piece of an upload.
func (s *Store) Chunk(ctx context.Context, user fitness.UserID, id string, seq int64) ([]byte, error) {
	var row struct{ Content []byte }
	err := s.read(ctx).Table("import_chunks").Select("content").Where("user_id = ? AND import_id = ? AND seq = ?", user, id, seq).Take(&row).Error
	return row.Content, err
}

// DeleteChunks removes an upload, a few pieces at a time so that other writers
// get their turn.
func (s *Store) DeleteChunks(ctx context.Context, user fitness.UserID, id string) error {
	for {
		result := s.write(ctx).Exec(`DELETE FROM import_chunks WHERE user_id = ? AND import_id = ? AND seq IN
			(SELECT seq FROM import_chunks WHERE import_id = ? ORDER BY seq LIMIT 4)`, user, id, id)
		if result.Error != nil || result.RowsAffected == 0 {
			return result.Error
		}
	}
}

// FinishedImportsWithChunks lists the imports whose upload a crash left behind.
func (s *Store) FinishedImportsWithChunks(ctx context.Context) ([]Import, error) {
	var found []Import
	err := s.read(ctx).Where("id IN (SELECT import_id FROM import_chunks) AND state IN ?", []ImportState{ImportDone, ImportFailed, ImportUndone}).Find(&found).Error
	return found, err
}
