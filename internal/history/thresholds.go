package history

import (
	"context"
	"slices"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
)

// Thresholds are those in force on a day.
type Thresholds struct {
	Day fitness.Date
	// Sports has first what holds in every sport, under an empty Sport, and then
	// each sport that differs from it.
	Sports []SportThresholds
	// Checks compare the thresholds with the best efforts of the last analysis.CheckDays.
	Checks []analysis.Check
	// Own are all that the athlete has ever set, the newest first.
	Own []fitness.Threshold
}

// SportThresholds are a sport's thresholds and zones. Of a named sport, Held
// leaves out what the empty one has already; Zones are whole.
type SportThresholds struct {
	Sport fitness.Sport
	Held  []analysis.Held
	Zones []analysis.Zones
}

// weightReach covers the days from which a weigh-in can hold.
const weightReach = 366

// weights gives the weigh-ins that can bear on some days as statements.
func (s *Service) weights(ctx context.Context, viewer Viewer, from, to fitness.Date) ([]fitness.StatedThreshold, error) {
	days, err := s.db.MetricValues(ctx, viewer.User, fitness.Weight, from-weightReach, to+weightReach)
	stated := make([]fitness.StatedThreshold, len(days))
	for i, day := range days {
		stated[i] = fitness.StatedThreshold{Threshold: fitness.Threshold{Kind: fitness.BodyWeight, Day: day.Day, Value: day.Value}, Origin: fitness.FromReadings}
	}
	return stated, err
}

// Thresholds gives the thresholds and zones of a day, with their sources.
func (s *Service) Thresholds(ctx context.Context, viewer Viewer, day fitness.Date) (Thresholds, error) {
	stated, err := s.db.StatedThresholds(ctx, viewer.User)
	if err != nil {
		return Thresholds{}, err
	}
	derived, err := s.db.DerivedThresholdsOn(ctx, viewer.User, day)
	if err != nil {
		return Thresholds{}, err
	}
	weights, err := s.weights(ctx, viewer, day, day)
	if err != nil {
		return Thresholds{}, err
	}
	recent, err := s.db.MarkedActivities(ctx, viewer.User, day-analysis.CheckDays+1, day)
	if err != nil {
		return Thresholds{}, err
	}
	timeline := analysis.NewTimeline(slices.Concat(stated, derived, weights))
	all := Thresholds{Day: day, Checks: timeline.Checks(recent, day)}
	for _, t := range slices.Backward(stated) {
		if t.Origin == fitness.FromAthlete {
			all.Own = append(all.Own, t.Threshold)
		}
	}
	sports := timeline.Sports()
	// Runners have their own shares of the threshold heart rate.
	if !slices.Contains(sports, fitness.Running) && slices.ContainsFunc(recent, func(a fitness.MarkedActivity) bool { return a.Sport == fitness.Running }) {
		sports = slices.Insert(sports, 0, fitness.Running)
	}
	for _, sport := range slices.Insert(sports, 0, "") {
		of := SportThresholds{Sport: sport, Zones: timeline.Limits(sport, day, nil).Zones}
		for _, info := range fitness.Thresholds() {
			held, general := timeline.On(info.Kind, sport, day), timeline.On(info.Kind, "", day)
			if held != nil && (sport == "" || general == nil || held.StatedThreshold != general.StatedThreshold || len(held.Others) > len(general.Others)) {
				of.Held = append(of.Held, *held)
			}
		}
		if sport == "" || len(of.Held)+len(of.Zones) > 0 {
			all.Sports = append(all.Sports, of)
		}
	}
	return all, nil
}
