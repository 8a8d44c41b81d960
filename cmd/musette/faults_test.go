//go:build linux

package main

import (
	"flag"
	"testing"

	"github.com/musette/musette/internal/store/storetest"
)

var (
	kills     = flag.Int("kills", 2, "how many kills of each kind TestFaults must land mid-work")
	killSeed  = flag.Uint64("kill-seed", 1, "the seed of the moments of TestFaults")
	downFor   = flag.Duration("down-for", 0, "how much longer than it must TestFaults keeps its database down")
	diskLimit = flag.Bool("disk-by-rlimit", false, "fill the disk of TestFaults by RLIMIT_FSIZE, even where it can mount one")
)

// undisturbed is how the athlete's import and sync end without a fault.
type undisturbed struct {
	history []string
	// requests are those of connecting to Withings and syncing all of it.
	requests int64
}

func TestFaults(t *testing.T) {
	t.Parallel()
	s := newScene(t, storetest.NewPlace(t))
	s.connect(s.athlete, athleteAtWithings)
	server := s.serveOn(s.install)
	s.uploadArchive()
	s.eventually("the work is done", s.settled)
	server.kill()
	want := undisturbed{s.history(s.athlete), s.vendors.asked.Load()}
	s.wantUndisturbed(want, server)
	if rides, nights, days := s.count("activities"), s.count("nights"), s.count("metric_days"); rides != archiveRides || nights != 24 || days < 60+24 {
		t.Fatalf("the undisturbed run has %d rides, %d nights and %d days of a metric", rides, nights, days)
	}

	for _, fault := range []struct {
		name string
		test func(*testing.T, undisturbed)
	}{
		{"Outage", testOutage}, {"Replicas", testReplicas}, {"KilledServer", testKilledServer}, {"FullDisk", testFullDisk}, {"KilledImportCommand", testKilledImportCommand},
	} {
		t.Run(fault.name, func(t *testing.T) {
			t.Parallel()
			fault.test(t, want)
		})
	}
}
