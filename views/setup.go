package views

import (
	"fmt"
	"slices"
	"strings"
)

// agentGuide is how one kind of agent connects. /start, /agents.md and the page
// of a key all draw on agentGuides. In its texts, `backticks` mark code.
type agentGuide struct {
	ID, Name string
	// Cloud marks a chat app. It calls from its maker's servers, and only its user can set it up.
	Cloud bool
	// Steps need the address alone, and lead to signing in.
	Steps []setupStep
	// Elsewhere is for when the agent runs on another computer than the browser.
	Elsewhere string
	// Note is a known snag.
	Note string
	// WithKey is the fallback, if there is one.
	WithKey keySetup
}

// setupStep is one thing to do, and what to copy for it, if anything.
type setupStep struct{ Text, Snippet string }

// keySetup is a way to connect with a key.
type keySetup struct {
	// Where says what to do with Snippet, and Then what follows.
	Where, Snippet, Then string
}

const (
	allowStep  = "Your browser opens Musette. Sign in, choose what the agent may do, and press Allow."
	onlyEntry  = " If the file has other entries, add only the one for musette."
	pasteBack  = "Open the link that it prints in your own browser. After Allow, a page on localhost will not load: paste that page's address back into the agent."
	needsStdio = "Musette must be installed on the same computer. "
)

