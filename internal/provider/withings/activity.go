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

// Activity is one tracker's totals for a day.
type Activity struct {
	Date     fitness.Date `json:"date"`
	Modified int64        `json:"modified"`
	Device   string       `json:"device,omitempty"`
	Relayed  bool         `json:"relayed,omitempty"`
	// Figures are ActivityFields.
	Figures Figures `json:"figures"`
}

func (a Activity) day() fitness.Date { return a.Date }

func (a Activity) replaces(other Activity) bool {
	return a.Date == other.Date && a.Device == other.Device
}

// unworn reports a day without the tracker, for which Withings still estimates energy.
func (a Activity) unworn() bool {
	return a.Figures["steps"]+a.Figures["distance"]+a.Figures["calories"]+a.Figures["hr_average"] == 0
}

func activityList() list[Activity] {
	return list[Activity]{
		call: call{path: "/v2/measure", action: "getactivity"}.asking(ActivityFields()),
		key:  "activities", noun: "a day's activity", kinds: []string{KindActivity}, parse: parseActivity,
	}
}

func parseActivity(row []byte, _ zones) (Activity, string, bool) {
	const external = 18
	var wire struct {
		Date, Model              string
		Modified, Brand, ModelID number
	}
	var data object[json.RawMessage]
	failure := cmp.Or(json.Unmarshal(row, &wire), json.Unmarshal(row, &data))
	date, err := fitness.ParseDate(wire.Date)
	if err != nil {
		return Activity{}, "", false
	}
	return Activity{
		Date: date, Modified: int64(wire.Modified), Device: cmp.Or(fitness.CleanLine(wire.Model, 60), modelName(wire.ModelID)),
		Relayed: wire.Brand == external || isRelayed(wire.ModelID), Figures: figuresOf(data, ActivityFields()),
	}, date.String(), failure == nil
}

func (c *Client) readActivity(ctx context.Context, link provider.Link, sink provider.Sink, window provider.Window) error {
	activities, err := activityList().read(ctx, c, link, sink, window, activityList().onDays(window))
	if err != nil {
		return err
	}
	return putDays(ctx, sink, byDay(activities), wholeDays(link, window), putActivity)
}

func putActivity(ctx context.Context, sink provider.Sink, day fitness.Date, activities []Activity) error {
	if activities = slices.DeleteFunc(activities, Activity.unworn); len(activities) == 0 {
		return sink.Remove(ctx, KindActivity, day.String())
	}
	// Of a source's values for a day the last stays, which is then the fullest.
	slices.SortFunc(activities, func(a, b Activity) int {
		return cmp.Or(cmp.Compare(a.Figures["steps"], b.Figures["steps"]), cmp.Compare(a.Device, b.Device))
	})
	return put(ctx, sink, provider.Item{Kind: KindActivity, ID: day.String(), Day: day, Health: func(into *fitness.Collector) {
		for _, activity := range activities {
			activity.collect(into)
		}
	}}, activities)
}

func (a Activity) collect(into *fitness.Collector) {
	source, _, _ := withingscsv.Sources()
	if a.Relayed {
		source = relay
	}
	daily := func(metric fitness.Metric, value float64) { addDaily(into, source, metric, a.Date, value) }
	daily(fitness.Steps, a.Figures["steps"])
	daily("distance_m", a.Figures["distance"])
	daily(fitness.ActiveEnergy, a.Figures["calories"])
	daily(fitness.HeartRateAll, a.Figures["hr_average"])
	if active := a.Figures.Get("calories"); active != nil {
		daily("basal_kcal", a.Figures["totalcalories"]-*active)
	}
}

// addDaily adds a day's value unless it is 0, which stands for none.
func addDaily(into *fitness.Collector, source fitness.Source, metric fitness.Metric, day fitness.Date, value float64) {
	if value > 0 {
		refused(into, into.Daily(source, metric, day, value), metric, day)
	}
}
