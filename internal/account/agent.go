package account

import (
	"context"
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
