package export

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

// editsRecord has all edits of one recording. They are restored together or not
// at all, since half of a cut or a join means something else.
type editsRecord struct {
	Key   string       `json:"recording"`
	Edits []editRecord `json:"edits"`
}

type editRecord struct {
	Piece int64            `json:"piece,omitempty"`
	Kind  fitness.EditKind `json:"kind"`
	Value string           `json:"value,omitempty"`
}

// maxKey bounds a natural key, in characters.
const maxKey = 400

func (r editsRecord) sorted() editsRecord {
	slices.SortFunc(r.Edits, func(a, b editRecord) int { return cmp.Or(cmp.Compare(a.Piece, b.Piece), cmp.Compare(a.Kind, b.Kind)) })
	return r
}

func (r editsRecord) has(kind fitness.EditKind) bool {
	return slices.ContainsFunc(r.Edits, func(e editRecord) bool { return e.Kind == kind })
}

var deletedSpan = regexp.MustCompile(`^(\d{1,11} \d{1,11})?$`)

func (e editRecord) sound() bool {
	if e.Piece < 0 || e.Piece > 1e11 {
		return false
	}
	switch e.Kind {
	case fitness.EditName:
		return isLine(e.Value, fitness.MaxName)
	case fitness.EditSport:
		return slices.Contains(fitness.Sports(), fitness.Sport(e.Value))
	case fitness.EditDelete:
		return deletedSpan.MatchString(e.Value)
	case fitness.EditCut:
		return e.Piece > 0 && e.Value == ""
	case fitness.EditPin:
		return isSlug(e.Value)
	case fitness.EditRPE:
		rpe, err := strconv.ParseFloat(e.Value, 64)
		return e.Value == "" || err == nil && rpe >= 1 && rpe <= 10
	case fitness.EditExclude:
		channels := fitness.SplitChannels(e.Value)
		return len(channels) <= 2*fitness.MaxChannels && every(channels, isSlug)
	}
	return false
}

func loadEdits(ctx context.Context, db *store.Store, user fitness.UserID, keys []string) (all []editsRecord, err error) {
	edits, err := db.Edits(ctx, user, keys...)
	byKey := map[string][]editRecord{}
	for _, e := range edits {
		byKey[e.Key] = append(byKey[e.Key], editRecord{e.Piece, e.Kind, e.Value})
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		all = append(all, editsRecord{key, byKey[key]}.sorted())
	}
	return all, err
}

func editShelf() shelf[editsRecord] {
	return shelf[editsRecord]{
		of: kindEdits, load: loadEdits,
		name: func(r editsRecord) string { return r.Key },
		check: func(r editsRecord) (editsRecord, error) {
			return r.sorted(), cmp.Or(want(r.Key != "" && isLine(r.Key, maxKey), "recording"),
				want(len(r.Edits) > 0 && len(r.Edits) <= 500 && every(r.Edits, editRecord.sound), "edits"))
		},
		// The mark of a deleted workout must not hide one that the account has.
		clashes: func(ctx context.Context, tx *store.Store, user fitness.UserID, r editsRecord) (bool, error) {
			if !r.has(fitness.EditDelete) || r.has(fitness.EditCut) {
				return false, nil
			}
			return tx.HasRecording(ctx, user, r.Key)
		},
		add: func(ctx context.Context, tx *store.Store, user fitness.UserID, r editsRecord) error {
			edits := make([]fitness.Edit, len(r.Edits))
			for i, e := range r.Edits {
				edits[i] = fitness.Edit{Ref: fitness.Ref{Key: r.Key, Piece: e.Piece}, Kind: e.Kind, Value: e.Value}
			}
			return tx.SaveEdits(ctx, user, edits...)
		},
		remove: func(ctx context.Context, tx *store.Store, user fitness.UserID, r editsRecord) (err error) {
			for i := 0; i < len(r.Edits) && err == nil; i++ {
				err = tx.DropEdits(ctx, user, fitness.Ref{Key: r.Key, Piece: r.Edits[i].Piece})
			}
			return err
		},
	}
}

// idRecord lets an activity keep its id, by which agents and the coach's records know it.
type idRecord struct {
	ID      string       `json:"id"`
	Aliases []string     `json:"aliases,omitempty"`
	Day     fitness.Date `json:"date"`
	// Key and Piece name its most trusted recording.
	Key   string `json:"recording"`
	Piece int64  `json:"piece,omitempty"`
}

func (w *writer) activityIDs(ctx context.Context) error {
	aliases, err := w.db.ActivityAliases(ctx, w.user.ID)
	if err != nil {
		return err
	}
	return w.eachActivity(ctx, func(a fitness.Activity) error {
		return w.add(kindActivityIDs, idRecord{a.ID, aliases[a.ID], fitness.DateOf(a.Start.In(time.UTC)), a.Members[0].Key, a.Members[0].Piece})
	})
}

func (w *writer) eachActivity(ctx context.Context, work func(fitness.Activity) error) error {
	for after := (*store.Position)(nil); ; {
		page, err := w.db.Activities(ctx, w.user.ID, store.ActivityFilter{}, store.Oldest, after, 200)
		if err != nil || len(page) == 0 {
			return err
		}
		for _, activity := range page {
			if err := work(activity); err != nil {
				return err
			}
		}
		after = new(store.Oldest.PositionOf(page[len(page)-1]))
	}
}

var activityID = regexp.MustCompile(`^[a-z2-7]{12}$`)

func (f *fileRestore) activityID(ctx context.Context, line []byte) error {
	record, err := decode[idRecord](line)
	if err = cmp.Or(err, want(len(record.Aliases) <= 500 && every(append(record.Aliases, record.ID), activityID.MatchString), "id")); err != nil {
		return err
	}
	user, ref := f.Import.UserID, fitness.Ref{Key: record.Key, Piece: record.Piece}
	return f.queue(ctx, (12+len(record.Aliases))*rowBytes, func(tx *store.Store) error {
		near, err := tx.Activities(ctx, user, store.ActivityFilter{From: new(record.Day - 1), To: new(record.Day + 1)}, store.Oldest, nil, 200)
		i := slices.IndexFunc(near, func(a fitness.Activity) bool {
			return slices.ContainsFunc(a.Members, func(m fitness.Member) bool { return m.Ref == ref && m.Role != fitness.Lender })
		})
		if err != nil || i < 0 {
			return err
		}
		id := near[i].ID
		changed, err := tx.ReidentifyActivity(ctx, user, id, record.ID)
		if f.result.Records++; changed {
			id, f.result.Changed = record.ID, f.result.Changed+1
		}
		for n := 0; n < len(record.Aliases) && err == nil; n++ {
			err = tx.AliasActivity(ctx, user, id, record.Aliases[n])
		}
		return err
	})
}
