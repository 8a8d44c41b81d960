package core

import (
	"cmp"
	"context"
	"fmt"

	"github.com/musette/musette/internal/account"
	"github.com/musette/musette/internal/analysis"
	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/history"
	"github.com/musette/musette/internal/tools"
)

type dayInput struct {
	Date *fitness.Date `json:"date,omitempty" jsonschema:"The local day. Default: today."`
}

type readinessResult struct {
	Date     fitness.Date    `json:"date"`
	Advice   analysis.Advice `json:"advice"`
	Warnings []string        `json:"warnings,omitempty"`
	// Injuries are the unresolved ones.
	Injuries []analysis.Injury `json:"injuries,omitempty"`

	Sleep     signalResult `json:"sleep"`
	HRV       signalResult `json:"hrv"`
	RestingHR signalResult `json:"resting_hr"`
	Night     *tools.Table `json:"night,omitempty"`
	// Load is the state that the day starts with.
	Load      *formResult `json:"load"`
	LoadToday float64     `json:"load_on_the_day"`

	VendorScore  *vendorWord `json:"vendor_readiness,omitempty"`
	VendorStatus *vendorWord `json:"vendor_training_status,omitempty"`
	Missing      []string    `json:"missing,omitempty"`
	dataAge
	Note string `json:"note,omitempty"`
}

type signalResult struct {
	Metric string `json:"metric,omitempty"`
	comparedResult
	Week         *comparedResult `json:"week_mean,omitempty"`
	Baseline     *float64        `json:"baseline,omitempty"`
	BaselineDays int             `json:"baseline_days"`
	// LastDay is given when the day itself has no value.
	LastDay *fitness.Date `json:"last_day,omitempty"`
	Source  string        `json:"source,omitempty"`
}

type comparedResult struct {
	Value  *float64       `json:"value"`
	Status analysis.Level `json:"status"`
	Normal []float64      `json:"normal,omitempty"`
}

type vendorWord struct {
	Score  *float64     `json:"score,omitempty"`
	Status string       `json:"status,omitempty"`
	Date   fitness.Date `json:"date"`
	Source string       `json:"source"`
}

func (t toolset) getReadiness() tools.Tool {
	return tools.Declare(tools.Spec{
		Name: "get_readiness", Title: "Readiness", Toolset: account.Core, Present: true,
		Description: "Should the athlete train hard? The night before a day, its HRV and resting heart rate, and each one's 7-day mean, against the athlete's own normal range; " +
			"the load carried into the day; recorded injuries and what they rule out; advice with its reasons; and what is missing. It knows nothing of illness.",
	}, func(ctx context.Context, call tools.Call, in dayInput) (tools.Encoded, error) {
		who := viewer(call)
		today := t.history.Today(who)
		day := *cmp.Or(in.Date, &today)
		if day > today+1 {
			return nil, fitness.FieldErrorf("date", "%s has not come yet: today is %s.", day, today)
		}
		r, err := t.history.Readiness(ctx, who, day)
		if err != nil {
			return nil, err
		}
		result := readinessResult{
			Date: day, Advice: r.Advice, Warnings: r.Warnings, Load: formOf(r.Form), LoadToday: fitness.Round(r.LoadToday, 0), Missing: missingFrom(r),
			Sleep: signalOf(r.Sleep, "asleep_min", "", 0), HRV: signalOf(r.HRV, r.HRVMetric, r.Sources[r.HRVMetric], 1),
			RestingHR: signalOf(r.RestingHR, fitness.RestingHR, r.Sources[fitness.RestingHR], 1),
		}
		result.dataAge, result.Note = ageOf(r.Freshness, day, today)
		if r.Night != nil {
			result.Night = new(sleepTable([]history.SleepPeriod{*r.Night}, fitness.Daily))
		}
		if said := r.VendorScore; said != nil {
			result.VendorScore = &vendorWord{Score: tools.Round(&said.Value, 0), Date: day, Source: said.Source}
		}
		if fact := r.Status; fact != nil {
			result.VendorStatus = &vendorWord{Status: fact.Text, Date: fact.Day, Source: fitness.ProviderName(fact.Provider)}
		}
		// An injury is worth going over the default size for.
		return tools.FitEncoded(tools.MaxBytes, min(1, len(r.Injuries)), len(r.Injuries), func(n int) readinessResult {
			result := result
			if result.Injuries = r.Injuries[:n]; n < len(r.Injuries) {
				result.Note = joinNotes(result.Note, fmt.Sprintf("%d older unresolved injuries did not fit.", len(r.Injuries)-n))
			}
			return result
		})
	})
}

func signalOf(s analysis.Signal, metric fitness.Metric, source string, decimals int) signalResult {
	compared := func(c analysis.Compared) comparedResult {
		result := comparedResult{Value: tools.Round(c.Value, decimals), Status: c.Level}
		if c.Low != nil {
			result.Normal = []float64{fitness.Round(*c.Low, decimals), fitness.Round(*c.High, decimals)}
		}
		return result
	}
	result := signalResult{Metric: string(metric), comparedResult: compared(s.Day), Baseline: tools.Round(s.Baseline, decimals), BaselineDays: s.BaselineN, Source: source}
	if s.Week.Value != nil {
		result.Week = new(compared(s.Week))
	}
	if s.Day.Value == nil && s.Last != nil {
		result.LastDay = &s.Last.Day
	}
	return result
}

func missingFrom(r history.Readiness) (missing []string) {
	for _, s := range []struct {
		name string
		analysis.Signal
	}{{"sleep", r.Sleep}, {"HRV", r.HRV}, {"resting heart rate", r.RestingHR}} {
		switch {
		case s.Day.Value == nil && s.Last != nil:
			missing = append(missing, fmt.Sprintf("No %s for this day; the latest is from %s.", s.name, s.Last.Day))
		case s.Day.Value == nil:
			missing = append(missing, fmt.Sprintf("No %s for this day or the weeks before it.", s.name))
		case s.Baseline == nil:
			missing = append(missing, fmt.Sprintf("Not enough %s for a normal range: %d of the %d days needed before the last week.", s.name, s.BaselineN, analysis.LeastBaseline))
		}
	}
	if r.Form != nil && !r.Form.Settled {
		missing = append(missing, fmt.Sprintf("Not enough training history for form, which needs %d days.", analysis.FitnessDays))
	}
	return missing
}
