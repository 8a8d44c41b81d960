package account

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"
)

func TestShippedHash(t *testing.T) {
	h := newHasher()
	phc, err := h.hash(t.Context(), "cr\u00e8me br\u00fbl\u00e9e uphill", "athlete@example.com")
	if err != nil || !strings.HasPrefix(phc, "$argon2id$v=19$m=19456,t=2,p=1$") {
		t.Fatalf("got %q, %v", phc, err)
	}
	// The stored cost counts, not the current one, and so do the letters, not their encoding.
	h.cost = PasswordCost{MemoryKiB: 8, Passes: 1}
	if right, err := h.matches(t.Context(), "cre\u0300me bru\u0302le\u0301e uphill", phc); !right || err != nil {
		t.Errorf("got %v, %v", right, err)
	}
}

func TestHashesAreSaltedAndDamagedOnesMatchNothing(t *testing.T) {
	const password = "three unrelated words"
	h := newHasher()
	h.cost = PasswordCost{MemoryKiB: 8, Passes: 1}
	phc, _ := h.hash(t.Context(), password, "")
	if again, err := h.hash(t.Context(), password, ""); err != nil || again == phc {
		t.Errorf("got %q twice, %v", phc, err)
	}
	for _, damaged := range []string{password, phc[:len(phc)-4], phc[:strings.LastIndex(phc, "$")], strings.Replace(phc, "t=1", "t=0", 1)} {
		if right, err := h.matches(t.Context(), password, damaged); right || err == nil {
			t.Errorf("%q: got %v, %v", damaged, right, err)
		}
	}
}

func TestNoPasswordCostsAFullHash(t *testing.T) {
	h := newHasher()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	right, err := h.matches(t.Context(), "", "")
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; right || err != nil || used < uint64(h.cost.MemoryKiB)*1024 {
		t.Errorf("got %v, %v with %d bytes", right, err, used)
	}
}

func TestHashesWaitForASlot(t *testing.T) {
	h := newHasher()
	if !h.slots.TryAcquire(hashesAtOnce) {
		t.Fatal("slots are taken")
	}
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if _, err := h.matches(ctx, "three unrelated words", ""); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
