package syncer

import (
	"context"
	"slices"
	"time"

	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/store"
)

// An item that cannot be looked up is gone once it has been left out for
// doubtTime. A list that has lost all of several items is more likely an outage
// than the athlete's doing, and gets longDoubtTime.
const (
	doubtTime     = 10 * time.Minute
	longDoubtTime = 24 * time.Hour
	several       = 3
)

// sweep erases the items of a window that the vendor has deleted.
func (s *sink) sweep(ctx context.Context, feed provider.Feed, window provider.Window) error {
	for _, kind := range feed.Lists {
		stored, err := s.service.db.ItemsBetween(ctx, s.link.Row(), kind, window.From, window.To)
		if err != nil {
			return err
		}
		doubt := doubtTime
		if len(stored) >= several && !slices.ContainsFunc(stored, func(item store.StoredItem) bool { return s.seen[item.Key()] }) {
			doubt = longDoubtTime
		}
		for _, item := range stored {
			if err := s.judge(ctx, feed, item, doubt); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *sink) judge(ctx context.Context, feed provider.Feed, item store.StoredItem, doubt time.Duration) error {
	mark := func(since store.Millis) error {
		return write(ctx, s.held, s.link, func(tx *store.Store, row store.Connection) error {
			return tx.MarkItemMissing(ctx, row, item.Key(), since)
		})
	}
	switch {
	case s.seen[item.Key()]:
		// An item that was only kept tells how far back the account goes, too.
		if item.Digest != 0 && (s.oldest == nil || item.Day < *s.oldest) {
			s.oldest = new(item.Day)
		}
		if item.MissingSince != 0 {
			return mark(0)
		}
		return nil
	case feed.Gone != nil:
		if gone, err := feed.Gone(ctx, s.link, item.Kind, item.ID); err != nil || !gone {
			return err
		}
	case item.MissingSince == 0:
		s.doubtful = true
		return mark(s.service.millis())
	case s.service.now().Sub(item.MissingSince.Time()) < doubt:
		s.doubtful = true
		return nil
	}
	return s.Remove(ctx, item.Kind, item.ID)
}
