package store

import (
	"context"
	"time"
)

// OAuthClient is a client that registered itself.
type OAuthClient struct {
	ID, SecretHash string
	Metadata       []byte
	CreatedAt      time.Time
}

// CreateOAuthClient adds a client.
func (s *Store) CreateOAuthClient(ctx context.Context, c OAuthClient) error {
	return s.write(ctx).Exec("INSERT INTO oauth_clients (id, secret_hash, metadata, created_at) VALUES (?, ?, ?, ?)",
		c.ID, c.SecretHash, c.Metadata, c.CreatedAt).Error
}

// OAuthClient returns the client with this id.
func (s *Store) OAuthClient(ctx context.Context, id string) (c OAuthClient, err error) {
	query := s.read(ctx).Raw("SELECT id, secret_hash, metadata, created_at FROM oauth_clients WHERE id = ?", id)
	err = scanFields(query, "There is no such client.", &c.ID, &c.SecretHash, &c.Metadata, &c.CreatedAt)
	return c, err
}

// OAuthDocument is a copy of something that a client publishes.
type OAuthDocument struct {
	URL, Kind             string
	Body                  []byte
	FetchedAt, FreshUntil time.Time
}

// OAuthDocument returns a copy, fresh or not.
func (s *Store) OAuthDocument(ctx context.Context, url, kind string) (d OAuthDocument, err error) {
	query := s.read(ctx).Raw("SELECT url, kind, body, fetched_at, fresh_until FROM oauth_documents WHERE url = ? AND kind = ?", url, kind)
	err = scanFields(query, "There is no such document.", &d.URL, &d.Kind, &d.Body, &d.FetchedAt, &d.FreshUntil)
	return d, err
}

// SaveOAuthDocument adds a copy, or replaces one that was not fetched later.
func (s *Store) SaveOAuthDocument(ctx context.Context, d OAuthDocument) error {
	return s.write(ctx).Exec(`INSERT INTO oauth_documents AS d (url, kind, body, fetched_at, fresh_until) VALUES (?, ?, ?, ?, ?)
		ON CONFLICT (url, kind) DO UPDATE SET body = excluded.body, fetched_at = excluded.fetched_at, fresh_until = excluded.fresh_until
		WHERE d.fetched_at <= excluded.fetched_at`, d.URL, d.Kind, d.Body, d.FetchedAt, d.FreshUntil).Error
}

// DeleteOAuthDocument forgets a copy, if there is one.
func (s *Store) DeleteOAuthDocument(ctx context.Context, url, kind string) error {
	return s.write(ctx).Exec("DELETE FROM oauth_documents WHERE url = ? AND kind = ?", url, kind).Error
}

// PruneOAuthClients deletes the clients and documents from before keepFrom
// that no grant names, not even a revoked one.
func (s *Store) PruneOAuthClients(ctx context.Context, keepFrom time.Time) error {
	err := s.write(ctx).Exec("DELETE FROM oauth_clients WHERE created_at < ? AND NOT EXISTS (SELECT 1 FROM grants WHERE client_id = oauth_clients.id)", keepFrom).Error
	if err != nil {
		return err
	}
	return s.write(ctx).Exec("DELETE FROM oauth_documents WHERE fetched_at < ? AND NOT EXISTS (SELECT 1 FROM grants WHERE client_id = oauth_documents.url)", keepFrom).Error
}
