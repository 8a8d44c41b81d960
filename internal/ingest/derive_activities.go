package ingest

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/lease"
	"github.com/musette/musette/internal/merge"
	"github.com/musette/musette/internal/store"
)

// deriveBatch activities take SQLite's writer for about 20 ms.
const deriveBatch = 100

// deriveActivities regroups the summaries of all recordings, which is cheap,
// and rewrites only the activities that come out differently.
func (s *Service) deriveActivities(ctx context.Context, user fitness.UserID, held *lease.Lease, view merge.View) error {
	changes, orphans, err := s.plan(ctx, user, view)
	if err != nil {
		return err
	}
	if err := s.rewrite(ctx, user, held, changes); err != nil {
		return err
	}
	for batch := range slices.Chunk(orphans, deriveBatch) {
		err := held.Write(ctx, func(tx *store.Store) (err error) {
			for i := 0; i < len(batch) && err == nil; i++ {
				err = tx.DeleteActivity(ctx, user, batch[i])
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// plan returns the activities to write, and the ids of those left without recordings.
func (s *Service) plan(ctx context.Context, user fitness.UserID, view merge.View) (changes []store.ActivityChange, orphans []string, err error) {
	var (
		versions []fitness.Version
		edits    []fitness.Edit
		stored   []store.Derived
	)
	err = s.db.Snapshot(ctx, func(tx *store.Store) (err error) {
		if versions, err = tx.Versions(ctx, user); err != nil {
			return err
		}
		if edits, err = tx.Edits(ctx, user); err != nil {
			return err
		}
		stored, err = tx.DerivedActivities(ctx, user)
		return err
	})
	if err != nil {
		return nil, nil, err
	}

	activities := view.Group(versions, edits)
	merge.Annotate(activities, edits)
	predecessors, orphans := findPredecessors(activities, stored)
	for i, activity := range activities {
		next := store.ActivityChange{Activity: activity}
		if next.Fingerprint, err = fingerprint(activity); err != nil {
			return nil, nil, err
		}
		earlier := predecessors[i]
		if len(earlier) == 1 && earlier[0].Fingerprint == next.Fingerprint {
			continue
		}
		next.ID = newID()
		for age, predecessor := range earlier {
			if age == 0 {
				next.ID = predecessor.ID
			} else {
				next.Absorbed = append(next.Absorbed, predecessor.ID)
			}
		}
		changes = append(changes, next)
	}
	return changes, orphans, nil
}

// newID returns 60 random bits: short in a result, and telling nothing.
func newID() string { return strings.ToLower(rand.Text()[:12]) }

func fingerprint(activity fitness.Activity) (string, error) {
	content, err := json.Marshal(activity)
	sum := sha256.Sum256(append(content, rulesVersion))
	return hex.EncodeToString(sum[:12]), err
}

// findPredecessors gives each stored activity to the new one that has its most
// trusted recording. Each list keeps the stored order, the oldest first.
func findPredecessors(activities []fitness.Activity, stored []store.Derived) (predecessors [][]store.Derived, orphans []string) {
	type home struct {
		activity int
		member   fitness.Member
	}
	homes := map[string][]home{}
	for i, activity := range activities {
		for _, member := range activity.Members {
			homes[member.Key] = append(homes[member.Key], home{i, member})
		}
	}
	successor := func(old store.Derived) (int, bool) {
		for _, lent := range []bool{false, true} {
			for _, was := range old.Members {
				for _, is := range homes[was.Key] {
					// A piece whose cut was undone lives on in the piece before it.
					same := is.member.Ref == was.Ref || was.Piece != 0 && is.member.Span.Contains(was.Span.Start)
					if same && was.Role != fitness.Lender && (is.member.Role == fitness.Lender) == lent {
						return is.activity, true
					}
				}
			}
		}
		return 0, false
	}
	predecessors = make([][]store.Derived, len(activities))
	for _, old := range stored {
		if i, found := successor(old); found {
			predecessors[i] = append(predecessors[i], old)
		} else {
			orphans = append(orphans, old.ID)
		}
	}
	return predecessors, orphans
}
