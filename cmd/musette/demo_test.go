package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/musette/musette/internal/demo"
	"github.com/musette/musette/internal/demo/athlete"
	"github.com/musette/musette/internal/tools/toolstest"
)

// The clock is set, since a test that ran across midnight or the end of a
// workout would have two true answers.
var demoAt = flag.String("demo-at", "2027-03-29T12:00:00+02:00", "the instant at which TestDemo starts the demo")

// runningDemo is the program, and the same athlete made up again to check it by.
type runningDemo struct {
	install
	agent toolstest.Agent
	life  *athlete.Athlete
	truth athlete.Answers
}

// TestDemo starts the demo once, among settings that it must ignore.
func TestDemo(t *testing.T) {
	i, temporary := newInstall(t), t.TempDir()
	i.program = withoutRaceDetector(t)
	realData := filepath.Join(t.TempDir(), "real")
	i = i.with("TMPDIR="+temporary, "MUSETTE_DATA_DIR="+realData, "DATABASE_URL=nonsense", "MUSETTE_URL=https://musette.example.com",
		"MUSETTE_HOST=127.0.0.2", "MUSETTE_SECRET_KEY=short", "MUSETTE_PASSWORD_SIGN_IN=false", "MUSETTE_OAUTH_ACCESS_TTL=never",
		"MUSETTE_WITHINGS_CLIENT_SECRET=another", "MUSETTE_GYMTIMER_ENVIRONMENT=development")
	for _, years := range []string{"0", "21"} {
		i.fails("ask for 1 to 20", "demo", "--years", years)
	}

	now, err := time.Parse(time.RFC3339, *demoAt)
	i.must(err)
	life, err := athlete.New(now, 2)
	i.must(err)
	server := i.start("", "demo", "--at", *demoAt)
	d := runningDemo{i, toolstest.Agent{T: t, URL: i.url + "/mcp", Key: awaitKey(t, server)}, life, life.Answers(now)}
	for _, line := range []string{"address: " + i.url, "sign in: " + demo.Email, "password: " + demo.Password} {
		if !strings.Contains(server.stdout.String(), "\n"+line+"\n") {
			t.Errorf("no line %q in:\n%s", line, server.stdout.String())
		}
	}

	t.Run("is labelled and has every account and tool", d.checkAccounts)
	t.Run("questions", d.checkQuestions)
	t.Run("each account can be connected again in a browser", d.checkReconnecting)

	held, _ := os.ReadDir(temporary)
	i.must(server.Process.Signal(syscall.SIGHUP))
	status := server.exit()
	left, _ := os.ReadDir(temporary)
	if _, err := os.Stat(realData); status != 0 || len(held) != 1 || len(left) != 0 || err == nil {
		t.Errorf("exit %d; the temporary folder had %v and has %v; looking for real data: %v", status, held, left, err)
	}
	if said := server.stderr.String(); !strings.HasPrefix(said, demo.Label) || strings.Contains(said, "level=") {
		t.Errorf("the demo said:\n%s", said)
	}
}

// withoutRaceDetector returns a program that can sync two years in seconds.
func withoutRaceDetector(t *testing.T) string {
	if info, _ := debug.ReadBuildInfo(); !slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return os.Args[0]
	}
	program := filepath.Join(t.TempDir(), "musette")
	build := exec.CommandContext(t.Context(), "go", "build", "-race=false", "-o", program, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if said, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	return program
}

func awaitKey(t *testing.T, server *process) string {
	line := regexp.MustCompile(`(?m)^key: (\w+)\n`)
	for {
		if match := line.FindStringSubmatch(server.stdout.String()); match != nil {
			return match[1]
		}
		select {
		case <-server.ended:
			t.Fatalf("the demo stopped: %s", server.stderr.String())
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (d runningDemo) checkAccounts(t *testing.T) {
	d.agent.T = t
	coverage := d.agent.Call("get_data_coverage", `{}`)
	states := toolstest.Column(coverage.Object["connections"], "state")
	if len(states) != len(providers()) || slices.ContainsFunc(states, func(state any) bool { return state != "healthy" }) {
		t.Errorf("got %v", coverage.Object["connections"])
	}
	for _, want := range []string{`{"attention":["` + demo.Label + `"]`, `"unlimited":true`, `"location":true,"raw":true`} {
		if !strings.Contains(coverage.Text, want) {
			t.Errorf("no %s in %s", want, coverage.Text)
		}
	}
	documented, err := os.ReadFile(toolsDoc)
	tables, _, _ := strings.Cut(string(documented), "## Prompts")
	if listed := d.agent.ToolNames(); err != nil || len(listed) != strings.Count(tables, "\n| `") {
		t.Errorf("the key lists %d tools, which are not those of docs/tools.md: %v", len(listed), err)
	}
}
