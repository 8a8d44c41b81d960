package main

import (
	"flag"
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/tools"
	"github.com/musette/musette/internal/tools/toolstest"
)

var update = flag.Bool("update", false, "rewrite docs/tools.md")

const toolsDoc = "../../docs/tools.md"

const toolsDocHead = `# Tools

<!-- Generated from the declarations: go test ./cmd/musette -run ToolsDoc -update -->

Arguments in bold are required; each tool's schema describes them. A tool needs its toolset in the
[grant](mcp.md#grants), and the permissions in brackets after its name.
`

func TestToolsDocIsCurrent(t *testing.T) {
	var want string
	inProcess(t, func(a *app) (err error) {
		want, err = describeTools(t, a)
		return err
	})
	if *update {
		if err := os.WriteFile(toolsDoc, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(toolsDoc)
	if diff := cmp.Diff(strings.Split(want, "\n"), strings.Split(string(got), "\n")); err != nil || diff != "" {
		t.Errorf("docs/tools.md is out of date; run \"go test ./cmd/musette -run ToolsDoc -update\". %v\n%s", err, diff)
	}
}

// describeTools takes the arguments from the list that an agent gets.
func describeTools(t *testing.T, a *app) (string, error) {
	site, err := a.site()
	if err != nil {
		return "", err
	}
	server := httptest.NewServer(site)
	defer server.Close()
	user, _, err := a.accounts.AddUser(t.Context(), account.NewUser{Email: userEmail})
	if err != nil {
		return "", err
	}
	_, key, err := a.accounts.CreateKey(t.Context(), user, account.NewKey{Name: "All", Access: fullAccess()})
	if err != nil {
		return "", err
	}
	schemas := map[any]toolstest.Object{}
	for _, tool := range (toolstest.Agent{T: t, URL: server.URL + "/mcp", Key: key}).Tools() {
		schemas[tool["name"]] = tool["inputSchema"].(toolstest.Object)
	}

	doc := toolsDocHead
	for _, toolset := range account.Toolsets() {
		var rows []string
		for _, tool := range a.declarations() {
			if tool.Toolset == toolset {
				rows = append(rows, fmt.Sprintf("| `%s`%s | %s | %s |\n", tool.Name, permissions(tool.Spec),
					strings.NewReplacer("|", `\|`, "\n", " ").Replace(tool.Description), arguments(schemas[tool.Name])))
			}
		}
		if len(rows) > 0 {
			doc += fmt.Sprintf("\n## %s\n\n| %d tools | Use | Arguments |\n|---|---|---|\n%s", toolset, len(rows), strings.Join(rows, ""))
		}
	}
	doc += "\n## Prompts\n\n| Prompt | Toolset | Use |\n|---|---|---|\n"
	for _, prompt := range prompts() {
		doc += fmt.Sprintf("| `%s` | %s | %s |\n", prompt.Name, prompt.Toolset, prompt.Description)
	}
	doc += "\n## Resources\n\n| Resource | Toolset | Holds |\n|---|---|---|\n"
	for _, resource := range a.resources() {
		doc += fmt.Sprintf("| `%s` | %s | %s |\n", resource.URI, resource.Toolset, resource.Description)
	}
	return doc, nil
}

func permissions(spec tools.Spec) string {
	var needed []string
	for name, needs := range map[string]bool{"write": spec.Write, "raw": spec.Raw, "location": spec.Location} {
		if needs {
			needed = append(needed, name)
		}
	}
	if slices.Sort(needed); len(needed) == 0 {
		return ""
	}
	return " (" + strings.Join(needed, ", ") + ")"
}

func arguments(schema toolstest.Object) string {
	properties, _ := schema["properties"].(toolstest.Object)
	required, _ := schema["required"].([]any)
	var first, rest []string
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if slices.Contains(required, any(name)) {
			first = append(first, "**`"+name+"`**")
		} else {
			rest = append(rest, "`"+name+"`")
		}
	}
	return strings.Join(append(first, rest...), ", ")
}
