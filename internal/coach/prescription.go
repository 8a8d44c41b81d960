package coach

import (
	"cmp"
	"slices"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout"
)

// Prescription is how much the 7 days from today should hold.
type Prescription struct {
	Phase Phase `json:"phase,omitempty"`
	// Hours are BaseHours times Factor, for the Reason.
	Hours      float64 `json:"hours"`
	BaseHours  float64 `json:"base_hours"`
	BaseSource string  `json:"base_hours_from"`
	Factor     float64 `json:"factor"`
	Reason     string  `json:"reason"`
	// RecentHours is the mean week of the last 28 days.
	RecentHours float64 `json:"recent_weekly_hours"`
	// LoadSteps are weekly loads so many percent above the usual; nil when it is no time to build.
	LoadSteps   map[string]float64         `json:"weekly_load_steps,omitempty"`
	Intensity   IntensityMix               `json:"intensity_28d"`
	KeySessions []string                   `json:"key_sessions"`
	Forbidden   []string                   `json:"key_sessions_ruled_out_by_injury,omitempty"`
	Goal        *RaceGoal                  `json:"goal_race,omitempty"`
	SportShares map[fitness.Sport]float64  `json:"sport_priority_pct,omitempty"`
	Program     *ProgramStanding           `json:"training_program,omitempty"`
	Capacity    map[fitness.Sport]Capacity `json:"capacity"`
	Fitness     *FormFigures               `json:"fitness"`
	Sleep       SleepGate                  `json:"sleep_gate"`
	Warnings    []Finding                  `json:"warnings,omitempty"`
}

// Prescription works one out. It adds hours only where a low ratio is neither meant nor a gap in the data.
func (st *Study) Prescription() (p Prescription, err error) {
	var active []Injury
	a, aimsErr := st.aims()
	load, loadErr := st.load()
	known, knownErr := st.currency()
	evidence, evidenceErr := st.evidence()
	mix, mixErr := st.Intensity(st.LastDays(recentDays), "")
	warnings, err := st.LoadWarnings()
	if err = cmp.Or(aimsErr, loadErr, knownErr, evidenceErr, mixErr, err, st.records(func(tx *Tx) { active = tx.ActiveInjuries() })); err != nil {
		return p, err
	}
	p = Prescription{
		Phase: a.blockOn(st.Today).Phase, Factor: 1, RecentHours: fitness.Round(mix.TotalHours/4, 1), Intensity: mix, KeySessions: []string{}, Warnings: warnings,
		SportShares: a.sportShares(st.Today), Program: a.programStanding(st.Today), Capacity: evidence.Capacity, Fitness: FiguresOf(load.Now), Sleep: evidence.Sleep,
	}
	switch form := cmp.Or(load.Now, &analysis.Form{}); {
	case overloaded(*form):
		p.Factor, p.Reason = 0.85, "The last 7 days were well above the usual load."
	case a.easing:
		p.Reason = "Less training is the intent now."
	case len(active) > 0:
		p.Reason = "No increase while an injury is open."
	case form.ACWR == nil:
		p.Reason = "The history is too short to adjust by."
	case !known.knowsAll(st.Today-6, st.Today, st.Today, ""):
		p.Reason = "Some of the last 7 days have no data yet."
	default:
		if p.Reason = "The load is as usual."; form.Ramp() == analysis.RampLow {
			p.Factor, p.Reason = 1.1, "The last 7 days were below the usual load."
		}
		step := func(share float64) float64 { return fitness.Round(form.UsualWeekLoad*share, 0) }
		p.LoadSteps = map[string]float64{"plus_10_pct": step(1.1), "plus_15_pct": step(1.15), "plus_25_pct": step(1.25)}
	}
	p.BaseHours, p.BaseSource = a.hoursOn(st.Today)
	p.Hours, p.BaseHours = fitness.Round(p.BaseHours*p.Factor, 1), fitness.Round(p.BaseHours, 1)
	if known.from <= st.Today-recentDays+1 && known.knows(st.Today-1, "") && p.Hours > p.RecentHours*(1+float64(a.safety.MaxIncreasePct)/100) {
		p.Warnings = append(p.Warnings, finding("target_above_recent", nil, "%.1f hours are far above the recent %.1f a week. Build up to them.", p.Hours, p.RecentHours))
	}
	goal := RaceAhead{}
	if race := a.goalRace(st.Today); race != nil {
		goal, p.Goal = *race, new(a.goalOf(*race, load.Now))
	}
	for _, session := range a.rules.Template(goal.Type).KeySessions {
		// A key session of a race in one sport need not name that sport.
		asked := workout.Session{Type: "rest", Description: session}
		if sports := raceSports(goal); len(sports) == 1 && sports[0].Known() {
			asked.Type = string(sports[0])
		}
		if slices.ContainsFunc(active, func(i Injury) bool { return len(i.Rules().Check(asked)) > 0 }) {
			p.Forbidden = append(p.Forbidden, session)
		} else {
			p.KeySessions = append(p.KeySessions, session)
		}
	}
	return p, nil
}

// Constraints are what a week has to fit around.
type Constraints struct {
	Today fitness.Date `json:"today"`
	Life
	// BlockedDates are those of the 14 days from today.
	BlockedDates []fitness.Date             `json:"blocked_dates"`
	Pillars      []Pillar                   `json:"pillars"`
	ThisWeek     []PillarProgress           `json:"pillars_since_monday"`
	Injuries     []InjuryBrief              `json:"injuries"`
	Races        []RaceAhead                `json:"events_within_14_days"`
	Capacity     map[fitness.Sport]Capacity `json:"capacity"`
	Sleep        SleepGate                  `json:"sleep_gate"`
	Safety       Safety                     `json:"safety"`
	Equipment    []string                   `json:"equipment,omitempty"`
}

// Constraints gives those of this week and the next.
func (st *Study) Constraints() (c Constraints, err error) {
	const aheadDays = 14
	monday := fitness.Weekly.Start(st.Today)
	evidence, evidenceErr := st.evidence()
	l, err := st.ledger(monday)
	if err = cmp.Or(evidenceErr, err); err != nil {
		return c, err
	}
	c = Constraints{
		Today: st.Today, Life: l.profile.Life, BlockedDates: []fitness.Date{}, Pillars: l.pillars, ThisWeek: l.pillarProgress(monday, monday+6),
		Races:    keep(l.racesAhead(st.Today), func(r RaceAhead) bool { return r.DaysUntil < aheadDays }),
		Capacity: evidence.Capacity, Sleep: evidence.Sleep, Safety: l.safety, Equipment: l.profile.Preferences.Equipment,
	}
	for day := st.Today; day < st.Today+aheadDays; day++ {
		if c.Blocks(day) {
			c.BlockedDates = append(c.BlockedDates, day)
		}
	}
	err = st.records(func(tx *Tx) { c.Injuries = tx.InjuryBriefs() })
	return c, err
}
