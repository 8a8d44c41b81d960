// Package tymewear declares the tymewear toolset: breathing, threshold tests and
// the rest of an athlete's Tyme Wear account. docs/providers/tymewear.md gives its rules.
package tymewear

import (
	"context"
	"encoding/json"
	"math"
	"slices"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/connection"
	"github.com/musette/musette/internal/download"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/ingest/syncer"
	"github.com/musette/musette/internal/privacy"
	"github.com/musette/musette/internal/provider"
	tw "github.com/musette/musette/internal/provider/tymewear"
	"github.com/musette/musette/internal/tools"
)

// Services are what the tools work with. Client is the one that Connections has.
type Services struct {
	Client      *tw.Client
	History     *history.Service
	Connections *connection.Service
	Syncer      *syncer.Service
	Downloads   *download.Service
}

type toolset struct{ Services }

// Tools returns the declarations.
func Tools(services Services) []tools.Tool {
	t := toolset{services}
	return slices.Concat(
		[]tools.Tool{
			t.authStatus(), t.getProfile(), t.getTargets(), t.getActivities(), t.getActivity(), t.getStatus(), t.getPinned(), t.getDetection(),
			t.getInsights(), t.computePower(), t.getAnalysis(), t.getStream(), t.getIntervals(),
		},
		t.liveTools(), t.rawTools(), t.exportTools(), t.writeTools(),
	)
}

// spec describes a tool that reads, and may ask Tyme Wear.
func spec(name, title, description string) tools.Spec {
	return tools.Spec{Name: name, Title: title, Description: description, Toolset: account.Tymewear, Provider: fitness.ProviderTymeWear, OpenWorld: true}
}

func viewer(call tools.Call) history.Viewer {
	return history.Viewer{User: call.User.ID, Zone: call.User.Zone(), Location: call.Grant.Access.Location}
}

func rules(call tools.Call) privacy.Rules { return privacy.Rules{Location: call.Grant.Access.Location} }

// rulesWithIDs are for a reply about activities, detections or integrations.
func rulesWithIDs(call tools.Call) privacy.Rules {
	return privacy.Rules{Location: call.Grant.Access.Location, IDs: true}
}

func (t toolset) use(ctx context.Context, call tools.Call, work func(provider.Link) error) error {
	return t.Connections.Use(ctx, call.User.ID, fitness.ProviderTymeWear, work)
}

// ask makes one live request.
func (t toolset) ask(ctx context.Context, call tools.Call, request tw.Request) (reply provider.Reply, err error) {
	err = t.use(ctx, call, func(link provider.Link) (err error) {
		reply, err = t.Client.Call(ctx, link, request)
		return err
	})
	return reply, err
}

// connected fails, and says how to connect, unless the user is.
func (t toolset) connected(ctx context.Context, call tools.Call) error {
	return t.use(ctx, call, func(provider.Link) error { return nil })
}

// document reads a synced item.
func (t toolset) document(ctx context.Context, call tools.Call, kind, id string, into any) (found bool, err error) {
	document, err := t.History.Document(ctx, viewer(call), fitness.ProviderTymeWear, kind, id)
	if fitness.Is(err, fitness.NotFound) {
		return false, nil
	}
	if err == nil {
		err = json.Unmarshal(document.Content, into)
	}
	return err == nil, err
}

func (t toolset) documents(ctx context.Context, call tools.Call, kind string) ([]fitness.Document, error) {
	return t.History.Documents(ctx, viewer(call), fitness.ProviderTymeWear, kind, fitness.FirstDate, fitness.LastDate)
}

// activityArg is the argument that names an activity.
type activityArg struct {
	ActivityID string `json:"activity_id" jsonschema:"An id from tw_get_activities."`
}

func (a activityArg) check() error {
	if !tw.ValidID(a.ActivityID) {
		return fitness.FieldErrorf("activity_id", "activity_id must be an id from tw_get_activities, exactly as it is given there.")
	}
	return nil
}

// atMost checks an upper bound, which the schemas do not hold.
func atMost(name string, value, most int) error {
	if value > most {
		return fitness.FieldErrorf(name, "%s must be %d or less.", name, most)
	}
	return nil
}

// round rounds halves to even, as Tyme Wear's users are used to.
func round(value float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.RoundToEven(value*scale)/scale + 0 // adding 0 turns -0 into 0
}

func rounded(value *float64, decimals int) *float64 {
	if value == nil {
		return nil
	}
	return new(round(*value, decimals))
}
