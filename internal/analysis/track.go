package analysis

import (
	"math"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

const (
	// maxTrackS is a week, which bounds the memory that sparse samples can claim.
	maxTrackS = 7 * 24 * 3600
	// A reading stands for the gap after it up to three times the usual gap, but
	// for at least holdS and at most maxHoldS. Power changes within seconds.
	holdS, powerHoldS, maxHoldS = 30, 3, 180
	// idleS at a standstill is a pause for which the timer was not stopped.
	idleS = 20 * 60
	// stillMps is the drift of a position that does not move.
	stillMps = 0.3

	maxHumanW, maxHumanBpm, maxRunningMps = 2500, 230, 12
)

// Workout is an activity with its merged detail and samples.
type Workout struct {
	fitness.Activity
	fitness.Detail
	Samples fitness.Samples
}

// Assisted reports whether a motor helped. Its power may then be the motor's, and counts for nothing.
func Assisted(a fitness.Activity) bool { return a.Sport == fitness.Cycling && a.SubSport == "e_bike" }

// track is a workout at one value a second, with its pauses left out. A channel
// is nil when there is none, and NaN where it dropped out, froze or spiked.
type track struct {
	// at has each second's distance from the activity's start.
	at                                  []int32
	hr, power, speed, altitude, cadence []float64
	ventilation, breathing              []float64
	// graded is a run's grade-adjusted speed.
	graded []float64
	// idleS is the time left out although the timer ran.
	idleS  int
	frozen []FrozenStretch
}

func known(value float64) bool { return !math.IsNaN(value) }

func newTrack(w Workout) *track {
	t := &track{at: activeSeconds(w), frozen: Frozen(w.Samples)}
	start := w.Start.Unix()
	lay := func(channel fitness.Channel, leastHoldS int64) []float64 {
		values := w.Samples.Values(channel)
		if channel == fitness.Power {
			values = withoutSpikes(values)
		}
		laid := t.lay(w.Samples.Times, values, start, leastHoldS)
		for _, stretch := range t.frozen {
			if stretch.Channel == channel && laid != nil {
				blank(laid[t.index(stretch.From-start):t.index(stretch.To-start+1)])
			}
		}
		return laid
	}
	t.hr, t.power, t.speed = lay(fitness.HeartRate, holdS), lay(fitness.Power, powerHoldS), lay(fitness.Speed, holdS)
	t.ventilation, t.breathing = lay(fitness.Ventilation, holdS), lay(fitness.BreathingRate, holdS)
	dropAbove(t.hr, maxHumanBpm)
	if w.Sport == fitness.Running {
		t.altitude = lay(fitness.Altitude, holdS)
		dropAbove(t.speed, maxRunningMps)
	}
	if slowest, _ := paceOf(w.Sport); slowest > 0 && w.Sport != fitness.Swimming && len(t.at) > idleS {
		t.cadence = lay(fitness.Cadence, holdS)
		t.dropIdle(slowest)
	}
	if Assisted(w.Activity) {
		t.power = nil
	}
	if w.Sport == fitness.Running && hasPace(w.Activity) {
		t.graded = gradeAdjusted(t.speed, t.altitude)
	}
	return t
}

// index finds the first second at or after a time from the start.
func (t *track) index(afterS int64) int {
	i, _ := slices.BinarySearch(t.at, int32(min(max(afterS, -1), math.MaxInt32)))
	return i
}

func blank(values []float64) {
	for i := range values {
		values[i] = math.NaN()
	}
}

func dropAbove(values []float64, limit float64) {
	for i, value := range values {
		if value > limit {
			values[i] = math.NaN()
		}
	}
}

// holdOf is the longest gap that a reading stands for. Nil values mean every row.
func holdOf(times []int64, values []float64, leastS int64) int64 {
	var gaps [maxHoldS + 1]int
	count, previous := 0, -1
	for i := range times {
		if values == nil || known(values[i]) {
			if previous >= 0 {
				gaps[min(times[i]-times[previous], maxHoldS)]++
				count++
			}
			previous = i
		}
	}
	usual := int64(0)
	for seen := 0; 2*seen < count; seen += gaps[usual] {
		usual++
	}
	if usual > 1 { // smart recording, whose gaps vary widely
		leastS = holdS
	}
	return min(max(leastS, 3*usual), maxHoldS)
}

// activeSeconds lists the seconds in which the timer ran and the device recorded.
func activeSeconds(w Workout) []int32 {
	times, pauses := w.Samples.Times, w.Pauses
	start, end := w.Start.Unix(), w.Span().End.Unix()
	hold := holdOf(times, nil, holdS)
	at := make([]int32, 0, len(times))
	for i, from := range times {
		to := from + 1
		if i+1 < len(times) && times[i+1]-from <= hold {
			to = times[i+1]
		}
		for second := max(from, start); second < min(to, end) && len(at) < maxTrackS; second++ {
			for len(pauses) > 0 && pauses[0].End.Unix() <= second {
				pauses = pauses[1:]
			}
			if len(pauses) == 0 || second < pauses[0].Start.Unix() {
				at = append(at, int32(second-start))
			}
		}
	}
	return at
}

// lay spreads a channel's readings over the track's seconds.
func (t *track) lay(times []int64, values []float64, start, leastHoldS int64) []float64 {
	if values == nil || len(t.at) == 0 {
		return nil
	}
	hold := holdOf(times, values, leastHoldS)
	laid := make([]float64, len(t.at))
	last, next := -1, 0
	for i, at := range t.at {
		second := start + int64(at)
		for ; next < len(times) && (times[next] <= second || !known(values[next])); next++ {
			if known(values[next]) {
				last = next
			}
		}
		if last >= 0 && (times[last] == second || next < len(times) && times[next]-times[last] <= hold) {
			laid[i] = values[last]
		} else {
			laid[i] = math.NaN()
		}
	}
	return laid
}

// withoutSpikes replaces power that no one can hold, and up to three readings
// that tower over both neighbours, by the lower neighbour or by no reading.
func withoutSpikes(watts []float64) []float64 {
	const widest, towerW = 3, 500
	if !slices.ContainsFunc(watts, func(w float64) bool { return w > towerW }) {
		return watts
	}
	clean := slices.Clone(watts)
	dropAbove(clean, maxHumanW)
	var rows []int
	for i, w := range clean {
		if known(w) {
			rows = append(rows, i)
		}
	}
	at := func(k int) float64 {
		if k < 0 || k >= len(rows) {
			return 0
		}
		return clean[rows[k]]
	}
	for k := range rows {
		lowest := math.Inf(1)
		for width := 1; width <= widest && k+width <= len(rows) && width < len(rows) && lowest > towerW; width++ {
			lowest = min(lowest, at(k+width-1))
			if before, after := at(k-1), at(k+width); lowest > 2*max(before, after)+towerW {
				for _, row := range rows[k : k+width] {
					clean[row] = min(before, after)
				}
				break
			}
		}
	}
	return clean
}

func valueAt(values []float64, i int) float64 {
	if values == nil {
		return math.NaN()
	}
	return values[i]
}

func (t *track) moves(i int) bool {
	return valueAt(t.speed, i) >= stillMps || valueAt(t.power, i) > 0 || valueAt(t.cadence, i) > 0
}

// dropIdle leaves out long standstills. It trusts the sensors only if they show
// the sport being done, since a watch on a treadmill stands still throughout.
func (t *track) dropIdle(slowestMps float64) {
	const shownS = 300
	var idle [][2]int
	shown, from := 0, 0
	for i := 0; i <= len(t.at); i++ {
		if i < len(t.at) && !t.moves(i) && (known(valueAt(t.speed, i)) || known(valueAt(t.power, i))) {
			continue
		}
		if i-from >= idleS {
			idle = append(idle, [2]int{from, i})
		}
		if from = i + 1; i < len(t.at) && (valueAt(t.speed, i) >= 1.5*slowestMps || valueAt(t.power, i) > 0) {
			shown++
		}
	}
	if shown < shownS {
		return
	}
	for _, stretch := range slices.Backward(idle) {
		t.at, t.idleS = slices.Delete(t.at, stretch[0], stretch[1]), t.idleS+stretch[1]-stretch[0]
		for _, channel := range []*[]float64{&t.hr, &t.power, &t.speed, &t.altitude, &t.cadence, &t.ventilation, &t.breathing} {
			if *channel != nil {
				*channel = slices.Delete(*channel, stretch[0], stretch[1])
			}
		}
	}
}

// output is what the body produced: a run's graded speed, or else power.
func (t *track) output() ([]float64, fitness.Channel) {
	if t.graded != nil {
		return t.graded, fitness.Speed
	}
	return t.power, fitness.Power
}

// meanOf is the mean of the readings, nil without any, and how many there are.
func meanOf(values []float64) (mean *float64, count int) {
	sum := 0.0
	for _, value := range values {
		if known(value) {
			sum, count = sum+value, count+1
		}
	}
	if count == 0 {
		return nil, 0
	}
	return new(sum / float64(count)), count
}

// meanIn is the mean of a channel, which may be nil, from one index up to another.
func meanIn(values []float64, from, to int) *float64 {
	if values == nil {
		return nil
	}
	mean, _ := meanOf(values[from:to])
	return mean
}
