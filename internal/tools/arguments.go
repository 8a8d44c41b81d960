package tools

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/musette/musette/internal/fitness"
)

// arguments is the schema of a tool's input.
type arguments struct {
	schema *jsonschema.Schema
	// each validates one argument, so that a refusal can name it.
	each map[string]*jsonschema.Resolved
}

func newArguments(input reflect.Type) (arguments, error) {
	schema, err := jsonschema.ForType(input, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[fitness.Date](): {Type: "string", Format: "date"},
	}})
	if err != nil {
		return arguments{}, err
	}
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{} // some clients insist on it
	}
	flatten(schema)
	a := arguments{schema: schema, each: map[string]*jsonschema.Resolved{}}
	for _, field := range reflect.VisibleFields(input) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		property := schema.Properties[name]
		if property == nil {
			continue
		}
		if err := constrain(property, field.Tag); err != nil {
			return arguments{}, fmt.Errorf("argument %s: %w", name, err)
		}
		if a.each[name], err = property.Resolve(nil); err != nil {
			return arguments{}, fmt.Errorf("argument %s: %w", name, err)
		}
	}
	return a, nil
}

// flatten replaces type lists such as ["null","string"], which some clients refuse.
func flatten(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if types := slices.DeleteFunc(schema.Types, func(t string) bool { return t == "null" }); len(types) == 1 {
		schema.Type, schema.Types = types[0], nil
	}
	flatten(schema.Items)
	for _, property := range schema.Properties {
		flatten(property)
	}
}

func constrain(property *jsonschema.Schema, tag reflect.StructTag) error {
	if values, ok := tag.Lookup("enum"); ok {
		for value := range strings.SplitSeq(values, ",") {
			property.Enum = append(property.Enum, value)
		}
	}
	if text, ok := tag.Lookup("min"); ok {
		least, err := strconv.ParseFloat(text, 64)
		property.Minimum = &least
		return err
	}
	return nil
}

// check validates the arguments of a call and returns them as JSON to decode.
// Models often send null, or an empty date or choice, for "not given"; those
// count as left out.
func (a arguments) check(sent any) ([]byte, error) {
	given, isObject := sent.(map[string]any)
	if !isObject && sent != nil {
		return nil, fitness.Errorf(fitness.Invalid, "The arguments must be a JSON object.")
	}
	valid := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		value, property := given[name], a.schema.Properties[name]
		switch {
		case property == nil:
			return nil, fitness.FieldErrorf(name, "There is no argument %q. %s", fitness.CleanLine(name, 40), a.offer())
		case value == nil, value == "" && (property.Format == "date" || property.Enum != nil):
			continue
		case a.each[name].Validate(value) != nil || !fitsFormat(property, value):
			return nil, fitness.FieldErrorf(name, "%s must be %s.", name, describe(property))
		}
		valid[name] = value
	}
	for _, name := range a.schema.Required {
		if valid[name] == nil {
			return nil, fitness.FieldErrorf(name, "%s is required. %s", name, a.schema.Properties[name].Description)
		}
	}
	return json.Marshal(valid)
}

// fitsFormat checks what JSON Schema leaves open.
func fitsFormat(property *jsonschema.Schema, value any) bool {
	switch value := value.(type) {
	case string:
		if property.Format == "date" {
			_, err := fitness.ParseDate(value)
			return err == nil
		}
	case float64:
		return value < 1e15 && value > -1e15
	}
	return true
}

func (a arguments) offer() string {
	if len(a.schema.PropertyOrder) == 0 {
		return "This tool takes none."
	}
	return "This tool takes: " + strings.Join(a.schema.PropertyOrder, ", ") + "."
}

// describe says in words what a property takes.
func describe(property *jsonschema.Schema) string {
	switch {
	case property.Enum != nil:
		return "one of " + strings.ReplaceAll(strings.Trim(fmt.Sprint(property.Enum), "[]"), " ", ", ")
	case property.Format == "date":
		return "a date written YYYY-MM-DD"
	case property.Type == "array":
		return "a list, each item " + describe(property.Items)
	}
	words := map[string]string{"string": "text", "integer": "a whole number", "number": "a number", "boolean": "true or false", "object": "an object as in the schema"}[property.Type]
	if property.Minimum != nil {
		words += fmt.Sprintf(", %v or more", *property.Minimum)
	}
	return words
}
