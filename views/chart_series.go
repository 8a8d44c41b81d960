package views

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// plotSeries has a value for each slot of a plot, NaN for a gap.
type plotSeries struct {
	Class, Label string
	Values       []float64
}

// plotBand is a range of values that is shaded behind the lines.
type plotBand struct {
	Label     string
	Low, High float64
}

// seriesColours is how many series the stylesheet can tell apart.
const seriesColours = 5

func seriesClass(i int) string { return fmt.Sprint("series-", i+1) }

func orGap(value *float64) float64 {
	if value == nil {
		return math.NaN()
	}
	return *value
}

// drawLines draws series on one axis, which reaches over the band if there is one.
func (p *plot) drawLines(u unit, band *plotBand, series ...plotSeries) {
	var all []float64
	for _, s := range series {
		all = append(all, s.Values...)
	}
	if band != nil {
		all = append(all, band.Low, band.High)
	}
	axis, ok := valueAxisOf(all, u)
	if !ok {
		return
	}
	if p.Y = axis.ticks(); band != nil {
		p.Layers = append(p.Layers, plotLayer{"band", band.Label, plotBox(0, 1, axis.fromTop(band.High), axis.fromTop(band.Low))})
	}
	for _, s := range series {
		var points []plotPoint
		for i, value := range s.Values {
			if !math.IsNaN(value) {
				points = append(points, plotPoint{slotCentre(i, len(s.Values)), value, i > 0 && !math.IsNaN(s.Values[i-1])})
			}
		}
		p.addLine(s.Class, s.Label, points, axis)
	}
}

func (p *plot) addLine(class, label string, points []plotPoint, axis valueAxis) {
	for i, layer := range lineLayers(points, axis) {
		p.Layers = append(p.Layers, plotLayer{layer.Class + " " + class, either(i == 0, label, ""), layer.Path})
	}
}

// drawStack draws amounts as bars, the first series at the bottom. Nothing has no bar.
func (p *plot) drawStack(u unit, series ...plotSeries) {
	slots := len(series[0].Values)
	tops := make([][]float64, len(series)+1)
	tops[0] = make([]float64, slots)
	for n, s := range series {
		tops[n+1] = slices.Clone(tops[n])
		for i, value := range s.Values {
			tops[n+1][i] += either(value > 0, value, 0)
		}
	}
	axis, _ := valueAxisOf(append([]float64{0}, tops[len(series)]...), u)
	p.Y = axis.ticks()
	for n, s := range series {
		var bars strings.Builder
		for i, value := range s.Values {
			if value > 0 {
				bars.WriteString(slotBox(i, slots, axis.fromTop(tops[n+1][i]), axis.fromTop(tops[n][i])))
			}
		}
		p.Layers = append(p.Layers, plotLayer{"bars " + s.Class, s.Label, bars.String()})
	}
}
