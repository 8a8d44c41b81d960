package coach

import (
	"context"
	"fmt"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout"
)

// These come only in a review, and are never a stored Verdict.
const (
	// VerdictPending is for today and later.
	VerdictPending VerdictStatus = "pending"
	// VerdictWithdrawn is for a session that an injury forbade, and that was not done.
	VerdictWithdrawn VerdictStatus = "withdrawn"
	VerdictNoPlan    VerdictStatus = "no_plan"
)

// tolerance is the share by which a session may differ from its plan without remark.
const tolerance = 0.3

// DayReview is a day's plan against its record, as the history stands now.
type DayReview struct {
	Day      fitness.Date    `json:"date"`
	Status   VerdictStatus   `json:"status"`
	Sessions []SessionReview `json:"sessions,omitempty"`
	// Unplanned is the training that belongs to no session.
	Unplanned []Done `json:"unplanned,omitempty"`

	actual    []Done
	anomalies []Anomaly
}

// SessionReview is what came of a planned session other than rest.
type SessionReview struct {
	// Index is its place in the day's plan.
	Index       int           `json:"-"`
	Type        string        `json:"type"`
	Sport       fitness.Sport `json:"-"`
	Purpose     string        `json:"purpose,omitempty"`
	Hard        bool          `json:"hard,omitempty"`
	PlannedMins float64       `json:"planned_mins"`
	// ActualMins is nil without an activity.
	ActualMins *float64      `json:"actual_mins,omitempty"`
	Status     VerdictStatus `json:"status"`
	// Forbidden says that an injury's restriction stood against it.
	Forbidden  bool     `json:"against_restriction,omitempty"`
	Activities []string `json:"-"`
	// Legs are those of a multisport session, without the transitions.
	Legs []SessionReview `json:"legs,omitempty"`
}

// Parts gives its legs, or else the session itself.
func (s SessionReview) Parts() []SessionReview {
	if len(s.Legs) > 0 {
		return s.Legs
	}
	return []SessionReview{s}
}

// excuse keeps which sessions of a past day were forbidden, so that they do not
// turn into missed ones when the injury heals.
type excuse struct {
	Day      fitness.Date `json:"date"`
	Sessions []int        `json:"sessions"`
}

const excuses Table[excuse] = "excuse"

func (e excuse) Key() (string, fitness.Date) { return e.Day.String(), e.Day }

// dayFacts is all that a day is judged by.
type dayFacts struct {
	currency
	day, today fitness.Date
	sessions   []Cleared
	excused    []int
	activities []fitness.Activity
	claims     []Claim
}

// Review judges every day of a range.
func (st *Study) Review(from, to fitness.Date) ([]DayReview, error) {
	known, err := st.currency()
	if err != nil {
		return nil, err
	}
	activities, err := st.activitiesOf(from, to)
	if err != nil {
		return nil, err
	}
	athlete, err := st.service.Thresholds(st.ctx, st.Who)
	if err != nil {
		return nil, err
	}
	days := make([]dayFacts, to-from+1)
	for _, a := range activities {
		days[a.Day()-from].activities = append(days[a.Day()-from].activities, a)
	}
	err = st.records(func(tx *Tx) {
		for _, e := range excuses.Between(tx, from, to) {
			days[e.Day-from].excused = e.Sessions
		}
		for _, p := range tx.Planned(from, to) {
			days[p.Day-from].sessions = append(days[p.Day-from].sessions, Cleared{p, workout.Resolve(p.Session, athlete)})
		}
		for _, c := range Claims.Between(tx, from, to) {
			days[c.Day-from].claims = append(days[c.Day-from].claims, c)
		}
	})
	reviews := make([]DayReview, len(days))
	for i, facts := range days {
		facts.currency, facts.day, facts.today = known, from+fitness.Date(i), st.Today
		reviews[i] = facts.judge()
	}
	return reviews, err
}

// Reviewed is Review within the look back and the plan's horizon.
func (st *Study) Reviewed(from, to fitness.Date) ([]DayReview, error) {
	all, err := st.reviews()
	return keep(all, func(r DayReview) bool { return r.Day >= from && r.Day <= to }), err
}

func (f dayFacts) judge() DayReview {
	r, slots, seen := DayReview{Day: f.day}, slotsOf(f.sessions), map[string]int{}
	// A slug holds nothing that a later upload or a new threshold could change.
	slugOf := func(name string) string {
		slug := fitness.Slug(name)
		if seen[slug]++; seen[slug] > 1 {
			return fmt.Sprint(slug, "_", seen[slug])
		}
		return slug
	}
	left := pairUp(slots, f.activities)
	var statuses []VerdictStatus
	for i, s := range f.sessions {
		var parts []SessionReview
		for _, slot := range keep(slots, func(slot *planSlot) bool { return slot.session == i }) {
			part := f.judgeSlot(slot, len(s.Conflicts) > 0 || slices.Contains(f.excused, i))
			r.remark(slot, part.Status, slugOf(slot.part.Type), f.day < f.today)
			parts = append(parts, part)
		}
		if len(parts) > 0 {
			whole := joinLegs(s, parts)
			r.Sessions, statuses = append(r.Sessions, whole), append(statuses, whole.Status)
		}
	}
	for _, a := range f.activities {
		r.actual = append(r.actual, doneOf(a))
	}
	clear(seen)
	for _, a := range left {
		if r.Unplanned = append(r.Unplanned, doneOf(a)); len(slots) > 0 {
			r.note("unplanned", slugOf(string(a.Sport)), "%.0f minutes of %s were not in the plan.", minsOf(a), a.Sport)
		} else if len(f.sessions) > 0 {
			r.note("unplanned", slugOf(string(a.Sport)), "%.0f minutes of %s on a rest day.", minsOf(a), a.Sport)
		}
	}
	switch r.Status = joinStatuses(statuses); {
	case len(f.sessions) == 0:
		r.Status = VerdictNoPlan
	case r.Status != VerdictWithdrawn:
	case len(left) > 0:
		r.Status = VerdictBonus
	case f.day >= f.today:
		r.Status = VerdictPending
	case f.knows(f.day, ""):
		r.Status = VerdictRestTaken
	default:
		r.Status = VerdictUnverified
	}
	return r
}

