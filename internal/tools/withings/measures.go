package withings

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	api "github.com/musette/musette/internal/provider/withings"
	"github.com/musette/musette/internal/tools"
)

type measuresInput struct {
	Type  int    `json:"meastype,omitempty" min:"1" jsonschema:"One type: 1 weight, 4 height, 5 lean mass, 6 fat %, 8 fat mass, 9 diastolic, 10 systolic, 11 pulse, 54 SpO2, 71 body temperature, 76 muscle, 77 water, 88 bone, 91 pulse wave velocity, 123 VO2max, 155 vascular age, 170 visceral fat, 173 to 175 segments. Default: all."`
	Types string `json:"meastypes,omitempty" jsonschema:"Several types, comma-separated: 9,10,11."`
	dates
	changes
	paging
}

func (in measuresInput) types() ([]int, error) {
	var types []int
	if in.Type != 0 {
		types = append(types, in.Type)
	}
	for _, text := range strings.FieldsFunc(in.Types, func(r rune) bool { return r == ',' || r == ' ' }) {
		code, err := strconv.Atoi(text)
		if err != nil {
			return nil, fitness.FieldErrorf("meastypes", "meastypes must be numbers between commas, such as 1,9,10.")
		}
		types = append(types, code)
	}
	return types, nil
}

// sitting is what one device measured at one time, which Withings spreads over groups.
type sitting struct {
	api.Group
	// values are by column.
	values map[string]api.Measure
}

func (t *toolset) getMeasures() tools.Tool {
	return tools.Declare(spec(tools.Spec{
		Name: "get_measures", Title: "measurements", Present: true,
		Description: "Every weigh-in, blood pressure, temperature and other measurement, newest first: a row for each, with body segments in columns of their own. " +
			"Goals, and readings that may be another person's, are left out.",
	}), func(ctx context.Context, call tools.Call, in measuresInput) (listResult, error) {
		types, err := in.types()
		if err != nil {
			return listResult{}, err
		}
		zone := call.User.Zone()
		return listing[api.Group, sitting]{
			kind:    api.KindMeasures,
			entries: func(groups []api.Group) []entry[sitting] { return sittings(groups, types, zone) },
			columns: func(rows []sitting) []tools.Column[sitting] { return measureColumns(rows, zone) },
		}.page(ctx, t, call, query{dates: in.dates, changes: in.changes, paging: in.paging})
	})
}

// sittings has a value that Withings repeats once, and a second value of a type in a second row.
func sittings(groups []api.Group, types []int, zone *time.Location) (rows []entry[sitting]) {
	type key struct {
		unix   int64
		device string
		manual bool
	}
	places := map[key][]int{}
	for _, group := range groups {
		at := key{group.At.Unix, group.Device, group.Manual}
		for _, measure := range group.Measures {
			if len(types) > 0 && !slices.Contains(types, measure.Type) {
				continue
			}
			column := measure.Column()
			place := slices.IndexFunc(places[at], func(i int) bool {
				held, taken := rows[i].record.values[column]
				return !taken || held == measure
			})
			if place < 0 {
				place, places[at] = len(places[at]), append(places[at], len(rows))
				rows = append(rows, entryAt(sitting{group, map[string]api.Measure{}}, group.At, zone, 0))
			}
			row := &rows[places[at][place]]
			row.record.values[column], row.modified = measure, max(row.modified, group.Modified)
		}
	}
	return rows
}

func measureColumns(rows []sitting, zone *time.Location) []tools.Column[sitting] {
	columns := []tools.Column[sitting]{
		{Name: "time", Cell: func(s sitting) tools.Cell { return instant(s.At.In(zone)) }},
		{Name: "device", Cell: func(s sitting) tools.Cell { return tools.Text(s.Device) }},
		{Name: "manual", Cell: func(s sitting) tools.Cell { return flag(s.Manual) }},
	}
	seen := map[string]api.Measure{}
	for _, row := range rows {
		maps.Copy(seen, row.values)
	}
	byType := func(a, b string) int { return cmp.Or(cmp.Compare(seen[a].Type, seen[b].Type), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(seen), byType) {
		columns = append(columns, tools.Column[sitting]{Name: name, Cell: func(s sitting) tools.Cell {
			if measure, has := s.values[name]; has {
				return fitness.Round(measure.Value, 3)
			}
			return nil
		}})
	}
	return columns
}
