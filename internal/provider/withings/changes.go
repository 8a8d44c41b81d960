package withings

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

const (
	// overlapS allows for this server's clock being ahead of Withings'.
	overlapS   = 15 * 60
	auditEvery = 7 * 24 * time.Hour
)

// readChanges reads what was added or edited since the last sync, however old its date.
func (c *Client) readChanges(ctx context.Context, link provider.Link, sink provider.Sink, window provider.Window) error {
	since, _ := strconv.ParseInt(sink.Cursor(), 10, 64)
	// The cursor always moves, so that no request is made twice.
	sink.SetCursor(decimal(max(link.Now().Unix(), since+1)))
	if since == 0 {
		return nil // the other feeds are reading everything
	}
	changed, err := c.readSince(ctx, link, sink, window, since-overlapS)
	if err != nil {
		return err
	}
	activities, err := withSaved(ctx, sink, KindActivity, changed.activities)
	if err != nil {
		return err
	}
	nights, err := withSaved(ctx, sink, KindSleep, changed.nights)
	if err != nil {
		return err
	}
	return c.putChanged(ctx, link, sink, window, activities, nights)
}

func (c *Client) putChanged(ctx context.Context, link provider.Link, sink provider.Sink, window provider.Window,
	activities map[fitness.Date][]Activity, nights map[fitness.Date][]Night,
) error {
	if err := putDays(ctx, sink, activities, window, putActivity); err != nil {
		return err
	}
	for _, day := range slices.Sorted(maps.Keys(nights)) {
		// The series' own feed comes back only to recent nights. Beyond its depth,
		// a series that was synced in its time is kept in step.
		saved, err := sink.Version(ctx, KindSleepSeries, day.String())
		if age := today(link) - day; err == nil && age >= trailingDays && (age < SeriesDays || saved != "") {
			err = c.syncSeries(ctx, link, sink, day, nights[day])
		}
		if err != nil {
			return err
		}
	}
	return putDays(ctx, sink, nights, window, putSleep)
}

// dayRecords are the records that are saved a day at a time.
type dayRecords struct {
	activities []Activity
	nights     []Night
}

// readSince saves the measures and workouts that changed since a Unix second, and returns the rest.
func (c *Client) readSince(ctx context.Context, link provider.Link, sink provider.Sink, window provider.Window, second int64) (found dayRecords, err error) {
	since := []string{"lastupdate", decimal(second)}
	if err = c.syncMeasures(ctx, link, sink, window, groupList().with(since...)); err != nil {
		return found, err
	}
	if err = c.syncWorkouts(ctx, link, sink, window, workoutList().with(since...)); err != nil {
		return found, err
	}
	if found.activities, err = activityList().read(ctx, c, link, sink, window, activityList().with(since...)); err != nil {
		return found, err
	}
	found.nights, err = nightList().read(ctx, c, link, sink, window, nightList().with(since...))
	return found, err
}

func audited() []string {
	return []string{KindMeasures, KindWorkout, KindActivity, KindSleep, KindSleepSeries}
}

// audit lists the whole account, as Withings has no other way to tell of a deletion.
func (c *Client) audit(ctx context.Context, link provider.Link, sink provider.Sink, window provider.Window) error {
	if sink.Cursor() == "" { // the other feeds are reading everything
		sink.SetCursor("begun")
		return keepAll(ctx, sink, window, audited()...)
	}
	all, err := c.readSince(ctx, link, sink, window, 1)
	if err != nil {
		return err
	}
	for _, night := range all.nights {
		sink.Keep(KindSleepSeries, night.Date.String())
	}
	return c.putChanged(ctx, link, sink, window, byDay(all.activities), byDay(all.nights))
}

// daily is a record of which those of one day make one item, since together they
// decide what the day's figures are.
type daily[Record any] interface {
	day() fitness.Date
	// replaces reports whether it is a later version of another.
	replaces(other Record) bool
}

// byDay sorts records into days, each once.
func byDay[Record daily[Record]](records []Record) map[fitness.Date][]Record {
	days := map[fitness.Date][]Record{}
	for _, record := range records {
		days[record.day()] = append(slices.DeleteFunc(days[record.day()], record.replaces), record)
	}
	return days
}

// withSaved returns the days that changed records touch, with their other records
// as saved. An edit can move a record to the next day, and leave a day empty.
func withSaved[Record daily[Record]](ctx context.Context, sink provider.Sink, kind string, changed []Record) (map[fitness.Date][]Record, error) {
	days := byDay(changed)
	if len(days) == 0 {
		return days, nil
	}
	dates := slices.Sorted(maps.Keys(days))
	documents, err := sink.Documents(ctx, kind, provider.Window{From: dates[0] - 1, To: dates[len(dates)-1] + 1})
	if err != nil {
		return nil, err
	}
	saved, err := Decode[[]Record](documents)
	for i, records := range saved {
		day := documents[i].Day
		rest := slices.DeleteFunc(records, func(old Record) bool {
			return slices.ContainsFunc(changed, func(fresh Record) bool { return fresh.replaces(old) })
		})
		if len(days[day]) > 0 || len(rest) < len(records) {
			days[day] = append(rest, days[day]...)
		}
	}
	return days, err
}

func putDays[Record any](ctx context.Context, sink provider.Sink, days map[fitness.Date][]Record, within provider.Window,
	putDay func(context.Context, provider.Sink, fitness.Date, []Record) error,
) error {
	for _, day := range slices.Sorted(maps.Keys(days)) {
		if !within.Contains(day) {
			continue
		}
		if err := putDay(ctx, sink, day, days[day]); err != nil {
			return err
		}
	}
	return nil
}
