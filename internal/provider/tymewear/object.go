package tymewear

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Object is a JSON object whose members are read one at a time, so that one of
// an unexpected type spoils no other.
type Object map[string]json.RawMessage

// ObjectOf returns nil for JSON that is no object.
func ObjectOf(text []byte) Object {
	var o Object
	if json.Unmarshal(text, &o) != nil {
		return nil
	}
	return o
}

// Child follows keys through nested objects, and is nil where they end.
func (o Object) Child(keys ...string) Object {
	for _, key := range keys {
		o = ObjectOf(o[key])
	}
	return o
}

// List is nil for a member that is no array.
func (o Object) List(key string) (items []json.RawMessage) {
	if json.Unmarshal(o[key], &items) != nil {
		return nil
	}
	return items
}

// Text reads a string, or a number as it is written. Anything else is "".
func (o Object) Text(key string) string { return textOf(o[key]) }

func textOf(raw json.RawMessage) (text string) {
	if len(raw) > 0 && (raw[0] == '-' || raw[0] >= '0' && raw[0] <= '9') {
		return string(raw)
	}
	_ = json.Unmarshal(raw, &text)
	return strings.TrimSpace(text)
}

// Number reads a number, also from a string. Anything else is nil.
func (o Object) Number(key string) *float64 { return numberOf(o[key]) }

func numberOf(raw json.RawMessage) *float64 {
	value, err := strconv.ParseFloat(textOf(raw), 64)
	if err != nil || !(math.Abs(value) < 1e15) {
		return nil
	}
	return &value
}

// Positive is Number for a member in which 0 stands for "not set".
func (o Object) Positive(key string) *float64 { return positive(o.Number(key)) }

func positive(value *float64) *float64 {
	if value == nil || *value <= 0 {
		return nil
	}
	return value
}

// Flag is nil for a member that is not true or false.
func (o Object) Flag(key string) (flag *bool) {
	if json.Unmarshal(o[key], &flag) != nil {
		return nil
	}
	return flag
}

// Only returns the members with these keys, which are separated by spaces.
func (o Object) Only(keys string) Object {
	kept := Object{}
	for key := range strings.FieldsSeq(keys) {
		if value, found := o[key]; found {
			kept[key] = value
		}
	}
	return kept
}

// JSON encodes the object, with its keys in order.
func (o Object) JSON() []byte {
	text, _ := json.Marshal(o) // its members are JSON already
	return text
}

// Omitted describes a member that was not kept.
type Omitted struct {
	// Type is "list", "dict", "str" or "value".
	Type   string `json:"type"`
	Length int    `json:"length"`
}

// Slim is the part of a reply that is kept.
type Slim struct {
	Kept    Object             `json:"kept"`
	Omitted map[string]Omitted `json:"omitted"`
}

// maxKept is the most bytes of one member that are kept.
const maxKept = 8 << 10

// slim keeps only members that are known, so that neither the long arrays nor
// whatever else Tyme Wear adds, a signed link say, comes to rest in the store.
func (o Object) slim(keys string) Slim {
	known := strings.Fields(keys)
	s := Slim{Kept: Object{}, Omitted: map[string]Omitted{}}
	for key, value := range o {
		switch {
		case slices.Contains(known, key) && len(value) <= maxKept:
			s.Kept[key] = value
		case bytes.HasPrefix(value, []byte("[")):
			s.Omitted[key] = Omitted{"list", len(o.List(key))}
		case bytes.HasPrefix(value, []byte("{")):
			s.Omitted[key] = Omitted{"dict", len(o.Child(key))}
		case bytes.HasPrefix(value, []byte(`"`)):
			s.Omitted[key] = Omitted{"str", len(o.Text(key))}
		case string(value) != "null":
			s.Omitted[key] = Omitted{"value", 1}
		}
	}
	return s
}
