package views

import (
	_ "embed"
	"strings"
	"text/template"
)

//go:embed agents.md.tmpl
var agentsSource string

var agentsTemplate = template.Must(template.New("agents.md").Funcs(template.FuncMap{
	"ordinal": func(index int) int { return index + 1 },
	// A block belongs to a list item only while it is indented.
	"indented": func(text string) string { return strings.ReplaceAll(text, "\n", "\n   ") },
}).Parse(agentsSource))

// AgentsMarkdown is the set-up for an agent to follow by itself.
func AgentsMarkdown(address ServerAddress) (string, error) {
	var text strings.Builder
	err := agentsTemplate.Execute(&text, struct {
		Base, ChatApps string
		Guides         []agentGuide
	}{address.BaseURL, chatAppsNeed + " " + address.verdict(), address.guides()})
	return text.String(), err
}
