package garmin

import (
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
	if missed, ok := known.byID[kindBreathing]; ok {
		wanted = provider.Window{From: min(window.From, missed.From), To: max(window.To, missed.To)}
	}
	var list listing[breathingRow]
	err = inSpans(wanted, yearDays, func(span provider.Window) error { return r.summaries(ctx, span, &list) })
	if err == nil {
		err = putRows(ctx, r, kindBreathing, window, list)
	} else {
		r.keepDays(window, kindBreathing)
	}
	return known.note(ctx, kindBreathing, "the daily blood oxygen and breathing rate", wanted, err)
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
