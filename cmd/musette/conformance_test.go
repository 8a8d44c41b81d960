package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/musette/musette/internal/optional"
)

const conformanceSuite = "node_modules/@modelcontextprotocol/conformance/dist/index.js"

// The suite's other scenarios want its fixture tools, prompts and resources, or
// features that are off: logging, subscriptions and tasks.
func TestTheServerConforms(t *testing.T) {
	requireNode(t)
	i := newInstall(t)
	i.run("user", "add", userEmail)
	key := i.agent().Key
	i.serve()

	// The suite cannot send a credential. The proxy leaves Host and Origin as they come.
	target, err := url.Parse(i.url)
	i.must(err)
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Host = r.In.Host
		r.Out.Header.Set("Authorization", "Bearer "+key)
	}})
	defer proxy.Close()

	both := []string{"tools-list", "resources-list", "prompts-list", "completion-complete", "dns-rebinding-protection", "server-sse-multiple-streams"}
	for revision, own := range map[string][]string{
		"2025-11-25": {"server-initialize", "ping"},
		"2026-07-28": {"server-stateless", "caching", "http-header-validation", "sep-2164-resource-not-found"},
	} {
		t.Run(revision, func(t *testing.T) {
			results := t.TempDir()
			suite := startScript(t, conformanceSuite, "server", "--url", proxy.URL+"/mcp", "--requirements", revision, "-o", results)
			judge(t, suite, results, revision, slices.Concat(both, own))
		})
	}
}

func TestTheAuthorizationServerConforms(t *testing.T) {
	requireNode(t)
	optional.Chromium().Require(t)
	i := newInstall(t)
	i.addAthlete()
	i.serve()

	port := strings.TrimPrefix(i.onAnotherPort().url, "http://localhost:")
	response, err := http.Post(i.url+"/oauth/register", "application/json", strings.NewReader(
		`{"client_name":"Conformance","token_endpoint_auth_method":"none","redirect_uris":["http://127.0.0.1:`+port+`/callback"]}`))
	i.must(err)
	defer response.Body.Close()
	var client struct {
		ID string `json:"client_id"`
	}
	if err := json.NewDecoder(response.Body).Decode(&client); err != nil || response.StatusCode != http.StatusCreated {
		t.Fatalf("registering: HTTP %d, %v", response.StatusCode, err)
	}

	results := t.TempDir()
	suite := startScript(t, conformanceSuite, "authorization", "--url", i.url, "--client-id="+client.ID, "--resource", i.url+"/mcp", "-p", port, "-o", results)
	link, pattern := "", regexp.MustCompile(i.url+`/oauth/authorize\?\S+`)
	for link == "" {
		link = pattern.FindString(suite.line())
	}
	// The suite stops listening after one request, which a browser would follow with one for an icon.
	browser := i.openConsent(t, link)
	browser.Click("#elsewhere summary")
	browser.Follow("#elsewhere button")
	answer, err := http.Get(browser.Text("#callback"))
	i.must(err)
	i.must(answer.Body.Close())
	judge(t, suite, results, "authorization", []string{"authorization-server-metadata-endpoint", "authorization-code-grant"})
}

// judge waits for a run of the suite. Every scenario must have been checked, and
// what did not succeed must be just what expected-failures.txt lists for the run.
// The exit status says nothing, since it covers scenarios that do not fit.
func judge(t *testing.T, suite *script, results, run string, scenarios []string) {
	t.Helper()
	suite.finish()
	var got []string
	for _, scenario := range scenarios {
		checks := readChecks(t, results, scenario)
		if len(checks) == 0 {
			t.Errorf("the suite reports nothing of %s: %s", scenario, suite.stderr.String())
		}
		succeeded := 0
		for _, check := range checks {
			switch check.Status {
			case "SUCCESS":
				succeeded++
			case "INFO":
			default:
				got = append(got, fmt.Sprintf("%s %s:%s %s", run, scenario, check.ID, check.Status))
				t.Log(got[len(got)-1], check.ErrorMessage)
			}
		}
		t.Logf("%s: %d checks succeeded", scenario, succeeded)
	}
	expected, err := os.ReadFile(filepath.Join(clientsDir, "expected-failures.txt"))
	if err != nil {
		t.Fatal(err)
	}
	want := regexp.MustCompile(`(?m)^`+run+` [^\r\n]+`).FindAllString(string(expected), -1)
	if diff := cmp.Diff(want, got, cmpopts.SortSlices(strings.Compare)); diff != "" {
		t.Errorf("checks that did not succeed (-expected +got):\n%s", diff)
	}
}

type conformanceCheck struct{ ID, Status, ErrorMessage string }

// readChecks reads a scenario's results, from a folder named KIND-SCENARIO-TIME.
func readChecks(t *testing.T, results, scenario string) (checks []conformanceCheck) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(results, "*-"+scenario+"-????-??-??T*", "checks.json"))
	if err != nil || len(files) != 1 {
		t.Errorf("%s has the results %q, %v", scenario, files, err)
		return nil
	}
	content, err := os.ReadFile(files[0])
	if err == nil {
		err = json.Unmarshal(content, &checks)
	}
	if err != nil {
		t.Fatal(err)
	}
	return checks
}
