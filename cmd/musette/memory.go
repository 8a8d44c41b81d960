package main

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/musette/musette/internal/lease"
)

const (
	// busyBytes allocated in a second are a few dozen tool calls. An idle server's polling takes far less.
	busyBytes = 4 << 20
	// headroom is the least garbage that a busy server gathers between collections. With Go's
	// default its small heap would be collected fifty times a second.
	headroom = 48 << 20
	// restSeconds without being busy end the work.
	restSeconds = 10
)

// tendMemory trades memory for speed while the server is busy, and gives it back to the
// system afterwards, which Go would take minutes to do. It returns when ctx ends.
func tendMemory(ctx context.Context) {
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	var before uint64
	for calm := 0; lease.Sleep(ctx, time.Second) == nil; before = samples[0].Value.Uint64() {
		metrics.Read(samples)
		if calm++; samples[0].Value.Uint64()-before >= busyBytes {
			calm = 0
			debug.SetGCPercent(int(max(100, 100*headroom/max(samples[1].Value.Uint64(), 4<<20))))
		}
		if calm == restSeconds {
			debug.SetGCPercent(100)
			runtime.GC() // pools let go only at the second collection
			debug.FreeOSMemory()
		}
	}
}
