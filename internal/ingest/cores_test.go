package ingest

import (
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestWorkLeavesHalfTheCoresToCalls(t *testing.T) {
	for called, want := range map[bool]int64{false: 4, true: 2} {
		synctest.Test(t, func(t *testing.T) {
			s := &Service{Called: func() bool { return called }, cores: cores{make(chan struct{}, 4), make(chan struct{}, 2)}}
			var started atomic.Int64
			var all sync.WaitGroup
			finish := make(chan struct{})
			for range 9 {
				all.Go(func() { s.onCore(func() { started.Add(1); <-finish }) })
			}
			if synctest.Wait(); started.Load() != want {
				t.Errorf("with calls %v, %d run at once, want %d", called, started.Load(), want)
			}
			close(finish)
			all.Wait()
		})
	}
}
