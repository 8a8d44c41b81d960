package coach_test

import (
	"fmt"
	"testing"

	"github.com/musette/musette/internal/coach"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
)

func TestJudgeSleep(t *testing.T) {
	const today = fitness.Date(20000)
	for _, c := range []struct {
		// hours are of the nights up to today, with 0 for a missing one.
		hours       []float64
		score, napS *float64
		want        string
	}{
		{nil, nil, nil, "unknown unknown unknown 1"},
		{[]float64{5, 5, 5, 0, 0, 0}, nil, nil, "severe_deficit unknown unknown 1"},
		{[]float64{8, 8, 8}, nil, nil, "adequate ready none 1"},
		{[]float64{8, 8, 8}, new(60.0), nil, "quality_issue cautious moderate 0.85"},
		{[]float64{7.2, 7.2, 7.2}, new(80.0), nil, "borderline ready none 1"},
		{[]float64{6.8, 6.8, 6.8}, new(80.0), nil, "deficit ready none 0.9"},
		{[]float64{6.2, 6.2, 6.2}, new(80.0), nil, "deficit cautious moderate 0.85"},
		{[]float64{6.2, 6.2, 6.2}, new(60.0), nil, "severe_deficit cautious recovery_only 0.5"},
		{[]float64{5}, nil, nil, "unknown not_ready low 0.7"},
		{[]float64{5}, nil, new(1200.0), "unknown ready none 1"},
	} {
		var nights []history.SleepPeriod
		for i, hours := range c.hours {
			if hours > 0 {
				nights = append(nights, history.SleepPeriod{Start: today - fitness.Date(len(c.hours)-1-i), Nights: 1, AsleepS: new(hours * 3600), Score: c.score, NapS: c.napS})
			}
		}
		g := coach.JudgeSleep(nights, today)
		if got := fmt.Sprint(g.Week, " ", g.Recent, " ", g.Cap, " ", g.Volume); got != c.want {
			t.Errorf("%v: got %s, want %s", c.hours, got, c.want)
		}
	}
}
