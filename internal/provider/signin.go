package provider

import "net/url"

// Form is one way to sign in, or a later step of one. The site renders it.
type Form struct {
	// Name comes back as Attempt.Form.
	Name  string
	Title string
	// Help are paragraphs above the fields, and Links follow them.
	Help   []string
	Links  []Outlink
	Fields []Field
	Button string
	// Fallback marks a way that is folded away until the usual one is Blocked.
	Fallback bool
	// Spaced marks a form that waits its turn among all users, and is paused
	// for all of them after a Blocked failure.
	Spaced bool
}

// Outlink opens a vendor's page in another tab.
type Outlink struct{ Label, URL string }

// Input is the kind of a Field.
type Input string

// The inputs. What is typed into a Password, a Code, a Paste or a File is never
// shown again. Values are trimmed, but for a Password.
const (
	Text     Input = "text"
	Email    Input = "email"
	Password Input = "password"
	// Code is a short one-time code.
	Code Input = "code"
	// Paste is a long secret text.
	Paste Input = "paste"
	// File is a small text file, whose content is the value.
	File   Input = "file"
	Choice Input = "choice"
	// Count is a whole number above 0.
	Count Input = "count"
)

// Field is one input of a form, of an App, or among the options.
type Field struct {
	Name, Label, Hint string
	Input             Input
	// Choices are those of a Choice.
	Choices []Option
	// Default stands in for an empty value. A field without one is required.
	Default string
	// Env names the setting that fixes an App field.
	Env string
}

// Option is one value of a Choice.
type Option struct{ Value, Label string }

// Callback is the Form of an attempt that arrives at Server.CallbackURL. It
// reaches a provider only while that user has a sign-in under way.
const Callback = "callback"

// Attempt is a submitted Form or a callback.
type Attempt struct {
	Form string
	// Values have been checked against the form's fields. Those of a callback
	// are its query, and RawQuery is the same undecoded.
	Values   url.Values
	RawQuery string
	// State is that of the step before, and nil for one of Provider.Forms.
	State []byte
}

// Step is how an attempt goes on. One of Account, Ask and Redirect is set.
type Step struct {
	// Account ends the sign-in.
	Account *Account
	Ask     *Form
	// Redirect is the vendor's page to send the browser to.
	Redirect string
	// State is kept sealed for the next step, which may run on another replica.
	// Returned along with an error, it replaces that of the step being tried.
	State []byte
}

// Account is a vendor account that has been signed in to.
type Account struct {
	// ID tells the vendor's accounts apart, and is never shown.
	ID          string
	Credentials Credentials
	// Options are values of Info.Options that were asked for on the way.
	Options map[string]string
}
