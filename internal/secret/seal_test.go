package secret_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/musette/musette/internal/secret"
)

func sealerOf(t *testing.T, purpose, current string, old ...string) *secret.Sealer {
	t.Helper()
	keys, err := secret.NewKeyring(current, old...)
	if err != nil {
		t.Fatal(err)
	}
	return keys.Sealer(purpose)
}

func TestSealedTextOpensOnlyWhereItBelongs(t *testing.T) {
	first, second, plain := strings.Repeat("a", 32), strings.Repeat("b", 32), []byte("a refresh token")
	sealer, rotated := sealerOf(t, "tokens", first), sealerOf(t, "tokens", second, first)
	sealed := sealer.Seal(plain, "row 1")
	if bytes.Contains(sealed, plain) || bytes.Equal(sealed, sealer.Seal(plain, "row 1")) {
		t.Error("the ciphertext shows the text, or repeats")
	}
	for name, c := range map[string]struct {
		sealer     *secret.Sealer
		sealed     []byte
		associated string
		want       error
	}{
		"as sealed":                 {sealer, sealed, "row 1", nil},
		"after a rotation":          {rotated, sealed, "row 1", nil},
		"new text uses the new key": {sealerOf(t, "tokens", second), rotated.Seal(plain, "row 1"), "row 1", nil},
		"another record":            {sealer, sealed, "row 2", secret.ErrDamaged},
		"another purpose":           {sealerOf(t, "vendors", first), sealed, "row 1", secret.ErrDamaged},
		"another key":               {sealerOf(t, "tokens", second), sealed, "row 1", secret.ErrUnknownKey},
	} {
		got, err := c.sealer.Open(c.sealed, c.associated)
		if !errors.Is(err, c.want) || bytes.Equal(got, plain) != (c.want == nil) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	for i := range sealed {
		changed := bytes.Clone(sealed)
		changed[i] ^= 1
		for _, damaged := range [][]byte{changed, sealed[:i]} {
			if _, err := sealer.Open(damaged, "row 1"); err == nil {
				t.Errorf("opened with damage at byte %d", i)
			}
		}
	}
}
