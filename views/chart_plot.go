package views

import (
	"fmt"
	"math"
	"strings"
)

// plot is a chart of health data: layers of shapes on the chart grid.
type plot struct {
	// Name tells the chart from the page's others, for styles.
	Name, Label string
	// Summary says in words what the picture shows, and Symbol is the unit of Y.
	Summary, Symbol string
	X, Y            []axisTick
	Layers          []plotLayer
	// Slots divide the width evenly, and each leads to its own page. One
	// without a URL is a gap.
	Slots []Link
}

// plotLayer is a path. One with a Label is named in the chart's key.
type plotLayer struct{ Class, Label, Path string }

// plotBox is a rectangle in shares of the chart, from the left and the top.
func plotBox(left, right, top, bottom float64) string {
	// Anything thinner would vanish on a phone.
	right, bottom = max(right, left+0.002), max(bottom, top+0.008)
	return fmt.Sprintf("M%.1f %.0fH%.1fV%.0fH%.1[1]fz", chartGrid*left, chartGrid*top, chartGrid*right, chartGrid*bottom)
}

// slotBox is a bar in the i-th of n slots.
func slotBox(i, n int, top, bottom float64) string {
	half := min(0.4/float64(n), 0.04)
	return plotBox(slotCentre(i, n)-half, slotCentre(i, n)+half, top, bottom)
}

func slotCentre(i, n int) float64 { return (float64(i) + 0.5) / float64(n) }

// plotPoint is a value at a share of the width.
type plotPoint struct {
	x, value float64
	// joined says that no gap lies between this point and the one before.
	joined bool
}

// maxDots is the most points that each get a dot; of more, only lone ones do.
const maxDots = 60

func lineLayers(points []plotPoint, axis valueAxis) []plotLayer {
	var line, dots strings.Builder
	for i, p := range points {
		at := fmt.Sprintf("%.1f %.0f", chartGrid*p.x, chartGrid*axis.fromTop(p.value))
		line.WriteString(either(p.joined, "L", "M") + at)
		if len(points) <= maxDots || !p.joined && (i+1 == len(points) || !points[i+1].joined) {
			dots.WriteString("M" + at + "h0")
		}
	}
	return []plotLayer{{Class: "line", Path: line.String()}, {Class: "line dots", Path: dots.String()}}
}

// drawSlots draws a value for each slot, NaN for a gap: amounts as bars from
// zero, and levels as a line.
func (p *plot) drawSlots(shown []float64, u unit, amounts bool) {
	axis, _ := valueAxisOf(either(amounts, append([]float64{0}, shown...), shown), u)
	var points []plotPoint
	var bars strings.Builder
	for i, value := range shown {
		if !math.IsNaN(value) {
			points = append(points, plotPoint{slotCentre(i, len(shown)), value, i > 0 && !math.IsNaN(shown[i-1])})
			bars.WriteString(slotBox(i, len(shown), axis.fromTop(value), 1))
		}
	}
	p.Y, p.Layers = axis.ticks(), either(amounts, []plotLayer{{Class: "bars", Path: bars.String()}}, lineLayers(points, axis))
}

func (p plot) keyed() (layers []plotLayer) {
	for _, layer := range p.Layers {
		if layer.Label != "" && layer.Path != "" {
			layers = append(layers, layer)
		}
	}
	return layers
}
