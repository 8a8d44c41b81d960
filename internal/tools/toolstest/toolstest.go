// Package toolstest calls an MCP endpoint over real HTTP, as an agent does.
package toolstest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/tools"
)

// Agent is a client with a credential.
type Agent struct {
	T testing.TB
	// URL is the endpoint, ending in /mcp.
	URL string
	Key string
}

// Object is a JSON object.
type Object = map[string]any

// Reply is an HTTP response, read whole.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Post sends a body under revision 2025-11-25. Each pair of extra strings sets
// a header, or with an empty value removes it.
func (a Agent) Post(body string, headers ...string) Reply {
	a.T.Helper()
	request, err := http.NewRequestWithContext(a.T.Context(), http.MethodPost, a.URL, bytes.NewReader([]byte(body)))
	if err != nil {
		a.T.Fatal(err)
	}
	headers = append([]string{
		"Authorization", "Bearer " + a.Key, "Content-Type", "application/json",
		"Accept", "application/json, text/event-stream", "MCP-Protocol-Version", "2025-11-25",
	}, headers...)
	for ; len(headers) > 1; headers = headers[2:] {
		if request.Header.Set(headers[0], headers[1]); headers[1] == "" {
			request.Header.Del(headers[0])
		}
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		a.T.Fatal(err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		a.T.Fatal(err)
	}
	return Reply{response.StatusCode, response.Header, string(content)}
}

// Request is the JSON-RPC message that calls a tool with JSON arguments.
func Request(tool, arguments string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + arguments + `}}`
}

// Tools returns the tools that the agent sees, as the server lists them.
func (a Agent) Tools() []Object {
	a.T.Helper()
	var message struct{ Result struct{ Tools []Object } }
	a.decode(a.Post(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`), &message)
	return message.Result.Tools
}

// ToolNames returns the names of Tools.
func (a Agent) ToolNames() (names []string) {
	a.T.Helper()
	for _, tool := range a.Tools() {
		names = append(names, tool["name"].(string))
	}
	return names
}

func (a Agent) decode(reply Reply, into any) {
	a.T.Helper()
	if err := json.Unmarshal([]byte(reply.Body), into); err != nil || reply.Status != http.StatusOK {
		a.T.Fatalf("HTTP %d: %s", reply.Status, reply.Body)
	}
}

// Result is a tool's answer.
type Result struct {
	Object Object
	Text   string
	// Code and Message are set for a failure.
	Code, Message string
}

// Try calls a tool, and checks what every result must hold to: one object, the
// same as text and as structure, within the size limit.
func (a Agent) Try(tool, arguments string) Result {
	a.T.Helper()
	var message struct {
		Result struct {
			Content           []struct{ Text string }
			StructuredContent Object
			IsError           bool
		}
	}
	reply := a.Post(Request(tool, arguments))
	if a.decode(reply, &message); len(message.Result.Content) != 1 {
		a.T.Fatalf("%s: %s", tool, reply.Body)
	}
	result := Result{Text: message.Result.Content[0].Text}
	err := json.Unmarshal([]byte(result.Text), &result.Object)
	if diff := cmp.Diff(result.Object, message.Result.StructuredContent); err != nil || diff != "" || len(result.Text) > tools.MaxBytes {
		a.T.Fatalf("%s gives %d bytes of text: %v %s", tool, len(result.Text), err, diff)
	}
	if message.Result.IsError {
		failure := result.Object["error"].(Object)
		result.Code, result.Message = failure["code"].(string), failure["message"].(string)
	}
	return result
}

// Call is Try for a call that must succeed.
func (a Agent) Call(tool, arguments string) Result {
	a.T.Helper()
	result := a.Try(tool, arguments)
	if result.Code != "" {
		a.T.Fatalf("%s %s: %s", tool, arguments, result.Text)
	}
	return result
}

// Rows turns a table into one object per row.
func Rows(table any) []Object {
	columns := table.(Object)["columns"].([]any)
	var rows []Object
	for _, cells := range table.(Object)["rows"].([]any) {
		row := Object{}
		for i, cell := range cells.([]any) {
			row[columns[i].(string)] = cell
		}
		rows = append(rows, row)
	}
	return rows
}

// Column returns one column of a table.
func Column(table any, name string) []any {
	var cells []any
	for _, row := range Rows(table) {
		cells = append(cells, row[name])
	}
	return cells
}
