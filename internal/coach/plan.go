package coach

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout"
	"github.com/musette/musette/internal/workout/shape"
)

// PlanDay is what is planned for a day. What came of it is a Verdict.
type PlanDay struct {
	Day      fitness.Date      `json:"date"`
	Sessions []workout.Session `json:"planned,omitempty"`
	Notes    string            `json:"notes,omitempty"`
	// Rationale is that of the plan that last wrote the day.
	Rationale string `json:"rationale,omitempty"`
	// Waivers are the findings that the athlete has approved for exactly these
	// sessions and notes. Any change to those drops them.
	Waivers []string `json:"waivers,omitempty"`
}

const (
	planDays Table[PlanDay] = "plan_day"
	// PlanHorizon is how many days ahead a plan may reach.
	PlanHorizon = 21
	// maxDayBytes keeps a day's JSON within one answer.
	maxDayBytes = 16000
)

// Key makes it a Record.
func (d PlanDay) Key() (string, fitness.Date) { return d.Day.String(), d.Day }

func (d PlanDay) content() string { return Fingerprint(PlanDay{Sessions: d.Sessions, Notes: d.Notes}) }

// PlanDays lists the planned days of a range, whether or not an injury now forbids them.
// To send sessions anywhere, use Planned or ClearPush.
func (tx *Tx) PlanDays(from, to fitness.Date) []PlanDay { return planDays.Between(tx, from, to) }

func (tx *Tx) saveDays(days []PlanDay) {
	for _, day := range days {
		switch {
		case day.Day < tx.Today:
		case len(day.Sessions) == 0 && day.Notes == "":
			planDays.Delete(tx, day.Day.String())
		default:
			planDays.Put(tx, day)
		}
	}
}

// Planned is one planned session.
type Planned struct {
	Day fitness.Date
	// Index is its place in the day, from 0.
	Index   int
	Session workout.Session
	// Conflicts are the restrictions that it goes against without the athlete's
	// approval. A session with any must not be on a device or in a feed.
	Conflicts []Finding
}

// Planned lists the sessions of a range, rest included, with their conflicts.
// The gates read little of a session's Purpose, so it is not for a device's instructions.
func (tx *Tx) Planned(from, to fitness.Date) (all []Planned) {
	active := tx.ActiveInjuries()
	for _, day := range tx.PlanDays(from, to) {
		for i, session := range day.Sessions {
			// An injury says nothing of the days before it.
			since := keep(active, func(injury Injury) bool { return injury.Day <= day.Day || day.Day >= tx.Today })
			all = append(all, Planned{day.Day, i, session, day.unwaived(tx.conflicts(since, day.Day, session))})
		}
	}
	return all
}

func (d PlanDay) unwaived(findings []Finding) []Finding {
	return slices.DeleteFunc(findings, func(f Finding) bool { return slices.Contains(d.Waivers, f.waiver) })
}

// Plan is a plan as an agent writes it. Each of its days replaces the stored one; other days stay.
type Plan struct {
	Days      map[fitness.Date]PlanEntry `json:"days" doc:"An object with a key for each date."`
	Rationale string                     `json:"rationale,omitempty" max:"1000"`
	// These are taken, so that a plan that was read can be sent back, and are not used.
	WeekStart json.RawMessage `json:"week_start,omitempty"`
	WeekEnd   json.RawMessage `json:"week_end,omitempty"`
	Pushed    json.RawMessage `json:"pushed_workout_ids,omitempty"`
}

// PlanEntry is a day of a Plan. Without sessions and notes it clears the day.
type PlanEntry struct {
	Planned []workout.Session `json:"planned,omitempty" items:"6"`
	Notes   string            `json:"notes,omitempty" max:"500"`
	// These are not the agent's to say, and are not used.
	Actual    json.RawMessage `json:"actual,omitempty"`
	Status    json.RawMessage `json:"status,omitempty"`
	Conflicts json.RawMessage `json:"conflicts,omitempty"`
}

// PlanOutcome is what came of saving a plan. With an Approval, nothing was saved.
type PlanOutcome struct {
	Outcome
	// Days are those from today on. Past ones stay as they were.
	Days []fitness.Date
	// Projection is the form on each day from today to the plan's last.
	Projection []Projected
}

// SavePlan takes the JSON of a Plan through the gates, and saves all of it or none.
func (s *Service) SavePlan(ctx context.Context, who Actor, plan []byte, override Override) (PlanOutcome, error) {
	evidence, err := s.Evidence(ctx, who)
	if err != nil {
		return PlanOutcome{}, err
	}
	return update(ctx, s, who, func(tx *Tx) (PlanOutcome, error) { return tx.savePlan(plan, override, evidence) })
}