// agentGuides fills in each agent's own format. All are for the user, not for
// one project, so that a key does not end up in a repository.
func agentGuides(endpoint, key string) []agentGuide {
	bearer := "Bearer " + key
	address, header := fmt.Sprintf(`"url": %q`, endpoint), fmt.Sprintf(`"headers": { "Authorization": %q }`, bearer)
	claudeAdd := fmt.Sprintf(`claude mcp add --transport http --scope user musette %q`, endpoint)
	hermesEntry := fmt.Sprintf("mcp_servers:\n  musette:\n    url: %q\n", endpoint)
	clawSet := func(field string) string {
		return fmt.Sprintf(`openclaw mcp set musette '{%s, "transport": "streamable-http", %s}'`, address, field)
	}
	const (
		cursorFile   = "Put this in `~/.cursor/mcp.json`." + onlyEntry
		vscodeFile   = "Run “MCP: Open User Configuration” from the Command Palette and put this in the file." + onlyEntry
		windsurfFile = "Put this in `~/.config/devin/mcp_config.json` (on Windows, `%APPDATA%\\devin\\mcp_config.json`)." + onlyEntry
		windsurfOld  = "Windsurf is now called Devin Desktop. Older versions read `~/.codeium/windsurf/mcp_config.json`, with `serverUrl` in place of `url`."
		zedFile      = "Run “zed: open settings file” from the command palette and add this." + onlyEntry
		hermesFile   = "Add this to `~/.hermes/config.yaml`." + onlyEntry
	)
	return []agentGuide{{
		ID: "claude", Name: "Claude", Cloud: true,
		Steps: []setupStep{
			{Text: "On claude.ai or in the desktop app, open Customize, then Connectors. Press + and choose “Add custom connector”."},
			{"Name it Musette and give it this address. Leave the advanced settings empty.", endpoint},
			{Text: "Press Add, then Connect. " + allowStep},
			{Text: "In a new chat, turn Musette on under the + button."},
		},
		Note: "On a Team or Enterprise plan, an owner adds the connector first. In some versions, Connectors is under Settings.",
		WithKey: keySetup{
			Where:   "For the desktop app only. " + needsStdio + "Open Settings, Developer, Edit Config, and put this in the file, with the program's full path as the command." + onlyEntry,
			Snippet: jsonEntry("mcpServers", `"command": "musette"`, `"args": ["stdio"]`, fmt.Sprintf(`"env": { "MUSETTE_MCP_KEY": %q }`, key)),
			Then:    "If the server is started with `MUSETTE_DATA_DIR`, `DATABASE_URL` or `MUSETTE_SECRET_KEY`, add them to `env`. Then start Claude again.",
		},
	}, {
		ID: "chatgpt", Name: "ChatGPT", Cloud: true,
		Steps: []setupStep{
			{Text: "On chatgpt.com, open Settings, then “Security and login”, and turn on Developer mode. It needs a paid plan."},
			{"Open Plugins and press +. Name it Musette, choose OAuth, leave the client ID and secret empty, and give it this address.", endpoint},
			{Text: "Create it. " + allowStep},
			{Text: "In a new chat, choose Musette under the + button."},
		},
		Note: "In some versions, Developer mode and “Create app” are under Settings, Apps, Advanced settings. In a workspace, an admin may have to allow it.",
	}, {
		ID: "claude-code", Name: "Claude Code",
		Steps: []setupStep{
			{"Run this in a terminal.", claudeAdd},
			{Text: "Start Claude Code again, type `/mcp`, choose musette, and authenticate."},
			{Text: allowStep},
		},
		Elsewhere: pasteBack,
		// --header takes any number of values, so it must come last.
		WithKey: keySetup{"Run this in a terminal.", fmt.Sprintf(`%s --header %q`, claudeAdd, "Authorization: "+bearer), "Then start Claude Code again."},
	}, {
		ID: "codex", Name: "Codex",
		Steps: []setupStep{
			{"Run this in a terminal.", fmt.Sprintf(`codex mcp add musette --url %q`, endpoint)},
			{Text: allowStep + " If it does not open, run `codex mcp login musette`."},
			{Text: "Start Codex again."},
		},
		Elsewhere: "Open the link that it prints in your own browser. After Allow, a page on 127.0.0.1 will not load: while the login still waits, fetch that page's address with `curl`, in quotes, on the agent's computer.",
		Note:      "If signing in fails over the issuer, update Codex, or ask the admin to set `MUSETTE_OAUTH_ADVERTISE_ISS=false`.",
		WithKey: keySetup{
			"Add this to `~/.codex/config.toml`.",
			fmt.Sprintf("[mcp_servers.musette]\nurl = %q\nhttp_headers = { \"Authorization\" = %q }", endpoint, bearer),
			"Then start Codex again.",
		},
	}, {
		ID: "cursor", Name: "Cursor",
		Steps: []setupStep{
			{cursorFile, jsonEntry("mcpServers", address)},
			{Text: "Start Cursor again. Find musette in its list of MCP servers, and connect."},
			{Text: allowStep},
		},
		WithKey: keySetup{cursorFile, jsonEntry("mcpServers", address, header), "Then start Cursor again. Some versions ignore the key and ask you to sign in."},
	}, {
		ID: "vscode", Name: "VS Code",
		Steps: []setupStep{
			{vscodeFile, jsonEntry("servers", `"type": "http"`, address)},
			{Text: "Save the file, press Start above the entry, and agree to authenticate."},
			{Text: allowStep},
		},
		WithKey: keySetup{vscodeFile, jsonEntry("servers", `"type": "http"`, address, header), "Then save the file and open a chat with an agent."},
	}, {
		ID: "windsurf", Name: "Windsurf",
		Steps: []setupStep{
			{windsurfFile, jsonEntry("mcpServers", address)},
			{Text: "Find musette in the list of MCP servers, and press Authenticate."},
			{Text: allowStep},
		},
		Note:    windsurfOld,
		WithKey: keySetup{windsurfFile, jsonEntry("mcpServers", address, header), "Then start it again. " + windsurfOld},
	}, {
		ID: "zed", Name: "Zed",
		Steps: []setupStep{
			{zedFile, jsonEntry("context_servers", address)},
			{Text: "Save the file. Under Settings, AI, MCP Servers, find musette and authenticate."},
			{Text: allowStep},
		},
		WithKey: keySetup{zedFile, jsonEntry("context_servers", address, header), "Then save the file and open the Agent Panel."},
	}, {
		ID: "hermes", Name: "Hermes",
		Steps: []setupStep{
			{hermesFile, hermesEntry + "    auth: oauth"},
			{"Run this on the computer where Hermes runs.", "hermes mcp login musette"},
			{Text: allowStep},
			{Text: "Send Hermes `/reload-mcp`."},
		},
		Elsewhere: "Run `hermes mcp login musette --flow device`. It prints an address and a short code: open the address on any device and enter the code.",
		WithKey:   keySetup{hermesFile, hermesEntry + fmt.Sprintf("    headers:\n      Authorization: %q", bearer), "Then send Hermes `/reload-mcp`."},
	}, {
		ID: "openclaw", Name: "OpenClaw",
		Steps: []setupStep{
			{"Run this on the computer where OpenClaw runs.", clawSet(`"auth": "oauth"`)},
			{"Run this, and open the link that it prints.", "openclaw mcp login musette"},
			{Text: allowStep},
		},
		Elsewhere: "After Allow, a page on localhost will not load. Take the value of `code` from that page's address, and run `openclaw mcp login musette --code CODE`.",
		Note:      "Everyone who can talk to this assistant can ask it for your data.",
		WithKey:   keySetup{"Run this on the computer where OpenClaw runs.", clawSet(header), "Then check it with `openclaw mcp doctor musette --probe`."},
	}, {
		ID: "other", Name: "Another agent",
		Steps: []setupStep{
			{"Add an MCP server of the kind “Streamable HTTP” at this address. If it asks how to authenticate, choose OAuth, with no client ID or secret.", endpoint},
			{Text: allowStep},
		},
		Elsewhere: pasteBack + " If it prints a short code instead, enter that at the address it gives.",
		WithKey: keySetup{
			"Add an MCP server of the kind “Streamable HTTP” at this address, with this header.",
			endpoint + "\nAuthorization: " + bearer,
			"An agent that only starts programs can run `musette stdio`, with the key in `MUSETTE_MCP_KEY`, on the computer where Musette is installed.",
		},
	}}
}

// jsonEntry is a settings file whose section lists musette alone.
func jsonEntry(section string, fields ...string) string {
	return fmt.Sprintf("{\n  %q: {\n    \"musette\": {\n      %s\n    }\n  }\n}", section, strings.Join(fields, ",\n      "))
}

// agentSetup is a keySetup in plain text, for the page of a key.
type agentSetup struct {
	ID, Name string
	keySetup
}

// agentSetups lists the named agents that take a key, chat apps last.
func agentSetups(endpoint, key string) []agentSetup {
	var others, chatApps []agentSetup
	for _, guide := range agentGuides(endpoint, key) {
		setup := agentSetup{guide.ID, guide.Name, guide.WithKey}
		setup.Where, setup.Then = strings.ReplaceAll(setup.Where, "`", ""), strings.ReplaceAll(setup.Then, "`", "")
		switch {
		case setup.Snippet == "" || guide.ID == "other":
		case guide.Cloud:
			chatApps = append(chatApps, setup)
		default:
			others = append(others, setup)
		}
	}
	return slices.Concat(others, chatApps)
}
