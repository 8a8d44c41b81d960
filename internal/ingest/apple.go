package ingest

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple"
	"github.com/musette/musette/internal/format/archive"
	"github.com/musette/musette/internal/merge"
	"github.com/musette/musette/internal/store"
)

// appleIndex holds the workouts of an Apple Health export, whose XML is read
// first, until their route files come.
type appleIndex struct {
	exports []*appleExport
	byRoute map[string][]*appleWorkout
}

type appleExport struct {
	path    string
	waiting []*appleWorkout
}

type appleWorkout struct {
	apple.Workout
	routes []fitness.Recording
	// missing counts the route files that have not come yet.
	missing int
}

// appleFile imports a file if it is an export's XML or one of its routes.
func (r *importRun) appleFile(ctx context.Context, file archive.File) (handled bool, err error) {
	workouts := r.apple.byRoute[path.Clean(file.Path)]
	switch {
	case workouts != nil:
		delete(r.apple.byRoute, path.Clean(file.Path))
		return true, r.appleRoute(ctx, file, workouts)
	case file.Err != nil:
		return false, nil
	case apple.SniffClinical(file.Head):
		return true, r.next(ctx, file.Path, func() (content, error) {
			return content{}, fitness.Errorf(fitness.NoData, "it repeats the export in a clinical format")
		})
	case !apple.Sniff(file.Head):
		return false, nil
	}
	if r.nextIsJudged() {
		// Its records are saved, but the routes still need its workouts. It was
		// judged once, so a fault in it is no news.
		_, _ = guarded(func() (content, error) {
			export, err := apple.Read(file.Body, fitness.NewCollector(r.entry.CreatedAt, func([]fitness.Part) error { return ctx.Err() }))
			if err == nil {
				r.apple.await(file.Path, export.Workouts)
			}
			return content{}, err
		})
	}
	return true, r.next(ctx, file.Path, func() (content, error) {
		saver := r.newSaver(ctx)
		export, err := apple.Read(file.Body, saver.Collector)
		if err == nil {
			err = r.saveAppleWorkouts(ctx, saver, r.apple.await(file.Path, export.Workouts))
		}
		found, err := r.outcome(saver, err)
		found.partly = export.CutOff
		if fitness.Is(err, fitness.NoData) && len(export.Workouts) > 0 {
			err = fitness.Errorf(fitness.NoData, "it holds only workouts, which are imported with their routes")
		}
		return found, err
	})
}

// await notes the workouts that have routes, and returns the others.
func (x *appleIndex) await(xmlPath string, workouts []apple.Workout) (ready []*appleWorkout) {
	export := &appleExport{path: xmlPath}
	x.exports = append(x.exports, export)
	if x.byRoute == nil {
		x.byRoute = map[string][]*appleWorkout{}
	}
	for _, workout := range workouts {
		routes := slices.Compact(slices.Sorted(slices.Values(workout.RoutePaths)))
		w := &appleWorkout{Workout: workout, missing: len(routes)}
		for _, route := range routes {
			route = path.Join(path.Dir(xmlPath), route)
			x.byRoute[route] = append(x.byRoute[route], w)
		}
		if w.missing == 0 {
			ready = append(ready, w)
		} else {
			export.waiting = append(export.waiting, w)
		}
	}
	return ready
}

func (r *importRun) appleRoute(ctx context.Context, file archive.File, workouts []*appleWorkout) error {
	// An unreadable route leaves its workouts waiting, to be saved without it.
	route, cause := guarded(func() (content, error) { return readFile(file, r.service.limits.FileBytes) })
	if fitness.Is(cause, fitness.NoData) {
		cause = nil
	}
	var ready []*appleWorkout
	for _, w := range workouts {
		if cause == nil {
			w.routes, w.missing = append(w.routes, route.recordings...), w.missing-1
		}
		if w.missing == 0 {
			ready = append(ready, w)
		}
	}
	err := r.next(ctx, file.Path, func() (found content, err error) {
		if cause == nil && ready == nil {
			cause = fitness.Errorf(fitness.NoData, "it is a part of a route, which is imported with its last part")
		}
		for _, w := range ready {
			found.recordings = append(found.recordings, r.joined(ctx, w))
		}
		return found, cause
	})
	for _, w := range ready {
		w.routes = nil
	}
	return err
}

// appleLeftovers saves the workouts whose routes were not in the import.
func (r *importRun) appleLeftovers(ctx context.Context) error {
	for _, export := range r.apple.exports {
		left := slices.DeleteFunc(export.waiting, func(w *appleWorkout) bool { return w.missing == 0 })
		if len(left) == 0 {
			continue
		}
		err := r.next(ctx, export.path, func() (content, error) {
			saver := r.newSaver(ctx)
			found, err := r.outcome(saver, r.saveAppleWorkouts(ctx, saver, left))
			found.remark = ", without routes; upload the whole ZIP to add those"
			return found, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *importRun) saveAppleWorkouts(ctx context.Context, saver *saver, workouts []*appleWorkout) error {
	// The workouts' readings must be in the store before they are joined.
	err := saver.Flush()
	for batch := range slices.Chunk(workouts, batchFiles) {
		var recordings []fitness.Recording
		for _, w := range batch {
			recordings = append(recordings, r.joined(ctx, w))
		}
		if err = errors.Join(err, r.failure); err == nil {
			err = saver.finish(recordings)
		}
	}
	return err
}

// joined gives a workout its route and the stored readings of its time.
func (r *importRun) joined(ctx context.Context, w *appleWorkout) fitness.Recording {
	readings, span := map[fitness.Metric][]fitness.Reading{}, w.Span()
	for _, metric := range w.Metrics() {
		days := store.DayRange{Subject: fitness.Subject(metric), FromDay: fitness.DateOf(span.Start.UTC()), ToDay: fitness.DateOf(span.End.UTC())}
		parts, err := r.service.db.Parts(ctx, r.entry.UserID, days)
		if err != nil {
			r.failure = err
		}
		readings[metric] = merge.Readings(parts, w.Source, span)
	}
	recording := w.Join(w.routes, readings)
	recording.Incomplete = w.missing > 0
	return recording
}
