package privacy

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
)

var (
	// credentialKey has no space in it, so a name that the athlete gave is none.
	credentialKey = regexp.MustCompile(`(?i)^\S*(token|passw|secret|credential|authorization|signature|cookie|(api|access|session|private)_?key|auth_?code|jwt|bearer)\S*$`)
	// credentialText is a link with a query, which may be signed, or a token.
	credentialText = regexp.MustCompile(`(?i)[a-z][a-z0-9+.-]*://[^\s"?]+\?[^\s"]*(sig|token|key|credential|auth|policy)[\w-]*=[^\s"]+|\beyJ[\w-]+\.[\w.-]+|` +
		`\w*(token|api_?key)\w*\\?["']?\s*[:=]\s*\\?["']?[\w.+/=-]{8,}`)
)

// WithoutCredentials is for the athlete's own copy of a vendor's JSON. It removes
// only what could open the vendor's account or files, and returns JSON that has
// none of that as it is.
func WithoutCredentials(text []byte) ([]byte, error) {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	changed := false
	if value = strip(value, &changed); !changed {
		return text, nil
	}
	return json.Marshal(value)
}

func strip(value any, changed *bool) any {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			if credentialKey.MatchString(key) {
				delete(value, key)
				*changed = true
			} else {
				value[key] = strip(member, changed)
			}
		}
	case []any:
		for i := range value {
			value[i] = strip(value[i], changed)
		}
	case string:
		if strings.ContainsAny(value, ".:=") && credentialText.MatchString(value) {
			*changed = true
			return credentialText.ReplaceAllLiteralString(value, removed)
		}
	}
	return value
}
