package analysis

import (
	"cmp"
	"math"
	"slices"

	"github.com/musette/musette/internal/fitness"
)

// meanAndSD gives the population's standard deviation. Both are 0 for no values.
func meanAndSD(values []float64) (mean, sd float64) {
	n := float64(max(len(values), 1))
	for _, value := range values {
		mean += value
	}
	mean /= n
	for _, value := range values {
		sd += (value - mean) * (value - mean)
	}
	return mean, math.Sqrt(sd / n)
}

// median is 0 for no values.
func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

// varies reports whether a spread is more than the rounding of its mean.
func varies(mean, sd float64) bool { return sd > 1e-9*max(math.Abs(mean), 1) }

// line is a least-squares fit. unexplained is its sum of squared residuals.
type line struct{ slope, intercept, slopeError, unexplained float64 }

// fitLine reports false when x does not vary; the line is then level.
func fitLine(x, y []float64) (line, bool) {
	meanX, sdX := meanAndSD(x)
	meanY, _ := meanAndSD(y)
	if !varies(meanX, sdX) {
		return line{intercept: meanY}, false
	}
	var fit line
	spread := sdX * sdX * float64(len(x))
	for i := range x {
		fit.slope += (x[i] - meanX) * (y[i] - meanY) / spread
	}
	fit.intercept = meanY - fit.slope*meanX
	for i := range x {
		miss := y[i] - fit.intercept - fit.slope*x[i]
		fit.unexplained += miss * miss
	}
	fit.slopeError = math.Sqrt(fit.unexplained / float64(max(len(x)-2, 1)) / spread)
	return fit, true
}

// residuals is what is left of y once its line on x is taken away.
func residuals(x, y []float64) []float64 {
	fit, _ := fitLine(x, y)
	rest := make([]float64, len(y))
	for i := range y {
		rest[i] = y[i] - fit.intercept - fit.slope*x[i]
	}
	return rest
}

// A trend needs this many days with a value, this far apart.
const (
	LeastTrendDays = 5
	LeastTrendSpan = 14
)

// Change is a straight line through daily values, from their first day to their last.
type Change struct {
	From, To   fitness.Date
	Days       int
	Start, End float64
	// Clear says that the change is more than twice its standard error.
	Clear bool
}

// ChangeOf fits values that are in order of day. It is nil for too few.
func ChangeOf(values []fitness.DayValue) *Change {
	n := len(values)
	if n < LeastTrendDays || values[n-1].Day-values[0].Day < LeastTrendSpan {
		return nil
	}
	days, ys := make([]float64, n), make([]float64, n)
	for i, v := range values {
		days[i], ys[i] = float64(v.Day-values[0].Day), v.Value
	}
	fit, _ := fitLine(days, ys)
	return &Change{
		From: values[0].Day, To: values[n-1].Day, Days: n, Start: fit.intercept, End: fit.intercept + fit.slope*days[n-1],
		Clear: math.Abs(fit.slope) > 2*fit.slopeError && varies(meanAndSD(ys)),
	}
}

// Direction is "rising", "falling" or "steady"; for nil, "not_enough". A change
// under half a percent is steady however clear it is.
func (c *Change) Direction() string {
	switch {
	case c == nil:
		return "not_enough"
	case !c.Clear || math.Abs(c.End-c.Start) < 0.005*c.Start:
		return "steady"
	case c.End > c.Start:
		return "rising"
	}
	return "falling"
}

// LeastPairs is the fewest days that a correlation is given for.
const LeastPairs = 14

// Correlation is how two daily series move together.
type Correlation struct {
	// R is Pearson's coefficient, Low and High its 95% interval, and Rank Spearman's.
	R, Low, High, Rank float64
	// EffectiveN is the number of independent days that the pairs are worth.
	EffectiveN float64
	// Slope is the change of y per unit of x.
	Slope float64
	// Detrended is R once each series' straight line over time is taken away.
	Detrended float64
}

func pearson(x, y []float64) float64 {
	meanY, sdY := meanAndSD(y)
	_, sdX := meanAndSD(x)
	fit, ok := fitLine(x, y)
	if !ok || !varies(meanY, sdY) {
		return 0
	}
	return min(max(fit.slope*sdX/sdY, -1), 1)
}

// ranks gives equal values their mean rank.
func ranks(values []float64) []float64 {
	sorted, ranked := slices.Sorted(slices.Values(values)), make([]float64, len(values))
	for i, value := range values {
		first, _ := slices.BinarySearch(sorted, value)
		end, _ := slices.BinarySearch(sorted, math.Nextafter(value, math.Inf(1)))
		ranked[i] = float64(first+end+1) / 2
	}
	return ranked
}

// Pair is two values that belong to a day.
type Pair struct {
	Day  fitness.Date
	X, Y float64
}

// Correlate takes pairs in order of day. It is nil for too few, or when a side never varies.
func Correlate(pairs []Pair) *Correlation {
	n := len(pairs)
	days, x, y := make([]float64, n), make([]float64, n), make([]float64, n)
	for i, p := range pairs {
		days[i], x[i], y[i] = float64(p.Day), p.X, p.Y
	}
	if n < LeastPairs || !varies(meanAndSD(x)) || !varies(meanAndSD(y)) {
		return nil
	}
	fit, _ := fitLine(x, y)
	c := Correlation{R: pearson(x, y), Rank: pearson(ranks(x), ranks(y)), Slope: fit.slope, Detrended: pearson(residuals(days, x), residuals(days, y))}
	// A day that resembles the one before it is not a new piece of evidence.
	carried := max(0, pearson(x[1:], x[:n-1])*pearson(y[1:], y[:n-1]))
	c.EffectiveN, c.Low, c.High = float64(n)*(1-carried)/(1+carried), -1, 1
	if c.EffectiveN > 3 {
		z, margin := math.Atanh(c.R), 1.96/math.Sqrt(c.EffectiveN-3)
		c.Low, c.High = math.Tanh(z-margin), math.Tanh(z+margin)
	}
	return &c
}

// Group is the pairs whose x lies in a range, and their mean y.
type Group struct {
	FromX, ToX, MeanY float64
	N                 int
}

// Groups sorts pairs into quarters by x, equal values staying together, or with
// a split into those below it and the rest.
func Groups(pairs []Pair, split *float64) []Group {
	pairs = slices.SortedFunc(slices.Values(pairs), func(a, b Pair) int { return cmp.Compare(a.X, b.X) })
	var groups []Group
	begun := 0
	for i, p := range pairs {
		starts := i == 0 || p.X != pairs[i-1].X && 4*i/len(pairs) > 4*begun/len(pairs)
		if split != nil {
			starts = i == 0 || p.X >= *split && pairs[i-1].X < *split
		}
		if starts {
			groups, begun = append(groups, Group{FromX: p.X}), i
		}
		g := &groups[len(groups)-1]
		g.N++
		g.ToX, g.MeanY = p.X, g.MeanY+(p.Y-g.MeanY)/float64(g.N)
	}
	return groups
}
