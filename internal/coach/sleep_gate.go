package coach

import (
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
)

// SleepGate is what the last nights allow.
type SleepGate struct {
	// Week is adequate, quality_issue, borderline, deficit, severe_deficit or unknown, by 7 nights.
	Week string `json:"status"`
	// Recent is ready, cautious, not_ready or unknown, by 3 nights.
	Recent string   `json:"acute_status"`
	Cap    SleepCap `json:"intensity_cap"`
	// Volume is the share of the planned time to keep.
	Volume      float64  `json:"volume_factor"`
	WeekHours   *float64 `json:"avg_7d_hours"`
	RecentHours *float64 `json:"avg_3d_hours"`
	Nights      int      `json:"nights"`
}

// SleepCap is the most intensity that sleep allows.
type SleepCap string

// The caps. Without a night in the last three days it is CapUnknown, which stops nothing.
const (
	CapNone     SleepCap = "none"
	CapModerate SleepCap = "moderate"
	CapLow      SleepCap = "low"
	CapRecovery SleepCap = "recovery_only"
	CapUnknown  SleepCap = "unknown"
)

const (
	sleepNeedHours = 7.5
	// leastWeekNights keeps one bad night from standing for a week.
	leastWeekNights = 3
)

// meanSleep has means over the nights that have each figure.
type meanSleep struct {
	nights                  int
	hours, score, deepShare *float64
}

func meanSince(nights []history.SleepPeriod, from fitness.Date) meanSleep {
	var hours, scores, deep []float64
	for _, n := range nights {
		if n.Start < from || n.Nights == 0 || n.AsleepS == nil || *n.AsleepS == 0 {
			continue
		}
		if hours = append(hours, *n.AsleepS/3600); n.Score != nil {
			scores = append(scores, *n.Score)
		}
		if n.DeepS != nil {
			deep = append(deep, *n.DeepS / *n.AsleepS)
		}
	}
	mean := func(values []float64) *float64 {
		if len(values) == 0 {
			return nil
		}
		sum := 0.0
		for _, value := range values {
			sum += value
		}
		return new(fitness.Round(sum/float64(len(values)), 2))
	}
	return meanSleep{len(hours), mean(hours), mean(scores), mean(deep)}
}

// good holds nothing against a device that has no score or stages.
func (m meanSleep) good(leastScore float64) bool {
	return (m.score == nil || *m.score >= leastScore) && (m.deepShare == nil || *m.deepShare >= 0.15)
}

func (m meanSleep) overWeek() string {
	if m.nights < leastWeekNights {
		return "unknown"
	}
	short := *m.hours < 6.5 || m.score != nil && *m.score < 50
	switch hours, good := *m.hours, m.good(70); {
	case hours < 6, short && !good:
		return "severe_deficit"
	case hours < sleepNeedHours-0.5, hours < sleepNeedHours && !good:
		return "deficit"
	case hours < sleepNeedHours:
		return "borderline"
	case !good:
		return "quality_issue"
	}
	return "adequate"
}

// JudgeSleep takes the history's nights of the last 7 days, one a day.
func JudgeSleep(nights []history.SleepPeriod, today fitness.Date) SleepGate {
	week, recent := meanSince(nights, today-6), meanSince(nights, today-2)
	g := SleepGate{Week: week.overWeek(), Recent: "unknown", Cap: CapUnknown, Volume: 1, WeekHours: week.hours, RecentHours: recent.hours, Nights: week.nights}
	if recent.hours == nil {
		return g
	}
	last := nights[len(nights)-1]
	napped := last.Start == today && last.NapS != nil && *last.NapS >= 15*60
	switch hours, good := *recent.hours, recent.good(75); {
	case good && (hours >= 6.5 || napped):
		if g.Recent, g.Cap = "ready", CapNone; g.Week == "deficit" {
			g.Volume = 0.9
		}
	case hours < 6 && !napped && (!good || hours <= *week.hours+0.3):
		g.Recent, g.Cap, g.Volume = "not_ready", CapLow, 0.7
	default:
		g.Recent, g.Cap, g.Volume = "cautious", CapModerate, 0.85
	}
	if g.Week == "severe_deficit" {
		g.Cap, g.Volume = CapRecovery, 0.5
	}
	return g
}
