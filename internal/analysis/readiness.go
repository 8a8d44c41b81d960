package analysis

import (
	"fmt"
	"math"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

const (
	// BaselineDays before the last week give the normal.
	BaselineDays = 60
	// LeastBaseline of them must have a value.
	LeastBaseline = 14
	leastWeekDays = 3
	// A day is unusual beyond daySDs, and a week's mean beyond weekSDs.
	daySDs, weekSDs = 1.5, 0.5
	shortNightMin   = 6 * 60
)

// Level places a value against the athlete's normal.
type Level string

// The levels.
const (
	Low    Level = "low"
	Normal Level = "normal"
	High   Level = "high"
	// Missing is for no value, and NoBaseline for too few earlier ones.
	Missing    Level = "missing"
	NoBaseline Level = "not_enough"
)

// Compared is a value and the range that is normal for it.
type Compared struct {
	Value, Low, High *float64
	Level            Level
}

// Signal is a daily measure against the athlete's own past.
type Signal struct {
	// Day is the day's own value, never an earlier one, and Week the mean of the 7 days up to it.
	Day, Week Compared
	// Baseline is the normal value, from BaselineN days.
	Baseline  *float64
	BaselineN int
	// Last is the latest value up to the day, if there is any.
	Last *fitness.DayValue
}

// Scale says how a measure varies.
type Scale struct {
	// Log is for one that varies by a share of itself.
	Log bool
	// LeastSD keeps a very even past from making every change unusual.
	LeastSD float64
}

// HRVScale is that of RMSSD and SDNN.
func HRVScale() Scale { return Scale{Log: true, LeastSD: 0.05} }

// RestingHRScale is in beats a minute.
func RestingHRScale() Scale { return Scale{LeastSD: 2} }

// SleepScale is in minutes.
func SleepScale() Scale { return Scale{LeastSD: 20} }

// SignalOn compares a day, and its week, with the days before that week. The values are in order of day.
func SignalOn(values []fitness.DayValue, day fitness.Date, scale Scale) Signal {
	into, back := func(v float64) float64 { return v }, func(v float64) float64 { return v }
	if scale.Log {
		into, back = math.Log, math.Exp
	}
	var s Signal
	var today, week, past []float64
	for _, v := range values {
		age := day - v.Day
		if age < 0 || v.Value <= 0 {
			continue
		}
		switch s.Last = &v; {
		case age == 0:
			today, week = append(today, into(v.Value)), append(week, into(v.Value))
		case age < 7:
			week = append(week, into(v.Value))
		case age < 7+BaselineDays:
			past = append(past, into(v.Value))
		}
	}
	normal, sd := meanAndSD(past)
	if s.BaselineN = len(past); len(past) >= LeastBaseline {
		s.Baseline = new(back(normal))
	}
	compare := func(values []float64, least int, sds float64) Compared {
		c, margin := Compared{Level: Missing}, sds*max(sd, scale.LeastSD)
		if s.Baseline != nil {
			c.Low, c.High = new(back(normal-margin)), new(back(normal+margin))
		}
		if len(values) < least {
			return c
		}
		mean, _ := meanAndSD(values)
		switch c.Value = new(back(mean)); {
		case s.Baseline == nil:
			c.Level = NoBaseline
		case mean < normal-margin:
			c.Level = Low
		case mean > normal+margin:
			c.Level = High
		default:
			c.Level = Normal
		}
		return c
	}
	s.Day, s.Week = compare(today, 1, daySDs), compare(week, leastWeekDays, weekSDs)
	return s
}

// Advice is what the signals of a day add up to.
type Advice string

// The advice.
const (
	GoHard     Advice = "hard_is_fine"
	GoModerate Advice = "moderate"
	GoEasy     Advice = "easy_or_rest"
	NoAdvice   Advice = "not_enough"
)

// Injury is what readiness knows of one.
type Injury struct {
	Day      fitness.Date `json:"date"`
	Location string       `json:"location"`
	// Severity is "mild", "moderate" or "severe".
	Severity   string   `json:"severity"`
	Restricted []string `json:"restricted_activities"`
}

// Morning is what is known at the start of a day.
type Morning struct {
	HRV, RestingHR, Sleep Signal
	// Form is that at the end of the day before; nil without any activity.
	Form *Form
	// HardLately says that the day or the one before has a hard session.
	HardLately bool
	// Injuries are the unresolved ones.
	Injuries []Injury
}

// Advise counts the warnings: one calls for a moderate day and more for an easy
// one, as does a severe injury. No warning clears a hard day only if the body
// was measured that day.
func (m Morning) Advise() (advice Advice, warnings []string) {
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	switch s := m.HRV; {
	case s.Day.Level == Low:
		warn("HRV is %.0f ms, below the normal %.0f to %.0f.", *s.Day.Value, *s.Day.Low, *s.Day.High)
	case s.Week.Level == Low:
		warn("The week's HRV is %.0f ms, below the normal %.0f to %.0f.", *s.Week.Value, *s.Week.Low, *s.Week.High)
	}
	switch s := m.RestingHR; {
	case s.Day.Level == High:
		warn("Resting heart rate is %.0f bpm, above the normal %.0f to %.0f.", *s.Day.Value, *s.Day.Low, *s.Day.High)
	case s.Week.Level == High:
		warn("The week's resting heart rate is %.1f bpm, above the normal %.1f to %.1f.", *s.Week.Value, *s.Week.Low, *s.Week.High)
	}
	if night := m.Sleep.Day; night.Level == Low || night.Value != nil && *night.Value < shortNightMin {
		minutes := int(math.Round(*night.Value))
		warn("The night was short: %d h %02d min of sleep.", minutes/60, minutes%60)
	}
	switch f := m.Form; {
	case f == nil:
	case f.Settled && f.TSB <= veryTired:
		warn("Form is %.0f: fatigue is far above fitness.", f.TSB)
	case f.Ramp() == RampHigh:
		warn("The last week's load is %.2f times the usual.", *f.ACWR)
	}
	if m.HardLately {
		warn("There was a hard session on this day or the one before.")
	}
	if len(m.Injuries) > 0 {
		warn("An injury is not resolved, and its restrictions hold.")
	}
	judged := func(s Signal) bool { return s.Day.Level != Missing && s.Day.Level != NoBaseline }
	switch {
	case len(warnings) > 1, slices.ContainsFunc(m.Injuries, func(i Injury) bool { return i.Severity == "severe" }):
		return GoEasy, warnings
	case len(warnings) == 1:
		return GoModerate, warnings
	case judged(m.HRV) || judged(m.RestingHR) || judged(m.Sleep):
		return GoHard, nil
	}
	return NoAdvice, nil
}
