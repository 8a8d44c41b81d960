package coach

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout/shape"
)

// Methodology is the athlete's training rules, other than those of Safety.
type Methodology struct {
	Pillars  DefaultPillars `json:"pillars"`
	Targets  Targets        `json:"targets"`
	Strength StrengthRules  `json:"strength"`
	// RaceTemplates are by race type; "default" is for any other.
	RaceTemplates map[string]RaceTemplate `json:"race_templates"`
}

// DefaultPillars hold for an athlete whose profile has none.
type DefaultPillars struct {
	StrengthSessions int `json:"strength_sessions_per_week" range:"0,14"`
	MobilityMins     int `json:"mobility_mins_per_week" range:"0,1200"`
	LongEfforts      int `json:"long_efforts_per_week" range:"0,7"`
	LongEffortMins   int `json:"long_effort_min_mins" range:"20,600"`
}

// Targets are the weekly hours without a block's own, and the split of time by intensity.
type Targets struct {
	WeeklyHours float64 `json:"weekly_volume_hrs" range:"0.5,50"`
	LowPct      int     `json:"low_intensity_pct" range:"0,100"`
	ModeratePct int     `json:"moderate_intensity_pct" range:"0,100"`
	HighPct     int     `json:"high_intensity_pct" range:"0,100"`
}

// StrengthRules say when a lift is ready for more weight, and how much.
type StrengthRules struct {
	Sets   int     `json:"progress_after_sets" range:"1,10"`
	Reps   int     `json:"progress_after_reps" range:"1,30"`
	StepKg float64 `json:"progression_kg" range:"0.25,10"`
}

// RaceTemplate is what a kind of race asks for. CTL is on the history's scale,
// where an hour at threshold is 100.
type RaceTemplate struct {
	MinCTL      int      `json:"min_ctl" range:"5,150"`
	IdealCTL    int      `json:"ideal_ctl" range:"5,180"`
	TaperDays   int      `json:"taper_days,omitempty" range:"0,28"`
	KeySessions []string `json:"key_sessions,omitempty" items:"6" max:"100"`
}

const methodology One[Methodology] = "methodology"

// Methodology gives the rules in force.
func (tx *Tx) Methodology() Methodology {
	return methodology.Or(tx, Methodology{
		Pillars: DefaultPillars{2, 90, 1, 60}, Targets: Targets{6, 80, 15, 5}, Strength: StrengthRules{3, 12, 2.5},
		RaceTemplates: map[string]RaceTemplate{
			"default":           {35, 50, 7, []string{"long easy session", "intervals at race effort"}},
			"casual":            {20, 30, 3, []string{"easy session of the event's length"}},
			"running_5k":        {25, 45, 5, []string{"3-minute intervals", "strides"}},
			"running_10k":       {30, 50, 7, []string{"threshold repeats", "long run"}},
			"running_half":      {35, 55, 10, []string{"long run", "tempo run"}},
			"running_marathon":  {50, 70, 18, []string{"long run", "blocks at marathon pace"}},
			"running_ultra":     {60, 85, 18, []string{"long runs on two days in a row", "long climbs, with eating practice"}},
			"road_cycling":      {45, 70, 7, []string{"long ride", "sweet spot intervals"}},
			"multi_day_mtb":     {60, 85, 10, []string{"long rides on days in a row", "technical descents"}},
			"triathlon_sprint":  {30, 50, 5, []string{"short brick", "open-water swim"}},
			"triathlon_olympic": {45, 65, 7, []string{"brick at race effort", "threshold swim"}},
			"triathlon_half":    {60, 85, 12, []string{"long ride with a run off it", "long run", "open-water swim"}},
			"triathlon_full":    {80, 110, 18, []string{"long ride with eating practice", "long run", "race-distance swim"}},
		},
	})
}

// Template gives that of a race's type, or the default one.
func (m Methodology) Template(raceType string) RaceTemplate {
	slug := fitness.Slug(raceType)
	common := map[string]string{"half_marathon": "running_half", "ironman": "triathlon_full", "triathlon": "triathlon_olympic"}
	for _, name := range []string{slug, "running_" + slug, common[slug]} {
		if template, found := m.RaceTemplates[name]; found {
			return template
		}
	}
	return m.RaceTemplates["default"]
}

// UpdateMethodology patches a section. An agent's loosening of safety_constraints or weather waits for approval.
func (s *Service) UpdateMethodology(ctx context.Context, who Actor, section Section) (Outcome, error) {
	return update(ctx, s, who, func(tx *Tx) (Outcome, error) { return tx.updateMethodology(section) })
}

// patch lays a section's data over a record. Keys that it leaves out stay.
func patch[T any](section Section, record *T) error {
	old, err := json.Marshal(record)
	if err != nil {
		return err
	}
	var merged, given map[string]json.RawMessage
	if json.Unmarshal(old, &merged) != nil || json.Unmarshal(section.Data, &given) != nil {
		return shape.Decode(section.Data, "data", record)
	}
	maps.DeleteFunc(given, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	maps.Copy(merged, given)
	whole, err := json.Marshal(merged)
	if err != nil {
		return err
	}
	return shape.Decode(whole, "data", record)
}

func (tx *Tx) updateMethodology(section Section) (out Outcome, err error) {
	m := tx.Methodology()
	switch section.Name {
	case "safety_constraints", "weather":
		wanted := tx.Safety()
		if err := patch(section, &wanted); err != nil {
			return out, err
		}
		return tx.setSafety(wanted)
	case "pillars":
		err = patch(section, &m.Pillars)
	case "strength":
		err = patch(section, &m.Strength)
	case "targets":
		if err = patch(section, &m.Targets); err == nil && m.Targets.LowPct+m.Targets.ModeratePct+m.Targets.HighPct != 100 {
			err = fitness.FieldErrorf("data", "The three shares of intensity must add up to 100.")
		}
	case "add_race_template", "update_race_template":
		err = m.setTemplate(section)
	default:
		err = fitness.FieldErrorf("section", "section must be one of pillars, safety_constraints, add_race_template, update_race_template, weather, targets, strength.")
	}
	if err == nil {
		methodology.Put(tx, m)
	}
	return out, err
}

func (m Methodology) setTemplate(section Section) error {
	var named struct {
		Name string `json:"name" max:"40" doc:"The race type."`
		RaceTemplate
	}
	_ = json.Unmarshal(section.Data, &named) // only for the name; patch reports what is wrong
	name := fitness.Slug(named.Name)
	old, known := m.RaceTemplates[name]
	if !known && section.Name == "update_race_template" {
		return fitness.Errorf(fitness.NotFound, "data.name must be one of %v. Add another with add_race_template.", slices.Sorted(maps.Keys(m.RaceTemplates)))
	}
	named.RaceTemplate = old
	switch err := patch(section, &named); {
	case err != nil:
		return err
	case name == "" || named.MinCTL > named.IdealCTL:
		return fitness.FieldErrorf("data", "A template needs a name in Latin letters, and a min_ctl of at most its ideal_ctl.")
	case !known && len(m.RaceTemplates) >= 40:
		return fitness.FieldErrorf("data", "There are 40 templates already. Change one of them.")
	}
	m.RaceTemplates[name] = named.RaceTemplate
	return nil
}
