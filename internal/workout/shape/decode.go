// Package shape reads JSON that a model wrote into a struct, strictly, and
// describes the same struct as a JSON schema. Both come from the field tags:
//
//	json:"name,omitempty"  the key; without omitempty or omitzero it is required
//	doc:"..."              its description
//	range:"30,230"         the bounds of a number, or of each number in a list
//	max:"40"               the most characters of a text; 200 without the tag
//	items:"20"             the most items of a list or map; 50 without the tag
//	enum:"a,b"             the values of a text, or of each text in a list
//
// A null counts as left out, and a lone value as a list of one. Keys that are
// left out keep the value that the struct has, so decoding can patch a record.
// A json.RawMessage takes any value.
package shape

import (
	"bytes"
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/musette/musette/internal/fitness"
)

const (
	defaultItems = 50
	maxDepth     = 16
)

// Worded is a number type that also takes one word in place of a number.
type Worded interface {
	// Word gives the word, and the number that stands for it.
	Word() (word string, value float64)
}

// Decode reads raw into the value that into points to. An error is Invalid and
// names the field at fault, starting with path.
func Decode(raw []byte, path string, into any) error {
	var value any
	if err := json.NewDecoder(bytes.NewReader(raw)).Decode(&value); err != nil {
		return fitness.FieldErrorf(path, "%s is not JSON.", path)
	}
	return decode(value, place{path: path}, reflect.ValueOf(into).Elem())
}

// Check holds a value that Go code made, such as a form's, to its tags.
func Check[T any](value T, path string) (checked T, err error) {
	raw, err := json.Marshal(value)
	if err != nil {
		return checked, fitness.FieldErrorf(path, "%s holds a number that is not one.", path)
	}
	return checked, Decode(raw, path, &checked)
}

// place is where a value stands, and the tags of its field.
type place struct {
	path  string
	tag   reflect.StructTag
	depth int
}

func (p place) errorf(format string, args ...any) error {
	return fitness.FieldErrorf(p.path, "%s %s", p.path, fmt.Sprintf(format, args...))
}

func (p place) key(name string, tag reflect.StructTag) place {
	return place{strings.TrimPrefix(p.path+"."+fitness.CleanLine(name, 40), "."), tag, p.depth + 1}
}

func limit(tag reflect.StructTag, name string, otherwise int) int {
	n, _ := strconv.Atoi(tag.Get(name))
	return cmp.Or(n, otherwise)
}

func bounds(tag reflect.StructTag) (least, most float64, found bool) {
	_, err := fmt.Sscanf(tag.Get("range"), "%g,%g", &least, &most)
	if err != nil {
		return -1e9, 1e9, false
	}
	return least, most, true
}

func choices(tag reflect.StructTag) []string {
	return strings.FieldsFunc(tag.Get("enum"), func(r rune) bool { return r == ',' })
}

func decode(value any, at place, into reflect.Value) error {
	if at.depth > maxDepth {
		return at.errorf("is nested too deeply.")
	}
	if date, isDate := into.Addr().Interface().(*fitness.Date); isDate {
		if text, _ := value.(string); date.UnmarshalText([]byte(text)) != nil {
			return at.errorf("must be a date written YYYY-MM-DD.")
		}
		return nil
	}
	if raw, isRaw := into.Addr().Interface().(*json.RawMessage); isRaw {
		var err error
		*raw, err = json.Marshal(value)
		return err
	}
	switch into.Kind() {
	case reflect.Pointer:
		// A copy is patched, so that what the pointer was shared with stays as it is.
		fresh := reflect.New(into.Type().Elem())
		if !into.IsNil() {
			fresh.Elem().Set(into.Elem())
		}
		into.Set(fresh)
		return decode(value, at, fresh.Elem())
	case reflect.Struct:
		return decodeStruct(value, at, into)
	case reflect.Map:
		return decodeMap(value, at, into)
	case reflect.Slice:
		return decodeList(value, at, into)
	case reflect.String:
		return decodeText(value, at, into)
	case reflect.Bool:
		truth, ok := value.(bool)
		if into.SetBool(truth); !ok {
			return at.errorf("must be true or false.")
		}
		return nil
	}
	return decodeNumber(value, at, into)
}

// field is a key of an object.
type field struct {
	reflect.StructField
	key      string
	required bool
}

