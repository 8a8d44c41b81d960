// Package secret makes random tokens and derives keys from the secret key.
package secret

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"unicode/utf8"
)

// MinKeyLength is the fewest characters of a secret key.
const MinKeyLength = 32

// Keyring is the secret key, followed by the earlier ones that are still read.
type Keyring struct {
	keys []string
}

// NewKeyring checks the keys' length.
func NewKeyring(current string, old ...string) (*Keyring, error) {
	keys := append([]string{current}, old...)
	for _, key := range keys {
		if utf8.RuneCountInString(key) < MinKeyLength {
			return nil, fmt.Errorf("a secret key needs %d characters or more; make one with: openssl rand -hex 32", MinKeyLength)
		}
	}
	return &Keyring{keys: keys}, nil
}

// Subkeys derives a 32-byte key for one purpose from each key, the current first.
func (k *Keyring) Subkeys(purpose string) [][]byte {
	subkeys := make([][]byte, len(k.keys))
	for i, key := range k.keys {
		mac := hmac.New(sha256.New, []byte(key))
		mac.Write([]byte("musette " + purpose))
		subkeys[i] = mac.Sum(nil)
	}
	return subkeys
}

// CheckValue identifies the current key without revealing it.
func (k *Keyring) CheckValue() string { return k.checkValues()[0] }

// Has reports whether checkValue is that of the current key or an earlier one.
func (k *Keyring) Has(checkValue string) bool { return slices.Contains(k.checkValues(), checkValue) }

func (k *Keyring) checkValues() []string {
	var values []string
	for _, subkey := range k.Subkeys("check value") {
		values = append(values, hex.EncodeToString(subkey[:8]))
	}
	return values
}
