package account

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/secret"
	"github.com/musette/musette/internal/store"
)

const (
	// TripLifetime is how long someone may take at a provider.
	TripLifetime = 15 * time.Minute
	// TripsPerNetwork may start in one attemptWindow. It bounds the rows that a
	// stranger can add, and leaves room for a club on one network.
	TripsPerNetwork = 200
	maxNext         = 8 << 10
)

// NewTrip describes a browser's trip to a provider.
type NewTrip struct {
	// Browser is a secret that only the browser holds, in its cookie.
	Browser  string
	Provider string
	// Next is the path to go on to afterwards.
	Next string
	// LinkToken is a one-time link to use with the provider in place of a
	// password, and Timezone that of the account that it creates. Optional.
	LinkToken, Timezone string
	// KeepAccess is as in Join.
	KeepAccess bool
	// User is who links the provider to their account. Optional.
	User *User
}

// Trip is a trip to a provider. Its secrets follow from the state and the
// browser's own, so the database holds none of them.
type Trip struct {
	State, Nonce string
	// Verifier is for PKCE.
	Verifier string

	browser string
	row     store.SignInTrip
}

// Next is the path to go on to.
func (t Trip) Next() string { return t.row.Next }

// Links reports whether the trip links a provider for a signed-in user.
func (t Trip) Links() bool { return t.row.UserID != nil }

// bound hashes a token that is good in one browser only.
func bound(purpose, browser, token string) string {
	return secret.Hash(purpose + " " + browser + " " + token)
}

func tripOf(browser, state string, row store.SignInTrip) Trip {
	return Trip{State: state, Nonce: bound("nonce", browser, state), Verifier: bound("verifier", browser, state), browser: browser, row: row}
}

// StartTrip saves a trip. Its field error names "timezone", and a network that
// starts too many gets a *LimitError.
func (s *Service) StartTrip(ctx context.Context, n NewTrip, client Client) (Trip, error) {
	if len(n.Next) > maxNext || !utf8.ValidString(n.Next) {
		return Trip{}, fitness.Errorf(fitness.Invalid, "The address that led here is too long or damaged. Sign in first, then open it again.")
	}
	now, state := s.now(), secret.NewToken("")
	row := store.SignInTrip{TokenHash: bound("trip", n.Browser, state), Provider: n.Provider, Next: n.Next, KeepAccess: n.KeepAccess, ExpiresAt: now.Add(TripLifetime)}
	if n.User != nil {
		row.UserID = &n.User.ID
	}
	if n.LinkToken != "" {
		row.LinkHash, row.Timezone = secret.Hash(n.LinkToken), strings.TrimSpace(n.Timezone)
		if _, err := s.openLink(ctx, s.db, row.LinkHash); err != nil {
			return Trip{}, err
		}
		if _, err := s.zone(row.Timezone); err != nil && row.Timezone != "" {
			return Trip{}, err
		}
	}
	err := s.db.Transaction(ctx, func(tx *store.Store) error {
		count, end, err := tx.RaiseCounter(ctx, secret.Hash("trips "+networkOf(client.IP)), now, attemptWindow)
		if err != nil {
			return err
		}
		if wait := end.Sub(now); count > TripsPerNetwork {
			return limitErrorf(fitness.RateLimited, wait, "Too many sign-ins were started from your network. Try again in %d min.",
				roundUp(wait, time.Minute)/time.Minute)
		}
		return tx.CreateTrip(ctx, row)
	})
	if err != nil {
		return Trip{}, err
	}
	return tripOf(n.Browser, state, row), nil
}

// EndTrip uses up the state that a provider sent back. It is Forbidden unless
// this browser set out with it to this provider; another browser cannot spend it.
func (s *Service) EndTrip(ctx context.Context, browser, provider, state string) (Trip, error) {
	row, err := s.db.TakeTrip(ctx, bound("trip", browser, state), provider, s.now())
	if fitness.Is(err, fitness.NotFound) {
		err = fitness.Errorf(fitness.Forbidden, "That sign-in has expired, was already used, or was started in another browser. Start it again here.")
	}
	if err != nil {
		return Trip{}, err
	}
	return tripOf(browser, state, row), nil
}

