package coach

import (
	"cmp"
	"slices"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout"
)

// MaxReportDays bounds a range that is given as a number of days.
const MaxReportDays = 365

// Progress is a figure against its target, which is scaled to the days that it covers.
type Progress struct {
	Done   float64 `json:"done"`
	Target float64 `json:"target"`
	Pct    float64 `json:"pct"`
	// Status is met, over, short, open (days are left), easing (short on purpose) or unverified (short of data).
	Status string `json:"status"`
}

// PillarProgress is that of a pillar, in its unit.
type PillarProgress struct {
	Name string `json:"name"`
	Unit string `json:"unit"`
	Progress
}

// ComplianceWeek is the part of a calendar week that is in a report.
type ComplianceWeek struct {
	Monday fitness.Date
	Days   int
	Hours  Progress
	Load   float64
	// Pillars are in the report's order.
	Pillars []PillarProgress
}

// Compliance is training against the pillars, the hours and the plan.
type Compliance struct {
	// From is no earlier than the first activity.
	From    fitness.Date     `json:"from"`
	To      fitness.Date     `json:"to"`
	Days    int              `json:"days"`
	Pillars []PillarProgress `json:"pillars"`
	Hours   Progress         `json:"volume_hours"`
	// Sessions counts the planned ones by what came of them.
	Sessions       map[VerdictStatus]int `json:"planned_sessions"`
	Warnings       []Finding             `json:"safety_warnings"`
	UnverifiedFrom *fitness.Date         `json:"unverified_from,omitempty"`
	Weeks          []ComplianceWeek      `json:"-"`
}

// ledger measures ranges of activities against the aims.
type ledger struct {
	aims
	currency
	today      fitness.Date
	activities []fitness.Activity
}

func (st *Study) ledger(from fitness.Date) (l ledger, err error) {
	var aimsErr, knownErr error
	l.aims, aimsErr = st.aims()
	l.currency, knownErr = st.currency()
	l.activities, err = st.activitiesOf(from, st.Today)
	l.today = st.Today
	return l, cmp.Or(aimsErr, knownErr, err)
}

func (l ledger) progress(done, target, metShare float64, from, to fitness.Date, sport fitness.Sport) Progress {
	p := Progress{fitness.Round(done, 1), fitness.Round(target, 1), fitness.Round(100*done/target, 0), "short"}
	switch phase := l.blockOn(to).Phase; {
	case p.Pct >= 100*metShare:
		p.Status = "met"
	case to > l.today:
		p.Status = "open"
	case !l.knowsAll(from, to, l.today, sport):
		p.Status = "unverified"
	case phase == Taper || phase == RecoveryPhase || l.easing && to == l.today:
		p.Status = "easing"
	}
	return p
}

func (p Pillar) kinds() (kinds []workout.Kind) {
	for _, name := range p.Types {
		kinds = append(kinds, workout.KindOf(name))
	}
	return kinds
}

func (l ledger) pillarProgress(from, to fitness.Date) []PillarProgress {
	all, activities := []PillarProgress{}, onDays(l.activities, from, to)
	for _, pillar := range l.pillars {
		kinds, done := pillar.kinds(), 0.0
		for _, a := range activities {
			if minsOf(a) >= float64(pillar.MinMins) && slices.ContainsFunc(kinds, func(k workout.Kind) bool { return k.Matches(a.Sport, a.SubSport, a.Name) }) {
				done += map[string]float64{"sessions": 1, "minutes": minsOf(a), "hours": minsOf(a) / 60}[pillar.TargetType]
			}
		}
		all = append(all, PillarProgress{pillar.Name, pillar.TargetType, l.progress(done, pillar.Target*float64(to-from+1)/7, 1, from, to, kinds[0].Sport)})
	}
	return all
}

func (l ledger) hours(from, to fitness.Date) (p Progress, load float64) {
	const metShare, overPct = 0.8, 150
	var done, target float64
	for _, a := range onDays(l.activities, from, to) {
		done, load = done+a.Score.Seconds/3600, load+*cmp.Or(a.Score.Load, new(0.0))
	}
	for day := from; day <= to; day++ {
		weekly, _ := l.hoursOn(day)
		target += weekly
	}
	// Nobody spreads a week evenly over its days.
	if p = l.progress(done, target/7, metShare, from, to, ""); p.Pct > overPct && to-from >= 6 {
		p.Status = "over"
	}
	return p, fitness.Round(load, 0)
}

