package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/musette/musette/internal/demo/athlete"
	"github.com/musette/musette/internal/fitness"
)

func (q *asker) readiness() {
	got := q.call("get_readiness", `{}`)
	q.is("the advice", got["advice"], "easy_or_rest")
	if _, woke := q.truth.Night(q.today); !woke {
		q.is("last night", at(got, "sleep", "value"), nil)
		q.is("whether it says what is missing", strings.Contains(fmt.Sprint(got["missing"]), "No sleep for this day"), true)
		return
	}
	hrv, resting := q.truth.Vitals(q.truth.Last(1))
	q.near("HRV", at(got, "hrv", "value"), hrv, 0)
	q.near("resting heart rate", at(got, "resting_hr", "value"), resting, 0)
	q.is("HRV", at(got, "hrv", "status"), "low")
	q.is("resting heart rate", at(got, "resting_hr", "status"), "high")
}

func (q *asker) lastNight() {
	got := q.call("get_sleep", `{"from":"%s"}`, q.today)
	night, woke := q.truth.Night(q.today)
	if !woke {
		q.is("the nights before waking", len(rows(got)), 0)
		return
	}
	last := row(got, "date", q.today)
	q.near("the time asleep", last["asleep_min"], float64(night.AsleepMin()), 0)
	q.near("deep sleep", last["deep_min"], float64(night.Minutes(athlete.Deep)), 0)
	q.near("REM", last["rem_min"], float64(night.Minutes(athlete.REM)), 0)
	q.near("the score", last["score"], float64(night.Score), 0)
	q.is("bed time", last["bed_time"], night.Start.Format(time.RFC3339))
	q.is("wake time", last["wake_time"], night.End.Format(time.RFC3339))
}

func (q *asker) vitals() {
	got := q.call("get_readiness", `{}`)
	hrv, resting := q.truth.Vitals(q.truth.Last(7))
	normalHRV, normalResting := q.truth.Vitals(athlete.Days{From: q.today - 66, To: q.today - 7})
	// The product averages HRV's logarithm, which comes out a little lower.
	q.near("the week's HRV", at(got, "hrv", "week_mean", "value"), hrv, 1.5)
	q.near("normal HRV", at(got, "hrv", "baseline"), normalHRV, 1)
	q.near("the week's resting heart rate", at(got, "resting_hr", "week_mean", "value"), resting, 0.1)
	q.near("normal resting heart rate", at(got, "resting_hr", "baseline"), normalResting, 0.1)
	q.is("the week's HRV", at(got, "hrv", "week_mean", "status"), "low")
	q.is("the week's resting heart rate", at(got, "resting_hr", "week_mean", "status"), "high")
}

func (q *asker) sleepByWeek() {
	from := athlete.Week(q.today - 364).From
	got := q.call("get_sleep", `{"from":"%s","interval":"week"}`, from)
	for monday := from; monday <= q.today; monday += 7 {
		if want := q.truth.AsleepMin(athlete.Week(monday)); want > 0 {
			q.near("the week of "+monday.String(), row(got, "date", monday)["asleep_min"], want, 0.51)
		}
	}
}

func (q *asker) body() {
	diet := q.truth.Last(120)
	trend := q.call("get_wellness", `{"metrics":["weight_kg","fat_mass_kg","muscle_mass_kg"],"from":"%s","interval":"week"}`, diet.From)["body_trend"]
	fat, muscle := row(trend, "metric", "fat_mass_kg"), row(trend, "metric", "muscle_mass_kg")
	q.is("fat", fat["trend"], "falling")
	q.near("the change in fat", fat["change_kg"], -athlete.DietKg, 0.25)
	q.is("muscle", muscle["trend"], "steady")

	quarter := q.truth.Last(90)
	power := at(q.call("get_best_efforts", `{"sport":"cycling","from":"%s","compare":"previous"}`, quarter.From), "sports", "cycling", "power")
	best := row(power, "duration_s", 1200)
	want := q.truth.BestPower(quarter, 1200)
	q.near("W/kg", best["w_per_kg"], want.Value/q.truth.Body(athlete.Days{From: want.Day - 4, To: want.Day + 4}).WeightKg, 0.05)
	q.is("whether W/kg has risen by more than power", number(best["w_per_kg_gain_pct"]) > number(best["gain_pct"]) && number(best["gain_pct"]) > 5, true)
}

func (q *asker) lateTraining() {
	year := q.truth.Last(365)
	got := q.call("correlate", `{"x":"training_end_hour","y":"asleep_min","from":"%s","split_at":20}`, year.From)
	q.is("the link", got["verdict"], "negative")
	q.near("the cost in minutes", got["top_minus_bottom_y"], q.truth.AsleepAfter(year, true)-q.truth.AsleepAfter(year, false), 0.1)
}

func (q *asker) staleData() {
	coverage := q.call("get_data_coverage", `{}`)["coverage"]
	gap := q.truth.Gap()
	for _, kind := range []fitness.Kind{fitness.KindSleep, fitness.KindMovement, fitness.KindVitals} {
		watch := row(coverage, "kind", kind, "source", "Garmin")
		gaps, _ := watch["recent_gaps"].([]any)
		q.is(fmt.Sprint("whether ", kind, " has the gap"), slices.ContainsFunc(gaps, func(g any) bool { return fmt.Sprint(g) == fmt.Sprint([]any{gap.From, gap.To}) }), true)
		q.near(fmt.Sprint("the age of ", kind), watch["age_days"], 0, 1)
	}
	mat := row(coverage, "kind", fitness.KindSleep, "source", "Withings")
	q.is("the mat's last night", mat["last_day"], q.truth.MatStopped())
	q.near("its age", mat["age_days"], float64(q.today-q.truth.MatStopped()), 0)
}
