package secret

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"errors"
)

const (
	sealVersion = 1
	keyIDBytes  = 8
)

// The errors of Open.
var (
	ErrUnknownKey = errors.New("a stored secret was sealed under another secret key; add that key to MUSETTE_OLD_SECRET_KEYS")
	ErrDamaged    = errors.New("a stored secret is damaged, or belongs to another record")
)

// Sealer encrypts secrets of one purpose with AES-256-GCM. A ciphertext is a
// version byte, the id of its key, a random nonce, and the encrypted text.
type Sealer struct {
	// keys has the current key first.
	keys []sealingKey
}

type sealingKey struct {
	// header is the version and the key's id.
	header []byte
	aead   cipher.AEAD
}

// Sealer returns the sealer of a purpose. No other purpose can open what it seals.
func (k *Keyring) Sealer(purpose string) *Sealer {
	s := &Sealer{}
	ids := k.Subkeys("sealing key id")
	for i, subkey := range k.Subkeys("sealing for " + purpose) {
		// Neither call can fail on a key of 32 bytes.
		block, _ := aes.NewCipher(subkey)
		aead, _ := cipher.NewGCMWithRandomNonce(block)
		s.keys = append(s.keys, sealingKey{append([]byte{sealVersion}, ids[i][:keyIDBytes]...), aead})
	}
	return s
}

// Seal encrypts under the current key. associated names the record that will
// hold the result, so that it cannot be moved to another.
func (s *Sealer) Seal(plain []byte, associated string) []byte {
	key := s.keys[0]
	return key.aead.Seal(bytes.Clone(key.header), nil, plain, []byte(associated))
}

// Current reports whether something was sealed under the current key.
func (s *Sealer) Current(sealed []byte) bool { return bytes.HasPrefix(sealed, s.keys[0].header) }

// Open decrypts what Seal made under the current key or an earlier one.
func (s *Sealer) Open(sealed []byte, associated string) ([]byte, error) {
	if len(sealed) <= keyIDBytes || sealed[0] != sealVersion {
		return nil, ErrDamaged
	}
	for _, key := range s.keys {
		if body, ok := bytes.CutPrefix(sealed, key.header); ok {
			plain, err := key.aead.Open(nil, nil, body, []byte(associated))
			if err != nil {
				return nil, ErrDamaged
			}
			return plain, nil
		}
	}
	return nil, ErrUnknownKey
}
