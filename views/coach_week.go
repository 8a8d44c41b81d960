package views

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
)

// PlanWeek is a week's plan against its record.
type PlanWeek struct {
	// Days are Monday to Sunday. Last is the latest Monday that can be shown.
	Days []coach.ReviewedDay
	Last fitness.Date
	// Files are the week's, and AtGarmin has the workouts of every week.
	Files    []coach.WorkoutFile
	AtGarmin []coach.Pushed
	// Brief and Program may be nil.
	Brief   *coach.Brief
	Program *coach.Program
}

func weekURL(day fitness.Date) string { return "/coach?week=" + fitness.Weekly.Start(day).String() }

func (w PlanWeek) monday() fitness.Date { return w.Days[0].Day }

func (w PlanWeek) has(day fitness.Date) bool { return fitness.Weekly.Start(day) == w.monday() }

func (w PlanWeek) planned() bool {
	return slices.ContainsFunc(w.Days, func(d coach.ReviewedDay) bool { return len(d.Sessions) > 0 || d.Notes != "" })
}

// rationales has each once, since a plan gives its own to every day.
func (w PlanWeek) rationales() string {
	var all []string
	for _, d := range w.Days {
		if d.Rationale != "" && !slices.Contains(all, d.Rationale) {
			all = append(all, d.Rationale)
		}
	}
	return strings.Join(all, "\n")
}

// dayTotals are seconds and load. What an injury rules out is not counted as planned.
type dayTotals struct{ plannedS, plannedLoad, doneS, doneLoad float64 }

func totalsOfDays(days ...coach.ReviewedDay) (t dayTotals) {
	for _, d := range days {
		for _, s := range d.Sessions {
			if review := reviewOf(d, s); len(s.Conflicts) == 0 && review.Status != coach.VerdictWithdrawn {
				t.plannedS, t.plannedLoad = t.plannedS+s.Workout.Seconds, t.plannedLoad+s.Workout.Load
			}
		}
		for _, done := range d.Actual {
			t.doneS, t.doneLoad = t.doneS+60*done.Mins, t.doneLoad+orZero(done.Load)
		}
	}
	return t
}

func (w PlanWeek) readings(today fitness.Date) []reading {
	t, begun, sunday := totalsOfDays(w.Days...), w.monday() <= today, w.Days[6]
	readings := []reading{
		{Label: "Time planned", Number: either(w.planned(), minutesText(t.plannedS), "")},
		{Label: "Time done", Number: either(begun, minutesText(t.doneS), "")},
		{Label: "Load planned", Number: either(w.planned(), decimal(t.plannedLoad, 0), "")},
		{Label: "Load done", Number: either(begun, decimal(t.doneLoad, 0), "")},
	}
	if f := sunday.Form; f != nil {
		readings = append(readings, reading{"Form on Sunday", decimal(f.TSB, 0), either(sunday.Day >= today, "projected", "")})
	}
	return readings
}

func (w PlanWeek) dayTicks() (ticks []axisTick) {
	for i, d := range w.Days {
		ticks = append(ticks, axisTick{At: percentage(slotCentre(i, len(w.Days))), Label: d.Day.Time().Format("Mon")})
	}
	return ticks
}

// loadPlot has two bars for each day.
func (w PlanWeek) loadPlot() plot {
	week, loads := totalsOfDays(w.Days...), []float64{0}
	for _, d := range w.Days {
		t := totalsOfDays(d)
		loads = append(loads, t.plannedLoad, t.doneLoad)
	}
	axis, _ := valueAxisOf(loads, storedUnit("", 0))
	var bars [2]string
	for i, load := range loads[1:] {
		if left := slotCentre(i/2, len(w.Days)) - 0.05*float64(1-i%2); load > 0 {
			bars[i%2] += plotBox(left, left+0.05, axis.fromTop(load), 1)
		}
	}
	return plot{
		Name: "week-load", Label: "Load", Summary: fmt.Sprintf("%s planned, %s done.", decimal(week.plannedLoad, 0), decimal(week.doneLoad, 0)),
		X: w.dayTicks(), Y: axis.ticks(), Layers: []plotLayer{{"planned", "Planned", bars[0]}, {"done", "Done", bars[1]}},
	}
}

