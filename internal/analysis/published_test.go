package analysis

import (
	"slices"
	"testing"

	"github.com/musette/musette/internal/fitness"
)

func TestPublishedCriticalPower(t *testing.T) {
	var work []fitness.Best
	for _, effort := range [][2]float64{{446, 100}, {385, 172}, {324, 434}, {290, 857}, {280, 1361}} {
		work = append(work, fitness.Best{Over: effort[1], Value: effort[0] * effort[1]})
	}
	fit, _ := FitCritical(work)
	near(t, "CP", &fit.Rate, 265.47, 0.01)
	near(t, "W′", &fit.Reserve, 20961, 1)
}

func TestPublishedSessionRPEAndMonotony(t *testing.T) {
	for _, row := range [][3]float64{{2, 25, 50}, {7, 120, 840}, {7, 40, 280}, {3, 60, 180}} {
		near(t, "session RPE", new(SessionRPE(row[0], row[1])), row[2], 0)
	}
	// Foster's 1.26 is that of his nine sessions. His seven days give 1.21.
	near(t, "monotony of sessions", new(Monotony([]float64{940, 50, 840, 280, 180, 390, 50, 390, 280})), 1.26, 0.005)
	week := Forms([]float64{940, 50, 1120, 180, 390, 50, 670}, 0, 0)[6]
	near(t, "load", &week.WeekLoad, 3400, 0)
	near(t, "monotony", week.Monotony, 1.21, 0.005)
	near(t, "strain", week.Strain, 3400*1.21, 17)
}

func TestPublishedTRIMP(t *testing.T) {
	near(t, "30 minutes at 130", new(TRIMP(30, 130, 40, 200)), 31.80, 0.005)
	near(t, "a minute at the maximum", new(TRIMP(1, 200, 40, 200)), 4.37, 0.005)
}

func TestPublishedStressScores(t *testing.T) {
	// The published figures ignore the 30 seconds of smoothing.
	ride := scored(workout(fitness.Cycling, 7200, 1, channels{fitness.Power: steps(3600, 250, 3600, 125)}))
	near(t, "intensity", ride.Intensity, 0.8537, 0.001)
	near(t, "load", ride.Load, 145.8, 0.3)
	near(t, "an hour at FTP", scored(workout(fitness.Cycling, 3600, 1, channels{fitness.Power: steady(250)})).Load, 100, 0)
	near(t, "an hour at half", scored(workout(fitness.Cycling, 3600, 1, channels{fitness.Power: steady(125)})).Load, 25, 0)

	easy := scored(run(3600, steady(1000.0/285), nil))
	near(t, "intensity at 4:45/km", easy.Intensity, 0.895, 0.0005)
	near(t, "load at 4:45/km", easy.Load, 80, 0.1)
}

func TestPublishedFitnessWeightsAndRatio(t *testing.T) {
	day := Forms([]float64{1}, 0, 0)[0]
	near(t, "the weight of fitness", &day.CTL, 0.02353, 0.000005)
	near(t, "the weight of fatigue", &day.ATL, 0.13312, 0.000005)
	// The coupled ratio cannot pass 4, which a week after three of rest reaches.
	forms := Forms(append(make([]float64, 21), slices.Repeat([]float64{80}, 7)...), 0, 0)
	near(t, "ratio", forms[27].ACWR, 4, 0)
	if forms[26].ACWR != nil || forms[27].Ramp() != RampHigh || forms[27].State() != "not_enough" || *forms[27].Monotony != 10 {
		t.Errorf("got %+v after %+v", forms[27], forms[26])
	}
}

// Minetti's costs are 3.6 J/kg/m on the flat, and by his polynomial 5.97 at 10%.
func TestPublishedCostOfASlope(t *testing.T) {
	near(t, "flat", new(GradeFactor(0)), 1, 0)
	near(t, "10% up", new(GradeFactor(0.1)), 5.968/3.6, 0.001)
	near(t, "20% down", new(GradeFactor(-0.2)), 0.85, 0)
}
