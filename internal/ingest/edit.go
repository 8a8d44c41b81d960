package ingest

import (
	"context"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// change runs a write on an up-to-date history, then derives, so that the
// change shows as soon as it returns.
func (s *Service) change(ctx context.Context, user fitness.UserID, write func(tx *store.Store) error) error {
	held, err := s.awaitHistory(ctx, user)
	if err != nil {
		return err
	}
	defer held.Release(ctx)
	if err := s.derive(ctx, user, held); err != nil {
		return err
	}
	err = held.Write(ctx, func(tx *store.Store) error {
		if err := tx.LockHistory(ctx, user); err != nil {
			return err
		}
		return write(tx)
	})
	if err != nil {
		return err
	}
	return s.derive(context.WithoutCancel(ctx), user, held)
}

// edit is change for one activity.
func (s *Service) edit(ctx context.Context, user fitness.UserID, id string, write func(tx *store.Store, activity fitness.Activity) error) error {
	return s.change(ctx, user, func(tx *store.Store) error {
		activity, err := tx.Activity(ctx, user, id)
		if err != nil {
			return err
		}
		return write(tx, activity)
	})
}

// ownMembers leaves out the recordings that only lend channels.
func ownMembers(activity fitness.Activity) []fitness.Member {
	return slices.DeleteFunc(slices.Clone(activity.Members), func(m fitness.Member) bool { return m.Role == fitness.Lender })
}

func editsOn(members []fitness.Member, kind fitness.EditKind, value string) []fitness.Edit {
	edits := make([]fitness.Edit, len(members))
	for i, member := range members {
		edits[i] = fitness.Edit{Ref: member.Ref, Kind: kind, Value: value}
	}
	return edits
}

// Rename names an activity. An empty name brings back that of its source.
func (s *Service) Rename(ctx context.Context, user fitness.UserID, id, name string) error {
	return s.edit(ctx, user, id, func(tx *store.Store, activity fitness.Activity) error {
		if utf8.RuneCountInString(name) > fitness.MaxName {
			return fitness.FieldErrorf("name", "Keep the name to %d characters.", fitness.MaxName)
		}
		return tx.SaveEdits(ctx, user, editsOn(ownMembers(activity), fitness.EditName, fitness.CleanLine(name, fitness.MaxName))...)
	})
}

// SetSport corrects an activity's sport.
func (s *Service) SetSport(ctx context.Context, user fitness.UserID, id string, sport fitness.Sport) error {
	return s.edit(ctx, user, id, func(tx *store.Store, activity fitness.Activity) error {
		if !slices.Contains(fitness.Sports(), sport) {
			return fitness.FieldErrorf("sport", "Choose a sport from the list.")
		}
		return tx.SaveEdits(ctx, user, editsOn(ownMembers(activity), fitness.EditSport, string(sport))...)
	})
}

// Separate takes a recording that was merged by mistake out of an activity,
// and makes it an activity of its own.
func (s *Service) Separate(ctx context.Context, user fitness.UserID, id string, recordingID int64) error {
	return s.edit(ctx, user, id, func(tx *store.Store, activity fitness.Activity) error {
		leaves := func(m fitness.Member) bool { return m.RecordingID == recordingID }
		staying := slices.DeleteFunc(ownMembers(activity), leaves)
		leaving := slices.DeleteFunc(activity.Members, func(m fitness.Member) bool { return !leaves(m) })
		switch {
		case len(leaving) == 0:
			return fitness.FieldErrorf("recording", "That recording is not part of this activity.")
		case len(staying) == 0:
			return fitness.FieldErrorf("recording", "This is the activity's only recording of its own.")
		}
		edits := editsOn(staying, fitness.EditPin, newID())
		saved, err := tx.Edits(ctx, user)
		if err != nil {
			return err
		}
		// A lender that is pinned to another activity stays in that one.
		if leaving[0].Role != fitness.Lender || !hasEdit(saved, leaving[0].Ref, fitness.EditPin) {
			edits = append(edits, editsOn(leaving, fitness.EditPin, newID())...)
		}
		return tx.SaveEdits(ctx, user, edits...)
	})
}

func hasEdit(edits []fitness.Edit, ref fitness.Ref, kind fitness.EditKind) bool {
	return slices.ContainsFunc(edits, func(e fitness.Edit) bool { return e.Ref == ref && e.Kind == kind })
}

// minPiece is the least that a cut leaves on either side.
const minPiece = 5 * time.Second

// Cut splits an activity in two at a time after its start. The totals of both
// halves are then shared out by the samples; joining them brings the device's back.
func (s *Service) Cut(ctx context.Context, user fitness.UserID, id string, after time.Duration) error {
	return s.edit(ctx, user, id, func(tx *store.Store, activity fitness.Activity) error {
		span := activity.Span()
		at := span.Start.Add(after).Truncate(time.Second)
		if at.Sub(span.Start) < minPiece || span.End.Sub(at) < minPiece {
			s := int(span.Duration().Seconds())
			return fitness.FieldErrorf("at", "Choose a time inside the activity, which lasts %d:%02d:%02d.", s/3600, s/60%60, s%60)
		}
		recordings, err := tx.Recordings(ctx, user, activity.RecordingIDs())
		if err != nil {
			return err
		}
		saved, err := tx.Edits(ctx, user)
		if err != nil {
			return err
		}
		var edits []fitness.Edit
		first, second := newID(), newID()
		for _, member := range ownMembers(activity) {
			pin := fitness.Edit{Ref: member.Ref, Kind: fitness.EditPin, Value: first}
			switch {
			case member.Span.End.Sub(at) < minPiece:
			case at.Sub(member.Span.Start) < minPiece:
				pin.Value = second
			case member.Role == fitness.Primary && len(recordings[member.RecordingID].Samples.Series) == 0:
				return fitness.FieldErrorf("at", "This activity has only totals and no samples, so it cannot be split at a time.")
			default:
				edits = append(edits, newPiece(member.Ref, at, second, saved)...)
			}
			edits = append(edits, pin)
		}
		return tx.SaveEdits(ctx, user, edits...)
	})
}

// newPiece returns the edits that start a piece, which inherits the name, sport,
// RPE and excluded channels of the one it is cut from.
func newPiece(from fitness.Ref, at time.Time, pin string, saved []fitness.Edit) []fitness.Edit {
	ref := fitness.Ref{Key: from.Key, Piece: at.Unix()}
	edits := []fitness.Edit{{Ref: ref, Kind: fitness.EditCut}, {Ref: ref, Kind: fitness.EditPin, Value: pin}}
	inherited := []fitness.EditKind{fitness.EditName, fitness.EditSport, fitness.EditRPE, fitness.EditExclude}
	for _, edit := range saved {
		if edit.Ref == from && slices.Contains(inherited, edit.Kind) {
			edits = append(edits, fitness.Edit{Ref: ref, Kind: edit.Kind, Value: edit.Value})
		}
	}
	return edits
}

// Join makes one activity of two: twins that did not merge, or the halves of a
// workout that was stopped and started again. Both ids lead to it.
func (s *Service) Join(ctx context.Context, user fitness.UserID, id, otherID string) error {
	return s.edit(ctx, user, id, func(tx *store.Store, activity fitness.Activity) error {
		other, err := tx.Activity(ctx, user, otherID)
		switch {
		case err != nil:
			return err
		case other.ID == activity.ID:
			return fitness.FieldErrorf("other", "Choose another activity to join this one with.")
		case activity.Span().Overlap(other.Span()) < -fitness.MaxJoinGap:
			return fitness.FieldErrorf("other", "These activities are more than %.0f hours apart.", fitness.MaxJoinGap.Hours())
		}
		members := append(ownMembers(activity), ownMembers(other)...)
		var pinned []fitness.Member
		for _, member := range members {
			followsItsOwn := slices.ContainsFunc(members, func(m fitness.Member) bool {
				return m.Key == member.Key && m.Span.End.Unix() == member.Piece
			})
			if !followsItsOwn {
				pinned = append(pinned, member)
			} else if err := tx.DropEdits(ctx, user, member.Ref); err != nil {
				return err
			}
		}
		return tx.SaveEdits(ctx, user, editsOn(pinned, fitness.EditPin, newID())...)
	})
}

// Delete removes an activity and erases its recordings, unless another piece
// of one is still wanted. A mark stays, so that no sync brings it back;
// importing its file again does.
func (s *Service) Delete(ctx context.Context, user fitness.UserID, id string) error {
	return s.edit(ctx, user, id, func(tx *store.Store, activity fitness.Activity) error {
		members := ownMembers(activity)
		if err := tx.SaveEdits(ctx, user, editsOn(members, fitness.EditDelete, "")...); err != nil {
			return err
		}
		saved, err := tx.Edits(ctx, user)
		if err != nil {
			return err
		}
		for _, member := range members {
			whole := fitness.Ref{Key: member.Key}
			stillWanted := !hasEdit(saved, whole, fitness.EditDelete) || slices.ContainsFunc(saved, func(e fitness.Edit) bool {
				return e.Key == member.Key && e.Kind == fitness.EditCut && !hasEdit(saved, e.Ref, fitness.EditDelete)
			})
			if stillWanted {
				continue
			}
			if err := tx.EraseRecording(ctx, user, member.Key); err != nil {
				return err
			}
			mark := fitness.Edit{Ref: whole, Kind: fitness.EditDelete}
			if len(members) < len(activity.Members) {
				mark.Value = fmt.Sprint(member.Span.Start.Unix(), member.Span.End.Unix())
			}
			if err := tx.SaveEdits(ctx, user, mark); err != nil {
				return err
			}
		}
		return tx.DeleteActivity(ctx, user, activity.ID)
	})
}
