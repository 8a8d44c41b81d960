package coach

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/tools"
)

func (t toolset) athleteTools() []tools.Tool {
	return []tools.Tool{
		tools.Declare(tools.Spec{
			Name: "get_athlete", Title: "Get the athlete",
			Description: "The athlete's profile, thresholds with their sources, what they have lately shown in each sport, and their injuries.",
		}, t.getAthlete),
		tools.Declare(tools.Spec{
			Name: "update_athlete", Title: "Update the athlete", Write: true,
			Description: "Change one section of the profile; keys left out stay. The first call sets the athlete up. get_onboarding_guide has each section's keys.",
		}, t.updateAthlete),
		tools.Declare(tools.Spec{
			Name: "get_onboarding_guide", Title: "Get the onboarding guide",
			Description: "How to interview a new athlete, what their data already says, and the keys of each section of the profile.",
		}, t.getOnboardingGuide),
		tools.Declare(tools.Spec{
			Name: "set_ftp", Title: "Set threshold power", Write: true, Idempotent: true,
			Description: "Set cycling threshold power from today on, in watts or from a test. Gives the zones, or while a load or sleep block is on, a link at which the athlete decides.",
		}, t.setFTP),
		tools.Declare(tools.Spec{
			Name: "set_threshold_pace", Title: "Set threshold pace", Write: true, Idempotent: true,
			Description: "Set running threshold pace from today on, as a pace or from a time trial. Gives the zones, or while a load or sleep block is on, a link at which the athlete decides.",
		}, t.setThresholdPace),
		tools.Declare(tools.Spec{
			Name: "get_methodology", Title: "Get the methodology",
			Description: "The rules to plan by: principles, pillars, targets, safety limits, personas, and what each kind of race asks for.",
		}, t.getMethodology),
		tools.Declare(tools.Spec{
			Name: "update_methodology", Title: "Update the methodology", Write: true, Idempotent: true,
			Description: "Change one section of the rules; keys left out stay. Loosening a safety or weather limit gives a link at which the athlete decides.",
		}, t.updateMethodology),
	}
}

type athleteReply struct {
	SetUp      bool                             `json:"set_up"`
	Profile    coach.Profile                    `json:"profile"`
	Age        *int                             `json:"age"`
	Figures    coach.Figures                    `json:"personal"`
	Sources    map[string]string                `json:"sources"`
	WattsPerKg *float64                         `json:"ftp_w_per_kg"`
	Baseline   map[fitness.Sport]coach.Capacity `json:"baseline"`
	// Injuries are the unresolved ones and then the others, the newest first.
	Injuries     []injuryReply `json:"injuries"`
	MoreInjuries int           `json:"more_injuries,omitempty"`
}

func (t toolset) getAthlete(ctx context.Context, call tools.Call, _ struct{}) (r athleteReply, err error) {
	who := actor(call)
	if r.Figures, r.Sources, err = t.coach.Figures(ctx, who); err != nil {
		return r, err
	}
	evidence, err := t.coach.Evidence(ctx, who)
	if err != nil {
		return r, err
	}
	if r.Baseline = evidence.Capacity; r.Figures.FTP != nil && r.Figures.WeightKg != nil {
		r.WattsPerKg = new(fitness.Round(*r.Figures.FTP / *r.Figures.WeightKg, 2))
	}
	open, past := []injuryReply{}, []injuryReply{}
	err = t.coach.View(ctx, who, func(tx *coach.Tx) error {
		if r.Profile, r.SetUp = coach.Profiles.Get(tx); r.Profile.BirthYear > 0 {
			r.Age = new(tx.Now.Year() - r.Profile.BirthYear)
		}
		r.Profile.Pillars = tx.Pillars()
		for _, injury := range slices.Backward(tx.Injuries()) {
			if injury.Status == coach.InjuryResolved {
				past = append(past, injuryReplyOf(injury, 0))
			} else {
				open = append(open, injuryReplyOf(injury, 1))
			}
		}
		return nil
	})
	all := append(open, past...)
	build := func(n int) athleteReply {
		r.Injuries, r.MoreInjuries = all[:n], len(all)-n
		return r
	}
	// An unresolved injury is worth going over the default size for.
	least := len(tools.Fit(tools.MaxBytes, 0, len(open), build).Injuries)
	return tools.Fit(tools.DefaultBytes, least, len(all), build), err
}

type athleteInput struct {
	Section string `json:"section" enum:"personal,life_constraints,preferences,coaching_notes,add_commitment,add_injury,training_pillars,swimming,pilates,strength_baseline"`
	Data    object `json:"data" jsonschema:"The keys to set. A list replaces the old one."`
}

type sectionReply struct {
	outcome
	Section string `json:"section"`
	// Now is what the section holds after the change.
	Now json.RawMessage `json:"now,omitempty"`
}

func sectionReplyOf[T any](call tools.Call, section string, out coach.Outcome, now T) (sectionReply, error) {
	text, err := json.Marshal(now)
	return sectionReply{outcomeOf(call, out), section, text}, err
}

func (t toolset) updateAthlete(ctx context.Context, call tools.Call, in athleteInput) (sectionReply, error) {
	out, err := t.coach.UpdateAthlete(ctx, actor(call), coach.Section{Name: in.Section, Data: in.Data.json()})
	if err != nil {
		return sectionReply{}, err
	}
	if in.Section == "add_injury" {
		return sectionReplyOf(call, in.Section, out.Outcome, injuryReplyOf(out.Injury, 1))
	}
	return sectionReply{outcome: outcomeOf(call, out.Outcome), Section: in.Section}, nil
}

type methodologyInput struct {
	Section string `json:"section" enum:"pillars,safety_constraints,add_race_template,update_race_template,weather,targets,strength"`
	Data    object `json:"data" jsonschema:"Keys as get_methodology has them. A race template also has its name."`
}

func (t toolset) updateMethodology(ctx context.Context, call tools.Call, in methodologyInput) (sectionReply, error) {
	out, err := t.coach.UpdateMethodology(ctx, actor(call), coach.Section{Name: in.Section, Data: in.Data.json()})
	if err != nil {
		return sectionReply{}, err
	}
	m, err := t.getMethodology(ctx, call, struct{}{})
	switch {
	case err != nil:
		return sectionReply{}, err
	case in.Section == "pillars":
		return sectionReplyOf(call, in.Section, out, m.Pillars)
	case in.Section == "targets":
		return sectionReplyOf(call, in.Section, out, m.Targets)
	case in.Section == "strength":
		return sectionReplyOf(call, in.Section, out, m.Strength)
	case in.Section == "safety_constraints" || in.Section == "weather":
		return sectionReplyOf(call, in.Section, out, m.Safety)
	}
	name, _ := in.Data["name"].(string)
	return sectionReplyOf(call, in.Section, out, m.Template(name))
}
