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
	for calm := 1; ctx.Err() == nil; {
		before := heapBytes("allocs")
		if calm < restSeconds {
			keepHeadroom(ctx)
		} else {
			_ = lease.Sleep(ctx, time.Second)
		}
		if calm++; heapBytes("allocs")-before >= busyBytes {
			calm = 0
		}
		if calm == restSeconds {
			debug.SetGCPercent(100)
			runtime.GC() // pools let go only at the second collection
			debug.FreeOSMemory()
		}
	}
}

// keepHeadroom takes a second. Go knows only a percentage of the live heap, and an import
// multiplies that heap in moments, so the percentage must follow it closely.
func keepHeadroom(ctx context.Context) {
	const steps = 40
	for step, was := 0, uint64(0); step < steps && lease.Sleep(ctx, time.Second/steps) == nil; step++ {
		if live := max(heapBytes("live"), 8<<20); live != was {
			debug.SetGCPercent(int(max(100, 100*headroom/live)))
			was = live
		}
	}
}

func heapBytes(kind string) uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/" + kind + ":bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
