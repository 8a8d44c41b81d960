package garmin

import (
	"context"
	"encoding/json"
	"math"

	"github.com/musette/musette/internal/fitness"
	"github.com/musette/musette/internal/provider"
)

// movementRow is a row of the steps or of the intensity minutes.
type movementRow struct {
	dated
	TotalSteps, TotalDistance    number
	ModerateValue, VigorousValue number
}

func (m movementRow) figures() figures {
	return figures{
		fitness.Steps: m.TotalSteps, "distance_m": m.TotalDistance.nonZero(),
		// Garmin counts a vigorous minute twice.
		"intensity_min": {m.ModerateValue.value + 2*m.VigorousValue.value, m.ModerateValue.given || m.VigorousValue.given},
	}
}

// days reads the amounts together, because only the steps tell whether the
// watch was worn. For a day in a drawer Garmin fills in zeros and a resting energy.
func (r *reader) days(ctx context.Context, window provider.Window) error {
	var list listing[movementRow]
	for _, statistic := range []string{"steps", "im"} {
		if err := list.getRange(ctx, r, window, statDays, "/usersummary-service/stats/"+statistic+"/daily/{from}/{to}"); err != nil {
			return err
		}
	}
	if list.report(r, kindSteps) {
		r.keepDays(window, kindSteps, kindEnergy)
	}
	worn := table{}
	for _, one := range list.rows {
		worn.add(one.day(), one.figures())
	}
	for day, all := range worn {
		if all[fitness.Steps].value == 0 {
			delete(worn, day)
		}
	}
	if err := r.putTable(ctx, kindSteps, worn); err != nil {
		return err
	}

	energy := table{}
	add := func(day fitness.Date, one energyDay) {
		energy.add(day, figures{fitness.RestingHR: one.RestingHeartRate.nonZero()})
		if worn[day] != nil {
			floors := number{math.Round(one.FloorsAscended.value*100) / 100, one.FloorsAscended.given}
			energy.add(day, figures{fitness.ActiveEnergy: one.ActiveKilocalories, "basal_kcal": one.BmrKilocalories.nonZero(), "floors": floors})
		}
	}
	err := inSpans(window, yearDays, func(span provider.Window) error { return r.energyRange(ctx, span, add) })
	err = r.orDayByDay(err, window, []string{kindEnergy}, func(day fitness.Date) error {
		var one energyDay
		err := r.object(ctx, "/usersummary-service/usersummary/daily/{name}?calendarDate="+day.String(), "calendarDate", &one)
		if err == nil && one.PrivacyProtected {
			err = unreadable()
		}
		add(day, one)
		return err
	})
	if err != nil {
		return err
	}
	return r.putTable(ctx, kindEnergy, energy)
}

// energyDay is spelled as in the summary of one day.
type energyDay struct {
	ActiveKilocalories, BmrKilocalories, FloorsAscended, RestingHeartRate number
	// PrivacyProtected marks a summary whose figures were withheld.
	PrivacyProtected bool
}

type statRow struct {
	dated
	Value number
}

func (r *reader) energyRange(ctx context.Context, span provider.Window, add func(fitness.Date, energyDay)) error {
	const path = "/userstats-service/wellness/daily/{name}?fromDate={from}&untilDate={to}&metricId=22&metricId=23&metricId=53&metricId=60"
	var reply struct {
		AllMetrics struct{ MetricsMap map[string]json.RawMessage }
	}
	if err := r.object(ctx, spanned(path, span), "allMetrics", &reply); err != nil {
		return err
	}
	for name, as := range map[string]func(number) energyDay{
		"WELLNESS_ACTIVE_CALORIES":    func(n number) energyDay { return energyDay{ActiveKilocalories: n} },
		"WELLNESS_BMR_CALORIES":       func(n number) energyDay { return energyDay{BmrKilocalories: n} },
		"WELLNESS_FLOORS_ASCENDED":    func(n number) energyDay { return energyDay{FloorsAscended: n} },
		"WELLNESS_RESTING_HEART_RATE": func(n number) energyDay { return energyDay{RestingHeartRate: n} },
	} {
		var list listing[statRow]
		if content := reply.AllMetrics.MetricsMap[name]; content != nil {
			if err := list.add(content); err != nil {
				return err
			}
		}
		if list.report(r, kindEnergy) {
			r.keepDays(span, kindEnergy)
		}
		for _, one := range list.rows {
			add(one.day(), as(one.Value))
		}
	}
	return nil
}
