package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/outage"
)

// Resource is a document that a client can attach to a conversation. It has a
// fixed address, so there is nothing of it to complete.
type Resource struct {
	URI, Name, Title, Description string
	// Toolset must be in a grant for the resource to be listed or read.
	Toolset account.Toolset
	// Personal marks one that holds the athlete's data. Reading it counts against
	// the per-minute limit, though not the daily quota, and is logged under its URI.
	Personal bool
	// Markdown is the text of a resource that never changes. Any other has Read,
	// whose result must marshal to JSON.
	Markdown string
	Read     func(ctx context.Context, call Call) (any, error)
}

func (r Resource) mimeType() string {
	if r.Read == nil {
		return "text/markdown"
	}
	return "application/json"
}

// AddResources declares resources, before the server is used. It fails on a URI that is taken.
func (s *Server) AddResources(resources ...Resource) error {
	for _, r := range resources {
		if _, taken := s.resources[r.URI]; taken {
			return fmt.Errorf("resource %s is declared twice", r.URI)
		}
		s.resources[r.URI] = r
		listing := mcp.Resource{URI: r.URI, Name: r.Name, Title: r.Title, Description: r.Description, MIMEType: r.mimeType()}
		s.mcp.AddResource(listing, func(ctx context.Context, _ mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
			text, err := s.read(ctx, r)
			return []mcp.ResourceContents{mcp.TextResourceContents{URI: r.URI, MIMEType: r.mimeType(), Text: text}}, err
		})
	}
	return nil
}

// keepGrantedResources narrows a list to the request's grant, as mcp-go has no filter for resources.
func (s *Server) keepGrantedResources(ctx context.Context, _ any, _ *mcp.ListResourcesRequest, list *mcp.ListResourcesResult) {
	call, err := requestOf(ctx).identify(ctx)
	list.Resources = slices.DeleteFunc(list.Resources, func(r mcp.Resource) bool {
		return err != nil || !call.Grant.Access.Reads(s.resources[r.URI].Toolset)
	})
}

func (s *Server) read(ctx context.Context, r Resource) (string, error) {
	request, started := requestOf(ctx), time.Now()
	call, err := request.identify(ctx)
	switch {
	case err != nil:
		return "", fitness.AsError(err)
	case !call.Grant.Access.Reads(r.Toolset):
		return "", server.NewHandlerError(noSuchResource{r.URI, mcp.IsModernProtocol(server.RequestProtocolVersion(ctx))})
	case r.Read == nil:
		return r.Markdown, nil
	case r.Personal:
		err = s.accounts.Throttle(ctx, call.Caller)
	}
	if limit, ok := errors.AsType[*account.LimitError](err); ok {
		request.refused(limit)
		return "", server.NewHandlerError(limitReply{limit})
	}
	var text []byte
	if err == nil {
		text, err = execute(ctx, r.Read, call)
	}
	if r.Personal {
		outcome := account.OutcomeOK
		if err != nil {
			outcome = string(fitness.AsError(err).Code)
		}
		// No data leaves without a line in its owner's log.
		err = errors.Join(err, s.accounts.Record(ctx, call.Caller, account.Call{Tool: r.URI, Duration: time.Since(started), Outcome: outcome}))
	}
	if err == nil {
		return string(text), nil
	}
	if outage.Is(err) {
		return "", s.stopped(ctx, err)
	}
	if fitness.Is(err, fitness.Internal) && ctx.Err() == nil {
		s.log.Error("resource read failed", "resource", r.URI, "error", err)
	}
	return "", fitness.AsError(err)
}

// noSuchResource is mcp-go's own reply for an unknown address, so that a resource
// outside the grant looks like one that does not exist.
type noSuchResource struct {
	uri    string
	modern bool
}

func (e noSuchResource) Error() string {
	return fmt.Sprintf("handler not found for resource URI '%s': %v", e.uri, server.ErrResourceNotFound)
}

func (e noSuchResource) JSONRPCError() mcp.JSONRPCError {
	code := mcp.RESOURCE_NOT_FOUND
	if e.modern {
		code = mcp.INVALID_PARAMS
	}
	return mcp.JSONRPCError{Error: mcp.JSONRPCErrorDetails{Code: code, Message: e.Error()}}
}
