package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/tools/toolstest"
)

func TestTwoReplicasStartTogetherAndShareOneQuota(t *testing.T) {
	first := newInstall(t)
	second := first.onAnotherPort()
	a, b := first.start("", "serve"), second.start("", "serve")
	first.awaitHealth(a)
	second.awaitHealth(b)

	first.run("user", "add", userEmail, "--daily-quota", "15")
	agent := first.agent()
	var answered atomic.Int64
	var calls sync.WaitGroup
	for n := range 40 {
		calls.Go(func() {
			agent := agent
			agent.URL = []install{first, second}[n%2].url + "/mcp"
			if reply := agent.Post(toolstest.Request("get_data_coverage", `{}`)); strings.Contains(reply.Body, "today") && reply.Status == http.StatusOK {
				answered.Add(1)
			} else if reply.Status != http.StatusTooManyRequests {
				t.Errorf("HTTP %d: %s", reply.Status, reply.Body)
			}
		})
	}
	if calls.Wait(); answered.Load() != 15 {
		t.Errorf("%d calls were answered", answered.Load())
	}
}

func TestShutdownFinishesAnUploadAndTheNextStartImportsIt(t *testing.T) {
	i := newInstall(t)
	i.run("user", "add", userEmail, "--daily-quota", "unlimited")
	agent, server := i.agent("--upload", "--toolsets", "core"), i.serve()

	// The server asks for the body once its handler runs; the signal follows that.
	body, send := io.Pipe()
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{Got100Continue: func() {
		go func() {
			_ = server.Process.Signal(syscall.SIGTERM)
			for t.Context().Err() == nil && !strings.Contains(server.stderr.String(), "stopping") {
				time.Sleep(5 * time.Millisecond)
			}
			_, err := send.Write(fittest.Workout{Seconds: 30}.Bytes(t))
			send.CloseWithError(err)
		}()
	}})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, i.url+"/api/imports", body)
	i.must(err)
	request.Header = http.Header{"Authorization": {"Bearer " + agent.Key}, "Expect": {"100-continue"}}
	response, err := http.DefaultClient.Do(request)
	i.must(err)
	defer response.Body.Close()
	var accepted struct{ ID string }
	if err := json.NewDecoder(response.Body).Decode(&accepted); err != nil || response.StatusCode != http.StatusAccepted || server.exit() != 0 {
		t.Fatalf("HTTP %d, %v, exit %d: %s", response.StatusCode, err, server.exit(), server.stderr.String())
	}

	i.serve()
	for try := 0; agent.Call("list_activities", `{}`).Object["total"] != 1.0; try++ {
		if time.Sleep(50 * time.Millisecond); try > 1200 {
			t.Fatal("the upload was not imported")
		}
	}
}

func TestAPortInUseIsNamed(t *testing.T) {
	i := newInstall(t)
	i.serve()
	i.fails("change PORT", "serve")
}
