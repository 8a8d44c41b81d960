package analysis

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"slices"
	"strconv"

	"github.com/musette/musette/internal/fitness"
)

// assumedRestBpm stands in for an unknown resting heart rate. Ten beats of error
// in it move an easy hour's load by about a tenth.
const assumedRestBpm = 60

// Zones divide one channel.
type Zones struct {
	Channel fitness.Channel
	// Floors are the lower edges of the zones from the second on.
	Floors []float64
	// Basis is the threshold that they follow from, or empty for a provider's own
	// zones. Source says who stated that.
	Basis  fitness.ThresholdKind
	Source string
}

// Limits are the thresholds and zones that score one activity. A Value of 0 is unknown.
type Limits struct {
	Power, Speed, HR fitness.Yardstick
	MaxBpm, RestBpm  float64
	Zones            []Zones
}

// Limits gives those in force for a sport on a day. fileW, if not nil, is the
// threshold power in the activity's own file, which yields only to the athlete's.
func (t Timeline) Limits(sport fitness.Sport, day fitness.Date, fileW *float64) Limits {
	power := t.On(fitness.ThresholdPower, sport, day)
	if fileW != nil && (power == nil || power.Assumed || power.Origin != fitness.FromAthlete) {
		power = &Held{StatedThreshold: fitness.StatedThreshold{Threshold: fitness.Threshold{Kind: fitness.ThresholdPower, Value: *fileW}, Origin: fitness.FromFile}}
	}
	hr, top := t.On(fitness.ThresholdHR, sport, day), t.On(fitness.MaximumHR, sport, day)
	l := Limits{
		Power: power.yardstick(), Speed: t.On(fitness.ThresholdSpeed, sport, day).yardstick(), HR: hr.yardstick(),
		MaxBpm: top.yardstick().Value, RestBpm: assumedRestBpm,
	}
	if rest := t.On(fitness.RestHR, sport, day); rest != nil {
		l.RestBpm = rest.Value
	}

	ownHR := hr != nil && !hr.Assumed && (hr.Origin == fitness.FromAthlete || hr.Origin == fitness.FromEstimate && top != nil && top.Origin == fitness.FromAthlete)
	hrShares, speedShares := []float64{0.81, 0.90, 0.94, 1}, []float64{0.80, 0.87, 0.95, 1.05}
	switch sport {
	case fitness.Running:
		hrShares = []float64{0.85, 0.90, 0.95, 1}
	case fitness.Swimming:
		speedShares = []float64{0.87, 0.94, 0.98, 1.04}
	}
	if ownHR || !l.addStated(t, fitness.HeartRate, fitness.HRZoneFloors()[1:], sport, day) {
		l.addShares(fitness.HeartRate, l.HR, 0, hrShares...)
	}
	l.addShares(fitness.Power, l.Power, 0, 0.55, 0.75, 0.90, 1.05, 1.20, 1.50)
	l.addShares(fitness.Speed, l.Speed, 2, speedShares...)
	vt1 := t.On(fitness.VT1Ventilation, sport, day)
	byVT := func() bool {
		return l.addStated(t, fitness.Ventilation, []fitness.ThresholdKind{fitness.VT1Ventilation, fitness.VT2Ventilation}, sport, day)
	}
	if ownVT := vt1 != nil && vt1.Origin == fitness.FromAthlete && byVT(); !ownVT && !l.addStated(t, fitness.Ventilation, fitness.VentilationZoneFloors(), sport, day) {
		byVT()
	}
	return l
}

func (l *Limits) addShares(channel fitness.Channel, of fitness.Yardstick, decimals int, shares ...float64) {
	if of.Value == 0 {
		return
	}
	floors := make([]float64, len(shares))
	for i, share := range shares {
		floors[i] = fitness.Round(share*of.Value, decimals)
	}
	l.Zones = append(l.Zones, Zones{channel, floors, of.Kind, of.Source})
}

// addStated adds zones whose edges are thresholds, if all are known and they rise.
func (l *Limits) addStated(t Timeline, channel fitness.Channel, edges []fitness.ThresholdKind, sport fitness.Sport, day fitness.Date) bool {
	zones := Zones{Channel: channel}
	for i, kind := range edges {
		held := t.stated(kind, sport, day)
		if held == nil || i > 0 && held.Value <= zones.Floors[i-1] {
			return false
		}
		zones.Floors, zones.Source = append(zones.Floors, held.Value), held.Source()
	}
	if edges[0] == fitness.VT1Ventilation {
		zones.Basis = edges[0]
	}
	l.Zones = append(l.Zones, zones)
	return true
}

// Basis is a short text that changes when the limits do.
func (l Limits) Basis() string {
	raw := make([]byte, 0, 256)
	add := func(values ...float64) {
		for _, value := range values {
			raw = binary.BigEndian.AppendUint64(raw, math.Float64bits(value))
		}
	}
	add(l.MaxBpm, l.RestBpm)
	for _, y := range []fitness.Yardstick{l.Power, l.Speed, l.HR} {
		add(y.Value)
		raw = strconv.AppendBool(append(raw, y.Source...), y.Assumed)
	}
	for _, zones := range l.Zones {
		raw = append(raw, zones.Channel...)
		add(zones.Floors...)
	}
	hash := fnv.New64a()
	hash.Write(raw)
	return strconv.FormatUint(hash.Sum64(), 36)
}

// zoneOf counts zones from 0. A value on an edge is in the zone above.
func zoneOf(floors []float64, value float64) int {
	zone, onEdge := slices.BinarySearch(floors, value)
	if onEdge {
		zone++
	}
	return zone
}

// each calls visit for the values of a histogram that have any time.
func each(h fitness.Histogram, visit func(value, seconds float64)) {
	for i, seconds := range h.Seconds {
		if seconds > 0 {
			visit(float64(h.First+i)/h.Scale, float64(seconds))
		}
	}
}

func (z Zones) time(h fitness.Histogram) fitness.ZoneTime {
	time := fitness.ZoneTime{Channel: z.Channel, Floors: z.Floors, Seconds: make([]float64, len(z.Floors)+1)}
	each(h, func(value, seconds float64) { time.Seconds[zoneOf(z.Floors, value)] += seconds })
	return time
}

// levelOf puts zones 1 and 2 at low intensity, 3 at moderate and the rest at high.
func levelOf(zone int) int { return min(max(zone-1, 0), 2) }
