package garmin

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	"github.com/musette/musette/internal/provider"
)

type breathingRow struct {
	dated
	PulseOx, Respiration struct{ AvgValue number }
}

func (b breathingRow) figures() figures {
	return figures{"spo2_pct": b.PulseOx.AvgValue.nonZero(), "respiration_brpm": b.Respiration.AvgValue.nonZero()}
}

// breathing reads the two figures that only GraphQL gives by range. That is the
// least certain of Garmin's services, so nothing else depends on it, and when it
// keeps failing the sync goes on and reads the days that it missed later.
func (r *reader) breathing(ctx context.Context, window provider.Window) error {
	known, err := r.setbacks(ctx)
	if err != nil {
		return err
	}
	wanted := window
	missed, behind := known.byID[kindBreathing]
	if behind {
		wanted = provider.Window{From: min(window.From, missed.From), To: max(window.To, missed.To)}
	}
	// The window comes first, as some of the missed days may fail for good.
	if err = r.breathingOf(ctx, window); err != nil {
		r.keepDays(window, kindBreathing)
	} else if wanted != window {
		wanted = provider.Window{From: missed.From, To: missed.To}
		err = r.breathingOf(ctx, wanted)
	}
	return known.note(ctx, kindBreathing, "the daily blood oxygen and breathing rate", wanted, err)
}

// breathingOf saves what arrives before a failure too.
func (r *reader) breathingOf(ctx context.Context, window provider.Window) error {
	var list listing[breathingRow]
	err := inSpans(window, yearDays, func(span provider.Window) error { return r.summaries(ctx, span, &list) })
	return cmp.Or(putRows(ctx, r, kindBreathing, window, list), err)
}

func (r *reader) summaries(ctx context.Context, span provider.Window, list *listing[breathingRow]) error {
	query, _ := json.Marshal(struct { // a string always can
		Query string `json:"query"`
	}{spanned(`query{userDailySummaryV2Scalar(startDate:"{from}",endDate:"{to}")}`, span)})
	body, err := r.do(ctx, provider.Request{
		Method: http.MethodPost, URL: "/graphql-gateway/graphql", Header: http.Header{"Content-Type": {"application/json"}}, Body: query,
	})
	if err != nil {
		return err
	}
	// GraphQL reports a failure with status 200 and null for the data.
	var said struct{ Errors []json.RawMessage }
	if json.Unmarshal(body, &said) != nil || len(said.Errors) > 0 {
		return unreadable()
	}
	return list.add(body, "data", "userDailySummaryV2Scalar", "data")
}
