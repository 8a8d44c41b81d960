//go:build linux

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/musette/musette/internal/format/archive/archivetest"
	"github.com/musette/musette/internal/store"
	"github.com/musette/musette/internal/store/storetest"
)

// smallDisk is the data folder of a server, which can be filled.
type smallDisk struct {
	*scene
	server *process
	// mounted says that it is a tmpfs that only the server sees. Otherwise a limit
	// on the size of the server's files stands in.
	mounted bool
}

func (s *scene) serveOnSmallDisk() smallDisk {
	disk, dir := smallDisk{scene: s}, s.place.DataDir
	if disk.mounted = !*diskLimit && exec.Command("unshare", "-Urm", "mount", "-t", "tmpfs", "disk", dir).Run() == nil; !disk.mounted {
		disk.server = s.serveOn(s.install)
		return disk
	}
	// The shell stays in the folder that the mount hides.
	const script = `cd "$1" && mount -t tmpfs -o size=32m disk "$1" && cp ./* "$1" && exec "$0"`
	program, err := filepath.Abs(s.program)
	s.must(err)
	wrapped := s.with(asProgram+"="+asFaulted, "PATH="+os.Getenv("PATH"))
	wrapped.program = "unshare"
	disk.server = s.awaitHealth(s.showingLog(wrapped.start("", "-Urm", "sh", "-c", script, program, dir)))
	return disk
}

// path is that of a file as the server sees it.
func (d smallDisk) path(name string) string {
	return filepath.Join(fmt.Sprint("/proc/", d.server.Process.Pid, "/root"), d.place.DataDir, name)
}

func (d smallDisk) limitFiles(size string) {
	d.must(exec.Command("prlimit", fmt.Sprint("--pid=", d.server.Process.Pid), "--fsize="+size+":").Run())
}

func (d smallDisk) fill() {
	if !d.mounted {
		d.limitFiles("4096")
	} else if err := os.WriteFile(d.path("ballast"), make([]byte, 32<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		d.Fatalf("filling the disk: %v", err)
	}
}

func (d smallDisk) makeRoom() {
	if d.mounted {
		d.must(os.Remove(d.path("ballast")))
	} else {
		d.limitFiles("unlimited")
	}
}

// look gives the scene a copy of the database as it is now.
func (d smallDisk) look() {
	place := storetest.Place{DataDir: d.TempDir()}
	d.must(pause(d.server.Process.Pid))
	for _, name := range []string{store.SQLiteFile, store.SQLiteFile + "-wal"} {
		content, err := os.ReadFile(d.path(name))
		d.must(errors.Join(err, os.WriteFile(filepath.Join(place.DataDir, name), content, 0o600)))
	}
	d.must(d.server.Process.Signal(syscall.SIGCONT))
	d.db = place.Open(d.TB)
}

// testFullDisk is on SQLite in either run, as PostgreSQL's disk is not the server's.
func testFullDisk(t *testing.T, want undisturbed) {
	s := newScene(t, storetest.Place{DataDir: t.TempDir()})
	s.connect(s.athlete, athleteAtWithings)
	s.holdHistory()
	s.must(s.db.Close())
	disk := s.serveOnSmallDisk()
	t.Logf("the disk is a tmpfs: %v", disk.mounted)
	browser, writes := s.signIn(s.athlete), &memberWrites{scene: s}
	writes.writeEach()
	status := s.url + s.uploadArchive()
	stateIs := func(state string) func() bool {
		return func() bool {
			return strings.Contains(s.send(http.MethodGet, status, s.athlete.key, nil).Body, `"state":"`+state+`"`)
		}
	}
	s.eventually("the import and the sync have begun", func() bool { return stateIs("running")() && s.vendors.asked.Load() > 1 })

	// SQLite's files have some room of their own, which the member uses up.
	disk.fill()
	for kind := range kindsOfWrite {
		s.eventually("a write is refused", func() bool {
			reply, acknowledged := writes.write(kind)
			if !acknowledged {
				s.wantUnavailable(fmt.Sprint("a write of kind ", kind), reply, saysFull)
			}
			return !acknowledged
		})
	}
	s.setClock(s.world.now().Add(10 * time.Minute))
	s.eventually("both jobs have met the full disk", func() bool {
		log := disk.server.stderr.String()
		return strings.Contains(log, `outage" kind=import`) && strings.Contains(log, "has stopped a sync")
	})
	for _, path := range []string{"/", "/activities", "/imports", "/connections", "/healthz"} {
		browser.Get(path).WantPath(path).Want(http.StatusOK)
	}
	if !stateIs("running")() {
		t.Error("the import does not say that it is still running")
	}

	disk.makeRoom()
	if !writes.writeEach() {
		t.Error("there is room, and a write is refused")
	}
	s.eventually("the import is done", stateIs("done"))
	s.eventually("the work is done", func() bool {
		time.Sleep(500 * time.Millisecond)
		disk.look()
		return s.settled() && s.spent(s.member) <= len(writes.acknowledged[byTool])
	})
	s.wantUndisturbed(want, disk.server)
	writes.wantKept()
}

// Waiting for room would keep one of the few workers for good.
func TestAZIPThatDoesNotFitTheTemporaryFolderEndsItsImport(t *testing.T) {
	i := newInstall(t)
	i.addAthlete()
	agent, server := i.agent("--upload"), i.serve()
	const room = 6 << 20
	s := &scene{install: i}
	smallDisk{scene: s, server: server}.limitFiles(fmt.Sprint(room))
	inner := append([]byte("PK\x03\x04"), make([]byte, room)...)
	reply := s.send(http.MethodPost, i.url+"/api/imports", agent.Key, archivetest.ZIP(t, archivetest.File("inner.zip", inner)))
	var receipt struct{ ID string }
	i.must(json.Unmarshal([]byte(reply.Body), &receipt))
	i.eventually("the import has failed, or waits", func() bool {
		reply = s.send(http.MethodGet, i.url+"/api/imports/"+receipt.ID, agent.Key, nil)
		return strings.Contains(reply.Body, `"state":"failed"`) || strings.Contains(server.stderr.String(), "outage")
	})
	if !strings.Contains(reply.Body, "temporary folder has no room") {
		t.Errorf("the import says %s", reply.Body)
	}
}
