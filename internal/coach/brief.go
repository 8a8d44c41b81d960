package coach

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
)

// TimeContext is the athlete's own date and hour.
type TimeContext struct {
	Day     fitness.Date `json:"date"`
	Weekday string       `json:"weekday"`
	Time    string       `json:"time"`
	Hour    int          `json:"hour"`
	// Period is morning, afternoon, evening or night.
	Period     string       `json:"time_period"`
	Zone       string       `json:"timezone"`
	NextMonday fitness.Date `json:"next_monday"`
}

// TimeContext gives that of now.
func (st *Study) TimeContext() TimeContext {
	period := "night"
	switch hour := st.Now.Hour(); {
	case hour >= 5 && hour < 12:
		period = "morning"
	case hour >= 12 && hour < 17:
		period = "afternoon"
	case hour >= 17 && hour < 22:
		period = "evening"
	}
	return TimeContext{st.Today, st.Now.Weekday().String(), st.Now.Format("15:04"), st.Now.Hour(), period, st.Who.Zone.String(), fitness.Weekly.Start(st.Today) + 7}
}

// InjuryBrief is an unresolved injury without its notes, but for the start of the last.
type InjuryBrief struct {
	ID         string       `json:"id"`
	Day        fitness.Date `json:"date"`
	Location   string       `json:"location"`
	Severity   Severity     `json:"severity"`
	Status     InjuryStatus `json:"status"`
	Restricted []string     `json:"restricted_activities"`
	Safe       []string     `json:"safe_activities,omitempty"`
	LastNote   string       `json:"last_note,omitempty"`
}

// InjuryBriefs lists the unresolved injuries, the oldest first.
func (tx *Tx) InjuryBriefs() []InjuryBrief {
	briefs := []InjuryBrief{}
	for _, i := range tx.ActiveInjuries() {
		brief := InjuryBrief{ID: i.ID, Day: i.Day, Location: i.Location, Severity: i.Severity, Status: i.Status, Restricted: i.Restricted, Safe: i.Safe}
		if len(i.Notes) > 0 {
			brief.LastNote = fitness.CleanLine(i.Notes[len(i.Notes)-1].Text, 160)
		}
		briefs = append(briefs, brief)
	}
	return briefs
}

// ReadinessBrief is the history's advice for a day, and its reasons.
type ReadinessBrief struct {
	Advice   analysis.Advice `json:"advice"`
	Warnings []string        `json:"warnings,omitempty"`
}

func (st *Study) readiness() (*ReadinessBrief, error) {
	r, err := st.History.Readiness(st.ctx, st.Who.Viewer, st.Today)
	return &ReadinessBrief{r.Advice, r.Warnings}, err
}

// Brief is the start of a day. No language model writes it.
type Brief struct {
	TimeContext
	WrittenAt time.Time `json:"written_at"`
	// Lines say the rest in sentences. They may quote an agent's or the athlete's words.
	Lines     []string       `json:"summary"`
	Yesterday DayReview      `json:"yesterday"`
	Today     DayReview      `json:"today"`
	Readiness ReadinessBrief `json:"readiness"`
	Sleep     SleepGate      `json:"sleep_gate"`
	// Fitness is nil before the first activity.
	Fitness  *FormFigures  `json:"fitness"`
	Injuries []InjuryBrief `json:"injuries"`
	Races    []RaceAhead   `json:"events"`
	CheckIn  *CheckIn      `json:"check_in,omitempty"`
	// Waiting counts the proposals and requests that wait for the athlete.
	Waiting int `json:"waiting_for_athlete"`
}

// Brief writes one as of now.
func (st *Study) Brief() (b Brief, err error) {
	days, reviewErr := st.Reviewed(st.Today-1, st.Today)
	evidence, evidenceErr := st.evidence()
	readiness, readinessErr := st.readiness()
	load, loadErr := st.load()
	a, err := st.aims()
	if err = cmp.Or(reviewErr, evidenceErr, readinessErr, loadErr, err); err != nil {
		return b, err
	}
	races := a.racesAhead(st.Today)
	b = Brief{
		TimeContext: st.TimeContext(), WrittenAt: st.Now, Yesterday: days[0], Today: days[1], Readiness: *readiness,
		Sleep: evidence.Sleep, Fitness: FiguresOf(load.Now), Races: races[:min(len(races), 3)],
	}
	err = st.records(func(tx *Tx) {
		b.Injuries, b.Waiting = tx.InjuryBriefs(), len(tx.PendingApprovals())
		b.Waiting += len(keep(tx.PendingProposals(), func(p Proposal) bool { return p.Approval == "" }))
		if checkIn, found := CheckIns.Get(tx, st.Today.String()); found {
			b.CheckIn = &checkIn
		}
	})
	b.Lines = b.sentences()
	return b, err
}

func (b Brief) sentences() []string {
	lines := []string{"Yesterday: " + b.Yesterday.inWords(), "Today: " + b.Today.inWords()}
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	lines = append(lines, strings.Join(append([]string{map[analysis.Advice]string{
		analysis.GoHard: "Nothing in your measurements speaks against a hard day.", analysis.GoModerate: "Keep it moderate.",
		analysis.GoEasy: "Go easy, or rest.", analysis.NoAdvice: "There are too few measurements to judge your readiness.",
	}[b.Readiness.Advice]}, b.Readiness.Warnings...), " "))
	if b.Sleep.Cap != CapNone && b.Sleep.Cap != CapUnknown {
		add("Recent sleep (%.1f hours a night) caps intensity at %s.", *b.Sleep.RecentHours, strings.ReplaceAll(string(b.Sleep.Cap), "_", " "))
	}
	for _, i := range b.Injuries {
		add("Your %s injury (%s) still has its restrictions.", i.Severity, i.Location)
	}
	if len(b.Races) > 0 {
		switch race := b.Races[0]; {
		case race.DaysUntil <= 0:
			add("%s is today.", race.Name)
		case race.DaysUntil == 1:
			add("%s is tomorrow.", race.Name)
		default:
			add("%s is in %d days.", race.Name, race.DaysUntil)
		}
	}
	if b.Waiting > 0 {
		add("Waiting for your decision: %d.", b.Waiting)
	}
	return lines
}

func (r DayReview) inWords() string {
	var parts []string
	spaced := strings.NewReplacer("_", " ")
	for _, s := range r.Sessions {
		outcome := map[VerdictStatus]string{
			VerdictCompleted: "done", VerdictPartial: "done in part", VerdictSubstituted: "replaced", VerdictMissed: "missed", VerdictPending: "to do",
			VerdictClaimed: "reported but not recorded", VerdictUnverified: "no data yet", VerdictWithdrawn: "withdrawn for an injury",
		}[s.Status]
		parts = append(parts, fmt.Sprintf("%s, %.0f minutes, %s", spaced.Replace(s.Type), s.PlannedMins, outcome))
	}
	switch {
	case r.Status == VerdictNoPlan:
		parts = append(parts, "nothing planned")
	case len(parts) == 0:
		parts = append(parts, "a rest day")
	}
	for _, done := range r.Unplanned {
		parts = append(parts, fmt.Sprintf("%.0f minutes of %s recorded", done.Mins, spaced.Replace(string(done.Sport))))
	}
	return strings.Join(parts, "; ") + "."
}
