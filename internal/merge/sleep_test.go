package merge_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/merge"
)

func (d delivery) stage(source fitness.Source, stage fitness.Stage, from, to float64) {
	d.took(d.Stage(source, stage, hour(from), hour(to), fitness.NoOffset))
}

// nightsOf writes each day as its offset from today, then the night in hours,
// its naps, and the sources that did not count.
func nightsOf(view merge.View, parts []fitness.Part) string {
	hours := func(name string, seconds *float64) string {
		if seconds == nil {
			return ""
		}
		return fmt.Sprintf(" %s%v", name, *seconds/3600)
	}
	name := func(s fitness.SaidSleep) string { return strings.Fields(s.Source)[0] }
	var lines []string
	for _, night := range view.Nights(parts, today-1, today+1) {
		line := fmt.Sprintf("%+d", night.Day-today)
		if s := night.Main; s != nil {
			line += " " + name(*s) + hours("", s.AsleepS) + hours("deep=", s.DeepS) + hours("awake=", s.AwakeS) + hours("bed=", s.InBedS)
		}
		for _, nap := range night.Naps {
			line += hours("nap=", nap.AsleepS)
		}
		for _, other := range night.Others {
			line += " (" + name(other) + ")"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, " | ")
}

func TestNights(t *testing.T) {
	const inBed, asleep, awake, light, deep = fitness.InBed, fitness.Asleep, fitness.Awake, fitness.Light, fitness.Deep
	twoWatches := func(d delivery) {
		d.stage(watch, light, -1, 5)
		d.stage(app, asleep, -1.5, 6.5)
		d.took(d.Sleep(garmin, fitness.Sleep{Start: hour(-1), End: hour(6), OffsetS: fitness.NoOffset, AsleepS: new(6.5 * 3600), DeepS: new(3600.0)}))
	}
	for _, c := range []struct {
		name, preferred string
		fill            func(delivery)
		want            string
	}{
		{"overlapping stages count once, and the phone knows the time in bed", "", func(d delivery) {
			d.stage(phone, inBed, -2, 6)
			d.stage(watch, asleep, -1, 5)
			d.stage(watch, light, -1, 5)
			d.stage(watch, light, 4, 5)
			d.stage(watch, deep, 1, 2)
			d.stage(watch, awake, 4.5, 5.5)
		}, "+0 Watch 6 deep=1 awake=0.5 bed=8 (Phone)"},
		{"one source counts", "", twoWatches, "+0 Garmin 6.5 deep=1 (Watch) (App)"},
		{"the pinned one among the staged", watch.Label(), twoWatches, "+0 Watch 6 deep=0 awake=0 (Garmin) (App)"},
		{"staged before pinned", app.Label(), twoWatches, "+0 Garmin 6.5 deep=1 (Watch) (App)"},
		{"a source's stages are no second account of its summary", "", func(d delivery) {
			d.stage(garmin, deep, -1, 6)
			d.took(d.Sleep(garmin, fitness.Sleep{Start: hour(-1), End: hour(6), OffsetS: fitness.NoOffset, AsleepS: new(6.5 * 3600), DeepS: new(3600.0)}))
		}, "+0 Garmin 6.5 deep=1"},
		{"a watch that ran flat", "", func(d delivery) {
			d.stage(watch, deep, -1, 0.5)
			d.stage(app, asleep, -1, 7)
		}, "+0 App 8 (Watch)"},
		{"time in bed is not sleep", "", func(d delivery) { d.stage(phone, inBed, -1, 7) }, "+0 Phone bed=8"},
		{"hours awake at night do not end it", "", func(d delivery) {
			d.stage(app, asleep, -3, -0.5)
			d.stage(app, asleep, 2.5, 7)
		}, "+0 App 7"},
		{"naps are apart, and count once", "", func(d delivery) {
			d.stage(phone, inBed, -1, 11)
			d.stage(watch, asleep, -1, 7)
			d.stage(watch, asleep, 9.5, 10)
			d.stage(watch, asleep, 14, 15)
			d.stage(app, asleep, 14, 15.25)
		}, "+0 Watch 8 bed=12 nap=0.5 nap=1 (Phone) (App)"},
		{"two sleeps that another source saw as one", "", func(d delivery) {
			d.stage(watch, light, -1, 5)
			d.stage(watch, light, 6.5, 10)
			d.stage(app, asleep, -1, 10)
		}, "+0 Watch 9.5 deep=0 awake=0 (App)"},
		{"a nap is no night", "", func(d delivery) { d.stage(watch, asleep, 14, 15) }, "+0 nap=1"},
		{"a shift worker's day sleep is one", "", func(d delivery) { d.stage(watch, asleep, 9, 16) }, "+0 Watch 7"},
		{"the day of waking is where it happened", "", func(d delivery) { d.took(d.Stage(watch, asleep, hour(14), hour(22), 9*3600)) }, "+1 Watch 8"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := nightsOf(merge.View{Zone: time.UTC, Preferred: c.preferred}, deliver(t, 0, c.fill)); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestALaterPushErasesNoSleep(t *testing.T) {
	summary := func(d delivery, from float64) {
		d.took(d.Sleep(minutely, fitness.Sleep{Start: hour(from), End: hour(30), OffsetS: fitness.NoOffset, AsleepS: new((30 - from) * 3600)}))
	}
	earlier := deliver(t, 0, func(d delivery) { d.stage(hourly, fitness.Light, 0, 6); summary(d, 24) })
	later := deliver(t, 1, func(d delivery) { d.stage(hourly, fitness.InBed, 0, 7); summary(d, 28) })
	if got := nightsOf(utc, append(earlier, later...)); got != "+0 Health 6 deep=0 awake=0 bed=7 | +1 Health 6" {
		t.Errorf("got %s", got)
	}
	if merge.Supersedes(later[0], earlier[0]) || merge.Supersedes(later[1], earlier[1]) {
		t.Error("the earlier push would be dropped")
	}
}
