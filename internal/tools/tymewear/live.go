package tymewear

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
	"slices"

	"github.com/musette/musette/internal/fitness"
	tw "github.com/musette/musette/internal/provider/tymewear"
	"github.com/musette/musette/internal/tools"
)

// relay is a request whose reply is passed through.
type relay struct {
	tw.Request
	// source is set for a reply that gets an envelope. Without a gate, a refusal is an error.
	source string
	gate   gate
	ids    bool
}

func (t toolset) relay(ctx context.Context, call tools.Call, r relay, cursor cursorArg) (object, error) {
	reply, err := t.ask(ctx, call, r.Request)
	if err != nil {
		return nil, err
	}
	if tw.Absent(reply) && r.gate != (gate{}) {
		return r.gate.closed(r.source, reply.Status).heading(object{}), nil
	}
	allowed := rules(call)
	allowed.IDs = r.ids
	result, err := passed(allowed, reply)
	if err != nil {
		return nil, err
	}
	if r.source != "" {
		present(r.source).heading(result)
	}
	return cursor.page(result)
}

func plan(route tw.Route, query url.Values) relay {
	return relay{Request: tw.Request{Route: route, Query: query}, source: "training_plan", gate: gate{"subscription_required", "not_found"}}
}

type dateInput struct {
	Date fitness.Date `json:"date" jsonschema:"YYYY-MM-DD."`
	cursorArg
}

type weekInput struct {
	Week string `json:"week" jsonschema:"An ISO week, such as 2025-W09."`
	cursorArg
}

type integrationArg struct {
	IntegrationID string `json:"integration_id" jsonschema:"From tw_get_integrations, such as garmin or intervals-icu."`
}

type integrationInput struct {
	integrationArg
	cursorArg
}

func (a integrationArg) check() error {
	if !tw.ValidID(a.IntegrationID) {
		return fitness.FieldErrorf("integration_id", "integration_id must be a name from tw_get_integrations, such as garmin.")
	}
	return nil
}

var isoWeek = regexp.MustCompile(`^\d{4}-W(0[1-9]|[1-4]\d|5[0-3])$`)

