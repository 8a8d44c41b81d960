// Package tools is the MCP server and its one call pipeline. It knows no
// toolset: each is a list of declarations that the caller hands to New.
package tools

import (
	"context"
	"encoding/json"
	"reflect"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/musette/musette/internal/account"
)

// Spec is what a tool says about itself.
type Spec struct {
	Name  string
	Title string
	// Description says when to use the tool, in a sentence or two.
	Description string
	Toolset     account.Toolset
	// Write, Raw and Location are the permissions it needs. A tool without
	// Write is announced as read-only.
	Write, Raw, Location bool
	// Destructive and Idempotent describe a tool that writes. OpenWorld is for
	// one that talks to a vendor.
	Destructive, Idempotent, OpenWorld bool
	// Present marks a tool that answers about today, unless its argument to,
	// date, enddate or enddateymd says otherwise. Stale data is synced first.
	Present bool
	// Provider is set for a tool that serves one vendor's data alone.
	Provider string
}

// Call is who calls a tool, and where.
type Call struct {
	account.Caller
	// SiteURL is the site's address, without a final slash, for links.
	SiteURL string
	// Watched is what the watcher has kept for the tool, if anything.
	Watched any
}

// Tool is one declaration.
type Tool struct {
	Spec
	input reflect.Type
	// bind decodes valid arguments and returns the work to run on them.
	bind func(arguments []byte) (work, error)
	// forwards marks a tool that has no work of its own and calls another.
	forwards bool
}

type work func(ctx context.Context, call Call) (result any, err error)

// Declare makes a tool of a function. In is a struct whose fields are the
// arguments: `omitempty` makes one optional, and the tags `jsonschema` (its
// description), `enum` and `min` go into the schema. Out must marshal to a
// JSON object. A fitness.Error reaches the agent; any other error does not.
func Declare[In, Out any](spec Spec, run func(ctx context.Context, call Call, in In) (Out, error)) Tool {
	return Tool{Spec: spec, input: reflect.TypeFor[In](), bind: func(arguments []byte) (work, error) {
		var in In
		err := json.Unmarshal(arguments, &in)
		return func(ctx context.Context, call Call) (any, error) { return run(ctx, call, in) }, err
	}}
}

// allowedBy reports whether the tool is within a grant with this access.
func (s Spec) allowedBy(access account.Access) bool {
	return access.Reads(s.Toolset) && (!s.Write || access.Writes(s.Toolset)) &&
		(!s.Raw || access.Raw) && (!s.Location || access.Location)
}

// listing sets every annotation, since clients assume the worst of one left out.
func (s Spec) listing(schema json.RawMessage) mcp.Tool {
	return mcp.Tool{
		Name: s.Name, Description: s.Description, RawInputSchema: schema,
		Annotations: mcp.ToolAnnotation{
			Title:           s.Title,
			ReadOnlyHint:    new(!s.Write),
			DestructiveHint: new(s.Destructive),
			IdempotentHint:  new(s.Idempotent || !s.Write),
			OpenWorldHint:   new(s.OpenWorld),
		},
	}
}
