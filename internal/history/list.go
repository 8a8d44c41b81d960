package history

import (
	"context"
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
)

type (
	// Filter narrows a list of activities. A zero field narrows nothing.
	Filter = store.ActivityFilter
	// Order is the order of a list.
	Order = store.ActivityOrder
)

// Orders lists the orders, the default first. Those by a figure put the largest first.
func Orders() []Order {
	return []Order{store.Newest, store.Oldest, store.ByDistance, store.ByDuration, store.ByAscent, store.ByPower, store.ByHR, store.ByLoad}
}

// Query asks for one page of activities.
type Query struct {
	Filter
	// Order is the newest first when empty.
	Order Order
	// Cursor is the Next of the page before, or empty.
	Cursor string
	Limit  int
}

// Page is a part of a list of activities.
type Page struct {
	Activities []fitness.Activity
	// Tally counts the whole list, not only this page.
	store.Tally
	// Next continues the list; it is empty at the end.
	Next  string
	order Order
}

// Shorten keeps the first n activities, at least one, and moves Next to match.
func (p *Page) Shorten(n int) {
	if n = max(n, 1); n < len(p.Activities) {
		p.Activities = p.Activities[:n]
		at := p.order.PositionOf(p.Activities[n-1])
		p.Next = base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%s %v %d %s", p.order, at.Figure, at.StartS, at.ID))
	}
}

func parseCursor(cursor string, order Order) (*store.Position, error) {
	if cursor == "" {
		return nil, nil
	}
	var at store.Position
	var of Order
	text, err := base64.RawURLEncoding.DecodeString(cursor)
	if err == nil {
		_, err = fmt.Sscanf(string(text), "%s %g %d %s", &of, &at.Figure, &at.StartS, &at.ID)
	}
	if err != nil || of != order || math.IsNaN(at.Figure) || at.ID != fitness.Slug(at.ID) {
		return nil, fitness.FieldErrorf("cursor", "This cursor does not belong to this list. Pass it back unchanged with the same sort, or leave it out to start again.")
	}
	return &at, nil
}

func (q Query) validate() error {
	crossed := func(least, most *float64) bool { return least != nil && most != nil && *least > *most }
	switch {
	case !slices.Contains(Orders(), q.Order):
		return fitness.FieldErrorf("sort", "Sort by one of %v.", Orders())
	case q.From != nil && q.To != nil && *q.From > *q.To:
		return checkOrder(*q.From, *q.To)
	case crossed(q.MinDistanceM, q.MaxDistanceM):
		return fitness.FieldErrorf("min_distance_m", "The least distance is above the greatest. Swap the two.")
	case crossed(q.MinTimerS, q.MaxTimerS):
		return fitness.FieldErrorf("min_timer_s", "The least time is above the greatest. Swap the two.")
	}
	return nil
}

// Activities returns a page of the athlete's activities.
func (s *Service) Activities(ctx context.Context, viewer Viewer, q Query) (Page, error) {
	if q.Order == "" {
		q.Order = store.Newest
	}
	if err := q.validate(); err != nil {
		return Page{}, err
	}
	after, err := parseCursor(q.Cursor, q.Order)
	if err != nil {
		return Page{}, err
	}
	page := Page{order: q.Order}
	if page.Activities, err = s.db.Activities(ctx, viewer.User, q.Filter, q.Order, after, max(q.Limit, 1)+1); err != nil {
		return Page{}, err
	}
	page.Shorten(q.Limit)
	page.Tally, err = s.db.TallyActivities(ctx, viewer.User, q.Filter)
	return page, err
}

// maxRelated bounds the legs of an event and the neighbours of an activity.
const maxRelated = 50

// Neighbours lists the activities near enough to one to be joined with it, in
// order of start.
func (s *Service) Neighbours(ctx context.Context, viewer Viewer, of fitness.Activity) ([]fitness.Activity, error) {
	span := fitness.Span{Start: of.Span().Start.Add(-fitness.MaxJoinGap), End: of.Span().End.Add(fitness.MaxJoinGap)}
	found, err := s.db.Activities(ctx, viewer.User, Filter{During: &span}, store.Oldest, nil, maxRelated)
	return slices.DeleteFunc(found, func(a fitness.Activity) bool { return a.ID == of.ID }), err
}

// Nearest finds the activity that starts closest to an instant, such as the
// start of an imported file, among those under way within ten minutes of it.
func (s *Service) Nearest(ctx context.Context, viewer Viewer, at time.Time) (fitness.Activity, error) {
	span := fitness.Span{Start: at, End: at.Add(10 * time.Minute)}
	found, err := s.db.Activities(ctx, viewer.User, Filter{During: &span}, store.Oldest, nil, maxRelated)
	if err != nil {
		return fitness.Activity{}, err
	}
	if len(found) == 0 {
		return fitness.Activity{}, fitness.Errorf(fitness.NotFound, "There is no activity at that time. It may have been deleted.")
	}
	return slices.MinFunc(found, func(a, b fitness.Activity) int {
		return int(a.Start.Sub(at).Abs().Seconds() - b.Start.Sub(at).Abs().Seconds())
	}), nil
}
