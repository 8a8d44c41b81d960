package account

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/store/storetest"
)

// heldLedger is a Service whose first commit waits for release, so that a test
// decides who is in the second.
type heldLedger struct {
	*Service
	t       *testing.T
	caller  Caller
	release chan struct{}
	// meterReads counts how often a user's meter was read: once a user and commit.
	meterReads atomic.Int32
	queued     int
}

func holdLedger(t *testing.T, ctx context.Context, prepare func(*heldLedger)) (h *heldLedger, first <-chan error) {
	t.Helper()
	clock := func() time.Time { return time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC) }
	h = &heldLedger{Service: New(storetest.New(t), clock), t: t, release: make(chan struct{})}
	h.caller = h.newCaller("athlete@example.com")
	prepare(h)
	begun, answer := make(chan struct{}), make(chan error, 1)
	h.ledger.now = func() time.Time {
		if h.meterReads.Add(1) == 1 {
			close(begun)
			<-h.release
		}
		return clock()
	}
	go func() { answer <- h.Spend(ctx, h.caller) }()
	<-begun
	return h, answer
}

func (h *heldLedger) newCaller(email string) Caller {
	user, _, addErr := h.AddUser(h.t.Context(), NewUser{Email: email})
	_, key, keyErr := h.CreateKey(h.t.Context(), user, NewKey{Name: "Agent", Access: PresetRead()})
	caller, err := h.Authenticate(h.t.Context(), key)
	if err := errors.Join(addErr, keyErr, err); err != nil {
		h.t.Fatal(err)
	}
	return caller
}

// queue starts a call and returns once it waits for the next commit.
func (h *heldLedger) queue(call func() error) <-chan error {
	answer := make(chan error, 1)
	go func() { answer <- call() }()
	h.queued++
	for waiting := 0; waiting < h.queued; runtime.Gosched() {
		h.ledger.mu.Lock()
		waiting = len(h.ledger.waiting)
		h.ledger.mu.Unlock()
	}
	return answer
}

func (h *heldLedger) spend() error { return h.Spend(h.t.Context(), h.caller) }

func (h *heldLedger) finish(wantUsed int, answers ...<-chan error) {
	h.t.Helper()
	close(h.release)
	for _, answer := range answers {
		if err := <-answer; err != nil {
			h.t.Error(err)
		}
	}
	if quota, err := h.Quota(h.t.Context(), h.caller.User); err != nil || quota.Used != wantUsed {
		h.t.Errorf("used %d, want %d (%v)", quota.Used, wantUsed, err)
	}
}

func TestWaitingCallsShareOneCommit(t *testing.T) {
	h, first := holdLedger(t, t.Context(), func(*heldLedger) {})
	answers := []<-chan error{first}
	for range maxGroup + 1 {
		answers = append(answers, h.queue(h.spend))
	}
	h.finish(maxGroup+2, answers...)
	if commits := h.meterReads.Load(); commits != 3 {
		t.Errorf("%d commits, want the held one, a full one and the rest", commits)
	}
}

func TestCancelledCallersLeaveTheOthersAlone(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	h, committing := holdLedger(t, ctx, func(*heldLedger) {})
	cancelled := h.queue(func() error { return h.Spend(ctx, h.caller) })
	recorded := h.queue(func() error { return h.Record(ctx, h.caller, Call{Tool: "get_activity", Outcome: OutcomeOK}) })
	other := h.queue(h.spend)
	cancel()
	if err := <-cancelled; !errors.Is(err, context.Canceled) {
		t.Errorf("the cancelled call got %v", err)
	}
	h.finish(2, committing, recorded, other)
	if page, err := h.Calls(t.Context(), h.caller.User, 0); err != nil || len(page.Items) != 1 {
		t.Errorf("logged %v, %v", page.Items, err)
	}
}

func TestBadEntriesFailAlone(t *testing.T) {
	var gone Caller
	h, first := holdLedger(t, t.Context(), func(h *heldLedger) {
		gone = h.newCaller("gone@example.com")
		if err := h.db.DeleteUser(t.Context(), gone.User.ID); err != nil {
			t.Fatal(err)
		}
	})
	call := Call{Tool: "get_activity", Outcome: OutcomeOK}
	before := h.queue(h.spend)
	badSpend := h.queue(func() error { return h.Spend(t.Context(), gone) })
	recorded := h.queue(func() error { return h.Record(t.Context(), h.caller, call) })
	badRecord := h.queue(func() error { return h.Record(t.Context(), gone, call) })
	after := h.queue(h.spend)
	h.finish(3, first, before, recorded, after)
	if err := <-badSpend; !fitness.Is(err, fitness.Unauthorized) {
		t.Errorf("a deleted user's Spend got %v", err)
	}
	if err := <-badRecord; err == nil {
		t.Error("a deleted user's call was logged")
	}
	if page, err := h.Calls(t.Context(), h.caller.User, 0); err != nil || len(page.Items) != 1 {
		t.Errorf("logged %v, %v", page.Items, err)
	}
}
