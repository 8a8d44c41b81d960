package tymewear

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

const (
	// patience is how long one activity may fail while the list works, before
	// the sync goes on without it, or without the part that fails.
	patience = 6 * time.Hour
	// maxFailures ends a read: so many are not the fault of single activities.
	maxFailures = 3
	// An activity whose processing is unfinished is fetched in each sync while it
	// is fresh, then once a day, and when it is old only if its row changes.
	fresh = 24 * time.Hour
	old   = 30 * 24 * time.Hour

	// soundRow is a row's version unless its activity fails. Then the version is
	// the Unix second of the first failure.
	soundRow = "listed"
)

// OwnList is the query for the link's own activities.
func OwnList(link provider.Link) url.Values {
	return url.Values{"user": {sessionOf(link.Credentials()).ID}}
}

// listed is a row with the local day of its start.
type listed struct {
	Row
	id    string
	start time.Time
}

func (l listed) day() fitness.Date { return fitness.DateOf(l.start) }

// walk visits the rows, the newest first, for as long as visit wants more. A row
// that cannot be read has no start, and maybe no id.
func (c *Client) walk(ctx context.Context, link provider.Link, pageSize int, visit func(listed) (more bool, err error)) error {
	query, seen := OwnList(link), map[string]bool{}
	query.Set("limit", strconv.Itoa(pageSize))
	for {
		reply, err := c.Call(ctx, link, Request{Route: GetActivities, Query: query})
		if err != nil {
			return err
		}
		page, err := objectIn(reply)
		if err != nil {
			return err
		}
		rows := page.List("results")
		if rows == nil {
			return unreadable()
		}
		for _, raw := range rows {
			row := listed{Row: RowOf(raw)}
			if ValidID(row.Text("id")) {
				row.id, row.start = row.Text("id"), row.Timing(link.Zone()).Start
			}
			if more, err := visit(row); !more || err != nil {
				return err
			}
		}
		cursor := page.Text("next")
		if cursor == "" {
			return nil
		}
		// An address is never followed: it would be sent the token.
		if address, err := url.Parse(cursor); err == nil && address.RawQuery != "" {
			cursor = address.Query().Get("cursor")
		}
		if cursor == "" || seen[cursor] {
			return unreadable()
		}
		seen[cursor] = true
		query.Set("cursor", cursor)
	}
}

// Oldest reads the list to its end, as it has no filter by date.
func (c *Client) Oldest(ctx context.Context, link provider.Link) (fitness.Date, error) {
	oldest := fitness.DateOf(link.Now().In(link.Zone()))
	err := c.walk(ctx, link, 1000, func(row listed) (bool, error) {
		// Tyme Wear had no strap before then, so such a clock was not set.
		if row.start.Year() >= 2015 {
			oldest = min(oldest, row.day())
		}
		return true, nil
	})
	return oldest, err
}

func (c *Client) readActivities(ctx context.Context, link provider.Link, sink provider.Sink, window provider.Window) error {
	if window.To >= fitness.DateOf(link.Now().In(link.Zone())) {
		window.To++ // it may be tomorrow where the athlete is
	}
	var failures []error
	err := c.walk(ctx, link, 100, func(row listed) (bool, error) {
		switch {
		case row.start.IsZero():
			sink.Keep(KindRow, row.id)
			sink.Keep(KindActivity, row.id)
			sink.Skip("an activity has no id or no start")
			return true, nil
		case !window.Contains(row.day()):
			// The list goes by instant, and local days differ from that by less than two.
			return row.day() >= window.From-2, nil
		}
		err := c.readActivity(ctx, link, sink, row)
		if provider.CauseOf(err) == provider.Outage {
			failures, err = append(failures, err), nil
		}
		return len(failures) < maxFailures, err
	})
	if err == nil && len(failures) > 0 {
		return failures[0]
	}
	return err
}

