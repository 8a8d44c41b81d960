package coach

import (
	"cmp"
	"context"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout/shape"
)

// Decision is something that was decided, and when to look at it again.
type Decision struct {
	ID        string         `json:"id"`
	Day       fitness.Date   `json:"date"`
	Type      string         `json:"type"`
	Decision  string         `json:"decision"`
	Rationale string         `json:"rationale,omitempty"`
	Outcome   string         `json:"outcome,omitempty"`
	Review    fitness.Date   `json:"review_date"`
	Status    DecisionStatus `json:"status"`
	// By is the name of a grant, "athlete" or "Musette".
	By string `json:"by"`
}

// DecisionStatus says whether a decision still holds.
type DecisionStatus string

// The statuses.
const (
	DecisionActive      DecisionStatus = "active"
	DecisionNeedsReview DecisionStatus = "needs_review"
	DecisionCompleted   DecisionStatus = "completed"
	DecisionSuperseded  DecisionStatus = "superseded"
	DecisionCancelled   DecisionStatus = "cancelled"
)

// The types of decision that mean something to the coach. The first four record
// the athlete's approvals, and no agent can log them.
const (
	DecisionGateOverride   = "gate_override"
	DecisionInjuryResolved = "injury_resolved"
	DecisionInjuryRelaxed  = "injury_restrictions_relaxed"
	DecisionSafetyLoosened = "safety_loosened"
	DecisionPhase          = "phase_transition"
	DecisionRaceReview     = "race_review"
)

const decisions Table[Decision] = "decision"

const (
	maxDecision = 1000
	reviewDays  = 7
)

// Key makes it a Record.
func (d Decision) Key() (string, fitness.Date) { return d.ID, d.Day }

// Open reports whether it is active or due for review.
func (d Decision) Open() bool { return d.Status == DecisionActive || d.Status == DecisionNeedsReview }

func (tx *Tx) aged(d Decision) Decision {
	if d.Status == DecisionActive && d.Review < tx.Today {
		d.Status = DecisionNeedsReview
	}
	return d
}

// Decisions lists all, the newest first. An overdue one reads as DecisionNeedsReview, so nothing need age them.
func (tx *Tx) Decisions() []Decision {
	all := decisions.All(tx)
	for i, d := range all {
		all[i] = tx.aged(d)
	}
	slices.Reverse(all)
	return all
}

// AddDecision logs a Type, Decision and Rationale as they are, for review in so many days.
func (tx *Tx) AddDecision(d Decision, days int) Decision {
	d.ID, d.Day, d.Review, d.Status, d.By = tx.NewID("d"), tx.Today, tx.Today+fitness.Date(days), DecisionActive, tx.Who.Name
	decisions.Put(tx, d)
	return d
}

// NewDecision is a decision to log.
type NewDecision struct {
	Type       string `json:"decision_type" max:"60"`
	Decision   string `json:"decision" max:"1000"`
	Rationale  string `json:"rationale" max:"1000"`
	ReviewDays int    `json:"review_days,omitempty" range:"1,365"`
}

// decisionType refuses the types that stand for the athlete's approval.
func decisionType(field, name string) (string, error) {
	slug := fitness.Slug(name)
	if slices.Contains([]string{"", DecisionGateOverride, DecisionInjuryResolved, DecisionInjuryRelaxed, DecisionSafetyLoosened}, slug) {
		return "", fitness.FieldErrorf(field, "%s must be a word such as load_adjustment. Overrides and eased restrictions are logged by Musette when the athlete approves them.", field)
	}
	return slug, nil
}

// LogDecision adds a decision.
func (s *Service) LogDecision(ctx context.Context, who Actor, in NewDecision) (Decision, error) {
	in, err := shape.Check(in, "")
	if err == nil {
		in.Type, err = decisionType("decision_type", in.Type)
	}
	if err != nil {
		return Decision{}, err
	}
	return update(ctx, s, who, func(tx *Tx) (Decision, error) {
		return tx.AddDecision(Decision{Type: in.Type, Decision: in.Decision, Rationale: in.Rationale}, cmp.Or(in.ReviewDays, reviewDays)), nil
	})
}

// Decisions lists all, the newest first.
func (s *Service) Decisions(ctx context.Context, who Actor) ([]Decision, error) {
	return view(ctx, s, who, func(tx *Tx) ([]Decision, error) { return tx.Decisions(), nil })
}

// DecisionEdit changes a decision. What is nil or empty stays. Only the Athlete may change the wording.
type DecisionEdit struct {
	Status    DecisionStatus `json:"status,omitempty" enum:"active,needs_review,completed,superseded,cancelled"`
	Outcome   *string        `json:"outcome,omitempty" max:"1000"`
	Decision  string         `json:"decision,omitempty" max:"1000"`
	Rationale *string        `json:"rationale,omitempty" max:"1000"`
}

// EditDecision changes one. Making it active again puts its review a week from today.
func (s *Service) EditDecision(ctx context.Context, who Actor, id string, edit DecisionEdit) (Decision, error) {
	edit, err := shape.Check(edit, "")
	if err != nil {
		return Decision{}, err
	}
	return update(ctx, s, who, func(tx *Tx) (Decision, error) {
		d, err := tx.decision(id)
		if err == nil && (edit.Decision != "" || edit.Rationale != nil) {
			err = tx.own()
		}
		if err != nil {
			return d, err
		}
		if edit.Status == DecisionActive && d.Status != DecisionActive {
			d.Review = tx.Today + reviewDays
		}
		d.Status, d.Decision = cmp.Or(edit.Status, d.Status), cmp.Or(edit.Decision, d.Decision)
		d.Outcome, d.Rationale = *cmp.Or(edit.Outcome, &d.Outcome), *cmp.Or(edit.Rationale, &d.Rationale)
		decisions.Put(tx, d)
		return d, nil
	})
}

func (tx *Tx) decision(id string) (Decision, error) {
	d, found := decisions.Get(tx, id)
	if !found {
		return d, fitness.Errorf(fitness.NotFound, "There is no such decision. The list of decisions has their ids.")
	}
	return tx.aged(d), nil
}

// EraseDecision deletes one for good. Only the Athlete may.
func (s *Service) EraseDecision(ctx context.Context, who Actor, id string) error {
	return s.Update(ctx, who, func(tx *Tx) error {
		_, err := tx.decision(id)
		if err = cmp.Or(tx.own(), err); err == nil {
			decisions.Delete(tx, id)
		}
		return err
	})
}

// EraseDecisions deletes the whole log for good, and the settled proposals that
// repeat its words. Only the Athlete may.
func (s *Service) EraseDecisions(ctx context.Context, who Actor) error {
	return s.Update(ctx, who, func(tx *Tx) error {
		if err := tx.own(); err != nil {
			return err
		}
		for _, d := range decisions.All(tx) {
			decisions.Delete(tx, d.ID)
		}
		for _, p := range Proposals.All(tx) {
			if !p.Pending(tx.Today) {
				Proposals.Delete(tx, p.ID)
			}
		}
		return nil
	})
}
