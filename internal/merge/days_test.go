package merge_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/merge"
)

var (
	today    = fitness.DateOf(morning)
	watch    = fitness.Source{Provider: fitness.ProviderApple, Name: "Watch", Wear: fitness.OnWrist}
	phone    = fitness.Source{Provider: fitness.ProviderApple, Name: "Phone", Wear: fitness.InPocket}
	app      = fitness.Source{Provider: fitness.ProviderApple, Name: "App", Wear: fitness.Elsewhere}
	garmin   = fitness.Source{Provider: fitness.ProviderGarmin, Wear: fitness.OnWrist}
	hourly   = fitness.Source{Provider: fitness.ProviderAutoExport, ID: "hour", Wear: fitness.OnWrist}
	minutely = fitness.Source{Provider: fitness.ProviderAutoExport, ID: "minute", Wear: fitness.InPocket}
	scale    = fitness.Source{Provider: fitness.ProviderWithings, Wear: fitness.Elsewhere}
)

// hour is a Unix second, in hours after today's midnight in UTC.
func hour(h float64) int64 { return today.Time().Unix() + int64(math.Round(h*3600)) }

// delivery is a file that sources made at a time, in days after today.
type delivery struct {
	*fitness.Collector
	t *testing.T
}

func deliver(t *testing.T, asOf int, fill func(delivery)) (parts []fitness.Part) {
	c := fitness.NewCollector(morning.AddDate(1, 0, 0), func(more []fitness.Part) error { parts = append(parts, more...); return nil })
	c.AsOf = morning.AddDate(0, 0, asOf)
	if fill(delivery{c, t}); c.Flush() != nil {
		t.Fatal(c.Err())
	}
	return parts
}

func (d delivery) took(ok bool) {
	if d.t.Helper(); !ok {
		d.t.Fatal("the collector refused a record")
	}
}

func (d delivery) add(source fitness.Source, metric fitness.Metric, value, from, to float64) {
	d.took(d.Stream(source, metric).Add(fitness.Reading{Start: hour(from), End: hour(to), Value: value, OffsetS: fitness.NoOffset}))
}