func (t toolset) liveTools() []tools.Tool {
	plain := func(name, title, description string, r relay) tools.Tool {
		return tools.Declare(spec(name, title, description), func(ctx context.Context, call tools.Call, in cursorArg) (object, error) {
			return t.relay(ctx, call, r, in)
		})
	}
	get := func(route tw.Route) tw.Request { return tw.Request{Route: route} }
	const paid = " It needs a Tyme Wear subscription."
	return []tools.Tool{
		plain("tw_get_zone_distribution", "Zone distribution", "How the athlete's training time is spread over the breathing zones.",
			relay{Request: get(tw.GetDistribution)}),
		plain("tw_get_max_value_detections", "New maximum values", "New maxima of heart rate or breathing that await an answer through tw_respond_max_value.",
			relay{Request: get(tw.GetDetections), ids: true}),
		plain("tw_get_resting_max_values", "Resting and maximum values", "The resting and maximum heart rate and breathing rate that Tyme Wear works with.",
			relay{Request: get(tw.GetRestingMax), source: "resting_max_values", gate: gateOf("feature_not_available")}),

		plain("tw_get_training_plan", "Training plan", "The current Tyme Wear training plan."+paid, plan(tw.GetPlan, nil)),
		tools.Declare(spec("tw_get_training_plan_by_date", "Training plan of a day", "The Tyme Wear training plan for a date."+paid),
			func(ctx context.Context, call tools.Call, in dateInput) (object, error) {
				return t.relay(ctx, call, plan(tw.GetPlan, url.Values{"date": {in.Date.String()}}), in.cursorArg)
			}),
		tools.Declare(spec("tw_get_training_plan_by_week", "Training plan of a week", "The Tyme Wear training plan for a week."+paid),
			func(ctx context.Context, call tools.Call, in weekInput) (object, error) {
				if !isoWeek.MatchString(in.Week) {
					return nil, fitness.FieldErrorf("week", "week must be an ISO week, such as 2025-W09.")
				}
				return t.relay(ctx, call, plan(tw.GetPlan, url.Values{"week": {in.Week}}), in.cursorArg)
			}),
		plain("tw_get_training_plan_history", "Earlier training plans", "The athlete's earlier Tyme Wear training plans."+paid, plan(tw.GetPlanHistory, nil)),
		plain("tw_get_training_plan_config", "Training plan settings", "The settings from which Tyme Wear builds the plan."+paid, plan(tw.GetPlanConfig, nil)),
		plain("tw_get_training_plan_preview", "Training plan preview", "A preview of the plan that Tyme Wear would build."+paid, plan(tw.GetPlanPreview, nil)),
		plain("tw_get_workout_recommendation", "Recommended workout", "The workout that Tyme Wear recommends next."+paid, plan(tw.GetRecommendation, nil)),

		plain("tw_get_integrations", "Integrations", "The partners that Tyme Wear can exchange workouts with, and which are connected.",
			relay{Request: get(tw.GetIntegrations), source: "integrations", ids: true}),
		tools.Declare(spec("tw_get_integration", "Integration", "One of the partners of tw_get_integrations."),
			func(ctx context.Context, call tools.Call, in integrationInput) (object, error) {
				if err := in.check(); err != nil {
					return nil, err
				}
				request := tw.Request{Route: tw.GetIntegration, Arg: in.IntegrationID}
				return t.relay(ctx, call, relay{request, "integrations", gate{"feature_not_available", "not_found"}, true}, in.cursorArg)
			}),
		tools.Declare(spec("tw_get_integration_health", "Integration health", "Whether a partner is connected to Tyme Wear and its workouts arrive there."), t.integrationHealth),

		plain("tw_get_subscription_status", "Subscription", "The athlete's Tyme Wear subscription.", relay{Request: get(tw.GetSubscription), source: "subscription"}),
		plain("tw_get_subscription_plans", "Subscription offers", "The subscriptions that Tyme Wear sells.", relay{Request: get(tw.GetSubscriptionPlans), source: "subscription"}),
	}
}

type healthResult struct {
	envelope
	IntegrationID   string `json:"integration_id"`
	ConnectionState string `json:"connection_state"`
	IngestionState  string `json:"ingestion_state"`
	AuthState       string `json:"auth_state"`
	Checked         bool   `json:"checked"`
	Error           struct {
		Present bool `json:"present"`
	} `json:"error"`
}

func (t toolset) integrationHealth(ctx context.Context, call tools.Call, in integrationArg) (healthResult, error) {
	const source, unknown = "integration_health", "unknown"
	result := healthResult{IntegrationID: in.IntegrationID, ConnectionState: unknown, IngestionState: unknown, AuthState: unknown}
	if err := in.check(); err != nil {
		return result, err
	}
	reply, err := t.ask(ctx, call, tw.Request{Route: tw.GetIntegrationHealth, Arg: in.IntegrationID})
	if err != nil {
		return result, err
	}
	if tw.Absent(reply) {
		result.envelope = gate{"feature_not_available", "integration_not_configured"}.closed(source, reply.Status).envelope()
		return result, nil
	}
	content, err := tw.Content(reply)
	body := tw.ObjectOf(content)
	word := func(key, yes, no string) string {
		switch flag := body.Flag(key); {
		case flag == nil:
			return unknown
		case *flag:
			return yes
		}
		return no
	}
	result.ConnectionState, result.IngestionState = word("is_connected", "connected", "disconnected"), word("is_healthy", "healthy", "error")
	result.Checked, result.Error.Present = true, !slices.Contains([]string{"", "null", `""`, "false"}, string(body["error"]))
	// The reply says nothing of whether the partner still accepts Tyme Wear's sign-in.
	result.envelope = availability{State: partial, Reason: "current_snapshot_incomplete", Source: source}.envelope()
	return result, cmp.Or(refusal(reply.Status), err)
}
