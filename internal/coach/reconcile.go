package coach

import (
	"fmt"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

const (
	// questionDays is how long a difference is worth a new question.
	questionDays = 14
	// phaseGraceDays is how far a phase may run over without a proposal.
	phaseGraceDays = 7
	// replanDays is how long after a race the season is still planned from it.
	replanDays   = 60
	claimAnomaly = "unverified_claim"
	overtaken    = "Closed by Musette: a later recording or a change of plan has removed the difference."
)

// Reconcile brings what follows from plan and history up to date: verdicts,
// anomalies, claims and Musette's own proposals. Doing so again changes nothing,
// and none of it is the caller's word, so it needs no permission to write.
func (st *Study) Reconcile() error {
	reviews, err := st.Reviewed(st.Today-lookBackDays, st.Today)
	if err != nil {
		return err
	}
	recent, err := st.recent()
	if err != nil {
		return err
	}
	return st.service.Update(st.ctx, st.Who, func(tx *Tx) error {
		tx.keepVerdicts(keep(reviews, func(r DayReview) bool { return r.Day < st.Today && r.Status != VerdictNoPlan }))
		tx.keepAnomalies(reviews)
		tx.settleClaims(recent)
		tx.proposeDue()
		return nil
	})
}

func (tx *Tx) keepVerdicts(reviews []DayReview) {
	if len(reviews) == 0 {
		return
	}
	stored, excused := map[fitness.Date]Verdict{}, map[fitness.Date][]int{}
	for _, v := range Verdicts.Between(tx, reviews[0].Day, tx.Today) {
		stored[v.Day] = v
	}
	for _, e := range excuses.Between(tx, reviews[0].Day, tx.Today) {
		excused[e.Day] = e.Sessions
	}
	for _, r := range reviews {
		e := excuse{Day: r.Day}
		for _, session := range r.Sessions {
			if session.Forbidden {
				e.Sessions = append(e.Sessions, session.Index)
			}
		}
		if len(e.Sessions) > len(excused[r.Day]) {
			excuses.Put(tx, e)
		}
		if old := stored[r.Day]; old.Status != r.Status || Fingerprint(old.Actual) != Fingerprint(r.actual) {
			Verdicts.Put(tx, Verdict{r.Day, r.Status, r.actual, tx.Now})
		}
	}
}

// keepAnomalies takes the reviews of days in a row.
func (tx *Tx) keepAnomalies(reviews []DayReview) {
	first, known := reviews[0].Day, map[string]bool{}
	for _, old := range Anomalies.Between(tx, first, reviews[len(reviews)-1].Day) {
		r := reviews[old.Day-first]
		stands := slices.ContainsFunc(r.anomalies, func(a Anomaly) bool { return a.ID == old.ID })
		// A day that has only become doubtful disproves nothing.
		doubtful := r.Status == VerdictUnverified || r.Status == VerdictClaimed
		if known[old.ID] = true; !stands && !doubtful && old.Type != claimAnomaly {
			tx.overtake(old)
		}
	}
	for _, r := range reviews {
		for _, a := range r.anomalies {
			if !known[a.ID] && r.Day >= tx.Today-questionDays {
				Anomalies.Put(tx, a)
			}
		}
	}
}

func (tx *Tx) overtake(a Anomaly) {
	if a.Status != AnomalyResolved {
		a.Status, a.Explanation = AnomalyResolved, overtaken
		Anomalies.Put(tx, a)
	}
}

func (tx *Tx) settleClaims(recent []fitness.Activity) {
	for _, c := range Claims.All(tx) {
		switch i := slices.IndexFunc(recent, c.BorneOutBy); {
		case c.Status == ClaimVerified:
			continue
		case i >= 0:
			c.Status, c.ActivityID = ClaimVerified, recent[i].ID
			if a, found := Anomalies.Get(tx, fmt.Sprintf("%s:%s:%s", c.Day, claimAnomaly, fitness.Slug(c.Type))); found {
				tx.overtake(a)
			}
		case c.Status == ClaimPending && tx.Today > c.Recorded+ClaimDays:
			c.Status = ClaimExpired
			tx.RegisterAnomaly(c.Day, claimAnomaly, c.Type, fmt.Sprintf("%q was claimed, and no recording of it came in %d days.", c.Type, ClaimDays))
		default:
			continue
		}
		Claims.Put(tx, c)
	}
}

func (tx *Tx) proposeDue() {
	const expiresDays = 14
	for _, race := range Races.Between(tx, tx.Today-replanDays, tx.Today) {
		if race.Priority <= "B" && race.LastDay() < tx.Today && !tx.raceReviewed(race) {
			tx.ProposeOnce("season_replan:"+race.ID, NewProposal{
				Type: "season_replan", Impact: "major", ExpiresDays: expiresDays,
				Proposal:  fmt.Sprintf("Review %q of %s, and plan the season from here.", race.Name, race.Day),
				Rationale: fmt.Sprintf("This %s race is over, and no race_review decision has been logged since.", race.Priority),
			})
		}
	}
	if block, found := tx.Block(); found && tx.Today-block.End > phaseGraceDays {
		next := phaseAfter(block.Phase)
		tx.ProposeOnce(fmt.Sprintf("phase_transition:%s:%s", block.Phase, block.Start), NewProposal{
			Type: DecisionPhase, Impact: "major", ExpiresDays: expiresDays, Change: &ProposedChange{Phase: &PhaseChange{Phase: next}},
			Proposal:  fmt.Sprintf("Move on from %s to %s.", block.Phase, next),
			Rationale: fmt.Sprintf("The %s phase was to end on %s.", block.Phase, block.End),
		})
	}
}

func (tx *Tx) raceReviewed(race Race) bool {
	return slices.ContainsFunc(decisions.Between(tx, race.Day, fitness.LastDate), func(d Decision) bool { return d.Type == DecisionRaceReview })
}

func phaseAfter(p Phase) Phase {
	return map[Phase]Phase{Base: Build, Build: Peak, Peak: Taper, Taper: RecoveryPhase, RecoveryPhase: Base, Maintenance: Base}[p]
}
