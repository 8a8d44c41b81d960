package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/musette/musette/internal/store/storetest"
	"github.com/musette/musette/internal/tools/toolstest"
)

// asProgram makes the test binary run as musette itself, so that tests drive
// real processes without building one.
const asProgram = "RUN_AS_MUSETTE"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) == asFaulted {
		fmt.Fprintln(os.Stderr, serveFaulted(context.Background()))
		os.Exit(1)
	}
	if playRole(os.Getenv(asProgram)) {
		return
	}
	if os.Getenv(asProgram) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

// install is an installation on fresh data and a free loopback port.
type install struct {
	testing.TB
	place storetest.Place
	url   string
	// program is the binary to run.
	program string
	env     []string
	// confine, if set, may change each process before it starts.
	confine func(*exec.Cmd)
}

func newInstall(t *testing.T) install {
	t.Parallel()
	return freshInstall(t)
}

func freshInstall(t testing.TB) install {
	i := install{TB: t, place: storetest.NewPlace(t), program: os.Args[0]}
	i.env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "MUSETTE_") })
	// The race detector would otherwise wait a second at each exit.
	i = i.with(asProgram+"=1", "GORACE=atexit_sleep_ms=0", "MUSETTE_DATA_DIR="+i.place.DataDir, "DATABASE_URL="+i.place.DatabaseURL)
	if i.place.DatabaseURL != "" {
		i = i.with("MUSETTE_SECRET_KEY=" + strings.Repeat("k", 32))
	}
	return i.onAnotherPort()
}

// with returns the installation with more settings.
func (i install) with(settings ...string) install {
	i.env = slices.Concat(i.env, settings)
	return i
}

// onAnotherPort returns a replica of the installation.
func (i install) onAnotherPort() install {
	port := i.freePort()
	i.url = fmt.Sprintf("http://localhost:%d", port)
	return i.with(fmt.Sprint("PORT=", port))
}

func (i install) must(err error) {
	i.Helper()
	if err != nil {
		i.Fatal(err)
	}
}

// output collects what a process prints while it runs.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// process is a running or finished command.
type process struct {
	*exec.Cmd
	stdout, stderr output
	ended          chan struct{}
}

func (i install) start(stdin string, args ...string) *process {
	i.Helper()
	return i.startReading(strings.NewReader(stdin), args...)
}

func (i install) startReading(stdin io.Reader, args ...string) *process {
	i.Helper()
	ctx, kill := context.WithCancel(context.Background())
	p := &process{Cmd: exec.CommandContext(ctx, i.program, args...), ended: make(chan struct{})}
	p.Env, p.Stdin, p.Stdout, p.Stderr = i.env, stdin, &p.stdout, &p.stderr
	if i.confine != nil {
		i.confine(p.Cmd)
	}
	i.must(p.Start())
	go func() { _ = p.Wait(); close(p.ended) }()
	i.Cleanup(func() {
		kill()
		if <-p.ended; strings.Contains(p.stderr.String(), "DATA RACE") {
			i.Error(p.stderr.String())
		}
	})
	return p
}

// exit waits for the process and returns its status.
func (p *process) exit() int {
	<-p.ended
	return p.ProcessState.ExitCode()
}

// run runs a command that must succeed, and returns its stdout.
func (i install) run(args ...string) string {
	i.Helper()
	p := i.start("", args...)
	if p.exit() != 0 {
		i.Fatalf("%q: %s", args, p.stderr.String())
	}
	return p.stdout.String()
}

// fails runs a command that must fail, print no result, and say why.
func (i install) fails(why string, args ...string) {
	i.Helper()
	if p := i.start("", args...); p.exit() == 0 || p.stdout.String() != "" || !strings.Contains(p.stderr.String(), why) {
		i.Errorf("%q exits %d with %q and %q; want %q", args, p.exit(), p.stdout.String(), p.stderr.String(), why)
	}
}

func (i install) serve() *process { return i.awaitHealth(i.start("", "serve")) }

func (i install) awaitHealth(server *process) *process {
	i.Helper()
	for range 6000 {
		if response, err := http.Get(i.url + "/healthz"); err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK {
			return server
		}
		select {
		case <-server.ended:
			i.Fatalf("the server stopped: %s", server.stderr.String())
		case <-time.After(20 * time.Millisecond):
		}
	}
	i.Fatalf("the server does not answer: %s", server.stderr.String())
	return nil
}

const userEmail = "athlete@example.com"

// agent makes a key for the athlete.
func (i install) agent(flags ...string) toolstest.Agent {
	key := i.run(append([]string{"key", "create", userEmail}, flags...)...)
	return toolstest.Agent{T: i.TB, URL: i.url + "/mcp", Key: strings.TrimSuffix(key, "\n")}
}

func (i install) file(name string, content []byte) string {
	path := filepath.Join(i.TempDir(), name)
	i.must(os.WriteFile(path, content, 0o600))
	return path
}
