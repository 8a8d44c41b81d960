package coach

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout"
	"github.com/musette/musette/internal/workout/shape"
)

// Program is the outline of some weeks, in one sport or several. A stored one
// always has Sports in its weeks, and an anchor for each of those.
type Program struct {
	// ID is given on saving.
	ID          string        `json:"id,omitempty"`
	Name        string        `json:"name" max:"80"`
	Sport       string        `json:"sport,omitempty" max:"40" doc:"Of a program in one sport."`
	Start       fitness.Date  `json:"start_date"`
	Weeks       []ProgramWeek `json:"weeks" items:"52"`
	Anchors     []Anchor      `json:"capacity_anchor" items:"4" doc:"One for each sport: sport and demonstrated_longest_session_mins."`
	GoalEvent   string        `json:"goal_event,omitempty" max:"80"`
	Checkpoints []string      `json:"review_checkpoints,omitempty" items:"12"`
	Rationale   string        `json:"rationale,omitempty" max:"1000"`
}

// ProgramWeek is one week. The figures beside Sports are for a program in one sport.
type ProgramWeek struct {
	Week  int    `json:"week,omitempty" range:"1,52"`
	Focus string `json:"focus" max:"120"`
	SportWeek
	Sports map[fitness.Sport]SportWeek `json:"sports,omitempty" items:"4"`
}

// SportWeek is a sport's share of a week.
type SportWeek struct {
	LongMins float64 `json:"long_session_mins,omitempty" range:"0,1440"`
	Hours    float64 `json:"volume_target_hrs,omitempty" range:"0,50"`
}

// Anchor is the longest session that a sport's weeks build on.
type Anchor struct {
	Sport            fitness.Sport `json:"sport" max:"40"`
	LongestMins      float64       `json:"demonstrated_longest_session_mins" range:"0,1440"`
	Source           string        `json:"source,omitempty"`
	RationaleIfBelow string        `json:"rationale_if_below,omitempty" max:"500"`
}

const programs Table[Program] = "program"

// Key makes it a Record. Programs are listed in the order of saving.
func (p Program) Key() (string, fitness.Date) { return p.ID, 0 }

// End is its last day.
func (p Program) End() fitness.Date { return p.Start + fitness.Date(7*len(p.Weeks)) - 1 }

// WeekOn gives the week that a day is in, or nil.
func (p Program) WeekOn(day fitness.Date) *ProgramWeek {
	if day < p.Start || day > p.End() {
		return nil
	}
	return &p.Weeks[(day-p.Start)/7]
}

func (w ProgramWeek) easing() bool {
	return slices.ContainsFunc(strings.Split(fitness.Slug(w.Focus), "_"), func(word string) bool {
		return slices.Contains([]string{"taper", "tapering", "recovery", "deload"}, word)
	}) || strings.Contains(fitness.Slug(w.Focus), "race_week")
}

// Programs lists every program that was saved, the oldest first.
func (tx *Tx) Programs() []Program {
	all := programs.All(tx)
	slices.SortStableFunc(all, func(a, b Program) int { return cmp.Compare(a.ID[:len("g_20060102")], b.ID[:len("g_20060102")]) })
	return all
}

// Program gives the one saved last, which may be over.
func (tx *Tx) Program() (Program, bool) {
	if all := tx.Programs(); len(all) > 0 {
		return all[len(all)-1], true
	}
	return Program{}, false
}

func (tx *Tx) saveProgram(p Program) {
	p.ID = tx.NewID("g")
	programs.Put(tx, p)
}

// SaveProgram takes the JSON of a Program through the gates. With an Approval, nothing was saved.
func (s *Service) SaveProgram(ctx context.Context, who Actor, program []byte, override Override) (Outcome, error) {
	evidence, err := s.Evidence(ctx, who)
	if err != nil {
		return Outcome{}, err
	}
	return update(ctx, s, who, func(tx *Tx) (Outcome, error) { return tx.setProgram(program, override, evidence) })
}

func (tx *Tx) setProgram(raw []byte, override Override, evidence Evidence) (out Outcome, err error) {
	if err := cmp.Or(tx.Ready(), override.check()); err != nil {
		return out, err
	}
	p, err := readProgram(raw)
	switch {
	case err != nil:
		return out, err
	case p.Start > tx.Today+90 || p.End() < tx.Today:
		return out, fitness.Errorf(ProgramDates, "A program starts within 90 days of today, %s, and is not over. This one runs from %s to %s.", tx.Today, p.Start, p.End())
	}
	blocks := p.conflicts(tx)
	if len(blocks) > 0 && !override.Asked {
		return out, refusal(blocks, overrideAdvice)
	}
	for _, anchor := range p.Anchors {
		warnings, err := p.checkAnchor(anchor, evidence, tx.Safety())
		if out.Warnings = append(out.Warnings, warnings...); err != nil {
			return out, err
		}
	}
	current, _ := tx.Program()
	switch current.ID = ""; {
	case Fingerprint(current) == Fingerprint(p):
	case len(blocks) == 0:
		tx.saveProgram(p)
	default:
		var lines []string
		for _, block := range blocks {
			lines = append(lines, block.Message)
		}
		lines = append(lines, fmt.Sprintf("The program %q, from %s to %s, will be saved. Each planned session is still checked by itself.", p.Name, p.Start, p.End()))
		out.Approval, err = tx.ask(Change{Program: &p}, override.Plea, "Allow a program that goes against an injury", lines)
	}
	return out, err
}

