package analysis

import (
	"math"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

// searchReps returns the stretches in which the smoothed output is nearer the
// high level than the low. distinct says that it was rarely in between.
func searchReps(at []int32, output, smooth []float64, low, high float64) (spans [][2]int, distinct bool) {
	edge, between := (low+high)/2, 0
	for i, value := range smooth {
		if math.Abs(value-edge) < (high-low)/6 {
			between++
		}
		if value < edge {
			continue
		}
		if last := len(spans) - 1; last >= 0 && at[i]-at[spans[last][1]-1] <= dipS {
			spans[last][1] = i + 1
		} else {
			spans = append(spans, [2]int{i, i + 1})
		}
	}
	// Smoothing blurs the edges; the readings themselves say where they are.
	for k := range spans {
		from, to := max(spans[k][0]-dipS/2, 0), min(spans[k][1]+dipS/2, len(output))
		for from < to && (!(output[from] >= edge) || from < spans[k][0] && at[spans[k][0]]-at[from] > dipS) {
			from++
		}
		for to > from && (!(output[to-1] >= edge) || to > spans[k][1] && at[to-1]-at[spans[k][1]-1] > dipS) {
			to--
		}
		spans[k] = [2]int{from, to}
	}
	spans = slices.DeleteFunc(spans, func(s [2]int) bool { return s[1]-s[0] < shortestRepS })
	working := 0
	for _, s := range spans {
		working += s[1] - s[0]
	}
	if 5*working > 4*len(output) { // steady work with a few stops
		return nil, false
	}
	return spans, 12*between < len(smooth)
}

// smoothed is the mean of the readings within reach of each second, or 0 without any.
func smoothed(values []float64, reach int) []float64 {
	smooth := make([]float64, len(values))
	sum, count := 0.0, 0
	for i := -reach; i < len(values); i++ {
		if in := i + reach; in < len(values) && known(values[in]) {
			sum, count = sum+values[in], count+1
		}
		if out := i - reach - 1; out >= 0 && known(values[out]) {
			sum, count = sum-values[out], count-1
		}
		if i >= 0 && count > 0 {
			smooth[i] = sum / float64(count)
		}
	}
	return smooth
}

// twoLevels finds the two means that best fit the values from a floor up
// (Otsu's method). Both are 0 if there are not two.
func twoLevels(values []float64, floor float64) (low, high float64) {
	const bins = 128
	stats := fitness.StatsOf(values)
	if stats.Count == 0 || stats.Max < 1e-3 {
		return 0, 0
	}
	var counts, sums [bins + 1]float64
	var count, sum float64
	for _, value := range values {
		if value >= floor && value > 0 {
			bin := int(value / stats.Max * bins)
			counts[bin], sums[bin], count, sum = counts[bin]+1, sums[bin]+value, count+1, sum+value
		}
	}
	var best, below, belowSum float64
	for bin := range bins {
		if below, belowSum = below+counts[bin], belowSum+sums[bin]; below > 0 && below < count {
			l, h := belowSum/below, (sum-belowSum)/(count-below)
			if spread := below * (count - below) * (h - l) * (h - l); spread > best {
				best, low, high = spread, l, h
			}
		}
	}
	return low, high
}
