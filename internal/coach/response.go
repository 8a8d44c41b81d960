package coach

import (
	"context"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout/shape"
)

// Response is how the athlete took some training.
type Response struct {
	// ID and Day are given on saving.
	ID              string       `json:"id,omitempty"`
	Day             fitness.Date `json:"date,omitempty"`
	Stimulus        string       `json:"stimulus" max:"300"`
	Response        string       `json:"response" max:"300"`
	Pattern         string       `json:"pattern,omitempty" max:"60"`
	LoadChangePct   *float64     `json:"load_change_pct,omitempty" range:"-100,500"`
	Complied        *bool        `json:"compliance_result,omitempty"`
	ReadinessDelta  *float64     `json:"readiness_delta,omitempty" range:"-100,100"`
	Injured         *bool        `json:"injury_flag,omitempty"`
	PurposeAchieved *bool        `json:"session_purpose_achieved,omitempty"`
}

// Responses are listed by the day on which they were recorded.
const Responses Table[Response] = "response"

// Key makes it a Record.
func (r Response) Key() (string, fitness.Date) { return r.ID, r.Day }

// KnownPatterns are the names that agents share. Others are kept too.
func KnownPatterns() []string {
	return []string{
		"handles_volume_well", "struggles_with_volume", "recovers_quickly", "slow_recovery", "needs_extra_rest_after_intensity", "responds_well_to_intensity",
		"struggles_with_early_sessions", "running_impact_intolerance_during_bone_healing", "sleep_sensitive", "consistent_when_scheduled",
	}
}

// RecordResponse adds one.
func (s *Service) RecordResponse(ctx context.Context, who Actor, r Response) (Response, error) {
	r, err := shape.Check(r, "")
	if err != nil {
		return r, err
	}
	return update(ctx, s, who, func(tx *Tx) (Response, error) {
		r.ID, r.Day, r.Pattern = tx.NewID("s"), tx.Today, fitness.Slug(r.Pattern)
		Responses.Put(tx, r)
		return r, nil
	})
}

// Patterns is what the responses add up to.
type Patterns struct {
	Total  int            `json:"total_responses"`
	Counts map[string]int `json:"patterns"`
	// Steps is empty until leastResponses have a rise in load and a known result.
	Steps []LoadStep `json:"load_steps,omitempty"`
	// SafeStepPct is the mean rise of the highest step that went well 4 times in 5, of 3 or more.
	SafeStepPct *float64 `json:"safe_load_step_pct"`
}

// LoadStep is how rises of one size went.
type LoadStep struct {
	Size      string `json:"load_change"`
	Count     int    `json:"count"`
	Successes int    `json:"successes"`
}

const leastResponses = 8

// PatternsOf sums responses up. A success is one complied with, and without an injury.
func PatternsOf(responses []Response) Patterns {
	p := Patterns{Total: len(responses), Counts: map[string]int{}}
	steps, sums, judged := []LoadStep{{Size: "under 10%"}, {Size: "10 to 20%"}, {Size: "20% or more"}}, [3]float64{}, 0
	for _, r := range responses {
		if r.Pattern != "" {
			p.Counts[r.Pattern]++
		}
		injured := r.Injured != nil && *r.Injured
		if r.LoadChangePct == nil || *r.LoadChangePct < 0 || r.Complied == nil && !injured {
			continue
		}
		i := min(int(*r.LoadChangePct/10), 2)
		if judged, sums[i], steps[i].Count = judged+1, sums[i]+*r.LoadChangePct, steps[i].Count+1; !injured && *r.Complied {
			steps[i].Successes++
		}
	}
	if judged < leastResponses {
		return p
	}
	p.Steps = steps
	for i, step := range steps {
		if step.Count >= 3 && 5*step.Successes >= 4*step.Count {
			p.SafeStepPct = new(fitness.Round(sums[i]/float64(step.Count), 1))
		}
	}
	return p
}
