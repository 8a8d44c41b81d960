package account

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/sync/semaphore"
	"golang.org/x/text/unicode/norm"

	"github.com/musette/musette/internal/fitness"
)

// The length of a password, in characters.
const (
	MinPassword = 10
	MaxPassword = 256
)

const (
	saltBytes = 16
	hashBytes = 32
	// hashesAtOnce bounds the memory of a burst of sign-ins.
	hashesAtOnce = 2
	// phcPrefix starts a PHC string; the salt and the hash follow.
	phcPrefix = "$argon2id$v=19$m=%d,t=%d,p=1$"
)

// PasswordCost is the work of one argon2id hash.
type PasswordCost struct {
	MemoryKiB, Passes uint32
}

type hasher struct {
	cost  PasswordCost
	slots *semaphore.Weighted
	off   bool
}

func passwordsOff() error {
	return fitness.Errorf(fitness.Forbidden, "Passwords are turned off on this server. Sign in through a provider instead.")
}

// newHasher has OWASP's parameters for argon2id.
func newHasher() hasher {
	return hasher{cost: PasswordCost{MemoryKiB: 19 * 1024, Passes: 2}, slots: semaphore.NewWeighted(hashesAtOnce)}
}

// derive normalises the password, since keyboards differ in how they compose accents.
func (h hasher) derive(ctx context.Context, password string, salt []byte, cost PasswordCost) ([]byte, error) {
	if err := h.slots.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer h.slots.Release(1)
	return argon2.IDKey([]byte(norm.NFKC.String(password)), salt, cost.Passes, cost.MemoryKiB, 1, hashBytes), nil
}

// hash checks a new password against the rules and returns its PHC string.
func (h hasher) hash(ctx context.Context, password, email string) (string, error) {
	switch length := utf8.RuneCountInString(password); {
	case h.off:
		return "", passwordsOff()
	case length < MinPassword:
		return "", fitness.FieldErrorf("password", "Choose a password of %d characters or more. A few unrelated words work well.", MinPassword)
	case length > MaxPassword:
		return "", fitness.FieldErrorf("password", "Choose a password of %d characters or fewer.", MaxPassword)
	case strings.EqualFold(strings.TrimSpace(password), email):
		return "", fitness.FieldErrorf("password", "Choose a password that is not your e-mail address.")
	}
	salt := make([]byte, saltBytes)
	rand.Read(salt)
	sum, err := h.derive(ctx, password, salt, h.cost)
	if err != nil {
		return "", err
	}
	encode := base64.RawStdEncoding.EncodeToString
	return fmt.Sprintf(phcPrefix, h.cost.MemoryKiB, h.cost.Passes) + encode(salt) + "$" + encode(sum), nil
}

// matches reports whether password is the one in a PHC string. An empty string
// matches nothing but takes as long, so timing does not tell who has an account.
func (h hasher) matches(ctx context.Context, password, phc string) (bool, error) {
	cost, salt, want := h.cost, make([]byte, saltBytes), []byte(nil)
	if phc != "" {
		var err error
		if cost, salt, want, err = parsePHC(phc); err != nil {
			return false, err
		}
	}
	got, err := h.derive(ctx, password, salt, cost)
	return err == nil && subtle.ConstantTimeCompare(got, want) == 1, err
}

func parsePHC(phc string) (cost PasswordCost, salt, sum []byte, err error) {
	var rest string
	_, formErr := fmt.Sscanf(phc, phcPrefix+"%s", &cost.MemoryKiB, &cost.Passes, &rest)
	saltText, sumText, _ := strings.Cut(rest, "$")
	salt, saltErr := base64.RawStdEncoding.DecodeString(saltText)
	sum, sumErr := base64.RawStdEncoding.DecodeString(sumText)
	if errors.Join(formErr, saltErr, sumErr) != nil || cost.Passes == 0 || len(sum) != hashBytes {
		return cost, nil, nil, errors.New("a stored password hash is damaged")
	}
	return cost, salt, sum, nil
}
