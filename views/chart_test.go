package views

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
)

func TestLinesBreakOnlyAtLongSilences(t *testing.T) {
	none := math.NaN()
	for name, c := range map[string]struct {
		series history.Series
		values []float64
		want   [][]int
	}{
		"another device's rows between": {history.Series{TS: []int64{0, 1, 2, 3}}, []float64{1, none, 1, 1}, [][]int{{0, 2, 3}}},
		"a sensor falls silent":         {history.Series{TS: []int64{0, 1, 2, 40, 41}}, []float64{1, 1, none, 1, 1}, [][]int{{0, 1}, {3, 4}}},
		"a reading every minute":        {history.Series{TS: []int64{0, 60, 120, 900}}, []float64{1, 1, 1, 1}, [][]int{{0, 1, 2}, {3}}},
		"a coarse step is missing":      {history.Series{TS: []int64{0, 60, 120, 240}, StepS: 60}, []float64{1, 1, 1, 1}, [][]int{{0, 1, 2}, {3}}},
	} {
		if diff := cmp.Diff(c.want, unbrokenRuns(c.series, c.values)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestAPaceChartPutsFasterHigherAndStopsOnTheFloor(t *testing.T) {
	speeds := []float64{1000.0 / 240, 1000.0 / 300, 0}
	column := history.Column{Channel: fitness.Speed, Values: speeds, Stats: fitness.StatsOf(speeds)}
	got, _ := newLineChart(measures{sport: fitness.Running}, history.Series{TS: []int64{0, 1, 2}}, column, 2)
	top, floor := axisTick{"0.00%", "4:00"}, axisTick{"100.00%", "5:00+"}
	if got.Summary != "at best 4:00 /km" || got.Line != "M 0 0 500 1000 1000 1000" || got.Y[0] != top || got.Y[len(got.Y)-1] != floor {
		t.Errorf("the chart is %+v", got)
	}
}

func TestARouteCrossesTheDateLine(t *testing.T) {
	route, ok := newRouteOutline(history.Series{TS: []int64{0, 1, 2}, Columns: []history.Column{
		{Values: []float64{60, math.NaN(), 60.01}}, {Values: []float64{179.99, 180, -179.99}},
	}})
	// At 60° north, a degree of longitude is half as long as one of latitude.
	if !ok || route.Line != "M 0 1000 1000 0h0" || math.Round(route.WidthM) != 1112 {
		t.Errorf("the route is %+v", route)
	}
}

func TestAPoolKeepsTheUnitItWasBuiltIn(t *testing.T) {
	for metres, want := range map[float64]string{25: "25 m", 22.86: "25 yd", 33.33: "33.3 m"} {
		if got := (measures{}).pool(&metres).text(&metres); got != want {
			t.Errorf("%v m is shown as %q, want %q", metres, got, want)
		}
	}
}
