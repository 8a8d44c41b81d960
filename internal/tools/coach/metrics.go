package coach

import (
	"cmp"
	"context"
	"slices"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/tools"
	"github.com/musette/musette/internal/workout"
)

type metricsInput struct {
	Kind    string        `json:"kind" enum:"fitness,intensity,daily,readiness,personal_records,sport_history" jsonschema:"What to look up."`
	Days    int           `json:"days,omitempty" min:"1" jsonschema:"For fitness, intensity and sport_history: up to 365. Default 30."`
	ForDate *fitness.Date `json:"for_date,omitempty" jsonschema:"The day, or the last of the days. Default today."`
	Sport   string        `json:"sport,omitempty" jsonschema:"One sport. Default all."`
}

// metricsReply has the one field of the kind asked for.
type metricsReply struct {
	From      *fitness.Date                 `json:"from,omitempty"`
	To        fitness.Date                  `json:"to"`
	Fitness   *fitnessTrend                 `json:"fitness,omitempty"`
	Intensity *coach.IntensityMix           `json:"intensity,omitempty"`
	Daily     map[fitness.Metric]float64    `json:"daily,omitzero"`
	Readiness *dayReadiness                 `json:"readiness,omitempty"`
	Records   map[fitness.Sport]sportRecord `json:"personal_records,omitzero"`
	History   *sportHistory                 `json:"sport_history,omitempty"`
}

func (t toolset) queryMetrics(ctx context.Context, call tools.Call, in metricsInput) (r metricsReply, err error) {
	st, sport := t.coach.Study(ctx, actor(call)), fitness.Sport("")
	r.To = *cmp.Or(in.ForDate, &st.Today)
	if in.Sport != "" {
		sport = workout.KindOf(in.Sport).Sport
	}
	switch {
	case in.Days > coach.MaxReportDays:
		return r, fitness.FieldErrorf("days", "days must be from 1 to %d.", coach.MaxReportDays)
	case r.To > st.Today:
		return r, fitness.FieldErrorf("for_date", "%s has not come yet: today is %s.", r.To, st.Today)
	case sport == fitness.Other:
		return r, fitness.FieldErrorf("sport", "sport must name one sport, such as running or cycling.")
	}
	days := history.Range{From: r.To - fitness.Date(cmp.Or(in.Days, history.DefaultDays)) + 1, To: r.To, Interval: fitness.Daily}
	switch in.Kind {
	case "fitness":
		r.From = &days.From
		r.Fitness, err = fitnessOf(ctx, st, days, sport)
	case "intensity":
		r.From, r.Intensity = &days.From, &coach.IntensityMix{}
		*r.Intensity, err = st.Intensity(days, sport)
	case "sport_history":
		r.From = &days.From
		r.History, err = sportHistoryOf(ctx, st, days, sport)
	case "readiness":
		r.Readiness, err = readinessOn(ctx, st, r.To)
	case "personal_records":
		r.Records, err = recordsUpTo(ctx, st, r.To, sport)
	default:
		var means map[fitness.Metric]meanOfDays
		means, err = meansOf(ctx, st, history.Range{From: r.To, To: r.To, Interval: fitness.Daily})
		r.Daily = map[fitness.Metric]float64{}
		for metric, day := range means {
			r.Daily[metric] = day.Mean
		}
	}
	return r, err
}

type fitnessTrend struct {
	Now      *coach.FormFigures                   `json:"now"`
	Sports   map[fitness.Sport]*coach.FormFigures `json:"by_sport,omitempty"`
	Interval fitness.Interval                     `json:"interval"`
	Trend    tools.Table                          `json:"trend"`
}

func fitnessOf(ctx context.Context, st *coach.Study, r history.Range, sport fitness.Sport) (*fitnessTrend, error) {
	const mostDailyRows = 60
	if r.To-r.From >= mostDailyRows {
		r.Interval = fitness.Weekly
	}
	load, err := st.History.TrainingLoad(ctx, st.Who.Viewer, r, sport)
	type period = history.LoadPeriod
	return &fitnessTrend{coach.FiguresOf(load.Now), coach.SportFigures(load), r.Interval, tools.NewTable(load.Periods,
		columnOf("date", func(p period) tools.Cell { return p.Start }), columnOf("load", func(p period) tools.Cell { return fitness.Round(p.Load, 0) }),
		columnOf("ctl", func(p period) tools.Cell { return fitness.Round(p.End.CTL, 1) }), columnOf("atl", func(p period) tools.Cell { return fitness.Round(p.End.ATL, 1) }),
		columnOf("tsb", func(p period) tools.Cell { return fitness.Round(p.End.TSB, 1) }), columnOf("acwr", func(p period) tools.Cell { return tools.Number(p.End.ACWR, 2) }),
	)}, err
}

