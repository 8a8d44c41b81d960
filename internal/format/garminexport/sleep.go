package garminexport

import (
	"cmp"
	"errors"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

// stageSlackS is how far rounding may take the stages from the length of their night.
const stageSlackS = 600

// night is a record of *_sleepData.json.
type night struct {
	CalendarDate                                 moment
	SleepStartTimestampGMT, SleepEndTimestampGMT moment
	SleepWindowConfirmationType                  word

	DeepSleepSeconds, LightSleepSeconds, RemSleepSeconds     number
	AwakeSleepSeconds, UnmeasurableSeconds, SleepTimeSeconds number

	SleepScores struct {
		OverallScore number
		Overall      struct{ Value number }
	}
	NapList []nap
}

type nap struct {
	CalendarDate                             moment
	NapStartTimestampGMT, NapEndTimestampGMT moment
	NapTimeSec                               number
}

func (f *file) readSleep(text string) {
	each(f, elements(text), func(n night) error {
		err := f.addNight(n)
		for _, nap := range n.NapList {
			err = cmp.Or(err, f.addNap(nap))
		}
		return err
	})
}

func (f *file) addNight(n night) error {
	start, end := n.SleepStartTimestampGMT, n.SleepEndTimestampGMT
	window := end.at.Sub(start.at).Seconds()
	confirmation := strings.ToUpper(string(n.SleepWindowConfirmationType))
	staged := n.DeepSleepSeconds.value + n.LightSleepSeconds.value + n.RemSleepSeconds.value
	sleep := fitness.Sleep{Score: n.SleepScores.OverallScore.or(n.SleepScores.Overall.Value).nonZero().pointer()}
	unexplained := window - staged - n.AwakeSleepSeconds.value - n.UnmeasurableSeconds.value
	switch {
	case staged > 0 && unexplained > stageSlackS && (!n.DeepSleepSeconds.given || !n.LightSleepSeconds.given):
		return errors.New("the sleep lacks one of its stages, and would look short")
	case staged > 0:
		// A watch that cannot tell REM writes 0 for it.
		sleep.AsleepS, sleep.REMS = &staged, n.RemSleepSeconds.nonZero().pointer()
		sleep.DeepS, sleep.LightS, sleep.AwakeS = n.DeepSleepSeconds.pointer(), n.LightSleepSeconds.pointer(), n.AwakeSleepSeconds.pointer()
	case !start.given() && !end.given(), confirmation == "UNCONFIRMED", confirmation == "OFF_WRIST":
		return nil // a placeholder for a night without the watch
	case n.SleepTimeSeconds.value > 0:
		sleep.AsleepS, sleep.AwakeS = n.SleepTimeSeconds.pointer(), n.AwakeSleepSeconds.nonZero().pointer()
	case strings.Contains(confirmation, "CONFIRMED"), strings.Contains(confirmation, "MANUAL"):
		if unexplained <= 0 && window >= 0 {
			return nil
		}
		sleep.AsleepS, sleep.AwakeS = &unexplained, n.AwakeSleepSeconds.nonZero().pointer()
	default:
		sleep.InBedS = &window
	}
	return f.addSleep("sleep", sleep, start, end, n.CalendarDate)
}

func (f *file) addNap(n nap) error {
	start, end := n.NapStartTimestampGMT, n.NapEndTimestampGMT
	asleep := cmp.Or(n.NapTimeSec.value, end.at.Sub(start.at).Seconds())
	return f.addSleep("nap", fitness.Sleep{Nap: true, AsleepS: &asleep}, start, end, n.CalendarDate)
}

// addSleep adds a "sleep" or a "nap". The file has no local times, but names the day.
func (f *file) addSleep(what string, sleep fitness.Sleep, start, end, date moment) error {
	sleep.Start, sleep.End, sleep.OffsetS = start.at.Unix(), end.at.Unix(), fitness.NoOffset
	if date.given() {
		sleep.Day = new(date.day())
	}
	switch {
	case !start.given():
		return missing(what + "StartTimestampGMT")
	case !end.given():
		return missing(what + "EndTimestampGMT")
	case sleep.End <= sleep.Start:
		return errors.New("the " + what + " does not end after it starts")
	case sleep.AsleepS != nil && *sleep.AsleepS > float64(sleep.End-sleep.Start+stageSlackS):
		return errors.New("the " + what + " has more time asleep than it lasts")
	case !f.into.Sleep(Watch(), sleep):
		return errors.New("the " + what + " lasts more than a day")
	}
	return nil
}
