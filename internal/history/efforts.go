package history

import (
	"cmp"
	"context"
	"slices"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
)

// Curves are a sport's best efforts in a range.
type Curves struct {
	Sport fitness.Sport
	// Power has watts by seconds, and Pace has seconds by metres, the shortest first.
	Power, Pace []Record
	// CriticalPower and CriticalSpeed are nil when the efforts cannot carry them.
	CriticalPower, CriticalSpeed *analysis.Critical
	// Activities counts those that have a best.
	Activities int
}

// Record is a best effort, and the first activity that reached it.
type Record struct {
	fitness.Best
	ActivityID string
	Day        fitness.Date
	// WattsPerKg is by the weight of that day; nil for a pace, or without a weight.
	WattsPerKg *float64
}

// BestEfforts gives the curves of a range, for one sport or else for each that has any.
func (s *Service) BestEfforts(ctx context.Context, viewer Viewer, r Range, sport fitness.Sport) ([]Curves, error) {
	sessions, err := s.db.Sessions(ctx, viewer.User, r.From, r.To, sport, true)
	if sessions = slices.DeleteFunc(sessions, func(a fitness.Session) bool { return len(a.Efforts.Power)+len(a.Efforts.Pace) == 0 }); err != nil || len(sessions) == 0 {
		return nil, err
	}
	stated, err := s.db.StatedThresholds(ctx, viewer.User)
	if err != nil {
		return nil, err
	}
	weights, err := s.weights(ctx, viewer, sessions[0].Day, sessions[len(sessions)-1].Day)
	if err != nil {
		return nil, err
	}
	timeline := analysis.NewTimeline(append(stated, weights...))
	var all []Curves
	for sport, own := range bySport(sessions) {
		curves := Curves{Sport: sport, Activities: len(own)}
		for _, a := range own {
			curves.Power, curves.Pace = improve(curves.Power, a, a.Efforts.Power, 1), improve(curves.Pace, a, a.Efforts.Pace, -1)
		}
		for i, record := range curves.Power {
			if weight := timeline.On(fitness.BodyWeight, sport, record.Day); weight != nil {
				curves.Power[i].WattsPerKg = new(record.Value / weight.Value)
			}
		}
		curves.CriticalPower, curves.CriticalSpeed = analysis.CriticalPower(bestsOf(curves.Power)), analysis.CriticalSpeed(bestsOf(curves.Pace), sport)
		all = append(all, curves)
	}
	return all, nil
}

// improve adds an activity's bests to a curve. better is 1 where more is better, and else -1.
func improve(curve []Record, a fitness.Session, bests []fitness.Best, better int) []Record {
	for _, best := range bests {
		record := Record{Best: best, ActivityID: a.ID, Day: a.Day}
		switch i, found := slices.BinarySearchFunc(curve, best.Over, func(r Record, over float64) int { return cmp.Compare(r.Over, over) }); {
		case !found:
			curve = slices.Insert(curve, i, record)
		case cmp.Compare(best.Value, curve[i].Value) == better:
			curve[i] = record
		}
	}
	return curve
}

func bestsOf(curve []Record) []fitness.Best {
	bests := make([]fitness.Best, len(curve))
	for i, record := range curve {
		bests[i] = record.Best
	}
	return bests
}
