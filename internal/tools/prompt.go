package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/fitness"
)

// Prompt is a ready-made request that a user can pick in their client. It holds
// none of the athlete's data, so getting one spends no quota and is not logged.
type Prompt struct {
	Name, Title, Description string
	// Toolset must be in a grant for the prompt to be listed, got or completed.
	Toolset   account.Toolset
	Arguments []PromptArgument
	// Text writes the request, from arguments that have been checked. One that was
	// not given is empty.
	Text func(access account.Access, arguments map[string]string) string
}

// PromptArgument is one input of a Prompt.
type PromptArgument struct {
	Name, Description string
	Required          bool
	// Values, if there are any, are all that it takes, and are offered as completions.
	Values []string
}

// maxPromptArgument is in characters.
const maxPromptArgument = 2000

// AddPrompts declares prompts, before the server is used. It fails on a name that is taken.
func (s *Server) AddPrompts(prompts ...Prompt) error {
	for _, prompt := range prompts {
		if _, taken := s.prompts[prompt.Name]; taken {
			return fmt.Errorf("prompt %s is declared twice", prompt.Name)
		}
		s.prompts[prompt.Name] = prompt
		listing := mcp.Prompt{Name: prompt.Name, Title: prompt.Title, Description: prompt.Description}
		for _, argument := range prompt.Arguments {
			listing.Arguments = append(listing.Arguments, mcp.PromptArgument{Name: argument.Name, Description: argument.Description, Required: argument.Required})
		}
		s.mcp.AddPrompt(listing, prompt.get)
	}
	return nil
}

// grantedPrompts keeps the prompts of the request's grant; mcp-go applies it to lists and to gets.
func (s *Server) grantedPrompts(ctx context.Context, all []mcp.Prompt) []mcp.Prompt {
	call, err := requestOf(ctx).identify(ctx)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(all), func(prompt mcp.Prompt) bool { return !call.Grant.Access.Reads(s.prompts[prompt.Name].Toolset) })
}

func (p Prompt) get(ctx context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
	call, err := requestOf(ctx).identify(ctx)
	if err != nil {
		return nil, fitness.AsError(err)
	}
	arguments, err := p.check(request.Params.Arguments)
	if err != nil {
		return nil, server.NewHandlerError(invalidParams{err})
	}
	text := p.Text(call.Grant.Access, arguments)
	if call.Grant.Access.Compact && p.Toolset != account.Core {
		text += "\n\nThese tools are not in your list. Find their arguments with search_tools, and run them with call_read_tool or call_write_tool."
	}
	return mcp.NewGetPromptResult(p.Description, []mcp.PromptMessage{mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(text))}), nil
}

func (p Prompt) argument(name string) (PromptArgument, bool) {
	if i := slices.IndexFunc(p.Arguments, func(a PromptArgument) bool { return a.Name == name }); i >= 0 {
		return p.Arguments[i], true
	}
	return PromptArgument{}, false
}

func (p Prompt) check(given map[string]string) (map[string]string, error) {
	for name := range given {
		if _, known := p.argument(name); !known {
			return nil, fitness.Errorf(fitness.Invalid, "The prompt has no argument %q.", fitness.CleanLine(name, 40))
		}
	}
	checked := map[string]string{}
	for _, argument := range p.Arguments {
		value := fitness.CleanText(given[argument.Name], maxPromptArgument+1)
		switch {
		case value == "" && argument.Required:
			return nil, fitness.Errorf(fitness.Invalid, "%s is required. %s", argument.Name, argument.Description)
		case len([]rune(value)) > maxPromptArgument:
			return nil, fitness.Errorf(fitness.Invalid, "%s must be at most %d characters.", argument.Name, maxPromptArgument)
		case value != "" && argument.Values != nil && !slices.Contains(argument.Values, value):
			return nil, fitness.Errorf(fitness.Invalid, "%s must be one of %s.", argument.Name, strings.Join(argument.Values, ", "))
		}
		checked[argument.Name] = value
	}
	return checked, nil
}

// invalidParams is a refusal of arguments as a JSON-RPC error.
type invalidParams struct{ error }

func (e invalidParams) JSONRPCError() mcp.JSONRPCError {
	return mcp.JSONRPCError{Error: mcp.JSONRPCErrorDetails{Code: mcp.INVALID_PARAMS, Message: e.Error()}}
}

// completer completes prompts' arguments. mcp-go applies no filter to that, and a
// prompt outside the grant must look like one that does not exist.
type completer struct{ *Server }

func (c completer) CompletePromptArgument(ctx context.Context, name string, typed mcp.CompleteArgument, _ mcp.CompleteContext) (*mcp.Completion, error) {
	var values []string
	if len(c.grantedPrompts(ctx, []mcp.Prompt{{Name: name}})) > 0 {
		argument, _ := c.prompts[name].argument(typed.Name)
		values = slices.DeleteFunc(slices.Clone(argument.Values), func(value string) bool {
			return !strings.HasPrefix(strings.ToLower(value), strings.ToLower(typed.Value))
		})
	}
	return &mcp.Completion{Values: values}, nil
}
