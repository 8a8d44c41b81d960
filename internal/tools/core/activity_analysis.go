package core

import (
	"fmt"
	"slices"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/tools"
)

// mostFrozen is how many frozen stretches a result lists.
const mostFrozen = 8

// activityAnalysis is what get_activity has worked out.
type activityAnalysis struct {
	NormalizedPowerW *float64           `json:"normalized_power_w"`
	Load             *float64           `json:"load"`
	LoadMethod       fitness.LoadMethod `json:"load_method,omitempty"`
	Intensity        *float64           `json:"intensity,omitempty"`
	Threshold        *fitness.Yardstick `json:"threshold,omitempty"`
	// CountedS is given when it is far less than the timer time.
	CountedS *float64       `json:"counted_s,omitempty"`
	RPE      *float64       `json:"rpe,omitempty"`
	Effort   fitness.Effort `json:"effort,omitempty"`

	Pace          string   `json:"pace,omitempty"`
	GradedPace    string   `json:"grade_adjusted_pace,omitempty"`
	Efficiency    *float64 `json:"efficiency,omitempty"`
	DecouplingPct *float64 `json:"decoupling_pct,omitempty"`

	Zones     map[fitness.Channel]zoneResult `json:"zones,omitempty"`
	BestPower *tools.Table                   `json:"best_power,omitempty"`
	BestPace  *tools.Table                   `json:"best_pace,omitempty"`
	Fade      *fadeResult                    `json:"fade,omitempty"`
	Drift     *driftResult                   `json:"drift,omitempty"`
	Frozen    *tools.Table                   `json:"frozen,omitempty"`
	Excluded  []fitness.Channel              `json:"excluded_channels,omitempty"`
}

type zoneResult struct {
	From    []float64 `json:"from"`
	Seconds []float64 `json:"seconds"`
}

type fadeResult struct {
	Faded bool `json:"faded"`
	// Compared counts the intervals of like length.
	Compared  int             `json:"compared"`
	FoundIn   string          `json:"found_in"`
	Channel   fitness.Channel `json:"channel"`
	First     float64         `json:"first"`
	Last      float64         `json:"last"`
	Pct       float64         `json:"drop_pct"`
	HalvesPct float64         `json:"second_half_drop_pct"`
	HRRiseBpm *float64        `json:"hr_rise_bpm,omitempty"`
}

type driftResult struct {
	// First is "breathing", "heart_rate", "together", "neither" or "not_enough".
	// It is given for a workout with a breathing channel.
	First    string                           `json:"first,omitempty"`
	LeadS    *float64                         `json:"lead_s,omitempty"`
	Channels map[fitness.Channel]channelDrift `json:"channels,omitempty"`
}

type channelDrift struct {
	OnsetS  *float64 `json:"onset_s"`
	RisePct float64  `json:"rise_pct"`
}

func analysed(w history.Workout, report analysis.Report) activityAnalysis {
	score := w.Score
	a := activityAnalysis{
		NormalizedPowerW: tools.Round(report.NormalizedPowerW, 0), Load: tools.Round(score.Load, 1), LoadMethod: score.Method,
		Intensity: tools.Round(score.Intensity, 2), Threshold: score.Against, RPE: w.RPE, Effort: score.Effort,
		Pace: paceText(w.Sport, w.Totals.AvgSpeedMps), GradedPace: paceText(w.Sport, report.GradedSpeedMps),
		Efficiency: tools.Round(report.Efficiency, 3), DecouplingPct: tools.Round(report.DecouplingPct, 1),
		Zones: map[fitness.Channel]zoneResult{}, Fade: fadeOf(report.Intervals), Drift: driftOf(w, report), Excluded: w.Excluded,
	}
	if score.TimerDoubtful {
		a.CountedS = tools.Round(&score.Seconds, 0)
	}
	for _, zones := range score.Zones {
		a.Zones[zones.Channel] = zoneResult{slices.Insert(slices.Clone(zones.Floors), 0, 0), zones.Seconds}
	}
	type best = fitness.Best
	a.BestPower = tableOf(report.Efforts.Power,
		figure("duration_s", 0, func(b best) *float64 { return &b.Over }), figure("power_w", 0, func(b best) *float64 { return &b.Value }))
	a.BestPace = tableOf(report.Efforts.Pace,
		figure("distance_m", 0, func(b best) *float64 { return &b.Over }), figure("time_s", 0, func(b best) *float64 { return &b.Value }),
		text("pace", func(b best) string { return paceText(w.Sport, new(b.Over/b.Value)) }))
	type stretch = analysis.FrozenStretch
	a.Frozen = tableOf(report.Frozen[:min(len(report.Frozen), mostFrozen)],
		text("channel", func(s stretch) fitness.Channel { return s.Channel }),
		count("from_s", func(s stretch) int { return int(s.From - w.Start.Unix()) }), count("to_s", func(s stretch) int { return int(s.To - w.Start.Unix()) }))
	return a
}

