package views

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
)

// leastRouteM is the size below which a track is a receiver's drift.
const leastRouteM = 20

// routeOutline is a track's shape, north up. It holds no coordinates.
type routeOutline struct {
	ViewBox, Line string
	// Start and End are paths of one point.
	Start, End string
	// WidthM and HeightM are its extent from west to east and south to north.
	WidthM, HeightM float64
}

// newRouteOutline draws a series of latitude and longitude, in that order. It
// reports false when there is no track.
func newRouteOutline(track history.Series) (routeOutline, bool) {
	east, south := flatten(track.Columns[0].Values, track.Columns[1].Values)
	across, down := fitness.StatsOf(east), fitness.StatsOf(south)
	route := routeOutline{WidthM: across.Max - across.Min, HeightM: down.Max - down.Min}
	if across.Count == 0 || max(route.WidthM, route.HeightM) < leastRouteM {
		return routeOutline{}, false
	}
	scale := chartGrid / max(route.WidthM, route.HeightM)
	var line strings.Builder
	for _, run := range unbrokenRuns(track, east) {
		line.WriteString("M")
		for _, row := range run {
			point := fmt.Sprintf(" %.0f %.0f", (east[row]-across.Min)*scale, (south[row]-down.Min)*scale)
			line.WriteString(point)
			if route.End = "M" + point + "h0"; route.Start == "" {
				route.Start = route.End
			}
		}
		line.WriteString("h0")
	}
	const margin = 40
	route.Line = line.String()
	route.ViewBox = fmt.Sprintf("%d %[1]d %.0f %.0f", -margin, route.WidthM*scale+2*margin, route.HeightM*scale+2*margin)
	return route, true
}

// flatten gives metres east and south of the first position, and NaN for a row
// without one.
func flatten(lats, lons []float64) (east, south []float64) {
	east = slices.Repeat([]float64{math.NaN()}, len(lats))
	south = slices.Clone(east)
	metresPerDegree := fitness.MetresBetween(0, 0, 1, 0)
	first := -1
	for row := range lats {
		if math.IsNaN(lats[row] + lons[row]) {
			continue
		}
		if first < 0 {
			first = row
		}
		// The remainder carries a track across the 180th meridian.
		east[row] = math.Remainder(lons[row]-lons[first], 360) * metresPerDegree * math.Cos(lats[first]*math.Pi/180)
		south[row] = (lats[first] - lats[row]) * metresPerDegree
	}
	return east, south
}
