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
	// Skipped is a valid file without a workout.
	Skipped Verdict = "skipped"
	Failed  Verdict = "failed"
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
	// StartsAt is the start of the file's first recording.
	StartsAt *time.Time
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
		Order("CASE verdict WHEN 'failed' THEN 0 WHEN 'recovered' THEN 1 WHEN 'skipped' THEN 3 ELSE 2 END, seq").
		Offset(offset).Limit(limit).Find(&files).Error
	return files, err
}

// Verdicts counts an import's files by what became of them.
type Verdicts map[Verdict]int

// Files is the number of files that have a verdict.
func (v Verdicts) Files() int {
	return v[Imported] + v[Recovered] + v[Unchanged] + v[Skipped] + v[Failed]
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