func decimalsOf(channel fitness.Channel) int { return min(channel.Info().Decimals, 2) }

func fadeOf(in analysis.Intervals) *fadeResult {
	f := in.Fade
	if f == nil {
		return nil
	}
	decimals := decimalsOf(in.Channel)
	return &fadeResult{
		Faded: f.Pct >= analysis.FadedPct, Compared: f.Reps, FoundIn: in.From, Channel: in.Channel,
		First: fitness.Round(f.First, decimals), Last: fitness.Round(f.Last, decimals),
		Pct: fitness.Round(f.Pct, 1), HalvesPct: fitness.Round(f.HalvesPct, 1), HRRiseBpm: tools.Round(f.HRRiseBpm, 0),
	}
}

func intervalTable(w history.Workout, in analysis.Intervals) tools.Table {
	type row = analysis.Rep
	columns := []tools.Column[row]{
		figure("start_s", 0, func(r row) *float64 { return &r.StartS }),
		figure("duration_s", 0, func(r row) *float64 { return &r.Seconds }),
		figure(string(in.Channel), decimalsOf(in.Channel), func(r row) *float64 { return &r.Value }),
		figure("avg_hr_bpm", 0, func(r row) *float64 { return r.AvgHRBpm }),
	}
	if in.Channel == fitness.Speed {
		columns = append(columns, text("pace", func(r row) string { return paceText(w.Sport, &r.Value) }))
	}
	if slices.ContainsFunc(in.Reps, func(r row) bool { return !r.InSet }) {
		columns = append(columns, tools.Column[row]{Name: "compared", Cell: func(r row) tools.Cell { return r.InSet }})
	}
	return tools.NewTable(in.Reps, columns...)
}

func driftOf(w history.Workout, report analysis.Report) *driftResult {
	drifts := report.Drifts()
	result := &driftResult{Channels: map[fitness.Channel]channelDrift{}}
	for _, drift := range drifts {
		result.Channels[drift.Channel] = channelDrift{drift.OnsetS, fitness.Round(drift.RisePct, 1)}
	}
	if w.Samples.Values(fitness.Ventilation) != nil || w.Samples.Values(fitness.BreathingRate) != nil {
		result.First, result.LeadS = analysis.FirstToDrift(drifts)
	} else if len(drifts) == 0 {
		return nil
	}
	return result
}

// analysisNotes says what the figures rest on, where that is less than they suggest.
func analysisNotes(w history.Workout, report analysis.Report) (notes []string) {
	if n := len(report.Frozen); n > 0 {
		notes = append(notes, fmt.Sprintf("A sensor repeated one value for minutes (stretches: %d; see frozen). "+
			"That time is left out of zones, drift and decoupling, but not out of the device's averages.", n))
	}
	if w.Score.TimerDoubtful {
		notes = append(notes, "Its timer may have been left running, so only counted_s counts as training.")
	}
	if analysis.Assisted(w.Activity) {
		notes = append(notes, "It is an e-bike ride, so its power counts for no load, zone or best.")
	}
	if report.TooFast {
		notes = append(notes, "A part of it beats a world record, so its pace counts for no load, zone or best. If it was a ride, the athlete can change its sport on the site.")
	}
	switch against := w.Score.Against; {
	case against == nil && w.Score.Method == fitness.ByDuration:
		notes = append(notes, "Its load is a guess from its duration; a threshold or an RPE, set on the site, gives a better one.")
	case against == nil:
	case against.Source == string(fitness.FromEstimate):
		notes = append(notes, "Its load rests on an estimated threshold.")
	case against.Assumed:
		notes = append(notes, "Its load rests on a threshold first known after its day.")
	}
	if report.DecouplingPct != nil && !report.Steady {
		notes = append(notes, "The effort was uneven, so decoupling says little.")
	}
	return notes
}