// formPlot is dashed from today on, where it is projected. It needs a form on Sunday.
func (w PlanWeek) formPlot(today fitness.Date) plot {
	forms := make([]float64, len(w.Days))
	var past, ahead []plotPoint
	for i, d := range w.Days {
		if forms[i] = math.NaN(); d.Form == nil {
			continue
		}
		forms[i] = d.Form.TSB
		if d.Day < today {
			past = append(past, plotPoint{slotCentre(i, len(forms)), forms[i], len(past) > 0})
		}
		if d.Day >= today-1 {
			ahead = append(ahead, plotPoint{slotCentre(i, len(forms)), forms[i], len(ahead) > 0})
		}
	}
	axis, _ := valueAxisOf(append(forms, 0), storedUnit("", 0))
	projected, summary := lineLayers(ahead, axis), "Fitness less fatigue."
	if projected[0].Class += " projected"; w.Days[6].Day >= today {
		summary += " Dashed: if you follow the plan."
	}
	if !w.Days[6].Form.Settled {
		summary += " It reads too low until there are six weeks of history."
	}
	return plot{Name: "week-form", Label: "Form", Summary: summary, X: w.dayTicks(), Y: axis.ticks(), Layers: append(lineLayers(past, axis), projected...)}
}

// reviewOf is empty for rest.
func reviewOf(d coach.ReviewedDay, s coach.Cleared) coach.SessionReview {
	if i := slices.IndexFunc(d.Review.Sessions, func(r coach.SessionReview) bool { return r.Index == s.Index }); i >= 0 {
		return d.Review.Sessions[i]
	}
	return coach.SessionReview{}
}

// verdictBadge has no label for what is still to do.
func verdictBadge(status coach.VerdictStatus) (tone, string) {
	switch status {
	case coach.VerdictCompleted:
		return good, "Done"
	case coach.VerdictPartial:
		return warn, "Done in part"
	case coach.VerdictSubstituted:
		return warn, "Replaced"
	case coach.VerdictMissed:
		return bad, "Missed"
	case coach.VerdictClaimed:
		return plain, "Reported, not recorded"
	case coach.VerdictUnverified:
		return plain, "Unverified: no data yet"
	case coach.VerdictWithdrawn:
		return bad, "Ruled out"
	}
	return plain, ""
}

func doneText(d coach.Done) string {
	return joined(d.Sport.Label(), minutesText(60*d.Mins), prefixed("load ", storedUnit("", 0).number(d.Load)))
}

func (w PlanWeek) filesOf(s coach.Cleared) []coach.WorkoutFile {
	return slices.DeleteFunc(slices.Clone(w.Files), func(f coach.WorkoutFile) bool { return f.Day != s.Day || f.Index != s.Index })
}

// onGarmin reports whether Garmin has every part of this very session.
func (w PlanWeek) onGarmin(s coach.Cleared) bool {
	parts := slices.DeleteFunc(slices.Clone(w.AtGarmin), func(p coach.Pushed) bool {
		return p.Day != s.Day || p.Leaving != "" || coach.Fingerprint(p.Session) != coach.Fingerprint(s.Session)
	})
	return len(parts) > 0 && !slices.ContainsFunc(parts, coach.Pushed.Pending)
}

// garminRows are the week's workouts, and those of any week that Garmin does not yet have as it should.
func (w PlanWeek) garminRows() []coach.Pushed {
	return slices.DeleteFunc(slices.Clone(w.AtGarmin), func(p coach.Pushed) bool { return !w.has(p.Day) && !p.Pending() })
}

// outdated reports whether the plan has changed since a workout of this week was pushed.
func (w PlanWeek) outdated(p coach.Pushed) bool {
	return w.has(p.Day) && !slices.ContainsFunc(w.Days[p.Day-w.monday()].Sessions, func(s coach.Cleared) bool {
		return coach.Fingerprint(s.Session) == coach.Fingerprint(p.Session)
	})
}

func (w PlanWeek) garminBadge(p coach.Pushed) (tone, string) {
	switch {
	case p.Leaving != "":
		return either(p.Leaving == coach.LeavingForbidden, bad, warn), "Still to be withdrawn"
	case p.Refused:
		return bad, "Refused by Garmin"
	case p.Pending():
		return warn, "Still to be sent"
	case w.outdated(p):
		return warn, "On Garmin, but the plan has changed"
	}
	return good, "On Garmin"
}

func leavingReason(why coach.Leaving) string {
	return either(why == coach.LeavingAsked, "you asked", string(why))
}

// withoutDay drops the date that starts a finding, for a place that shows the day already.
func withoutDay(f coach.Finding) string {
	if f.Day == nil {
		return f.Message
	}
	return strings.TrimPrefix(f.Message, f.Day.String()+": ")
}
