package history

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store"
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
func (s *Service) Readiness(ctx context.Context, viewer Viewer, day fitness.Date) (r Readiness, err error) {
	r = Readiness{Day: day, Sources: map[fitness.Metric]string{}}
	if err := s.readVitals(ctx, viewer, &r); err != nil {
		return r, err
	}
	if err := s.readSleep(ctx, viewer, &r); err != nil {
		return r, err
	}
	if err := s.readTraining(ctx, viewer, &r); err != nil {
		return r, err
	}
	if r.Injuries, err = s.injuries(ctx, viewer, day); err != nil {
		return r, err
	}
	r.Advice, r.Warnings = r.Advise()
	return r, nil
}

// pastDays are the days before one that its signals look at.
const pastDays = analysis.BaselineDays + 6

func (s *Service) readSleep(ctx context.Context, viewer Viewer, r *Readiness) error {
	asleep, err := s.db.SecondsAsleep(ctx, viewer.User, r.Day-pastDays, r.Day)
	if err != nil {
		return err
	}
	for i := range asleep {
		asleep[i].Value /= 60
	}
	r.Sleep = analysis.SignalOn(asleep, r.Day, analysis.SleepScale())
	nights, err := s.Sleep(ctx, viewer, Range{r.Day, r.Day, fitness.Daily})
	if len(nights) > 0 && nights[0].Nights > 0 {
		r.Night = &nights[0]
	}
	return err
}

func (s *Service) readVitals(ctx context.Context, viewer Viewer, r *Readiness) error {
	vitals, err := s.db.Vitals(ctx, viewer.User, r.Day-pastDays, r.Day)
	if err != nil {
		return err
	}
	signal := func(metric fitness.Metric, scale analysis.Scale) analysis.Signal {
		own := slices.DeleteFunc(slices.Clone(vitals), func(v store.Vital) bool { return v.Metric != metric })
		all, alike := make([]fitness.DayValue, 0, len(own)), make([]fitness.DayValue, 0, len(own))
		for _, d := range own {
			if all = append(all, d.DayValue); d.Source == own[len(own)-1].Source {
				r.Sources[metric], alike = d.Source, append(alike, d.DayValue)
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
	scores, err := s.db.MetricDays(ctx, viewer.User, []fitness.Metric{vendorReadiness}, r.Day, r.Day)
	if len(scores) > 0 && len(scores[0].Said) > 0 {
		r.VendorScore = &scores[0].Said[0]
	}
	return err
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
	if r.HardLately, err = s.db.HasEffort(ctx, viewer.User, fitness.Hard, r.Day-1, r.Day); err != nil {
		return err
	}
	r.Status, err = s.db.LatestFact(ctx, viewer.User, fitness.TopicTrainingStatus, r.Day-StatusDays+1, r.Day)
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
