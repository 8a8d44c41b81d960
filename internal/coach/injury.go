package coach

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout"
	"github.com/musette/musette/internal/workout/shape"
)

// Injury is one injury. Its restrictions hold until it is resolved.
type Injury struct {
	ID   string       `json:"id"`
	Day  fitness.Date `json:"date"`
	Type string       `json:"type"`
	// Location is the place as it was told, such as "left knee".
	Location   string         `json:"location"`
	Region     workout.Region `json:"body_region"`
	Severity   Severity       `json:"severity"`
	Status     InjuryStatus   `json:"status"`
	Restricted []string       `json:"restricted_activities"`
	Safe       []string       `json:"safe_activities,omitempty"`
	// Notes are the oldest first, and grow without bound: leave them out of summaries.
	Notes []Note `json:"progress_notes,omitempty"`
	// Setbacks counts the changes for the worse. Each ends the overrides given before it.
	Setbacks int `json:"setbacks,omitempty"`
}

// Note is a dated remark.
type Note struct {
	Day  fitness.Date `json:"date"`
	Text string       `json:"note"`
}

// Severity says how bad an injury is.
type Severity string

// InjuryStatus says how an injury is going.
type InjuryStatus string

// The severities and statuses.
const (
	Mild     Severity = "mild"
	Moderate Severity = "moderate"
	Severe   Severity = "severe"

	InjuryActive    InjuryStatus = "active"
	InjuryImproving InjuryStatus = "improving"
	InjuryResolved  InjuryStatus = "resolved"
)

func (s Severity) rank() int { return slices.Index([]Severity{Mild, Moderate, Severe}, s) }

func (s InjuryStatus) rank() int {
	return slices.Index([]InjuryStatus{InjuryResolved, InjuryImproving, InjuryActive}, s)
}

const injuries Table[Injury] = "injury"

const (
	maxRestrictions = 40
	maxActive       = 20
)

// Key makes it a Record.
func (i Injury) Key() (string, fitness.Date) { return i.ID, i.Day }

// Rules are what the injury forbids.
func (i Injury) Rules() workout.Rules { return workout.Rules{Restricted: i.Restricted, Safe: i.Safe} }

func (i Injury) terms() string {
	i.Notes = nil
	return Fingerprint(i)
}

func (i Injury) label() string {
	return fmt.Sprintf("%s injury %q of %s", i.Severity, i.Location, i.Day)
}

// Referral says when to see a clinician.
func (i Injury) Referral() string {
	const signs = "there is pain at rest or at night, marked swelling, numbness, a joint that locks or gives way, or pain on one spot of a bone"
	switch {
	case i.Status == InjuryResolved:
		return "Return step by step, and see a clinician if the pain comes back."
	case i.Region == "head" || i.Region == "chest":
		return "Stop training and see a doctor today. Call emergency services for chest pain or pressure, breathlessness, fainting, confusion, vomiting or a worsening headache."
	case i.Severity == Severe:
		return "See a doctor or physiotherapist now, before any more training. Go to urgent care if it cannot bear weight, looks deformed, or is numb, hot or red."
	case i.Severity == Moderate:
		return "See a physiotherapist or doctor this week, and at once if " + signs + "."
	}
	return "See a clinician if it is no better in 7 to 10 days, and at once if " + signs + "."
}

// Injuries lists all injuries, the oldest first.
func (tx *Tx) Injuries() []Injury { return injuries.All(tx) }

// ActiveInjuries lists those that are active or improving.
func (tx *Tx) ActiveInjuries() []Injury {
	return keep(tx.Injuries(), func(i Injury) bool { return i.Status != InjuryResolved })
}

// Injuries lists all injuries, the oldest first.
func (s *Service) Injuries(ctx context.Context, who Actor) ([]Injury, error) {
	return view(ctx, s, who, func(tx *Tx) ([]Injury, error) { return tx.Injuries(), nil })
}

// NewInjury reports an injury. It gets the restrictions of its region besides those given.
type NewInjury struct {
	Location   string        `json:"body_region" max:"60" doc:"Where it hurts, such as left knee."`
	Type       string        `json:"type,omitempty" max:"80"`
	Day        *fitness.Date `json:"date,omitempty"`
	Severity   Severity      `json:"severity,omitempty" enum:"mild,moderate,severe"`
	Status     InjuryStatus  `json:"status,omitempty" enum:"active,improving,resolved"`
	Restricted []string      `json:"restricted_activities,omitempty" items:"40" max:"80"`
	Safe       []string      `json:"safe_activities,omitempty" items:"40" max:"80"`
	Notes      string        `json:"notes,omitempty" max:"2000"`
}

// InjuryOutcome is an injury as it stands after a change. Its Warnings have the planned sessions in conflict.
type InjuryOutcome struct {
	Outcome
	Injury Injury
}

// AddInjury saves an injury, or tightens the unresolved one in the same place. Errors name NewInjury's JSON keys.
func (s *Service) AddInjury(ctx context.Context, who Actor, in NewInjury) (InjuryOutcome, error) {
	in, err := shape.Check(in, "")
	if err != nil {
		return InjuryOutcome{}, err
	}
	return update(ctx, s, who, func(tx *Tx) (InjuryOutcome, error) { return tx.addInjury(in) })
}