// readActivity puts a row, and its activity unless that is saved already.
func (c *Client) readActivity(ctx context.Context, link provider.Link, sink provider.Sink, row listed) error {
	saved, err := sink.Version(ctx, KindActivity, row.id)
	if err != nil {
		return err
	}
	if saved == row.version() || saved == row.versionOn(link.Now()) {
		sink.Keep(KindActivity, row.id)
		return sink.Put(ctx, row.item(soundRow))
	}
	state, err := sink.Version(ctx, KindRow, row.id)
	if err != nil {
		return err
	}
	since, err := strconv.ParseInt(state, 10, 64)
	if err != nil {
		since = link.Now().Unix()
	}
	settle := link.Now().Sub(time.Unix(since, 0)) >= patience
	failure := c.putActivity(ctx, link, sink, row, settle)
	switch {
	case failure == nil:
		return sink.Put(ctx, row.item(soundRow))
	case provider.CauseOf(failure) != provider.Outage && !fitness.Is(failure, fitness.NotFound) && !fitness.Is(failure, fitness.TooLarge):
		return failure
	case settle || provider.CauseOf(failure) != provider.Outage:
		sink.Skip("Tyme Wear does not give an activity that it lists")
		failure = nil
	}
	sink.Keep(KindActivity, row.id)
	if err := sink.Put(ctx, row.item(strconv.FormatInt(since, 10))); err != nil {
		return err
	}
	return failure
}

func (l listed) item(version string) provider.Item {
	return provider.Item{Kind: KindRow, ID: l.id, Day: l.day(), Version: version, Document: l.JSON()}
}

func (l listed) version() string { return fmt.Sprintf("%.12x", sha256.Sum256(l.Only(rowKeys).JSON())) }

// versionOn is the version of an unfinished activity that has been fetched that day.
func (l listed) versionOn(now time.Time) string {
	return l.version() + " " + now.UTC().Format(time.DateOnly)
}

func (c *Client) putActivity(ctx context.Context, link provider.Link, sink provider.Sink, row listed, partial bool) error {
	fetched, err := c.Fetch(ctx, link, row.id, partial)
	if err != nil {
		return err
	}
	item := provider.Item{Kind: KindActivity, ID: row.id, Day: row.day(), Recordings: fetched.Recordings, File: fetched.File}
	if item.Document, err = json.Marshal(fetched.Activity); err != nil {
		return err
	}
	switch age := link.Now().Sub(row.start); {
	case fetched.finished(), age > old && !partial:
		item.Version = row.version()
	case age > fresh:
		item.Version = row.versionOn(link.Now())
	}
	if problem := fetched.FileProblem; problem != "" && problem != FileUnavailable {
		sink.Skip("the FIT file of an activity cannot be read, so only its summary is kept")
	}
	// Tyme Wear estimates thresholds in every ride, but only a test sets them.
	if sport := sportOf(row.Text("sport")); row.Kind() == Test && sport != "" {
		found := thresholds{sport: sport, day: row.day()}
		found.addLevels(fetched.Level("VT1"), fetched.Level("VT2"))
		item.Thresholds = found.list
	}
	return sink.Put(ctx, item)
}

func (c *Client) gone(ctx context.Context, link provider.Link, _, id string) (bool, error) {
	reply, err := c.Call(ctx, link, Request{Route: GetActivity, Arg: id})
	return reply.Status == http.StatusNotFound, err
}

// ReadRows brings the rows that are saved up to date, as after a pin.
func (c *Client) ReadRows(ctx context.Context, link provider.Link, sink provider.Sink) error {
	return c.walk(ctx, link, 1000, func(row listed) (bool, error) {
		state, err := sink.Version(ctx, KindRow, row.id)
		if err != nil || state == "" || row.start.IsZero() {
			return true, err
		}
		return true, sink.Put(ctx, row.item(state))
	})
}

// ReadAgain fetches one activity, whether or not its row has changed.
func (c *Client) ReadAgain(ctx context.Context, link provider.Link, sink provider.Sink, id string) error {
	return c.walk(ctx, link, 100, func(row listed) (bool, error) {
		if row.id != id || row.start.IsZero() {
			return true, nil
		}
		if err := c.putActivity(ctx, link, sink, row, false); err != nil {
			return false, err
		}
		return false, sink.Put(ctx, row.item(soundRow))
	})
}
