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
	// leaves validate each value that is no object of fields or list of such,
	// so that a refusal can name it.
	leaves map[*jsonschema.Schema]*jsonschema.Resolved
	// lenient are the arguments whose tool takes more than the schema says, and checks them itself.
	lenient map[*jsonschema.Schema]bool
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
	a := arguments{schema: schema, leaves: map[*jsonschema.Schema]*jsonschema.Resolved{}, lenient: map[*jsonschema.Schema]bool{}}
	for _, field := range reflect.VisibleFields(input) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		property := schema.Properties[name]
		if property == nil {
			continue
		}
		if err := constrain(property, field.Tag); err != nil {
			return arguments{}, fmt.Errorf("argument %s: %w", name, err)
		}
		if types, ok := field.Tag.Lookup("announce"); ok {
			announce(property, types)
			a.lenient[property] = true
		}
	}
	return a, a.resolve(schema)
}

func hasFields(schema *jsonschema.Schema) bool { return schema != nil && schema.Properties != nil }

func (a arguments) resolve(schema *jsonschema.Schema) (err error) {
	switch {
	case hasFields(schema):
		for name, property := range schema.Properties {
			if err := a.resolve(property); err != nil {
				return fmt.Errorf("argument %s: %w", name, err)
			}
		}
	case hasFields(schema.Items):
		err = a.resolve(schema.Items)
	default:
		a.leaves[schema], err = schema.Resolve(nil)
	}
	return err
}

// announce gives a field of type any the plain type in its `announce` tag, since
// strict clients want one: "integer", say, or "array,integer" for a list of them.
func announce(property *jsonschema.Schema, types string) {
	var ofItems string
	if property.Type, ofItems, _ = strings.Cut(types, ","); ofItems != "" {
		property.Items = &jsonschema.Schema{}
		announce(property.Items, ofItems)
	}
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
func (a arguments) check(sent any) ([]byte, error) {
	given, isObject := sent.(map[string]any)
	if !isObject && sent != nil {
		return nil, fitness.Errorf(fitness.Invalid, "The arguments must be a JSON object.")
	}
	valid, err := a.checkFields("", a.schema, given)
	if err != nil {
		return nil, err
	}
	return json.Marshal(valid)
}

// checkFields returns the fields of an object that count. Models often send null,
// or an empty date or choice, for "not given"; those count as left out.
func (a arguments) checkFields(path string, schema *jsonschema.Schema, given map[string]any) (valid map[string]any, err error) {
	pathOf := func(name string) string { return strings.TrimPrefix(path+"."+name, ".") }
	valid = map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		value, property := given[name], schema.Properties[name]
		switch {
		case property == nil && path == "":
			return nil, fitness.FieldErrorf(name, "There is no argument %q. This tool takes%s.", fitness.CleanLine(name, 40), offer(schema))
		case property == nil:
			return nil, fitness.FieldErrorf(path, "%s has no field %q. It takes%s.", path, fitness.CleanLine(name, 40), offer(schema))
		case value == nil, value == "" && (property.Format == "date" || property.Enum != nil || a.lenient[property]):
			continue
		}
		if valid[name], err = a.checkValue(pathOf(name), property, value); err != nil {
			return nil, err
		}
	}
	for _, name := range schema.Required {
		if valid[name] == nil {
			return nil, fitness.FieldErrorf(pathOf(name), "%s is required. %s", pathOf(name), schema.Properties[name].Description)
		}
	}
	return valid, nil
}

func (a arguments) checkValue(path string, schema *jsonschema.Schema, value any) (_ any, err error) {
	fields, isObject := value.(map[string]any)
	items, isList := value.([]any)
	switch leaf := a.leaves[schema]; {
	case a.lenient[schema], leaf != nil && leaf.Validate(value) == nil && fitsFormat(schema, value):
		return value, nil
	case isObject && hasFields(schema):
		return a.checkFields(path, schema, fields)
	case isList && hasFields(schema.Items):
		valid := make([]any, len(items))
		for i := 0; i < len(items) && err == nil; i++ {
			valid[i], err = a.checkValue(fmt.Sprintf("%s[%d]", path, i), schema.Items, items[i])
		}
		return valid, err
	}
	return nil, fitness.FieldErrorf(path, "%s must be %s.", path, describe(schema))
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

// offer completes "It takes".
func offer(schema *jsonschema.Schema) string {
	if len(schema.PropertyOrder) == 0 {
		return " none"
	}
	return ": " + strings.Join(schema.PropertyOrder, ", ")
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
