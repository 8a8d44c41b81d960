package main

import (
	"context"
	"errors"
	"slices"

	"github.com/musette/musette/internal/provider/tymewear"
	"github.com/musette/musette/internal/tools"
	coachtools "github.com/musette/musette/internal/tools/coach"
	"github.com/musette/musette/internal/tools/core"
	strengthtools "github.com/musette/musette/internal/tools/strength"
	tymeweartools "github.com/musette/musette/internal/tools/tymewear"
	withingstools "github.com/musette/musette/internal/tools/withings"
)

// declarations lists the tools of every toolset.
func (a *app) declarations() []tools.Tool {
	return slices.Concat(
		core.Tools(a.history, a.accounts),
		withingstools.Tools(a.history, a.connections),
		tymeweartools.Tools(tymeweartools.Services{
			Client: clientOf[*tymewear.Client](a.providers), History: a.history, Connections: a.connections, Syncer: a.syncer, Downloads: a.downloads,
		}),
		strengthtools.Tools(a.strength),
		coachtools.Tools(a.coach),
	)
}

// prompts lists those of every toolset.
func prompts() []tools.Prompt { return slices.Concat(strengthtools.Prompts(), coachtools.Prompts()) }

// resources lists those of every toolset.
func (a *app) resources() []tools.Resource { return coachtools.Resources(a.coach) }

// tools makes the MCP server.
func (a *app) tools() (*tools.Server, error) {
	server, err := tools.New(a.accounts, a.log, version(), a.declarations()...)
	if err != nil {
		return nil, err
	}
	server.Watch(labelled(a.label, core.Watcher(a.connections, a.now, core.Patience)))
	return server, errors.Join(server.AddPrompts(prompts()...), server.AddResources(a.resources()...))
}

// labelled puts a label, if there is one, before a watcher's own sentences.
func labelled(label string, watcher tools.Watcher) tools.Watcher {
	if label == "" {
		return watcher
	}
	return func(ctx context.Context, question tools.Question) ([]string, error) {
		notes, err := watcher(ctx, question)
		return append([]string{label}, notes...), err
	}
}
