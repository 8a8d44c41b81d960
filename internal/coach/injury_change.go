package coach

import (
	"context"
	"fmt"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout"
	"github.com/musette/musette/internal/workout/shape"
)

// InjuryChange changes an injury. What is left out stays; a list replaces the old one.
type InjuryChange struct {
	// Injury is its id, or its date.
	Injury     string       `json:"injury_date" max:"40"`
	Status     InjuryStatus `json:"new_status,omitempty" enum:"active,improving,resolved"`
	Severity   Severity     `json:"severity,omitempty" enum:"mild,moderate,severe"`
	Restricted *[]string    `json:"restricted_activities,omitempty" items:"40" max:"80"`
	Safe       *[]string    `json:"safe_activities,omitempty" items:"40" max:"80"`
	Notes      string       `json:"notes,omitempty" max:"2000"`
	Plea
}

// Loosening is the part of an InjuryChange that makes an injury forbid less or look better.
type Loosening struct {
	ID       string       `json:"id"`
	Status   InjuryStatus `json:"status,omitempty"`
	Severity Severity     `json:"severity,omitempty"`
	Dropped  []string     `json:"dropped,omitempty"`
	Safe     []string     `json:"safe,omitempty"`
}

// UpdateInjury makes what tightens at once. An agent's loosening waits for the
// athlete's approval. Errors name InjuryChange's JSON keys.
func (s *Service) UpdateInjury(ctx context.Context, who Actor, change InjuryChange) (InjuryOutcome, error) {
	// An empty list that is nil would be written as null, which means left out.
	for _, list := range []**[]string{&change.Restricted, &change.Safe} {
		if *list != nil {
			*list = new(union(**list))
		}
	}
	change, err := shape.Check(change, "")
	if err != nil {
		return InjuryOutcome{}, err
	}
	return update(ctx, s, who, func(tx *Tx) (InjuryOutcome, error) { return tx.updateInjury(change) })
}

func (tx *Tx) updateInjury(change InjuryChange) (InjuryOutcome, error) {
	injury, err := tx.findInjury(change.Injury)
	if err != nil {
		return InjuryOutcome{}, err
	}
	// No gate stands in the way of tightening.
	if len(change.loosening(injury).lines(injury)) > 0 {
		if err := tx.Ready(); err != nil {
			return InjuryOutcome{}, err
		}
		if tx.Who.role != athlete && !change.whole() {
			return InjuryOutcome{}, fitness.Errorf(ConfirmationRequired, "Nothing was changed. This eases the injury or its restrictions (a list replaces the old one), "+
				"so it needs athlete_statement and rationale. It then gives a link at which the athlete decides.")
		}
	}
	return tx.changeInjury(injury, change)
}

func (c InjuryChange) loosening(i Injury) Loosening {
	l := Loosening{ID: i.ID}
	if c.Status != "" && c.Status.rank() < i.Status.rank() {
		l.Status = c.Status
	}
	if c.Severity != "" && c.Severity.rank() < i.Severity.rank() {
		l.Severity = c.Severity
	}
	if c.Restricted != nil {
		l.Dropped = without(i.Restricted, *c.Restricted)
	}
	if c.Safe != nil {
		l.Safe = without(*c.Safe, i.Safe)
	}
	return l
}

// tightened is the injury with all of the change that needs no approval.
func (c InjuryChange) tightened(i Injury) Injury {
	before := i.terms()
	if c.Status.rank() > i.Status.rank() {
		i.Status = c.Status
	}
	if c.Severity.rank() > i.Severity.rank() {
		i.Severity = c.Severity
	}
	if c.Safe != nil {
		i.Safe = keep(i.Safe, func(safe string) bool { return has(*c.Safe, safe) })
	}
	if c.Restricted != nil {
		// A new restriction outranks an old exception.
		added := workout.Rules{Restricted: without(*c.Restricted, i.Restricted)}
		i.Safe = keep(i.Safe, func(safe string) bool {
			return !slices.ContainsFunc(added.Check(workout.Session{Type: safe}), func(hit workout.Hit) bool { return !hit.Unknown })
		})
		i.Restricted = union(i.Restricted, added.Restricted)
	}
	if i.terms() != before {
		i.Setbacks++
	}
	return i
}

func (tx *Tx) changeInjury(injury Injury, change InjuryChange) (out InjuryOutcome, err error) {
	loosening := change.loosening(injury)
	injury = change.tightened(injury)
	if len(injury.Restricted) > 2*maxRestrictions {
		return out, fitness.FieldErrorf("restricted_activities", "An injury takes at most %d restrictions. Use broader ones.", 2*maxRestrictions)
	}
	if note := (Note{tx.Today, change.Notes}); note.Text != "" && !slices.Contains(injury.Notes, note) {
		injury.Notes = append(injury.Notes, note)
	}
	injuries.Put(tx, injury)
	if lines := loosening.lines(injury); len(lines) > 0 {
		if out.Approval, err = tx.ask(Change{Injury: &loosening}, change.Plea, "Ease the "+injury.label(), lines); err != nil {
			return out, err
		}
	}
	if out.Injury = injury; tx.Who.role == athlete {
		out.Injury, _ = injuries.Get(tx, injury.ID)
	}
	for _, restriction := range out.Injury.Restricted {
		if !workout.Understood(restriction) {
			out.Warnings = append(out.Warnings, finding("restriction_not_understood", nil,
				"%q names no sport, movement or body part that Musette knows, so it stops only what has those words in its name.", restriction))
		}
	}
	for _, planned := range tx.Planned(tx.Today, fitness.LastDate) {
		out.Warnings = append(out.Warnings, planned.Conflicts...)
	}
	return out, nil
}

// lines words the loosening for the athlete; there are none if it loosens nothing.
func (l Loosening) lines(i Injury) (lines []string) {
	switch l.Status {
	case InjuryResolved:
		lines = append(lines, "It will be marked resolved, which lifts all its restrictions: "+quoted(i.Restricted)+".")
	case InjuryImproving:
		lines = append(lines, "It will be marked improving.")
	}
	if l.Severity != "" {
		lines = append(lines, fmt.Sprintf("It will count as %s instead of %s.", l.Severity, i.Severity))
	}
	if len(l.Dropped) > 0 {
		lines = append(lines, "These restrictions will be lifted: "+quoted(l.Dropped)+".")
	}
	for _, safe := range l.Safe {
		lines = append(lines, fmt.Sprintf("Any session or exercise called %q will be allowed, in spite of the restrictions %s.", safe, quoted(without(i.Restricted, l.Dropped))))
	}
	return lines
}

func (l Loosening) apply(tx *Tx) (decisionType string) {
	i, _ := injuries.Get(tx, l.ID)
	if l.Status != "" {
		i.Status = l.Status
	}
	if l.Severity != "" {
		i.Severity = l.Severity
	}
	i.Restricted, i.Safe = without(i.Restricted, l.Dropped), union(i.Safe, l.Safe)
	injuries.Put(tx, i)
	if l.Status == InjuryResolved {
		return DecisionInjuryResolved
	}
	return DecisionInjuryRelaxed
}
