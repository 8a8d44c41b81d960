package shape

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

// Schema is a JSON schema. It uses $ref and anyOf, so it is for results and
// resources, not for a tool's listing.
type Schema struct {
	Ref         string             `json:"$ref,omitempty"`
	Type        string             `json:"type,omitempty"`
	Description string             `json:"description,omitempty"`
	Format      string             `json:"format,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Minimum     *float64           `json:"minimum,omitempty"`
	Maximum     *float64           `json:"maximum,omitempty"`
	MaxLength   int                `json:"maxLength,omitempty"`
	MaxItems    int                `json:"maxItems,omitempty"`
	Items       *Schema            `json:"items,omitempty"`
	AnyOf       []*Schema          `json:"anyOf,omitempty"`
	Properties  map[string]*Schema `json:"properties,omitempty"`
	Required    []string           `json:"required,omitempty"`
	// Others is false for a struct, and the schema of the values for a map.
	Others any                `json:"additionalProperties,omitempty"`
	Defs   map[string]*Schema `json:"$defs,omitempty"`
}

// Of describes what Decode takes for a T.
func Of[T any]() *Schema {
	defs := map[string]*Schema{}
	root := describe(reflect.TypeFor[T](), "", defs)
	root.Defs = defs
	return root
}

func describe(t reflect.Type, tag reflect.StructTag, defs map[string]*Schema) *Schema {
	if t == reflect.TypeFor[fitness.Date]() {
		return &Schema{Type: "string", Format: "date"}
	}
	if t == reflect.TypeFor[json.RawMessage]() {
		return &Schema{}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem(), tag, defs)
	case reflect.Struct:
		return describeStruct(t, defs)
	case reflect.Map:
		return &Schema{Type: "object", Others: describe(t.Elem(), tag, defs)}
	case reflect.Slice:
		return &Schema{Type: "array", Items: describe(t.Elem(), tag, defs), MaxItems: limit(tag, "items", 0)}
	case reflect.String:
		return &Schema{Type: "string", Enum: choices(tag), MaxLength: limit(tag, "max", 0)}
	case reflect.Bool:
		return &Schema{Type: "boolean"}
	}
	number, zero := &Schema{Type: "number"}, reflect.Zero(t)
	if zero.CanInt() {
		number.Type = "integer"
	}
	if least, most, found := bounds(tag); found {
		number.Minimum, number.Maximum = &least, &most
	}
	if worded, ok := zero.Interface().(Worded); ok {
		word, _ := worded.Word()
		return &Schema{AnyOf: []*Schema{number, {Enum: []string{word}}}}
	}
	return number
}

func describeStruct(t reflect.Type, defs map[string]*Schema) *Schema {
	name := strings.ToLower(t.Name())
	if defs[name] == nil {
		object := &Schema{Type: "object", Properties: map[string]*Schema{}, Others: false}
		defs[name] = object
		for _, f := range fieldsOf(t) {
			property := describe(f.Type, f.Tag, defs)
			property.Description, object.Properties[f.key] = f.Tag.Get("doc"), property
			if f.required {
				object.Required = append(object.Required, f.key)
			}
		}
	}
	return &Schema{Ref: "#/$defs/" + name}
}

// Keys lists a struct's keys in a line, each with its choices.
func Keys[T any]() string {
	var keys []string
	for _, f := range fieldsOf(reflect.TypeFor[T]()) {
		if values := choices(f.Tag); len(values) > 0 {
			f.key += " (" + strings.Join(values, "|") + ")"
		}
		keys = append(keys, f.key)
	}
	return strings.Join(keys, ", ")
}
