package fit

import (
	"math"
	"slices"
	"time"

	"github.com/musette/musette/internal/fitness"
)

const (
	// longBreak is a gap between records after which a few more are suspect.
	longBreak = 6 * time.Hour
	// longestBreak is the longest that a workout is put aside and resumed.
	longestBreak = 7 * 24 * time.Hour
)

// recordsIn counts the times inside a span, both ends included.
func recordsIn(times []int64, span fitness.Span) int {
	first, _ := slices.BinarySearch(times, span.Start.Unix())
	last, _ := slices.BinarySearch(times, span.End.Unix()+1)
	return max(last-first, 0)
}

// sampled is the span from the first sample to the last. There must be one.
func sampled(samples fitness.Samples) fitness.Span {
	return fitness.Span{Start: time.Unix(samples.Times[0], 0).UTC(), End: time.Unix(samples.Times[len(samples.Times)-1], 0).UTC()}
}

// dropFarRecords keeps the longest run of records and the runs that carry on
// from it. The rest have a corrupt timestamp, were written before the clock
// was set, or were left over from an earlier workout.
func dropFarRecords(samples fitness.Samples) fitness.Samples {
	var runs [][]int64
	longest, from := 0, 0
	for i, t := range samples.Times {
		if i+1 == len(samples.Times) || samples.Times[i+1]-t > int64(longBreak.Seconds()) {
			runs, from = append(runs, samples.Times[from:i+1]), i+1
			if len(runs[len(runs)-1]) >= len(runs[longest]) {
				longest = len(runs) - 1
			}
		}
	}
	if len(runs) < 2 {
		return samples
	}
	const enoughRecords = 60
	enough, reach := min(enoughRecords, len(runs[longest])/4), int64(longestBreak.Seconds())
	first, last := runs[longest][0], slices.Max(runs[longest])
	for _, run := range runs[longest+1:] {
		if len(run) >= enough && run[0]-last <= reach {
			last = run[len(run)-1]
		}
	}
	for _, run := range slices.Backward(runs[:longest]) {
		if len(run) >= enough && first-run[len(run)-1] <= reach {
			first = run[0]
		}
	}
	return samples.Between(first, last)
}

// spikeLimits says how far a reading can lie from those around it: a fixed
// amount, and more for each second between them.
var spikeLimits = map[fitness.Channel]struct{ fixed, perSecond float64 }{
	fitness.Distance:  {200, 50},
	fitness.Altitude:  {30, 5},
	fitness.Latitude:  {0.002, 0.001},
	fitness.Longitude: {0.004, 0.002},
	fitness.Speed:     {10, 2},
	fitness.HeartRate: {40, 2},
	fitness.Power:     {1500, 0},
}

// dropSpikes removes the lone wild readings of a damaged file, in the channels
// that totals come from: those that most of their four neighbours contradict.
func dropSpikes(samples fitness.Samples) {
	const window = 5
	var rows, spikes []int
	for _, series := range samples.Series {
		limit, checked := spikeLimits[series.Channel]
		if !checked {
			continue
		}
		rows, spikes = rows[:0], spikes[:0]
		for row, value := range series.Values {
			if known(value) {
				rows = append(rows, row)
			}
		}
		if len(rows) < window {
			continue
		}
		for i, row := range rows {
			against := 0
			for _, other := range rows[min(max(i-window/2, 0), len(rows)-window):][:window] {
				allowed := limit.fixed + limit.perSecond*float64(apart(samples.Times[row], samples.Times[other]))
				if math.Abs(series.Values[row]-series.Values[other]) > allowed {
					against++
				}
			}
			if against > window/2 {
				spikes = append(spikes, row)
			}
		}
		for _, row := range spikes {
			series.Values[row] = math.NaN()
		}
	}
}

// dropContradicted removes the figures of a summary that everything else
// speaks against. room is how many seconds the records leave for it. A file
// with a good checksum gets far more benefit of the doubt.
func dropContradicted(t *fitness.Totals, room float64, damaged bool) {
	const fastestMps = 100
	slack := (24 * time.Hour).Seconds()
	if damaged {
		slack = time.Hour.Seconds()
	}
	elapsed, timer := orZero(t.ElapsedS), orZero(t.TimerS)
	// Two times that agree are no accident: the records may have been cut off.
	if timer > max(room, elapsed)+slack {
		t.TimerS, timer = nil, 0
	}
	if elapsed > max(room, timer)+slack {
		t.ElapsedS, elapsed = nil, 0
	}
	if damaged && orZero(t.DistanceM) > fastestMps*max(elapsed, timer, room) {
		t.DistanceM = nil
	}
}

// dropUnsampled removes the figures of a damaged file's session that are far
// above what its samples show, when those cover it.
func dropUnsampled(t *fitness.Totals, samples fitness.Samples) {
	if len(samples.Times) == 0 || sampled(samples).Duration().Seconds() < 0.9*length(*t) {
		return
	}
	measured := fitness.Measure(samples, sampled(samples), nil)
	for _, figure := range []struct {
		given    **float64
		measured *float64
		slack    float64
	}{
		{&t.DistanceM, measured.DistanceM, 1000}, {&t.AscentM, measured.AscentM, 500}, {&t.DescentM, measured.DescentM, 500},
		{&t.AvgPowerW, measured.MaxPowerW, 0}, {&t.MaxPowerW, measured.MaxPowerW, 1000},
		{&t.AvgSpeedMps, measured.MaxSpeedMps, 0}, {&t.MaxSpeedMps, measured.MaxSpeedMps, 10},
	} {
		if figure.measured != nil && orZero(*figure.given) > 1.5**figure.measured+figure.slack {
			*figure.given = nil
		}
	}
}

// restartOdometer makes a leg's distance count from its own start, where the
// device counts on from reached, the end of the leg before. It returns this
// leg's last reading as the device wrote it.
func restartOdometer(odometer []float64, reached float64) float64 {
	const handoverRows = 3
	last := reached
	for _, reading := range odometer {
		if known(reading) {
			last = reading
		}
	}
	later := odometer[min(handoverRows, max(len(odometer)-1, 0)):]
	first := slices.IndexFunc(later, known)
	if reached == 0 || first < 0 {
		return last
	}
	countsOn := later[first] >= reached && odometer[slices.IndexFunc(odometer, known)] >= reached
	for i, reading := range odometer {
		if countsOn {
			odometer[i] = max(reading-reached, 0)
		} else if i < handoverRows && reading >= reached && reading > later[first] {
			// The device starts again, but this row is still the old leg's.
			odometer[i] = math.NaN()
		}
	}
	return last
}
