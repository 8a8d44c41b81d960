package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/optional"
	"github.com/musette/musette/web/webtest"
)

// clientsDir holds the scripts and the pinned npm packages.
const clientsDir = "testdata/clients"

// scriptTimeout only ends a test that hangs; it is far above any real run.
const scriptTimeout = 5 * time.Minute

// script is a running Node program.
type script struct {
	t      testing.TB
	in     io.Writer
	lines  *bufio.Scanner
	stderr output
	// wait returns once the program has ended and stderr is whole.
	wait func() error
}

// requireNode skips the test when there is no Node.
func requireNode(t testing.TB) string {
	t.Helper()
	node := optional.Node().Require(t)
	if _, err := os.Stat(filepath.Join(clientsDir, "node_modules")); err != nil {
		t.Fatalf("run \"npm ci\" in cmd/musette/%s: %v", clientsDir, err)
	}
	return node
}

// startScript runs a file of clientsDir until the test ends.
func startScript(t testing.TB, file string, args ...string) *script {
	t.Helper()
	node := requireNode(t)
	ctx, kill := context.WithTimeout(context.Background(), scriptTimeout)
	command := exec.CommandContext(ctx, node, append([]string{filepath.Join(clientsDir, file)}, args...)...)
	s := &script{t: t, wait: command.Wait}
	t.Cleanup(func() { kill(); _ = s.wait() })
	command.Stderr = &s.stderr
	out, err := command.StdoutPipe()
	if err == nil {
		s.in, err = command.StdinPipe()
	}
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	s.lines = bufio.NewScanner(out)
	return s
}

// line waits for the next line that the program prints.
func (s *script) line() string {
	s.t.Helper()
	if !s.lines.Scan() {
		err := s.wait()
		s.t.Fatalf("Node ended early, %v: %s", err, s.stderr.String())
	}
	return s.lines.Text()
}

// finish waits for the program's end, whatever its status.
func (s *script) finish() {
	for s.lines.Scan() {
	}
	_ = s.wait()
}

// addAthlete adds the athlete with a password.
func (i install) addAthlete() {
	i.Helper()
	if p := i.start(accounttest.Password, "user", "add", userEmail, "--password-stdin"); p.exit() != 0 {
		i.Fatal(p.stderr.String())
	}
}

// openConsent follows an agent's link in a new browser, and signs the athlete in.
func (i install) openConsent(t testing.TB, link string) *webtest.Browser {
	t.Helper()
	browser := webtest.OpenBrowser(t, i.url)
	browser.Open(link)
	browser.Type("#email", userEmail)
	browser.Type("#password", accounttest.Password)
	browser.Follow("main button.primary")
	return browser
}
