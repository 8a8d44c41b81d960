package ingest

import (
	"cmp"
	"context"
	"path"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/apple"
	"github.com/musette/musette/internal/format/archive"
	"github.com/musette/musette/internal/format/gpx"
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
	asOf int64
	// routes are the files that have come, and missing counts the others.
	routes  [][]byte
	missing int
}

// take returns the workouts whose route a file is, or nil.
func (x *appleIndex) take(filePath string) []*appleWorkout {
	workouts := x.byRoute[path.Clean(filePath)]
	delete(x.byRoute, path.Clean(filePath))
	return workouts
}

// appleExport imports an export's XML.
func (r *importRun) appleExport(ctx context.Context, file archive.File) error {
	if r.nextIsJudged() {
		// Its records are saved, but the routes still need its workouts. It was
		// judged once, so a fault in it is no news.
		_, _ = guarded(func() (content, error) {
			discard := fitness.NewCollector(r.entry.CreatedAt, func([]fitness.Part) error { return ctx.Err() })
			export, err := apple.Read(file.Body, discard)
			if err == nil {
				r.apple.await(file.Path, discard.Stamp(), export.Workouts)
			}
			return content{}, err
		})
	}
	return r.next(ctx, file.Path, func() (content, error) {
		saver := r.newSaver(ctx)
		// One core unpacks while the other parses and saves.
		ahead := apple.ReadAhead(file.Body, file.Progress)
		defer ahead.Close()
		r.progress = ahead.Progress
		export, err := apple.Read(ahead, saver.Collector)
		ahead.Close()
		if err == nil {
			err = r.saveAppleWorkouts(ctx, saver, r.apple.await(file.Path, saver.Stamp(), export.Workouts))
		}
		found, err := saver.content(err)
		found.partly = export.CutOff
		if fitness.Is(err, fitness.NoData) && len(export.Workouts) > 0 {
			err = fitness.Errorf(fitness.NoData, "it holds only workouts, which are imported with their routes")
		}
		return found, err
	})
}

// await notes the workouts that have routes, and returns the others.
func (x *appleIndex) await(xmlPath string, asOf int64, workouts []apple.Workout) (ready []appleWorkout) {
	export := &appleExport{path: xmlPath}
	x.exports = append(x.exports, export)
	if x.byRoute == nil {
		x.byRoute = map[string][]*appleWorkout{}
	}
	for _, workout := range workouts {
		routes := slices.Compact(slices.Sorted(slices.Values(workout.RoutePaths)))
		w := &appleWorkout{Workout: workout, asOf: asOf, missing: len(routes)}
		for _, route := range routes {
			route = path.Join(path.Dir(xmlPath), route)
			x.byRoute[route] = append(x.byRoute[route], w)
		}
		if w.missing == 0 {
			ready = append(ready, *w)
		} else {
			export.waiting = append(export.waiting, w)
		}
	}
	return ready
}

func (r *importRun) appleRoute(ctx context.Context, file archive.File, workouts []*appleWorkout) error {
	data, cause := []byte(nil), file.Err
	if cause == nil {
		data, cause = readAll(file.Body, r.service.limits.FileBytes)
	}
	// A route that cannot be unpacked leaves its workouts waiting, to be saved without it.
	var ready []appleWorkout
	for i := 0; i < len(workouts) && cause == nil; i++ {
		w := workouts[i]
		if w.routes, w.missing = append(w.routes, data), w.missing-1; w.missing == 0 {
			ready, w.routes = append(ready, *w), nil
		}
	}
	if cause == nil && ready == nil {
		cause = fitness.Errorf(fitness.NoData, "it is a part of a route, which is imported with its last part")
	}
	user, asOf := r.entry.UserID, workouts[0].asOf
	return r.nextAside(ctx, file.Path, len(data), func() (found content, _ error) {
		found.recordings, found.failure = r.service.joinApple(ctx, user, ready)
		found.asOf = asOf
		if slices.ContainsFunc(found.recordings, func(r fitness.Recording) bool { return r.Incomplete }) {
			found.remark = ", without its route, which cannot be read"
		}
		return found, cmp.Or(cause, found.failure)
	})
}

// appleLeftovers saves the workouts whose routes were not in the import.
func (r *importRun) appleLeftovers(ctx context.Context) error {
	for _, export := range r.apple.exports {
		var left []appleWorkout
		for _, w := range export.waiting {
			if w.missing > 0 {
				left = append(left, *w)
			}
		}
		if len(left) == 0 {
			continue
		}
		err := r.next(ctx, export.path, func() (content, error) {
			saver := r.newSaver(ctx)
			saver.AsOf = time.UnixMicro(left[0].asOf)
			found, err := saver.content(r.saveAppleWorkouts(ctx, saver, left))
			found.remark = ", without routes; upload the whole ZIP to add those"
			return found, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *importRun) saveAppleWorkouts(ctx context.Context, saver *saver, workouts []appleWorkout) error {
	// The workouts' readings must be in the store before they are joined.
	if err := saver.Flush(); err != nil {
		return err
	}
	for batch := range slices.Chunk(workouts, batchFiles) {
		var recordings []fitness.Recording
		if recordings, saver.failure = r.service.joinApple(ctx, r.entry.UserID, batch); saver.failure != nil || saver.finish(recordings) != nil {
			break
		}
	}
	return saver.failure
}

// joinApple gives workouts their routes and the stored readings of their time.
func (s *Service) joinApple(ctx context.Context, user fitness.UserID, workouts []appleWorkout) (joined []fitness.Recording, err error) {
	for _, w := range workouts {
		var routes []fitness.Recording
		for _, data := range w.routes {
			route, err := gpx.Parse(data)
			if routes = append(routes, route...); err != nil && !fitness.Is(err, fitness.NoData) {
				w.missing++
			}
		}
		readings, span := map[fitness.Metric][]fitness.Reading{}, w.Span()
		for _, metric := range w.Metrics() {
			days := store.DayRange{Subject: fitness.Subject(metric), FromDay: fitness.DateOf(span.Start.UTC()), ToDay: fitness.DateOf(span.End.UTC())}
			parts, err := s.db.Parts(ctx, user, days)
			if err != nil {
				return nil, err
			}
			readings[metric] = merge.Readings(parts, w.Source, span)
		}
		recording := w.Join(routes, readings)
		recording.Incomplete = w.missing > 0
		joined = append(joined, recording)
	}
	return joined, nil
}
