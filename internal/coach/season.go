package coach

import (
	"cmp"
	"math"
	"slices"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout"
)

// aims are the records that say what the training is meant to be.
type aims struct {
	profile Profile
	setUp   bool
	rules   Methodology
	safety  Safety
	pillars []Pillar
	blocks  []Block
	program Program
	races   []Race
	// easing says that less training is the intent now.
	easing bool
}

func (st *Study) readAims() (a aims, err error) {
	err = st.records(func(tx *Tx) {
		a = aims{rules: tx.Methodology(), safety: tx.Safety(), pillars: tx.Pillars(), blocks: Blocks.All(tx), races: Races.All(tx), easing: tx.Easing(tx.Today, tx.Today)}
		a.profile, a.setUp = Profiles.Get(tx)
		a.program, _ = tx.Program()
	})
	return a, err
}

// blockOn gives the block that was in force on a day, or the zero one.
func (a aims) blockOn(day fitness.Date) (block Block) {
	for _, b := range a.blocks {
		if b.Start <= day {
			block = b
		}
	}
	return block
}

// easedShare of the usual hours is kept in a taper or recovery that sets none of its own.
const easedShare = 0.6

// hoursOn gives the weekly hours aimed at on a day, and whose figure that is.
func (a aims) hoursOn(day fitness.Date) (hours float64, source string) {
	block := a.blockOn(day)
	switch week := a.program.WeekOn(day); {
	case week != nil && week.Hours > 0:
		return week.Hours, "program"
	case block.Hours > 0:
		return block.Hours, "block"
	case a.profile.Preferences.WeeklyHours > 0:
		hours, source = a.profile.Preferences.WeeklyHours, "profile"
	default:
		hours, source = a.rules.Targets.WeeklyHours, "methodology"
	}
	if block.Phase == Taper || block.Phase == RecoveryPhase {
		return hours * easedShare, source + ", eased for " + string(block.Phase)
	}
	return hours, source
}

// RaceAhead is a race that is not over. DaysUntil is 0 on its first day.
type RaceAhead struct {
	Name      string       `json:"name"`
	Day       fitness.Date `json:"date"`
	Priority  string       `json:"priority"`
	Type      string       `json:"type,omitempty"`
	DaysUntil int          `json:"days_until"`
}

func (a aims) racesAhead(today fitness.Date) []RaceAhead {
	ahead := []RaceAhead{}
	for _, r := range a.races {
		if r.LastDay() >= today {
			ahead = append(ahead, RaceAhead{r.Name, r.Day, r.Priority, r.Type, int(r.Day - today)})
		}
	}
	return ahead
}

// goalRace is the nearest of the highest priority, or nil.
func (a aims) goalRace(today fitness.Date) *RaceAhead {
	if ahead := a.racesAhead(today); len(ahead) > 0 {
		return new(slices.MinFunc(ahead, func(x, y RaceAhead) int { return cmp.Compare(x.Priority, y.Priority) }))
	}
	return nil
}

// RaceGoal is what a race asks for, on the history's scale of load.
type RaceGoal struct {
	RaceAhead
	MinCTL   int `json:"min_ctl"`
	IdealCTL int `json:"ideal_ctl"`
	// CTL is nil before the first activity.
	CTL        *float64     `json:"ctl"`
	TaperStart fitness.Date `json:"taper_start"`
	// DailyLoad each day from tomorrow brings CTL to the ideal by the taper. It is nil once that is due.
	DailyLoad *float64 `json:"daily_load_needed,omitempty"`
	// TooSteep says that this is over 1.3 times the usual load, so the ideal is out of safe reach for now.
	TooSteep bool `json:"too_steep,omitempty"`
}

func (a aims) goalOf(race RaceAhead, form *analysis.Form) RaceGoal {
	template := a.rules.Template(race.Type)
	g := RaceGoal{RaceAhead: race, MinCTL: template.MinCTL, IdealCTL: template.IdealCTL, TaperStart: race.Day - fitness.Date(template.TaperDays)}
	if form == nil {
		return g
	}
	g.CTL = roundedOrNil(&form.CTL, 1)
	if days := race.DaysUntil - template.TaperDays - 1; days > 0 {
		kept := math.Exp(-float64(days) / analysis.FitnessDays)
		needed := max(0, (float64(g.IdealCTL)-form.CTL*kept)/(1-kept))
		g.DailyLoad, g.TooSteep = roundedOrNil(&needed, 0), 7*needed > 1.3*form.UsualWeekLoad
	}
	return g
}

