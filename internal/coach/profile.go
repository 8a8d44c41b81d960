package coach

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout"
	"github.com/musette/musette/internal/workout/shape"
)

// Profile is what only the athlete can tell. Thresholds and weight are the history's, and not in it.
type Profile struct {
	Name string `json:"name,omitempty" max:"80"`
	// BirthYear is 0 when unknown.
	BirthYear   int         `json:"birth_year,omitempty" range:"1900,2100"`
	Life        Life        `json:"life_constraints,omitzero"`
	Preferences Preferences `json:"preferences,omitzero"`
	Notes       string      `json:"coaching_notes,omitempty" max:"2000"`
	// Pillars is empty where the methodology's defaults hold; Tx.Pillars minds that.
	Pillars  []Pillar   `json:"training_pillars,omitempty" items:"10"`
	Swimming Background `json:"swimming,omitzero"`
	Pilates  Background `json:"pilates,omitzero"`
}

// Profiles has the profile. Having one is being set up.
const Profiles One[Profile] = "profile"

// Life is what training has to fit around.
type Life struct {
	Commitments    []Commitment `json:"recurring_commitments,omitempty" items:"14"`
	PreferredTimes []string     `json:"preferred_training_times,omitempty" items:"7" max:"40"`
	BlockedDays    []string     `json:"blocked_days,omitempty" items:"7" enum:"monday,tuesday,wednesday,thursday,friday,saturday,sunday"`
	WorkSchedule   string       `json:"work_schedule,omitempty"`
	Travel         string       `json:"travel,omitempty"`
}

// Blocks reports whether the athlete never trains on that day of the week.
func (l Life) Blocks(day fitness.Date) bool { return has(l.BlockedDays, day.Time().Weekday().String()) }

// Commitment is something that the athlete does every week.
type Commitment struct {
	Day          string `json:"day" enum:"monday,tuesday,wednesday,thursday,friday,saturday,sunday"`
	Activity     string `json:"activity" max:"60"`
	Time         string `json:"time,omitempty" max:"20"`
	DurationMins int    `json:"duration_mins,omitempty" range:"1,1440"`
}

// Preferences are the athlete's aims and tastes.
type Preferences struct {
	Persona     string   `json:"persona,omitempty" enum:"endurance_athlete,strength_athlete,recreational,return_from_injury,multi_sport"`
	Sports      []string `json:"sports,omitempty" items:"10" max:"40"`
	Goals       []string `json:"goals,omitempty" items:"6"`
	WeeklyHours float64  `json:"weekly_hours,omitempty" range:"0.5,50"`
	Equipment   []string `json:"equipment,omitempty" items:"20" max:"40"`
	Likes       []string `json:"likes,omitempty" items:"10" max:"60"`
	Dislikes    []string `json:"dislikes,omitempty" items:"10" max:"60"`
}

// Background is the athlete's standing in swimming or pilates.
type Background struct {
	Experience  string   `json:"experience,omitempty" max:"80"`
	PoolLengthM float64  `json:"pool_length_m,omitempty" range:"10,100"`
	Focus       []string `json:"focus,omitempty" items:"6" max:"40"`
	Notes       string   `json:"notes,omitempty"`
}

// Pillar is a weekly target for some kinds of training.
type Pillar struct {
	Name       string  `json:"name" max:"40"`
	TargetType string  `json:"target_type" enum:"sessions,minutes,hours"`
	Target     float64 `json:"weekly_target" range:"0.1,3000"`
	// Types are read by workout.KindOf.
	Types []string `json:"types" items:"10" max:"40"`
	// MinMins is the shortest session that counts.
	MinMins int `json:"min_duration_mins,omitempty" range:"1,600"`
}

// Pillars gives the athlete's own, or else the methodology's.
func (tx *Tx) Pillars() []Pillar {
	if profile, _ := Profiles.Get(tx); len(profile.Pillars) > 0 {
		return profile.Pillars
	}
	d := tx.Methodology().Pillars
	return keep([]Pillar{
		{"strength", "sessions", float64(d.StrengthSessions), []string{"strength"}, 0},
		{"mobility", "minutes", float64(d.MobilityMins), []string{"mobility"}, 0},
		{"long_effort", "sessions", float64(d.LongEfforts), []string{"running", "cycling", "swimming", "hiking", "rowing", "cross_country_skiing"}, d.LongEffortMins},
	}, func(p Pillar) bool { return p.Target > 0 })
}

