package account

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
)

const (
	// KeyPrefix starts every key, so that people and secret scanners know one.
	KeyPrefix = "msk_"
	// MaxKeys is how many working keys a user may have, and how many agents.
	MaxKeys = 100
	// MaxKeyName is in characters.
	MaxKeyName = 80

	hintLength   = len(KeyPrefix) + 4
	maxKeyYears  = 100
	maxKeyLength = 128
)

// GrantKind says which kind of credential opens a grant.
type GrantKind string

// The kinds of grant: opened by a key, or by the tokens of an agent that the
// user allowed through OAuth.
const (
	KeyGrant   GrantKind = "key"
	AgentGrant GrantKind = "agent"
)

// Grant is what a user lets one key or agent do.
type Grant struct {
	ID   int64
	Kind GrantKind
	Name string
	// Hint is the first characters of the key, enough to tell keys apart. For an
	// agent it says where its access went, such as "claude.ai".
	Hint      string
	Access    Access
	CreatedAt time.Time
	// Each of these is nil for never. LastUsedAt may be a minute behind.
	// ConnectedAt is the first tool call that succeeded.
	ExpiresAt, LastUsedAt, ConnectedAt, RevokedAt *time.Time
}

// Expired reports whether the grant has run out at now.
func (g Grant) Expired(now time.Time) bool { return g.ExpiresAt != nil && !now.Before(*g.ExpiresAt) }

func grantOf(row store.Grant) Grant {
	return Grant{
		ID: row.ID, Kind: GrantKind(row.Kind), Name: row.Name, Hint: row.KeyHint,
		Access: Access{
			Toolsets: splitToolsets(row.Toolsets), Write: splitToolsets(row.WriteToolsets),
			Location: row.Location, Raw: row.Raw, Upload: row.Upload, Compact: row.Compact,
		},
		CreatedAt: row.CreatedAt, ExpiresAt: row.ExpiresAt, LastUsedAt: row.LastUsedAt, ConnectedAt: row.ConnectedAt, RevokedAt: row.RevokedAt,
	}
}

func withAccess(row store.Grant, access Access) store.Grant {
	access = access.normalized()
	row.Toolsets, row.WriteToolsets = joinToolsets(access.Toolsets, ","), joinToolsets(access.Write, ",")
	row.Location, row.Raw, row.Upload, row.Compact = access.Location, access.Raw, access.Upload, access.Compact
	return row
}

// NewKey describes a key to create.
type NewKey struct {
	Name   string
	Access Access
	// ExpiresAt is nil for a key that lasts until it is revoked.
	ExpiresAt *time.Time
	// ByCommand says in the user's log that the operator made the key.
	ByCommand bool
}

func (n NewKey) row(now time.Time) (store.Grant, error) {
	name := fitness.CleanLine(n.Name, MaxKeyName+1)
	if name == "" || utf8.RuneCountInString(name) > MaxKeyName {
		return store.Grant{}, fitness.FieldErrorf("name", "Give the key a name of up to %d characters, such as the agent that will use it.", MaxKeyName)
	}
	if err := n.Access.Validate(); err != nil {
		return store.Grant{}, err
	}
	row := withAccess(store.Grant{Kind: string(KeyGrant), Name: name, CreatedAt: now}, n.Access)
	if n.ExpiresAt != nil {
		if !n.ExpiresAt.After(now) || n.ExpiresAt.After(now.AddDate(maxKeyYears, 0, 0)) {
			return store.Grant{}, fitness.FieldErrorf("expires", "Choose an expiry in the next %d years, or none.", maxKeyYears)
		}
		row.ExpiresAt = new(n.ExpiresAt.UTC().Truncate(time.Microsecond))
	}
	return row, nil
}

// CreateKey returns a new grant and its key, which cannot be read again. Its
// field errors name "name", "toolsets", "write" and "expires".
func (s *Service) CreateKey(ctx context.Context, user User, n NewKey) (Grant, string, error) {
	row, err := n.row(s.now())
	if err != nil {
		return Grant{}, "", err
	}
	key := secret.NewToken(KeyPrefix)
	row.KeyHint = key[:hintLength]
	event := KeyCreated
	if n.ByCommand {
		event = KeyCreatedByCommand
	}
	err = s.change(ctx, func(tx *store.Store) error {
		if _, err := s.activeUser(ctx, tx, user.ID); err != nil {
			return err
		}
		if err := s.checkRoom(ctx, tx, user, KeyGrant); err != nil {
			return err
		}
		if err := tx.CreateKeyGrant(ctx, user.ID, secret.Hash(key), &row); err != nil {
			return err
		}
		return s.note(ctx, tx, user.ID, nil, event, row.Name)
	})
	if err != nil {
		return Grant{}, "", err
	}
	return grantOf(row), key, nil
}

func (s *Service) checkRoom(ctx context.Context, tx *store.Store, user User, kind GrantKind) error {
	rows, err := tx.Grants(ctx, user.ID)
	working := 0
	for _, row := range rows {
		if grant := grantOf(row); grant.Kind == kind && !grant.Expired(s.now()) {
			working++
		}
	}
	if working >= MaxKeys {
		return fitness.Errorf(fitness.Conflict, "An account can have %d %ss. Revoke one that is no longer used.", MaxKeys, kind)
	}
	return err
}

