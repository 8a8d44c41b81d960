package ingest

import "runtime"

// cores bounds the parsing and analysing of all imports and histories together.
type cores struct {
	// all has a place for each core, and half for every other one.
	all, half chan struct{}
}

func newCores() cores {
	n := runtime.GOMAXPROCS(0)
	return cores{make(chan struct{}, n), make(chan struct{}, max(n/2, 1))}
}

// onCore runs work once a core is free for it. Go gives no goroutine priority,
// so while agents are calling, half of the cores are left to them.
func (s *Service) onCore(work func()) {
	if s.Called != nil && s.Called() {
		s.cores.half <- struct{}{}
		defer func() { <-s.cores.half }()
	}
	s.cores.all <- struct{}{}
	defer func() { <-s.cores.all }()
	work()
}
