package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
)

// A compact grant lists its core tools and the three below, which reach the
// rest of the grant and nothing else. They belong to no toolset.
func (s *Server) compactTools() []Tool {
	forwarding := reflect.TypeFor[forwardInput]()
	return []Tool{
		Declare(Spec{
			Name: "search_tools", Title: "Search tools",
			Description: "Find the tools of this connection that are not listed, with their arguments. Run one with call_read_tool, or with call_write_tool if it writes.",
		}, s.searchTools),
		{input: forwarding, forwards: true, Spec: Spec{
			Name: "call_read_tool", Title: "Call a reading tool", OpenWorld: true,
			Description: "Run a tool from search_tools that changes nothing.",
		}},
		{input: forwarding, forwards: true, Spec: Spec{
			Name: "call_write_tool", Title: "Call a writing tool", Write: true, Destructive: true, OpenWorld: true,
			Description: "Run a tool from search_tools that makes a change.",
		}},
	}
}

func (s Spec) isCompact() bool { return s.Toolset == "" }

// listedFor reports whether a grant sees the tool and may call it by name.
func (s Spec) listedFor(access account.Access) bool {
	if s.isCompact() {
		return access.Compact && len(access.Toolsets) > 0 && (!s.Write || len(access.Write) > 0)
	}
	return s.allowedBy(access) && (!access.Compact || s.Toolset == account.Core)
}

type forwardInput struct {
	Name      string         `json:"name" jsonschema:"A name from search_tools."`
	Arguments map[string]any `json:"arguments,omitempty" jsonschema:"That tool's arguments."`
}

// forward finds the tool that a forwarding one names. A tool outside the grant
// looks the same as one that does not exist.
func (s *Server) forward(access account.Access, via *entry, valid []byte) (*entry, map[string]any, error) {
	var in forwardInput
	if err := json.Unmarshal(valid, &in); err != nil {
		return nil, nil, err
	}
	switch target := s.tools[in.Name]; {
	case target == nil || !target.allowedBy(access):
		return nil, nil, fitness.Errorf(fitness.NotFound, "This connection has no tool %q. Find the right name with search_tools.", fitness.CleanLine(in.Name, 60))
	case target.Write && !via.Write:
		return nil, nil, fitness.Errorf(fitness.Forbidden, "%s makes a change. Run it with call_write_tool.", target.Name)
	case !target.Write && via.Write:
		return nil, nil, fitness.Errorf(fitness.Invalid, "%s changes nothing. Run it with call_read_tool.", target.Name)
	default:
		return target, in.Arguments, nil
	}
}

const defaultFound = 5

type searchInput struct {
	Query string `json:"query,omitempty" jsonschema:"Words for what you want to do, or a tool's or toolset's name. Leave it out for all names."`
	Limit int    `json:"limit,omitempty" min:"1" jsonschema:"Default 5."`
}

type searchResult struct {
	Tools []foundTool `json:"tools,omitempty"`
	// Total counts the matches, of which Tools are the best.
	Total int `json:"total"`
	// Names stands in for Tools when there is no query, or no match.
	Names map[account.Toolset][]string `json:"names,omitempty"`
}

type foundTool struct {
	Name        string          `json:"name"`
	Toolset     account.Toolset `json:"toolset"`
	Description string          `json:"description"`
	Writes      bool            `json:"writes"`
	InputSchema json.RawMessage `json:"input_schema"`
	score       int
}

func (s *Server) searchTools(_ context.Context, call Call, in searchInput) (searchResult, error) {
	var found []foundTool
	names := map[account.Toolset][]string{}
	query := fitness.Slug(fitness.CleanLine(in.Query, 200))
	for _, tool := range s.tools {
		if !tool.allowedBy(call.Grant.Access) {
			continue
		}
		names[tool.Toolset] = append(names[tool.Toolset], tool.Name)
		if score := tool.score(query); score > 0 {
			found = append(found, foundTool{tool.Name, tool.Toolset, tool.Description, tool.Write, tool.listing.RawInputSchema, score})
		}
	}
	if len(found) == 0 {
		for _, list := range names {
			slices.Sort(list)
		}
		return searchResult{Names: names}, nil
	}
	slices.SortFunc(found, func(a, b foundTool) int { return cmp.Or(b.score-a.score, strings.Compare(a.Name, b.Name)) })
	return Fit(Budget(in.Limit), 1, min(len(found), cmp.Or(in.Limit, defaultFound)), func(n int) searchResult {
		return searchResult{Tools: found[:n], Total: len(found)}
	}), nil
}

// score says how well the tool matches a query, given as a slug: 0 for not at all.
func (s Spec) score(query string) int {
	if query == s.Name {
		return 1000
	}
	name, text := "_"+s.Name, "_"+fitness.Slug(string(s.Toolset)+" "+s.Title+" "+s.Description)
	score := 0
	for word := range strings.SplitSeq(query, "_") {
		if len(word) < 2 {
			continue
		}
		// A word's start is enough, so that "activities" finds "activity".
		stem := "_" + word[:max(min(len(word), 4), len(word)-3)]
		if strings.Contains(name, stem) {
			score += 3
		}
		if strings.Contains(text, stem) {
			score++
		}
	}
	return score
}