func (tx *Tx) savePlan(raw []byte, override Override, evidence Evidence) (out PlanOutcome, err error) {
	if err := tx.Ready(); err != nil {
		return out, err
	}
	if err := override.check(); err != nil {
		return out, err
	}
	days, past, err := tx.readPlan(raw)
	if err != nil {
		return out, err
	}
	r := tx.review(days, evidence)
	if err := r.refuse(override); err != nil {
		return out, err
	}
	for _, day := range days {
		out.Days = append(out.Days, day.Day)
	}
	if out.Warnings, out.Projection = r.warnings, r.projection; past > 0 {
		out.Warnings = append(out.Warnings, finding("past_days_kept", nil, "%d days of the plan have passed, and stay as they were.", past))
	}
	if len(r.blocks) > 0 {
		out.Approval, err = r.ask(tx, override.Plea)
		return out, err
	}
	tx.saveDays(days)
	return out, nil
}

// readPlan gives a plan's days from today on, in order, and counts the others.
func (tx *Tx) readPlan(raw []byte) (days []PlanDay, past int, err error) {
	var plan Plan
	if err := shape.Decode(raw, "plan", &plan); err != nil {
		if field := fitness.AsError(err).Field; strings.Contains(field, ".structure") || strings.Contains(field, ".exercises") {
			return nil, 0, recode(err, AuthoringError)
		}
		return nil, 0, recode(err, ValidationError)
	}
	for _, date := range slices.Sorted(maps.Keys(plan.Days)) {
		switch entry := plan.Days[date]; {
		case date < tx.Today:
			past++
		case date > tx.Today+PlanHorizon:
			return nil, 0, fitness.Errorf(PlanDates, "%s is more than %d days after today, %s. For the longer term use training_program.", date, PlanHorizon, tx.Today)
		default:
			day := PlanDay{Day: date, Sessions: entry.Planned, Notes: entry.Notes, Rationale: plan.Rationale}
			if text, _ := json.Marshal(day.Sessions); len(text) > maxDayBytes {
				return nil, 0, fitness.Errorf(ValidationError, "plan.days.%s is over %d bytes. Use repeats, and shorter notes.", date, maxDayBytes)
			}
			if stored, _ := planDays.Get(tx, date.String()); stored.content() == day.content() {
				day.Waivers = stored.Waivers
			}
			days = append(days, day)
		}
	}
	if len(days) == 0 {
		return nil, 0, fitness.Errorf(PlanDates, "The plan has no day from today on. Today is %s.", tx.Now.Format("Monday 2006-01-02"))
	}
	return days, past, nil
}

func sessionPath(day fitness.Date, i int) string {
	return fmt.Sprintf("plan.days.%s.planned[%d]", day, i)
}

// Clearance is the gates' answer to a push.
type Clearance struct {
	// Outcome has an Approval when an override was asked for and is needed.
	// Sessions is then empty: push again once the athlete has approved.
	Outcome
	// Sessions may all be sent. Rest is among them.
	Sessions []Cleared
}

// Cleared is a session that has passed the gates, and its steps by today's thresholds.
type Cleared struct {
	Planned
	Workout workout.Workout
}

// ClearPush takes the stored plan from today on, within a range, through the
// gates of a save. Call it for a preview and again just before sending. An injury
// may come while the sending lasts, so after it compare with Planned once more.
func (s *Service) ClearPush(ctx context.Context, who Actor, from, to fitness.Date, override Override) (Clearance, error) {
	evidence, err := s.Evidence(ctx, who)
	if err != nil {
		return Clearance{}, err
	}
	return update(ctx, s, who, func(tx *Tx) (c Clearance, err error) {
		if err := tx.Ready(); err != nil {
			return c, err
		}
		if err := override.check(); err != nil {
			return c, err
		}
		days := tx.PlanDays(max(from, tx.Today), to)
		if len(days) == 0 {
			return c, fitness.Errorf(PlanDates, "Nothing is planned from today, %s, on. Save a plan with update_weekly_plan first.", tx.Today)
		}
		r := tx.review(days, evidence)
		r.holdOverloads()
		if err := r.refuse(override); err != nil {
			return c, err
		}
		if c.Warnings = r.warnings; len(r.blocks) > 0 {
			c.Approval, err = r.ask(tx, override.Plea)
			return c, err
		}
		for _, planned := range tx.Planned(max(from, tx.Today), to) {
			c.Sessions = append(c.Sessions, Cleared{planned, evidence.Resolve(planned.Session)})
		}
		return c, nil
	})
}

// Sendable lists the sessions of a range that no injury forbids, and that the
// athlete's blocks on load and sleep let through, for a feed or a file. It leaves
// the others out, where ClearPush refuses, and needs no snapshot.
func (s *Service) Sendable(ctx context.Context, who Actor, from, to fitness.Date) ([]Cleared, error) {
	evidence, err := s.Evidence(ctx, who)
	if err != nil {
		return nil, err
	}
	return view(ctx, s, who, func(tx *Tx) (all []Cleared, _ error) {
		held := tx.held(evidence)
		for _, planned := range tx.Planned(from, to) {
			w := evidence.Resolve(planned.Session)
			if len(planned.Conflicts) == 0 && !slices.ContainsFunc(held, func(f Finding) bool {
				return *f.Day == planned.Day && (f.Code == string(LoadGate) && w.Load > 0 || w.MaybeHard)
			}) {
				all = append(all, Cleared{planned, w})
			}
		}
		return all, nil
	})
}
