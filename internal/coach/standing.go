package coach

import (
	"cmp"
	"math"
	"slices"

	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
)

// FormFigures are the history's form, rounded. ACWR is nil where the history cannot carry it.
type FormFigures struct {
	CTL       float64       `json:"ctl"`
	ATL       float64       `json:"atl"`
	TSB       float64       `json:"tsb"`
	State     string        `json:"form"`
	ACWR      *float64      `json:"acwr"`
	Ramp      analysis.Ramp `json:"acwr_zone"`
	WeekLoad  float64       `json:"load_7d"`
	UsualLoad float64       `json:"usual_week_load"`
}

// FiguresOf rounds a form that may be nil.
func FiguresOf(f *analysis.Form) *FormFigures {
	if f == nil {
		return nil
	}
	return &FormFigures{
		fitness.Round(f.CTL, 1), fitness.Round(f.ATL, 1), fitness.Round(f.TSB, 1), f.State(), roundedOrNil(f.ACWR, 2), f.Ramp(),
		fitness.Round(f.WeekLoad, 0), fitness.Round(f.UsualWeekLoad, 0),
	}
}

// SportFigures gives the form of each sport done in the last 28 days.
func SportFigures(load history.TrainingLoad) map[fitness.Sport]*FormFigures {
	figures := map[fitness.Sport]*FormFigures{}
	for _, sport := range load.Sports {
		figures[sport.Sport] = FiguresOf(&sport.Form)
	}
	return figures
}

func overloaded(f analysis.Form) bool {
	return f.Ramp() == analysis.RampElevated || f.Ramp() == analysis.RampHigh
}

// LoadWarnings has the overall ratio first, and then each sport's.
func (st *Study) LoadWarnings() ([]Finding, error) {
	load, loadErr := st.load()
	known, knownErr := st.currency()
	ahead, aheadErr := st.Reviewed(st.Today, st.Today+6)
	a, err := st.aims()
	found := []Finding{}
	if err = cmp.Or(err, loadErr, knownErr, aheadErr); err != nil || load.Now == nil {
		return found, err
	}
	switch now := *load.Now; {
	case overloaded(now):
		found = append(found, finding("overload", nil, "The last 7 days' load is %.2f times the usual.", *now.ACWR))
	case now.Ramp() == analysis.RampLow && !a.easing && known.knowsAll(st.Today-6, st.Today, st.Today, ""):
		found = append(found, finding("load_falling", nil, "The last 7 days' load is %.2f times the usual, and no taper or recovery is planned.", *now.ACWR))
	}
	for _, sport := range []fitness.Sport{fitness.Running, fitness.Cycling, fitness.Swimming, fitness.Strength} {
		i := slices.IndexFunc(load.Sports, func(f history.SportForm) bool { return f.Sport == sport })
		planned := slices.ContainsFunc(partsOf(ahead), func(p datedPart) bool { return p.Sport == sport && p.Status == VerdictPending })
		if i >= 0 && len(load.Sports) > 1 && overloaded(load.Sports[i].Form) {
			found = append(found, finding("sport_overload", nil, "%s: the last 7 days' load is %.2f times the usual.", sport, *load.Sports[i].ACWR))
		} else if i < 0 && planned {
			found = append(found, finding("return_to_sport", nil, "%s is planned, and none was recorded in %d days. Start short and easy.", sport, recentDays))
		}
	}
	return found, nil
}

// datedPart is a session or a leg, with its day.
type datedPart struct {
	day fitness.Date
	SessionReview
}

func partsOf(days []DayReview) (parts []datedPart) {
	for _, day := range days {
		for _, session := range day.Sessions {
			for _, part := range session.Parts() {
				parts = append(parts, datedPart{day.Day, part})
			}
		}
	}
	return parts
}

// Shares are percentages of time at low, moderate and high intensity.
type Shares struct {
	Low      float64 `json:"low"`
	Moderate float64 `json:"moderate"`
	High     float64 `json:"high"`
}

// IntensityMix is the split of training time against its target.
type IntensityMix struct {
	Target Shares `json:"target_pct"`
	// Actual is of the time whose intensity was measured; it and Score are nil without any.
	Actual        *Shares  `json:"actual_pct"`
	Score         *float64 `json:"score"`
	MeasuredHours float64  `json:"measured_hours"`
	TotalHours    float64  `json:"total_hours"`
	Flags         []string `json:"flags,omitempty"`
}

// Intensity gives the mix of a range, in one sport unless that is empty.
func (st *Study) Intensity(r history.Range, sport fitness.Sport) (IntensityMix, error) {
	a, aimsErr := st.aims()
	done, err := st.History.Summary(st.ctx, st.Who.Viewer, r, history.Selection{Sport: sport})
	split, t := done.Total.Split, a.rules.Targets
	mix := IntensityMix{
		Target:        Shares{float64(t.LowPct), float64(t.ModeratePct), float64(t.HighPct)},
		MeasuredHours: fitness.Round(split.Total()/3600, 1), TotalHours: fitness.Round(done.Total.Seconds/3600, 1),
	}
	if err = cmp.Or(aimsErr, err); err != nil || split.Total() == 0 {
		return mix, err
	}
	pct := func(level int) float64 { return fitness.Round(100*split[level]/split.Total(), 0) }
	is, want := Shares{pct(0), pct(1), pct(2)}, mix.Target
	mix.Actual, mix.Score = &is, new(max(0, 100-math.Abs(is.Low-want.Low)-math.Abs(is.Moderate-want.Moderate)-math.Abs(is.High-want.High)))
	const room = 10
	if is.Low < want.Low-room {
		mix.Flags = append(mix.Flags, "too_little_easy")
	} else if is.Low > want.Low+room {
		mix.Flags = append(mix.Flags, "little_intensity")
	}
	if is.High > want.High+room {
		mix.Flags = append(mix.Flags, "too_much_hard")
	}
	return mix, nil
}

// Capacity gives what the athlete has shown in each sport.
func (st *Study) Capacity() (map[fitness.Sport]Capacity, error) {
	evidence, err := st.evidence()
	return evidence.Capacity, err
}

// SleepGate gives today's.
func (st *Study) SleepGate() (SleepGate, error) {
	evidence, err := st.evidence()
	return evidence.Sleep, err
}

// UnverifiedFrom is the first of the last days on which no activity may only mean no data, or nil.
func (st *Study) UnverifiedFrom() (*fitness.Date, error) {
	known, err := st.currency()
	if last, found := known.through[""]; found && last < st.Today-1 {
		return new(max(last+1, st.Today-lookBackDays)), err
	}
	return nil, err
}
