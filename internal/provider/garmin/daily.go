package garmin

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/garminexport"
	"github.com/musette/musette/internal/provider"
)

// dated is the start of most rows.
type dated struct{ CalendarDate moment }

func (d dated) identified() bool { return d.CalendarDate.given() }

func (d dated) day() fitness.Date { return d.CalendarDate.day() }

// figures are values of metrics, in their units.
type figures map[fitness.Metric]number

// table collects the figures that are given, by day.
type table map[fitness.Date]figures

func (t table) add(day fitness.Date, more figures) {
	for metric, figure := range more {
		if figure.given && t[day] == nil {
			t[day] = figures{}
		}
		if figure.given {
			t[day][metric] = figure
		}
	}
}

func (r *reader) putDay(ctx context.Context, kind string, day fitness.Date, health func(*fitness.Collector)) error {
	return r.putVersion(ctx, kind, day, "", health)
}

func (r *reader) putVersion(ctx context.Context, kind string, day fitness.Date, version string, health func(*fitness.Collector)) error {
	return r.sink.Put(ctx, provider.Item{Kind: kind, ID: day.String(), Day: day, Version: version, Health: health})
}

func outOfRange(into *fitness.Collector, day fitness.Date, metric fitness.Metric) {
	into.Problemf("%s: %s is out of range", day, metric)
}

// putTable puts an item for each day that has a figure. Steps are its version.
func (r *reader) putTable(ctx context.Context, kind string, days table) error {
	for _, day := range slices.Sorted(maps.Keys(days)) {
		err := r.putVersion(ctx, kind, day, fmt.Sprint(days[day][fitness.Steps].value), func(into *fitness.Collector) {
			for _, metric := range slices.Sorted(maps.Keys(days[day])) {
				if !into.Daily(garminexport.Watch(), metric, day, days[day][metric].value) {
					outOfRange(into, day, metric)
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// dayRow is a row that has figures of one day.
type dayRow interface {
	row
	day() fitness.Date
	figures() figures
}

// putRows puts the figures of a window's rows. The day of a row that was skipped
// is not known, so then no day counts as deleted.
func putRows[T dayRow](ctx context.Context, r *reader, kind string, window provider.Window, list listing[T]) error {
	if list.report(r, kind) {
		r.keepDays(window, kind)
	}
	days := table{}
	for _, one := range list.rows {
		days.add(one.day(), one.figures())
	}
	return r.putTable(ctx, kind, days)
}

// readRange reads figures that have no other way in, and goes without them if Garmin refuses.
func readRange[T dayRow](ctx context.Context, r *reader, kind string, window provider.Window, days int, path string, keys ...string) error {
	var list listing[T]
	if err := list.getRange(ctx, r, window, days, path, keys...); refusedWith(err) != 0 {
		r.goWithout(window, kind)
	} else if err != nil {
		return err
	}
	return putRows(ctx, r, kind, window, list)
}

type hrvRow struct {
	dated
	LastNightAvg number
}

func (h hrvRow) figures() figures { return figures{fitness.HRVRMSSD: h.LastNightAvg.nonZero()} }

func (r *reader) hrv(ctx context.Context, window provider.Window) error {
	return readRange[hrvRow](ctx, r, kindHRV, window, yearDays, "/hrv-service/hrv/daily/{from}/{to}", "hrvSummaries")
}

type stressRow struct {
	dated
	Values struct{ OverallStressLevel number }
}

func (s stressRow) figures() figures {
	return figures{"stress_score": s.Values.OverallStressLevel.nonZero()}
}

func (r *reader) stress(ctx context.Context, window provider.Window) error {
	return readRange[stressRow](ctx, r, kindStress, window, statDays, "/usersummary-service/stats/stress/daily/{from}/{to}")
}

type batteryRow struct {
	dated
	Values struct{ HighBodyBattery, LowBodyBattery number }
}

func (b batteryRow) figures() figures {
	return figures{"body_battery_high": b.Values.HighBodyBattery.nonZero(), "body_battery_low": b.Values.LowBodyBattery.nonZero()}
}

func (r *reader) bodyBattery(ctx context.Context, window provider.Window) error {
	return readRange[batteryRow](ctx, r, kindBattery, window, statDays, "/usersummary-service/stats/bodybattery/daily/{from}/{to}")
}

// vo2MaxRow has the estimates of one day. Generic is that of running.
type vo2MaxRow struct {
	Generic, Cycling estimate
	UserID           identifier
}

type estimate struct {
	dated
	Vo2MaxPreciseValue, Vo2MaxValue number
}

func (e estimate) value() number {
	if !e.identified() {
		return number{}
	}
	return e.Vo2MaxPreciseValue.nonZero().or(e.Vo2MaxValue.nonZero())
}

// identified holds for a row that has only the acclimation to heat, too.
func (v vo2MaxRow) identified() bool {
	return v.Generic.identified() || v.Cycling.identified() || v.UserID != ""
}

func (v vo2MaxRow) day() fitness.Date {
	if v.Generic.identified() {
		return v.Generic.day()
	}
	return v.Cycling.day()
}

func (v vo2MaxRow) figures() figures {
	all := figures{"vo2max_ml_kg_min": v.Generic.value()}
	if v.Cycling.day() == v.day() { // else it repeats an earlier day's
		all["vo2max_cycling_ml_kg_min"] = v.Cycling.value()
	}
	return all
}

func (r *reader) vo2Max(ctx context.Context, window provider.Window) error {
	return readRange[vo2MaxRow](ctx, r, kindVO2Max, window, yearDays, "/metrics-service/metrics/maxmet/daily/{from}/{to}")
}
