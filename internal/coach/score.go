package coach

import (
	"cmp"
	"fmt"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
)

// ScorePart is one side of the coaching score, from 0 to 100. Score is nil where nothing tells.
type ScorePart struct {
	Score     *float64 `json:"score"`
	WeightPct float64  `json:"weight_pct"`
	Basis     string   `json:"basis"`
}

// CoachingScore is a rule of thumb for how the coaching is going.
type CoachingScore struct {
	// Overall is the weighted mean of the parts that have a score, and CoveredPct their weight.
	Overall       *float64  `json:"overall"`
	CoveredPct    float64   `json:"weight_covered_pct"`
	Progress      ScorePart `json:"progress"`
	Health        ScorePart `json:"health"`
	Achievability ScorePart `json:"achievability"`
	Adaptation    ScorePart `json:"adaptation"`
}

func scored(weight, score float64, format string, args ...any) ScorePart {
	return ScorePart{new(fitness.Round(min(max(score, 0), 100), 0)), weight, fmt.Sprintf(format, args...)}
}

// Score works it out.
func (st *Study) Score() (s CoachingScore, err error) {
	var active []Injury
	var responses []Response
	a, aimsErr := st.aims()
	load, loadErr := st.load()
	sleep, sleepErr := st.SleepGate()
	days, err := st.Reviewed(st.Today-recentDays+1, st.Today)
	if err = cmp.Or(aimsErr, loadErr, sleepErr, err, st.records(func(tx *Tx) {
		active, responses = tx.ActiveInjuries(), Responses.Between(tx, st.Today-capacityDays+1, st.Today)
	})); err != nil {
		return s, err
	}
	s.Progress = ScorePart{WeightPct: 40, Basis: "It needs a race ahead, and recorded training."}
	if race := a.goalRace(st.Today); race != nil && load.Now != nil {
		ctl, ideal := load.Now.CTL, a.rules.Template(race.Type).IdealCTL
		for _, day := range load.Periods {
			if a.easing { // fitness is meant to dip
				ctl = max(ctl, day.End.CTL)
			}
		}
		s.Progress = scored(40, 100*ctl/float64(ideal), "CTL %.1f of the ideal %d for %q.", ctl, ideal, race.Name)
	}
	s.Health, s.Achievability, s.Adaptation = healthScore(active, load.Now, sleep), achievabilityScore(days), adaptationScore(responses)
	sum := 0.0
	for _, part := range []ScorePart{s.Progress, s.Health, s.Achievability, s.Adaptation} {
		if part.Score != nil {
			sum, s.CoveredPct = sum+*part.Score*part.WeightPct, s.CoveredPct+part.WeightPct
			s.Overall = new(fitness.Round(sum/s.CoveredPct, 0))
		}
	}
	return s, nil
}

func healthScore(active []Injury, form *analysis.Form, sleep SleepGate) ScorePart {
	if len(active) == 0 && form == nil && sleep.Nights == 0 {
		return ScorePart{WeightPct: 30, Basis: "It needs recorded training or sleep."}
	}
	injury := 0.0
	for _, i := range active {
		injury += map[Severity]float64{Mild: 20, Moderate: 40, Severe: 60}[i.Severity] * map[InjuryStatus]float64{InjuryActive: 1, InjuryImproving: 0.5}[i.Status]
	}
	ramp := map[analysis.Ramp]float64{analysis.RampElevated: 15, analysis.RampHigh: 30}[cmp.Or(form, &analysis.Form{}).Ramp()]
	short := map[string]float64{"deficit": 10, "severe_deficit": 25}[sleep.Week]
	return scored(30, 100-injury-ramp-short, "100, less %g for injuries, %g for a steep load and %g for short sleep.", injury, ramp, short)
}

func achievabilityScore(days []DayReview) ScorePart {
	var judged, credit float64
	for _, day := range days {
		for _, session := range day.Sessions {
			if worth, counts := map[VerdictStatus]float64{VerdictCompleted: 1, VerdictSubstituted: 1, VerdictPartial: 0.5, VerdictMissed: 0}[session.Status]; counts {
				judged, credit = judged+1, credit+worth
			}
		}
	}
	if judged == 0 {
		return ScorePart{WeightPct: 20, Basis: "It needs planned sessions whose outcome is known."}
	}
	return scored(20, 100*credit/judged, "%g of %g planned sessions in %d days were done, a partial one counting half.", credit, judged, recentDays)
}

func adaptationScore(responses []Response) ScorePart {
	var judged, well float64
	is := func(flag *bool, value bool) bool { return flag != nil && *flag == value }
	for _, r := range responses {
		if is(r.Injured, true) || is(r.Complied, false) || is(r.PurposeAchieved, false) {
			judged++
		} else if is(r.Complied, true) || is(r.PurposeAchieved, true) {
			judged, well = judged+1, well+1
		}
	}
	if judged == 0 {
		return ScorePart{WeightPct: 10, Basis: "It needs responses with a result, from record_athlete_response."}
	}
	return scored(10, 100*well/judged, "%g of %g responses in %d days went well.", well, judged, capacityDays)
}
