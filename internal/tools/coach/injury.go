package coach

import (
	"context"
	"maps"
	"slices"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/tools"
	"github.com/musette/musette/internal/workout"
	"github.com/musette/musette/internal/workout/shape"
)

func (t toolset) injuryTools() []tools.Tool {
	return []tools.Tool{
		tools.Declare(tools.Spec{
			Name: "diagnose_injury", Title: "Assess an injury", Write: true, Idempotent: true,
			Description: "With a location, gives the questions to ask. With the answers too, gives severity, red flags and when to see a clinician, " +
				"and saves the injury with restrictions. It is no medical diagnosis.",
		}, t.diagnoseInjury),
		tools.Declare(tools.Spec{
			Name: "update_injury_status", Title: "Update an injury", Write: true, Idempotent: true,
			Description: "Change an injury. Tightening holds at once. Improving, resolving, a lower severity, a dropped restriction or a new safe activity " +
				"needs athlete_statement and rationale, and gives a link at which the athlete decides.",
		}, t.updateInjuryStatus),
	}
}

type injuryReply struct {
	coach.Injury
	EarlierNotes int    `json:"earlier_notes,omitempty"`
	SeeClinician string `json:"see_a_clinician,omitempty"`
}

// injuryReplyOf keeps so many of the latest notes. With none it is a line of history, without advice.
func injuryReplyOf(injury coach.Injury, notes int) injuryReply {
	r := injuryReply{Injury: injury, EarlierNotes: max(len(injury.Notes)-notes, 0)}
	if r.Notes, r.Setbacks = injury.Notes[r.EarlierNotes:], 0; notes > 0 {
		r.SeeClinician = injury.Referral()
	}
	return r
}

type diagnoseInput struct {
	Location string `json:"location" jsonschema:"Where it hurts, such as left knee."`
	Answers  object `json:"answers,omitempty" jsonschema:"By the keys of the questions."`
}

type symptomQuestion struct {
	Key      string   `json:"key"`
	Ask      string   `json:"ask"`
	Type     string   `json:"type"`
	Choices  []string `json:"choices,omitempty"`
	Required bool     `json:"required,omitempty"`
}

type diagnoseReply struct {
	*outcome
	Region    workout.Region    `json:"body_region"`
	Questions []symptomQuestion `json:"questions,omitempty"`
	// SeeClinician is here with the questions, and in Injury with the answers.
	SeeClinician string       `json:"see_a_clinician,omitempty"`
	RedFlags     []string     `json:"red_flags,omitzero"`
	Injury       *injuryReply `json:"injury,omitempty"`
	Note         string       `json:"note"`
}

func symptomQuestions() (required []symptomQuestion) {
	var others []symptomQuestion
	schema := shape.Of[coach.Symptoms]().Defs["symptoms"]
	for _, key := range slices.Sorted(maps.Keys(schema.Properties)) {
		p := schema.Properties[key]
		if q := (symptomQuestion{key, p.Description, p.Type, p.Enum, slices.Contains(schema.Required, key)}); q.Required {
			required = append(required, q)
		} else {
			others = append(others, q)
		}
	}
	return append(required, others...)
}

func (t toolset) diagnoseInjury(ctx context.Context, call tools.Call, in diagnoseInput) (diagnoseReply, error) {
	r := diagnoseReply{Region: workout.RegionOf(in.Location)}
	if location := fitness.CleanLine(in.Location, 61); location == "" || len([]rune(location)) > 60 {
		return r, fitness.FieldErrorf("location", "location takes a few words, such as left knee.")
	}
	if len(in.Answers) == 0 {
		r.Questions, r.SeeClinician = symptomQuestions(), coach.Injury{Region: r.Region}.Referral()
		r.Note = "Nothing is saved yet. Ask the athlete, then call again with answers."
		return r, nil
	}
	var symptoms coach.Symptoms
	if err := shape.Decode(in.Answers.json(), "answers", &symptoms); err != nil {
		return r, err
	}
	out, err := t.coach.Diagnose(ctx, actor(call), in.Location, symptoms)
	r.outcome, r.RedFlags, r.Injury = new(outcomeOf(call, out.Outcome)), symptoms.RedFlags(r.Region), new(injuryReplyOf(out.Injury, 1))
	r.Note = "This sorts symptoms and is no diagnosis: tell the athlete when to see a clinician. The restrictions hold from now; replan the sessions in warnings."
	return r, err
}

type injuryStatusInput struct {
	InjuryDate           string             `json:"injury_date" jsonschema:"The injury's date, or its id."`
	NewStatus            coach.InjuryStatus `json:"new_status,omitempty" enum:"active,improving,resolved"`
	Severity             coach.Severity     `json:"severity,omitempty" enum:"mild,moderate,severe"`
	Notes                string             `json:"notes,omitempty"`
	RestrictedActivities *[]string          `json:"restricted_activities,omitempty" jsonschema:"The whole list, such as running, jumping, overhead pressing."`
	SafeActivities       *[]string          `json:"safe_activities,omitempty" jsonschema:"The whole list of session types and exercises that are allowed in spite of the restrictions."`
	AthleteStatement     string             `json:"athlete_statement,omitempty"`
	Rationale            string             `json:"rationale,omitempty"`
}

type injuryStatusReply struct {
	outcome
	// Injury is as it stands, without what waits for approval.
	Injury injuryReply `json:"injury"`
}

func (t toolset) updateInjuryStatus(ctx context.Context, call tools.Call, in injuryStatusInput) (injuryStatusReply, error) {
	out, err := t.coach.UpdateInjury(ctx, actor(call), coach.InjuryChange{
		Injury: in.InjuryDate, Status: in.NewStatus, Severity: in.Severity, Restricted: in.RestrictedActivities, Safe: in.SafeActivities, Notes: in.Notes,
		Plea: coach.Plea{Statement: in.AthleteStatement, Rationale: in.Rationale},
	})
	return tools.Fit(tools.DefaultBytes, 1, 10, func(notes int) injuryStatusReply {
		return injuryStatusReply{outcomeOf(call, out.Outcome), injuryReplyOf(out.Injury, notes)}
	}), err
}
