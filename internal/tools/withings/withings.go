// Package withings declares the withings toolset: what one vendor said, in more
// detail than the merged history keeps. It answers from what has been synced,
// and asks Withings only for the rest.
package withings

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/provider"
	api "github.com/musette/musette/internal/provider/withings"
	"github.com/musette/musette/internal/tools"
)

const vendor = fitness.ProviderWithings

type toolset struct {
	history     *history.Service
	connections *connection.Service

	mu sync.Mutex
	// recent holds the last seconds' live replies, since Withings refuses to repeat one.
	recent map[question]reply
}

type question struct {
	user          fitness.UserID
	account, what string
}

type reply struct {
	at    time.Time
	value any
}

// Tools returns the declarations. Live requests use the Withings client of connections.
func Tools(histories *history.Service, connections *connection.Service) []tools.Tool {
	t := &toolset{history: histories, connections: connections, recent: map[question]reply{}}
	return []tools.Tool{
		t.getMeasures(), t.getActivity(), t.getIntradayActivity(), t.getWorkouts(), t.getSleep(), t.getHRV(), t.getSleepSummary(),
		t.listHeartRecords(), t.getHeartSignal(), t.listStethoRecords(), t.getStethoSignal(), t.getUserDevices(), t.getUserGoals(),
	}
}

// spec completes that of a tool of this set.
func spec(s tools.Spec) tools.Spec {
	s.Name, s.Title, s.Toolset, s.Provider = "withings_"+s.Name, "Withings "+s.Title, account.Withings, vendor
	return s
}

func viewer(call tools.Call) history.Viewer {
	return history.Viewer{User: call.User.ID, Zone: call.User.Zone()}
}

// stored returns the synced documents of a kind on some days.
func stored[T any](ctx context.Context, t *toolset, call tools.Call, kind string, from, to fitness.Date) ([]T, error) {
	documents, err := t.history.Documents(ctx, viewer(call), vendor, kind, from, to)
	if err != nil {
		return nil, err
	}
	return api.Decode[T](documents)
}

// storedOne returns a synced document, if there is one.
func storedOne[T any](ctx context.Context, t *toolset, call tools.Call, kind, id string) (value T, found bool, err error) {
	document, err := t.history.Document(ctx, viewer(call), vendor, kind, id)
	if fitness.Is(err, fitness.NotFound) {
		return value, false, nil
	}
	if err != nil {
		return value, false, err
	}
	values, err := api.Decode[T]([]fitness.Document{document})
	if err != nil {
		return value, false, err
	}
	return values[0], true, nil
}

// live asks Withings, unless the same was asked a moment ago. Callers share the value.
func live[T any](ctx context.Context, t *toolset, call tools.Call, what string, ask func(*api.Client, provider.Link) (T, error)) (value T, err error) {
	err = t.connections.Use(ctx, call.User.ID, vendor, func(link provider.Link) error {
		key := question{call.User.ID, link.Account(), what}
		if known, ok := t.recall(key, link.Now()).(T); ok {
			value = known
			return nil
		}
		p, err := t.connections.Provider(vendor)
		client, ok := p.(*api.Client)
		if !ok {
			return errors.Join(errors.New("connections has no Withings client"), err)
		}
		if value, err = ask(client, link); err == nil {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.recent[key] = reply{link.Now(), value}
		}
		return err
	})
	return value, err
}

func (t *toolset) recall(key question, now time.Time) any {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.recent, func(_ question, r reply) bool { return now.Sub(r.at) > api.RepeatGap })
	return t.recent[key].value
}

// standing says how current the synced data is.
type standing struct {
	SyncedAt string `json:"synced_at,omitempty"`
	Note     string `json:"note,omitempty"`
}

// standing explains an empty answer, so that it is not taken for a rest or a zero.
// One for an athlete who has not connected Withings is an error.
func (t *toolset) standing(ctx context.Context, call tools.Call, empty bool, whenEmpty string) (s standing, err error) {
	status, err := t.connections.Status(ctx, call.User.ID, vendor)
	if !status.LastSync.IsZero() {
		s.SyncedAt = instant(status.LastSync.In(call.User.Zone()))
	}
	switch {
	case err != nil:
	case status.State == connection.NotConnected:
		err = fitness.Errorf(fitness.NotFound, "Withings is not connected. The athlete can connect it at %s. An uploaded Withings export is in the core tools.", call.SiteURL+connection.Path(vendor))
	case !status.Live():
		s.Note = "Withings has been disconnected, so nothing after synced_at is known."
	case status.Backfill != nil:
		s.Note = fmt.Sprintf("The history is still being read (%d%%), so older days may be missing.", status.Backfill.Percent)
	case empty:
		s.Note = whenEmpty
	}
	return s, err
}

func instant(t time.Time) string { return t.Format(time.RFC3339) }
