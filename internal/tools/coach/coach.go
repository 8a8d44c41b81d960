// Package coach declares the coach toolset: plans, injuries, races and the
// memory that an athlete's agents share. The rules are the service's.
package coach

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/tools"
)

type toolset struct{ coach *coach.Service }

// Tools returns the declarations.
func Tools(service *coach.Service) []tools.Tool {
	t := toolset{service}
	all := slices.Concat(t.reading(), t.athleteTools(), t.planTools(), t.seasonTools(), t.injuryTools(), t.decisionTools(), t.memoryTools(), t.outward())
	for i := range all {
		all[i].Toolset = account.Coach
	}
	return all
}

// actor is the only way that a tool acts: as an agent.
func actor(call tools.Call) coach.Actor { return coach.Agent(call.Caller) }

// object is an argument that the service holds to a contract of its own, so
// that a refusal can name the field and the keys that it takes.
type object map[string]any

func (o object) json() []byte {
	text, _ := json.Marshal(o) // it was JSON a moment ago
	return text
}

// overrideInput is embedded in the input of a tool that passes the injury gate.
type overrideInput struct {
	OverrideInjuryGate bool   `json:"override_injury_gate,omitempty" jsonschema:"Ask the athlete to approve what a safety gate refuses. Gives a link; opens nothing by itself."`
	AthleteStatement   string `json:"athlete_statement,omitempty" jsonschema:"With an override: what the athlete said."`
	OverrideRationale  string `json:"override_rationale,omitempty" jsonschema:"With an override: why."`
}

func (in overrideInput) override() coach.Override {
	return coach.Override{Asked: in.OverrideInjuryGate, Plea: coach.Plea{Statement: in.AthleteStatement, Rationale: in.OverrideRationale}}
}

// outcome is embedded in the result of a change that may need approval.
type outcome struct {
	// Status is "saved" or "approval_required".
	Status   string          `json:"status"`
	Approval *approval       `json:"approval,omitempty"`
	Warnings []coach.Finding `json:"warnings,omitempty"`
	// MoreWarnings counts those left out.
	MoreWarnings int `json:"more_warnings,omitempty"`
}

type approval struct {
	ID        string    `json:"id"`
	URL       string    `json:"url"`
	Title     string    `json:"title"`
	ExpiresAt time.Time `json:"expires_at"`
	Next      string    `json:"next,omitempty"`
}

func approvalOf(call tools.Call, a coach.Approval) approval {
	return approval{ID: a.ID, URL: a.Link(call.SiteURL), Title: a.Title, ExpiresAt: a.ExpiresAt}
}

func outcomeOf(call tools.Call, out coach.Outcome) outcome {
	const most = 15
	o := outcome{Status: "saved", Warnings: out.Warnings[:min(len(out.Warnings), most)], MoreWarnings: max(len(out.Warnings)-most, 0)}
	if out.Approval != nil {
		o.Status, o.Approval = "approval_required", new(approvalOf(call, *out.Approval))
		o.Approval.Next = "This has not taken effect. Give the athlete the link: it does when they approve it there. Do not open it yourself."
	}
	return o
}
