package views

import (
	"context"
	"math"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/workout"
)

// minutesText writes a planned time: "45 min" or "1 h 30 min".
func minutesText(seconds float64) string {
	mins := int(math.Round(seconds / 60))
	if mins < 60 {
		return grouped(mins) + " min"
	}
	return grouped(mins/60) + " h" + either(mins%60 == 0, "", " "+grouped(mins%60)+" min")
}

func sessionFigures(w workout.Workout) string {
	if w.Rest {
		return ""
	}
	return joined(either(len(w.Legs) > 0, "Multisport", w.Sport.Label()),
		either(w.Seconds > 0, minutesText(w.Seconds), ""), either(w.Load > 0, "load "+decimal(w.Load, 0), ""))
}

// stepText words a step that is no repeat, without its caption.
func stepText(ctx context.Context, w workout.Workout, n workout.Node) string {
	m := measuresOf(ctx, w.Sport)
	text := "until you press lap"
	switch n.End {
	case workout.EndTime:
		text = either(n.Value < 60, decimal(n.Value, 0)+" s", either(math.Mod(n.Value, 60) == 0, minutesText(n.Value), stopwatch(n.Value)))
	case workout.EndDistance:
		text = stepDistance(m, n.Value).text(&n.Value)
	case workout.EndReps:
		text = counted(int(n.Value), "rep", "reps")
	}
	if text = strings.TrimSpace(text + " " + n.Stroke); n.Target != nil {
		text += " at " + targetText(m, *n.Target)
	}
	if n.Exercise != nil {
		text += prefixed(" with ", m.weight().text(n.Exercise.WeightKg))
	}
	return text
}

// stepDistance keeps the lengths of a pool or a track in their own unit: nobody runs laps of 0.25 miles.
func stepDistance(m measures, metres float64) unit {
	switch {
	case m.sport == fitness.Swimming:
		return m.pool(&metres)
	case metres < 1000:
		return storedUnit("m", 0)
	}
	return m.distance()
}

func targetText(m measures, t workout.Target) string {
	_, u := m.channel(t.Channel)
	if t.Channel == fitness.Cadence {
		// A plan's cadence is as the watch shows it, and not that of one leg.
		u.per = 1
	}
	if u.pace {
		t.Low, t.High = t.High, t.Low
	}
	return u.number(&t.Low) + "–" + u.text(&t.High)
}

func stepName(n workout.Node) string {
	if n.Exercise != nil {
		return n.Exercise.Name + either(n.Exercise.EachSide, ", each side", "")
	}
	return map[workout.Phase]string{
		workout.PhaseWarmup: "Warm up", workout.PhaseInterval: "Work", workout.PhaseRecovery: "Recover", workout.PhaseCooldown: "Cool down", workout.PhaseRest: "Rest",
	}[n.Phase]
}
