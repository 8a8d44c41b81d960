package withings

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/musette/musette/internal/fitness"
	api "github.com/musette/musette/internal/provider/withings"
	"github.com/musette/musette/internal/tools"
)

const defaultDays = 30

// The arguments that choose days, in the two spellings that Withings has.
type (
	dates struct {
		Start *fitness.Date `json:"startdate,omitempty" jsonschema:"First local day. Default: 30 days up to the last."`
		End   *fitness.Date `json:"enddate,omitempty" jsonschema:"Last local day, included. Default: today."`
	}
	datesYMD struct {
		Start *fitness.Date `json:"startdateymd,omitempty" jsonschema:"First local day. Default: 30 days up to the last."`
		End   *fitness.Date `json:"enddateymd,omitempty" jsonschema:"Last local day, included. Default: today."`
	}
)

type changes struct {
	LastUpdate *int64 `json:"lastupdate,omitempty" min:"0" jsonschema:"Unix seconds: only what was added or changed since, of all time unless days are given."`
}

type paging struct {
	Offset int    `json:"offset,omitempty" min:"0" jsonschema:"Rows to skip."`
	Cursor string `json:"cursor,omitempty" jsonschema:"The next_cursor of the last page; keep the other arguments."`
}

// fieldsInput is the arguments of the lists that have data_fields.
type fieldsInput struct {
	datesYMD
	changes
	chosenFields
	paging
}

type chosenFields struct {
	DataFields string `json:"data_fields,omitempty" jsonschema:"Comma-separated: Withings' field names, or column names. Default: all."`
}

// choose returns the fields that were asked for, and a note on names that are none.
func (in chosenFields) choose(all []api.Field) (chosen []api.Field, note string, err error) {
	var unknown, names []string
	for _, name := range strings.FieldsFunc(in.DataFields, func(r rune) bool { return r == ',' || r == ' ' }) {
		// The latencies have these older names too.
		name = cmp.Or(map[string]string{"durationtosleep": "sleep_latency", "durationtowakeup": "wakeup_latency"}[name], name)
		switch i := slices.IndexFunc(all, func(f api.Field) bool { return f.Name == name || f.Column == name }); {
		case i < 0:
			unknown = append(unknown, name)
		case !slices.Contains(chosen, all[i]):
			chosen = append(chosen, all[i])
		}
	}
	if len(unknown) == 0 && len(chosen) == 0 {
		return all, "", nil
	}
	if len(unknown) > 0 {
		note = fmt.Sprintf("There is no field %s.", fitness.CleanLine(strings.Join(unknown, ", "), 200))
	}
	if len(chosen) == 0 {
		for _, field := range all {
			names = append(names, field.Name)
		}
		err = fitness.FieldErrorf("data_fields", "%s Use some of: %s.", note, strings.Join(names, ", "))
	}
	return chosen, note, err
}

// query is a request for a list.
type query struct {
	dates
	changes
	paging
	note string
}

// days returns the range, which has no bounds when only changes are asked for.
func (q query) days(today fitness.Date) (from, to fitness.Date, err error) {
	if q.LastUpdate != nil {
		from, to = *cmp.Or(q.Start, new(fitness.FirstDate)), *cmp.Or(q.End, new(fitness.LastDate))
	} else {
		to = *cmp.Or(q.End, &today)
		from = *cmp.Or(q.Start, new(to-defaultDays+1))
	}
	if from > to {
		err = fitness.Errorf(fitness.Invalid, "The first day, %s, is after the last, %s. Give the earlier one as the start.", from, to)
	}
	return from, to, err
}

// entry is a record with what selects and orders it.
type entry[Record any] struct {
	record   Record
	day      fitness.Date
	unix     int64
	modified int64
}

func entryAt[Record any](record Record, at api.Moment, zone *time.Location, modified int64) entry[Record] {
	return entry[Record]{record, fitness.DateOf(at.In(zone)), at.Unix, modified}
}

type listResult struct {
	From *fitness.Date `json:"from,omitempty"`
	To   *fitness.Date `json:"to,omitempty"`
	tools.Table
	// Total and DaysWithData count the whole list, not only this page.
	Total        int `json:"total"`
	DaysWithData int `json:"days_with_data"`
	standing
}

