package views

import "fmt"

// agentSetup tells one kind of agent how to reach this server with a key.
type agentSetup struct {
	ID, Name string
	// Where says what to do with Snippet, and Then what follows.
	Where, Snippet, Then string
}

// agentSetups fills in each agent's own format. All are for the user, not for
// one project, so that the key does not end up in a repository.
func agentSetups(endpoint, key string) []agentSetup {
	bearer := "Bearer " + key
	return []agentSetup{{
		ID: "claude-code", Name: "Claude Code",
		Where: "Run this in a terminal.",
		// --header takes any number of values, so it must come last.
		Snippet: fmt.Sprintf(`claude mcp add --transport http --scope user musette %q --header %q`, endpoint, "Authorization: "+bearer),
		Then:    "Then start Claude Code again.",
	}, {
		ID: "codex", Name: "Codex",
		Where: "Add this to ~/.codex/config.toml.",
		Snippet: fmt.Sprintf(`[mcp_servers.musette]
url = %q
http_headers = { "Authorization" = %q }`, endpoint, bearer),
		Then: "Then start Codex again.",
	}, {
		ID: "cursor", Name: "Cursor",
		Where: "Save this as ~/.cursor/mcp.json. If that file lists other servers, add only the musette entry.",
		Snippet: fmt.Sprintf(`{
  "mcpServers": {
    "musette": {
      "url": %q,
      "headers": { "Authorization": %q }
    }
  }
}`, endpoint, bearer),
		Then: "Then start Cursor again.",
	}, {
		ID: "vscode", Name: "VS Code",
		Where: "Run “MCP: Open User Configuration” from the Command Palette and paste this. If the file lists other servers, add only the musette entry.",
		Snippet: fmt.Sprintf(`{
  "servers": {
    "musette": {
      "type": "http",
      "url": %q,
      "headers": { "Authorization": %q }
    }
  }
}`, endpoint, bearer),
		Then: "Then save the file and open a chat with an agent.",
	}}
}
