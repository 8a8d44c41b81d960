package coach

import (
	"context"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/tools"
	"github.com/musette/musette/internal/workout/shape"
)

func personaAdvice() map[string]string {
	return map[string]string{
		"endurance_athlete":  "One main sport and a race. Protect the long session, keep most time easy, and lift twice a week.",
		"strength_athlete":   "Lifting comes first. Add easy cardio that leaves the legs fresh, and progress one lift at a time.",
		"recreational":       "Health and habit. Three sessions that fit the week beat five that do not.",
		"return_from_injury": "The clinician's limits lead. Raise one thing at a time, and judge each step by the next morning.",
		"multi_sport":        "Give time to the sport that the next race needs most, and keep each of the others alive with one session.",
	}
}

type guideReply struct {
	SetUp bool `json:"set_up"`
	// Known and Suggested come from the athlete's data, and are to be confirmed rather than asked.
	Known     coach.Figures     `json:"known"`
	Suggested coach.Preferences `json:"preferences"`
	Steps     []string          `json:"steps"`
	Personas  map[string]string `json:"personas"`
	// Sections has the keys of update_athlete's data.
	Sections map[string]string `json:"sections"`
	URL      string            `json:"or_on_the_site"`
}

func (t toolset) getOnboardingGuide(ctx context.Context, call tools.Call, _ struct{}) (guideReply, error) {
	setup, err := t.coach.Setup(ctx, actor(call))
	return guideReply{
		SetUp: setup.Done, Known: setup.Figures, Suggested: setup.Profile.Preferences, Personas: personaAdvice(), URL: call.SiteURL + "/coach",
		Steps: []string{
			"Ask one or two things at a time. Confirm what is known, and save a figure only if it is wrong or missing: a saved one overrides the devices'.",
			"Background: name, age, sports, years of training. Save personal.",
			"Goals, and the persona that fits. Save preferences.",
			"Races, with dates and priorities. Add each with races.",
			"Pain now, and past injuries. Use diagnose_injury for the first, and add_injury with status resolved for the second.",
			"Hours a week, blocked days, fixed commitments and equipment. Save life_constraints and preferences.",
			"Agree on two to four weekly pillars. Save training_pillars.",
			"Call get_coaching_snapshot, set the phase with update_phase, and plan a first week near what the athlete already does.",
		},
		Sections: map[string]string{
			"personal":          "name, age, " + shape.Keys[coach.Figures](),
			"life_constraints":  shape.Keys[coach.Life](),
			"add_commitment":    shape.Keys[coach.Commitment](),
			"preferences":       shape.Keys[coach.Preferences](),
			"coaching_notes":    "notes, which replaces the old text",
			"add_injury":        shape.Keys[coach.NewInjury](),
			"training_pillars":  "pillars, a list of: " + shape.Keys[coach.Pillar](),
			"swimming, pilates": shape.Keys[coach.Background](),
			"strength_baseline": "exercises, a list of: exercise, weight_kg, sets, reps",
		},
	}, err
}

type methodologyReply struct {
	Principles []string `json:"principles"`
	coach.Methodology
	Safety   coach.Safety      `json:"safety_constraints"`
	Personas map[string]string `json:"personas"`
	Note     string            `json:"note"`
}

func (t toolset) getMethodology(ctx context.Context, call tools.Call, _ struct{}) (methodologyReply, error) {
	r := methodologyReply{Personas: personaAdvice(), Principles: []string{
		"Start from what was recorded. What the athlete says is a claim until a recording bears it out.",
		"Keep most training easy, so that the few hard sessions can be hard. Put an easy day after each.",
		"Raise time or intensity, not both, by about a tenth a week, and ease off every third or fourth week.",
		"Judge load in this order: the acute to chronic ratio of all training, that of the sport, the sport's fitness. The ratio flags a jump; it predicts no injury.",
		"Sleep and pain outrank the plan. Move or drop a session, and never stack missed ones.",
		"Every session has a purpose that the athlete could repeat.",
		"In a taper cut time and keep a little intensity.",
	}, Note: "Race targets are CTL as get_training_load has it, where an hour at threshold is 100. They are rules of thumb for an amateur. " +
		"max_ride_gust_kmh is the weather section."}
	err := t.coach.View(ctx, actor(call), func(tx *coach.Tx) error {
		r.Methodology, r.Safety = tx.Methodology(), tx.Safety()
		return nil
	})
	return r, err
}
