package tymewear

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/privacy"
	"github.com/musette/musette/internal/provider"
	tw "github.com/musette/musette/internal/provider/tymewear"
	"github.com/musette/musette/internal/tools"
)

// object is JSON that is passed through, after the privacy projection.
type object = map[string]any

// shown projects a part of a reply. It is nil if there is none.
func shown(r privacy.Rules, content []byte) any {
	value, _ := r.Project(content)
	return value
}

// shownObject is shown for a result, which must be an object: anything else goes under "data".
func shownObject(r privacy.Rules, content []byte) object {
	value := shown(r, content)
	if o, isObject := value.(object); isObject {
		return o
	}
	return object{"data": value}
}

// passed projects the JSON of a reply.
func passed(r privacy.Rules, reply provider.Reply) (object, error) {
	if err := refusal(reply.Status); err != nil || len(bytes.TrimSpace(reply.Body)) == 0 {
		return object{"data": nil}, err
	}
	content, err := tw.Content(reply)
	return shownObject(r, content), err
}

// cursorArg is the argument of a tool whose reply may be of any size.
type cursorArg struct {
	Cursor string `json:"cursor,omitempty" jsonschema:"The next_cursor of the result before."`
}

const (
	// A list is paged from this many bytes, which spares those whose places have a meaning.
	longList = 2 << 10
	// A list with an element of this many bytes is paged inside its elements.
	longElement = 8 << 10
	// maxElements is more than a result can hold.
	maxElements = 20000
)

// page cuts the long lists of a result that is too large, all at the same places.
func (c cursorArg) page(result object) (object, error) {
	offset, err := strconv.Atoi(cmp.Or(c.Cursor, "0"))
	if err != nil || offset < 0 || offset > math.MaxInt32 {
		return nil, fitness.FieldErrorf("cursor", "Pass next_cursor back unchanged, or leave it out to start again.")
	}
	if offset == 0 && sizeOf(result) <= tools.MaxBytes {
		return result, nil
	}
	lengths := map[string]int{}
	cut := cutter(result, "", lengths)
	longest := slices.Max(append(slices.Collect(maps.Values(lengths)), 0))
	return tools.Fit(tools.MaxBytes, 1, max(1, min(longest-offset, maxElements)), func(n int) object {
		part := cut(offset, offset+n).(object)
		part["paging"] = object{
			"offset": offset, "count": n, "lengths": lengths,
			"note": "The lists in lengths are too long for one result, and hold up to count elements from offset.",
		}
		if offset+n < longest {
			part["next_cursor"] = strconv.Itoa(offset + n)
		}
		return part
	}), nil
}

func sizeOf(value any) int {
	text, _ := json.Marshal(value) // the pipeline reports what cannot be encoded
	return len(text)
}

// cutter returns what copies a value with its long lists cut, and notes their lengths by path.
func cutter(value any, path string, lengths map[string]int) func(from, to int) any {
	switch value := value.(type) {
	case object:
		members := map[string]func(int, int) any{}
		for key, member := range value {
			members[key] = cutter(member, strings.TrimPrefix(path+"."+key, "."), lengths)
		}
		return func(from, to int) any {
			part := object{}
			for key, cut := range members {
				part[key] = cut(from, to)
			}
			return part
		}
	case []any:
		if sizeOf(value) < longList {
			break
		}
		if !slices.ContainsFunc(value, func(element any) bool {
			_, flat := element.(json.Number)
			return !flat && sizeOf(element) > longElement
		}) {
			lengths[path] = max(lengths[path], len(value))
			return func(from, to int) any { return value[min(from, len(value)):min(to, len(value))] }
		}
		var elements []func(int, int) any
		for _, element := range value {
			elements = append(elements, cutter(element, path+"[]", lengths))
		}
		return func(from, to int) any {
			part := make([]any, len(elements))
			for i, cut := range elements {
				part[i] = cut(from, to)
			}
			return part
		}
	}
	return func(int, int) any { return value }
}
