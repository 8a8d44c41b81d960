package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/caarlos0/env/v11"

	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/ingest"
	"github.com/musette/musette/internal/tools/toolstest"
)

// The job is an import, since a sync would go to a real vendor.
func TestStdioWorksTheJobsWithoutAServer(t *testing.T) {
	i := newInstall(t)
	i.run("user", "add", userEmail, "--daily-quota", "unlimited")
	w := world{env: env.ToMap(i.env), now: time.Now}
	i.must(w.withApp(t.Context(), console{err: io.Discard}, func(a *app) error {
		user, err := a.accounts.UserByEmail(t.Context(), userEmail)
		if err == nil {
			_, err = a.ingest.Receive(t.Context(), user.ID, ingest.Upload{Body: bytes.NewReader(fittest.Workout{Seconds: 30, Power: 187}.Bytes(t))})
		}
		return err
	}))

	stdin, send, err := os.Pipe()
	i.must(err)
	defer stdin.Close()
	p := i.with("MUSETTE_MCP_KEY="+i.agent().Key).startReading(stdin, "stdio")
	for try := 0; !strings.Contains(p.stdout.String(), ",187,"); try++ {
		if _, err := fmt.Fprintln(send, toolstest.Request("list_activities", `{}`)); err != nil || try > 300 {
			t.Fatalf("the upload was not imported: %v %s", err, p.stderr.String())
		}
		time.Sleep(250 * time.Millisecond)
	}
	if i.must(send.Close()); p.exit() != 0 {
		t.Errorf("exit %d: %s", p.exit(), p.stderr.String())
	}
}
