package core

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/tools"
)

const maxLagDays = 90

type correlateInput struct {
	X       string        `json:"x" jsonschema:"The suspected cause: a metric of get_wellness; load, training_min, training_end_hour (19.5 is 19:30), ctl, atl, tsb; or of a night asleep_min, deep_min, light_min, rem_min, awake_min, sleep_score, bed_hour, wake_hour."`
	Y       string        `json:"y" jsonschema:"The outcome, from the same names."`
	LagDays *int          `json:"lag_days,omitempty" jsonschema:"Days from x to y. A night counts on the day of waking, so the default is 1 from a daytime x to sleep, HRV or resting heart rate, else 0."`
	From    *fitness.Date `json:"from,omitempty" jsonschema:"First day of x. Default: 30 days up to the last; months give a surer answer."`
	To      *fitness.Date `json:"to,omitempty" jsonschema:"Last day of x. Default: today."`
	SplitAt *float64      `json:"split_at,omitempty" jsonschema:"Two groups, x below this and the rest. Default: quarters."`
}

type correlateResult struct {
	X string `json:"x"`
	Y string `json:"y"`
	rangeOf
	LagDays int `json:"lag_days"`
	N       int `json:"n"`
	// Verdict is "positive", "negative", "no_clear_link" or "not_enough".
	Verdict string `json:"verdict"`
	*coefficients
	Warning string `json:"warning,omitempty"`
}

type coefficients struct {
	R          float64      `json:"r"`
	Interval   [2]float64   `json:"interval_95"`
	Rank       float64      `json:"rank_r"`
	EffectiveN float64      `json:"effective_n"`
	Slope      float64      `json:"y_per_unit_x"`
	Groups     *tools.Table `json:"groups"`
	// Difference is the mean y of the last group less that of the first.
	Difference *float64 `json:"top_minus_bottom_y,omitempty"`
}

func (t toolset) correlate() tools.Tool {
	return tools.Declare(tools.Spec{
		Name: "correlate", Title: "Correlate", Toolset: account.Core, Present: true,
		Description: "Whether two daily values move together, such as training_end_hour and the following night's asleep_min: " +
			"the coefficient with its interval, and the mean y in groups of x. A link does not show a cause.",
	}, func(ctx context.Context, call tools.Call, in correlateInput) (correlateResult, error) {
		who := viewer(call)
		r, err := t.history.Range(who, in.From, in.To, "")
		if err != nil {
			return correlateResult{}, err
		}
		intoNight, lag := history.Daytime(in.X) && history.Overnight(in.Y), 0
		if intoNight {
			lag = 1
		}
		lag = *cmp.Or(in.LagDays, &lag)
		if err := t.checkPair(ctx, who, in, lag); err != nil {
			return correlateResult{}, err
		}
		pairs, err := t.history.Pairs(ctx, who, in.X, in.Y, r, fitness.Date(lag))
		if err != nil {
			return correlateResult{}, err
		}
		result := correlated(pairs, in.SplitAt)
		result.X, result.Y, result.rangeOf, result.LagDays = in.X, in.Y, rangeOf{r.From, r.To}, lag
		if intoNight && lag == 0 {
			result.Warning = joinNotes(result.Warning, "With lag_days 0, y is of the night BEFORE x. The following night is lag_days 1.")
		}
		return result, nil
	})
}

func (t toolset) checkPair(ctx context.Context, who history.Viewer, in correlateInput, lag int) error {
	for _, argument := range [][2]string{{"x", in.X}, {"y", in.Y}} {
		if history.IsSeries(argument[1]) {
			continue
		}
		has, err := t.history.Metrics(ctx, who)
		if err != nil {
			return err
		}
		names := slices.Concat(history.TrainingSeries(), history.SleepSeries(), metricNames(has))
		return fitness.FieldErrorf(argument[0], "There is no daily value %q. Use one of: %s.", fitness.CleanLine(argument[1], 40), strings.Join(names, ", "))
	}
	switch {
	case lag < -maxLagDays || lag > maxLagDays:
		return fitness.FieldErrorf("lag_days", "lag_days must be from -%d to %[1]d.", maxLagDays)
	case in.X == in.Y && lag == 0:
		return fitness.FieldErrorf("y", "x and y are the same. Choose another y, or a lag_days other than 0.")
	}
	return nil
}

func correlated(pairs []analysis.Pair, split *float64) correlateResult {
	const fewDays, fewInGroup = 30, 5
	result, c := correlateResult{N: len(pairs), Verdict: "not_enough"}, analysis.Correlate(pairs)
	switch {
	case len(pairs) < analysis.LeastPairs:
		result.Warning = fmt.Sprintf("Not enough data: %d days have both values, and %d are needed. Try a longer range.", len(pairs), analysis.LeastPairs)
		return result
	case c == nil:
		result.Warning = "Not enough variation: one of the two never changes in this range."
		return result
	case c.Low > 0:
		result.Verdict = "positive"
	case c.High < 0:
		result.Verdict = "negative"
	default:
		result.Verdict = "no_clear_link"
	}
	groups := analysis.Groups(pairs, split)
	type row = analysis.Group
	result.coefficients = &coefficients{
		R: fitness.Round(c.R, 2), Interval: [2]float64{fitness.Round(c.Low, 2), fitness.Round(c.High, 2)}, Rank: fitness.Round(c.Rank, 2),
		EffectiveN: math.Round(c.EffectiveN), Slope: threeFigures(c.Slope),
		Groups: tableOf(groups, figure("x_from", 2, func(g row) *float64 { return &g.FromX }), figure("x_to", 2, func(g row) *float64 { return &g.ToX }),
			count("n", func(g row) int { return g.N }), figure("mean_y", 2, func(g row) *float64 { return &g.MeanY })),
	}
	if len(groups) > 1 {
		result.Difference = new(fitness.Round(groups[len(groups)-1].MeanY-groups[0].MeanY, 2))
	}
	warn := func(when bool, warning string) {
		if when {
			result.Warning = joinNotes(result.Warning, warning)
		}
	}
	linked := result.Verdict != "no_clear_link"
	warn(c.EffectiveN < fewDays, "There are few independent days, so this is a weak answer. Try a longer range.")
	warn(linked && c.Detrended/c.R < 0.5, "Both mostly follow a trend over time, which alone can make this link.")
	warn(linked && c.Rank/c.R < 0.5, "A few unusual days make most of this link; see rank_r and the groups.")
	warn(slices.ContainsFunc(groups, func(g row) bool { return g.N < fewInGroup }), "A group has under 5 days.")
	return result
}

func threeFigures(value float64) float64 {
	if value == 0 {
		return 0
	}
	return fitness.Round(value, min(max(2-int(math.Floor(math.Log10(math.Abs(value)))), 0), 9))
}
