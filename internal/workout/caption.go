package workout

import (
	"fmt"
	"math"
	"strings"

	"github.com/musette/musette/internal/fitness"
)

// Caption is what a device shows beside a step: its exercise, which the device
// may know only by its category, and its notes.
func (n Node) Caption() string {
	if n.Exercise == nil {
		return n.Notes
	}
	name := n.Exercise.Name
	if n.Exercise.EachSide {
		name += ", each side"
	}
	return strings.TrimSuffix(name+". "+n.Notes, ". ")
}

// Outline words each of its own steps on a line, in metric units. Those of a repeat are indented.
func (w Workout) Outline() []string { return outline(w.Steps, w.Sport, "") }

func outline(nodes []Node, sport fitness.Sport, indent string) (lines []string) {
	for _, n := range nodes {
		line := indent + string(n.Phase) + " " + n.extent()
		if n.Stroke != "" {
			line += " " + n.Stroke
		}
		if n.Target != nil {
			line += " at " + n.Target.words(sport)
		}
		if n.Exercise != nil && n.Exercise.WeightKg != nil {
			line += fmt.Sprintf(" with %g kg", *n.Exercise.WeightKg)
		}
		if caption := n.Caption(); caption != "" {
			line += ": " + caption
		}
		lines = append(append(lines, line), outline(n.Steps, sport, indent+"  ")...)
	}
	return lines
}

func (n Node) extent() string {
	switch {
	case n.Phase == PhaseRepeat:
		return fmt.Sprintf("%d times", n.Iterations)
	case n.End == EndTime && n.Value < 60:
		return fmt.Sprintf("%g s", n.Value)
	case n.End == EndTime:
		return strings.TrimSuffix(minutesAndSeconds(n.Value), ":00") + " min"
	case n.End == EndDistance:
		return fmt.Sprintf("%g m", n.Value)
	case n.End == EndReps:
		return fmt.Sprintf("%g reps", n.Value)
	}
	return "until the lap button"
}

func minutesAndSeconds(seconds float64) string {
	whole := int(math.Round(seconds))
	return fmt.Sprintf("%d:%02d", whole/60, whole%60)
}

func (t Target) words(sport fitness.Sport) string {
	switch {
	case t.Channel != fitness.Speed:
		return fmt.Sprintf("%.0f-%.0f %s", t.Low, t.High, map[fitness.Channel]string{fitness.HeartRate: "bpm", fitness.Power: "W", fitness.Cadence: "a minute"}[t.Channel])
	case sport == fitness.Swimming:
		return minutesAndSeconds(100/t.High) + "-" + minutesAndSeconds(100/t.Low) + " per 100 m"
	case Kind{Sport: sport}.onFoot():
		return minutesAndSeconds(1000/t.High) + "-" + minutesAndSeconds(1000/t.Low) + " per km"
	}
	return fmt.Sprintf("%.1f-%.1f km/h", t.Low*3.6, t.High*3.6)
}
