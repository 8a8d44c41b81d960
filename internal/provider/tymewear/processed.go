package tymewear

import "encoding/json"

// Processed is one row of processed data.
type Processed struct {
	Object
	// TimeKey is the member that gives the elapsed seconds, and Time its value.
	// Both are unset in a row without one.
	TimeKey string
	Time    *float64
}

// ProcessedIn finds the rows in a reply to GetProcessed or GetNewProcessed. It
// is not ok if the reply has no list of them.
func ProcessedIn(content json.RawMessage) (rows []Processed, ok bool) {
	items := rowsUnder(content, 2)
	for _, item := range items {
		row := Processed{Object: ObjectOf(item)}
		for _, key := range []string{"time", "elapsed_time", "elapsed_seconds", "seconds", "second"} {
			if row.Time = row.Number(key); row.Time != nil {
				row.TimeKey = key
				break
			}
		}
		if row.Object != nil {
			rows = append(rows, row)
		}
	}
	return rows, items != nil
}

func rowsUnder(content json.RawMessage, levels int) (items []json.RawMessage) {
	if json.Unmarshal(content, &items) == nil || levels == 0 {
		return items
	}
	wrapper := ObjectOf(content)
	for _, key := range []string{"data", "results", "records", "samples"} {
		if items := rowsUnder(wrapper[key], levels-1); items != nil {
			return items
		}
	}
	return nil
}
