package history

import (
	"context"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/merge"
	"github.com/musette/musette/internal/store"
)

// MetricDay is a metric's day: its value, what each source said, and the
// readings that counted.
type MetricDay struct {
	fitness.MetricInfo
	Value float64
	Said  []fitness.Said
	// Readings are in order of start. When a source's own daily value counts,
	// they are the best that there are, and may come to another value.
	Readings       []fitness.Reading
	ReadingSources []string
	// Bucketed says that the readings are means, so their extremes are not the day's.
	Bucketed bool
}

// partsAround loads what can bear on some days, and how the athlete wants it merged.
func (s *Service) partsAround(ctx context.Context, viewer Viewer, subject fitness.Subject, from, to fitness.Date) (merge.View, []fitness.Part, error) {
	preferred, err := s.db.Preferences(ctx, viewer.User)
	if err != nil {
		return merge.View{}, nil, err
	}
	view := merge.View{Zone: viewer.Zone, Preferred: preferred[subject.Kind()]}
	if subject.Kind() == fitness.KindBody {
		if view.Excluded, err = s.db.ExcludedReadings(ctx, viewer.User); err != nil {
			return merge.View{}, nil, err
		}
	}
	parts, err := s.db.Parts(ctx, viewer.User, store.DayRange{Subject: subject, FromDay: from, ToDay: to}.Widen(merge.Reach))
	return view, parts, err
}

// MetricsOn gives those of the metrics that have data on a day, in the order asked.
func (s *Service) MetricsOn(ctx context.Context, viewer Viewer, metrics []fitness.MetricInfo, day fitness.Date) ([]MetricDay, error) {
	var found []MetricDay
	for _, info := range metrics {
		view, parts, err := s.partsAround(ctx, viewer, fitness.Subject(info.Metric), day, day)
		if err != nil {
			return nil, err
		}
		for _, merged := range view.Days(info, parts, day, day) {
			found = append(found, MetricDay{info, merged.Value, merged.Said, merged.Readings, merged.ReadingSources, merged.Bucketed})
		}
	}
	return found, nil
}

// Night is a day's sleep: the night and naps that counted, what other sources
// said, and the night's stages.
type Night = merge.Night

// NightOn gives the sleep that ended on a day. Without any, its Accounts are empty.
func (s *Service) NightOn(ctx context.Context, viewer Viewer, day fitness.Date) (Night, error) {
	view, parts, err := s.partsAround(ctx, viewer, fitness.SubjectSleep, day, day)
	if nights := view.Nights(parts, day, day); err == nil && len(nights) > 0 {
		return nights[0], nil
	}
	return Night{Night: fitness.Night{Day: day}}, err
}

// ECGsOn gives a day's electrocardiograms, in order.
func (s *Service) ECGsOn(ctx context.Context, viewer Viewer, day fitness.Date) ([]fitness.SaidECG, error) {
	_, parts, err := s.partsAround(ctx, viewer, fitness.SubjectECG, day, day)
	return slices.DeleteFunc(merge.ECGs(parts), func(ecg fitness.SaidECG) bool {
		return fitness.DateOf(fitness.Local(ecg.Start, ecg.OffsetS, viewer.Zone)) != day
	}), err
}
