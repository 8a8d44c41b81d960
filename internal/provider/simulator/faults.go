// Package simulator has what the vendors' simulators share: a record of their
// requests, and faults that a test can script.
package simulator

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"time"
)

// Fault answers a request in place of the simulator, which it is given.
type Fault func(w http.ResponseWriter, r *http.Request, simulator http.Handler)

// Faults stands before a simulator. The zero value lets every request through.
type Faults struct {
	mu       sync.Mutex
	script   func(n int, r *http.Request) Fault
	scripted int
	requests []string
}

// Script sets what happens to each later request, counted from 1: a Fault, or
// nil to be served. It is called for one request at a time. Nil ends the script.
func (f *Faults) Script(script func(n int, r *http.Request) Fault) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.script, f.scripted = script, 0
}

// Requests lists the method and path of each request so far.
func (f *Faults) Requests() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.requests)
}

// Before returns the simulator behind the faults.
func (f *Faults) Before(simulator http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if fault := f.next(r); fault != nil {
			fault(w, r, simulator)
			return
		}
		simulator.ServeHTTP(w, r)
	})
}

func (f *Faults) next(r *http.Request) Fault {
	// The demo's simulators run for days.
	const keep = 100_000
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.requests) < keep {
		f.requests = append(f.requests, r.Method+" "+r.URL.Path)
	}
	if f.scripted++; f.script == nil {
		return nil
	}
	return f.script(f.scripted, r)
}

// Status answers with a bare status, and with Retry-After unless that is 0.
func Status(status int, retryAfter time.Duration) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		if retryAfter > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(int(retryAfter.Seconds())))
		}
		w.WriteHeader(status)
	}
}

// HTML answers with the page of a proxy before the vendor.
func HTML(status int) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, "<!DOCTYPE html><title>Just a moment</title>")
	}
}

// Hang never answers.
func Hang(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	// The server notices a client's leaving only once the body is read.
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
	panic(http.ErrAbortHandler)
}

// Cut lets the vendor act on the request, and breaks off halfway through its reply.
func Cut(w http.ResponseWriter, r *http.Request, simulator http.Handler) {
	reply := httptest.NewRecorder()
	simulator.ServeHTTP(reply, r)
	w.Header().Set("Content-Length", strconv.Itoa(reply.Body.Len()+1))
	_, _ = w.Write(reply.Body.Bytes()[:reply.Body.Len()/2])
	_ = http.NewResponseController(w).Flush()
	panic(http.ErrAbortHandler)
}