// Grants lists a user's grants that are not revoked, the newest first, but
// for agents that have lapsed. Their Access is as the user chose it, before the
// server's off switches.
func (s *Service) Grants(ctx context.Context, user User) ([]Grant, error) {
	rows, err := s.db.Grants(ctx, user.ID)
	grants := make([]Grant, len(rows))
	for i, row := range rows {
		grants[i] = grantOf(row)
	}
	return slices.DeleteFunc(grants, func(g Grant) bool { return g.Kind == AgentGrant && g.Expired(s.now()) }), err
}

// Grant returns one of a user's grants, even a revoked one. Another user's is NotFound.
func (s *Service) Grant(ctx context.Context, user User, id int64) (Grant, error) {
	row, err := s.db.Grant(ctx, user.ID, id)
	return grantOf(row), err
}

// SetAccess changes what one of a user's grants allows, from its next call.
// Another user's, or a revoked one, is NotFound. Its field errors are Validate's.
func (s *Service) SetAccess(ctx context.Context, user User, id int64, access Access) error {
	if err := access.Validate(); err != nil {
		return err
	}
	return s.change(ctx, func(tx *store.Store) error {
		before, err := tx.Grant(ctx, user.ID, id)
		if err != nil {
			return err
		}
		after := withAccess(before, access)
		if err := tx.SetGrantAccess(ctx, user.ID, after); err != nil || after == before {
			return err
		}
		return s.note(ctx, tx, user.ID, nil, eventFor(before, KeyChanged, AgentChanged), before.Name)
	})
}

func eventFor(row store.Grant, ofKey, ofAgent EventKind) EventKind {
	if GrantKind(row.Kind) == KeyGrant {
		return ofKey
	}
	return ofAgent
}

// RevokeGrant ends one of a user's grants. Another user's is NotFound.
func (s *Service) RevokeGrant(ctx context.Context, user User, id int64) error {
	return s.revoke(ctx, user.ID, id, KeyRevoked, AgentRevoked)
}

func (s *Service) revoke(ctx context.Context, user fitness.UserID, id int64, ofKey, ofAgent EventKind) error {
	return s.change(ctx, func(tx *store.Store) error {
		row, err := tx.Grant(ctx, user, id)
		if err != nil {
			return err
		}
		if err := tx.RevokeGrant(ctx, user, id, s.now()); err != nil {
			return err
		}
		return s.note(ctx, tx, user, nil, eventFor(row, ofKey, ofAgent), row.Name)
	})
}

// Caller is who a request is from, and what they may do during it. It must
// not be kept for later requests, which would miss a revocation.
type Caller struct {
	User User
	// Grant.Access has the server's off switches applied.
	Grant  Grant
	Policy Policy
}

// Authenticate returns the caller of a key or an access token, without the word
// "Bearer". Any that is unknown, expired, revoked or barred is Unauthorized.
// It makes one query, and a write once a minute.
func (s *Service) Authenticate(ctx context.Context, bearer string) (Caller, error) {
	found, err := s.credential(ctx, bearer)
	if fitness.Is(err, fitness.NotFound) {
		return Caller{}, badCredential()
	}
	if err != nil {
		return Caller{}, err
	}
	caller, works := s.callerOf(ctx, found)
	if !works {
		return Caller{}, badCredential()
	}
	return caller, nil
}

// callerOf reports whether a credential's user and grant still work, and if so
// notes the use.
func (s *Service) callerOf(ctx context.Context, found store.Credential) (caller Caller, works bool) {
	now, user, grant := s.now(), s.userOf(found.User), grantOf(found.Grant)
	if !user.Active() || grant.RevokedAt != nil || grant.Expired(now) {
		return Caller{}, false
	}
	if grant.LastUsedAt == nil || now.Sub(*grant.LastUsedAt) >= touchInterval {
		grant.LastUsedAt = &now
		if err := s.db.TouchGrant(ctx, user.ID, grant.ID, now); err != nil {
			slog.WarnContext(ctx, "cannot note a grant's last use", "error", err)
		}
	}
	grant.Access = grant.Access.under(found.Policy)
	return Caller{User: user, Grant: grant, Policy: found.Policy}, true
}

func (s *Service) credential(ctx context.Context, bearer string) (store.Credential, error) {
	switch {
	case len(bearer) > maxKeyLength:
	case strings.HasPrefix(bearer, KeyPrefix):
		return s.db.CredentialByKey(ctx, secret.Hash(bearer))
	case strings.HasPrefix(bearer, AccessTokenPrefix):
		return s.accessToken(ctx, secret.Hash(bearer))
	}
	return store.Credential{}, badCredential()
}

func badCredential() error {
	return fitness.Errorf(fitness.Unauthorized, "The key or token is missing, wrong, expired or revoked. Sign in through OAuth, or create a key on the Keys page and send it as \"Authorization: Bearer KEY\".")
}
