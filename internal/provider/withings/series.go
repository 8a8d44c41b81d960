package withings

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/withingscsv"
	"github.com/musette/musette/internal/provider"
)

// longestSeriesS is the range that Withings silently cuts a request for samples to.
const longestSeriesS = 24 * 60 * 60

// Samples holds the readings of each field by their Unix second.
type Samples map[string]map[int64]float64

// add takes a reading whose key is a second from one to another, both included.
func (s Samples) add(field Field, key string, text json.RawMessage, from, to int64) {
	second, err := strconv.ParseInt(key, 10, 64)
	if value, has := field.read(text); has && err == nil && second >= from && second <= to {
		if s[field.Name] == nil {
			s[field.Name] = map[int64]float64{}
		}
		s[field.Name][second] = value
	}
}

// Span is a stretch of one of Withings' sleep states, in Unix seconds.
type Span struct {
	Start int64 `json:"start"`
	End   int64 `json:"end"`
	State int   `json:"state"`
}

// Series is what was recorded through a night.
type Series struct {
	// Spans are in order, and neighbours of one state are joined.
	Spans []Span `json:"spans"`
	// Samples are of SeriesFields.
	Samples Samples `json:"samples"`
	// Skipped counts the stretches that could not be read.
	Skipped int `json:"skipped,omitempty"`
}

// NightSeries holds the series of one day's nights, by their ID.
type NightSeries map[string]Series

// pieces cuts a range of Unix seconds into those that Withings answers in full.
func pieces(request call, from, to int64) (requests []call) {
	for ; from < to; from += longestSeriesS {
		requests = append(requests, request.between(from, min(from+longestSeriesS, to)))
	}
	return requests
}

// SleepSeries fetches the stages and samples of the nights that ended on one day.
func (c *Client) SleepSeries(ctx context.Context, link provider.Link, nights []Night) (NightSeries, error) {
	from, to := nights[0].Start.Unix, nights[0].End.Unix
	for _, night := range nights {
		from, to = min(from, night.Start.Unix), max(to, night.End.Unix)
	}
	var rows []json.RawMessage
	for _, request := range pieces(call{path: "/v2/sleep", action: "get"}.asking(SeriesFields()), from, min(to, from+2*longestSeriesS)) {
		more, err := c.pages(ctx, link, request, "series")
		if err != nil {
			return nil, err
		}
		rows = append(rows, more...)
	}
	all := NightSeries{}
	for _, night := range nights {
		if all[night.ID] = parseSeries(rows, night); len(rows) > 0 && all[night.ID].Skipped == len(rows) {
			return nil, unreadable()
		}
	}
	return all, nil
}

func parseSeries(rows []json.RawMessage, night Night) Series {
	series, fields := Series{Samples: Samples{}}, SeriesFields()
	for _, row := range rows {
		var wire struct {
			StartDate, EndDate number
			State              *int
			ModelID            number `json:"model_id"`
		}
		var data object[json.RawMessage]
		if json.Unmarshal(row, &wire) != nil || json.Unmarshal(row, &data) != nil || wire.State == nil || !wire.StartDate.isTime() {
			series.Skipped++
			continue
		}
		// The reply has every device's account of that time.
		span := Span{max(int64(wire.StartDate), night.Start.Unix), min(int64(wire.EndDate), night.End.Unix), *wire.State}
		if span.End <= span.Start || wire.ModelID != 0 && night.Model != 0 && int(wire.ModelID) != night.Model {
			continue
		}
		series.Spans = append(series.Spans, span)
		for _, field := range fields {
			var readings object[json.RawMessage]
			_ = json.Unmarshal(data[field.Name], &readings) // most devices lack most fields
			for key, text := range readings {
				series.Samples.add(field, key, text, night.Start.Unix, night.End.Unix)
			}
		}
	}
	series.Spans = joinSpans(series.Spans)
	return series
}

func joinSpans(spans []Span) (joined []Span) {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.State, b.State)) })
	for _, span := range spans {
		if last := len(joined) - 1; last >= 0 && joined[last].State == span.State && span.Start <= joined[last].End {
			joined[last].End = max(joined[last].End, span.End)
		} else {
			joined = append(joined, span)
		}
	}
	return joined
}