func (tx *Tx) saveProfile(p Profile) error {
	p, err := shape.Check(p, "")
	if err != nil {
		return err
	}
	for _, pillar := range p.Pillars {
		if len(pillar.Types) == 0 || slices.ContainsFunc(pillar.Types, func(t string) bool { return !workout.KindOf(t).Sport.Known() }) {
			return fitness.FieldErrorf("training_pillars", "The types of %q must each name one sport, such as running, strength or mobility.", pillar.Name)
		}
	}
	Profiles.Put(tx, p)
	return nil
}

// LiftBaseline is the working weight of an exercise.
type LiftBaseline struct {
	// Exercise is a slug.
	Exercise string   `json:"exercise" max:"80"`
	WeightKg *float64 `json:"weight_kg,omitempty" range:"0,600"`
	Sets     int      `json:"sets,omitempty" range:"1,20"`
	Reps     int      `json:"reps,omitempty" range:"1,500"`
	// Day is when it was lifted or stated.
	Day fitness.Date `json:"date,omitempty"`
}

// LiftBaselines are by exercise.
const LiftBaselines Table[LiftBaseline] = "lift_baseline"

// Key makes it a Record.
func (b LiftBaseline) Key() (string, fitness.Date) { return b.Exercise, 0 }

// UpdateAthlete patches a section of the profile, and makes the profile if there
// is none. Only add_injury gives an Injury; no section reaches a stored one to ease it.
func (s *Service) UpdateAthlete(ctx context.Context, who Actor, section Section) (InjuryOutcome, error) {
	return update(ctx, s, who, func(tx *Tx) (InjuryOutcome, error) { return tx.updateAthlete(section) })
}

// unwrapped takes data that is an object of one of some keys for that key's value.
func (s Section) unwrapped(keys ...string) []byte {
	var object map[string]json.RawMessage
	if json.Unmarshal(s.Data, &object) == nil && len(object) == 1 {
		for _, key := range append(keys, s.Name) {
			if value, found := object[key]; found {
				return value
			}
		}
	}
	return s.Data
}

func (tx *Tx) updateAthlete(section Section) (out InjuryOutcome, err error) {
	p, _ := Profiles.Get(tx)
	switch section.Name {
	case "personal":
		out.Outcome, err = tx.patchPersonal(section, &p)
	case "life_constraints":
		err = patch(section, &p.Life)
	case "preferences":
		err = patch(section, &p.Preferences)
	case "swimming":
		err = patch(section, &p.Swimming)
	case "pilates":
		err = patch(section, &p.Pilates)
	case "coaching_notes":
		if json.Unmarshal(section.unwrapped("notes"), &p.Notes) != nil {
			err = fitness.FieldErrorf("data", `data must be {"notes": "the whole text"}.`)
		}
	case "training_pillars":
		err = shape.Decode(section.unwrapped("pillars"), "data.pillars", &p.Pillars)
	case "add_commitment":
		var c Commitment
		if err = shape.Decode(section.Data, "data", &c); !slices.Contains(p.Life.Commitments, c) {
			p.Life.Commitments = append(p.Life.Commitments, c)
		}
	case "strength_baseline":
		err = tx.setBaselines(section.unwrapped("exercises"))
	case "add_injury":
		var injury NewInjury
		if err := shape.Decode(section.Data, "data", &injury); err != nil {
			return out, err
		}
		return tx.addInjury(injury)
	default:
		err = fitness.FieldErrorf("section", "section must be one of personal, life_constraints, preferences, coaching_notes, add_commitment, "+
			"add_injury, training_pillars, swimming, pilates, strength_baseline.")
	}
	if err != nil {
		return out, err
	}
	return out, tx.saveProfile(p)
}

func (tx *Tx) setBaselines(raw []byte) error {
	var lifts []LiftBaseline
	if err := shape.Decode(raw, "data.exercises", &lifts); err != nil {
		return err
	}
	for _, lift := range lifts {
		if lift.Exercise, lift.Day = fitness.Slug(lift.Exercise), tx.Today; strings.TrimSpace(lift.Exercise) == "" {
			return fitness.FieldErrorf("data", "Name each exercise in Latin letters.")
		}
		LiftBaselines.Put(tx, lift)
	}
	return nil
}