// listing makes a table of the documents of one kind.
type listing[Document, Record any] struct {
	kind    string
	entries func([]Document) []entry[Record]
	columns func([]Record) []tools.Column[Record]
}

// page answers with as many rows as fit, the newest first.
func (l listing[Document, Record]) page(ctx context.Context, t *toolset, call tools.Call, q query) (listResult, error) {
	from, to, err := q.days(t.history.Today(viewer(call)))
	if err != nil {
		return listResult{}, err
	}
	// A document was filed under its day in the zone that the athlete had then.
	documents, err := stored[Document](ctx, t, call, l.kind, from-1, to+1)
	if err != nil {
		return listResult{}, err
	}
	entries := slices.DeleteFunc(l.entries(documents), func(e entry[Record]) bool {
		return e.day < from || e.day > to || q.LastUpdate != nil && e.modified < *q.LastUpdate
	})
	slices.SortStableFunc(entries, func(a, b entry[Record]) int { return cmp.Compare(b.unix, a.unix) })
	first, err := startOf(q.paging, entries)
	if err != nil {
		return listResult{}, err
	}

	records, days := make([]Record, len(entries)), map[fitness.Date]bool{}
	for i, e := range entries {
		records[i], days[e.day] = e.record, true
	}
	result := listResult{Total: len(entries), DaysWithData: len(days)}
	if from != fitness.FirstDate {
		result.From = &from
	}
	if to != fitness.LastDate {
		result.To = &to
	}
	if result.standing, err = t.standing(ctx, call, len(entries) == 0, "Withings has nothing of this on these days. Try an earlier start."); err != nil {
		return listResult{}, err
	}
	result.Note = sentences(q.note, result.Note)
	budget, columns := tools.DefaultBytes, l.columns(records)
	if q.Start != nil || q.LastUpdate != nil {
		budget = tools.MaxBytes
	}
	// No row is shorter than its date.
	return tools.Fit(budget, 1, min(len(entries)-first, budget/len(`["2000-01-01"],`)), func(n int) listResult {
		page := result
		if page.Table = tools.NewTable(records[first:first+n], columns...); first+n < len(entries) {
			page.NextCursor = cursorAt(entries, first+n)
			page.Note = sentences(page.Note, fmt.Sprintf("%d older rows follow; pass next_cursor as cursor.", len(entries)-first-n))
		}
		return page
	}), nil
}

// cursorAt names a row by its time and its place among those of that time, so
// that a sync between two pages repeats none.
func cursorAt[Record any](entries []entry[Record], i int) string {
	return fmt.Sprintf("%d.%d", entries[i].unix, i-firstUpTo(entries, entries[i].unix))
}

func firstUpTo[Record any](entries []entry[Record], unix int64) int {
	i, _ := slices.BinarySearchFunc(entries, unix, func(e entry[Record], unix int64) int { return cmp.Compare(unix, e.unix) })
	return i
}

func startOf[Record any](in paging, entries []entry[Record]) (int, error) {
	if in.Cursor == "" {
		return min(in.Offset, len(entries)), nil
	}
	var unix int64
	var place uint16
	if _, err := fmt.Sscanf(in.Cursor, "%d.%d", &unix, &place); err != nil {
		return 0, fitness.FieldErrorf("cursor", "That is not a next_cursor of this tool. Leave it out to start again.")
	}
	return min(firstUpTo(entries, unix)+int(place), len(entries)), nil
}

func sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), " ")
}

// withFigures adds a column for each field.
func withFigures[Record any](fields []api.Field, figures func(Record) api.Figures, columns ...tools.Column[Record]) func([]Record) []tools.Column[Record] {
	for _, field := range fields {
		columns = append(columns, tools.Column[Record]{Name: field.Column, Cell: func(r Record) tools.Cell { return tools.Number(figures(r).Get(field.Name), field.Decimals) }})
	}
	return func([]Record) []tools.Column[Record] { return columns }
}

// flag is a cell that is true or missing, so that a column of none is left out.
func flag(set bool) tools.Cell {
	if set {
		return true
	}
	return nil
}

// measured is the cell of a value of which 0 means none.
func measured(value float64) tools.Cell {
	if value == 0 {
		return nil
	}
	return value
}
