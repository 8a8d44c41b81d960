package garmin

import (
	"context"
	"encoding/json"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

// patience is how many reads in a row one thing may fail. After that it is
// skipped, so that it cannot hold up the years before it.
const patience = 3

// setback is the Document of something that Garmin has failed to send.
type setback struct {
	From     fitness.Date `json:"from"`
	To       fitness.Date `json:"to"`
	Failures int          `json:"failures"`
	Last     time.Time    `json:"last"`
}

// setbacks are an account's, as they are stored.
type setbacks struct {
	*reader
	byID map[string]setback
}

func allDays() provider.Window { return provider.Window{From: fitness.FirstDate, To: fitness.LastDate} }

func (r *reader) setbacks(ctx context.Context) (setbacks, error) {
	documents, err := r.sink.Documents(ctx, kindSetback, allDays())
	known := setbacks{r, map[string]setback{}}
	for _, document := range documents {
		var one setback
		if json.Unmarshal(document.Content, &one) == nil {
			known.byID[document.ID] = one
		}
	}
	return known, err
}

// note records how fetching one thing of some days went. It returns the error,
// unless that is an Outage which is not worth waiting for any longer.
func (s setbacks) note(ctx context.Context, id, what string, days provider.Window, failure error) error {
	before, known := s.byID[id]
	if failure == nil && known {
		delete(s.byID, id)
		return s.sink.Remove(ctx, kindSetback, id)
	}
	if provider.CauseOf(failure) != provider.Outage {
		return failure
	}
	now := setback{days.From, days.To, before.Failures + 1, s.link.Now()}
	document, err := json.Marshal(now)
	if err != nil {
		return err
	}
	// It is dated today, as an item of an early day would be taken for history.
	if err := s.sink.Put(ctx, provider.Item{Kind: kindSetback, ID: id, Day: s.today(), Document: document}); err != nil {
		return err
	}
	if s.byID[id] = now; now.Failures < patience && refusedWith(failure) == 0 {
		return failure
	}
	s.sink.Skip("Garmin does not send %s; Musette will ask again", what)
	return nil
}
