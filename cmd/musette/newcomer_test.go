package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/musette/musette/internal/account/accounttest"
	"github.com/musette/musette/internal/format/fit/fittest"
	"github.com/musette/musette/internal/format/gpx/gpxtest"
	"github.com/musette/musette/internal/format/tcx/tcxtest"
	"github.com/musette/musette/internal/tools/toolstest"
	"github.com/musette/musette/web/webtest"
)

// The whole main job: the real program, a real browser and a real MCP client.
func TestANewcomersAgentShowsTheLastTenRides(t *testing.T) {
	i := newInstall(t)
	browser := webtest.OpenBrowser(t, i.url)
	server := i.serve()

	link := ""
	for try := 0; link == ""; try++ {
		time.Sleep(10 * time.Millisecond)
		if link = regexp.MustCompile(i.url + `/join/\w+`).FindString(server.stdout.String()); try > 3000 {
			t.Fatalf("serve printed no link: %q", server.stdout.String())
		}
	}
	browser.Open(link)
	browser.Type("#email", userEmail)
	browser.Type("#password", accounttest.Password)
	browser.Follow("main button.primary")

	// Eleven rides of 100 W and up, one of them twice, and a later run.
	day := func(n int) time.Time { return time.Date(2025, 5, 1+n, 12, 0, 0, 0, time.UTC) }
	files := []string{
		i.file("twin.tcx", tcxtest.Activity{Sport: "Biking", Start: day(9), Seconds: 60, SpeedMps: 8}.Bytes()),
		i.file("ride.gpx", gpxtest.Activity{Sport: "cycling", Start: day(10), Seconds: 60, SpeedMps: 8, Power: 110}.Bytes()),
		i.file("run.tcx", tcxtest.Activity{Start: day(11), Seconds: 60, SpeedMps: 3}.Bytes()),
	}
	for n := range 10 {
		files = append(files, i.file(fmt.Sprintf("%d.fit", n), fittest.Workout{Start: day(n), Seconds: 60, Speed: 8, Power: 100 + n}.Bytes(t)))
	}
	browser.Follow(`main a.primary[href="/imports"]`)
	browser.Do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), files))
	for n := range files {
		browser.WaitText(fmt.Sprintf("#uploads > li:nth-child(%d)", n+1), "Imported")
	}

	browser.Follow(`.nav a[href="/keys"]`)
	browser.Type("#name", "My agent")
	browser.Follow("main button.primary")
	browser.WaitText("#connection", "Waiting")

	// The agent gets nothing but the snippet.
	var snippet struct {
		MCPServers map[string]struct {
			URL     string
			Headers map[string]string
		}
	}
	i.must(json.Unmarshal([]byte(webtest.Run(browser, chromedp.TextContent(chromedp.CSS("#setup-cursor")))), &snippet))
	entry := snippet.MCPServers["musette"]
	agent, err := client.NewStreamableHttpClient(entry.URL, transport.WithHTTPHeaders(entry.Headers))
	i.must(err)
	defer agent.Close()
	_, err = agent.Initialize(t.Context(), mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "test", Version: "1"}}})
	i.must(err)
	result, err := agent.CallTool(t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{
		Name: "list_activities", Arguments: map[string]any{"sport": "cycling", "limit": 10},
	}})
	i.must(err)
	if got := fmt.Sprint(toolstest.Column(result.StructuredContent, "avg_power_w")); got != "[110 109 108 107 106 105 104 103 102 101]" {
		t.Errorf("the rides have these watts: %s", got)
	}
	browser.WaitText("#connection", "Connected")
}
