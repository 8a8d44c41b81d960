package privacy_test

import (
	"testing"

	"github.com/musette/musette/internal/privacy"
)

func TestWithoutCredentialsLeavesAllElse(t *testing.T) {
	const own = `{"z": 1.50, "email":"a@example.com", "Signature squat":"secret: breathe", "keys":["a"], "video":"https://example.com/watch?v=1"}`
	for text, want := range map[string]string{
		own: own,
		`{"a":[{"accessToken":"x","api_key":1,"n":12345678901234567890}]}`:    `{"a":[{"n":12345678901234567890}]}`,
		`["Open https://example.com/f?X-Amz-Signature=abc now","eyJhb.cD.e"]`: `["Open [removed] now","[removed]"]`,
		`{"log":"{\"refresh_token\":\"abcdefgh1\"}"}`:                         `{"log":"{\"[removed]\"}"}`,
	} {
		if got, err := privacy.WithoutCredentials([]byte(text)); err != nil || string(got) != want {
			t.Errorf("%s gives %s: %v", text, got, err)
		}
	}
}
