package coach

import (
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout"
)

const (
	// leastAnchorMins is the shortest longest session that says anything of capacity.
	leastAnchorMins = 20
	// regressionShare of the longest recent session is the least that keeps it.
	regressionShare = 0.6
	// unprovenMins is the session that needs some history in its sport.
	unprovenMins = 30
)

func (r *review) warn(code string, day *fitness.Date, format string, args ...any) {
	r.warnings = append(r.warnings, finding(code, day, format, args...))
}

// checkCapacity compares each sport's longest planned session with the longest done.
func (r *review) checkCapacity(tx *Tx, injured bool) {
	first, last := r.days[0].Day, r.days[len(r.days)-1].Day
	longest := map[fitness.Sport]float64{}
	for _, day := range r.days {
		for _, session := range day.Sessions {
			for _, part := range session.Parts() {
				w := r.Resolve(part)
				longest[w.Sport] = max(longest[w.Sport], w.Seconds/60)
			}
		}
	}
	// A few days need not hold the week's long session.
	mayRegress := last-first >= 4 && !injured && !tx.Easing(first, last)
	for _, sport := range workout.CapacitySports() {
		planned, shown := longest[sport], r.Capacity[sport].DemonstratedMins()
		switch {
		case planned == 0:
		case shown == 0 && planned >= unprovenMins:
			r.warn("no_demonstrated_history", nil, "%s: %.0f minutes are planned, and none was recorded in 90 days. Ask the athlete, and start short.", sport, planned)
		case shown < leastAnchorMins:
		case planned > shown*float64(r.safety.SpikePct)/100:
			r.warn("session_spike", nil, "%s: %.0f minutes are planned, and the longest of late was %.0f.", sport, planned, shown)
		case planned < regressionShare*shown && mayRegress:
			r.warn("capacity_regression", nil, "%s: the longest planned is %.0f minutes, and the athlete has lately done %.0f.", sport, planned, shown)
		}
	}
}

// Easing reports whether less training is the intent on some of these days: in a
// taper or recovery, by the phase or the program, or around an A or B race.
func (tx *Tx) Easing(from, to fitness.Date) bool {
	if block, _ := tx.Block(); block.Phase == Taper || block.Phase == RecoveryPhase {
		return true
	}
	program, _ := tx.Program()
	for _, day := range []fitness.Date{from, to} {
		if week := program.WeekOn(day); week != nil && week.easing() {
			return true
		}
	}
	return slices.ContainsFunc(Races.Between(tx, from-7, to+14), func(race Race) bool { return race.Priority <= "B" })
}

func (r *review) checkHardDays(tx *Tx) {
	hard := func(date fitness.Date) bool {
		day := dayOf(r.plan, date)
		return r.HardDays[date] || day != nil && r.hard(*day)
	}
	races := Races.Between(tx, r.Today-60, fitness.LastDate)
	for _, day := range r.days {
		if !r.hard(day) {
			continue
		}
		run := fitness.Date(1)
		for hard(day.Day - run) {
			run++
		}
		if int(run) > r.safety.MaxHardDays {
			r.warn("consecutive_hard_days", &day.Day, "%s: hard day %d in a row.", day.Day, run)
		}
		for _, race := range races {
			if since := int(day.Day - race.LastDay()); since > 0 && since <= r.safety.EasyDaysAfterRace {
				r.warn("hard_after_race", &day.Day, "%s: a hard session, %d days after %q.", day.Day, since, race.Name)
			}
		}
	}
}

// checkDays passes on what resolving found, and minds the athlete's blocked days.
func (r *review) checkDays(tx *Tx) {
	profile, _ := Profiles.Get(tx)
	for _, day := range r.days {
		for _, session := range day.Sessions {
			if !session.IsRest() && profile.Life.Blocks(day.Day) {
				r.warn("blocked_day", &day.Day, "%s: %q is on a day that the athlete has blocked.", day.Day, session.Type)
			}
			if notes := r.Resolve(session).Warnings; len(notes) > 0 {
				r.warn("authoring", &day.Day, "%s: %s", day.Day, strings.Join(notes, " "))
			}
		}
	}
}