// LinkProvider links the proof to the user who set out on the trip, and who
// must be the one signed in now. Its address need not be the account's.
func (s *Service) LinkProvider(ctx context.Context, user User, trip Trip, proof Proof) error {
	if !trip.Links() || *trip.row.UserID != user.ID {
		return fitness.Errorf(fitness.Forbidden, "The sign-in that asked for this link has ended, so nothing was linked. Start again from Settings.")
	}
	proof, err := proof.checked()
	if err != nil {
		return err
	}
	return s.change(ctx, func(tx *store.Store) error {
		if _, err := s.activeUser(ctx, tx, user.ID); err != nil {
			return err
		}
		return s.linkIdentity(ctx, tx, proof.identity(user.ID, user.Email), false)
	})
}

// Arrival is what a trip to sign in came to. One of its tokens is set.
type Arrival struct {
	// SignInToken goes in the cookie.
	SignInToken string
	// NewcomerToken names someone who has yet to join or to ask for access.
	NewcomerToken string
}

// Arrive signs in the user whom the proof or the trip's link stands for, or
// holds the proof for a newcomer. It is Conflict when the address is that of an
// account which the proof may not open.
func (s *Service) Arrive(ctx context.Context, trip Trip, proof Proof, client Client) (arrival Arrival, err error) {
	if proof, err = proof.checked(); err != nil {
		return Arrival{}, err
	}
	err = s.change(ctx, func(tx *store.Store) error {
		if trip.row.LinkHash != "" {
			arrival.SignInToken, err = s.arriveByLink(ctx, tx, trip, proof, client)
			return err
		}
		m, err := s.match(ctx, tx, proof)
		if err != nil {
			return err
		}
		switch m.standing {
		case taken:
			return addressTaken(m.email, proof.Provider)
		case linked:
			if err := tx.SetIdentityEmail(ctx, m.user.ID, m.identity.ID, proof.identity(m.user.ID, m.user.Email).Email); err != nil {
				return err
			}
			_, arrival.SignInToken, err = s.startSignIn(ctx, tx, m.user, client)
			return err
		}
		arrival.NewcomerToken = secret.NewToken("")
		return tx.CreateNewcomer(ctx, store.Newcomer{
			TokenHash: bound("newcomer", trip.browser, arrival.NewcomerToken), Issuer: proof.Issuer, Subject: proof.Subject,
			Provider: proof.Provider, Email: m.email, Authoritative: proof.Authoritative, Next: trip.Next(), ExpiresAt: s.now().Add(NewcomerLifetime),
		})
	})
	if err != nil {
		return Arrival{}, err
	}
	return arrival, nil
}

func addressTaken(email, provider string) error {
	return fitness.Errorf(fitness.Conflict, "%s has an account here, but this %s account is not linked to it. "+
		"Sign in your usual way and link %[2]s in Settings, or ask an admin for a reset link.", email, provider)
}

// arriveByLink lets the link say whose account it is, so the provider's address
// may differ from the invited one.
func (s *Service) arriveByLink(ctx context.Context, tx *store.Store, trip Trip, proof Proof, client Client) (string, error) {
	link, err := s.openLink(ctx, tx, trip.row.LinkHash)
	if err != nil {
		return "", err
	}
	row, err := s.rowForLink(link, Join{Email: proof.Emails[0], Timezone: trip.row.Timezone})
	if err != nil {
		return "", err
	}
	if !trip.row.KeepAccess {
		if err := s.shutOthersOut(ctx, tx, link, proof); err != nil {
			return "", err
		}
	}
	if row, err = s.applyLink(ctx, tx, link, row); err != nil {
		return "", err
	}
	if err := s.linkIdentity(ctx, tx, proof.identity(row.ID, row.Email), true); err != nil {
		return "", err
	}
	_, token, err := s.startSignIn(ctx, tx, row, client)
	return token, err
}
