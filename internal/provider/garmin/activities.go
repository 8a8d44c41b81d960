package garmin

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

const (
	pageSize = 100
	// freshDays is how long an activity's sets and legs are fetched in each
	// sync, in case a correction does not show in the list.
	freshDays = 2
	// Each day, a sync asks again for up to maxRetries things that were skipped.
	maxRetries = 5
	retryAfter = 24 * time.Hour
)

func (r *reader) activities(ctx context.Context, window provider.Window) error {
	known, err := r.setbacks(ctx)
	if err == nil {
		err = known.activitiesOf(ctx, window)
	}
	if err != nil || !window.Contains(r.today()) {
		return err
	}
	retries := 0
	for _, id := range slices.Sorted(maps.Keys(known.byID)) {
		missed, still := known.byID[id]
		if !still || id == kindBreathing || r.link.Now().Sub(missed.Last) < retryAfter || retries == maxRetries {
			continue
		}
		retries++
		days := provider.Window{From: missed.From, To: missed.To}
		err := known.activitiesOf(ctx, days)
		if err == nil && known.byID[id].Last.Equal(missed.Last) { // its activity is gone
			err = known.note(ctx, id, "", days, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) listActivities(ctx context.Context, window provider.Window) ([]activity, error) {
	var all []activity
	seen := map[identifier]bool{}
	for start := 0; ; start += pageSize {
		var page listing[activity]
		path := fmt.Sprintf("%s?startDate=%s&endDate=%s&start=%d&limit=%d", activitiesPath, window.From, window.To, start, pageSize)
		if err := page.get(ctx, r, path); err != nil {
			return nil, err
		}
		page.report(r, "activities")
		before := len(all)
		for _, a := range page.rows {
			if !seen[a.ActivityID] { // an upload shifts the pages
				all, seen[a.ActivityID] = append(all, a), true
			}
		}
		if len(page.rows)+page.skipped < pageSize || len(all) == before {
			// A leg that is listed beside its event comes with that.
			return slices.DeleteFunc(all, func(a activity) bool { return a.ParentID != a.ActivityID && seen[a.ParentID] }), nil
		}
	}
}

// activitiesOf saves the summaries and then the slower files. One that fails
// does not stop the others, but several in a row are an outage.
func (s setbacks) activitiesOf(ctx context.Context, window provider.Window) error {
	all, err := s.listActivities(ctx, window)
	if err != nil {
		return err
	}
	var failure error
	inARow := 0
	for _, part := range []struct {
		kind, what string
		fetch      func(context.Context, activity) error
	}{{kindActivity, "the sets or legs", s.summary}, {kindFile, "the file", s.file}} {
		for _, a := range all {
			id, day := string(a.ActivityID), a.day()
			if s.sink.Keep(part.kind, id); !a.timed() {
				if part.kind == kindActivity {
					s.sink.Skip("activity %s has no start or no duration", id)
				}
				continue
			}
			what := fmt.Sprintf("%s of an activity of %s", part.what, day)
			switch err := s.note(ctx, part.kind+"-"+id, what, provider.Window{From: day, To: day}, part.fetch(ctx, a)); {
			case err == nil:
				inARow = 0
			case provider.CauseOf(err) != provider.Outage || inARow == patience:
				return err
			default:
				failure, inARow = cmp.Or(failure, err), inARow+1
			}
		}
	}
	return failure
}

// summary puts an activity as Garmin has it now, with the athlete's edits.
func (r *reader) summary(ctx context.Context, a activity) error {
	item := provider.Item{Kind: kindActivity, ID: string(a.ActivityID), Day: a.day(), Recordings: []fitness.Recording{a.recording()}}
	if !a.multisport() && item.Recordings[0].Sport != fitness.Strength && !a.TotalReps.positive().given {
		return r.sink.Put(ctx, item)
	}
	saved, err := r.sink.Version(ctx, item.Kind, item.ID)
	if item.Version = a.version(); err != nil || saved == item.Version && item.Day < r.today()-freshDays {
		return err
	}
	if a.multisport() {
		item.Recordings, err = r.legs(ctx, a)
	} else if item.Recordings[0].Sets, err = r.sets(ctx, a); provider.CauseOf(err) == provider.Outage && saved == "" {
		item.Version = "" // so that the sets are asked for again
		return cmp.Or(r.sink.Put(ctx, item), err)
	}
	if err != nil {
		return err
	}
	return r.sink.Put(ctx, item)
}
