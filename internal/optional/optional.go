// Package optional finds what some tests need beyond Go, and skips a test whose
// need is not met. Each package below it makes one such skip visible, because
// "go test ./..." prints nothing of a package that passes.
package optional

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Need is something that tests can run without.
type Need struct {
	// Found is its path or address; empty when it is missing.
	Found string
	// missing names the tests that are skipped, and how to run them.
	missing string
}

// Chromium is the browser.
func Chromium() Need {
	need := Need{os.Getenv("MUSETTE_TEST_CHROMIUM"), "the browser tests: put Chromium on PATH or set MUSETTE_TEST_CHROMIUM"}
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if need.Found == "" {
			need.Found, _ = exec.LookPath(name)
		}
	}
	return need
}

// PostgreSQL is a server on which tests may create databases. With it, every
// test uses PostgreSQL in place of SQLite.
func PostgreSQL() Need {
	return Need{os.Getenv("MUSETTE_TEST_DATABASE_URL"), "PostgreSQL, as this run uses SQLite: set MUSETTE_TEST_DATABASE_URL"}
}

// Corpus is a folder of real device files, shared/corpus beside the checkout by default.
func Corpus() Need {
	return Need{cmp.Or(os.Getenv("MUSETTE_TEST_CORPUS"), besideCheckout("corpus")), "the tests on real device files: set MUSETTE_TEST_CORPUS"}
}

// Recorded is a folder of vendors' real replies, shared/recorded beside the checkout by default.
func Recorded() Need {
	return Need{cmp.Or(os.Getenv("MUSETTE_TEST_RECORDED"), besideCheckout("recorded")), "the tests on real vendor replies: set MUSETTE_TEST_RECORDED"}
}

// besideCheckout returns the path of a shared folder, or "" if it is not there.
func besideCheckout(name string) string { return fromCheckout("../shared/" + name) }

// fromCheckout returns the full form of a path that starts at go.mod's folder,
// or "" if nothing is there. Tests run in their package's folder.
func fromCheckout(relative string) string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	path := filepath.Join(dir, filepath.FromSlash(relative))
	if _, err := os.Stat(path); err != nil {
		return ""
	}
	return path
}

// Node is Node.js 22 or later, for the official MCP clients and the conformance suite.
func Node() Need {
	return Need{os.Getenv("MUSETTE_TEST_NODE"), "the official MCP clients and conformance suite: " +
		`run "npm ci" in cmd/musette/testdata/clients and set MUSETTE_TEST_NODE to the path of Node 22 or later`}
}

// Axe is the script of axe-core, which checks pages for accessibility.
func Axe() Need {
	return Need{fromCheckout("cmd/musette/testdata/clients/node_modules/axe-core/axe.min.js"),
		`the accessibility checks: run "npm ci" in cmd/musette/testdata/clients`}
}

// Require returns Found, or skips the test.
func (n Need) Require(t testing.TB) string {
	t.Helper()
	if n.Found == "" {
		t.Skip("skipped " + n.missing)
	}
	return n.Found
}

// Announce is Require for the one test that reports a missing need. Its
// package's line then ends in "[no tests to run]", and where the go command's
// output can be reached, the reason is written there too.
func (n Need) Announce(t testing.TB) string {
	t.Helper()
	if n.Found == "" {
		fmt.Println("testing: warning: no tests to run")
		for _, name := range []string{fmt.Sprintf("/proc/%d/fd/1", os.Getppid()), "/dev/tty", "CONOUT$"} {
			// In a regular file, the go command would write over the line.
			if info, err := os.Stat(name); testing.Verbose() || err != nil || info.Mode().IsRegular() {
				continue
			}
			if output, err := os.OpenFile(name, os.O_WRONLY, 0); err == nil {
				fmt.Fprintln(output, "SKIPPED", n.missing)
				output.Close()
				break
			}
		}
	}
	return n.Require(t)
}