// daysOf writes each day as its offset from today, its value, and what each
// source said, with a star and the share that counted.
func daysOf(view merge.View, metric fitness.Metric, parts []fitness.Part) string {
	info, _ := metric.Info()
	var lines []string
	for _, day := range view.Days(info, parts, today-1, today+3) {
		line := fmt.Sprintf("%+d %v:", day.Day-today, day.Value)
		for _, said := range day.Said {
			if line += fmt.Sprintf(" %s=%v", strings.Fields(said.Source)[0], said.Value); said.Counted {
				line += "*"
			}
			if said.Counted && info.Rule == fitness.Amount && said.Share != said.Value {
				line += fmt.Sprint(said.Share)
			}
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, " | ")
}

func TestDays(t *testing.T) {
	const steps, weight, pressure = fitness.Steps, fitness.Weight, fitness.Systolic
	threeCounters := func(d delivery) {
		d.add(watch, steps, 4000, 8, 12)
		d.add(phone, steps, 3000, 10, 16)
		d.took(d.Daily(garmin, steps, today, 5500))
	}
	twoScales := func(d delivery) {
		d.add(scale, weight, 75.5, 19, 19)
		d.add(scale, weight, 74.84, 7, 7)
		d.add(app, weight, 74.8, 7.01, 7.01)
		d.add(garmin, weight, 76, 8, 8)
	}
	for _, c := range []struct {
		name      string
		metric    fitness.Metric
		preferred fitness.Source
		fill      func(delivery)
		want      string
	}{
		{"the watch wins its time, the phone fills pro rata, the largest provider counts", steps, fitness.Source{}, threeCounters,
			"+0 6000: Watch=4000* Phone=3000*2000 Garmin=5500"},
		{"a pinned provider counts though it is smaller", steps, garmin, threeCounters, "+0 5500: Garmin=5500* Watch=4000 Phone=3000"},
		{"a pinned device wins its time", steps, phone, threeCounters, "+0 5000: Phone=3000* Watch=4000*2000 Garmin=5500"},
		{"a reading sent twice counts once, and another of that time counts too", "intake_kcal", fitness.Source{}, func(d delivery) {
			d.add(app, "intake_kcal", 300, 12, 12)
			d.add(app, "intake_kcal", 300, 12, 12)
			d.add(app, "intake_kcal", 200, 12, 12)
		}, "+0 500: App=500*"},
		{"an amount is shared at midnight", steps, fitness.Source{}, func(d delivery) { d.add(phone, steps, 6000, 12, 72) },
			"+0 1200: Phone=1200* | +1 2400: Phone=2400* | +2 2400: Phone=2400*"},
		{"an app's total for the day fills nothing", steps, fitness.Source{}, func(d delivery) {
			d.add(phone, steps, 11500, 8, 10)
			d.add(app, steps, 12000, 0, 24)
		}, "+0 12000: App=12000* Phone=11500"},
		{"a provider's own daily value wins over its readings", steps, fitness.Source{}, func(d delivery) {
			d.add(watch, steps, 1000, 23, 24)
			d.took(d.Daily(app, steps, today, 200))
		}, "+0 200: App=200* Watch=1000"},
		{"a finer push outgrows a coarser one", steps, fitness.Source{}, func(d delivery) {
			d.add(hourly, steps, 150, 8, 9)
			d.add(minutely, steps, 6150, 8.5, 8.75)
		}, "+0 6150: Health=6150* Health=150"},
		{"a workout's many readings do not outweigh the day", fitness.HeartRateAll, fitness.Source{}, func(d delivery) {
			d.add(watch, fitness.HeartRateAll, 60, 1, 1)
			for s := range 50 {
				d.add(watch, fitness.HeartRateAll, 150, 8+float64(s)/3600, 8+float64(s)/3600)
			}
		}, "+0 105: Watch=105*"},
		{"a glimpse of the day does not count", fitness.HeartRateAll, fitness.Source{}, func(d delivery) {
			d.add(watch, fitness.HeartRateAll, 50, 1, 1)
			for h := range 24 {
				d.add(hourly, fitness.HeartRateAll, 78, float64(h), float64(h))
			}
		}, "+0 78: Health=78* Watch=50"},
		{"a pushed hour repeats its measurements", pressure, fitness.Source{}, func(d delivery) {
			d.add(app, pressure, 160, 7.4, 7.4)
			d.add(app, pressure, 120, 7.5, 7.5)
			d.add(fitness.Source{Provider: fitness.ProviderAutoExport, Wear: fitness.Elsewhere}, pressure, 141, 7, 7)
		}, "+0 140: App=140* Health=141"},
		{"a level is one source's mean", fitness.RestingHR, fitness.Source{}, func(d delivery) {
			d.add(app, fitness.RestingHR, 70, 8, 8)
			d.add(watch, fitness.RestingHR, 50, -0.1, 9)
			d.add(watch, fitness.RestingHR, 52, 20, 20)
		}, "+0 51: Watch=51* App=70"},
		{"the first weigh-in, from its own source", weight, fitness.Source{}, twoScales, "+0 74.84: Withings=74.84* Garmin=76 App=74.8"},
		{"a pinned scale's first weigh-in", weight, garmin, twoScales, "+0 76: Garmin=76* Withings=74.84 App=74.8"},
		{"a relayed measurement counts once", pressure, fitness.Source{}, func(d delivery) {
			d.add(scale, pressure, 120, 7, 7)
			d.add(app, pressure, 120, 7.01, 7.01)
			d.add(scale, pressure, 140, 19, 19)
		}, "+0 130: Withings=130* App=120"},
	} {
		t.Run(c.name, func(t *testing.T) {
			view := merge.View{Zone: time.UTC}
			if c.preferred.Provider != "" {
				view.Preferred = c.preferred.Label()
			}
			if got := daysOf(view, c.metric, deliver(t, 0, c.fill)); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestALaterDeliveryCorrectsAndRecutsAnEarlierOne(t *testing.T) {
	// A full export also takes back what it no longer has.
	for source, want := range map[fitness.Source]string{scale: "+0 360: Withings=360*", watch: "+0 310: Watch=310*"} {
		earlier := deliver(t, 0, func(d delivery) {
			d.add(source, fitness.Steps, 100, 8, 9)
			d.add(source, fitness.Steps, 200, 9, 10)
			d.add(source, fitness.Steps, 50, 15, 16)
			d.took(d.Daily(garmin, fitness.Steps, today+1, 9000))
		})
		later := deliver(t, 30, func(d delivery) {
			d.add(source, fitness.Steps, 310, 8, 10)
			d.took(d.Daily(garmin, fitness.Steps, today+1, 8000))
		})
		if got := daysOf(utc, fitness.Steps, slices.Concat(later, earlier)); got != want+" | +1 8000: Garmin=8000*" {
			t.Errorf("got %s", got)
		}
		if merge.Supersedes(later[0], earlier[0]) || !merge.Supersedes(later[1], earlier[1]) || merge.Supersedes(earlier[1], later[1]) {
			t.Error("only the daily value is wholly corrected")
		}
	}
}

func TestAPushWinsTheIdleMinutesInItsSpan(t *testing.T) {
	const minute = 1.0 / 60
	earlier := deliver(t, 0, func(d delivery) { d.add(minutely, fitness.Steps, 300, 9, 9+minute) })
	later := deliver(t, 1, func(d delivery) {
		d.add(minutely, fitness.Steps, 300, 9-minute/2, 9+minute/2)
		d.add(minutely, fitness.Steps, 10, 10, 10+minute)
	})
	if got := daysOf(utc, fitness.Steps, slices.Concat(earlier, later)); got != "+0 310: Health=310*" || !merge.Supersedes(later[0], earlier[0]) {
		t.Errorf("got %s", got)
	}
}

func TestADayIsLocal(t *testing.T) {
	zone, _ := time.LoadLocation("America/Los_Angeles")
	parts := deliver(t, 0, func(d delivery) {
		d.add(watch, fitness.Steps, 100, 3, 4)
		d.took(d.Stream(watch, fitness.Steps).Add(fitness.Reading{Start: hour(16), End: hour(17), Value: 7, OffsetS: 9 * 3600}))
		d.took(d.Daily(garmin, fitness.Steps, today, 500))
	})
	if got := daysOf(merge.View{Zone: zone}, fitness.Steps, parts); got != "-1 100: Watch=100* | +0 500: Garmin=500* | +1 7: Watch=7*" {
		t.Errorf("got %s", got)
	}
}

// The interval arithmetic against the plainest way to say the rule: each
// minute goes to the best source that covers it.
func TestAmountsAgreeWithCountingMinutes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	info, _ := fitness.Steps.Info()
	for round := range 200 {
		perMinute := map[int]float64{}
		parts := deliver(t, 0, func(d delivery) {
			for _, source := range []fitness.Source{app, phone, watch} {
				for from := random.IntN(600); from < 2*1440; from += random.IntN(300) {
					to, rate := from+1+random.IntN(400), float64(random.IntN(100))
					d.add(source, fitness.Steps, rate*float64(to-from), float64(from)/60, float64(to)/60)
					for ; from < to; from++ {
						perMinute[from] = rate
					}
				}
			}
		})
		want := map[fitness.Date]float64{}
		for minute, rate := range perMinute {
			want[today+fitness.Date(minute/1440)] += rate
		}
		got := map[fitness.Date]float64{}
		for _, day := range utc.Days(info, parts, today-1, today+3) {
			got[day.Day] = day.Value
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("round %d:\n%s", round, diff)
		}
	}
}