// meansOf gives the mean day of sleep, and of each metric that bears on recovery.
func meansOf(ctx context.Context, st *coach.Study, r history.Range) (map[fitness.Metric]meanOfDays, error) {
	wanted := []fitness.Metric{
		fitness.RestingHR, fitness.HRVRMSSD, fitness.HRVSDNN, fitness.Steps, fitness.ActiveEnergy, fitness.Weight,
		"stress_score", "body_battery_high", "body_battery_low", "readiness_score",
	}
	metrics := slices.DeleteFunc(fitness.Metrics(), func(info fitness.MetricInfo) bool { return !slices.Contains(wanted, info.Metric) })
	trends, trendsErr := st.History.Trends(ctx, st.Who.Viewer, metrics, r)
	nights, err := st.History.Sleep(ctx, st.Who.Viewer, r)
	sleep := history.Trend{MetricInfo: fitness.MetricInfo{Metric: "asleep_min"}}
	for _, night := range nights {
		if night.AsleepS != nil {
			sleep.Points = append(sleep.Points, history.Point{Value: *night.AsleepS / 60})
		}
	}
	means := map[fitness.Metric]meanOfDays{}
	for _, trend := range append(trends, sleep) {
		sum := 0.0
		for i, point := range trend.Points {
			sum += point.Value
			means[trend.Metric] = meanOfDays{fitness.Round(sum/float64(i+1), trend.Decimals), i + 1}
		}
	}
	return means, cmp.Or(trendsErr, err)
}

type dayReadiness struct {
	coach.ReadinessBrief
	Signals     map[fitness.Metric]daySignal `json:"signals"`
	VendorScore *float64                     `json:"vendor_readiness,omitempty"`
}

type daySignal struct {
	Value    *float64       `json:"value"`
	Baseline *float64       `json:"baseline"`
	Status   analysis.Level `json:"status"`
}

func readinessOn(ctx context.Context, st *coach.Study, day fitness.Date) (*dayReadiness, error) {
	r, err := st.History.Readiness(ctx, st.Who.Viewer, day)
	reply := &dayReadiness{ReadinessBrief: coach.ReadinessBrief{Advice: r.Advice, Warnings: r.Warnings}, Signals: map[fitness.Metric]daySignal{}}
	for metric, s := range map[fitness.Metric]analysis.Signal{"asleep_min": r.Sleep, fitness.RestingHR: r.RestingHR, cmp.Or(r.HRVMetric, fitness.HRVRMSSD): r.HRV} {
		reply.Signals[metric] = daySignal{tools.Round(s.Day.Value, 0), tools.Round(s.Baseline, 0), s.Day.Level}
	}
	if r.VendorScore != nil {
		reply.VendorScore = tools.Round(&r.VendorScore.Value, 0)
	}
	return reply, err
}

type sportRecord struct {
	Power *tools.Table `json:"power,omitempty"`
	Pace  *tools.Table `json:"pace,omitempty"`
}

func recordsUpTo(ctx context.Context, st *coach.Study, last fitness.Date, sport fitness.Sport) (map[fitness.Sport]sportRecord, error) {
	table := func(records []history.Record, over, value string) *tools.Table {
		if len(records) == 0 {
			return nil
		}
		return new(tools.NewTable(records,
			columnOf(over, func(r history.Record) tools.Cell { return r.Over }), columnOf(value, func(r history.Record) tools.Cell { return fitness.Round(r.Value, 0) }),
			columnOf("date", func(r history.Record) tools.Cell { return r.Day }), columnOf("activity_id", func(r history.Record) tools.Cell { return r.ActivityID })))
	}
	curves, err := st.History.BestEfforts(ctx, st.Who.Viewer, history.Range{From: fitness.FirstDate, To: last, Interval: fitness.Daily}, sport)
	records := map[fitness.Sport]sportRecord{}
	for _, c := range curves {
		records[c.Sport] = sportRecord{table(c.Power, "duration_s", "power_w"), table(c.Pace, "distance_m", "time_s")}
	}
	return records, err
}

type sportHistory struct {
	// Capacity is always today's.
	Capacity map[fitness.Sport]coach.Capacity `json:"capacity_today"`
	Weeks    tools.Table                      `json:"weeks"`
}

func sportHistoryOf(ctx context.Context, st *coach.Study, r history.Range, sport fitness.Sport) (*sportHistory, error) {
	r.Interval = fitness.Weekly
	done, doneErr := st.History.Summary(ctx, st.Who.Viewer, r, history.Selection{Sport: sport})
	capacity, err := st.Capacity()
	h := &sportHistory{map[fitness.Sport]coach.Capacity{}, volumeRows(done.Periods)}
	for each, shown := range capacity {
		if sport == "" || each == sport {
			h.Capacity[each] = shown
		}
	}
	return h, cmp.Or(doneErr, err)
}

func volumeRows(periods []history.VolumePeriod) tools.Table {
	type period = history.VolumePeriod
	return tools.NewTable(periods,
		columnOf("start", func(p period) tools.Cell { return p.Start }), columnOf("sessions", func(p period) tools.Cell { return p.Count }),
		columnOf("mins", func(p period) tools.Cell { return minutesOf(&p.Seconds) }), columnOf("distance_m", func(p period) tools.Cell { return tools.Number(p.DistanceM, 0) }),
		columnOf("load", func(p period) tools.Cell { return fitness.Round(p.Load, 0) }))
}