func (tx *Tx) addInjury(in NewInjury) (InjuryOutcome, error) {
	i := Injury{
		Day: *cmp.Or(in.Day, &tx.Today), Type: cmp.Or(in.Type, "not diagnosed"), Location: in.Location, Region: workout.RegionOf(in.Location),
		Severity: cmp.Or(in.Severity, Moderate), Status: cmp.Or(in.Status, InjuryActive),
	}
	if i.Region == workout.OtherRegion {
		i.Region = workout.RegionOf(in.Type)
	}
	active := tx.ActiveInjuries()
	same := slices.IndexFunc(active, func(a Injury) bool { return strings.EqualFold(a.Location, i.Location) })
	switch {
	case i.Day > tx.Today || i.Day < 0:
		return InjuryOutcome{}, fitness.FieldErrorf("date", "An injury's date is from 1970 up to today, %s.", tx.Today)
	case same >= 0 && i.Status != InjuryResolved:
		known := active[same]
		known.Severity = []Severity{Mild, Moderate, Severe}[max(known.Severity.rank(), in.Severity.rank())]
		return tx.changeInjury(active[same], InjuryChange{
			Status: InjuryActive, Severity: known.Severity, Notes: in.Notes,
			Restricted: new(union(known.Restricted, startingRules(known), in.Restricted)), Safe: new(union(known.Safe, in.Safe)),
		})
	case len(active) >= maxActive && i.Status != InjuryResolved:
		return InjuryOutcome{}, fitness.Errorf(fitness.Conflict, "%d injuries are open. Resolve some, or add the restrictions to one of them.", len(active))
	}
	i.ID, i.Restricted = tx.NewID("i"), union(startingRules(i), in.Restricted)
	return tx.changeInjury(i, InjuryChange{Notes: in.Notes, Safe: &in.Safe})
}

func startingRules(i Injury) []string {
	rules := i.Region.Restrictions()
	for _, region := range workout.RegionsOf(i.Location) {
		rules = union(rules, region.Restrictions())
	}
	if i.Severity == Severe {
		return union(rules, []string{"high intensity"})
	}
	return rules
}

func has(list []string, text string) bool {
	return slices.ContainsFunc(list, func(item string) bool { return strings.EqualFold(item, text) })
}

// union joins lists, each text once.
func union(lists ...[]string) []string {
	all := []string{}
	for _, text := range slices.Concat(lists...) {
		if text != "" && !has(all, text) {
			all = append(all, text)
		}
	}
	return all
}

func without(list, others []string) []string {
	return keep(union(list), func(text string) bool { return !has(others, text) })
}

// DeleteInjury erases an injury that was entered by mistake. Only the Athlete may.
func (s *Service) DeleteInjury(ctx context.Context, who Actor, id string) error {
	return s.Update(ctx, who, func(tx *Tx) error {
		if err := tx.own(); err != nil {
			return err
		}
		i, err := tx.findInjury(id)
		if err == nil {
			injuries.Delete(tx, i.ID)
		}
		return err
	})
}

// findInjury takes an id, or the date of an injury.
func (tx *Tx) findInjury(key string) (Injury, error) {
	all := tx.Injuries()
	found := keep(all, func(i Injury) bool { return i.ID == key || i.Day.String() == key })
	if len(found) == 1 {
		return found[0], nil
	}
	code, problem := fitness.NotFound, "There is no such injury."
	if len(found) > 1 {
		code, problem, all = fitness.Invalid, "Several injuries have that date; give the id in its place.", found
	}
	for _, i := range all[max(0, len(all)-maxActive):] {
		problem += fmt.Sprintf(" %s is the %s.", i.ID, i.label())
	}
	return Injury{}, fitness.Errorf(code, "%s", problem)
}

// Restrictions gives those of the athlete's unresolved injuries, each once.
func (s *Service) Restrictions(ctx context.Context, user fitness.UserID) ([]string, error) {
	return view(ctx, s, s.anyZone(user), func(tx *Tx) (all []string, _ error) {
		for _, injury := range tx.ActiveInjuries() {
			all = union(all, injury.Restricted)
		}
		return all, nil
	})
}

// CheckExercises is the injury gate for exercises outside a plan, such as those
// of a gym template. It fails with InjuryGate, and has no override.
func (s *Service) CheckExercises(ctx context.Context, user fitness.UserID, exercises ...workout.Exercise) error {
	return s.View(ctx, s.anyZone(user), func(tx *Tx) error {
		var found []Finding
		for _, injury := range tx.ActiveInjuries() {
			found = append(found, injury.findings(nil, injury.Rules().CheckExercises(exercises...))...)
		}
		if len(found) > 0 {
			return refusal(found, "Nothing was saved. Choose other exercises, or ask the athlete to change the injury's restrictions under Coach on the site.")
		}
		return nil
	})
}

func (i Injury) findings(day *fitness.Date, hits []workout.Hit) (found []Finding) {
	for _, hit := range hits {
		f := finding(string(InjuryGate), day, "%q goes against %s, restricted for the %s.", hit.What, quoted(hit.Restrictions[:min(len(hit.Restrictions), 4)]), i.label())
		if hit.Unknown {
			f.Message = fmt.Sprintf("%q is not a sport or exercise that Musette knows, so it cannot be shown to be safe for the %s. "+
				"A plainer name or a category would tell.", hit.What, i.label())
		}
		if day != nil {
			f.Message = day.String() + ": " + f.Message
		}
		f.waiver = fmt.Sprint(i.ID, " ", i.Setbacks)
		found = append(found, f)
	}
	return found
}
