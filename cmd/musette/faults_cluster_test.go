//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/musette/musette/internal/optional"
)

// cluster is a small PostgreSQL that belongs to one test.
type cluster struct {
	install
	programs, dir, port string
	owner               *syscall.Credential
	server              *exec.Cmd
	log                 output
}

func newCluster(t *testing.T) *cluster {
	c := &cluster{programs: optional.PostgreSQLPrograms().Require(t), install: install{TB: t}.onAnotherPort()}
	c.port = c.url[strings.LastIndex(c.url, ":")+1:]
	// Only its owner can enter the parent of t.TempDir.
	dir, err := os.MkdirTemp("", "musette-cluster-")
	c.must(err)
	c.dir = dir
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		nobody, err := user.Lookup("nobody")
		c.must(err)
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		c.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		c.must(os.Chown(dir, uid, gid))
	}
	if said, err := c.command("initdb", "-A", "trust", "-U", "postgres", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v: %s", err, said)
	}
	t.Cleanup(c.crash)
	c.start()
	return c
}

func (c *cluster) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(c.programs, program), append(args, "-D", c.dir)...)
	command.Dir, command.Env = c.dir, []string{}
	command.SysProcAttr = &syscall.SysProcAttr{Credential: c.owner, Pdeathsig: syscall.SIGQUIT}
	return command
}

func (c *cluster) databaseURL() string {
	return "postgres://postgres@127.0.0.1:" + c.port + "/postgres?connect_timeout=4"
}

func (c *cluster) start() {
	c.server = c.command("postgres", "-p", c.port, "-k", "", "-c", "listen_addresses=127.0.0.1", "-c", "fsync=off", "-c", "shared_buffers=16MB")
	c.server.Stderr = &c.log
	c.must(c.server.Start())
	c.eventually("PostgreSQL has started", func() bool {
		conn, err := pgx.Connect(c.Context(), c.databaseURL())
		return err == nil && conn.Close(context.Background()) == nil
	})
}

// stop ends all sessions with an error, as "pg_ctl restart" does.
func (c *cluster) stop() { c.end(syscall.SIGINT) }

// crash hangs up on all sessions, and leaves the log to be replayed.
func (c *cluster) crash() { c.end(syscall.SIGQUIT) }

func (c *cluster) end(signal syscall.Signal) {
	if c.server != nil && c.server.Process != nil {
		_ = c.server.Process.Signal(signal)
		_ = c.server.Wait()
		c.server = nil
	}
}

// freeze stops all of the server's processes, until thaw or the end of the test.
// The kernel still accepts connections for them.
func (c *cluster) freeze() (thaw func()) {
	pids := []int{c.server.Process.Pid}
	c.must(pause(pids[0]))
	statuses, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, path := range statuses {
		if status, _ := os.ReadFile(path); strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", pids[0])) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			pids = append(pids, pid)
			_ = syscall.Kill(pid, syscall.SIGSTOP)
		}
	}
	thaw = func() {
		// The server goes last: while it is stopped, no child's id can be reused.
		for ; len(pids) > 0; pids = pids[:len(pids)-1] {
			_ = syscall.Kill(pids[len(pids)-1], syscall.SIGCONT)
		}
	}
	c.Cleanup(thaw)
	return thaw
}

// pause returns once all threads of a child of this process have stopped.
func pause(pid int) error {
	err := syscall.Kill(pid, syscall.SIGSTOP)
	for again := err == nil; again; again = errors.Is(err, syscall.EINTR) {
		_, err = syscall.Wait4(pid, nil, syscall.WUNTRACED, nil)
	}
	return err
}