func capacitySport(name fitness.Sport) (fitness.Sport, error) {
	if kind := workout.KindOf(string(name)); kind.Known && slices.Contains(workout.CapacitySports(), kind.Sport) {
		return kind.Sport, nil
	}
	return "", fitness.Errorf(ProgramSport, "%q is not one of %v. For several sports, give each week \"sports\": "+
		`{"running": {"long_session_mins", "volume_target_hrs"}, ...}, and an anchor for each.`, name, workout.CapacitySports())
}

// readProgram decodes a program, and files each week's figures under their sport.
func readProgram(raw []byte) (p Program, err error) {
	if err := shape.Decode(raw, "program", &p); err != nil {
		return p, recode(err, ValidationError)
	}
	if p.ID = ""; len(p.Weeks) == 0 {
		return p, fitness.Errorf(ValidationError, "program.weeks takes 1 to 52 weeks.")
	}
	var sports, anchored []fitness.Sport
	for i := range p.Weeks {
		week, filed := &p.Weeks[i], map[fitness.Sport]SportWeek{}
		if week.Week != 0 && week.Week != i+1 {
			return p, fitness.Errorf(ValidationError, "program.weeks[%d].week must be %d: weeks count from 1, in order.", i, i+1)
		}
		if week.Week = i + 1; len(week.Sports) == 0 {
			week.Sports = map[fitness.Sport]SportWeek{fitness.Sport(p.Sport): week.SportWeek}
		}
		week.SportWeek = SportWeek{}
		for _, name := range slices.Sorted(maps.Keys(week.Sports)) {
			sport, err := capacitySport(name)
			if err != nil {
				return p, err
			}
			filed[sport], sports = week.Sports[name], append(sports, sport)
			week.LongMins, week.Hours = max(week.LongMins, filed[sport].LongMins), fitness.Round(week.Hours+filed[sport].Hours, 2)
		}
		week.Sports = filed
	}
	for i := range p.Anchors {
		if p.Anchors[i].Sport, err = capacitySport(p.Anchors[i].Sport); err != nil {
			return p, err
		}
		anchored = append(anchored, p.Anchors[i].Sport)
	}
	slices.Sort(sports)
	if sports = slices.Compact(sports); !slices.Equal(sports, slices.Sorted(slices.Values(anchored))) {
		return p, fitness.Errorf(AnchorGate, "The weeks have %v, and capacity_anchor has %v. Give one anchor for each sport, from the snapshot's capacity.", sports, anchored)
	}
	return p, nil
}

// conflicts has the first week to come in which each restriction is broken.
func (p Program) conflicts(tx *Tx) (found []Finding) {
	for _, injury := range tx.ActiveInjuries() {
		var seen []string
		for i, week := range p.Weeks {
			monday := p.Start + fitness.Date(7*i)
			for _, sport := range slices.Sorted(maps.Keys(week.Sports)) {
				hits := injury.Rules().Check(workout.Session{Type: string(sport), Intensity: workout.Easy, Description: week.Focus})
				for _, hit := range hits {
					if monday+6 >= tx.Today && !has(seen, hit.What) {
						seen, found = append(seen, hit.What), append(found, injury.findings(&monday, []workout.Hit{hit})...)
					}
				}
			}
		}
	}
	return found
}

// checkAnchor holds a sport's weeks from today on against what the athlete has done.
func (p Program) checkAnchor(a Anchor, evidence Evidence, limits Safety) (warnings []Finding, err error) {
	shown := evidence.Capacity[a.Sport].DemonstratedMins()
	switch {
	case shown == 0:
		warnings = append(warnings, finding("no_demonstrated_history", nil, "%s: nothing was recorded in 90 days, so the anchor is taken on trust.", a.Sport))
		shown = a.LongestMins
	case shown >= leastAnchorMins && math.Abs(a.LongestMins-shown) > 0.25*shown:
		return nil, fitness.Errorf(AnchorMismatch, "The anchor says %.0f minutes of %s, but the longest recent session was %.0f. Build on that.", a.LongestMins, a.Sport, shown)
	}
	var peak SportWeek
	for _, week := range p.Weeks[max(0, evidence.Today-p.Start)/7:] {
		now, grown := week.Sports[a.Sport], 1+float64(limits.MaxIncreasePct)/100
		switch first := peak.LongMins == 0 && now.LongMins > 0 && shown >= leastAnchorMins; {
		case first && now.LongMins < regressionShare*shown && a.RationaleIfBelow == "" && !week.easing():
			return nil, fitness.Errorf(AnchorGate, "Week %d's long %s session is %.0f minutes, and the athlete already does %.0f. Start nearer to that, or say why in rationale_if_below.",
				week.Week, a.Sport, now.LongMins, shown)
		case first && now.LongMins > shown*float64(limits.SpikePct)/100:
			warnings = append(warnings, finding("aggressive_start", nil, "%s: week %d has %.0f minutes, and the longest of late was %.0f.", a.Sport, week.Week, now.LongMins, shown))
		// Against the highest week so far, since the one after a recovery week always jumps.
		case peak.LongMins > 0 && now.LongMins > grown*peak.LongMins, peak.Hours > 0 && now.Hours > grown*peak.Hours:
			warnings = append(warnings, finding("progression_rate", nil, "%s: week %d is more than %d%% above any before it.", a.Sport, week.Week, limits.MaxIncreasePct))
		}
		peak = SportWeek{max(peak.LongMins, now.LongMins), max(peak.Hours, now.Hours)}
	}
	return warnings, nil
}
