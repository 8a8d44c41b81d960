package withings

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/withingscsv"
	"github.com/musette/musette/internal/provider"
)

// Night is the summary of one sleep or nap, from going to bed to getting up.
type Night struct {
	ID string `json:"id"`
	// Date is the day of waking.
	Date     fitness.Date `json:"date"`
	Start    Moment       `json:"start"`
	End      Moment       `json:"end"`
	Modified int64        `json:"modified"`
	Model    int          `json:"model"`
	Mat      bool         `json:"mat,omitempty"`
	Relayed  bool         `json:"relayed,omitempty"`
	// Unfinished marks one that Withings may still extend.
	Unfinished bool `json:"unfinished,omitempty"`
	// Figures are SummaryFields.
	Figures Figures `json:"figures"`
}

// Device names what recorded the night.
func (n Night) Device() string {
	switch {
	case n.Mat:
		return "Sleep mat"
	case n.Relayed:
		return cmp.Or(modelName(number(n.Model)), relay.Name)
	}
	return cmp.Or(modelName(number(n.Model)), "Tracker")
}

func (n Night) day() fitness.Date { return n.Date }

func (n Night) replaces(other Night) bool { return n.ID == other.ID }

func (n Night) overlaps(other Night) bool {
	return n.Start.Unix < other.End.Unix && other.Start.Unix < n.End.Unix
}

func (n Night) lengthS() int64 { return n.End.Unix - n.Start.Unix }

func (n Night) source() fitness.Source {
	worn, _, mat := withingscsv.Sources()
	switch {
	case n.Relayed:
		return relay
	case n.Mat:
		return mat
	}
	return worn
}

func nightList() list[Night] {
	return list[Night]{
		call: call{path: "/v2/sleep", action: "getsummary"}.asking(SummaryFields()),
		key:  "series", noun: "a night", kinds: []string{KindSleep, KindSleepSeries}, parse: parseNight,
	}
}

func parseNight(row []byte, known zones) (Night, string, bool) {
	const mat, longestS = 32, 25 * 60 * 60
	var wire struct {
		ID, StartDate, EndDate, Modified, Model number
		ModelID                                 number `json:"model_id"`
		Date, Timezone                          string
		Completed                               json.RawMessage
		Data                                    object[json.RawMessage]
	}
	failure := json.Unmarshal(row, &wire)
	date, err := fitness.ParseDate(wire.Date)
	if err != nil {
		return Night{}, "", false
	}
	if failure != nil || !wire.StartDate.isTime() || wire.EndDate <= wire.StartDate || wire.EndDate-wire.StartDate > longestS {
		return Night{}, date.String(), false
	}
	night := Night{
		ID: cmp.Or(wire.ID, wire.StartDate).id(), Date: date, Start: known.moment(wire.StartDate, wire.Timezone), End: known.moment(wire.EndDate, wire.Timezone),
		Modified: int64(wire.Modified), Model: int(wire.ModelID), Mat: wire.Model == mat, Relayed: isRelayed(wire.ModelID),
		Unfinished: string(wire.Completed) == "false", Figures: figuresOf(wire.Data, SummaryFields()),
	}
	figures := night.Figures
	staged := figures["lightsleepduration"] + figures["deepsleepduration"] + figures["remsleepduration"]
	if asleep := cmp.Or(figures["total_sleep_time"], staged+figures["asleepduration"]); asleep > 0 {
		figures["total_sleep_time"] = asleep
	}
	figures["total_timeinbed"] = cmp.Or(figures["total_timeinbed"], float64(night.lengthS()))
	// A watch that cannot tell REM writes 0 for it, and a source without stages for all of them.
	if figures["remsleepduration"] == 0 {
		delete(figures, "remsleepduration")
		delete(figures, "nb_rem_episodes")
	}
	if staged == 0 {
		delete(figures, "lightsleepduration")
		delete(figures, "deepsleepduration")
	}
	return night, date.String(), true
}

func (c *Client) readSleep(ctx context.Context, link provider.Link, sink provider.Sink, window provider.Window) error {
	nights, err := nightList().read(ctx, c, link, sink, window, nightList().onDays(window))
	if err != nil {
		return err
	}
	return putDays(ctx, sink, byDay(nights), wholeDays(link, window), putSleep)
}

// byTrust puts a worn device before a mat before what is relayed, and then the longer sleep.
func byTrust(nights []Night) []Night {
	rank := func(n Night) int {
		if n.Relayed {
			return int(fitness.Elsewhere) + 1
		}
		return int(n.source().Wear)
	}
	return slices.SortedFunc(slices.Values(nights), func(a, b Night) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(b.lengthS(), a.lengthS()), cmp.Compare(a.ID, b.ID))
	})
}

// mainSleep is the one that a day's heart rate asleep and HRV come from: the
// longest that has them, unless it is a nap.
func mainSleep(nights []Night, has func(Night) bool) (main Night, found bool) {
	const napS = 3 * 60 * 60
	for _, night := range nights {
		if night.lengthS() >= napS && night.lengthS() > main.lengthS() && has(night) {
			main, found = night, true
		}
	}
	return main, found
}

// summarySource is the night's own, but for a mat's night that no watch saw. The
// export files that under its tracker, where it has no score and would count first.
func summarySource(night Night, moreTrusted []Night) fitness.Source {
	if worn, _, _ := withingscsv.Sources(); !night.Relayed && !slices.ContainsFunc(moreTrusted, night.overlaps) {
		return worn
	}
	return night.source()
}

func putSleep(ctx context.Context, sink provider.Sink, day fitness.Date, nights []Night) error {
	if nights = byTrust(nights); len(nights) == 0 {
		return sink.Remove(ctx, KindSleep, day.String())
	}
	return put(ctx, sink, provider.Item{Kind: KindSleep, ID: day.String(), Day: day, Health: func(into *fitness.Collector) {
		for i, n := range nights {
			get := n.Figures.Get
			refused(into, into.Sleep(summarySource(n, nights[:i]), fitness.Sleep{
				Start: n.Start.Unix, End: n.End.Unix, OffsetS: n.End.OffsetS, Day: &day, AsleepS: get("total_sleep_time"), InBedS: get("total_timeinbed"),
				DeepS: get("deepsleepduration"), LightS: get("lightsleepduration"), REMS: get("remsleepduration"), AwakeS: get("wakeupduration"), Score: get("sleep_score"),
			}), "sleep", day)
		}
		for figure, metric := range map[string]fitness.Metric{"hr_average": "sleeping_hr_bpm", "rr_average": "respiration_brpm"} {
			if main, found := mainSleep(nights, func(n Night) bool { return n.Figures[figure] > 0 }); found {
				addDaily(into, summarySource(main, nil), metric, day, main.Figures[figure])
			}
		}
	}}, nights)
}