func (f dayFacts) judgeSlot(slot *planSlot, forbidden bool) SessionReview {
	r := SessionReview{Type: slot.part.Type, Sport: slot.kind.Sport, PlannedMins: slot.mins, Forbidden: forbidden}
	for _, a := range slot.done {
		r.Activities, r.ActualMins = append(r.Activities, a.ID), new(slot.doneMins())
	}
	claimed := slices.ContainsFunc(f.claims, func(c Claim) bool {
		kind := workout.KindOf(c.Type)
		return c.Status == ClaimPending && f.today <= c.Recorded+ClaimDays && !slices.ContainsFunc(f.activities, c.BorneOutBy) &&
			(kind.Sport.Known() && kind.Sport == slot.kind.Sport || kind.Multisport && slot.isLeg || fitness.Slug(c.Type) == fitness.Slug(slot.part.Type))
	})
	switch {
	case slot.substituted:
		r.Status = VerdictSubstituted
	case slot.done != nil && slot.share() < 1-tolerance:
		r.Status = VerdictPartial
	case slot.done != nil:
		r.Status = VerdictCompleted
	case claimed:
		r.Status = VerdictClaimed
	case forbidden:
		r.Status = VerdictWithdrawn
	case f.day >= f.today:
		r.Status = VerdictPending
	case f.knows(f.day, slot.kind.Sport):
		r.Status = VerdictMissed
	default:
		r.Status = VerdictUnverified
	}
	return r
}

// remark notes a slot's anomaly. Until the day is over, more of it may follow.
func (r *DayReview) remark(slot *planSlot, status VerdictStatus, slug string, over bool) {
	switch name := slot.part.Type; {
	case status == VerdictMissed:
		r.note("missing", slug, "%q (%.0f minutes) was planned and not recorded.", name, slot.mins)
	case status == VerdictSubstituted && over:
		r.note("type_mismatch", slug, "%q was planned, and %s was recorded.", name, slot.done[0].Sport)
	case status == VerdictPartial && over, status == VerdictCompleted && slot.share() > 1+tolerance:
		r.note("duration_delta", slug, "%q came to %.0f%% of the plan, in %.0f minutes.", name, 100*slot.share(), slot.doneMins())
	}
}

func (r *DayReview) note(kind, slug, format string, args ...any) {
	r.anomalies = append(r.anomalies, Anomaly{ID: fmt.Sprintf("%s:%s:%s", r.Day, kind, fitness.Slug(slug)), Day: r.Day, Type: kind, Summary: fmt.Sprintf(format, args...), Status: AnomalyOpen})
}

func joinLegs(s Cleared, parts []SessionReview) SessionReview {
	whole := parts[0]
	if len(s.Session.Legs) > 0 {
		whole = SessionReview{Type: s.Session.Type, Sport: fitness.Other, Forbidden: whole.Forbidden, Legs: parts}
		var statuses []VerdictStatus
		actual := 0.0
		for _, leg := range parts {
			whole.PlannedMins, whole.Activities, statuses = whole.PlannedMins+leg.PlannedMins, append(whole.Activities, leg.Activities...), append(statuses, leg.Status)
			if leg.ActualMins != nil {
				actual, whole.ActualMins = actual+*leg.ActualMins, &actual
			}
		}
		whole.Status = joinStatuses(statuses)
	}
	whole.Index, whole.Purpose, whole.Hard = s.Index, s.Session.Purpose, s.Workout.Hard
	return whole
}

// joinStatuses sums up legs or sessions. It gives VerdictWithdrawn when there was nothing to do.
func joinStatuses(all []VerdictStatus) VerdictStatus {
	some := func(statuses ...VerdictStatus) bool {
		return slices.ContainsFunc(all, func(s VerdictStatus) bool { return slices.Contains(statuses, s) })
	}
	for _, status := range []VerdictStatus{VerdictPending, VerdictUnverified, VerdictClaimed, VerdictPartial} {
		if some(status) {
			return status
		}
	}
	if some(VerdictMissed) && some(VerdictCompleted, VerdictSubstituted) {
		return VerdictPartial
	}
	for _, status := range []VerdictStatus{VerdictMissed, VerdictSubstituted, VerdictCompleted} {
		if some(status) {
			return status
		}
	}
	return VerdictWithdrawn
}

// ReviewedDay is a day of the week with what came of each session.
type ReviewedDay struct {
	WeekDay
	// Review is as of now, where Verdict is as of the last audit or snapshot.
	Review DayReview
}

// ReviewedWeek is Week with planned against actual. It writes nothing.
func (s *Service) ReviewedWeek(ctx context.Context, who Actor, day fitness.Date) ([]ReviewedDay, error) {
	week, err := s.Week(ctx, who, day)
	if err != nil {
		return nil, err
	}
	reviews, err := s.Study(ctx, who).Review(week[0].Day, week[len(week)-1].Day)
	days := make([]ReviewedDay, len(reviews))
	for i, review := range reviews {
		days[i] = ReviewedDay{week[i], review}
	}
	return days, err
}
