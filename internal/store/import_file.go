package store

import (
	"context"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// Verdict is what became of one file of an import.
type Verdict string

// The verdicts.
const (
	Imported Verdict = "imported"
	// Recovered is Imported, for a file of which only a part could be read.
	Recovered Verdict = "recovered"
	// Unchanged means that the history had all of it already.
	Unchanged Verdict = "unchanged"
	// Skipped is a valid file without data for us.
	Skipped Verdict = "skipped"
	Failed  Verdict = "failed"
	// NeedsUnit is a file whose weights have no unit, until the user names it.
	NeedsUnit Verdict = "needs_unit"
)

// ImportFile is the verdict on one file of an import.
type ImportFile struct {
	UserID   fitness.UserID
	ImportID string
	// Seq counts the import's files from 1, in the order they are read.
	Seq int
	// Path leads through the archives, as in "export.zip/activities/1.fit.gz".
	Path    string
	Verdict Verdict
	// Message is a clause to follow the path. It holds no health value.
	Message    string
	Recordings int
	// Records counts the readings, nights and other health records.
	Records int
	Remarks Remarks `gorm:"serializer:json"`
	// StartsAt is the start of the file's first recording.
	StartsAt *time.Time
}

// Remarks say what was left out of a file.
type Remarks struct {
	// Problems word the first of ProblemCount bad records.
	Problems     []string `json:"problems,omitempty"`
	ProblemCount int      `json:"problem_count,omitempty"`
	// Unread counts the records of each type that Musette does not read.
	Unread map[string]int `json:"unread,omitempty"`
}

// JudgedFiles lists the Seq of each file of an import that has a verdict.
func (s *Store) JudgedFiles(ctx context.Context, user fitness.UserID, id string) (seqs []int, err error) {
	err = s.read(ctx).Raw("SELECT seq FROM import_files WHERE user_id = ? AND import_id = ? ORDER BY seq", user, id).Scan(&seqs).Error
	return seqs, err
}

// DeleteImportFiles removes an import's verdicts of the given kinds.
func (s *Store) DeleteImportFiles(ctx context.Context, user fitness.UserID, id string, verdicts ...Verdict) error {
	return s.write(ctx).Exec("DELETE FROM import_files WHERE user_id = ? AND import_id = ? AND verdict IN ?", user, id, verdicts).Error
}

// SaveImportFiles stores verdicts.
func (s *Store) SaveImportFiles(ctx context.Context, files []ImportFile) error {
	if len(files) == 0 {
		return nil
	}
	return s.write(ctx).Create(&files).Error
}

// ImportFiles lists an import's verdicts: failures first, skipped files last.
func (s *Store) ImportFiles(ctx context.Context, user fitness.UserID, id string, offset, limit int) ([]ImportFile, error) {
	var files []ImportFile
	err := s.read(ctx).Where("user_id = ? AND import_id = ?", user, id).
		Order("CASE verdict WHEN 'needs_unit' THEN 0 WHEN 'failed' THEN 0 WHEN 'recovered' THEN 1 WHEN 'skipped' THEN 3 ELSE 2 END, seq").
		Offset(offset).Limit(limit).Find(&files).Error
	return files, err
}

// Verdicts counts an import's files by what became of them.
type Verdicts map[Verdict]int

// Files is the number of files that have a verdict.
func (v Verdicts) Files() int {
	return v[Imported] + v[Recovered] + v[Unchanged] + v[Skipped] + v[Failed] + v[NeedsUnit]
}

// CountVerdicts counts the verdicts of each of the given imports.
func (s *Store) CountVerdicts(ctx context.Context, user fitness.UserID, ids ...string) (map[string]Verdicts, error) {
	var rows []struct {
		ImportID string
		Verdict  Verdict
		Files    int
	}
	err := s.read(ctx).Raw("SELECT import_id, verdict, COUNT(*) AS files FROM import_files WHERE user_id = ? AND import_id IN ? GROUP BY import_id, verdict",
		user, ids).Scan(&rows).Error
	counts := map[string]Verdicts{}
	for _, id := range ids {
		counts[id] = Verdicts{}
	}
	for _, row := range rows {
		counts[row.ImportID][row.Verdict] = row.Files
	}
	return counts, err
}
