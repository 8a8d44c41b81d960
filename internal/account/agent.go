package account

import (
	"context"
	"log/slog"
	"net/netip"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// AccessTokenPrefix starts every OAuth access token.
const AccessTokenPrefix = "msa_"

// NewAgent describes an OAuth client that a user allows.
type NewAgent struct {
	ClientID string
	// Name is the client's own choice. Where says where its access goes.
	Name, Where string
	Access      Access
	// CollectBy is when the grant lapses, unless the client has come for its tokens.
	CollectBy time.Time
}

// ApproveAgent adds an agent's grant. attach saves, in the same transaction,
// the code that the client will collect it with. Field errors are Validate's.
func (s *Service) ApproveAgent(ctx context.Context, user User, n NewAgent, attach func(tx *store.Store, grant int64) error) (Grant, error) {
	if err := n.Access.Validate(); err != nil {
		return Grant{}, err
	}
	row := withAccess(store.Grant{
		Kind: string(AgentGrant), Name: fitness.CleanLine(n.Name, MaxKeyName), KeyHint: n.Where, CreatedAt: s.now(), ExpiresAt: &n.CollectBy,
	}, n.Access)
	err := s.change(ctx, func(tx *store.Store) error {
		if _, err := s.activeUser(ctx, tx, user.ID); err != nil {
			return err
		}
		if err := s.checkRoom(ctx, tx, user, AgentGrant); err != nil {
			return err
		}
		if err := tx.CreateClientGrant(ctx, user.ID, n.ClientID, &row); err != nil {
			return err
		}
		if err := attach(tx, row.ID); err != nil {
			return err
		}
		return s.note(ctx, tx, user.ID, nil, AgentApproved, row.Name)
	})
	if err != nil {
		return Grant{}, err
	}
	return grantOf(row), nil
}

// accessToken looks up an access token. Its first use shows that the reply to a
// refresh arrived, after which the old refresh token cannot replace it.
func (s *Service) accessToken(ctx context.Context, hash string) (store.Credential, error) {
	now := s.now()
	found, err := s.db.CredentialBySettledToken(ctx, hash, now)
	if !fitness.Is(err, fitness.NotFound) {
		return found, err
	}
	// An unknown token must not cost a write.
	if found, err = s.db.CredentialByAccessToken(ctx, hash, now); err != nil {
		return found, err
	}
	if err := s.db.NoteAccessTokenUse(ctx, hash); err != nil {
		slog.WarnContext(ctx, "cannot note an access token's first use", "error", err)
	}
	// It may have been replaced just before that.
	return s.db.CredentialByAccessToken(ctx, hash, now)
}

// AccessNow returns what a grant allows under the server's off switches, as a
// transaction sees it.
func AccessNow(ctx context.Context, tx *store.Store, user fitness.UserID, grant int64) (Access, error) {
	row, err := tx.Grant(ctx, user, grant)
	if err != nil {
		return Access{}, err
	}
	policy, err := tx.Policy(ctx)
	return grantOf(row).Access.under(policy), err
}

// EndAgent revokes a grant without its user's doing, and tells them why:
// AgentLeft or AgentCodeReplayed. A grant that has already ended is no error.
func (s *Service) EndAgent(ctx context.Context, user fitness.UserID, grant int64, why EventKind) error {
	err := s.revoke(ctx, user, grant, why, why)
	if fitness.Is(err, fitness.NotFound) {
		return nil
	}
	return err
}

// ConnectedSince returns the key or agent of a user that most recently made its
// first successful tool call, if that was at since or later.
func (s *Service) ConnectedSince(ctx context.Context, user User, since time.Time) (latest Grant, found bool, err error) {
	grants, err := s.Grants(ctx, user)
	for _, grant := range grants {
		if grant.ConnectedAt != nil && !grant.ConnectedAt.Before(since) {
			latest, found, since = grant, true, *grant.ConnectedAt
		}
	}
	return latest, found, err
}

// Network is the client's address as rate limits count it.
func (c Client) Network() string { return networkOf(c.IP) }

// Site is Network widened to an IPv6 /48, all of which one subscriber may hold.
func (c Client) Site() string {
	network := c.Network()
	if prefix, err := netip.ParsePrefix(network); err == nil {
		return netip.PrefixFrom(prefix.Addr(), 48).Masked().String()
	}
	return network
}
