package store

import (
	"context"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// Download is an exported file, and whose it is.
type Download struct {
	User              fitness.UserID
	Grant             int64
	Toolset           string
	Location          bool
	Name, ContentType string
	Content           []byte
}

// CreateDownload keeps a file until it expires.
func (s *Store) CreateDownload(ctx context.Context, tokenHash string, d Download, expires time.Time) error {
	return s.write(ctx).Exec(`INSERT INTO downloads (token_hash, user_id, grant_id, toolset, location, expires_at, name, content_type, content)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`, tokenHash, d.User, d.Grant, d.Toolset, d.Location, expires.UnixMilli(), d.Name, d.ContentType, d.Content).Error
}

// Download returns the file of a token that has not expired, or NotFound.
func (s *Store) Download(ctx context.Context, tokenHash string, now time.Time) (d Download, err error) {
	query := s.read(ctx).Raw(`SELECT user_id, grant_id, toolset, location, name, content_type, content
		FROM downloads WHERE token_hash = ? AND expires_at > ?`, tokenHash, now.UnixMilli())
	err = scanFields(query, "There is no such download.", &d.User, &d.Grant, &d.Toolset, &d.Location, &d.Name, &d.ContentType, &d.Content)
	return d, err
}

// DownloadBytes is the size of all files that are kept for a user.
func (s *Store) DownloadBytes(ctx context.Context, user fitness.UserID) (size int64, err error) {
	err = s.read(ctx).Raw("SELECT COALESCE(SUM(LENGTH(content)), 0) FROM downloads WHERE user_id = ?", user).Row().Scan(&size)
	return size, err
}

// PruneDownloads deletes the files that have expired at now.
func (s *Store) PruneDownloads(ctx context.Context, now time.Time) error {
	return s.deleteInSteps(ctx, "downloads", 1, "expires_at <= ?", now.UnixMilli())
}
