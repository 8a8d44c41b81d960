package history

import (
	"context"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
)

// TrainingLoad is load, fitness and fatigue over a range.
type TrainingLoad struct {
	// Periods run from the athlete's first activity at the earliest to today at
	// the latest, and leave no day out.
	Periods []LoadPeriod
	// Now is the state on the last of those days; nil if there is none.
	Now *analysis.Form
	// Sports has that day's state of each sport done in the 28 days up to it.
	Sports []SportForm
	// Methods has the range's load by how it was worked out.
	Methods map[fitness.LoadMethod]float64
	// ActiveDays counts the range's days with a load.
	ActiveDays int
	Freshness  Freshness
}

// LoadPeriod is a period's load, and the state on its last day.
type LoadPeriod struct {
	// Start is the period's first day, which may lie before the range.
	Start fitness.Date
	Load  float64
	// Days counts those of its days that are in the range.
	Days int
	End  analysis.Form
}

// SportForm is the state of one sport alone.
type SportForm struct {
	Sport fitness.Sport
	analysis.Form
}

// TrainingLoad carries the daily load forward, of one sport unless that is empty.
func (s *Service) TrainingLoad(ctx context.Context, viewer Viewer, r Range, sport fitness.Sport) (TrainingLoad, error) {
	fresh, err := s.Freshness(ctx, viewer)
	all := TrainingLoad{Freshness: fresh, Methods: map[fitness.LoadMethod]float64{}}
	if err != nil || fresh.FirstActivity == nil {
		return all, err
	}
	from, to := max(r.From-analysis.MemoryDays, *fresh.FirstActivity), min(r.To, max(s.Today(viewer), *fresh.LastActivity))
	if to < max(from, r.From) {
		return all, nil
	}
	loads, err := s.db.DayLoads(ctx, viewer.User, from, to)
	if err != nil {
		return all, err
	}
	daily, bySport := make([]float64, to-from+1), map[fitness.Sport][]float64{}
	for _, l := range loads {
		own := bySport[l.Sport]
		if own == nil {
			own = make([]float64, len(daily))
			bySport[l.Sport] = own
		}
		own[l.Day-from] += l.Load
		if sport == "" || l.Sport == sport {
			if daily[l.Day-from] += l.Load; l.Day >= r.From {
				all.Methods[l.Method] += l.Load
			}
		}
	}
	for _, form := range analysis.LastForms(daily, from, *fresh.FirstActivity, int(to-r.From)+1) {
		if start := r.Interval.Start(form.Day); len(all.Periods) == 0 || all.Periods[len(all.Periods)-1].Start != start {
			all.Periods = append(all.Periods, LoadPeriod{Start: start})
		}
		period := &all.Periods[len(all.Periods)-1]
		if period.Load, period.Days, period.End = period.Load+form.Load, period.Days+1, form; form.Load > 0 {
			all.ActiveDays++
		}
	}
	all.Now = new(all.Periods[len(all.Periods)-1].End)
	for _, each := range fitness.Sports() {
		if forms := analysis.LastForms(bySport[each], from, *fresh.FirstActivity, 1); len(forms) > 0 && forms[0].UsualWeekLoad > 0 {
			all.Sports = append(all.Sports, SportForm{each, forms[0]})
		}
	}
	return all, nil
}
