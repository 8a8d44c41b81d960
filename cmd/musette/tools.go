package main

import (
	"context"
	"slices"

	"github.com/musette/musette/internal/tools"
	"github.com/musette/musette/internal/tools/core"
	"github.com/musette/musette/internal/tools/withings"
)

// declarations lists the tools of every toolset.
func (a *app) declarations() []tools.Tool {
	return slices.Concat(
		core.Tools(a.history, a.accounts),
		withings.Tools(a.history, a.connections),
	)
}

// tools makes the MCP server.
func (a *app) tools() (*tools.Server, error) {
	server, err := tools.New(a.accounts, a.log, version(), a.declarations()...)
	if err != nil {
		return nil, err
	}
	server.Watch(labelled(a.label, core.Watcher(a.connections, a.now, core.Patience)))
	return server, nil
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
