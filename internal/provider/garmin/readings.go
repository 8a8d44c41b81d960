package garmin

import (
	"context"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/garminexport"
	"github.com/musette/musette/internal/provider"
)

// uploaded is the Version of a day whose readings reach its end.
const uploaded = "whole"

// series has rows of Unix milliseconds and values.
type series [][]number

// bounds are those of a local day.
type bounds struct{ StartTimestampGMT, StartTimestampLocal, EndTimestampGMT, EndTimestampLocal moment }

// intraday is the replies for one day, which share no field that is read.
type intraday struct {
	HeartRateValues, StressValuesArray, SpO2HourlyAverages, RespirationValuesArray series
	// BodyBatteryValuesArray has a status before the level.
	BodyBatteryValuesArray series
	HrvReadings            []struct {
		HrvValue                         number
		ReadingTimeGMT, ReadingTimeLocal moment
	}
}

func (r *reader) readings(ctx context.Context, window provider.Window) error {
	for day := window.To; day >= window.From; day-- {
		version, err := r.sink.Version(ctx, kindReadings, day.String())
		if err == nil && version != uploaded {
			err = r.readingsOf(ctx, day)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) readingsOf(ctx context.Context, day fitness.Date) error {
	const wellness = "/wellness-service/wellness"
	var all struct {
		bounds
		intraday
	}
	if err := r.object(ctx, wellness+"/dailyHeartRate/{name}?date="+day.String(), "calendarDate", &all); refusedWith(err) != 0 {
		r.goWithout(provider.Window{From: day, To: day}, kindReadings)
	} else if err != nil {
		return err
	}
	// All the rest comes from the same sensor.
	if !slices.ContainsFunc(all.HeartRateValues, func(row []number) bool { return len(row) > 1 && row[1].given }) {
		return nil
	}
	for _, more := range []struct{ path, mark string }{
		{wellness + "/dailyStress/", "calendarDate"}, {wellness + "/daily/spo2/", "calendarDate"},
		{wellness + "/daily/respiration/", "calendarDate"}, {"/hrv-service/hrv/", "hrvSummary"},
	} {
		if err := r.object(ctx, more.path+day.String(), more.mark, &all.intraday); refusedWith(err) != 0 {
			r.sink.Skip("Garmin refused to send some of the readings of %s", day)
		} else if err != nil {
			return err
		}
	}
	item := provider.Item{Kind: kindReadings, ID: day.String(), Day: day, Health: func(into *fitness.Collector) { all.add(into, day, all.offsets(r.link.Zone())) }}
	// The day is final once the watch has uploaded its last minutes.
	last, end := all.HeartRateValues[len(all.HeartRateValues)-1], all.EndTimestampGMT.at
	if all.EndTimestampGMT.given() && r.link.Now().After(end.Add(time.Hour)) && len(last) > 0 && last[0].value >= float64(end.Add(-5*time.Minute).UnixMilli()) {
		item.Version = uploaded
	}
	return r.sink.Put(ctx, item)
}

// offsets gives the offset at each second of the day. When that changed, the
// user's zone tells the hour if it has the same change; a journey's is not known.
func (b bounds) offsets(zone *time.Location) func(second int64) int32 {
	start, end := b.StartTimestampGMT, b.EndTimestampGMT
	first, last := b.StartTimestampLocal.offsetFrom(start), b.EndTimestampLocal.offsetFrom(end)
	home := func(second int64) int32 {
		_, offset := time.Unix(second, 0).In(zone).Zone()
		return int32(offset)
	}
	if first != last && first == home(start.at.Unix()) && last == home(end.at.Unix()) {
		return home
	}
	return func(second int64) int32 {
		if last == fitness.NoOffset || 2*second < start.at.Unix()+end.at.Unix() {
			return first
		}
		return last
	}
}

func (all intraday) add(into *fitness.Collector, day fitness.Date, offset func(int64) int32) {
	for _, one := range []struct {
		metric fitness.Metric
		rows   series
		column int
	}{
		{fitness.HeartRateAll, all.HeartRateValues, 1}, {"stress_score", all.StressValuesArray, 1}, {"body_battery", all.BodyBatteryValuesArray, 2},
		{"spo2_pct", all.SpO2HourlyAverages, 1}, {"respiration_brpm", all.RespirationValuesArray, 1},
	} {
		stream, refused := into.Stream(garminexport.Watch(), one.metric), false
		for _, row := range one.rows {
			// Only stress can be 0.
			if len(row) <= one.column || !row[one.column].given || row[one.column].value == 0 && one.metric != "stress_score" {
				continue
			}
			at := int64(min(row[0].positive().value, 1e15) / 1000)
			refused = !stream.Add(fitness.Reading{Start: at, End: at, Value: row[one.column].value, OffsetS: offset(at)}) || refused
		}
		if refused {
			outOfRange(into, day, one.metric)
		}
	}
	// A night's HRV belongs to the day of waking. Its readings from before
	// midnight would pass for the HRV of the day before, if that has none.
	stream := into.Stream(garminexport.Watch(), fitness.HRVRMSSD)
	for _, reading := range all.HrvReadings {
		at := reading.ReadingTimeGMT.at.Unix()
		if reading.HrvValue.nonZero().given && reading.ReadingTimeLocal.day() == day &&
			!stream.Add(fitness.Reading{Start: at, End: at, Value: reading.HrvValue.value, OffsetS: reading.ReadingTimeLocal.offsetFrom(reading.ReadingTimeGMT)}) {
			outOfRange(into, day, fitness.HRVRMSSD)
		}
	}
}
