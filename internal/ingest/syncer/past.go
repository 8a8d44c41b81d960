package syncer

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

const (
	// turnTime is how long a backfill runs before other users' have their turn.
	turnTime = 30 * time.Second
	// showEvery is how often a backfill's data is merged into the history.
	showEvery = 10 * time.Second
	// quietDays without data end a history, since no vendor says when it began.
	quietDays = 365
	// firstDay is 2000-01-01. An earlier one is a wrong clock, or stands for none.
	firstDay fitness.Date = 10957
	// stubborn is the number of tries after which a hole waits for all else.
	stubborn = 3
)

// step is a window that the past task has yet to read.
type step struct {
	feed provider.Feed
	connection.Hole
	// fresh tells the next window of a feed from a hole.
	fresh bool
}

// awaits reports whether the feed that a step needs has yet to read its days.
func (s step) awaits(left []step) bool {
	return slices.ContainsFunc(left, func(other step) bool { return other.feed.Name == s.feed.Needs && other.To >= s.From })
}

// readPast reads windows until none is left or its turn is over. A window that
// fails becomes a hole, and is tried again in a later run.
func (r *run) readPast(ctx context.Context) error {
	if r.progress.Oldest == nil {
		oldest, err := r.client.Oldest(ctx, r.link)
		if err != nil {
			return err
		}
		r.progress.Oldest = new(r.today())
		r.sawData(oldest)
	}
	type key struct {
		feed string
		to   fitness.Date
	}
	failed := map[key]bool{}
	var last error
	started, shown, failures := time.Now(), time.Now(), 0
	for {
		steps := r.stepsLeft()
		r.summarise(steps)
		if r.progress.Finished || time.Since(shown) > showEvery {
			if err := r.derive(ctx); err != nil {
				return err
			}
			shown = time.Now()
		}
		if err := r.saveProgress(ctx, nil); err != nil {
			return err
		}
		i := slices.IndexFunc(steps, func(s step) bool { return !failed[key{s.feed.Name, s.To}] && !s.awaits(steps) })
		if i < 0 || failures == giveUpAfter {
			return last
		}
		if failures == 0 && time.Since(started) > turnTime {
			return nil
		}
		switch err := r.take(ctx, steps[i]); {
		case err == nil:
			failures = 0
		case stops(err):
			return err
		default:
			last, failures, failed[key{steps[i].feed.Name, steps[i].To}] = err, failures+1, true
		}
	}
}

func (r *run) sawData(day fitness.Date) {
	if day >= firstDay {
		r.progress.Oldest = new(min(*r.progress.Oldest, day))
	}
}

// take reads a step, and notes in the progress how it went.
func (r *run) take(ctx context.Context, s step) error {
	started := time.Now()
	into, err := r.read(ctx, s.feed, provider.Window{From: s.From, To: s.To}, "")
	if stops(err) {
		return err
	}
	if into.oldest != nil {
		r.sawData(*into.oldest)
	}
	state := r.progress.Feeds[s.feed.Name]
	state.Holes = slices.DeleteFunc(state.Holes, func(h connection.Hole) bool { return h.From == s.From && h.To == s.To })
	if s.fresh {
		state.Back = new(s.From)
	}
	if err != nil {
		state.Holes = append(state.Holes, connection.Hole{From: s.From, To: s.To, Tries: s.Tries + 1})
	} else {
		state.Windows, state.SpentS, state.Skipped = state.Windows+1, state.SpentS+time.Since(started).Seconds(), state.Skipped+into.skipped
	}
	r.progress.Feeds[s.feed.Name] = state
	return err
}

// stepsLeft lists what is left to read, in order: the last month's detail, then
// all other feeds backwards in step, then the rest of the detail.
func (r *run) stepsLeft() (steps []step) {
	today := r.today()
	for _, feed := range r.client.Feeds() {
		if feed.Days == 0 {
			continue
		}
		floor := max(*r.progress.Oldest-quietDays, firstDay)
		if feed.Depth > 0 {
			floor = today - fitness.Date(feed.Depth) + 1
		}
		state := r.progress.Feeds[feed.Name]
		for _, hole := range state.Holes {
			if feed.Depth == 0 || hole.To >= floor {
				steps = append(steps, step{feed: feed, Hole: hole})
			}
		}
		// A window may reach past the floor, which then moves without a sliver left over.
		days := fitness.Date(feed.Days)
		for to := *cmp.Or(state.Back, new(border(feed, r.progress.Began))) - 1; to >= floor; to -= days {
			steps = append(steps, step{feed, connection.Hole{From: max(to-days+1, firstDay), To: to}, true})
		}
	}
	rank := func(s step) int {
		switch {
		case s.Tries >= stubborn:
			return s.Tries
		case s.feed.Depth > 0 && s.To <= today-recentDays:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Or(rank(a)-rank(b), int(b.To-a.To)) })
	return steps
}

// summarise works out the figures that a user is shown. A feed that has not
// been timed yet is taken to be like the others.
func (r *run) summarise(left []step) {
	p := &r.progress
	spentS := 0.0
	p.Done, p.Left, p.LeftS, p.Reached, p.Finished = 0, len(left), 0, nil, len(left) == 0
	for _, state := range p.Feeds {
		p.Done, spentS = p.Done+state.Windows, spentS+state.SpentS
	}
	for _, s := range left {
		if state := p.Feeds[s.feed.Name]; state.Windows > 0 {
			p.LeftS += state.SpentS / float64(state.Windows)
		} else {
			p.LeftS += spentS / float64(max(p.Done, 1))
		}
		if s.feed.Depth == 0 && (p.Reached == nil || s.To >= *p.Reached) {
			p.Reached = new(s.To + 1)
		}
	}
	if p.Reached == nil {
		p.Reached = p.Oldest
	}
}
