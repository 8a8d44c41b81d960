package account

import (
	"context"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

const (
	// IssuerGrant is a grant that the outside issuer's tokens open.
	IssuerGrant GrantKind = "issuer"
	// ClaimLifetime is how long a user has to say that a subject with their address is them.
	ClaimLifetime = time.Hour
)

// AuthenticateProof is Authenticate for a verified token of the outside issuer.
// A subject's first token makes its user's grant, and their account if need be.
// Every refusal is Unauthorized.
func (s *Service) AuthenticateProof(ctx context.Context, proof Proof) (Caller, error) {
	caller, err := s.callerOfProof(ctx, proof)
	if fitness.Is(err, fitness.Forbidden) {
		err = fitness.Errorf(fitness.Unauthorized, "%s", err)
	}
	return caller, err
}

func (s *Service) callerOfProof(ctx context.Context, proof Proof) (Caller, error) {
	proof, err := proof.checked()
	if err != nil {
		return Caller{}, err
	}
	allowed, err := s.db.Allows(ctx, proof.Emails[0])
	if err != nil {
		return Caller{}, err
	}
	if !allowed {
		return Caller{}, notAllowlisted()
	}
	found, err := s.db.CredentialBySubject(ctx, proof.Issuer, proof.Subject)
	if fitness.Is(err, fitness.NotFound) {
		if err := s.admitToken(ctx, proof); err != nil {
			return Caller{}, err
		}
		if found, err = s.db.CredentialBySubject(ctx, proof.Issuer, proof.Subject); fitness.Is(err, fitness.NotFound) {
			err = issuerRevoked(proof)
		}
	}
	if err != nil {
		return Caller{}, err
	}
	if err := s.checkNotBarred(found.User); err != nil {
		return Caller{}, err
	}
	caller, works := s.callerOf(ctx, found)
	if !works {
		return Caller{}, issuerRevoked(proof)
	}
	return caller, nil
}

func notAllowlisted() error {
	return fitness.Errorf(fitness.Forbidden, "The token's address is not on this server's allowlist. Ask an admin to add it.")
}

func issuerRevoked(proof Proof) error {
	return fitness.Errorf(fitness.Forbidden, "The user revoked the access of agents that sign in through %s. They can allow it again in Musette's Settings.", proof.Provider)
}

// admitToken links a subject that has no grant, where that is safe, and makes
// the grant unless its user has had one.
func (s *Service) admitToken(ctx context.Context, proof Proof) error {
	var m match
	err := s.change(ctx, func(tx *store.Store) (err error) {
		if m, err = s.match(ctx, tx, proof); err != nil {
			return err
		}
		switch m.standing {
		case unlisted:
			return notAllowlisted()
		case linked:
			if err := s.checkNotBarred(m.user); err != nil {
				return err
			}
		case taken:
			return s.claim(ctx, tx, proof.identity(m.user.ID, m.email))
		case welcome:
			// An account would use up the invitation, which may be their only way into the site.
			invited, err := tx.HasOpenLinkTo(ctx, m.email, s.now())
			if err != nil {
				return err
			}
			if invited {
				return fitness.Errorf(fitness.Forbidden, "The user has been invited but has not joined. They must open their invitation link first.")
			}
		}
		if m.standing != linked {
			if m.user, err = s.admit(ctx, tx, m, proof, ""); err != nil {
				return err
			}
		}
		if _, err := tx.IssuerGrantWorks(ctx, m.user.ID, proof.Issuer); !fitness.Is(err, fitness.NotFound) {
			return err
		}
		return s.grantIssuer(ctx, tx, proof.identity(m.user.ID, m.email))
	})
	if err == nil && m.standing == taken {
		return fitness.Errorf(fitness.Forbidden, "The token's address has an account here that is not linked to this %s account. "+
			"The user must sign in to Musette and confirm it in Settings; then try again.", proof.Provider)
	}
	return err
}

// claim asks a user whether an identity is theirs, unless they are being asked.
func (s *Service) claim(ctx context.Context, tx *store.Store, identity Identity) error {
	now := s.now()
	claims, err := tx.IdentityClaims(ctx, identity.UserID, now)
	if err != nil || slices.ContainsFunc(claims, func(c Identity) bool { return c.Issuer == identity.Issuer && c.Subject == identity.Subject }) {
		return err
	}
	identity.CreatedAt = now
	return tx.SetIdentityClaim(ctx, identity, now.Add(ClaimLifetime))
}

// grantIssuer gives an issuer's tokens the Read preset, unless they have a grant that works.
func (s *Service) grantIssuer(ctx context.Context, tx *store.Store, identity Identity) error {
	works, err := tx.IssuerGrantWorks(ctx, identity.UserID, identity.Issuer)
	if works || err != nil && !fitness.Is(err, fitness.NotFound) {
		return err
	}
	name := fitness.CleanLine("Agents through "+identity.Provider, MaxKeyName)
	row := withAccess(store.Grant{Kind: string(IssuerGrant), Name: name, CreatedAt: s.now()}, PresetRead())
	if err := tx.CreateIssuerGrant(ctx, identity.UserID, identity.Issuer, &row); err != nil {
		return err
	}
	return s.note(ctx, tx, identity.UserID, nil, IssuerAllowed, identity.Provider)
}

// Claims lists the subjects of the outside issuer that came with the user's
// address and were refused, for the user to confirm.
func (s *Service) Claims(ctx context.Context, user User) ([]Identity, error) {
	return s.db.IdentityClaims(ctx, user.ID, s.now())
}

// ConfirmClaim links a claim's subject and lets its tokens read. It is a
// Conflict while the user has another identity at that issuer.
func (s *Service) ConfirmClaim(ctx context.Context, user User, id int64) error {
	return s.change(ctx, func(tx *store.Store) error {
		if _, err := s.activeUser(ctx, tx, user.ID); err != nil {
			return err
		}
		claims, err := tx.IdentityClaims(ctx, user.ID, s.now())
		if err != nil {
			return err
		}
		claim, err := findIdentity(claims, id)
		if err != nil {
			return err
		}
		if err := s.linkIdentity(ctx, tx, claim, false); err != nil {
			return err
		}
		return s.grantIssuer(ctx, tx, claim)
	})
}

// IssuerRevoked reports whether the user's grant for an issuer has been revoked.
func (s *Service) IssuerRevoked(ctx context.Context, user User, issuer string) (bool, error) {
	works, err := s.db.IssuerGrantWorks(ctx, user.ID, issuer)
	if fitness.Is(err, fitness.NotFound) {
		return false, nil
	}
	return !works, err
}

// AllowIssuer replaces the revoked grant of one of a user's identities with a new one that reads.
func (s *Service) AllowIssuer(ctx context.Context, user User, id int64) error {
	return s.change(ctx, func(tx *store.Store) error {
		if _, err := s.activeUser(ctx, tx, user.ID); err != nil {
			return err
		}
		identities, err := tx.Identities(ctx, user.ID)
		if err != nil {
			return err
		}
		identity, err := findIdentity(identities, id)
		if err != nil {
			return err
		}
		if _, err := tx.IssuerGrantWorks(ctx, user.ID, identity.Issuer); err != nil {
			return err
		}
		return s.grantIssuer(ctx, tx, identity)
	})
}
