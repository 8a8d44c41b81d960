package history

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
)

// Readiness is a day against the athlete's own normal. Its Sleep is in minutes.
type Readiness struct {
	Day fitness.Date
	analysis.Morning
	Advice   analysis.Advice
	Warnings []string
	// HRVMetric is RMSSD or SDNN, whichever the athlete has; empty for neither.
	HRVMetric fitness.Metric
	// Night is the one that ended on the day, and nil if that is missing.
	Night *SleepPeriod
	// Sources names, for the HRV and resting heart rate metrics, that of the latest value.
	Sources map[fitness.Metric]string
	// LoadToday is the load of the day itself so far.
	LoadToday float64
	// VendorScore is a vendor's own readiness of the day, and Status its latest
	// word on the training, from the last StatusDays. Either may be nil.
	VendorScore *fitness.Said
	Status      *fitness.Fact
	Freshness   Freshness
}

const (
	// StatusDays is how long a vendor's training status is shown.
	StatusDays      = 30
	vendorReadiness = fitness.Metric("readiness_score")
)

// Readiness judges a day by its own night and morning, and by the load before it.
func (s *Service) Readiness(ctx context.Context, viewer Viewer, day fitness.Date) (Readiness, error) {
	r := Readiness{Day: day, Sources: map[fitness.Metric]string{}}
	past := Range{day - analysis.BaselineDays - 6, day, fitness.Daily}
	days, err := s.db.MetricDays(ctx, viewer.User, []fitness.Metric{fitness.HRVRMSSD, fitness.HRVSDNN, fitness.RestingHR, vendorReadiness}, past.From, day)
	if err != nil {
		return r, err
	}
	r.readVitals(days)
	nights, err := s.Sleep(ctx, viewer, past)
	if err != nil {
		return r, err
	}
	var asleep []fitness.DayValue
	for _, night := range nights {
		if night.AsleepS != nil {
			asleep = append(asleep, fitness.DayValue{Day: night.Start, Value: *night.AsleepS / 60})
		}
		if night.Start == day && night.Nights > 0 {
			r.Night = &night
		}
	}
	r.Sleep = analysis.SignalOn(asleep, day, analysis.SleepScale())
	if err := s.readTraining(ctx, viewer, &r); err != nil {
		return r, err
	}
	if r.Injuries, err = s.injuries(ctx, viewer, day); err != nil {
		return r, err
	}
	r.Advice, r.Warnings = r.Advise()
	return r, nil
}

func (r *Readiness) readVitals(days []fitness.MetricDay) {
	signal := func(metric fitness.Metric, scale analysis.Scale) analysis.Signal {
		own := slices.DeleteFunc(slices.Clone(days), func(d fitness.MetricDay) bool { return d.Metric != metric || len(d.Said) == 0 })
		var all, alike []fitness.DayValue
		for _, d := range own {
			r.Sources[metric], all = own[len(own)-1].Said[0].Source, append(all, fitness.DayValue{Day: d.Day, Value: d.Value})
			if d.Said[0].Source == r.Sources[metric] {
				alike = append(alike, all[len(all)-1])
			}
		}
		// Devices differ, so one is compared with its own past where it has one.
		if signal := analysis.SignalOn(alike, r.Day, scale); signal.Baseline != nil {
			return signal
		}
		return analysis.SignalOn(all, r.Day, scale)
	}
	r.RestingHR = signal(fitness.RestingHR, analysis.RestingHRScale())
	rmssd, sdnn := signal(fitness.HRVRMSSD, analysis.HRVScale()), signal(fitness.HRVSDNN, analysis.HRVScale())
	switch r.HRV = rmssd; {
	case worth(sdnn) > worth(rmssd):
		r.HRV, r.HRVMetric = sdnn, fitness.HRVSDNN
	case rmssd.Last != nil:
		r.HRVMetric = fitness.HRVRMSSD
	}
	if i := slices.IndexFunc(days, func(d fitness.MetricDay) bool {
		return d.Metric == vendorReadiness && d.Day == r.Day && len(d.Said) > 0
	}); i >= 0 {
		r.VendorScore = &days[i].Said[0]
	}
}

// worth ranks a signal by how much it can say of its day.
func worth(s analysis.Signal) int {
	switch {
	case s.Day.Value != nil && s.Baseline != nil:
		return 4
	case s.Week.Value != nil && s.Baseline != nil:
		return 3
	case s.Day.Value != nil:
		return 2
	case s.Last != nil:
		return 1
	}
	return 0
}

func (s *Service) readTraining(ctx context.Context, viewer Viewer, r *Readiness) error {
	load, err := s.TrainingLoad(ctx, viewer, Range{r.Day - 1, r.Day, fitness.Daily}, "")
	if err != nil {
		return err
	}
	r.Freshness = load.Freshness
	for _, period := range load.Periods {
		if period.Start == r.Day {
			r.LoadToday = period.Load
		} else {
			r.Form = &period.End
		}
	}
	sessions, err := s.db.Sessions(ctx, viewer.User, r.Day-1, r.Day, "", false)
	if err != nil {
		return err
	}
	r.HardLately = slices.ContainsFunc(sessions, func(a fitness.Session) bool { return a.Score.Effort == fitness.Hard })
	statuses, err := s.Facts(ctx, viewer, fitness.TopicTrainingStatus, r.Day-StatusDays+1, r.Day)
	if len(statuses) > 0 {
		r.Status = &statuses[len(statuses)-1]
	}
	return err
}

// injuries lists the coach's that had happened by a day and are still
// unresolved, the newest first. The coach builds on this package, so its records are read as stored.
func (s *Service) injuries(ctx context.Context, viewer Viewer, day fitness.Date) ([]analysis.Injury, error) {
	records, err := s.db.CoachRecords(ctx, viewer.User, "injury", fitness.FirstDate, day)
	var open []analysis.Injury
	for _, record := range records {
		var injury struct {
			analysis.Injury
			Status string `json:"status"`
		}
		if err := json.Unmarshal([]byte(record.Body), &injury); err != nil {
			return nil, err
		}
		if injury.Status != "resolved" {
			open = append(open, injury.Injury)
		}
	}
	slices.SortFunc(open, func(a, b analysis.Injury) int {
		return cmp.Or(cmp.Compare(b.Day, a.Day), cmp.Compare(a.Location, b.Location))
	})
	return open, err
}
