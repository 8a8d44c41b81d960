package secret

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// NewToken returns a prefix followed by 260 random bits in letters and digits.
func NewToken(prefix string) string {
	return prefix + strings.ToLower(rand.Text()+rand.Text())
}

// Hash is the form in which a token is stored. A token is random and long, so
// a plain SHA-256 cannot be reversed.
func Hash(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}