func fieldsOf(t reflect.Type) (fields []field) {
	for _, f := range reflect.VisibleFields(t) {
		if key, options, _ := strings.Cut(f.Tag.Get("json"), ","); key != "" && key != "-" {
			fields = append(fields, field{f, key, options == ""})
		}
	}
	return fields
}

func decodeStruct(value any, at place, into reflect.Value) error {
	fields := fieldsOf(into.Type())
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.key
	}
	object, ok := value.(map[string]any)
	if !ok {
		return at.errorf("must be an object. Its keys are: %s.", strings.Join(keys, ", "))
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if !slices.Contains(keys, key) {
			return at.key(key, "").errorf("is not a key. The keys here are: %s.", strings.Join(keys, ", "))
		}
	}
	for _, f := range fields {
		given, target := object[f.key], into.FieldByIndex(f.Index)
		if given != nil {
			if err := decode(given, at.key(f.key, f.Tag), target); err != nil {
				return err
			}
		}
		if f.required && target.IsZero() && (given == nil || target.Kind() == reflect.String) {
			return at.key(f.key, "").errorf("%s", strings.TrimSpace("is required. "+f.Tag.Get("doc")))
		}
	}
	return nil
}

func decodeMap(value any, at place, into reflect.Value) error {
	object, ok := value.(map[string]any)
	if most := limit(at.tag, "items", defaultItems); !ok || len(object) > most {
		return at.errorf("must be an object of at most %d keys.", most)
	}
	into.Set(reflect.MakeMap(into.Type()))
	for _, name := range slices.Sorted(maps.Keys(object)) {
		key, item := reflect.New(into.Type().Key()), reflect.New(into.Type().Elem()).Elem()
		if date, isDate := key.Interface().(encoding.TextUnmarshaler); !isDate {
			key.Elem().SetString(fitness.CleanLine(name, 60))
		} else if date.UnmarshalText([]byte(name)) != nil {
			return at.key(name, "").errorf("is not a key. The keys here are dates written YYYY-MM-DD.")
		}
		if object[name] != nil {
			if err := decode(object[name], at.key(name, at.tag), item); err != nil {
				return err
			}
			into.SetMapIndex(key.Elem(), item)
		}
	}
	return nil
}

func decodeList(value any, at place, into reflect.Value) error {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	if most := limit(at.tag, "items", defaultItems); len(list) > most {
		return at.errorf("takes at most %d items.", most)
	}
	into.Set(reflect.MakeSlice(into.Type(), len(list), len(list)))
	for i, item := range list {
		inner := at
		if isList {
			inner.path = fmt.Sprintf("%s[%d]", at.path, i)
		}
		if err := decode(item, inner, into.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func decodeText(value any, at place, into reflect.Value) error {
	text, ok := value.(string)
	most := limit(at.tag, "max", fitness.MaxName)
	if text = fitness.CleanText(text, math.MaxInt); most <= fitness.MaxName {
		text = fitness.CleanLine(text, math.MaxInt)
	}
	if values := choices(at.tag); len(values) > 0 && (!ok || text != "") {
		i := slices.IndexFunc(values, func(v string) bool { return strings.EqualFold(v, text) })
		if i < 0 {
			return at.errorf("must be one of %s.", strings.Join(values, ", "))
		}
		text = values[i]
	}
	if !ok || utf8.RuneCountInString(text) > most {
		return at.errorf("must be text of at most %d characters.", most)
	}
	into.SetString(text)
	return nil
}

func decodeNumber(value any, at place, into reflect.Value) error {
	kind, or := "a number", ""
	if worded, ok := into.Interface().(Worded); ok {
		word, stands := worded.Word()
		if or = fmt.Sprintf(", or %q", word); value == word {
			into.SetFloat(stands)
			return nil
		}
	}
	if into.CanInt() {
		kind = "a whole number"
	}
	number, ok := value.(float64)
	least, most, bounded := bounds(at.tag)
	if bounded {
		kind += fmt.Sprintf(" from %g to %g", least, most)
	}
	switch {
	case !ok || number < least || number > most || into.CanInt() && number != math.Trunc(number):
		return at.errorf("must be %s%s.", kind, or)
	case into.CanInt():
		into.SetInt(int64(number))
	default:
		into.SetFloat(number)
	}
	return nil
}
