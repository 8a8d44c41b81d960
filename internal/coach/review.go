package coach

import (
	"fmt"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout"
)

// review is the gates' judgement of some days that are to replace stored ones.
type review struct {
	Evidence
	safety Safety
	// days are the new ones, and plan is all from today on with those in place.
	days, plan []PlanDay
	// blocks can be overridden by the athlete; purposes and contract cannot.
	blocks, purposes, warnings []Finding
	contract                   error
	// overloads are all days past the danger band, whether or not the new days cause it.
	overloads  []Finding
	projection []Projected
}

func (tx *Tx) review(days []PlanDay, evidence Evidence) *review {
	r, stored := &review{Evidence: evidence, safety: tx.Safety(), days: days}, tx.PlanDays(tx.Today, fitness.LastDate)
	r.plan = append(keep(stored, func(old PlanDay) bool { return dayOf(days, old.Day) == nil }), days...)
	slices.SortFunc(r.plan, func(a, b PlanDay) int { return int(a.Day - b.Day) })
	active := tx.ActiveInjuries()
	for _, day := range days {
		// A day's notes reach the athlete as its sessions do.
		asked := append(slices.Clone(day.Sessions), workout.Session{Type: "rest", Description: day.Notes})
		r.blocks = append(r.blocks, day.unwaived(tx.conflicts(active, day.Day, asked...))...)
		for i, session := range day.Sessions {
			if !session.IsRest() && session.Purpose == "" {
				r.purposes = append(r.purposes, finding(string(PurposeGate), &day.Day, "%s: %q has no purpose. Say why it is in the plan.", day.Day, session.Type))
			}
			if r.contract == nil {
				r.contract = recode(session.Validate(sessionPath(day.Day, i)), AuthoringError)
			}
		}
	}
	if r.contract == nil {
		r.checkLoad(stored)
		r.checkSleep()
		r.checkHardDays(tx)
		r.checkCapacity(tx, len(active) > 0)
		r.checkDays(tx)
		r.warnings = append(r.warnings, tx.WindWarnings(days)...)
	}
	return r
}

func dayOf(days []PlanDay, date fitness.Date) *PlanDay {
	if i := slices.IndexFunc(days, func(d PlanDay) bool { return d.Day == date }); i >= 0 {
		return &days[i]
	}
	return nil
}

// checkLoad blocks only what makes an overload worse, so that a plan can always be lightened.
func (r *review) checkLoad(stored []PlanDay) {
	last := r.plan[len(r.plan)-1].Day
	before := r.Project(stored, last)
	r.projection = r.Project(r.plan, last)
	for i, day := range r.projection {
		if day.PlannedLoad == 0 || day.ACWR == nil || fitness.Round(*day.ACWR, 2) <= r.safety.DangerACWR {
			continue
		}
		f := finding(string(LoadGate), &day.Day, "%s: the load of the week up to this day would be %.2f times the usual; the limit is %g.", day.Day, *day.ACWR, r.safety.DangerACWR)
		f.waiver = string(LoadGate)
		r.overloads = append(r.overloads, f)
		if r.safety.BlockOverload && (day.WeekLoad > before[i].WeekLoad+0.01 || day.PlannedLoad > before[i].PlannedLoad+0.01) {
			r.blocks = append(r.blocks, f)
		} else {
			r.warnings = append(r.warnings, f)
		}
	}
}

// holdOverloads also blocks the overloads that are in the stored plan without approval.
func (r *review) holdOverloads() {
	for _, f := range r.overloads {
		if day := dayOf(r.days, *f.Day); day != nil && r.safety.BlockOverload {
			r.blocks = append(r.blocks, day.unwaived([]Finding{f})...)
		}
	}
}

// held gives what the blocks on load and sleep hold against the stored plan.
func (tx *Tx) held(evidence Evidence) []Finding {
	stored := tx.PlanDays(tx.Today, fitness.LastDate)
	r := review{Evidence: evidence, safety: tx.Safety(), days: stored, plan: stored}
	if len(stored) > 0 && r.safety.blocks() {
		r.checkLoad(stored)
		r.holdOverloads()
		r.checkSleep()
	}
	return r.blocks
}

// checkSleep looks at today and tomorrow; later days have nights to come before them.
// What it blocks includes a session that cannot be shown to be easy.
func (r *review) checkSleep() {
	blocking := r.safety.BlockPoorSleep && r.Sleep.Cap != CapModerate
	for _, day := range r.days {
		if day.Day > r.Today+1 || r.Sleep.Cap == CapNone || r.Sleep.Cap == CapUnknown {
			continue
		}
		what := "a hard session"
		if !r.hard(day) {
			if !blocking || !slices.ContainsFunc(day.Sessions, func(s workout.Session) bool { return r.Resolve(s).MaybeHard }) {
				continue
			}
			what = "a session with hard work in its words, or a target that no threshold shows to be easy"
		}
		f := finding(string(SleepGateCode), &day.Day, "%s: %s, but recent sleep (%.1f hours a night) caps intensity at %s.", day.Day, what, *r.Sleep.RecentHours, r.Sleep.Cap)
		if f.waiver = string(SleepGateCode); blocking && !slices.Contains(day.Waivers, f.waiver) {
			r.blocks = append(r.blocks, f)
		} else {
			r.warnings = append(r.warnings, f)
		}
	}
}

func (r *review) hard(day PlanDay) bool {
	return slices.ContainsFunc(day.Sessions, func(s workout.Session) bool { return r.Resolve(s).Hard })
}

// refuse gives the error of the first gate that stops the days. With an override, blocks do not.
func (r *review) refuse(override Override) error {
	switch {
	case len(r.blocks) > 0 && !override.Asked:
		return refusal(slices.Concat(r.blocks, r.purposes), overrideAdvice)
	case len(r.purposes) > 0:
		return refusal(r.purposes, "Nothing was saved. This gate has no override.")
	}
	return r.contract
}

// ask requests the days as they are, with a waiver for each block.
func (r *review) ask(tx *Tx, plea Plea) (*Approval, error) {
	var lines []string
	var days []PlanDay
	for _, day := range r.plan {
		blocks := keep(r.blocks, func(f Finding) bool { return *f.Day == day.Day })
		for _, f := range blocks {
			lines, day.Waivers = append(lines, f.Message), union(day.Waivers, []string{f.waiver})
		}
		if len(blocks) > 0 || dayOf(r.days, day.Day) != nil {
			days = append(days, day)
		}
	}
	for _, day := range days {
		lines = append(lines, fmt.Sprintf("The plan for %s will be: %s.", day.Day.Time().Format("Monday 2006-01-02"), r.describe(day)))
	}
	return tx.ask(Change{Days: days}, plea, "Allow a plan that your safety rules refuse", lines)
}

// describe words a day by what Musette makes of its sessions, not by their names.
func (r *review) describe(day PlanDay) string {
	var parts []string
	for _, session := range day.Sessions {
		if session.IsRest() {
			parts = append(parts, "rest")
			continue
		}
		for _, part := range session.Parts() {
			w, effort := r.Resolve(part), ""
			if w.Hard || r.Resolve(session).Hard && part.Intensity == "" {
				effort = ", hard"
			}
			parts = append(parts, fmt.Sprintf("%s (%q), about %.0f minutes%s", strings.ToLower(w.Sport.Label()), part.Type, w.Seconds/60, effort))
		}
	}
	if len(parts) == 0 {
		return "no session"
	}
	return strings.Join(parts, "; ")
}