// PhaseAhead is when a later phase would start, counting back from the goal race.
type PhaseAhead struct {
	Phase Phase        `json:"phase"`
	Start fitness.Date `json:"suggested_start"`
}

// PhaseStanding is where the athlete is in the current block.
type PhaseStanding struct {
	Block
	Week        int `json:"week_in_phase"`
	Weeks       int `json:"weeks_in_phase"`
	OverdueDays int `json:"overdue_days,omitempty"`
}

// ProgramStanding is the program's week of today. Week is nil outside its dates.
type ProgramStanding struct {
	Name  string       `json:"name"`
	Start fitness.Date `json:"start_date"`
	End   fitness.Date `json:"end_date"`
	Weeks int          `json:"weeks"`
	Week  *ProgramWeek `json:"this_week"`
}

func (a aims) phaseStanding(today fitness.Date) *PhaseStanding {
	b := a.blockOn(fitness.LastDate)
	if b.Phase == "" {
		return nil
	}
	return &PhaseStanding{b, int(today-b.Start)/7 + 1, int(b.End-b.Start)/7 + 1, int(max(0, today-b.End))}
}

func (a aims) programStanding(today fitness.Date) *ProgramStanding {
	if p := a.program; p.ID != "" {
		return &ProgramStanding{p.Name, p.Start, p.End(), len(p.Weeks), p.WeekOn(today)}
	}
	return nil
}

// Season is the phase, the goal and the way between them. What is not set is nil.
type Season struct {
	Phase *PhaseStanding `json:"current_phase"`
	// Goal is the nearest race of the highest priority.
	Goal       *RaceGoal        `json:"goal_race"`
	PhasesLeft []PhaseAhead     `json:"phases_left"`
	Races      []RaceAhead      `json:"events"`
	Program    *ProgramStanding `json:"training_program"`
	Goals      []string         `json:"goals,omitempty"`
}

// Season gives that of today, with the next 20 races.
func (st *Study) Season() (Season, error) {
	load, loadErr := st.load()
	a, err := st.aims()
	if err = cmp.Or(err, loadErr); err != nil {
		return Season{}, err
	}
	races := a.racesAhead(st.Today)
	s := Season{
		Phase: a.phaseStanding(st.Today), PhasesLeft: []PhaseAhead{}, Races: races[:min(len(races), 20)],
		Program: a.programStanding(st.Today), Goals: a.profile.Preferences.Goals,
	}
	race := a.goalRace(st.Today)
	if race == nil {
		return s, nil
	}
	s.Goal = new(a.goalOf(*race, load.Now))
	for end, phases := race.Day, []Phase{Taper, Peak, Build, Base}; len(phases) > 0 && end > st.Today && phases[0] != a.blockOn(st.Today).Phase; phases = phases[1:] {
		start := end - fitness.Date(7*phases[0].UsualWeeks())
		if phases[0] == Taper {
			start = s.Goal.TaperStart
		}
		s.PhasesLeft, end = slices.Insert(s.PhasesLeft, 0, PhaseAhead{phases[0], max(start, st.Today)}), start
	}
	return s, nil
}

// sportShares weighs each race ahead by priority and nearness, and gives each sport's
// share in percent. A multisport race spreads its weight evenly.
func (a aims) sportShares(today fitness.Date) map[fitness.Sport]float64 {
	shares, total := map[fitness.Sport]float64{}, 0.0
	for _, race := range a.racesAhead(today) {
		weight := float64('E'-race.Priority[0]) * float64(1+len(keep([]int{14, 28, 56}, func(days int) bool { return race.DaysUntil <= days })))
		sports := raceSports(race)
		for _, sport := range sports {
			shares[sport] += weight / float64(len(sports))
		}
		total += weight
	}
	for sport := range shares {
		shares[sport] = fitness.Round(100*shares[sport]/total, 0)
	}
	return shares
}

func raceSports(race RaceAhead) []fitness.Sport {
	kind := workout.KindOf(cmp.Or(race.Type, race.Name))
	if len(kind.Implied) > 0 {
		return kind.Implied
	}
	return []fitness.Sport{kind.Sport}
}
