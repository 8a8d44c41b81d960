package account

import (
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// maxSubject is OpenID Connect's limit, in bytes.
const maxSubject = 255

// Proof is what an issuer has been verified to say about someone.
type Proof struct {
	// Issuer and Subject identify them for good, which an address does not.
	Issuer, Subject string
	// Provider is the issuer's name, for people to read.
	Provider string
	// Emails are the addresses that the issuer has verified, the preferred one first.
	Emails []string
	// Authoritative says that the issuer knows who holds Emails today, and not
	// only who once received a mail there.
	Authoritative bool
}

// Identity is who a user is at one issuer. A user has at most one there.
type Identity = store.Identity

// checked returns the proof with its addresses normalised. It refuses one
// without a verified address, even for a subject that is linked already.
func (p Proof) checked() (Proof, error) {
	if p.Subject == "" || len(p.Subject) > maxSubject || !utf8.ValidString(p.Subject) || strings.ContainsFunc(p.Subject, unicode.IsControl) {
		return p, fitness.Errorf(fitness.Forbidden, "%s did not say who you are. Try again; if it keeps failing, tell the admin.", p.Provider)
	}
	var emails []string
	for _, text := range p.Emails {
		if email, err := NormalizeEmail(text); err == nil {
			emails = append(emails, email)
		}
	}
	if p.Emails = emails; len(emails) == 0 {
		return p, fitness.Errorf(fitness.Forbidden, "%s gave no verified e-mail address for you. Verify your address there, then try again.", p.Provider)
	}
	return p, nil
}

func (p Proof) identity(user fitness.UserID, email string) Identity {
	if !slices.Contains(p.Emails, email) {
		email = p.Emails[0]
	}
	return Identity{UserID: user, Issuer: p.Issuer, Subject: p.Subject, Provider: p.Provider, Email: email}
}

// standing is how a proof relates to the accounts here.
type standing int

const (
	// linked: the subject is a user's, whatever address it has by now. The user
	// may be Leaving.
	linked standing = iota + 1
	// awaited: the address is that of an account that nobody has entered yet.
	awaited
	// taken: the address is that of an account which may be someone else's.
	taken
	// welcome: the address is allowlisted and has no account.
	welcome
	unlisted
)

// match is whom a proof stands for. user is zero for welcome and unlisted.
type match struct {
	standing standing
	email    string
	user     store.User
	identity Identity
}

// match holds the rules for whose data a proof may reach. An equal address
// never opens an account that is in use: Musette sends no mail, so the account's
// own address may be unproven, and addresses pass to new owners.
func (s *Service) match(ctx context.Context, db *store.Store, proof Proof) (m match, err error) {
	m.identity, err = db.IdentityBySubject(ctx, proof.Issuer, proof.Subject)
	if err == nil {
		m.standing = linked
		m.user, err = db.User(ctx, m.identity.UserID)
		if err != nil || s.userOf(m.user).Leaving() {
			return m, err
		}
		return m, s.checkNotBarred(m.user)
	}
	if !fitness.Is(err, fitness.NotFound) {
		return m, err
	}
	for _, email := range proof.Emails {
		user, err := db.UserByEmail(ctx, email)
		if fitness.Is(err, fitness.NotFound) {
			continue
		}
		if err != nil {
			return m, err
		}
		m = match{standing: taken, email: email, user: user}
		waits, err := s.awaitsOwner(ctx, db, user)
		if err != nil {
			return m, err
		}
		if waits && proof.Authoritative {
			m.standing = awaited
		}
		return m, s.checkNotBarred(user)
	}
	for _, email := range proof.Emails {
		allowed, err := db.Allows(ctx, email)
		if err != nil {
			return m, err
		}
		if allowed {
			return match{standing: welcome, email: email}, s.checkInvitation(ctx, db, proof, email)
		}
	}
	return match{standing: unlisted, email: proof.Emails[0]}, nil
}

// checkInvitation keeps an invited address for the holder of its link, unless
// the issuer knows who has the address today.
func (s *Service) checkInvitation(ctx context.Context, db *store.Store, proof Proof, email string) error {
	if proof.Authoritative {
		return nil
	}
	invited, err := db.HasOpenLinkTo(ctx, email, s.now())
	if err != nil || !invited {
		return err
	}
	return fitness.Errorf(fitness.Forbidden, "%s has been invited, and %s cannot show that the address is yours today. "+
		"Open the invitation link and choose %[2]s there, or ask an admin for a new link.", email, proof.Provider)
}

func (s *Service) checkNotBarred(user store.User) error {
	if s.userOf(user).Active() {
		return nil
	}
	return fitness.Errorf(fitness.Forbidden, "That account is disabled, removed or not on the allowlist. An admin must let you back in first.")
}

// awaitsOwner reports whether an account is unused and has no way in but an open
// link, as after `musette user add`. The link's expiry bounds how old its address can be.
func (s *Service) awaitsOwner(ctx context.Context, db *store.Store, user store.User) (bool, error) {
	identities, err := db.Identities(ctx, user.ID)
	if err != nil || user.PasswordHash != "" || len(identities) > 0 {
		return false, err
	}
	if used, err := db.HasGrantsOrImports(ctx, user.ID); err != nil || used {
		return false, err
	}
	return db.HasOpenLinkTo(ctx, user.Email, s.now())
}

// admit links a proof that is welcome or awaited, to a new account or to the one that waits.
func (s *Service) admit(ctx context.Context, tx *store.Store, m match, proof Proof, timezone string) (user store.User, err error) {
	if user = m.user; m.standing == welcome {
		if user, err = s.newUserRow(NewUser{Email: m.email, Timezone: timezone}); err != nil {
			return user, err
		}
		if err := s.createUser(ctx, tx, &user); err != nil {
			return user, err
		}
		if err := s.note(ctx, tx, user.ID, nil, JoinedThroughProvider, proof.Provider); err != nil {
			return user, err
		}
	}
	return user, s.linkIdentity(ctx, tx, proof.identity(user.ID, user.Email), false)
}

// linkIdentity adds an identity unless its user has it. With replace, it takes
// the place of their other one at that issuer.
func (s *Service) linkIdentity(ctx context.Context, tx *store.Store, identity Identity, replace bool) error {
	switch found, err := tx.IdentityBySubject(ctx, identity.Issuer, identity.Subject); {
	case err == nil && found.UserID != identity.UserID:
		return fitness.Errorf(fitness.Conflict, "That %s account is linked to another user here. Choose a different one, or unlink it there first.", identity.Provider)
	case !fitness.Is(err, fitness.NotFound):
		return err
	}
	identities, err := tx.Identities(ctx, identity.UserID)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(identities, func(other Identity) bool { return other.Issuer == identity.Issuer }); i >= 0 {
		if !replace {
			return fitness.Errorf(fitness.Conflict, "Another %s account is linked already. Unlink it first.", identity.Provider)
		}
		if err := s.unlinkIdentity(ctx, tx, identities[i]); err != nil {
			return err
		}
	}
	identity.ID, identity.CreatedAt = 0, s.now()
	if err := tx.CreateIdentity(ctx, &identity); err != nil {
		return err
	}
	if err := tx.DeleteIdentityClaim(ctx, identity.UserID, identity.Issuer); err != nil {
		return err
	}
	return s.note(ctx, tx, identity.UserID, nil, IdentityLinked, describeIdentity(identity))
}

func (s *Service) unlinkIdentity(ctx context.Context, tx *store.Store, identity Identity) error {
	if err := tx.DeleteIdentity(ctx, identity.UserID, identity.ID); err != nil {
		return err
	}
	if err := tx.RevokeIssuerGrant(ctx, identity.UserID, identity.Issuer, s.now()); err != nil {
		return err
	}
	return s.note(ctx, tx, identity.UserID, nil, IdentityUnlinked, describeIdentity(identity))
}

func describeIdentity(identity Identity) string {
	return "The " + identity.Provider + " account " + identity.Email
}

// Identities lists a user's identities, the oldest first.
func (s *Service) Identities(ctx context.Context, user User) ([]Identity, error) {
	return s.db.Identities(ctx, user.ID)
}

// Identity returns one of a user's identities. Another user's is NotFound.
func (s *Service) Identity(ctx context.Context, user User, id int64) (Identity, error) {
	identities, err := s.db.Identities(ctx, user.ID)
	if err != nil {
		return Identity{}, err
	}
	return findIdentity(identities, id)
}

func findIdentity(identities []Identity, id int64) (Identity, error) {
	for _, identity := range identities {
		if identity.ID == id {
			return identity, nil
		}
	}
	return Identity{}, fitness.Errorf(fitness.NotFound, "There is no such linked account; it may have been removed or have expired.")
}

// Unlink removes an identity, with the grant of its issuer's tokens. issuers are
// those through which the site signs people in now; removing the user's last
// way in is a Conflict.
func (s *Service) Unlink(ctx context.Context, user User, id int64, issuers []string) error {
	return s.change(ctx, func(tx *store.Store) error {
		row, err := tx.User(ctx, user.ID)
		if err != nil {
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
		if s.IsLastWayIn(s.userOf(row), identity, identities, issuers) {
			return fitness.Errorf(fitness.Conflict, "That is your only way to sign in. Link another provider first.")
		}
		return s.unlinkIdentity(ctx, tx, identity)
	})
}

// IsLastWayIn reports whether Unlink would refuse one of a user's identities.
func (s *Service) IsLastWayIn(user User, identity Identity, all []Identity, issuers []string) bool {
	hasOther := slices.ContainsFunc(all, func(other Identity) bool { return other.ID != identity.ID && slices.Contains(issuers, other.Issuer) })
	return slices.Contains(issuers, identity.Issuer) && !hasOther && (!user.HasPassword || s.passwords.off)
}
