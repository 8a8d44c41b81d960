//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/store/storetest"
)

// killer picks moments by the progress of the work. A kill that comes after the
// work's end does not count, and its test goes on with a fresh installation.
type killer struct{ *rand.Rand }

func newKiller() killer { return killer{rand.New(rand.NewPCG(*killSeed, 0))} }

// killWhen kills a process a few milliseconds after something holds.
func (k killer) killWhen(t testing.TB, p *process, reached func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !reached(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the work does not get on: %s", p.stderr.String())
		}
	}
	time.Sleep(time.Duration(k.IntN(5000)) * time.Microsecond)
	p.kill()
}

// inRounds calls round, each time as a subtest, until it reports that enough kills have landed.
func inRounds(t *testing.T, round func(t *testing.T) (enough bool)) {
	for n, enough := 1, false; !enough && !t.Failed(); n++ {
		if n > 20+5**kills {
			t.Fatal("too few kills land before the work is done")
		}
		enough = true // if -run leaves the round out
		t.Run(fmt.Sprint(n), func(t *testing.T) { enough = round(t) })
	}
}

func testKilledServer(t *testing.T, want undisturbed) {
	k := newKiller()
	var inImport, inSync, missed, kept int
	inRounds(t, func(t *testing.T) bool {
		s := newScene(t, storetest.NewPlace(t))
		writes := &memberWrites{scene: s}
		var servers []*process
		// life runs a server, with the member writing, until prepare's condition holds.
		life := func(prepare func() (reached func() bool)) {
			server := s.serveOn(s.install)
			if servers = append(servers, server); !writes.writeEach() {
				t.Fatal("a new server takes no writes")
			}
			reached := prepare()
			var writing sync.WaitGroup
			writing.Go(func() {
				for n := 0; n < 3 && writes.writeEach(); n++ {
				}
			})
			defer writing.Wait()
			k.killWhen(t, server, reached)
			s.skipAMinute()
		}

		for n := 0; n < 2 && (n == 0 || s.importing() && inImport < *kills); n++ {
			life(func() func() bool {
				if n == 0 {
					s.uploadArchive()
				}
				// The first kill leaves work for the second.
				moment := s.imported() + 1 + k.IntN(archiveRides/2*(1+2*n))
				return func() bool {
					return s.imported() >= moment || s.count("imports WHERE state = 'done' AND user_id = %d", s.athlete.ID) > 0
				}
			})
			if s.importing() {
				inImport++
			} else {
				missed++
			}
		}

		s.connect(s.athlete, athleteAtWithings)
		for n := 0; n < 2 && inSync < *kills; n++ {
			// Two such stretches are less than the whole, and no answer comes after the next.
			moment := s.vendors.asked.Load() + 1 + k.Int64N(want.requests/2-3)
			s.vendors.holdAfter(s.vendors.asked.Load())
			life(func() func() bool {
				s.vendors.holdAfter(moment + 1)
				return func() bool { return s.vendors.asked.Load() >= moment }
			})
			if s.synced() {
				t.Fatal("the sync ended before the kill")
			}
			inSync++
		}

		command := s.start("", "key", "create", userEmail)
		k.killWhen(t, command, func() bool { return strings.HasSuffix(command.stdout.String(), "\n") })
		s.vendors.release()
		servers = append(servers, s.serveOn(s.install))
		s.eventually("the work is done", s.settled)
		s.wantUndisturbed(want, servers...)
		kept += writes.wantKept() + 1
		if reply := s.call(s.install, strings.TrimSpace(command.stdout.String()), "list_activities", `{}`); !succeeded(reply) {
			t.Errorf("the printed key gets %+v", reply)
		}
		return inImport >= *kills && inSync >= *kills
	})
	t.Logf("%d kills mid-import, %d mid-sync and %d too late; %d acknowledged writes were kept", inImport, inSync, missed, kept)
}

func testKilledImportCommand(t *testing.T, want undisturbed) {
	ofRides := func(history []string) []string {
		return slices.DeleteFunc(slices.Clone(history), func(line string) bool {
			kind, _, _ := strings.Cut(line, " ")
			return !slices.Contains([]string{"original", "recording", "activity"}, kind)
		})
	}
	k, landed := newKiller(), 0
	inRounds(t, func(t *testing.T) bool {
		s := newScene(t, storetest.NewPlace(t))
		archive := s.file("archive.zip", ridesAndSteps(t))
		command, moment := s.start("", "import", userEmail, archive), 1+k.IntN(3*archiveRides/2)
		k.killWhen(t, command, func() bool { return s.imported() >= moment })
		if !s.importing() {
			return false
		}
		if printed, saved := strings.Count(command.stdout.String(), ".fit"), s.count("recordings"); saved < printed {
			t.Errorf("%d rides were said to be imported, and %d are", printed, saved)
		}
		s.rows("DELETE FROM leases") // a command has the real clock
		s.run("import", userEmail, archive)
		if diff := cmp.Diff(ofRides(want.history), ofRides(s.history(s.athlete))); diff != "" || s.count("metric_days") < 60 {
			t.Errorf("%d days have steps, and the rides differ from undisturbed ones (-):\n%s", s.count("metric_days"), diff)
		}
		landed++
		return 2*landed >= *kills
	})
	t.Logf("%d kills mid-import", landed)
}

// schemaOf lists tables and indexes, with their columns.
func schemaOf(t testing.TB, db *store.Store) []string {
	query := "SELECT name, sql FROM sqlite_master"
	if db.Dialect() == store.PostgreSQL {
		query = `SELECT relname, array(SELECT attname || ' ' || atttypid::regtype FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum)::text
			FROM pg_class c WHERE relnamespace = 'public'::regnamespace`
	}
	return slices.Sorted(slices.Values(storetest.Rows(t, db, query)))
}

func TestKilledMigration(t *testing.T) {
	t.Parallel()
	k, landed, want := newKiller(), 0, schemaOf(t, storetest.New(t))
	inRounds(t, func(t *testing.T) bool {
		i := freshInstall(t)
		db, err := store.Open(t.Context(), i.place.DatabaseURL, i.place.DataDir)
		i.must(err)
		defer db.Close()
		for done := 0; done < len(want) && landed < *kills; {
			moment := min(done+1+k.IntN(len(want)/2), len(want))
			k.killWhen(t, i.start("", "user", "add", "killed@example.com"), func() bool { return len(schemaOf(t, db)) >= moment })
			if done = len(schemaOf(t, db)); done < len(want) {
				landed++
			}
		}
		i.run("user", "add", userEmail)
		if diff := cmp.Diff(want, schemaOf(t, db)); diff != "" {
			t.Errorf("the schema differs from an undisturbed one (-):\n%s", diff)
		}
		return landed >= *kills
	})
	t.Logf("%d kills mid-migration", landed)
}
