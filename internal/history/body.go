package history

import (
	"context"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/merge"
)

// WeighIn is one step on a scale. Its Value is in kilograms.
type WeighIn = merge.Weighing

// WeighIns lists those of some days in order of time, the excluded ones too.
func (s *Service) WeighIns(ctx context.Context, viewer Viewer, from, to fitness.Date) ([]WeighIn, error) {
	view, parts, err := s.partsAround(ctx, viewer, fitness.Subject(fitness.Weight), from, to)
	return view.Weighings(fitness.Weight, parts, from, to), err
}

// BodyChange is the trend of one part of the body's mass over a range.
type BodyChange struct {
	Metric fitness.Metric
	// Change is nil for too few weigh-ins.
	Change *analysis.Change
}

// BodyChanges gives the trends of weight and of fat, lean and muscle mass, of
// those that have any value. A day that has a weight and a share of fat has the
// fat and lean mass too.
func (s *Service) BodyChanges(ctx context.Context, viewer Viewer, r Range) ([]BodyChange, error) {
	const fat, lean, muscle fitness.Metric = "fat_mass_kg", "lean_mass_kg", "muscle_mass_kg"
	days, err := s.db.MetricDays(ctx, viewer.User, []fitness.Metric{fitness.Weight, fitness.BodyFat, fat, lean, muscle}, r.From, r.To)
	values := map[fitness.Metric]Daily{fitness.Weight: {}, fitness.BodyFat: {}, fat: {}, lean: {}, muscle: {}}
	for _, day := range days {
		values[day.Metric][day.Day] = day.Value
	}
	for day, weight := range values[fitness.Weight] {
		if values[fat][day] == 0 && values[fitness.BodyFat][day] > 0 {
			values[fat][day] = weight * values[fitness.BodyFat][day] / 100
		}
		if values[lean][day] == 0 && values[fat][day] > 0 {
			values[lean][day] = weight - values[fat][day]
		}
	}
	var changes []BodyChange
	for _, metric := range []fitness.Metric{fitness.Weight, fat, lean, muscle} {
		if len(values[metric]) > 0 {
			changes = append(changes, BodyChange{metric, analysis.ChangeOf(values[metric].inOrder())})
		}
	}
	return changes, err
}
