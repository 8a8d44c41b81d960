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

// ClientHasGrant reports whether a client has a grant that is not revoked.
func (s *Store) ClientHasGrant(ctx context.Context, id string) (found bool, err error) {
	err = s.read(ctx).Raw("SELECT EXISTS (SELECT 1 FROM grants WHERE client_id = ? AND revoked_at IS NULL)", id).Row().Scan(&found)
	return found, err
}

// OAuthDocument is a copy of something that a client publishes. A client has one of each kind.
type OAuthDocument struct {
	ClientID, Kind, URL   string
	Body                  []byte
	FetchedAt, FreshUntil time.Time
}

// OAuthDocument returns a client's copy, fresh or not, if it is from url.
func (s *Store) OAuthDocument(ctx context.Context, clientID, kind, url string) (d OAuthDocument, err error) {
	query := s.read(ctx).Raw(`SELECT client_id, kind, url, body, fetched_at, fresh_until FROM oauth_documents
		WHERE client_id = ? AND kind = ? AND url = ?`, clientID, kind, url)
	err = scanFields(query, "There is no such document.", &d.ClientID, &d.Kind, &d.URL, &d.Body, &d.FetchedAt, &d.FreshUntil)
	return d, err
}

// SaveOAuthDocument adds a copy, or replaces one that was not fetched later.
func (s *Store) SaveOAuthDocument(ctx context.Context, d OAuthDocument) error {
	return s.write(ctx).Exec(`INSERT INTO oauth_documents AS d (client_id, kind, url, body, fetched_at, fresh_until) VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT (client_id, kind) DO UPDATE SET url = excluded.url, body = excluded.body, fetched_at = excluded.fetched_at, fresh_until = excluded.fresh_until
		WHERE d.fetched_at <= excluded.fetched_at`, d.ClientID, d.Kind, d.URL, d.Body, d.FetchedAt, d.FreshUntil).Error
}

// DeleteOAuthDocument forgets a copy, if there is one.
func (s *Store) DeleteOAuthDocument(ctx context.Context, clientID, kind string) error {
	return s.write(ctx).Exec("DELETE FROM oauth_documents WHERE client_id = ? AND kind = ?", clientID, kind).Error
}

// These are true of a row that no grant names, not even a revoked one.
const (
	unusedClient   = "NOT EXISTS (SELECT 1 FROM grants WHERE grants.client_id = oauth_clients.id)"
	unusedDocument = "NOT EXISTS (SELECT 1 FROM grants WHERE grants.client_id = oauth_documents.client_id)"
)

// TrimOAuthClients deletes the unused clients beyond the newest keep.
func (s *Store) TrimOAuthClients(ctx context.Context, keep int) error {
	return s.write(ctx).Exec("DELETE FROM oauth_clients WHERE id IN (SELECT id FROM oauth_clients WHERE "+unusedClient+
		" ORDER BY created_at DESC LIMIT ? OFFSET ?)", pruneStep, keep).Error
}

// TrimOAuthDocuments deletes the unused documents beyond the newest keep.
func (s *Store) TrimOAuthDocuments(ctx context.Context, keep int) error {
	return s.write(ctx).Exec("DELETE FROM oauth_documents WHERE (client_id, kind) IN (SELECT client_id, kind FROM oauth_documents WHERE "+unusedDocument+
		" ORDER BY fetched_at DESC LIMIT ? OFFSET ?)", pruneStep, keep).Error
}

// PruneOAuthClients deletes the unused clients and documents from before keepFrom.
func (s *Store) PruneOAuthClients(ctx context.Context, keepFrom time.Time) error {
	return s.deleteEach(ctx, []deletion{
		{"oauth_clients", 100, "created_at < ? AND " + unusedClient},
		{"oauth_documents", 100, "fetched_at < ? AND " + unusedDocument},
	}, keepFrom)
}
