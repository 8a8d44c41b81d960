package account

import (
	"regexp"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

const (
	maxAddress = 254
	// Both patterns are ASCII and are matched before lowering the case, which
	// would turn some other letters, such as the Kelvin sign, into ASCII ones.
	atomPattern   = "[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
	labelPattern  = `[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?`
	domainPattern = labelPattern + `(\.` + labelPattern + `)+`
)

var (
	addressForm = regexp.MustCompile(`^` + atomPattern + `(\.` + atomPattern + `)*@` + domainPattern + `$`)
	domainForm  = regexp.MustCompile(`^` + domainPattern + `$`)
	quotedName  = regexp.MustCompile(`"[^"<>\n]*" *<`)
	namedForm   = regexp.MustCompile(`([^<>]*)<([^<>]*)>`)
)

// NormalizeEmail returns an address as it is stored: trimmed and in lower case.
func NormalizeEmail(text string) (string, error) {
	text = strings.TrimSpace(text)
	if len(text) > maxAddress || !addressForm.MatchString(text) {
		return "", fitness.FieldErrorf("email", "%q is not an e-mail address. Write it like athlete@example.com.", fitness.CleanLine(text, 80))
	}
	return strings.ToLower(text), nil
}

// normalizeEntry returns an allowlist entry as it is stored: an address, or "@"
// and a domain.
func normalizeEntry(text string) (string, error) {
	text = strings.TrimSpace(text)
	domain := strings.TrimPrefix(strings.TrimPrefix(text, "*@"), "@")
	if len(domain) < maxAddress && domainForm.MatchString(domain) {
		return "@" + strings.ToLower(domain), nil
	}
	if email, err := NormalizeEmail(text); err == nil {
		return email, nil
	}
	return "", fitness.FieldErrorf("entry", "%q is neither an address like athlete@example.com nor a domain like example.com.", fitness.CleanLine(text, 80))
}

// splitAddresses cuts a pasted list into what should each be an address. Words
// beside a bare address stay with it, so that "first last@example.com" is
// refused rather than read as someone else's address.
func splitAddresses(list string) []string {
	var found []string
	for _, piece := range strings.FieldsFunc(quotedName.ReplaceAllString(list, "<"), func(r rune) bool { return strings.ContainsRune(",;\t\r\n", r) }) {
		piece = namedForm.ReplaceAllStringFunc(piece, func(named string) string {
			parts := namedForm.FindStringSubmatch(named)
			return " " + strings.Join(append(slices.DeleteFunc(strings.Fields(parts[1]), lacksAt), parts[2]), " ") + " "
		})
		words := strings.Fields(piece)
		if slices.ContainsFunc(words, lacksAt) {
			words = []string{strings.Join(words, " ")}
		}
		for _, word := range words {
			found = append(found, strings.TrimPrefix(strings.TrimRight(strings.TrimLeft(word, `"'(`), `"').`), "mailto:"))
		}
	}
	return slices.DeleteFunc(found, func(text string) bool { return text == "" })
}

func lacksAt(word string) bool { return !strings.Contains(word, "@") }
