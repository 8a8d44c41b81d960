package history

import (
	"context"
	"time"

	"github.com/musette/musette/internal/fitness"
)

// SleepPeriod is the sleep of a day, or the mean night of a longer period.
// Each figure is the mean over the nights that have it; nil when none has.
type SleepPeriod struct {
	// Start is the period's first day, which may lie before the range.
	Start fitness.Date
	// Nights counts the days with a night, as against only naps.
	Nights                                       int
	AsleepS, DeepS, LightS, REMS, AwakeS, InBedS *float64
	Score                                        *float64
	// NapS is the time napped per day with any sleep; nil without naps.
	NapS *float64
	// BedS and WakeS are clock times, as seconds after the midnight that starts
	// the day of waking: -1800 is 23:30 the evening before.
	BedS, WakeS *float64
	// Bed and Wake are the instants of the period's last night, where it happened.
	Bed, Wake time.Time
	// Sources are those that counted, the most frequent first.
	Sources []string
}

// Sleep gives the periods of a range that have sleep, in order. A night
// belongs to the day of waking.
func (s *Service) Sleep(ctx context.Context, viewer Viewer, r Range) ([]SleepPeriod, error) {
	nights, err := s.db.Nights(ctx, viewer.User, r.From, r.To)
	var periods []SleepPeriod
	for err == nil && len(nights) > 0 {
		start, n := r.Interval.Start(nights[0].Day), 1
		for n < len(nights) && r.Interval.Start(nights[n].Day) == start {
			n++
		}
		periods, nights = append(periods, meanNight(start, nights[:n], viewer.Zone)), nights[n:]
	}
	return periods, err
}

func meanNight(start fitness.Date, nights []fitness.Night, zone *time.Location) SleepPeriod {
	period, sources := SleepPeriod{Start: start}, map[string]int{}
	var asleep, deep, light, rem, awake, inBed, score, naps, bed, wake mean
	for _, night := range nights {
		for _, nap := range night.Naps {
			naps.add(nap.AsleepS)
			if night.Main == nil {
				sources[nap.Source]++
			}
		}
		main := night.Main
		if main == nil {
			continue
		}
		period.Nights++
		sources[main.Source]++
		period.Bed, period.Wake = main.Times(zone)
		bed.add(clock(period.Bed, night.Day))
		wake.add(clock(period.Wake, night.Day))
		asleep.add(main.AsleepS)
		deep.add(main.DeepS)
		light.add(main.LightS)
		rem.add(main.REMS)
		awake.add(main.AwakeS)
		inBed.add(main.InBedS)
		score.add(main.Score)
	}
	period.AsleepS, period.DeepS, period.LightS, period.REMS = asleep.value(), deep.value(), light.value(), rem.value()
	period.AwakeS, period.InBedS, period.Score = awake.value(), inBed.value(), score.value()
	period.BedS, period.WakeS, period.Sources = bed.value(), wake.value(), mostFirst(sources)
	if naps.count > 0 {
		period.NapS = new(naps.sum / float64(len(nights)))
	}
	return period
}

// clock is what the clock read at t, counted from the start of a day.
func clock(t time.Time, day fitness.Date) *float64 {
	_, offset := t.Zone()
	return new(float64(t.Unix() + int64(offset) - day.Time().Unix()))
}
