package doctor

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"unicode"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/oauth"
)

const coverageTool = "get_data_coverage"

// checkCall repeats no word of a reply or of the client's errors, which quote
// replies: they may hold health data, or the key.
func (d Deployment) checkCall(ctx context.Context, isMusette bool) Check {
	const check subject = "Tool call"
	const newKey = `Set MUSETTE_MCP_KEY to a key of this server with the core toolset, from its Keys page or "musette key create EMAIL".`
	const readLog = `Read the server's log, and run "musette doctor" on its machine.`
	key := strings.TrimSpace(d.Key)
	switch {
	case key == "":
		return check.warn("Not checked, because MUSETTE_MCP_KEY is not set.", newKey)
	case strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }):
		return check.fail("MUSETTE_MCP_KEY has spaces or other characters that no key has.", newKey)
	case ReachOf(d.URL) == PlainHTTP:
		return check.skip("the key would cross the network unencrypted")
	case !isMusette:
		return check.skip("the key is sent only to a healthy server that asks for one")
	}

	carrier := &keyCarrier{next: d.Transport, key: key}
	result, err := d.callCoverage(ctx, carrier)
	switch refusal := carrier.refusal.Load(); {
	case err == nil && isCoverage(result):
		return check.ok("%s answers.", coverageTool)
	case err == nil:
		return check.fail(coverageTool+" answers with an error, or with something other than coverage.", readLog)
	case errors.Is(err, mcp.ErrInvalidParams):
		return check.fail("The key is accepted, but may not call "+coverageTool+".", newKey)
	case refusal == nil:
		return check.fail("The call gets no answer that an MCP client can read.", "Have the proxy pass /mcp on unchanged. "+readLog)
	case refusal.limit == fitness.QuotaExceeded:
		return check.warn("The key is accepted, but its user's daily quota is used up.", "Try again after 00:00 UTC, or have an admin raise the quota.")
	case refusal.limit == fitness.RateLimited:
		return check.warn("The key is accepted, but its user has made too many calls this minute.", "Try again in a minute.")
	case refusal.status == http.StatusUnauthorized:
		return check.fail("The key is refused: it is mistyped, revoked, expired or another server's.", newKey+" If it is one, have the proxy pass the Authorization header on.")
	case isRedirect(refusal.status):
		return check.fail("The call is redirected. The key was not sent on.", passThroughFix)
	default:
		return check.fail(fmt.Sprintf("The call gets status %d.", refusal.status), "Check the proxy's own limits and rules. "+readLog)
	}
}

func (d Deployment) callCoverage(ctx context.Context, carrier *keyCarrier) (*mcp.CallToolResult, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*patience)
	defer cancel()
	agent, err := client.NewStreamableHttpClient(d.at(oauth.ResourcePath),
		transport.WithHTTPBasicClient(&http.Client{Transport: carrier}),
		transport.WithHTTPMaxMessageBytes(maxReply),
		transport.WithHTTPLogger(slog.New(slog.DiscardHandler)))
	if err != nil {
		return nil, err
	}
	defer agent.Close()
	if err := agent.Start(ctx); err != nil {
		return nil, err
	}
	hello := mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "musette doctor", Version: d.Version}}
	if _, err := agent.Initialize(ctx, mcp.InitializeRequest{Params: hello}); err != nil {
		return nil, err
	}
	return agent.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: coverageTool, Arguments: struct{}{}}})
}

func isCoverage(result *mcp.CallToolResult) bool {
	var answer struct{ Coverage json.RawMessage }
	content, err := json.Marshal(result.StructuredContent)
	return !result.IsError && err == nil && json.Unmarshal(content, &answer) == nil && answer.Coverage != nil
}

// keyCarrier adds the key to the MCP client's requests, and notes the status
// and the code of a refusal, which the client's errors leave out.
type keyCarrier struct {
	next http.RoundTripper
	key  string
	// refusal is nil unless the latest request was refused.
	refusal atomic.Pointer[refusal]
}

type refusal struct {
	status int
	// limit is set when one of Musette's own limits refused.
	limit fitness.Code
}

func (k *keyCarrier) RoundTrip(request *http.Request) (*http.Response, error) {
	k.refusal.Store(nil)
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+k.key)
	response, err := k.next.RoundTrip(request)
	if err != nil || response.StatusCode < http.StatusMultipleChoices {
		return response, err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	err = errors.Join(err, response.Body.Close())
	response.Body = io.NopCloser(bytes.NewReader(body))
	var message struct {
		Error struct{ Data struct{ Code fitness.Code } }
	}
	_ = json.Unmarshal(body, &message) // a proxy's refusal names no limit
	k.refusal.Store(&refusal{response.StatusCode, message.Error.Data.Code})
	// No client ever sees a redirect, so none can take the key along.
	if isRedirect(response.StatusCode) {
		err = errors.New("redirected")
	}
	if err != nil {
		return nil, err
	}
	return response, nil
}
