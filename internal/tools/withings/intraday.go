package withings

import (
	"cmp"
	"context"
	"maps"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
	api "github.com/musette/musette/internal/provider/withings"
	"github.com/musette/musette/internal/tools"
)

// liveDays is the most that one call asks Withings for, at a request a day.
const liveDays = 7

type intradayInput struct {
	Start *fitness.Date `json:"startdate,omitempty" jsonschema:"First local day. Default: today."`
	End   *fitness.Date `json:"enddate,omitempty" jsonschema:"Last local day, included; 7 days at most. Default: the first."`
	chosenFields
	zoom
}

type intradayResult struct {
	From string `json:"from"`
	To   string `json:"to"`
	seriesResult
	Note string `json:"note,omitempty"`
}

// span returns the days to ask for, and the part of them to show.
func (in intradayInput) span(today fitness.Date, zone *time.Location) (from, to fitness.Date, w window, err error) {
	if w, err = in.window(zone); err != nil {
		return 0, 0, w, err
	}
	if in.Start == nil && in.FromTime != "" {
		in.Start = new(fitness.DateOf(time.Unix(w.from, 0).In(zone)))
	}
	if in.End == nil && in.ToTime != "" {
		in.End = new(fitness.DateOf(time.Unix(w.to, 0).In(zone)))
	}
	from = *cmp.Or(in.Start, in.End, &today)
	if from, to, err = (query{dates: dates{&from, cmp.Or(in.End, &from)}}).days(today); err != nil {
		return 0, 0, w, err
	}
	if w = w.clip(window{from.Midnight(zone).Unix(), (to + 1).Midnight(zone).Unix() - 1}); w.from > w.to {
		return 0, 0, w, fitness.FieldErrorf("from_time", "from_time and to_time lie outside the days from %s to %s. Leave out startdate and enddate.", from, to)
	}
	if from, to = fitness.DateOf(time.Unix(w.from, 0).In(zone)), fitness.DateOf(time.Unix(w.to, 0).In(zone)); to-from >= liveDays {
		err = fitness.FieldErrorf("enddate", "Ask for %d days at most. withings_get_activity has daily totals for longer ranges.", liveDays)
	}
	return from, to, w, err
}

func (t *toolset) getIntradayActivity() tools.Tool {
	return tools.Declare(spec(tools.Spec{
		Name: "get_intraday_activity", Title: "activity through the day", OpenWorld: true,
		Description: "Steps, heart rate, SpO2, HRV and temperature through a day, asked live from Withings. " +
			"stats are exact however coarse the rows; a day's own total is in withings_get_activity.",
	}), func(ctx context.Context, call tools.Call, in intradayInput) (intradayResult, error) {
		zone, today := call.User.Zone(), t.history.Today(viewer(call))
		fields, note, err := in.choose(api.IntradayFields())
		if err != nil {
			return intradayResult{}, err
		}
		from, to, w, err := in.span(today, zone)
		if err != nil {
			return intradayResult{}, err
		}
		samples := api.Samples{}
		for day := from; day <= to; day++ {
			ofDay, err := live(ctx, t, call, "intraday "+day.String()+zone.String(), func(client *api.Client, link provider.Link) (api.Samples, error) {
				return client.Intraday(ctx, link, fitness.Span{Start: day.Midnight(zone), End: (day + 1).Midnight(zone)})
			})
			if err != nil {
				return intradayResult{}, err
			}
			for name, readings := range ofDay {
				if samples[name] == nil {
					samples[name] = map[int64]float64{}
				}
				maps.Copy(samples[name], readings)
			}
		}
		all := newSeries(samples, fields, w, zone)
		return tools.Fit(tools.Budget(in.MaxPoints), 1, in.points(), func(points int) intradayResult {
			result := intradayResult{instant(time.Unix(w.from, 0).In(zone)), instant(time.Unix(w.to, 0).In(zone)), all.result(points), note}
			switch {
			case len(all.seconds) == 0:
				result.Note = sentences(note, "Withings has no samples of this time. The tracker may not have been worn, or not have uploaded yet.")
			case result.StepS > 0:
				result.Note = sentences(note, coarseNote)
			}
			return result
		}), nil
	})
}
