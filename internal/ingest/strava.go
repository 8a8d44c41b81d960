package ingest

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/format/archive"
	"github.com/musette/musette/internal/format/strava"
	"github.com/musette/musette/internal/store"
)

// stravaIndex joins the activities.csv of Strava's bulk export, which is read
// first, to the activity files beside it.
type stravaIndex struct {
	lists []*stravaList
	rows  map[string]*stravaRow
}

type stravaList struct {
	path     string
	err      error
	rows     []*stravaRow
	problems []string
}

type stravaRow struct {
	strava.Row
	hasFile bool
}

// rowKey lets a row find its file after the athlete has unpacked it.
func rowKey(filePath string) string { return strings.TrimSuffix(path.Clean(filePath), ".gz") }

// read takes in the file if it is Strava's list, and reports whether it is.
func (x *stravaIndex) read(file archive.File, limit int64) bool {
	if file.Err != nil || !strava.Sniff(file.Head) {
		return false
	}
	list := &stravaList{path: file.Path}
	x.lists = append(x.lists, list)
	var index strava.Index
	data, err := readAll(file.Body, limit)
	if err == nil {
		index, err = strava.Parse(data)
	}
	list.problems, list.err = index.Problems, err
	if x.rows == nil {
		x.rows = map[string]*stravaRow{}
	}
	for _, row := range index.Rows {
		list.rows = append(list.rows, &stravaRow{Row: row})
		if row.Filename != "" {
			x.rows[rowKey(path.Join(path.Dir(file.Path), row.Filename))] = list.rows[len(list.rows)-1]
		}
	}
	return true
}

// take returns the row that describes a file, or nil.
func (x *stravaIndex) take(filePath string) *strava.Row {
	row := x.rows[rowKey(filePath)]
	if row == nil {
		return nil
	}
	row.hasFile = true
	return &row.Row
}

// withStravaRow labels what a file gave, if it has a row. If the file holds no workout, as for
// a treadmill run without points, the row's own summary stands in.
func withStravaRow(found content, err error, row *strava.Row) (content, error) {
	if row == nil {
		return found, err
	}
	if fitness.Is(err, fitness.NoData) {
		return stravaSummary(*row)
	}
	if err != nil || len(found.recordings) > 1 && found.recordings[0].Group == "" {
		return found, err
	}
	for i := range found.recordings {
		row.Label(&found.recordings[i])
		found.recordings[i].Relabelled = true
	}
	return found, nil
}

func stravaSummary(row strava.Row) (content, error) {
	recording, err := row.Recording()
	return content{recordings: []fitness.Recording{recording}, remark: ", from Strava's totals, without samples"}, err
}

// stravaLeftovers imports the rows that have no file, such as workouts entered
// by hand, and reports the rows that could not be read.
func (r *importRun) stravaLeftovers(ctx context.Context) error {
	for _, list := range r.strava.lists {
		err := r.next(ctx, list.path, func() (content, error) {
			remarks := store.Remarks{Problems: list.problems[:min(len(list.problems), fitness.MaxProblems)], ProblemCount: len(list.problems)}
			return content{remarks: remarks}, cmp.Or(list.err, fitness.Errorf(fitness.NoData, "it is Strava's list of activities; its names go to their files"))
		})
		if err != nil {
			return err
		}
		for _, row := range list.rows {
			if row.hasFile {
				continue
			}
			if err := r.next(ctx, fmt.Sprintf("%s, line %d", list.path, row.Line), func() (content, error) { return stravaSummary(row.Row) }); err != nil {
				return err
			}
		}
	}
	return nil
}
