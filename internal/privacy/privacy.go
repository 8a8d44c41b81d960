// Package privacy removes from a vendor's JSON what an agent has no need to
// know: secrets, who the athlete is, which devices they own, and where they were.
package privacy

import (
	"bytes"
	"encoding/json"
	"net/url"
	"regexp"
	"strings"
)

// maxDepth is deeper than any real reply nests.
const maxDepth = 32

// Rules say what may stay. The zero value removes the most.
type Rules struct {
	// Location keeps coordinates.
	Location bool
	// IDs keeps the "id" of the reply's own items, for a reply about things that
	// other tools take by id.
	IDs bool
	// Person is for a reply about a person, whose "name" is then theirs.
	Person bool
}

// Project decodes JSON and returns what may be shown of it, with numbers as
// json.Number. A private member of an object is left out. A private element of
// an array becomes nil, so that the others keep their places. The result is not
// ok if the text is no JSON.
func (r Rules) Project(text []byte) (value any, ok bool) { return r.project(text, 0) }

func (r Rules) project(text []byte, depth int) (value any, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if !json.Valid(text) || decoder.Decode(&value) != nil {
		return nil, false
	}
	value, _ = r.value(value, depth)
	return value, true
}

// value changes objects and arrays in place. It returns nil and false for a
// value of which nothing may stay.
func (r Rules) value(value any, depth int) (any, bool) {
	if depth > maxDepth {
		return nil, false
	}
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			var kept bool
			if value[key], kept = r.member(key, member, depth); !kept {
				delete(value, key)
			}
		}
	case []any:
		for i := range value {
			value[i], _ = r.value(value[i], depth+1)
		}
	case string:
		// Some replies hold JSON as text.
		if start := strings.TrimSpace(value); strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[") {
			if inner, ok := r.project([]byte(value), depth+1); ok {
				return inner, inner != nil
			}
		}
		if text := r.Text(value); text != "" {
			return text, true
		}
		return nil, false
	case json.Number:
		if _, err := value.Float64(); err != nil {
			return nil, false
		}
	}
	return value, true
}

// handle matches an id or a cursor: no e-mail address, link or sentence.
var handle = regexp.MustCompile(`^[\w=+%.-][\w=+%./-]{0,511}$`)

func (r Rules) member(name string, value any, depth int) (any, bool) {
	key := keyOf(name)
	text, isText := value.(string)
	switch {
	case r.Text(name) != name:
		return nil, false
	case key.is("activity_id detection_id integration_id"), key.is("id") && r.IDs && !r.Person:
		if isText {
			return text, handle.MatchString(text)
		}
	case key.is("next previous cursor next_cursor") && isText && r.IDs:
		if link, err := url.Parse(text); err == nil && link.RawQuery != "" {
			text = link.Query().Get("cursor")
		}
		return text, handle.MatchString(text)
	case r.private(key):
		return nil, false
	case key.endsIn(holders):
		r.Person = true
		if !onlyObjects(value) { // a bare id or name
			return nil, false
		}
	}
	r.IDs = r.IDs && key.endsIn(wrappers)
	return r.value(value, depth+1)
}

// onlyObjects reports whether a value is an object or a list of them.
func onlyObjects(value any) bool {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	for _, item := range items {
		if _, isObject := item.(map[string]any); !isObject {
			return false
		}
	}
	return true
}
