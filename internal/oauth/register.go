package oauth

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
)

const (
	// MaxMetadataBytes limits a registration, and a metadata document.
	MaxMetadataBytes   = 16 << 10
	clientSecretPrefix = "mss_"
)

// Registration is the answer to a client that has registered (RFC 7591).
type Registration struct {
	ClientID string `json:"client_id"`
	IssuedAt int64  `json:"client_id_issued_at"`
	// Secret cannot be read again. SecretExpiresAt is 0, for never, beside one.
	Secret          string   `json:"client_secret,omitempty"`
	SecretExpiresAt *int64   `json:"client_secret_expires_at,omitempty"`
	ResponseTypes   []string `json:"response_types"`
	Metadata
}

// Register adds the client that body describes in JSON. Anyone may register:
// a client can do nothing until a user allows it.
func (s *Service) Register(ctx context.Context, peer Peer, body []byte) (Registration, error) {
	var m Metadata
	if json.Unmarshal(body, &m) != nil {
		return Registration{}, refusal(InvalidClientMetadata, "The body must be a JSON object of client metadata, as in RFC 7591.")
	}
	m.normalize()
	m.AuthMethod = cmp.Or(m.AuthMethod, AuthSecretBasic)
	if m.AuthMethod != AuthPrivateKeyJWT {
		m.JWKS, m.JWKSURI = nil, ""
	}
	if err := m.check(); err != nil {
		return Registration{}, err
	}
	err := s.spend(ctx,
		limit{"registrations", peer.Client.Network(), RegistrationsPerHour, time.Hour},
		limit{"registrations", "site " + peer.Client.Site(), RegistrationsPerSite, time.Hour})
	if err != nil {
		return Registration{}, err
	}
	row := store.OAuthClient{ID: secret.NewToken(clientPrefix), CreatedAt: s.now()}
	if row.Metadata, err = json.Marshal(m); err != nil {
		return Registration{}, err
	}
	r := Registration{ClientID: row.ID, IssuedAt: row.CreatedAt.Unix(), ResponseTypes: []string{}, Metadata: m}
	if m.may(GrantCode) {
		r.ResponseTypes = []string{"code"}
	}
	if m.AuthMethod.usesSecret() {
		r.Secret, r.SecretExpiresAt = secret.NewToken(clientSecretPrefix), new(int64)
		row.SecretHash = secret.Hash(r.Secret)
	}
	if err := s.db.TrimOAuthClients(ctx, MaxUnusedClients-1); err != nil {
		return Registration{}, err
	}
	return r, s.db.CreateOAuthClient(ctx, row)
}
