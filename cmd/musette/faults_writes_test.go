//go:build linux

package main

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/musette/musette/internal/tools/toolstest"
)

// The kinds of write that the member makes.
const (
	byUpload = iota
	byPush
	byTool
	kindsOfWrite
)

// memberWrites numbers the member's writes, and remembers those that were acknowledged.
type memberWrites struct {
	*scene
	mu           sync.Mutex
	sent         int
	acknowledged [kindsOfWrite][]int
	// unanswered counts the tool calls that may or may not have been charged.
	unanswered int
}

// write makes one write, and reports whether it was acknowledged.
func (w *memberWrites) write(kind int) (reply toolstest.Reply, acknowledged bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.sent++
	switch kind {
	case byUpload:
		reply = w.send(http.MethodPost, w.url+"/api/imports", w.member.key, rideOn(w.TB, w.sent))
		acknowledged = reply.Status == http.StatusAccepted
	case byPush:
		reply = w.send(http.MethodPost, w.url+"/api/health-auto-export", w.member.key, stepsOn(w.sent, 1))
		acknowledged = reply.Status == http.StatusOK
	case byTool:
		reply = w.call(w.install, w.member.key, "record_athlete_response", fmt.Sprintf(`{"stimulus":"write %d.","response":"fine"}`, w.sent))
		if acknowledged = succeeded(reply); reply.Status == 0 {
			w.unanswered++
		}
	}
	if acknowledged {
		w.acknowledged[kind] = append(w.acknowledged[kind], w.sent)
	} else if reply.Status != 0 && reply.Status != http.StatusServiceUnavailable {
		w.Errorf("a write of kind %d got %d: %s", kind, reply.Status, reply.Body)
	}
	return reply, acknowledged
}

// writeEach makes a write of each kind, until one is not acknowledged.
func (w *memberWrites) writeEach() bool {
	for kind := range kindsOfWrite {
		if _, acknowledged := w.write(kind); !acknowledged {
			return false
		}
	}
	return true
}

// wantKept looks for each acknowledged write, and returns their number.
func (w *memberWrites) wantKept() int {
	w.Helper()
	rides := w.rows("SELECT start_s FROM activities WHERE user_id = %d", w.member.ID)
	steps := w.rows("SELECT CAST(value AS INTEGER) FROM metric_days WHERE user_id = %d", w.member.ID)
	notes := strings.Join(w.rows("SELECT body FROM coach_records WHERE user_id = %d", w.member.ID), " ")
	kept := [kindsOfWrite]func(n int) bool{
		byUpload: func(n int) bool { return slices.Contains(rides, fmt.Sprint(rideStart(n).Unix())) },
		byPush:   func(n int) bool { return slices.Contains(steps, fmt.Sprint(1000+n)) },
		byTool:   func(n int) bool { return strings.Contains(notes, fmt.Sprintf("write %d.", n)) },
	}
	for kind, numbers := range w.acknowledged {
		if lost := slices.DeleteFunc(slices.Clone(numbers), kept[kind]); len(lost) > 0 || len(numbers) == 0 {
			w.Errorf("of the %d acknowledged writes of kind %d, these are lost: %v", len(numbers), kind, lost)
		}
	}
	if spent, answered := w.spent(w.member), len(w.acknowledged[byTool]); spent < answered || spent > answered+w.unanswered {
		w.Errorf("%d calls are spent, of %d answered and %d cut off", spent, answered, w.unanswered)
	}
	return len(slices.Concat(w.acknowledged[:]...))
}
