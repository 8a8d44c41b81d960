package main

import (
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/musette/musette/internal/tools/toolstest"
)

// get returns the status and the body of an address.
func (i install) get(address string) (int, string) {
	i.Helper()
	response, err := http.Get(address)
	i.must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	i.must(err)
	return response.StatusCode, string(body)
}

// eventually waits for a condition, for up to two minutes.
func (i install) eventually(what string, holds func() bool) {
	i.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			i.Fatalf("waited in vain until %s", what)
		}
	}
}

func TestMetricsAreOffThePublicPortAndNameNobody(t *testing.T) {
	i := newInstall(t)
	address := strings.Replace(i.onAnotherPort().url, "http://localhost", "127.0.0.1", 1)
	i = i.with("MUSETTE_METRICS_ADDRESS=" + address)
	i.run("user", "add", userEmail, "--daily-quota", "2")
	agent := i.agent()
	i.serve()

	agent.Call("get_data_coverage", `{}`)
	agent.Try("get_activity", `{"id":"private-word"}`)
	agent.Post(toolstest.Request("get_sleep", `{}`))
	agent.Post(toolstest.Request("private-word", `{}`))
	i.get(i.url + "/join/private-word")
	i.get(i.url + "/private-word")
	if status, _ := i.get(i.url + "/metrics"); status != http.StatusNotFound {
		t.Errorf("the public port answers /metrics with %d", status)
	}

	// A request is counted after its answer, and the first jobs come when they will.
	var metrics string
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(metrics)
		}
	})
	for _, line := range []string{
		`musette_http_requests_total{method="POST",route="/mcp",status="200"} 3`,
		`musette_http_requests_total{method="POST",route="/mcp",status="429"} 1`,
		`musette_http_requests_total{method="GET",route="unknown",status="404"} 2`,
		`musette_http_request_duration_seconds_count{route="/join/:token"} 1`,
		`musette_tool_calls_total{outcome="ok",tool="get_data_coverage"} 1`,
		`musette_tool_calls_total{outcome="not_found",tool="get_activity"} 1`,
		`musette_tool_calls_total{outcome="quota_exceeded",tool="get_sleep"} 1`,
		`musette_tool_call_duration_seconds_count{tool="get_data_coverage"} 1`,
		`musette_jobs{kind="prune_accounts",state=`,
		`musette_connections{provider="garmin",state="needs_sign_in"} 0`,
		"musette_database_up 1", "musette_build_info{", "go_sql_in_use_connections{", "go_goroutines ",
	} {
		i.eventually("the metrics have "+line, func() bool {
			_, metrics = i.get("http://" + address + "/metrics")
			return strings.Contains(metrics, "\n"+line)
		})
	}
	for _, private := range []string{"private-word", userEmail, agent.Key} {
		if strings.Contains(metrics, private) {
			t.Errorf("the metrics hold %q", private)
		}
	}

	i.onAnotherPort().fails("change MUSETTE_METRICS_ADDRESS", "serve")
}

func TestADrainingServerIsNotReadyButAnswers(t *testing.T) {
	i := newInstall(t).with("MUSETTE_DRAIN_DELAY=5m")
	server := i.serve()
	if status, body := i.get(i.url + "/readyz"); status != http.StatusOK {
		t.Errorf("before the signal: HTTP %d, %s", status, body)
	}
	i.must(server.Process.Signal(syscall.SIGTERM))
	i.eventually("the server is not ready", func() bool {
		status, _ := i.get(i.url + "/readyz")
		return status == http.StatusServiceUnavailable
	})
	if status, body := i.get(i.url + "/signin"); status != http.StatusOK {
		t.Errorf("while draining: HTTP %d, %s", status, body)
	}
}

func TestBadMonitoringSettingsAreNamed(t *testing.T) {
	i := newInstall(t)
	i.with("MUSETTE_METRICS_ADDRESS=9090", "MUSETTE_DRAIN_DELAY=5").
		doctor("", 1, "failure Settings: MUSETTE_METRICS_ADDRESS", "failure Settings: MUSETTE_DRAIN_DELAY")
}
