package coach

import (
	"context"
	"slices"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/tools"
)

func (t toolset) memoryTools() []tools.Tool {
	return []tools.Tool{
		tools.Declare(tools.Spec{
			Name: "record_athlete_response", Title: "Record a response", Write: true,
			Description: "Remember how the athlete took some training. With load_change_pct and compliance_result it teaches how big a step they can take.",
		}, t.recordResponse),
		tools.Declare(tools.Spec{
			Name: "get_response_patterns", Title: "Get response patterns",
			Description: "How the athlete tends to respond: a count of each pattern, the safe step in load, and the last 10 responses.",
		}, t.getResponsePatterns),
		tools.Declare(tools.Spec{
			Name: "resolve_anomaly", Title: "Resolve an anomaly", Write: true, Idempotent: true,
			Description: "Keep the athlete's explanation of an anomaly from the snapshot, or note that it was asked about, so that no agent asks again.",
		}, t.resolveAnomaly),
		tools.Declare(tools.Spec{
			Name: "record_activity_claim", Title: "Record a claimed activity", Write: true, Idempotent: true, Present: true,
			Description: "Note training that the athlete speaks of, and check it against the recordings. A claim never counts as training.",
		}, t.recordClaim),
	}
}

type responseInput struct {
	Stimulus               string   `json:"stimulus" jsonschema:"The training."`
	Response               string   `json:"response" jsonschema:"How it went."`
	Pattern                string   `json:"pattern,omitempty" jsonschema:"Best a known one from get_response_patterns."`
	LoadChangePct          *float64 `json:"load_change_pct,omitempty"`
	ComplianceResult       *bool    `json:"compliance_result,omitempty" jsonschema:"Whether it was done as planned."`
	ReadinessDelta         *float64 `json:"readiness_delta,omitempty"`
	InjuryFlag             *bool    `json:"injury_flag,omitempty"`
	SessionPurposeAchieved *bool    `json:"session_purpose_achieved,omitempty"`
}

type responseReply struct {
	Recorded coach.Response `json:"recorded"`
	// Known is given when the pattern is not one of them.
	Known []string `json:"new_pattern_known_ones_are,omitempty"`
}

func (t toolset) recordResponse(ctx context.Context, call tools.Call, in responseInput) (r responseReply, err error) {
	r.Recorded, err = t.coach.RecordResponse(ctx, actor(call), coach.Response{
		Stimulus: in.Stimulus, Response: in.Response, Pattern: in.Pattern, LoadChangePct: in.LoadChangePct, Complied: in.ComplianceResult,
		ReadinessDelta: in.ReadinessDelta, Injured: in.InjuryFlag, PurposeAchieved: in.SessionPurposeAchieved,
	})
	if r.Recorded.Pattern != "" && !slices.Contains(coach.KnownPatterns(), r.Recorded.Pattern) {
		r.Known = coach.KnownPatterns()
	}
	return r, err
}

type patternsReply struct {
	coach.Patterns
	// Recent has the newest first.
	Recent []coach.Response `json:"recent"`
	Known  []string         `json:"known_patterns"`
}

func (t toolset) getResponsePatterns(ctx context.Context, call tools.Call, _ struct{}) (patternsReply, error) {
	var all []coach.Response
	err := t.coach.View(ctx, actor(call), func(tx *coach.Tx) error {
		all = coach.Responses.All(tx)
		return nil
	})
	patterns := coach.PatternsOf(all)
	slices.Reverse(all)
	return tools.Fit(tools.DefaultBytes, 0, min(len(all), 10), func(n int) patternsReply {
		return patternsReply{patterns, all[:n], coach.KnownPatterns()}
	}), err
}

type resolveAnomalyInput struct {
	AnomalyID   string              `json:"anomaly_id"`
	Explanation string              `json:"explanation" jsonschema:"What the athlete said, or what was asked."`
	Status      coach.AnomalyStatus `json:"status,omitempty" enum:"resolved,asked" jsonschema:"Default resolved."`
}

func (t toolset) resolveAnomaly(ctx context.Context, call tools.Call, in resolveAnomalyInput) (coach.Anomaly, error) {
	return t.coach.ResolveAnomaly(ctx, actor(call), in.AnomalyID, in.Explanation, in.Status)
}

type claimInput struct {
	ActivityDate fitness.Date `json:"activity_date"`
	ActivityType string       `json:"activity_type"`
	DurationMins float64      `json:"duration_mins,omitempty"`
	Note         string       `json:"note,omitempty"`
}

func (t toolset) recordClaim(ctx context.Context, call tools.Call, in claimInput) (coach.Claim, error) {
	return t.coach.RecordClaim(ctx, actor(call), coach.Claim{Day: in.ActivityDate, Type: in.ActivityType, DurationMins: in.DurationMins, Note: in.Note})
}
