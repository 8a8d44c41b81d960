package athlete

import "github.com/musette/musette/internal/fitness"

// Best is a best effort and its day. Its value is 0 if there was none.
type Best struct {
	Value float64
	Day   fitness.Date
}

// everySecond repeats each sample for as long as it holds, and leaves stops out.
func everySecond(leg Leg) []Sample {
	all := make([]Sample, 0, leg.TimerS)
	for _, s := range leg.simulate().Samples {
		for range s.Seconds {
			all = append(all, s)
		}
	}
	return all
}

// BestPower is the highest mean over so many seconds, in watts.
func (q Answers) BestPower(days Days, seconds int) Best {
	var best Best
	for _, leg := range q.Legs(days, fitness.Cycling) {
		work := []float64{0}
		for i, s := range everySecond(leg) {
			work = append(work, work[i]+s.PowerW)
		}
		for end := seconds; end < len(work); end++ {
			if watts := (work[end] - work[end-seconds]) / float64(seconds); watts > best.Value {
				best = Best{watts, fitness.DateOf(leg.Start)}
			}
		}
	}
	return best
}

// BestRun is the shortest time over a distance, in seconds.
func (q Answers) BestRun(days Days, metres float64) Best {
	var best Best
	for _, leg := range q.Legs(days, fitness.Running) {
		samples, from, covered := everySecond(leg), 0, 0.0
		for end, s := range samples {
			for covered += s.SpeedMps; covered-samples[from].SpeedMps >= metres; from++ {
				covered -= samples[from].SpeedMps
			}
			if took := float64(end + 1 - from); covered >= metres && (best.Value == 0 || took < best.Value) {
				best = Best{took, fitness.DateOf(leg.Start)}
			}
		}
	}
	return best
}

// MetresPerBeat is how far the athlete ran on one heartbeat.
func (q Answers) MetresPerBeat(days Days) float64 {
	metres, beats := 0.0, 0.0
	for _, leg := range q.Legs(days, fitness.Running) {
		metres, beats = metres+leg.DistanceM, beats+leg.AvgHR*float64(leg.TimerS)/60
	}
	return metres / beats
}

// EasyShare is the share of running time with the heart under a share of its threshold rate.
func (q Answers) EasyShare(days Days, ofThreshold float64) float64 {
	easy, all := 0.0, 0.0
	for _, leg := range q.Legs(days, fitness.Running) {
		for _, s := range leg.simulate().Samples {
			if all += float64(s.Seconds); s.HR < ofThreshold*RunThresholdHR {
				easy += float64(s.Seconds)
			}
		}
	}
	return easy / all
}
