package connection

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

// MaxPasteBytes bounds a pasted page or an uploaded file.
const MaxPasteBytes = 256 << 10

const maxLineBytes = 4 << 10

// checkField returns a field's value as it counts.
func checkField(field provider.Field, value string) (string, error) {
	if field.Input != provider.Password && field.Input != provider.File {
		value = strings.TrimSpace(value)
	}
	value = cmp.Or(value, field.Default)
	limit := maxLineBytes
	if field.Input == provider.Paste || field.Input == provider.File {
		limit = MaxPasteBytes
	}
	count, _ := strconv.Atoi(value)
	problem := ""
	switch {
	case value == "" && field.Input == provider.File:
		problem = "Choose a file."
	case field.Input == provider.Choice && !slices.ContainsFunc(field.Choices, func(o provider.Option) bool { return o.Value == value }):
		problem = "Choose one of these."
	case value == "":
		problem = "Fill this in."
	case len(value) > limit:
		problem = "This is too long to be the right thing."
	case field.Input != provider.File && !utf8.ValidString(value):
		problem = "This is not text."
	case field.Input == provider.Count && count <= 0:
		problem = "Give a whole number above 0."
	default:
		return value, nil
	}
	return "", fitness.FieldErrorf(field.Name, "%s", problem)
}

// checkFields returns the values of these fields, and no others.
func checkFields(fields []provider.Field, values url.Values) (url.Values, error) {
	checked := url.Values{}
	for _, field := range fields {
		value, err := checkField(field, values.Get(field.Name))
		if err != nil {
			return nil, err
		}
		checked.Set(field.Name, value)
	}
	return checked, nil
}

func withDefaults(fields []provider.Field, values map[string]string) map[string]string {
	all := make(map[string]string, len(fields))
	for _, field := range fields {
		all[field.Name] = cmp.Or(values[field.Name], field.Default)
	}
	return all
}

// IsSecret reports whether a field's value is never shown again.
func IsSecret(field provider.Field) bool {
	return slices.Contains([]provider.Input{provider.Password, provider.Code, provider.Paste, provider.File}, field.Input)
}
