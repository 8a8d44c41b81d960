package views

import (
	"maps"
	"math"
	"slices"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
)

// AgainstYear is the value of ?against= that compares with the same dates a year earlier.
const AgainstYear = "year"

// Bests is what BestsPage shows.
type Bests struct {
	Training
	// Earlier is the range to compare with, or nil. Now and Before are the curves of the two.
	Earlier     *history.Range
	Now, Before []history.Curves
}

func (b Bests) againstLinks() []Link {
	return []Link{{"Against the time before", b.Period.urlWith("against", "")}, {"A year earlier", b.Period.urlWith("against", AgainstYear)}}
}

// curve is a sport's power or pace in two ranges.
type curve struct {
	measures
	// pace says that its records are seconds by metres, and not watts by seconds.
	pace                     bool
	now, before              []history.Record
	critical, criticalBefore *analysis.Critical
}

func (b Bests) curves(imperial bool) (curves []curve) {
	of := func(all []history.Curves, sport fitness.Sport) history.Curves {
		if i := slices.IndexFunc(all, func(c history.Curves) bool { return c.Sport == sport }); i >= 0 {
			return all[i]
		}
		return history.Curves{}
	}
	for _, sport := range fitness.Sports() {
		now, before, m := of(b.Now, sport), of(b.Before, sport), measures{imperial, sport}
		curves = append(curves,
			curve{m, true, now.Pace, before.Pace, now.CriticalSpeed, before.CriticalSpeed},
			curve{m, false, now.Power, before.Power, now.CriticalPower, before.CriticalPower})
	}
	return slices.DeleteFunc(curves, func(c curve) bool { return len(c.now)+len(c.before) == 0 })
}

func (c curve) title() string { return c.sport.Label() + either(c.pace, " pace", " power") }

func (c curve) unit() unit { return either(c.pace, c.speed(), storedUnit("W", 0)) }

// rate is a record's watts or speed.
func (c curve) rate(r history.Record) float64 { return either(c.pace, r.Over/r.Value, r.Value) }

func (c curve) name(over float64) string {
	return either(c.pace, c.distanceName(over), durationName(over))
}

func (c curve) result(r history.Record) string {
	return either(c.pace, stopwatch(r.Value), c.unit().text(&r.Value))
}

func (c curve) detail(r history.Record) string {
	return either(c.pace, c.unit().text(new(c.rate(r))), storedUnit("W/kg", 2).text(r.WattsPerKg))
}

func (c curve) model() []reading {
	name, reserve := "Critical power", unit{Symbol: "kJ", per: 1000, decimals: 1}
	if c.pace {
		name, reserve = "Critical pace", either(c.imperial, unit{Symbol: "yd", per: metresPerYard}, storedUnit("m", 0))
	}
	var readings []reading
	for i, fit := range []*analysis.Critical{c.critical, c.criticalBefore} {
		if when := either(i == 0, "", " before"); fit != nil {
			readings = append(readings, c.unit().reading(name+when, &fit.Rate), reserve.reading(either(c.pace, "D′", "W′")+when, &fit.Reserve))
		}
	}
	return readings
}

func (c curve) modelText() string {
	name := either(c.pace, "Critical pace", "Critical power")
	if c.critical == nil {
		return name + " needs three all-out efforts of 2 to 20 minutes, short and long. The bests of this range give no believable fit."
	}
	return name + " is what your bests of 2 to 20 minutes say that you can hold, and " + either(c.pace, "D′", "W′") + " is your reserve above it. Both are only as good as those efforts were hard."
}

// bestRow is the bests of the two ranges over one duration or distance. Either may be nil.
type bestRow struct {
	over        float64
	now, before *history.Record
}

func (c curve) rows() (rows []bestRow) {
	byLength := map[float64]bestRow{}
	for _, r := range c.now {
		byLength[r.Over] = bestRow{over: r.Over, now: &r}
	}
	for _, r := range c.before {
		byLength[r.Over] = bestRow{r.Over, byLength[r.Over].now, &r}
	}
	for _, over := range slices.Sorted(maps.Keys(byLength)) {
		rows = append(rows, byLength[over])
	}
	return rows
}

// gain is positive when the newer best is the better one.
func (c curve) gain(row bestRow) string {
	if row.now == nil || row.before == nil || c.rate(*row.before) <= 0 {
		return ""
	}
	return signed(100*(c.rate(*row.now)/c.rate(*row.before)-1), 1) + "%"
}

// plot has a logarithmic axis of duration or distance.
func (c curve) plot() plot {
	rows, u := c.rows(), c.unit()
	first, last := rows[0].over, rows[len(rows)-1].over
	x := func(over float64) float64 {
		// The margins keep the labels of the ends inside the picture.
		return either(first == last, 0.5, 0.04+0.92*math.Log(over/first)/math.Log(last/first))
	}
	chart := plot{Name: "curve", Label: either(c.pace, "Best pace by distance", "Best power by duration"), Symbol: u.Symbol, Summary: c.name(first) + either(first == last, "", " to "+c.name(last))}
	const labelWidth = 0.2
	free := 0.0
	for _, row := range rows {
		if at := x(row.over); at >= free {
			chart.X, free = append(chart.X, axisTick{percentage(at), either(c.name(row.over) == "Half marathon", "Half", c.name(row.over))}), at+labelWidth
		}
	}
	var shown []float64
	points := func(records []history.Record) (line []plotPoint) {
		for i, r := range records {
			shown = append(shown, u.convert(c.rate(r)))
			line = append(line, plotPoint{x(r.Over), shown[len(shown)-1], i > 0})
		}
		return line
	}
	now, before := points(c.now), points(c.before)
	if axis, ok := valueAxisOf(shown, u); ok {
		chart.Y = axis.ticks()
		chart.addLine("series-rest", "Before", before, axis)
		chart.addLine("series-1 bold", "This range", now, axis)
	}
	return chart
}
