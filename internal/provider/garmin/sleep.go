package garmin

import (
	"context"
	"math"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/garminexport"
	"github.com/musette/musette/internal/provider"
)

// sleepSlackS is how far rounding may take the time asleep past the length of its night.
const sleepSlackS = 600

// night is spelled as in the range. Durations are in seconds.
type night struct {
	GmtSleepStartTimeInMillis, GmtSleepEndTimeInMillis, LocalSleepEndTimeInMillis moment

	TotalSleepTimeInSeconds, DeepTime, LightTime, RemTime, AwakeTime, SleepScore number

	// LocalSleepStartTimeInMillis gives the offset if the end does not.
	LocalSleepStartTimeInMillis moment
}

type nightRow struct {
	dated
	Values night
}

// sleepDay is the reply for one day.
type sleepDay struct {
	DailySleepDTO struct {
		SleepStartTimestampGMT, SleepEndTimestampGMT, SleepEndTimestampLocal moment

		SleepTimeSeconds, DeepSleepSeconds, LightSleepSeconds, RemSleepSeconds, AwakeSleepSeconds number

		SleepScores  struct{ Overall struct{ Value number } }
		DailyNapDTOS []struct {
			NapStartTimestampGMT, NapEndTimestampGMT moment
			NapTimeSec                               number
		}
	}
	SleepLevels []struct {
		StartGMT, EndGMT moment
		ActivityLevel    number
	}
}

var stageOfLevel = map[float64]fitness.Stage{0: fitness.Deep, 1: fitness.Light, 2: fitness.REM, 3: fitness.Awake}

func (s sleepDay) night() night {
	d := s.DailySleepDTO
	return night{
		d.SleepStartTimestampGMT, d.SleepEndTimestampGMT, d.SleepEndTimestampLocal,
		d.SleepTimeSeconds, d.DeepSleepSeconds, d.LightSleepSeconds, d.RemSleepSeconds, d.AwakeSleepSeconds, d.SleepScores.Overall.Value, moment{},
	}
}

// slept is false for the placeholder of a night without the watch.
func (n night) slept() bool { return n.TotalSleepTimeInSeconds.nonZero().given }

// version changes with the night's times, to which its stages are cut.
func (n night) version() string {
	return digest(n.GmtSleepStartTimeInMillis.at.Unix(), n.GmtSleepEndTimeInMillis.at.Unix(), n.TotalSleepTimeInSeconds)
}

func (n night) offset() int32 {
	if !n.LocalSleepEndTimeInMillis.given() {
		return n.LocalSleepStartTimeInMillis.offsetFrom(n.GmtSleepStartTimeInMillis)
	}
	return n.LocalSleepEndTimeInMillis.offsetFrom(n.GmtSleepEndTimeInMillis)
}

func (n night) add(into *fitness.Collector, day fitness.Date) {
	sleep := fitness.Sleep{
		OffsetS: n.offset(), AsleepS: n.TotalSleepTimeInSeconds.pointer(), AwakeS: n.AwakeTime.nonZero().pointer(), Score: n.SleepScore.nonZero().pointer(),
	}
	// A night that was typed in has 0 for each stage, and a watch that cannot tell REM has 0 for that.
	if n.DeepTime.value+n.LightTime.value+n.RemTime.value > 0 {
		sleep.DeepS, sleep.LightS, sleep.REMS, sleep.AwakeS = n.DeepTime.pointer(), n.LightTime.pointer(), n.RemTime.nonZero().pointer(), n.AwakeTime.pointer()
	}
	addSleep(into, day, sleep, n.GmtSleepStartTimeInMillis, n.GmtSleepEndTimeInMillis)
}

func addSleep(into *fitness.Collector, day fitness.Date, sleep fitness.Sleep, start, end moment) {
	sleep.Start, sleep.End, sleep.Day = start.at.Unix(), end.at.Unix(), &day
	if sleep.AsleepS == nil || *sleep.AsleepS > float64(sleep.End-sleep.Start+sleepSlackS) || !into.Sleep(garminexport.Watch(), sleep) {
		into.Problemf("%s: a sleep's times do not fit its length", day)
	}
}

func (r *reader) sleepDay(ctx context.Context, day fitness.Date) (one sleepDay, err error) {
	err = r.object(ctx, "/wellness-service/wellness/dailySleepData/{name}?nonSleepBufferMinutes=60&date="+day.String(), "dailySleepDTO", &one)
	return one, err
}

// nights lists the stages too, so that those of a deleted night go with it.
func (r *reader) nights(ctx context.Context, window provider.Window) error {
	var list listing[nightRow]
	err := list.getRange(ctx, r, window, statDays, "/sleep-service/stats/sleep/daily/{from}/{to}", "individualStats")
	err = r.orDayByDay(err, window, []string{kindNight, kindStages}, func(day fitness.Date) error {
		one, err := r.sleepDay(ctx, day)
		list.rows = append(list.rows, nightRow{dated{moment{day.Time()}}, one.night()})
		return err
	})
	if err != nil {
		return err
	}
	if list.report(r, kindNight) {
		r.keepDays(window, kindNight, kindStages)
	}
	for _, one := range list.rows {
		if !one.Values.slept() {
			continue
		}
		r.sink.Keep(kindStages, one.day().String())
		if err := r.putVersion(ctx, kindNight, one.day(), one.Values.version(), func(into *fitness.Collector) { one.Values.add(into, one.day()) }); err != nil {
			return err
		}
	}
	return nil
}

// stages puts nothing for a night whose stages Garmin has forgotten, so that saved ones stay.
func (r *reader) stages(ctx context.Context, window provider.Window) error {
	for day := window.To; day >= window.From; day-- {
		one, err := r.sleepDay(ctx, day)
		if err == nil && one.night().slept() && len(one.SleepLevels) > 0 {
			err = r.putDay(ctx, kindStages, day, func(into *fitness.Collector) { one.addStages(into, day) })
		}
		if err == nil && len(one.DailySleepDTO.DailyNapDTOS) > 0 {
			err = r.putDay(ctx, kindNaps, day, func(into *fitness.Collector) { one.addNaps(into, day) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addStages cuts the stages to the night, whose start and end the athlete can edit.
func (s sleepDay) addStages(into *fitness.Collector, day fitness.Date) {
	n := s.night()
	for _, level := range s.SleepLevels {
		stage, known := stageOfLevel[level.ActivityLevel.value]
		span := fitness.Span{Start: level.StartGMT.at, End: level.EndGMT.at}.Clip(fitness.Span{Start: n.GmtSleepStartTimeInMillis.at, End: n.GmtSleepEndTimeInMillis.at})
		switch {
		case !level.StartGMT.given() || !level.EndGMT.given() || math.IsNaN(level.ActivityLevel.value):
			into.Problemf("%s: a stage of sleep cannot be read", day)
		case !known || !level.ActivityLevel.given || span.Duration() <= 0: // it could not be measured, or was cut off
		case !into.Stage(garminexport.Watch(), stage, span.Start.Unix(), span.End.Unix(), n.offset()):
			into.Problemf("%s: a stage of sleep lasts more than a day", day)
		}
	}
}

func (s sleepDay) addNaps(into *fitness.Collector, day fitness.Date) {
	for _, nap := range s.DailySleepDTO.DailyNapDTOS {
		start, end := nap.NapStartTimestampGMT, nap.NapEndTimestampGMT
		asleep := nap.NapTimeSec.nonZero().or(number{end.at.Sub(start.at).Seconds(), true})
		addSleep(into, day, fitness.Sleep{Nap: true, OffsetS: s.night().offset(), AsleepS: asleep.pointer()}, start, end)
	}
}
