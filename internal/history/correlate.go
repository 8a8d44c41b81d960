package history

import (
	"context"
	"maps"
	"slices"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
)

// Daily is a value for each day that has one.
type Daily map[fitness.Date]float64

func (d Daily) inOrder() []fitness.DayValue {
	values := make([]fitness.DayValue, 0, len(d))
	for _, day := range slices.Sorted(maps.Keys(d)) {
		values = append(values, fitness.DayValue{Day: day, Value: d[day]})
	}
	return values
}

// TrainingSeries names the daily values that come from activities.
func TrainingSeries() []string {
	return []string{"load", "training_min", "training_end_hour", "ctl", "atl", "tsb"}
}

// SleepSeries names the daily values of the night that ends on a day.
func SleepSeries() []string {
	return []string{"asleep_min", "deep_min", "light_min", "rem_min", "awake_min", "sleep_score", "bed_hour", "wake_hour"}
}

// IsSeries reports whether a name is one of those, or a metric.
func IsSeries(name string) bool {
	_, isMetric := fitness.Metric(name).Info()
	return isMetric || slices.Contains(TrainingSeries(), name) || slices.Contains(SleepSeries(), name)
}

// Overnight reports whether a series is measured in the night that ends on its day.
func Overnight(name string) bool {
	return slices.Contains(SleepSeries(), name) || slices.Contains([]fitness.Metric{
		fitness.HRVRMSSD, fitness.HRVSDNN, fitness.RestingHR, "sleeping_hr_bpm", "wrist_temperature_c", vendorReadiness,
	}, fitness.Metric(name))
}

// Daytime reports whether a series is about what was done while awake.
func Daytime(name string) bool {
	info, _ := fitness.Metric(name).Info()
	return info.Rule == fitness.Amount || name == "stress_score" || slices.Contains(TrainingSeries(), name)
}

// Pairs matches each day of x in a range with the day of y that is lag days later.
func (s *Service) Pairs(ctx context.Context, viewer Viewer, x, y string, r Range, lag fitness.Date) ([]analysis.Pair, error) {
	xs, err := s.series(ctx, viewer, x, Range{r.From, r.To, fitness.Daily})
	if err != nil {
		return nil, err
	}
	ys, err := s.series(ctx, viewer, y, Range{r.From + lag, r.To + lag, fitness.Daily})
	var pairs []analysis.Pair
	for _, v := range xs.inOrder() {
		if other, found := ys[v.Day+lag]; found && v.Day >= r.From && v.Day <= r.To {
			pairs = append(pairs, analysis.Pair{Day: v.Day, X: v.Value, Y: other})
		}
	}
	return pairs, err
}

func (s *Service) series(ctx context.Context, viewer Viewer, name string, r Range) (Daily, error) {
	if Daytime(name) { // today's is not complete
		r.To = min(r.To, s.Today(viewer)-1)
	}
	switch {
	case name == "training_end_hour":
		return s.trainingEnds(ctx, viewer, r)
	case slices.Contains(TrainingSeries(), name):
		return s.trainingSeries(ctx, viewer, name, r)
	case slices.Contains(SleepSeries(), name):
		return s.sleepSeries(ctx, viewer, name, r)
	}
	values, err := s.db.MetricValues(ctx, viewer.User, fitness.Metric(name), r.From, r.To)
	daily := Daily{}
	for _, v := range values {
		daily[v.Day] = v.Value
	}
	return daily, err
}

// trainingEnds gives the hour at which each day's last session ended. One that
// ends before 04:00 belongs to the evening before, as 24 and more.
func (s *Service) trainingEnds(ctx context.Context, viewer Viewer, r Range) (Daily, error) {
	const nightEndsS, dayS, leastS = 4 * 3600, 24 * 3600, 10 * 60
	sessions, err := s.db.Sessions(ctx, viewer.User, r.From-1, r.To+1, "", false)
	daily := Daily{}
	for _, a := range sessions {
		if a.Score.Seconds < leastS || a.Score.TimerDoubtful {
			continue
		}
		end := a.EndS + int64(a.OffsetS)
		day := fitness.Date((end - nightEndsS) / dayS)
		daily[day] = max(daily[day], float64(end-int64(day)*dayS)/3600)
	}
	return daily, err
}

// trainingSeries counts a day without an activity as 0 only where that is known.
func (s *Service) trainingSeries(ctx context.Context, viewer Viewer, name string, r Range) (Daily, error) {
	load, err := s.TrainingLoad(ctx, viewer, r, "")
	if err != nil || load.Now == nil {
		return nil, err
	}
	known, daily := load.Freshness.completeTo(r.To), Daily{}
	for _, period := range load.Periods {
		switch day, form := period.Start, period.End; {
		case day > known:
		case name == "load":
			daily[day] = form.Load
		case name == "training_min":
			daily[day] = 0
		case form.Settled:
			daily[day] = map[string]float64{"ctl": form.CTL, "atl": form.ATL, "tsb": form.TSB}[name]
		}
	}
	if name != "training_min" {
		return daily, nil
	}
	sessions, err := s.db.Sessions(ctx, viewer.User, r.From, known, "", false)
	for _, a := range sessions {
		daily[a.Day] += a.Score.Seconds / 60
	}
	return daily, err
}

func (s *Service) sleepSeries(ctx context.Context, viewer Viewer, name string, r Range) (Daily, error) {
	nights, err := s.Sleep(ctx, viewer, r)
	daily := Daily{}
	for _, n := range nights {
		value, per, plus := n.AsleepS, 60.0, 0.0
		switch name {
		case "deep_min":
			value = n.DeepS
		case "light_min":
			value = n.LightS
		case "rem_min":
			value = n.REMS
		case "awake_min":
			value = n.AwakeS
		case "sleep_score":
			value, per = n.Score, 1
		case "bed_hour": // 23.5 is half past eleven, and 24.5 half past midnight
			value, per, plus = n.BedS, 3600, 24
		case "wake_hour":
			value, per = n.WakeS, 3600
		}
		if value != nil {
			daily[n.Start] = *value/per + plus
		}
	}
	return daily, err
}
