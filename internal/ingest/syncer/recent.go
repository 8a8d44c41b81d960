package syncer

import (
	"cmp"
	"context"
	"time"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
	"github.com/musette/musette/internal/store"
)

// recentDays are read before anything older.
const recentDays = 30

func trailing(feed provider.Feed) fitness.Date { return fitness.Date(max(feed.Trailing, 1)) }

// border is the first of a feed's days that the recent task reads; the past
// task has those before it. Detail is too slow to hold up the first sync.
func border(feed provider.Feed, began fitness.Date) fitness.Date {
	if feed.Depth > 0 {
		return began - trailing(feed) + 1
	}
	return began - recentDays + 1
}

// readRecent reads each feed's latest days, the most wanted first. One that
// fails does not keep the others from being read.
func (r *run) readRecent(ctx context.Context) error {
	feeds := r.client.Feeds()
	for _, feed := range feeds {
		state := r.progress.Feeds[feed.Name]
		if feed.Every < connection.StaleAfter {
			state.Label = feed.Label
		}
		r.progress.Feeds[feed.Name] = state
	}
	if err := r.saveProgress(ctx, nil); err != nil {
		return err
	}
	var first error
	failures := 0
	for _, feed := range feeds {
		readAt := r.progress.Feeds[feed.Name].ReadAt
		if readAt >= r.link.Row().ConnectedAt && r.now().Sub(readAt.Time()) < feed.Every {
			continue
		}
		err := r.readLatest(ctx, feed)
		if first = cmp.Or(first, err); err == nil {
			failures = 0
		} else if failures++; stops(err) || failures == giveUpAfter {
			return err
		}
	}
	return cmp.Or(r.saveProgress(ctx, func(tx *store.Store, row store.Connection) error { return r.wakePast(ctx, tx, row) }), first)
}

// wakePast starts the backfill, unless it is finished or has a time already.
func (r *run) wakePast(ctx context.Context, tx *store.Store, row store.Connection) error {
	past, err := connection.ParseProgress(row.Past)
	if err != nil || past.Finished || row.Past.Due(r.millis()) || row.Past.Failures > 0 {
		return err
	}
	return r.connections.Ask(ctx, tx, row, store.TaskPast, r.now())
}

func (r *run) readLatest(ctx context.Context, feed provider.Feed) error {
	state := r.progress.Feeds[feed.Name]
	all := []provider.Window{{From: fitness.FirstDate, To: fitness.LastDate}}
	var missed []provider.Window
	if feed.Days > 0 {
		all, missed = r.latestWindows(feed, state)
	}
	state.Skipped = 0
	doubtful := false
	for _, window := range all {
		into, err := r.read(ctx, feed, window, state.Cursor)
		if err != nil {
			return err
		}
		state.Cursor, state.Skipped, doubtful = into.cursor, state.Skipped+into.skipped, doubtful || into.doubtful
	}
	if err := r.derive(ctx); err != nil {
		return err
	}
	// A day with an item in doubt must not slide out of the trailing window.
	if feed.Days > 0 && (!doubtful || state.Through == nil) {
		state.Through = new(all[0].To)
	}
	state.ReadAt = r.millis()
	r.progress.Feeds[feed.Name] = state
	return r.saveProgress(ctx, func(tx *store.Store, row store.Connection) error { return handOver(ctx, tx, row, feed, missed) })
}

// latestWindows returns the days that a sync reads of a feed, and those that
// have been missed since the last and are too many to hold up today's.
func (r *run) latestWindows(feed provider.Feed, state connection.FeedProgress) (latest, missed []provider.Window) {
	to := r.today()
	if feed.Days > 1 && feed.Depth == 0 {
		// The athlete may be further east than their settings say.
		to = fitness.DateOf(r.now().UTC().Add(14 * time.Hour))
	}
	from := border(feed, r.progress.Began)
	if state.Through != nil {
		from = min(*state.Through, to) - trailing(feed) + 1
	}
	// The two days' slack is for a sync that is the day's first, anywhere on earth.
	cut := min(to, max(from, border(feed, to)-2))
	return windows(feed, cut, to), windows(feed, from, cut-1)
}

// handOver leaves windows to the past task.
func handOver(ctx context.Context, tx *store.Store, row store.Connection, feed provider.Feed, missed []provider.Window) error {
	if len(missed) == 0 {
		return nil
	}
	past, err := connection.ParseProgress(row.Past)
	if err != nil {
		return err
	}
	state := past.Feeds[feed.Name]
	for _, window := range missed {
		state.Holes = append(state.Holes, connection.Hole{From: window.From, To: window.To})
	}
	past.Feeds[feed.Name], past.Finished = state, false
	if after := missed[0].To + 1; feed.Depth == 0 && (past.Reached == nil || *past.Reached < after) {
		past.Reached = &after
	}
	return tx.SetTaskProgress(ctx, row, store.TaskPast, past.String())
}
