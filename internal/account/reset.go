package account

import (
	"context"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// hasHadWayIn reports whether a user has ever had a password or an identity.
// A password ends only when an identity takes its place.
func hasHadWayIn(ctx context.Context, db *store.Store, id fitness.UserID) (bool, error) {
	user, err := db.User(ctx, id)
	if err != nil || user.PasswordHash != "" {
		return err == nil, err
	}
	return db.HasAccountEvent(ctx, id, string(IdentityLinked))
}

// shutOthersOut revokes the grants of a reset link's user and unlinks their
// identities, but for that of proven, which is zero beside a password. Call it
// before the link is applied. It spares an account that nobody could enter,
// whose keys can only be the operator's.
func (s *Service) shutOthersOut(ctx context.Context, tx *store.Store, link store.Link, proven Proof) error {
	if link.UserID == nil {
		return nil
	}
	user := *link.UserID
	if entered, err := hasHadWayIn(ctx, tx, user); err != nil || !entered {
		return err
	}
	if err := tx.RevokeGrants(ctx, user, s.now()); err != nil {
		return err
	}
	if err := s.note(ctx, tx, user, nil, GrantsRevokedByReset, ""); err != nil {
		return err
	}
	identities, err := tx.Identities(ctx, user)
	if err != nil {
		return err
	}
	for _, identity := range identities {
		if identity.Issuer == proven.Issuer && identity.Subject == proven.Subject {
			continue
		}
		if err := s.unlinkIdentity(ctx, tx, identity); err != nil {
			return err
		}
	}
	return nil
}