// Compliance reports on so many days up to today.
func (st *Study) Compliance(days int) (c Compliance, err error) {
	if days < 1 || days > MaxReportDays {
		return c, fitness.FieldErrorf("days", "days must be from 1 to %d.", MaxReportDays)
	}
	from, monday := st.LastDays(days).From, fitness.Weekly.Start(st.Today)
	l, err := st.ledger(min(from, monday-28))
	if err != nil {
		return c, err
	}
	if len(l.activities) > 0 {
		from = max(from, min(l.from, l.activities[0].Day()))
	}
	c = Compliance{From: from, To: st.Today, Days: int(st.Today-from) + 1, Pillars: l.pillarProgress(from, st.Today), Sessions: map[VerdictStatus]int{}}
	c.Hours, _ = l.hours(from, st.Today)
	for start := fitness.Weekly.Start(from); start <= monday; start += 7 {
		first, last := max(start, from), min(start+6, st.Today)
		week := ComplianceWeek{Monday: start, Days: int(last-first) + 1, Pillars: l.pillarProgress(first, last)}
		week.Hours, week.Load = l.hours(first, last)
		c.Weeks = append(c.Weeks, week)
	}
	reviews, reviewErr := st.Review(st.LastDays(days).From, st.Today)
	for _, day := range reviews {
		for _, session := range day.Sessions {
			c.Sessions[session.Status]++
		}
	}
	if c.Warnings, err = st.LoadWarnings(); c.Hours.Status == "over" {
		c.Warnings = append(c.Warnings, finding("volume_over", nil, "%.1f hours are %.0f%% of the target.", c.Hours.Done, c.Hours.Pct))
	}
	c.Warnings = append(append(c.Warnings, l.chronicMisses(monday)...), l.hardDays(from)...)
	c.UnverifiedFrom, _ = st.UnverifiedFrom() // the ledger has had its error
	return c, cmp.Or(reviewErr, err)
}

// chronicMisses names the pillars that fell short in two or more of the four weeks before a Monday.
func (l ledger) chronicMisses(monday fitness.Date) (found []Finding) {
	short := make([]int, len(l.pillars))
	for start := monday - 28; start < monday; start += 7 {
		for i, p := range l.pillarProgress(start, start+6) {
			if p.Status == "short" {
				short[i]++
			}
		}
	}
	for i, weeks := range short {
		if weeks >= 2 && !l.easing {
			found = append(found, finding("chronic_miss", nil, "%q fell short in %d of the last 4 whole weeks. Ask whether the target fits.", l.pillars[i].Name, weeks))
		}
	}
	return found
}

// hardDays gives the latest ten warnings on hard days from a day on.
func (l ledger) hardDays(from fitness.Date) (found []Finding) {
	hard := map[fitness.Date]bool{}
	for _, a := range l.activities {
		hard[a.Day()] = hard[a.Day()] || a.Score.Effort == fitness.Hard
	}
	for day := from; day <= l.today; day++ {
		run := 0
		for hard[day-fitness.Date(run)] {
			run++
		}
		if run > l.safety.MaxHardDays && !hard[day+1] {
			found = append(found, finding("consecutive_hard_days", new(day), "%d hard days in a row, up to %s.", run, day))
		}
		for _, race := range l.races {
			if since := int(day - race.LastDay()); run > 0 && since > 0 && since <= l.safety.EasyDaysAfterRace {
				found = append(found, finding("hard_after_race", new(day), "%s was hard, soon after %q.", day, race.Name))
			}
		}
	}
	return found[max(0, len(found)-10):]
}

// PillarAdherence is what came of the planned sessions of a pillar.
type PillarAdherence struct {
	Name       string         `json:"pillar"`
	Planned    int            `json:"planned"`
	Completed  int            `json:"completed"`
	Skipped    []fitness.Date `json:"skipped_dates,omitempty"`
	Pending    []fitness.Date `json:"pending_dates,omitempty"`
	Unverified []fitness.Date `json:"unverified_dates,omitempty"`
}

// adherenceOf leaves out withdrawn sessions, and the pillars for which nothing was planned.
func adherenceOf(pillars []Pillar, days []DayReview) []PillarAdherence {
	var all []PillarAdherence
	for _, pillar := range pillars {
		a, kinds := PillarAdherence{Name: pillar.Name}, pillar.kinds()
		for _, part := range partsOf(days) {
			if part.Status == VerdictWithdrawn || part.PlannedMins < float64(pillar.MinMins) ||
				!slices.ContainsFunc(kinds, func(k workout.Kind) bool { return k.Sport == part.Sport }) {
				continue
			}
			switch a.Planned++; part.Status {
			case VerdictCompleted:
				a.Completed++
			case VerdictMissed:
				a.Skipped = slices.Compact(append(a.Skipped, part.day))
			case VerdictPending:
				a.Pending = slices.Compact(append(a.Pending, part.day))
			case VerdictUnverified, VerdictClaimed:
				a.Unverified = slices.Compact(append(a.Unverified, part.day))
			}
		}
		all = append(all, a)
	}
	return keep(all, func(a PillarAdherence) bool { return a.Planned > 0 })
}
