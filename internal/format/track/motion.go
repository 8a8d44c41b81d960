package track

import (
	"math"

	"github.com/musette/musette/internal/fitness"
)

const (
	maxOdometerM = 4e7
	// enoughM is the least distance on which two measures of it are compared.
	enoughM = 200
	// MaxLegCadence is more than a runner keeps up with one leg, so an average
	// above it counts both.
	MaxLegCadence = 130
)

// step is the distance between two positions, and whether anyone could have
// covered it in the time.
func step(a, b *point) (metres float64, possible bool) {
	const scatterM, topSpeedMps = 500, 350
	metres = fitness.MetresBetween(a.lat, a.lon, b.lat, b.lon)
	return metres, metres <= scatterM+topSpeedMps*math.Abs(float64(b.ms-a.ms))/1000
}

// dropSpikes removes a position that is out of reach of its neighbours while
// they are within reach of each other.
func dropSpikes(points []point) {
	var placed []*point
	for i := range points {
		if !math.IsNaN(points[i].lat) {
			placed = append(placed, &points[i])
		}
	}
	if len(placed) < 3 {
		return
	}
	near := func(a, b int) bool { _, possible := step(placed[a], placed[b]); return possible }
	var spikes []*point
	for i, p := range placed {
		a, b := i-1, i+1
		if a < 0 {
			a, b = 1, 2
		} else if b == len(placed) {
			b = i - 2
		}
		if !near(i, a) && !near(i, b) && near(a, b) {
			spikes = append(spikes, p)
		}
	}
	for _, p := range spikes {
		p.lat, p.lon = math.NaN(), math.NaN()
	}
}

// settleDistance leaves one rising odometer on the points: the device's own,
// or else the sum of the steps between positions. Apps also write step lengths
// and kilometres as "distance"; such readings move to a channel of their own.
func settleDistance(points []point) {
	ground, groundM := groundOdometer(points)
	own, ownM, rising := ownOdometer(points)
	// An odometer that has readings for only a part of the way falls short.
	from, to := math.NaN(), math.NaN()
	for i := range points {
		if !math.IsNaN(own[i]) && !math.IsNaN(ground[i]) {
			if to = ground[i]; math.IsNaN(from) {
				from = to
			}
		}
	}
	partial := groundM-(to-from) > enoughM+groundM/10 && ownM < groundM*0.9
	if rising && ownM > 0 && !partial && (groundM < enoughM || ownM > groundM/10) {
		for i := range points {
			points[i].odometer = own[i]
		}
		return
	}
	other := fitness.ExtraChannel("ext", "distance", "")
	for i := range points {
		p := &points[i]
		if p.odometer > 0 {
			p.readings = append(p.readings, reading{other, p.odometer})
		}
		p.odometer = ground[i]
	}
}

// groundOdometer sums the steps between positions, except across a break.
func groundOdometer(points []point) (odometer []float64, total float64) {
	odometer = make([]float64, len(points))
	var previous *point
	for i := range points {
		p := &points[i]
		if p.resumes {
			previous = nil
		}
		if odometer[i] = math.NaN(); math.IsNaN(p.lat) {
			continue
		}
		if previous != nil {
			if metres, possible := step(previous, p); possible {
				total += metres
			}
		}
		odometer[i], previous = total, p
	}
	return odometer, total
}

// ownOdometer joins the file's readings across the parts in which they start
// again. Lone readings out of line, and zeros for "none", are left out.
func ownOdometer(points []point) (odometer []float64, total float64, rising bool) {
	odometer = make([]float64, len(points))
	var moved []int
	for i, p := range points {
		if odometer[i] = math.NaN(); p.odometer > 0 {
			moved = append(moved, i)
		} else if p.odometer == 0 && len(moved) == 0 {
			odometer[i] = 0
		}
	}
	var base, reached float64
	var rises, falls int
	var part int32
	for n, i := range moved {
		p, next := points[i], math.NaN()
		if n+1 < len(moved) {
			next = points[moved[n+1]].odometer
		}
		switch {
		case p.odometer < reached/2 && (p.part != part || next >= p.odometer && next < reached/2):
			if p.part == part {
				falls++
			}
			base += reached
		case p.odometer < reached:
			falls++
			continue
		case next >= reached && p.odometer > next+enoughM:
			continue
		case p.odometer > reached:
			rises++
		}
		reached, part = p.odometer, p.part
		odometer[i] = base + reached
	}
	return odometer, base + reached, falls <= 1+rises/4
}

// settleSpeed moves speeds that the distance does not bear out, such as km/h
// or cm/s, to a channel of their own, so that speed is derived instead.
func settleSpeed(points []point) {
	const longestStepMs, tolerance = 30_000, 1.8
	var claimed, covered float64
	for i := 1; i < len(points); i++ {
		before, p := &points[i-1], &points[i]
		speed, metres := p.find(fitness.Speed), p.odometer-before.odometer
		if speed != nil && metres >= 0 && !p.resumes && p.ms-before.ms <= longestStepMs {
			claimed += max(speed.value, 0) * float64(p.ms-before.ms) / 1000
			covered += metres
		}
	}
	if covered < enoughM || claimed < covered*tolerance {
		return
	}
	other := fitness.ExtraChannel("ext", "speed", "")
	for i := range points {
		for speed := points[i].find(fitness.Speed); speed != nil; speed = points[i].find(fitness.Speed) {
			speed.channel = other
		}
	}
}

// settleCadence halves a running cadence that counts both legs.
func settleCadence(points []point, sport fitness.Sport) {
	if sport != fitness.Running {
		return
	}
	var all []*reading
	high := 0
	for i := range points {
		if cadence := points[i].find(fitness.Cadence); cadence != nil && cadence.value > 0 {
			if all = append(all, cadence); cadence.value > MaxLegCadence {
				high++
			}
		}
	}
	if 3*high > len(all) {
		for _, cadence := range all {
			cadence.value /= 2
		}
	}
}

// find returns the point's last reading of a channel, which is the one that counts.
func (p *point) find(c fitness.Channel) *reading {
	for i := len(p.readings) - 1; i >= 0; i-- {
		if p.readings[i].channel == c {
			return &p.readings[i]
		}
	}
	return nil
}
