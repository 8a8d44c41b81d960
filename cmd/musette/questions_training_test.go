package main

import (
	"time"

	"github.com/musette/musette/internal/demo/athlete"
	"github.com/musette/musette/internal/fitness"
)

func (q *asker) thisWeek() {
	this, last := athlete.Week(q.today), athlete.Week(q.today-7)
	got := q.call("get_training_summary", `{"from":"%s","compare_from":"%s","compare_to":"%s"}`, this.From, last.From, last.To)
	for week, totals := range map[athlete.Days]any{this: got["totals"], last: at(got, "compared", "totals")} {
		for _, sport := range []fitness.Sport{fitness.Running, fitness.Cycling, fitness.Swimming, fitness.Strength} {
			legs, total, what := q.truth.Legs(week, sport), row(totals, "sport", sport), string(sport)+" from "+week.From.String()
			if len(legs) == 0 {
				q.is(what, total["count"], nil)
				continue
			}
			timerS, distanceM := athlete.Volume(legs)
			q.near("the count of "+what, total["count"], float64(len(legs)), 0)
			q.near("the time of "+what, total["timer_s"], timerS, 0)
			if distanceM > 0 {
				q.near("the distance of "+what, total["distance_m"], distanceM, 1)
			}
		}
	}
}

func (q *asker) fade() {
	ride, watts := q.truth.Intervals()
	id := q.found(q.call("list_activities", `{"from":"%s","to":"%[1]s"}`, q.today-1), ride)
	got := q.call("get_activity", `{"id":"%s"}`, id)
	q.is("faded", at(got, "fade", "faded"), true)
	q.near("the fade", at(got, "fade", "drop_pct"), 100*(1-watts[len(watts)-1]/watts[0]), 0.4)
	intervals := rows(got["intervals"])
	q.is("the number of intervals", len(intervals), len(watts))
	for i := range min(len(intervals), len(watts)) {
		q.near("an interval", intervals[i]["power_w"], watts[i], 1)
	}
}

func (q *asker) overreaching() {
	sports := q.call("get_training_load", `{}`)["by_sport"]
	run, ride := row(sports, "sport", fitness.Running), row(sports, "sport", fitness.Cycling)
	q.is("running", run["acwr_flag"], "high")
	q.is("whether cycling is flagged", ride["acwr_flag"] == "high", false)
	// The truth is by time, and load also weighs intensity.
	q.near("running's ratio", run["acwr"], q.truth.Ramp(fitness.Running), 0.15)
	q.near("cycling's ratio", ride["acwr"], q.truth.Ramp(fitness.Cycling), 0.15)
}

func (q *asker) easyDays() {
	months := rows(q.call("get_training_summary", `{"from":"%s","interval":"month","effort":"easy"}`, q.today-364))
	var tooHard []any
	for _, month := range months {
		if !(number(month["low_pct"]) >= 50) {
			tooHard = append(tooHard, month["date"])
		}
	}
	q.is("the months with most easy time above zone 2", tooHard, []any{q.truth.HardMonth().From})
	q.is("whether every month is there", len(months) >= 12, true)
}

func (q *asker) bests() {
	this := athlete.Year(q.today)
	last := athlete.Year(this.From - 1)
	sports := q.call("get_best_efforts", `{"from":"%s","compare_from":"%s","compare_to":"%s"}`, this.From, last.From, last.To)["sports"]
	power, pace := row(at(sports, "cycling", "power"), "duration_s", 1200), row(at(sports, "running", "pace"), "distance_m", 5000)
	check := func(got object, column string, want athlete.Best, within float64) {
		if want.Value == 0 {
			q.is(column, got[column], nil)
			return
		}
		q.near(column, got[column], want.Value, within)
	}
	for prefix, year := range map[string]athlete.Days{"": this, "compared_": last} {
		check(power, prefix+"power_w", q.truth.BestPower(year, 1200), 1)
		check(pace, prefix+"time_s", q.truth.BestRun(year, 5000), 2)
	}
}

func (q *asker) fasterThanSpring() {
	spring := q.truth.Spring()
	got := q.call("get_training_summary", `{"sport":"running","compare_from":"%s","compare_to":"%s"}`, spring.From, spring.To)
	same := row(at(got, "compared", "at_same_hr"), "sport", fitness.Running)
	q.is("the verdict", same["verdict"], "faster")
	// The truth is over all running, and the product matches heart rates.
	q.near("the gain", same["change_pct"], 100*(q.truth.MetresPerBeat(q.truth.Last(30))/q.truth.MetresPerBeat(spring)-1), 2)
}

func (q *asker) zones() {
	ftp := row(q.call("get_thresholds", `{}`)["against_recent_efforts"], "sport", fitness.Cycling, "kind", fitness.ThresholdPower)
	best := q.truth.BestPower(q.truth.Last(30), 1200)
	q.is("FTP", ftp["verdict"], "too_low")
	q.near("the FTP in force", ftp["in_force"], q.truth.Setting().FTPW, 0)
	q.near("the FTP that efforts show", ftp["efforts_show"], 0.95*best.Value, 1)
	q.is("the day that shows it", ftp["date"], best.Day)
}

func (q *asker) drift() {
	ride, breathingS, heartS := q.truth.DriftRide()
	id := q.found(q.call("list_activities", `{"sport":"cycling","from":"%s","to":"%[1]s"}`, ride.Day), ride)
	drift := q.call("get_activity", `{"id":"%s"}`, id)["drift"]
	q.is("the first to drift", at(drift, "first"), "breathing")
	q.near("when ventilation drifts", at(drift, "channels", "ventilation_lpm", "onset_s"), float64(breathingS), 180)
	q.near("when heart rate drifts", at(drift, "channels", "hr_bpm", "onset_s"), float64(heartS), 180)
}

func (q *asker) longestRuns() {
	got := rows(q.call("list_activities", `{"sport":"running","sort":"distance","limit":5}`))
	q.is("the number of runs", len(got), 5)
	for i, run := range q.truth.LongestRuns(len(got)) {
		q.is("a run's start", got[i]["start"], run.Start.Format(time.RFC3339))
		q.near("its distance", got[i]["distance_m"], run.DistanceM, 0.5)
	}
}

func (q *asker) powerAtVT2() {
	tests, _ := q.call("tw_get_activities", `{"activity_types":["test"],"limit":1}`)["results"].([]any)
	found := q.call("tw_compute_power_at_threshold", `{"activity_id":"%s"}`, at(append(tests, nil)[0], "id"))["power_at_threshold"]
	vt1, vt2, _ := q.truth.LastRampTest().Breakpoints()
	q.near("the power at VT1", at(found, "vt1", "power_watts"), vt1.PowerW, 3)
	q.near("the power at VT2", at(found, "vt2", "power_watts"), vt2.PowerW, 3)
}
