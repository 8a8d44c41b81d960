package withings

import (
	"context"
	"encoding/json"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

// The kinds of item, with the type of their documents.
const (
	KindMeasures     = "measures"      // Group
	KindActivity     = "activity"      // []Activity, those of one day
	KindWorkout      = "workout"       // Workout
	KindSleep        = "sleep"         // []Night, those that ended on one day
	KindSleepSeries  = "sleep_series"  // NightSeries
	KindHeart        = "heart"         // Heart
	KindHeartSignal  = "heart_signal"  // Signal
	KindStetho       = "stetho"        // Stetho
	KindStethoSignal = "stetho_signal" // Signal
	KindDevices      = "devices"       // []Device, under OnlyID
	KindGoals        = "goals"         // Goals, under OnlyID
)

// OnlyID is that of an item of which an account has one.
const OnlyID = "all"

const (
	trailingDays = 30
	// SeriesDays is how far back sleep stages and series are synced, at a request a night.
	SeriesDays = 90
)

type readFunc = func(ctx context.Context, link provider.Link, sink provider.Sink, window provider.Window) error

// Feeds lists what is synced. The lists of days would repeat their request in a
// sync that follows another at once, so they sit that one out, and the changes
// bring what is new.
func (c *Client) Feeds() []provider.Feed {
	dated := func(name, label string, read readFunc, lists ...string) provider.Feed {
		return provider.Feed{Name: name, Label: label, Days: 365, Trailing: trailingDays, Every: RepeatGap, Read: read, Lists: lists}
	}
	return []provider.Feed{
		dated("measures", "measurements", c.readMeasures, KindMeasures),
		dated("sleep", "sleep", c.readSleep, KindSleep),
		dated("activity", "daily activity", c.readActivity, KindActivity),
		dated("workouts", "workouts", c.readWorkouts, KindWorkout),
		dated("heart", "ECGs", optional(c.readHearts, KindHeart, KindHeartSignal), KindHeart, KindHeartSignal),
		dated("stetho", "stethoscope records", optional(c.readStethos, KindStetho, KindStethoSignal), KindStetho, KindStethoSignal),
		{Name: "changes", Label: "edits", Read: c.readChanges},
		{Name: "devices", Label: "devices", Every: time.Hour, Read: optional(c.readDevices)},
		{Name: "goals", Label: "goals", Every: time.Hour, Read: optional(c.readGoals)},
		{Name: "webhooks", Label: "notifications", Every: 24 * time.Hour, Read: c.keepSubscribed},
		{
			Name: "sleep_series", Label: "sleep stages", Days: trailingDays, Trailing: trailingDays, Depth: SeriesDays, Needs: "sleep",
			Read: c.readSeries, Lists: []string{KindSleepSeries},
			// A series is left out only once its summary has gone.
			Gone: func(context.Context, provider.Link, string, string) (bool, error) { return true, nil },
		},
		{Name: "audit", Label: "deletions", Every: auditEvery, Read: c.audit, Lists: audited()},
	}
}

// optional lets the sync go on when the app's plan does not cover a feed.
func optional(read readFunc, kinds ...string) readFunc {
	return func(ctx context.Context, link provider.Link, sink provider.Sink, window provider.Window) error {
		err := read(ctx, link, sink, window)
		if !refusalOf(err).forbidden() {
			return err
		}
		sink.Skip("Withings does not let this server's app read it")
		return keepAll(ctx, sink, window, kinds...)
	}
}

// keepAll says that nothing saved of these kinds is known to be deleted.
func keepAll(ctx context.Context, sink provider.Sink, window provider.Window, kinds ...string) error {
	for _, kind := range kinds {
		saved, err := sink.Documents(ctx, kind, window)
		if err != nil {
			return err
		}
		for _, document := range saved {
			sink.Keep(kind, document.ID)
		}
	}
	return nil
}

// list is one of Withings' paged lists.
type list[Record any] struct {
	call
	// key holds the rows in a reply, and noun is what a report calls one.
	key, noun string
	// kinds are those of the items that a row makes.
	kinds []string
	// parse returns the ID of a row's item if it can tell, also of a bad row.
	parse func(row []byte, known zones) (record Record, id string, ok bool)
}

// read returns the records that can be read. The items of the others are kept as they are.
func (l list[Record]) read(ctx context.Context, c *Client, link provider.Link, sink provider.Sink, window provider.Window, request call) ([]Record, error) {
	rows, err := c.pages(ctx, link, request, l.key)
	if err != nil {
		return nil, err
	}
	var records []Record
	known, nameless := zones{}, 0
	for _, row := range rows {
		record, id, ok := l.parse(row, known)
		switch {
		case id == "":
			nameless++
		case ok:
			records = append(records, record)
		default:
			sink.Skip("%s cannot be read", l.noun)
			for _, kind := range l.kinds {
				sink.Keep(kind, id)
			}
		}
	}
	if nameless == 0 {
		return records, nil
	}
	if nameless == len(rows) {
		return nil, unreadable()
	}
	sink.Skip("%s has no id or date", l.noun)
	return records, keepAll(ctx, sink, window, l.kinds...)
}

// during selects a window and a day on either side, so that its days are whole
// in every zone.
func (c call) during(window provider.Window) call {
	return c.between((window.From - 1).Time().Unix(), (window.To + 2).Time().Unix())
}

// onDays is during for the lists that take dates.
func (c call) onDays(window provider.Window) call {
	return c.with("startdateymd", (window.From - 1).String(), "enddateymd", (window.To + 1).String())
}

// wholeDays are those that onDays lists in full. A traveller's day may be ahead of today.
func wholeDays(link provider.Link, window provider.Window) provider.Window {
	if window.To >= today(link) {
		window.To++
	}
	return window
}

func today(link provider.Link) fitness.Date { return fitness.DateOf(link.Now().In(link.Zone())) }

// put saves an item with its document.
func put(ctx context.Context, sink provider.Sink, item provider.Item, document any) (err error) {
	if item.Document, err = json.Marshal(document); err != nil {
		return err
	}
	return sink.Put(ctx, item)
}

// Decode reads documents of one kind.
func Decode[T any](documents []fitness.Document) ([]T, error) {
	all := make([]T, len(documents))
	for i, document := range documents {
		if err := json.Unmarshal(document.Content, &all[i]); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// Oldest looks for the height that was typed at sign-up, and then for anything before it.
func (c *Client) Oldest(ctx context.Context, link provider.Link) (fitness.Date, error) {
	groups, oldest := groupList(), today(link)
	look := func(request call) error {
		rows, _, err := c.page(ctx, link, request.between(1, oldest.Time().Unix()), groups.key)
		for _, row := range rows {
			// Withings' first scale is from 2009; a date long before it is a clock that was not set.
			if group, _, ok := groups.parse(row, zones{}); ok && group.At.In(link.Zone()).Year() >= 2000 {
				oldest = min(oldest, group.At.day(link.Zone()))
			}
		}
		return err
	}
	if err := look(groups.with("meastype", decimal(typeHeight))); err != nil {
		return 0, err
	}
	err := look(groups.call)
	return oldest, err
}