// Intraday fetches the samples of IntradayFields in a span, its end left out.
func (c *Client) Intraday(ctx context.Context, link provider.Link, span fitness.Span) (Samples, error) {
	samples, fields := Samples{}, IntradayFields()
	from, to := span.Start.Unix(), span.End.Add(-time.Second).Unix()
	for _, request := range pieces(call{path: "/v2/measure", action: "getintradayactivity"}.asking(fields), from, to) {
		var body struct {
			Series object[object[json.RawMessage]]
		}
		if err := c.ask(ctx, link, request, &body); err != nil {
			return nil, err
		}
		if body.Series == nil {
			return nil, unreadable()
		}
		for key, data := range body.Series {
			for _, field := range fields {
				samples.add(field, key, data[field.Name], from, to)
			}
		}
	}
	return samples, nil
}

// readSeries fetches the series of the saved nights that are new or have changed.
func (c *Client) readSeries(ctx context.Context, link provider.Link, sink provider.Sink, window provider.Window) error {
	documents, err := sink.Documents(ctx, KindSleep, wholeDays(link, window))
	if err != nil {
		return err
	}
	days, err := Decode[[]Night](documents)
	for i := len(days) - 1; i >= 0 && err == nil; i-- {
		err = c.syncSeries(ctx, link, sink, documents[i].Day, days[i])
	}
	return err
}

func (c *Client) syncSeries(ctx context.Context, link provider.Link, sink provider.Sink, day fitness.Date, nights []Night) error {
	item := provider.Item{Kind: KindSleepSeries, ID: day.String(), Day: day}
	if nights = byTrust(nights); len(nights) == 0 {
		return sink.Remove(ctx, item.Kind, item.ID)
	}
	for _, night := range nights {
		item.Version += fmt.Sprintf("%s:%d-%d@%d;", night.ID, night.Start.Unix, night.End.Unix, night.Modified)
	}
	sink.Keep(item.Kind, item.ID)
	if saved, err := sink.Version(ctx, item.Kind, item.ID); err != nil || saved == item.Version {
		return err
	}
	all, err := c.SleepSeries(ctx, link, nights)
	if refusalOf(err).lasting() {
		sink.Skip("Withings refused the sleep stages of %s", day)
		return nil
	}
	if err != nil {
		return err
	}
	item.Health = func(into *fitness.Collector) { all.collect(into, day, nights) }
	return put(ctx, sink, item, all)
}

func (all NightSeries) collect(into *fitness.Collector, day fitness.Date, nights []Night) {
	for _, night := range nights {
		series, source, offset := all[night.ID], night.source(), night.End.OffsetS
		if series.Skipped > 0 {
			into.Problemf("some sleep stages of %s cannot be read", day)
		}
		for _, span := range series.Spans {
			if stage, known := withingscsv.StageOf(span.State); known {
				refused(into, into.Stage(source, stage, span.Start, span.End, offset), "a sleep stage", day)
			}
		}
		for field, metric := range map[string]fitness.Metric{"hr": fitness.HeartRateAll, "rr": "respiration_brpm"} {
			stream, readings := into.Stream(source, metric), series.Samples[field]
			for _, second := range slices.Sorted(maps.Keys(readings)) {
				refused(into, stream.Add(fitness.Reading{Start: second, End: second, Value: readings[second], OffsetS: offset}), metric, day)
			}
		}
	}
	// As readings, a night's HRV would be split at midnight.
	for field, metric := range map[string]fitness.Metric{"rmssd": fitness.HRVRMSSD, "sdnn_1": fitness.HRVSDNN} {
		if main, found := mainSleep(nights, func(n Night) bool { return len(all[n.ID].Samples[field]) > 0 }); found {
			addDaily(into, main.source(), metric, day, fitness.StatsOf(slices.Sorted(maps.Values(all[main.ID].Samples[field]))).Mean)
		}
	}
}
