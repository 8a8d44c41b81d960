package account

import (
	"context"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// MaxInvitations is the most addresses in one pasted list.
const MaxInvitations = 500

// Verdict is what became of one address in a pasted list.
type Verdict string

// The verdicts.
const (
	Invited Verdict = "invited"
	// Reinvited means that the address's earlier link no longer works.
	Reinvited    Verdict = "reinvited"
	AlreadyUser  Verdict = "already_user"
	NotAnAddress Verdict = "not_an_address"
)

// Invitation is the result of inviting one address.
type Invitation struct {
	// Email is the text as pasted when the verdict is NotAnAddress.
	Email   string
	Verdict Verdict
	// Token is set for Invited and Reinvited. It cannot be read again.
	Token string
}

// Invite lets in each address of a pasted list and makes its link. The
// results are in the list's order, one for an address however often it appears.
// Its field error names "emails".
func (s *Service) Invite(ctx context.Context, admin User, list string) (results []Invitation, err error) {
	pasted := splitAddresses(list)
	err = s.administer(ctx, admin, func(tx *store.Store) error {
		if len(pasted) == 0 || len(pasted) > MaxInvitations {
			return fitness.FieldErrorf("emails", "Paste from 1 to %d e-mail addresses, separated by commas or on their own lines.", MaxInvitations)
		}
		seen := make(map[string]bool)
		for _, text := range pasted {
			email, err := NormalizeEmail(text)
			if err != nil {
				results = append(results, Invitation{Email: fitness.CleanLine(text, 80), Verdict: NotAnAddress})
			} else if !seen[email] {
				seen[email] = true
				result, err := s.invite(ctx, tx, admin, email)
				if err != nil {
					return err
				}
				results = append(results, result)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return results, nil
}

// invite leaves a user as they are: pasting an old list must not let back in
// someone who was taken off the allowlist.
func (s *Service) invite(ctx context.Context, tx *store.Store, admin User, email string) (Invitation, error) {
	if _, err := tx.UserByEmail(ctx, email); !fitness.Is(err, fitness.NotFound) {
		return Invitation{Email: email, Verdict: AlreadyUser}, err
	}
	if err := s.cover(ctx, tx, email, true); err != nil {
		return Invitation{}, err
	}
	replaced, err := tx.DeleteLinksTo(ctx, email)
	if err != nil {
		return Invitation{}, err
	}
	if err := s.noteAction(ctx, tx, admin, addressInvited, email, ""); err != nil {
		return Invitation{}, err
	}
	result := Invitation{Email: email, Verdict: Invited}
	if replaced {
		result.Verdict = Reinvited
	}
	result.Token, err = s.createLink(ctx, tx, store.Link{Kind: string(LinkInvitation), Email: email, MadeBy: &admin.ID}, InvitationLifetime)
	return result, err
}

// Invitations lists the invitations that can still be used, by address.
func (s *Service) Invitations(ctx context.Context, admin User) ([]Link, error) {
	if err := s.requireAdmin(ctx, s.db, admin); err != nil {
		return nil, err
	}
	rows, err := s.db.OpenLinks(ctx, string(LinkInvitation), s.now())
	links := make([]Link, len(rows))
	for i, row := range rows {
		links[i] = linkOf(row)
	}
	return links, err
}

// RevokeInvitation ends an invitation, and takes its address off the allowlist
// if only inviting put it there.
func (s *Service) RevokeInvitation(ctx context.Context, admin User, id int64) error {
	return s.administer(ctx, admin, func(tx *store.Store) error {
		email, err := tx.DeleteLink(ctx, string(LinkInvitation), id)
		if err != nil {
			return err
		}
		if err := s.noteAction(ctx, tx, admin, invitationWithdrawn, email, ""); err != nil {
			return err
		}
		return tx.DisallowInvited(ctx, email)
	})
}
