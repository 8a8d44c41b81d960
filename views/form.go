package views

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/a-h/templ"

	"github.com/musette/musette/internal/fitness"
)

// The names of the hidden fields that carry a Frame's tokens.
const (
	CSRFField = "csrf"
	OnceField = "once"
)

// Form is what a form shows: the saved values or what was typed, and why it
// was refused, if it was.
type Form struct {
	Values url.Values
	Err    *fitness.Error
}

func (f Form) value(name string) string { return f.Values.Get(name) }

func (f Form) has(name, value string) bool { return slices.Contains(f.Values[name], value) }

// errorAt is the message for one field, or empty.
func (f Form) errorAt(name string) string {
	if f.Err == nil || f.Err.Field != name {
		return ""
	}
	return f.Err.Message
}

// field describes one labelled control.
type field struct {
	Name, Label, Hint string
	// ID is needed only when two forms of a page share a Name.
	ID string
	// Type is the input's type; text by default.
	Type     string
	Required bool
	// Attrs are further attributes of the control.
	Attrs templ.Attributes
}

func (f field) id() string { return cmp.Or(f.ID, f.Name) }

// attributes ties the control to its label, hint and error.
func (f field) attributes(form Form) templ.Attributes {
	attributes := templ.Attributes{"id": f.id(), "name": f.Name, "required": f.Required}
	if f.Hint != "" {
		attributes["aria-describedby"] = f.id() + "-hint"
	}
	if form.errorAt(f.Name) != "" {
		attributes["aria-describedby"] = f.id() + "-error" + either(f.Hint != "", " "+f.id()+"-hint", "")
		attributes["aria-invalid"] = "true"
		attributes["autofocus"] = true
	}
	for name, value := range f.Attrs {
		attributes[name] = value
	}
	return attributes
}

// option is one entry of a select, or one radio button or checkbox.
type option struct {
	Value, Label, Hint string
}
